// Limits of docs/limits.md, at their edges and just past them. tests/limits.txt has the rest.
#include "base/descriptors.h"
#include "physics/image.h"
#include "server/room/state.h"
#include "server/service/state.h"
#include "tests/unit/support.h"

static void open_empty(void) {
    open_paused(
        "{size: [10000, 10000], max_players: 10000, movers: [{name: a}, {name: b, at: [9, 9]}]}");
}

// `command` has one %s.
static json_t *ask_with(Peer *peer, const char *command, const char *value) {
    Buffer text = {0};
    const char *mark = strstr(command, "%s");
    buffer_printf(&text, "%.*s%s%s", (int)(mark - command), command, value, mark + 2);
    rig->now += SECOND / 2; // so that its share of the daemon is whole again
    json_t *reply = peer_ask_bytes(peer, text.items, text.count);
    list_free(&text);
    assert_non_null(reply);
    return reply;
}

static bool is_ok(const json_t *reply) {
    return json_is_true(json_object_get(reply, "ok"));
}

TEST(values_hold_at_the_edge_and_are_refused_past_it) {
    const char *const cases[][4] = {
        {"set, mover: a, radius", "500", "500.01", "500"},
        {"set, mover: a, radius", "0.01", "0.0099", "0.01"},
        {"set, mover: a, mass", "1e6", "1000001", "1000000"},
        {"set, mover: a, mass", "0.001", "0.00099", "0.001"},
        {"set, mover: a, velocity", "1000@45", "1000.1@45", "1000"},
        {"set, mover: b, at", "[10000, 0]", "[10001, 0]", "10000"},
        {"push, mover: a, force", "1e9@10", "1.01e9@10", "1000000000"},
        {"blow, force: [1e9, 0], for", "3600", "3601", "3600"},
        {"set, gravity", "[0, 1e6]", "[0, 1.1e6]", "1000000"},
        {"timer, name: t, delay", "1e7", "1.1e7", "10000000"},
    };
    open_empty();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        call("{op: %s: %s}", cases[i][0], cases[i][1]);
        assert_refused(ask(rig->admin, "{op: %s: %s}", cases[i][0], cases[i][2]), "bad_request",
                       cases[i][3]);
        run_ticks(30);
        assert_true(see("a").speed <= MAX_SPEED * (1 + 1e-6));
    }
    open_paused("{}");
    assert_near(json_number_at(call("{op: step, ticks: 1000000}"), "tick"), 1e6, 0);
    assert_refused(ask(rig->admin, "{op: step, ticks: 1000001}"), "bad_request", "1000000");
}

TEST(scenes_hold_at_the_edge_and_are_refused_past_it) {
    const char *const cases[][2] = {
        {"size: [10000, 1]", "size: [10001, 1]"},
        {"rate: 10", "rate: 9"},
        {"rate: 1000", "rate: 1001"},
        {"max_players: 10000", "max_players: 10001"},
        {"actions: [a, b, c, d, e, f, g, h, i]", "actions: [a, b, c, d, e, f, g, h, i, j]"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        open_paused("%s", cases[i][0]);
        assert_null(rig_create(cases[i][1], (ServiceConfig){0}, &(Error){0}));
    }
}

TEST(texts_hold_at_the_edge_and_are_refused_past_it) {
    const struct {
        const char *command;
        size_t most;
        const char *code, *limit;
    } cases[] = {
        {"{\"op\":\"set\",\"mover\":1,\"label\":\"%s\"}", 64, "too_large", "64"},
        {"{\"op\":\"set\",\"mover\":1,\"data\":\"%s\"}", 1022, "too_large", "1024"},
        {"{\"op\":\"tell\",\"data\":\"%s\"}", 4094, "too_large", "4096"},
        {"{\"op\":\"hello\",\"ref\":\"%s\"}", 126, "too_large", "128"},
        {"{\"op\":\"state\",\"key\":\"k\",\"value\":\"%s\"}", 65536 - 35, "too_large", "65536"},
        {"{\"op\":\"state\",\"key\":\"l\",\"value\":\"%s\"}", 20, "too_large", "65536"},
    };

    open_empty();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *text = memset(memory_zeroed(cases[i].most + 2, 1), 'x', cases[i].most + 1);
        assert_refused(ask_with(rig->admin, cases[i].command, text), cases[i].code, cases[i].limit);
        assert_true(is_ok(ask_with(rig->admin, cases[i].command, text + 1)));
        free(text);
    }
    const char deep[] = "[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]";
    char less_deep[sizeof deep] = "";
    memcpy(less_deep, deep + 1, sizeof deep - 3);
    assert_refused(ask_with(rig->admin, "{\"op\":\"tell\",\"data\":%s}", deep), "bad_request",
                   "32");
    assert_true(is_ok(ask_with(rig->admin, "{\"op\":\"tell\",\"data\":%s}", less_deep)));
}

