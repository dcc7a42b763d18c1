#include "server/net/keeper.h"

#include <stdio.h>

#include "server/room/journal.h"
#include "server/scene/instance_image.h"

#define WRITE_EVERY (200 * MILLISECOND)
#define SYNC_EVERY SECOND
#define RETRY_AFTER SECOND
#define TOO_SLOW (2 * SECOND)

// A recovery does the work since the last checkpoint again, so that is what brings on the next.
#define MAX_WORK_TO_REDO (700 * MILLISECOND)
#define CHECKPOINT_EVERY (60 * SECOND)

enum { MAX_JOURNAL_BYTES = 16 << 20, MAX_PENDING_BYTES = 64 << 20, MAX_HELD_REPLIES = 8192 };

static void add_entry(Service *service, int kind) {
    entry_write(&service->keeper->pending, kind, &service->section);
}

static Buffer *start_entry(Service *service, const Room *room) {
    service->section.count = 0;
    buffer_add_sized_text(&service->section, room->name);
    return &service->section;
}

void keeper_note_open(Service *service, Room *room) {
    if (!service->keeper)
        return;
    Buffer *body = start_entry(service, room);
    buffer_add_byte(body, room->paused);
    scene_write(room->instance->scene, true, body);
    add_entry(service, KEPT_OPEN);
    journal_start(room, JOURNAL_DATA);
}

void keeper_note_close(Service *service, const Room *room) {
    if (!service->keeper)
        return;
    start_entry(service, room);
    add_entry(service, KEPT_CLOSE);
}

static void gather(Service *service) {
    Keeper *keeper = service->keeper;
    list_each (venue, &service->venues) {
        Room *room = (*venue)->room;
        Buffer *entries = &room->journals[JOURNAL_DATA].entries;
        journal_mark_time(room, JOURNAL_DATA);
        if (!entries->count)
            continue;
        buffer_add(start_entry(service, room), entries->items, entries->count);
        add_entry(service, KEPT_ROOM);
        entries->count = 0;
    }
    keeper->has_gap |= keeper->pending.count > MAX_PENDING_BYTES;
    if (keeper->has_gap)
        list_free(&keeper->pending);
}

// The first record: how many rooms follow, and the scenes that the daemon was started with.
static bool make_record(void *context, uint32_t index, Buffer *out) {
    const Writing *writing = context;
    if (index == 0) {
        buffer_add_varint(out, writing->images.count);
        buffer_add(out, writing->scene_names.items, writing->scene_names.count);
    } else if (index <= writing->images.count) {
        room_image_write(&writing->images.items[index - 1], out);
    }
    return index <= writing->images.count;
}

static void write_out(Job *job) {
    Writing *writing = (Writing *)job;
    if (writing->skips_record)
        writing->folder->journal_bytes = 0;
    else if (!writing->checkpoints || writing->folder->journal >= 0)
        writing->errnum = folder_append(writing->folder, &writing->record, writing->syncs);
    if (writing->checkpoints)
        writing->errnum = folder_checkpoint(writing->folder, make_record, writing);
}

static Micros work_so_far(const Service *service) {
    return service->counters.all_tick_times.sum + service->counters.command_time;
}

static void start_job(Service *service, bool checkpoints, Micros now) {
    Keeper *keeper = service->keeper;
    Writing *writing = &keeper->writing;
    *writing = (Writing){.job.run = write_out,
                         .folder = &keeper->folder,
                         .record = keeper->pending,
                         .syncs = checkpoints || now >= keeper->next_sync,
                         .checkpoints = checkpoints,
                         .skips_record = keeper->has_gap};
    keeper->pending = (Buffer){0};
    keeper->bytes_since_checkpoint += writing->record.count;
    keeper->next_sync = writing->syncs ? now + SYNC_EVERY : keeper->next_sync;
    keeper->is_unsynced = !writing->syncs;
    list_each (venue, &service->venues) {
        (*venue)->tick_being_written = (*venue)->room->tick;
        if (checkpoints)
            list_push(&writing->images, room_image_take((*venue)->room, true));
    }
    if (checkpoints) {
        list_each (scene, &service->scenes)
            buffer_add_sized_text(&writing->scene_names, (*scene)->name);
        keeper->has_gap = false;
        keeper->bytes_since_checkpoint = 0;
        keeper->work_at_checkpoint = work_so_far(service);
        keeper->next_checkpoint = now + CHECKPOINT_EVERY;
    }
    keeper->is_writing = true;
    keeper->jobs++;
    keeper->job_started = now;
    service->disk->start(service->disk, &writing->job);
}

