#include "physics/pieces.h"

// A one-way side stops what lies on it by no more than this share of the thinner piece, and whose
// normal is within about 80° of its direction.
#define ONE_WAY_DEPTH 0.1
#define ONE_WAY_COSINE 0.17

// A ring has a piece for its outside, and an arc one for each end. Within it, each corner of the
// other side's piece is a contact of its own.
enum { RING_OUTSIDE, ARC_START, ARC_END, RING_INSIDE };

static double turning_arm(const World *world, uint32_t mover) {
    const Compound *shape = mover_shape(world, mover);
    return shape ? shape->core_radius * world->rigids[mover].scale : 0;
}

static Twist leg_of(const World *world, uint32_t mover) {
    return (Twist){world->bodies[mover].travel, world->spins[mover].omega * world->tick};
}

Placement placement_of(const World *world, uint32_t side, double time) {
    if (side & SEGMENT_BIT)
        return (Placement){.pose = pose_of((Vec){0, 0}, 0)};
    Pose pose = mover_shape(world, side) ? mover_pose(world, side, time)
                                         : pose_of(body_position(&world->bodies[side], time), 0);
    return (Placement){pose, leg_of(world, side), turning_arm(world, side)};
}

double pair_motion(const World *world, Pair pair) {
    Twist a = leg_of(world, pair.a);
    if (pair.b & SEGMENT_BIT)
        return vec_length(a.linear) + fabs(a.angular) * turning_arm(world, pair.a);
    Twist b = leg_of(world, pair.b);
    Vec travel = vec_sub(b.linear, a.linear);
    double arm_a = turning_arm(world, pair.a), arm_b = turning_arm(world, pair.b),
           length = vec_length(travel),
           most = length + fabs(a.angular) * arm_a + fabs(b.angular) * arm_b;
    if (fabs(arm_a - arm_b) < 2 * lesser(arm_a, arm_b))
        return most;
    // What a long mover carries along hardly moves in that one's frame.
    double turn = arm_a > arm_b ? a.angular : b.angular;
    Vec offset =
        vec_sub(body_position(&world->bodies[pair.b], 0), body_position(&world->bodies[pair.a], 0));
    return lesser(most, vec_length(vec_add_scaled(travel, vec_left(offset), -turn)) +
                            fabs(turn) * length +
                            fabs(b.angular - a.angular) * lesser(arm_a, arm_b));
}

uint32_t mover_piece_count(const World *world, uint32_t mover) {
    const Compound *shape = mover_shape(world, mover);
    return shape ? shape->pieces.count : 1;
}

Convex mover_piece(const World *world, uint32_t mover, uint32_t piece, const Pose *pose,
                   ConvexStore *store) {
    const Compound *shape = mover_shape(world, mover);
    return shape
               ? convex_place(&shape->pieces.items[piece], world->rigids[mover].scale, pose, store)
               : convex_circle(pose->at, world->bodies[mover].radius, store);
}

static Bounds piece_bounds(const World *world, uint32_t mover, uint32_t piece, const Pose *pose) {
    const Compound *shape = mover_shape(world, mover);
    return shape ? bounds_place(&shape->piece_bounds[piece], world->rigids[mover].scale, pose)
                 : bounds_of_circle(pose->at, world->bodies[mover].radius);
}

static Bounds mover_bounds(const World *world, uint32_t mover, const Pose *pose) {
    return mover_piece_count(world, mover) == 1
               ? piece_bounds(world, mover, 0, pose)
               : bounds_place(&mover_shape(world, mover)->bounds, world->rigids[mover].scale, pose);
}

static void add_pair(World *world, Pair pair, uint32_t a, uint32_t b) {
    list_push(&world->piece_pairs, (PiecePair){pair, (uint16_t)a, (uint16_t)b});
}

static void near_ring(World *world, Pair pair, uint32_t index, const Pose *pose, double reach) {
    const Side *side = side_of(world, pair.b);
    ConvexStore store;
    Convex piece = mover_piece(world, pair.a, index, pose, &store);
    bool is_arc = side->kind == SIDE_ARC,
         is_inside = vec_distance(piece.centre, side->a) < side->radius;
    if (is_arc || !is_inside)
        add_pair(world, pair, index, RING_OUTSIDE);
    for (int end = 0; is_arc && end < 2; end++)
        if (vec_distance(arc_end(side, end), piece.centre) < piece.bound + reach)
            add_pair(world, pair, index, ARC_START + end);
    for (uint32_t i = 0; (is_arc || is_inside) && i < piece.count; i++)
        if (side->radius - vec_distance(piece.points[i], side->a) < piece.radius + reach)
            add_pair(world, pair, index, RING_INSIDE + i);
}

