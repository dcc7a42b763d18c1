#include "proto/schema/lua_print.h"

#include <ctype.h>
#include <lauxlib.h>

#include "proto/schema/json.h"

enum { MAX_DEPTH = 5, MAX_VALUES = 200, MAX_STRING_BYTES = 200 };

// Nothing here raises an error, which would leak the buffers.
typedef struct {
    lua_State *lua;
    int values_left, depth;
    const void *open[MAX_DEPTH]; // the tables that are being shown
} Printer;

static void show(Printer *printer, int index, Buffer *out);

static bool is_identifier(lua_State *lua, int index) {
    size_t length = 0;
    const char *text =
        lua_type(lua, index) == LUA_TSTRING ? lua_tolstring(lua, index, &length) : "";
    bool is_one = length && length <= MAX_STRING_BYTES && !isdigit((unsigned char)*text);
    for (size_t i = 0; is_one && i < length; i++)
        is_one = isalnum((unsigned char)text[i]) || text[i] == '_';
    return is_one;
}

// The key and the value are on top of the stack.
static Buffer show_field(Printer *printer) {
    Buffer text = {0};
    if (is_identifier(printer->lua, -2)) {
        buffer_add_text(&text, lua_tostring(printer->lua, -2));
    } else {
        buffer_add_byte(&text, '[');
        show(printer, -2, &text);
        buffer_add_byte(&text, ']');
    }
    buffer_add_text(&text, " = ");
    show(printer, -1, &text);
    buffer_text(&text);
    return text;
}

static int by_text(const void *a, const void *b) {
    return strcmp(((const Buffer *)a)->items, ((const Buffer *)b)->items);
}

// The sequence comes first, and then the other fields in order, since Lua's own differs from run to
// run.
static void show_members(Printer *printer, int table, Buffer *out) {
    lua_State *lua = printer->lua;
    const char *separator = "";
    lua_Integer length = 0;
    for (; lua_rawgeti(lua, table, length + 1) != LUA_TNIL && printer->values_left > 0;
         lua_pop(lua, 1), length++, separator = ", ") {
        buffer_add_text(out, separator);
        show(printer, -1, out);
    }
    lua_pop(lua, 1);
    LIST(Buffer) fields = {0};
    bool is_cut = false;
    for (lua_pushnil(lua); !is_cut && lua_next(lua, table); lua_pop(lua, 1)) {
        if (lua_isinteger(lua, -2) && lua_tointeger(lua, -2) >= 1 &&
            lua_tointeger(lua, -2) <= length)
            continue;
        is_cut = printer->values_left <= 0;
        if (!is_cut)
            list_push(&fields, show_field(printer));
    }
    lua_pop(lua, is_cut);
    list_sort(&fields, by_text);
    list_each (field, &fields) {
        buffer_printf(out, "%s%s", separator, field->items);
        list_free(field);
        separator = ", ";
    }
    list_free(&fields);
    if (is_cut)
        buffer_printf(out, "%s...", separator);
}

static void show_table(Printer *printer, int table, Buffer *out) {
    const void *address = lua_topointer(printer->lua, table);
    bool is_shown = printer->depth < MAX_DEPTH && lua_checkstack(printer->lua, 3);
    for (int i = 0; i < printer->depth; i++)
        is_shown &= printer->open[i] != address;
    buffer_add_text(out, is_shown ? "{" : "{...");
    if (is_shown) {
        printer->open[printer->depth++] = address;
        show_members(printer, table, out);
        printer->depth--;
    }
    buffer_add_byte(out, '}');
}

static void show(Printer *printer, int index, Buffer *out) {
    lua_State *lua = printer->lua;
    printer->values_left--;
    if (lua_istable(lua, index))
        show_table(printer, lua_absindex(lua, index), out);
    else if (lua_isinteger(lua, index))
        buffer_printf(out, LUA_INTEGER_FMT, lua_tointeger(lua, index));
    else if (lua_type(lua, index) == LUA_TNUMBER)
        buffer_printf(out, LUA_NUMBER_FMT, lua_tonumber(lua, index));
    else if (lua_isstring(lua, index))
        buffer_printf(out, "\"%.*s\"", MAX_STRING_BYTES, lua_tostring(lua, index));
    else if (lua_isboolean(lua, index))
        buffer_add_text(out, lua_toboolean(lua, index) ? "true" : "false");
    else
        buffer_add_text(out, luaL_typename(lua, index));
}

static void push_table(lua_State *lua, int index) {
    char text[ERROR_MESSAGE_BYTES];
    Buffer whole = {0};
    show(&(Printer){lua, .values_left = MAX_VALUES}, index, &whole);
    snprintf(text, sizeof text, "%s", buffer_text(&whole));
    list_free(&whole);
    lua_pushstring(lua, text);
}

static bool has_own_text(lua_State *lua, int index) {
    bool has_one = luaL_getmetafield(lua, index, "__tostring") != LUA_TNIL;
    lua_pop(lua, has_one);
    return has_one;
}

void lua_push_printed(lua_State *lua) {
    int count = lua_gettop(lua);
    luaL_Buffer line;
    luaL_buffinit(lua, &line);
    for (int i = 1; i <= count; i++) {
        luaL_addstring(&line, i > 1 ? " " : "");
        if (lua_istable(lua, i) && !has_own_text(lua, i))
            push_table(lua, i);
        else
            luaL_tolstring(lua, i, NULL);
        luaL_addvalue(&line);
    }
    luaL_pushresult(&line);
}
