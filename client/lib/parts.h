// A shape's text from the stream, read into parts that can be drawn.
#pragma once

#include "proto/wire/tile.h"

// Returns the JSON for JostleMover.shape, by which jostle_part finds the parts. It lasts as long as
// the text.
const char *shape_text_read(Look *text);
