// The contacts that take part in one impact.
//
// Those that are struck at the same moment act together, so a ball splits a pair evenly. So do
// those without bounce that support a lighter mover, so a dead weight stays down. A contact that
// would bounce, and does not close about as fast as the first, is left for an impact of its own,
// which passes a blow along a cradle.
#pragma once

#include "physics/impulses.h"
#include "physics/pieces.h"

enum { MAX_IMPACT_BODIES = 16 };

typedef struct {
    uint32_t mover;
    Vec at;
    Twist velocity, change;
    double inverse_mass, inverse_inertia;
    Twist old_leg; // its mean velocity before
} ImpactBody;

typedef struct {
    PiecePair pieces;
    uint32_t a, b; // bodies; 0 is a segment
    Vec at, normal;
    double separation;
    Material material; // its bounce is 0 if the two come to rest
} ImpactPoint;

typedef struct {
    float time;
    double closing; // of the first pair, where it is fastest
    uint32_t body_count, point_count;
    ImpactBody bodies[MAX_IMPACT_BODIES];
    ImpactPoint points[MAX_IMPACT_POINTS];
    bool bounces, has_substepped;
} ImpactGroup;

// Bodies 1 and 2 are the pair's. It changes nothing.
void impact_group_gather(World *world, Pair pair, float time, ImpactGroup *group);
