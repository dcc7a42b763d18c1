// The daemon's clock, rights, errors and limits, on a fake clock.
#include "tests/unit/support.h"

#define CART "{movers: [{name: cart, at: [10, 30], mass: 100}], player: {at: [50, 10]}}"

static double tick(void) {
    return json_number_at(call("{op: hello}"), "tick");
}

TEST(ticks_do_not_drift) {
    const int rates[] = {10, 60, 144, 999};
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        open_live("{rate: %d}", rates[i]);
        rig_pass(rig, 100 * SECOND);
        assert_near(tick(), 100 * rates[i], 0);
    }
}

TEST(a_short_stall_is_made_good_and_a_long_one_is_given_up_aloud) {
    open_live(CART);
    rig->now += 200 * MILLISECOND;
    rig_pass(rig, 800 * MILLISECOND);
    assert_near(tick(), 60, 0);
    assert_null(strstr(buffer_text(&rig->log), "overloaded"));

    rig->now += 10 * SECOND;
    rig_pass(rig, SECOND);
    assert_near(tick(), 60 + 15 + 60, 1);
    assert_contains(buffer_text(&rig->log), "overloaded");
    rig_pass(rig, 2 * SECOND);
    assert_contains(buffer_text(&rig->log), "recovered");
    assert_near(statistic("dropped_ticks"), 585, 1);
}

TEST(a_room_that_is_paused_is_overloaded_no_longer) {
    open_live(CART);
    rig->now += SECOND;
    rig_pass(rig, SECOND / 2);
    assert_near(statistic("overloaded_rooms"), 1, 0);
    call("{op: pause}");
    rig_pass(rig, 3 * SECOND);
    assert_near(statistic("overloaded_rooms"), 0, 0);
}

TEST(a_held_force_lapses_in_silence_and_a_timed_one_does_not) {
    open_live(CART);
    call_as(rig_connect(rig), "{op: push, mover: cart, force: [100, 0]}");
    call_as(rig_connect(rig), "{op: push, mover: cart, force: [0, 100], for: 3}");
    rig_pass(rig, 5 * SECOND);
    assert_vec(see("cart").velocity, 0.02, 1, 3);
}

TEST(any_message_keeps_a_force_alive_and_a_paused_room_lapses_none) {
    open_live(CART);
    call("{op: push, mover: cart, force: [100, 0]}");
    for (int i = 0; i < 6; i++) {
        rig_pass(rig, SECOND / 2);
        tick();
    }
    call("{op: pause}");
    rig_pass(rig, 10 * SECOND);
    run_for(1);
    assert_vec(see("cart").velocity, 1e-6, 4, 0);
}

TEST(pushes_of_one_client_replace_and_those_of_two_add) {
    open_paused(CART);
    call("{op: push, mover: cart, force: [900, 0]}");
    call("{op: push, mover: cart, force: [10, 0]}");
    call_as(rig_connect(rig), "{op: push, mover: cart, force: [0, 900], as: ada}");
    call_as(rig_connect(rig), "{op: push, mover: cart, force: [0, 20], as: ada}");
    run_ticks(1);
    assert_vec(force_on("cart", "push"), 1e-4, 10, 20);
    call("{op: release, mover: cart}");
    run_ticks(1);
    assert_vec(force_on("cart", "push"), 0, 0, 0);
}

TEST(a_bad_command_is_explained_and_changes_nothing) {
    static const char *const cases[][3] = {
        {"{op: psh}", "bad_request", "did you mean \"push\""},
        {"{mover: cart}", "bad_request", "op"},
        {"{op: push, mover: cart}", "bad_request", "needs \"force\""},
        {"{op: push, mover: cart, forse: [1, 0]}", "bad_request", "did you mean \"force\""},
        {"{op: push, mover: cart, force: [2e9, 0]}", "bad_request", "force: expected"},
        {"{op: push, mover: cart, force: [1, 0], for: 3601}", "bad_request", "3600"},
        {"{op: push, mover: cort, force: [1, 0]}", "not_found", "cort"},
        {"{op: set, mover: cart, mass: 5, radius: 0}", "bad_request", "radius"},
        {"{op: set, gravity: [0, -9], drag: -1}", "bad_request", "drag"},
        {"{op: spawn, name: cart}", "bad_request", "already"},
        {"{op: spawn, count: 250000}", "full", "250000"},
        {"{op: spawn, count: 20000}", "full", "20000"},
        {"{op: remove, wall: door}", "not_found", "door"},
        {"{op: step, ticks: 1000001}", "bad_request", "1000000"},
        {"{op: get, room: attic}", "not_found", "attic"},
    };
    open_paused(CART);
    char before[32];
    snprintf(before, sizeof before, "%s", current_hash());
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_refused(ask(rig->admin, "%s", cases[i][0]), cases[i][1], cases[i][2]);
        assert_string_equal(current_hash(), before);
    }
    assert_near(json_number_at(call("{op: spawn}"), "id"), 2, 0);
}

