// Gives the rooms their turns, on the workers' threads or, without any, on this one.
#pragma once

#include "server/service/state.h"

// Takes back the rooms that are done, and sends off those that are due. Returns when the next is.
Micros scheduler_work(Service *service);

// Sends off a room that has an urgent letter, without waiting for scheduler_work.
void scheduler_hurry(Service *service, HostedRoom *hosted);

// Runs a turn of this kind on this thread. The room must be at home. Returns whether it is still
// there.
bool scheduler_run_here(Service *service, HostedRoom *hosted, RoomTurnKind kind);

// Waits until every room is at home.
void scheduler_recall(Service *service);

// A room can outgrow its limit by its own motion. This sees that the small rooms do not pay for it.
void scheduler_review_memory(Service *service);
