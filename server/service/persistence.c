#include "server/service/persistence.h"

#include <stdio.h>

#include "server/room/checkpoint.h"
#include "server/room/journal.h"
#include "server/scene/instance_image.h"

#define WRITE_EVERY (200 * MILLISECOND)
#define SYNC_EVERY SECOND
#define RETRY_AFTER SECOND
#define TOO_SLOW (2 * SECOND)

// A recovery does all the work since the last checkpoint again. A checkpoint is taken when that
// work reaches this much, which bounds how long a recovery takes.
#define MAX_WORK_TO_REDO (700 * MILLISECOND)
#define CHECKPOINT_EVERY (60 * SECOND)

enum { MAX_JOURNAL_BYTES = 16 << 20, MAX_PENDING_BYTES = 64 << 20 };

typedef struct {
    Room *room;
    Journal journal;
    uint64_t tick_being_written, durable_tick;
} StoredRoom;

// One write, which the disk's thread owns until it is done.
typedef struct {
    Job job; // first, so that it can find the rest
    Folder *folder;
    const Buffer *scene_names;
    Buffer record;
    LIST(RoomImage) images;
    bool syncs, checkpoints, skips_record;
    int errnum;
} Write;

struct Persistence {
    Folder folder; // the write's, while there is one
    Buffer scene_names;
    Logger *log;
    LIST(StoredRoom *) rooms;

    Write write;
    uint64_t writes, last_good_write, awaited_write, checkpoints;
    Micros write_started, next_write, next_sync, next_checkpoint;
    Micros work_done, work_at_checkpoint;
    size_t bytes_since_checkpoint;

    Buffer pending; // entries that no write has taken
    Buffer entry;   // the body of the one being made
    bool is_writing, is_unsynced;
    bool has_gap;      // entries were lost, so only a checkpoint can follow
    char trouble[200]; // empty while all is well
};

Persistence *persistence_create(const Folder *folder, Buffer scene_names, bool has_gap,
                                Logger *log) {
    Persistence *persistence = memory_zeroed(1, sizeof *persistence);
    persistence->folder = *folder;
    persistence->scene_names = scene_names;
    persistence->has_gap = has_gap;
    persistence->log = log;
    return persistence;
}

static Buffer *start_entry(Persistence *persistence, const Room *room) {
    persistence->entry.count = 0;
    buffer_add_sized_text(&persistence->entry, room_name(room));
    return &persistence->entry;
}

static void add_entry(Persistence *persistence, int kind) {
    entry_write(&persistence->pending, kind, &persistence->entry);
}

void persistence_add_room(Persistence *persistence, Room *room, bool was_just_opened) {
    if (was_just_opened) {
        Buffer *body = start_entry(persistence, room);
        buffer_add_byte(body, room_is_paused(room));
        scene_write(room_instance(room)->scene, true, body);
        add_entry(persistence, STORED_OPEN);
    }
    StoredRoom *stored = memory_zeroed(1, sizeof *stored);
    *stored = (StoredRoom){.room = room, .journal.is_private = true};
    room_attach_journal(room, &stored->journal);
    list_push(&persistence->rooms, stored);
}

static uint32_t position_of(const Persistence *persistence, const Room *room) {
    uint32_t position = 0;
    while (position < persistence->rooms.count && persistence->rooms.items[position]->room != room)
        position++;
    assert(position < persistence->rooms.count);
    return position;
}

static void release_room(StoredRoom *stored) {
    room_detach_journal(stored->room, &stored->journal);
    list_free(&stored->journal.entries);
    free(stored);
}

void persistence_close_room(Persistence *persistence, Room *room) {
    start_entry(persistence, room);
    add_entry(persistence, STORED_CLOSE);
    uint32_t position = position_of(persistence, room);
    release_room(persistence->rooms.items[position]);
    list_remove(&persistence->rooms, position);
}

static void gather(Persistence *persistence) {
    list_each (each, &persistence->rooms) {
        StoredRoom *stored = *each;
        Buffer *entries = &stored->journal.entries;
        journal_advance(&stored->journal, room_status(stored->room).tick);
        if (!entries->count)
            continue;
        buffer_add(start_entry(persistence, stored->room), entries->items, entries->count);
        add_entry(persistence, STORED_CHANGES);
        entries->count = 0;
    }
    persistence->has_gap |= persistence->pending.count > MAX_PENDING_BYTES;
    if (persistence->has_gap)
        list_free(&persistence->pending);
}

// The first record says how many rooms follow, and names the scenes that the daemon was started
// with.
static bool make_record(void *context, uint32_t index, Buffer *out) {
    const Write *write = context;
    if (index == 0) {
        buffer_add_varint(out, write->images.count);
        buffer_add(out, write->scene_names->items, write->scene_names->count);
    } else if (index <= write->images.count) {
        room_image_write(&write->images.items[index - 1], out);
    }
    return index <= write->images.count;
}

// On the disk's thread.
static void write_out(Job *job) {
    Write *write = (Write *)job;
    if (write->skips_record)
        write->folder->journal_bytes = 0;
    else if (!write->checkpoints || write->folder->journal >= 0)
        write->errnum = folder_append(write->folder, &write->record, write->syncs);
    if (write->checkpoints)
        write->errnum = folder_checkpoint(write->folder, make_record, write);
}

