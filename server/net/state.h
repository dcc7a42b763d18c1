// The inside of the service, shared by this folder's files alone.
#pragma once

#include "proto/schema/histogram_json.h"
#include "server/net/frames.h"
#include "server/net/service.h"
#include "server/net/window.h"
#include "server/room/pace.h"

// The most that any one job runs before the loop looks at its sockets again.
#define SLICE (3 * MILLISECOND)

enum { MAX_CHANNELS = 10, NO_CHANNEL = MAX_CHANNELS };

typedef struct Connection Connection;
typedef struct Keeper Keeper;
typedef struct Tape Tape;

// What is needed to answer a command, perhaps much later.
typedef struct {
    Route route;
    json_t *ref;
    Presence *asker; // if a player, who may ask again on another connection. It holds a reference
    uint64_t request_key, ref_key; // under which the reply to a change is remembered, or 0
    bool is_on_record;             // remembered already, as still running
    bool awaits_disk;              // its success is told only once it is written
    bool starts_stream;
} ReplyTo;

typedef struct {
    ReplyTo reply_to;
    uint32_t ticks, ticks_left;
} PendingStep;

// A room, with its clock and its audience.
typedef struct {
    Room *room;
    Pace pace;
    Micros rest_until;   // after a long tick, to let others have a turn
    Micros last_dropped; // when it last gave up time; 0 while it keeps up
    uint64_t dropped_ticks;
    Channel channels[MAX_CHANNELS]; // fastest first
    uint32_t channel_count;
    LIST(Connection *) members;
    LIST(PendingStep) steps;
    uint64_t tick_being_written, durable_tick;
} Venue;

// A joined connection's snapshots.
typedef struct {
    Route route;
    Coding coding;
    View view;
    Box box; // where the view was last
    double wanted_rate;
    uint32_t wanted_channel, channel;
    Micros changed_rate, calm_needed; // for stepping back up after congestion

    Window window;
    uint32_t n;
    Micros last_sent;
    uint64_t frame_serial; // of the last frame that it has had its turn at
    bool is_queued, is_owed_frame;
    bool is_held; // until its join is answered

    // What the client has been sent.
    uint64_t version; // of the channel; 0 if it needs a keyframe
    TileRange range;
    SnapshotContext context;
    uint32_t state_version, told_input, keyframe_n, forced_keyframes;
    uint64_t event_cursor;

    // As they stood when the frame was made.
    uint32_t frame_input;
    uint64_t frame_events;

    Buffer payload; // a snapshot of which parts remain
    uint32_t parts_sent;

    bool has_input;
    uint32_t input_serial;
    LIST(HeldInput) inputs;
} Stream;

typedef struct {
    Route route;
    Buffer body;
} Waiting;

struct Connection {
    uint32_t id;
    Presence *presence; // while it has no seat
    bool proved_token, proved_password;
    bool is_known_open; // its transport will say when it closes
    TokenBucket work, joins;
    LIST(Waiting) waiting; // commands held back while it is over its share
    size_t waiting_bytes;
    Buffer waiting_input;
    bool is_backlogged;

    Venue *venue; // NULL until it joins
    uint32_t player;
    Stream stream;
};

typedef struct {
    uint32_t id;
    Connection *connection;
} ConnectionEntry;

typedef struct {
    uint64_t ticks, late_ticks, dropped_ticks;
    uint64_t messages_received, bytes_received, messages_sent, bytes_sent;
    uint64_t inputs, inputs_ignored, snapshots, keyframes, slowdowns, rule_errors;
    uint64_t refusals[ERROR_CODE_COUNT];
    Histogram tick_times[2]; // the running few seconds, and the few before
    Micros rotated;
    Histogram all_tick_times;
    Micros command_time;
} Counters;

struct Service {
    Host host;
    Secret token, password;
    bool token_was_chosen, starts_paused, shows_errors, restores;
    uint32_t instance; // tells this run from every other
    Micros started, next_tidy;
    TokenBucket token_guesses, password_guesses, log_lines;
    uint64_t lines_suppressed;

    LIST(Scene *) scenes;
    LIST(Venue *) venues;
    uint32_t next_venue;               // whose turn it is
    LIST(ConnectionEntry) connections; // by id
    IndexList backlogged;              // ids of those with something waiting
    IndexList send_queue;              // ids of those owed a look at a new frame
    size_t payload_bytes;              // of all the snapshots partly sent

