// Angles and shapes in the binary stream.
#include "tests/unit/shaped_room.h"
#include "tests/unit/streamed_room.h"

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

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(angles_and_shapes_reach_those_who_ask_and_no_others),
        CASE(turns_keep_step_through_losses_pans_and_resets),
        CASE(an_edit_of_a_shape_arrives_though_nothing_else_changes),
        CASE(asking_for_shapes_costs_nothing_among_discs_that_do_not_spin),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
