#include "proto/lua_values.h"

#include <lauxlib.h>

#include "proto/limits.h"

void lua_push_json(lua_State *lua, json_t *value) {
    const char *key;
    size_t index;
    json_t *member;
    lua_Integer whole;
    luaL_checkstack(lua, 3, NULL);
    if (json_is_object(value)) {
        lua_createtable(lua, 0, (int)json_object_size(value));
        json_object_foreach (value, key, member) {
            lua_push_json(lua, member);
            lua_setfield(lua, -2, key);
        }
    } else if (json_is_array(value)) {
        lua_createtable(lua, (int)json_array_size(value), 0);
        json_array_foreach (value, index, member) {
            lua_push_json(lua, member);
            lua_rawseti(lua, -2, (lua_Integer)index + 1);
        }
    } else if (json_is_string(value)) {
        lua_pushlstring(lua, json_string_value(value), json_string_length(value));
    } else if (json_is_boolean(value)) {
        lua_pushboolean(lua, json_is_true(value));
    } else if (!json_is_number(value)) {
        lua_pushnil(lua);
    } else if (lua_numbertointeger(json_number_value(value), &whole) &&
               (double)whole == json_number_value(value)) {
        lua_pushinteger(lua, whole);
    } else {
        lua_pushnumber(lua, json_number_value(value));
    }
}

typedef struct {
    lua_State *lua;
    Fault *fault;
    int depth;
    size_t bytes; // at least this many as JSON: tables that share a part can stand for any size
} Conversion;

static json_t *convert(Conversion *conversion);

static json_t *refuse(const Conversion *conversion, const char *what) {
    fault_set(conversion->fault, FAULT_BAD_REQUEST, "%s cannot be sent", what);
    return NULL;
}

static json_t *convert_list(Conversion *conversion, lua_Integer length) {
    json_t *list = json_array();
    for (lua_Integer i = 1; i <= length; i++) {
        lua_rawgeti(conversion->lua, -1, i);
        if (json_array_append_new(list, convert(conversion)) != 0) {
            json_decref(list);
            return NULL;
        }
    }
    return list;
}

typedef struct {
    const char *key;
    json_t *value;
} Member;

static int by_key(const void *a, const void *b) {
    return strcmp(((const Member *)a)->key, ((const Member *)b)->key);
}

static json_t *convert_object(Conversion *conversion) {
    lua_State *lua = conversion->lua;
    LIST(Member) members = {0};
    bool valid = true;
    for (lua_pushnil(lua); valid && lua_next(lua, -2);) {
        Member member = {lua_tostring(lua, -2), NULL};
        conversion->bytes += lua_rawlen(lua, -2);
        bool is_whole = strlen(member.key) == lua_rawlen(lua, -2);
        valid = (member.value = convert(conversion)) &&
                (is_whole || refuse(conversion, "a key that is not UTF-8 text"));
        list_push(&members, member);
    }
    lua_pop(lua, !valid);
    list_sort(&members, by_key);
    json_t *object = json_object();
    list_each (member, &members)
        if (member->value && json_object_set_new(object, member->key, member->value) != 0)
            valid = refuse(conversion, "a key that is not UTF-8 text");
    list_free(&members);
    if (valid)
        return object;
    json_decref(object);
    return NULL;
}

static json_t *convert_table(Conversion *conversion) {
    lua_State *lua = conversion->lua;
    if (conversion->depth > MAX_NESTING || !lua_checkstack(lua, 3))
        return refuse(conversion, "a table that holds itself, or is nested past the limit,");
    lua_Integer length = (lua_Integer)lua_rawlen(lua, -1), names = 0, positions = 0, keys = 0;
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1), keys++) {
        names += lua_type(lua, -2) == LUA_TSTRING;
        positions += lua_isinteger(lua, -2) && lua_tointeger(lua, -2) >= 1 &&
                     lua_tointeger(lua, -2) <= length;
    }
    if (positions == keys && keys == length)
        return convert_list(conversion, length);
    return names == keys
               ? convert_object(conversion)
               : refuse(conversion, "a table whose keys are neither all names nor 1 to n");
}

static json_t *convert_top(Conversion *conversion) {
    lua_State *lua = conversion->lua;
    int type = lua_type(lua, -1);
    conversion->bytes += 2 + (type == LUA_TSTRING ? lua_rawlen(lua, -1) : 0);
    if (conversion->bytes > 2 * (size_t)MAX_COMMAND_BYTES)
        return refuse(conversion, "a value past the limit of a command's size");
    json_t *text;
    switch (type) {
    case LUA_TNIL: return json_null();
    case LUA_TBOOLEAN: return json_boolean(lua_toboolean(lua, -1));
    case LUA_TTABLE: return convert_table(conversion);
    case LUA_TNUMBER:
        if (lua_isinteger(lua, -1))
            return json_integer(lua_tointeger(lua, -1));
        return isfinite(lua_tonumber(lua, -1)) ? json_real(lua_tonumber(lua, -1))
                                               : refuse(conversion, "a number that is not finite");
    case LUA_TSTRING:
        text = strlen(lua_tostring(lua, -1)) == lua_rawlen(lua, -1)
                   ? json_string(lua_tostring(lua, -1))
                   : NULL;
        return text ? text : refuse(conversion, "a string that is not UTF-8 text");
    default: return refuse(conversion, "a function");
    }
}

// Pops the value.
static json_t *convert(Conversion *conversion) {
    conversion->depth++;
    json_t *value = convert_top(conversion);
    conversion->depth--;
    lua_pop(conversion->lua, 1);
    return value;
}

json_t *lua_to_json(lua_State *lua, int index, Fault *fault) {
    lua_pushvalue(lua, index);
    return convert(&(Conversion){.lua = lua, .fault = fault});
}

int lua_draw_random(lua_State *lua, Random *random) {
    int count = lua_gettop(lua);
    if (!count) {
        lua_pushnumber(lua, random_between(random, 0, 1));
        return 1;
    }
    lua_Integer low = count > 1 ? luaL_checkinteger(lua, 1) : 1,
                high = luaL_checkinteger(lua, count > 1 ? 2 : 1);
    uint64_t span = (uint64_t)high - (uint64_t)low;
    luaL_argcheck(lua, low <= high && span < UINT32_MAX, count,
                  "the range is empty, or wider than 2^32");
    lua_pushinteger(lua, low + random_below(random, (uint32_t)span + 1));
    return 1;
}
