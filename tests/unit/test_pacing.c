// When snapshots and inputs are sent: to slow readers, over thin links, and from a busy daemon.
#include "client/lib/playback.h"
#include "tests/unit/streamed_room.h"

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
