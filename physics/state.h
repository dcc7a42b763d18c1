// The inside of a World, shared by this folder's files alone.
//
// Movers are kept in the order of their ids, one array for each group of fields that is read
// together. Nothing but these arrays, the touches and the links' impulses carries over from one
// tick to the next: grids, pairs and colours are derived, so they cannot hide state.
#pragma once

#include "physics/contact_cache.h"
#include "physics/flight.h"
#include "physics/outline.h"
#include "physics/solver.h"
#include "physics/world.h"

// Two things are in contact when the gap is under this share of the smaller radius.
#define CONTACT_MARGIN 0.04

enum {
    BODY_FIXED = 1 << 0,
    BODY_SENSOR = 1 << 1,
    BODY_SPINS = 1 << 2,
    BODY_REMOVED = 1 << 3, // awaits compaction
    BODY_ASLEEP = 1 << 4,
    BODY_MOVED = 1 << 5,       // has moved since the last look for sleepers
    BODY_STALE = 1 << 6,       // its ForceTerms needs working out again
    BODY_INDEXED = 1 << 7,     // in this tick's grid
    BODY_CONSTRAINED = 1 << 8, // contacts or links shaped this tick's path, so it is no free flight
    BODY_WAS_CONSTRAINED = 1 << 9,     // guided in the last tick
    BODY_HAS_CONTACT_CHANGE = 1 << 10, // TickVelocity.contact is of the latest tick
    BODY_LINKED = 1 << 11,             // has had a link
    BODY_COASTS = 1 << 12,             // nothing acts on it, so its last flight serves again
    BODY_ROTATING = 1 << 13,           // its omega may be other than 0
    BODY_HAS_CACHE = 1 << 14,          // it may have ContactCache
    BODY_AT_WALL = 1 << 15,            // a leg of this tick came within its radius of a wall
};

// One cache line. Within a tick, `at` and `velocity` are those at the time `since`, and the mover
// goes on from there in a straight leg.
typedef struct {
    Vec at, velocity;
    Vec travel;      // m per tick, along the leg
    float leg_start; // share of the tick
    float radius, inverse_mass;
    uint16_t flags;
    uint16_t legs; // begun in this tick, after the first
} Body;

typedef struct {
    uint32_t id;
    float bounce, friction;
    Filter filter;
    uint32_t cache;  // its entry in World.touches, or 0
    uint32_t solver; // its body in this tick's solver, or 0
} Collider;

typedef struct {
    double angle, omega;
} Spin;

typedef struct {
    float x, y;
} FloatVec;

static inline FloatVec vec_narrow(Vec v) {
    return (FloatVec){(float)v.x, (float)v.y};
}

static inline Vec vec_widen(FloatVec v) {
    return (Vec){v.x, v.y};
}

typedef struct {
    Vec start, end;
    FloatVec contact; // the part of the change that contacts and links gave
} TickVelocity;

// Rarely read: the values as they were given, and what the report of forces needs.
typedef struct {
    double mass, radius, bounce, friction, damping, max_speed;
    Vec push;                       // for the next tick
    FloatVec gravity, wind, pushed; // in the latest tick
    FloatVec floor_impulse;         // the floor's impulse, to start the next tick from
} BodyInputs;

typedef struct {
    WallDef def;
    uint32_t first_key; // its sides' keys in ContactCache follow from this one
} Wall;

enum { MAX_JOINED_SIDES = 4 };

// What a contact needs to know of a wall's side or of an edge.
typedef struct {
    ObjectRef object;
    Filter filter;
    float bounce, friction;
    uint32_t key, first_key, key_count;   // its own, and its whole wall's
    uint32_t joined[2][MAX_JOINED_SIDES]; // other sides that meet each end; 0 ends the list
} WallSegment;

typedef struct {
    LIST(Wall) list;
    Outlines outlines;          // the edges come first
    LIST(WallSegment) segments; // one for each side
    PairList by_key;            // each segment's key and position, in the order of the keys
    uint32_t next_key;
    bool stale;
} Walls;

typedef struct {
    uint32_t zone; // its position
    float share;   // of a leg
    bool enters;
} Crossing;

typedef struct {
    LIST(ZoneDef) list;
    Outlines outlines;
    Grid areas;
    IndexList found;
    LIST(Crossing) crossings;
    LIST(bool) is_near; // for each mover: whether its circle of this tick meets an outline
    bool stale;
} Zones;

typedef struct {
    LinkDef def;
    uint32_t a, b; // positions of the movers
    float impulse; // in a substep
    Vec total;     // the impulse on `a` in the latest tick
} Link;

typedef struct {
    LIST(Link) list;
    IndexList ring;   // for each mover, the next of those that are linked together
    IndexList degree; // for each mover, how many links it has
    bool stale;
} Links;

enum { MAX_WAKE_AREAS = 4096 };

typedef struct {
    uint32_t count;
    Grid grid; // may still hold movers that have woken since
    bool stale;
    CircleList wake_areas; // places to wake at the next step
    uint32_t ticks_since_check;
    IndexList islands;
} Sleepers;

// A Pair's `b` with this bit is a WallSegment rather than a mover.
#define SEGMENT_BIT 0x80000000U

typedef struct {
    float time;
    uint32_t a, b;
    uint16_t legs_a, legs_b; // it is void if either has begun another leg since
} Impact;

struct World {
    WorldDef def;
    WorldOptions options;
    double tick; // s
    Vec blow;
    const SearchKernels *search;

