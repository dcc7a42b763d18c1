// The folder of --www: which of its files a request may have, and what part of one. Nothing here
// knows libwebsockets.
#pragma once

#include <stdint.h>

#include "base/error.h"

// Returns the folder's real path, which the caller frees. `data` is the data folder, or NULL.
char *www_root(const char *given, const char *data, Error *error);

typedef enum { WWW_FILE, WWW_FOLDER, WWW_NOTHING } WwwKind;

typedef struct {
    WwwKind kind; // a folder is one that was named without its last slash
    int descriptor;
    uint64_t size;
    const char *type;
    char etag[64];
} WwwFile;

// `path` is as the request spelt it. It may wait for the disk.
WwwFile www_open(const char *root, const char *path);

typedef enum { RANGE_NONE, RANGE_PART, RANGE_BEYOND } RangeKind;

// Reads a Range header, which may be empty. `end` is after the last byte. One that asks for several
// parts is ignored, as HTTP allows.
RangeKind www_range(const char *header, uint64_t size, uint64_t *start, uint64_t *end);

// The media type for a file's name.
const char *www_type(const char *name);
