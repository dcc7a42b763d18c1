// Whether a newcomer gets into a room, and with which seat and team.
#pragma once

#include "server/room/state.h"

// Asks the rules too. A spectator may be evicted to make space.
bool admission_check(Room *room, const Actor *actor, const Command *command, Admission *admission,
                     Error *error);

// Takes a team's name, or "" for none.
bool team_is_allowed(const char *team, Error *error);
