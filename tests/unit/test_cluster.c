// Daemons that share a Redis: finding rooms, moving them, and taking them over.
#include "tests/unit/fleet.h"

#define DUEL                                                                                       \
    "size: [30, 30]\ngravity: [0, -9.8]\nmax_players: 2\nmovers: [{count: 20, speed: 5, spin: "    \
    "true}]\n"                                                                                     \
    "player: {max_force: 9}\nmatches: {max: 50, params: {pace: [1, 2.5]}}\n"

static Machine *const first = &fleet.machines[0], *const second = &fleet.machines[1],
                      *const third = &fleet.machines[2];

static void open_duels(uint32_t count, bool paused) {
    open_fleet(count, DUEL, (ServiceConfig){.paused = paused}, 1);
}

static const char *log_of(Machine *machine) {
    return buffer_text(&machine->rig->log);
}

static Peer *newcomer(Machine *machine) {
    return rig_connect(machine->rig);
}

static json_t *rooms_at(Machine *machine) {
    return json_object_get(machine_call(machine, "{op: rooms}"), "rooms");
}

static Traveller *seat(Machine *home, const char *fields) {
    Traveller *traveller = fleet_join(home, fields);
    fleet_await(is_seated(traveller), 2 * SECOND);
    return traveller;
}

static double state_of(const char *room, const char *key) {
    return json_number_at(json_object_get(fleet_call("{op: get, room: %s}", room), "state"), key);
}

// Finding rooms

TEST(any_daemon_says_where_a_room_is) {
    open_duels(2, true);
    const char *const commands[] = {"{op: get}", "{op: state, room: test, key: k, value: 1}",
                                    "{op: join, room: test}", "{op: stats, room: test}"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        json_t *reply = fleet_ask(newcomer(second), "%s", commands[i]);
        assert_refused(reply, "moved", first->server);
        assert_string_equal(json_text_at(reply, "server"), first->server);
        assert_string_equal(json_text_at(reply, "room"), "test");
    }
    assert_refused(fleet_ask(newcomer(second), "{op: get, room: nowhere}"), "not_found", "nowhere");
    machine_call(second, "{op: board, board: wins, room: test}");
    json_t *nodes = json_object_get(machine_call(second, "{op: nodes}"), "nodes");
    assert_int_equal(json_array_size(nodes), 2);
    assert_near(json_number_at(json_array_get(nodes, 0), "rooms"), 1, 0);
    assert_near(json_number_at(json_array_get(rooms_at(second), 0), "node"),
                json_number_at(json_array_get(nodes, 0), "node"), 0);
}

TEST(without_a_cluster_its_ops_say_so) {
    open_paused(DUEL);
    assert_refused(ask(rig->admin, "{op: nodes}"), "bad_request", "--cluster");
    assert_refused(ask(rig->admin, "{op: drain}"), "bad_request", "--cluster");
}

TEST(strangers_fill_matches_across_daemons_and_the_load_is_spread) {
    open_duels(3, false);
    for (uint32_t i = 0; i < 24; i++)
        seat(&fleet.machines[i % 3],
             i % 4 < 2 ? "{scene: test}" : "{scene: test, params: {pace: 2.5}}");
    size_t index;
    json_t *each;
    json_array_foreach (rooms_at(third), index, each)
        assert_near(json_number_at(each, "players"), 2, 0);
    json_array_foreach (json_object_get(machine_call(first, "{op: nodes}"), "nodes"), index, each)
        assert_near(json_number_at(each, "rooms"), 4, 0);
}

TEST(a_rush_at_one_daemon_fills_every_match) {
    open_duels(3, false);
    for (uint32_t i = 0; i < 60; i++)
        fleet_join(second, "{scene: test}");
    list_each (traveller, &fleet.travellers)
        fleet_await(is_seated(*traveller), 2 * SECOND);
    assert_int_equal(json_array_size(rooms_at(first)), 30);
    size_t index;
    json_t *node;
    json_array_foreach (json_object_get(machine_call(first, "{op: nodes}"), "nodes"), index, node)
        assert_between(json_number_at(node, "rooms"), 8, 12);
    fleet_pass(4 * SECOND);
    // Each room has an owner and a listing, and each node a record. No referral is left.
    assert_int_equal(test_redis_do("HLEN jostle:directory"), 2 * 30 + 3);
}

