// Keeps clients from using up the descriptors that the disk needs.
//
// While few are left the web port stops accepting, and with fewer still nanomsg's new connections
// are closed. To make room, the daemon hangs up on those that have never sent a message.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Whether few are left.
bool descriptors_are_short(void);

// Shuts down the connections to this port that have sent nothing but nanomsg's greeting, for a
// second or more. Returns how many.
uint32_t hang_up_on_mute_peers(uint16_t port);
