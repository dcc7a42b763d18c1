// How well an engine has kept to a scene, judged alike for all from the poses that it gives.
#pragma once

#include "tests/bench/scenes.h"

typedef struct {
    double overlap_sum, overlap_count; // m, over the pairs of pieces that overlap
    double error_sum, error_count;     // m, over the links
    double drift;                      // m: the furthest that any body is from its start
    double first_energy, energy;       // J, the second at the latest sample
    double most_kinetic;               // J
    uint32_t samples;
} Quality;

// The first sample must be taken before the first step.
void quality_sample(Quality *quality, const BenchScene *scene, const BenchEngine *engine,
                    void *handle);