static void near_segment(World *world, Pair pair, const Pose *pose, double reach) {
    const Side *side = side_of(world, pair.b);
    for (uint32_t index = 0, count = mover_piece_count(world, pair.a); index < count; index++) {
        Bounds piece = piece_bounds(world, pair.a, index, pose);
        if (side_closest_point(side, piece.centre).distance > piece.bound + reach)
            continue;
        if (side->kind == SIDE_RING || side->kind == SIDE_ARC)
            near_ring(world, pair, index, pose, reach);
        else
            add_pair(world, pair, index, 0);
    }
}

static void list_pieces_near(const World *world, uint32_t mover, const Pose *pose,
                             const Bounds *other, double reach, BoundedPieces *near) {
    near->count = 0;
    for (uint32_t index = 0, count = mover_piece_count(world, mover); index < count; index++) {
        Bounds piece = piece_bounds(world, mover, index, pose);
        if (bounds_are_near(&piece, other, reach))
            list_push(near, (BoundedPiece){piece, index});
    }
}

// Only the pieces that are near the whole of the other mover are tried in pairs.
static void near_mover(World *world, Pair pair, const Placement sides[2], double reach) {
    Bounds a = mover_bounds(world, pair.a, &sides[0].pose),
           b = mover_bounds(world, pair.b, &sides[1].pose);
    if (!bounds_are_near(&a, &b, reach))
        return;
    BoundedPieces *near = world->near_pieces;
    list_pieces_near(world, pair.a, &sides[0].pose, &b, reach, &near[0]);
    list_pieces_near(world, pair.b, &sides[1].pose, &a, reach, &near[1]);
    list_each (own, &near[0]) {
        list_each (other, &near[1]) {
            if (world->piece_pairs.count == MAX_PIECE_PAIRS)
                return;
            if (bounds_are_near(&own->bounds, &other->bounds, reach))
                add_pair(world, pair, own->index, other->index);
        }
    }
}

void pieces_near(World *world, Pair pair, const Placement sides[2], double reach) {
    world->piece_pairs.count = 0;
    if (pair.b & SEGMENT_BIT)
        near_segment(world, pair, &sides[0].pose, reach);
    else
        near_mover(world, pair, sides, reach);
}

// An edge of the world has no corners and no far side, so its manifold is the piece's two points
// that are furthest out.
static Manifold collide_edge(const Convex *piece, const Side *edge) {
    Manifold manifold = {.count = piece->count > 1 ? 2 : 1,
                         .radius = piece->radius,
                         .points = {{.separation = INFINITY}, {.separation = INFINITY}}};
    for (uint32_t i = 0; i < piece->count; i++) {
        ManifoldPoint point = {
            piece->points[i], vec_dot(vec_sub(edge->a, piece->points[i]), edge->b) - piece->radius};
        if (point.separation < manifold.points[0].separation) {
            manifold.points[1] = manifold.points[0];
            manifold.points[0] = point;
        } else if (point.separation < manifold.points[1].separation) {
            manifold.points[1] = point;
        }
    }
    manifold.axis = (Axis){edge->b, manifold.points[0].separation};
    return manifold;
}

// Where an arc is missing, or the piece is on its other side, there is no point. The separation
// then only says how far the piece is from the whole ring.
static Manifold unless_absent(Manifold manifold, const Convex *piece, const Side *side) {
    if (side->kind == SIDE_RING || (manifold.axis.separation > -piece->extent && manifold.count &&
                                    side_spans(side, manifold_point(&manifold, 0))))
        return manifold;
    return (Manifold){
        .axis = {manifold.axis.normal, greater(fabs(manifold.axis.separation) - piece->extent, 0)}};
}

static Manifold collide_inside(const Convex *piece, uint32_t corner, const Side *side) {
    Vec core = piece->points[corner], out = vec_sub(core, side->a);
    double distance = greater(vec_length(out), 1e-9),
           separation = side->radius - distance - piece->radius;
    bool points_out = vec_dot(vec_sub(core, piece->centre), out) >= 0;
    return (Manifold){
        .axis = {vec_is_zero(out) ? (Vec){0, 1} : vec_scale(out, 1 / distance), separation},
        .count = points_out,
        .points = {{core, separation}},
        .radius = piece->radius,
        .curvature = -1 / greater(distance, MIN_RADIUS)};
}

