// Which channel each of a room's streams is on.
#pragma once

#include "server/stream/state.h"

// Puts the stream on the channel nearest to the rate that it wants.
// Makes a channel's next frame, of all that its streams' views now hold.
void broadcast_capture(Broadcast *broadcast, uint32_t channel);

void broadcast_add(Broadcast *broadcast, Stream *stream);
void broadcast_remove(Broadcast *broadcast, Stream *stream);

// The stream's next snapshot is a keyframe of that channel.
void broadcast_switch_channel(Stream *stream, uint32_t index);
