// Seats, ownership and rooms.
#include "tests/unit/support.h"

#define PITCH                                                                                      \
    "{max_players: 2, grace: 20, player: [{at: [10, 10]}, {at: [90, 10]}], "                       \
    "movers: [{name: ball, at: [50, 30]}, {name: puck, at: [50, 50], shared: false}]}"

static Peer *joined(const char *fields, json_t **reply) {
    Peer *peer = rig_connect(rig);
    json_t *answer = call_as(peer, "{op: join, %s}", fields);
    peer_ask(peer, "{op: ack, n: 0}");
    if (reply)
        *reply = answer;
    return peer;
}

TEST(seats_are_limited_and_the_lowest_free_one_is_given) {
    open_live(PITCH);
    json_t *reply;
    Peer *first = joined("name: ada", NULL);
    joined("name: bob", NULL);
    assert_refused(ask(rig_connect(rig), "{op: join}"), "full", "spectator");
    joined("role: spectator", &reply);
    assert_null(json_object_get(reply, "mover"));
    assert_near(json_number_at(call("{op: players, role: player}"), "count"), 2, 0);
    call_as(first, "{op: leave}");
    assert_refused(ask(rig->admin, "{op: get, mover: 3}"), "not_found", "");
    joined("name: cy", &reply);
    assert_near(json_number_at(reply, "seat"), 0, 0);
    assert_near(see("5").at.x, 10, 0);
}

TEST(a_player_obeys_owner_and_shared_even_as_an_admin) {
    open_paused(PITCH);
    Peer *ada = joined("name: ada", NULL), *bob = joined("name: bob", NULL);
    call_as(ada, "{op: push, mover: ball, force: [1, 0]}");
    assert_refused(ask(ada, "{op: push, mover: puck, force: [1, 0]}"), "forbidden", "not shared");
    assert_refused(ask(ada, "{op: pull, mover: 4, to: [1, 0]}"), "forbidden",
                   "belongs to player 2");
    assert_refused(ask(joined("role: spectator", NULL), "{op: push, mover: ball, force: [1, 0]}"),
                   "forbidden", "spectator");
    call("{op: set, mover: ball, owner: 2}");
    call_as(bob, "{op: push, mover: ball, force: [0, 2]}");
    run_ticks(1);
    assert_vec(force_on("ball", "push"), 1e-6, 0, 2);
}

TEST(a_resume_takes_the_seat_its_refs_and_its_events_from_an_open_connection) {
    open_live(PITCH);
    json_t *first, *second;
    Peer *old = joined("name: ada", &first), *new = rig_connect(rig);
    call_as(old, "{op: spawn, at: [5, 5], ref: once}");
    call("{op: tell, data: missed}");
    second = call_as(new, "{op: join, resume: '%s'}", json_text_at(first, "resume"));
    assert_true(json_equal(json_object_get(first, "mover"), json_object_get(second, "mover")));
    call_as(new, "{op: spawn, at: [5, 5], ref: once}");
    rig_pass(rig, SECOND / 10);
    assert_near(statistic("movers"), 4, 0);
    assert_string_equal(
        json_text_at(json_array_get(old->snapshots, json_array_size(old->snapshots) - 1), "reason"),
        "replaced");
    assert_string_equal(
        json_text_at(
            json_array_get(json_object_get(json_array_get(new->snapshots, 0), "events"), 1),
            "data"),
        "missed");
    assert_refused(ask(old, "{op: say, data: 1}"), "forbidden", "needs a seat");
}

TEST(a_reply_that_was_put_off_follows_its_player_to_a_new_connection) {
    open_paused(PITCH);
    json_t *reply;
    Peer *old = joined("name: ada", &reply), *new = rig_connect(rig);
    rig->reading_takes = 100;
    assert_null(peer_ask(old, "{op: step, ticks: 300, ref: long}"));
    service_disconnect(rig->service, old->connection);
    rig_pass(rig, SECOND);
    call_as(new, "{op: join, resume: '%s'}", json_text_at(reply, "resume"));
    assert_near(json_number_at(call_as(new, "{op: step, ticks: 300, ref: long}"), "tick"), 300, 0);
}

