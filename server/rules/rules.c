// Loading the rules, and calling their hooks.
#include "server/rules/rules.h"

#include <lauxlib.h>

#include "server/room/output.h"
#include "server/rules/api.h"
#include "server/rules/files.h"
#include "server/rules/lint.h"

// For all the calls of one hook in one tick, or after one command.
#define HOOK_BUDGET ((Budget){10e6, 100 * MILLISECOND, false})
#define START_BUDGET ((Budget){100e6, SECOND, false})

#define REPEAT_REPORT_AFTER (10 * SECOND)

enum { COST_OF_CALL = 100, MAX_QUEUED = 1 << 18, REPORTS_A_SECOND = 1, REPORT_BURST = 5 };

static int run_file(lua_State *lua) {
    Rules *rules = sandbox_of(lua)->owner;
    rules_open_api(lua);
    files_run(lua);
    for (Hook hook = 0; hook < HOOK_COUNT; hook++)
        if (hook_names[hook] && lua_getglobal(lua, hook_names[hook]) == LUA_TFUNCTION)
            rules->hooks |= 1U << hook;
    lua_settop(lua, 1);
    rules_lint(lua);
    return 0;
}

static void report_error(Rules *rules, Error *error) {
    Room *room = rules->room;
    room_count_rule_error(room);
    files_place_error(rules, error);
    if ((strcmp(error->message, rules->last_report.message) == 0 &&
         rules->now - rules->reported_at < REPEAT_REPORT_AFTER) ||
        !token_bucket_take(&rules->reports, rules->now, REPORTS_A_SECOND, REPORT_BURST))
        return;
    rules->last_report = *error;
    rules->reported_at = rules->now;
    room_report_error(room, error->message);
}

typedef struct {
    QueuedEvent event;
    bool returned_false;
    // For on_admit
    Admission *admission;
    Error *refusal;
} HookCall;

// Takes what on_admit returned after its verdict: a reason, or a table of choices.
static void read_admission(lua_State *lua, HookCall *call) {
    static const Field fields[] = {
        {"seat", &type_whole, offsetof(Admission, seat), .max = MAX_PLAYERS},
        {"team", &type_name, offsetof(Admission, team), .flags = FIELD_NULLABLE},
    };
    static const Schema schema = {"its answer", {FIELD_GROUP_AT(fields, 0)}};
    if (call->returned_false) {
        error_set(call->refusal, ERROR_FORBIDDEN, "%s",
                  lua_isstring(lua, -1) ? lua_tostring(lua, -1)
                                        : "the room's rules turned you away");
        return;
    }
    // The table may stand in place of the verdict.
    lua_pop(lua, lua_isnil(lua, -1) && lua_istable(lua, -2));
    if (lua_isnil(lua, -1))
        return;
    Error error;
    json_t *choices = lua_to_json(lua, lua_gettop(lua), &(LuaKeys){0}, &error);
    bool is_sound = choices && ((json_is_array(choices) && !json_array_size(choices)) ||
                                schema_read(&schema, choices, call->admission, NULL, &error));
    json_decref(choices);
    if (!is_sound)
        luaL_error(lua, "%s", error.message);
}

static int call_hook(lua_State *lua) {
    const Rules *rules = sandbox_of(lua)->owner;
    HookCall *call = lua_touserdata(lua, 1);
    if (lua_getglobal(lua, hook_names[call->event.hook]) != LUA_TFUNCTION)
        return 0;
    // A player's message was never a Lua table, so its keys stay text.
    if (call->event.fields)
        lua_push_json(lua, call->event.fields,
                      call->event.hook == EVENT_MESSAGE ? KEYS_AS_TEXT : rules_keys(rules));
    else
        lua_newtable(lua);
    lua_pushinteger(lua, (lua_Integer)room_status(rules->room).tick);
    lua_setfield(lua, -2, "tick");
    sandbox_spend(lua, COST_OF_CALL);
    lua_call(lua, 1, 2);
    call->returned_false = lua_isboolean(lua, -2) && !lua_toboolean(lua, -2);
    if (call->admission)
        read_admission(lua, call);
    return 0;
}

static bool is_gone(const SceneInstance *instance, const json_t *fields, const char *key) {
    uint32_t id = (uint32_t)json_number_at(fields, key);
    return id && !instance_mover(instance, id);
}

