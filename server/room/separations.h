// The event `separate`. The world reports only that a contact begins, so its end is found by
// comparing what touched before a tick with what does after. For any two things, `contact` and
// `separate` take turns.
#pragma once

#include "server/room/sight.h"

// Call it before a step, and before a command that may remove something.
void separations_prepare(Room *room);
// Adds to the world's reports.
void separations_end_tick(Room *room);

// In a room that hides movers they take turns for each player who hears both, among the contacts
// that it knows of. This takes a report that the player may know, and returns whether it is told.
bool separations_admit(const Vision *vision, const Report *report);
// Ends the contacts that the player no longer knows of, whether or not they still touch.
void separations_of_unknown(const Vision *vision, ReportList *reports);
