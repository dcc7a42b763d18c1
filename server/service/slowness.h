// Which rooms are likely to hold a thread for long in their next turn.
#pragma once

#include "server/service/state.h"

// Both set `is_slow`: for a room that has had no turn, and for one that is back from one.
void slowness_foresee(const Service *service, HostedRoom *hosted);
void slowness_judge(Service *service, HostedRoom *hosted, Micros now);
