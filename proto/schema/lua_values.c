#include "proto/schema/lua_values.h"

#include <lauxlib.h>
#include <stdio.h>

#include "proto/schema/limits.h"

typedef char IntegerText[24];

static const char *integer_text(lua_Integer number, IntegerText text) {
    snprintf(text, sizeof(IntegerText), LUA_INTEGER_FMT, number);
    return text;
}

// Turns a string at that index into an integer, if it is spelt exactly as the integer would be.
static bool make_integer_key(lua_State *lua, int index) {
    size_t length = 0;
    const char *text =
        lua_type(lua, index) == LUA_TSTRING ? lua_tolstring(lua, index, &length) : "";
    if (length >= sizeof(IntegerText) || strlen(text) != length)
        return false;
    lua_Integer number = strtoll(text, NULL, 10);
    if (strcmp(text, integer_text(number, (IntegerText){0})) != 0)
        return false;
    index = lua_absindex(lua, index);
    lua_pushinteger(lua, number);
    lua_replace(lua, index);
    return true;
}

static int get_by_text(lua_State *lua) {
    make_integer_key(lua, 2);
    lua_rawget(lua, 1);
    return 1;
}

static int set_by_text(lua_State *lua) {
    make_integer_key(lua, 2);
    lua_rawset(lua, 1);
    return 0;
}

static void let_text_find_integers(lua_State *lua) {
    static const luaL_Reg events[] = {{"__index", get_by_text}, {"__newindex", set_by_text}, {0}};
    if (luaL_newmetatable(lua, "table")) {
        luaL_setfuncs(lua, events, 0);
        lua_pushboolean(lua, false);
        lua_setfield(lua, -2, "__metatable");
    }
    lua_setmetatable(lua, -2);
}

// Such a table goes back as the object that it was, even if its keys are now 1 to n.
static bool came_from_object(lua_State *lua) {
    if (!lua_getmetatable(lua, -1))
        return false;
    luaL_getmetatable(lua, "table");
    bool is_ours = lua_rawequal(lua, -1, -2);
    lua_pop(lua, 2);
    return is_ours;
}

static void push_object(lua_State *lua, json_t *object, LuaKeys keys) {
    const char *key;
    json_t *member;
    bool has_integers = false;
    lua_createtable(lua, 0, (int)json_object_size(object));
    json_object_foreach (object, key, member) {
        lua_pushstring(lua, key);
        has_integers |= keys == KEYS_AS_INTEGERS && make_integer_key(lua, -1);
        lua_push_json(lua, member, keys);
        lua_rawset(lua, -3);
    }
    if (has_integers)
        let_text_find_integers(lua);
}

void lua_push_json(lua_State *lua, json_t *value, LuaKeys keys) {
    size_t index;
    json_t *member;
    lua_Integer whole;
    luaL_checkstack(lua, 4, NULL);
    if (json_is_object(value)) {
        push_object(lua, value, keys);
    } else if (json_is_array(value)) {
        lua_createtable(lua, (int)json_array_size(value), 0);
        json_array_foreach (value, index, member) {
            lua_push_json(lua, member, keys);
            lua_rawseti(lua, -2, (lua_Integer)index + 1);
        }
    } else if (json_is_string(value)) {
        lua_pushlstring(lua, json_string_value(value), json_string_length(value));
    } else if (json_is_boolean(value)) {
        lua_pushboolean(lua, json_is_true(value));
    } else if (json_is_integer(value)) {
        lua_pushinteger(lua, json_integer_value(value));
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
    LuaKeys *keys;
    Error *error;
    int depth;
    size_t bytes; // at least this many as JSON: tables that share a part can stand for any size
} Conversion;

static json_t *convert(Conversion *conversion);

static json_t *refuse(const Conversion *conversion, const char *what) {
    error_set(conversion->error, ERROR_BAD_REQUEST, "%s cannot be sent", what);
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
    const char *name; // NULL for an integer key
    IntegerText digits;
    json_t *value;
} Member;

static const char *key_of(const Member *member) {
    return member->name ? member->name : member->digits;
}

static int by_key(const void *a, const void *b) {
    return strcmp(key_of(a), key_of(b));
}

// The key is just below the top of the stack.
static bool read_key(Conversion *conversion, Member *member) {
    lua_State *lua = conversion->lua;
    if (lua_isinteger(lua, -2)) {
        *conversion->keys = KEYS_AS_INTEGERS;
        integer_text(lua_tointeger(lua, -2), member->digits);
        return true;
    }
    member->name = lua_tostring(lua, -2);
    conversion->bytes += lua_rawlen(lua, -2);
    return strlen(member->name) == lua_rawlen(lua, -2);
}

static json_t *convert_object(Conversion *conversion) {
    lua_State *lua = conversion->lua;
    LIST(Member) members = {0};
    bool valid = true;
    for (lua_pushnil(lua); valid && lua_next(lua, -2);) {
        Member member = {0};
        bool is_whole = read_key(conversion, &member);
        valid = (member.value = convert(conversion)) &&
                (is_whole || refuse(conversion, "a key that is not UTF-8 text"));
        list_push(&members, member);
    }
    lua_pop(lua, !valid);
    list_sort(&members, by_key);
    json_t *object = json_object();
    list_each (member, &members) {
        if (json_object_get(object, key_of(member)))
            valid = refuse(conversion, "a table with one key both as a number and as text");
        if (member->value && json_object_set_new(object, key_of(member), member->value) != 0)
            valid = refuse(conversion, "a key that is not UTF-8 text");
    }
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
        names += lua_type(lua, -2) == LUA_TSTRING || lua_isinteger(lua, -2);
        positions += lua_isinteger(lua, -2) && lua_tointeger(lua, -2) >= 1 &&
                     lua_tointeger(lua, -2) <= length;
    }
    if (positions == keys && keys == length && !(length && came_from_object(lua)))
        return convert_list(conversion, length);
    return names == keys ? convert_object(conversion)
                         : refuse(conversion, "a key that is neither text nor a whole number");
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

json_t *lua_to_json(lua_State *lua, int index, LuaKeys *keys, Error *error) {
    lua_pushvalue(lua, index);
    return convert(&(Conversion){.lua = lua, .keys = keys, .error = error});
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
