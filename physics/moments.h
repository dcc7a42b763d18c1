// How mass is spread over a shape.
#pragma once

#include "physics/convex.h"

typedef struct {
    Vec centroid;
    double gyration2;   // the mean of the square of the distance from it
    double mean_radius; // the mean of the distance itself
} Moments;

// Of the area that the pieces cover. If they may overlap, what they share is counted once.
Moments moments_of(const Convex *pieces, uint32_t count, bool may_overlap);
