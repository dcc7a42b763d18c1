#include "proto/schema/controls.h"

static const char *const control_names[] = {"vehicle", "walker", NULL};
static const char *const move_names[] = {"kick", "dash", NULL};

// clang-format off
#define AT(member) .offset = offsetof(Control, member)
static const Field control_type[] = {{"type", &type_choice, AT(type), .choices = control_names}};

static const Field vehicle_fields[] = {
    {"turn",           &type_number, AT(turn), 0, 100, "radians per second"},
    {"grip",           &type_number, AT(grip), 0, 100},
    {"turning_radius", &type_number, AT(turning_radius), 0, MAX_WORLD_SIZE, "m"},
};

static const Field walker_fields[] = {
    {"speed", &type_number, AT(speed), 0, MAX_SPEED, "m/s"},
    {"jump",  &type_number, AT(jump), 0, MAX_WORLD_SIZE, "m"},
    {"air",   &type_number, AT(air), 0, 1},
};
#undef AT

#define AT(member) .offset = offsetof(Move, member)
static const Field move_fields[] = {
    {"type",     &type_choice, AT(type), .choices = move_names},
    {"impulse",  &type_number, AT(impulse), 0, MAX_FORCE, "N·s"},
    {"cooldown", &type_number, AT(cooldown), 0, MAX_COOLDOWN, "s"},
};

static const Field kick_fields[] = {{"reach", &type_number, AT(reach), 0, MAX_RADIUS, "m"}};
#undef AT
// clang-format on

const Schema control_schema = {"a control",
                               {FIELD_GROUP_AT(control_type, 0), FIELD_GROUP_AT(vehicle_fields, 0),
                                FIELD_GROUP_AT(walker_fields, 0)}};
const Schema move_schema = {"a move",
                            {FIELD_GROUP_AT(move_fields, 0), FIELD_GROUP_AT(kick_fields, 0)}};

static const Schema control_schemas[] = {
    [CONTROL_VEHICLE] = {"a vehicle",
                         {FIELD_GROUP_AT(control_type, 0), FIELD_GROUP_AT(vehicle_fields, 0)}},
    [CONTROL_WALKER] = {"a walker",
                        {FIELD_GROUP_AT(control_type, 0), FIELD_GROUP_AT(walker_fields, 0)}},
};

static const Schema dash_schema = {"a dash", {FIELD_GROUP_AT(move_fields, 0)}};

// It is read again once its type is known, to refuse the keys of the other type.
static bool read_control(const Field *field UNUSED, json_t *value, void *to, Layers *layers,
                         Error *error) {
    Control *control = to;
    *control = (Control)CONTROL_DEFAULTS;
    if (json_is_null(value))
        return true;
    if (!schema_read(&control_schema, value, control, layers, error))
        return false;
    if (control->type == CONTROL_NONE)
        return fail(error, ERROR_BAD_REQUEST, "control: it needs a type, vehicle or walker");
    return schema_read(&control_schemas[control->type], value, control, layers, error);
}

static json_t *write_control(const Field *field UNUSED, const void *from, const Layers *layers) {
    const Control *control = from;
    if (control->type == CONTROL_NONE)
        return NULL;
    json_t *object = json_object();
    schema_write(&control_schemas[control->type], control, layers, object);
    return object;
}

static bool read_move(json_t *value, Move *move, Error *error) {
    *move = (Move){MOVE_NONE, .impulse = UNSET};
    if (!schema_read(&move_schema, value, move, NULL, error))
        return false;
    if (move->type == MOVE_NONE || !is_set(move->impulse))
        return fail(error, ERROR_BAD_REQUEST, "a move needs a type, kick or dash, and an impulse");
    return move->type == MOVE_KICK || schema_read(&dash_schema, value, move, NULL, error);
}

static bool read_moves(const Field *field, json_t *value, void *to, Layers *layers, Error *error) {
    // Lua cannot tell an empty object from an empty list.
    if (json_is_array(value) && !json_array_size(value))
        value = json_null();
    if (!type_map.read(field, value, to, layers, error))
        return false;
    const char *action;
    json_t *keys;
    json_object_foreach (value, action, keys)
        if (!read_move(keys, &(Move){0}, error))
            return error_locate(error, value, action);
    return true;
}

static json_t *write_moves(const Field *field, const void *from, const Layers *layers) {
    return type_map.write(field, from, layers);
}

const FieldType type_control = {read_control, write_control, "keys and values", false};
const FieldType type_moves = {read_moves, write_moves, "a move for each action, by its name",
                              false};

Move move_of_action(json_t *moves, const char *action) {
    Move move = {.type = MOVE_NONE};
    if (action && json_object_get(moves, action))
        read_move(json_object_get(moves, action), &move, &(Error){0});
    return move;
}

uint32_t action_index(json_t *actions, const char *name) {
    for (uint32_t i = 0; name && i < json_array_size(actions) && i < MAX_ACTIONS; i++) {
        const char *action = json_string_value(json_array_get(actions, i));
        if (action && strcmp(action, name) == 0)
            return i;
    }
    return MAX_ACTIONS;
}
