// The reads and changes of users' accounts, on their way to their store. That runs them a batch at
// a time and in order, so a read sees every change that came before it. A join's read passes the
// changes that it would not see anyway.
//
// A change goes into the journal first, if there is one, in the same write as the tick that made
// it. Only then may it reach the store. So after a crash a win is in both its room and its board,
// or in neither, and a recovery applies just those changes that the store lacks.
#pragma once

#include "server/accounts/account_store.h"
#include "server/service/persistence.h"

typedef struct Ticket Ticket;
typedef struct ArrivingRoom ArrivingRoom;

// Who waits for a request.
typedef struct {
    Ticket *ticket;        // a client's command, or NULL
    Name room;             // whose rules made it; may be empty
    ArrivingRoom *arrival; // a room from another daemon, or NULL
    uint32_t player;       // who the user is in that room
    uint64_t write;        // of the journal, which must come first
    bool is_told;          // the rooms have heard of the change already
} AccountOrigin;

typedef LIST(AccountOrigin) AccountOrigins;

// The origins stand beside the requests.
typedef struct {
    AccountRequests requests;
    AccountOrigins origins;
} AccountBatch;

// Zero it, and set the first two.
typedef struct {
    AccountStore *store;
    Logger *log;
    Persistence *persistence; // NULL if no room is kept

    AccountBatch running; // the store's, while it runs
    bool is_running;
    AccountBatch passing; // the reads of joins, which go in the next batch
    AccountBatch waiting;
    size_t bytes; // of all three
    uint64_t last_serial;
    Micros retry_at;
    char trouble[200]; // empty while all is well
} AccountQueue;

// Takes over a data folder's database in place of its store, and applies those of the journal's
// changes that it lacks.
bool account_queue_recover(AccountQueue *queue, Disk *disk, Database *database,
                           AccountRequests *journalled, Error *error);
// Those that have not been run never are, and their tickets are the caller's.
void account_queue_close(AccountQueue *queue);

// Takes over the request. The entries of the room that made a change must be collected first.
void account_queue_add(AccountQueue *queue, AccountRequest request, AccountOrigin origin);
// Whether no more should be added.
bool account_queue_is_full(const AccountQueue *queue);
// The same for a room that has so many in it. The last quarter is kept for those that have few.
bool account_queue_is_full_for(const AccountQueue *queue, uint32_t own);

// The origin of the change with that serial, or NULL if it has had its outcome.
AccountOrigin *account_queue_find(AccountQueue *queue, uint64_t serial);

// Starts a batch if it can. Returns whether one has been run, and then `done` is the caller's.
bool account_queue_work(AccountQueue *queue, Micros now, AccountBatch *done);
// Waits for the batch that is running.
void account_queue_wait(AccountQueue *queue);

void account_batch_free(AccountBatch *batch);
