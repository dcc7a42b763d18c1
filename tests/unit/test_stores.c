// What a data folder with SQLite and a Redis must both do. Each case runs on each.
#include "tests/fake_link.h"
#include "tests/unit/support.h"

#define SCENE "size: [30, 30]\ngravity: [0, -9.8]\nmovers: [{count: 20, speed: 5}]\nplayer: {}\n"

static bool is_on_redis;
static FakeDisk *disk;
static FakeLink redis;

static void await_rooms(void) {
    for (int tries = 0;
         strcmp(json_text_at(ask(rig->admin, "{op: get, room: test}"), "error"), "") != 0;
         tries++) {
        assert_true(tries < 100);
        rig_pass(rig, 100 * MILLISECOND);
    }
}

static void open_kept(const char *scene) {
    if (!is_on_redis) {
        open_with(scene, (ServiceConfig){.paused = true,
                                         .restores = true,
                                         .disk = &(disk = fake_disk_create())->disk});
        return;
    }
    test_redis_reset();
    rig = rig_prepare(scene, (ServiceConfig){.paused = true, .restores = true}, &(Error){0});
    redis = fake_link(&rig->now, 1);
    rig->cluster = (ClusterConfig){.link = &redis.link, .server = "tcp://127.0.0.1:7000"};
    assert_true(rig_start(rig, &(Error){0}));
    while (!service_has_joined(rig->service))
        rig_pass(rig, MILLISECOND);
}

static int close_kept(void **state) {
    close_rig(state);
    fake_link_free(&redis);
    if (disk)
        fake_disk_destroy(disk);
    disk = NULL;
    return 0;
}

static void crash(void) {
    rig_kill(rig);
    assert_true(rig_start(rig, &(Error){0}));
    await_rooms();
}

static void assert_json(const json_t *got, const char *wanted) {
    Buffer text = {0}, wanted_text = {0};
    json_t *value = yaml_value(wanted);
    json_write(&text, got);
    json_write(&wanted_text, value);
    assert_string_equal(buffer_text(&text), buffer_text(&wanted_text));
    json_decref(value);
    list_free(&text);
    list_free(&wanted_text);
}

TEST(every_answered_change_outlasts_a_crash) {
    open_kept(SCENE);
    const char *const changes[] = {"{op: step, ticks: 50}",
                                   "{op: spawn, name: a, at: [5, 5]}",
                                   "{op: push, mover: a, force: [9, 9], for: 5}",
                                   "{op: step, ticks: 30}",
                                   "{op: reset}",
                                   "{op: step, ticks: 9}"};
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        call("%s", changes[i]);
        char hash[64];
        snprintf(hash, sizeof hash, "%s", current_hash());
        crash();
        assert_string_equal(current_hash(), hash);
    }
}

TEST(rooms_stay_open_or_closed_through_a_checkpoint) {
    open_kept(SCENE);
    call("{op: open, room: a, scene: test}");
    call("{op: open, room: b, scene: test}");
    call("{op: step, room: a, ticks: 7}");
    rig_pass(rig, 61 * SECOND);
    assert_true(statistic("checkpoints") >= 1);
    call("{op: close, room: b}");
    call("{op: step, room: a, ticks: 2}");
    crash();
    assert_near(json_number_at(call("{op: get, room: a}"), "tick"), 9, 0);
    assert_refused(ask(rig->admin, "{op: get, room: b}"), "not_found", "\"b\"");
}

TEST(a_seat_and_a_guest_outlast_a_crash) {
    open_kept(SCENE);
    json_t *seat = call_as(rig_connect(rig), "{op: join}");
    crash();
    json_t *resumed =
               call_as(rig_connect(rig), "{op: join, resume: '%s'}", json_text_at(seat, "resume")),
           *twin = call_as(rig_connect(rig), "{op: join, identity: %s}",
                           json_text_at(seat, "identity"));
    assert_near(json_number_at(resumed, "mover"), json_number_at(seat, "mover"), 0);
    assert_string_equal(json_text_at(twin, "user"), json_text_at(seat, "user"));
    call("{op: ban, user: %s}", json_text_at(seat, "user"));
    crash();
    assert_refused(
        ask(rig_connect(rig), "{op: join, identity: %s}", json_text_at(seat, "identity")),
        "forbidden", "banned");
    call("{op: unban, user: %s}", json_text_at(seat, "user"));
    call_as(rig_connect(rig), "{op: join, identity: %s}", json_text_at(seat, "identity"));
}

