// The binary stream, between the real service and real client sessions, over a bad network.
#include "client/lib/playback.h"
#include "server/runner/state.h"
#include "server/service/state.h"
#include "server/stream/state.h"
#include "tests/bench/stream_rig.h"
#include "tests/unit/shaped_room.h"

#define BUSY                                                                                       \
    "{size: [150, 90], movers: [{count: 300, speed: 12, bounce: 1}], player: {max_force: 30}}"

// Here forecasts pay.
#define CROWDED                                                                                    \
    "{size: [150, 50], zones: [{box: [0, 0, 30, 50], gravity: [0, -3]}], player: {max_force: 30}," \
    "movers: [{count: 500, radius: 1, speed: 12, spin: true, mass: [1, 4]}]}"

static Peer *join(const char *fields) {
    Peer *peer = rig_connect(rig);
    peer_join(peer, fields);
    return peer;
}

static Runner *the_runner(void) {
    return rig->service->rooms.items[0]->runner;
}

static Room *the_room(void) {
    return runner_room(the_runner());
}

static World *the_world(void) {
    return room_instance(the_room())->world;
}

static uint64_t the_tick(void) {
    return room_status(the_room()).tick;
}

static Stream *stream_of(const Peer *peer) {
    return runner_member(the_runner(), peer->connection)->stream;
}

// The room must be paused.
static void assert_has_the_world(const Peer *peer) {
    StreamMovers movers = {0};
    replica_list_movers(&peer->session.replica, &movers);
    assert_int_equal(movers.count, world_mover_count(the_world()));
    uint32_t cursor = 0;
    list_each (mover, &movers) {
        MoverState truth;
        world_next_mover(the_world(), &cursor, &truth);
        assert_int_equal(mover->id, truth.id);
        assert_true(fabs(stream_position(mover).x - truth.at.x) < 1e-3);
        assert_true(mover->x == quantise(truth.at.x, POSITION_UNITS) &&
                    mover->y == quantise(truth.at.y, POSITION_UNITS));
        assert_true(mover->vx == quantise(truth.velocity.x, VELOCITY_UNITS) &&
                    mover->vy == quantise(truth.velocity.y, VELOCITY_UNITS));
        assert_true(mover->radius == truth.radius);
        assert_string_equal(
            mover->look->text,
            instance_mover(room_instance(the_room()), truth.id)->profile->look->text);
    }
    stream_movers_release(&movers);
    list_free(&movers);
}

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

static void assert_turns_as_get_says(const Peer *peer) {
    assert_has_the_turns(&peer->session.replica, json_object_get(call("{op: get}"), "movers"));
    assert_int_equal(peer->session.malformed, 0);
}

static void refuse_turns(void *peer, const void *body, size_t length) {
    (void)peer;
    Reader in = reader_of(body, length);
    PartHeader header;
    if (*in.at != MESSAGE_SNAPSHOT)
        return;
    assert_true(part_header_read(&in, &header) && header.parts == 1);
    while (reader_left(&in)) {
        assert_int_not_equal(read_byte(&in), SECTION_TURNS);
        read_sized(&in);
    }
}

TEST(angles_and_shapes_reach_those_who_ask_and_no_others) {
    open_paused(SHAPED_ROOM);
    Peer *plain = join("{rate: 20}");
    plain->on_bytes = refuse_turns;
    rig_pass(rig, 200 * MILLISECOND);
    // The channel has a frame without turns by now, and nothing moves.
    Peer *peers[] = {join("{rate: 20, shapes: true}"),
                     join("{rate: 20, shapes: true, forecast: false}"),
                     join("{rate: 60, shapes: true}")};
    Random random = {3};
    for (int round = 0; round < 120; round++) {
        rig_pass(rig, 100 * MILLISECOND);
        for (size_t i = 0; i < COUNT_OF(peers); i++)
            assert_turns_as_get_says(peers[i]);
        assert_has_the_world(plain);
        if (round % 3)
            reshape_something(&random);
        else
            run_ticks(1 + round % 10);
    }
    assert_int_equal((size_t)statistic("keyframes"), 1 + COUNT_OF(peers));
}

TEST(turns_keep_step_through_losses_pans_and_resets) {
    static const char *const views[] = {"{op: view, box: [0, 0, 9, 9]}",
                                        "{op: view, box: [20, 0, 70, 9]}",
                                        "{op: view, box: [80, 0, 128, 9]}"};
    open_live(SHAPED_ROOM);
    Peer *peers[] = {join("{rate: 20, shapes: true}"), join("{rate: 20, shapes: true}")};
    Random random = {4};
    for (int round = 0; round < 12; round++) {
        peers[0]->loss = 0.3;
        for (int i = 0; i < 20; i++) {
            peer_ask(peers[1], views[random_below(&random, COUNT_OF(views))]);
            reshape_something(&random);
            rig_pass(rig, 60 * MILLISECOND);
        }
        if (round % 4 == 3)
            call("{op: reset}");
        peers[0]->loss = 0;
        peer_ask(peers[1], "{op: view}");
        call("{op: pause}");
        rig_pass(rig, 3 * SECOND);
        assert_turns_as_get_says(peers[0]);
        assert_turns_as_get_says(peers[1]);
        call("{op: resume}");
    }
}

