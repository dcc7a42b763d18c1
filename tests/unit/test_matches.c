// Quick join, private rooms, admission, levels, and matches that close.
#include "tests/unit/support.h"

#define GAME                                                                                       \
    "max_players: 4\ngrace: 20\nplayer: {}\nmovers: [{count: 3}]\n"                                \
    "matches: {max: 8, linger: 2, params: {mode: [duel, teams], size: [1, 2]}}"

static FakeDisk *disk;

static int close_all(void **state) {
    close_rig(state);
    if (disk)
        fake_disk_destroy(disk);
    disk = NULL;
    return 0;
}

// With a token of its own, so that a peer is no admin.
static void open_public(const char *scene) {
    open_with(scene, (ServiceConfig){.token = "t", .disk = disk ? &disk->disk : NULL});
}

static json_t *join(const char *fields) {
    Peer *peer = rig_connect(rig);
    json_t *reply = ask(peer, "{op: join, %s}", fields);
    peer_ask(peer, "{op: ack, n: 0}");
    return reply;
}

static Peer *last_peer(void) {
    return rig->peers.items[rig->peers.count - 1];
}

static const char *room_of(json_t *reply) {
    assert_true(*json_text_at(reply, "room"));
    return json_text_at(reply, "room");
}

static json_t *all_rooms(void) {
    return json_object_get(call("{op: rooms, token: t}"), "rooms");
}

static const char *text_of(const json_t *value) {
    static Buffer text;
    text.count = 0;
    json_write(&text, value);
    return buffer_text(&text);
}

// Joins, and leaves or closes at random, while the rooms' turns cross with the letters.
static void rush(const char *scene, uint64_t seed, int count, int seats) {
    open_public(scene);
    rig_use_threads(rig, 2, 5 * MILLISECOND, seed);
    Random random = {seed};
    for (int i = 0; i < count; i++) {
        peer_ask(rig_connect(rig), "{op: join, scene: test, rate: 1}");
        rig_pass(rig, random_below(&random, 3) ? 0 : MILLISECOND);
    }
    rig_pass(rig, SECOND);
    json_t *taken = json_object();
    for (int i = 1; i <= count; i++) {
        json_t *reply = json_array_get(rig->peers.items[i]->replies, 0);
        char seat[100];
        snprintf(seat, sizeof seat, "%s %g", room_of(reply), json_number_at(reply, "seat"));
        assert_null(json_object_get(taken, seat));
        json_object_set_new(taken, seat, json_true());
    }
    json_decref(taken);
    int unfilled = 0;
    size_t index;
    json_t *rooms = all_rooms(), *room;
    json_array_foreach (rooms, index, room)
        unfilled += json_number_at(room, "players") != seats;
    assert_int_equal(json_array_size(rooms), (count + seats - 1) / seats);
    assert_int_equal(unfilled, count % seats != 0);
}

TEST(a_rush_fills_rooms_exactly) {
    for (uint64_t seed = 1; seed <= 20; seed++)
        rush("{max_players: 4, player: {}, matches: {}}", seed, 37 + (int)seed, 4);
}

TEST(a_join_that_finds_its_room_locked_goes_on_to_another) {
    for (uint64_t seed = 1; seed <= 10; seed++)
        rush("max_players: 10\nmatches: {}" WITH_RULES
             "function on_join() if room.players().count == 3 then room.lock() end end",
             seed, 30 + (int)seed, 3);
    open_public("matches: {}" WITH_RULES "function on_start() room.lock() end");
    assert_refused(join("scene: test"), "forbidden", "locked");
    assert_int_equal(json_array_size(all_rooms()), 2);
}

