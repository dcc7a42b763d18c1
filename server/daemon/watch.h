// --watch: notices when a scene or its rules are saved.
#pragma once

#include <uv.h>

#include "server/service/service.h"

typedef struct {
    char path[PATH_BYTES];
    Buffer parts;          // as scene_list_parts gives them
    uint64_t loaded, seen; // digests of the files' sizes, times and inodes
    struct timespec loaded_at;
    uint32_t still_looks; // since `seen` last changed
} Watched;

typedef struct {
    Service *service;
    uv_timer_t timer;
    LIST(Watched) scenes;
} Watch;

// It must stay where it is until the loop has run after watch_stop.
void watch_start(Watch *watch, uv_loop_t *loop, Service *service);
void watch_stop(Watch *watch);
