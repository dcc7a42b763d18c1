// The hash of a world, as `get` reports it and recordings hold it. It stands outside physics/,
// which uses no library.
#pragma once

#include "physics/world.h"

uint64_t world_hash(const World *world);
// As recordings before format 3 hold it.
uint64_t world_hash_by_id(const World *world);
