// Rooms on threads: letters that cross with turns, slow rooms, and checkpoints that stop nobody.
#include "server/stream/outbox.h"
#include "tests/unit/support.h"

#define GAS "{movers: [{name: m, at: [3, 3]}, {count: 60, speed: 9}], player: {}}"

static void open_threaded(const char *scene, ServiceConfig config, uint32_t threads,
                          uint64_t seed) {
    open_with(scene, config);
    rig_use_threads(rig, threads, 12 * MILLISECOND, seed);
}

static void await_replies(const Peer *peer, size_t count) {
    for (int waited = 0; waited < 20000 && json_array_size(peer->replies) < count; waited++)
        rig_pass(rig, MILLISECOND);
    assert_int_equal(json_array_size(peer->replies), count);
}

static bool is_ok(const Peer *peer, size_t position) {
    return json_is_true(json_object_get(json_array_get(peer->replies, position), "ok"));
}

static double number_in(const Peer *peer, size_t position, const char *key) {
    return json_number_at(json_array_get(peer->replies, position), key);
}

TEST(commands_that_are_sent_together_run_and_are_answered_in_order) {
    static const struct {
        const char *fields;
        bool is_ok;
    } script[] = {
        {"op: open, room: b, scene: gas", true},
        {"op: rooms", true},
        {"op: spawn, room: b, name: x", true},
        {"op: spawn, name: x", true},
        {"op: nonsense", false},
        {"op: spawn, name: x", false},
        {"op: join, room: b", true},
        {"op: remove, mover: x", true},
        {"op: get, room: test, mover: x", true},
        {"op: join", false},
        {"op: stats", true},
        {"op: leave", true},
        {"op: remove, mover: x", true},
        {"op: close, room: b", true},
        {"op: get, room: b", false},
        {"op: open, room: b, scene: nowhere", false},
        {"op: open, room: b, scene: gas", true},
        {"op: get, room: b, mover: x", false},
    };

    for (uint64_t seed = 0; seed < 20; seed++) {
        open_threaded(GAS, (ServiceConfig){0}, 1 + seed % 3, seed);
        Peer *peer = rig_connect(rig);
        for (size_t i = 0; i < COUNT_OF(script); i++) {
            char command[100];
            snprintf(command, sizeof command, "{%s, ref: %zu}", script[i].fields, i);
            peer_ask(peer, command);
        }
        await_replies(peer, COUNT_OF(script));
        for (size_t i = 0; i < COUNT_OF(script); i++) {
            assert_near(number_in(peer, i, "ref"), i, 0);
            assert_int_equal(is_ok(peer, i), script[i].is_ok);
        }
    }
}

TEST(a_repeat_that_overtakes_its_reply_runs_once_and_is_answered) {
    open_threaded(GAS, (ServiceConfig){0}, 2, 1);
    for (int i = 0; i < 3; i++)
        peer_ask(rig->admin, "{op: spawn, ref: once}");
    await_replies(rig->admin, 3);
    assert_near(number_in(rig->admin, 2, "id"), number_in(rig->admin, 0, "id"), 0);
    assert_near(json_number_at(call("{op: get}"), "count"), 62, 0);
}

TEST(a_read_that_is_sent_again_while_it_waits_runs_once) {
    open_threaded(GAS, (ServiceConfig){0}, 2, 1);
    for (int i = 0; i < 3; i++) {
        rig->admin->last_request = 7;
        peer_ask(rig->admin, "{op: get, ref: 1}");
    }
    peer_ask(rig->admin, "{op: get, ref: 2}");
    await_replies(rig->admin, 2);
    assert_near(number_in(rig->admin, 1, "ref"), 2, 0);
}

static bool keep_message(const Route *route, const void *body, size_t length) {
    buffer_add_sized(route->transport->context, body, length);
    return true;
}

static bool keep_and_use_headroom(const Route *route, void *body, size_t length) {
    memset((char *)body - SEND_HEADROOM, 0xff, SEND_HEADROOM);
    return keep_message(route, body, length);
}

