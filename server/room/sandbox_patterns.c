// Lua's matcher backtracks, and cannot be stopped. So the paths that it could take are counted
// first: for each item of the pattern in turn, the ways in which it can arrive at each place in the
// subject.
#include <lauxlib.h>
#include <string.h>

#include "proto/vec.h"
#include "server/room/sandbox.h"

// Below this, the crude bound is charged, and nothing is counted.
#define CHEAP 2000.0

typedef struct {
    const char *text;
    size_t length;
    char repeat;   // one of * + - ?, or 0
    bool is_empty; // it takes no character: a parenthesis, a frontier
    bool is_any;   // it may take any number of any: a balance, a back reference
} Item;

static const char *past_class(const char *at, const char *end) {
    if (*at != '[')
        return at + 1 + (*at == '%' && at + 1 < end);
    at += 1 + (at + 1 < end && at[1] == '^');
    do
        at += 1 + (at + 1 < end && *at == '%');
    while (at < end && *at != ']');
    return at < end ? at + 1 : end;
}

static Item take_item(const char **cursor, const char *end) {
    const char *at = *cursor;
    char escaped = *at == '%' && at + 2 <= end ? at[1] : '\0';
    Item item = {.text = at,
                 .is_empty =
                     *at == '(' || *at == ')' || escaped == 'f' || (*at == '$' && at + 1 == end),
                 .is_any = escaped == 'b' || (escaped >= '0' && escaped <= '9')};
    at = escaped == 'b' && at + 4 <= end
             ? at + 4
             : past_class(escaped == 'f' && at + 2 < end ? at + 2 : at, end);
    item.length = (size_t)(at - item.text);
    if (!item.is_empty && !item.is_any && at < end && *at && strchr("*+-?", *at))
        item.repeat = *at++;
    *cursor = at;
    return item;
}

// Lua itself says which bytes a class leaves over, so the two cannot disagree.
static void find_members(lua_State *lua, int gsub, Item item, bool members[256]) {
    char bytes[256];
    bool is_literal = item.length == 1 && !strchr(".[%", *item.text);
    for (int i = 0; i < 256; i++) {
        bytes[i] = (char)i;
        members[i] = !is_literal || bytes[i] == *item.text;
    }
    if (is_literal || item.is_any)
        return;
    sandbox_spend(lua, 256 * (double)item.length);
    lua_pushvalue(lua, gsub);
    lua_pushlstring(lua, bytes, sizeof bytes);
    lua_pushlstring(lua, item.text, item.length);
    lua_pushliteral(lua, "");
    lua_call(lua, 3, 1);
    size_t count = 0;
    for (const char *rest = lua_tolstring(lua, -1, &count); count; count--)
        members[(unsigned char)*rest++] = false;
    lua_pop(lua, 1);
}

// Moves `ways` past one item, and returns the steps that this takes.
static double pass_item(Item item, const bool members[256], const char *subject, size_t length,
                        double *ways) {
    bool loops = item.is_any || (item.repeat && item.repeat != '?'),
         may_skip = item.is_any || (item.repeat && item.repeat != '+');
    double steps = 0, carried = 0; // those that have taken the character before
    for (size_t i = 0; i <= length; i++) {
        double arrived = ways[i], trying = arrived + (loops ? carried : 0);
        ways[i] = carried + (may_skip ? arrived : 0);
        carried = i < length && members[(unsigned char)subject[i]] ? trying : 0;
        steps += trying;
    }
    return steps * (1 + (double)item.length / 8);
}

double pattern_cost(lua_State *lua, lua_Integer start, bool heeds_anchor, int gsub) {
    size_t length = 0, pattern_length = 0;
    const char *subject = luaL_checklstring(lua, 1, &length),
               *pattern = luaL_checklstring(lua, 2, &pattern_length),
               *end = pattern + pattern_length;
    size_t skipped =
        (size_t)clamp((double)start + (start < 0 ? (double)length : -1), 0, (double)length);
    subject += skipped;
    length -= skipped;
    bool is_anchored = heeds_anchor && *pattern == '^';
    pattern += is_anchored;
    double crude = (double)(pattern_length + 1) * (is_anchored ? 1 : (double)length + 1);
    for (const char *at = pattern; at < end && crude <= CHEAP;) {
        Item item = take_item(&at, end);
        crude *= item.repeat || item.is_any ? (double)length + 1 : 1;
    }
    if (crude <= CHEAP)
        return crude;

    double *ways = lua_newuserdatauv(lua, (length + 1) * sizeof *ways, 0), steps = 0;
    for (size_t i = 0; i <= length; i++)
        ways[i] = !is_anchored || i == 0;
    while (pattern < end && steps < 1e18) {
        Item item = take_item(&pattern, end);
        bool members[256];
        sandbox_spend(lua, (double)length / 2);
        if (item.is_empty) {
            for (size_t i = 0; i <= length; i++)
                steps += ways[i] * (double)item.length;
            continue;
        }
        find_members(lua, gsub, item, members);
        steps += pass_item(item, members, subject, length, ways);
    }
    lua_pop(lua, 1);
    return steps;
}
