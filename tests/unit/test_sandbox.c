// The sandbox around the rules: what they cannot reach, and what happens when they run too long.
#include "tests/unit/ruled_room.h"

TEST(nothing_leads_out_and_everyday_lua_works) {
    open_paused(
        "seed: 1" WITH_RULES "%s",
        "for _, name in ipairs{'io', 'os', 'load', 'loadfile', 'dofile', 'package', "
        "'debug', 'coroutine', 'collectgarbage', 'xpcall'} do assert(_G[name] == nil, name) end\n"
        "assert(not string.dump and not ('').dump and not getmetatable(''))\n"
        "local Point = {__gc = function() while true do end end}; Point.__index = Point\n"
        "local p = setmetatable({x = 2}, Point); function Point:twice() return 2 * self.x end\n"
        "assert(p:twice() == 4 and getmetatable(p) == Point)\n"
        "local set = setmetatable({}, {__bor = function() return 1 end, __bnot = rawlen})\n"
        "assert(set | set == 1 and ~set == 0)\n"
        "local long = '  kick  ada ' .. ('word '):rep(800)\n"
        "local verb, who, rest = long:match('^%s*(%w+)%s+([%a_]+)%s+(.-)%s*$')\n"
        "assert(verb == 'kick' and who == 'ada' and #rest == 3999)\n"
        "assert(select(2, long:gsub('%f[%w]%w+', string.upper)) == 802)\n"
        "local t = {3, 1, 2}; table.sort(t); table.insert(t, 1, 0); table.remove(t)\n"
        "assert(table.concat(t, '+') == '0+1+2' and ('%5.1f'):format(1.25) == '  1.2' and '1' + 1 "
        "== 2)\n"
        "print('hello', 1, '\\27[31m')");
    assert_contains(log_text(), "test: hello 1 ?[31m");
}

