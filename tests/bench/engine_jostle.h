#pragma once

#include "physics/world.h"
#include "tests/bench/scenes.h"

World *bench_world(const BenchScene *scene, WorldOptions options);
