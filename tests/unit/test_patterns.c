// The sandbox's own pattern matcher, against the one in Lua's library.
#include <lauxlib.h>
#include <lualib.h>

#include "server/rules/sandbox.h"
#include "tests/unit/support.h"

// Gives the results of every function on one case as text. Errors are worded apart, so all are
// alike.
static const char describe[] =
    "local subject, pattern, start, template = ...\n"
    "local function all(f, ...)\n"
    "  local results = table.pack(pcall(f, ...))\n"
    "  if not results[1] then return 'error' end\n"
    "  for i = 1, results.n do results[i] = type(results[i]) .. tostring(results[i]) end\n"
    "  return table.concat(results, ',')\n"
    "end\n"
    "local function each()\n"
    "  local found = {}\n"
    "  for a, b in subject:gmatch(pattern, start) do found[#found + 1] = a .. '/' .. tostring(b) "
    "end\n"
    "  return table.concat(found, '|')\n"
    "end\n"
    "return table.concat({all(string.find, subject, pattern, start),\n"
    "  all(string.find, subject, pattern, start, true), all(string.match, subject, pattern, "
    "start),\n"
    "  all(each), all(string.gsub, subject, pattern, template),\n"
    "  all(string.gsub, subject, pattern, {a = 'A', b = false, [1] = 7, ab = {}}, start),\n"
    "  all(string.gsub, subject, pattern, function(a, b) return b or a ~= 'a' and a end)}, ' ')";

typedef struct {
    Buffer subject, pattern, template, results;
    int start;
} Trial;

static int run_trial(lua_State *lua) {
    Trial *trial = lua_touserdata(lua, 1);
    if (lua_getglobal(lua, "describe") == LUA_TNIL) {
        assert_int_equal(luaL_loadstring(lua, describe), LUA_OK);
        lua_pushvalue(lua, -1);
        lua_setglobal(lua, "describe");
    }
    lua_pushlstring(lua, trial->subject.items, trial->subject.count);
    lua_pushlstring(lua, trial->pattern.items, trial->pattern.count);
    lua_pushinteger(lua, trial->start);
    lua_pushlstring(lua, trial->template.items, trial->template.count);
    lua_call(lua, 4, 1);
    trial->results.count = 0;
    buffer_add(&trial->results, lua_tostring(lua, -1), lua_rawlen(lua, -1));
    return 0;
}

// Up to `most` of the pieces, which are apart by |. A ~ stands for a NUL.
static void draw(Buffer *text, Random *random, const char *pieces, uint32_t most) {
    text->count = 0;
    for (uint32_t count = random_below(random, most + 1); count; count--) {
        const char *piece = pieces + random_below(random, (uint32_t)strlen(pieces));
        while (piece > pieces && piece[-1] != '|')
            piece--;
        for (; *piece && *piece != '|'; piece++)
            buffer_add_byte(text, *piece == '~' ? 0 : (uint8_t)*piece);
    }
    buffer_text(text);
}

static Micros no_time(UNUSED void *context) {
    return 0;
}

TEST(random_patterns_give_what_lua_gives) {
    Sandbox sandbox;
    sandbox_open(&sandbox, (Clock){no_time, NULL}, NULL);
    sandbox_open_library(sandbox.lua);
    lua_State *plain = luaL_newstate();
    luaL_openlibs(plain);
    Random random = {12};
    Trial trial = {0};
    Buffer wanted = {0};
    int matches = 0;
    for (int i = 0; i < 40000; i++) {
        draw(&trial.subject, &random, "a|a|a|b|b| | |1|B|(|)|]|-|^|%|~|\xe9", 9);
        draw(&trial.pattern, &random,
             "a|a|b| "
             "|.|.|*|*|*|+|+|-|-|?|?|^|$|$|(|)|()|(a*)|(.-)|%a|%s|%D|%w|%p|%u|%z|%1|%2|%0|%|%%|%]|["
             "|]|"
             "[ab]|[^a]|[a-c1]|[%s-]|[]-b]|[^]]|[a-%%]|%b()|%baa|%b|%f[%w]|%f[^a]|%f|~|\xe9",
             5);
        draw(&trial.template, &random, "x|x|x|%0|%1|%2|%%|%|~", 2);
        trial.start = i % 2 ? 1 : (int)random_below(&random, 24) - 12;
        lua_pushcfunction(plain, run_trial);
        lua_pushlightuserdata(plain, &trial);
        assert_int_equal(lua_pcall(plain, 1, 0, 0), LUA_OK);
        wanted.count = 0;
        buffer_add(&wanted, trial.results.items, trial.results.count);
        matches += strncmp(buffer_text(&wanted), "booleantrue,number", 18) == 0;
        assert_true(sandbox_run(&sandbox, NULL, run_trial, &trial, &(Budget){1e7, SECOND, false},
                                &(Error){0}));
        if (!buffers_equal(&wanted, &trial.results))
            fail_msg("\"%s\" in \"%s\" from %d, to \"%s\":\n%s\n%s", trial.pattern.items,
                     trial.subject.items, trial.start, trial.template.items, wanted.items,
                     buffer_text(&trial.results));
    }
    assert_true(matches > 5000);
    lua_close(plain);
    sandbox_close(&sandbox);
    Buffer *const buffers[] = {&trial.subject, &trial.pattern, &trial.template, &trial.results,
                               &wanted};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        list_free(buffers[i]);
}

TEST(the_usual_trim_fits_the_budget_on_anything_that_a_player_can_say) {
    open_paused(
        "%s",
        "seed: 1" WITH_RULES
        "function on_message(m) room.state{key = 'n', value = #m.data:match('^%s*(.-)%s*$')} end");
    Peer *ada = rig_connect(rig);
    call_as(ada, "{op: join}");
    call_as(ada, "{op: say, data: '%4090s'}", "");
    assert_near(json_number_at(json_object_get(call("{op: get}"), "state"), "n"), 0, 0);
    call_as(ada, "{op: say, data: 'a%4089s'}", "b");
    assert_near(json_number_at(json_object_get(call("{op: get}"), "state"), "n"), 4090, 0);
    assert_near(statistic("rule_errors"), 0, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(random_patterns_give_what_lua_gives),
        CASE(the_usual_trim_fits_the_budget_on_anything_that_a_player_can_say),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
