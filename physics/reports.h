// The list of what has happened in a world, which its owner empties.
#pragma once

#include "physics/world.h"

void world_report(World *world, Report report);
