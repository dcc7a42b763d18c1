#include "proto/schema/json.h"

#include <stdio.h>

#include "base/text.h"
#include "proto/schema/limits.h"

static bool nests_within(json_t *value, int levels) {
    if (!json_is_object(value) && !json_is_array(value))
        return true;
    if (levels == 0)
        return false;
    const char *key;
    size_t index;
    json_t *member;
    json_object_foreach (value, key, member)
        if (!nests_within(member, levels - 1))
            return false;
    json_array_foreach (value, index, member)
        if (!nests_within(member, levels - 1))
            return false;
    return true;
}

json_t *json_parse(const void *text, size_t length, Error *error) {
    json_error_t parse_error;
    json_t *value =
        json_loadb(text, length, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &parse_error);
    if (!value) {
        error_set(error, ERROR_BAD_REQUEST, "not valid JSON at byte %d: %s", parse_error.position,
                  parse_error.text);
    } else if (!nests_within(value, MAX_NESTING)) {
        error_set(error, ERROR_BAD_REQUEST, "values nest deeper than the limit of %d levels",
                  MAX_NESTING);
        json_decref(value);
        return NULL;
    }
    return value;
}

void json_write_string(Buffer *out, const char *text) {
    buffer_add_byte(out, '"');
    while (*text) {
        uint32_t character = utf8_take(&text);
        char bytes[MAX_UTF8_BYTES];
        if (character == '"' || character == '\\')
            buffer_add_byte(out, '\\');
        if (character_is_printable(character))
            buffer_add(out, bytes, utf8_put(bytes, character));
        else
            buffer_printf(out, "\\u%04x", character);
    }
    buffer_add_byte(out, '"');
}

void json_write_rounded(Buffer *out, double number) {
    char digits[32], *at = digits + sizeof digits;
    uint64_t units = (uint64_t)(fabs(number) * 1e4 + 0.5);
    bool negative = number < 0 && units;
    int decimals = 4;
    for (; decimals && units % 10 == 0; decimals--)
        units /= 10;
    do {
        *--at = (char)('0' + units % 10);
        units /= 10;
        if (--decimals == 0)
            *--at = '.';
    } while (units || decimals >= 0);
    if (negative)
        *--at = '-';
    buffer_add(out, at, (size_t)(digits + sizeof digits - at));
}

void json_write_number(Buffer *out, double number) {
    if (fabs(number) < 1e10 && round(number * 1e4) / 1e4 == number) {
        json_write_rounded(out, number);
        return;
    }
    char text[32];
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, number);
        if (digits == 17 || strtod(text, NULL) == number)
            break;
    }
    char *comma = strchr(text, ','); // from the locale of a program that uses libjostle
    if (comma)
        *comma = '.';
    buffer_add_text(out, text);
}

static void write_members(Buffer *out, json_t *value) {
    const char *key, *separator = "";
    size_t index;
    json_t *member;
    json_object_foreach (value, key, member) {
        buffer_add_text(out, separator);
        json_write_string(out, key);
        buffer_add_byte(out, ':');
        json_write(out, member);
        separator = ",";
    }
    json_array_foreach (value, index, member) {
        buffer_add_text(out, index ? "," : "");
        json_write(out, member);
    }
}

void json_write(Buffer *out, const json_t *value) {
    switch (value ? json_typeof(value) : JSON_NULL) {
    case JSON_OBJECT:
    case JSON_ARRAY:
        buffer_add_byte(out, json_is_object(value) ? '{' : '[');
        write_members(out, (json_t *)value);
        buffer_add_byte(out, json_is_object(value) ? '}' : ']');
        break;
    case JSON_STRING: json_write_string(out, json_string_value(value)); break;
    case JSON_INTEGER:
        buffer_printf(out, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
        break;
    case JSON_REAL: json_write_number(out, json_real_value(value)); break;
    case JSON_TRUE: buffer_add_text(out, "true"); break;
    case JSON_FALSE: buffer_add_text(out, "false"); break;
    case JSON_NULL: buffer_add_text(out, "null"); break;
    }
}

void json_write_sized(Buffer *out, const json_t *value) {
    Buffer text = {0};
    if (value)
        json_write(&text, value);
    buffer_add_sized(out, text.items, text.count);
    list_free(&text);
}

json_t *json_read_sized(Reader *in) {
    Reader text = read_sized(in);
    json_t *value = reader_left(&text) ? json_loadb((const char *)text.at, reader_left(&text),
                                                    JSON_DECODE_ANY, NULL)
                                       : NULL;
    in->failed |= reader_left(&text) && !value;
    return value;
}

size_t json_written_size(const json_t *value) {
    Buffer text = {0};
    json_write(&text, value);
    size_t size = text.count;
    list_free(&text);
    return size;
}

size_t json_memory(const json_t *value) {
    // Jansson's own, with malloc's.
    enum { SCALAR = 32, STRING = 80, ARRAY = 128, ITEM = 12, OBJECT = 224, MEMBER = 96 };

    size_t bytes = json_is_array(value)    ? ARRAY
                   : json_is_object(value) ? OBJECT
                   : json_is_string(value) ? STRING + json_string_length(value)
                   : json_is_number(value) ? SCALAR
                                           : 0;
    for (size_t i = 0; i < json_array_size(value); i++)
        bytes += ITEM + json_memory(json_array_get(value, i));
    const char *key;
    json_t *member;
    json_object_foreach ((json_t *)value, key, member)
        bytes += MEMBER + strlen(key) + json_memory(member);
    return bytes;
}

json_t *json_of_vec(Vec v) {
    return json_pack("[ff]", v.x, v.y);
}

json_t *json_of_box(Box box) {
    return json_pack("[ffff]", box.low.x, box.low.y, box.high.x, box.high.y);
}

double tidy_float(double value) {
    char text[32];
    for (int digits = 6; digits <= 9; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtof(text, NULL) == (float)value)
            break;
    }
    return strtod(text, NULL);
}

Vec json_to_vec(const json_t *pair) {
    return (Vec){json_number_value(json_array_get(pair, 0)),
                 json_number_value(json_array_get(pair, 1))};
}

double json_number_at(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

const char *json_text_at(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

const char *json_describe(const json_t *value, char *text, size_t size) {
    Buffer written = {0};
    json_write(&written, value);
    text_make_printable(text, size - 3, buffer_text(&written));
    if (strlen(text) < written.count)
        text_copy(text + strlen(text), 4, "...");
    list_free(&written);
    return text;
}