static Manifold collide_side(const Convex *piece, uint32_t index, const Side *side, Vec motion,
                             double graze) {
    ConvexStore store;
    if (side->kind == SIDE_EDGE)
        return collide_edge(piece, side);
    if (index >= RING_INSIDE)
        return unless_absent(collide_inside(piece, index - RING_INSIDE, side), piece, side);
    if (side->kind != SIDE_LINE && index == RING_OUTSIDE) {
        Convex circle = convex_circle(side->a, side->radius, &store);
        return unless_absent(convex_collide(piece, &circle, motion, 0), piece, side);
    }
    // An arc's end is a short line along its tangent, so that things glide on to it.
    Vec from = side->a, to = side->b;
    if (side->kind == SIDE_ARC) {
        from = arc_end(side, index == ARC_END);
        to = vec_add_scaled(from, vec_left(vec_unit(vec_sub(from, side->a))),
                            index == ARC_END ? -1e-4 : 1e-4);
    }
    Convex line = convex_segment(from, to, &store);
    return convex_collide(piece, &line, motion, graze);
}

// The direction in which things pass through a side, or zero. A mover's turns with it.
static Vec one_way_of(const World *world, uint32_t side, const Placement *placement) {
    if (side & SEGMENT_BIT)
        return vec_widen(segment_of(world, side)->one_way);
    if (!(world->bodies[side].flags & BODY_RIGID))
        return (Vec){0, 0};
    Vec direction = world->inputs[side].parameters->one_way;
    return is_set(direction.x) ? rotate(placement->pose.rotation, vec_unit(direction))
                               : (Vec){0, 0};
}

static bool is_solid(const World *world, Pair pair, const Placement sides[2],
                     const PieceContact *contact, const Touch *touch) {
    Axis axis = contact->manifold.axis;
    for (int side = 0; side < 2; side++) {
        Vec direction = one_way_of(world, side ? pair.b : pair.a, &sides[side]);
        if (!vec_is_zero(direction) &&
            (vec_dot(direction, axis.normal) * (side ? -1 : 1) < ONE_WAY_COSINE ||
             (!touch && axis.separation < -ONE_WAY_DEPTH * contact->extent)))
            return false;
    }
    return true;
}

static Vec motion_at(const Placement sides[2], Vec point) {
    return vec_sub(
        twist_at(sides[1].leg, sides[1].arm > 0 ? vec_sub(point, sides[1].pose.at) : (Vec){0, 0}),
        twist_at(sides[0].leg, vec_sub(point, sides[0].pose.at)));
}

PieceContact pieces_collide(const World *world, PiecePair pieces, const Placement sides[2],
                            const Touch *touch) {
    Pair pair = pieces.pair;
    bool is_segment = pair.b & SEGMENT_BIT;
    ConvexStore stores[2];
    Convex a = mover_piece(world, pair.a, pieces.piece_a, &sides[0].pose, &stores[0]), b = a;
    if (!is_segment)
        b = mover_piece(world, pair.b, pieces.piece_b, &sides[1].pose, &stores[1]);
    PieceContact contact = {.extent = greater(lesser(a.extent, b.extent), MIN_THICKNESS / 2),
                            .depth = a.extent + (is_segment ? 0 : b.extent)};
    // What bears a load is no graze, however narrow the ledge.
    double graze = touch_is_loaded(touch)
                       ? 0
                       : clamp(LEAST_GRAZE, GRAZE * contact.extent, 10 * GRAZE * contact.extent);
    Vec motion = motion_at(sides, b.bound < a.bound ? b.centre : a.centre);
    if (is_segment) {
        const Side *side = side_of(world, pair.b);
        contact.manifold = collide_side(&a, pieces.piece_b, side, motion, graze);
        contact.is_curved = side->kind == SIDE_ARC || pieces.piece_b >= RING_INSIDE;
    } else {
        if (vec_equal(a.centre, b.centre) && b.count == 1)
            b.points[0] = vec_add_scaled(
                b.centre,
                separation_direction(world->colliders[pair.a].id, world->colliders[pair.b].id),
                1e-9);
        contact.manifold = convex_collide(&a, &b, motion, graze);
    }
    contact.is_solid = is_solid(world, pair, sides, &contact, touch);
    return contact;
}
