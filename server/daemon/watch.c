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

static uint64_t stamp(const Watch *watch, const Watched *watched) {
    uint64_t digest = stamp_file(stamp_file(0, watched->path), watched->rules_path);
    list_each (level, &service_scene(watch->service, watched->index)->levels)
        digest = stamp_file(stamp_file(digest, (*level)->path), (*level)->rules_path);
    return digest;
}

// Whether a save seems to be under way: the file is missing, empty, or open for writing. Linux
// refuses a read lease on a file that anyone has open for writing.
static bool looks_unfinished(const char *path) {
    if (!*path)
        return false;
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return true;
    struct stat status = {0};
    fstat(file, &status);
    bool has_writer = fcntl(file, F_SETLEASE, F_RDLCK) != 0 && errno == EAGAIN;
    close(file);
    return has_writer || status.st_size == 0;
}

// The files must have stood still since the last look, or for far longer if they look unfinished.
static bool is_ready(const Watched *watched) {
    return watched->still_looks >= LOOKS_AT_UNFINISHED ||
           (watched->still_looks && !looks_unfinished(watched->path) &&
            !looks_unfinished(watched->rules_path));
}

static void look(uv_timer_t *timer) {
    Watch *watch = timer->data;
    list_each (watched, &watch->scenes) {
        uint64_t now = stamp(watch, watched);
        watched->still_looks = now == watched->seen ? watched->still_looks + 1 : 0;
        if (now != watched->loaded && is_ready(watched)) {
            // The rules are stamped before they are read, even if they are missing, so that no save
            // is missed.
            scene_find_rules(watched->path, watched->rules_path);
            watched->loaded = stamp(watch, watched);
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
        Watched watched = {.index = i};
        text_copy(watched.path, sizeof watched.path, scene->path);
        text_copy(watched.rules_path, sizeof watched.rules_path, scene->rules_path);
        watched.loaded = watched.seen = stamp(watch, &watched);
        if (!scene->built_in)
            list_push(&watch->scenes, watched);
    }
    uv_timer_init(loop, &watch->timer);
    uv_timer_start(&watch->timer, look, LOOK_EVERY_MS, LOOK_EVERY_MS);
}

void watch_stop(Watch *watch) {
    if (!watch->service)
        return;
    uv_close((uv_handle_t *)&watch->timer, NULL);
    list_free(&watch->scenes);
}
