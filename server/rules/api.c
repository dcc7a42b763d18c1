#include "server/rules/api.h"

#include <lauxlib.h>

#include "proto/schema/lua_command.h"
#include "proto/schema/lua_print.h"
#include "proto/schema/lua_vectors.h"
#include "server/room/output.h"
#include "server/room/users.h"
#include "server/rules/lint.h"

enum { COST_OF_COMMAND = 500, COST_OF_ITEM = 200, COST_OF_PRINT = 2000 };

static Rules *rules_of(lua_State *lua) {
    Rules *rules = sandbox_of(lua)->owner;
    if (!rules->is_loaded)
        luaL_error(lua, "the room is not there while the file loads: do this in on_start");
    return rules;
}

// Takes the reference to `value`.
static int return_json(lua_State *lua, Rules *rules, json_t *value) {
    json_decref(rules->held);
    rules->held = value;
    lua_push_json(lua, value, rules_keys(rules));
    return 1;
}

static json_t *read_message(lua_State *lua, Op op, Error *error) {
    if (lua_gettop(lua) > 1) {
        error_set(error, ERROR_BAD_REQUEST,
                  "it takes one table, and is called with a dot: room.%s{...}", op_table[op].name);
        return NULL;
    }
    LuaKeys keys = KEYS_AS_TEXT;
    json_t *message = lua_to_message(lua, 1, op, &keys, error);
    if (message && keys == KEYS_AS_INTEGERS)
        room_note_integer_keys(rules_of(lua)->room);
    return message;
}

// Several resets in one go are one, with the fields of them all. A restore replaces what came
// before it, and is replaced by what comes after.
static bool defer_reset(Rules *rules, const Command *command, Error *error) {
    if (*command->scene && !room_has_level(rules->room, command->scene, error))
        return false;
    if (!command->clear)
        json_object_del(command->message, "clear");
    rules->reset = rules->reset ? rules->reset : json_object();
    if (command->op == OP_RESTORE || json_object_get(rules->reset, "name"))
        json_object_clear(rules->reset);
    json_object_update(rules->reset, command->message);
    return true;
}

static bool execute(Rules *rules, Command *command, json_t *reply, Error *error) {
    if (*command->room && strcmp(command->room, room_name(rules->room)) != 0)
        return fail(error, ERROR_FORBIDDEN, "rules reach their own room alone");
    bool starts_again = command->op == OP_RESET || command->op == OP_RESTORE;
    if (starts_again && rules->hook == EVENT_START)
        return fail(error, ERROR_FORBIDDEN, "a %s calls on_start, so this would never end",
                    op_table[command->op].name);
    if (starts_again)
        return defer_reset(rules, command, error);
    // A query that looks back is about the screen of the player whose press is being answered.
    if (command->op == OP_QUERY && !ref_is_given(&command->player) &&
        room_has_player(rules->room, rules->speaker))
        command->player.id = rules->speaker;
    Actor actor = rules_actor(rules);
    return room_execute(rules->room, &actor, command, reply, error);
}

static int run_command(lua_State *lua) {
    Rules *rules = rules_of(lua);
    Op op = (Op)lua_tointeger(lua, lua_upvalueindex(1));
    sandbox_spend(lua, COST_OF_COMMAND);
    Error error;
    json_t *message = read_message(lua, op, &error), *reply = json_object();
    Command command = {0};
    bool done = message && command_parse(message, &command, &error) &&
                execute(rules, &command, reply, &error);
    command_free(&command);
    json_decref(message);
    if (done && op == OP_GET && json_object_get(reply, "next"))
        rules_lint_paging(rules);
    if (done)
        return return_json(lua, rules, reply);
    json_decref(reply);
    return luaL_error(lua, "%s: %s (%s)", op_table[op].name, error.message,
                      error_code_names[error.code]);
}

static Ref ref_argument(lua_State *lua, int index) {
    sandbox_spend(lua, COST_OF_COMMAND);
    return lua_check_ref(lua, index);
}

static int describe_input(lua_State *lua) {
    Rules *rules = rules_of(lua);
    Ref player = ref_argument(lua, 1);
    return return_json(lua, rules, room_describe_input(rules->room, &player));
}

static int describe_mover(lua_State *lua) {
    Rules *rules = rules_of(lua);
    Ref ref = ref_argument(lua, 1);
    const Mover *mover = instance_find(room_instance(rules->room), &ref, NULL);
    return return_json(lua, rules,
                       mover ? instance_describe(room_instance(rules->room), mover) : NULL);
}

static int describe_player(lua_State *lua) {
    Rules *rules = rules_of(lua);
    Ref player = ref_argument(lua, 1);
    return return_json(lua, rules, room_describe_member(rules->room, &player, rules->now));
}

