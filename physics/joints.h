// Links, as the solver sees them. Each function is one of its passes, over all of them.
#pragma once

#include "physics/solver.h"

void joints_prepare(World *world);

// Brings their directions and stretches up to date, after the bodies have moved.
void joints_update(Solver *solver);
void joints_warm_start(Solver *solver);
void joints_solve(Solver *solver);
void joints_relax(Solver *solver);

// Stores their impulses in the links, for the next tick.
void joints_finish(World *world);
