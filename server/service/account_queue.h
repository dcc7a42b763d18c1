// The reads and changes of users' accounts, on their way to the database. That runs on the disk's
// thread, a batch at a time and in order, so a read sees every change that came before it.
//
// With a data folder, a change goes into the journal first, in the same write as the tick that made
// it. Only then may it reach the database. So after a crash a win is in both its room and its
// board, or in neither, and a recovery applies just those changes that the database lacks.
#pragma once

#include "server/accounts/database.h"
#include "server/service/persistence.h"

typedef struct Ticket Ticket;

// Who waits for a request.
typedef struct {
    Ticket *ticket; // a client's command, or NULL
    Name room;      // whose rules made it; may be empty
    uint64_t write; // of the data folder, which must come first
} AccountOrigin;

typedef LIST(AccountOrigin) AccountOrigins;

// The origins stand beside the requests.
typedef struct {
    AccountRequests requests;
    AccountOrigins origins;
} AccountBatch;

// Zero it, and set the first two.
typedef struct {
    Job job;    // first, so that its thread can find the rest
    Disk *disk; // NULL: the database runs on this thread
    Logger *log;
    Persistence *persistence; // NULL without a data folder

    // The job's, while it runs
    Database *database; // without a folder, it is NULL until it is needed
    AccountBatch running;
    bool has_succeeded;
    Error error;

    bool is_running;
    AccountBatch waiting;
    size_t bytes; // of both batches
    uint64_t last_serial;
    Micros retry_at;
    char trouble[200]; // empty while all is well
} AccountQueue;

// Opens a data folder's database, and applies those of the journal's changes that it lacks.
bool account_queue_open(AccountQueue *queue, const char *path, AccountRequests *journalled,
                        Error *error);
// Those that have not been run never are, and their tickets are the caller's.
void account_queue_close(AccountQueue *queue);

// Takes over the request. The entries of the room that made a change must be collected first.
void account_queue_add(AccountQueue *queue, AccountRequest request, AccountOrigin origin);
// Whether no more should be added.
bool account_queue_is_full(const AccountQueue *queue);

// Starts a batch if it can. Returns whether one has been run, and then `done` is the caller's.
bool account_queue_work(AccountQueue *queue, Micros now, AccountBatch *done);
// Waits for the batch that is running.
void account_queue_wait(AccountQueue *queue);

void account_batch_free(AccountBatch *batch);
