// Each kind of value that a key can have, read from JSON and written back.
#include <stdio.h>

#include "base/text.h"
#include "proto/schema/fields.h"

// Every reader and writer has one signature, and few need all of it.
#define READER(name)                                                                               \
    static bool name(UNUSED const Field *field, json_t *value, void *to, UNUSED Layers *layers,    \
                     UNUSED Error *error)
#define WRITER(name)                                                                               \
    static json_t *name(UNUSED const Field *field, const void *from, UNUSED const Layers *layers)

static bool unsets(const Field *field, const json_t *value) {
    return json_is_null(value) && field->flags & FIELD_NULLABLE;
}

static bool number_within(const json_t *value, double min, double max, double *number) {
    *number = json_number_value(value) + 0.0; // a negative zero would not survive being written
    return json_is_number(value) && *number >= min && *number <= max;
}

static bool numbers_within(const json_t *list, size_t count, double min, double max,
                           double *numbers) {
    bool valid = json_array_size(list) == count;
    for (size_t i = 0; i < count; i++)
        valid &= number_within(json_array_get(list, i), min, max, &numbers[i]);
    return valid;
}

// Numbers

READER(read_number) {
    *(double *)to = UNSET;
    return unsets(field, value) || number_within(value, field->min, field->max, to);
}

WRITER(write_number) {
    return is_set(*(const double *)from) ? json_real(*(const double *)from) : NULL;
}

READER(read_span) {
    double ends[2] = {0, UNSET};
    bool valid = json_is_array(value)
                     ? numbers_within(value, 2, field->min, field->max, ends) && ends[0] <= ends[1]
                     : number_within(value, field->min, field->max, ends);
    *(double *)to = ends[0];
    *(double *)((char *)to - field->offset + field->high_offset) = ends[1];
    return valid;
}

READER(read_whole) {
    double number = 0;
    if (!unsets(field, value) &&
        (!number_within(value, field->min, field->max, &number) || number != floor(number)))
        return false;
    *(uint32_t *)to = (uint32_t)number;
    return true;
}

WRITER(write_whole) {
    return *(const uint32_t *)from < field->min ? NULL : json_integer(*(const uint32_t *)from);
}

READER(read_bool) {
    *(bool *)to = json_is_true(value);
    return json_is_boolean(value);
}

WRITER(write_bool) {
    return json_boolean(*(const bool *)from);
}

const FieldType type_number = {read_number, write_number, "a number", true};
const FieldType type_span = {read_span, write_number, "a number, or for a group [low, high],",
                             true};
const FieldType type_whole = {read_whole, write_whole, "a whole number", true};
const FieldType type_bool = {read_bool, write_bool, "true or false", false};

// Vectors

// Whole quarter turns are exact, so "5@90" has no sideways part.
static Vec from_polar(double size, double degrees) {
    double quarters = round(degrees / 90), rest = (degrees - 90 * quarters) * PI / 180;
    Vec v = {size * cos(rest), size * sin(rest)};
    for (int i = 0; i < ((int)fmod(quarters, 4) + 4) % 4; i++)
        v = vec_left(v);
    return vec_add(v, (Vec){0, 0}); // no negative zeros
}

static bool vec_parse(const json_t *value, Vec *v) {
    const char *text = json_string_value(value);
    double parts[2];
    if (!text) {
        bool valid = numbers_within(value, 2, -1e100, 1e100, parts);
        *v = (Vec){parts[0], parts[1]};
        return valid;
    }
    if (!text_take_number(&text, &parts[0]) || *text != '@' ||
        !text_to_number(text + 1, &parts[1]) || fabs(parts[1]) > 1e9)
        return false;
    *v = from_polar(parts[0], parts[1]);
    return true;
}

READER(read_vector) {
    *(Vec *)to = (Vec){UNSET, UNSET};
    return unsets(field, value) ||
           (vec_parse(value, to) && vec_length(*(Vec *)to) <= field->max * (1 + 1e-12));
}

READER(read_point) {
    *(Vec *)to = (Vec){UNSET, UNSET};
    Box range = {{field->min, field->min}, {field->max, field->max}};
    return unsets(field, value) || (vec_parse(value, to) && box_contains(range, *(Vec *)to));
}

READER(read_direction) {
    *(Vec *)to = (Vec){UNSET, UNSET};
    return unsets(field, value) ||
           (vec_parse(value, to) && vec_length(*(Vec *)to) > 1e-9 && vec_length(*(Vec *)to) < 1e9);
}