TEST(a_private_match_is_found_only_by_its_code_or_its_seat) {
    open_duels(2, false);
    Session *session = &seat(first, "{scene: test, private: true}")->session;
    assert_ptr_equal(machine_with(session->room), second);
    Peer *stranger = newcomer(first);
    first->rig->transport.is_local = false;
    assert_refused(fleet_ask(stranger, "{op: join, room: %s}", session->room), "not_found",
                   "no room");
    assert_int_equal(json_array_size(json_object_get(fleet_ask(stranger, "{op: rooms}"), "rooms")),
                     1);
    assert_refused(fleet_ask(stranger, "{op: join, code: '%s'}", session->code), "moved",
                   second->server);
    assert_refused(fleet_ask(stranger, "{op: join, resume: '%s'}", session->resume), "moved",
                   second->server);
    assert_refused(fleet_ask(stranger, "{op: join, resume: '%.32s%016d'}", session->resume, 0),
                   "not_found", "");
    for (int i = 0; i < 8; i++)
        assert_refused(fleet_ask(stranger, "{op: join, code: AAAAAA}"), "not_found", "code");
    assert_refused(fleet_ask(stranger, "{op: join, code: '%s'}", session->code), "busy",
                   "wrong codes");
}

TEST(the_limit_of_matches_is_the_whole_clusters) {
    open_fleet(2, "max_players: 1\nmatches: {max: 4}\nplayer: {}", (ServiceConfig){0}, 1);
    for (int i = 0; i < 5; i++)
        seat(first, "{scene: test}");
    Traveller *last = fleet_join(second, "{scene: test}");
    fleet_await(last->session.state == SESSION_ENDED, SECOND);
    assert_contains(last->session.ending, "all 4 matches");
}

TEST(a_user_gets_their_own_seat_back_from_any_daemon) {
    open_duels(2, false);
    Peer *peer = newcomer(first);
    json_t *taken = fleet_ask(peer, "{op: join, scene: test}");
    seat(first, "{scene: test}");
    seat(first, "{scene: test}");
    fleet_pass(4 * SECOND);
    char fields[1024];
    snprintf(fields, sizeof fields, "{scene: test, identity: %s}", json_text_at(taken, "identity"));
    Session *again = &seat(second, fields)->session;
    assert_string_equal(again->room, json_text_at(taken, "room"));
    assert_int_equal(again->player, json_number_at(taken, "player"));
}

TEST(a_room_is_opened_once_on_the_least_loaded_and_stays_closed) {
    open_duels(2, true);
    assert_refused(fleet_ask(first->rig->admin, "{op: open, room: b, scene: test}"), "moved",
                   second->server);
    machine_call(second, "{op: open, room: b, scene: test}");
    assert_refused(fleet_ask(first->rig->admin, "{op: open, room: b, scene: test}"), "bad_request",
                   "already");
    machine_call(first, "{op: close, room: test}");
    rig_kill(first->rig);
    machine_start(first);
    fleet_pass(5 * SECOND);
    assert_int_equal(json_array_size(rooms_at(first)), 1);
    assert_int_equal(test_redis_do("EXISTS jostle:room:test"), 0);
    fleet_call("{op: open, room: test}");
    assert_int_equal(json_array_size(rooms_at(second)), 2);
}

TEST(two_opens_of_one_name_make_one_room) {
    for (uint64_t seed = 1; seed <= 10; seed++) {
        open_fleet(2, DUEL, (ServiceConfig){.paused = true}, seed);
        machine_call(first, "{op: close, room: test}");
        fleet_pass(SECOND);
        Peer *peers[] = {newcomer(first), newcomer(second)};
        for (int i = 0; i < 2; i++)
            peer_ask(peers[i], "{op: open, room: b, scene: test}");
        fleet_pass(SECOND);
        assert_int_equal(json_array_size(peers[0]->replies) + json_array_size(peers[1]->replies),
                         2);
        assert_int_equal(is_ok(json_array_get(peers[0]->replies, 0)) +
                             is_ok(json_array_get(peers[1]->replies, 0)),
                         1);
        assert_non_null(machine_with("b"));
    }
}

