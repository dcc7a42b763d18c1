// The threads on which rooms take their turns.
#pragma once

#include <uv.h>

#include "server/service/service.h"

// NULL if the system has no threads to give.
Workers *pool_create(uv_loop_t *loop, uint32_t threads, Error *error);

// A job that is done wakes the loop, unless many more are waiting. Returns how long the loop may
// sleep without being woken.
Micros pool_patience(Workers *workers);

// Sleeps until a job is done, or for this long.
void pool_doze(Workers *workers, Micros duration);

// It must have no jobs. The loop must run once more afterwards.
void pool_destroy(Workers *workers);
