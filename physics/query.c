// Questions about a world between ticks. They walk every mover: the step's grid is out of date by
// then, and building one costs more than a walk.
#include "physics/pieces.h"
#include "physics/walls.h"

// A ray stops this far short of a side, so that another may start from there.
#define HAIR 1e-9 // m

static bool is_seen(const World *world, uint32_t mover, const QueryFilter *filter) {
    return !(world->bodies[mover].flags & BODY_REMOVED) &&
           world->colliders[mover].filter.layer & filter->hits &&
           !list_find_id(&filter->ignored, world->colliders[mover].id);
}

// Returns false if the mover was not there at the time that the query looks at.
static bool find_place(const World *world, uint32_t mover, const QueryFilter *filter,
                       PastPose *place) {
    const PastPose *past =
        filter->past ? list_find_id(filter->past, world->colliders[mover].id) : NULL;
    *place = past ? *past
                  : (PastPose){.at = world->bodies[mover].at, .angle = world->spins[mover].angle};
    return past || !filter->past;
}

static bool mover_overlaps(const World *world, uint32_t mover, Pose pose, const Convex *other) {
    for (uint32_t i = 0; i < mover_piece_count(world, mover); i++) {
        ConvexStore store;
        Convex piece = mover_piece(world, mover, i, &pose, &store);
        if (convex_separate(&piece, other).separation < 0)
            return true;
    }
    return false;
}

// Returns the share of the way, or more than 1.
static double meet_mover(const World *world, uint32_t mover, Pose pose, Vec from, Vec move,
                         double radius, Vec *normal) {
    ConvexStore store;
    Convex start = convex_circle(from, radius, &store);
    if (mover_overlaps(world, mover, pose, &start))
        return NEVER;
    double first = NEVER;
    for (uint32_t i = 0; i < mover_piece_count(world, mover); i++) {
        Convex piece = mover_piece(world, mover, i, &pose, &store);
        Vec own = {0, 0};
        double share = convex_cast(&piece, from, move, radius, &own);
        *normal = share < first ? own : *normal;
        first = lesser(first, share);
    }
    return first;
}

// The same. A line is tested for a crossing, since a point that is swept like a disc slips between
// two lines at their corner.
static double meet_side(const Side *side, Vec from, Vec to, double radius, Vec *normal) {
    Vec move = vec_sub(to, from);
    if (side->kind != SIDE_LINE || radius > 0) {
        double share = side_time_to_reach(side, from, move, radius + HAIR);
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

bool world_cast_ray(World *world, Vec from, Vec to, double radius, const QueryFilter *filter,
                    RayHit *hit) {
    walls_refresh(world);
    Vec move = vec_sub(to, from), normal = {0, 0};
    double first = NEVER;
    for (uint32_t mover = 0; mover < world->count; mover++) {
        PastPose place;
        if (!find_place(world, mover, filter, &place))
            continue;
        Vec offset = vec_sub(from, place.at);
        double reach = world->bodies[mover].radius * (1 + 1e-6) + radius;
        if ((vec_length2(offset) > square(reach) &&
             !(time_to_circle(offset, move, reach) < first)) ||
            !is_seen(world, mover, filter))
            continue;
        double share =
            meet_mover(world, mover, pose_of(place.at, place.angle), from, move, radius, &normal);
        if (share < first) {
            first = share;
            *hit = (RayHit){{OBJECT_MOVER, world->colliders[mover].id}, .normal = normal};
        }
    }
    for (uint32_t i = world->def.edges == EDGES_OPEN ? EDGE_COUNT : 0;
         i < world->walls.segments.count; i++) {
        const WallSegment *segment = &world->walls.segments.items[i];
        double share = meet_side(&world->walls.outlines.sides.items[i], from, to, radius, &normal);
        if (share < first && (i < EDGE_COUNT || segment->filter.layer & filter->hits)) {
            first = share;
            *hit = (RayHit){segment->object, .normal = normal};
        }
    }
    if (first == NEVER)
        return false;
    hit->at = vec_add_scaled(vec_add_scaled(from, move, first), hit->normal, -radius);
    hit->distance = vec_length(move) * first;
    return true;
}

// A piece that meets no side of the shape is wholly inside it or wholly outside.
static bool mover_touches(const World *world, uint32_t mover, Pose pose, const Shape *shape) {
    ConvexStore store;
    if (shape->kind == SHAPE_CIRCLE) {
        Convex circle = convex_circle(shape->centre, shape->radius, &store);
        return mover_overlaps(world, mover, pose, &circle);
    }
    for (uint32_t i = 0; i < mover_piece_count(world, mover); i++)
        if (shape_contains(shape, mover_piece(world, mover, i, &pose, &store).centre))
            return true;
    for (uint32_t i = 0; i < shape_side_count(shape, true); i++) {
        Vec from = shape_corner(shape, i), to = shape_corner(shape, i + 1);
        if (vec_distance(vec_lerp(from, to, segment_share(from, to, pose.at)), pose.at) >
            world->bodies[mover].radius)
            continue;
        Convex side = convex_segment(from, to, &store);
        if (mover_overlaps(world, mover, pose, &side))
            return true;
    }
    return false;
}

uint32_t world_movers_inside(const World *world, const Shape *shape, bool touching,
                             const QueryFilter *filter, uint32_t after, uint32_t limit,
                             IndexList *ids) {
    enum { MAX_SIDES_TESTED = 2000000, COST_OF_PIECE = 16 };

    Box bounds = shape_bounds(shape);
    uint64_t sides_tested = 0;
    for (uint32_t mover = mover_seek(world, after + 1); mover < world->count; mover++) {
        PastPose place;
        if (!find_place(world, mover, filter, &place))
            continue;
        Vec at = place.at;
        if (vec_length2(vec_sub(box_nearest(bounds, at), at)) >
                (touching ? square(world->bodies[mover].radius) : 0) ||
            !is_seen(world, mover, filter))
            continue;
        if (ids->count == limit || sides_tested > MAX_SIDES_TESTED)
            return world->colliders[mover].id - 1;
        sides_tested += touching ? (uint64_t)(shape->point_count + 4) * COST_OF_PIECE *
                                       mover_piece_count(world, mover)
                                 : shape->point_count;
        if (touching ? mover_touches(world, mover, pose_of(at, place.angle), shape)
                     : shape_contains(shape, at))
            list_push(ids, world->colliders[mover].id);
    }
    return 0;
}

bool world_clear_of_movers(const World *world, Vec at, double radius) {
    ConvexStore store;
    Convex disc = convex_circle(at, radius, &store);
    for (uint32_t mover = 0; mover < world->count; mover++) {
        const Body *body = &world->bodies[mover];
        if (vec_length2(vec_sub(body->at, at)) < square(body->radius + radius) &&
            !(body->flags & BODY_REMOVED) &&
            mover_overlaps(world, mover, mover_pose(world, mover, 0), &disc))
            return false;
    }
    return true;
}
