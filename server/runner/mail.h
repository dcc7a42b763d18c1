// What goes into a room and comes out of it. The service fills in a RoomTurn, a thread runs the
// room with it, and the service reads what the room has left there. Nothing else passes between the
// two.
#pragma once

#include "base/log.h"
#include "server/accounts/request.h"
#include "server/room/bounds.h"
#include "server/room/checkpoint.h"
#include "server/stream/stream.h"

#define HAS_A_SEAT "this connection has a seat already; leave it first"

// A command for a room, and how it ended.
typedef struct {
    Command command;
    Route route;
    bool is_admin;
    Applicant applicant; // for a join. For an op on a user, the room fills in that of the player
    Name name;           // and the player's name
    char *identity;      // a new guest's token, or NULL
    json_t *nodes;       // for a join in a cluster: daemons to fall back on

    bool is_ok;
    Buffer reply; // if it is
    Error error;  // if not
} Errand;

// A scene's file has been saved.
typedef struct {
    Scene *saved; // a reference, or NULL if it did not load
    bool is_rules_alone;
    bool is_for_later; // the room only keeps it for its next reset
    Error error;
} Reload;

typedef enum {
    LETTER_COMMAND,
    LETTER_INPUT,
    LETTER_ACK,
    LETTER_HEARD,    // the connection has sent something that is not for the room, or not yet
    LETTER_WELCOMED, // its join has been answered, so its stream may begin
    LETTER_GONE,     // it has closed
    LETTER_RELOAD,
    LETTER_PROFILE, // {user, key, value}: another room or an admin has changed it
    LETTER_BAN,     // {user}
    LETTER_BOARD,   // the answer to the rules' `board`
    LETTER_CLOSE,   // the room is a match that nobody is in
} LetterKind;

// Whether it shows that its connection has just sent a message.
static inline bool letter_is_sign_of_life(LetterKind kind) {
    return kind == LETTER_COMMAND || kind == LETTER_INPUT || kind == LETTER_ACK ||
           kind == LETTER_HEARD;
}

static inline bool letter_has_news(LetterKind kind) {
    return kind == LETTER_PROFILE || kind == LETTER_BAN || kind == LETTER_BOARD;
}

// Most are short, and travel in their letter.
typedef struct {
    uint32_t length;

    union {
        char *far;
        char near[48];
    };
} InputBytes;

static inline bool input_bytes_are_far(const InputBytes *input) {
    return input->length > sizeof input->near;
}

// What it points to stays the sender's.
typedef struct {
    LetterKind kind;
    uint32_t connection;
    Micros time; // when it came
    Micros cost; // set by the room: what it counts for against the connection's share

    union {
        Errand *errand;
        InputBytes input;
        uint32_t acked;
        Reload *reload;
        json_t *news;
    };
} Letter;

typedef LIST(Letter) Letters;

typedef enum {
    NOTICE_ANSWER,    // the errand is over
    NOTICE_JOINED,    // the connection is the player's from now on
    NOTICE_DISMISSED, // it no longer is
    NOTICE_LEFT,      // the player has left the room
    NOTICE_CHARGE,    // the connection has caused work
    NOTICE_ACCOUNT,   // the rules have made a request about a user
    NOTICE_LOG,
} NoticeKind;

typedef struct {
    NoticeKind kind;
    uint32_t parcels_before; // it comes after so many of the outbox's
    uint32_t connection, player;

    union {
        Errand *errand;
        Micros cost;
        SeatHolder *holder;      // the reader frees it
        AccountRequest *request; // the same

        struct {
            LogLevel level;
            char *line; // the reader frees it
        };
    };
} Notice;

// A connection that holds forces in the room without having joined it.
typedef struct {
    uint32_t id;
    Micros heard;
} Outsider;

// A room as it stood at the end of its last turn.
typedef struct {
    Name scene; // that it was opened with
    uint64_t tick;
    uint32_t rate, movers, awake, seated, members, max_players;
    uint32_t seed;
    uint64_t version; // of that scene
    double linger;
    bool is_paused, is_overloaded, is_locked, hides_movers;
    bool awaits_acks; // a snapshot is partly sent
    const char *engine;
    size_t memory;
} RoomSummary;

typedef struct {
    uint64_t late_ticks, dropped_ticks, inputs, inputs_ignored, rule_errors;
    uint64_t refusals[ERROR_CODE_COUNT]; // of what binary inputs held
    uint64_t bounds[BOUND_COUNT];
    StreamCounts streams;
    Micros command_time; // spent on the commands that a recovery would have to run again
} RoomCounts;

typedef enum {
    TURN_FULL,
    TURN_SETTLE, // the rules answer what has happened, and no more
    TURN_LAST,   // the daemon is stopping: steps end, and members are dropped without a word
    TURN_PACK,   // the room is about to move: steps end, and it writes itself into `packed`
    TURN_GONE,   // it has moved, and its members are told so
} RoomTurnKind;

typedef struct {
    // From the service
    RoomTurnKind kind;
    Letters letters;
    Micros heard_until; // all that came before then is among the letters, or was earlier
    Micros stall;       // for so long since the last turn, the daemon could not listen
    MemoryGrant grant;
    bool accounts_are_behind;
    json_t *whereabouts; // for TURN_GONE: its `room`, and any `server` and `url`

    // By id. The room keeps the list, and the service says when each was heard.
    LIST(Outsider) outsiders;

    // From the room. The service empties these.
    uint32_t letters_done; // the rest must come again, first
    LIST(Notice) notices;
    Outbox outbox;
    LIST(Micros) tick_times;
    RoomCounts counts;
    Buffer packed; // entries, as a Store has them

    RoomSummary summary;
    Micros due;     // when it next has something to do
    bool has_ended; // it was closed, or could not be built
    Error *failure; // why it could not; the reader frees it
} RoomTurn;
