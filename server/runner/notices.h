// What a room tells the service.
#pragma once

#include "server/runner/state.h"

void notify(Runner *runner, Notice notice);

// The room's name is put before the line.
void notify_log(Runner *runner, LogLevel level, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// Takes the reference to `results`, which may be NULL.
void notify_ok(Runner *runner, Errand *errand, json_t *results);

// The errand has its error.
void notify_refused(Runner *runner, Errand *errand);
