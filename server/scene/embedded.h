// The files that are compiled into the daemon. cmake/embed.cmake writes the table.
#pragma once

#include <stddef.h>

typedef struct {
    const char *name; // NULL ends the table
    const char *bytes;
    size_t length;
} EmbeddedFile;

extern const EmbeddedFile builtin_files[];
