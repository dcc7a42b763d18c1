// Named timers. Each fires at the tick nearest to its exact time, so one that repeats never drifts.
#pragma once

#include "server/room/state.h"

// In place of any timer of that name. `delay` and `every` are in seconds, and one of them may be
// UNSET.
bool timers_set(Room *room, const char *name, double delay, double every, json_t *data,
                Error *error);
void timers_cancel(Room *room, const char *name);

// Sends the event of each that is due.
void timers_fire(Room *room);
void timers_clear(Room *room);

void timers_write(const Room *room, Buffer *out);
void timers_read(Room *room, Reader *in, uint32_t format);
