#include "base/text.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>

#include "base/memory.h"

#define DIGITS "0123456789"

uint32_t utf8_take(const char **text) {
    static const uint32_t smallest[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)(*text)++;
    if (bytes[0] < 0x80)
        return bytes[0];
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
        return REPLACEMENT_CHARACTER;
    int more = 1 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    uint32_t character = bytes[0] & 0x3fU >> more;
    for (int i = 1; i <= more; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return REPLACEMENT_CHARACTER;
        character = character << 6 | (bytes[i] & 0x3f);
    }
    *text += more;
    bool valid = character >= smallest[more] && character <= 0x10ffff && character >> 11 != 0x1b;
    return valid ? character : REPLACEMENT_CHARACTER;
}

size_t utf8_put(char to[MAX_UTF8_BYTES], uint32_t character) {
    size_t more = (size_t)(character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    to[0] = (char)((more ? 0xff80U >> more : 0) | character >> 6 * more);
    for (size_t i = 1; i <= more; i++)
        to[i] = (char)(0x80 | (character >> 6 * (more - i) & 0x3f));
    return more + 1;
}

bool text_is_utf8(const char *text) {
    while (*text) {
        bool is_replacement = strncmp(text, "\xef\xbf\xbd", 3) == 0;
        if (utf8_take(&text) == REPLACEMENT_CHARACTER && !is_replacement)
            return false;
    }
    return true;
}

bool character_is_printable(uint32_t character) {
    return character >= 0x20 && !(character >= 0x7f && character < 0xa0) &&
           !(character >= 0x2028 && character <= 0x202e) &&
           !(character >= 0x2066 && character <= 0x2069);
}

char *text_make_printable(char *to, size_t size, const char *from) {
    size_t used = 0;
    while (*from) {
        uint32_t character = utf8_take(&from);
        char bytes[MAX_UTF8_BYTES];
        size_t length = utf8_put(bytes, character_is_printable(character) ? character : '?');
        if (used + length >= size)
            break;
        memcpy(to + used, bytes, length);
        used += length;
    }
    to[used] = '\0';
    return to;
}

void text_format_printable(char *to, size_t size, const char *format, va_list arguments) {
    char raw[2048];
    vsnprintf(raw, size < sizeof raw ? size : sizeof raw, format, arguments);
    text_make_printable(to, size, raw);
}

void text_copy(char *to, size_t size, const char *from) {
    size_t length = strnlen(from, size - 1);
    memmove(to, from, length);
    to[length] = '\0';
}

static size_t number_length(const char *text) {
    const char *at = text + (*text == '-' || *text == '+');
    size_t digits = strspn(at, DIGITS);
    at += digits;
    if (*at == '.') {
        size_t decimals = strspn(at + 1, DIGITS);
        digits += decimals;
        at += 1 + decimals;
    }
    if (!digits)
        return 0;
    if (*at == 'e' || *at == 'E') {
        const char *exponent = at + 1 + (at[1] == '-' || at[1] == '+');
        at = strspn(exponent, DIGITS) ? exponent + strspn(exponent, DIGITS) : at;
    }
    return (size_t)(at - text);
}

bool text_take_number(const char **text, double *number) {
    char copy[400];
    size_t length = number_length(*text);
    if (!length || length >= sizeof copy)
        return false;
    text_copy(copy, length + 1, *text);
    char *point = strchr(copy, '.');
    if (point)
        *point = *localeconv()->decimal_point;
    *number = strtod(copy, NULL);
    *text += length;
    return isfinite(*number);
}

bool text_to_number(const char *text, double *number) {
    return text_take_number(&text, number) && !*text;
}

bool text_to_seconds(const char *text, double *seconds) {
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"", 1}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"h", 3600}};

    if (!text_take_number(&text, seconds) || *seconds < 0)
        return false;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (strcmp(text, units[i].name) == 0) {
            *seconds *= units[i].seconds;
            return true;
        }
    }
    return false;
}

bool secrets_equal(const char *secret, const char *guess) {
    size_t length = strlen(secret), guessed = strlen(guess);
    volatile size_t difference = length ^ guessed;
    for (size_t i = 0; i < guessed; i++)
        difference |= (unsigned char)(guess[i] ^ secret[i % (length + 1)]);
    return difference == 0;
}
