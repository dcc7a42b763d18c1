// Why something was refused: a code for programs, and a sentence for people.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    FAULT_BAD_REQUEST,
    FAULT_NOT_FOUND,
    FAULT_FORBIDDEN,
    FAULT_TOO_LARGE,
    FAULT_FULL,
    FAULT_BUSY,
    FAULT_CODE_COUNT
} FaultCode;

enum { FAULT_MESSAGE_BYTES = 1024 };

typedef struct {
    FaultCode code;
    char message[FAULT_MESSAGE_BYTES]; // always valid UTF-8
    // The JSON value at fault, and its member or item if there is one, from which a scene's line is
    // found.
    const void *node;
    const char *key;
    size_t item; // of a list, from 1
    unsigned line;
    bool is_placed; // the message starts with its own FILE:LINE
} Fault;

extern const char *const fault_code_names[FAULT_CODE_COUNT];

void fault_set(Fault *fault, FaultCode code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// Is false, so that a refusal is one line: `return fail(...)`.
#define fail(fault, code, ...) (fault_set(fault, code, __VA_ARGS__), false)

// Says where, unless something nearer the cause has already. Returns false too.
static inline bool fault_locate(Fault *fault, const void *node, const char *key) {
    if (!fault->node) {
        fault->node = node;
        fault->key = key;
    }
    return false;
}

// An item cannot stand for itself, since every null in a file is one and the same value.
static inline bool fault_locate_item(Fault *fault, const void *list, size_t index) {
    fault->item = fault->node ? fault->item : index + 1;
    return fault_locate(fault, list, NULL);
}
