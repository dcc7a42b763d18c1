// What players hold that is no force: buttons and aim.
#pragma once

#include "server/room/state.h"

// A longer one counts once more for each so many bytes.
enum { SAYS_A_SECOND = 100, SAY_BURST = 200, BYTES_A_SAY = 512 };

// Replaces all that the player holds of them.
void buttons_set(Room *room, Player *player, const ButtonInput *input);
void buttons_let_go(Room *room, Player *player);
// Call it before the scene changes. A button that is down would otherwise become another.
void buttons_change_actions(Room *room, const json_t *actions);

// A `say` of an action's name is a short press, if anything would tell the two apart. Returns false
// if the player says too much.
bool buttons_take_say(Room *room, Player *player, json_t *data);

// Makes the move that the player's mover has for an action, if it has one that is ready.
bool buttons_make_move(Room *room, Player *player, uint32_t action);

// The tick that the player's screen shows now, with its fraction.
static inline double buttons_seen(const Room *room, const Player *player) {
    return greater((double)room->tick - lesser(player->viewpoint.lag, rewind_ticks(room->instance)),
                   0);
}
