// Bots written in Lua. docs/load.md gives what a script can call.
#include <lauxlib.h>
#include <lualib.h>

#include "client/lib/looks.h"
#include "client/load/errors.h"
#include "client/load/intent.h"
#include "client/load/script.h"
#include "proto/schema/lua_values.h"

#define MAX_THINKING (2 * SECOND)

enum { BOT_TABLES = 1, INSTRUCTIONS_A_LOOK = 100000 };

// All the bots of one script share its globals, and each has a table of its own.
struct Script {
    lua_State *lua;
    Bot *bot; // NULL while the file loads
    Random loading_random;
    Micros deadline;
};

static Script *script_of(lua_State *lua) {
    return *(Script **)lua_getextraspace(lua);
}

static Bot *bot_of(lua_State *lua) {
    if (!script_of(lua)->bot)
        luaL_error(lua, "there is no world yet: call this from think");
    return script_of(lua)->bot;
}

static void set_vec(lua_State *lua, const char *key, Vec v) {
    lua_createtable(lua, 2, 0);
    lua_pushnumber(lua, v.x);
    lua_rawseti(lua, -2, 1);
    lua_pushnumber(lua, v.y);
    lua_rawseti(lua, -2, 2);
    lua_setfield(lua, -2, key);
}

static void set_number(lua_State *lua, const char *key, double number) {
    lua_pushnumber(lua, number);
    lua_setfield(lua, -2, key);
}

static void set_whole(lua_State *lua, const char *key, lua_Integer number) {
    lua_pushinteger(lua, number);
    lua_setfield(lua, -2, key);
}

static void push_json_text(lua_State *lua, const char *text) {
    json_t *object = text[0] && text[1] != '}' ? json_loads(text, 0, NULL) : NULL;
    if (json_is_object(object))
        lua_push_json(lua, object, KEYS_AS_TEXT);
    else
        lua_newtable(lua);
    json_decref(object);
}

static int push_mover(lua_State *lua, const StreamMover *mover) {
    if (!mover) {
        lua_pushnil(lua);
        return 1;
    }
    push_json_text(lua, look_read(mover->look)->json);
    set_whole(lua, "id", mover->id);
    set_vec(lua, "at", stream_position(mover));
    set_vec(lua, "velocity", stream_velocity(mover));
    set_number(lua, "radius", mover->radius);
    const Turn *turn = replica_find_turn(&bot_of(lua)->session.replica, mover->id);
    set_number(lua, "angle", turn ? remainder(turn_angle(turn), 2 * PI) : 0);
    set_number(lua, "omega", turn ? turn_omega(turn) : 0);
    return 1;
}

static Vec check_vec(lua_State *lua, int argument, double limit) {
    luaL_checktype(lua, argument, LUA_TTABLE);
    bool is_pair = lua_rawgeti(lua, argument, 1) == LUA_TNUMBER;
    is_pair &= lua_rawgeti(lua, argument, 2) == LUA_TNUMBER;
    Vec v = {lua_tonumber(lua, -2), lua_tonumber(lua, -1)};
    lua_pop(lua, 2);
    luaL_argcheck(lua, is_pair && vec_length(v) <= limit, argument,
                  "expected {x, y}, finite and within the limits");
    return v;
}

static int world_mover(lua_State *lua) {
    const Replica *replica = &bot_of(lua)->session.replica;
    if (lua_type(lua, 1) != LUA_TSTRING)
        return push_mover(lua, replica_find(replica, (uint32_t)luaL_checkinteger(lua, 1)));
    list_each (tile, &replica->tiles)
        list_each (mover, &tile->movers)
            if (strcmp(look_read(mover->look)->name, lua_tostring(lua, 1)) == 0)
                return push_mover(lua, mover);
    return push_mover(lua, NULL);
}

static bool is_of_kind(const StreamMover *mover, const char *kind) {
    return !kind || strcmp(look_read(mover->look)->kind, kind) == 0;
}

static int world_movers(lua_State *lua) {
    const char *kind = luaL_optstring(lua, 1, NULL);
    lua_Integer count = 0;
    lua_newtable(lua);
    list_each (tile, &bot_of(lua)->session.replica.tiles) {
        list_each (mover, &tile->movers) {
            if (is_of_kind(mover, kind)) {
                push_mover(lua, mover);
                lua_rawseti(lua, -2, ++count);
            }
        }
    }
    return 1;
}

static int world_nearest(lua_State *lua) {
    Bot *bot = bot_of(lua);
    Vec point = check_vec(lua, 1, INFINITY);
    const char *kind = luaL_optstring(lua, 2, NULL);
    const StreamMover *nearest = NULL;
    uint32_t own = bot_mover(bot);
    double least = INFINITY;
    list_each (tile, &bot->session.replica.tiles) {
        list_each (mover, &tile->movers) {
            double distance2 = vec_length2(vec_sub(stream_position(mover), point));
            if (distance2 < least && mover->id != own && is_of_kind(mover, kind)) {
                least = distance2;
                nearest = mover;
            }
        }
    }
    return push_mover(lua, nearest);
}