static int list_timers(lua_State *lua) {
    Rules *rules = rules_of(lua);
    sandbox_spend(lua, COST_OF_COMMAND);
    return_json(lua, rules, room_describe_timers(rules->room));
    sandbox_spend(lua, (double)json_array_size(rules->held) * COST_OF_ITEM);
    return 1;
}

static int list_movers(lua_State *lua) {
    Rules *rules = rules_of(lua);
    const SceneInstance *instance = room_instance(rules->room);
    sandbox_spend(lua, COST_OF_COMMAND + instance->movers.count);
    Error error;
    json_t *filter =
        lua_isnoneornil(lua, 1) ? json_object() : lua_to_json(lua, 1, &(LuaKeys){0}, &error);
    rules->selected.count = 0;
    bool is_sound = filter && room_select_movers(rules->room, filter, &rules->selected, &error);
    json_decref(filter);
    if (!is_sound)
        return luaL_error(lua, "movers: %s (%s)", error.message, error_code_names[error.code]);
    lua_createtable(lua, (int)rules->selected.count, 0);
    for (uint32_t i = 0; i < rules->selected.count; i++) {
        sandbox_spend(lua, COST_OF_ITEM);
        return_json(
            lua, rules,
            instance_describe(instance, instance_mover(instance, rules->selected.items[i])));
        lua_rawseti(lua, -2, i + 1);
    }
    return 1;
}

// With a table it is the op, and with a player it reads.
static int use_profile(lua_State *lua) {
    if (lua_istable(lua, 1))
        return run_command(lua);
    Rules *rules = rules_of(lua);
    Ref player = ref_argument(lua, 1);
    json_t *profile = room_profile(rules->room, &player);
    // It may come from another room or run, where the rules stored a table with integer keys.
    lua_push_json(lua, profile, KEYS_AS_INTEGERS);
    return 1;
}

static int read_state(lua_State *lua) {
    Rules *rules = rules_of(lua);
    Ref who = ref_argument(lua, 2);
    const char *key =
        lua_isnoneornil(lua, 1) && lua_gettop(lua) != 1 ? NULL : luaL_checkstring(lua, 1);
    json_t *state =
               room_state_for(rules->room, ref_is_given(&who) ? &who : &(Ref){.name = RULES_NAME}),
           *value = json_incref(key ? json_object_get(state, key) : state);
    json_decref(state);
    return return_json(lua, rules, value);
}

static int read_level(lua_State *lua) {
    lua_pushstring(lua, room_instance(rules_of(lua)->room)->scene->name);
    return 1;
}

static int read_time(lua_State *lua) {
    RoomStatus status = room_status(rules_of(lua)->room);
    lua_pushnumber(lua, (double)status.tick / status.rate);
    return 1;
}

static int draw_random(lua_State *lua) {
    return lua_draw_random(lua, room_dice(((Rules *)sandbox_of(lua)->owner)->room));
}

static int print_to_log(lua_State *lua) {
    sandbox_spend(lua, (double)lua_gettop(lua) * COST_OF_PRINT);
    lua_push_printed(lua);
    room_log(((Rules *)sandbox_of(lua)->owner)->room, LOG_INFO, "%s", lua_tostring(lua, -1));
    return 0;
}

void rules_open_api(lua_State *lua) {
    static const luaL_Reg readers[] = {
        {"mover", describe_mover}, {"input", describe_input}, {"value", read_state},
        {"time", read_time},       {"level", read_level},     {"player", describe_player},
        {"movers", list_movers},   {"timers", list_timers},   {0}};
    luaL_newlib(lua, readers);
    for (Op op = 0; op < OP_COUNT; op++) {
        if (!room_runs(op) || op_table[op].flags & OP_STREAMED)
            continue;
        lua_pushinteger(lua, op);
        lua_pushcclosure(lua, op == OP_PROFILE ? use_profile : run_command, 1);
        lua_setfield(lua, -2, op_table[op].name);
    }
    const Room *room = ((Rules *)sandbox_of(lua)->owner)->room;
    lua_pushstring(lua, room_name(room));
    lua_setfield(lua, -2, "name");
    if (room_setup(room)->params)
        lua_push_json(lua, room_setup(room)->params, KEYS_AS_TEXT);
    else
        lua_newtable(lua);
    lua_setfield(lua, -2, "params");
    lua_setglobal(lua, "room");
    lua_register(lua, "print", print_to_log);
    lua_open_vectors(lua);
    lua_getglobal(lua, "math");
    lua_pushcfunction(lua, draw_random);
    lua_setfield(lua, -2, "random");
}
