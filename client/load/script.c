// A crew has one Lua state. Each bot runs its file there afresh, with globals of its own.
#include "client/load/script.h"

#include <lauxlib.h>
#include <lualib.h>

#include "base/text.h"
#include "client/load/script_world.h"
#include "proto/schema/lua_print.h"
#include "proto/schema/lua_values.h"
#include "proto/schema/lua_vectors.h"

#define MAX_THINKING (2 * SECOND)
#define FIRST_PATH "package.path" // in the registry

enum { INSTRUCTIONS_A_LOOK = 100000 };

// These stay at the bottom of the stack. Each has a table for every bot, by its index.
enum { GLOBALS = 1, BOT_TABLES };

struct Scripts {
    ScriptTurn turn;
    lua_State *lua;
};

static int draw_random(lua_State *lua) {
    return lua_draw_random(lua, script_turn(lua)->random);
}

// The summary has the standard output.
static int print(lua_State *lua) {
    char text[4 * ERROR_MESSAGE_BYTES];
    lua_push_printed(lua);
    fprintf(stderr, "%s\n", text_make_printable(text, sizeof text, lua_tostring(lua, -1)));
    return 0;
}

static void on_instructions(lua_State *lua, lua_Debug *activation) {
    if (cli_now() > script_turn(lua)->deadline && lua_getinfo(lua, "Sl", activation))
        luaL_error(lua, "%s:%d: the script has run for two seconds without returning",
                   activation->short_src, activation->currentline);
}

static const char *error_text(lua_State *lua) {
    return lua_isstring(lua, -1) ? lua_tostring(lua, -1) : "the script raised an error";
}

static Scripts *scripts_create(void) {
    Scripts *scripts = memory_zeroed(1, sizeof *scripts);
    lua_State *lua = scripts->lua = luaL_newstate();
    *(ScriptTurn **)lua_getextraspace(lua) = &scripts->turn;
    luaL_openlibs(lua);
    lua_open_vectors(lua);
    script_open_world(lua);
    lua_register(lua, "print", print);
    lua_getglobal(lua, "math");
    lua_pushcfunction(lua, draw_random);
    lua_setfield(lua, -2, "random");
    lua_getglobal(lua, "package");
    lua_getfield(lua, -1, "path");
    lua_setfield(lua, LUA_REGISTRYINDEX, FIRST_PATH);
    lua_sethook(lua, on_instructions, LUA_MASKCOUNT, INSTRUCTIONS_A_LOOK);
    lua_settop(lua, 0);
    lua_newtable(lua);
    lua_newtable(lua);
    return scripts;
}

void scripts_free(Scripts *scripts) {
    if (scripts)
        lua_close(scripts->lua);
    free(scripts);
}

static void search_beside(lua_State *lua, const char *path) {
    const char *slash = strrchr(path, '/');
    lua_getglobal(lua, "package");
    lua_pushlstring(lua, path, slash ? (size_t)(slash + 1 - path) : 0);
    lua_pushliteral(lua, "?.lua;");
    lua_getfield(lua, LUA_REGISTRYINDEX, FIRST_PATH);
    lua_concat(lua, 3);
    lua_setfield(lua, -2, "path");
    lua_pop(lua, 1);
}

// Runs the function on top of the stack with new globals, and leaves those in its place; or the
// error.
static bool run_file(Scripts *scripts, const char *path, Random *random) {
    lua_State *lua = scripts->lua;
    search_beside(lua, path);
    scripts->turn = (ScriptTurn){.random = random, .deadline = cli_now() + MAX_THINKING};
    lua_newtable(lua);
    lua_createtable(lua, 0, 1);
    lua_pushglobaltable(lua);
    lua_setfield(lua, -2, "__index");
    lua_setmetatable(lua, -2);
    lua_insert(lua, -2);
    lua_pushvalue(lua, -2);
    lua_setupvalue(lua, -2, 1);
    return lua_pcall(lua, 0, 0, 0) == LUA_OK;
}

