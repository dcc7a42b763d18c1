// YAML from libyaml's events. libyaml takes any depth and a repeated key, and leaves numbers to its
// caller, so all that is done here. What could be read in two ways is refused.
#include <yaml.h>

#include "base/text.h"
#include "proto/schema/limits.h"
#include "server/scene/document.h"

#define NO_BREAK_SPACE "\xc2\xa0"

typedef struct {
    yaml_parser_t parser;
    yaml_event_t event; // the one being looked at
    Document *document;
    Error *error;
    const char *text;
    size_t number_end; // where the last plain number ended
} Loader;

#define refuse(loader, ...)                                                                        \
    (error_set((loader)->error, ERROR_BAD_REQUEST, __VA_ARGS__),                                   \
     (loader)->error->line = line_of(loader), false)

static unsigned line_of(const Loader *loader) {
    return (unsigned)loader->event.start_mark.line + 1;
}

static const char *scalar_of(const Loader *loader) {
    return (const char *)loader->event.data.scalar.value;
}

#define UNQUOTED_COLOR "color has no value: # starts a comment, so write \"#rrggbb\" in quotes"

// In {color: #ff0000}, the comment swallows the brace, and libyaml stumbles on some later line.
// Returns the number of the first such line, or 0. `last` is where it stumbled, counted from 0.
static unsigned find_unquoted_color(const char *text, size_t last) {
    for (size_t line = 0; *text && line <= last; line++) {
        size_t length = strcspn(text, "\r\n"), code = strcspn(text, "#\r\n"), key_end = code;
        while (key_end && strchr(" \t:\"'", text[key_end - 1]))
            key_end--;
        if (code < length && strspn(text + code + 1, "0123456789abcdefABCDEF") >= 3 &&
            key_end >= 5 && memcmp(text + key_end - 5, "color", 5) == 0 &&
            strchr(" \t", text[code - 1]))
            return (unsigned)line + 1;
        text += length + (text[length] != '\0') + (strncmp(text + length, "\r\n", 2) == 0);
    }
    return 0;
}

static bool explain_syntax_error(Loader *loader) {
    const yaml_parser_t *parser = &loader->parser;
    const char *problem = parser->problem ? parser->problem : "out of memory";
    if (parser->error == YAML_READER_ERROR) {
        error_set(loader->error, ERROR_BAD_REQUEST, "%s; is the file text, saved as UTF-8?",
                  problem);
        loader->error->line = 1;
        for (size_t i = 0; i < parser->problem_offset; i++)
            loader->error->line += loader->text[i] == '\n';
        return false;
    }
    unsigned color_line = find_unquoted_color(loader->text, parser->problem_mark.line);
    if (color_line) {
        error_set(loader->error, ERROR_BAD_REQUEST, UNQUOTED_COLOR);
        loader->error->line = color_line;
        return false;
    }
    const char *at =
        parser->buffer.pointer < parser->buffer.last ? (const char *)parser->buffer.pointer : "";
    const char *hint = *at == '\t' ? "; indent with spaces, not tabs"
                       : strstr(loader->text, NO_BREAK_SPACE)
                           ? "; the file has a no-break space (U+00A0), which YAML takes for text"
                       : strstr(problem, "mapping values") ? "; put text that has \": \" in quotes"
                       : strstr(problem, "expected ':'") ? "; a key needs a colon, and then a space"
                       : strstr(loader->text, "//")      ? "; a comment starts with #, not //"
                                                         : "";
    if (parser->context)
        error_set(loader->error, ERROR_BAD_REQUEST, "%s, %s from line %zu%s", problem,
                  parser->context, parser->context_mark.line + 1, hint);
    else
        error_set(loader->error, ERROR_BAD_REQUEST, "%s%s", problem, hint);
    loader->error->line = (unsigned)parser->problem_mark.line + 1;
    return false;
}

static bool check_scalar(Loader *loader) {
    const char *text = scalar_of(loader);
    if (strlen(text) != loader->event.data.scalar.length)
        return refuse(loader, "text cannot hold a NUL character");
    if (loader->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
        (strncmp(text, "//", 2) == 0 || strstr(text, " //")))
        return refuse(loader, "a comment starts with #, not //");
    return true;
}

static bool has_tag(const yaml_event_t *event) {
    switch (event->type) {
    case YAML_SCALAR_EVENT: return event->data.scalar.tag;
    case YAML_SEQUENCE_START_EVENT: return event->data.sequence_start.tag;
    case YAML_MAPPING_START_EVENT: return event->data.mapping_start.tag;
    default: return false;
    }
}

static bool advance(Loader *loader) {
    yaml_event_delete(&loader->event);
    if (!yaml_parser_parse(&loader->parser, &loader->event))
        return explain_syntax_error(loader);
    if (loader->event.type == YAML_ALIAS_EVENT)
        return refuse(loader,
                      "YAML aliases are not supported; share keys between movers with `kinds`");
    if (has_tag(&loader->event))
        return refuse(loader, "YAML tags such as !!str are not supported; use quotes for text");
    return loader->event.type != YAML_SCALAR_EVENT || check_scalar(loader);
}

// Whether this scalar is digits that follow a number and a comma with no space, as in 1,000.
static bool continues_a_number(const Loader *loader) {
    return loader->number_end && loader->event.start_mark.index == loader->number_end + 1 &&
           strspn(scalar_of(loader), "0123456789") > 0;
}

