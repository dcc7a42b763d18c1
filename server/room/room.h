// One running scene, with its players. Commands and ticks go in; replies, events and log lines come
// out. A room touches no socket and no file, and shares nothing that changes with any other room.
//
// The rest of its interface is in players.h, users.h, knowledge.h, output.h, hooks.h, driver.h,
// journal.h and checkpoint.h.
#pragma once

#include "base/clock.h"
#include "proto/schema/command.h"
#include "server/room/grant.h"
#include "server/room/setup.h"
#include "server/scene/instance.h"

typedef struct Room Room;

typedef struct {
    Clock clock; // read only when the room starts, and to hold its rules to their budget
    bool paused;
    bool shows_errors; // to every player, and not to admins alone
} RoomOptions;

// On failure `error->line` is set. The room has no rules until it is given some.
Room *room_create(const char *name, Scene *scene, const RoomSetup *setup, RoomOptions options,
                  Error *error);
void room_destroy(Room *room);

typedef enum { ACTOR_JOURNAL, ACTOR_RULES, ACTOR_CONNECTION, ACTOR_PLAYER } ActorKind;

// 128 random bits in hexadecimal. In a cluster, 64 more say which room it is for.
enum { SECRET_DIGITS = 32, TAG_DIGITS = 16 };

typedef char ResumeSecret[SECRET_DIGITS + TAG_DIGITS + 1];

// What the host knows of someone who joins.
typedef struct {
    ResumeSecret secret; // what a new player will resume with
    User user;
    json_t *profile; // NULL for an empty one
} Applicant;

// Who gives a command.
typedef struct {
    ActorKind kind;
    uint32_t player;     // for ACTOR_PLAYER, and otherwise 0
    uint64_t connection; // for ACTOR_CONNECTION: 60 bits, of which the low 32 are its id
    bool admin;
    Micros now;
    const Applicant *applicant; // for a join
} Actor;

// Runs a command that concerns this room alone. The caller has checked the actor's right to the op.
// Results are added to `reply`, which may be NULL for a push, a pull, a blow, an input or a reset.
// A join gives `player`.
bool room_execute(Room *room, const Actor *actor, const Command *command, json_t *reply,
                  Error *error);

void room_tick(Room *room, Micros now);

// The tick before which an input that names this one, or UNSET, takes effect.
uint64_t room_input_tick(const Room *room, double tick);

// Lets the rules answer the events that commands have caused. Call it after each command.
void room_run_rules(Room *room, Micros now);

// Unseats silent players, and frees the events that everyone has. Call it a few times a second,
// whether or not the room is paused.
void room_expire(Room *room, Micros now);

// The host could not listen for this long, so the time does not count as the players' silence.
void room_excuse_silence(Room *room, Micros duration);

// An estimate of the bytes that it holds, with its rules.
size_t room_memory(const Room *room);

// New movers, geometry and players are taken from it, or refused with `full`. NULL: no limit.
void room_set_grant(Room *room, MemoryGrant *grant);

// Takes a new version of the room's scene. The world is rebuilt if the text of its level differs.
// The running rules are left for the caller to replace.
bool room_take_scene(Room *room, Scene *scene, Error *error);

// Keeps a new version for the room's next reset. In a match, one by the rules does not count.
void room_offer_scene(Room *room, Scene *scene);
// That, or else the one that it runs.
Scene *room_newest_scene(const Room *room);

// A connection's forces without a time limit end once it has been silent for a second. This tells
// the room when it was last heard, and returns whether it holds any force here.
bool room_hear_connection(Room *room, uint64_t connection, Micros heard);

// Asserts everything that must hold between commands and ticks, in the world too.
void room_validate(const Room *room);

// Reading. Pointers last until the room next changes.

typedef struct {
    const char *name;
    uint64_t tick;
    uint32_t rate, epoch;
    uint32_t speed; // in hundredths
    bool paused, locked;
    uint32_t seated, members; // players; players and spectators
    uint32_t last_player;
    uint64_t last_event;

    // Each of these rises when what it stands for may have changed.
    uint64_t movers_version;
    uint32_t geometry_version, state_version, roster_version;
} RoomStatus;

RoomStatus room_status(const Room *room);
bool room_is_paused(const Room *room);

const char *room_name(const Room *room);
// The one that it was opened with. The instance has that of its level.
Scene *room_scene(const Room *room);
const RoomSetup *room_setup(const Room *room);
uint32_t room_seed(const Room *room);
const SceneInstance *room_instance(const Room *room);

// As world_geometry_changes, since this one of the room's versions.
bool room_geometry_changes(const Room *room, uint32_t since, IndexList *ids);

// The shared state, to borrow.
json_t *room_state(const Room *room);

// The world's hash, which is worked out again only after a change.
uint64_t room_hash(Room *room);
