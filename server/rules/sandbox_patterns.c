// string.find, match, gmatch and gsub, as Lua's manual gives them, over the matcher in pattern.c.
// Its work is charged to the budget as it is done.
#include <lauxlib.h>
#include <string.h>

#include "server/rules/pattern.h"
#include "server/rules/sandbox.h"

// Looking at a byte is about this much quicker than one of Lua's instructions.
#define BYTES_A_STEP 4.0

typedef struct {
    Matcher matcher; // first, so that `charge` can find the rest
    lua_State *lua;
    bool is_anchored;
    const char *next; // where the next attempt starts; NULL once there can be none
    Capture match;    // the latest
    PatternItem items[];
} Search;

static void charge(Matcher *matcher) {
    size_t work = matcher->work;
    matcher->work = 0;
    sandbox_spend(((Search *)matcher)->lua, 1 + (double)work / BYTES_A_STEP);
}

// The place that an optional argument names, from 1 or else from the end. NULL if it is beyond.
static const char *start_of(lua_State *lua, lua_Integer position) {
    size_t length = 0;
    const char *subject = luaL_checklstring(lua, 1, &length);
    if (position > (lua_Integer)length + 1)
        return NULL;
    if (position > 0)
        return subject + position - 1;
    return position == 0 || position < -(lua_Integer)length ? subject : subject + length + position;
}

// Starts a search for the pattern in the second argument, within the first. The search is left on
// Lua's stack.
static Search *push_search(lua_State *lua, lua_Integer position, bool may_anchor) {
    size_t length = 0, pattern_length = 0;
    const char *subject = luaL_checklstring(lua, 1, &length),
               *pattern = luaL_checklstring(lua, 2, &pattern_length);
    Search *search =
        lua_newuserdatauv(lua, sizeof *search + (pattern_length + 1) * sizeof(PatternItem), 0);
    *search =
        (Search){.matcher = {.subject = subject, .subject_end = subject + length, .report = charge},
                 .lua = lua,
                 .is_anchored = may_anchor && *pattern == '^',
                 .next = start_of(lua, position)};
    pattern_compile(&search->matcher, pattern + search->is_anchored,
                    pattern_length - search->is_anchored, search->items);
    return search;
}

// Finds the next match. An empty one right after the last does not count.
static bool advance(Search *search) {
    Matcher *matcher = &search->matcher;
    bool found = false;
    while (search->next && !found) {
        const char *start = search->next, *end = pattern_match(matcher, start);
        if (matcher->error)
            luaL_error(search->lua, "%s", matcher->error);
        found = end && end != search->match.end;
        if (found)
            search->match = (Capture){start, end};
        if (search->is_anchored || (!found && start == matcher->subject_end))
            search->next = NULL;
        else
            search->next = found ? end : start + 1;
    }
    charge(matcher);
    return found;
}

// Without captures, the whole match stands for the first.
static void push_capture(Search *search, uint32_t index) {
    Matcher *matcher = &search->matcher;
    Capture capture = matcher->capture_count ? matcher->captures[index] : search->match;
    if (capture.end) {
        matcher->work += (size_t)(capture.end - capture.start) / 8;
        lua_pushlstring(search->lua, capture.start, (size_t)(capture.end - capture.start));
    } else if (matcher->open_captures >> index & 1) {
        luaL_error(search->lua, "unfinished capture");
    } else {
        lua_pushinteger(search->lua, capture.start - matcher->subject + 1);
    }
}

static int push_captures(Search *search) {
    uint32_t count = search->matcher.capture_count ? search->matcher.capture_count : 1;
    luaL_checkstack(search->lua, (int)count, "too many captures");
    for (uint32_t i = 0; i < count; i++)
        push_capture(search, i);
    return (int)count;
}

static int push_nothing_found(lua_State *lua) {
    lua_pushnil(lua);
    return 1;
}

static int push_bounds(lua_State *lua, Capture match) {
    lua_pushinteger(lua, match.start - lua_tostring(lua, 1) + 1);
    lua_pushinteger(lua, match.end - lua_tostring(lua, 1));
    return 2;
}

// memmem takes linear time, so only what it passed over is charged.
static int find_text(lua_State *lua, const char *text, size_t length) {
    const char *from = start_of(lua, luaL_optinteger(lua, 3, 1));
    if (!from)
        return push_nothing_found(lua);
    const char *end = lua_tostring(lua, 1) + lua_rawlen(lua, 1),
               *found = memmem(from, (size_t)(end - from), text, length);
    sandbox_spend(lua,
                  1 + ((double)((found ? found : end) - from) + (double)length) / BYTES_A_STEP);
    return found ? push_bounds(lua, (Capture){found, found + length}) : push_nothing_found(lua);
}

