// A room's Lua rules. Events wait in a queue for their hooks, which change the room only through
// the commands that any admin could give. docs/rules.md is the reference.
#pragma once

#include "server/room/room.h"

// Runs the scene's Lua file, which may not touch the room yet. So a failure changes nothing.
Rules *rules_load(Room *room, const Scene *scene, Error *error);
void rules_free(Rules *rules);

// These take NULL for a room without rules.
bool rules_want(const Rules *rules, EventKind kind);
void rules_hear(Rules *rules, EventKind kind, json_t *fields);

// Calls one hook at once. Returns false only if the hook does.
bool rules_allow(Rules *rules, EventKind kind, json_t *fields, Micros now);

// Calls the hooks of all that has happened, and then on_tick if this is the end of a tick.
void rules_run(Rules *rules, bool ticked, Micros now);