// The mover that this is about may have been lost since, or removed by an earlier hook.
static bool is_stale(const Rules *rules, QueuedEvent event) {
    return (event.hook == EVENT_CONTACT || event.hook == EVENT_ENTER || event.hook == EVENT_EXIT) &&
           (is_gone(room_instance(rules->room), event.fields, "mover") ||
            is_gone(room_instance(rules->room), event.fields, "other"));
}

// For an event that a player's message, chat, rename or input caused, that player; otherwise 0. If
// the hook overruns, it is suspended for that player alone.
static uint32_t speaker_of(QueuedEvent event) {
    bool is_speech = event.hook == EVENT_MESSAGE || event.hook == EVENT_CHAT ||
                     event.hook == EVENT_RENAME || event.hook == EVENT_INPUT;
    return is_speech ? (uint32_t)json_number_at(event.fields, "player") : 0;
}

// In a paused room a suspension might never end, so there a command always reaches its hook.
static bool is_suspended(const Rules *rules, QueuedEvent event) {
    if (room_status(rules->room).paused && !rules->is_in_tick)
        return false;
    list_each (suspension, &rules->suspensions)
        if (suspension->hook == event.hook && room_status(rules->room).tick < suspension->until &&
            suspension->player == speaker_of(event))
            return true;
    return false;
}

// A hook that never ends would otherwise use up every tick. It is suspended for a second of the
// room's time, so that it is the same ticks however fast the room is stepped.
static void suspend_hook(Rules *rules, QueuedEvent event, Error *error) {
    RoomStatus status = room_status(rules->room);
    for (uint32_t i = rules->suspensions.count; i-- > 0;) {
        Suspension old = rules->suspensions.items[i];
        if (old.until <= status.tick || (old.player && !room_has_player(rules->room, old.player)))
            list_remove(&rules->suspensions, i);
    }
    Suspension suspension = {event.hook, speaker_of(event), status.tick + status.rate};
    list_push(&rules->suspensions, suspension);
    error_set(error, error->code, "%s; %s is passed over for a second%s", error->message,
              hook_names[suspension.hook], suspension.player ? ", for that player" : "");
}

typedef enum { HOOK_RETURNED, HOOK_FAILED, HOOK_HAD_NO_BUDGET } HookEnd;

static HookEnd run_hook(Rules *rules, HookCall *hook_call, Budget *budget) {
    QueuedEvent event = hook_call->event;
    if (is_suspended(rules, event))
        return HOOK_HAD_NO_BUDGET;
    Error error;
    rules->hook = event.hook;
    rules->speaker = speaker_of(event);
    if (sandbox_run(&rules->sandbox, hook_names[event.hook], call_hook, hook_call, budget, &error))
        return HOOK_RETURNED;
    bool overran = rules->sandbox.overrun;
    if (overran && (rules->is_in_tick || !room_status(rules->room).paused))
        suspend_hook(rules, event, &error);
    report_error(rules, &error);
    return overran ? HOOK_HAD_NO_BUDGET : HOOK_FAILED;
}

static void call(Rules *rules, QueuedEvent event, Budget *budget) {
    if (!is_stale(rules, event))
        run_hook(rules, &(HookCall){.event = event}, budget);
}

static void enqueue(Rules *rules, Hook hook, json_t *fields) {
    if (rules->hooks >> hook & 1 && rules->queue.count < MAX_QUEUED)
        list_push(&rules->queue, (QueuedEvent){hook, json_incref(fields)});
}

static void on_event(RoomRules *attachment, EventKind kind, json_t *fields) {
    enqueue((Rules *)attachment, kind, fields);
}

static void on_board(RoomRules *attachment, json_t *board) {
    enqueue((Rules *)attachment, HOOK_BOARD, board);
}

static bool allow(RoomRules *attachment, EventKind kind, json_t *fields, Micros now) {
    Rules *rules = (Rules *)attachment;
    if (!(attachment->event_kinds >> kind & 1))
        return true;
    rules->now = now;
    rules->is_in_tick = false;
    HookCall hook_call = {.event = {kind, fields}};
    return run_hook(rules, &hook_call, &HOOK_BUDGET) != HOOK_HAD_NO_BUDGET &&
           !hook_call.returned_false;
}

