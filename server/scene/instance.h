// A world, with the names, kinds, labels and layers by which users know its contents. It is changed
// through JSON keys, which are checked in full before anything is touched. Scene files and commands
// both go through here, so they always behave alike.
#pragma once

#include "base/random.h"
#include "physics/world.h"
#include "proto/schema/shapes.h"
#include "proto/wire/turns.h"
#include "server/scene/scene.h"

// It never changes, so a group of movers shares one.
typedef struct {
    uint32_t references;
    Identity identity;   // owns its `moves` and `visible_to`. It has no `data`, since a tree takes
                         // far more memory than the text in the look
    uint32_t data_start; // where that begins, or 0
    Look *look;
    Look *handling; // the text of its handling_keys
} Profile;

typedef struct {
    uint32_t id;
    uint16_t teleports; // so far
    uint16_t edits;     // to what a predicting client knows of it, apart from its motion and radius
    Profile *profile;   // NULL once removed
} Mover;

typedef enum { GEOMETRY_WALL, GEOMETRY_ZONE, GEOMETRY_LINK, GEOMETRY_KIND_COUNT } GeometryKind;

typedef struct {
    Scene *scene;
    World *world;
    Layers layers;
    ShapeCache shapes;
    Random random;
    LIST(Mover) movers; // by id
    uint32_t last_id;
    uint32_t controlled; // how many movers have a control
    bool hides_movers;   // it has a `sight`, or has had a mover with `visible_to`
    uint32_t id_offset;  // while the scene is built: what turns its ids into the room's
    json_t *mover_ids, *geometry_ids[GEOMETRY_KIND_COUNT]; // by name
} SceneInstance;

// The highest ids that a room has given out.
typedef struct {
    uint32_t mover, geometry;
} LastIds;

// On failure `error->line` is set.
SceneInstance *instance_build(Scene *scene, uint32_t seed, LastIds last, Error *error);
LastIds instance_last_ids(const SceneInstance *instance);
// With the scene's size and medium, and nothing in it.
SceneInstance *instance_create(Scene *scene, uint32_t last_id);
void instance_destroy(SceneInstance *instance);

// An estimate, in bytes. It takes a time in proportion to the number of movers.
size_t instance_memory(const SceneInstance *instance);

// Asserts that the world is sound, and that the records here agree with it.
void instance_validate(const SceneInstance *instance);

// Movers. A pointer to one lasts until the next spawn.

// `error` may be NULL.
Mover *instance_find(const SceneInstance *instance, const Ref *ref, Error *error);
// Sets the error for a mover that is not there.
void instance_refuse_mover(const Ref *ref, Error *error);
Mover *instance_mover(const SceneInstance *instance, uint32_t id);

// The value that these keys give a mover's key, by themselves or through their kind. NULL if none.
json_t *instance_key_given(const SceneInstance *instance, json_t *keys, const char *key);

// Adds a mover, or a group. Their ids end with `instance->last_id`. Returns how many, or 0.
uint32_t instance_spawn(SceneInstance *instance, json_t *keys, Error *error);

// Adds a player's mover, from the scene's `player`. If there is no free place it overlaps others.
// Returns its id, or 0.
uint32_t instance_spawn_player(SceneInstance *instance, uint32_t seat, uint32_t player,
                               const char *label, Error *error);

bool instance_set(SceneInstance *instance, Mover *mover, json_t *keys, Error *error);
void instance_remove(SceneInstance *instance, Mover *mover);

// Ends the push and the torque that the world has for a mover, if it is still there.
void instance_clear_push(SceneInstance *instance, uint32_t id);

// Unlike instance_set, it does not wake the mover.
void instance_set_label(SceneInstance *instance, Mover *mover, const char *label);

// Closes the gaps that removed movers leave in the list.
void instance_drop_removed(SceneInstance *instance);

// For a mover that the world has removed already.
void instance_forget_mover(SceneInstance *instance, Mover *mover);

// A Profile as it is stored. Its `handling` may be empty.
typedef struct {
    Reader look, handling;
    double max_force;
} StoredProfile;

// Gives a mover that profile, in place of any that it has. False if its texts are bad.
bool instance_set_profile(SceneInstance *instance, Mover *mover, const StoredProfile *stored);

static inline StreamMover stream_mover_of(const Mover *mover, const MoverState *state) {
    return (StreamMover){state->id,
                         quantise(state->at.x, POSITION_UNITS),
                         quantise(state->at.y, POSITION_UNITS),
                         quantise(state->velocity.x, VELOCITY_UNITS),
                         quantise(state->velocity.y, VELOCITY_UNITS),
                         state->radius,
                         mover->teleports % TELEPORT_MODULUS,
                         look_retain(mover->profile->look)};
}

// Whether the stream must carry more of it than a StreamMover.
static inline bool mover_has_turn(const MoverState *state) {
    return state->shape || state->angle != 0 || state->omega != 0;
}

// Its shape is borrowed.
Turn stream_turn_of(const MoverState *state);

// The record of the mover with this id, which is no earlier than `from`.
static inline const Mover *mover_seek_forward(const Mover *from, uint32_t id) {
    while (from->id < id)
        from++;
    return from;
}

// A new reference to its `data`, or NULL.
json_t *profile_data(const Profile *profile);

json_t *instance_describe(const SceneInstance *instance, const Mover *mover);

// Geometry

extern const char *const geometry_names[GEOMETRY_KIND_COUNT];

// `which` is a name or an id. Returns 0 if there is none.
uint32_t instance_find_geometry(SceneInstance *instance, GeometryKind kind, json_t *which,
                                Error *error);

// Sets the error for one that is not there. Returns false.
bool instance_refuse_geometry(GeometryKind kind, json_t *which, Error *error);
// Changes the one with this id, or adds one if it is 0. Returns the id, or 0.
uint32_t instance_put_geometry(SceneInstance *instance, GeometryKind kind, uint32_t id,
                               json_t *keys, Error *error);
void instance_remove_geometry(SceneInstance *instance, GeometryKind kind, uint32_t id);
bool instance_set_medium(SceneInstance *instance, json_t *keys, Error *error);

// A copy of a wall, a zone or a link, whose points last until the geometry next changes. Where
// there is none, its id is 0.
typedef struct {
    GeometryKind kind;

    union {
        LinkDef link; // first, as the largest
        WallDef wall;
        ZoneDef zone;
        Tag tag; // each starts with one
    };
} GeometryItem;

// The next above an id. They draw their ids from one counter.
GeometryItem instance_any_geometry_after(const SceneInstance *instance, uint32_t after);
GeometryItem instance_geometry_with_id(const SceneInstance *instance, uint32_t id);
json_t *instance_describe_geometry(const SceneInstance *instance, const GeometryItem *item);

// Its name, or its id if it has none.
json_t *instance_geometry_ref(const SceneInstance *instance, GeometryKind kind, uint32_t id);
