// --record, --replay and --verify: opening a recording's file.
#pragma once

#include "server/service/state.h"

// These do nothing without a recording. The first returns when it next has something to do.
Micros recordings_work(Service *service, Micros now);
void recordings_finish(Service *service);