TEST(params_part_the_matches_and_only_listed_ones_pass) {
    open_public(GAME WITH_RULES "function on_start() room.state{key = 'is', value = "
                                "{room.name, room.params.mode or false}} end");
    const char *duel = room_of(join("scene: test, params: {mode: duel, size: 2}"));
    assert_string_equal(room_of(join("scene: test, params: {size: 2.0, mode: duel}")), duel);
    assert_string_not_equal(room_of(join("scene: test, params: {mode: duel}")), duel);
    assert_string_equal(room_of(join("scene: test, params: {}")), "test");
    const char *told = text_of(json_object_get(call("{op: get, room: %s}", duel), "state"));
    assert_contains(told, duel);
    assert_contains(told, ",\"duel\"]");
    assert_refused(join("scene: test, params: {mode: solo}"), "bad_request",
                   "[\"duel\",\"teams\"]");
    assert_refused(join("scene: test, params: {map: 1}"), "bad_request", "no \"map\"");
    assert_refused(join("params: {mode: duel}"), "bad_request", "go with");
    assert_refused(join("scene: test, room: test"), "bad_request", "not both");
    assert_refused(join("scene: sumo"), "not_found", "not started with");
    assert_int_equal(json_array_size(all_rooms()), 3);
}

TEST(a_private_room_is_like_none_to_a_stranger) {
    open_public(GAME);
    json_t *seat = join("scene: test, private: true");
    Peer *host = last_peer(), *stranger = rig_connect(rig);
    const char *room = room_of(seat);
    for (Op op = 0; op < OP_COUNT; op++) {
        if (op == OP_ACK)
            continue;
        char hidden[ERROR_MESSAGE_BYTES], name[sizeof(Name)];
        snprintf(hidden, sizeof hidden, "%s",
                 text_of(ask(stranger, "{op: %s, room: %s}", op_table[op].name, room)));
        // The same name, but for its last letter.
        snprintf(name, sizeof name, "%.*sa", (int)strlen(room) - 1, room);
        if (strstr(hidden, room))
            strstr(hidden, room)[strlen(room) - 1] = 'a';
        assert_string_equal(text_of(ask(stranger, "{op: %s, room: %s}", op_table[op].name, name)),
                            hidden);
        assert_contains(hidden, "\"ok\":false");
    }
    Buffer metrics = {0};
    service_write_metrics(rig->service, &metrics);
    assert_null(strstr(buffer_text(&metrics), room));
    list_free(&metrics);
    assert_null(strstr(text_of(call_as(stranger, "{op: rooms}")), room));
    assert_null(strstr(text_of(call_as(stranger, "{op: stats}")), room));
    assert_null(strstr(buffer_text(&rig->log), json_text_at(seat, "code")));
    assert_contains(text_of(call_as(host, "{op: rooms}")), room);
    assert_string_equal(room_of(call_as(stranger, "{op: join, resume: '%s', scene: test, code: X}",
                                        json_text_at(seat, "resume"))),
                        room);
}

TEST(a_private_room_is_never_the_first) {
    open_public(GAME);
    join("scene: test, private: true");
    call("{op: open, room: lobby, scene: test, token: t}");
    call("{op: close, room: test, token: t}");
    assert_string_equal(room_of(join("name: Ann")), "lobby");
}

TEST(wrong_codes_are_throttled_for_the_guesser_alone) {
    open_public(GAME);
    char code[16];
    snprintf(code, sizeof code, "%s", json_text_at(join("scene: test, private: true"), "code"));
    int tried = 0;
    for (int i = 0; i < 200; i++) {
        Peer *guesser = rig_connect(rig);
        guesser->source = 7;
        tried += *json_text_at(ask(guesser, "{op: join, code: AAAAAA}"), "error") == 'n';
    }
    assert_int_equal(tried, 50);
    assert_refused(ask(last_peer(), "{op: join, code: '%s'}", code), "busy", "wrong codes");
    for (char *letter = code; *letter; letter++)
        *letter |= 0x20;
    call_as(rig_connect(rig), "{op: join, code: '%s'}", code);
}

TEST(a_match_closes_after_its_grace_and_its_linger) {
    open_public(GAME);
    const char *room = room_of(join("scene: test, private: true"));
    service_disconnect(rig->service, last_peer()->connection);
    Peer *watcher = rig_connect(rig);
    call_as(watcher, "{op: join, role: spectator, room: %s, token: t, rate: 1}", room);
    for (int second = 0; second < 23; second++) {
        assert_int_equal(json_array_size(all_rooms()), 2);
        peer_ask(watcher, "{op: ack, n: 0}");
        rig_pass(rig, SECOND);
    }
    assert_int_equal(json_array_size(all_rooms()), 1);
    assert_contains(text_of(watcher->snapshots), "{\"type\":\"closed\",\"reason\":\"closed\"}");
}

