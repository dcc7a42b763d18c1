// The daemon without its sockets: messages in, messages out, and a clock that it is handed.
#pragma once

#include "base/log.h"
#include "server/cluster/link.h"
#include "server/replay/verify.h"
#include "server/room/bounds.h"
#include "server/scene/scene.h"
#include "server/store/disk.h"
#include "server/stream/transport.h"

typedef struct Service Service;

typedef struct {
    Micros (*now)(void *context);  // the rooms call it too, from their threads
    double (*date)(void *context); // in seconds since 1970
    void (*random)(void *context, void *bytes, size_t length); // fit for secrets
    void (*log)(void *context, LogLevel level, const char *line);
    void (*add_stats)(void *context, json_t *stats); // may be NULL
    void *context;
} Host;

// The threads on which rooms take their turns.
typedef struct Workers {
    uint32_t count;

    // Once the job is done, service_work must be called.
    void (*start)(struct Workers *workers, Job *job);

    // NULL if none is done, unless it `waits`.
    Job *(*take_done)(struct Workers *workers, bool waits);
} Workers;

typedef struct {
    Host host;
    size_t memory_limit; // for all the rooms, in bytes; 0: none
    const char *token;   // NULL: one is made
    const char *password;
    const char *identity_secret; // NULL: one is made, and kept in the data folder
    bool refuses_guests;
    bool paused;
    bool shows_errors;     // those in scenes and rules go to every player, and not to admins alone
    bool restores;         // service_keep or service_join_cluster follows, so no rules start yet
    bool skips_validation; // otherwise room_validate runs after every tick
    Disk *disk;            // may be NULL if nothing is kept or recorded
} ServiceConfig;

Service *service_create(const ServiceConfig *config);

// Stores everything, answers what is still waiting, and forgets every connection. Returns whether
// the disk took it all.
bool service_stop(Service *service);
void service_destroy(Service *service);

const char *service_token(const Service *service);

// Opens a room named after the scene, and offers the scene to the op `open`.
bool service_add_scene(Service *service, Scene *scene, Error *error);

// Whether a scene builds, and its rules load and start without an error. Warnings go to the log.
bool service_check_scene(Service *service, Scene *scene, Error *error);

// The next four come after the scenes are added, and before the first message.

// Brings back the rooms that a data folder holds, and keeps every room there from now on.
// `database` is the path of SQLite's file, which does not go through the Disk. With NULL it is in
// memory.
bool service_keep(Service *service, const char *folder, const char *database, Error *error);

// Records the first room.
bool service_record(Service *service, const char *path, Error *error);
bool service_replay(Service *service, const char *path, Error *error);
bool service_verify(Service *service, const char *path, Verdict *verdict, Error *error);

typedef struct {
    RedisLink *link;
    const char *server; // where clients reach this daemon
    const char *url;    // and its WebSocket; NULL without a web port
    const char *origin; // of the pages that it serves; may be NULL
} ClusterConfig;

// In place of service_keep. Work until it has joined, or has trouble, before the first message.
void service_join_cluster(Service *service, const ClusterConfig *config);
bool service_has_joined(const Service *service);
// Moves every room away, and gives up the lease. Work until it has left, or has given up trying.
// Returns false if it is in no cluster, or has begun to leave already.
bool service_leave_cluster(Service *service);
bool service_has_left_cluster(const Service *service);
// Whether another daemon of the cluster serves pages there, or did.
bool service_knows_origin(const Service *service, const char *origin);

// The scenes that were added, as they now stand. NULL past the last.
const Scene *service_scene(const Service *service, uint32_t index);

// Reads a scene's file and its rules again, for every room that runs it. An error changes nothing,
// and goes to the log and to admins.
void service_reload(Service *service, const char *path);
// Reads them all again, for the rooms that are opened or reset from now on.
void service_read_scenes_again(Service *service);

// From now on rooms run there, and not within the calls below. With NULL it waits for them to come
// back, and they run here again.
void service_set_workers(Service *service, Workers *workers);

void service_receive(Service *service, const Route *route, const void *body, size_t length);

// Does a few milliseconds of what is due, and returns when it next has something to do. Call it
// after receiving too.
Micros service_work(Service *service);

// Whether thousands of binary inputs arrive each second.
bool service_is_crowded(const Service *service);

// For a transport that knows when a connection has gone. Its player keeps the seat for a while.
void service_disconnect(Service *service, uint32_t id);

// Whether someone who gives this secret, which may be empty, gets past the password.
bool service_admits(Service *service, const char *secret);

// For the host to say that it has held someone back.
void service_note_bound(Service *service, Bound bound, uint64_t times);

// Why the daemon is not healthy, or NULL.
const char *service_trouble(const Service *service);

void service_write_metrics(Service *service, Buffer *out);
