// Turns what the world reports into events.
#pragma once

#include "server/room/state.h"

// Empties the world's list of reports, and forgets the movers that it has lost.
void room_take_reports(Room *room);
// After a tick: to a player, a mover that goes out of its knowledge is as one that is removed.
void reports_end_unknown_contacts(Room *room);

// {mover}, {wall} or {edge}
json_t *object_describe(const SceneInstance *instance, ObjectRef object);

// {other, wall or edge; at, normal}
json_t *contact_describe(const SceneInstance *instance, ObjectRef other, Vec at, Vec normal);
