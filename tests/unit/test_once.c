// Commands run once, and do what they say.
#include "tests/unit/support.h"

static size_t push_count(void) {
    return json_array_size(json_object_get(call("{op: pushes}"), "pushes"));
}

TEST(commands_in_flight_run_once_however_many_and_whatever_is_lost) {
    for (uint64_t seed = 1; seed <= 6; seed++) {
        open_paused("{}");
        rig->random.state = seed;
        Peer *peer = rig_connect(rig);
        peer->has_session = true;
        peer->is_deaf = true;
        peer->loss = seed % 2 ? 0 : 0.2;
        json_t *spawn = yaml_value("{op: spawn}");
        for (int i = 0; i < 256; i++)
            assert_true(session_request(&peer->session, spawn, rig->now));
        json_decref(spawn);
        rig_pass(rig, 3500 * MILLISECOND);
        peer->is_deaf = false;
        rig_pass(rig, 60 * SECOND);
        assert_int_equal(json_array_size(peer->replies), 256);
        assert_near(statistic("movers"), 256, 0);
    }
}

TEST(a_long_step_is_remembered_however_many_changes_pass_it) {
    open_paused("{}");
    rig->reading_takes = 20;
    const char *step = "{op: step, ticks: 20000, ref: long}";
    Peer *peer = rig_connect(rig);
    assert_null(peer_ask(peer, step));
    for (int i = 0; i < 200; i++)
        peer_ask(peer, "{op: state, key: k, value: 1}");
    peer_ask(peer, step);
    rig_pass(rig, 10 * SECOND);
    peer_ask(peer, "{op: state, key: k, value: 1}");
    peer_ask(peer, step);
    rig_pass(rig, 10 * SECOND);
    assert_near(json_number_at(call("{op: get}"), "tick"), 20000, 0);
}

TEST(a_step_that_is_cut_short_says_how_far_it_got) {
    open_paused("{}");
    rig->reading_takes = 20;
    Peer *first = rig_connect(rig), *second = rig_connect(rig);
    peer_ask(first, "{op: step, ticks: 1000000}");
    peer_ask(second, "{op: step}");
    double tick = json_number_at(call("{op: resume}"), "tick");
    rig_pass(rig, 10 * MILLISECOND);
    json_t *reply = json_array_get(first->replies, 0);
    assert_true(json_is_true(json_object_get(reply, "ok")) && tick > 0);
    assert_string_equal(json_text_at(reply, "interrupted"), "resumed");
    assert_near(json_number_at(reply, "ticks"), tick, 0);
    assert_refused(json_array_get(second->replies, 0), "busy", "before this step began");
}

TEST(a_force_on_your_own_mover_ends_when_it_stops_being_yours) {
    open_live("{player: {}, movers: [{name: spare}]}");
    Peer *binary = rig_connect(rig), *json = rig_connect(rig);
    peer_join(binary, "{}");
    session_hold(&binary->session, HOLD_PUSH, 0, &(Vec){1, 0});
    rig_pass(rig, 100 * MILLISECOND);
    call_as(json, "{op: join}");
    call_as(json, "{op: pull, to: [1, 1]}");
    assert_int_equal(push_count(), 2);
    call("{op: set, mover: 2, owner: null}");
    call("{op: set, mover: 3, owner: null}");
    assert_int_equal(push_count(), 0);
    call_as(json, "{op: pull, to: null}");

    // An input that is still held moves on to the next mover that is theirs.
    call("{op: set, mover: spare, owner: 1}");
    rig_pass(rig, SECOND / 2);
    assert_int_equal(push_count(), 1);
    session_hold(&binary->session, HOLD_PUSH, 0, NULL);
    rig_pass(rig, 10 * MILLISECOND);
    assert_int_equal(push_count(), 0);
}

TEST(ids_of_geometry_are_not_used_again) {
    open_paused("walls: [{box: [1, 1, 2, 2]}]");
    call("{op: spawn, zone: {box: [1, 1, 2, 2]}}");
    call("{op: reset}");
    assert_refused(ask(rig->admin, "{op: remove, wall: 1}"), "not_found", "");
    call("{op: remove, wall: 3}");
}

TEST(a_kind_cannot_give_a_mover_to_nobody) {
    open_paused("{kinds: {theirs: {owner: 7}}, movers: [{name: a}]}");
    assert_refused(ask(rig->admin, "{op: spawn, kind: theirs}"), "not_found", "no player 7");
    assert_refused(ask(rig->admin, "{op: set, mover: a, kind: theirs}"), "not_found",
                   "no player 7");
    call("{op: spawn, kind: theirs, owner: null}");
}

TEST(a_silent_connection_keeps_its_password) {
    for (int is_websocket = 0; is_websocket < 2; is_websocket++) {
        open_with("{}", (ServiceConfig){.paused = true, .token = "t", .password = "sesame"});
        rig->transport.reports_disconnects = is_websocket;
        Peer *peer = rig_connect(rig);
        call_as(peer, "{op: get, password: sesame}");
        rig->now += (is_websocket ? 100 : 10) * (3600 * SECOND);
        rig_pass(rig, SECOND);
        call_as(peer, "{op: get}");
    }
}

TEST(a_command_that_cannot_be_parsed_is_refused_by_its_ref) {
    const char *const bodies[] = {"{\"op\":\"say\",\"data\":\"a\\u0000b\",\"ref\":\"r\"}",
                                  "{\"op\":\"say\",\"data\":10000000000000000000,\"ref\":\"r\"}",
                                  "{\"op\":\"say\",\"op\":\"get\",\"ref\":\"r\"}"};
    open_paused("{}");
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        json_t *reply = peer_ask_bytes(rig->admin, bodies[i], strlen(bodies[i]));
        assert_refused(reply, "bad_request", "not valid JSON");
        assert_string_equal(json_text_at(reply, "ref"), "r");
    }
}

TEST(a_paused_room_gives_the_forces_on_movers_that_have_had_no_tick) {
    open_paused("{gravity: [0, -9.8], edges: open, walls: [{points: [[0, 1], [9, 1]]}],\n"
                " movers: [{name: crate, at: [5, 1.5], mass: 2, bounce: 0}, {name: gone, at: [50, "
                "0], velocity: [0, -900]}]}");
    for (int round = 0; round < 2; round++) {
        char *hash = strdup(current_hash());
        Vec before = force_on("crate", "contact");
        assert_vec(force_on("crate", "gravity"), 1e-5, 0, -2 * G);
        assert_true(before.y > G);
        force_on("gone", "gravity");
        assert_string_equal(current_hash(), hash);
        free(hash);
        run_ticks(1);
        assert_same_vec(force_on("crate", "contact"), before, 0);
        call("{op: reset}");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(commands_in_flight_run_once_however_many_and_whatever_is_lost),
        CASE(a_long_step_is_remembered_however_many_changes_pass_it),
        CASE(a_step_that_is_cut_short_says_how_far_it_got),
        CASE(a_force_on_your_own_mover_ends_when_it_stops_being_yours),
        CASE(ids_of_geometry_are_not_used_again),
        CASE(a_kind_cannot_give_a_mover_to_nobody),
        CASE(a_silent_connection_keeps_its_password),
        CASE(a_command_that_cannot_be_parsed_is_refused_by_its_ref),
        CASE(a_paused_room_gives_the_forces_on_movers_that_have_had_no_tick),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
