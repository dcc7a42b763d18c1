// The impulses of a few contacts that act at once, with Coulomb's friction and Poisson's
// restitution.
#pragma once

#include <stdint.h>

enum { MAX_IMPACT_POINTS = 24, MAX_IMPACT_ROWS = 2 * MAX_IMPACT_POINTS };

// Point i has the rows 2i, its normal, and 2i + 1, its tangent.
typedef struct {
    uint32_t count;
    double response[MAX_IMPACT_ROWS]
                   [MAX_IMPACT_ROWS]; // the speed of a row, for a unit impulse on another
    double speeds[MAX_IMPACT_ROWS];   // at which the sides part, and slip
    double least[MAX_IMPACT_POINTS];  // the parting speed that each must end with
    double bounce[MAX_IMPACT_POINTS], friction[MAX_IMPACT_POINTS];
} ImpactProblem;

// The impulses never add energy.
void impulses_solve(const ImpactProblem *problem, double impulses[MAX_IMPACT_ROWS]);

// The same without bounce or friction.
void impulses_stop(const ImpactProblem *problem, double impulses[MAX_IMPACT_ROWS]);
