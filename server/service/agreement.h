// What the daemons of a cluster should have alike, and warnings where they do not.
#pragma once

#include "server/service/state.h"

// For this daemon's record: a mark of each secret, and the version of each scene.
void agreement_describe(const Service *service, json_t *record);
// Warns of each difference once.
void agreement_check(Service *service, Micros now);
