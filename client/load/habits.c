// The built-in kinds of bot, and mixing kinds by share.
#include "base/text.h"
#include "client/load/run.h"

#define TURNING 2.5 // radians per √s
#define CHASE_LASTS (3 * SECOND)

static double strength(const Bot *bot) {
    return bot->run->force > 0 ? bot->run->force : 1;
}

static void wander(Bot *bot, Micros now) {
    (void)now;
    bot->heading += random_between(&bot->random, -TURNING, TURNING) / sqrt(bot->run->input_rate);
    // With nothing to push it still sends inputs, for the daemon to confirm and refuse.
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
                      *quarry = replica_find(replica, bot->quarry);
    if (!quarry || quarry == own || now >= bot->next_choice) {
        bot->quarry = random_mover(bot);
        bot->next_choice = now + CHASE_LASTS;
    }
    if (!own || !quarry || quarry == own) {
        wander(bot, now);
        return;
    }
    Vec gap = vec_sub(stream_position(quarry), stream_position(own)),
        drift = vec_sub(stream_velocity(quarry), stream_velocity(own));
    bot_want(bot, HOLD_PUSH, own->id,
             vec_scale(vec_unit(vec_add_scaled(gap, drift, 0.3)), strength(bot)));
}

static const Habit built_in[] = {
    {.name = "wander", .think = wander},
    {.name = "chase", .think = chase, .looks = true},
    {.name = "idle"},
    {.name = "slow", .stalls = true},
    {.name = "churn", .think = wander, .churns = true},
};

static bool find_habit(Run *run, char *name, Habit *habit, Fault *fault) {
    for (size_t i = 0; i < COUNT_OF(built_in); i++) {
        if (strcmp(built_in[i].name, name) == 0) {
            *habit = built_in[i];
            return true;
        }
    }
    if (!strpbrk(name, "./"))
        return fail(
            fault, FAULT_BAD_REQUEST,
            "--bot: \"%.64s\" is none of wander, chase, idle, slow and churn, nor a FILE.lua",
            name);
    *habit = (Habit){.think = script_think,
                     .looks = true,
                     .script = script_load(name, (uint64_t)run->seed, fault)};
    return habit->script;
}

// NAME or NAME:SHARE
static bool add_habit(Run *run, const char *text, size_t length, Fault *fault) {
    char *name = memcpy(memory_zeroed(length + 1, 1), text, length), *colon = strrchr(name, ':');
    double share = 1;
    bool valid =
        !colon || (text_to_number(colon + 1, &share) && share > 0 && share <= 1e9) ||
        fail(fault, FAULT_BAD_REQUEST,
             "--bot: a share is a number above 0, as in wander:3,idle:1; got \"%.64s\"", name);
    if (colon)
        *colon = '\0';
    Habit habit;
    if (!valid || !find_habit(run, name, &habit, fault)) {
        free(name);
        return false;
    }
    habit.name = name;
    habit.share = share;
    list_push(&run->habits, habit);
    return true;
}

bool habits_parse(Run *run, Fault *fault) {
    list_each (setting, &run->cli->arguments.settings) {
        for (const char *text = setting->value; strcmp(setting->name, "bot") == 0; text++) {
            size_t length = strcspn(text, ",");
            if (!add_habit(run, text, length, fault))
                return false;
            text += length;
            if (!*text)
                break;
        }
    }
    return run->habits.count || add_habit(run, "wander", strlen("wander"), fault);
}

// To the kind that is furthest below its share, so that the mix is right all through a ramp.
const Habit *habits_deal(Run *run, uint32_t index) {
    double total = 0, most = -INFINITY;
    list_each (habit, &run->habits)
        total += habit->share;
    Habit *chosen = run->habits.items;
    list_each (habit, &run->habits) {
        double owed = (index + 1) * habit->share / total - habit->count;
        chosen = owed > most ? habit : chosen;
        most = greater(most, owed);
    }
    chosen->count++;
    return chosen;
}
