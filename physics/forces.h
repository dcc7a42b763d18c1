// Adds up the forces on a mover for the step.
#pragma once

#include "physics/state.h"

// Works out a mover's ForceTerms from its parameters, its push and the medium where it is.
void force_terms_refresh(World *world, uint32_t mover);
