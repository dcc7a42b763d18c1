// Loading the rules, and calling their hooks.
#include "base/text.h"
#include "server/room/rules_state.h"
#include <lauxlib.h>

// For all the calls of one hook in one tick, or after one command.
#define HOOK_BUDGET ((Budget){10e6, 100 * MILLISECOND, false})
#define START_BUDGET ((Budget){100e6, SECOND, false})

#define REPEAT_COMPLAINT_AFTER (10 * SECOND)

enum { COST_OF_CALL = 100, MAX_QUEUED = 1 << 18, COMPLAINTS_A_SECOND = 1, COMPLAINT_BURST = 5 };

const char *const hook_names[EVENT_KIND_COUNT] = {
    [EVENT_START] = "on_start",     [HOOK_TICK] = "on_tick",    [EVENT_JOIN] = "on_join",
    [EVENT_LEAVE] = "on_leave",     [EVENT_AWAY] = "on_away",   [EVENT_BACK] = "on_back",
    [EVENT_RENAME] = "on_rename",   [EVENT_CHAT] = "on_chat",   [EVENT_MESSAGE] = "on_message",
    [EVENT_CONTACT] = "on_contact", [EVENT_ENTER] = "on_enter", [EVENT_EXIT] = "on_exit",
    [EVENT_LOST] = "on_lost",       [EVENT_TIMER] = "on_timer",
};

static const char *file_name(const Rules *rules) {
    const char *slash = strrchr(rules->path, '/');
    return slash ? slash + 1 : rules->path;
}

// Lua cuts a long path short, so it is told only the file's name, and the folder is put back here.
static void place_error(const Rules *rules, Error *error) {
    Error bare = *error;
    const char *name = file_name(rules);
    if (strncmp(bare.message, name, strlen(name)) == 0)
        error_set(error, bare.code, "%.*s%s", (int)(name - rules->path), rules->path, bare.message);
    else
        error_set(error, bare.code, "%s: %s", rules->path, bare.message);
    error->is_placed = true;
}

static int run_file(lua_State *lua) {
    Rules *rules = sandbox_of(lua)->owner;
    const Buffer *source = lua_touserdata(lua, 1);
    const char *text = source->count ? source->items : "";
    size_t mark = source->count >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    rules_open_api(lua);
    if (luaL_loadbufferx(lua, text + mark, source->count - mark,
                         lua_pushfstring(lua, "=%s", file_name(rules)), "t") != LUA_OK)
        return lua_error(lua);
    lua_call(lua, 0, 0);
    for (EventKind hook = 0; hook < EVENT_KIND_COUNT; hook++)
        if (hook_names[hook] && lua_getglobal(lua, hook_names[hook]) == LUA_TFUNCTION)
            rules->hooks |= 1U << hook;
    lua_settop(lua, 1);
    rules_lint(lua, source);
    return 0;
}

Rules *rules_load(Room *room, const Scene *scene, Error *error) {
    Rules *rules = memory_zeroed(1, sizeof *rules);
    rules->room = room;
    text_copy(rules->path, sizeof rules->path, scene->rules_path);
    // With the tick in it, rules that carry on after a restart do not draw the same numbers again.
    rules->random.state = random_next(&(Random){~(uint64_t)scene->def.seed ^ room->tick << 32});
    rules->presence = presence_create(KEY_RULES, "the rules", FOREVER);
    sandbox_open(&rules->sandbox, room->clock, rules);
    Budget budget = START_BUDGET;
    rules->is_loaded =
        sandbox_run(&rules->sandbox, run_file, (void *)&scene->rules, &budget, error);
    if (rules->is_loaded)
        return rules;
    place_error(rules, error);
    rules_free(rules);
    return NULL;
}

void rules_free(Rules *rules) {
    if (!rules)
        return;
    list_each (happening, &rules->queue)
        json_decref(happening->fields);
    list_free(&rules->queue);
    list_free(&rules->rests);
    json_decref(rules->held);
    presence_release(rules->presence);
    sandbox_close(&rules->sandbox);
    free(rules);
}

bool rules_want(const Rules *rules, EventKind kind) {
    return rules && kind != HOOK_TICK && rules->hooks >> kind & 1;
}

void rules_hear(Rules *rules, EventKind kind, json_t *fields) {
    if (rules_want(rules, kind) && rules->queue.count < MAX_QUEUED)
        list_push(&rules->queue, (Happening){kind, json_incref(fields)});
}

static void complain(Rules *rules, Error *error) {
    Room *room = rules->room;
    room->rule_errors++;
    place_error(rules, error);
    if ((strcmp(error->message, rules->last_complaint.message) == 0 &&
         rules->now - rules->complained < REPEAT_COMPLAINT_AFTER) ||
        token_bucket_left(&rules->complaints, rules->now, COMPLAINTS_A_SECOND, COMPLAINT_BURST) < 1)
        return;
    rules->complaints.debt++;
    rules->last_complaint = *error;
    rules->complained = rules->now;
    room_report_error(room, error->message);
}

typedef struct {
    Happening happening;
    bool returned_false;
} HookCall;

