// A room with Lua rules, and what they leave in its log and its state.
#pragma once

#include "tests/unit/support.h"

#define YARD                                                                                       \
    "size: [40, 20]\nedges: open\nplayer: {at: [20, 18]}\n"                                        \
    "movers: [{name: ball, at: [5, 10], velocity: [20, 0]}, {name: pellet, at: [10, 10], sensor: " \
    "true}]\n"                                                                                     \
    "zones: [{name: pond, box: [15, 0, 20, 15]}]" WITH_RULES

static inline const char *log_text(void) {
    return buffer_text(&rig->log);
}

static inline json_t *kept(const char *key) {
    return json_object_get(json_object_get(call("{op: get}"), "state"), key);
}
