// A client's side of the protocol: commands and their retries, the seat, inputs and acks. It has no
// socket and no clock, so libjostle, the load tester and the tests all run the same code.
#pragma once

#include "base/clock.h"
#include "client/lib/itinerary.h"
#include "client/lib/replica.h"
#include "proto/schema/command.h"

typedef struct Session Session;

// Only `send` is needed. JSON values are borrowed.
typedef struct {
    // Returns false if the transport did not take the message. The session then tries again soon.
    bool (*send)(Session *session, uint32_t request, const void *body, size_t length);
    void (*on_snapshot)(Session *session, Micros now);
    void (*on_reply)(Session *session, uint32_t request, json_t *reply);
    void (*on_event)(Session *session, json_t *event);
} SessionHooks;

typedef enum { SESSION_IDLE, SESSION_JOINING, SESSION_JOINED, SESSION_ENDED } SessionState;

typedef struct {
    uint32_t id;
    Op op;
    uint64_t change; // its number among the commands that change something, from 1; else 0
    Buffer body;
    Micros sent; // 0 while it has yet to be sent on this connection
    bool is_repeat;
} Unanswered;

struct Session {
    const SessionHooks *hooks;
    uint64_t nonce;         // keeps its refs apart from those of an earlier holder of the seat
    bool lacks_request_ids; // the transport has none, so refs stand in
    bool lacks_buttons;     // the daemon is of the first release
    bool shuns_prediction;
    json_t *common; // fields for every command

    SessionState state;
    json_t *join; // the join command, without `resume`
    uint32_t join_request, joins;
    Micros next_join;
    uint32_t busy_joins; // in a row
    bool has_had_seat;   // with this `join`
    bool omits_view;     // since the mover that it follows may be gone
    Secret resume;
    Name room, code;
    User user;
    json_t *guest_identity; // the token that it brings, unless the join has its own; or NULL
    uint32_t player;
    char ending[ERROR_MESSAGE_BYTES];

    uint32_t last_request;
    uint64_t last_change;
    LIST(Unanswered) unanswered;
    Micros round_trip;
    Itinerary itinerary;
    Micros silent_since; // while it waits for its seat, or for the next daemon

    Input input;
    bool input_is_due, input_changed;
    size_t bytes_unacked;
    Micros input_sent, heard;

    struct Predictor *predictor; // from the first frame that is drawn
    double seen;                 // the tick that the last frame showed
    Micros drawn;

    Replica replica;
    uint32_t event_epoch;
    uint64_t last_event, bytes_received, malformed, gaps;
};

void session_init(Session *session, const SessionHooks *hooks, uint64_t nonce);
void session_free(Session *session);

// Returns the request's id, or 0 if too many are unanswered.
uint32_t session_request(Session *session, json_t *command, Micros now);
void session_forget_request(Session *session, uint32_t id);

// NULL if it has been answered, or forgotten.
Unanswered *session_find_request(const Session *session, uint32_t id);

// Takes the reference to `fields`. Of them, `predict` is the client's own.
void session_join(Session *session, json_t *fields);

// Whether it has a seat, and is asking for it back.
static inline bool session_is_resuming(const Session *session) {
    return session->state == SESSION_JOINING && *session->resume;
}

// Returns the request's id, or 0 if there was no seat.
uint32_t session_leave(Session *session, Micros now);

// For a caller that sends `leave` itself.
void session_forget_seat(Session *session);

// NULL lets go. Returns false if too many are held.
bool session_hold(Session *session, HoldKind kind, uint32_t mover, const Vec *value);

// The same with a point and a torque.
bool session_hold_at(Session *session, HeldInput hold);

// A bit for each of the scene's actions, and the aim or NULL. A change of the buttons is sent at
// once, or a release might take its press's place.
void session_press(Session *session, uint32_t buttons, const Vec *aim, Micros now);

// Sends what it holds as a new input, whose serial the snapshots will then show.
void session_repeat_input(Session *session);

void session_receive(Session *session, uint32_t request, const void *body, size_t length,
                     Micros now);

// Whether the transport must now hang up, and dial the address that this sets.
bool session_moves_on(Session *session, const Address *home, Address *next, Micros now);
// For a transport that has lost its daemon. In a cluster, the session then moves on to another.
// Returns whether it will.
bool session_fall_back(Session *session, Micros now);

// The transport has a new connection, on which nothing has been said yet.
void session_reconnected(Session *session);

// Sends what is due, and returns when it next must be called.
Micros session_work(Session *session, Micros now);
