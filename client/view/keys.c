#include "client/view/keys.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

enum { MAX_SEQUENCE = 48, PARAMETERS = 3, PARTS = 3 };

enum { ALT_OR_SUPER = 2 | 8 | 16 | 32, PASTE_BEGINS = 200, PASTE_ENDS = 201 };

// The kitty protocol gives keys such as Shift and F13 codes in Unicode's private use area.
enum { FIRST_FUNCTION_KEY = 0xe000, LAST_FUNCTION_KEY = 0xf8ff };

enum { SHIFT = 1, CONTROL = 4, MOUSE_MOVED = 32, MOUSE_MODIFIERS = 4 | 8 | 16, KITTY_RELEASE = 3 };

typedef struct {
    char prefix, final;
    uint32_t values[PARAMETERS][PARTS]; // each parameter, and its sub-parameters
} Sequence;

static InputEvent plain_key(uint32_t byte) {
    InputEvent key = {.kind = INPUT_KEY_DOWN, .code = byte, .character = byte};
    key.shift = byte >= 'A' && byte <= 'Z';
    key.control = byte >= 1 && byte <= 26 && byte != '\t' && byte != '\r';
    key.code += key.shift ? 'a' - 'A' : key.control ? 'a' - 1 : 0;
    return key;
}

static InputEvent mouse(const Sequence *sequence) {
    uint32_t code = sequence->values[0][0];
    return (InputEvent){
        .kind = sequence->final == 'm' ? INPUT_RELEASE
                : code & MOUSE_MOVED   ? INPUT_DRAG
                                       : INPUT_PRESS,
        .code = code & ~(uint32_t)(MOUSE_MOVED | MOUSE_MODIFIERS),
        .column = (int)sequence->values[1][0] - 1,
        .row = (int)sequence->values[2][0] - 1,
    };
}

// The kitty protocol gives a key's own character, its character with Shift, and the one that a US
// keyboard has in that place. A symbol such as ? counts wherever it is, and a letter of another
// alphabet counts as the Latin one in its place.
static uint32_t kitty_key(const uint32_t codes[PARTS], bool shift) {
    if (shift && codes[1] && codes[1] < 0x80 && !isalpha((int)codes[1]))
        return codes[1];
    return codes[0] >= 0x80 && codes[2] ? codes[2] : codes[0];
}

static InputEvent reported_key(const Sequence *sequence) {
    const uint32_t *codes = sequence->values[0];
    uint32_t modifiers = sequence->values[1][0] ? sequence->values[1][0] - 1 : 0;
    InputEvent key = {
        .kind = sequence->values[1][1] == KITTY_RELEASE ? INPUT_KEY_UP : INPUT_KEY_DOWN,
        .code = KEY_UP + (uint32_t)(sequence->final - 'A'),
        .shift = modifiers & SHIFT,
        .control = modifiers & CONTROL,
    };
    if (sequence->final == 'u') {
        key.code = kitty_key(codes, key.shift);
        if (codes[0] < FIRST_FUNCTION_KEY || (codes[0] > LAST_FUNCTION_KEY && codes[0] < KEY_UP))
            key.character = key.shift && codes[1] && codes[1] < KEY_UP ? codes[1] : codes[0];
    }
    // A release always counts, or a key let go after Alt was pressed would stay down.
    return key.kind == INPUT_KEY_DOWN && modifiers & ALT_OR_SUPER ? (InputEvent){0} : key;
}

static InputEvent interpret(const Sequence *sequence) {
    char final = sequence->final;
    if (sequence->prefix == '<' && (final == 'M' || final == 'm'))
        return mouse(sequence);
    if (sequence->prefix == '?' && final == 'u' && sequence->values[0][0] & 2)
        return (InputEvent){.kind = INPUT_KEY_UP_SUPPORTED};
    if (!sequence->prefix && final == 'O')
        return (InputEvent){.kind = INPUT_FOCUS_LOST};
    if (!sequence->prefix && final == '~' && sequence->values[0][0] == PASTE_BEGINS)
        return (InputEvent){.kind = INPUT_PASTE_BEGINS};
    if (!sequence->prefix && final == '~' && sequence->values[0][0] == PASTE_ENDS)
        return (InputEvent){.kind = INPUT_PASTE_ENDS};
    if (sequence->prefix || (final != 'u' && (final < 'A' || final > 'D')))
        return (InputEvent){0};
    return reported_key(sequence);
}

static size_t parse_sequence(const char *bytes, size_t length, InputEvent *input) {
    Sequence sequence = {0};
    size_t parameter = 0, part = 0;
    for (size_t at = 2; at < length; at++) {
        char byte = bytes[at];
        if (byte < ' ' || at == MAX_SEQUENCE)
            return at;
        if (byte >= '@') {
            sequence.final = byte;
            *input = interpret(&sequence);
            return at + 1;
        }
        if (byte == ';' || byte == ':') {
            parameter += byte == ';';
            part = byte == ';' ? 0 : part + 1;
        } else if (byte < '0' || byte > '9') {
            sequence.prefix = byte;
        } else if (parameter < PARAMETERS && part < PARTS &&
                   sequence.values[parameter][part] < 1000000) {
            sequence.values[parameter][part] =
                10 * sequence.values[parameter][part] + (uint32_t)(byte - '0');
        }
    }
    return 0;
}

// Returns its length, or 0 if the bytes end inside it.
static size_t parse_character(const char *bytes, size_t length, bool is_all, uint32_t *character) {
    uint8_t first = (uint8_t)bytes[0];
    size_t wanted = 1 + (size_t)(first >= 0xc0) + (first >= 0xe0) + (first >= 0xf0);
    if (length < wanted && !is_all)
        return 0;
    char text[MAX_UTF8_BYTES + 1] = {0};
    const char *end = memcpy(text, bytes, length < wanted ? length : wanted);
    *character = utf8_take(&end);
    return (size_t)(end - text);
}

size_t gesture_parse(const char *bytes, size_t length, bool is_all, InputEvent *input) {
    *input = (InputEvent){0};
    if (!length || (bytes[0] == KEY_ESCAPE && length == 1 && !is_all))
        return 0;
    size_t used;
    uint32_t character = 0;
    if (bytes[0] != KEY_ESCAPE || length == 1 || bytes[1] == KEY_ESCAPE) {
        used = parse_character(bytes, length, is_all, &character);
        *input = used ? plain_key(character) : *input;
    } else if (bytes[1] == '[' || bytes[1] == 'O') {
        used = parse_sequence(bytes, length, input);
    } else { // an escape before a character is how most terminals send Alt
        used = parse_character(bytes + 1, length - 1, is_all, &character);
        used += used > 0;
    }
    return used || !is_all ? used : length;
}
