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
    GESTURE_NONE,
    GESTURE_KEY_DOWN, // or a repeat
    GESTURE_KEY_UP,
    GESTURE_PRESS,
    GESTURE_DRAG,
    GESTURE_RELEASE,
    GESTURE_FOCUS_LOST,
    GESTURE_KEY_UP_SUPPORTED,
    GESTURE_PASTE_BEGINS,
    GESTURE_PASTE_ENDS,
} GestureKind;

typedef struct {
    GestureKind kind;
    uint32_t code;      // a lower-case character, a KEY_ or a button
    uint32_t character; // what the key types, or 0
    bool shift, control;
    int column, row; // from 0
} Gesture;

// Returns how many bytes it used, or 0 if they end inside a sequence. With `is_all`, no more are
// coming, so a lone escape is that key. A key with Alt or Super is the desktop's, and no gesture.
size_t gesture_parse(const char *bytes, size_t length, bool is_all, Gesture *gesture);
