// What the commands of `jostle` share.
#pragma once

#include <signal.h>

#include "base/address.h"
#include "base/clock.h"
#include "base/options.h"
#include "client/lib/include/jostle.h"
#include "proto/schema/json.h"

typedef struct {
    Arguments arguments; // `words` are those after the command
    Address address;
    const char *room, *token, *password;
    bool json;
    double lag, jitter; // s
    int output_error;   // the errno of the first failure to print
} Cli;

// A command that is more than one op.
typedef struct {
    const char *name, *summary, *example;
    const Option *options;
    int (*run)(Cli *cli); // returns the exit status
    const char *words;    // for its usage; NULL if it takes none
    bool is_offline;
} Subcommand;

extern const Subcommand view_tool, watch_tool, top_tool, load_tool, say_tool, chat_tool, new_tool,
    test_tool;

// The options with which a command that joins chooses a match.
#define MATCH_OPTIONS                                                                              \
    {"scene", "SCENE", "find a match of that scene"},                                              \
        {"params", "JSON", "with --scene: what kind of match, such as '{\"mode\": \"duel\"}'"}, {  \
        "code", "CODE", "join that private match"                                                  \
    }

// Set to SIGINT, SIGTERM or SIGHUP once this has been called. The program then tidies up, and dies
// of that signal.
extern volatile sig_atomic_t cli_interrupted;
void cli_catch_interrupts(void);

// Prints "jostle: ..." and returns `status`.
int cli_complain(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

// no_daemon.c: finds out why nothing answered, and says so. Returns an exit status.
int cli_complain_of_no_daemon(const Cli *cli);

Micros cli_now(void);

void cli_print_json(const json_t *value);

// Returns whether all that has been printed was written.
bool cli_flush(Cli *cli);

// These complain and return NULL on failure. A refusal is printed, with --json as the reply.
Jostle *cli_connect(const Cli *cli);
json_t *cli_call(const Cli *cli, Jostle *client, json_t *command);

// Adds the fields of a join that those options and $JOSTLE_IDENTITY ask for, and checks it whole.
bool cli_complete_join(const Cli *cli, json_t *fields, Error *error);

// Connects, joins with these fields (whose reference it takes), and waits for a seat. Returns an
// exit status. Close `*client` whatever that is.
int cli_join(const Cli *cli, json_t *fields, Jostle **client);

// Reads a value as typed on a command line: 3,4 and 40 and true and {"a": 1} and plain words.
// NULL for JSON that could not be sent as it stands, such as a whole number past 64 bits.
json_t *cli_value(const char *text, Error *error);
