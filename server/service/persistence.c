#include "server/service/persistence.h"

#include <stdio.h>

#include "server/room/journal.h"
#include "server/scene/instance_image.h"
#include "server/store/records.h"

#define WRITE_EVERY (200 * MILLISECOND)
#define SYNC_EVERY SECOND
#define RETRY_AFTER SECOND
#define TOO_SLOW (2 * SECOND)

// A recovery does all the work since the last checkpoint again. A checkpoint is taken when that
// work reaches this much, which bounds how long a recovery takes.
#define MAX_WORK_TO_REDO (700 * MILLISECOND)
#define CHECKPOINT_EVERY (60 * SECOND)

enum { MAX_JOURNAL_BYTES = 16 << 20, MAX_PENDING_BYTES = 64 << 20 };

struct StoredRoom {
    Room *room;
    Journal journal;
    bool is_lent;
    bool is_owed; // it was lent when the journals were last collected
    uint64_t tick_collected, tick_being_written, durable_tick;

    // For the checkpoint that is being gathered. A room that opened meanwhile needs no image.
    bool owes_image, has_image;
    RoomImage image;
    Buffer since; // its entries after the image, or from its opening

    RoomImage spent; // it shares with the room, so it is freed only when that is back
    bool has_spent;
};

typedef struct {
    RoomImage image;
    StoredRoom *stored; // NULL once that has closed. The disk's thread does not read it
} LentImage;

// One write, which is the store's until it is done.
typedef struct {
    StoreWrite out;
    const Buffer *scene_names;
    Buffer since;
    LIST(LentImage) images;
} Write;

struct Persistence {
    Store *store;
    Buffer scene_names;
    Logger *log;
    LIST(StoredRoom *) rooms;

    Write write;
    uint64_t writes, last_good_write, last_doubtful_write, awaited_write, checkpoints;
    Micros write_started, next_write, next_sync, next_checkpoint;
    Micros work_done, work_at_checkpoint;
    size_t bytes_since_checkpoint;

    Buffer pending;         // entries that no write has taken
    Buffer entry;           // the body of the one being made
    Buffer account_changes; // entries that the database has yet to apply
    bool is_writing, is_unsynced;
    bool is_gathering; // a checkpoint
    uint32_t images_owed;
    bool has_gap;      // entries were lost, so only a checkpoint can follow
    char trouble[200]; // empty while all is well
};

Persistence *persistence_create(Store *store, Buffer scene_names, Logger *log) {
    Persistence *persistence = memory_zeroed(1, sizeof *persistence);
    persistence->store = store;
    persistence->scene_names = scene_names;
    persistence->log = log;
    return persistence;
}

static Buffer *start_entry(Persistence *persistence, const Room *room) {
    persistence->entry.count = 0;
    buffer_add_sized_text(&persistence->entry, room_name(room));
    return &persistence->entry;
}

static void add_entry(Persistence *persistence, StoredRoom *stored, int kind) {
    entry_write(&persistence->pending, kind, &persistence->entry);
    if (persistence->is_gathering && !stored->owes_image)
        entry_write(&stored->since, kind, &persistence->entry);
}

StoredRoom *persistence_add_room(Persistence *persistence, Room *room) {
    StoredRoom *stored = memory_zeroed(1, sizeof *stored);
    *stored = (StoredRoom){
        .room = room, .journal.is_private = true, .tick_collected = room_status(room).tick};
    room_attach_journal(room, &stored->journal);
    list_push(&persistence->rooms, stored);
    return stored;
}

StoredRoom *persistence_open_room(Persistence *persistence, Room *room, const Buffer *image) {
    StoredRoom *stored = persistence_add_room(persistence, room);
    Buffer *body = start_entry(persistence, room);
    if (image) {
        buffer_add(body, image->items, image->count);
    } else {
        buffer_add_byte(body, room_is_paused(room));
        scene_write(room_scene(room), true, body);
        room_setup_write(room_setup(room), true, body);
    }
    add_entry(persistence, stored, image ? STORED_IMAGE : STORED_OPEN);
    list_free(body);
    return stored;
}