TEST(bytes_that_are_no_command_are_refused) {
    static const char *const bodies[] = {"",
                                         "{",
                                         "[]",
                                         "\xff\xfe",
                                         "{\"op\":\"get\",\"op\":\"get\"}",
                                         "{\"op\":\"get\",\"after\":1e999}",
                                         "{\"op\":\"\\u0000\"}"};
    open_paused(CART);
    for (size_t i = 0; i < COUNT_OF(bodies); i++)
        assert_refused(peer_ask_bytes(rig->admin, bodies[i], strlen(bodies[i])), "bad_request", "");
    char *huge = memory_zeroed(MAX_COMMAND_BYTES + 1, 1);
    assert_refused(peer_ask_bytes(rig->admin, huge, MAX_COMMAND_BYTES + 1), "too_large", "65536");
    free(huge);
}

TEST(every_admin_op_needs_the_token_once_one_is_chosen) {
    open_with(CART, (ServiceConfig){.token = "sesame"});
    static const char *const commands[] = {"op: spawn",
                                           "op: remove, mover: cart",
                                           "op: set, drag: 1",
                                           "op: impulse, mover: 1, impulse: [1, 0]",
                                           "op: release",
                                           "op: tell, data: 1",
                                           "op: state, key: a, value: 1",
                                           "op: pause",
                                           "op: step",
                                           "op: resume",
                                           "op: reset",
                                           "op: open, room: gas",
                                           "op: close, room: gas",
                                           "op: evict, player: 1",
                                           "op: push, mover: 1, force: [1, 0]"};
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        assert_refused(ask(rig->admin, "{%s}", commands[i]), "forbidden", "token");
    assert_refused(ask(rig->admin, "{op: pause, token: sesam}"), "forbidden", "wrong");
    call("{op: pause, token: sesame}");
    assert_int_equal(see("cart").id, 1);
}

TEST(away_from_loopback_nobody_is_an_admin_unasked) {
    open_live(CART);
    rig->transport.is_local = false;
    assert_refused(ask(rig->admin, "{op: pause}"), "forbidden", "admin");
    call("{op: pause, token: '%s'}", service_token(rig->service));
}

TEST(ids_are_never_used_twice_and_a_reset_keeps_players_and_ticks) {
    open_paused(CART);
    Peer *player = rig_connect(rig);
    call_as(player, "{op: join}");
    call("{op: impulse, mover: cart, impulse: [100, 0]}");
    run_ticks(30);
    assert_near(json_number_at(call("{op: reset}"), "tick"), 30, 0);
    assert_int_equal(see("cart").id, 3);
    assert_vec(see("cart").at, 0, 10, 30);
    call_as(player, "{op: push, force: [1, 0]}");
    run_ticks(1);
    assert_vec(force_on("4", "push"), 1e-6, 1, 0);
}

TEST(a_resent_request_runs_once) {
    open_paused(CART);
    call("{op: spawn}");
    rig->admin->last_request--;
    assert_near(json_number_at(call("{op: spawn}"), "id"), 2, 0);
    assert_near(json_number_at(call("{op: spawn}"), "id"), 3, 0);
}

TEST(a_long_step_lets_others_be_served) {
    open_paused(CART);
    rig->reading_takes = 10;
    Peer *stepper = rig_connect(rig);
    assert_null(peer_ask(stepper, "{op: step, ticks: 20000}"));
    assert_true(tick() < 20000);
    rig_pass(rig, SECOND);
    assert_near(json_number_at(json_array_get(stepper->replies, 0), "tick"), 20000, 0);
}

TEST(get_pages_through_every_mover_in_order) {
    open_paused("{size: [200, 200], movers: [{count: 1700}]}");
    call("{op: remove, mover: 501}");
    uint32_t count;
    const Seen *all = see_all(&count);
    assert_int_equal(count, 1699);
    for (uint32_t i = 0; i < count; i++)
        assert_int_equal(all[i].id, i + 1 + (i >= 500));
}

