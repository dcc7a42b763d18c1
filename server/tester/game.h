// A room that a test plays, with no network and no clock: its time is its ticks.
#pragma once

#include "server/accounts/database.h"
#include "server/room/hooks.h"

typedef struct {
    Room *room;
    Database *database;
    Micros now;
    uint32_t restart_every; // ticks, or 0
    IndexList silent;       // the players who are disconnected
    EventTap tap;
} Game;

// Each of these lets the rules answer, and fails if they raise an error.

// It must stay where it is, and be closed even if this fails.
bool game_open(Game *game, Scene *scene, const RoomSetup *setup, Error *error);
void game_close(Game *game);

// As that player or, with 0, as the rules. A join's `identity` is its user.
bool game_execute(Game *game, uint32_t player, const Command *command, json_t *reply, Error *error);
bool game_select_movers(Game *game, json_t *filter, IndexList *ids, Error *error);
bool game_tick(Game *game, Error *error);
bool game_set_connected(Game *game, uint32_t player, bool is_connected, Error *error);

// Does to the room what a crash and a restart with --data would.
bool game_restart(Game *game, Error *error);

// Hands over the list of the events since the last call.
json_t *game_take_events(Game *game);
