// A daemon's part in a cluster. It has one exchange with Redis under way at a time, which renews
// its lease, carries all that it has to store or to ask, and brings what the others have changed.
//
// Redis takes a write only under the number that came with the lease. So a daemon that has lost its
// lease changes nothing, whatever its clock says, and learns of that from its next exchange.
#pragma once

#include "server/accounts/account_store.h"
#include "server/cluster/directory.h"
#include "server/cluster/link.h"
#include "server/store/store.h"

typedef struct Cluster Cluster;

// Those of the first daemon become the whole cluster's.
typedef struct {
    Secret key, token;
} ClusterSecrets;

// `id` tells this run of the daemon from every other. `disk` may be NULL.
Cluster *cluster_create(RedisLink *link, Disk *disk, const char *id, const ClusterSecrets *secrets);
// Its two stores must be destroyed first.
void cluster_destroy(Cluster *cluster);

// Destroying one forgets all that it had yet to do, and it can then be had again.
Store *cluster_room_store(Cluster *cluster);
AccountStore *cluster_account_store(Cluster *cluster);

Directory *cluster_directory(Cluster *cluster);
const ClusterSecrets *cluster_secrets(const Cluster *cluster);
// This daemon's number. 0 until its first exchange.
uint32_t cluster_node(const Cluster *cluster);
// Why Redis cannot be used now, or NULL.
const char *cluster_outage(const Cluster *cluster);
// Whether Redis has lost its data, and the directory may still lack rooms.
bool cluster_is_recovering(const Cluster *cluster);

// Exchanges

// Asks for one soon, and returns its number. What it brings is newer than this call.
uint64_t cluster_hurry(Cluster *cluster);
// The number of the last that has ended, well or not.
uint64_t cluster_last_exchange(const Cluster *cluster);

// When the next may begin. FOREVER while one is under way.
Micros cluster_due(const Cluster *cluster);
void cluster_begin_exchange(Cluster *cluster, Micros now);

typedef struct {
    Name name;
    Buffer bytes; // its format's version, and its entries; empty if Redis has none
} FetchedRoom;

// What an exchange has brought, besides the directory.
typedef struct {
    bool has_ended;
    bool is_answered;
    bool is_fresh_start;  // all that was asked for has been lost, and the directory is read anew
    bool has_gap;         // Redis has lost a room's key
    bool has_missed_news; // of users
    bool has_lost_data;
    bool is_deposed; // its lease has lapsed, and its rooms are no longer its own
    json_t *lost;    // has the names of rooms that are another's, after a loss of data
    json_t *news;    // a list of {node, serial, op, user, key, value}: changes to users
    LIST(FetchedRoom) rooms;
} Tidings;

// Free them afterwards, whether or not one has ended.
Tidings cluster_end_exchange(Cluster *cluster, Micros now);
void tidings_free(Tidings *tidings);

// Each of these goes with the next exchange, and is lost if that fails. Records are borrowed.

// NULL removes the entry.
void cluster_publish(Cluster *cluster, const char *kind, const char *name, const json_t *record);
// Describes a room, and makes it this daemon's if it is new.
void cluster_list_room(Cluster *cluster, const char *name, const json_t *record);
// Makes the name this daemon's, unless it is taken.
void cluster_want_room(Cluster *cluster, const char *name);
// For one of its own that it does not run, or one whose owner is dead. `heir` may be 0, for nobody.
void cluster_give_room(Cluster *cluster, const char *name, uint32_t heir);
void cluster_fetch_room(Cluster *cluster, const char *name);
// Gives up the lease, and must come just before an exchange. None follows one that has done so.
void cluster_leave(Cluster *cluster);
bool cluster_has_left(const Cluster *cluster);

// Farewells. Each goes with the room store's writes, until one has succeeded.

// Takes over the entries.
void cluster_move_room(Cluster *cluster, const char *name, uint32_t heir, const json_t *record,
                       Buffer entries);
// No daemon opens a standing room again by itself.
void cluster_close_room(Cluster *cluster, const char *name, bool is_standing);
// Whether one is unconfirmed for that room or, with NULL, for any.
bool cluster_has_farewell(const Cluster *cluster, const char *name);
