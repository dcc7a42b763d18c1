// It polls: editors save by renaming, truncating or deleting first, on file systems of every kind.
#include "server/daemon/watch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/random.h"
#include "base/text.h"

enum { LOOK_EVERY_MS = 100, LOOKS_AT_UNFINISHED = 30 };

static uint64_t stamp_file(uint64_t digest, const char *path) {
    struct stat status = {0};
    stat(path, &status);
    const uint64_t facts[] = {status.st_ino, (uint64_t)status.st_size,
                              (uint64_t)status.st_ctim.tv_sec, (uint64_t)status.st_ctim.tv_nsec};
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        digest = random_next(&(Random){digest ^ facts[i]});
    return digest;
}

static uint64_t stamp(const Watched *watched) {
    const Buffer *parts = &watched->parts;
    uint64_t digest = stamp_file(0, watched->path);
    for (size_t at = 0; at < parts->count; at += strlen(parts->items + at) + 1)
        digest = stamp_file(digest, parts->items + at);
    return digest;
}

// Whether a save seems to be under way: the file is missing, newly empty, or open for writing.
// Linux refuses a read lease on a file that anyone has open for writing.
static bool looks_unfinished(const char *path, struct timespec loaded_at) {
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return true;
    struct stat status = {0};
    fstat(file, &status);
    bool has_writer = fcntl(file, F_SETLEASE, F_RDLCK) != 0 && errno == EAGAIN;
    close(file);
    bool is_newer = status.st_ctim.tv_sec != loaded_at.tv_sec
                        ? status.st_ctim.tv_sec > loaded_at.tv_sec
                        : status.st_ctim.tv_nsec >= loaded_at.tv_nsec;
    return has_writer || (status.st_size == 0 && is_newer);
}

// The files must have stood still since the last look, or for far longer if they look unfinished.
static bool is_ready(const Watched *watched) {
    const Buffer *parts = &watched->parts;
    bool is_finished = watched->still_looks && !looks_unfinished(watched->path, watched->loaded_at);
    for (size_t at = 0; is_finished && at < parts->count; at += strlen(parts->items + at) + 1)
        is_finished = !looks_unfinished(parts->items + at, watched->loaded_at);
    return is_finished || watched->still_looks >= LOOKS_AT_UNFINISHED;
}

// The parts are stamped before they are read, even if they are missing, so that no save is missed.
static void note_loaded(Watched *watched) {
    clock_gettime(CLOCK_REALTIME_COARSE, &watched->loaded_at); // the clock of files' times
    scene_list_parts(watched->path, &watched->parts);
    watched->loaded = stamp(watched);
}

static void look(uv_timer_t *timer) {
    Watch *watch = timer->data;
    list_each (watched, &watch->scenes) {
        uint64_t now = stamp(watched);
        watched->still_looks = now == watched->seen ? watched->still_looks + 1 : 0;
        if (now != watched->loaded && is_ready(watched)) {
            note_loaded(watched);
            service_reload(watch->service, watched->path);
        }
        watched->seen = now;
    }
}

void watch_start(Watch *watch, uv_loop_t *loop, Service *service) {
    *watch = (Watch){.service = service, .timer.data = watch};
    signal(SIGIO, SIG_IGN); // sent if an editor opens a file in the instant that we hold its lease
    const Scene *scene;
    for (uint32_t i = 0; (scene = service_scene(service, i)); i++) {
        if (scene->built_in)
            continue;
        Watched watched = {0};
        text_copy(watched.path, sizeof watched.path, scene->path);
        note_loaded(&watched);
        watched.seen = watched.loaded;
        list_push(&watch->scenes, watched);
    }
    uv_timer_init(loop, &watch->timer);
    uv_timer_start(&watch->timer, look, LOOK_EVERY_MS, LOOK_EVERY_MS);
}

void watch_stop(Watch *watch) {
    if (!watch->service)
        return;
    uv_close((uv_handle_t *)&watch->timer, NULL);
    list_each (watched, &watch->scenes)
        list_free(&watched->parts);
    list_free(&watch->scenes);
}
