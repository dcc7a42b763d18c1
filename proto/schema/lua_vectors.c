#include "proto/schema/lua_vectors.h"

#include <float.h>
#include <lauxlib.h>

#include "proto/schema/fields.h"

static bool read_polar(lua_State *lua, int argument, Vec *v) {
    json_t *text = json_string(lua_tostring(lua, argument));
    bool is_read = text && field_read(&(Field){"vector", &type_vector, .max = DBL_MAX}, text, v,
                                      NULL, &(Error){0});
    json_decref(text);
    return is_read;
}

static bool read_pair(lua_State *lua, int argument, Vec *v) {
    bool is_read = lua_rawgeti(lua, argument, 1) == LUA_TNUMBER;
    is_read &= lua_rawgeti(lua, argument, 2) == LUA_TNUMBER;
    *v = (Vec){lua_tonumber(lua, -2), lua_tonumber(lua, -1)};
    lua_pop(lua, 2);
    return is_read;
}

Vec lua_check_vec(lua_State *lua, int argument) {
    Vec v = {0, 0};
    bool is_read = lua_istable(lua, argument)
                       ? read_pair(lua, argument, &v)
                       : lua_type(lua, argument) == LUA_TSTRING && lua_rawlen(lua, argument) < 99 &&
                             read_polar(lua, argument, &v);
    luaL_argcheck(lua, is_read, argument, "expected a vector, such as {3, 4} or \"5@53\"");
    return v;
}

void lua_push_vec(lua_State *lua, Vec v) {
    lua_createtable(lua, 2, 0);
    lua_pushnumber(lua, v.x);
    lua_rawseti(lua, -2, 1);
    lua_pushnumber(lua, v.y);
    lua_rawseti(lua, -2, 2);
}

static Vec direction_of(Vec v) {
    return vec_is_zero(v) ? v : vec_scale(v, 1 / vec_length(v));
}

static Vec turned(Vec v, double angle) {
    return vec_add_scaled(vec_scale(v, cos(angle)), vec_left(v), sin(angle));
}

static Vec limited(Vec v, double most) {
    return vec_length(v) > most ? vec_scale(direction_of(v), most) : v;
}

#define A lua_check_vec(lua, 1)
#define B lua_check_vec(lua, 2)
#define NUMBER(argument) luaL_checknumber(lua, argument)

// clang-format off
#define FUNCTIONS(X) \
    X(add,      lua_push_vec,   vec_add(A, B)) \
    X(sub,      lua_push_vec,   vec_sub(A, B)) \
    X(scale,    lua_push_vec,   vec_scale(A, NUMBER(2))) \
    X(unit,     lua_push_vec,   direction_of(A)) \
    X(limit,    lua_push_vec,   limited(A, NUMBER(2))) \
    X(rotate,   lua_push_vec,   turned(A, NUMBER(2))) \
    X(polar,    lua_push_vec,   turned((Vec){NUMBER(1), 0}, NUMBER(2))) \
    X(lerp,     lua_push_vec,   vec_add_scaled(A, vec_sub(B, A), NUMBER(3))) \
    X(dot,      lua_pushnumber, vec_dot(A, B)) \
    X(cross,    lua_pushnumber, vec_cross(A, B)) \
    X(length,   lua_pushnumber, vec_length(A)) \
    X(distance, lua_pushnumber, vec_distance(A, B)) \
    X(angle,    lua_pushnumber, atan2(A.y, A.x))
// clang-format on

#define DEFINE(name, push, value)                                                                  \
    static int call_##name(lua_State *lua) {                                                       \
        push(lua, value);                                                                          \
        return 1;                                                                                  \
    }
#define REGISTER(name, push, value) {#name, call_##name},

FUNCTIONS(DEFINE)

void lua_open_vectors(lua_State *lua) {
    static const luaL_Reg functions[] = {FUNCTIONS(REGISTER){0}};
    luaL_newlib(lua, functions);
    lua_setglobal(lua, "vec");
}
