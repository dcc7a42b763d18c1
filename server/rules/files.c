#include "server/rules/files.h"

#include <lauxlib.h>

#include "server/scene/files.h"
#include "server/scene/modules.h"

#define LOADED lua_upvalueindex(1)

static const char *name_of_rules(const Scene *scene) {
    const char *slash = strrchr(scene->rules_path, '/');
    return slash ? slash + 1 : scene->rules_path;
}

// Leaves what it returns on the stack.
static void run(lua_State *lua, Reader text, const char *name) {
    static const char mark[] = "\xef\xbb\xbf";
    if (reader_left(&text) >= strlen(mark) && memcmp(text.at, mark, strlen(mark)) == 0)
        text.at += strlen(mark);
    if (reader_left(&text) >= 2 &&
        (memcmp(text.at, "\xff\xfe", 2) == 0 || memcmp(text.at, "\xfe\xff", 2) == 0))
        luaL_error(lua, "%s:1: the file is in UTF-16; save it as UTF-8", name);
    sandbox_spend(lua, (double)reader_left(&text));
    if (luaL_loadbufferx(lua, (const char *)text.at, reader_left(&text),
                         lua_pushfstring(lua, "=%s", name), "t") != LUA_OK)
        lua_error(lua);
    lua_call(lua, 0, 1);
}

// LOADED has what each module returned, or itself for one that has yet to return.
static int require(lua_State *lua) {
    const Rules *rules = sandbox_of(lua)->owner;
    const char *name = luaL_checkstring(lua, 1);
    if (lua_getfield(lua, LOADED, name) != LUA_TNIL && lua_rawequal(lua, -1, LOADED))
        return luaL_error(lua, "require: %s requires itself, or has failed before", name);
    if (!lua_isnil(lua, -1))
        return 1;
    Reader text;
    if (!modules_find(rules->scene, name, &text))
        return luaL_error(lua,
                          "require: there is no \"%s\" beside the scene. Its name must stand in "
                          "quotes, without .lua, as in require \"teams\"",
                          name);
    lua_pushvalue(lua, LOADED);
    lua_setfield(lua, LOADED, name);
    run(lua, text, module_file(name, (ModuleFile){0}));
    if (lua_isnil(lua, -1))
        lua_pushboolean(lua, true);
    lua_pushvalue(lua, -1);
    lua_setfield(lua, LOADED, name);
    return 1;
}

void files_run(lua_State *lua) {
    const Scene *scene = ((Rules *)sandbox_of(lua)->owner)->scene;
    lua_newtable(lua);
    lua_pushcclosure(lua, require, 1);
    lua_setglobal(lua, "require");
    run(lua, reader_of(scene->rules.items, scene->rules.count), name_of_rules(scene));
}

// What follows that file's name at the start of a message, or NULL.
static const char *after_name(const char *message, const char *name) {
    size_t length = strlen(name);
    return strncmp(message, name, length) == 0 && message[length] == ':' ? message + length : NULL;
}

void files_place_error(const Rules *rules, Error *error) {
    const Scene *scene = rules->scene;
    const char *path = scene->rules_path, *rest = after_name(error->message, name_of_rules(scene));
    char module_path[PATH_BYTES];
    Name name;
    ModuleFile file;
    for (Reader in = reader_of(scene->modules.items, scene->modules.count);
         !rest && modules_next(&in, name, &(Reader){0});)
        if ((rest = after_name(error->message, module_file(name, file))))
            path = scene_file_path(scene, file, module_path);
    error_set(error, error->code, "%s%s%s", path, rest ? "" : ": ", rest ? rest : error->message);
    error->is_placed = true;
}
