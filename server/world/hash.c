// The digest of a world. It takes values as little-endian doubles, never structs, so that it is the
// same on every machine.
#include "server/world/state.h"

#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

enum { MAX_VALUES = 16 };

static void add(XXH64_state_t *hash, const double *values, size_t count) {
    uint8_t bytes[MAX_VALUES * 8];
    for (size_t i = 0; i < count; i++) {
        // One pattern for every UNSET, and one for both zeros.
        double value = is_set(values[i]) ? values[i] + 0.0 : INFINITY;
        uint64_t bits;
        memcpy(&bits, &value, sizeof bits);
        for (size_t j = 0; j < 8; j++)
            bytes[8 * i + j] = (uint8_t)(bits >> 8 * j);
    }
    XXH64_update(hash, bytes, 8 * count);
}

#define ADD(hash, ...)                                                                             \
    add(hash, (const double[]){__VA_ARGS__}, COUNT_OF(((const double[]){__VA_ARGS__})))

static void add_medium(XXH64_state_t *hash, const Medium *medium) {
    ADD(hash, medium->gravity.x, medium->gravity.y, medium->wind.x, medium->wind.y, medium->drag,
        medium->floor, medium->floor_static);
}

static void add_shape(XXH64_state_t *hash, const Shape *shape) {
    Box bounds = shape_bounds(shape);
    ADD(hash, shape->kind, shape->point_count, bounds.low.x, bounds.low.y, bounds.high.x,
        bounds.high.y);
    for (uint32_t i = 0; i < shape->point_count; i++)
        ADD(hash, shape->points[i].x, shape->points[i].y);
}

static void add_mover(XXH64_state_t *hash, const World *world, uint32_t mover) {
    const Body *body = &world->bodies[mover];
    const Ledger *ledger = &world->ledgers[mover];
    const Traits *traits = &world->traits[mover];
    ADD(hash, traits->id, body->at.x, body->at.y, body->velocity.x, body->velocity.y,
        world->spins[mover].angle, world->spins[mover].omega, ledger->mass, ledger->radius,
        ledger->bounce, ledger->friction, ledger->damping, ledger->max_speed, traits->filter.layer,
        traits->filter.hits, body->flags & (BODY_FIXED | BODY_SENSOR | BODY_SPINS));
}

uint64_t world_hash(const World *world) {
    XXH64_state_t hash;
    XXH64_reset(&hash, 0);
    ADD(&hash, world->def.size.x, world->def.size.y, world->def.edges, world->def.rate);
    add_medium(&hash, &world->def.medium);
    for (uint32_t mover = 0; mover < world->count; mover++)
        if (!(world->bodies[mover].flags & BODY_REMOVED))
            add_mover(&hash, world, mover);
    list_each (wall, &world->walls.list) {
        add_shape(&hash, &wall->def.shape);
        ADD(&hash, wall->def.bounce, wall->def.friction, wall->def.filter.layer,
            wall->def.filter.hits);
    }
    list_each (zone, &world->zones.list) {
        add_shape(&hash, &zone->shape);
        add_medium(&hash, &zone->medium);
    }
    list_each (link, &world->links.list) {
        const LinkDef *def = &link->def;
        ADD(&hash, def->type, def->a, def->b, def->anchor.x, def->anchor.y, def->length,
            def->stiffness, def->damping);
    }
    return XXH64_digest(&hash);
}
