// The geometry and the material of a contact. The solver and the sweep both use these, so that they
// agree.
#pragma once

#include "physics/state.h"

// `a` and `b` are as in a Pair. The separation is negative where they overlap.
typedef struct {
    uint32_t a, b;
    Vec normal; // from a to b
    double separation, curvature;
} ContactGeometry;

typedef struct {
    float bounce, friction;
} Material;

static inline const WallSegment *segment_of(const World *world, uint32_t b) {
    return &world->walls.segments.items[b & ~SEGMENT_BIT];
}

static inline const Side *side_of(const World *world, uint32_t b) {
    return &world->walls.outlines.sides.items[b & ~SEGMENT_BIT];
}

// Pairs come in the order of the grid, and bodies lie in the order of their ids. So a loop over
// pairs would wait for memory unless it prefetched this many pairs ahead.
enum { PREFETCH_AHEAD = 16 };

static inline void pairs_prefetch_bodies(const World *world, const PairList *pairs,
                                         const Pair *pair) {
    if (pairs->items + pairs->count - pair > PREFETCH_AHEAD) {
        Pair ahead = pair[PREFETCH_AHEAD];
        __builtin_prefetch(&world->bodies[ahead.a]);
        __builtin_prefetch(&world->bodies[ahead.b & SEGMENT_BIT ? 0 : ahead.b]);
    }
}

// Puts first the mover whose ContactCache holds the pair: the smaller, or else the earlier.
static inline Pair pair_by_owner(const World *world, Pair pair) {
    float a = world->bodies[pair.a].radius, b = world->bodies[pair.b].radius;
    uint32_t swap = (pair.a ^ pair.b) & -(uint32_t)((b < a) | (!(b > a) & (pair.b < pair.a)));
    return (Pair){pair.a ^ swap, pair.b ^ swap};
}

static inline uint32_t cache_key(const World *world, uint32_t b) {
    return b & SEGMENT_BIT ? segment_of(world, b)->key : world->colliders[b].id;
}

static inline bool movers_meet(const World *world, Pair pair) {
    uint32_t a = world->bodies[pair.a].flags, b = world->bodies[pair.b].flags;
    bool both_fixed = a & b & BODY_FIXED;
    return filters_meet(world->colliders[pair.a].filter, world->colliders[pair.b].filter) &&
           (!both_fixed || (a | b) & BODY_SENSOR);
}

static inline bool movers_only_sense(const World *world, Pair pair) {
    return (world->bodies[pair.a].flags | world->bodies[pair.b].flags) & BODY_SENSOR;
}

static inline bool segment_stops(const World *world, uint32_t b, uint32_t mover) {
    const WallSegment *segment = segment_of(world, b);
    return segment->object.kind == OBJECT_EDGE ||
           filters_meet(segment->filter, world->colliders[mover].filter);
}

// A normal for two movers whose centres coincide. Each pair gets a different one, so that a heap of
// them spreads out.
Vec separation_direction(uint32_t id_a, uint32_t id_b);

static inline ContactGeometry contact_of_movers(const World *world, Pair pair, Vec offset) {
    double distance = vec_length(offset),
           reach = (double)world->bodies[pair.a].radius + world->bodies[pair.b].radius;
    if (distance < 1e-9)
        return (ContactGeometry){
            pair.a, pair.b,
            separation_direction(world->colliders[pair.a].id, world->colliders[pair.b].id), -reach,
            0};
    double inverse = 1 / distance;
    return (ContactGeometry){pair.a, pair.b, vec_scale(offset, inverse), distance - reach, inverse};
}

static inline ContactGeometry contact_of_segment(const World *world, Pair pair,
                                                 ClosestPoint closest) {
    return (ContactGeometry){pair.a, pair.b, closest.normal,
                             closest.distance - world->bodies[pair.a].radius, closest.curvature};
}

static inline Material contact_material(const World *world, const ContactGeometry *contact) {
    const Collider *a = &world->colliders[contact->a];
    Material b = contact->b & SEGMENT_BIT ? (Material){segment_of(world, contact->b)->bounce,
                                                       segment_of(world, contact->b)->friction}
                                          : (Material){world->colliders[contact->b].bounce,
                                                       world->colliders[contact->b].friction};
    return (Material){a->bounce < b.bounce ? a->bounce : b.bounce,
                      a->friction < b.friction ? a->friction : b.friction};
}

// r² / I, which for a uniform disc (I = m r² / 2) is 2 / m. It is 0 for one that cannot spin.
static inline float body_rim_inverse_mass(const Body *body) {
    return body->flags & BODY_SPINS ? 2 * body->inverse_mass : 0;
}

// The closing speed that a bounce must exceed. Below it, the forces that press the two sides
// together would undo the bounce within a tick or two, so they come to rest instead. With no such
// force it is zero, and the slowest ball bounces.
double contact_rest_speed(const World *world, const ContactGeometry *contact);

// Reports a contact at `time`, unless the one in `slot` of a's ContactCache was reported already.
// NO_SLOT always reports.
void contact_report(World *world, const ContactGeometry *contact, double time, uint32_t slot,
                    double impulse);
