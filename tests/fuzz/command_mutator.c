// Flipping bytes seldom leaves a command that the daemon accepts. So most mutations put in a whole
// one, made from the tables of ops and keys, with values that are often at the edge of their range.
#include "base/random.h"
#include "proto/schema/command.h"
#include "proto/schema/controls.h"
#include "proto/schema/keys.h"
#include "tests/fuzz/fuzz.h"

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t length, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t length, size_t room, unsigned seed);

#define PICK(random, array) (array)[random_below(random, COUNT_OF(array))]

static bool one_in(Random *random, uint32_t odds) {
    return random_below(random, odds) == 0;
}

static double make_number(Random *random, double min, double max) {
    double numbers[] = {min, max, min + 1e-9, max / 2, 1, 2, 9, random_between(random, -3, 20)};
    return clamp(PICK(random, numbers), min, max);
}

static json_t *make_point(Random *random, double min, double max) {
    double x = make_number(random, min, max);
    return json_of_vec((Vec){x, make_number(random, min, max)});
}

// The names are those of FUZZ_SCENE, and a few that it lacks.
static json_t *make_name(Random *random) {
    const char *const names[] = {"a", "a", "b", "b",  "s", "s", "k",   "w",
                                 "z", "l", "j", "me", "x", "y", "sumo"};
    return json_string(PICK(random, names));
}

static json_t *make_choice(Random *random, const char *const *choices) {
    uint32_t count = 0;
    while (choices[count])
        count++;
    return json_string(choices[random_below(random, count)]);
}

static json_t *make_shape(Random *random, const FieldType *type) {
    double reach = one_in(random, 3) ? MAX_COORDINATE : 20;
    json_t *shape = make_point(random, -reach, reach);
    if (type == &type_circle_shape || type == &type_arc_shape) {
        json_array_append_new(shape, json_real(make_number(random, MIN_RADIUS, reach)));
        for (int i = 0; type == &type_arc_shape && i < 2; i++)
            json_array_append_new(shape, json_real(make_number(random, -reach, reach)));
    } else if (type == &type_box || type == &type_box_shape) {
        Vec low = json_to_vec(shape);
        json_array_append_new(shape, json_real(make_number(random, low.x, reach)));
        json_array_append_new(shape, json_real(make_number(random, low.y, reach)));
    } else {
        shape = json_pack("[o]", shape);
        for (uint32_t more = 1 + random_below(random, 3); more--;)
            json_array_append_new(shape, make_point(random, -reach, reach));
    }
    return shape;
}

// Its corners go round a point, since sides that cross are refused.
static json_t *make_polygon(Random *random, double reach) {
    json_t *points = json_array();
    uint32_t count = one_in(random, 9) ? MAX_PART_POINTS : 3 + random_below(random, 6);
    for (uint32_t i = 0; i < count; i++) {
        double angle = 2 * PI * i / count, size = make_number(random, 1e-3, reach);
        json_array_append_new(points, json_of_vec((Vec){size * cos(angle), size * sin(angle)}));
    }
    return points;
}

static json_t *make_part(Random *random) {
    double reach = one_in(random, 4) ? MAX_RADIUS : 4;
    json_t *part = json_object();
    switch (random_below(random, 4)) {
    case 0: json_object_set_new(part, "box", make_point(random, 1e-3, reach)); break;
    case 1: json_object_set_new(part, "capsule", make_point(random, 1e-3, reach)); break;
    case 2: json_set_number(part, "circle", make_number(random, 1e-3, reach)); break;
    default: json_object_set_new(part, "points", make_polygon(random, reach));
    }
    if (one_in(random, 2))
        json_object_set_new(part, "at", make_point(random, -reach / 2, reach / 2));
    if (one_in(random, 2))
        json_set_number(part, "angle", make_number(random, -PI, PI));
    return part;
}

static json_t *make_compound(Random *random) {
    if (one_in(random, 2))
        return make_part(random);
    json_t *parts = json_array();
    for (uint32_t count = one_in(random, 9) ? MAX_PARTS_IN_SHAPE : 1 + random_below(random, 4);
         count--;)
        json_array_append_new(parts, make_part(random));
    return parts;
}

static json_t *make_range(Random *random, double min, double max) {
    double low = make_number(random, min, max);
    return json_of_vec((Vec){low, make_number(random, low, max)});
}

static json_t *make_typed(Random *random, const char *type, const char *const *keys) {
    json_t *object = json_pack("{ss}", "type", type);
    for (; *keys; keys++)
        json_set_number(object, *keys, make_number(random, 0, one_in(random, 9) ? 1e4 : 1));
    return object;
}

static json_t *make_control(Random *random) {
    return one_in(random, 2)
               ? make_typed(random, "vehicle",
                            (const char *[]){"turn", "grip", "turning_radius", NULL})
               : make_typed(random, "walker", (const char *[]){"speed", "jump", "air", NULL});
}

static json_t *make_moves(Random *random) {
    json_t *kick = make_typed(random, "kick", (const char *[]){"impulse", "reach", NULL});
    return json_pack("{soso}", "a", kick, "b",
                     make_typed(random, "dash", (const char *[]){"impulse", "cooldown", NULL}));
}