TEST(an_outbox_gives_back_each_message_whatever_it_shares_with_the_last) {
    Random random = {1};
    Buffer wanted = {0}, sent = {0}, message = {0};
    Transport transport = {
        .send = keep_message, .send_in_place = keep_and_use_headroom, .context = &sent};
    Outbox outbox = {0};
    for (uint32_t i = 0, tail = 0; i < 2000; i++) {
        tail = i % 8 ? tail : random_below(&random, 3000);
        message.count = 0;
        for (uint32_t head = 1 + random_below(&random, i % 5 ? 20 : 500); head; head--)
            buffer_add_byte(&message, (uint8_t)random_next(&random));
        for (uint32_t at = 0; at < tail; at++)
            buffer_add_byte(&message, (uint8_t)(at * 7));
        buffer_add_sized(&wanted, message.items, message.count);
        Buffer prefix = {message.items, random_below(&random, MAX_PREFIX_BYTES + 1), 0};
        prefix.count = prefix.count < message.count - tail ? prefix.count : 0;
        outbox_add(&outbox, &(Route){.transport = &transport}, &prefix,
                   message.items + prefix.count, message.count - prefix.count);
    }
    assert_true(outbox.bytes.count < outbox.length / 2);
    outbox_send(&outbox, 0, outbox.parcels.count, &(SendCounters){0});
    assert_int_equal(sent.count, wanted.count);
    assert_memory_equal(sent.items, wanted.items, wanted.count);
    outbox_free(&outbox);
    list_free(&wanted);
    list_free(&sent);
    list_free(&message);
}

TEST(the_world_does_not_depend_on_the_threads) {
    char first[32] = "";
    for (uint32_t threads = 0; threads < 4; threads++) {
        open_with(GAS, (ServiceConfig){.paused = true});
        if (threads)
            rig_use_threads(rig, threads, 12 * MILLISECOND, threads);
        call("{op: open, room: other, scene: test}");
        for (int round = 0; round < 20; round++) {
            peer_ask(rig_connect(rig), "{op: step, room: other, ticks: 50}");
            call("{op: impulse, mover: m, impulse: [%d, 5]}", round);
            run_ticks(9);
        }
        if (!threads)
            snprintf(first, sizeof first, "%s", current_hash());
        assert_string_equal(current_hash(), first);
    }
}

TEST(a_room_that_closes_answers_all_who_were_waiting) {
    for (uint64_t seed = 0; seed < 20; seed++) {
        open_threaded(GAS, (ServiceConfig){.paused = true}, 2, seed);
        Peer *peers[6];
        const char *const commands[] = {"{op: join}", "{op: step, ticks: 2}", "{op: get}"};
        for (size_t i = 0; i < COUNT_OF(peers); i++) {
            if (i == seed % COUNT_OF(peers))
                peer_ask(rig->admin, "{op: close, room: test}");
            peer_ask(peers[i] = rig_connect(rig), commands[i % 3]);
            rig_pass(rig, (Micros)(seed % 4) * MILLISECOND);
        }
        for (size_t i = 0; i < COUNT_OF(peers); i++) {
            await_replies(peers[i], 1);
            assert_int_equal(is_ok(peers[i], 0), i < seed % COUNT_OF(peers));
            assert_near(json_number_at(call_as(peers[i], "{op: stats}"), "rooms"), 0,
                        is_ok(peers[i], 0));
        }
    }
}

TEST(a_connection_that_closes_while_it_joins_leaves_an_absent_player) {
    open_threaded(GAS, (ServiceConfig){0}, 2, 1);
    Peer *peer = rig_connect(rig);
    peer_ask(peer, "{op: join}");
    service_disconnect(rig->service, peer->connection);
    rig_pass(rig, SECOND);
    const json_t *player = json_array_get(json_object_get(call("{op: players}"), "players"), 0);
    assert_ptr_equal(json_object_get(player, "connected"), json_false());
    assert_int_equal(json_array_size(peer->snapshots), 0);
}

