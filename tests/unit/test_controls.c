// Vehicles, walkers, buttons, moves, inputs for a later tick, and queries that look back.
#include "tests/unit/support.h"

#define CAR "name: m, at: [100, 100], shape: {box: [4, 2]}, mass: 100, max_force: 800, "
#define WALKER                                                                                     \
    "name: m, shape: {box: [1, 2]}, mass: 70, max_force: 3000, "                                   \
    "control: {type: walker, speed: 6, jump: 2}, "
#define KICKER                                                                                     \
    "actions: [kick, dash], player: {name: m, at: [10, 10], mass: 2, moves: {"                     \
    "kick: {type: kick, impulse: 6, reach: 0.5, cooldown: 1}, dash: {type: dash, impulse: 8}}}, "

static Peer *seat(void) {
    Peer *peer = rig_connect(rig);
    call_as(peer, "{op: join, rate: 1}");
    return peer;
}

static void assert_state(const char *key, const char *yaml) {
    json_t *wanted = yaml_value(yaml);
    Buffer got = {0}, text = {0};
    json_t *value = json_object_get(json_object_get(call("{op: get}"), "state"), key);
    json_write(&got, value ? value : json_null());
    json_write(&text, wanted);
    assert_string_equal(buffer_text(&got), buffer_text(&text));
    list_free(&got);
    list_free(&text);
    json_decref(wanted);
}

TEST(a_car_levels_off_against_drag_and_coasts) {
    open_paused("{size: [3000, 200], drag: 0.5, player: {" CAR
                "control: {type: vehicle, grip: 1}}}");
    call_as(seat(), "{op: push, force: [0, 5000], for: 30}");
    run_for(30);
    assert_vec(see("m").velocity, 0.05, 40, 0);
    run_for(5);
    assert_vec(see("m").velocity, 0.05, 20, 0);
}

TEST(a_car_goes_where_it_points_and_a_spaceship_does_not) {
    for (int grip = 0; grip <= 5; grip += 5) {
        open_paused("{size: [400, 400], player: {" CAR
                    "velocity: [10, 0], control: {type: vehicle, turn: 1, grip: %d}}}",
                    grip);
        call_as(seat(), "{op: push, force: [800, 0], for: 2}");
        run_for(2);
        Seen car = see("m");
        assert_near(remainder(car.angle, 2 * PI), -2, 0.05);
        assert_near(atan2(car.velocity.y, car.velocity.x), grip ? car.angle : 0, 0.02);
        assert_near(car.speed, 10, 0.05);
    }
}

TEST(a_car_turns_no_tighter_than_its_radius_and_not_at_rest) {
    open_paused("{size: [400, 400], player: {" CAR
                "control: {type: vehicle, grip: 5, turning_radius: 8}}}");
    call_as(seat(), "{op: push, force: [-800, 0], for: 9}");
    run_for(1);
    assert_near(see("m").angle, 0, 0);
    call("{op: set, mover: m, velocity: [4, 0]}");
    run_for(2);
    assert_near(see("m").speed / see("m").omega, 8, 0.01);
}

TEST(a_walker_runs_upright_and_stops) {
    open_paused("{gravity: [0, -9.8], player: {" WALKER "at: [10, 1]}}");
    call_as(seat(), "{op: push, force: [3000, 0], for: 2}");
    run_for(2);
    assert_vec(see("m").velocity, 0.01, 6, 0);
    assert_near(see("m").angle, 0, 0);
    run_for(1);
    assert_near(see("m").speed, 0, 0.01);
}

TEST(a_walker_jumps_its_height_from_any_support_and_never_flies) {
    const char *const supports[] = {
        "walls: [{points: [[0, 5], [20, 5]]}]",
        "walls: [{points: [[0, 5], [20, 5]], one_way: [0, 1]}]",
        "movers: [{at: [10, 4.5], shape: {box: [8, 1]}, fixed: true}]",
    };
    for (size_t i = 0; i < COUNT_OF(supports); i++) {
        open_paused("{gravity: [0, -9.8], %s, player: {" WALKER "at: [10, 6]}}", supports[i]);
        Peer *player = seat();
        run_for(0.5);
        call_as(player, "{op: push, force: [0, 3000], for: 5}");
        double top = 0;
        for (int tick = 0; tick < 200; tick++, run_ticks(1))
            top = fmax(top, see("m").at.y);
        assert_near(top, 8, 0.03);
    }
}