READER(read_range) {
    double ends[2] = {UNSET, UNSET};
    bool valid = unsets(field, value) ||
                 (numbers_within(value, 2, field->min, field->max, ends) && ends[0] <= ends[1]);
    *(Range *)to = (Range){ends[0], ends[1]};
    return valid;
}

WRITER(write_range) {
    const Range *range = from;
    return is_set(range->low) ? json_pack("[ff]", range->low, range->high) : NULL;
}

WRITER(write_vec) {
    return is_set(((const Vec *)from)->x) ? json_of_vec(*(const Vec *)from) : NULL;
}

READER(read_box) {
    double n[4];
    bool valid = numbers_within(value, 4, -MAX_COORDINATE, MAX_COORDINATE, n) && n[0] <= n[2] &&
                 n[1] <= n[3];
    *(Box *)to = (Box){{n[0], n[1]}, {n[2], n[3]}};
    return valid;
}

WRITER(write_box) {
    const Box *box = from;
    return is_set(box->low.x) ? json_of_box(*box) : NULL;
}

#define EXPECTED_BOX "[x0, y0, x1, y1] with x0 <= x1 and y0 <= y1, within 20000 m"

const FieldType type_vector = {read_vector, write_vec, "[x, y] or \"size@degrees\", of a size",
                               true};
const FieldType type_point = {read_point, write_vec, "[x, y], each", true};
const FieldType type_box_size = {read_point, write_vec, "[width, height], each", true};
const FieldType type_capsule_size = {read_point, write_vec, "[length, radius], each", true};
const FieldType type_direction = {read_direction, write_vec,
                                  "a direction: [x, y] or \"size@degrees\", and not zero", false};
const FieldType type_range = {read_range, write_range, "[low, high] with low <= high, each", true};
const FieldType type_box = {read_box, write_box, EXPECTED_BOX, false};

// Text

static bool copy_text(const Field *field, const json_t *value, size_t limit, char *to,
                      Error *error) {
    if (json_string_length(value) > limit)
        return fail(error, ERROR_TOO_LARGE, "%s: %zu bytes is longer than the limit of %zu",
                    field->key, json_string_length(value), limit);
    text_copy(to, limit + 1, json_is_string(value) ? json_string_value(value) : "");
    return json_is_string(value) || unsets(field, value);
}

READER(read_text) {
    // In YAML, `label: 8` is a number, and means what it looks like.
    if (json_is_integer(value))
        return snprintf(to, (size_t)field->max + 1, "%" JSON_INTEGER_FORMAT,
                        json_integer_value(value)) > 0;
    return copy_text(field, value, (size_t)field->max, to, error);
}

READER(read_name) {
    return copy_text(field, value, MAX_NAME_BYTES, to, error) &&
           (json_is_null(value) || (*(char *)to && !text_to_number(to, &(double){0})));
}

WRITER(write_text) {
    return *(const char *)from ? json_string(from) : NULL;
}

READER(read_ref) {
    Ref *ref = to;
    *ref = (Ref){0};
    if (json_is_string(value))
        return copy_text(field, value, MAX_NAME_BYTES, ref->name, error) && ref->name[0];
    return read_whole(&(Field){.min = 1, .max = UINT32_MAX}, value, &ref->id, layers, error);
}

WRITER(write_ref) {
    const Ref *ref = from;
    return ref->id ? json_integer(ref->id) : write_text(field, ref->name, layers);
}

bool color_parse(const char *text, uint32_t *color) {
    static const struct {
        const char *name;
        uint32_t color;
    } named[] = {
        {"red", 0xf2555a},     {"orange", 0xff9640}, {"yellow", 0xffd84d}, {"green", 0x5ed17a},
        {"teal", 0x2fbfa8},    {"cyan", 0x4fd6f0},   {"blue", 0x4d94ff},   {"purple", 0xa97bff},
        {"magenta", 0xe860e0}, {"pink", 0xff8fc0},   {"brown", 0xa9784f},  {"white", 0xf2f4f8},
        {"gray", 0x949cab},    {"grey", 0x949cab},   {"black", 0x23262e},
    };

    for (size_t i = 0; i < COUNT_OF(named); i++) {
        if (strcmp(text, named[i].name) == 0) {
            *color = named[i].color;
            return true;
        }
    }
    size_t digits = text[0] == '#' ? strspn(text + 1, "0123456789abcdefABCDEF") : 0;
    if ((digits != 3 && digits != 6) || text[digits + 1])
        return false;
    uint32_t hex = (uint32_t)strtoul(text + 1, NULL, 16);
    *color = digits == 6 ? hex : ((hex & 0xf00) << 8 | (hex & 0xf0) << 4 | (hex & 0xf)) * 0x11;
    return true;
}

