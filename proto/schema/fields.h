// Tables of keys, and one reader and one writer between JSON and the structs that they describe.
// Reading changes only the keys given, so the same call fills in defaults or changes a live value.
#pragma once

#include "physics/defs.h"
#include "proto/schema/json.h"
#include "proto/schema/limits.h"

// A room's layer names, by bit. Reading a new name adds it.
typedef struct {
    uint32_t count;
    Name names[MAX_LAYERS];
} Layers;

#define LAYERS_DEFAULT                                                                             \
    {                                                                                              \
        1, {                                                                                       \
            "default"                                                                              \
        }                                                                                          \
    }

// A mover, wall, zone, link or player, by its id or by its name. Zeroed, it is none.
typedef struct {
    uint32_t id;
    Name name;
} Ref;

static inline bool ref_is_given(const Ref *ref) {
    return ref->id || ref->name[0];
}

typedef struct Field Field;

typedef struct {
    // `to` points at the member. On failure the caller says what was expected, unless this has.
    bool (*read)(const Field *field, json_t *value, void *to, Layers *layers, Error *error);
    // Returns NULL where there is nothing to say.
    json_t *(*write)(const Field *field, const void *from, const Layers *layers);
    const char *expected;
    bool ranged; // min and max bound a number in it
} FieldType;

enum {
    FIELD_NULLABLE = 1 << 0, // null unsets it
    FIELD_GROUP = 1 << 1,    // makes sense only when movers are made
};

struct Field {
    const char *key;
    const FieldType *type;
    size_t offset;
    double min, max; // for text and JSON, `max` is in bytes
    const char *unit;
    unsigned flags;
    const char *const *choices; // ends with NULL
    size_t high_offset;         // of a span's upper end
    const char *help;           // for an op's field that the command line takes as an option
};

typedef struct {
    const Field *fields;
    size_t count;
    size_t offset; // of the struct that the fields describe, within the whole
} FieldGroup;

// All the keys of one kind of thing.
typedef struct {
    const char *noun;
    FieldGroup groups[4];
} Schema;

#define FIELD_GROUP_AT(fields, offset)                                                             \
    { fields, COUNT_OF(fields), offset }

// The member's type in C, and its form in JSON.
extern const FieldType type_number;        // double
extern const FieldType type_span;          // double: a number, or [low, high]
extern const FieldType type_whole;         // uint32_t
extern const FieldType type_bool;          // bool
extern const FieldType type_vector;        // Vec, no longer than `max`: [x, y] or "size@degrees"
extern const FieldType type_point;         // Vec, with each coordinate in range
extern const FieldType type_box_size;      // the same, of a width and a height
extern const FieldType type_capsule_size;  // the same, of a length and a radius
extern const FieldType type_direction;     // Vec: as a vector, of any size but 0
extern const FieldType type_range;         // Range: [low, high]
extern const FieldType type_box;           // Box: [x0, y0, x1, y1]
extern const FieldType type_text;          // char[max + 1]
extern const FieldType type_name;          // Name, which must not read as a number
extern const FieldType type_ref;           // Ref: a name or an id
extern const FieldType type_color;         // uint32_t: "#rrggbb", "#rgb" or a name
extern const FieldType type_color_or_none; // the same, or "none"
extern const FieldType type_unstored;      // nothing: the caller looks at the key itself
extern const FieldType type_choice;        // an enum: one of `choices`
extern const FieldType type_choices;       // uint32_t, a bit for each: a list of `choices`
extern const FieldType type_layer;         // uint32_t: a name
extern const FieldType type_layers;        // uint32_t: a list of names, or "all"
extern const FieldType type_any;           // json_t *, borrowed; `max` 0 means any size
extern const FieldType type_list;          // the same, for a list
extern const FieldType type_map;           // the same, for an object

// Shape
extern const FieldType type_box_shape, type_circle_shape, type_points_shape, type_arc_shape;

// Finds a key, and the offset of its member in the whole.
const Field *schema_find(const Schema *schema, const char *key, size_t *offset);

bool field_read(const Field *field, json_t *value, void *member, Layers *layers, Error *error);

// One that may lie outside the world. `key` names it in an error.
bool point_read(const char *key, json_t *value, Vec *point, Error *error);

// Reads every member of `object`. After a failure `to` is partly changed, so read into a copy.
bool schema_read(const Schema *schema, json_t *object, void *to, Layers *layers, Error *error);

// Adds every key that has a value to `object`.
void schema_write(const Schema *schema, const void *from, const Layers *layers, json_t *object);

bool color_parse(const char *text, uint32_t *color);
