// The rooms that players open: finding a seat in one, opening one, and closing the empty ones.
#pragma once

#include "server/service/state.h"

// For a join that names a scene. NULL, with the errand's error set, if there is no room for it.
HostedRoom *matches_find_room(Service *service, Ticket *ticket);

// Closes those that have been empty for their scene's `linger`.
void matches_close_lingering(Service *service, Micros now);

// The first to sit down in an empty match is charged for it, as if they had opened it. If that is
// past their share, it sets the errand's error.
bool matches_admit(Service *service, HostedRoom *hosted, Errand *errand);

// Whether a quick join for that scene and those params could go there.
bool matches_suits(const HostedRoom *hosted, const char *scene, const json_t *params);
// A hash of the two, which is never 0.
uint32_t matches_kind(const char *scene, const json_t *params);
bool matches_take_newcomers(const Service *service, const HostedRoom *hosted);
uint32_t matches_seats_taken(const HostedRoom *hosted);
bool matches_is_empty(const HostedRoom *hosted);
// The user who is charged for it; may be empty.
const char *matches_opener(const HostedRoom *hosted);
// One that no room has.
void matches_choose_name(const Service *service, const Scene *scene, Name name);
