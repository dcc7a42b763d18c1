// The data of a World. Only this folder's files include it.
//
// Movers are kept in the order of their ids, with one array for each group of fields that is read
// together. What lasts from tick to tick is what image.c stores: these arrays, the contact caches,
// the kept contacts, the touches, the links' forces and the state of sleep. The rest is derived
// from those.
#pragma once

#include "physics/contact_cache.h"
#include "physics/flight.h"
#include "physics/link_state.h"
#include "physics/outline.h"
#include "physics/solver.h"
#include "physics/touches.h"
#include "physics/world.h"

// Two things are in contact when their separation is under this share of the smaller radius.
#define CONTACT_MARGIN 0.04

// A mover in contact that is slower than this counts as at rest. One in free flight never does,
// however slow it is.
#define CALM_SPEED 1e-3 // m/s

enum {
    BODY_FIXED = 1 << 0,
    BODY_SENSOR = 1 << 1,
    BODY_SPINS = 1 << 2,
    BODY_REMOVED = 1 << 3, // it stays in the arrays until they are compacted
    BODY_ASLEEP = 1 << 4,
    BODY_MOVED = 1 << 5,               // since the last check for sleepers
    BODY_STALE = 1 << 6,               // its ForceTerms must be worked out again
    BODY_INDEXED = 1 << 7,             // it is in this tick's grid
    BODY_CONSTRAINED = 1 << 8,         // contacts or links shape its path in this tick
    BODY_WAS_CONSTRAINED = 1 << 9,     // they did in the last tick
    BODY_HAS_CONTACT_CHANGE = 1 << 10, // TickVelocity.contact is from the latest tick
    BODY_LINKED = 1 << 11,             // it has had a link
    BODY_COASTS = 1 << 12,             // nothing acts on it, so it repeats its last tick's motion
    BODY_ROTATING = 1 << 13,           // its omega may be other than 0
    BODY_HAS_CACHE = 1 << 14,          // its ContactCache may have slots to prune
    BODY_AT_WALL = 1 << 15,            // in this tick it came within its radius of a wall
    BODY_RIGID = 1 << 16,              // it has a Rigid
    BODY_PLACED = 1 << 17,             // it was moved or resized by hand since the last tick
    BODY_SUBSTEPPED = 1 << 18,         // in this tick its island has a linkage that is factored
    BODY_ITERATED = 1 << 19,           // in this tick its linkage is solved with the contacts
    BODY_HAS_STANCE = 1 << 20,         // it has its Stance for this tick
    BODY_SLENDER = 1 << 21,            // it is thin for its size, as a door is

    BODY_DEFINITION_FLAGS = BODY_FIXED | BODY_SENSOR | BODY_SPINS,
    // A pair with one of these is swept, even in a busy world.
    BODY_NOT_IN_THRONG = BODY_FIXED | BODY_SENSOR | BODY_SLENDER,
    // These are clear between ticks.
    BODY_TICK_FLAGS = BODY_INDEXED | BODY_CONSTRAINED | BODY_AT_WALL | BODY_SUBSTEPPED |
                      BODY_ITERATED | BODY_HAS_STANCE,
};

// What every part of the step reads, in one cache line.
//
// Within a tick a mover's path is a chain of straight pieces, called legs, and each impact starts a
// new one. `at` and `velocity` are those at the start of the present leg.
typedef struct {
    Vec at, velocity;
    Vec travel;      // along the leg, in metres a tick
    float leg_start; // as a share of the tick
    float radius, inverse_mass;
    uint32_t flags : 22;
    uint32_t legs : 10; // how many it has begun in this tick or substep, after the first
} Body;

// What a contact needs to know of a mover. A kernel reads the material and the filter as one.
typedef struct {
    uint32_t id;
    float bounce, friction;
    Filter filter;
    uint32_t cache;   // its entry in World.caches, or 0
    uint32_t solver;  // its body in this tick's solver, or 0
    uint32_t colours; // a bit for each that its contacts there have taken
} Collider;

