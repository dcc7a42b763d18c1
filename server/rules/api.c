#include "server/rules/api.h"

#include <lauxlib.h>

#include "base/text.h"
#include "server/room/output.h"
#include "server/room/users.h"
#include "server/rules/state.h"

enum { COST_OF_COMMAND = 500, COST_OF_PRINT = 2000 };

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

// Whether null unsets this key, in any of the things that a command can change.
static bool can_be_unset(const char *key) {
    static const Schema *const schemas[] = {&mover_schema, &wall_schema, &zone_schema,
                                            &link_schema};
    for (size_t i = 0; i < COUNT_OF(schemas); i++) {
        const Field *field = schema_find(schemas[i], key, &(size_t){0});
        if (field && field->type != &type_any &&
            (field->flags & FIELD_NULLABLE || field->type == &type_color))
            return true;
    }
    return strcmp(key, "to") == 0 || strcmp(key, "shape") == 0 || strcmp(key, "team") == 0;
}

// Lua has no null, so `false` stands for it in the keys that cannot be false.
static void turn_false_to_null(json_t *message) {
    for (void *at = json_object_iter(message); at; at = json_object_iter_next(message, at))
        if (json_is_false(json_object_iter_value(at)) && can_be_unset(json_object_iter_key(at)))
            json_object_iter_set_new(message, at, json_null());
}

static json_t *read_table(lua_State *lua, Error *error) {
    Room *room = rules_of(lua)->room;
    LuaKeys keys = KEYS_AS_TEXT;
    json_t *value = lua_to_json(lua, 1, &keys, error);
    if (value && keys == KEYS_AS_INTEGERS)
        room_note_integer_keys(room);
    return value;
}

static json_t *read_message(lua_State *lua, Op op, Error *error) {
    if (lua_gettop(lua) > 1) {
        error_set(error, ERROR_BAD_REQUEST,
                  "it takes one table, and is called with a dot: room.%s{...}", op_table[op].name);
        return NULL;
    }
    json_t *message = lua_isnoneornil(lua, 1) ? json_array() : read_table(lua, error);
    if (!message)
        return NULL;
    if (!json_is_object(message)) {
        bool is_empty = json_is_array(message) && !json_array_size(message);
        json_decref(message);
        if (!is_empty) {
            error_set(error, ERROR_BAD_REQUEST,
                      "expected a table of named fields, as in room.get{mover = \"ball\"}");
            return NULL;
        }
        message = json_object();
    }
    turn_false_to_null(message);
    json_set_text(message, "op", op_table[op].name);
    if ((op == OP_STATE || (op == OP_PROFILE && json_object_get(message, "key"))) &&
        !json_object_get(message, "value"))
        json_object_set_new(message, "value", json_null());
    return message;
}

// Several in one go are one, with the fields of them all.
static bool defer_reset(Rules *rules, const Command *command, Error *error) {
    if (*command->scene && !room_has_level(rules->room, command->scene, error))
        return false;
    if (!command->clear)
        json_object_del(command->message, "clear");
    rules->reset = rules->reset ? rules->reset : json_object();
    json_object_update(rules->reset, command->message);
    return true;
}

static bool execute(Rules *rules, Command *command, json_t *reply, Error *error) {
    if (*command->room && strcmp(command->room, room_name(rules->room)) != 0)
        return fail(error, ERROR_FORBIDDEN, "rules reach their own room alone");
    if (command->op == OP_RESET && rules->hook == EVENT_START)
        return fail(error, ERROR_FORBIDDEN, "a reset calls on_start, so this would never end");
    if (command->op == OP_RESET)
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
    if (done)
        return return_json(lua, rules, reply);
    json_decref(reply);
    return luaL_error(lua, "%s: %s (%s)", op_table[op].name, error.message,
                      error_code_names[error.code]);
}

static Ref ref_argument(lua_State *lua, int index) {
    Ref ref = {0};
    sandbox_spend(lua, COST_OF_COMMAND);
    if (lua_type(lua, index) == LUA_TSTRING && lua_rawlen(lua, index) <= MAX_NAME_BYTES)
        text_copy(ref.name, sizeof ref.name, lua_tostring(lua, index));
    else if (lua_type(lua, index) != LUA_TSTRING)
        ref.id = (uint32_t)clamp((double)luaL_optinteger(lua, index, 0), 0, UINT32_MAX);
    return ref;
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
    Rules *rules = sandbox_of(lua)->owner;
    // After a reset with a seed, the numbers depend on that alone.
    if (rules->seedings != room_seedings(rules->room))
        rules_seed(rules, 0);
    return lua_draw_random(lua, &rules->random);
}

static int print_to_log(lua_State *lua) {
    int count = lua_gettop(lua);
    luaL_Buffer line;
    luaL_buffinit(lua, &line);
    for (int i = 1; i <= count; i++) {
        sandbox_spend(lua, COST_OF_PRINT);
        luaL_addstring(&line, i > 1 ? " " : "");
        luaL_tolstring(lua, i, NULL);
        luaL_addvalue(&line);
    }
    luaL_pushresult(&line);
    room_log(((Rules *)sandbox_of(lua)->owner)->room, LOG_INFO, "%s", lua_tostring(lua, -1));
    return 0;
}

void rules_open_api(lua_State *lua) {
    static const luaL_Reg readers[] = {{"mover", describe_mover}, {"input", describe_input},
                                       {"value", read_state},     {"time", read_time},
                                       {"level", read_level},     {0}};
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
    lua_getglobal(lua, "math");
    lua_pushcfunction(lua, draw_random);
    lua_setfield(lua, -2, "random");
}