TEST(a_walker_rides_a_platform_and_holds_on_a_slope) {
    open_paused("{gravity: [0, -9.8], player: {" WALKER
                "at: [20, 11.5]}, movers: [{at: [20, 10], shape: {box: [8, 1]}, fixed: true, "
                "velocity: [2, 0]}]}");
    seat();
    run_for(10);
    assert_vec(see("m").at, 0.1, 40, 11.5);

    open_paused("{gravity: [0, -9.8], player: {" WALKER
                "at: [20, 11.3]}, walls: [{points: [[0, 0], [40, 20]]}]}");
    seat();
    run_for(1);
    Vec start = see("m").at;
    run_for(5);
    assert_same_vec(see("m").at, start, 0.01);
}

TEST(only_the_owners_push_is_a_stick) {
    open_paused("{size: [400, 400], player: {" CAR "control: {type: vehicle}}}");
    Peer *player = seat();
    assert_refused(ask(player, "{op: pull, to: [1, 1]}"), "forbidden", "control");
    assert_refused(ask(player, "{op: push, force: [1, 0], torque: 1}"), "forbidden", "control");
    call("{op: push, mover: m, force: [0, 100], for: 1}");
    run_for(1);
    assert_vec(see("m").velocity, 1e-6, 0, 1);
}

