// JSON in and out. jansson parses, but writing is done here: jansson prints 0.9 as
// 0.90000000000000002, and lets through control characters that a terminal would obey.
#pragma once

#include <jansson.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/vec.h"

// Refuses a repeated key, and nesting past the limit.
json_t *json_parse(const void *text, size_t length, Error *error);

void json_write(Buffer *out, const json_t *value);
void json_write_string(Buffer *out, const char *text);

// With the fewest digits that read back as the same double.
void json_write_number(Buffer *out, double number);

// Rounded to four decimals, and far faster.
void json_write_rounded(Buffer *out, double number);

// As a sized text. Reading gives NULL for an empty one, and fails the reader on a bad one.
void json_write_sized(Buffer *out, const json_t *value);
json_t *json_read_sized(Reader *in);

size_t json_written_size(const json_t *value);
// About what it takes of the heap, which can be fifty times its text. `value` may be NULL.
size_t json_memory(const json_t *value);

// The start of a value's text, for a message. Returns `text`.
const char *json_describe(const json_t *value, char *text, size_t size);

json_t *json_of_vec(Vec v);
json_t *json_of_box(Box box);

// For a value of single precision: the double that prints as that float does.
double tidy_float(double value);

// Lenient readers for replies: a missing member is 0, or "".
Vec json_to_vec(const json_t *pair);
double json_number_at(const json_t *object, const char *key);
const char *json_text_at(const json_t *object, const char *key);

static inline void json_set_number(json_t *object, const char *key, double number) {
    json_object_set_new(object, key, json_real(number));
}

static inline void json_set_whole(json_t *object, const char *key, uint64_t number) {
    json_object_set_new(object, key, json_integer((json_int_t)number));
}

static inline void json_set_text(json_t *object, const char *key, const char *text) {
    json_object_set_new(object, key, json_string(text));
}

// Sets a key to an empty list, and lends that.
static inline json_t *json_add_list(json_t *object, const char *key) {
    json_t *list = json_array();
    json_object_set_new(object, key, list);
    return list;
}
