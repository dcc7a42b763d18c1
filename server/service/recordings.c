#include "server/service/recordings.h"

#include <errno.h>
#include <stdio.h>

#include "server/replay/replay.h"
#include "server/service/rooms.h"

enum { MAX_PARTS_OF_RECORDING = 10000 };

static void note_failure(Service *service) {
    const char *why = recording_writer_failure(service->recording);
    if (why && !service->recording_failed)
        log_line(&service->log, LOG_WARNING, "the recording ends here: %s", why);
    service->recording_failed |= why != NULL;
}

RecordingWriter *recordings_due_for(const Service *service, const HostedRoom *hosted, Micros now) {
    return hosted == service->recorded && service->recording &&
                   recording_writer_is_due(service->recording, now)
               ? service->recording
               : NULL;
}

void recordings_write(Service *service) {
    recording_writer_work(service->recording, service_now(service));
    note_failure(service);
}

void recordings_work(Service *service, Micros now) {
    if (service->recording && !service->recorded &&
        recording_writer_is_due(service->recording, now))
        recordings_write(service);
}

void recordings_finish(Service *service) {
    if (!service->recording)
        return;
    recording_writer_finish(service->recording);
    note_failure(service);
    recording_writer_free(service->recording);
    service->recording = NULL;
}

// Returns a handle, or a negative errno. A daemon with a data folder must be able to start again
// with the same flags, so it takes the first free name of PATH.2, PATH.3 and so on.
static int create_file(Service *service, const char *path) {
    int file = service->disk->create(service->disk, path, CREATE_NEW);
    char next[PATH_BYTES];
    for (int part = 2; file == -EEXIST && service->persistence && part < MAX_PARTS_OF_RECORDING;
         part++) {
        snprintf(next, sizeof next, "%s.%d", path, part);
        file = service->disk->create(service->disk, next, CREATE_NEW);
        if (file >= 0)
            log_line(&service->log, LOG_INFO, "%.200s exists, so the recording goes on in %.200s",
                     path, next);
    }
    return file;
}

bool service_record(Service *service, const char *path, Error *error) {
    if (!service->rooms.count)
        return fail(error, ERROR_NOT_FOUND, "there is no room to record");
    int file = create_file(service, path);
    if (file < 0)
        return fail(error, ERROR_BUSY, "cannot record to %.250s: %s", path,
                    file == -EEXIST ? "it exists, and a recording is never written over"
                                    : strerror(-file));
    service->recorded = service->rooms.items[0];
    service->recording =
        recording_writer_start(service->disk, file, runner_room(service->recorded->runner));
    const char *why = recording_writer_failure(service->recording);
    if (why)
        return fail(error, ERROR_BUSY, "cannot record to %.250s: %s", path, why);
    return true;
}

static bool read_recording(Service *service, const char *path, RecordFile *file, Error *error) {
    if (!record_file_read(file, service->disk, path, FILE_RECORDING, error))
        return false;
    if (file->whole_bytes < file->blob.length)
        log_line(&service->log, LOG_WARNING, "%.300s: passing over a torn tail of %zu bytes", path,
                 file->blob.length - file->whole_bytes);
    return true;
}

bool service_replay(Service *service, const char *path, Error *error) {
    RecordFile file;
    Room *room = read_recording(service, path, &file, error)
                     ? replay_open(&file, path, service->options.room, error)
                     : NULL;
    record_file_free(&file);
    if (room)
        rooms_adopt(service, room, NULL);
    return room;
}

bool service_verify(Service *service, const char *path, Verdict *verdict, Error *error) {
    RecordFile file;
    bool read = read_recording(service, path, &file, error) &&
                recording_verify(&file, path, service->options.room.clock, verdict, error);
    record_file_free(&file);
    return read;
}
