// The physics: a fixed-step world of rigid bodies. It does no I/O and reads no clock, and the same
// calls give the same bits on every machine. Callers check values against limits.h first, and pass
// only ids that exist.
#pragma once

#include "base/memory.h"
#include "physics/defs.h"

typedef struct World World;

typedef struct {
    bool portable;  // leave AVX2 unused: the same results, more slowly
    bool sleepless; // simulate movers at rest too
} WorldOptions;

World *world_create(const WorldDef *def, WorldOptions options);
void world_destroy(World *world);
// Returns false if it changed nothing, since every mover slept through it.
bool world_step(World *world);

// Asserts everything that must hold between ticks. It takes about as long as a step.
void world_validate(const World *world);

// An estimate, in bytes.
size_t world_memory(const World *world);

const WorldDef *world_def(const World *world);
void world_set_medium(World *world, const Medium *medium);

// A force on every mover, on top of the medium's wind.
void world_set_blow(World *world, Vec force);

// "avx2" or "scalar".
const char *world_kernel_name(const World *world);

typedef void DigestSink(void *context, const void *bytes, size_t length);

// Gives all that is physical (movers, medium and geometry) to a hash function, a piece at a time.
// The bytes are the same on every machine. A mover counts by its place among the others, so that
// equal worlds agree whatever their ids; but with `by_id`, as before format 3, by its id.
void world_digest(const World *world, bool by_id, DigestSink *sink, void *context);

// Movers

// `id` must be above every earlier one, and below 2³¹.
void world_add_mover(World *world, uint32_t id, const BodyDef *def);
void world_get_mover(const World *world, uint32_t id, BodyDef *def);
void world_set_mover(World *world, uint32_t id, const BodyDef *def);

// Its links go with it.
void world_remove_mover(World *world, uint32_t id);

// Removes them all, and the links. Their ids may then be used again.
void world_clear_movers(World *world);

uint32_t world_mover_count(const World *world);
uint32_t world_awake_count(const World *world);
uint32_t world_corner_count(const World *world);
uint32_t world_kept_count(const World *world); // of contacts that the next tick need not find

// The ids of those that attract, in rising order.
const IndexList *world_attractors(const World *world);

typedef struct {
    uint32_t id;
    float radius;
    Vec at, velocity;
    double angle, omega;
    Compound *shape; // borrowed
} MoverState;

// Visits movers in the order of their ids. Start `cursor` at 0.
bool world_next_mover(const World *world, uint32_t *cursor, MoverState *state);

// Returns false if there is none with this id.
bool world_find_mover(const World *world, uint32_t id, MoverState *state);

// The force and the torque that clients hold on a mover, until each is set again.
void world_set_push(World *world, uint32_t id, Vec force);
void world_set_torque(World *world, uint32_t id, double torque);

// What decided a mover's motion in the last tick, besides its size and its velocity.
typedef struct {
    bool spin, fixed, sensor;
    double mass, bounce, friction, damping;
    double floor; // m/s²
    Vec accel;    // from gravity, wind and pushes
} MoverDynamics;

MoverDynamics world_dynamics(const World *world, uint32_t id);

// The last tick's mean forces, and their torques about the mover's centre.
void world_forces(const World *world, uint32_t id, Vec forces[CAUSE_COUNT]);
void world_torques(const World *world, uint32_t id, double torques[CAUSE_COUNT]);

// Geometry. `put` adds a copy of a definition whose id is 0, or replaces the one with its id, and
// returns the id. `after` returns the next definition above an id, or NULL; it lasts until the
// geometry next changes.

uint32_t world_put_wall(World *world, const WallDef *def);
void world_remove_wall(World *world, uint32_t id);
const WallDef *world_wall_after(const World *world, uint32_t id);

uint32_t world_put_zone(World *world, const ZoneDef *def);
void world_remove_zone(World *world, uint32_t id);
const ZoneDef *world_zone_after(const World *world, uint32_t id);

uint32_t world_put_link(World *world, const LinkDef *def);
void world_remove_link(World *world, uint32_t id);
LinkDef world_link_after(const World *world, uint32_t id); // a copy, whose id is 0 for none

#define EACH_LINK(link, world)                                                                     \
    for (LinkDef link = world_link_after(world, 0); link.tag.id;                                   \
         link = world_link_after(world, link.tag.id))