TEST(no_script_outlasts_its_budget) {
    const char *const cases[][2] = {
        {"while true do end", "budget"},
        {"while true do pcall(function() while true do end end) end", "budget"},
        {"local function f() pcall(f); pcall(f) end f()", "budget"},
        {"local x <close> = setmetatable({}, {__close = function() while true do end end}); while "
         "true do end",
         "budget"},
        {"('a'):rep(5000):find('.-.-.-.-b')", "budget"},
        {"string.match(('a'):rep(40), ('a?'):rep(40) .. ('a'):rep(40))", "budget"},
        {"for _ in ('a'):rep(5000):gmatch('[%w]*[%w]*[%w]*b') do end", "budget"},
        {"('b' .. ('a'):rep(900)):find('^a*a*a*c', 2)", "budget"},
        {"('b' .. ('a'):rep(900)):match('^a*a*a*c', -900)", "budget"},
        {"('('):rep(200000):gsub('%b()', '')", "budget"},
        {"('a'):rep(9000):find('(a*)%1%1b')", "budget"},
        {"local s = ('a'):rep(250000); while true do s:find(('a'):rep(120000) .. 'b', 1, true) end",
         "budget"},
        {"('a'):rep(200000):gsub('', ('%1'):rep(100000))", "budget"},
        {"while true do (''):find(('[%a%d]'):rep(40000)) end", "budget"},
        {"(''):rep(1e15)", "budget"},
        {"table.move({}, 1, 1e15, 2)", "budget"},
        {"local t = {}; for i = 40, 0, -1 do t[1 << i] = 1 end; t[3] = 1; while true do "
         "table.insert(t, 1, 1) end",
         "budget"},
        {"local t = {}; for i = 1, 500000 do t[i] = -i end; table.sort(t)", "budget"},
        {"while true do room.state{key = 'k', value = 1} end", "budget"},
        {"local s = 'a'; while true do pcall(function() s = s .. s end) end", "256 KiB"},
        {"local t = {}; while true do pcall(function() t[#t + 1] = ('a'):rep(999):rep(200) .. #t "
         "end) end",
         "32 MiB"},
        {"local function f() return 1 + f() end f()", ""},
        {"local t = {}; t.t = t; room.tell{data = t}", "holds itself"},
        {"error(setmetatable({}, {__tostring = function() while true do end end}))", "not text"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        open_paused("seed: 1" WITH_RULES
                    "function on_tick(e) if e.tick > 1 then return end\n;%s\nend\nfunction "
                    "on_join() room.state{key = 'well', value = true} end",
                    cases[i][0]);
        run_ticks(2);
        assert_contains(log_text(), "test.lua:2: ");
        assert_contains(log_text(), cases[i][1]);
        call_as(rig_connect(rig), "{op: join}");
        assert_true(json_is_true(kept("well")));
    }
}

TEST(the_clock_ends_work_that_steps_underrate_and_the_hook_then_rests) {
    open_live("seed: 1" WITH_RULES "function on_tick() for _ = 1, 100000 do end end");
    rig->reading_takes = MILLISECOND / 4;
    rig_pass(rig, 2500 * MILLISECOND);
    rig->reading_takes = 0;
    assert_contains(log_text(), "on_tick is passed over for a second");
    assert_between(statistic("rule_errors"), 2, 3);
}

TEST(c_code_that_calls_c_code_is_timed_too) {
    const char *const cases[] = {
        "local it = ('a'):rep(300):gmatch('a*b'); ('x'):rep(200000):gsub('.', it)",
        ("local t = {}; for _ = 1, 90 do t = setmetatable({}, {__index = t}) end; table.move(t, 1, "
         "9e6, 1, {})"),
        "table.unpack(setmetatable({}, {__index = rawget}), 1, 900000)",
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        open_paused("seed: 1" WITH_RULES "function on_tick() %s end", cases[i]);
        rig->reading_takes = 100;
        run_ticks(1);
        assert_contains(log_text(), "budget");
    }
}

TEST(hooks_that_set_each_other_off_come_to_an_end) {
    open_paused(YARD "function on_enter(e) room.set{mover = e.mover, at = {1, 1}}; room.set{mover "
                     "= e.mover, at = {17, 5}} end");
    call("{op: set, mover: ball, at: [17, 5]}");
    assert_contains(log_text(), "budget");
}

TEST(a_hook_rests_for_a_second_of_the_rooms_time) {
    open_paused("seed: 1" WITH_RULES "function on_tick(e) while e.tick == 1 do end; room.state{key "
                "= 'first', value = room.value('first') or e.tick} end");
    run_ticks(300);
    assert_near(json_number_value(kept("first")), 61, 0);
}

TEST(an_overrun_on_one_players_message_silences_no_other) {
    open_paused("seed: 1" WITH_RULES "function on_message(m) while m.data == 'spin' do end; "
                "room.state{key = 'last', value = m.data} end");
    Peer *ada = rig_connect(rig), *bob = rig_connect(rig);
    call_as(ada, "{op: join}");
    call_as(bob, "{op: join}");
    call("{op: resume}");
    call_as(ada, "{op: say, data: spin}");
    call_as(bob, "{op: say, data: bob}");
    call_as(ada, "{op: say, data: ada}");
    assert_string_equal(json_string_value(kept("last")), "bob");
    rig_pass(rig, SECOND + 50 * MILLISECOND);
    call_as(ada, "{op: say, data: ada}");
    assert_string_equal(json_string_value(kept("last")), "ada");
}

TEST(in_a_paused_room_an_overrun_costs_only_its_own_command) {
    open_paused("seed: 1" WITH_RULES "function on_message(m)\n"
                "  while m.data == 'spin' do end\n"
                "  room.state{key = 'heard', value = m.data}\n"
                "end\n"
                "function on_chat(c) while c.text == 'spin' do end end");
    Peer *ada = rig_connect(rig);
    call_as(ada, "{op: join}");
    call_as(ada, "{op: say, data: spin}");
    rig_pass(rig, SECOND);
    call_as(ada, "{op: say, data: hello}");
    assert_string_equal(json_string_value(kept("heard")), "hello");

    // A filter that cannot decide lets nothing by, or an overrun would be a way round it.
    call("{op: resume}");
    assert_non_null(json_object_get(call_as(ada, "{op: chat, text: spin}"), "withheld"));
    rig_pass(rig, SECOND / 2);
    assert_non_null(json_object_get(call_as(ada, "{op: chat, text: rude}"), "withheld"));
    rig_pass(rig, SECOND);
    assert_null(json_object_get(call_as(ada, "{op: chat, text: kind}"), "withheld"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(nothing_leads_out_and_everyday_lua_works),
        CASE(no_script_outlasts_its_budget),
        CASE(the_clock_ends_work_that_steps_underrate_and_the_hook_then_rests),
        CASE(c_code_that_calls_c_code_is_timed_too),
        CASE(hooks_that_set_each_other_off_come_to_an_end),
        CASE(a_hook_rests_for_a_second_of_the_rooms_time),
        CASE(an_overrun_on_one_players_message_silences_no_other),
        CASE(in_a_paused_room_an_overrun_costs_only_its_own_command),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
