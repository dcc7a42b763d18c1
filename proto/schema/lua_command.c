#include "proto/schema/lua_command.h"

#include <lauxlib.h>

#include "base/text.h"
#include "proto/schema/keys.h"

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
    for (void *at = json_object_iter(message); at; at = json_object_iter_next(message, at)) {
        const char *key = json_object_iter_key(at);
        if (json_is_false(json_object_iter_value(at)) && can_be_unset(key))
            json_object_iter_set_new(message, at, json_null());
        else if (strcmp(key, "link") == 0 || strcmp(key, "wall") == 0 || strcmp(key, "zone") == 0)
            turn_false_to_null(json_object_iter_value(at));
    }
}

json_t *lua_to_message(lua_State *lua, int index, Op op, LuaKeys *keys, Error *error) {
    json_t *message =
        lua_isnoneornil(lua, index) ? json_array() : lua_to_json(lua, index, keys, error);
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

Ref lua_check_ref(lua_State *lua, int index) {
    Ref ref = {0};
    if (lua_type(lua, index) == LUA_TSTRING && lua_rawlen(lua, index) <= MAX_NAME_BYTES)
        text_copy(ref.name, sizeof ref.name, lua_tostring(lua, index));
    else if (lua_type(lua, index) != LUA_TSTRING)
        ref.id = (uint32_t)clamp((double)luaL_optinteger(lua, index, 0), 0, UINT32_MAX);
    return ref;
}