static int add_compiled(lua_State *lua UNUSED, const void *bytes, size_t length, void *compiled) {
    buffer_add(compiled, bytes, length);
    return 0;
}

bool script_compile(const char *path, Buffer *compiled, Error *error) {
    Scripts *scripts = scripts_create();
    lua_State *lua = scripts->lua;
    bool is_sound = luaL_loadfilex(lua, path, "t") == LUA_OK &&
                    lua_dump(lua, add_compiled, compiled, false) == 0 &&
                    run_file(scripts, path, &(Random){0});
    if (!is_sound)
        error_set(error, ERROR_BAD_REQUEST, "%s", error_text(lua));
    else if (lua_getfield(lua, -1, "think") != LUA_TFUNCTION)
        is_sound = fail(error, ERROR_BAD_REQUEST,
                        "%.200s: a bot's script must define the function think(bot)", path);
    scripts_free(scripts);
    if (!is_sound)
        list_free(compiled);
    return is_sound;
}

// Leaves the bot's globals on top of the stack. If its file fails, so does the run.
static bool push_globals(Bot *bot) {
    Crew *crew = bot->crew;
    crew->scripts = crew->scripts ? crew->scripts : scripts_create();
    lua_State *lua = crew->scripts->lua;
    lua_settop(lua, BOT_TABLES);
    if (lua_rawgeti(lua, GLOBALS, bot->index + 1) != LUA_TNIL)
        return true;
    const Buffer *compiled = &bot->behaviour->script;
    luaL_loadbufferx(lua, compiled->items, compiled->count, NULL, "b");
    if (!run_file(crew->scripts, bot->behaviour->name, &bot->random)) {
        tally_fail(&crew->tally, "%s", error_text(lua));
        return false;
    }
    lua_pushvalue(lua, -1);
    lua_rawseti(lua, GLOBALS, bot->index + 1);
    lua_newtable(lua);
    lua_rawseti(lua, BOT_TABLES, bot->index + 1);
    return true;
}

void script_join(Bot *bot, json_t *fields) {
    json_object_set_new(fields, "shapes", json_true());
    if (!push_globals(bot))
        return;
    lua_State *lua = bot->crew->scripts->lua;
    if (lua_getfield(lua, -1, "on_event") != LUA_TFUNCTION)
        return;
    bot->events = bot->events ? bot->events : json_array();
    json_object_del(fields, "events");
    if (lua_getfield(lua, -2, "event_kinds") == LUA_TTABLE)
        json_object_set_new(fields, "events", lua_to_json(lua, -1, &(LuaKeys){0}, &(Error){0}));
}

// The bot's globals and its table are on top of the stack. `event` may be NULL.
static bool call(Bot *bot, const char *name, json_t *event) {
    lua_State *lua = bot->crew->scripts->lua;
    lua_getfield(lua, -2, name);
    lua_pushvalue(lua, -2);
    if (event)
        lua_push_json(lua, event, KEYS_AS_TEXT);
    if (lua_pcall(lua, 1 + (event != NULL), 0, 0) == LUA_OK)
        return true;
    tally_fail(&bot->crew->tally, "%s", error_text(lua));
    return false;
}

void script_think(Bot *bot, Micros now) {
    if (!push_globals(bot))
        return;
    Scripts *scripts = bot->crew->scripts;
    scripts->turn = (ScriptTurn){bot, &bot->random, now + MAX_THINKING};
    lua_rawgeti(scripts->lua, BOT_TABLES, bot->index + 1);
    script_describe_bot(scripts->lua, bot, now);
    bool is_sound = true;
    for (size_t i = 0; is_sound && i < json_array_size(bot->events); i++)
        is_sound = call(bot, "on_event", json_array_get(bot->events, i));
    json_array_clear(bot->events);
    if (is_sound)
        call(bot, "think", NULL);
}