READER(read_color) {
    *(uint32_t *)to = NO_COLOR;
    return json_is_null(value) ||
           (json_is_string(value) && color_parse(json_string_value(value), to));
}

WRITER(write_color) {
    return *(const uint32_t *)from == NO_COLOR ? NULL
                                               : json_sprintf("#%06x", *(const uint32_t *)from);
}

READER(read_color_or_none) {
    *(uint32_t *)to = HIDDEN_COLOR;
    return (json_is_string(value) && strcmp(json_string_value(value), "none") == 0) ||
           read_color(field, value, to, layers, error);
}

WRITER(write_color_or_none) {
    return *(const uint32_t *)from == HIDDEN_COLOR ? json_string("none")
                                                   : write_color(field, from, layers);
}

#define EXPECTED_COLOR                                                                             \
    "\"#rrggbb\" (in quotes), or red, orange, yellow, green, teal, cyan, blue, purple, magenta, "  \
    "pink, brown, white, gray or black"

const FieldType type_text = {read_text, write_text, "text", false};
const FieldType type_name = {read_name, write_text, "a name that is not empty and not a number",
                             false};
const FieldType type_ref = {read_ref, write_ref, "a name or an id", false};
const FieldType type_color = {read_color, write_color, EXPECTED_COLOR, false};
const FieldType type_color_or_none = {read_color_or_none, write_color_or_none,
                                      "none, " EXPECTED_COLOR, false};

// Choices and layers

READER(read_choice) {
    for (uint32_t i = 0; json_is_string(value) && field->choices[i]; i++) {
        if (strcmp(json_string_value(value), field->choices[i]) == 0) {
            memcpy(to, &i, sizeof i);
            return true;
        }
    }
    return false;
}

WRITER(write_choice) {
    uint32_t index;
    memcpy(&index, from, sizeof index);
    return json_string(field->choices[index]);
}

READER(read_choices) {
    *(uint32_t *)to = 0;
    for (size_t i = 0; i < json_array_size(value); i++) {
        uint32_t index = 0;
        if (!read_choice(field, json_array_get(value, i), &index, layers, error))
            return false;
        *(uint32_t *)to |= 1U << index;
    }
    return json_is_array(value);
}

WRITER(write_choices) {
    json_t *list = json_array();
    for (uint32_t bits = *(const uint32_t *)from; bits; bits &= bits - 1)
        json_array_append_new(list, json_string(field->choices[__builtin_ctz(bits)]));
    return list;
}

READER(read_layer) {
    Name name;
    if (!read_text(&(Field){.key = field->key, .max = MAX_NAME_BYTES}, value, name, layers,
                   error) ||
        !name[0] || strcmp(name, "all") == 0)
        return false;
    uint32_t index = 0;
    while (index < layers->count && strcmp(layers->names[index], name) != 0)
        index++;
    if (index == MAX_LAYERS)
        return fail(error, ERROR_FULL, "%s: \"%s\" would pass the limit of %d layers in a room",
                    field->key, name, MAX_LAYERS);
    if (index == layers->count)
        text_copy(layers->names[layers->count++], sizeof name, name);
    *(uint32_t *)to = 1U << index;
    return true;
}

WRITER(write_layer) {
    return json_string(layers->names[__builtin_ctz(*(const uint32_t *)from)]);
}

READER(read_layers) {
    *(uint32_t *)to = json_is_array(value) ? 0 : ALL_LAYERS;
    for (size_t i = 0; i < json_array_size(value); i++) {
        uint32_t layer = 0;
        if (!read_layer(field, json_array_get(value, i), &layer, layers, error))
            return false;
        *(uint32_t *)to |= layer;
    }
    return json_is_array(value) ||
           (json_is_string(value) && strcmp(json_string_value(value), "all") == 0);
}

WRITER(write_layers) {
    if (*(const uint32_t *)from == ALL_LAYERS)
        return json_string("all");
    json_t *list = json_array();
    for (uint32_t bits = *(const uint32_t *)from; bits; bits &= bits - 1)
        json_array_append_new(list, write_layer(field, &bits, layers));
    return list;
}

const FieldType type_choice = {read_choice, write_choice, "one of", false};
const FieldType type_choices = {read_choices, write_choices, "a list of any of", false};
const FieldType type_layer = {read_layer, write_layer, "a layer's name", false};
const FieldType type_layers = {read_layers, write_layers, "a list of layers' names, or \"all\"",
                               false};

