// The bytes that a terminal sends, as keys and mouse events. It does no I/O.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    KEY_ENTER = '\r',
    KEY_ESCAPE = 27,
    KEY_BACKSPACE = 127,
    KEY_UP = 0x110000,
    KEY_DOWN,
    KEY_RIGHT,
    KEY_LEFT
};

enum { BUTTON_LEFT, BUTTON_MIDDLE, BUTTON_RIGHT, WHEEL_UP = 64, WHEEL_DOWN };

typedef enum {
    INPUT_NONE,
    INPUT_KEY_DOWN, // or a repeat
    INPUT_KEY_UP,
    INPUT_PRESS,
    INPUT_DRAG,
    INPUT_RELEASE,
    INPUT_FOCUS_LOST,
    INPUT_KEY_UP_SUPPORTED,
    INPUT_PASTE_BEGINS,
    INPUT_PASTE_ENDS,
} InputKind;

typedef struct {
    InputKind kind;
    uint32_t code;      // a lower-case character, a KEY_ or a button
    uint32_t character; // what the key types, or 0
    bool shift, control;
    int column, row; // from 0
} InputEvent;

// Returns how many bytes it used, or 0 if they end inside a sequence. With `is_all`, no more are
// coming, so a lone escape is that key. A key with Alt or Super is the desktop's, and no gesture.
size_t gesture_parse(const char *bytes, size_t length, bool is_all, InputEvent *input);
