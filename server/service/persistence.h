// Keeps rooms in a Store, as checkpoints and a journal. The store does one write at a time, and the
// loop never waits for it.
//
// Each room has a journal of its own, and they go to the store together, so that a thousand rooms
// take one sync. No checkpoint stops the rooms: each gives an image when its turn ends, and what
// has happened in it since then is stored beside that.
#pragma once

#include "base/log.h"
#include "server/accounts/request.h"
#include "server/room/checkpoint.h"
#include "server/store/store.h"

typedef struct Persistence Persistence;
typedef struct StoredRoom StoredRoom;

// Takes over the store. Every checkpoint holds `scene_names`, which it takes over too.
Persistence *persistence_create(Store *store, Buffer scene_names, Logger *log);

// It does not write what is still pending, just as a crash would not.
void persistence_destroy(Persistence *persistence);

// Rooms are stored in the order in which they are added. This must be followed by
// persistence_flush.
StoredRoom *persistence_add_room(Persistence *persistence, Room *room);
// Adds one with an entry in the journal: that it has just been opened or, with the bytes of its
// `image`, that it has come from another daemon.
StoredRoom *persistence_open_room(Persistence *persistence, Room *room, const Buffer *image);
void persistence_close_room(Persistence *persistence, StoredRoom *stored);

// The room is on another thread from the one call to the other, and is left alone. The first
// returns whether a checkpoint waits for it. Its image at the end of that time must then go to the
// second.
bool persistence_lend(StoredRoom *stored);
void persistence_take_back(Persistence *persistence, StoredRoom *stored, const RoomImage *image);
// For a room that takes no turns: gives its image to a checkpoint, if one waits for it.
void persistence_take_image(Persistence *persistence, StoredRoom *stored);

// Makes all that has happened in the room part of the next write.
void persistence_collect(Persistence *persistence, StoredRoom *stored);

// Adds a change of a user's account to the next write, which is made soon and synced, and returns
// that write's number. Checkpoints hold the change too, until the database has it.
uint64_t persistence_add_account_change(Persistence *persistence, const AccountRequest *change);
void persistence_forget_account_changes(Persistence *persistence, uint64_t up_to_serial);

// Returns when it next has something to do. `work_done` is all the time spent so far on what a
// recovery would have to do again.
Micros persistence_work(Persistence *persistence, Micros work_done, Micros now);

// Writes a checkpoint, and waits for it. No room may be lent. Returns whether all is stored.
bool persistence_flush(Persistence *persistence, Micros now);

// Asks for all that has happened to be written soon, and returns the number of the write that will.
uint64_t persistence_request_write(Persistence *persistence);
uint64_t persistence_last_good_write(const Persistence *persistence);
// The last that failed, but that the store may have taken all the same.
uint64_t persistence_last_doubtful_write(const Persistence *persistence);

// Why changes cannot be stored now, or NULL.
const char *persistence_trouble(const Persistence *persistence);

uint64_t persistence_checkpoints(const Persistence *persistence);

// The room's last tick that would survive a loss of power.
uint64_t persistence_durable_tick(const StoredRoom *stored);
