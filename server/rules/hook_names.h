// The Lua function that each hook calls.
#pragma once

#include "proto/schema/command.h"

// An EventKind, or one of these.
typedef uint32_t Hook;

enum { HOOK_TICK = EVENT_KIND_COUNT, HOOK_ADMIT, HOOK_BOARD, HOOK_COUNT };

_Static_assert(HOOK_COUNT <= 32, "a set of hooks is one word");

// NULL for a kind of event that has no hook.
extern const char *const hook_names[HOOK_COUNT];
