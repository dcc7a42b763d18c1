#pragma once

#include "physics/world.h"
#include "tests/bench/scenes.h"

// Disc i becomes mover i + 1.
World *bench_world(const BenchScene *scene, WorldOptions options);