TEST(an_edit_of_a_shape_arrives_though_nothing_else_changes) {
    static const char *const edits[] = {
        "shape: {box: [1, 2]}", "radius: 3",   "angle: 1", "omega: -2",  "shape: null",
        "shape: {circle: 3}",   "spin: false", "omega: 5", "spin: true", "fixed: true"};
    open_paused("{movers: [{at: [20, 20], shape: {box: [2, 1]}}]}");
    Peer *peer = join("{shapes: true}");
    rig_pass(rig, 100 * MILLISECOND);
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        call("{op: set, mover: 1, %s}", edits[i]);
        rig_pass(rig, 100 * MILLISECOND);
        assert_turns_as_get_says(peer);
    }
}

TEST(asking_for_shapes_costs_nothing_among_discs_that_do_not_spin) {
    open_live(BUSY);
    Peer *with = join("{role: spectator, events: [], shapes: true}"),
         *without = join("{role: spectator, events: []}");
    with->on_bytes = refuse_turns;
    rig_pass(rig, SECOND);
    with->session.bytes_received = without->session.bytes_received = 0;
    rig_pass(rig, 2 * SECOND);
    assert_true(with->session.bytes_received > 1000);
    assert_int_equal(with->session.bytes_received, without->session.bytes_received);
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

TEST(a_client_that_stops_reading_costs_little_and_is_soon_back_in_the_present) {
    open_live("gas");
    Peer *stalled = join("{rate: 20}"), *other = join("{rate: 20}");
    rig_pass(rig, SECOND);
    stalled->is_frozen = true;
    uint64_t before = other->snapshot_count;
    rig_pass(rig, 20 * SECOND);
    assert_int_equal(other->snapshot_count - before, 400);
    assert_true(stalled->queued_bytes < 64 * 1024);
    stalled->is_frozen = false;
    rig_pass(rig, SECOND);
    assert_true(stalled->session.replica.in_step &&
                the_tick() - stalled->session.replica.tick <= 6);
}

static uint64_t worst_age;

static void note_age(void *peer) {
    uint64_t age = the_tick() - ((Peer *)peer)->session.replica.tick;
    worst_age = age > worst_age ? age : worst_age;
}

TEST(a_thin_link_gets_fewer_snapshots_and_not_older_ones) {
    open_live("gas");
    Peer *peer = join("{rate: 60, forecast: false}");
    peer->bytes_a_second = 24000;
    rig_pass(rig, 20 * SECOND);
    uint64_t before = peer->snapshot_count;
    peer->on_snapshot = note_age;
    rig_pass(rig, 20 * SECOND);
    assert_in_range(peer->snapshot_count - before, 100, 400);
    assert_in_range(worst_age, 0, 60);

    peer->bytes_a_second = 0;
    rig_pass(rig, 50 * SECOND);
    assert_int_equal(peer->session.replica.context.stride, 1);
}

TEST(a_snapshot_confirms_an_input_only_once_it_has_acted) {
    open_live("{player: {mass: 1}}");
    Peer *peer = join("{rate: 20}");
    const Replica *replica = &peer->session.replica;
    rig_pass(rig, SECOND);
    for (int i = 1; i <= 40; i++) {
        call("{op: set, mover: 1, velocity: [0, 0], at: [50, 30]}");
        session_hold(&peer->session, HOLD_PUSH, 0, &(Vec){i % 2 ? 600 : -600, 0});
        Micros sent = rig->now;
        while (replica->input != peer->session.input.serial)
            rig_pass(rig, MILLISECOND);
        assert_true(rig->now - sent <= 53 * MILLISECOND);
        assert_true((replica_find(replica, 1)->vx > 0) == i % 2);
        rig_pass(rig, (Micros)(i % 10) * MILLISECOND);
    }
}

TEST(a_client_at_rest_sends_only_heartbeats) {
    open_live(BUSY);
    Peer *peer = join("{}");
    rig_pass(rig, SECOND);
    double before = statistic("inputs");
    for (int frame = 0; frame < 100; frame++) {
        session_hold(&peer->session, HOLD_PUSH, 0, &(Vec){1, 0});
        rig_pass(rig, 20 * MILLISECOND);
    }
    assert_between(statistic("inputs") - before, 7, 10);
    assert_vec(force_on("301", "push"), 1e-6, 1, 0);
}

TEST(a_flood_of_reads_or_inputs_is_limited_and_others_are_served_at_once) {
    open_live("gas");
    Peer *reader = rig_connect(rig), *typist = join("{}");
    rig_pass(rig, 100 * MILLISECOND);
    int pages = 0;
    for (int i = 0; i < 500; i++) {
        for (int j = 0; j < 40; j++) {
            pages +=
                json_object_get(peer_ask_bytes(reader, "{\"op\":\"get\"}", 12), "movers") != NULL;
            session_hold(&typist->session, HOLD_PUSH, 0, &(Vec){i, j});
            session_work(&typist->session, rig->now);
        }
        json_array_clear(reader->replies);
        rig_pass(rig, MILLISECOND);
    }
    assert_non_null(peer_ask(rig->admin, "{op: get, mover: 1}"));
    assert_in_range(pages, 1, 30);
    assert_between(statistic("inputs"), 0, 6000);
    assert_true(json_number_at(json_object_get(call("{op: stats}"), "refusals"), "busy") > 10000);
    rig_pass(rig, 100 * MILLISECOND);
    assert_int_equal(typist->session.replica.input, typist->session.input.serial);
}

static Playback playback;

static void play(void *peer) {
    playback_add(&playback, &((Peer *)peer)->session.replica, rig->now);
}

// Returns how many of the frames stood still or jumped.
static int count_hitches(int frames) {
    int hitches = 0;
    for (double last = playback_at(&playback, rig->now).time; frames--;) {
        rig_pass(rig, 16 * MILLISECOND);
        double time = playback_at(&playback, rig->now).time;
        hitches += fabs(time - last - 0.016) > 0.004;
        last = time;
    }
    return hitches;
}

TEST(playback_stays_smooth_under_jitter_and_closes_up_without_it) {
    open_live(BUSY);
    Peer *peer = join("{rate: 20}");
    peer->on_snapshot = play;
    peer_set_lag(peer, 100 * MILLISECOND, 20 * MILLISECOND);
    rig_pass(rig, 3 * SECOND);
    assert_in_range(count_hitches(1000), 0, 5);
    assert_between(playback.offset - playback.earliest, 0.07, 0.1);
    peer_set_lag(peer, 100 * MILLISECOND, 0);
    assert_in_range(count_hitches(500), 0, 0);
    assert_between(playback.offset - playback.earliest, 0.05, 0.06);
    playback_free(&playback);
}

TEST(a_daemon_that_cannot_send_fast_enough_makes_fewer_frames_and_no_keyframes) {
    open_live("{movers: [{count: 20, speed: 5, bounce: 1}]}");
    for (int i = 0; i < 200; i++)
        peer_join(rig_connect(rig), "{rate: 60}");
    rig_pass(rig, SECOND);
    double keyframes = statistic("keyframes"), snapshots = statistic("snapshots");
    rig->reading_takes = 150;
    rig_pass(rig, 3 * SECOND);
    rig->reading_takes = 0;
    assert_near(statistic("keyframes"), keyframes, 0);
    assert_between((statistic("snapshots") - snapshots) / 200 / 3, 5, 40);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(every_client_has_the_daemons_world_whatever_the_network_does),
        CASE(angles_and_shapes_reach_those_who_ask_and_no_others),
        CASE(turns_keep_step_through_losses_pans_and_resets),
        CASE(an_edit_of_a_shape_arrives_though_nothing_else_changes),
        CASE(asking_for_shapes_costs_nothing_among_discs_that_do_not_spin),
        CASE(a_client_can_join_a_quarter_of_a_million),
        CASE(the_standard_scenes_keep_to_their_bits),
        CASE(clients_that_come_and_pan_keep_step_with_one_forecast),
        CASE(forecasts_cost_next_to_nothing_where_they_do_not_help),
        CASE(a_world_at_rest_costs_two_tiny_snapshots_a_second),
        CASE(a_view_brings_what_is_in_it_and_little_else),
        CASE(a_view_follows_its_mover_across_a_teleport),
        CASE(clients_of_one_rate_share_one_encoding),
        CASE(a_client_that_stops_reading_costs_little_and_is_soon_back_in_the_present),
        CASE(a_thin_link_gets_fewer_snapshots_and_not_older_ones),
        CASE(a_snapshot_confirms_an_input_only_once_it_has_acted),
        CASE(a_client_at_rest_sends_only_heartbeats),
        CASE(a_flood_of_reads_or_inputs_is_limited_and_others_are_served_at_once),
        CASE(playback_stays_smooth_under_jitter_and_closes_up_without_it),
        CASE(a_daemon_that_cannot_send_fast_enough_makes_fewer_frames_and_no_keyframes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