static void free_spent_image(StoredRoom *stored) {
    if (stored->has_spent)
        room_image_free(&stored->spent);
    stored->has_spent = false;
}

static void forget_gathered(Persistence *persistence, StoredRoom *stored) {
    persistence->images_owed -= stored->owes_image;
    if (stored->has_image)
        room_image_free(&stored->image);
    stored->owes_image = stored->has_image = false;
    list_free(&stored->since);
}

static void release_room(Persistence *persistence, StoredRoom *stored) {
    assert(!stored->is_lent);
    forget_gathered(persistence, stored);
    free_spent_image(stored);
    list_each (lent, &persistence->write.images)
        lent->stored = lent->stored == stored ? NULL : lent->stored;
    room_detach_journal(stored->room, &stored->journal);
    list_free(&stored->journal.entries);
    free(stored);
}

void persistence_close_room(Persistence *persistence, StoredRoom *stored) {
    start_entry(persistence, stored->room);
    add_entry(persistence, stored, STORED_CLOSE);
    list_remove_value(&persistence->rooms, stored);
    release_room(persistence, stored);
}

void persistence_collect(Persistence *persistence, StoredRoom *stored) {
    assert(!stored->is_lent);
    Buffer *entries = &stored->journal.entries;
    stored->is_owed = false;
    journal_advance(&stored->journal, stored->tick_collected = room_status(stored->room).tick);
    if (!entries->count)
        return;
    buffer_add(start_entry(persistence, stored->room), entries->items, entries->count);
    add_entry(persistence, stored, STORED_CHANGES);
    entries->count = 0;
    if (!persistence->has_gap && persistence->pending.count > MAX_PENDING_BYTES) {
        persistence->has_gap = true;
        persistence->next_checkpoint = 0;
    }
    if (persistence->has_gap)
        list_free(&persistence->pending);
}

uint64_t persistence_add_account_change(Persistence *persistence, const AccountRequest *change) {
    persistence->entry.count = 0;
    account_change_write(change, &persistence->entry);
    entry_write(&persistence->pending, STORED_ACCOUNT, &persistence->entry);
    entry_write(&persistence->account_changes, STORED_ACCOUNT, &persistence->entry);
    persistence->next_sync = 0;
    return persistence_request_write(persistence);
}

// An entry's body starts with its serial.
void persistence_forget_account_changes(Persistence *persistence, uint64_t up_to_serial) {
    Buffer *changes = &persistence->account_changes;
    Reader rest = reader_of(changes->items, changes->count);
    for (Reader next = rest; reader_left(&next); rest = next) {
        read_byte(&next);
        Reader body = read_sized(&next);
        if (read_varint(&body) > up_to_serial)
            break;
    }
    changes->count = (uint32_t)reader_left(&rest);
    if (changes->count)
        memmove(changes->items, rest.at, changes->count);
    else
        list_free(changes);
}

static void collect_all(Persistence *persistence) {
    list_each (stored, &persistence->rooms) {
        (*stored)->is_owed = true;
        if (!(*stored)->is_lent)
            persistence_collect(persistence, *stored);
    }
    if (persistence->has_gap)
        list_free(&persistence->pending);
}

bool persistence_lend(StoredRoom *stored) {
    stored->is_lent = true;
    return stored->owes_image;
}

void persistence_take_back(Persistence *persistence, StoredRoom *stored, const RoomImage *image) {
    stored->is_lent = false;
    free_spent_image(stored);
    if (stored->is_owed || image)
        persistence_collect(persistence, stored);
    if (!image)
        return;
    assert(stored->owes_image);
    stored->image = *image;
    stored->has_image = true;
    stored->owes_image = false;
    if (--persistence->images_owed == 0)
        persistence->next_write = 0;
}

void persistence_take_image(Persistence *persistence, StoredRoom *stored) {
    assert(!stored->is_lent);
    if (!stored->owes_image)
        return;
    RoomImage image = room_image_take(stored->room, true);
    persistence_take_back(persistence, stored, &image);
}