TEST(a_bad_control_or_move_is_refused_and_changes_nothing) {
    open_paused("{actions: [kick], movers: [{name: m}]}");
    const char *const cases[][2] = {
        {"control: {type: walker}", "max_force"},
        {"max_force: 9, control: {speed: 1}", "needs a type"},
        {"max_force: 9, control: {type: walker, grip: 1}", "grip"},
        {"moves: {kick: {type: kick}}", "impulse"},
        {"moves: {kick: {type: dash, impulse: 1, reach: 1}}", "reach"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_refused(ask(rig->admin, "{op: set, mover: m, mass: 5, %s}", cases[i][0]),
                       "bad_request", cases[i][1]);
        assert_near(see("m").mass, 1, 0);
    }
}

TEST(a_press_shorter_than_a_tick_reaches_the_rules) {
    open_paused("actions: [kick]\nplayer: {}" WITH_RULES
                "function on_input(e) if e.pressed[1] then room.state{key = 'p', value = "
                "e.pressed} end end\n"
                "function on_message(e) room.state{key = 'said', value = e.data} end\n"
                "function on_tick() room.state{key = 'aim', value = room.input(1).aim} end");
    Peer *player = seat();
    call_as(player, "{op: input, buttons: [kick]}");
    call_as(player, "{op: input, buttons: [], aim: [3, 9000]}");
    run_ticks(1);
    assert_state("p", "[kick]");
    assert_state("aim", "[3, 60]");
    assert_refused(ask(player, "{op: input, buttons: [jump]}"), "bad_request", "jump");

    call("{op: state, key: p, value: null}");
    call_as(player, "{op: say, data: kick}");
    assert_state("p", "[kick]");
    assert_state("said", "null");
}

TEST(rules_without_on_input_hear_a_press_as_a_say) {
    open_paused("actions: [kick]\nplayer: {}" WITH_RULES
                "function on_message(e) room.state{key = e.data, value = (room.value(e.data) or 0) "
                "+ 1} end");
    Peer *player = seat();
    call_as(player, "{op: input, buttons: [kick]}");
    call_as(player, "{op: input, buttons: [kick], aim: [1, 1]}");
    call_as(player, "{op: input}");
    assert_state("kick", "1");
}

TEST(buttons_lapse_when_their_player_goes_quiet) {
    open_live("actions: [kick]\nplayer: {}" WITH_RULES
              "function on_input(e) room.state{key = 'down', value = #e.buttons} end");
    call_as(seat(), "{op: input, buttons: [kick]}");
    assert_state("down", "1");
    rig_pass(rig, 3 * SECOND);
    assert_state("down", "0");
}

static void tap(Peer *player, const char *action) {
    call_as(player, "{op: input, buttons: [%s]}", action);
    call_as(player, "{op: input}");
}

TEST(a_kick_reaches_so_far_and_acts_once_in_its_cooldown) {
    open_paused("{" KICKER
                "movers: [{name: near, at: [10, 11.2], mass: 2}, {name: far, at: [11.8, 10]}]}");
    Peer *player = seat();
    tap(player, "kick");
    tap(player, "kick");
    assert_vec(see("near").velocity, 1e-9, 0, 3);
    assert_near(see("far").speed + see("m").speed, 0, 0);
    for (int ticks = 59; ticks > 0; ticks -= 58) {
        call("{op: set, mover: near, at: [10, 11.2], velocity: [0, 0]}");
        run_ticks(ticks);
        tap(player, "kick");
        assert_near(see("near").speed, ticks == 1 ? 3 : 0, 1e-9);
    }
}

TEST(a_dash_follows_the_push_and_a_flood_gets_one_a_tick) {
    open_paused("{" KICKER "}");
    Peer *player = seat();
    tap(player, "dash");
    assert_near(see("m").speed, 0, 0);
    call_as(player, "{op: push, force: [0, -1e-6]}");
    for (int i = 0; i < 9; i++)
        tap(player, "dash");
    assert_vec(see("m").velocity, 1e-9, 0, -4);
}

TEST(a_vehicle_dashes_along_its_thrust) {
    open_paused("{actions: [dash], player: {name: m, mass: 2, angle: 0.5, max_force: 9, control: "
                "{type: vehicle}, moves: {dash: {type: dash, impulse: 8}}}}");
    Peer *player = seat();
    call_as(player, "{op: push, force: [9, 0]}");
    tap(player, "dash");
    assert_near(see("m").speed, 0, 0);
    call_as(player, "{op: push, force: [9, -1]}");
    tap(player, "dash");
    assert_vec(see("m").velocity, 1e-9, -4 * cos(0.5), -4 * sin(0.5));
}

TEST(a_move_and_its_cooldown_outlast_a_crash_and_a_restart) {
    FakeDisk *disk = fake_disk_create();
    open_with("{" KICKER "movers: [{name: near, at: [10, 11.2], mass: 2, damping: 99}]}",
              (ServiceConfig){.paused = true, .disk = &disk->disk});
    Peer *player = rig_connect(rig);
    const char *secret = json_text_at(call_as(player, "{op: join}"), "resume");
    tap(player, "kick");
    for (int is_clean = 0; is_clean < 2; is_clean++) {
        rig_pass(rig, 2 * SECOND);
        assert_true(!is_clean || service_stop(rig->service));
        rig_kill(rig);
        assert_true(rig_start(rig, &(Error){0}));
        call_as(player, "{op: join, resume: '%s'}", secret);
        tap(player, "kick");
        assert_vec(see("near").velocity, 1e-9, 0, 3);
    }
    close_rig(NULL);
    fake_disk_destroy(disk);
}

TEST(an_input_waits_for_its_tick_but_no_more_than_half_a_second) {
    const int ticks[][2] = {{0, 0}, {10, 10}, {30, 30}, {1000000, 30}};
    for (size_t i = 0; i < COUNT_OF(ticks); i++) {
        open_paused("{player: {name: m}}");
        call_as(seat(), "{op: push, force: [60, 0], for: 9, tick: %d}", ticks[i][0]);
        run_ticks(40);
        assert_near(see("m").velocity.x, 40 - ticks[i][1], 1e-6);
    }
}

TEST(past_the_most_inputs_that_may_wait_the_oldest_takes_effect) {
    open_paused("{player: {name: m}}");
    Peer *player = seat();
    for (int i = 1; i <= 256 + 9; i++)
        call_as(player, "{op: push, force: [%d, 0], for: 9, tick: 20}", i);
    run_ticks(1);
    assert_vec(force_on("m", "push"), 1e-6, 9, 0);
    call_as(player, "{op: leave}");
    run_ticks(30);
    assert_near(json_number_at(call("{op: get}"), "count"), 0, 0);
}

TEST(a_query_looks_back_as_far_as_the_scene_allows) {
    open_paused("{rewind: 0.5, movers: [{at: [10, 30], velocity: [12, 0]}]}");
    run_for(2);
    const char *const query = "{op: query, ray: [[31.1, 10], [31.1, 50]], tick: %g}";
    assert_true(json_is_null(json_object_get(call(query, 120.0), "hit")));
    assert_vec(json_to_vec(json_object_get(json_object_get(call(query, 105.5), "hit"), "at")),
               0.001, 31.1, 29.5);
    assert_refused(ask(rig->admin, query, 89.0), "bad_request", "rewind");
    assert_refused(ask(rig->admin, query, 121.0), "bad_request", "yet to come");
}

TEST(what_a_player_claims_to_have_seen_is_held_to_the_window) {
    open_paused("rewind: 0.5\nactions: [fire]\nplayer: {}" WITH_RULES
                "function on_input(e) room.query{box = {0, 0, 9, 9}, tick = e.seen}\n"
                "room.state{key = 'seen', value = e.seen} end");
    run_for(2);
    Peer *player = seat();
    call_as(player, "{op: input, buttons: [fire], seen: 3}");
    assert_state("seen", "90");
    call_as(player, "{op: input, seen: 1e9}");
    assert_state("seen", "120");
}

// A binary input, from a peer that has no session.
static void send_input(Peer *peer, Input input) {
    Buffer body = {0};
    input.has_buttons = true;
    input_write(&input, &body);
    peer_ask_bytes(peer, body.items, body.count);
    list_free(&body);
}

#define COUNTS_PRESSES(work)                                                                       \
    "actions: [a]\nplayer: {}" WITH_RULES                                                          \
    "function on_input(e) room.query{circle = {1, 1, 1}, tick = e.seen}\n"                         \
    "if not e.pressed[1] then return end\nfor _ = 1, " work " do end\n"                            \
    "room.state{key = 'p' .. e.player, value = (room.value('p' .. e.player) or 0) + 1} end"

TEST(one_players_waiting_presses_leave_the_budget_for_anothers) {
    open_paused(COUNTS_PRESSES("3e6"));
    Peer *hasty = seat(), *other = seat();
    for (uint32_t serial = 1; serial <= 12; serial++)
        send_input(hasty, (Input){.serial = serial, .buttons = serial % 2, .tick = 9});
    assert_state("p1", "2");
    send_input(other, (Input){.serial = 1, .buttons = 1, .tick = 9});
    run_ticks(10);
    assert_state("p1", "6");
    assert_state("p2", "1");
}

TEST(the_time_that_a_waiting_press_takes_is_its_players) {
    open_paused(COUNTS_PRESSES("1"));
    Peer *player = seat();
    for (uint32_t serial = 1; serial <= 8; serial++)
        send_input(player, (Input){.serial = serial, .buttons = serial % 2, .tick = 1});
    run_ticks(1);
    rig->reading_takes = 10 * MILLISECOND;
    run_ticks(1);
    rig->reading_takes = 0;
    call_as(player, "{op: get}");
    assert_null(peer_ask(player, "{op: get}"));
    assert_state("p1", "4");
}

TEST(presses_that_are_held_back_all_arrive) {
    open_paused(COUNTS_PRESSES("1"));
    Peer *player = seat();
    while (peer_ask(player, "{op: hello}"))
        ;
    for (uint32_t serial = 1; serial <= 90; serial++)
        send_input(player, (Input){.serial = serial, .buttons = serial / 3 % 2});
    rig_pass(rig, SECOND / 2);
    assert_state("p1", "15");
}

TEST(a_button_that_is_held_through_a_stall_is_pressed_once) {
    open_live(COUNTS_PRESSES("1"));
    Peer *player = seat();
    for (uint32_t serial = 1; serial <= 4; serial++) {
        send_input(player, (Input){.serial = (serial + 1) / 2, .buttons = 1});
        rig_pass(rig, 3 * SECOND / 2);
    }
    assert_state("p1", "1");
    assert_null(strstr(buffer_text(&rig->log), "rewind"));
}

static void hold_a_button_through(bool is_crash) {
    FakeDisk *disk = fake_disk_create();
    open_with(COUNTS_PRESSES("1"), (ServiceConfig){.disk = &disk->disk});
    Peer *player = rig_connect(rig);
    const char *secret = json_text_at(call_as(player, "{op: join}"), "resume");
    send_input(player, (Input){.serial = 1, .buttons = 1});
    rig_pass(rig, SECOND / 2);
    if (is_crash) {
        rig_kill(rig);
        assert_true(rig_start(rig, &(Error){0}));
    } else {
        service_disconnect(rig->service, player->connection);
        player = rig_connect(rig);
    }
    call_as(player, "{op: join, resume: '%s'}", secret);
    for (uint32_t serial = 1; serial <= 3; serial++) {
        send_input(player, (Input){.serial = serial, .buttons = serial % 2});
        rig_pass(rig, SECOND / 10);
        assert_state("p1", serial < 3 ? "1" : "2");
    }
    close_rig(NULL);
    fake_disk_destroy(disk);
}

TEST(so_is_one_that_is_held_through_a_crash_or_a_broken_link) {
    hold_a_button_through(true);
    hold_a_button_through(false);
}

TEST(no_input_overtakes_one_that_waits_for_the_same_tick) {
    const char *const endings[] = {"{op: push, force: [0, 0], tick: 5}",
                                   "{op: push, force: [0, 0]}"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        open_paused("{player: {}}");
        Peer *player = seat();
        call_as(player, "{op: push, force: [5, 0], tick: 5}");
        run_ticks(5);
        call_as(player, "%s", endings[i]);
        run_ticks(1);
        assert_int_equal(json_array_size(json_object_get(call("{op: pushes}"), "pushes")), 0);
    }
}

TEST(release_ends_the_forces_that_wait) {
    const char *const cases[][2] = {{"", "no"}, {"mover: m", "no"}, {"mover: other", ""}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        open_paused("{movers: [{name: other, at: [3, 3]}], player: {name: m}}");
        call_as(seat(), "{op: push, force: [5, 0], for: 9, tick: 10}");
        call("{op: release, %s}", cases[i][0]);
        run_ticks(20);
        assert_int_equal(see("m").speed == 0, *cases[i][1] != 0);
    }
}

#define SHOOTS_UP                                                                                  \
    "rewind: 0.5\nactions: [fire]" WITH_RULES                                                      \
    "function on_input(e) if e.aim then room.state{key = 'hit', value = room.query{ray = {{20, "   \
    "10}, {20, 50}}, tick = e.seen}.hit.mover} end end"

TEST(a_target_cannot_dodge_by_claiming_the_shooters_moment) {
    open_paused("player: [{at: [8, 30], velocity: [12, 0], damping: 0}, {at: [5, 5]}]\n" SHOOTS_UP);
    Peer *target = seat(), *shooter = seat();
    run_ticks(72);
    send_input(target, (Input){.serial = 1,
                               .buttons = 1,
                               .seen = 60,
                               .ahead = 72,
                               .predicted = {.count = 1, .ids = {1}}});
    send_input(shooter, (Input){.serial = 1, .buttons = 1, .seen = 60, .has_aim = true});
    assert_state("hit", "1");
}

TEST(only_a_mover_within_reach_counts_as_drawn_ahead) {
    for (int is_near = 0; is_near < 2; is_near++) {
        open_paused("movers: [{at: [8, 20], radius: 2, velocity: [12, 0]}, {at: [8, 30], velocity: "
                    "[12, 0]}]\n"
                    "player: {at: [%d, 15]}\n" SHOOTS_UP,
                    is_near ? 26 : 95);
        Peer *shooter = seat();
        run_ticks(84);
        send_input(shooter, (Input){.serial = 1,
                                    .buttons = 1,
                                    .seen = 60,
                                    .has_aim = true,
                                    .ahead = 84,
                                    .predicted = {.count = 1, .ids = {1}}});
        assert_state("hit", is_near ? "2" : "1");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(a_car_levels_off_against_drag_and_coasts),
        CASE(a_car_goes_where_it_points_and_a_spaceship_does_not),
        CASE(a_car_turns_no_tighter_than_its_radius_and_not_at_rest),
        CASE(a_walker_runs_upright_and_stops),
        CASE(a_walker_jumps_its_height_from_any_support_and_never_flies),
        CASE(a_walker_rides_a_platform_and_holds_on_a_slope),
        CASE(only_the_owners_push_is_a_stick),
        CASE(a_bad_control_or_move_is_refused_and_changes_nothing),
        CASE(a_press_shorter_than_a_tick_reaches_the_rules),
        CASE(rules_without_on_input_hear_a_press_as_a_say),
        CASE(buttons_lapse_when_their_player_goes_quiet),
        CASE(a_kick_reaches_so_far_and_acts_once_in_its_cooldown),
        CASE(a_dash_follows_the_push_and_a_flood_gets_one_a_tick),
        CASE(a_vehicle_dashes_along_its_thrust),
        CASE(a_move_and_its_cooldown_outlast_a_crash_and_a_restart),
        CASE(an_input_waits_for_its_tick_but_no_more_than_half_a_second),
        CASE(past_the_most_inputs_that_may_wait_the_oldest_takes_effect),
        CASE(a_query_looks_back_as_far_as_the_scene_allows),
        CASE(what_a_player_claims_to_have_seen_is_held_to_the_window),
        CASE(one_players_waiting_presses_leave_the_budget_for_anothers),
        CASE(the_time_that_a_waiting_press_takes_is_its_players),
        CASE(presses_that_are_held_back_all_arrive),
        CASE(a_button_that_is_held_through_a_stall_is_pressed_once),
        CASE(so_is_one_that_is_held_through_a_crash_or_a_broken_link),
        CASE(no_input_overtakes_one_that_waits_for_the_same_tick),
        CASE(release_ends_the_forces_that_wait),
        CASE(a_target_cannot_dodge_by_claiming_the_shooters_moment),
        CASE(only_a_mover_within_reach_counts_as_drawn_ahead),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
