// The geometry and the material of a contact. The solver and the sweep both use these, so that they
// agree.
#pragma once

#include "physics/state.h"

// Points this near are struck at the same moment.
#define TOUCHING 1e-4 // m

// Sides that already rest on each other may sink this share of the thinner one further before the
// sweep steps in. Without it one blow would rattle through a whole pile.
#define RESTING_SLOP 0.1

// Nothing is swept further into another than this share of the way to its middle.
#define CORE 0.5

// A slower approach of rigid bodies is rounding.
#define LEAST_IMPACT_SPEED 1e-6 // m/s

// Past this ratio of masses, the solver would let the heavier rebound from the lighter.
#define UNEQUAL_MASSES 1.5F

// Faster than this share of the thinner side in a substep, the solver would let two sides sink in.
#define MAX_SOLVED_APPROACH 0.1

// Livelier pairs are swept, however busy the world is.
#define MAX_SPECULATIVE_BOUNCE 0.5F

// Past this ratio of radii, the larger of two movers is a barrier to the other.
#define MAX_LIKE_SIZES 4.0F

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

enum { FITS_THE_INNER_CACHE = 2000 }; // movers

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

// Puts first the mover that a touch is kept under: the earlier.
static inline Pair pair_in_order(Pair pair) {
    return pair.a < pair.b ? pair : (Pair){pair.b, pair.a};
}

static inline TouchKey touch_key_in_order(const World *world, Pair pair, uint32_t pieces) {
    TouchKey key = {world->colliders[pair.a].id, .pieces = pieces};
    if (pair.b & SEGMENT_BIT) {
        key.other = segment_of(world, pair.b)->object.id;
        key.segment = segment_of(world, pair.b)->key;
    } else {
        key.other = world->colliders[pair.b].id;
    }
    return key;
}

static inline TouchKey touch_key(const World *world, Pair pair, uint32_t piece_a,
                                 uint32_t piece_b) {
    return touch_key_in_order(world, pair_in_order(pair), piece_a << 16 | piece_b);
}

// Whether a link between two movers says that they do not collide.
bool movers_are_exempt(const World *world, Pair pair);

static inline bool movers_meet(const World *world, Pair pair) {
    uint32_t a = world->bodies[pair.a].flags, b = world->bodies[pair.b].flags;
    bool both_fixed = a & b & BODY_FIXED;
    return filters_meet(world->colliders[pair.a].filter, world->colliders[pair.b].filter) &&
           (!both_fixed || (a | b) & BODY_SENSOR) &&
           !(a & b & BODY_LINKED && movers_are_exempt(world, pair));
}

// Whether it is linked, and was asleep when the tick's linkages were chosen.
static inline bool is_dormant_linkage(const Body *body) {
    return (body->flags & (BODY_LINKED | BODY_INDEXED | BODY_FIXED)) == BODY_LINKED;
}

static inline bool masses_are_unequal(const World *world, Pair pair) {
    if (pair.b & SEGMENT_BIT)
        return false;
    float a = world->bodies[pair.a].inverse_mass, b = world->bodies[pair.b].inverse_mass;
    return (a > UNEQUAL_MASSES * b && b > 0) || (b > UNEQUAL_MASSES * a && a > 0);
}

// Whether the solver can stop an approach without bounce by itself. A linked mover may have any
// mass behind it.
static inline bool is_gentle(const World *world, Pair pair, double closing, double extent) {
    return closing * world->solver.substep <= MAX_SOLVED_APPROACH * extent &&
           !masses_are_unequal(world, pair) && !pair_has_flag(world, pair, BODY_LINKED);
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

static inline Material pair_material(const World *world, Pair pair) {
    const Collider *a = &world->colliders[pair.a];
    Material b =
        pair.b & SEGMENT_BIT
            ? (Material){segment_of(world, pair.b)->bounce, segment_of(world, pair.b)->friction}
            : (Material){world->colliders[pair.b].bounce, world->colliders[pair.b].friction};
    return (Material){a->bounce < b.bounce ? a->bounce : b.bounce,
                      a->friction < b.friction ? a->friction : b.friction};
}

// Whether the solver takes a pair's impacts too: it lets the two close their gap and no more, and
// gives them their bounce at the end of the tick.
static inline bool pair_is_speculative(const World *world, Pair pair, Material material) {
    return !pair_has_flag(world, pair, BODY_SUBSTEPPED) &&
           ((world->is_busy && material.bounce <= MAX_SPECULATIVE_BOUNCE) ||
            pair_has_flag(world, pair, BODY_ITERATED));
}

// r² / I, which for a plain disc (I = m r² / 2) is 2 / m. It is 0 for one that cannot spin.
static inline float body_rim_inverse_mass(const Body *body) {
    return body->flags & BODY_SPINS ? 2 * body->inverse_mass : 0;
}

// The closing speed that a bounce must exceed. Below it, the forces that press the two sides
// together would undo the bounce within a tick or two, so they come to rest instead. With no such
// force it is zero, and the slowest ball bounces. `impulse` is the contact's in the last substep.
double rest_speed(const World *world, Pair pair, Vec normal, double impulse);

// The same for plain discs.
double contact_rest_speed(const World *world, const ContactGeometry *contact);
