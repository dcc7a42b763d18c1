// A held force as bytes, which journals and checkpoints share.
#pragma once

#include "server/room/state.h"

// The holder is the part that tells one force from another: the mover, the kind and the client.
void holder_write(const Hold *hold, Buffer *out);

// `*player` is set to the player that it names, or 0. Its identity is that player's, or NULL.
Hold holder_read(const Room *room, Reader *in, uint32_t *player);

void hold_write(const Hold *hold, Buffer *out);

// Reads a force, and puts it among the room's.
bool hold_restore(Room *room, Reader *in, uint32_t format, Micros now);

// All of a room's, after their count. They are read into a room that has none.
void holds_write(const Room *room, bool with_players, Buffer *out);
void holds_read(Room *room, Reader *in, uint32_t format, Micros now);
