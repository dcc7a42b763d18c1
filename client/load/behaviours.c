// The built-in kinds of bot, and mixing kinds by share.
#include "client/load/behaviours.h"
#include "base/text.h"
#include "client/load/intent.h"
#include "client/load/script.h"

#define TURNING 2.5 // radians per √s
#define CHASE_LASTS (3 * SECOND)

static double strength(const Bot *bot) {
    return bot->crew->force > 0 ? bot->crew->force : 1;
}

static void wander(Bot *bot, Micros now) {
    (void)now;
    bot->heading +=
        random_between(&bot->random, -TURNING, TURNING) / sqrt(bot->crew->plan->input_rate);
    // A bot with nothing to push still sends inputs, so that their latency can be measured.
    bot_want(bot, HOLD_PUSH, bot_mover(bot),
             vec_scale((Vec){cos(bot->heading), sin(bot->heading)}, strength(bot)));
}

static uint32_t random_mover(Bot *bot) {
    const Replica *replica = &bot->session.replica;
    const StreamMovers *movers =
        replica->tiles.count
            ? &replica->tiles.items[random_below(&bot->random, replica->tiles.count)].movers
            : NULL;
    return movers && movers->count ? movers->items[random_below(&bot->random, movers->count)].id
                                   : 0;
}

static void chase(Bot *bot, Micros now) {
    const Replica *replica = &bot->session.replica;
    const StreamMover *own = replica_find(replica, bot_mover(bot)),
                      *target = replica_find(replica, bot->target);
    if (!target || target == own || now >= bot->next_choice) {
        bot->target = random_mover(bot);
        bot->next_choice = now + CHASE_LASTS;
    }
    if (!own || !target || target == own) {
        wander(bot, now);
        return;
    }
    Vec gap = vec_sub(stream_position(target), stream_position(own)),
        drift = vec_sub(stream_velocity(target), stream_velocity(own));
    bot_want(bot, HOLD_PUSH, own->id,
             vec_scale(vec_unit(vec_add_scaled(gap, drift, 0.3)), strength(bot)));
}

static const BotBehaviour built_in[] = {
    {.name = "wander", .think = wander},
    {.name = "chase", .think = chase, .looks = true},
    {.name = "idle"},
    {.name = "slow", .stalls = true},
    {.name = "churn", .think = wander, .churns = true},
};

static bool find_behaviour(char *name, BotBehaviour *behaviour, Error *error) {
    for (size_t i = 0; i < COUNT_OF(built_in); i++) {
        if (strcmp(built_in[i].name, name) == 0) {
            *behaviour = built_in[i];
            return true;
        }
    }
    if (!strpbrk(name, "./"))
        return fail(
            error, ERROR_BAD_REQUEST,
            "--bot: \"%.64s\" is none of wander, chase, idle, slow and churn, nor a FILE.lua",
            name);
    *behaviour = (BotBehaviour){.think = script_think, .looks = true};
    return script_compile(name, &behaviour->script, error);
}

// NAME or NAME:SHARE
static bool add_behaviour(Plan *plan, const char *text, size_t length, Error *error) {
    char *name = memcpy(memory_zeroed(length + 1, 1), text, length), *colon = strrchr(name, ':');
    double share = 1;
    bool valid = !colon || (text_to_number(colon + 1, &share) && share > 0 && share <= 1e9);
    if (!valid)
        error_set(error, ERROR_BAD_REQUEST,
                  "--bot: a share is a number above 0, as in wander:3,idle:1; got \"%.64s\"", name);
    if (colon)
        *colon = '\0';
    BotBehaviour behaviour;
    if (!valid || !find_behaviour(name, &behaviour, error)) {
        free(name);
        return false;
    }
    behaviour.name = name;
    behaviour.share = share;
    list_push(&plan->behaviours, behaviour);
    return true;
}

bool behaviours_parse(Plan *plan, Error *error) {
    list_each (setting, &plan->cli->arguments.settings) {
        for (const char *text = setting->value; strcmp(setting->name, "bot") == 0; text++) {
            size_t length = strcspn(text, ",");
            if (!add_behaviour(plan, text, length, error))
                return false;
            text += length;
            if (!*text)
                break;
        }
    }
    return plan->behaviours.count || add_behaviour(plan, "wander", strlen("wander"), error);
}

// Each bot gets the behaviour that is furthest below its share, so that the mix is right all
// through a ramp.
void behaviours_deal(const Plan *plan, const BotBehaviour **dealt, uint32_t count) {
    const BotBehaviour *all = plan->behaviours.items;
    double total = 0, *owed = memory_zeroed(plan->behaviours.count, sizeof *owed);
    list_each (behaviour, &plan->behaviours)
        total += behaviour->share;
    for (uint32_t bot = 0; bot < count; bot++) {
        uint32_t chosen = 0;
        for (uint32_t i = 0; i < plan->behaviours.count; i++) {
            owed[i] += all[i].share / total;
            chosen = owed[i] > owed[chosen] ? i : chosen;
        }
        owed[chosen]--;
        dealt[bot] = &all[chosen];
    }
    free(owed);
}