static int call_hook(lua_State *lua) {
    const Rules *rules = sandbox_of(lua)->owner;
    HookCall *call = lua_touserdata(lua, 1);
    if (lua_getglobal(lua, hook_names[call->happening.hook]) != LUA_TFUNCTION)
        return 0;
    // A player's message was never a Lua table, so its keys stay text.
    if (call->happening.fields)
        lua_push_json(lua, call->happening.fields,
                      call->happening.hook == EVENT_MESSAGE ? KEYS_AS_TEXT : rules_keys(rules));
    else
        lua_newtable(lua);
    lua_pushinteger(lua, (lua_Integer)rules->room->tick);
    lua_setfield(lua, -2, "tick");
    sandbox_spend(lua, COST_OF_CALL);
    lua_call(lua, 1, 1);
    call->returned_false = lua_isboolean(lua, -1) && !lua_toboolean(lua, -1);
    return 0;
}

static bool is_gone(SceneInstance *instance, const json_t *fields, const char *key) {
    uint32_t id = (uint32_t)json_number_at(fields, key);
    return id && !instance_mover(instance, id);
}

// The mover that this is about may have been lost since, or removed by an earlier hook.
static bool is_stale(const Rules *rules, Happening happening) {
    return (happening.hook == EVENT_CONTACT || happening.hook == EVENT_ENTER ||
            happening.hook == EVENT_EXIT) &&
           (is_gone(rules->room->instance, happening.fields, "mover") ||
            is_gone(rules->room->instance, happening.fields, "other"));
}

// The player whose own words these are, or 0. An overrun on them is held against that player alone.
static uint32_t speaker_of(Happening happening) {
    bool is_speech = happening.hook == EVENT_MESSAGE || happening.hook == EVENT_CHAT ||
                     happening.hook == EVENT_RENAME;
    return is_speech ? (uint32_t)json_number_at(happening.fields, "player") : 0;
}

// In a paused room a rest might never end, so there a command always reaches its hook.
static bool is_resting(const Rules *rules, Happening happening) {
    if (rules->room->paused && !rules->is_in_tick)
        return false;
    list_each (rest, &rules->rests)
        if (rest->hook == happening.hook && rules->room->tick < rest->until &&
            rest->player == speaker_of(happening))
            return true;
    return false;
}

// A hook that never ends would otherwise use up every tick. The rest is a second of the room's
// time, so that it is the same ticks however fast the room is stepped.
static void rest_hook(Rules *rules, Happening happening, Error *error) {
    const Room *room = rules->room;
    for (uint32_t i = rules->rests.count; i-- > 0;) {
        Rest old = rules->rests.items[i];
        if (old.until <= room->tick || (old.player && !room_player(room, old.player)))
            list_remove(&rules->rests, i);
    }
    Rest rest = {happening.hook, speaker_of(happening), room->tick + room_rate(room)};
    list_push(&rules->rests, rest);
    error_set(error, error->code, "%s; %s is passed over for a second%s", error->message,
              hook_names[rest.hook], rest.player ? ", for that player" : "");
}

// Returns false if the hook did, or had no budget to decide with.
static bool call(Rules *rules, Happening happening, Budget *budget) {
    if (is_resting(rules, happening) || is_stale(rules, happening))
        return false;
    Error error;
    HookCall hook_call = {happening, false};
    rules->hook = happening.hook;
    if (sandbox_run(&rules->sandbox, call_hook, &hook_call, budget, &error))
        return !hook_call.returned_false;
    bool overran = rules->sandbox.overrun;
    if (overran && (rules->is_in_tick || !rules->room->paused))
        rest_hook(rules, happening, &error);
    complain(rules, &error);
    return !overran;
}

bool rules_allow(Rules *rules, EventKind kind, json_t *fields, Micros now) {
    if (!rules_want(rules, kind))
        return true;
    rules->now = now;
    rules->is_in_tick = false;
    return call(rules, (Happening){kind, fields}, &HOOK_BUDGET);
}

// The queue grows as hooks cause further events.
static void drain(Rules *rules, Budget budgets[EVENT_KIND_COUNT]) {
    for (uint32_t i = 0; i < rules->queue.count; i++) {
        call(rules, rules->queue.items[i], &budgets[rules->queue.items[i].hook]);
        json_decref(rules->queue.items[i].fields);
    }
    rules->queue.count = 0;
}

void rules_run(Rules *rules, bool ticked, Micros now) {
    if (!rules)
        return;
    Budget budgets[EVENT_KIND_COUNT];
    for (EventKind hook = 0; hook < EVENT_KIND_COUNT; hook++)
        budgets[hook] = hook == EVENT_START ? START_BUDGET : HOOK_BUDGET;
    rules->now = now;
    rules->is_in_tick = ticked;
    drain(rules, budgets);
    if (ticked && rules->hooks >> HOOK_TICK & 1)
        call(rules, (Happening){HOOK_TICK, NULL}, &budgets[HOOK_TICK]);
    drain(rules, budgets);
    if (!rules->wants_reset)
        return;
    Command reset = command_defaults(OP_RESET);
    reset.clear = rules->reset_clears;
    rules->wants_reset = rules->reset_clears = false;
    room_execute(rules->room, &(Actor){rules->presence, true, now}, &reset, NULL, &(Error){0});
    drain(rules, budgets);
}