TEST(what_a_connection_sent_before_it_closed_still_runs) {
    const char *const commands[] = {"{op: open, room: b, scene: test}", "{op: spawn, room: b}",
                                    "{op: join}", "{op: stats}", "{op: leave}"};
    open_threaded(GAS, (ServiceConfig){0}, 2, 1);
    Peer *peer = rig_connect(rig);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        peer_ask(peer, commands[i]);
    service_disconnect(rig->service, peer->connection);
    rig_pass(rig, SECOND);
    assert_near(json_number_at(call("{op: get, room: b}"), "count"), 62, 0);
    assert_near(statistic("players"), 0, 0);
    assert_near(statistic("connections"), 1, 0);
}

TEST(rooms_that_grow_at_once_share_one_limit) {
    open_threaded("size: [900, 900]", (ServiceConfig){.paused = true, .memory_limit = 10000000}, 3,
                  1);
    for (int i = 0; i < 12; i++)
        call("{op: open, room: r%d, scene: test}", i);
    for (int i = 0; i < 12; i++) {
        char command[100];
        snprintf(command, sizeof command, "{op: spawn, room: r%d, count: 5000}", i);
        peer_ask(rig_connect(rig), command);
    }
    rig_pass(rig, SECOND);
    assert_between(statistic("movers"), 5000, 25000);
    assert_true(statistic("room_memory_bytes") <= 10e6);
}

TEST(slow_rooms_leave_a_thread_to_the_others_and_lose_no_player) {
    open_threaded(GAS, (ServiceConfig){0}, 2, 1);
    Peer *light = rig_connect(rig), *heavy = rig_connect(rig);
    for (int i = 0; i < 3; i++)
        call("{op: open, room: slow%d, scene: test}", i);
    peer_join(light, "{rate: 30}");
    peer_join(heavy, "{room: slow0}");
    rig_pass(rig, SECOND);
    uint32_t id = heavy->session.player;
    rig->threads.slow_prefix = "slow";
    rig_pass(rig, 5 * SECOND);
    json_t *before = json_incref(json_object_get(call("{op: rooms}"), "rooms"));
    for (int look = 0; look < 200; look++) {
        uint64_t count = light->snapshot_count;
        peer_ask(rig_connect(rig), "{op: players, room: slow1}");
        rig_pass(rig, 60 * MILLISECOND);
        assert_true(light->snapshot_count > count);
    }
    json_t *after = json_object_get(call("{op: rooms}"), "rooms");
    for (size_t i = 1; i <= 3; i++)
        assert_between(json_number_at(json_array_get(after, i), "tick") -
                           json_number_at(json_array_get(before, i), "tick"),
                       3, 5);
    assert_int_equal(heavy->session.player, id);
    assert_near(json_number_at(json_array_get(after, 1), "players"), 1, 0);
    json_decref(before);
}

// Opens so many rooms beside a light one, and returns its player.
static Peer *open_beside_light(int count, Micros turn, uint32_t every) {
    open_with(GAS, (ServiceConfig){0});
    rig_use_threads(rig, 2, 0, 1);
    Peer *light = rig_connect(rig);
    peer_join(light, "{rate: 30}");
    for (int i = 0; i < count; i++)
        call("{op: open, room: slow%d, scene: cradle}", i);
    rig_pass(rig, SECOND / 4);
    rig->threads.slow_prefix = "slow";
    rig->threads.slow_turn = turn;
    rig->threads.slow_every = every;
    return light;
}

static void assert_steady(const Peer *light, int looks) {
    for (int look = 0; look < looks; look++) {
        uint64_t count = light->snapshot_count;
        rig_pass(rig, 60 * MILLISECOND);
        assert_true(light->snapshot_count > count);
    }
}

