#include "physics/impact_group.h"

#include "physics/legs.h"
#include "physics/time_of_impact.h"

// A mover that has had this many impacts in a tick is caught in a collapse of ever smaller bounces,
// and comes to rest.
enum { MAX_BOUNCES = 48 };

#define SAME_NORMAL_COSINE (1 - 1e-9)
#define LIKE_SPEEDS 8

// Returns its place in the group, or `body_count` if it has none.
static uint32_t place_of(const ImpactGroup *group, uint32_t side) {
    uint32_t place = side & SEGMENT_BIT ? 0 : 1;
    while (place && place < group->body_count && group->bodies[place].mover != side)
        place++;
    return place;
}

static uint32_t add_body(const World *world, ImpactGroup *group, uint32_t side) {
    uint32_t place = place_of(group, side);
    if (place < group->body_count)
        return place;
    const Body *body = &world->bodies[side];
    group->has_substepped |= (body->flags & BODY_SUBSTEPPED) != 0;
    group->bodies[group->body_count] = (ImpactBody){
        .mover = side,
        .at = body_position(body, group->time),
        .velocity = mover_twist_at(world, side, group->time),
        .inverse_mass = body->flags & BODY_FIXED ? 0 : 1 / world->inputs[side].parameters->mass,
        .inverse_inertia = mover_inverse_inertia(world, side)};
    return group->body_count++;
}

static bool may_bounce(const World *world, Pair pair) {
    return world->bodies[pair.a].legs < MAX_BOUNCES || pair.b & SEGMENT_BIT ||
           world->bodies[pair.b].legs < MAX_BOUNCES;
}

static bool is_full(const ImpactGroup *group) {
    return group->point_count == MAX_IMPACT_POINTS || group->body_count == MAX_IMPACT_BODIES;
}

static bool is_still(const World *world, uint32_t side) {
    return side & SEGMENT_BIT ||
           (world->bodies[side].flags & BODY_FIXED && vec_is_zero(world->bodies[side].travel) &&
            world->spins[side].omega == 0);
}

// Walls and still movers are all alike to an impact. They are merged only when the group is full,
// since one that has no point in it gets no contact event.
static bool count_as_one(const World *world, const ImpactGroup *group, uint32_t a, uint32_t b) {
    return a == b || (is_full(group) && is_still(world, a) && is_still(world, b));
}

static bool are_alike(const World *world, const ImpactGroup *group, const ImpactPoint *a,
                      const ImpactPoint *b) {
    return count_as_one(world, group, a->pieces.pair.a, b->pieces.pair.a) &&
           count_as_one(world, group, a->pieces.pair.b, b->pieces.pair.b) &&
           a->material.bounce == b->material.bounce &&
           a->material.friction == b->material.friction &&
           vec_dot(a->normal, b->normal) > SAME_NORMAL_COSINE &&
           fabs(a->separation - b->separation) < TOUCHING;
}

// A row of like points can do nothing that its two ends cannot. Returns whether the group has such
// ends on this line through the point. If the point lies beyond one, it takes that one's place.
static bool extend_row(const World *world, ImpactGroup *group, const ImpactPoint *point, Vec line) {
    ImpactPoint *first = NULL, *last = NULL;
    double least = INFINITY, most = -INFINITY;
    for (ImpactPoint *other = group->points; other < group->points + group->point_count; other++) {
        Vec offset = vec_sub(other->at, point->at);
        if (fabs(vec_cross(line, offset)) >= TOUCHING || !are_alike(world, group, point, other))
            continue;
        double along = vec_dot(line, offset);
        first = along < least ? other : first;
        last = along >= most ? other : last;
        least = lesser(least, along);
        most = greater(most, along);
    }
    if (first == last)
        return false;
    if (least > 0 || most < 0)
        *(least > 0 ? first : last) = *point;
    return true;
}

static void add_point(const World *world, ImpactGroup *group, ImpactPoint point) {
    Pair pair = point.pieces.pair;
    // A mover that is not in the group can extend a row only if it is still, so body 0 will do.
    point.a = place_of(group, pair.a) % group->body_count;
    point.b = place_of(group, pair.b) % group->body_count;
    if (extend_row(world, group, &point, vec_left(point.normal)) ||
        extend_row(world, group, &point, point.normal) || is_full(group))
        return;
    point.a = add_body(world, group, pair.a);
    point.b = add_body(world, group, pair.b);
    group->points[group->point_count++] = point;
    group->bounces |= point.material.bounce > 0;
}

// A creep that merely coincides with a blow would weld the two that creep.
static bool is_like_the_first(const ImpactGroup *group, double closing) {
    return closing < LIKE_SPEEDS * group->closing && group->closing < LIKE_SPEEDS * closing;
}

