// The digest of a world. It takes values as little-endian doubles, never structs, so that it is the
// same on every machine.
#include "physics/movers.h"

// Bytes are gathered, since a call of the sink for every few would cost more than the hashing.
typedef struct {
    DigestSink *sink;
    void *context;
    bool by_id;
    IndexList ids; // of the movers so far
    size_t length;
    uint8_t bytes[4096];
} Digest;

static void flush(Digest *digest) {
    digest->sink(digest->context, digest->bytes, digest->length);
    digest->length = 0;
}

// Gives one bit pattern for every UNSET, and one for both zeros.
static double canonical(double value) {
    return is_set(value) ? value + 0.0 : INFINITY;
}

static inline void add(Digest *digest, const double *values, size_t count) {
    if (digest->length + 8 * count > sizeof digest->bytes)
        flush(digest);
    uint8_t *bytes = digest->bytes + digest->length;
    digest->length += 8 * count;
    for (size_t i = 0; i < count; i++) {
        double value = canonical(values[i]);
        uint64_t bits;
        memcpy(&bits, &value, sizeof bits);
        for (size_t j = 0; j < 8; j++)
            bytes[8 * i + j] = (uint8_t)(bits >> 8 * j);
    }
}

#define ADD(digest, ...)                                                                           \
    add(digest, (const double[]){__VA_ARGS__}, COUNT_OF(((const double[]){__VA_ARGS__})))

static void add_medium(Digest *digest, const Medium *medium) {
    ADD(digest, medium->gravity.x, medium->gravity.y, medium->wind.x, medium->wind.y, medium->drag,
        medium->floor, medium->floor_static);
}

static void add_shape(Digest *digest, const Shape *shape) {
    Box bounds = shape_bounds(shape);
    ADD(digest, shape->kind, shape->point_count, bounds.low.x, bounds.low.y, bounds.high.x,
        bounds.high.y);
    if (shape->kind == SHAPE_ARC)
        ADD(digest, shape->from, shape->to);
    for (uint32_t i = 0; i < shape->point_count; i++)
        ADD(digest, shape->points[i].x, shape->points[i].y);
}

// A key of each type adds to the mover's motion, to its parameters, or to neither. The flags are
// taken from the body.
// clang-format off
#define MOTION_POINT(value) value.x, value.y,
#define MOTION_VELOCITY(value) value.x, value.y,
#define MOTION_ROTATION(value) value,
#define MOTION_SPAN(value)
#define MOTION_NUMBER(value)
#define MOTION_LIMIT(value)
#define MOTION_DIRECTION(value)
#define MOTION_BOOL(value)
#define MOTION_LAYER(value)
#define MOTION_LAYERS(value)
#define MOTION_FLAG(value)

#define PARAMETER_POINT(value)
#define PARAMETER_VELOCITY(value)
#define PARAMETER_ROTATION(value)
#define PARAMETER_SPAN(value) value,
#define PARAMETER_NUMBER(value) value,
#define PARAMETER_LIMIT(value) value,
#define PARAMETER_DIRECTION(value) value.x, value.y,
#define PARAMETER_BOOL(value) value,
#define PARAMETER_LAYER(value) value,
#define PARAMETER_LAYERS(value) value,
#define PARAMETER_FLAG(value)

#define MOTION(key, member, type, ...) MOTION_##type(def.member)
#define PARAMETER(key, member, type, ...) PARAMETER_##type(def.member)

// clang-format on

// Parameters after these count only where they differ from their defaults. So a new key does not
// change the hash of a world that does not use it.
enum { ALWAYS_HASHED = 8 };

static void add_compound(Digest *digest, const Compound *shape) {
    list_each (part, &shape->parts) {
        ADD(digest, part->kind, part->at.x, part->at.y, part->angle, part->size.x, part->size.y);
        for (uint32_t i = 0; i < part->point_count; i++)
            ADD(digest, part->points[i].x, part->points[i].y);
    }
}

static void add_mover(Digest *digest, const World *world, uint32_t mover, const double *defaults) {
    BodyDef def = mover_definition(world, mover);
    const double parameters[] = {BODY_KEYS(PARAMETER)};
    list_push(&digest->ids, world->colliders[mover].id);
    ADD(digest, digest->by_id ? world->colliders[mover].id : digest->ids.count, BODY_KEYS(MOTION));
    add(digest, parameters, ALWAYS_HASHED);
    ADD(digest, world->bodies[mover].flags & BODY_DEFINITION_FLAGS);
    for (size_t i = ALWAYS_HASHED; i < COUNT_OF(parameters); i++)
        if (canonical(parameters[i]) != canonical(defaults[i]))
            ADD(digest, i, parameters[i]);
    if (def.shape)
        add_compound(digest, def.shape);
}

static void add_movers(Digest *digest, const World *world) {
    BodyDef def = body_defaults();
    const double defaults[] = {BODY_KEYS(PARAMETER)};
    for (uint32_t mover = 0; mover < world->count; mover++)
        if (!(world->bodies[mover].flags & BODY_REMOVED))
            add_mover(digest, world, mover, defaults);
}

static uint32_t number_of(const Digest *digest, uint32_t id) {
    return digest->by_id || !id ? id : 1 + list_seek_id(&digest->ids, id);
}

// As with a mover's keys, those that the first links lacked count only where they are used.
static void add_link(Digest *digest, const Link *link) {
    const LinkDef *def = link->def;
    ADD(digest, def->type, number_of(digest, link->ends[0]), number_of(digest, link->ends[1]),
        def->anchor.x, def->anchor.y, def->length, def->stiffness, def->damping);
    if (link_is_joint(def->type) || !vec_is_zero(def->point_a) || !vec_is_zero(def->point_b) ||
        is_set(def->breaks_at) || !def->collide)
        ADD(digest, def->point_a.x, def->point_a.y, def->point_b.x, def->point_b.y, def->breaks_at,
            def->collide);
    if (link_is_joint(def->type))
        ADD(digest, def->axis.x, def->axis.y, def->angle, def->limits.low, def->limits.high,
            def->motor, def->strength);
}

void world_digest(const World *world, bool by_id, DigestSink *sink, void *context) {
    Digest *digest = &(Digest){.sink = sink, .context = context, .by_id = by_id};
    ADD(digest, world->def.size.x, world->def.size.y, world->def.edges, world->def.rate);
    add_medium(digest, &world->def.medium);
    add_movers(digest, world);
    list_each (wall, &world->walls.list) {
        if (wall->is_removed)
            continue;
        add_shape(digest, &wall->def.shape);
        ADD(digest, wall->def.bounce, wall->def.friction, wall->def.filter.layer,
            wall->def.filter.hits);
        if (is_set(wall->def.one_way.x))
            ADD(digest, wall->def.one_way.x, wall->def.one_way.y);
    }
    list_each (zone, &world->zones.list) {
        add_shape(digest, &zone->shape);
        add_medium(digest, &zone->medium);
    }
    list_each (link, &world->links.list)
        if (!link->is_removed)
            add_link(digest, link);
    flush(digest);
    list_free(&digest->ids);
}
