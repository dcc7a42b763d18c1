// Turns what the world reports into events.
#pragma once

#include "server/room/state.h"

// Empties the world's list of reports, and forgets the movers that it has lost.
void room_take_reports(Room *room);

// {mover}, {wall} or {edge}
json_t *object_describe(const SceneInstance *instance, ObjectRef object);

// {other, wall or edge; at, normal}
json_t *contact_describe(const SceneInstance *instance, ObjectRef other, Vec at, Vec normal);