// With `supports`, the points at which the pair rests are taken as well as those that strike.
static void add_points(World *world, ImpactGroup *group, PiecePair pieces, const Placement sides[2],
                       bool supports, bool is_first) {
    Pair pair = pieces.pair;
    const Touch *touch = pieces_touch(world, pieces);
    PieceContact contact = pieces_collide(world, pieces, sides, touch);
    const Manifold *manifold = &contact.manifold;
    Material material = pair_material(world, pair);
    Twist a = side_twist_at(world, pair.a, group->time),
          b = side_twist_at(world, pair.b, group->time);
    double rest_speed =
        pieces_rest_speed(world, pair, manifold->axis.normal, touch) + LEAST_IMPACT_SPEED;
    for (uint32_t i = 0; i < manifold->count && contact.is_solid; i++) {
        double separation = manifold->points[i].separation,
               closing = manifold_closing(manifold, i, sides, a, b);
        bool strikes = closing > rest_speed,
             bounces = strikes && material.bounce > 0 && may_bounce(world, pair),
             rests = supports &&
                     (material.bounce == 0 || (is_first && !strikes && separation < -TOUCHING));
        double reach = material.bounce == 0 ? CONTACT_MARGIN * contact.extent : TOUCHING;
        if (!(strikes || rests) || separation > reach ||
            (bounces && !is_first && !is_like_the_first(group, closing)))
            continue;
        group->closing = is_first ? greater(group->closing, closing) : group->closing;
        add_point(world, group,
                  (ImpactPoint){pieces, .at = manifold_point(manifold, i),
                                .normal = manifold->axis.normal, .separation = separation,
                                .material = {bounces ? material.bounce : 0, material.friction}});
    }
}

static void add_pair(World *world, ImpactGroup *group, Pair pair, bool supports) {
    bool is_first = !group->point_count;
    pair = pair_in_order(pair);
    Placement sides[2] = {placement_of(world, pair.a, group->time),
                          placement_of(world, pair.b, group->time)};
    pieces_near(world, pair, sides, CONTACT_MARGIN * mover_extent(world, pair.a) + TOUCHING);
    world->sweep_budget -= world->piece_pairs.count;
    list_each (pieces, &world->piece_pairs)
        add_points(world, group, *pieces, sides, supports, is_first);
}

static bool is_first_pair(Pair first, uint32_t a, uint32_t b) {
    return (first.a == a && first.b == b) || (first.a == b && first.b == a);
}

static void add_segments(World *world, ImpactGroup *group, uint32_t place, Pair first) {
    uint32_t mover = group->bodies[place].mover;
    PairList *found = &world->neighbours;
    found->count = 0;
    if (world->walls.list.count)
        outlines_near(&world->walls.outlines, world->kernels->search, group->bodies[place].at,
                      world->bodies[mover].radius * (1 + CONTACT_MARGIN), found);
    for (uint32_t edge = 0; edge < EDGE_COUNT && world->def.edges == EDGES_BOUNCE; edge++)
        list_push(found, (Pair){0, edge});
    list_each (side, found)
        if (!is_first_pair(first, mover, side->b | SEGMENT_BIT) &&
            segment_stops(world, side->b, mover))
            add_pair(world, group, (Pair){mover, side->b | SEGMENT_BIT}, true);
}

// A pair is tried from the side of whichever came first. A sleeping linkage cannot take part.
static void add_neighbours(World *world, ImpactGroup *group, uint32_t place, Pair first,
                           bool supports) {
    uint32_t mover = group->bodies[place].mover;
    Vec at = group->bodies[place].at;
    double reach = world->bodies[mover].radius * (1 + CONTACT_MARGIN);
    PairList *found = &world->neighbours;
    found->count = 0;
    world->kernels->search->query_some(&world->grid, circle_around(at, reach, mover), found);
    uint32_t awake = found->count;
    world->kernels->search->query_some(&world->sleepers.grid, circle_around(at, reach, mover),
                                       found);
    for (uint32_t i = 0; i < found->count; i++) {
        Pair pair = found->items[i];
        const Body *other = &world->bodies[pair.b];
        bool is_fixed = other->flags & BODY_FIXED;
        if ((i >= awake && other->flags & BODY_INDEXED) ||
            (place_of(group, pair.b) <= place && !is_fixed) ||
            is_first_pair(first, pair.a, pair.b) || other->leg_start > group->time ||
            vec_distance(body_position(other, group->time), at) > reach + other->radius ||
            !movers_meet(world, pair) || movers_only_sense(world, pair) ||
            is_dormant_linkage(other))
            continue;
        add_pair(world, group, pair,
                 supports || is_fixed || place_of(group, pair.b) < group->body_count);
    }
}

void impact_group_gather(World *world, Pair pair, float time, ImpactGroup *group) {
    group->time = time;
    group->body_count = 1;
    group->point_count = 0;
    group->closing = 0;
    group->bodies[0] = (ImpactBody){0};
    group->bounces = group->has_substepped = false;
    add_body(world, group, pair.a);
    add_body(world, group, pair.b);
    double least = INFINITY; // the inverse mass of the heavier, of those that can move
    for (uint32_t place = 1; place < group->body_count; place++)
        if (group->bodies[place].inverse_mass > 0)
            least = lesser(least, group->bodies[place].inverse_mass);
    add_pair(world, group, pair, true);
    for (uint32_t place = 1; place < group->body_count && group->point_count; place++) {
        if (group->bodies[place].inverse_mass == 0)
            continue;
        add_segments(world, group, place, pair);
        add_neighbours(world, group, place, pair,
                       group->bodies[place].inverse_mass > UNEQUAL_MASSES * least);
    }
}
