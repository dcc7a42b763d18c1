// The digest of a world. It takes values as little-endian doubles, never structs, so that it is the
// same on every machine.
#include "physics/state.h"

enum { MAX_VALUES = 16 };

typedef struct {
    DigestSink *sink;
    void *context;
} Digest;

static void add(Digest *digest, const double *values, size_t count) {
    uint8_t bytes[MAX_VALUES * 8];
    for (size_t i = 0; i < count; i++) {
        // One pattern for every UNSET, and one for both zeros.
        double value = is_set(values[i]) ? values[i] + 0.0 : INFINITY;
        uint64_t bits;
        memcpy(&bits, &value, sizeof bits);
        for (size_t j = 0; j < 8; j++)
            bytes[8 * i + j] = (uint8_t)(bits >> 8 * j);
    }
    digest->sink(digest->context, bytes, 8 * count);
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
    for (uint32_t i = 0; i < shape->point_count; i++)
        ADD(digest, shape->points[i].x, shape->points[i].y);
}

static void add_mover(Digest *digest, const World *world, uint32_t mover) {
    const Body *body = &world->bodies[mover];
    const BodyInputs *given = &world->inputs[mover];
    const Collider *collider = &world->colliders[mover];
    ADD(digest, collider->id, body->at.x, body->at.y, body->velocity.x, body->velocity.y,
        world->spins[mover].angle, world->spins[mover].omega, given->mass, given->radius,
        given->bounce, given->friction, given->damping, given->max_speed, collider->filter.layer,
        collider->filter.hits, body->flags & (BODY_FIXED | BODY_SENSOR | BODY_SPINS));
}

void world_digest(const World *world, DigestSink *sink, void *context) {
    Digest *digest = &(Digest){sink, context};
    ADD(digest, world->def.size.x, world->def.size.y, world->def.edges, world->def.rate);
    add_medium(digest, &world->def.medium);
    for (uint32_t mover = 0; mover < world->count; mover++)
        if (!(world->bodies[mover].flags & BODY_REMOVED))
            add_mover(digest, world, mover);
    list_each (wall, &world->walls.list) {
        add_shape(digest, &wall->def.shape);
        ADD(digest, wall->def.bounce, wall->def.friction, wall->def.filter.layer,
            wall->def.filter.hits);
    }
    list_each (zone, &world->zones.list) {
        add_shape(digest, &zone->shape);
        add_medium(digest, &zone->medium);
    }
    list_each (link, &world->links.list) {
        const LinkDef *def = &link->def;
        ADD(digest, def->type, def->a, def->b, def->anchor.x, def->anchor.y, def->length,
            def->stiffness, def->damping);
    }
}