TEST(a_prefix_keeps_two_games_apart) {
    open_duels(2, true);
    rig_kill(second->rig);
    second->link.prefix = "other";
    machine_start(second);
    fleet_pass(SECOND);
    machine_call(first, "{op: state, key: k, value: 1}");
    assert_null(json_object_get(json_object_get(machine_call(second, "{op: get}"), "state"), "k"));
}

// Moving

TEST(a_drained_room_goes_on_bit_for_bit) {
    static const char scene[] = DUEL WITH_RULES
        "function on_start(e) if e.reason == 'open' then room.timer{name = 't', every = 0.3} end "
        "end\n"
        "function on_timer() room.impulse{mover = math.random(20), impulse = {0, 9}} end\n";
    static const char *const moves[] = {"{op: join}", "{op: push, force: [9, 0]}",
                                        "{op: push, mover: 3, force: [0, 30], for: 3}",
                                        "{op: step, ticks: 100}"};
    open_fleet(2, scene, (ServiceConfig){.paused = true}, 1);
    open_paused("%s", scene);
    for (size_t i = 0; i < COUNT_OF(moves); i++) {
        machine_call(first, "%s", moves[i]);
        call("%s", moves[i]);
    }
    fleet_call("{op: nodes}");
    assert_true(is_ok(fleet_ask(newcomer(first), "{op: drain}")));
    json_t *farewell = json_array_get(first->rig->admin->snapshots,
                                      json_array_size(first->rig->admin->snapshots) - 1);
    assert_string_equal(json_text_at(farewell, "reason"), "moved");
    assert_string_equal(json_text_at(farewell, "server"), second->server);
    machine_call(second, "{op: step, ticks: 200}");
    run_ticks(200);
    assert_string_equal(json_text_at(machine_call(second, "{op: get}"), "hash"), current_hash());
    assert_contains(service_trouble(first->rig->service), "draining");
    assert_refused(fleet_ask(newcomer(first), "{op: join, scene: test, private: true}"), "moved",
                   second->server);
}

TEST(a_repeat_is_known_at_the_next_daemon) {
    open_duels(2, true);
    Peer *before = newcomer(first), *after = newcomer(second);
    json_t *taken = fleet_ask(before, "{op: join}");
    double id = json_number_at(fleet_ask(before, "{op: spawn, ref: once}"), "id");
    machine_call(first, "{op: drain}");
    assert_true(is_ok(fleet_ask(after, "{op: join, resume: '%s'}", json_text_at(taken, "resume"))));
    assert_near(json_number_at(fleet_ask(after, "{op: spawn, ref: once}"), "id"), id, 0);
    assert_near(json_number_at(machine_call(second, "{op: get}"), "count"), 22, 0);
}

TEST(a_drain_that_has_no_heir_is_refused_and_changes_nothing) {
    open_fleet(1, DUEL WITH_RULES "function on_tick() end", (ServiceConfig){0}, 1);
    assert_refused(fleet_ask(first->rig->admin, "{op: drain}"), "busy", "no other daemon");
    fleet_add("gas", (ServiceConfig){.paused = true});
    assert_refused(fleet_ask(first->rig->admin, "{op: drain}"), "busy", "no other daemon");
    assert_null(service_trouble(first->rig->service));
    assert_refused(fleet_ask(newcomer(second), "{op: join, scene: test}"), "moved", first->server);

    fleet_pass(SECOND);
    rig_kill(first->rig);
    fleet_pass(6 * SECOND);
    assert_refused(fleet_ask(second->rig->admin, "{op: get, room: test}"), "busy", "no daemon");
    fleet_add(DUEL WITH_RULES "function on_tick() end -- mended", (ServiceConfig){0});
    fleet_await(machine_with("test") == third, SECOND);
    assert_contains(log_of(third), "its rules differ");
}

TEST(the_last_daemon_leaves_its_rooms_for_the_next) {
    open_duels(1, false);
    Traveller *traveller = seat(first, "{}");
    uint32_t player = traveller->session.player, epoch = traveller->session.replica.context.epoch;
    service_leave_cluster(first->rig->service);
    fleet_await(!first->rig->service, SECOND);
    machine_start(first);
    fleet_await(is_seated(traveller), SECOND);
    assert_int_equal(traveller->session.player, player);
    assert_int_equal(traveller->session.replica.context.epoch, epoch);
}

