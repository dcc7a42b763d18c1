// Solves all the rows of a linkage at once, on the velocities of the substep's bodies.
//
// A substep is RATTLE: half a kick, a drift, and half a kick. In the first, the links' impulses are
// those for which the drift ends with every link as long as it was. In the second, they are those
// that leave no link stretching. That keeps momentum, and has no drift of energy.
#pragma once

#include "physics/linkages.h"

typedef enum {
    PHASE_DEPART, // the first half kick
    PHASE_ARRIVE, // the second
    PHASE_MEND,   // finds the shift that takes out the errors of position
    PHASE_BOUNCE, // the response to an impact, which is too brief for springs to act
    PHASE_STOP,   // the response to a contact that lasts for the substep
} Phase;

// Works out the rows' Jacobians and positions, with the bodies in their present poses.
void linkage_linearize(World *world, Linkage *linkage);

// A kick begins by applying the last one's impulses. It may be solved many times, and its end adds
// the impulses to the links' totals.
void linkage_begin_kick(World *world, Linkage *linkage, Phase phase);
void linkage_solve(World *world, Linkage *linkage, Phase phase);
void linkage_end_kick(World *world, Linkage *linkage, Phase phase);

// Sets its bodies' `shift`.
void linkage_mend(World *world, Linkage *linkage);

// An impact, between the first kick and the drift. It begins with a trial blow in
// `substeps.scratch`, which decides the limits and motors that will hold. Each response then turns
// a change of velocity in the scratch into the one that the links allow.
void linkage_begin_impact(World *world, Linkage *linkage, Phase phase);
void linkage_respond(World *world, Linkage *linkage);

// Whether the last response breaks a link. If so, the impact must be solved again.
bool linkage_breaks(World *world, Linkage *linkage);

// `counts` adds the last response to the links' totals.
void linkage_end_impact(World *world, Linkage *linkage, bool counts);
