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

static uint64_t stamp(const Scene *scene) {
    return scene->built_in ? 0 : stamp_file(stamp_file(0, scene->path), scene->rules_path);
}

// A file is read only once it has stood still from one look to the next.
static void look(uv_timer_t *timer) {
    Watch *watch = timer->data;
    for (uint32_t i = 0; i < watch->scenes.count; i++) {
        Watched *watched = &watch->scenes.items[i];
        const Scene *scene = service_scene(watch->service, i);
        uint64_t now = stamp(scene);
        if (now == watched->seen && now != watched->loaded) {
            char path[PATH_BYTES];
            text_copy(path, sizeof path, scene->path);
            watched->loaded = now;
            service_reload(watch->service, path);
        }
        watched->seen = now;
    }
}

void watch_start(Watch *watch, uv_loop_t *loop, Service *service) {
    *watch = (Watch){.service = service, .timer.data = watch};
    for (const Scene *scene; (scene = service_scene(service, watch->scenes.count));)
        list_push(&watch->scenes, (Watched){stamp(scene), stamp(scene)});
    uv_timer_init(loop, &watch->timer);
    uv_timer_start(&watch->timer, look, LOOK_EVERY_MS, LOOK_EVERY_MS);
}

void watch_stop(Watch *watch) {
    if (!watch->service)
        return;
    uv_close((uv_handle_t *)&watch->timer, NULL);
    list_free(&watch->scenes);
}