TEST(every_built_in_game_plays_on_after_a_move) {
    const char *const games[] = {"boulder", "cells", "football", "hockey", "ledges",
                                 "sofa",    "sumo",  "tanks",    "yard"};
    for (size_t i = 0; i < COUNT_OF(games); i++) {
        open_fleet(2, games[i], (ServiceConfig){0}, 1);
        Traveller *players[] = {seat(first, "{shapes: true}"), seat(second, "{shapes: true}")};
        fleet_pass(SECOND);
        uint32_t mover = players[0]->session.replica.context.mover;
        machine_call(first, "{op: drain}");
        fleet_pass(SECOND / 4);
        assert_true(is_seated(players[0]) && is_seated(players[1]));
        assert_int_equal(players[0]->session.replica.context.mover, mover);
        uint64_t tick = players[0]->session.replica.tick;
        fleet_pass(SECOND);
        assert_true(players[0]->session.replica.tick > tick);
        assert_near(json_number_at(machine_call(second, "{op: stats}"), "rule_errors"), 0, 0);
    }
}

// Failures

TEST(a_killed_daemons_rooms_are_taken_over_within_five_seconds) {
    open_duels(3, false);
    fleet_pass(SECOND);
    Traveller *traveller = seat(first, "{room: test}");
    uint32_t epoch = traveller->session.replica.context.epoch;
    machine_call(first, "{op: state, key: k, value: 6}");
    rig_kill(first->rig);
    fleet_pass(1500 * MILLISECOND);
    assert_refused(fleet_ask(second->rig->admin, "{op: get}"), "busy", "no daemon");
    fleet_await(is_seated(traveller), 3500 * MILLISECOND);
    assert_int_equal(traveller->session.player, 1);
    assert_true(traveller->session.replica.context.epoch > epoch);
    assert_near(state_of("test", "k"), 6, 0);
}

TEST(a_daemon_whose_clock_stood_still_answers_no_change) {
    open_duels(2, false);
    Peer *player = newcomer(first);
    fleet_ask(player, "{op: join}");
    first->stalled_until = fleet.now + 5 * SECOND;
    Micros stopped = first->rig->now;
    fleet_await(machine_with("test") == second, 4500 * MILLISECOND);
    machine_call(second, "{op: state, key: k, value: 2}");
    first->rig->now = stopped;
    peer_ask(first->rig->admin, "{op: state, key: k, value: 1}");
    peer_ask(newcomer(first), "{op: tally, board: wins, user: ghost, add: 1}");
    peer_ask(player, "{op: chat, text: boo}");
    fleet_pass(2 * SECOND);
    list_each (peer, &first->rig->peers)
        assert_refused(json_array_get((*peer)->replies, json_array_size((*peer)->replies) - 1),
                       "busy", "lease");
    assert_near(state_of("test", "k"), 2, 0);
    assert_int_equal(test_redis_do("EXISTS jostle:board:wins"), 0);
    assert_refused(fleet_ask(first->rig->admin, "{op: get}"), "moved", second->server);
}

TEST(without_redis_rooms_tick_and_changes_wait_for_it) {
    open_duels(2, false);
    Traveller *traveller = seat(first, "{room: test}");
    first->link.cut_until = second->link.cut_until = fleet.now + 20 * SECOND;
    fleet_pass(3 * SECOND);
    assert_contains(service_trouble(first->rig->service), "Redis");
    assert_refused(fleet_ask(newcomer(first), "{op: join}"), "busy", "Redis");
    assert_refused(fleet_ask(first->rig->admin, "{op: state, key: k, value: 1}"), "busy", "Redis");
    assert_refused(fleet_ask(second->rig->admin, "{op: get, room: new}"), "busy", "Redis");
    double tick = json_number_at(machine_call(first, "{op: get}"), "tick");
    fleet_pass(19 * SECOND);
    assert_near(json_number_at(machine_call(first, "{op: state, key: k, value: 1}"), "tick"),
                tick + 19 * 60, 5);
    assert_null(service_trouble(first->rig->service));
    assert_int_equal(traveller->session.joins, 1);
}

