// The first kick of a substep, whose impulses must keep the links whole along the curved paths that
// follow it.
#pragma once

#include "physics/link_rows.h"

// Sets a body's `ahead`.
void drift_look_ahead(World *world, uint32_t index, Twist velocity);

// A tension T in a link of length l is a sideways spring of T / l on its ends. A body with
// h² k / m > 4 would shake itself apart, so it counts as just heavy enough for the substep. That is
// a small share of the load that the tension holds. Unless `may_lighten`, a body only changes if it
// is past the bound. Returns whether any did.
bool drift_weigh_tension(World *world, Linkage *linkage, bool may_lighten);

// Gives the bodies the masses that they are to have next.
void drift_take_weights(World *world, Linkage *linkage);

// The first guess at the curves is from the velocities at the start of the substep.
void drift_guess_curves(World *world, Linkage *linkage);

// Where a heavy load pulls a light chain straight, the light bodies would need any speed at all.
// Ballast is to Newton's method what damping is in Levenberg–Marquardt.
void drift_solve(World *world, Linkage *linkage);