static void start_write(Persistence *persistence, bool checkpoints, Micros now) {
    Write *write = &persistence->write;
    *write = (Write){.job.run = write_out,
                     .folder = &persistence->folder,
                     .scene_names = &persistence->scene_names,
                     .record = persistence->pending,
                     .syncs = checkpoints || now >= persistence->next_sync,
                     .checkpoints = checkpoints,
                     .skips_record = persistence->has_gap};
    persistence->pending = (Buffer){0};
    persistence->bytes_since_checkpoint += write->record.count;
    if (write->syncs)
        persistence->next_sync = now + SYNC_EVERY;
    persistence->is_unsynced = !write->syncs;
    list_each (stored, &persistence->rooms) {
        (*stored)->tick_being_written = room_status((*stored)->room).tick;
        if (checkpoints)
            list_push(&write->images, room_image_take((*stored)->room, true));
    }
    if (checkpoints) {
        persistence->has_gap = false;
        persistence->bytes_since_checkpoint = 0;
        persistence->work_at_checkpoint = persistence->work_done;
        persistence->next_checkpoint = now + CHECKPOINT_EVERY;
    }
    persistence->is_writing = true;
    persistence->writes++;
    persistence->write_started = now;
    Disk *disk = persistence->folder.disk;
    disk->start(disk, &write->job);
}

static void set_trouble(Persistence *persistence, const char *what, const char *why) {
    char text[sizeof persistence->trouble];
    snprintf(text, sizeof text, "%s%s", what, why);
    if (*text && strcmp(text, persistence->trouble) != 0)
        log_line(persistence->log, LOG_WARNING,
                 "%s. Play goes on; joins and admin changes are refused meanwhile", text);
    else if (!*text && *persistence->trouble)
        log_line(persistence->log, LOG_WARNING,
                 "the disk has recovered, and everything is stored again");
    memcpy(persistence->trouble, text, sizeof text);
}

static void finish_write(Persistence *persistence, Micros now) {
    Write *write = &persistence->write;
    persistence->is_writing = false;
    list_each (image, &write->images)
        room_image_free(image);
    list_free(&write->images);
    list_free(&write->record);
    if (write->errnum) {
        persistence->has_gap = true;
        persistence->next_checkpoint = now + RETRY_AFTER;
        set_trouble(persistence, "the data folder cannot be written: ", strerror(-write->errnum));
        return;
    }
    persistence->last_good_write = persistence->writes;
    persistence->checkpoints += write->checkpoints;
    if (write->syncs)
        list_each (stored, &persistence->rooms)
            (*stored)->durable_tick = (*stored)->tick_being_written;
    if (persistence->has_gap)
        persistence->next_checkpoint = now;
    else
        set_trouble(persistence, "", "");
}

static bool wants_checkpoint(const Persistence *persistence, Micros now) {
    if (persistence->has_gap)
        return now >= persistence->next_checkpoint;
    return persistence->bytes_since_checkpoint &&
           (now >= persistence->next_checkpoint ||
            persistence->bytes_since_checkpoint > MAX_JOURNAL_BYTES ||
            persistence->work_done - persistence->work_at_checkpoint > MAX_WORK_TO_REDO);
}

Micros persistence_work(Persistence *persistence, Micros work_done, Micros now) {
    persistence->work_done = work_done;
    if (persistence->is_writing && atomic_load(&persistence->write.job.is_done))
        finish_write(persistence, now);
    if (persistence->is_writing && now - persistence->write_started > TOO_SLOW &&
        !*persistence->trouble)
        set_trouble(persistence,
                    "the disk is too slow: ", "a write to the data folder has taken over 2 s");
    bool is_awaited = persistence->awaited_write > persistence->last_good_write &&
                      !persistence->is_writing && !persistence->has_gap;
    if (now < persistence->next_write && !is_awaited)
        return persistence->next_write;
    persistence->next_write = now + WRITE_EVERY;
    gather(persistence);
    bool checkpoints = wants_checkpoint(persistence, now),
         has_work = persistence->pending.count || is_awaited ||
                    (persistence->is_unsynced && now >= persistence->next_sync);
    if (!persistence->is_writing && (checkpoints || (has_work && !persistence->has_gap)))
        start_write(persistence, checkpoints, now);
    return persistence->next_write;
}

static void wait_for_write(Persistence *persistence, Micros now) {
    if (!persistence->is_writing)
        return;
    Disk *disk = persistence->folder.disk;
    disk->wait(disk, &persistence->write.job);
    finish_write(persistence, now);
}

bool persistence_flush(Persistence *persistence, Micros now) {
    wait_for_write(persistence, now);
    gather(persistence);
    start_write(persistence, true, now);
    wait_for_write(persistence, now);
    return !persistence->has_gap;
}

void persistence_destroy(Persistence *persistence) {
    wait_for_write(persistence, 0);
    list_each (stored, &persistence->rooms)
        release_room(*stored);
    list_free(&persistence->rooms);
    folder_close(&persistence->folder);
    list_free(&persistence->scene_names);
    list_free(&persistence->pending);
    list_free(&persistence->entry);
    free(persistence);
}

uint64_t persistence_request_write(Persistence *persistence) {
    return persistence->awaited_write = persistence->writes + 1;
}

uint64_t persistence_last_good_write(const Persistence *persistence) {
    return persistence->last_good_write;
}

const char *persistence_trouble(const Persistence *persistence) {
    return *persistence->trouble ? persistence->trouble : NULL;
}

uint64_t persistence_checkpoints(const Persistence *persistence) {
    return persistence->checkpoints;
}

uint64_t persistence_durable_tick(const Persistence *persistence, const Room *room) {
    return persistence->rooms.items[position_of(persistence, room)]->durable_tick;
}
