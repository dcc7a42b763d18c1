// The keys of movers, geometry and scenes. Each stands once, in keys.c, and serves scene
// files, `spawn`, `set`, `get`, `geometry`, Lua and the clients alike.
#pragma once

#include "proto/schema/controls.h"
#include "proto/schema/matches.h"

// A picture's path, within the folder of --www.
typedef char PicturePath[128];

// The part of a mover that physics does not need.
typedef struct {
    Name name, kind, label;
    uint32_t color;
    json_t *data;
    uint32_t owner; // a player, or 0
    bool shared;
    double max_force; // UNSET: none
    Control control;
    json_t *moves;
    bool predict;
    json_t *visible_to; // NULL: everyone
    PicturePath sprite;
} Identity;

typedef struct {
    Identity identity;
    BodyDef body;  // `at` is UNSET until given
    json_t *shape; // as it was given; borrowed
    // A group
    uint32_t count;
    Box area; // UNSET until given
    double speed;
    double mass_high, radius_high; // UNSET: all alike
} MoverDef;

MoverDef mover_defaults(void);

// The keys that make up a mover's look, which every client is sent and a checkpoint stores. The
// list ends with NULL.
extern const char *const look_keys[];

// The other keys of an Identity that a checkpoint stores as JSON.
extern const char *const handling_keys[];

// A link as users write it, with its ends by name.
typedef struct {
    LinkDef link;
    Ref a;
    json_t *b;    // a mover, or a point
    Vec at, axis; // a joint's, in the world; UNSET until given
} LinkSpec;

#define LINK_SPEC_DEFAULTS                                                                         \
    { .link = LINK_DEFAULTS, .at.x = UNSET, .axis.x = UNSET }

extern const char *const link_type_names[];

typedef struct {
    WorldDef world;
    double snapshot_rate;
    uint32_t seed, max_players;
    double grace, max_blow, rewind;
    char rules[1024];
    json_t *kinds, *movers, *walls, *zones, *links, *player; // borrowed; NULL if absent
    json_t *levels;                                          // the same
    MatchesDef matches;
    double sight; // UNSET: no limit
    bool spectators_see;

    // For viewers
    char about[256];
    double follow;
    json_t *actions;
    bool aim;
    PicturePath background;
    Name board;
} SceneDef;

#define SCENE_DEFAULTS                                                                             \
    {                                                                                              \
        .world = WORLD_DEFAULTS, .snapshot_rate = 30, .seed = 1, .max_players = 2000, .grace = 60, \
        .sight = UNSET                                                                             \
    }

extern const Schema mover_schema;  // MoverDef
extern const Schema wall_schema;   // WallDef
extern const Schema zone_schema;   // ZoneDef
extern const Schema link_schema;   // LinkSpec
extern const Schema medium_schema; // Medium
extern const Schema world_schema;  // WorldDef
extern const Schema scene_schema;  // SceneDef
extern const Schema query_schema;  // Query

typedef struct {
    Shape shape;
    json_t *ray, *ignore;
    uint32_t hits;
    double radius;
    bool touching;
} Query;

extern const char *const cause_names[CAUSE_COUNT];

// Refuses an object that gives more than one of box, circle, points and arc.
bool shape_is_given_once(json_t *object, Error *error);
