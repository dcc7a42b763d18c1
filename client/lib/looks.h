// What a mover's Look says.
#pragma once

#include "client/lib/include/jostle.h"
#include "proto/wire/tile.h"

// A mover with all but its id, size and motion filled in. It lasts as long as the look.
const JostleMover *look_read(Look *look);
