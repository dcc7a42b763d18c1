// The data of a Cluster. Only this folder's files include it.
#pragma once

#include "server/cluster/cluster.h"

// Of a write, or of a batch
typedef enum { STAGE_DONE, STAGE_WAITING, STAGE_SENT } Stage;

typedef struct {
    Name name;
    json_t *facts; // its `serial`, and what the script needs besides
    Buffer bytes;  // empty for a room that has closed
} Farewell;

typedef struct {
    Store store;
    Job job;
    Disk *disk;
    Stage stage;
    StoreWrite *write;
    Buffer requests; // the write, for the script
    LIST(Farewell) farewells;
    uint32_t farewells_in_write; // the first so many
    uint64_t last_farewell;
} RoomStore;

typedef struct {
    AccountStore store;
    Stage stage;
    AccountRequests *requests;
    uint32_t answered;
    uint64_t settled; // the last change whose outcome has been read
} UserStore;

struct Cluster {
    RedisLink *link;
    Name id, generation;
    ClusterSecrets secrets;
    uint32_t node;
    Directory directory;
    uint64_t version; // of the directory
    bool is_recovering;

    // After a failure Redis may have lost anything, so the next exchange only greets it.
    bool is_greeted;
    char outage[200];

    uint64_t exchanges, last_ended;
    Micros last_begun;
    bool is_urgent, is_leaving, has_left;
    Buffer requests; // for the next

    RoomStore rooms;
    UserStore users;
};

// `facts` may be NULL.
static inline void request_write(Buffer *out, const char *verb, const char *name,
                                 const json_t *facts, const void *bytes, size_t length) {
    buffer_add_sized_text(out, verb);
    buffer_add_sized_text(out, name);
    json_write_sized(out, facts);
    buffer_add_sized(out, bytes, length);
}
