#include "proto/schema/shapes.h"

#include "base/text.h"

// Before repeated and collinear points are dropped.
enum { MAX_DRAWN_POINTS = 1024 };

typedef struct {
    Vec box, capsule, at;
    double circle, angle;
    json_t *points;
} PartSpec;

// clang-format off
#define AT(member) .offset = offsetof(PartSpec, member)
static const Field part_fields[] = {
    {"box",     &type_box_size,     AT(box), 0, 2 * MAX_RADIUS, "m"},
    {"capsule", &type_capsule_size, AT(capsule), 0, 2 * MAX_RADIUS, "m"},
    {"circle",  &type_number,       AT(circle), 0, MAX_RADIUS, "m"},
    {"points",  &type_list,         AT(points)},
    {"at",      &type_point,        AT(at), -MAX_COORDINATE, MAX_COORDINATE, "m"},
    {"angle",   &type_number,       AT(angle), -1e6, 1e6, "radians"},
};
#undef AT
// clang-format on

const Schema part_schema = {"a part", {FIELD_GROUP_AT(part_fields, 0)}};

static bool read_points(json_t *list, Part *part, Error *error) {
    size_t count = json_array_size(list);
    if (count > MAX_DRAWN_POINTS)
        return fail(error, ERROR_BAD_REQUEST, "points: %zu is more than the limit of %d corners",
                    count, MAX_PART_POINTS);
    part->points = memory_zeroed(count, sizeof(Vec));
    part->point_count = (uint32_t)count;
    for (size_t i = 0; i < count; i++)
        if (!point_read("a point", json_array_get(list, i), &part->points[i], error))
            return error_locate_item(error, list, i);
    return true;
}

// The caller frees the part's points, also after a failure.
static bool read_part(json_t *keys, Part *part, Error *error) {
    PartSpec spec = {.box.x = UNSET, .capsule.x = UNSET, .circle = UNSET};
    if (!schema_read(&part_schema, keys, &spec, NULL, error))
        return false;
    if (is_set(spec.box.x) + is_set(spec.capsule.x) + is_set(spec.circle) + !!spec.points != 1)
        return fail(error, ERROR_BAD_REQUEST,
                    "a part is exactly one of box, capsule, circle and points");
    *part = (Part){PART_POLYGON, .at = spec.at, .angle = spec.angle};
    if (spec.points && !read_points(spec.points, part, error))
        return false;
    if (!spec.points) {
        part->kind = is_set(spec.box.x)    ? PART_BOX
                     : is_set(spec.circle) ? PART_CIRCLE
                                           : PART_CAPSULE;
        part->size = part->kind == PART_BOX       ? spec.box
                     : part->kind == PART_CAPSULE ? spec.capsule
                                                  : (Vec){0, spec.circle};
    }
    const char *flaw = part_check(part);
    if (flaw)
        return fail(error, ERROR_BAD_REQUEST, "%s", flaw);
    return true;
}

static Compound *find_or_create(ShapeCache *cache, const Part *parts, uint32_t count,
                                Error *error) {
    for (size_t i = 0; i < COUNT_OF(cache->shapes); i++)
        if (cache->shapes[i] && compound_has_parts(cache->shapes[i], parts, count))
            return cache->shapes[i];
    Compound *shape = compound_create(parts, count);
    if (!(shape->radius >= MIN_RADIUS && shape->radius <= MAX_RADIUS)) {
        error_set(error, ERROR_BAD_REQUEST,
                  "it reaches %g m from its centre, which must be from %g to %g", shape->radius,
                  MIN_RADIUS, MAX_RADIUS);
        compound_release(shape);
        return NULL;
    }
    Compound **slot = &cache->shapes[cache->next++ % COUNT_OF(cache->shapes)];
    compound_release(*slot);
    return *slot = shape;
}

static bool read_parts(json_t *value, Part *parts, uint32_t count, Error *error) {
    if (!count)
        return fail(error, ERROR_BAD_REQUEST, "it is empty: give a part, such as {box: [2, 1]}");
    if (count > MAX_PARTS_IN_SHAPE)
        return fail(error, ERROR_BAD_REQUEST, "%u parts are more than the limit of %d", count,
                    MAX_PARTS_IN_SHAPE);
    if (!json_is_array(value))
        return read_part(value, parts, error);
    for (uint32_t i = 0; i < count; i++)
        if (!read_part(json_array_get(value, i), &parts[i], error))
            return error_locate_item(error, value, i);
    return true;
}

Compound *compound_read(json_t *value, ShapeCache *cache, Error *error) {
    Part parts[MAX_PARTS_IN_SHAPE] = {0};
    uint32_t count = json_is_array(value) ? (uint32_t)json_array_size(value) : 1;
    Compound *shape =
        read_parts(value, parts, count, error) ? find_or_create(cache, parts, count, error) : NULL;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        free(parts[i].points);
    if (!shape) {
        Error cause = *error;
        text_copy(error->message, sizeof error->message, "shape: ");
        text_copy(error->message + strlen(error->message),
                  sizeof error->message - strlen(error->message), cause.message);
    }
    return shape;
}

void shape_cache_free(ShapeCache *cache) {
    for (size_t i = 0; i < COUNT_OF(cache->shapes); i++)
        compound_release(cache->shapes[i]);
    *cache = (ShapeCache){0};
}

// To a nanometre, which hides the rounding of the centre.
static Vec tidy(Vec v, double scale) {
    return (Vec){round(v.x * scale * 1e9) / 1e9 + 0.0, round(v.y * scale * 1e9) / 1e9 + 0.0};
}

static json_t *describe_part(const Part *part, Vec centroid, double scale) {
    Vec at = vec_sub(part->at, centroid), size = tidy(part->size, scale);
    if (part->kind == PART_POLYGON) {
        Pose pose = pose_of(at, part->angle);
        json_t *points = json_array();
        for (uint32_t i = 0; i < part->point_count; i++)
            json_array_append_new(points,
                                  json_of_vec(tidy(pose_to_world(&pose, part->points[i]), scale)));
        return json_pack("{so}", "points", points);
    }
    json_t *object =
        part->kind == PART_CIRCLE
            ? json_pack("{sf}", "circle", size.y)
            : json_pack("{so}", part->kind == PART_BOX ? "box" : "capsule", json_of_vec(size));
    if (!vec_is_zero(tidy(at, scale)))
        json_object_set_new(object, "at", json_of_vec(tidy(at, scale)));
    if (part->angle != 0)
        json_set_number(object, "angle", part->angle);
    return object;
}

json_t *compound_describe(const Compound *shape, double radius) {
    if (shape->parts.count == 1)
        return describe_part(shape->parts.items, shape->centroid, radius / shape->radius);
    json_t *list = json_array();
    list_each (part, &shape->parts)
        json_array_append_new(list, describe_part(part, shape->centroid, radius / shape->radius));
    return list;
}
