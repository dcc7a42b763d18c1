// The benchmark scenes that have shapes or links.
#pragma once

#include "tests/bench/scenes.h"

// Lays out the one that has the scene's name, if any has.
void lay_rigid_scene(BenchScene *scene);