    Disk *disk;
    Keeper *keeper; // NULL without a data folder
    Tape *tape;     // NULL without a recording
    bool tape_failed;

    Counters counters;
    Buffer out, section, scratch;
};

static inline Micros service_now(const Service *service) {
    return service->host.now(service->host.context);
}

static inline Clock service_clock(const Service *service) {
    return (Clock){service->host.now, service->host.context};
}

// service.c
void service_log(Service *service, LogLevel level, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void service_lint_scene(Service *service, const Scene *scene);
void service_send(Service *service, const Route *route, const Buffer *message);
void service_make_secret(const Service *service, ResumeSecret secret);

// connections.c
Connection *connection_find(const Service *service, uint32_t id);
Player *connection_player(const Connection *connection);
Presence *connection_presence(const Connection *connection);
void connection_charge(Connection *connection, Micros cost);
bool connection_is_overdrawn(Connection *connection, Micros now);
Micros connections_serve_backlog(Service *service);
void connections_expire(Service *service, Micros now);
uint32_t connections_heard_lately(const Service *service);
void connections_free(Service *service);

// dispatch.c
// Returns the time that counts against the connection.
Micros dispatch(Service *service, Connection *connection, const Route *route, const void *body,
                size_t length);

// `error` is NULL for success. Takes the references to `results`, which may be NULL, and to the
// ref.
void reply(Service *service, ReplyTo *to, const Room *room, json_t *results, const Error *error);

void reply_send(Service *service, const ReplyTo *to, Buffer *text, bool is_remembered);

// For a message that will not be run, and may not even be readable.
void refuse_unread(Service *service, const Route *route, const void *body, size_t length,
                   const Error *error);

// A command, with all that is known of who gave it.
typedef struct {
    Service *service;
    Connection *connection;
    Venue *venue;
    const Command *command;
    Actor actor;
    bool gave_token;
    ReplyTo *reply_to;
    bool deferred; // the handler has taken over `reply_to`
    json_t *results;
    Error *error;
} Request;

typedef bool RequestHandler(Request *request);

// access.c
bool access_check(Request *request);

// venues.c
RequestHandler request_rooms, request_open, request_close, request_step;
Venue *venue_find(const Service *service, const char *name);
Venue *venue_open(Service *service, const char *name, Scene *scene, Error *error);
Venue *venue_adopt(Service *service, Room *room);

// After a change: runs the rules, and passes on what the room has to say.
void venue_settle(Service *service, Venue *venue);
void venue_close(Service *service, Venue *venue);
void venue_cancel_steps(Service *service, Venue *venue, const char *why);
Micros venues_work(Service *service);

// members.c
RequestHandler request_join, request_view;
void member_acked(Service *service, Connection *connection, uint32_t n, uint32_t parts,
                  bool wants_keyframe);
void member_take_input(Service *service, Connection *connection, const void *body, size_t length);
void member_dismiss(Service *service, Connection *connection, const char *reason);
void members_see_off(Service *service, Venue *venue);

// streams.c
void streams_lay_out_channels(Venue *venue);
uint32_t streams_nearest_channel(const Venue *venue, double rate);
void stream_switch_channel(Service *service, Connection *connection, uint32_t index);
void stream_leave_channel(Service *service, Connection *connection);
void stream_start_afresh(Service *service, Stream *stream);
// For a room whose time has jumped, or whose rate has changed.
void streams_begin_epoch(Service *service, Venue *venue);
void streams_make_frames(Service *service, Venue *venue);
void stream_queue(Service *service, Connection *connection);
bool streams_send_queued(Service *service);
// Before a farewell: sends at once any events up to `until` that the player has not been sent.
void stream_send_last_events(Service *service, Connection *connection, const Player *player,
                             uint64_t until);

// snapshots.c: these return false if there is nothing new to tell.
bool snapshot_write_binary(Service *service, Connection *connection, const Player *player,
                           bool even_if_stale, Buffer *out);
bool snapshot_write_json(Service *service, Connection *connection, const Player *player,
                         bool even_if_stale, Buffer *out);

// tape.c: these do nothing without a recording.
Micros tape_work(Service *service, Micros now);
void tape_end(Service *service, const Room *room);
void tape_close(Service *service);

// stats.c
RequestHandler request_hello, request_stats;
json_t *stats_gather(Service *service);
void stats_record_tick(Service *service, Micros start, Micros end);
