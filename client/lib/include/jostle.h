// libjostle: a client of jostled that fits into your own loop. docs/libjostle.md is the guide.
//
// Nothing happens between calls: call jostle_poll at least a few times a second. It reconnects and
// takes its seat back by itself. Use a client from one thread at a time.
//
// Units are SI, and y points up. Functions that return int give a negative JOSTLE_E code on
// failure. The library owns every struct and string that it returns, and later releases may add
// members at the end of a struct, so take them by pointer.
#ifndef JOSTLE_H
#define JOSTLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define JOSTLE_API __attribute__((visibility("default")))

typedef struct Jostle Jostle;

enum {
    JOSTLE_EINVAL = -1,    // a bad argument
    JOSTLE_ENODAEMON = -2, // nothing is listening at the address
    JOSTLE_ETIMEDOUT = -3, // no reply in time
    JOSTLE_EREFUSED = -4,  // the daemon said no
    JOSTLE_EFULL = -5,     // too many forces held, or too many commands unanswered
    JOSTLE_ENOSOCKET = -6, // the process has no socket left: see ulimit -n; nanomsg allows 512
};

JOSTLE_API const char *jostle_strerror(int code);

// Returns at once, whether or not a daemon is there. `address` is HOST:PORT, or NULL for
// $JOSTLE_SERVER or else 127.0.0.1:7700.
JOSTLE_API int jostle_connect(const char *address, Jostle **client);

// Gives up the seat, if there is one. `client` may be NULL.
JOSTLE_API void jostle_close(Jostle *client);

// Sets a field that every later command carries: "room", "token" or "password". NULL clears it.
// "identity" is for joins alone. It is a guest's token from an earlier run, and if the daemon no
// longer knows it, the client joins as a new guest. A login service's goes in the join's fields.
JOSTLE_API int jostle_use(Jostle *client, const char *field, const char *value);

// Asks for a seat; jostle_status tells when it has come. `name` may be NULL. `fields` is NULL, or
// a JSON object with more fields of the op join, such as {"role": "spectator", "rate": 20}.
// {"scene": "football"} finds a match, and {"code": "K7QX2M"} joins a private one.
// With {"predict": false}, jostle_world only interpolates.
JOSTLE_API int jostle_join(Jostle *client, const char *name, const char *fields);

// Sends and receives, and returns how many snapshots came. With a timeout of 0 it takes all that
// has arrived. Otherwise it waits that long at most for the next snapshot or reply.
JOSTLE_API int jostle_poll(Jostle *client, int timeout_ms);

// Readable when jostle_poll has something to receive. Do not read it yourself.
JOSTLE_API int jostle_descriptor(const Jostle *client);

// Adds to every round trip `lag` seconds, give or take up to `jitter`, to try a game on a bad
// network.
JOSTLE_API int jostle_simulate_lag(Jostle *client, double lag, double jitter);

typedef enum {
    JOSTLE_IDLE, // jostle_join has not been called
    JOSTLE_JOINING,
    JOSTLE_JOINED,
    JOSTLE_RECONNECTING, // the daemon has gone, or gone quiet
    JOSTLE_ENDED,        // refused, evicted, replaced, or the room closed: see `message`
} JostleState;

typedef struct {
    JostleState state;
    const char *message; // why it ended, or why a join is kept waiting; for people
    bool connected;      // to a daemon's port
    const char *room;
    const char *resume; // the secret that takes this seat from another process
    uint32_t player;
    uint32_t joins;    // rises with each join and rejoin
    double round_trip; // s, of the latest commands
    double delay;      // s by which jostle_world trails the snapshots as they arrive
    uint64_t bytes_received;
    const char *user;
    const char *identity; // a guest's token, to keep for the next run; or ""
    const char *code;     // of a private match, or ""
} JostleStatus;

JOSTLE_API const JostleStatus *jostle_status(Jostle *client);

// Forces. Each is held until it is changed, and is sent by the next poll. Mover 0 is your own.

// A force of zero lets go.
JOSTLE_API int jostle_push(Jostle *client, uint32_t mover, double x, double y);
JOSTLE_API int jostle_blow(Jostle *client, double x, double y);

// Draws a mover to a point. Letting go of it while it moves throws it.
JOSTLE_API int jostle_pull(Jostle *client, uint32_t mover, double x, double y);

// The same at a point of the mover's own frame, and for a push with a torque in N·m as well.
JOSTLE_API int jostle_push_at(Jostle *client, uint32_t mover, double x, double y, double point_x,
                              double point_y, double torque);
JOSTLE_API int jostle_pull_at(Jostle *client, uint32_t mover, double x, double y, double point_x,
                              double point_y);