TEST(a_board_has_exact_scores_and_ties_in_order) {
    open_kept(SCENE);
    const char *const tallies[] = {"user: c, add: 0.1", "user: c, add: 0.2", "user: b, add: 5",
                                   "user: a, add: 5", "user: 'd \"e', add: -1e9"};
    for (size_t i = 0; i < COUNT_OF(tallies); i++)
        call("{op: tally, board: wins, %s}", tallies[i]);
    crash();
    assert_json(json_object_get(call("{op: board, board: wins}"), "rows"),
                "[{user: a, name: a, score: 5}, {user: b, name: b, score: 5},"
                " {user: c, name: c, score: 0.30000000000000004},"
                " {user: 'd \"e', name: 'd \"e', score: -1e9}]");
    assert_json(json_object_get(call("{op: board, board: wins, limit: 1}"), "rows"),
                "[{user: a, name: a, score: 5}]");
    assert_json(json_object_get(call("{op: board, board: none}"), "rows"), "[]");
    assert_near(json_number_at(call("{op: tally, board: wins, user: b, add: -5}"), "score"), 0, 0);
}

TEST(a_profile_keeps_its_values_within_its_limit) {
    open_kept(SCENE);
    call("{op: profile, user: a, key: k, value: {list: [], map: {}, big: 9007199254740993, text: "
         "é/}}");
    call("{op: profile, user: a, key: gone, value: 1}");
    call("{op: profile, user: a, key: gone, value: null}");
    crash();
    assert_json(json_object_get(call("{op: profile, user: a}"), "profile"),
                "{k: {list: [], map: {}, big: 9007199254740993, text: é/}}");
    int stored = 0;
    while (!*json_text_at(
        ask(rig->admin, "{op: profile, user: b, key: k%d, value: 'x%0999d'}", stored, 0), "error"))
        stored++;
    assert_int_equal(stored, 16);
    assert_refused(json_array_get(rig->admin->replies, json_array_size(rig->admin->replies) - 1),
                   "too_large", "16384");
}

TEST(a_win_is_in_both_its_room_and_its_board_or_in_neither) {
    open_kept(SCENE WITH_RULES "function on_timer()\n"
                               "  room.state{key = 'wins', value = (room.value('wins') or 0) + 1}\n"
                               "  room.tally{board = 'wins', user = 'a', add = 1}\n"
                               "end");
    call("{op: timer, name: t, every: 0.02}");
    for (int round = 0; round < 12; round++) {
        call("{op: resume}");
        rig_pass(rig, 100 * MILLISECOND + round * 1400);
        crash();
        call("{op: pause}");
        double wins = json_number_at(json_object_get(call("{op: get}"), "state"), "wins");
        assert_true(wins > round);
        assert_near(
            json_number_at(
                json_array_get(json_object_get(call("{op: board, board: wins}"), "rows"), 0),
                "score"),
            wins, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(every_answered_change_outlasts_a_crash, close_kept),
        cmocka_unit_test_teardown(rooms_stay_open_or_closed_through_a_checkpoint, close_kept),
        cmocka_unit_test_teardown(a_seat_and_a_guest_outlast_a_crash, close_kept),
        cmocka_unit_test_teardown(a_board_has_exact_scores_and_ties_in_order, close_kept),
        cmocka_unit_test_teardown(a_profile_keeps_its_values_within_its_limit, close_kept),
        cmocka_unit_test_teardown(a_win_is_in_both_its_room_and_its_board_or_in_neither,
                                  close_kept),
    };
    int failures = cmocka_run_group_tests_name("a data folder", tests, NULL, NULL);
    is_on_redis = true;
    return failures + cmocka_run_group_tests_name("Redis", tests, NULL, NULL);
}