// The command, with a new number each time, succeeds so many times and is then refused.
static void assert_fits(Peer *peer, const char *command, int times, const char *limit) {
    for (int i = 0; i <= times; i++) {
        char number[16];
        snprintf(number, sizeof number, "%d", i + 1);
        Peer *asker = peer ? peer : rig_connect(rig);
        json_array_clear(asker->replies);
        json_t *reply = ask_with(asker, command, number);
        if (i < times)
            assert_true(is_ok(reply));
        else
            assert_refused(reply, "full", limit);
    }
}

TEST(counts_hold_at_the_edge_and_are_refused_past_it) {
    const struct {
        const char *command;
        int times;
        const char *limit;
    } cases[] = {
        {"{\"op\":\"open\",\"scene\":\"hockey\",\"room\":\"r%s\"}", 999, "1000"},
        {"{\"op\":\"spawn\",\"zone\":{\"circle\":[%s,5,1]}}", 5000, "5000"},
        {"{\"op\":\"spawn\",\"wall\":{\"box\":[0,0,%s,5]}}", 12500, "50000"},
        {"{\"op\":\"spawn\",\"link\":{\"type\":\"rope\",\"a\":1,\"b\":2,\"length\":%s}}", 50000,
         "50000"},
        {"{\"op\":\"set\",\"mover\":1,\"layer\":\"l%s\"}", 31, "32"},
        {"{\"op\":\"timer\",\"delay\":1,\"name\":\"t%s\"}", 4096, "4096"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        open_empty();
        assert_fits(rig->admin, cases[i].command, cases[i].times, cases[i].limit);
        run_ticks(2);
    }
}

TEST(players_and_their_forces_hold_at_the_edge) {
    open_empty();
    call("{op: spawn, count: 70}");
    Peer *player = rig_connect(rig);
    call_as(player, "{op: join}");
    assert_fits(player, "{\"op\":\"push\",\"force\":[1,0],\"mover\":%s}", 64, "64");
    assert_fits(NULL, "{\"op\":\"join\",\"name\":\"p%s\"}", 9999, "10000");
}

TEST(a_full_room_steps_and_holds_its_limit_of_forces) {
    open_empty();
    assert_refused(ask(rig->admin, "{op: spawn, count: 249999}"), "full", "250000");
    call("{op: spawn, count: 249998}");
    assert_refused(ask(rig->admin, "{op: spawn}"), "full", "250000");
    assert_fits(rig->admin, "{\"op\":\"push\",\"force\":[1,0],\"mover\":%s}", 100000, "100000");
    run_ticks(1);
    assert_true(see("b").speed > 0);
}

TEST(scattering_among_a_heap_of_huge_movers_is_refused) {
    open_paused("{movers: [{at: [50, 30], radius: 20, count: 300}]}");
    assert_refused(ask(rig->admin, "{op: spawn, radius: 0.01, count: 100000}"), "full", "overlap");
    assert_near(statistic("movers"), 300, 0);
    call("{op: spawn, count: 100}");
}

TEST(connections_past_the_limit_push_out_the_silent_ones) {
    open_empty();
    Peer *player = rig_connect(rig);
    call_as(player, "{op: join}");
    for (int i = 0; i < MAX_CONNECTIONS + 500; i++, rig->now += 10)
        assert_true(is_ok(peer_ask(rig_connect(rig), "{op: rooms}")));
    assert_true(statistic("connections") <= MAX_CONNECTIONS);
    call_as(player, "{op: say, data: still here}");
}

TEST(ids_run_out_and_are_not_used_again) {
    open_empty();
    Room *room = runner_room(rig->service->rooms.items[0]->runner);
    room->last_player = room->instance->last_id = INT32_MAX - 1;
    world_skip_geometry_ids(room->instance->world, INT32_MAX - 1);
    assert_refused(ask(rig->admin, "{op: spawn, count: 2}"), "full", "2147483647");
    assert_fits(rig->admin, "{\"op\":\"spawn\",\"name\":\"m%s\"}", 1, "2147483647");
    assert_int_equal(see("m1").id, INT32_MAX);
    assert_fits(rig->admin, "{\"op\":\"spawn\",\"zone\":{\"circle\":[%s,5,1]}}", 1, "2147483647");
    assert_fits(NULL, "{\"op\":\"join\",\"name\":\"p%s\"}", 1, "2147483647");
    call("{op: remove, mover: m1}");
    assert_refused(ask(rig->admin, "{op: spawn}"), "full", "2147483647");
    run_ticks(2);
}

TEST(only_so_many_steps_wait_in_a_room) {
    open_empty();
    rig->reading_takes = MILLISECOND;
    for (int i = 0; i < 64; i++)
        assert_null(peer_ask(rig_connect(rig), "{op: step, ticks: 1000000}"));
    assert_refused(ask(rig_connect(rig), "{op: step}"), "busy", "64 steps");
    call("{op: get}");
}

// A process may not raise its hard limit, so these stand in for the kernel's.
static struct rlimit fake_files;

// NOLINTBEGIN(bugprone-reserved-identifier)
int __real_getrlimit(int resource, struct rlimit *limit);
int __wrap_getrlimit(int resource, struct rlimit *limit);
int __real_setrlimit(int resource, const struct rlimit *limit);
int __wrap_setrlimit(int resource, const struct rlimit *limit);

int __wrap_getrlimit(int resource, struct rlimit *limit) {
    if (resource != RLIMIT_NOFILE)
        return __real_getrlimit(resource, limit);
    *limit = fake_files;
    return 0;
}

int __wrap_setrlimit(int resource, const struct rlimit *limit) {
    if (resource != RLIMIT_NOFILE)
        return __real_setrlimit(resource, limit);
    fake_files = *limit;
    return 0;
}

// NOLINTEND(bugprone-reserved-identifier)

TEST(descriptors_are_raised_to_the_hard_limit_but_no_further_than_the_most) {
    const rlim_t cases[][3] = {
        {1024, 4096, 4096}, {1024, 65537, 65536}, {1 << 30, RLIM_INFINITY, 65536}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        fake_files = (struct rlimit){cases[i][0], cases[i][1]};
        assert_int_equal(raise_descriptor_limit(), cases[i][2]);
    }
}

int main(void) {
    cap_process();
    const struct CMUnitTest tests[] = {
        CASE(values_hold_at_the_edge_and_are_refused_past_it),
        CASE(scenes_hold_at_the_edge_and_are_refused_past_it),
        CASE(texts_hold_at_the_edge_and_are_refused_past_it),
        CASE(counts_hold_at_the_edge_and_are_refused_past_it),
        CASE(players_and_their_forces_hold_at_the_edge),
        CASE(a_full_room_steps_and_holds_its_limit_of_forces),
        CASE(scattering_among_a_heap_of_huge_movers_is_refused),
        CASE(connections_past_the_limit_push_out_the_silent_ones),
        CASE(ids_run_out_and_are_not_used_again),
        CASE(only_so_many_steps_wait_in_a_room),
        CASE(descriptors_are_raised_to_the_hard_limit_but_no_further_than_the_most),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
