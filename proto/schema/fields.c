// Walks the tables. field_types.c reads and writes each kind of value.
#include "proto/schema/fields.h"

#include "base/suggestion.h"
#include "base/text.h"

#define EACH_FIELD(field, group, schema)                                                           \
    for (const FieldGroup *group = (schema)->groups;                                               \
         group < (schema)->groups + COUNT_OF((schema)->groups) && group->fields; group++)          \
        for (const Field *field = group->fields; field < group->fields + group->count; field++)

const Field *schema_find(const Schema *schema, const char *key, size_t *offset) {
    EACH_FIELD (field, group, schema) {
        if (field->key[0] == key[0] && strcmp(field->key, key) == 0) {
            *offset = group->offset + field->offset;
            return field;
        }
    }
    return NULL;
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

static void describe_expected(const Field *field, Buffer *out) {
    buffer_add_text(out, field->type->expected);
    for (const char *const *choice = field->choices; choice && *choice; choice++)
        buffer_printf(out, "%s %s", choice == field->choices ? "" : ",", *choice);
    if (field->type->ranged)
        buffer_printf(out, " from %.10g to %.10g", field->min, field->max);
    if (field->unit)
        buffer_printf(out, " (%s)", field->unit);
}

bool field_read(const Field *field, json_t *value, void *member, Layers *layers, Error *error) {
    error->message[0] = '\0';
    if (field->type->read(field, value, member, layers, error))
        return true;
    if (!error->message[0]) {
        Buffer expected = {0};
        char got[48];
        describe_expected(field, &expected);
        error_set(error, ERROR_BAD_REQUEST, "%s: expected %s, got %s", field->key,
                  buffer_text(&expected), json_describe(value, got, sizeof got));
        list_free(&expected);
    }
    return false;
}

bool point_read(const char *key, json_t *value, Vec *point, Error *error) {
    const Field field = {key, &type_point, .min = -MAX_COORDINATE, .max = MAX_COORDINATE};
    return field_read(&field, value, point, NULL, error);
}

static bool refuse_key(const Schema *schema, const char *key, Error *error) {
    Suggestion suggestion = {.typed = key};
    EACH_FIELD (field, group, schema)
        suggestion_offer(&suggestion, field->key);
    return fail(error, ERROR_BAD_REQUEST, "%s has no key \"%.64s\"; %s", schema->noun, key,
                suggestion_advice(&suggestion));
}

bool schema_read(const Schema *schema, json_t *object, void *to, Layers *layers, Error *error) {
    if (!json_is_object(object)) {
        char got[48];
        return fail(error, ERROR_BAD_REQUEST, "%s: expected keys and values, got %s", schema->noun,
                    json_describe(object, got, sizeof got));
    }
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value) {
        size_t offset = 0;
        const Field *field = schema_find(schema, key, &offset);
        if (field ? !field_read(field, value, (char *)to + offset, layers, error)
                  : !refuse_key(schema, key, error))
            return error_locate(error, object, key);
    }
    return true;
}

void schema_write(const Schema *schema, const void *from, const Layers *layers, json_t *object) {
    EACH_FIELD (field, group, schema) {
        if (field->flags & FIELD_GROUP)
            continue;
        json_t *value =
            field->type->write(field, (const char *)from + group->offset + field->offset, layers);
        if (value)
            json_object_set_new_nocheck(object, field->key, value);
    }
}
