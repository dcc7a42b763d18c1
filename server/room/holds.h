// The forces that clients hold: pushes, pulls and winds.
#pragma once

#include "proto/wire/messages.h"
#include "server/room/client_identity.h"
#include "server/scene/instance.h"

#define UNTIL_REPLACED UINT64_MAX

typedef struct {
    uint32_t mover; // 0 for a wind
    HoldKind kind;
    bool is_on_own; // it named no mover, so it lasts only while this one is the player's own
    uint64_t key;   // whose it is: its identity's, or that of its alias
    ClientIdentity *identity; // whose silence ends it
    char *alias;              // the name given with `as`, or NULL
    Vec value;
    Vec point; // where it acts, in the mover's own frame
    double torque;
    uint64_t until; // the tick at which it ends
    Vec applied;    // in the latest tick, after max_force
} Hold;

// By mover, then by client, then by kind.
typedef LIST(Hold) Holds;

// Adds or replaces. It takes its own reference and its own copy of the alias.
bool holds_put(Holds *holds, Hold hold, Error *error);

// The position of the first hold on a mover, or of where it would be.
uint32_t holds_seek(const Holds *holds, uint32_t mover);

// The one with this mover, key and kind, or NULL.
const Hold *holds_find(const Holds *holds, const Hold *like);

// Ends the one with this mover, key and kind. Returns whether there was one.
bool holds_drop(Holds *holds, SceneInstance *instance, const Hold *like);

typedef bool HoldTest(const Hold *hold, const void *context);

// With no test, it ends them all.
void holds_drop_where(Holds *holds, SceneInstance *instance, HoldTest *test, const void *context);

// Ends those whose time is up, and gives the rest to the world for the next tick.
void holds_apply(Holds *holds, SceneInstance *instance, uint64_t tick);

void holds_validate(const Holds *holds);

// {by, player, mover, force, to, point, torque}
json_t *hold_describe(const Hold *hold);