static json_t *make_value(Random *random, const Field *field) {
    const FieldType *type = field->type;
    if (field->flags & FIELD_NULLABLE && one_in(random, 6))
        return json_null();
    if (type == &type_number || type == &type_span)
        return json_real(make_number(random, field->min, field->max));
    if (type == &type_whole)
        return json_integer((json_int_t)make_number(random, field->min, field->max));
    if (type == &type_bool)
        return json_boolean(one_in(random, 2));
    if (type == &type_vector)
        return make_point(random, -0.707 * field->max, 0.707 * field->max);
    if (type == &type_point || type == &type_box_size || type == &type_capsule_size)
        return make_point(random, field->min, one_in(random, 4) ? field->max : 20);
    if (type == &type_direction)
        return make_point(random, -1, 1);
    if (type == &type_range)
        return make_range(random, field->min, field->max);
    if (type == &type_any && strcmp(field->key, "shape") == 0)
        return make_compound(random);
    if (type == &type_control)
        return make_control(random);
    if (type == &type_moves)
        return make_moves(random);
    if (type == &type_choice)
        return make_choice(random, field->choices);
    if (type == &type_choices)
        return json_pack("[o]", make_choice(random, field->choices));
    if (type == &type_layers || strcmp(field->key, "buttons") == 0)
        return json_pack("[o]", make_name(random));
    if (type == &type_color || type == &type_color_or_none)
        return json_string(type == &type_color || one_in(random, 2) ? "red" : "none");
    if (type == &type_box || type == &type_box_shape || type == &type_circle_shape ||
        type == &type_points_shape || type == &type_arc_shape || type == &type_list)
        return make_shape(random, type);
    if (type == &type_ref && one_in(random, 2))
        return json_integer(1 + random_below(random, 9));
    return type == &type_any && one_in(random, 2) ? make_point(random, -9, 20) : make_name(random);
}

static void add_keys(Random *random, const Schema *schema, json_t *object) {
    for (size_t g = 0; g < COUNT_OF(schema->groups); g++) {
        const FieldGroup *group = &schema->groups[g];
        // The smaller the group, the likelier it is that its keys are needed.
        for (size_t i = 0; i < group->count; i++)
            if (one_in(random, 2 + (uint32_t)group->count / 7))
                json_object_set_new(object, group->fields[i].key,
                                    make_value(random, &group->fields[i]));
    }
}

// Each type of link refuses the keys of the others, so only a few are given at once.
static void add_link_keys(Random *random, Op op, json_t *link) {
    if (op == OP_SPAWN) {
        json_object_set_new(link, "type", make_choice(random, link_type_names));
        json_set_text(link, "a", one_in(random, 2) ? "a" : "s");
        json_object_set_new(link, "b",
                            one_in(random, 2) ? json_string("b") : make_point(random, 0, 20));
    }
    for (size_t g = 0; g < COUNT_OF(link_schema.groups); g++) {
        const FieldGroup *group = &link_schema.groups[g];
        for (size_t i = 0; i < group->count; i++)
            if (one_in(random, 9))
                json_object_set_new(link, group->fields[i].key,
                                    make_value(random, &group->fields[i]));
    }
}

// Spawn, set and remove are each about one thing, which decides their keys.
static void add_subject(Random *random, Op op, json_t *command) {
    const struct {
        const char *key, *name;
        const Schema *schema;
    } subjects[] = {{"mover", "a", &mover_schema}, {"mover", "b", &mover_schema},
                    {"wall", "w", &wall_schema},   {"zone", "z", &zone_schema},
                    {"link", "l", &link_schema},   {"link", "j", &link_schema},
                    {"mover", "s", &mover_schema}, {NULL, NULL, &medium_schema}};

    uint32_t which = random_below(random, COUNT_OF(subjects) - (op != OP_SET));
    const char *key = subjects[which].key;
    const Schema *schema = subjects[which].schema;
    json_t *keys = command;
    if (op == OP_SPAWN && schema != &mover_schema)
        json_object_set_new(command, key, keys = json_object());
    else if (op != OP_SPAWN && key)
        json_set_text(command, key, subjects[which].name);
    if (op == OP_REMOVE)
        return;
    if (schema == &link_schema)
        add_link_keys(random, op, keys);
    else
        add_keys(random, schema, keys);
}

static Op make_op(Random *random, bool is_admin) {
    const Op edits[] = {OP_SPAWN, OP_SET}, moves[] = {OP_PUSH, OP_PULL, OP_INPUT, OP_JOIN, OP_VIEW};
    if (one_in(random, 3))
        return (Op)random_below(random, OP_COUNT);
    return is_admin ? PICK(random, edits) : PICK(random, moves);
}

static json_t *make_command(Random *random, Op op) {
    json_t *command = json_pack("{ss}", "op", op_table[op].name);
    if (op == OP_SPAWN || op == OP_SET || op == OP_REMOVE) {
        add_subject(random, op, command);
        return command;
    }
    const char *cursor = op_table[op].fields;
    bool optional;
    for (const Field *field; (field = op_next_field(op, &cursor, &optional));)
        if (!optional || one_in(random, 2))
            json_object_set_new(command, field->key, make_value(random, field));
    if (op == OP_QUERY)
        add_keys(random, &query_schema, command);
    return command;
}

// Replaces one piece, or adds one at the end.
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t length, size_t room, unsigned seed) {
    Random random = {seed};
    if (one_in(&random, 4))
        return LLVMFuzzerMutate(bytes, length, room);
    Buffer out = {0};
    Reader in = reader_of(bytes, length), piece;
    uint32_t chosen = random_below(&random, MOST_COMMANDS);
    bool is_placed = false;
    for (uint32_t i = 0; i < MOST_COMMANDS; i++) {
        bool has_piece = next_piece(&in, &piece);
        if (!has_piece && is_placed)
            break;
        if (has_piece && i != chosen) {
            buffer_add(&out, piece.at, reader_left(&piece));
        } else {
            json_t *command = make_command(&random, make_op(&random, i % 2 == 0));
            json_write(&out, command);
            json_decref(command);
            is_placed = true;
        }
        buffer_add_text(&out, PIECE_MARK);
    }
    if (out.count <= room)
        memcpy(bytes, out.items, length = out.count);
    list_free(&out);
    return length;
}
