// A world with what users know it by: names, kinds, labels and layers. It is changed through JSON
// keys, which are checked in full before anything is touched. Scene files and commands both go
// through here, so they cannot come to differ.
#pragma once

#include "base/random.h"
#include "physics/world.h"
#include "proto/wire/tile.h"
#include "server/scene/scene.h"

// It never changes, so a group of movers shares one.
typedef struct {
    uint32_t references;
    Identity identity; // owns its `data`
    Look *look;
} Profile;

typedef struct {
    uint32_t id;
    uint32_t jumps;   // teleports so far
    Profile *profile; // NULL once removed
} Mover;

typedef enum { GEOMETRY_WALL, GEOMETRY_ZONE, GEOMETRY_LINK, GEOMETRY_KIND_COUNT } GeometryKind;

typedef struct {
    Scene *scene;
    World *world;
    Layers layers;
    Random random;
    LIST(Mover) movers; // by id
    uint32_t last_id;
    uint32_t id_offset; // while the scene is built: what turns its ids into the room's
    json_t *mover_ids, *geometry_ids[GEOMETRY_KIND_COUNT]; // by name
} Stage;

// The highest ids that a room has given out.
typedef struct {
    uint32_t mover, geometry;
} LastIds;

// On failure `fault->line` is set.
Stage *stage_build(Scene *scene, LastIds last, Fault *fault);
LastIds stage_last_ids(const Stage *stage);
// With the scene's size and medium, and nothing in it.
Stage *stage_create(Scene *scene, uint32_t last_id);
void stage_destroy(Stage *stage);

// Movers. A pointer to one lasts until the next spawn.

// `fault` may be NULL.
Mover *stage_find(Stage *stage, const Ref *ref, Fault *fault);
Mover *stage_mover(Stage *stage, uint32_t id);

// Reads a new mover's keys, and those of its kind. Adds new layers to `layers`.
bool stage_read_mover(const Stage *stage, json_t *keys, MoverDef *def, Layers *layers,
                      Fault *fault);

// The value that these keys give a mover's key, by themselves or through their kind. NULL if none.
json_t *stage_key_given(const Stage *stage, json_t *keys, const char *key);

// Their ids end with `stage->last_id`. Returns how many, or 0.
uint32_t stage_spawn(Stage *stage, json_t *keys, Fault *fault);

// From the scene's `player`. It overlaps others rather than fail. Returns its id, or 0.
uint32_t stage_spawn_player(Stage *stage, uint32_t seat, uint32_t player, const char *label,
                            Fault *fault);

bool stage_set(Stage *stage, Mover *mover, json_t *keys, Fault *fault);
void stage_remove(Stage *stage, Mover *mover);

// Unlike stage_set, it does not wake the mover.
void stage_set_label(Stage *stage, Mover *mover, const char *label);

// Closes the gaps that removed movers leave in the list.
void stage_drop_removed(Stage *stage);

// For a mover that the world has removed already.
void stage_forget(Stage *stage, Mover *mover);

// Gives a mover the profile that has this Look, in place of any that it has. False if the text is
// bad.
bool stage_dress_as(Stage *stage, Mover *mover, const char *look, size_t length, double max_force);

static inline StreamMover stream_mover_of(const Mover *mover, const MoverState *state) {
    return (StreamMover){state->id,
                         quantise(state->at.x, POSITION_UNITS),
                         quantise(state->at.y, POSITION_UNITS),
                         quantise(state->velocity.x, VELOCITY_UNITS),
                         quantise(state->velocity.y, VELOCITY_UNITS),
                         state->radius,
                         mover->jumps % JUMP_MODULUS,
                         look_retain(mover->profile->look)};
}

// The record of the mover with this id, which is no earlier than `from`.
static inline const Mover *mover_catch_up(const Mover *from, uint32_t id) {
    while (from->id < id)
        from++;
    return from;
}

json_t *stage_describe(const Stage *stage, const Mover *mover);

// Geometry

extern const char *const geometry_names[GEOMETRY_KIND_COUNT];

// `which` is a name or an id. Returns 0 if there is none.
uint32_t stage_find_geometry(Stage *stage, GeometryKind kind, json_t *which, Fault *fault);

// Changes the one with this id, or adds one if it is 0. Returns the id, or 0.
uint32_t stage_put_geometry(Stage *stage, GeometryKind kind, uint32_t id, json_t *keys,
                            Fault *fault);
void stage_remove_geometry(Stage *stage, GeometryKind kind, uint32_t id);
bool stage_set_medium(Stage *stage, json_t *keys, Fault *fault);

// The next one above an id, or NULL.
const Tag *stage_geometry_after(const Stage *stage, GeometryKind kind, uint32_t id);
// Walls, zones and links draw their ids from one counter, so one cursor can pass through them all.
const Tag *stage_any_geometry_after(const Stage *stage, uint32_t after, GeometryKind *kind);
json_t *stage_describe_geometry(const Stage *stage, GeometryKind kind, const Tag *tag);

// Its name, or its id if it has none.
json_t *stage_geometry_ref(const Stage *stage, GeometryKind kind, uint32_t id);
