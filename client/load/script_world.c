#include "client/load/script_world.h"

#include <lauxlib.h>

#include "client/lib/looks.h"
#include "client/load/intent.h"
#include "proto/schema/lua_command.h"
#include "proto/schema/lua_vectors.h"

static Bot *bot_of(lua_State *lua) {
    if (!script_turn(lua)->bot)
        luaL_error(lua, "there is no world yet: call this from think");
    return script_turn(lua)->bot;
}

static void set_vec(lua_State *lua, const char *key, Vec v) {
    lua_push_vec(lua, v);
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
    Vec v = lua_check_vec(lua, argument);
    luaL_argcheck(lua, vec_length(v) <= limit, argument,
                  "expected a vector that is finite and within the limits");
    return v;
}

// NULL if it is not in sight.
static const StreamMover *find_mover(const Replica *replica, const Ref *ref) {
    if (!*ref->name)
        return replica_find(replica, ref->id);
    list_each (tile, &replica->tiles)
        list_each (mover, &tile->movers)
            if (strcmp(look_read(mover->look)->name, ref->name) == 0)
                return mover;
    return NULL;
}

static int world_mover(lua_State *lua) {
    Ref ref = lua_check_ref(lua, 1);
    return push_mover(lua, find_mover(&bot_of(lua)->session.replica, &ref));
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
    Vec value = check_vec(lua, 1, limit);
    Ref ref = lua_isnoneornil(lua, 2) ? (Ref){.id = bot_mover(bot)} : lua_check_ref(lua, 2);
    const StreamMover *named = *ref.name ? find_mover(&bot->session.replica, &ref) : NULL;
    if (*ref.name && !named)
        tally_error(&bot->crew->tally,
                    lua_pushfstring(lua, "a bot sees no mover named \"%s\"", ref.name));
    else
        bot_want(bot, kind, named ? named->id : ref.id, value);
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
    bot_say(bot, data);
    json_decref(data);
    return 0;
}

static void count(lua_State *lua, json_t **counts, double add) {
    size_t length = 0;
    const char *name = luaL_checklstring(lua, 1, &length);
    luaL_argcheck(lua, length && length <= MAX_NAME_BYTES, 1, "a name is 1 to 64 bytes long");
    luaL_argcheck(lua, fabs(add) <= 1e15, 2, "expected a number within 1e15");
    luaL_argcheck(lua, tally_count(counts, name, add, MAX_TALLY_NAMES), 1,
                  "there are too many names");
}

static int world_check(lua_State *lua) {
    Tally *tally = &bot_of(lua)->crew->tally;
    bool is_ok = lua_toboolean(lua, 2);
    count(lua, &tally->passed, is_ok);
    count(lua, &tally->failed, !is_ok);
    lua_pushboolean(lua, is_ok);
    return 1;
}

static int world_count(lua_State *lua) {
    count(lua, &bot_of(lua)->crew->tally.counters, luaL_optnumber(lua, 2, 1));
    return 0;
}

void script_open_world(lua_State *lua) {
    static const luaL_Reg functions[] = {
        {"mover", world_mover}, {"movers", world_movers}, {"nearest", world_nearest},
        {"state", world_state}, {"push", world_push},     {"pull", world_pull},
        {"press", world_press}, {"aim", world_aim},       {"say", world_say},
        {"check", world_check}, {"count", world_count},   {0}};
    luaL_newlib(lua, functions);
    lua_setglobal(lua, "world");
}

void script_describe_bot(lua_State *lua, Bot *bot, Micros now) {
    const Replica *replica = &bot->session.replica;
    set_whole(lua, "index", bot->index + 1);
    set_whole(lua, "player", bot->session.player);
    set_whole(lua, "seat", replica->context.seat);
    set_number(lua, "time", to_seconds(now - bot->crew->run->started));
    set_number(lua, "force", bot->crew->force);
    set_vec(lua, "world_size", bot->crew->run->size);
    push_mover(lua, replica_find(replica, bot_mover(bot)));
    lua_setfield(lua, -2, "mover");
}