TEST(so_do_rooms_that_are_slow_once_a_second) {
    Peer *light = open_beside_light(6, 100 * MILLISECOND, 60);
    rig_pass(rig, 3 * SECOND);
    assert_steady(light, 150);
}

TEST(and_new_rooms_of_a_scene_that_is_slow_to_start) {
    Peer *light = open_beside_light(0, SECOND, 1);
    for (int i = 0; i < 6; i++) {
        char command[64];
        snprintf(command, sizeof command, "{op: open, room: slow%d, scene: cradle}", i);
        peer_ask(rig_connect(rig), command);
        assert_steady(light, i ? 2 : 20);
    }
    assert_steady(light, 100);
}

TEST(rooms_that_overload_the_threads_together_do_not_delay_a_light_one) {
    Peer *light = open_beside_light(40, 10 * MILLISECOND, 1);
    rig_pass(rig, SECOND);
    double before =
        json_number_at(json_array_get(json_object_get(call("{op: rooms}"), "rooms"), 40), "tick");
    assert_steady(light, 100);
    assert_true(json_number_at(json_array_get(json_object_get(call("{op: rooms}"), "rooms"), 40),
                               "tick") > before + 20);
}

TEST(a_checkpoint_that_waits_for_a_slow_room_loses_nothing_of_the_others) {
    for (uint64_t seed = 0; seed < 12; seed++) {
        FakeDisk *disk = fake_disk_create();
        open_threaded(GAS, (ServiceConfig){.disk = &disk->disk}, 2, seed);
        call("{op: open, room: slow, scene: test}");
        rig->threads.slow_prefix = "slow";
        // Its ticks add up to the work after which a checkpoint is due.
        double checkpoints = statistic("checkpoints");
        int rounds = 0;
        for (int after = 0; after <= (int)seed % 3;
             after += statistic("checkpoints") > checkpoints) {
            call("{op: state, key: round, value: %d}", ++rounds);
            call("{op: open, room: r%d, scene: test}", rounds);
            call("{op: state, room: r%d, key: round, value: %d}", rounds, rounds);
            if (rounds > 2)
                call("{op: close, room: r%d}", rounds - 2);
            rig_pass(rig, 150 * MILLISECOND);
            assert_true(rounds < 500);
        }
        rig_kill(rig);
        rig->threads.slow_prefix = NULL;
        assert_true(rig_start(rig, &(Error){0}));
        assert_near(statistic("rooms"), 4, 0);
        assert_near(json_number_at(json_object_get(call("{op: get}"), "state"), "round"), rounds,
                    0);
        for (int round = rounds - 1; round <= rounds; round++)
            assert_near(json_number_at(
                            json_object_get(call("{op: get, room: r%d}", round), "state"), "round"),
                        round, 0);
        close_rig(NULL);
        fake_disk_destroy(disk);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(commands_that_are_sent_together_run_and_are_answered_in_order),
        CASE(a_repeat_that_overtakes_its_reply_runs_once_and_is_answered),
        CASE(a_read_that_is_sent_again_while_it_waits_runs_once),
        CASE(an_outbox_gives_back_each_message_whatever_it_shares_with_the_last),
        CASE(the_world_does_not_depend_on_the_threads),
        CASE(a_room_that_closes_answers_all_who_were_waiting),
        CASE(a_connection_that_closes_while_it_joins_leaves_an_absent_player),
        CASE(what_a_connection_sent_before_it_closed_still_runs),
        CASE(rooms_that_grow_at_once_share_one_limit),
        CASE(slow_rooms_leave_a_thread_to_the_others_and_lose_no_player),
        CASE(so_do_rooms_that_are_slow_once_a_second),
        CASE(and_new_rooms_of_a_scene_that_is_slow_to_start),
        CASE(rooms_that_overload_the_threads_together_do_not_delay_a_light_one),
        CASE(a_checkpoint_that_waits_for_a_slow_room_loses_nothing_of_the_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