TEST(at_the_limit_the_longest_empty_closes_and_no_client_takes_all) {
    open_public(GAME);
    json_t *first = NULL;
    Peer *restless = rig_connect(rig);
    for (int i = 0; i < 9; i++) {
        json_t *reply = call_as(restless, "{op: join, scene: test, private: true}");
        first = first ? first : reply;
        call_as(restless, "{op: leave}");
        rig_pass(rig, 100 * MILLISECOND);
    }
    assert_int_equal(json_array_size(all_rooms()), 9);
    assert_null(strstr(text_of(all_rooms()), room_of(first)));

    int opened = 0;
    for (int i = 0; i < 20; i++) {
        Peer *hog = rig_connect(rig);
        hog->source = 7;
        opened += *json_text_at(ask(hog, "{op: join, scene: test, private: true}"), "code") != 0;
    }
    assert_int_equal(opened, 6);
    room_of(join("scene: test, private: true"));
    room_of(join("scene: test, private: true"));
    assert_refused(join("scene: test, private: true"), "full", "all 8 matches");
}

TEST(a_seed_decides_the_world_and_the_rules_numbers) {
    open_public(GAME WITH_RULES
                "function on_start() room.state{key = 'dice', value = math.random(1e9)} end");
    const char *match = room_of(join("scene: test, private: true"));
    double seed = json_number_at(json_array_get(all_rooms(), 1), "seed");
    assert_null(strstr(text_of(call("{op: rooms}")), "seed"));
    call("{op: open, room: twin, scene: test, seed: %.0f, token: t}", seed);
    call("{op: reset, room: test, seed: %.0f, token: t}", seed);
    json_t *wanted = call("{op: get, room: %s}", "twin");
    for (int i = 0; i < 2; i++) {
        json_t *got = call("{op: get, room: %s, token: t}", i ? match : "test");
        assert_true(json_equal(json_object_get(got, "state"), json_object_get(wanted, "state")));
        assert_true(json_equal(
            json_object_get(json_array_get(json_object_get(got, "movers"), 2), "at"),
            json_object_get(json_array_get(json_object_get(wanted, "movers"), 2), "at")));
    }
    assert_refused(ask(rig->admin, "{op: reset, seed: 1.5, token: t}"), "bad_request", "whole");
}

TEST(the_rules_admit_and_choose_seats_and_teams) {
    open_public(
        GAME WITH_RULES
        "function on_admit(join)\n"
        "  if join.data == 'crash' then error('the password is swordfish') end\n"
        "  if join.data == 'loop' then while true do end end\n"
        "  if join.data == 'no' then return false, 'Not ' .. join.name .. '.' end\n"
        "  return true, join.data\n"
        "end\n"
        "function on_join(join) room.state{key = 'data', value = join.data, to = 'rules'} end");
    assert_refused(join("data: no, name: ada"), "forbidden", "Not ada.");
    json_t *reply = join("data: {seat: 3, team: red}");
    Peer *first = last_peer();
    assert_near(json_number_at(reply, "seat"), 3, 0);
    assert_string_equal(json_text_at(reply, "team"), "red");
    const char *const bad[] = {"crash", "{seat: 3}", "{seat: 4}", "{team: rules}", "{tem: a}", "7"};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        reply = ask(rig_connect(rig), "{op: join, data: %s}", bad[i]);
        assert_string_equal(json_text_at(reply, "message"),
                            "the room's rules could not decide whether to let you in");
        assert_string_equal(json_text_at(reply, "error"), "forbidden");
    }
    assert_int_equal((size_t)statistic("rule_errors"), COUNT_OF(bad));
    assert_near(json_number_at(join("data: {team: whisper}"), "player"), 2, 0);
    assert_contains(text_of(call("{op: get, token: t}")), "\"data\":{\"team\":\"whisper\"}");
    call("{op: team, player: 2, team: blue, token: t}");
    rig_pass(rig, 100 * MILLISECOND);
    assert_null(strstr(text_of(first->snapshots), "\"data\""));
    assert_contains(text_of(first->snapshots), "\"event\":\"team\",\"player\":2");
    assert_refused(join("data: loop"), "forbidden", "could not decide");
}

