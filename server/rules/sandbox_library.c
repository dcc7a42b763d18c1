// Lua counts no instructions inside a C function, so each that could run long is charged
// beforehand.
#include <lauxlib.h>
#include <lualib.h>
#include <string.h>

#include "base/vec.h"
#include "server/rules/sandbox.h"

#define ORIGINAL lua_upvalueindex(1)

// Calls the original C function directly, so that its errors still have its own name. None of the
// originals has upvalues.
static int call_original(lua_State *lua, double cost) {
    sandbox_spend(lua, cost);
    return lua_tocfunction(lua, ORIGINAL)(lua);
}

static double length_of(lua_State *lua, int argument) {
    size_t length = 0;
    luaL_optlstring(lua, argument, "", &length);
    return (double)length;
}

// C code can call C code in a loop, with no instruction between. What it calls goes through these,
// which look at the clock.

static int call_for_a_price(lua_State *lua) {
    sandbox_spend(lua, 2);
    lua_pushvalue(lua, ORIGINAL);
    lua_insert(lua, 1);
    lua_call(lua, lua_gettop(lua) - 1, LUA_MULTRET);
    return lua_gettop(lua);
}

static int index_for_a_price(lua_State *lua) {
    sandbox_spend(lua, 2);
    if (lua_gettop(lua) == 3) {
        lua_settable(lua, ORIGINAL);
        return 0;
    }
    lua_gettable(lua, ORIGINAL);
    return 1;
}

static int guard_rep(lua_State *lua) {
    double count = greater((double)luaL_checkinteger(lua, 2), 0);
    luaL_argcheck(lua, count * (length_of(lua, 1) + length_of(lua, 3)) <= MAX_LUA_STRING_BYTES, 2,
                  "the string would be past the limit of 256 KiB");
    return call_original(lua, count);
}

static double span(lua_State *lua, int from, int to) {
    return greater((double)luaL_optinteger(lua, to, (lua_Integer)lua_rawlen(lua, 1)) -
                       (double)luaL_optinteger(lua, from, 1),
                   0);
}

static int guard_move(lua_State *lua) {
    return call_original(lua, span(lua, 2, 3));
}

static int guard_concat(lua_State *lua) {
    return call_original(lua, span(lua, 3, 4));
}

// A few keys far apart can give a table any length.
static double shifted(lua_State *lua) {
    return greater((double)lua_rawlen(lua, 1) - (double)lua_tointeger(lua, 2), 0);
}

static int guard_insert(lua_State *lua) {
    return call_original(lua, lua_gettop(lua) > 2 ? shifted(lua) : 0);
}

static int guard_remove(lua_State *lua) {
    return call_original(lua, lua_isnoneornil(lua, 2) ? 0 : shifted(lua));
}

static int is_less(lua_State *lua) {
    lua_pushboolean(lua, lua_compare(lua, 1, 2, LUA_OPLT));
    return 1;
}

static int guard_sort(lua_State *lua) {
    lua_settop(lua, 2);
    if (lua_isnil(lua, 2)) {
        lua_pop(lua, 1);
        lua_pushcfunction(lua, is_less);
    }
    lua_pushcclosure(lua, call_for_a_price, 1);
    return call_original(lua, 0);
}

// setmetatable installs a copy of the metatable, so nothing can be added to it later. Three fields
// are left out: no hook runs in __gc, __mode can make the collector quadratic, and __len would hide
// a length from the guards above.
static int set_metatable(lua_State *lua) {
    static const char *const events[] = {"__index", "__newindex", "__call", "__tostring", "__pairs",
                                         "__close", "__concat",   "__eq",   "__lt",       "__le",
                                         "__add",   "__sub",      "__mul",  "__div",      "__idiv",
                                         "__mod",   "__pow",      "__unm",  "__band",     "__bor",
                                         "__bxor",  "__bnot",     "__shl",  "__shr",      NULL};
    luaL_checktype(lua, 1, LUA_TTABLE);
    luaL_argexpected(lua, lua_isnil(lua, 2) || lua_istable(lua, 2), 2, "nil or table");
    lua_settop(lua, 2);
    if (lua_istable(lua, 2)) {
        lua_newtable(lua);
        for (const char *const *event = events; *event; event++) {
            lua_pushstring(lua, *event);
            if (lua_rawget(lua, 2) != LUA_TNIL &&
                (!lua_isfunction(lua, -1) || lua_iscfunction(lua, -1)))
                lua_pushcclosure(lua,
                                 strstr(*event, "index") && !lua_isfunction(lua, -1)
                                     ? index_for_a_price
                                     : call_for_a_price,
                                 1);
            lua_setfield(lua, 3, *event);
        }
        lua_insert(lua, 2);
        lua_setfield(lua, 2, "__metatable");
    }
    lua_setmetatable(lua, 1);
    return 1;
}

// Leaves on the stack a new table with only the named members of the one that `open` makes.
static void open_some(lua_State *lua, lua_CFunction open, const char *names) {
    lua_pushcfunction(lua, open);
    lua_call(lua, 0, 1);
    lua_newtable(lua);
    for (size_t length; (length = strcspn(names, " ")); names += length + (names[length] == ' ')) {
        lua_pushlstring(lua, names, length);
        lua_pushvalue(lua, -1);
        lua_rawget(lua, -4);
        lua_rawset(lua, -3);
    }
    lua_remove(lua, -2);
}

static void guard(lua_State *lua, const luaL_Reg *guards) {
    for (; guards->name; guards++) {
        lua_getfield(lua, -1, guards->name);
        lua_pushcclosure(lua, guards->func, 1);
        lua_setfield(lua, -2, guards->name);
    }
}

// xpcall is left out because its handler would run inside the count hook, and so uncounted.
void sandbox_open_library(lua_State *lua) {
    static const luaL_Reg string_guards[] = {{"rep", guard_rep}, {0}};
    static const luaL_Reg table_guards[] = {{"move", guard_move},     {"concat", guard_concat},
                                            {"insert", guard_insert}, {"remove", guard_remove},
                                            {"sort", guard_sort},     {0}};
    open_some(lua, luaopen_base,
              "_VERSION assert error getmetatable ipairs next pairs pcall rawequal rawget rawlen "
              "rawset select tonumber tostring type");
    lua_rawseti(lua, LUA_REGISTRYINDEX, LUA_RIDX_GLOBALS);
    lua_pushglobaltable(lua);
    lua_setglobal(lua, "_G");
    lua_register(lua, "setmetatable", set_metatable);

    open_some(lua, luaopen_math,
              "abs acos asin atan ceil cos deg exp floor fmod huge log max maxinteger min "
              "mininteger modf pi rad sin sqrt tan tointeger type ult");
    lua_setglobal(lua, "math");
    open_some(lua, luaopen_utf8, "char charpattern codepoint codes len offset");
    lua_setglobal(lua, "utf8");
    open_some(lua, luaopen_table, "concat insert move pack remove sort unpack");
    guard(lua, table_guards);
    lua_setglobal(lua, "table");
    open_some(lua, luaopen_string, "byte char format len lower rep reverse sub upper");
    sandbox_add_pattern_functions(lua);
    guard(lua, string_guards);

    // Methods of strings must lead to the guarded functions too, and stay so.
    lua_pushliteral(lua, "");
    lua_getmetatable(lua, -1);
    lua_pushvalue(lua, -3);
    lua_setfield(lua, -2, "__index");
    lua_pushboolean(lua, false);
    lua_setfield(lua, -2, "__metatable");
    lua_pop(lua, 2);
    lua_setglobal(lua, "string");
    lua_settop(lua, 0);
}