// JSON as it is

READER(read_any) {
    size_t size = field->max > 0 ? json_written_size(value) : 0;
    if (size > (size_t)field->max)
        return fail(error, ERROR_TOO_LARGE, "%s: %zu bytes of JSON is more than the limit of %.0f",
                    field->key, size, field->max);
    *(json_t **)to = unsets(field, value) ? NULL : value;
    return true;
}

READER(read_list) {
    return (json_is_array(value) || unsets(field, value)) &&
           read_any(field, value, to, layers, error);
}

READER(read_map) {
    return (json_is_object(value) || unsets(field, value)) &&
           read_any(field, value, to, layers, error);
}

WRITER(write_any) {
    return json_incref(*(json_t *const *)from);
}

READER(read_nothing) {
    (void)value, (void)to;
    return true;
}

WRITER(write_nothing) {
    (void)from;
    return NULL;
}

const FieldType type_unstored = {read_nothing, write_nothing, "any value", false};
const FieldType type_any = {read_any, write_any, "any value", false};
const FieldType type_list = {read_list, write_any, "a list", false};
const FieldType type_map = {read_map, write_any, "keys and values", false};

// Shapes. Each replaces the shape that was there.

READER(read_box_shape) {
    Shape *shape = to;
    shape_free(shape);
    shape->kind = SHAPE_BOX;
    return read_box(field, value, &shape->box, layers, error);
}

READER(read_circle_shape) {
    double n[3];
    bool valid = numbers_within(value, 3, -MAX_COORDINATE, MAX_COORDINATE, n) && n[2] > 0;
    shape_free(to);
    *(Shape *)to = (Shape){.kind = SHAPE_CIRCLE, .centre = {n[0], n[1]}, .radius = n[2]};
    return valid;
}

READER(read_arc_shape) {
    double n[5];
    bool valid = numbers_within(value, 5, -MAX_COORDINATE, MAX_COORDINATE, n) && n[2] > 0;
    shape_free(to);
    *(Shape *)to = (Shape){
        .kind = SHAPE_ARC, .centre = {n[0], n[1]}, .radius = n[2], .from = n[3], .to = n[4]};
    return valid && shape_sweep(to) > 0;
}

WRITER(write_arc_shape) {
    const Shape *shape = from;
    return shape->kind == SHAPE_ARC ? json_pack("[fffff]", shape->centre.x, shape->centre.y,
                                                shape->radius, shape->from, shape->to)
                                    : NULL;
}

READER(read_points_shape) {
    size_t count = json_array_size(value);
    if (count > MAX_SHAPE_POINTS)
        return fail(error, ERROR_BAD_REQUEST,
                    "points: %zu is more than the limit of %d in one shape", count,
                    MAX_SHAPE_POINTS);
    Shape *shape = to;
    shape_free(shape);
    *shape = (Shape){.kind = SHAPE_POINTS,
                     .point_count = (uint32_t)count,
                     .points = memory_zeroed(count, sizeof(Vec))};
    for (size_t i = 0; i < count; i++)
        if (!point_read("a point", json_array_get(value, i), &shape->points[i], error))
            return error_locate_item(error, value, i);
    return count >= 2;
}

WRITER(write_box_shape) {
    const Shape *shape = from;
    return shape->kind == SHAPE_BOX ? write_box(field, &shape->box, layers) : NULL;
}

WRITER(write_circle_shape) {
    const Shape *shape = from;
    return shape->kind == SHAPE_CIRCLE
               ? json_pack("[fff]", shape->centre.x, shape->centre.y, shape->radius)
               : NULL;
}

WRITER(write_points_shape) {
    const Shape *shape = from;
    json_t *list = shape->kind == SHAPE_POINTS ? json_array() : NULL;
    for (uint32_t i = 0; i < shape->point_count; i++)
        json_array_append_new(list, json_of_vec(shape->points[i]));
    return list;
}

const FieldType type_box_shape = {read_box_shape, write_box_shape, EXPECTED_BOX, false};
const FieldType type_circle_shape = {read_circle_shape, write_circle_shape,
                                     "[x, y, radius] with a radius above 0, within 20000 m", false};
const FieldType type_arc_shape = {
    read_arc_shape, write_arc_shape,
    "[x, y, radius, from, to] with a radius above 0, and two different angles in radians", false};
const FieldType type_points_shape = {read_points_shape, write_points_shape,
                                     "a list of two or more [x, y]", false};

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
