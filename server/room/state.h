// The data of a Room. Only this folder's files include it.
#pragma once

#include "server/room/driver.h"
#include "server/room/history.h"
#include "server/room/holds.h"
#include "server/room/hooks.h"
#include "server/room/journal.h"
#include "server/room/output.h"
#include "server/room/sight_grid.h"

// A mover that a player owns, from which that player and its team see.
typedef struct {
    uint32_t id;
    uint32_t owner; // a position among the room's players
    Vec at;
} Eye;

typedef LIST(Eye) Eyes;

typedef struct KnownGeometry KnownGeometry;

typedef struct {
    uint32_t id;
    uint32_t seat;  // NO_SEAT for a spectator
    uint32_t mover; // the last that was their own, or 0
    ClientIdentity *identity;
    ResumeSecret secret;
    User user; // empty for one from format 1 or 2
    Name team;
    json_t *profile;
    Listener listener;
    uint64_t events_acked, events_sent;
    bool has_acked;
    bool is_away;      // seated, but silent or without a socket
    bool is_recovered; // and has had no connection since
    TokenBucket talk;  // for chat and rename, which reach everyone
    TokenBucket says;  // for those that reach everyone, as they do without rules

    uint32_t buttons;         // a bit for each of the scene's actions
    uint32_t stale_buttons;   // those that have been down since a scene with other actions
    uint32_t resumed_buttons; // those that may be down when it comes back
    bool has_aim;
    Vec aim;
    Viewpoint viewpoint;
    uint64_t ready[MAX_ACTIONS]; // the tick from which each action's move may be made again
    uint32_t deferred_count;
    Micros time_taken; // by the rules, for inputs that waited; the host has yet to charge it

    // In a room that has secrets
    Events *events;         // NULL until its first own event
    TouchingPairs contacts; // in order: those whose beginning it was told of, and not yet the end
    uint32_t state_version;
    Eyes eyes;
    uint64_t eyes_version;   // of the movers
    KnownGeometry *geometry; // NULL until it is first needed
} Player;

// A player's push, pull, blow or input that waits for its tick.
typedef struct {
    uint64_t tick;
    uint32_t player;
    Op op;
    Ref mover;
    Vec force, to, point;
    double torque, seconds;
    ButtonInput input; // owns its `predicted`
} Deferred;

typedef struct {
    Name name;
    double due, every; // in ticks, with their fractions; `every` is 0 for one that fires once
    json_t *data;
    size_t memory; // that its data takes
} Timer;

typedef struct {
    Name name;
    Scene *level;
    Buffer bytes; // as in a journal
    json_t *private_state;
    Random dice;
    size_t memory;
} Save;

struct Room {
    Name name;
    Scene *scene; // that it was opened with
    RoomSetup setup;
    Scene *next_scene; // a newer version of it, which a reset takes; or NULL
    Random dice;       // the rules'
    bool paused, locked, shows_errors;
    bool has_integer_keys, has_own_events, accounts_are_behind;
    bool time_jumped; // so an epoch is due
    uint32_t epoch, speed;
    uint64_t tick;
    Clock clock;
    Micros live_since; // when it was opened or last resumed

    SceneInstance *instance;
    uint64_t movers_version;
    uint32_t geometry_base;  // added to the world's version, which a rebuild starts again
    uint32_t first_geometry; // the version with which this instance came; changes count from there
    uint32_t last_ticked_id; // the movers above this have not been through a tick
    uint64_t hash, hashed_version;
    SceneInstance *preview; // a copy that is a tick ahead, for the forces on those movers; or NULL
    uint64_t previewed_version;

    LIST(Save) saves;
    TouchingPairs touching; // after the last tick, in order
    bool knows_touching, players_know_touching;

    History history;
    // Each of these is made when it is needed, for one version of the movers.
    Eyes owned;
    SightGrid grid;
    uint64_t owned_version, grid_version;

    LIST(Deferred) deferred; // by tick, and then by arrival
    Holds holds;
    ClientIdentities guests; // the connections and the rules that hold forces, by key

    LIST(Player) players; // by id
    LIST(bool) seats_taken;
    uint32_t last_player, seated, roster_version;
    uint32_t events_wanted;           // by any player
    uint32_t events_muted;            // of those, the kinds that no reader keeps up with
    Micros kept_up[EVENT_KIND_COUNT]; // when one last did
    Events events;
    Buffer event_text; // scratch

    json_t *state;
    Buffer state_text;
    uint32_t state_version;
    json_t *private_state;
    size_t private_bytes;
    Buffer merged_state_text; // scratch
    LIST(Timer) timers;       // in the order in which they were set

    RoomDriver driver;
    const char *rules_due;  // the reason for which the host must start the rules afresh, or NULL
    RoomRules *rules;       // may be NULL
    RoomObserver *observer; // may be NULL
    EventTap *tap;          // may be NULL
    LIST(Journal *) journals;
    Buffer entry; // the body of the journal entry that is being written

    RoomOutput output;
    TokenBucket account_requests;
    json_t *unknown_kinds; // has those that were warned of since the rules were loaded
    json_t *unstored;      // counts of the rules' changes to profiles, by user and key
    MemoryGrant *grant;    // or NULL
    char *last_error;
};

static inline uint32_t room_rate(const Room *room) {
    return world_def(room->instance->world)->rate;
}

static inline uint32_t room_geometry_version(const Room *room) {
    return room->geometry_base + world_geometry(room->instance->world).version;
}

static inline uint32_t room_events_made(const Room *room) {
    return room->events_wanted & ~room->events_muted;
}

// The tick is part of the seed, so that rules do not draw the same numbers again after a restart.
static inline void room_seed_dice(Room *room, uint64_t tick) {
    room->dice.state = random_next(&(Random){~(uint64_t)room_seed(room) ^ tick << 32});
}

// Whether anyone would take an event of this kind, which is worth knowing before describing one.
static inline bool room_wants(const Room *room, EventKind kind) {
    uint32_t kinds = room_events_made(room) | (room->rules ? room->rules->event_kinds : 0) |
                     (room->observer ? room->observer->event_kinds : 0) |
                     (room->tap ? room->tap->kinds : 0);
    return kinds >> kind & 1;
}
