// Why something was refused: a code for programs, and a sentence for people.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    ERROR_BAD_REQUEST,
    ERROR_NOT_FOUND,
    ERROR_FORBIDDEN,
    ERROR_TOO_LARGE,
    ERROR_FULL,
    ERROR_BUSY,
    ERROR_MOVED,
    ERROR_IN_DOUBT,
    ERROR_CODE_COUNT
} ErrorCode;

enum { ERROR_MESSAGE_BYTES = 1024 };

typedef struct {
    ErrorCode code;
    char message[ERROR_MESSAGE_BYTES]; // always valid UTF-8
    // The JSON value at fault, and its member or item if there is one, from which a scene's line is
    // found.
    const void *node;
    const char *key;
    size_t item; // of a list, from 1
    unsigned line;
    bool is_placed; // the message starts with its own FILE:LINE
} Error;

extern const char *const error_code_names[ERROR_CODE_COUNT];

void error_set(Error *error, ErrorCode code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// Is false, so that a refusal is one line: `return fail(...)`.
#define fail(error, code, ...) (error_set(error, code, __VA_ARGS__), false)

// Says where, unless something nearer the cause has already. Returns false too.
static inline bool error_locate(Error *error, const void *node, const char *key) {
    if (!error->node) {
        error->node = node;
        error->key = key;
    }
    return false;
}

// An item cannot stand for itself, since every null in a file is one and the same value.
static inline bool error_locate_item(Error *error, const void *list, size_t index) {
    error->item = error->node ? error->item : index + 1;
    return error_locate(error, list, NULL);
}