// Within a tick `omega` is the rate of the present leg, and `angle` is where the tick would have
// begun if that rate had held all along.
typedef struct {
    double angle, omega;
} Spin;

// What a mover needs beyond a plain disc, once it has a shape, a link, a torque, an inertia of its
// own or a one-way side. Its contacts are manifolds.
typedef struct {
    _Alignas(64) Compound *shape; // NULL for a disc
    double scale;                 // of the shape
    double inverse_inertia;       // 0 if nothing can turn it
    double torque;                // for the next tick
    double pushed;                // the torque of the latest tick
    double omega_start;           // of this tick
    double omega_change;          // from the present leg's rate to that at the end of the tick
    float unswept;                // how far impacts have bent its leg since that was swept
    uint32_t last_link : 31;      // its position, counted from 1; that one leads to the rest
    uint32_t is_one_way : 1;
} Rigid;

typedef struct {
    Vec start, end;
    FloatVec contact;                // the part of the change that contacts and links gave
    float spin_contact, spin_medium; // the changes of omega that those gave, and the medium
} TickVelocity;

// What was given to a mover, as opposed to what the step works out. It is rarely read.
typedef struct {
    const BodyParameters *parameters;           // interned
    Vec push;                                   // for the next tick
    FloatVec gravity, wind, pushed, attraction; // in the latest tick, for world_forces
    FloatVec floor_impulse; // of the floor's friction, to warm start the next tick
} BodyInputs;

typedef struct {
    WallDef def;
    uint32_t first_key; // its sides' keys in ContactCache follow from this one
    bool is_removed;    // it stays in the list until that is compacted
} Wall;

enum { MAX_JOINED_SIDES = 4 };

// What a contact needs to know of a wall's side or of an edge.
typedef struct {
    ObjectRef object;
    Filter filter;
    float bounce, friction;
    FloatVec one_way; // zero: solid from both sides
    bool is_plain;    // it is neither one-way nor an arc, so discs need no manifold for it
    uint32_t key, first_key, key_count;   // its own, and its whole wall's
    uint32_t joined[2][MAX_JOINED_SIDES]; // other sides that meet each end; 0 ends the list
} WallSegment;

