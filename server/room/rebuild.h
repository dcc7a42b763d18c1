// Giving a room a new world. The players stay.
#pragma once

#include "server/room/state.h"

// Builds the world again from a scene or one of its levels, with ids that go on from `last`.
// `seed` may be UNSET, for the one that the room has.
bool room_rebuild(Room *room, Scene *scene, double seed, LastIds last, Error *error);

// room_take_scene, with the ids given.
bool room_change_scene(Room *room, Scene *scene, LastIds last, Error *error);
