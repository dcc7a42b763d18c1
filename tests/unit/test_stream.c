// The binary stream: that each client has the world in its view, and what that costs in bytes.
#include "tests/bench/stream_rig.h"
#include "tests/unit/streamed_room.h"

// Here forecasts pay.
#define CROWDED                                                                                    \
    "{size: [150, 50], zones: [{box: [0, 0, 30, 50], gravity: [0, -3]}], player: {max_force: 30}," \
    "movers: [{count: 500, radius: 1, speed: 12, spin: true, mass: [1, 4]}]}"

static uint64_t digest(const Replica *replica) {
    uint64_t sum = 0;
    list_each (tile, &replica->tiles)
        list_each (mover, &tile->movers)
            sum += random_next(&(Random){mover->id + 31 * (uint64_t)mover->x +
                                         977 * (uint64_t)mover->y + 65537 * (uint64_t)mover->vx +
                                         mover->look->length + mover->teleports});
    return sum;
}

// What the first client to see each tick saw. Every other must see the same.
static uint64_t digests[4096], hinted_tiles;

static void compare_with_the_others(void *peer) {
    const Replica *replica = &((Peer *)peer)->session.replica;
    if (replica->context.paused)
        return;
    if (!digests[replica->tick])
        digests[replica->tick] = digest(replica);
    assert_int_equal(digest(replica), digests[replica->tick]);
    list_each (tile, &replica->tiles)
        hinted_tiles += tile->hints.count > 0;
}

static void meddle(Random *random) {
    uint32_t id = 1 + random_below(random, 400), x = random_below(random, 150);
    switch (random_below(random, 6)) {
    case 0: ask(rig->admin, "{op: spawn, count: 3, speed: 20, label: l%u}", x); break;
    case 1: ask(rig->admin, "{op: remove, mover: %u}", id); break;
    case 2: ask(rig->admin, "{op: set, mover: %u, at: [%u, 45]}", id, x); break;
    case 3: ask(rig->admin, "{op: set, mover: %u, radius: %u, data: %u}", id, 1 + x % 5, x); break;
    default: call("{op: tell, data: %u}", x);
    }
}

static void trouble(Peer *peer, Random *random) {
    peer->loss = random_below(random, 3) ? 0 : 0.3;
    peer->is_deaf = !random_below(random, 5);
    peer->is_frozen = !random_below(random, 8);
    peer_set_lag(peer, random_below(random, 100) * MILLISECOND,
                 random_below(random, 30) * MILLISECOND);
    session_hold(&peer->session, HOLD_PUSH, 0, &(Vec){random_between(random, -30, 30), 5});
}

static void assert_events_are_whole(const Peer *peer, uint64_t last) {
    size_t count = json_array_size(peer->events);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(json_number_at(json_array_get(peer->events, i), "seq"),
                         last - count + 1 + i);
}

TEST(every_client_has_the_daemons_world_whatever_the_network_does) {
    static const char *const joins[] = {"{rate: 60}", "{rate: 20}", "{rate: 20}",
                                        "{rate: 20, forecast: false}", "{rate: 5}"};
    for (uint64_t seed = 1; seed <= 8; seed++) {
        Random random = {seed};
        Peer *peers[COUNT_OF(joins)] = {0};
        open_live(seed % 2 ? BUSY : CROWDED);
        hinted_tiles = 0;
        memset(digests, 0, sizeof digests);
        for (uint32_t round = 0; round < 400; round++) {
            uint32_t which = random_below(&random, COUNT_OF(peers));
            if (!peers[which]) {
                peers[which] = join(joins[which]);
                peers[which]->on_snapshot = compare_with_the_others;
                peers[which]->session.input.serial = UINT32_MAX - 3;
                rig_pass(rig, MILLISECOND);
                stream_of(peers[which])->n = UINT32_MAX - 10;
            } else if (round % 8 == 0) {
                trouble(peers[which], &random);
            }
            meddle(&random);
            rig_pass(rig, 40 * MILLISECOND);
        }
        call("{op: pause}");
        assert_true(seed % 2 || hinted_tiles > 1000);
        for (size_t i = 0; i < COUNT_OF(peers); i++)
            peers[i]->loss = peers[i]->is_deaf = peers[i]->is_frozen = 0;
        rig_pass(rig, 6 * SECOND);
        for (size_t i = 0; i < COUNT_OF(peers); i++) {
            assert_has_the_world(peers[i]);
            assert_events_are_whole(peers[i], room_status(the_room()).last_event);
            assert_int_equal(peers[i]->session.malformed, 0);
            assert_int_equal(peers[i]->session.replica.input, peers[i]->session.input.serial);
        }
    }
}

TEST(a_client_can_join_a_quarter_of_a_million) {
    open_paused("{size: [2000, 2000], movers: [{count: 250000, speed: 5}]}");
    Peer *peer = join("{role: spectator}");
    peer_set_lag(peer, 20 * MILLISECOND, 0);
    rig_pass(rig, 2 * SECOND);
    assert_has_the_world(peer);
    run_ticks(2);
    rig_pass(rig, SECOND);
    assert_has_the_world(peer);
}

TEST(the_standard_scenes_keep_to_their_bits) {
    assert_true(stream_bits_a_mover("gas", 1000, 20, true) <= 5);
    assert_true(stream_bits_a_mover("arena", 1000, 20, true) <= 8);
    assert_true(stream_bits_a_mover("gas", 1000, 20, false) <= 11);
    assert_true(stream_bits_a_mover("arena", 1000, 20, false) <= 15.5);
}