TEST(a_lock_keeps_out_only_new_players) {
    open_public(GAME);
    json_t *seat = join("name: ada");
    call("{op: lock, token: t}");
    assert_refused(join("name: bob"), "forbidden", "locked");
    room_of(join("role: spectator"));
    call_as(rig_connect(rig), "{op: join, resume: '%s'}", json_text_at(seat, "resume"));
    assert_string_not_equal(room_of(join("scene: test")), "test");
    call("{op: unlock, token: t}");
    room_of(join("name: bob"));
}

TEST(a_match_and_its_code_outlive_a_crash_and_a_closed_one_leaves_nothing) {
    disk = fake_disk_create();
    open_public(GAME);
    json_t *seat = join("scene: test, private: true, params: {mode: duel}");
    const char *room = room_of(seat);
    call("{op: team, room: %s, player: 1, team: red, token: t}", room);
    call("{op: state, room: %s, key: plan, value: 7, to: red, token: t}", room);
    call("{op: lock, room: %s, token: t}", room);
    json_t *before = call("{op: get, room: %s, token: t}", room);
    for (int restarts = 0; restarts < 2; restarts++) {
        rig_kill(rig);
        assert_true(rig_start(rig, &(Error){0}));
        assert_refused(ask(rig_connect(rig), "{op: join, code: '%s'}", json_text_at(seat, "code")),
                       "forbidden", "locked");
        json_t *back =
            call_as(rig_connect(rig), "{op: join, resume: '%s'}", json_text_at(seat, "resume"));
        assert_contains(text_of(back), "\"params\":{\"mode\":\"duel\"}");
        assert_string_equal(json_text_at(back, "user"), json_text_at(seat, "user"));
        assert_string_equal(text_of(json_object_get(call_as(last_peer(), "{op: get}"), "state")),
                            "{\"plan\":7}");
        assert_string_equal(json_text_at(call_as(last_peer(), "{op: get}"), "hash"),
                            json_text_at(before, "hash"));
    }
    call_as(last_peer(), "{op: leave}");
    rig_pass(rig, 125 * SECOND);
    list_each (name, &disk->names) {
        const Buffer *bytes = fake_disk_file(disk, name->path);
        assert_null(memmem(bytes->items, bytes->count, room, strlen(room)));
    }
}

#define CLOSING(name) cmocka_unit_test_teardown(name, close_all)

TEST(sitting_down_in_empty_matches_counts_as_opening_them) {
    open_public(GAME);
    Peer *restless = rig_connect(rig);
    const char *codes[8];
    for (int i = 0; i < 8; i++) {
        codes[i] =
            json_text_at(call_as(restless, "{op: join, scene: test, private: true}"), "code");
        call_as(restless, "{op: leave}");
        rig_pass(rig, 100 * MILLISECOND);
    }
    int taken = 0;
    for (int i = 0; i < 8; i++) {
        Peer *hog = rig_connect(rig);
        hog->source = 7;
        taken += *json_text_at(ask(hog, "{op: join, code: '%s'}", codes[i]), "room") != 0;
    }
    assert_int_equal(taken, 6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(a_rush_fills_rooms_exactly),
        CASE(a_join_that_finds_its_room_locked_goes_on_to_another),
        CASE(params_part_the_matches_and_only_listed_ones_pass),
        CASE(a_private_room_is_like_none_to_a_stranger),
        CASE(a_private_room_is_never_the_first),
        CASE(wrong_codes_are_throttled_for_the_guesser_alone),
        CASE(a_match_closes_after_its_grace_and_its_linger),
        CASE(at_the_limit_the_longest_empty_closes_and_no_client_takes_all),
        CASE(a_seed_decides_the_world_and_the_rules_numbers),
        CASE(the_rules_admit_and_choose_seats_and_teams),
        CASE(a_lock_keeps_out_only_new_players),
        CLOSING(a_match_and_its_code_outlive_a_crash_and_a_closed_one_leaves_nothing),
        CASE(sitting_down_in_empty_matches_counts_as_opening_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
