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
