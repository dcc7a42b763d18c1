// What sets one room of a scene apart from another.
#pragma once

#include "proto/schema/json.h"

enum { CODE_LENGTH = 6 };

typedef char JoinCode[CODE_LENGTH + 1];

// Zeroed, it is that of a scene's standing room.
typedef struct {
    bool is_match; // a player opened it, so it closes once it is empty
    bool has_seed; // otherwise it takes the scene's
    uint32_t seed;
    JoinCode code;  // empty unless it is private
    json_t *params; // an object, or NULL for an empty one. It never changes
} RoomSetup;

static inline RoomSetup room_setup_copy(const RoomSetup *setup) {
    json_incref(setup->params);
    return *setup;
}

static inline void room_setup_free(RoomSetup *setup) {
    json_decref(setup->params);
}

void room_setup_write(const RoomSetup *setup, bool with_code, Buffer *out);
// Free it afterwards, even if the reader has failed.
RoomSetup room_setup_read(Reader *in, uint32_t format);
