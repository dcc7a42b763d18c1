// What prelude.lua is built on: opening a game, and acting on it.
#include "server/tester/tester.h"

#include <lauxlib.h>
#include <lualib.h>

#include "base/embedded.h"
#include "base/text.h"
#include "proto/schema/lua_command.h"
#include "proto/schema/lua_print.h"
#include "proto/schema/lua_vectors.h"
#include "server/room/users.h"
#include "server/tester/game.h"

#define GAME "game"

static Game *check_game(lua_State *lua) {
    Game *game = luaL_checkudata(lua, 1, GAME);
    luaL_argcheck(lua, game->room, 1, "this game's test has ended");
    return game;
}

// Returns the value, or nil and why not. It takes the reference to `value`.
static int answer(lua_State *lua, bool is_done, json_t *value, const Error *error) {
    lua_push_json(lua, is_done ? value : NULL, KEYS_AS_INTEGERS);
    json_decref(value);
    if (is_done)
        return 1;
    lua_pushfstring(lua, "%s (%s)", error->message, error_code_names[error->code]);
    return 2;
}

static int close_game(lua_State *lua) {
    game_close(luaL_checkudata(lua, 1, GAME));
    return 0;
}

static bool open_scene(Game *game, const char *source, const Command *open, Error *error) {
    Scene *scene = scene_load(source, error);
    RoomSetup setup = {
        .has_seed = is_set(open->seed),
        .seed = is_set(open->seed) ? (uint32_t)open->seed : 0,
        .params = scene ? matches_admin_params(&scene->def.matches, open->params, error) : NULL};
    bool is_open = setup.params && game_open(game, scene, &setup, error);
    room_setup_free(&setup);
    scene_release(scene);
    if (!is_open)
        scene_place_error(source, error);
    return is_open;
}

// Takes the scene, the fields of the op `open`, and how often to restart.
static int open_game(lua_State *lua) {
    const char *source = luaL_checkstring(lua, 1);
    uint32_t restart_every = (uint32_t)luaL_checkinteger(lua, 3);
    Game *game = lua_newuserdatauv(lua, sizeof *game, 0);
    *game = (Game){.restart_every = restart_every};
    luaL_setmetatable(lua, GAME);
    Error error;
    Command command = {0};
    json_t *message = lua_to_message(lua, 2, OP_OPEN, &(LuaKeys){0}, &error);
    if (message)
        json_set_text(message, "room", "test");
    bool is_open = message && command_parse(message, &command, &error) &&
                   open_scene(game, source, &command, &error);
    command_free(&command);
    json_decref(message);
    return is_open ? 1 : answer(lua, false, NULL, &error);
}

// Takes a game, a player or 0, an op and its fields.
static int execute(lua_State *lua) {
    Game *game = check_game(lua);
    uint32_t player = (uint32_t)luaL_checkinteger(lua, 2);
    Op op = op_named(luaL_checkstring(lua, 3));
    luaL_argcheck(lua, op != OP_COUNT, 3, "there is no such op");
    Error error;
    Command command = {0};
    json_t *message = lua_to_message(lua, 4, op, &(LuaKeys){0}, &error), *reply = json_object();
    bool is_done = message && command_parse(message, &command, &error) &&
                   game_execute(game, player, &command, reply, &error);
    command_free(&command);
    json_decref(message);
    return answer(lua, is_done, reply, &error);
}

static int tick(lua_State *lua) {
    Error error;
    return answer(lua, game_tick(check_game(lua), &error), NULL, &error);
}

static int restart(lua_State *lua) {
    Error error;
    return answer(lua, game_restart(check_game(lua), &error), NULL, &error);
}

static int set_connected(lua_State *lua) {
    Error error;
    bool is_done = game_set_connected(check_game(lua), (uint32_t)luaL_checkinteger(lua, 2),
                                      lua_toboolean(lua, 3), &error);
    return answer(lua, is_done, NULL, &error);
}

