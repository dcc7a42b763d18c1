// Finds how the pieces of rigid bodies stand to each other, eight pairs at a time.
#pragma once

#include "physics/state.h"

// Gives each watched pair its clearance, and its lasting contacts to the solver.
void narrow_phase_run(World *world);
