#include "client/lib/parts.h"

#include "base/rotation.h"
#include "client/lib/include/jostle.h"
#include "physics/limits.h"
#include "proto/schema/json.h"

// A shape, read once for all the movers that share it.
typedef struct {
    LIST(JostlePart) parts;
    LIST(double) numbers;
    char json[];
} ParsedShape;

static void add_point(ParsedShape *shape, const Pose *pose, Vec point) {
    point = box_nearest(box_around((Vec){0, 0}, 2 * MAX_RADIUS), pose_to_world(pose, point));
    list_push(&shape->numbers, point.x);
    list_push(&shape->numbers, point.y);
}

static void add_part(ParsedShape *shape, json_t *keys) {
    Pose pose = pose_of(json_to_vec(json_object_get(keys, "at")),
                        clamp(json_number_at(keys, "angle"), -1e6, 1e6));
    json_t *points = json_object_get(keys, "points"), *box = json_object_get(keys, "box"),
           *capsule = json_object_get(keys, "capsule");
    Vec half = vec_scale(json_to_vec(box ? box : capsule), 0.5);
    uint32_t first = shape->numbers.count;
    for (size_t i = 0; i < json_array_size(points) && i < MAX_PART_POINTS; i++)
        add_point(shape, &pose, json_to_vec(json_array_get(points, i)));
    for (int i = 0; box && i < 4; i++)
        add_point(shape, &pose, (Vec){(i + 1) & 2 ? half.x : -half.x, i & 2 ? half.y : -half.y});
    for (int i = 0; capsule && i < 2; i++)
        add_point(shape, &pose, (Vec){i ? half.x : -half.x, 0});
    if (shape->numbers.count == first)
        add_point(shape, &pose, (Vec){0, 0});
    list_push(&shape->parts,
              (JostlePart){.count = (shape->numbers.count - first) / 2,
                           .radius = clamp(capsule ? 2 * half.y : json_number_at(keys, "circle"), 0,
                                           MAX_RADIUS)});
}

static void release(void *parsed) {
    ParsedShape *shape = parsed;
    list_free(&shape->parts);
    list_free(&shape->numbers);
    free(shape);
}

const char *shape_text_read(Look *text) {
    if (text->parsed)
        return ((ParsedShape *)text->parsed)->json;
    json_t *value = json_parse(text->text, text->length, &(Error){0});
    Buffer json = {0};
    json_write(&json, value ? value : json_null());
    ParsedShape *shape = text->parsed = memory_zeroed(1, sizeof *shape + json.count + 1);
    text->release_parsed = release;
    memcpy(shape->json, json.items, json.count);
    if (json_is_object(value))
        add_part(shape, value);
    for (size_t i = 0; i < json_array_size(value) && i < MAX_PARTS_IN_SHAPE; i++)
        add_part(shape, json_array_get(value, i));
    const double *numbers = shape->numbers.items;
    list_each (part, &shape->parts) {
        part->points = numbers;
        numbers += 2 * part->count;
    }
    list_free(&json);
    json_decref(value);
    return shape->json;
}

const JostlePart *jostle_part(const JostleMover *mover, size_t index) {
    if (!mover->shape)
        return NULL;
    const ParsedShape *shape = (const void *)(mover->shape - offsetof(ParsedShape, json));
    return index < shape->parts.count ? &shape->parts.items[index] : NULL;
}
