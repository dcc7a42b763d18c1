// It polls: editors save by renaming, truncating or deleting first, on file systems of every kind.
#include "server/daemon/watch.h"

#include <sys/stat.h>

#include "proto/random.h"
#include "proto/text.h"

enum { LOOK_EVERY_MS = 100 };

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
    return stamp_file(stamp_file(0, watched->path), watched->rules_path);
}

// A file is read only once it has stood still from one look to the next.
static void look(uv_timer_t *timer) {
    Watch *watch = timer->data;
    list_each (watched, &watch->scenes) {
        uint64_t now = stamp(watched);
        if (now == watched->seen && now != watched->loaded) {
            // The rules are stamped before they are read, even if they are missing, so that no save
            // is missed.
            scene_find_rules(watched->path, watched->rules_path);
            watched->loaded = stamp(watched);
            service_reload(watch->service, watched->path);
        }
        watched->seen = now;
    }
}

void watch_start(Watch *watch, uv_loop_t *loop, Service *service) {
    *watch = (Watch){.service = service, .timer.data = watch};
    const Scene *scene;
    for (uint32_t i = 0; (scene = service_scene(service, i)); i++) {
        Watched watched;
        text_copy(watched.path, sizeof watched.path, scene->path);
        text_copy(watched.rules_path, sizeof watched.rules_path, scene->rules_path);
        watched.loaded = watched.seen = stamp(&watched);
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
