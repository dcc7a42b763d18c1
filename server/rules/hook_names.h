// The Lua function that each kind of event calls.
#pragma once

#include "proto/schema/command.h"

// A hook is known by its kind of event. `error` has no hook, so on_tick takes its number.
#define HOOK_TICK EVENT_ERROR

// NULL for a kind that has no hook.
extern const char *const hook_names[EVENT_KIND_COUNT];