static bool has_magic(const char *pattern, size_t length) {
    for (size_t i = 0; i < length; i++)
        if (pattern[i] && strchr("^$*+?.([%-", pattern[i]))
            return true;
    return false;
}

static int find(lua_State *lua) {
    size_t length = 0;
    const char *pattern = luaL_checklstring(lua, 2, &length);
    if (lua_toboolean(lua, 4) || !has_magic(pattern, length))
        return find_text(lua, pattern, length);
    Search *search = push_search(lua, luaL_optinteger(lua, 3, 1), true);
    if (!advance(search))
        return push_nothing_found(lua);
    int count = push_bounds(lua, search->match);
    return count + (search->matcher.capture_count ? push_captures(search) : 0);
}

static int match(lua_State *lua) {
    Search *search = push_search(lua, luaL_optinteger(lua, 3, 1), true);
    return advance(search) ? push_captures(search) : push_nothing_found(lua);
}

static int next_match(lua_State *lua) {
    Search *search = lua_touserdata(lua, lua_upvalueindex(1));
    return advance(search) ? push_captures(search) : 0;
}

static int gmatch(lua_State *lua) {
    push_search(lua, luaL_optinteger(lua, 3, 1), false);
    lua_pushvalue(lua, 1); // keeps the subject alive
    lua_pushcclosure(lua, next_match, 2);
    return 1;
}

static void add_span(luaL_Buffer *out, const char *start, const char *end) {
    luaL_addlstring(out, start, (size_t)(end - start));
}

// A replacement in which %1 stands for a capture, %0 for the match, and %% for a %.
static void add_template(Search *search, luaL_Buffer *out) {
    size_t length = 0;
    const char *template = lua_tolstring(search->lua, 3, &length);
    search->matcher.work += length;
    for (const char *at = template; at < template + length; at++) {
        if (*at != '%' || *++at == '%') {
            luaL_addchar(out, *at);
        } else if (*at == '0') {
            add_span(out, search->match.start, search->match.end);
        } else if (*at < '1' || *at > '9') {
            luaL_error(search->lua, "invalid use of '%%' in replacement string");
        } else if (*at > '1' && (uint32_t)(*at - '0') > search->matcher.capture_count) {
            luaL_error(search->lua, "invalid capture index %%%c in replacement string", *at);
        } else {
            push_capture(search, (uint32_t)(*at - '1'));
            luaL_addvalue(out);
        }
    }
}

// What a table has for the first capture, or what a function makes of them all.
static void add_looked_up(Search *search, luaL_Buffer *out) {
    lua_State *lua = search->lua;
    if (lua_istable(lua, 3)) {
        push_capture(search, 0);
        lua_gettable(lua, 3);
    } else {
        lua_pushvalue(lua, 3);
        lua_call(lua, push_captures(search), 1);
    }
    if (lua_isstring(lua, -1)) {
        luaL_addvalue(out);
    } else if (lua_toboolean(lua, -1)) {
        luaL_error(lua, "invalid replacement value (a %s)", luaL_typename(lua, -1));
    } else {
        lua_pop(lua, 1);
        add_span(out, search->match.start, search->match.end);
    }
}

static int gsub(lua_State *lua) {
    luaL_argexpected(lua, lua_isstring(lua, 3) || lua_istable(lua, 3) || lua_isfunction(lua, 3), 3,
                     "string/function/table");
    lua_Integer most = luaL_optinteger(lua, 4, LUA_MAXINTEGER), count = 0;
    Search *search = push_search(lua, 1, true);
    const char *copied = search->matcher.subject;
    luaL_Buffer out;
    luaL_buffinit(lua, &out);
    for (; count < most && advance(search); count++) {
        add_span(&out, copied, search->match.start);
        (lua_isstring(lua, 3) ? add_template : add_looked_up)(search, &out);
        copied = search->match.end;
    }
    add_span(&out, copied, search->matcher.subject_end);
    search->matcher.work += luaL_bufflen(&out) / 8;
    charge(&search->matcher);
    luaL_pushresult(&out);
    lua_pushinteger(lua, count);
    return 2;
}

void sandbox_add_pattern_functions(lua_State *lua) {
    static const luaL_Reg functions[] = {
        {"find", find}, {"match", match}, {"gmatch", gmatch}, {"gsub", gsub}, {0}};
    luaL_setfuncs(lua, functions, 0);
}
