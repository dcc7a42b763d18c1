// Keeps clients from using up the descriptors that the disk needs.
//
// The web port stops accepting while few are left. nanomsg cannot be stopped, so the daemon also
// holds some open, to give up when a file cannot be opened. And it hangs up on connections that
// have never sent a message.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Whether few are left.
bool descriptors_are_short(void);

// Takes back those that it has given up, if it can.
void reserve_fill(void);

// As open. Any thread may call it.
int reserve_open(const char *path, int flags, unsigned mode);

// Shuts down the connections to this port that have sent nothing but nanomsg's greeting, for a
// second or more. Returns how many.
uint32_t hang_up_on_mute_peers(uint16_t port);