// Ends your push and your pull on a mover.
JOSTLE_API void jostle_let_go(Jostle *client, uint32_t mover);

// Holds what is no force, in place of what it held. Bit n of `buttons` is the scene's action n,
// from 0. `aim` is the x and y of a point of the world, or NULL. No press is lost, however short.
JOSTLE_API int jostle_input(Jostle *client, uint32_t buttons, const double *aim);

// Limits snapshots to about this box, also after a reconnection. Call it after jostle_join.
JOSTLE_API int jostle_view(Jostle *client, double left, double bottom, double right, double top);

// The world

typedef struct {
    uint32_t id;
    double x, y, vx, vy, radius;
    const char *name, *label, *kind; // "" if it has none. Any client may have chosen them.
    int32_t color;                   // 0xRRGGBB, or -1
    uint32_t owner;                  // a player, or 0
    bool shared, fixed, sensor;
    uint32_t teleports;  // changes when it is teleported
    const char *json;    // an object with its name, color, data and so on
    double angle, omega; // the angle is from −π to π
    const char *shape;   // its JSON, about its centre; NULL for a disc
    double shape_scale;  // by which all the lengths of the shape and its parts are to be multiplied
    bool predicted;      // it is shown at the world's `ahead`, and not at its `tick`
    const char *sprite;  // a picture's path under the daemon's --www, or ""
} JostleMover;

// A part of a shape, ready to draw: all that is within `radius` of a point, of a line or of a
// polygon. Scale the points, turn them by the mover's angle, and add its position.
typedef struct {
    size_t count;
    const double *points; // x and y in turn
    double radius;
} JostlePart;

typedef struct {
    uint32_t n, epoch, geometry; // as in a JSON snapshot
    uint64_t tick;
    double time; // s
    bool paused;
    uint32_t players;
    int32_t seat;        // yours, or -1
    uint32_t mover;      // your own, or 0
    const char *state;   // the room's, as a JSON object
    size_t count;        // of movers
    double speed;        // of the room's time: 1, but in a replay
    double ahead;        // the tick, with its fraction, at which the predicted movers are shown
    double cooldowns[9]; // for each action, the seconds until your mover's move is ready
} JostleWorld;

// A contact that your own mover has begun, as predicted: in time for its sound.
typedef struct {
    uint32_t other, wall; // the mover or the wall that it met; both are 0 for an edge
    double x, y, normal_x, normal_y, impulse;
} JostleContact;

// Each of these chooses the world that jostle_mover and jostle_find read, until the next poll. They
// return NULL before the first snapshot.

// Call it for each frame that you draw. What is near your mover is predicted, and the rest is
// smooth and a little in the past: docs/prediction.md.
JOSTLE_API const JostleWorld *jostle_world(Jostle *client);

// The newest snapshot, as it is.
JOSTLE_API const JostleWorld *jostle_latest(Jostle *client);

// By position, in the order of ids, or by id. NULL if there is none.
JOSTLE_API const JostleMover *jostle_mover(const Jostle *client, size_t index);
JOSTLE_API const JostleMover *jostle_find(const Jostle *client, uint32_t id);

// For a mover from one of those two. NULL after its last part, and for a disc.
JOSTLE_API const JostlePart *jostle_part(const JostleMover *mover, size_t index);

// Those begun since the call of jostle_world before the last. NULL after the last of them.
JOSTLE_API const JostleContact *jostle_contact(const Jostle *client, size_t index);

// Commands, as JSON text: docs/protocol.md. The ops join and ack are the library's own. One that
// gets no reply is sent again, and runs once, unless meanwhile the daemon restarts, the seat is
// lost, or a client without a seat reconnects. Up to 256 may be unanswered. Text that is not strict
// JSON, or that has a NUL or a whole number past 64 bits in it, is JOSTLE_EINVAL.

// Returns at once with a number above 0, by which jostle_next_reply names the reply.
JOSTLE_API int jostle_send(Jostle *client, const char *command);

// Each returns the next one, or NULL. The text lasts until the next of these calls or jostle_call.
// Take them as they come: beyond 65,536 unread, the oldest are dropped.
JOSTLE_API const char *jostle_next_reply(Jostle *client, int *number);
JOSTLE_API const char *jostle_next_event(Jostle *client);

// In place of jostle_next_event: it holds each back until jostle_world has shown it happen.
JOSTLE_API const char *jostle_next_shown_event(Jostle *client);

// Sends, and polls until the reply comes. `*reply` is set with JOSTLE_EREFUSED too; `reply` may be
// NULL. A command that timed out may still run.
JOSTLE_API int jostle_call(Jostle *client, const char *command, int timeout_ms, const char **reply);

#ifdef __cplusplus
}
#endif
#endif