// Each that joins or pans gets a keyframe of tiles for which the others have built up hints.
TEST(clients_that_come_and_pan_keep_step_with_one_forecast) {
    open_live(CROWDED);
    Peer *peers[6];
    for (uint32_t round = 0; round < 60; round++) {
        if (round < COUNT_OF(peers))
            peers[round] = join("{rate: 20, role: spectator, view: {box: [0, 0, 20, 20]}}");
        else
            peer_ask(peers[round % COUNT_OF(peers)],
                     round % 5 < 2 ? "{op: view, box: [50, 0, 90, 20]}" : "{op: view}");
        rig_pass(rig, 170 * MILLISECOND);
    }
    for (size_t i = 0; i < COUNT_OF(peers); i++)
        peer_ask(peers[i], "{op: view}");
    rig_pass(rig, 200 * MILLISECOND);
    call("{op: pause}");
    rig_pass(rig, 200 * MILLISECOND);
    for (size_t i = 0; i < COUNT_OF(peers); i++) {
        assert_has_the_world(peers[i]);
        assert_int_equal(peers[i]->session.malformed, 0);
    }
    assert_int_equal((size_t)statistic("keyframes"), COUNT_OF(peers));
}

TEST(forecasts_cost_next_to_nothing_where_they_do_not_help) {
    static const char *const scenes[] = {
        "cradle", "hockey",
        "{gravity: [0, -9.8], size: [10, 40], movers: [{count: 200, bounce: 0}]}",
        "{rate: 1000, movers: [{count: 30, speed: 900, bounce: 1}]}"};
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        open_live("%s", scenes[i]);
        Peer *with = join("{role: spectator, events: []}"),
             *without = join("{role: spectator, events: [], forecast: false}");
        rig_pass(rig, 10 * SECOND);
        assert_int_equal(with->session.malformed, 0);
        assert_between((double)with->session.bytes_received /
                           (double)without->session.bytes_received,
                       0, 1.02);
    }
}

TEST(a_world_at_rest_costs_two_tiny_snapshots_a_second) {
    open_live("{movers: [{count: 1000}]}");
    Peer *peer = join("{}");
    rig_pass(rig, SECOND);
    uint64_t bytes = peer->session.bytes_received, snapshots = peer->snapshot_count;
    rig_pass(rig, 10 * SECOND);
    assert_int_equal(peer->snapshot_count - snapshots, 20);
    assert_true(8 * (peer->session.bytes_received - bytes + 20 * FRAMING_BYTES) < 10 * 1000);
}

TEST(a_view_brings_what_is_in_it_and_little_else) {
    open_live("{size: [600, 600], movers: [{count: 10000, speed: 9}, {name: sun, radius: 90, at: "
              "[200, 100]}], player: {at: [100, 100]}}");
    Peer *boxed = join("{view: {box: [80, 80, 120, 120]}}"), *whole = join("{role: spectator}");
    rig_pass(rig, SECOND);
    call_as(rig->admin, "{op: pause}");
    rig_pass(rig, SECOND);
    MoverState truth;
    uint32_t inside = 0;
    for (uint32_t cursor = 0; world_next_mover(the_world(), &cursor, &truth);) {
        if (vec_distance(box_nearest((Box){{80, 80}, {120, 120}}, truth.at), truth.at) >
            truth.radius)
            continue;
        const StreamMover *mover = replica_find(&boxed->session.replica, truth.id);
        assert_true(mover && mover->x == quantise(truth.at.x, POSITION_UNITS));
        inside++;
    }
    assert_true(inside > 20);
    assert_true(boxed->session.bytes_received * 25 < whole->session.bytes_received);
}

TEST(a_view_follows_its_mover_across_a_teleport) {
    open_paused(
        "{size: [600, 600], movers: [{at: [500, 500]}, {at: [50, 50]}], player: {at: [55, 55]}}");
    Peer *peer = join("{view: {follow: me, radius: 20}}");
    rig_pass(rig, 200 * MILLISECOND);
    assert_true(!replica_find(&peer->session.replica, 1) &&
                replica_find(&peer->session.replica, 2));
    call("{op: set, mover: 3, at: [510, 510]}");
    rig_pass(rig, 200 * MILLISECOND);
    assert_true(replica_find(&peer->session.replica, 1) &&
                !replica_find(&peer->session.replica, 2));
    assert_int_equal(replica_find(&peer->session.replica, 3)->teleports, 1);
}

TEST(clients_of_one_rate_share_one_encoding) {
    open_live(BUSY);
    Peer *first = join("{rate: 20, role: spectator}");
    for (int i = 0; i < 30; i++)
        join("{rate: 19, role: spectator}");
    rig_pass(rig, SECOND);
    uint64_t before = first->session.bytes_received;
    rig_pass(rig, 50 * MILLISECOND);
    const Channel *channel = stream_channel(stream_of(first));
    assert_int_equal(channel->members, 31);
    assert_in_range(channel->codes.count, 1, first->session.bytes_received - before);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(every_client_has_the_daemons_world_whatever_the_network_does),
        CASE(a_client_can_join_a_quarter_of_a_million),
        CASE(the_standard_scenes_keep_to_their_bits),
        CASE(clients_that_come_and_pan_keep_step_with_one_forecast),
        CASE(forecasts_cost_next_to_nothing_where_they_do_not_help),
        CASE(a_world_at_rest_costs_two_tiny_snapshots_a_second),
        CASE(a_view_brings_what_is_in_it_and_little_else),
        CASE(a_view_follows_its_mover_across_a_teleport),
        CASE(clients_of_one_rate_share_one_encoding),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
