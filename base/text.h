// Text from users: reading it, and making it safe to show.
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { REPLACEMENT_CHARACTER = 0xfffd, MAX_UTF8_BYTES = 4 };

// Takes one character from a string that is not at its end. A bad byte gives REPLACEMENT_CHARACTER.
uint32_t utf8_take(const char **text);
size_t utf8_put(char to[MAX_UTF8_BYTES], uint32_t character);

bool text_is_utf8(const char *text);

// False for what could drive a terminal, split a log line or reorder the text around it.
bool character_is_printable(uint32_t character);

// Copies as much as fits, as valid UTF-8, with `?` for what is not printable. Returns `to`.
char *text_make_printable(char *to, size_t size, const char *from);

// The same for formatted text, of up to 2,048 bytes.
void text_format_printable(char *to, size_t size, const char *format, va_list arguments)
    __attribute__((format(printf, 3, 0)));

// Copies as much as fits.
void text_copy(char *to, size_t size, const char *from);

// Takes a decimal number such as -1, .5, 010 or 1e3 from the front, whatever the locale. It takes
// no hexadecimal, infinity or NaN.
bool text_take_number(const char **text, double *number);
bool text_to_number(const char *text, double *number);

// "100ms", "30s", "2m", "1h", or a bare number of seconds.
bool text_to_seconds(const char *text, double *seconds);

// Takes as long whichever byte differs.
bool secrets_equal(const char *secret, const char *guess);
