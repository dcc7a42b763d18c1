// Which channel each of a room's streams is on.
#pragma once

#include "server/stream/state.h"

// Makes a channel's next frame, of all that the views of the streams that share it now hold.
void broadcast_capture(Broadcast *broadcast, uint32_t channel);
// Gives the stream a channel of its own, if the room hides movers from its player.
void broadcast_separate(Stream *stream, const PlayerInfo *player);
// Makes the next frame of that. Returns about how long it took.
Micros broadcast_capture_own(Stream *stream, const PlayerInfo *player);
// Puts the stream on the channel nearest to the rate that it wants.

void broadcast_add(Broadcast *broadcast, Stream *stream);
void broadcast_remove(Broadcast *broadcast, Stream *stream);

// The stream's next snapshot is a keyframe of that channel.
void broadcast_switch_channel(Stream *stream, uint32_t index);