typedef struct {
    LIST(Wall) list;
    uint32_t removed_count;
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

enum { MAX_WAKE_AREAS = 4096 };

typedef struct {
    uint32_t count;
    Grid grid; // may still hold movers that have woken since
    bool stale;
    CircleList wake_areas; // the sleepers in these wake at the next step
    uint32_t ticks_since_check;
    IndexList islands;
} Sleepers;

typedef struct {
    float time;
    uint32_t a, b;
    uint16_t legs_a, legs_b; // the impact is dropped if either mover has begun another leg since
} Impact;

// A pair that is left to the sweep, and that needs manifolds or has a substepped mover.
typedef struct {
    Pair pair;
    float clearance;    // how far the two may move against each other before it must be swept
    uint32_t is_throng; // it is left to the solver, if that acts on both
} WatchedPair;

// World.watched begins with a scratch entry for each lane of a chunk. A pair that is not watched
// writes its clearance there.
enum { WATCHED_SCRATCH = CHUNK };

// Two convex pieces, one of each side of a pair.
typedef struct {
    Pair pair;
    uint16_t piece_a, piece_b;
} PiecePair;

typedef LIST(PiecePair) PiecePairList;

// A piece of a mover, where it stands.
typedef struct {
    Bounds bounds;
    uint32_t index;
} BoundedPiece;

typedef LIST(BoundedPiece) BoundedPieces;

// A lasting contact of two plain discs, or of one and a segment, on its way to the solver.
typedef struct {
    Pair pair;
    ContactConstraint constraint;
} StagedContact;

// The same for two pieces.
typedef struct {
    Pair pair;
    ManifoldConstraint constraint;
} StagedManifold;

enum { KEPT_COLOURS = 16, MAX_KEPT_PARTNERS = 7 };

// A mover's kept contacts. A kernel reads it whole.
typedef struct {
    uint32_t partners[MAX_KEPT_PARTNERS]; // the positions of those that come after it, or 0
    uint32_t colours;                     // a bit for each that it has taken
} KeptPartners;

// The lasting contacts between free, plain discs, which stay in their batches from tick to tick.
typedef struct {
    ContactLanes colours[KEPT_COLOURS];
    IndexList movers;            // the solver's, as they were in the last tick
    LIST(KeptPartners) partners; // for each mover, once any contact has been kept
    uint32_t count;
    uint32_t changes; // contacts that have ended and bodies that have come, since a release
    bool is_paused;   // none is added, since in the last tick most went on to the substeps
} KeptContacts;

typedef struct {
    Vec at;
    double radius, strength;
} Attractor;

struct World { // NOLINT(clang-analyzer-optin.performance.Padding): there is one for each room
    WorldDef def;
    WorldOptions options;
    double tick; // s
    Vec blow;
    const Kernels *kernels;

    uint32_t count, capacity, removed_count, corner_count;
    Body *bodies;
    TickVelocity *velocities;
    ForceTerms *terms;
    Collider *colliders;
    Spin *spins;
    BodyInputs *inputs;
    Rigid *rigids; // NULL until a mover has one
    Interner parameters;
    ContactCachePool caches;
    KeptContacts kept;
    Touches touches;
    IndexList attractors, mortals; // ids, in rising order: those with `attracts`, and a `lifetime`

    Walls walls;
    Zones zones;
    Links links;
    GeometryCounts geometry;
    IndexList
        geometry_changes; // the id that each of the latest versions changed, or 0 for the medium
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
    bool grid_is_of_poses; // since the last step, footing.c has put the movers as they stand in it
    uint32_t awake_rigid_count;
    bool is_busy;         // so many rigid bodies are awake that their contacts are speculative
    bool crowded;         // the broad phase gave up on some pairs
    PairList pairs;       // of movers whose circles overlap, on their way to a sink
    PairList sweep_pairs; // of movers, and with segments, that are left to the sweep
    LIST(Attractor) attractions;
    LIST(Stance) stances; // for each mover
    LIST(WatchedPair) watched;
    LIST(StagedContact) staged_contacts; // only if there are substeps; else they go straight in
    LIST(StagedManifold) staged_manifolds;
    PiecePairList piece_pairs;
    BoundedPieces near_pieces[2];
    PairList found, neighbours;
    IndexList strays; // the movers that were knocked far out of their circles in this tick
    IndexList struck; // the movers to which the latest impact gave new legs
    Substeps substeps;
    MeshAccounts meshes;
    double horizon;    // the end of the substep: 0 before the first, and 1 if there are none
    IndexList cached;  // movers whose contact caches are to be pruned
    IndexList lost;    // movers that have left the world, and are removed at the end of the tick
    IndexList escaped; // movers that the solver sent beyond their circles
    Solver solver;
    LIST(Impact) impacts; // a heap, earliest first
    int64_t sweep_budget;
};

// Applies a macro to every array with one item for each mover, apart from the bodies and rigids.
#define EACH_SIDE_ARRAY(DO) DO(velocities) DO(terms) DO(colliders) DO(spins) DO(inputs)

// Under gravity, the solver will most likely act again on the movers that it acted on in the last
// tick. So a throng's pairs of those are not watched, and if it does leave a mover alone, the sweep
// searches around that one.
static inline bool throng_is_unwatched(const World *world) {
    return world->is_busy && !world->links.awake.count && !vec_is_zero(world->def.medium.gravity);
}

static inline void geometry_note_change(World *world, uint32_t id) {
    enum { REMEMBERED = 4096 };

    IndexList *changes = &world->geometry_changes;
    if (changes->count == 2 * REMEMBERED) {
        memcpy(changes->items, changes->items + REMEMBERED, REMEMBERED * sizeof(uint32_t));
        changes->count = REMEMBERED;
    }
    list_push(changes, id);
    world->geometry.version++;
}

// The position of the first mover whose id is at least this, or `count`.
static inline uint32_t mover_seek(const World *world, uint32_t id) {
    // That is where it is, until a mover is removed.
    if (id - 1 < world->count && world->colliders[id - 1].id == id)
        return id - 1;
    return memory_seek_id(world->colliders, world->count, sizeof(Collider), id);
}

// The position of the mover with this id, which must be in the arrays.
static inline uint32_t mover_index(const World *world, uint32_t id) {
    uint32_t mover = mover_seek(world, id);
    assert(mover < world->count && world->colliders[mover].id == id);
    return mover;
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
static inline uint32_t bodies_add(IndexList *movers, Collider *colliders, uint32_t mover) {
    uint32_t known = colliders[mover].solver, fresh = known == 0,
             body = known | (movers->count & -fresh);
    movers->items[movers->count] = mover;
    movers->count += fresh;
    return colliders[mover].solver = body;
}

static inline uint32_t solver_add_body(World *world, uint32_t mover) {
    return bodies_add(&world->solver.movers, world->colliders, mover);
}

static inline void solver_forget_body(World *world, uint32_t mover) {
    world->colliders[mover].solver = world->colliders[mover].colours = 0;
}

// Keeps a contact in a mover's cache for this tick. Returns its slot, or NO_SLOT.
static inline uint32_t mover_cache_contact(World *world, uint32_t mover, uint32_t key) {
    world->bodies[mover].flags |= BODY_HAS_CACHE;
    return cache_keep(&world->caches, &world->colliders[mover].cache, key);
}

static inline void mover_set_omega(World *world, uint32_t mover, double omega, double leg_start) {
    // The end of the tick adds omega × tick to the angle, as if the new omega had held all along.
    // This corrects for the part of the tick that had the old one.
    Spin *spin = &world->spins[mover];
    spin->angle += (spin->omega - omega) * leg_start * world->tick;
    spin->omega = omega;
    world->bodies[mover].flags |= omega != 0 ? BODY_ROTATING : 0;
}

// Adds to the change of velocity that contacts and links have caused in this tick.
static inline void mover_add_contact(World *world, uint32_t mover, Vec change) {
    Body *body = &world->bodies[mover];
    FloatVec *contact = &world->velocities[mover].contact;
    *contact = vec_narrow(
        body->flags & BODY_HAS_CONTACT_CHANGE ? vec_add(vec_widen(*contact), change) : change);
    body->flags |= BODY_HAS_CONTACT_CHANGE;
}

static inline Pose mover_pose(const World *world, uint32_t mover, double time) {
    const Spin *spin = &world->spins[mover];
    return pose_of(body_position(&world->bodies[mover], time),
                   spin->angle + spin->omega * time * world->tick);
}

// NULL for a plain disc.
static inline Rigid *mover_rigid(const World *world, uint32_t mover) {
    return world->bodies[mover].flags & BODY_RIGID ? &world->rigids[mover] : NULL;
}

static inline Compound *mover_shape(const World *world, uint32_t mover) {
    return mover_rigid(world, mover) ? world->rigids[mover].shape : NULL;
}

// Half the thickness of its thinnest piece.
static inline double mover_extent(const World *world, uint32_t mover) {
    const Compound *shape = mover_shape(world, mover);
    return shape ? shape->extent * world->rigids[mover].scale : world->bodies[mover].radius;
}

// For a mover that has had no impact in this tick.
static inline double mover_start_omega(const World *world, uint32_t mover) {
    return world->bodies[mover].flags & BODY_RIGID ? world->rigids[mover].omega_start
                                                   : world->spins[mover].omega;
}

// A uniform disc has I = m r² / 2.
static inline double mover_inverse_inertia(const World *world, uint32_t mover) {
    const Body *body = &world->bodies[mover];
    if (body->flags & BODY_RIGID)
        return world->rigids[mover].inverse_inertia;
    return body->flags & BODY_SPINS ? 2 * body->inverse_mass / square(body->radius) : 0;
}

static inline bool pair_has_flag(const World *world, Pair pair, uint32_t flag) {
    return (world->bodies[pair.a].flags |
            world->bodies[pair.b & SEGMENT_BIT ? pair.a : pair.b].flags) &
           flag;
}