static int world_state(lua_State *lua) {
    push_json_text(lua, buffer_text(&bot_of(lua)->session.replica.state));
    return 1;
}

static int hold(lua_State *lua, HoldKind kind, double limit) {
    Bot *bot = bot_of(lua);
    bot_want(bot, kind, (uint32_t)luaL_optinteger(lua, 2, bot_mover(bot)),
             check_vec(lua, 1, limit));
    return 0;
}

static int world_push(lua_State *lua) {
    return hold(lua, HOLD_PUSH, MAX_FORCE);
}

static int world_pull(lua_State *lua) {
    return hold(lua, HOLD_PULL, MAX_COORDINATE);
}

static int world_press(lua_State *lua) {
    luaL_argcheck(lua, bot_press(bot_of(lua), luaL_checkstring(lua, 1)), 1,
                  "not one of the scene's actions");
    return 0;
}

static int world_aim(lua_State *lua) {
    bot_aim(bot_of(lua), check_vec(lua, 1, MAX_COORDINATE));
    return 0;
}

static int world_say(lua_State *lua) {
    Bot *bot = bot_of(lua);
    Error error;
    luaL_checkany(lua, 1);
    json_t *data = lua_to_json(lua, 1, &(LuaKeys){0}, &error);
    if (!data)
        return luaL_error(lua, "say: %s", error.message);
    json_t *command = json_pack("{ssso}", "op", "say", "data", data);
    session_request(&bot->session, command, cli_now());
    json_decref(command);
    return 0;
}

static int draw_random(lua_State *lua) {
    Script *script = script_of(lua);
    return lua_draw_random(lua, script->bot ? &script->bot->random : &script->loading_random);
}

static void on_instructions(lua_State *lua, lua_Debug *activation) {
    if (cli_now() > script_of(lua)->deadline && lua_getinfo(lua, "Sl", activation))
        luaL_error(lua, "%s:%d: the script has run for two seconds without returning",
                   activation->short_src, activation->currentline);
}

static const char *error_text(lua_State *lua) {
    return lua_isstring(lua, -1) ? lua_tostring(lua, -1) : "the script raised an error";
}

Script *script_load(const char *path, uint64_t seed, Error *error) {
    static const luaL_Reg functions[] = {{"mover", world_mover},     {"movers", world_movers},
                                         {"nearest", world_nearest}, {"state", world_state},
                                         {"push", world_push},       {"pull", world_pull},
                                         {"press", world_press},     {"aim", world_aim},
                                         {"say", world_say},         {0}};
    Script *script = memory_zeroed(1, sizeof *script);
    *script = (Script){
        .lua = luaL_newstate(), .loading_random = {seed}, .deadline = cli_now() + MAX_THINKING};
    lua_State *lua = script->lua;
    *(Script **)lua_getextraspace(lua) = script;
    luaL_openlibs(lua);
    lua_sethook(lua, on_instructions, LUA_MASKCOUNT, INSTRUCTIONS_A_LOOK);
    luaL_newlib(lua, functions);
    lua_setglobal(lua, "world");
    lua_getglobal(lua, "math");
    lua_pushcfunction(lua, draw_random);
    lua_setfield(lua, -2, "random");
    lua_settop(lua, 0);
    lua_newtable(lua); // stays at BOT_TABLES
    if (luaL_loadfilex(lua, path, "t") != LUA_OK || lua_pcall(lua, 0, 0, 0) != LUA_OK)
        error_set(error, ERROR_BAD_REQUEST, "%s", error_text(lua));
    else if (lua_getglobal(lua, "think") != LUA_TFUNCTION)
        error_set(error, ERROR_BAD_REQUEST,
                  "%.200s: a bot's script must define the function think(bot)", path);
    else
        return script;
    script_free(script);
    return NULL;
}

void script_free(Script *script) {
    if (script)
        lua_close(script->lua);
    free(script);
}

static void push_bot(lua_State *lua, Bot *bot, Micros now) {
    const Replica *replica = &bot->session.replica;
    if (lua_rawgeti(lua, BOT_TABLES, bot->index + 1) == LUA_TNIL) {
        lua_pop(lua, 1);
        lua_newtable(lua);
        lua_pushvalue(lua, -1);
        lua_rawseti(lua, BOT_TABLES, bot->index + 1);
    }
    set_whole(lua, "index", bot->index + 1);
    set_whole(lua, "player", bot->session.player);
    set_whole(lua, "seat", replica->context.seat);
    set_number(lua, "time", to_seconds(now - bot->run->started));
    set_number(lua, "force", bot->run->force);
    set_vec(lua, "world_size", bot->run->size);
    push_mover(lua, replica_find(replica, bot_mover(bot)));
    lua_setfield(lua, -2, "mover");
}

void script_think(Bot *bot, Micros now) {
    Script *script = bot->behaviour->script;
    lua_State *lua = script->lua;
    script->bot = bot;
    script->deadline = now + MAX_THINKING;
    lua_settop(lua, BOT_TABLES);
    lua_getglobal(lua, "think");
    push_bot(lua, bot, now);
    if (lua_pcall(lua, 1, 0, 0) != LUA_OK)
        run_fail(bot->run, "%s", error_text(lua));
}
