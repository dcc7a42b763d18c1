// Iteration loses energy. A mesh that touches nothing and has nothing that damps it gets that back.
#pragma once

#include "physics/state.h"

// Corrects the solver's velocities, once the contacts and links are stored. It adds the linked
// bodies to those that were acted on.
void mesh_accounts_settle(World *world);