TEST(a_silent_player_goes_after_the_grace_and_sooner_if_it_never_acked) {
    open_live(PITCH);
    json_t *reply;
    joined("name: ada", &reply);
    call_as(rig_connect(rig), "{op: join}");
    const int seconds[] = {4, 2, 13, 2}, left[] = {2, 1, 1, 0};
    for (size_t i = 0; i < COUNT_OF(left); i++) {
        rig_pass(rig, seconds[i] * SECOND);
        assert_near(statistic("players"), left[i], 0);
    }
    assert_refused(ask(rig_connect(rig), "{op: join, resume: '%s'}", json_text_at(reply, "resume")),
                   "not_found", "afresh");
}

TEST(a_late_joiner_gets_the_state_and_an_evicted_one_stays_out) {
    open_live(PITCH);
    call("{op: state, key: score, value: [1, 0]}");
    call("{op: state, key: gone, value: 1}");
    call("{op: state, key: gone, value: null}");
    Peer *peer = rig_connect(rig);
    peer_join(peer, "{name: ada}");
    rig_pass(rig, SECOND);
    assert_string_equal(buffer_text(&peer->session.replica.state), "{\"score\":[1,0]}");
    call("{op: evict, player: ada}");
    rig_pass(rig, 5 * SECOND);
    assert_int_equal(peer->session.state, SESSION_ENDED);
    assert_near(statistic("players"), 0, 0);
}

TEST(the_password_guards_all_but_hello_and_a_secret_stands_in_for_it) {
    open_with(PITCH, (ServiceConfig){.token = "t", .password = "p"});
    json_t *reply;
    call("{op: hello}");
    assert_refused(ask(rig->admin, "{op: rooms}"), "forbidden", "needs a password");
    assert_refused(ask(rig->admin, "{op: join, password: q}"), "forbidden", "is wrong");
    call("{op: rooms, token: t}");
    joined("password: p", &reply);
    Peer *again = rig_connect(rig);
    call_as(again, "{op: join, resume: '%s'}", json_text_at(reply, "resume"));
    call_as(again, "{op: get}");
}

TEST(rooms_run_at_their_own_rates_and_only_from_known_scenes) {
    open_live("{rate: 25}");
    call("{op: open, room: other, scene: hockey}");
    assert_refused(ask(rig->admin, "{op: open, room: x, scene: server/scenes/gas.yaml}"),
                   "not_found", "built-in");
    assert_refused(ask(rig->admin, "{op: open, room: other, scene: gas}"), "bad_request",
                   "already");
    Peer *peer = rig_connect(rig);
    peer_join(peer, "{room: other}");
    rig_pass(rig, 2 * SECOND);
    assert_near(json_number_at(call("{op: hello}"), "tick"), 50, 0);
    assert_near(json_number_at(call("{op: close, room: other}"), "tick"), 120, 1);
    rig_pass(rig, SECOND);
    assert_string_equal(peer->session.ending, "the room was closed");
}

// The sandbox reads the clock as it runs, and each reading takes time on this rig.
TEST(an_overloaded_room_slows_down_and_starves_no_other) {
    open_live("seed: 1" WITH_RULES "function on_tick() for _ = 1, 200000 do end end");
    call("{op: open, room: light, scene: cradle}");
    rig->reading_takes = 10;
    rig_pass(rig, 10 * SECOND);
    assert_between(json_number_at(call("{op: hello}"), "tick"), 200, 400);
    assert_near(json_number_at(call("{op: hello, room: light}"), "tick"), 600, 5);
    assert_contains(buffer_text(&rig->log), "test: overloaded");
    assert_null(strstr(rig->log.items, "light: overloaded"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(seats_are_limited_and_the_lowest_free_one_is_given),
        CASE(a_player_obeys_owner_and_shared_even_as_an_admin),
        CASE(a_resume_takes_the_seat_its_refs_and_its_events_from_an_open_connection),
        CASE(a_reply_that_was_put_off_follows_its_player_to_a_new_connection),
        CASE(a_silent_player_goes_after_the_grace_and_sooner_if_it_never_acked),
        CASE(a_late_joiner_gets_the_state_and_an_evicted_one_stays_out),
        CASE(the_password_guards_all_but_hello_and_a_secret_stands_in_for_it),
        CASE(rooms_run_at_their_own_rates_and_only_from_known_scenes),
        CASE(an_overloaded_room_slows_down_and_starves_no_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
