// A room's Lua rules. Events wait in a queue for their hooks, which change the room only through
// the commands that any admin could give. docs/rules.md is the reference.
#pragma once

#include "server/room/room.h"

// Loads the rules of the room's scene, if it has any, in place of those that the room is running.
// `reason` is for on_start, which runs at the next room_run_rules. A failure changes nothing.
bool rules_start(Room *room, const char *reason, Error *error);

// Lets them answer what has happened, and starts them afresh if a reset or a restore calls for
// that. Rules that do not load leave the earlier ones running.
void rules_settle(Room *room, Micros now);

// Whether a scene builds, and its rules load. It runs no hook.
bool rules_check_scene(Scene *scene, const RoomSetup *setup, Clock clock, Error *error);
// The same for each of its levels. The error names its own file.
bool rules_check_levels(const Scene *scene, const RoomSetup *setup, Clock clock, Error *error);