static void set_trouble(Service *service, const char *what, const char *why) {
    Keeper *keeper = service->keeper;
    char text[sizeof keeper->trouble];
    snprintf(text, sizeof text, "%s%s", what, why);
    if (*text && strcmp(text, keeper->trouble) != 0)
        service_log(service, LOG_WARNING,
                    "%s. Play goes on; joins and admin changes are refused meanwhile", text);
    else if (!*text && *keeper->trouble)
        service_log(service, LOG_WARNING, "the disk has recovered, and everything is stored again");
    memcpy(keeper->trouble, text, sizeof text);
}

static void release_replies(Service *service) {
    Keeper *keeper = service->keeper;
    uint32_t kept = 0;
    list_each (held, &keeper->held) {
        if (held->job > keeper->jobs) {
            keeper->held.items[kept++] = *held;
            continue;
        }
        reply_send(service, &held->to, &held->text, true);
        list_free(&held->text);
    }
    keeper->held.count = kept;
}

static void finish_job(Service *service, Micros now) {
    Keeper *keeper = service->keeper;
    Writing *writing = &keeper->writing;
    keeper->is_writing = false;
    list_each (image, &writing->images)
        room_image_free(image);
    list_free(&writing->images);
    list_free(&writing->scene_names);
    list_free(&writing->record);
    if (writing->errnum) {
        keeper->has_gap = true;
        keeper->next_checkpoint = now + RETRY_AFTER;
        set_trouble(service, "the data folder cannot be written: ", strerror(-writing->errnum));
        return;
    }
    keeper->checkpoints += writing->checkpoints;
    list_each (venue, &service->venues)
        if (writing->syncs)
            (*venue)->durable_tick = (*venue)->tick_being_written;
    if (keeper->has_gap)
        keeper->next_checkpoint = now;
    else
        set_trouble(service, "", "");
    release_replies(service);
}

static bool wants_checkpoint(const Service *service, Micros now) {
    const Keeper *keeper = service->keeper;
    if (keeper->has_gap)
        return now >= keeper->next_checkpoint;
    return keeper->bytes_since_checkpoint &&
           (now >= keeper->next_checkpoint || keeper->bytes_since_checkpoint > MAX_JOURNAL_BYTES ||
            work_so_far(service) - keeper->work_at_checkpoint > MAX_WORK_TO_REDO);
}

Micros keeper_work(Service *service, Micros now) {
    Keeper *keeper = service->keeper;
    if (!keeper)
        return FOREVER;
    if (keeper->is_writing && atomic_load(&keeper->writing.job.is_done))
        finish_job(service, now);
    if (keeper->is_writing && now - keeper->job_started > TOO_SLOW && !*keeper->trouble)
        set_trouble(service,
                    "the disk is too slow: ", "a write to the data folder has taken over 2 s");
    bool is_awaited = keeper->held.count && !keeper->is_writing && !keeper->has_gap;
    if (now < keeper->next_write && !is_awaited)
        return keeper->next_write;
    keeper->next_write = now + WRITE_EVERY;
    gather(service);
    bool checkpoints = wants_checkpoint(service, now),
         has_work = keeper->pending.count || is_awaited ||
                    (keeper->is_unsynced && now >= keeper->next_sync);
    if (!keeper->is_writing && (checkpoints || (has_work && !keeper->has_gap)))
        start_job(service, checkpoints, now);
    return keeper->next_write;
}

static void wait_for_job(Service *service) {
    if (!service->keeper->is_writing)
        return;
    service->disk->wait(service->disk, &service->keeper->writing.job);
    finish_job(service, service_now(service));
}

bool keeper_flush(Service *service) {
    if (!service->keeper)
        return true;
    wait_for_job(service);
    gather(service);
    start_job(service, true, service_now(service));
    wait_for_job(service);
    return !service->keeper->has_gap;
}

bool keeper_accepts(const Service *service, Error *error) {
    const Keeper *keeper = service->keeper;
    if (keeper && *keeper->trouble)
        return fail(error, ERROR_BUSY, "%s; try again once it has recovered", keeper->trouble);
    return !keeper || keeper->held.count < MAX_HELD_REPLIES ||
           fail(error, ERROR_BUSY, "the limit of %d replies are waiting for the disk",
                MAX_HELD_REPLIES);
}

bool keeper_hold(Service *service, const ReplyTo *to, const Buffer *text) {
    if (!service->keeper)
        return false;
    HeldReply held = {.to = *to, .job = service->keeper->jobs + 1};
    buffer_add(&held.text, text->items, text->count);
    list_push(&service->keeper->held, held);
    return true;
}

void keeper_free(Service *service) {
    Keeper *keeper = service->keeper;
    if (!keeper)
        return;
    list_each (held, &keeper->held) {
        list_free(&held->text);
        if (held->to.asker)
            presence_release(held->to.asker);
    }
    list_free(&keeper->held);
    wait_for_job(service);
    folder_close(&keeper->folder);
    list_free(&keeper->pending);
    free(keeper);
    service->keeper = NULL;
}