    uint32_t count, capacity, removed_count;
    Body *bodies;
    TickVelocity *velocities;
    ForceTerms *terms;
    Collider *colliders;
    Spin *spins;
    BodyInputs *inputs;
    ContactCachePool caches;

    Walls walls;
    Zones zones;
    Links links;
    GeometryCounts geometry;
    uint32_t last_geometry_id;

    IndexList awake; // in rising order, unless `awake_stale`
    bool awake_stale;
    bool all_stale; // every mover must wake and look at its medium again
    Sleepers sleepers;

    ReportList reports;
    bool reports_contacts;

    // Scratch for one tick.
    CircleList circles; // around all that each awake mover can reach
    Grid grid;
    bool crowded;         // the broad phase gave up on some pairs
    PairList pairs;       // of movers whose circles overlap
    PairList sweep_pairs; // those, and segments, that are left to the sweep
    PairList found;
    IndexList escaped; // movers that the solver sent beyond their circles
    Solver solver;
    LIST(Impact) impacts; // a heap, earliest first
    int64_t sweep_budget;
};

// Every array with one item for each mover, apart from the bodies.
#define EACH_SIDE_ARRAY(DO) DO(velocities) DO(terms) DO(colliders) DO(spins) DO(inputs)

static inline uint32_t mover_index(const World *world, uint32_t id) {
    return memory_seek_id(world->colliders, world->count, sizeof(Collider), id);
}

static inline Vec body_position(const Body *body, double time) {
    return vec_add_scaled(body->at, body->travel, time - body->leg_start);
}

// How far from its start a mover's rim can get in a tick, whichever way it bounces.
static inline double body_reach(const Body *body, double tick) {
    double travel2 = greater(vec_length2(body->travel), vec_length2(body->velocity) * tick * tick);
    return body->radius * (1 + CONTACT_MARGIN) + sqrtf((float)travel2);
}

// A mover's body in the solver, added on first use. It has no branch to mispredict.
static inline uint32_t solver_add_body(World *world, uint32_t mover) {
    IndexList *movers = &world->solver.movers;
    uint32_t known = world->colliders[mover].solver, fresh = known == 0,
             body = known | (movers->count & -fresh);
    movers->items[movers->count] = mover;
    movers->count += fresh;
    return world->colliders[mover].solver = body;
}

// cache_keep, for a mover.
static inline uint32_t mover_cache_contact(World *world, uint32_t mover, uint32_t key) {
    world->bodies[mover].flags |= BODY_HAS_CACHE;
    return cache_keep(&world->caches, &world->colliders[mover].cache, key);
}

static inline void mover_set_omega(World *world, uint32_t mover, double omega, double leg_start) {
    // The end of the tick turns it by its last omega throughout, so make up for the time before.
    Spin *spin = &world->spins[mover];
    spin->angle += (spin->omega - omega) * leg_start * world->tick;
    spin->omega = omega;
    world->bodies[mover].flags |= omega != 0 ? BODY_ROTATING : 0;
}

static inline void mover_add_contact(World *world, uint32_t mover, Vec change) {
    Body *body = &world->bodies[mover];
    FloatVec *contact = &world->velocities[mover].contact;
    *contact = vec_narrow(
        body->flags & BODY_HAS_CONTACT_CHANGE ? vec_add(vec_widen(*contact), change) : change);
    body->flags |= BODY_HAS_CONTACT_CHANGE;
}

// world.c
void world_report(World *world, Report report);

// movers.c
BodyDef mover_definition(const World *world, uint32_t mover);
void movers_compact(World *world);
void movers_free(World *world);
// Its links are left for links_drop.
void mover_remove(World *world, uint32_t mover);

// forces.c
void force_terms_refresh(World *world, uint32_t mover);

// walls.c
void walls_refresh(World *world);
void walls_free(World *world);
bool segment_end_is_covered(const World *world, uint32_t segment, ClosestPoint closest, Vec point,
                            Filter filter);
uint32_t segment_with_key(const World *world, uint32_t key);
bool walls_between(World *world, Vec from, Vec to, Filter filter);

// The last guard, against rounding: where a leg ends, unless the centre would cross a wall for it.
static inline Vec mover_leg_end(World *world, uint32_t mover, Vec to) {
    const Body *body = &world->bodies[mover];
    return body->flags & BODY_AT_WALL &&
                   walls_between(world, body->at, to, world->colliders[mover].filter)
               ? body->at
               : to;
}

// zones.c
void zones_refresh(World *world);
void zones_free(World *world);
Medium zones_medium_at(World *world, Vec point);
void zones_report_at(World *world, uint32_t mover, ReportKind kind, Vec point,
                     const Vec *unless_at);
void zones_mark_near(World *world);
void zones_follow_leg(World *world, uint32_t mover, Vec from, Vec to);

// links.c
void links_refresh(World *world);
// Those of the mover with this id. Within a step, 0 stands for all the movers that it lost.
void links_drop(World *world, uint32_t id);
void links_free(World *world);

// sleep.c
void sleep_wake(World *world, uint32_t mover);
void sleep_disturb(World *world, uint32_t mover);
void sleep_begin_tick(World *world);
void sleep_wake_neighbours(World *world, uint32_t mover, Circle reach);
void sleep_order_awake(World *world);
void sleep_end_tick(World *world);
uint32_t union_find_root(uint32_t *parents, uint32_t item);

// contacts.c
void contacts_collect(World *world);

// sweep.c
void sweep(World *world);
