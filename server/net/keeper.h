// --data: the journal and the checkpoints of every room, and the replies that wait for them. The
// disk has one job at a time, on another thread, so the loop never waits for it.
#pragma once

#include "server/net/state.h"
#include "server/room/checkpoint.h"
#include "server/store/folder.h"

// The entries of a journal's records. A room's own entries lie inside the first.
enum { KEPT_ROOM = 1, KEPT_OPEN, KEPT_CLOSE };

typedef struct {
    ReplyTo to;
    Buffer text;
    uint64_t job; // it is sent once this one, or a later, has succeeded
} HeldReply;

typedef struct {
    Job job; // first, so that it can find the rest
    Folder *folder;
    Buffer record;
    bool syncs, checkpoints, skips_record;
    Buffer scene_names;
    LIST(RoomImage) images;
    int errnum;
} Writing;

struct Keeper {
    Folder folder; // the job's, while there is one
    Writing writing;
    bool is_writing;
    uint64_t jobs, checkpoints;
    Micros job_started, next_write, next_sync, next_checkpoint;

    Buffer pending; // entries that no job has taken
    bool is_unsynced;
    size_t bytes_since_checkpoint;
    Micros work_at_checkpoint;
    LIST(HeldReply) held;

    bool has_gap;      // entries were lost, so only a checkpoint can follow
    char trouble[200]; // empty while all is well
};

// All of these do nothing for a service without a data folder.

void keeper_note_open(Service *service, Room *room);
void keeper_note_close(Service *service, const Room *room);

// Whether a change can be stored now. If not, the error is `busy`.
bool keeper_accepts(const Service *service, Error *error);

// Holds back a reply until all that has happened is written. Returns false if it need not wait.
bool keeper_hold(Service *service, const ReplyTo *to, const Buffer *text);

// Returns when it next has something to do.
Micros keeper_work(Service *service, Micros now);

// Writes a checkpoint, and waits for it. Returns whether all is stored.
bool keeper_flush(Service *service);

void keeper_free(Service *service);
