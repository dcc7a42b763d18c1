#include "server/scene/document.h"

#include <iconv.h>

// Windows tools write UTF-16, nearly always with a byte order mark.
static const char *wide_encoding(const char *bytes, size_t length) {
    if (length < 2)
        return NULL;
    if (memcmp(bytes, "\xff\xfe", 2) == 0 || (bytes[0] && !bytes[1]))
        return "UTF-16LE";
    return memcmp(bytes, "\xfe\xff", 2) == 0 || (!bytes[0] && bytes[1]) ? "UTF-16BE" : NULL;
}

static bool narrow(const char *encoding, const char *bytes, size_t length, Buffer *text) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return false;
    size_t room = 2 * length;
    list_reserve(text, room);
    char *from = (char *)bytes, *to = text->items;
    bool converted = iconv(converter, &from, &length, &to, &room) != (size_t)-1;
    text->count = (uint32_t)(to - text->items);
    iconv_close(converter);
    return converted;
}

// For text that is valid JSON. Each value but the first follows a comma or an opening bracket.
static void number_json_lines(Document *document, const char *text, size_t length) {
    uint32_t line = 1;
    bool value_is_next = true, in_string = false;
    for (size_t i = 0; i < length; i++) {
        char c = text[i];
        if (in_string) {
            i += c == '\\';
            in_string = c != '"';
        } else if (strchr(" \t\r\n", c)) {
            line += c == '\n' || (c == '\r' && (i + 1 == length || text[i + 1] != '\n'));
        } else {
            if (value_is_next && c != ']' && c != '}')
                list_push(&document->lines, line);
            value_is_next = strchr(",[{", c);
            in_string = c == '"';
        }
    }
}

// libyaml refuses some valid JSON, such as the surrogate pairs that stand for emoji, so JSON goes
// to jansson. What jansson refuses may still be YAML, and libyaml explains it if not.
static bool parse_utf8(Document *document, const char *text, size_t length, Error *error) {
    if (length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0) {
        text += 3;
        length -= 3;
    }
    document->root = json_parse(text, length, error);
    if (!document->root)
        return document_parse_yaml(document, text, length, error);
    number_json_lines(document, text, length);
    return true;
}

bool document_parse(Document *document, const char *bytes, size_t length, Error *error) {
    *document = (Document){0};
    const char *encoding = wide_encoding(bytes, length);
    Buffer text = {0};
    bool parsed = false;
    if (!encoding) {
        parsed = parse_utf8(document, bytes, length, error);
    } else if (narrow(encoding, bytes, length, &text)) {
        parsed = parse_utf8(document, buffer_text(&text), text.count, error);
    } else {
        error_set(error, ERROR_BAD_REQUEST,
                  "the file starts like %s text, but is not; save it as UTF-8", encoding);
        error->line = 1;
    }
    list_free(&text);
    if (!parsed)
        document_free(document);
    return parsed;
}

void document_free(Document *document) {
    json_decref(document->root);
    document->root = NULL;
    list_free(&document->lines);
}

// Counts values in the order of the file until it comes to the one at fault.
static bool count_until(json_t *value, const Error *error, uint32_t *position) {
    bool holds_it = value == error->node;
    if (holds_it && !error->item && !(error->key && json_object_get(value, error->key)))
        return true;
    ++*position;
    const char *key;
    size_t index;
    json_t *member;
    json_object_foreach (value, key, member)
        if ((holds_it && strcmp(key, error->key) == 0) || count_until(member, error, position))
            return true;
    json_array_foreach (value, index, member)
        if ((holds_it && index + 1 == error->item) || count_until(member, error, position))
            return true;
    return false;
}

void document_place_error(const Document *document, Error *error) {
    uint32_t position = 0;
    position = count_until(document->root, error, &position) ? position : 0;
    error->line = position < document->lines.count ? document->lines.items[position] : 1;
}
