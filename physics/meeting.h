// The rules of a contact, which the solver and the sweep must agree on.
#pragma once

#include "physics/state.h"

// Two sides as in a Pair, and how they stand to each other.
typedef struct {
    uint32_t a, b;
    Vec normal; // from a to b
    double gap, curvature;
} Meeting;

typedef struct {
    float bounce, friction;
} Material;

static inline const Barrier *barrier_of(const World *world, uint32_t b) {
    return &world->walls.barriers.items[b & ~BARRIER_BIT];
}

static inline const Side *side_of(const World *world, uint32_t b) {
    return &world->walls.outlines.sides.items[b & ~BARRIER_BIT];
}

// Pairs come in the order of the grid, and bodies lie in the order of their ids, so a loop over
// pairs would wait for memory unless it asked this far ahead.
enum { PREFETCH_AHEAD = 16 };

static inline void pairs_prefetch_bodies(const World *world, const PairList *pairs,
                                         const Pair *pair) {
    if (pairs->items + pairs->count - pair > PREFETCH_AHEAD) {
        Pair ahead = pair[PREFETCH_AHEAD];
        __builtin_prefetch(&world->bodies[ahead.a]);
        __builtin_prefetch(&world->bodies[ahead.b & BARRIER_BIT ? 0 : ahead.b]);
    }
}

// Puts first the mover that keeps the pair's Touches.
static inline Pair pair_by_owner(const World *world, Pair pair) {
    float a = world->bodies[pair.a].radius, b = world->bodies[pair.b].radius;
    uint32_t swap = (pair.a ^ pair.b) & -(uint32_t)((b < a) | (!(b > a) & (pair.b < pair.a)));
    return (Pair){pair.a ^ swap, pair.b ^ swap};
}

static inline uint32_t touch_key(const World *world, uint32_t b) {
    return b & BARRIER_BIT ? barrier_of(world, b)->key : world->traits[b].id;
}

static inline bool movers_meet(const World *world, Pair pair) {
    uint32_t a = world->bodies[pair.a].flags, b = world->bodies[pair.b].flags;
    bool both_fixed = a & b & BODY_FIXED;
    return filters_meet(world->traits[pair.a].filter, world->traits[pair.b].filter) &&
           (!both_fixed || (a | b) & BODY_SENSOR);
}

static inline bool movers_only_sense(const World *world, Pair pair) {
    return (world->bodies[pair.a].flags | world->bodies[pair.b].flags) & BODY_SENSOR;
}

static inline bool barrier_stops(const World *world, uint32_t b, uint32_t mover) {
    const Barrier *barrier = barrier_of(world, b);
    return barrier->thing.kind == THING_EDGE ||
           filters_meet(barrier->filter, world->traits[mover].filter);
}

// A direction of its own for each pair of movers on one point, so that a heap of them fans out.
Vec parting_direction(uint32_t id_a, uint32_t id_b);

static inline Meeting meeting_of_movers(const World *world, Pair pair, Vec offset) {
    double distance = vec_length(offset),
           reach = (double)world->bodies[pair.a].radius + world->bodies[pair.b].radius;
    if (distance < 1e-9)
        return (Meeting){pair.a, pair.b,
                         parting_direction(world->traits[pair.a].id, world->traits[pair.b].id),
                         -reach, 0};
    double inverse = 1 / distance;
    return (Meeting){pair.a, pair.b, vec_scale(offset, inverse), distance - reach, inverse};
}

static inline Meeting meeting_of_barrier(const World *world, Pair pair, Bearing bearing) {
    return (Meeting){pair.a, pair.b, bearing.normal,
                     bearing.distance - world->bodies[pair.a].radius, bearing.curvature};
}

static inline Material meeting_material(const World *world, const Meeting *meeting) {
    const Traits *a = &world->traits[meeting->a];
    Material b = meeting->b & BARRIER_BIT ? (Material){barrier_of(world, meeting->b)->bounce,
                                                       barrier_of(world, meeting->b)->friction}
                                          : (Material){world->traits[meeting->b].bounce,
                                                       world->traits[meeting->b].friction};
    return (Material){a->bounce < b.bounce ? a->bounce : b.bounce,
                      a->friction < b.friction ? a->friction : b.friction};
}

// A uniform disc's rim gives way twice as easily as its centre.
static inline float body_turn(const Body *body) {
    return body->flags & BODY_SPINS ? 2 * body->inverse_mass : 0;
}

// The closing speed that a bounce must exceed. Below it, the forces that press the two sides
// together would undo the bounce within a tick or two, so they come to rest instead. With no such
// force it is zero, and the slowest ball bounces.
double meeting_rest_speed(const World *world, const Meeting *meeting);

// Reports a contact at `time`, unless the one in `slot` of a's Touches was reported already.
// NO_SLOT always reports.
void meeting_report(World *world, const Meeting *meeting, double time, uint32_t slot,
                    double impulse);
