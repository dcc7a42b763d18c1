// What the author of a game is told of a mistake: errors, their places, and warnings.
#include "tests/unit/ruled_room.h"

TEST(a_file_that_does_not_load_is_refused_with_its_line) {
    const char *const cases[][2] = {{"\nfunction on_tick(", "test.lua:2:"},
                                    {"\n\nroom.pause()", "test.lua:3: the room is not there"},
                                    {"while true do end", "test.lua:1: the rules ran past"},
                                    {"\x1bLua", "binary chunk"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char text[200];
        Error error;
        snprintf(text, sizeof text, "seed: 1" WITH_RULES "%s", cases[i][0]);
        assert_null(rig_create(text, (ServiceConfig){0}, &error));
        assert_contains(error.message, cases[i][1]);
    }
    open_paused("seed: 1" WITH_RULES "function on_joins() end");
    assert_contains(log_text(), "on_joins is not a hook; did you mean on_join?");
}

TEST(an_error_reaches_the_log_and_admins_once_and_the_world_runs_on) {
    open_with(YARD "function on_tick()\n  local nothing; return nothing.field\nend",
              (ServiceConfig){.token = "t", .paused = true});
    Peer *admin = rig_connect(rig), *player = rig_connect(rig);
    peer_join(admin, "{token: t, events: [error]}");
    peer_join(player, "{events: [error]}");
    rig_pass(rig, SECOND / 2);
    call("{op: resume, token: t}");
    rig_pass(rig, SECOND);
    assert_int_equal(json_array_size(admin->events), 1);
    assert_contains(json_text_at(json_array_get(admin->events, 0), "message"),
                    "test.lua:2: attempt to index");
    assert_int_equal(json_array_size(player->events), 0);
    assert_contains(log_text(), "test.lua:2:");
    assert_near(see("ball").at.x, 25, 0.4);
}

TEST(an_error_names_its_hook_and_the_calls_between) {
    open_paused("rate: 60" WITH_RULES "local function award(team)\n  return team.score\nend\n"
                "function on_tick()\n  award()\nend");
    run_ticks(1);
    assert_contains(log_text(), "test.lua:2: attempt to index a nil value (local 'team') "
                                "(in award, from test.lua:5 in on_tick)");
}

TEST(false_unsets_and_common_slips_are_explained) {
    open_paused(
        "zones: [{name: mud, box: [0, 0, 9, 9], drag: 2, wind: [1, 0], floor: 1}]" WITH_RULES
        "function on_start() room.set{zone = 'mud', drag = false, wind = false}; room.reset() end\n"
        "function on_tick() room:tell{data = 1} end");
    run_ticks(1);
    json_t *mud = json_array_get(json_object_get(call("{op: geometry}"), "zones"), 0);
    assert_true(!json_object_get(mud, "drag") && !json_object_get(mud, "wind") &&
                json_object_get(mud, "floor"));
    assert_contains(log_text(), "this would never end");
    assert_contains(log_text(), "called with a dot");
    assert_refused(ask(rig->admin, "{op: timer, name: t, data: 1}"), "bad_request",
                   "delay or every");
    assert_refused(ask(rig->admin, "{op: set, size: [9, 9]}"), "bad_request", "scene file");
    assert_refused(ask(rig->admin, "{op: set, zone: mud, floor: null, drag: x}"), "bad_request",
                   "drag");
}

TEST(a_key_with_a_nul_is_refused_and_not_cut_short) {
    open_paused("%s", "seed: 1" WITH_RULES
                      "function on_start() room.state{key = 'k', value = {['a\\0b'] = 1}} end");
    assert_contains(log_text(), "a key that is not UTF-8 text");
    assert_int_equal(json_object_size(json_object_get(call("{op: get}"), "state")), 0);
}

TEST(hooks_that_will_never_be_called_are_warned_of) {
    const char *const cases[][2] = {
        {"\nfunction on_colision() end",
         "test.lua:2: on_colision is not a hook; expected one of on_join,"},
        {"function on_collision() end", "did you mean on_contact?"},
        {"function onJoin() end", "did you mean on_join?"},
        {"function on_tikc() end", "did you mean on_tick?"},
        {"\n\nlocal function on_tick() end", "test.lua:3: on_tick is local"},
        {"-- on_join greets\nlocal on_join = function() end", "test.lua:2: on_join is local"},
        {"-- local function on_tick() end\nfunction on_goal() end; function on_enter() on_goal() "
         "end",
         ""},
        {"function one() end; function online() end; function tick() end", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        open_paused("seed: 1" WITH_RULES "%s", cases[i][0]);
        assert_contains(log_text(), cases[i][1]);
        assert_true(*cases[i][1] || !*log_text());
    }
}

TEST(a_hook_that_is_both_local_and_misspelt_is_warned_of) {
    open_paused("seed: 1" WITH_RULES "local function on_jion() end\n"
                "local function on_goal() end\n"
                "function on_tick() on_goal() end");
    assert_non_null(strstr(log_text(), "test.lua:1: on_jion is not a hook"));
    assert_null(strstr(log_text(), "on_goal"));
}

TEST(a_layer_that_nothing_has_is_warned_of_unless_the_rules_mention_it) {
    open_paused("kinds: {k: {layer: ghost}}\nwalls:\n  - {box: [1, 1, 2, 2], hits: [default, "
                "ghost, shot, gost]}" WITH_RULES "local layer = 'shot'");
    assert_string_equal(log_text(), "warn test.yaml:3: hits: nothing in the scene has the layer "
                                    "\"gost\"; did you mean \"ghost\"?\n");
}

static int count_in_log(const char *words) {
    int count = 0;
    for (const char *at = log_text(); (at = strstr(at, words)); at++)
        count++;
    return count;
}

TEST(movers_of_an_unknown_kind_are_none_and_are_warned_of_once) {
    open_paused("kinds: {coin: {}, gem: {}}\nmovers: [{kind: coin}]" WITH_RULES
                "function on_tick()\n"
                "  room.state{key = 'n', value = #room.movers{kind = 'coni'}}\n"
                "  room.movers{kind = 'gem'}\n"
                "end");
    run_ticks(3);
    assert_true(json_is_integer(kept("n")) && json_integer_value(kept("n")) == 0);
    assert_contains(log_text(), "test.yaml: movers: kind: the scene has no kind \"coni\"; did you "
                                "mean \"coin\"?");
    assert_int_equal(count_in_log("\n"), 1);
}

TEST(a_check_gives_the_warnings_of_on_start_and_its_error_only_once) {
    Error error;
    rig = rig_prepare(NULL, (ServiceConfig){0}, &error);
    assert_true(rig_start(rig, &error));
    const char *const scenes[] = {
        "seed: 1" WITH_RULES "function on_start() print('begun'); room.movers{kind = 'coin'} end",
        "seed: 1" WITH_RULES "function on_start() room.movers{kind = 'coin'}; error('oops') end"};
    for (int fails = 0; fails < 2; fails++) {
        Rig *other = rig_prepare(scenes[fails], (ServiceConfig){0}, &error);
        bool passes = service_check_scene(rig->service, other->scene, &error);
        rig_destroy(other);
        assert_int_equal(passes, !fails);
        assert_int_equal(count_in_log("has no `kinds`"), 1 + fails);
        assert_int_equal(count_in_log("\n"), 1 + fails);
    }
    assert_contains(error.message, "oops");
}

TEST(a_check_warns_of_a_motor_that_can_turn_nothing) {
    Error error;
    rig = rig_prepare(NULL, (ServiceConfig){0}, &error);
    assert_true(rig_start(rig, &error));
    const char *const movers[] = {"spin: true", "shape: {box: [1, 1]}", "spin: false",
                                  "spin: true, fixed: true"};
    for (int i = 0; i < 4; i++) {
        char scene[200];
        snprintf(scene, sizeof scene,
                 "{movers: [{at: [5, 5], %s}], links: [{type: hinge, a: 1, b: [5, 5], motor: 2}]}",
                 movers[i]);
        Rig *other = rig_prepare(scene, (ServiceConfig){0}, &error);
        assert_true(service_check_scene(rig->service, other->scene, &error));
        rig_destroy(other);
        assert_int_equal(count_in_log("can turn nothing"), i < 2 ? 0 : i - 1);
    }
}

TEST(movers_are_not_chosen_by_a_bare_word) {
    open_paused("kinds: {coin: {}}" WITH_RULES
                "function on_start() room.movers{}; room.movers('coin') end");
    assert_contains(log_text(), "expected keys and values, got \"coin\"");
}

TEST(unknown_kinds_cannot_flood_the_log) {
    open_paused("seed: 1" WITH_RULES "function on_tick(e) room.movers{kind = 'k' .. e.tick} end");
    run_ticks(40);
    assert_int_equal(count_in_log("has no `kinds`"), 16);
}

// Opens a room whose rules require lib/teams.lua.
static void open_with_module(const char *keys, const char *rules, const char *module) {
    Buffer text = {0}, own = {0}, modules = {0};
    buffer_printf(&text, "rules: test.lua\n%s", keys);
    buffer_printf(&own, "local teams = require 'lib.teams'\n%s", rules);
    buffer_add_sized_text(&modules, "lib.teams");
    buffer_add_sized_text(&modules, module);
    StoredRules stored = {reader_of(own.items, own.count), reader_of(modules.items, modules.count)};
    Error error;
    close_rig(NULL);
    rig = rig_prepare(NULL, (ServiceConfig){.paused = true}, &error);
    rig->scene = scene_restore("game/test.yaml", text.items, text.count, stored, &error);
    list_free(&text);
    list_free(&own);
    list_free(&modules);
    if (!rig->scene || !rig_start(rig, &error))
        fail_msg("%s", error.message);
}

TEST(the_warnings_cover_the_files_that_the_rules_require) {
    const char *const cases[][3] = {
        {"", "\nfunction on_jion() end", "game/lib/teams.lua:2: on_jion is not a hook; did you"},
        {"", "local function on_tikc() end", "game/lib/teams.lua:1: on_tikc is not a hook"},
        {"", "\n\nlocal function on_tick() end", "game/lib/teams.lua:3: on_tick is local"},
        {"function on_jion() end", "", "game/test.lua:2: on_jion is not a hook"},
        {"function on_goal() end", "function on_enter() on_goal() end", ""},
        {"function on_enter() on_goal() end", "function on_goal() end", ""},
        {"function on_start() teams.greet() end",
         "local function on_join() end; return {greet = on_join}", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        open_with_module("", cases[i][0], cases[i][1]);
        if (*cases[i][2])
            assert_contains(log_text(), cases[i][2]);
        else
            assert_string_equal(log_text(), "");
    }
}

TEST(a_layer_that_only_a_required_file_mentions_is_not_warned_of) {
    const char *const scene = "walls: [{box: [1, 1, 2, 2], hits: [shot]}]";
    open_with_module(scene, "", "return {}");
    assert_contains(log_text(), "nothing in the scene has the layer \"shot\"");
    open_with_module(scene, "", "return {layer = 'shot'}");
    assert_string_equal(log_text(), "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(a_file_that_does_not_load_is_refused_with_its_line),
        CASE(an_error_reaches_the_log_and_admins_once_and_the_world_runs_on),
        CASE(an_error_names_its_hook_and_the_calls_between),
        CASE(false_unsets_and_common_slips_are_explained),
        CASE(a_key_with_a_nul_is_refused_and_not_cut_short),
        CASE(hooks_that_will_never_be_called_are_warned_of),
        CASE(a_hook_that_is_both_local_and_misspelt_is_warned_of),
        CASE(a_layer_that_nothing_has_is_warned_of_unless_the_rules_mention_it),
        CASE(movers_of_an_unknown_kind_are_none_and_are_warned_of_once),
        CASE(a_check_gives_the_warnings_of_on_start_and_its_error_only_once),
        CASE(a_check_warns_of_a_motor_that_can_turn_nothing),
        CASE(movers_are_not_chosen_by_a_bare_word),
        CASE(unknown_kinds_cannot_flood_the_log),
        CASE(the_warnings_cover_the_files_that_the_rules_require),
        CASE(a_layer_that_only_a_required_file_mentions_is_not_warned_of),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