TEST(a_room_that_is_packed_as_redis_goes_away_moves_once_it_is_back) {
    open_duels(2, false);
    Peer *changer = newcomer(first), *drainer = newcomer(first);
    fleet_ask(changer, "{op: join}");
    fleet_ask(drainer, "{op: join}");
    fleet_pass(SECOND / 2);
    // Longer than a call is waited for, and shorter than the lease.
    first->link.cut_until = fleet.now + 2300 * MILLISECOND;
    peer_ask(changer, "{op: tally, board: wins, user: ann, add: 1}");
    peer_ask(drainer, "{op: drain}");
    fleet_await(json_array_size(drainer->replies) == 2, 10 * SECOND);
    assert_true(is_ok(json_array_get(drainer->replies, 1)));
    assert_true(is_ok(json_array_get(changer->replies, 1)));
    assert_ptr_equal(machine_with("test"), second);
    assert_contains(log_of(second), "moved here");
}

TEST(when_redis_loses_everything_the_daemons_put_their_rooms_back) {
    open_duels(2, false);
    for (int i = 0; i < 4; i++)
        seat(first, "{scene: test}");
    machine_call(first, "{op: state, key: k, value: 6}");
    test_redis_do("FLUSHALL");
    fleet_pass(5 * SECOND);
    assert_int_equal(json_array_size(rooms_at(second)), 2);
    rig_kill(first->rig);
    assert_near(state_of("test", "k"), 6, 0);
    list_each (traveller, &fleet.travellers)
        fleet_await(is_seated(*traveller), 3 * SECOND);
}

TEST(a_room_that_cannot_be_read_is_left_as_it_is) {
    const char *const damages[] = {"SETRANGE jostle:room:test 0 z",
                                   "APPEND jostle:room:test \x01\x7fshort"};
    for (size_t i = 0; i < COUNT_OF(damages); i++) {
        open_duels(2, true);
        machine_call(first, "{op: state, key: k, value: 6}");
        rig_kill(first->rig);
        test_redis_do(damages[i]);
        fleet_pass(6 * SECOND);
        assert_contains(log_of(second), "cannot be read here");
        long long length = test_redis_do("STRLEN jostle:room:test");
        assert_refused(fleet_ask(second->rig->admin, "{op: get}"), "busy", "no daemon");
        fleet_pass(2 * SECOND);
        assert_true(length > 0 && length == test_redis_do("STRLEN jostle:room:test"));
        machine_call(second, "{op: close, room: test}");
        assert_int_equal(test_redis_do("EXISTS jostle:room:test"), 0);
    }
}

TEST(every_daemon_takes_the_same_room_for_the_first) {
    open_duels(1, true);
    fleet_add("gas", (ServiceConfig){.paused = true});
    assert_string_equal(json_text_at(fleet_ask(second->rig->admin, "{op: get}"), "room"), "test");
}

TEST(a_standing_room_that_one_daemon_cannot_build_goes_to_another) {
    open_fleet(0, NULL, (ServiceConfig){0}, 1);
    fleet_add(DUEL, (ServiceConfig){.memory_limit = 1});
    fleet_pass(SECOND);
    assert_contains(log_of(first), "left for another daemon");
    fleet_add(DUEL, (ServiceConfig){0});
    assert_ptr_equal(machine_with("test"), second);
}

TEST(daemons_that_drain_into_each_other_keep_their_rooms_running) {
    open_duels(2, false);
    for (int i = 0; i < 4; i++)
        seat(first, "{scene: test}");
    fleet_pass(SECOND);
    Peer *peers[] = {newcomer(first), newcomer(second)};
    for (int i = 0; i < 2; i++)
        peer_ask(peers[i], "{op: drain}");
    fleet_pass(3 * SECOND);
    assert_int_equal(json_array_size(peers[0]->replies) + json_array_size(peers[1]->replies), 2);
    list_each (traveller, &fleet.travellers)
        assert_true(is_seated(*traveller));
}

TEST(a_change_that_redis_may_have_taken_is_in_doubt_and_a_read_waits_for_nothing) {
    open_duels(2, false);
    Peer *changer = newcomer(first), *reader = newcomer(first);
    fleet_pass(SECOND);
    peer_ask(changer, "{op: state, key: k, value: 1}");
    first->link.longest = 50 * MILLISECOND;
    const Buffer *sent = &first->link.arguments;
    fleet_await(sent->count && memmem(sent->items, sent->count, "\"state\"", 7), SECOND);
    first->link.cut_until = fleet.now + 6 * SECOND;
    assert_refused(fleet_ask(reader, "{op: board, board: wins}"), "busy", "Redis");
    assert_int_equal(json_array_size(changer->replies), 0);
    fleet_pass(5 * SECOND);
    assert_refused(json_array_get(changer->replies, 0), "in_doubt", "may or may not");
}

