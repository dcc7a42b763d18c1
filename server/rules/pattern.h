// Lua's patterns, matched by a matcher that counts its work. Lua's own backtracks inside one C
// call, where nothing can count or stop it.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_CAPTURES = 32 };

typedef enum {
    ITEM_BYTE,     // one byte of a set: a literal, `.`, a class or `[...]`
    ITEM_OPEN,     // (
    ITEM_CLOSE,    // )
    ITEM_POSITION, // ()
    ITEM_BALANCE,  // %bxy
    ITEM_FRONTIER, // %f[...]
    ITEM_REPEAT,   // %1, the text of a capture again
    ITEM_AT_END,   // a final $
    ITEM_ERROR,    // where a malformed pattern goes wrong. As in Lua, only reaching it is an error
    ITEM_DONE,
} ItemKind;

typedef struct {
    uint8_t kind;
    char quantifier; // one of * + - ?, or 0
    uint8_t capture;

    union {
        uint64_t set[4]; // a bit for each byte
        char pair[2];    // what opens and what closes a balance
        const char *error;
    };
} PatternItem;

typedef struct {
    const char *start, *end; // `end` is NULL for a position
} Capture;

typedef struct Matcher Matcher;

struct Matcher {
    const PatternItem *items;
    const char *subject, *subject_end;
    uint32_t capture_count;
    uint32_t open_captures; // a bit for each that the pattern has not closed
    Capture captures[MAX_CAPTURES];

    size_t work;                      // bytes looked at, since `report` last took them
    void (*report)(Matcher *matcher); // called every few thousand; it may longjmp
    const char *error;                // set if the pattern turns out to be malformed
};

// `items` needs room for one more than the pattern's length. A leading ^ is a literal here.
void pattern_compile(Matcher *matcher, const char *pattern, size_t length, PatternItem *items);

// Returns the end of the match that starts exactly there, or NULL.
const char *pattern_match(Matcher *matcher, const char *at);