static int read_movers(lua_State *lua) {
    Game *game = check_game(lua);
    const SceneInstance *instance = room_instance(game->room);
    Error error;
    IndexList ids = {0};
    json_t *filter = lua_to_json(lua, 2, &(LuaKeys){0}, &error), *movers = json_array();
    bool is_done = filter && game_select_movers(game, filter, &ids, &error);
    list_each (id, &ids)
        json_array_append_new(movers, instance_describe(instance, instance_mover(instance, *id)));
    list_free(&ids);
    json_decref(filter);
    return answer(lua, is_done, movers, &error);
}

static json_t *describe(Game *game, const char *what, const Ref *ref) {
    Room *room = game->room;
    const Mover *mover = instance_find(room_instance(room), ref, NULL);
    if (strcmp(what, "mover") == 0)
        return mover ? instance_describe(room_instance(room), mover) : NULL;
    if (strcmp(what, "player") == 0)
        return room_describe_member(room, ref, game->now);
    if (strcmp(what, "profile") == 0)
        return json_incref(room_profile(room, ref));
    if (strcmp(what, "state") == 0)
        return room_state_for(room, ref);
    if (strcmp(what, "input") == 0)
        return room_describe_input(room, ref);
    if (strcmp(what, "timers") == 0)
        return room_describe_timers(room);
    if (strcmp(what, "events") == 0)
        return game_take_events(game);
    RoomStatus status = room_status(room);
    return json_pack("{sIsiss}", "tick", (json_int_t)status.tick, "rate", status.rate, "level",
                     room_instance(room)->scene->name);
}

// Takes a game, what to read, and for some an id or a name.
static int read_one(lua_State *lua) {
    Ref ref = lua_check_ref(lua, 3);
    if (check_game(lua)->tap.missed && strcmp(luaL_checkstring(lua, 2), "events") == 0) {
        json_decref(game_take_events(check_game(lua)));
        return answer(lua, false, NULL,
                      &(Error){ERROR_TOO_LARGE, .message = "there have been too many since "
                                                           "the last call; ask more often"});
    }
    return answer(lua, true, describe(check_game(lua), luaL_checkstring(lua, 2), &ref), NULL);
}

static int show(lua_State *lua) {
    char text[4 * ERROR_MESSAGE_BYTES];
    lua_push_printed(lua);
    lua_pushstring(lua, text_make_printable(text, sizeof text, lua_tostring(lua, -1)));
    return 1;
}

static void push_op_names(lua_State *lua) {
    lua_newtable(lua);
    for (Op op = 0; op < OP_COUNT; op++) {
        if (!room_runs(op))
            continue;
        lua_pushboolean(lua, op_table[op].flags & OP_STREAMED);
        lua_setfield(lua, -2, op_table[op].name);
    }
}

static void push_event_names(lua_State *lua) {
    lua_newtable(lua);
    for (const char *const *name = event_names; *name; name++) {
        lua_pushboolean(lua, true);
        lua_setfield(lua, -2, *name);
    }
}

bool tester_run_file(const char *path, uint32_t restart_every) {
    static const luaL_Reg core[] = {{"open", open_game},  {"close", close_game},
                                    {"execute", execute}, {"tick", tick},
                                    {"restart", restart}, {"set_connected", set_connected},
                                    {"read", read_one},   {"movers", read_movers},
                                    {"show", show},       {0}};
    lua_State *lua = luaL_newstate();
    luaL_openlibs(lua);
    lua_open_vectors(lua);
    luaL_newmetatable(lua, GAME);
    lua_pushcfunction(lua, close_game);
    lua_setfield(lua, -2, "__gc");
    const EmbeddedFile *prelude = embedded_find(tester_files, "prelude.lua");
    luaL_loadbuffer(lua, prelude->bytes, prelude->length, "=jostle test");
    luaL_newlib(lua, core);
    push_op_names(lua);
    push_event_names(lua);
    lua_pushstring(lua, path);
    lua_pushinteger(lua, restart_every);
    lua_call(lua, 5, 1);
    bool have_passed = lua_toboolean(lua, -1);
    lua_close(lua);
    return have_passed;
}
