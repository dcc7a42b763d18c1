// --record and --replay: a recording's file. Like the journal, it is written on the other thread.
#include <errno.h>
#include <stdio.h>

#include "server/net/state.h"
#include "server/room/recorder.h"
#include "server/room/replay.h"

#define WRITE_EVERY (250 * MILLISECOND)

// A replay is read into memory whole.
#define MAX_RECORDING_BYTES ((uint64_t)2 << 30)

enum { MAX_PENDING_BYTES = 64 << 20, WRITES_A_SYNC = 4, MAX_PARTS_OF_RECORDING = 10000 };

struct Tape {
    Job job; // first, so that it can find the rest
    Disk *disk;
    int file, errnum;
    Buffer writing;
    bool is_writing, syncs;

    Room *room; // NULL once the recording has ended
    Buffer pending;
    uint64_t bytes, writes;
    Micros next_write;
};

static void write_out(Job *job) {
    Tape *tape = (Tape *)job;
    tape->errnum =
        tape->disk->write(tape->disk, tape->file, tape->writing.items, tape->writing.count);
    if (!tape->errnum && tape->syncs)
        tape->errnum = tape->disk->sync(tape->disk, tape->file);
}

static void gather(Tape *tape) {
    recorder_capture(tape->room);
    Buffer *entries = &tape->room->journals[JOURNAL_RECORDING].entries;
    if (entries->count)
        record_write(entries->items, entries->count, &tape->pending);
    tape->bytes += entries->count;
    entries->count = 0;
}

void tape_end(Service *service, const Room *room) {
    Tape *tape = service->tape;
    if (!tape || !room || tape->room != room)
        return;
    gather(tape);
    recorder_stop(tape->room);
    tape->room = NULL;
}

// A recording cannot have a gap, so it ends there.
static void give_up(Service *service, const char *why) {
    if (!service->tape_failed)
        service_log(service, LOG_WARNING, "the recording ends here: %s", why);
    service->tape_failed = true;
    tape_end(service, service->tape->room);
    list_free(&service->tape->pending);
}

static void finish_job(Service *service) {
    Tape *tape = service->tape;
    tape->is_writing = false;
    list_free(&tape->writing);
    if (tape->errnum)
        give_up(service, strerror(-tape->errnum));
}

static void start_job(Tape *tape, bool syncs) {
    tape->writing = tape->pending;
    tape->pending = (Buffer){0};
    tape->syncs = syncs;
    tape->is_writing = true;
    atomic_store(&tape->job.is_done, false);
    tape->disk->start(tape->disk, &tape->job);
}

Micros tape_work(Service *service, Micros now) {
    Tape *tape = service->tape;
    if (!tape || (now < tape->next_write &&
                  !(tape->room && tape->room->journals[JOURNAL_RECORDING].entries.count >
                                      MAX_PENDING_BYTES / 16)))
        return tape ? tape->next_write : FOREVER;
    tape->next_write = now + WRITE_EVERY;
    if (tape->is_writing && atomic_load(&tape->job.is_done))
        finish_job(service);
    if (tape->room)
        gather(tape);
    if (tape->room && tape->bytes > MAX_RECORDING_BYTES)
        give_up(service, "it has reached the limit of 2 GiB");
    else if (tape->is_writing && tape->pending.count > MAX_PENDING_BYTES)
        give_up(service, "the disk is 64 MiB behind");
    else if (!tape->is_writing && tape->pending.count)
        start_job(tape, ++tape->writes % WRITES_A_SYNC == 0);
    return tape->next_write;
}

static void wait_for_job(Service *service) {
    if (!service->tape->is_writing)
        return;
    service->disk->wait(service->disk, &service->tape->job);
    finish_job(service);
}

void tape_close(Service *service) {
    Tape *tape = service->tape;
    if (!tape)
        return;
    tape_end(service, tape->room);
    wait_for_job(service);
    if (!tape->errnum)
        start_job(tape, true);
    wait_for_job(service);
    tape->disk->close(tape->disk, tape->file);
    free(tape);
    service->tape = NULL;
}

bool service_record(Service *service, const char *path, Error *error) {
    if (!service->venues.count)
        return fail(error, ERROR_NOT_FOUND, "there is no room to record");
    int file = service->disk->create(service->disk, path, CREATE_NEW);
    // With a data folder, the daemon must be able to start again with the same flags.
    char next[PATH_BYTES];
    for (int part = 2; file == -EEXIST && service->keeper && part < MAX_PARTS_OF_RECORDING;
         part++) {
        snprintf(next, sizeof next, "%s.%d", path, part);
        if ((file = service->disk->create(service->disk, next, CREATE_NEW)) >= 0)
            service_log(service, LOG_INFO, "%.200s exists, so the recording goes on in %.200s",
                        path, next);
    }
    if (file < 0)
        return fail(error, ERROR_BUSY, "cannot record to %.250s: %s", path,
                    file == -EEXIST ? "it exists, and a recording is never written over"
                                    : strerror(-file));
    Tape *tape = service->tape = memory_zeroed(1, sizeof *tape);
    *tape = (Tape){.job.run = write_out,
                   .disk = service->disk,
                   .file = file,
                   .room = service->venues.items[0]->room};
    Buffer first = recorder_start(tape->room);
    file_header_write(FILE_RECORDING, &tape->pending);
    record_write(first.items, first.count, &tape->pending);
    list_free(&first);
    gather(tape);
    start_job(tape, true);
    wait_for_job(service);
    return !tape->errnum ||
           fail(error, ERROR_BUSY, "cannot record to %.250s: %s", path, strerror(-tape->errnum));
}

static bool read_recording(Service *service, const char *path, RecordFile *file, Error *error) {
    if (!record_file_read(file, service->disk, path, FILE_RECORDING, error))
        return false;
    if (file->whole_bytes < file->blob.length)
        service_log(service, LOG_WARNING, "%.300s: passing over a torn tail of %zu bytes", path,
                    file->blob.length - file->whole_bytes);
    return true;
}

bool service_replay(Service *service, const char *path, Error *error) {
    RecordFile file;
    Room *room = read_recording(service, path, &file, error)
                     ? replay_open(&file, path, service_clock(service), error)
                     : NULL;
    record_file_free(&file);
    if (room) {
        room->paused |= service->starts_paused;
        venue_adopt(service, room);
    }
    return room;
}

bool service_verify(Service *service, const char *path, Verdict *verdict, Error *error) {
    RecordFile file;
    bool read = read_recording(service, path, &file, error) &&
                recording_verify(&file, path, service_clock(service), verdict, error);
    record_file_free(&file);
    return read;
}