TEST(json_snapshots_run_a_second_ahead_of_acks_and_then_wait) {
    open_live("{movers: [{velocity: [1, 0]}]}");
    Peer *peer = rig_connect(rig);
    call_as(peer, "{op: join, rate: 20}");
    rig_pass(rig, 3 * SECOND);
    char ack[32];
    snprintf(ack, sizeof ack, "{op: ack, n: %zu}", json_array_size(peer->snapshots));
    assert_in_range(json_array_size(peer->snapshots), 20, 21);
    json_array_clear(peer->snapshots);
    assert_null(peer_ask(peer, ack));
    rig_pass(rig, 100 * MILLISECOND);
    assert_between(json_number_at(json_array_get(peer->snapshots, 0), "tick"), 177, 186);
}

TEST(a_json_snapshot_of_a_huge_room_holds_the_nearest_and_says_so) {
    open_paused("{size: [400, 400], movers: [{count: 20000}]}");
    Peer *peer = rig_connect(rig);
    call_as(peer, "{op: join}");
    rig_pass(rig, 100 * MILLISECOND);
    json_t *snapshot = json_array_get(peer->snapshots, 0),
           *movers = json_object_get(snapshot, "movers");
    assert_true(json_is_true(json_object_get(snapshot, "partial")));
    assert_true(json_written_size(snapshot) < MAX_MESSAGE_BYTES && json_array_size(movers) > 2000);
    assert_vec(json_to_vec(json_object_get(json_array_get(movers, 0), "at")), 5, 200, 200);
}

TEST(names_cannot_forge_log_lines_or_fill_the_log) {
    open_live(CART);
    for (int i = 0; i < 500; i++)
        call_as(rig_connect(rig), "{op: join, role: spectator, name: \"a\\nwarn \\e[2J\"}");
    assert_contains(buffer_text(&rig->log), "a?warn ?[2J");
    assert_null(strstr(buffer_text(&rig->log), "\nwarn"));
    assert_true(rig->log.count < 5000);
}

TEST(a_guesser_keeps_nobody_out_who_has_a_long_secret) {
    open_with(CART, (ServiceConfig){.token = "twenty-four bytes or more", .password = "short"});
    for (int i = 0; i < 30; i++)
        ask(rig_connect(rig), "{op: hello, token: wrong}");
    assert_refused(ask(rig_connect(rig), "{op: hello, token: wrong}"), "busy", "wrong guesses");
    call_as(rig_connect(rig), "{op: pause, token: twenty-four bytes or more}");
    call_as(rig_connect(rig), "{op: join, password: short}");
}

TEST(a_wrong_resume_secret_learns_no_names) {
    open_with(CART, (ServiceConfig){.password = "short"});
    const char *const probes[] = {"room: none", "view: {follow: none, radius: 1}",
                                  "view: {follow: cart, radius: 1}"};
    for (size_t i = 0; i < COUNT_OF(probes); i++)
        assert_refused(ask(rig_connect(rig), "{op: join, resume: x, %s}", probes[i]), "not_found",
                       "no seat");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(ticks_do_not_drift),
        CASE(a_short_stall_is_made_good_and_a_long_one_is_given_up_aloud),
        CASE(a_room_that_is_paused_is_overloaded_no_longer),
        CASE(a_held_force_lapses_in_silence_and_a_timed_one_does_not),
        CASE(any_message_keeps_a_force_alive_and_a_paused_room_lapses_none),
        CASE(pushes_of_one_client_replace_and_those_of_two_add),
        CASE(a_bad_command_is_explained_and_changes_nothing),
        CASE(bytes_that_are_no_command_are_refused),
        CASE(every_admin_op_needs_the_token_once_one_is_chosen),
        CASE(away_from_loopback_nobody_is_an_admin_unasked),
        CASE(ids_are_never_used_twice_and_a_reset_keeps_players_and_ticks),
        CASE(a_resent_request_runs_once),
        CASE(a_long_step_lets_others_be_served),
        CASE(get_pages_through_every_mover_in_order),
        CASE(json_snapshots_run_a_second_ahead_of_acks_and_then_wait),
        CASE(a_json_snapshot_of_a_huge_room_holds_the_nearest_and_says_so),
        CASE(names_cannot_forge_log_lines_or_fill_the_log),
        CASE(a_guesser_keeps_nobody_out_who_has_a_long_secret),
        CASE(a_wrong_resume_secret_learns_no_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