static void begin_checkpoint(Persistence *persistence) {
    list_each (stored, &persistence->rooms) {
        forget_gathered(persistence, *stored);
        (*stored)->owes_image = true;
        persistence->images_owed++;
    }
    persistence->is_gathering = true;
    persistence->work_at_checkpoint = persistence->work_done;
}

// The first record says how many rooms follow and what has happened since their images, and names
// the scenes that the daemon was started with.
static bool make_record(void *context, uint32_t index, Buffer *out) {
    const Write *write = context;
    if (index == 0) {
        buffer_add_varint(out, write->images.count);
        buffer_add_sized(out, write->since.items, write->since.count);
        buffer_add(out, write->scene_names->items, write->scene_names->count);
    } else if (index <= write->images.count) {
        room_image_write(&write->images.items[index - 1].image, out);
    }
    return index <= write->images.count;
}

static void start_write(Persistence *persistence, bool checkpoints, Micros now) {
    Write *write = &persistence->write;
    *write = (Write){{.record = persistence->pending,
                      .make = checkpoints ? make_record : NULL,
                      .context = write,
                      .syncs = checkpoints || now >= persistence->next_sync,
                      .skips_record = persistence->has_gap},
                     .scene_names = &persistence->scene_names};
    persistence->pending = (Buffer){0};
    persistence->bytes_since_checkpoint += write->out.record.count;
    if (write->out.syncs)
        persistence->next_sync = now + SYNC_EVERY;
    persistence->is_unsynced = !write->out.syncs;
    list_each (each, &persistence->rooms) {
        StoredRoom *stored = *each;
        stored->tick_being_written = stored->tick_collected;
        if (!checkpoints)
            continue;
        if (stored->has_image)
            list_push(&write->images, (LentImage){stored->image, stored});
        buffer_add(&write->since, stored->since.items, stored->since.count);
        stored->has_image = false;
        list_free(&stored->since);
    }
    if (checkpoints) {
        buffer_add(&write->since, persistence->account_changes.items,
                   persistence->account_changes.count);
        persistence->has_gap = persistence->is_gathering = false;
        persistence->bytes_since_checkpoint = 0;
        persistence->next_checkpoint = now + CHECKPOINT_EVERY;
    }
    persistence->is_writing = true;
    persistence->writes++;
    persistence->write_started = now;
    persistence->store->start(persistence->store, &write->out);
}

static void set_trouble(Persistence *persistence, const char *what, const char *why) {
    char text[sizeof persistence->trouble];
    snprintf(text, sizeof text, "%s%s", what, why);
    if (*text && strcmp(text, persistence->trouble) != 0)
        log_line(persistence->log, LOG_WARNING,
                 "%s. Play goes on; joins and admin changes are refused meanwhile", text);
    else if (!*text && *persistence->trouble)
        log_line(persistence->log, LOG_WARNING, "%s has recovered, and everything is stored again",
                 persistence->store->name);
    memcpy(persistence->trouble, text, sizeof text);
}

static void finish_write(Persistence *persistence, Micros now) {
    Write *write = &persistence->write;
    persistence->is_writing = false;
    list_each (lent, &write->images) {
        if (lent->stored && lent->stored->is_lent) {
            assert(!lent->stored->has_spent);
            lent->stored->spent = lent->image;
            lent->stored->has_spent = true;
        } else {
            room_image_free(&lent->image);
        }
    }
    list_free(&write->since);
    list_free(&write->images);
    list_free(&write->out.record);
    if (write->out.may_have_landed)
        persistence->last_doubtful_write = persistence->writes;
    if (*write->out.failure) {
        persistence->has_gap = true;
        persistence->next_checkpoint = now + RETRY_AFTER;
        set_trouble(persistence, write->out.failure, "");
        return;
    }
    persistence->last_good_write = persistence->writes;
    persistence->checkpoints += write->out.make != NULL;
    if (write->out.syncs)
        list_each (stored, &persistence->rooms)
            (*stored)->durable_tick = (*stored)->tick_being_written;
    if (!persistence->has_gap)
        set_trouble(persistence, "", "");
}

