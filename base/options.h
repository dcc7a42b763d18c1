// Command-line options for both programs. getopt will not do: it takes the vector -5,0 for options.
#pragma once

#include <stdio.h>

#include "base/error.h"
#include "base/memory.h"

enum { EXIT_REFUSED = 1, EXIT_USAGE = 2, EXIT_THRESHOLD = 99 };

typedef struct {
    const char *name;  // without the dashes; NULL ends a table
    const char *value; // its placeholder in the help; NULL for a switch
    const char *help;  // NULL leaves it out of the help
} Option;

typedef struct {
    const char *name, *value;
} Setting;

typedef struct {
    LIST(Setting) settings;
    LIST(const char *) words;
} Arguments;

// Takes `--name value` and `--name=value` anywhere, and everything after `--` as words. `tables`
// ends with NULL. The strings are borrowed.
bool arguments_parse(Arguments *arguments, int count, char **values, const Option *const *tables,
                     Error *error);
void arguments_free(Arguments *arguments);

// The last value given, "" for a switch, or NULL.
const char *argument(const Arguments *arguments, const char *name);

// These leave `number` alone if the option is absent.
bool argument_number(const Arguments *arguments, const char *name, double min, double max,
                     double *number, Error *error);
bool argument_seconds(const Arguments *arguments, const char *name, double max, double *seconds,
                      Error *error);

void options_print(FILE *out, const Option *table);
