#include "proto/schema/matches.h"

static bool is_scalar(const json_t *value) {
    return json_is_string(value) || json_is_number(value) || json_is_boolean(value);
}

static bool read_choices(const Field *field, json_t *value, void *to, Layers *layers,
                         Error *error) {
    if (!type_map.read(field, value, to, layers, error))
        return false;
    const char *key;
    json_t *choices;
    json_object_foreach (value, key, choices) {
        bool is_sound = json_array_size(choices);
        for (size_t i = 0; i < json_array_size(choices); i++)
            is_sound &= is_scalar(json_array_get(choices, i));
        if (is_sound)
            continue;
        error_set(
            error, ERROR_BAD_REQUEST,
            "params: %.64s needs a list of the values that it may have, such as [duel, teams]",
            key);
        return error_locate(error, value, key);
    }
    return true;
}

static json_t *write_borrowed(const Field *field, const void *from, const Layers *layers) {
    return type_any.write(field, from, layers);
}

static const FieldType type_param_choices = {read_choices, write_borrowed,
                                             "a list of values for each name", false};

// clang-format off
#define AT(member) .offset = offsetof(MatchesDef, member)
static const Field matches_fields[] = {
    {"max",    &type_whole,         AT(max), 1, MAX_ROOMS},
    {"linger", &type_number,        AT(linger), 0, 86400, "s"},
    {"params", &type_param_choices, AT(params), .max = 4 * MAX_PARAMS_BYTES, .flags = FIELD_NULLABLE},
};
#undef AT
// clang-format on

const Schema matches_schema = {"matches", {FIELD_GROUP_AT(matches_fields, 0)}};

static bool read_matches(const Field *field UNUSED, json_t *value, void *to, Layers *layers,
                         Error *error) {
    *(MatchesDef *)to = (MatchesDef){.max = json_is_null(value) ? 0 : 100, .linger = 30};
    return json_is_null(value) || schema_read(&matches_schema, value, to, layers, error);
}

static json_t *write_matches(const Field *field UNUSED, const void *from, const Layers *layers) {
    if (!((const MatchesDef *)from)->max)
        return NULL;
    json_t *object = json_object();
    schema_write(&matches_schema, from, layers, object);
    return object;
}

static bool read_levels(const Field *field, json_t *value, void *to, Layers *layers, Error *error) {
    if (!type_list.read(field, value, to, layers, error))
        return false;
    size_t index;
    json_t *item;
    json_array_foreach (value, index, item) {
        Name stem = "";
        if (!field_read(&(Field){"levels", &type_text, .max = MAX_NAME_BYTES}, item, stem, NULL,
                        error))
            return error_locate_item(error, value, index);
        if (index == MAX_LEVELS)
            error_set(error, ERROR_BAD_REQUEST, "levels: there are more than the limit of %d",
                      MAX_LEVELS);
        else if (!*stem || strchr(stem, '/'))
            error_set(error, ERROR_BAD_REQUEST,
                      "levels: \"%s\" is not the stem of a file beside the scene", stem);
        else
            continue;
        return error_locate_item(error, value, index);
    }
    return true;
}

static bool read_audience(const Field *field, json_t *value, void *to, Layers *layers,
                          Error *error) {
    static const Field player = {.type = &type_whole, .min = 1, .max = UINT32_MAX},
                       team = {.type = &type_name};
    if (!type_list.read(field, value, to, layers, error))
        return false;
    for (size_t i = 0; i < json_array_size(value); i++) {
        json_t *item = json_array_get(value, i);
        if (json_is_number(item) ? !type_whole.read(&player, item, &(uint32_t){0}, NULL, error)
                                 : !type_name.read(&team, item, (Name){0}, NULL, &(Error){0}))
            return false;
    }
    return true;
}

const FieldType type_matches = {read_matches, write_matches, "keys and values", false};
const FieldType type_levels = {read_levels, write_borrowed, "a list of files' stems", false};
const FieldType type_audience = {read_audience, write_borrowed,
                                 "a list of players' ids and teams' names", false};

static json_t *find_choice(json_t *choices, json_t *value) {
    size_t index;
    json_t *choice;
    json_array_foreach (choices, index, choice)
        if (json_is_number(choice) && json_is_number(value)
                ? json_number_value(choice) == json_number_value(value)
                : json_equal(choice, value))
            return choice;
    return NULL;
}

json_t *matches_choose_params(const MatchesDef *matches, json_t *given, Error *error) {
    json_t *params = json_object(), *value;
    const char *key;
    json_object_foreach (given, key, value) {
        json_t *choices = json_object_get(matches->params, key),
               *choice = find_choice(choices, value);
        if (choice) {
            json_object_set_new(params, key, json_copy(choice));
            continue;
        }
        char listed[200], got[48];
        if (choices)
            error_set(error, ERROR_BAD_REQUEST, "params: %.64s must be one of %s, got %s", key,
                      json_describe(choices, listed, sizeof listed),
                      json_describe(value, got, sizeof got));
        else
            error_set(error, ERROR_BAD_REQUEST, "params: the scene's matches list no \"%.64s\"",
                      key);
        json_decref(params);
        return NULL;
    }
    return params;
}

json_t *matches_admin_params(const MatchesDef *matches, json_t *given, Error *error) {
    if (matches->params)
        return matches_choose_params(matches, given, error);
    return given ? json_deep_copy(given) : json_object();
}

bool audience_has(const json_t *audience, uint32_t player, const char *team) {
    for (size_t i = 0; i < json_array_size(audience); i++) {
        const json_t *item = json_array_get(audience, i);
        if (json_is_string(item) ? strcmp(json_string_value(item), team) == 0
                                 : json_number_value(item) == player)
            return true;
    }
    return false;
}
