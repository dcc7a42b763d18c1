#include "server/replay/recording_writer.h"

#include "base/text.h"
#include "server/replay/recorder.h"
#include "server/store/records.h"

#define WRITE_EVERY (250 * MILLISECOND)

// A replay is read into memory whole.
#define MAX_RECORDING_BYTES ((uint64_t)2 << 30)

enum { MAX_PENDING_BYTES = 64 << 20, WRITES_A_SYNC = 4 };

struct RecordingWriter {
    Job job; // first, so that it can find the rest
    Disk *disk;
    int file, errnum;
    Buffer writing; // the job's, while there is one
    bool is_writing, syncs;

    const Room *room; // this and the recorder are NULL once the recording has ended
    Recorder *recorder;
    Buffer pending;
    uint64_t bytes, writes;
    Micros next_write;
    char failure[100];
};

static void write_out(Job *job) {
    RecordingWriter *writer = (RecordingWriter *)job;
    Disk *disk = writer->disk;
    writer->errnum = disk->write(disk, writer->file, writer->writing.items, writer->writing.count);
    if (!writer->errnum && writer->syncs)
        writer->errnum = disk->sync(disk, writer->file);
}

static void gather(RecordingWriter *writer) {
    recorder_capture(writer->recorder);
    Buffer *entries = recorder_entries(writer->recorder);
    if (entries->count)
        record_write(entries->items, entries->count, &writer->pending);
    writer->bytes += entries->count;
    entries->count = 0;
}

void recording_writer_release_room(RecordingWriter *writer, const Room *room) {
    if (!writer->recorder || writer->room != room)
        return;
    gather(writer);
    recorder_stop(writer->recorder);
    writer->recorder = NULL;
    writer->room = NULL;
}

static void give_up(RecordingWriter *writer, const char *why) {
    if (!*writer->failure)
        text_copy(writer->failure, sizeof writer->failure, why);
    recording_writer_release_room(writer, writer->room);
    list_free(&writer->pending);
}

static void start_job(RecordingWriter *writer, bool syncs) {
    writer->writing = writer->pending;
    writer->pending = (Buffer){0};
    writer->syncs = syncs;
    writer->is_writing = true;
    disk_start(writer->disk, &writer->job, write_out);
}

static void finish_job(RecordingWriter *writer) {
    writer->is_writing = false;
    list_free(&writer->writing);
    if (writer->errnum)
        give_up(writer, strerror(-writer->errnum));
}

static void wait_for_job(RecordingWriter *writer) {
    if (!writer->is_writing)
        return;
    writer->disk->wait(writer->disk, &writer->job);
    finish_job(writer);
}

RecordingWriter *recording_writer_start(Disk *disk, int file, Room *room) {
    RecordingWriter *writer = memory_zeroed(1, sizeof *writer);
    *writer = (RecordingWriter){.disk = disk, .file = file, .room = room};
    Buffer head = {0};
    writer->recorder = recorder_start(room, &head);
    file_header_write(FILE_RECORDING, &writer->pending);
    record_write(head.items, head.count, &writer->pending);
    list_free(&head);
    gather(writer);
    start_job(writer, true);
    wait_for_job(writer);
    return writer;
}

bool recording_writer_is_due(const RecordingWriter *writer, Micros now) {
    // A long `step` makes entries far faster than real time does.
    return now >= writer->next_write ||
           (writer->recorder && recorder_entries(writer->recorder)->count > MAX_PENDING_BYTES / 16);
}

void recording_writer_capture(RecordingWriter *writer) {
    if (writer->recorder)
        recorder_capture(writer->recorder);
}

void recording_writer_work(RecordingWriter *writer, Micros now) {
    writer->next_write = now + WRITE_EVERY;
    if (writer->is_writing && disk_is_done(writer->disk, &writer->job, false))
        finish_job(writer);
    if (writer->recorder)
        gather(writer);
    if (writer->recorder && writer->bytes > MAX_RECORDING_BYTES)
        give_up(writer, "it has reached the limit of 2 GiB");
    else if (writer->is_writing && writer->pending.count > MAX_PENDING_BYTES)
        give_up(writer, "the disk is 64 MiB behind");
    else if (!writer->is_writing && writer->pending.count)
        start_job(writer, ++writer->writes % WRITES_A_SYNC == 0);
}

const char *recording_writer_failure(const RecordingWriter *writer) {
    return *writer->failure ? writer->failure : NULL;
}

void recording_writer_finish(RecordingWriter *writer) {
    recording_writer_release_room(writer, writer->room);
    wait_for_job(writer);
    if (!writer->errnum)
        start_job(writer, true);
    wait_for_job(writer);
    writer->disk->close(writer->disk, writer->file);
}

void recording_writer_free(RecordingWriter *writer) {
    assert(!writer->recorder && !writer->is_writing);
    free(writer);
}
