#include "client/load/intent.h"

#include "proto/schema/controls.h"

uint32_t bot_mover(Bot *bot) {
    const IndexList *shared = &bot->crew->shared_movers;
    if (bot->session.replica.context.mover)
        return bot->session.replica.context.mover;
    if (!list_find_id(shared, bot->shared_mover))
        bot->shared_mover =
            shared->count ? shared->items[random_below(&bot->random, shared->count)] : 0;
    return bot->shared_mover;
}

void bot_want(Bot *bot, HoldKind kind, uint32_t mover, Vec value) {
    Input *wanted = &bot->crew->wanted;
    if (wanted->count < MAX_HOLDS_PER_PLAYER)
        wanted->holds[wanted->count++] = (HeldInput){kind, mover, .value = value};
}

bool bot_press(Bot *bot, const char *action) {
    uint32_t index = action_index(bot->crew->run->actions, action);
    bot->crew->wanted.buttons |= (uint32_t)(index < MAX_ACTIONS) << index;
    return index < MAX_ACTIONS;
}

void bot_aim(Bot *bot, Vec point) {
    bot->crew->wanted.has_aim = true;
    bot->crew->wanted.aim = point;
}

void bot_say(Bot *bot, json_t *data) {
    Crew *crew = bot->crew;
    json_t *command = json_pack("{sssO}", "op", "say", "data", data);
    Pending say = {.planned = cli_now()};
    say.id = session_request(&bot->session, command, say.planned);
    json_decref(command);
    crew->tally.attempts++;
    if (!say.id) {
        tally_error(&crew->tally, "a bot says things faster than the daemon answers");
        return;
    }
    crew->tally.says++;
    crew->census.awaited++;
    list_push(&bot->says, say);
}