// Users

TEST(a_ban_and_a_profile_reach_a_room_on_another_daemon) {
    open_fleet(
        2,
        DUEL WITH_RULES
        "function on_start(e)\n"
        "  if e.reason == 'recover' then room.state{key = 'kept', value = room.profile(1).rank} "
        "end\n"
        "end\n"
        "function on_message(e) room.state{key = 'rank', value = room.profile(e.player).rank} end",
        (ServiceConfig){0}, 1);
    Traveller *traveller = seat(first, "{room: test}");
    machine_call(second, "{op: profile, user: %s, key: rank, value: 7}", traveller->session.user);
    fleet_pass(SECOND / 2);
    traveller_send(traveller, "{op: say, data: 1}");
    fleet_await(state_of("test", "rank") == 7, SECOND);
    machine_call(first, "{op: drain}");
    assert_near(state_of("test", "kept"), 7, 0);
    fleet_await(is_seated(traveller), SECOND);
    machine_call(first, "{op: ban, user: %s}", traveller->session.user);
    fleet_await(traveller->session.state == SESSION_ENDED, SECOND);
}

TEST(daemons_that_differ_say_so_once) {
    open_duels(2, true);
    fleet_add(DUEL "seed: 2", (ServiceConfig){.password = "other"});
    fleet_pass(20 * SECOND);
    const char *warning = strstr(log_of(first), "7002 has another password");
    assert_true(warning && !strstr(warning + 1, "7002 has another password"));
    assert_contains(log_of(first), "7002 has another version of test");
    assert_null(strstr(log_of(first), "7001"));
    assert_null(strstr(log_of(first), "token"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FLEET_CASE(any_daemon_says_where_a_room_is),
        FLEET_CASE(without_a_cluster_its_ops_say_so),
        FLEET_CASE(strangers_fill_matches_across_daemons_and_the_load_is_spread),
        FLEET_CASE(a_rush_at_one_daemon_fills_every_match),
        FLEET_CASE(a_private_match_is_found_only_by_its_code_or_its_seat),
        FLEET_CASE(the_limit_of_matches_is_the_whole_clusters),
        FLEET_CASE(a_user_gets_their_own_seat_back_from_any_daemon),
        FLEET_CASE(a_room_is_opened_once_on_the_least_loaded_and_stays_closed),
        FLEET_CASE(two_opens_of_one_name_make_one_room),
        FLEET_CASE(a_prefix_keeps_two_games_apart),
        FLEET_CASE(a_drained_room_goes_on_bit_for_bit),
        FLEET_CASE(a_repeat_is_known_at_the_next_daemon),
        FLEET_CASE(a_drain_that_has_no_heir_is_refused_and_changes_nothing),
        FLEET_CASE(the_last_daemon_leaves_its_rooms_for_the_next),
        FLEET_CASE(every_built_in_game_plays_on_after_a_move),
        FLEET_CASE(a_killed_daemons_rooms_are_taken_over_within_five_seconds),
        FLEET_CASE(a_daemon_whose_clock_stood_still_answers_no_change),
        FLEET_CASE(without_redis_rooms_tick_and_changes_wait_for_it),
        FLEET_CASE(a_room_that_is_packed_as_redis_goes_away_moves_once_it_is_back),
        FLEET_CASE(when_redis_loses_everything_the_daemons_put_their_rooms_back),
        FLEET_CASE(a_room_that_cannot_be_read_is_left_as_it_is),
        FLEET_CASE(every_daemon_takes_the_same_room_for_the_first),
        FLEET_CASE(a_standing_room_that_one_daemon_cannot_build_goes_to_another),
        FLEET_CASE(daemons_that_drain_into_each_other_keep_their_rooms_running),
        FLEET_CASE(a_change_that_redis_may_have_taken_is_in_doubt_and_a_read_waits_for_nothing),
        FLEET_CASE(a_ban_and_a_profile_reach_a_room_on_another_daemon),
        FLEET_CASE(daemons_that_differ_say_so_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
