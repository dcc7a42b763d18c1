// Binary inputs: an ack, and all the forces and buttons that a player holds.
#pragma once

#include "server/runner/state.h"

// `member` may be NULL. Returns the time that the rules took over it.
Micros input_apply(Runner *runner, Member *member, const Letter *letter);
