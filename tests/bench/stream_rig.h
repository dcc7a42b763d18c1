// What the stream of a benchmark scene costs, through the real service.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// nanomsg's length and request id, on every message.
enum { FRAMING_BYTES = 12 };

// Over ten seconds, after the first keyframe.
double stream_bits_a_mover(const char *scene_name, uint32_t count, int rate, bool forecast);
