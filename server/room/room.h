// One running scene, with its players. Only commands and ticks change it. It touches no socket, and
// reads a clock only to hold its rules to their budget.
#pragma once

#include "base/token_bucket.h"
#include "server/room/events.h"
#include "server/room/holds.h"

// 128 random bits in hexadecimal.
typedef char ResumeSecret[33];

typedef struct {
    uint32_t id;
    uint32_t seat;  // NO_SEAT for a spectator
    uint32_t mover; // their own, or 0
    Presence *presence;
    ResumeSecret secret;
    uint32_t connection; // the host's name for where it is reached
    Listener listener;
    uint64_t events_acked;
    bool has_acked;
    bool is_away;     // seated, but silent or without a socket
    TokenBucket talk; // for chat and rename, which reach everyone
} Player;

typedef enum { LEAVE_LEFT, LEAVE_TIMEOUT, LEAVE_EVICTED } LeaveReason;

extern const char *const leave_reason_names[];

typedef struct {
    Player player;       // as it was, without its presence
    uint64_t last_event; // before its own `leave`
    LeaveReason reason;
    Name name;
} Departure;

typedef struct {
    Name name;
    double due, every; // ticks, with their fractions; `every` is 0 for one that fires once
    json_t *data;
} Timer;

typedef enum { LOG_INFO, LOG_WARNING } LogLevel;

typedef struct {
    LogLevel level;
    char text[ERROR_MESSAGE_BYTES];
} Note;

typedef enum { JOURNAL_DATA, JOURNAL_RECORDING, JOURNAL_KIND_COUNT } JournalKind;

typedef struct {
    bool is_on;
    uint64_t tick;  // of the last entry
    Buffer entries; // for the host to store, and to empty
} Journal;

typedef struct Rules Rules;
typedef struct Recorder Recorder;
typedef struct Replay Replay;

enum { PLAYERS_A_PAGE = 1000 };

typedef struct Room {
    Name name;
    SceneInstance *instance;
    uint64_t tick;
    uint32_t epoch;
    bool time_jumped; // for the host to begin an epoch, and to clear
    uint32_t speed;   // in hundredths; other than 100 in a replay alone
    bool paused;
    Micros live_since;
    uint64_t revision; // rises whenever a mover may have changed
    uint32_t geometry_base;
    uint64_t hash, hashed_revision;
    uint32_t last_ticked_id; // the movers above this have not been through a tick
    SceneInstance *preview;  // the instance a tick ahead, for the forces on those; or NULL
    uint64_t previewed_revision;

    Holds holds;

    LIST(Player) players; // by id
    LIST(bool) seats_taken;
    uint32_t last_player, seated;
    uint32_t roster_version;    // rises when a player joins, leaves or is renamed
    LIST(Departure) departures; // for the host to tell them, and to empty

    Events events;
    uint32_t events_wanted; // by any player
    json_t *state;
    uint32_t state_version;
    Buffer state_text;

    LIST(Timer) timers; // in the order in which they were set
    Rules *rules;       // NULL if it has none
    Clock clock;
    bool has_integer_keys; // its rules have sent a table with some: see LuaKeys
    bool shows_errors;     // to every player, and not to admins alone
    char *last_error;      // since the scene or the rules were last loaded, or NULL
    uint64_t rule_errors;  // for the host to count, and to clear
    LIST(Note) notes;      // for the host to log, and to empty
    Journal journals[JOURNAL_KIND_COUNT];
    Buffer entry;       // the one being written
    Recorder *recorder; // NULL unless it is being recorded
    Replay *replay;     // NULL unless it plays a recording
} Room;

// Who gives a command.
typedef struct {
    Presence *presence;
    bool admin;
    Micros now;
} Actor;

// On failure `error->line` is set. It has no rules until they are started.
Room *room_create(const char *name, Scene *scene, Clock clock, Error *error);
// Takes over the instance.
Room *room_around(const char *name, SceneInstance *instance, Clock clock);
void room_destroy(Room *room);

// Runs any command that concerns this room alone, once its giver's right to the op is settled.
// Adds its results to `reply`, which may be NULL for a push, a pull or a blow.
bool room_execute(Room *room, const Actor *actor, const Command *command, json_t *reply,
                  Error *error);

// Whether room_execute takes this op.
bool room_runs(Op op);

void room_tick(Room *room, Micros now);

// The part of a tick that a journal leaves to be done again: no force lapses, and no rules run.
void room_advance(Room *room);

// Loads the rules of the room's scene, in place of any that it has. `reason` is for on_start.
bool room_start_rules(Room *room, const char *reason, Error *error);

// Lets the rules answer what has happened since the last tick. Call it after every change.
void room_settle(Room *room, Micros now);

// Housekeeping for a few times a second, paused or not.
void room_tidy(Room *room, Micros now);

// Rebuilds the world from a scene, its own or a new one. The players stay.
bool room_rebuild(Room *room, Scene *scene, LastIds last, Error *error);

void room_replace_instance(Room *room, SceneInstance *instance);

// Takes the reference to `state`. It is refused unless it is an object within the limit.
bool room_replace_state(Room *room, json_t *state, Error *error);

// Rebuilds the world only if the scene differs from the room's in more than its rules.
bool room_take_scene(Room *room, Scene *scene, LastIds last, Error *error);

static inline uint32_t room_rate(const Room *room) {
    return world_def(room->instance->world)->rate;
}

static inline uint32_t room_geometry_version(const Room *room) {
    return room->geometry_base + world_geometry(room->instance->world).version;
}

uint64_t room_hash(Room *room);

// Takes the reference to `fields`.
void room_emit(Room *room, EventKind kind, uint32_t audience, json_t *fields);

void room_announce_start(Room *room, const char *reason);

void room_note(Room *room, LogLevel level, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// To the admins in the room. room_report_error tells the log too.
void room_announce_error(Room *room, const char *message);
void room_report_error(Room *room, const char *message);

// After a save that loaded: gives the all-clear, if there was an error. Returns whether there was.
bool room_clear_error(Room *room);

// Players. A pointer to one lasts until the next join or leave.

Player *room_player(const Room *room, uint32_t id);

// 0 if it is gone, or no longer theirs.
uint32_t room_own_mover(Room *room, const Player *player);

#define NO_SUCH_SEAT "no seat in this room has that secret; it may have timed out, so join afresh"

// Seats a new player under `secret`, or finds the one that the command resumes.
Player *room_join(Room *room, const Actor *actor, const Command *command, const char *secret,
                  Error *error);
Player *room_find_resumed(const Room *room, const char *secret);

// Puts one on the roster, and in its seat.
void room_admit(Room *room, Player player);

// Each tells everyone, if it is news. A spectator is never away.
void room_set_away(Room *room, Player *player, bool is_away);
void room_rename(Room *room, Player *player, const char *name);

// Ends the forces without a time limit whose clients were last heard before then.
void room_lapse_forces(Room *room, Micros silent_before);
// Ends the forces that a player holds without a time limit.
void room_let_go(Room *room, const Player *player);
void room_leave(Room *room, uint32_t id, LeaveReason reason);
