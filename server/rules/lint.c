#include "server/rules/lint.h"

#include <ctype.h>

#include "base/suggestion.h"
#include "server/room/output.h"
#include "server/scene/files.h"
#include "server/scene/modules.h"

typedef struct {
    const char *start, *end;
    Name module; // empty for the rules' own file
} Source;

// The rules' own file, and then those that it requires.
typedef struct {
    Source items[1 + MAX_MODULES];
    uint32_t count;
} Sources;

static void list_sources(const Scene *scene, Sources *sources) {
    const char *own = scene->rules.count ? scene->rules.items : "";
    sources->items[0] = (Source){own, own + scene->rules.count, ""};
    Reader in = reader_of(scene->modules.items, scene->modules.count), text;
    for (sources->count = 1; sources->count < COUNT_OF(sources->items); sources->count++) {
        Source *source = &sources->items[sources->count];
        if (!modules_next(&in, source->module, &text))
            return;
        source->start = (const char *)text.at;
        source->end = (const char *)text.end;
    }
}

static bool is_in_name(char letter) {
    return isalnum((unsigned char)letter) || letter == '_';
}

// The next place, from `at` on, where a name stands whole. NULL if there is none.
static const char *find_name(const Source *source, const char *at, const char *name) {
    size_t length = strlen(name);
    for (; (at = memmem(at, (size_t)(source->end - at), name, length)); at++)
        if ((at == source->start || !is_in_name(at[-1])) &&
            (at + length == source->end || !is_in_name(at[length])))
            return at;
    return NULL;
}

typedef struct {
    uint32_t count; // it stops at 2
    const Source *source;
    const char *at; // the last that was counted
} Mentions;

static Mentions find_mentions(const Sources *sources, const char *name) {
    Mentions found = {0};
    for (const Source *source = sources->items; source < sources->items + sources->count; source++)
        for (const char *at = source->start; found.count < 2 && (at = find_name(source, at, name));
             at++)
            found = (Mentions){found.count + 1, source, at};
    return found;
}

static void warn(const Rules *rules, const Source *source, const char *at, const char *name,
                 const char *fault, const char *advice) {
    unsigned line = 1;
    for (const char *letter = source->start; letter < at; letter++)
        line += *letter == '\n';
    char path[PATH_BYTES];
    room_log(rules->room, LOG_WARNING, "%s:%u: %.64s %s; %s",
             *source->module
                 ? scene_file_path(rules->scene, module_file(source->module, (ModuleFile){0}), path)
                 : rules->scene->rules_path,
             line, name, fault, advice);
}

// Where a word ends just before `at`, give or take spaces, returns its start. Else NULL.
static const char *back_over(const Source *source, const char *at, const char *word) {
    size_t length = strlen(word);
    while (at > source->start && (at[-1] == ' ' || at[-1] == '\t'))
        at--;
    return (size_t)(at - source->start) >= length && memcmp(at - length, word, length) == 0
               ? at - length
               : NULL;
}

static bool is_declared_local(const Source *source, const char *name) {
    const char *function = back_over(source, name, "function"),
               *local = back_over(source, function ? function : name, "local");
    return local && !back_over(source, local, "--");
}

// A module may return a local function for others to call, so there it must be unused too.
static void check_missing_hook(const Rules *rules, const Sources *sources, const char *name) {
    Mentions mentions = find_mentions(sources, name);
    const Source *source = mentions.count == 1 ? mentions.source : sources->items;
    const char *at = find_name(source, source->start, name);
    while (at && !is_declared_local(source, at))
        at = find_name(source, at + 1, name);
    if (at)
        warn(rules, source, at, name, "is local, so it is never called as a hook",
             "drop the word local");
}

// A function such as on_goal is a helper if anything in any of the files calls it.
static void check_function(const Rules *rules, const Sources *sources, const char *name) {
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
    Mentions mentions = looks_like_one ? find_mentions(sources, name) : (Mentions){0};
    if (mentions.count == 1)
        warn(rules, mentions.source, mentions.at, name, "is not a hook",
             suggestion_advice(&suggestion));
}

// A local function is in no table, so it is looked for in the text.
static void check_local_functions(const Rules *rules, const Sources *sources,
                                  const Source *source) {
    const char *end = source->end;
    for (const char *at = source->start; (at = memmem(at, (size_t)(end - at), " on_", 4)); at++) {
        Name name = "";
        for (size_t i = 0; i < MAX_NAME_BYTES && at + 1 + i < end && is_in_name(at[1 + i]); i++)
            name[i] = at[1 + i];
        if (back_over(source, at, "function") && is_declared_local(source, at)) {
            sandbox_spend(rules->sandbox.lua, (double)(end - source->start));
            check_function(rules, sources, name);
        }
    }
}

void rules_lint(lua_State *lua) {
    const Rules *rules = sandbox_of(lua)->owner;
    Sources sources;
    list_sources(rules->scene, &sources);
    for (Hook hook = 0; hook < HOOK_COUNT; hook++)
        if (hook_names[hook] && !(rules->hooks >> hook & 1))
            check_missing_hook(rules, &sources, hook_names[hook]);
    for (uint32_t i = 0; i < sources.count; i++)
        check_local_functions(rules, &sources, &sources.items[i]);
    lua_pushglobaltable(lua);
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        if (lua_type(lua, -2) != LUA_TSTRING || !lua_isfunction(lua, -1))
            continue;
        sandbox_spend(lua, 100);
        check_function(rules, &sources, lua_tostring(lua, -2));
    }
}

void rules_lint_paging(Rules *rules) {
    if (rules->has_paged)
        return;
    rules->has_paged = true;
    Sources sources;
    list_sources(rules->scene, &sources);
    if (!find_mentions(&sources, "after").count)
        room_log(
            rules->room, LOG_WARNING,
            "%s: room.get{} gave only the first page of the movers; room.movers{} gives them all",
            rules->scene->rules_path);
}
