// The whole service, and clients of it, on a fake clock and a fake network.
#pragma once

#include <sqlite3.h>

#include "client/lib/delay_line.h"
#include "client/lib/session.h"
#include "server/service/service.h"
#include "tests/fake_disk.h"
#include "tests/fake_workers.h"

typedef struct Rig Rig;

// A connection. It is either driven by hand with peer_ask, or by its Session after peer_join.
typedef struct {
    Session session; // first, so that its hooks can find the rest
    Rig *rig;
    uint32_t connection, last_request;
    uint32_t source; // as in Route
    bool has_session;

    DelayLine up, down;
    size_t queued_bytes;   // on the way down
    double loss;           // the share of messages that vanish, each way
    double bytes_a_second; // down; 0: no limit
    Micros link_busy_until;
    bool is_deaf, is_frozen; // it does not read; it does nothing at all

    json_t *replies, *snapshots, *events; // lists of all that has come as JSON
    uint64_t snapshot_count;              // in the binary stream
    void (*on_snapshot)(void *peer);
    void (*on_bytes)(void *peer, const void *body, size_t length);
} Peer;

struct Rig {
    Service *service;
    ServiceConfig config;
    Scene *scene; // NULL for none
    Micros now;
    Micros reading_takes; // each reading of the clock moves it on by this much: a slow machine
    Random random;
    Transport transport;
    FakeWorkers threads; // none until rig_use_threads
    char database[64];   // its path
    sqlite3 *database_keeper;
    ClusterConfig cluster; // with a link, it is in that cluster
    Buffer log;
    LIST(Peer *) peers;
    Peer *admin;
};

// The date at which its clock reads 0, in seconds since 1970.
#define RIG_FIRST_DATE 1.8e9

// Between a scene's text and that of its rules.
#define WITH_RULES "\nrules: test.lua\n---\n"

// `text` is a scene's text, a built-in scene's name, or NULL. The host is filled in. With a disk
// and a scene, the rooms are kept in the folder "data". NULL on an error.
Rig *rig_create(const char *text, ServiceConfig config, Error *error);
// One that has yet to be started, and keeps nothing.
Rig *rig_prepare(const char *text, ServiceConfig config, Error *error);
void rig_destroy(Rig *rig);
// Ends the service without a word, as kill -9 would, and starts another. Peers connect to it anew.
void rig_kill(Rig *rig);
bool rig_start(Rig *rig, Error *error);

// From now on, and after a restart, a room's turn takes up to this long, on one of so many threads.
void rig_use_threads(Rig *rig, uint32_t count, Micros longest, uint64_t seed);

void rig_pass(Rig *rig, Micros duration);

Peer *rig_connect(Rig *rig);

// Commands and fields are written in YAML, which needs fewer quotes in C.
json_t *yaml_value(const char *text);

// These return the reply, or NULL if none has come at once. The peer owns it.
json_t *peer_ask(Peer *peer, const char *command);
json_t *peer_ask_bytes(Peer *peer, const void *body, size_t length);

// Joins the binary stream.
void peer_join(Peer *peer, const char *fields);
void peer_set_lag(Peer *peer, Micros lag, Micros jitter);
