// The one kind of command. JSON, binary inputs and Lua all become this, and only this changes a
// room.
#pragma once

#include "proto/schema/fields.h"

enum {
    PROTOCOL_VERSION = 1,
    MAX_SECRET_BYTES = 256,
    MAX_REF_BYTES = 128,
    MAX_SAY_BYTES = 4096,
    MAX_CHAT_BYTES = 1024,
    MAX_USER_BYTES = 128,
    MAX_BOARD_ROWS = 100,
    REMEMBERED_CHANGES = 64, // how many of a client's latest changes are known if repeated
    MAX_STATE_BYTES = 64 * 1024
};

#define MAX_TALLY 1e15

// Ops are sent and stored by name, so their order is only that of the help.
typedef enum {
    OP_HELLO,
    OP_GET,
    OP_GEOMETRY,
    OP_PLAYERS,
    OP_PUSHES,
    OP_QUERY,
    OP_ROOMS,
    OP_NODES,
    OP_STATS,
    OP_BOARD,
    OP_PUSH,
    OP_PULL,
    OP_BLOW,
    OP_INPUT,
    OP_JOIN,
    OP_ACK,
    OP_VIEW,
    OP_SAY,
    OP_CHAT,
    OP_RENAME,
    OP_LEAVE,
    OP_SPAWN,
    OP_REMOVE,
    OP_SET,
    OP_IMPULSE,
    OP_RELEASE,
    OP_TELL,
    OP_STATE,
    OP_TIMER,
    OP_PAUSE,
    OP_RESUME,
    OP_STEP,
    OP_RESET,
    OP_SAVE,
    OP_RESTORE,
    OP_RELOAD,
    OP_OPEN,
    OP_CLOSE,
    OP_DRAIN,
    OP_EVICT,
    OP_LOCK,
    OP_UNLOCK,
    OP_TEAM,
    OP_PROFILE,
    OP_TALLY,
    OP_BAN,
    OP_UNBAN,
    OP_SEEK,
    OP_SPEED,
    OP_COUNT,
} Op;

enum {
    OP_ADMIN = 1 << 0,     // needs the admin right
    OP_CHANGES = 1 << 1,   // changes something, so a repeat of it is answered and not run again
    OP_OPEN_KEYS = 1 << 2, // takes the keys of a mover, of geometry or of a query as well
    OP_STREAMED = 1 << 3,  // is about a joined connection, so it is no use as a one-shot command
    OP_ACCOUNT = 1 << 4,   // is about a user, and not about a room
};

typedef struct {
    const char *name;
    // Its own fields, separated by spaces, with `?` after the optional ones. The command line takes
    // its bare words in this order.
    const char *fields;
    unsigned flags;
    const char *summary;
    const char *example; // the arguments of `jostle NAME`
} OpInfo;

extern const OpInfo op_table[OP_COUNT];

typedef enum { ROLE_PLAYER, ROLE_SPECTATOR } Role;

typedef enum { FORMAT_JSON, FORMAT_BINARY } Format;

// Checkpoints hold these as bits, so a new one goes at the end.
typedef enum {
    EVENT_JOIN,
    EVENT_LEAVE,
    EVENT_ENTER,
    EVENT_EXIT,
    EVENT_LOST,
    EVENT_MESSAGE,
    EVENT_CONTACT,
    EVENT_START,
    EVENT_TIMER,
    EVENT_ERROR,
    EVENT_CHAT,
    EVENT_RENAME,
    EVENT_AWAY,
    EVENT_BACK,
    EVENT_MENDED,
    EVENT_EXPIRED,
    EVENT_BREAK,
    EVENT_INPUT,
    EVENT_TEAM,
    EVENT_SEPARATE,
    EVENT_KIND_COUNT
} EventKind;

#define DEFAULT_EVENTS                                                                             \
    (((1U << EVENT_KIND_COUNT) - 1) &                                                              \
     ~(1U << EVENT_CONTACT | 1U << EVENT_SEPARATE | 1U << EVENT_INPUT))

extern const char *const event_names[EVENT_KIND_COUNT + 1];
extern const char *const role_names[];

// The part of the world that a client's snapshots cover: all of it, a box, or around a mover.
typedef struct {
    Box box; // UNSET: none
    Ref follow;
    double radius;
} View;

#define VIEW_EVERYTHING                                                                            \
    { .box.low.x = UNSET, .radius = UNSET }

typedef char Secret[MAX_SECRET_BYTES + 1];
typedef char User[MAX_USER_BYTES + 1];

// What the op `input` holds. Its times are ticks, with their fractions.
typedef struct {
    uint32_t buttons; // a bit for each of the scene's actions
    Vec aim;          // UNSET: none
    double seen;      // UNSET: the present

    // Only a binary input has the rest.
    uint32_t held; // the buttons that were down in the one before, and so are no new press

    // The movers that the screen showed at `ahead`, and not at `seen`.
    double ahead;
    IndexList predicted; // borrowed
} ButtonInput;

// JSON members are borrowed from the message, apart from `keys`. The long texts, which few commands
// have, are its own or else "".
typedef struct {
    json_t *message; // NULL for one that was never JSON
    Op op;
    Name room, as;
    const char *token, *password;
    json_t *ref;

    Ref mover, player;
    Vec force, impulse;
    Vec point; // where it acts, in the mover's own frame
    double torque;
    Vec to;              // UNSET: let go
    double seconds;      // UNSET: until replaced
    double delay, every; // UNSET: not given
    double tick;         // UNSET: not given
    double speed;
    ButtonInput input;
    json_t *buttons; // their names, which stand for more of `input.buttons`
    uint32_t after, ticks, n;
    json_t *before, *movers; // of a step: commands, and names or ids
    uint32_t stride;         // its `every`, or 0
    double since;            // UNSET: not given
    json_t *data, *wall, *zone, *link;
    Name key, scene, team; // `key` is also a board's name
    Ref audience;          // of a private value: a player, a team or "rules"
    User user;
    double add;
    uint32_t limit;
    double seed; // UNSET: not given
    json_t *params;
    const char *text;
    bool clear, histogram;

    Name name;
    Role role;
    Format format;
    bool forecast, shapes;
    double rate; // UNSET: the scene's
    View view;
    uint32_t events;
    const char *resume;
    bool is_private;
    Name code;
    json_t *identity;

    json_t *keys; // with OP_OPEN_KEYS: the members that are not the op's own
} Command;

Command command_defaults(Op op);

// Fills in `ref` even on failure. Call command_free afterwards either way.
bool command_parse(json_t *message, Command *command, Error *error);
void command_free(Command *command);

// OP_COUNT if there is none.
Op op_named(const char *name);

// Walks OpInfo.fields. Returns NULL after the last.
const Field *op_next_field(Op op, const char **cursor, bool *optional);