typedef struct {
    double position, speed; // its length, or how far a joint has turned or slid
    Vec force;              // the last tick's mean, on `a`
    double torque;          // the same, of a joint, besides the moment of that force
    Vec at[2];              // where the force acts on `a`, and its opposite on `b`
} LinkState;

LinkState world_link_state(const World *world, uint32_t id);

// A link that broke in the last tick.
const LinkDef *world_broken_link(const World *world, uint32_t id);

typedef struct {
    uint32_t wall_segments, zones, zone_segments, links;
    uint32_t version; // rises with each change to the medium or the geometry
} GeometryCounts;

GeometryCounts world_geometry(const World *world);

// Sets `ids` to those of the walls, zones and links that the latest so many versions added, changed
// or removed, in rising order. Returns false if that is further back than it remembers.
bool world_geometry_changes(const World *world, uint32_t versions, IndexList *ids);

// Reports

typedef enum { OBJECT_MOVER, OBJECT_WALL, OBJECT_EDGE, OBJECT_ZONE, OBJECT_LINK } ObjectKind;

typedef enum { EDGE_LEFT, EDGE_RIGHT, EDGE_BOTTOM, EDGE_TOP, EDGE_COUNT } Edge;

typedef struct {
    ObjectKind kind;
    uint32_t id; // or an Edge
} ObjectRef;

typedef enum {
    REPORT_CONTACT,
    REPORT_SEPARATE, // the world makes none: see world_list_touching
    REPORT_ENTER,
    REPORT_EXIT,
    REPORT_LOST,
    REPORT_EXPIRED,
    REPORT_BREAK
} ReportKind;

static inline bool report_removes_mover(ReportKind kind) {
    return kind == REPORT_LOST || kind == REPORT_EXPIRED;
}

typedef struct {
    ReportKind kind;
    uint32_t mover;
    ObjectRef other;
    Vec at;
    Vec normal;     // of a contact: from the mover towards the other
    double impulse; // of a contact, in N·s along the normal; of a break, the force in N
    float radius;   // of a mover that has gone
} Report;

typedef LIST(Report) ReportList;

// What has happened since the caller last emptied this list. What was lost, expired or broke is
// already removed.
ReportList *world_reports(World *world);

// Contacts are many, so they are reported only on request. This never changes the motion.
void world_report_contacts(World *world, bool wanted);

// Queries

// Something that a mover rests on or presses against.
typedef struct {
    ObjectRef other;
    Vec at;
    Vec normal; // from the mover towards the other
    Vec force;  // on the mover
} Contact;

typedef LIST(Contact) ContactList;

// Appends those of the last tick.
void world_contacts(World *world, uint32_t id, ContactList *contacts);

// A mover and what it touches, as the report of their contact names them.
typedef struct {
    uint32_t mover;
    ObjectRef other;
} TouchingPair;

typedef LIST(TouchingPair) TouchingPairs;

// Appends the pairs whose contact has begun and not ended. One may come several times.
void world_list_touching(World *world, TouchingPairs *pairs);

typedef struct {
    uint32_t id;
    Vec at;
    double angle;
} PastPose;

typedef LIST(PastPose) PastPoses; // by id

// Which things a query sees.
typedef struct {
    uint32_t hits;         // their layers
    IndexList ignored;     // movers' ids, in rising order
    const PastPoses *past; // if not NULL, it sees only these movers, and in these poses
} QueryFilter;

typedef struct {
    ObjectRef object;
    Vec at, normal;
    double distance;
} RayHit;

// The first mover, wall or edge that a disc meets on the way. Its radius may be 0. A mover that it
// starts in is passed over.
bool world_cast_ray(World *world, Vec from, Vec to, double radius, const QueryFilter *filter,
                    RayHit *hit);

// Appends the ids above `after` of the movers whose centres are inside, or that overlap the shape
// at all, in rising order. It stops at `limit` ids, or after a few milliseconds' work, and returns
// the `after` to go on from; else 0.
uint32_t world_movers_inside(const World *world, const Shape *shape, bool touching,
                             const QueryFilter *filter, uint32_t after, uint32_t limit,
                             IndexList *ids);

// Whether a disc would overlap no mover.
bool world_clear_of_movers(const World *world, Vec at, double radius);

// Whether a disc would be clear of the walls that it collides with.
bool world_clear_of_walls(World *world, Vec at, double radius, Filter filter);
