// Questions about a world between ticks. They walk every mover: the step's grid is out of date by
// then, and building one costs more than a walk.
#include "physics/walls.h"

// A ray stops this far short of a side, so that another may start from there.
#define HAIR 1e-9 // m

static bool is_in_layers(const World *world, uint32_t mover, uint32_t hits) {
    return !(world->bodies[mover].flags & BODY_REMOVED) &&
           world->colliders[mover].filter.layer & hits;
}

// Returns the share of the way, or NEVER. A line is tested for a crossing, since a point that is
// swept like a disc slips between two lines at their corner.
static double meet_side(const Side *side, Vec from, Vec to, Vec *normal) {
    Vec move = vec_sub(to, from);
    if (side->kind != SIDE_LINE) {
        double share = side_time_to_reach(side, from, move, HAIR);
        *normal = vec_scale(side_closest_point(side, vec_add_scaled(from, move, share)).normal, -1);
        return share;
    }
    double shares[2];
    if (!side_is_crossed(side, from, to) || !side_crossings(side, from, to, shares))
        return NEVER;
    Vec left = vec_unit(vec_left(vec_sub(side->b, side->a)));
    *normal = vec_dot(left, move) < 0 ? left : vec_scale(left, -1);
    return greater(shares[0] - HAIR / vec_length(move), 0);
}

bool world_cast_ray(World *world, Vec from, Vec to, uint32_t hits, RayHit *hit) {
    walls_refresh(world);
    Vec move = vec_sub(to, from);
    double first = NEVER;
    for (uint32_t mover = 0; mover < world->count; mover++) {
        const Body *body = &world->bodies[mover];
        Vec offset = vec_sub(from, body->at);
        double share = time_to_circle(offset, move, body->radius);
        if (share < first && vec_length(offset) >= body->radius &&
            is_in_layers(world, mover, hits)) {
            first = share;
            hit->object = (ObjectRef){OBJECT_MOVER, world->colliders[mover].id};
            hit->normal = vec_unit(vec_add_scaled(offset, move, share));
        }
    }
    for (uint32_t i = world->def.edges == EDGES_OPEN ? EDGE_COUNT : 0;
         i < world->walls.segments.count; i++) {
        const WallSegment *segment = &world->walls.segments.items[i];
        Vec normal = {0, 0};
        double share = meet_side(&world->walls.outlines.sides.items[i], from, to, &normal);
        if (share < first && (i < EDGE_COUNT || segment->filter.layer & hits)) {
            first = share;
            hit->object = segment->object;
            hit->normal = normal;
        }
    }
    hit->at = vec_add_scaled(from, move, first);
    hit->distance = vec_length(move) * first;
    return first < NEVER;
}

uint32_t world_movers_inside(const World *world, const Shape *shape, uint32_t hits, uint32_t after,
                             uint32_t limit, IndexList *ids) {
    enum { MAX_SIDES_TESTED = 2000000 };

    Box bounds = shape_bounds(shape);
    uint32_t sides_tested = 0;
    for (uint32_t mover = mover_seek(world, after + 1); mover < world->count; mover++) {
        Vec at = world->bodies[mover].at;
        if (!box_contains(bounds, at) || !is_in_layers(world, mover, hits))
            continue;
        if (ids->count == limit || sides_tested > MAX_SIDES_TESTED)
            return world->colliders[mover].id - 1;
        sides_tested += shape->point_count;
        if (shape_contains(shape, at))
            list_push(ids, world->colliders[mover].id);
    }
    return 0;
}

bool world_clear_of_movers(const World *world, Vec at, double radius) {
    for (uint32_t mover = 0; mover < world->count; mover++) {
        const Body *body = &world->bodies[mover];
        if (vec_length2(vec_sub(body->at, at)) < square(body->radius + radius) &&
            !(body->flags & BODY_REMOVED))
            return false;
    }
    return true;
}