// An error's own words may give a secret away, so the newcomer does not get them.
static bool admit(RoomRules *attachment, json_t *fields, Micros now, Admission *admission,
                  Error *error) {
    Rules *rules = (Rules *)attachment;
    if (!(rules->hooks >> HOOK_ADMIT & 1))
        return true;
    rules->now = now;
    rules->is_in_tick = false;
    HookCall hook_call = {{HOOK_ADMIT, fields}, .admission = admission, .refusal = error};
    if (run_hook(rules, &hook_call, &HOOK_BUDGET) != HOOK_RETURNED)
        return fail(error, ERROR_FORBIDDEN, RULES_FAILED_TO_ADMIT);
    return !hook_call.returned_false;
}

// The queue grows as hooks cause further events.
static void drain(Rules *rules, Budget budgets[HOOK_COUNT]) {
    for (uint32_t i = 0; i < rules->queue.count; i++) {
        call(rules, rules->queue.items[i], &budgets[rules->queue.items[i].hook]);
        json_decref(rules->queue.items[i].fields);
    }
    rules->queue.count = 0;
}

static void run_reset(Rules *rules) {
    json_t *message = rules->reset;
    rules->reset = NULL;
    Command command;
    Error error;
    Actor actor = rules_actor(rules);
    if (!command_parse(message, &command, &error) ||
        !room_execute(rules->room, &actor, &command, NULL, &error)) {
        error_set(&error, error.code, "%s: %s", op_table[command.op].name, error.message);
        report_error(rules, &error);
    }
    command_free(&command);
    json_decref(message);
}

static void run(RoomRules *attachment, bool after_tick, Micros now) {
    Rules *rules = (Rules *)attachment;
    Budget budgets[HOOK_COUNT];
    for (Hook hook = 0; hook < HOOK_COUNT; hook++)
        budgets[hook] = hook == EVENT_START ? START_BUDGET : HOOK_BUDGET;
    rules->now = now;
    rules->is_in_tick = after_tick;
    drain(rules, budgets);
    if (after_tick && rules->hooks >> HOOK_TICK & 1)
        call(rules, (QueuedEvent){HOOK_TICK, NULL}, &budgets[HOOK_TICK]);
    drain(rules, budgets);
    if (!rules->reset)
        return;
    run_reset(rules);
    drain(rules, budgets);
}

static size_t memory(const RoomRules *attachment) {
    const Rules *rules = (const Rules *)attachment;
    return sizeof *rules + rules->sandbox.bytes + list_bytes(&rules->queue);
}

static void destroy(RoomRules *attachment) {
    Rules *rules = (Rules *)attachment;
    list_each (event, &rules->queue)
        json_decref(event->fields);
    list_free(&rules->queue);
    list_free(&rules->suspensions);
    json_decref(rules->held);
    json_decref(rules->reset);
    list_free(&rules->selected);
    sandbox_close(&rules->sandbox);
    scene_release(rules->scene);
    free(rules);
}

// Runs the scene's Lua file. It may not touch the room yet, so a failure changes nothing.
static Rules *load(Room *room, Scene *scene, Error *error) {
    Rules *rules = memory_zeroed(1, sizeof *rules);
    rules->room = room;
    rules->scene = scene_retain(scene);
    sandbox_open(&rules->sandbox, room_clock(room), rules);
    sandbox_open_library(rules->sandbox.lua);
    Budget budget = START_BUDGET;
    rules->is_loaded = sandbox_run(&rules->sandbox, NULL, run_file, NULL, &budget, error);
    rules->attachment = (RoomRules){rules->hooks & ((1U << EVENT_KIND_COUNT) - 1),
                                    on_event,
                                    allow,
                                    admit,
                                    on_board,
                                    run,
                                    memory,
                                    destroy};
    if (rules->is_loaded)
        return rules;
    files_place_error(rules, error);
    destroy(&rules->attachment);
    return NULL;
}

bool rules_start(Room *room, const char *reason, Error *error) {
    Scene *scene = room_instance(room)->scene;
    if (!*scene->rules_path) {
        room_set_rules(room, NULL, reason);
        return true;
    }
    Rules *rules = load(room, scene, error);
    if (rules)
        room_set_rules(room, &rules->attachment, reason);
    return rules;
}

void rules_settle(Room *room, Micros now) {
    room_run_rules(room, now);
    const char *reason = room_take_rules_due(room);
    if (!reason)
        return;
    // What the file draws as it loads must not change what follows a restore, or a seed.
    Random dice = *room_dice(room);
    Error error;
    if (!rules_start(room, reason, &error)) {
        room_count_rule_error(room);
        room_report_error(room, error.message);
    }
    *room_dice(room) = dice;
    room_run_rules(room, now);
}
