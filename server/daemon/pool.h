// The threads on which rooms take their turns.
#pragma once

#include <uv.h>

#include "server/service/service.h"

// Each job that is done wakes the loop. NULL if the system has no threads to give.
Workers *pool_create(uv_loop_t *loop, uint32_t threads, Error *error);

// It must have no jobs. The loop must run once more afterwards.
void pool_destroy(Workers *workers);
