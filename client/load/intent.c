#include "client/load/intent.h"

#include "proto/schema/controls.h"

uint32_t bot_mover(Bot *bot) {
    const IndexList *shared = &bot->run->shared_movers;
    if (bot->session.replica.context.mover)
        return bot->session.replica.context.mover;
    if (!list_find_id(shared, bot->shared_mover))
        bot->shared_mover =
            shared->count ? shared->items[random_below(&bot->random, shared->count)] : 0;
    return bot->shared_mover;
}

void bot_want(Bot *bot, HoldKind kind, uint32_t mover, Vec value) {
    Input *wanted = &bot->run->wanted;
    if (wanted->count < MAX_HOLDS_PER_PLAYER)
        wanted->holds[wanted->count++] = (HeldInput){kind, mover, .value = value};
}

bool bot_press(Bot *bot, const char *action) {
    uint32_t index = action_index(bot->run->actions, action);
    bot->run->wanted.buttons |= (uint32_t)(index < MAX_ACTIONS) << index;
    return index < MAX_ACTIONS;
}

void bot_aim(Bot *bot, Vec point) {
    bot->run->wanted.has_aim = true;
    bot->run->wanted.aim = point;
}
