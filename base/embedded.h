// The files that are compiled into the programs. cmake/embed.cmake writes the tables.
#pragma once

#include <string.h>

typedef struct {
    const char *name; // NULL ends a table
    const char *bytes;
    size_t length;
} EmbeddedFile;

// Each program has those that it needs.
extern const EmbeddedFile builtin_files[]; // scenes and their rules
extern const EmbeddedFile web_files[];
extern const EmbeddedFile tester_files[];
extern const EmbeddedFile cluster_files[];
extern const EmbeddedFile template_files[]; // of `jostle new`

static inline const EmbeddedFile *embedded_find(const EmbeddedFile *table, const char *name) {
    for (; table->name; table++)
        if (strcmp(table->name, name) == 0)
            return table;
    return NULL;
}
