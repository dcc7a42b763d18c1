#include "server/rules/lint.h"

#include <ctype.h>

#include "base/suggestion.h"
#include "server/room/output.h"

static bool is_in_name(char letter) {
    return isalnum((unsigned char)letter) || letter == '_';
}

// The next place, from `at` on, where a name stands whole. NULL if there is none.
static const char *find_name(const Buffer *source, const char *at, const char *name) {
    const char *end = source->items + source->count;
    size_t length = strlen(name);
    for (; (at = memmem(at, (size_t)(end - at), name, length)); at++)
        if ((at == source->items || !is_in_name(at[-1])) &&
            (at + length == end || !is_in_name(at[length])))
            return at;
    return NULL;
}

static unsigned line_at(const Buffer *source, const char *at) {
    unsigned line = 1;
    for (const char *letter = source->items; letter < at; letter++)
        line += *letter == '\n';
    return line;
}

// Where a word ends just before `at`, give or take spaces, returns its start. Else NULL.
static const char *back_over(const Buffer *source, const char *at, const char *word) {
    size_t length = strlen(word);
    while (at > source->items && (at[-1] == ' ' || at[-1] == '\t'))
        at--;
    return (size_t)(at - source->items) >= length && memcmp(at - length, word, length) == 0
               ? at - length
               : NULL;
}

static bool is_declared_local(const Buffer *source, const char *name) {
    const char *function = back_over(source, name, "function"),
               *local = back_over(source, function ? function : name, "local");
    return local && !back_over(source, local, "--");
}

static void check_missing_hook(Rules *rules, const Buffer *source, const char *name) {
    const char *at = find_name(source, source->items, name);
    while (at && !is_declared_local(source, at))
        at = find_name(source, at + 1, name);
    if (at)
        room_log(rules->room, LOG_WARNING,
                 "%s:%u: %s is local, so it is never called as a hook; drop the word local",
                 rules->scene->rules_path, line_at(source, at), name);
}

// A function such as on_goal is a helper if anything in the file calls it.
static void check_function(Rules *rules, const Buffer *source, const char *name) {
    Suggestion suggestion = {.typed = name, .prefix = ""};
    for (Hook hook = 0; hook < HOOK_COUNT; hook++) {
        if (hook_names[hook] && strcmp(name, hook_names[hook]) == 0)
            return;
        if (hook_names[hook])
            suggestion_offer(&suggestion, hook_names[hook]);
    }
    bool looks_like_one = (suggestion.nearest && strlen(name) > 4) ||
                          strncmp(name, "on_", 3) == 0 ||
                          (strncmp(name, "on", 2) == 0 && isupper((unsigned char)name[2]));
    const char *first = looks_like_one ? find_name(source, source->items, name) : NULL;
    if (first && !find_name(source, first + 1, name))
        room_log(rules->room, LOG_WARNING, "%s:%u: %.64s is not a hook; %s",
                 rules->scene->rules_path, line_at(source, first), name,
                 suggestion_advice(&suggestion));
}

// A local function is in no table, so it is looked for in the text.
static void check_local_functions(Rules *rules, const Buffer *source) {
    const char *end = source->items + source->count;
    for (const char *at = source->items; (at = memmem(at, (size_t)(end - at), " on_", 4)); at++) {
        Name name = "";
        for (size_t i = 0; i < MAX_NAME_BYTES && at + 1 + i < end && is_in_name(at[1 + i]); i++)
            name[i] = at[1 + i];
        if (back_over(source, at, "function") && is_declared_local(source, at)) {
            sandbox_spend(rules->sandbox.lua, source->count);
            check_function(rules, source, name);
        }
    }
}

void rules_lint(lua_State *lua, const Buffer *source) {
    Rules *rules = sandbox_of(lua)->owner;
    if (!source->count)
        return;
    for (Hook hook = 0; hook < HOOK_COUNT; hook++)
        if (hook_names[hook] && !(rules->hooks >> hook & 1))
            check_missing_hook(rules, source, hook_names[hook]);
    check_local_functions(rules, source);
    lua_pushglobaltable(lua);
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        if (lua_type(lua, -2) != LUA_TSTRING || !lua_isfunction(lua, -1))
            continue;
        sandbox_spend(lua, 100);
        check_function(rules, source, lua_tostring(lua, -2));
    }
}

void rules_lint_paging(Rules *rules) {
    if (rules->has_paged)
        return;
    rules->has_paged = true;
    const Scene *scene = rules->scene;
    if (!find_name(&scene->rules, scene->rules.items, "after") &&
        !(scene->modules.count && find_name(&scene->modules, scene->modules.items, "after")))
        room_log(
            rules->room, LOG_WARNING,
            "%s: room.get{} gave only the first page of the movers; room.movers{} gives them all",
            scene->rules_path);
}
