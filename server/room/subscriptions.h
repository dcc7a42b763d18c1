// Which events the room makes for its players, and how long it keeps them.
#pragma once

#include "server/room/state.h"

// Frees the events that all their readers have, and finds which kinds are still wanted.
void subscriptions_review(Room *room, Micros now);

// A player now reads these kinds.
void subscriptions_add(Room *room, uint32_t kinds);
