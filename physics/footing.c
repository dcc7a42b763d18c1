#include "physics/footing.h"

#include "physics/pieces.h"
#include "physics/walls.h"

#define MAX_GAP 0.01          // m
#define STEEPEST_COSINE 0.64  // 50°
#define MAX_LEAVING_SPEED 0.5 // m/s

// The step's grid is free between ticks. It serves all the walkers until a mover moves.
static void index_movers(World *world) {
    if (world->grid_is_of_poses)
        return;
    world->circles.count = 0;
    for (uint32_t mover = 0; mover < world->count; mover++)
        if (!(world->bodies[mover].flags & (BODY_REMOVED | BODY_SENSOR)))
            list_push(&world->circles,
                      circle_around(world->bodies[mover].at, world->bodies[mover].radius, mover));
    grid_build(&world->grid, &world->circles);
    world->grid_is_of_poses = true;
}

static Placement standing(const World *world, uint32_t side) {
    return (Placement){.pose = side & SEGMENT_BIT ? pose_of((Vec){0, 0}, 0)
                                                  : mover_pose(world, side, 0)};
}

static Vec velocity_at(const World *world, uint32_t side, Vec point) {
    if (side & SEGMENT_BIT)
        return (Vec){0, 0};
    const Body *body = &world->bodies[side];
    return twist_at((Twist){body->velocity, world->spins[side].omega}, vec_sub(point, body->at));
}

static void try_side(World *world, uint32_t mover, uint32_t side, Vec down, Footing *best) {
    Pair pair = pair_in_order((Pair){mover, side});
    Placement sides[2] = {standing(world, pair.a), standing(world, pair.b)};
    pieces_near(world, pair, sides, MAX_GAP);
    list_each (pieces, &world->piece_pairs) {
        PieceContact contact = pieces_collide(world, *pieces, sides, pieces_touch(world, *pieces));
        const Manifold *manifold = &contact.manifold;
        Vec normal = vec_scale(manifold->axis.normal, pair.a == mover ? 1 : -1);
        if (!contact.is_solid || !manifold->count || manifold->axis.separation > MAX_GAP ||
            vec_dot(normal, down) <= greater(vec_dot(best->normal, down), STEEPEST_COSINE))
            continue;
        Vec at = vec_lerp(manifold_point(manifold, 0),
                          manifold_point(manifold, manifold->count - 1), 0.5),
            velocity = velocity_at(world, side, at);
        if (vec_dot(vec_sub(velocity, world->bodies[mover].velocity), normal) < MAX_LEAVING_SPEED)
            *best = (Footing){side, at, normal, velocity};
    }
}

bool footing_find(World *world, uint32_t mover, Vec down, Footing *footing) {
    walls_refresh(world);
    index_movers(world);
    const Body *body = &world->bodies[mover];
    PairList *found = &world->neighbours;
    *footing = (Footing){0};
    found->count = 0;
    if (world->walls.list.count)
        outlines_near(&world->walls.outlines, world->kernels->search, body->at,
                      body->radius + MAX_GAP, found);
    for (uint32_t edge = 0; edge < EDGE_COUNT && world->def.edges == EDGES_BOUNCE; edge++)
        list_push(found, (Pair){0, edge});
    list_each (side, found)
        if (segment_stops(world, side->b, mover))
            try_side(world, mover, side->b | SEGMENT_BIT, down, footing);

    found->count = 0;
    world->kernels->search->query_some(
        &world->grid, circle_around(body->at, body->radius + MAX_GAP, mover), found);
    list_each (pair, found)
        if (pair->b != mover && !(world->bodies[pair->b].flags & BODY_REMOVED) &&
            movers_meet(world, *pair))
            try_side(world, mover, pair->b, down, footing);
    return !vec_is_zero(footing->normal);
}