static bool wants_checkpoint(const Persistence *persistence, Micros now) {
    if (persistence->has_gap)
        return now >= persistence->next_checkpoint && !persistence->store->outage;
    return persistence->bytes_since_checkpoint &&
           (now >= persistence->next_checkpoint ||
            persistence->bytes_since_checkpoint > MAX_JOURNAL_BYTES ||
            persistence->work_done - persistence->work_at_checkpoint > MAX_WORK_TO_REDO);
}

static void heed_store(Persistence *persistence, Micros now) {
    Store *store = persistence->store;
    if (persistence->is_writing && store->is_done(store, false))
        finish_write(persistence, now);
    if (store->has_gap) {
        store->has_gap = false;
        persistence->has_gap = true;
        persistence->next_checkpoint = persistence->next_write = now;
    }
    if (store->outage && !*persistence->trouble)
        set_trouble(persistence, store->outage, "");
    if (persistence->is_writing && now - persistence->write_started > TOO_SLOW &&
        !*persistence->trouble)
        set_trouble(persistence, store->name, " is too slow: a write has taken over 2 s");
}

// A write that someone waits for need not collect the rooms that nobody has asked about.
Micros persistence_work(Persistence *persistence, Micros work_done, Micros now) {
    persistence->work_done = work_done;
    heed_store(persistence, now);
    bool is_awaited = persistence->awaited_write > persistence->last_good_write &&
                      !persistence->is_writing && !persistence->has_gap;
    if (now < persistence->next_write && !is_awaited)
        return persistence->next_write;
    if (now >= persistence->next_write) {
        persistence->next_write = now + WRITE_EVERY;
        collect_all(persistence);
    }
    if (!persistence->is_gathering && !persistence->is_writing &&
        wants_checkpoint(persistence, now))
        begin_checkpoint(persistence);
    bool checkpoints = persistence->is_gathering && !persistence->images_owed,
         has_work = persistence->pending.count || is_awaited ||
                    (persistence->is_unsynced && now >= persistence->next_sync);
    if (!persistence->is_writing && (checkpoints || (has_work && !persistence->has_gap)))
        start_write(persistence, checkpoints, now);
    return persistence->next_write;
}

static void wait_for_write(Persistence *persistence, Micros now) {
    if (persistence->is_writing && persistence->store->is_done(persistence->store, true))
        finish_write(persistence, now);
}

bool persistence_flush(Persistence *persistence, Micros now) {
    wait_for_write(persistence, now);
    heed_store(persistence, now);
    collect_all(persistence);
    begin_checkpoint(persistence);
    list_each (stored, &persistence->rooms)
        persistence_take_image(persistence, *stored);
    start_write(persistence, true, now);
    wait_for_write(persistence, now);
    return !persistence->has_gap;
}

void persistence_destroy(Persistence *persistence) {
    wait_for_write(persistence, 0);
    list_each (stored, &persistence->rooms)
        release_room(persistence, *stored);
    list_free(&persistence->rooms);
    persistence->store->destroy(persistence->store);
    list_free(&persistence->scene_names);
    list_free(&persistence->pending);
    list_free(&persistence->entry);
    list_free(&persistence->account_changes);
    free(persistence);
}

uint64_t persistence_request_write(Persistence *persistence) {
    return persistence->awaited_write = persistence->writes + 1;
}

uint64_t persistence_last_good_write(const Persistence *persistence) {
    return persistence->last_good_write;
}

uint64_t persistence_last_doubtful_write(const Persistence *persistence) {
    return persistence->last_doubtful_write;
}

const char *persistence_trouble(const Persistence *persistence) {
    return *persistence->trouble ? persistence->trouble : NULL;
}

uint64_t persistence_checkpoints(const Persistence *persistence) {
    return persistence->checkpoints;
}

uint64_t persistence_durable_tick(const StoredRoom *stored) {
    return stored->durable_tick;
}
