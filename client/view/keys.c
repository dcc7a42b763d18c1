#include "client/view/keys.h"

enum { MAX_SEQUENCE = 48, PARAMETERS = 3 };

enum { SHIFT = 1, CONTROL = 4, MOUSE_MOVED = 32, MOUSE_MODIFIERS = 4 | 8 | 16, KITTY_RELEASE = 3 };

typedef struct {
    char prefix, final;
    uint32_t values[PARAMETERS][2]; // each parameter, and its first sub-parameter
} Sequence;

static Gesture plain_key(unsigned char byte) {
    Gesture key = {.kind = GESTURE_KEY_DOWN, .code = byte};
    key.shift = byte >= 'A' && byte <= 'Z';
    key.control = byte >= 1 && byte <= 26 && byte != '\t' && byte != '\r';
    key.code += key.shift ? 'a' - 'A' : key.control ? 'a' - 1 : 0;
    return key;
}

static Gesture mouse(const Sequence *sequence) {
    uint32_t code = sequence->values[0][0];
    return (Gesture){
        .kind = sequence->final == 'm' ? GESTURE_RELEASE
                : code & MOUSE_MOVED   ? GESTURE_DRAG
                                       : GESTURE_PRESS,
        .code = code & ~(uint32_t)(MOUSE_MOVED | MOUSE_MODIFIERS),
        .column = (int)sequence->values[1][0] - 1,
        .row = (int)sequence->values[2][0] - 1,
    };
}

static Gesture interpret(const Sequence *sequence) {
    char final = sequence->final;
    if (sequence->prefix == '<' && (final == 'M' || final == 'm'))
        return mouse(sequence);
    if (sequence->prefix == '?' && final == 'u' && sequence->values[0][0] & 2)
        return (Gesture){.kind = GESTURE_KEY_UP_SUPPORTED};
    if (!sequence->prefix && final == 'O')
        return (Gesture){.kind = GESTURE_FOCUS_LOST};
    if (sequence->prefix || (final != 'u' && (final < 'A' || final > 'D')))
        return (Gesture){0};
    uint32_t modifiers = sequence->values[1][0] ? sequence->values[1][0] - 1 : 0;
    return (Gesture){
        .kind = sequence->values[1][1] == KITTY_RELEASE ? GESTURE_KEY_UP : GESTURE_KEY_DOWN,
        .code = final == 'u' ? sequence->values[0][0] : KEY_UP + (uint32_t)(final - 'A'),
        .shift = modifiers & SHIFT,
        .control = modifiers & CONTROL,
    };
}

static size_t parse_sequence(const char *bytes, size_t length, Gesture *gesture) {
    Sequence sequence = {0};
    size_t parameter = 0, part = 0;
    for (size_t at = 2; at < length; at++) {
        char byte = bytes[at];
        if (byte < ' ' || at == MAX_SEQUENCE)
            return at;
        if (byte >= '@') {
            sequence.final = byte;
            *gesture = interpret(&sequence);
            return at + 1;
        }
        if (byte == ';' || byte == ':') {
            parameter += byte == ';';
            part = byte == ';' ? 0 : part + 1;
        } else if (byte < '0' || byte > '9') {
            sequence.prefix = byte;
        } else if (parameter < PARAMETERS && part < 2 &&
                   sequence.values[parameter][part] < 1000000) {
            sequence.values[parameter][part] =
                10 * sequence.values[parameter][part] + (uint32_t)(byte - '0');
        }
    }
    return 0;
}

size_t gesture_parse(const char *bytes, size_t length, bool is_all, Gesture *gesture) {
    *gesture = (Gesture){0};
    if (!length || (bytes[0] == KEY_ESCAPE && length == 1 && !is_all))
        return 0;
    if (bytes[0] != KEY_ESCAPE || length == 1 || (bytes[1] != '[' && bytes[1] != 'O')) {
        *gesture = plain_key((unsigned char)bytes[0]);
        return 1;
    }
    size_t used = parse_sequence(bytes, length, gesture);
    return used || !is_all ? used : length;
}
