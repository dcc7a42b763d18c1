// Loading the rules, and calling their hooks.
#include <lauxlib.h>
#include <stdio.h>

#include "proto/lua_values.h"
#include "proto/text.h"
#include "server/room/rules_state.h"

// For all the calls of one hook in one tick, or after one command.
#define HOOK_BUDGET ((Budget){10e6, 100 * MILLISECOND, false})
#define START_BUDGET ((Budget){100e6, SECOND, false})

// A hook that never ends would otherwise use up every tick.
#define REST_AFTER_OVERRUN SECOND
#define REPEAT_COMPLAINT_AFTER (10 * SECOND)

enum { COST_OF_CALL = 100, MAX_QUEUED = 1 << 18, COMPLAINTS_A_SECOND = 1, COMPLAINT_BURST = 5 };

typedef char HookName[16];

static const char *hook_name(EventKind hook, HookName name) {
    snprintf(name, sizeof(HookName), "on_%s", hook == HOOK_TICK ? "tick" : event_names[hook]);
    return name;
}

static const char *file_name(const Rules *rules) {
    const char *slash = strrchr(rules->path, '/');
    return slash ? slash + 1 : rules->path;
}

// Lua cuts a long path short, so it is told only the file's name, and the folder is put back here.
static void place_fault(const Rules *rules, Fault *fault) {
    Fault bare = *fault;
    const char *name = file_name(rules);
    if (strncmp(bare.message, name, strlen(name)) == 0)
        fault_set(fault, bare.code, "%.*s%s", (int)(name - rules->path), rules->path, bare.message);
    else
        fault_set(fault, bare.code, "%s: %s", rules->path, bare.message);
    fault->is_placed = true;
}

// A hook whose name is a letter off would otherwise just never be called.
static void note_misspelt_hooks(lua_State *lua, Room *room) {
    HookName names[EVENT_KIND_COUNT];
    lua_pushglobaltable(lua);
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        if (lua_type(lua, -2) != LUA_TSTRING || !lua_isfunction(lua, -1))
            continue;
        Suggestion suggestion = {.typed = lua_tostring(lua, -2)};
        for (EventKind hook = 0; hook < EVENT_KIND_COUNT; hook++)
            suggestion_offer(&suggestion, hook_name(hook, names[hook]));
        if (suggestion.distance == ONE_EDIT_AWAY)
            room_note(room, LOG_WARNING, "%s is not a hook; did you mean %s?", suggestion.typed,
                      suggestion.nearest);
    }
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
        rules->hooks |=
            (uint32_t)(lua_getglobal(lua, hook_name(hook, (HookName){0})) == LUA_TFUNCTION) << hook;
    note_misspelt_hooks(lua, rules->room);
    return 0;
}

Rules *rules_load(Room *room, const Scene *scene, Fault *fault) {
    Rules *rules = memory_zeroed(1, sizeof *rules);
    rules->room = room;
    text_copy(rules->path, sizeof rules->path, scene->rules_path);
    // With the tick in it, rules that carry on after a restart do not draw the same numbers again.
    rules->random.state = random_next(&(Random){~(uint64_t)scene->def.seed ^ room->tick << 32});
    rules->presence = presence_create(KEY_RULES, "the rules", FOREVER);
    sandbox_open(&rules->sandbox, room->clock, rules);
    Budget budget = START_BUDGET;
    rules->is_loaded =
        sandbox_run(&rules->sandbox, run_file, (void *)&scene->rules, &budget, fault);
    if (rules->is_loaded)
        return rules;
    place_fault(rules, fault);
    rules_free(rules);
    return NULL;
}

void rules_free(Rules *rules) {
    if (!rules)
        return;
    list_each (happening, &rules->queue)
        json_decref(happening->fields);
    list_free(&rules->queue);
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

static void complain(Rules *rules, Fault *fault) {
    Room *room = rules->room;
    room->rule_errors++;
    place_fault(rules, fault);
    if ((strcmp(fault->message, rules->last_complaint.message) == 0 &&
         rules->now - rules->complained < REPEAT_COMPLAINT_AFTER) ||
        allowance_left(&rules->complaints, rules->now, COMPLAINTS_A_SECOND, COMPLAINT_BURST) < 1)
        return;
    rules->complaints.debt++;
    rules->last_complaint = *fault;
    rules->complained = rules->now;
    room_report_error(room, fault->message);
}

static int call_hook(lua_State *lua) {
    const Rules *rules = sandbox_of(lua)->owner;
    const Happening *happening = lua_touserdata(lua, 1);
    if (lua_getglobal(lua, hook_name(happening->hook, (HookName){0})) != LUA_TFUNCTION)
        return 0;
    if (happening->fields)
        lua_push_json(lua, happening->fields);
    else
        lua_newtable(lua);
    lua_pushinteger(lua, (lua_Integer)rules->room->tick);
    lua_setfield(lua, -2, "tick");
    sandbox_spend(lua, COST_OF_CALL);
    lua_call(lua, 1, 0);
    return 0;
}

static bool is_gone(Stage *stage, const json_t *fields, const char *key) {
    uint32_t id = (uint32_t)json_number_at(fields, key);
    return id && !stage_mover(stage, id);
}

// The mover that this is about may have been lost since, or removed by an earlier hook.
static bool is_stale(const Rules *rules, Happening happening) {
    return (happening.hook == EVENT_CONTACT || happening.hook == EVENT_ENTER ||
            happening.hook == EVENT_EXIT) &&
           (is_gone(rules->room->stage, happening.fields, "mover") ||
            is_gone(rules->room->stage, happening.fields, "other"));
}

static void call(Rules *rules, Happening happening, Budget budgets[EVENT_KIND_COUNT]) {
    Fault fault;
    rules->hook = happening.hook;
    if (rules->now < rules->rests_until[happening.hook] || is_stale(rules, happening) ||
        sandbox_run(&rules->sandbox, call_hook, &happening, &budgets[happening.hook], &fault))
        return;
    if (rules->sandbox.overrun) {
        Fault bare = fault;
        fault_set(&fault, bare.code, "%s; %s is passed over for a second", bare.message,
                  hook_name(happening.hook, (HookName){0}));
        rules->rests_until[happening.hook] = rules->now + REST_AFTER_OVERRUN;
    }
    complain(rules, &fault);
}

// The queue grows as hooks cause further events.
static void drain(Rules *rules, Budget budgets[EVENT_KIND_COUNT]) {
    for (uint32_t i = 0; i < rules->queue.count; i++) {
        call(rules, rules->queue.items[i], budgets);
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
    drain(rules, budgets);
    if (ticked && rules->hooks >> HOOK_TICK & 1)
        call(rules, (Happening){HOOK_TICK, NULL}, budgets);
    drain(rules, budgets);
    if (!rules->wants_reset)
        return;
    rules->wants_reset = false;
    Command reset = command_defaults(OP_RESET);
    room_execute(rules->room, &(Actor){rules->presence, true, now}, &reset, NULL, &(Fault){0});
    drain(rules, budgets);
}