static bool refuse_comma(Loader *loader) {
    return refuse(
        loader,
        "\",%.20s\" looks like part of a number: write 1000 without a comma and 0.25 with a point",
        scalar_of(loader));
}

static bool is_one_of(const char *text, const char *lower, const char *title, const char *upper) {
    return strcmp(text, lower) == 0 || strcmp(text, title) == 0 || strcmp(text, upper) == 0;
}

static bool load_scalar(Loader *loader, json_t **value) {
    const char *text = scalar_of(loader);
    bool plain = loader->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    double number = 0;
    if (plain && text_to_number(text, &number)) {
        if (continues_a_number(loader) && text[0] == '0' && strspn(text, "0123456789") > 1)
            return refuse_comma(loader);
        loader->number_end = loader->event.end_mark.index;
        bool whole = !strpbrk(text, ".eE") && fabs(number) < 9e18;
        *value = whole ? json_integer(strtoll(text, NULL, 10)) : json_real(number);
    } else if (plain && (is_one_of(text, "true", "True", "TRUE") ||
                         is_one_of(text, "false", "False", "FALSE"))) {
        *value = json_boolean((text[0] | 0x20) == 't');
    } else if (plain &&
               (!*text || strcmp(text, "~") == 0 || is_one_of(text, "null", "Null", "NULL"))) {
        *value = json_null();
    } else {
        *value = json_string(text);
    }
    return *value || refuse(loader, "this text is not valid Unicode");
}

static bool load_value(Loader *loader, int depth, json_t **value);

static bool load_member(Loader *loader, int depth, json_t *object) {
    if (loader->event.type != YAML_SCALAR_EVENT)
        return refuse(loader, "a key must be plain text");
    if (continues_a_number(loader))
        return refuse_comma(loader);
    if (loader->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
        strstr(scalar_of(loader), NO_BREAK_SPACE))
        return refuse(loader, "this key has a no-break space (U+00A0) in it; use a plain space");
    if (json_object_get(object, scalar_of(loader)))
        return refuse(loader, "the key \"%.64s\" is given twice", scalar_of(loader));
    char *key = memory_copy(scalar_of(loader), loader->event.data.scalar.length + 1);
    list_push(&loader->document->lines, line_of(loader));
    json_t *member = NULL;
    unsigned line = line_of(loader);
    bool loaded = advance(loader);
    if (loaded && strcmp(key, "color") == 0 && loader->event.type == YAML_SCALAR_EVENT &&
        !*scalar_of(loader)) {
        loaded = refuse(loader, UNQUOTED_COLOR);
        loader->error->line = line;
    }
    loaded = loaded && load_value(loader, depth, &member);
    if (member)
        json_object_set_new(object, key, member);
    free(key);
    return loaded;
}

static bool load_item(Loader *loader, int depth, json_t *list) {
    json_t *item = NULL;
    list_push(&loader->document->lines, line_of(loader));
    bool loaded = load_value(loader, depth, &item);
    if (item)
        json_array_append_new(list, item);
    return loaded;
}

// `*value` is the caller's to free, even after a failure.
static bool load_value(Loader *loader, int depth, json_t **value) {
    if (loader->event.type == YAML_SCALAR_EVENT)
        return load_scalar(loader, value);
    if (depth == MAX_NESTING)
        return refuse(loader, "values nest deeper than the limit of %d levels", MAX_NESTING);
    bool is_map = loader->event.type == YAML_MAPPING_START_EVENT;
    *value = is_map ? json_object() : json_array();
    while (advance(loader)) {
        if (loader->event.type == YAML_MAPPING_END_EVENT ||
            loader->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        if (!(is_map ? load_member : load_item)(loader, depth + 1, *value))
            break;
    }
    return false;
}

static bool advance_twice(Loader *loader) {
    for (int i = 0; i < 2; i++)
        if (!advance(loader))
            return false;
    return true;
}

static bool load_stream(Loader *loader) {
    Document *document = loader->document;
    if (!advance_twice(loader))
        return false;
    if (loader->event.type == YAML_STREAM_END_EVENT) {
        document->root = json_null();
        return true;
    }
    if (!advance(loader))
        return false;
    list_push(&document->lines, line_of(loader));
    if (!load_value(loader, 0, &document->root) || !advance_twice(loader))
        return false;
    return loader->event.type == YAML_STREAM_END_EVENT ||
           refuse(loader, "a scene file holds one document, but a second starts here");
}

// YAML refuses a tab even on a line that is otherwise blank, or a comment.
static void untab_idle_lines(char *text) {
    for (char *line = text; *line; line += strcspn(line, "\n"), line += *line != '\0') {
        size_t indent = strspn(line, " \t");
        if (strchr("#\r\n", line[indent]))
            memset(line, ' ', indent);
    }
}

bool document_parse_yaml(Document *document, const char *text, size_t length, Error *error) {
    Buffer terminated = {0};
    buffer_add(&terminated, text, length);
    untab_idle_lines(buffer_text(&terminated));
    Loader loader = {.document = document, .error = error, .text = buffer_text(&terminated)};
    yaml_parser_initialize(&loader.parser);
    yaml_parser_set_input_string(&loader.parser, (const unsigned char *)loader.text, length);
    bool loaded = load_stream(&loader);
    yaml_event_delete(&loader.event);
    yaml_parser_delete(&loader.parser);
    list_free(&terminated);
    return loaded;
}
