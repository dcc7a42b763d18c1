// Zones, sensors, links, open edges and queries, and what the world reports of them.
#include "tests/unit/support.h"

TEST(a_thin_zone_is_entered_and_left_within_one_tick) {
    open_paused("{size: [1000, 60], zones: [{name: line, box: [15, 0, 15.01, 60]}], movers: [{at: "
                "[10, 30], velocity: [900, 0]}]}");
    Peer *witness = open_witness();
    run_ticks(1);
    assert_string_equal(events_of(witness), "enter 1 line; exit 1 line");
}

TEST(a_concave_zone_is_crossed_twice) {
    open_paused("{zones: [{name: cup, points: [[20, 20], [30, 20], [30, 40], [28, 40], [28, 22], "
                "[22, 22], [22, 40], [20, 40]]}], movers: [{at: [19, 30], velocity: [780, 0]}]}");
    Peer *witness = open_witness();
    run_ticks(1);
    assert_string_equal(events_of(witness), "enter 1 cup; exit 1 cup; enter 1 cup; exit 1 cup");
}

TEST(zones_are_reported_in_the_order_of_the_path) {
    open_paused("{zones: [{name: c, box: [26, 0, 28, 60]}, {name: b, box: [24, 0, 26, 60]}, {name: "
                "a, circle: [22, 30, 1]}], movers: [{at: [19, 30], velocity: [780, 0]}]}");
    Peer *witness = open_witness();
    run_ticks(1);
    assert_string_equal(events_of(witness),
                        "enter 1 a; exit 1 a; enter 1 b; exit 1 b; enter 1 c; exit 1 c");
}

TEST(a_mover_placed_on_a_wall_leaves_it) {
    open_paused("{floor: 0.5, walls: [{points: [[50, 0], [50, 60]]}, {circle: [20, 30, 5]}], "
                "movers: [{}, {at: [25, 30]}]}");
    run_for(3);
    assert_between(fabs(see("1").at.x - 50), 0.49, 0.6);
    assert_between(fabs(see("2").at.x - 25), 0.49, 0.6);
}

TEST(a_teleport_leaves_and_enters_but_crosses_nothing) {
    open_paused("{zones: [{name: a, circle: [10, 30, 2]}, {name: b, circle: [20, 30, 2]}, {name: "
                "c, circle: [30, 30, 2]}], movers: [{at: [10, 30]}]}");
    Peer *witness = open_witness();
    call("{op: set, mover: 1, at: [30, 30]}");
    run_ticks(2);
    assert_string_equal(events_of(witness), "exit 1 a; enter 1 c");
}

TEST(a_kind_that_moves_a_mover_teleports_it) {
    open_paused("{kinds: {home: {at: [5, 5]}}, movers: [{}]}");
    Peer *peer = rig_connect(rig);
    call("{op: set, mover: 1, kind: home}");
    call_as(peer, "{op: join}");
    rig_pass(rig, SECOND / 2);
    json_t *mover =
        json_array_get(json_object_get(json_array_get(peer->snapshots, 0), "movers"), 0);
    assert_vec(json_to_vec(json_object_get(mover, "at")), 0, 5, 5);
    assert_near(json_number_at(mover, "teleports"), 1, 0);
}

TEST(the_later_zone_wins_only_the_keys_that_it_sets) {
    open_paused("{gravity: [0, -1], wind: [7, 0], zones: [{box: [0, 0, 100, 60], gravity: [0, 2], "
                "wind: [1, 0]}, {circle: [50, 30, 9], gravity: [0, 3]}], movers: [{}]}");
    run_for(1);
    assert_vec(see("1").velocity, 1e-6, 1, 3);
}

TEST(a_contact_is_reported_once_with_its_impulse) {
    open_paused(
        "{movers: [{at: [40, 30], velocity: [6, 0], bounce: 0.5}, {at: [45, 30], mass: 3}]}");
    Peer *witness = open_witness();
    run_for(2);
    rig_pass(rig, 100 * MILLISECOND);
    json_t *event = json_array_get(witness->events, 0);
    assert_near(json_number_at(event, "impulse"), 6.75, 1e-3);
    assert_vec(json_to_vec(json_object_get(event, "at")), 1e-3, 44.5, 30);
    assert_string_equal(events_of(witness), "contact 1 2");
}

TEST(a_contact_is_reported_where_it_happens_within_the_tick) {
    static const char *const keys[] = {"sensor", "fixed"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        open_paused(
            "{movers: [{at: [10, 30], velocity: [600, 0], %s: true}, {at: [19, 30], radius: 1}]}",
            keys[i]);
        Peer *witness = open_witness();
        run_ticks(1);
        rig_pass(rig, 100 * MILLISECOND);
        assert_vec(json_to_vec(json_object_get(json_array_get(witness->events, 0), "at")), 1e-3, 18,
                   30);
    }
}

TEST(a_resting_contact_does_not_begin_again) {
    open_paused("{gravity: [0, -9.8], walls: [{name: shelf, points: [[40, 10], [50, 10], [60, "
                "10]]}], movers: [{at: [45, 12], velocity: [3, 0], bounce: 0, friction: 0}, {at: "
                "[5, 2], bounce: 0}]}");
    Peer *witness = open_witness();
    run_for(4);
    const char *events = events_of(witness);
    assert_true(strcmp(events, "contact 1 shelf; contact 2 bottom") == 0 ||
                strcmp(events, "contact 2 bottom; contact 1 shelf") == 0);
}

TEST(a_sensor_reports_and_pushes_nothing) {
    static const int speeds[] = {5, 600};
    for (size_t i = 0; i < COUNT_OF(speeds); i++) {
        open_paused("{size: [5000, 60], movers: [{at: [10, 30], velocity: [%d, 0]}, {at: [15, "
                    "30.2], sensor: true}]}",
                    speeds[i]);
        Peer *witness = open_witness();
        run_for(2);
        assert_string_equal(events_of(witness), "contact 1 2");
        assert_vec(see("1").velocity, 0, speeds[i], 0);
        assert_vec(see("2").at, 0, 15, 30.2);
    }
}

TEST(an_open_edge_loses_a_mover_and_its_links) {
    open_paused("{edges: open, movers: [{name: m, at: [99, 30], velocity: [5, 0]}, {at: [90, "
                "30]}], links: [{type: rope, a: m, b: 2, length: 50}]}");
    Peer *witness = open_witness();
    call("{op: push, mover: m, force: [1, 0], for: 9}");
    run_for(1);
    assert_string_equal(events_of(witness), "lost 1");
    assert_refused(ask(rig->admin, "{op: get, mover: m}"), "not_found", "\"m\"");
    assert_int_equal(json_array_size(json_object_get(call("{op: geometry}"), "links")), 0);
}

TEST(movers_lost_in_one_tick_take_their_links_and_no_others) {
    open_paused("{edges: open, movers: [{at: [50, 30]}, {at: [99.9, 9], velocity: [50, 0]}, "
                "{at: [99.9, 20], velocity: [50, 0]}, {at: [60, 30]}], links: ["
                "{type: rope, a: 1, b: 2, length: 99}, {type: rope, a: 3, b: [9, 9], length: 200},"
                "{type: rope, a: 2, b: 3, length: 99}, {type: rod, a: 1, b: 4, name: kept}]}");
    run_ticks(1);
    json_t *links = json_object_get(call("{op: geometry}"), "links");
    assert_int_equal(json_array_size(links), 1);
    assert_string_equal(json_text_at(json_array_get(links, 0), "name"), "kept");
    run_ticks(30);
    assert_vec(see("4").at, 1e-3, 60, 30);
}

TEST(a_rope_is_slack_until_taut_and_a_rod_never) {
    open_paused(
        "{movers: [{at: [10, 10], velocity: [2, 0]}, {at: [15, 10]}, {at: [10, 40], velocity: [2, "
        "0]}, {at: [15, 40]}], links: [{type: rope, a: 1, b: 2}, {type: rod, a: 3, b: 4}]}");
    run_for(1);
    assert_vec(see("2").velocity, 1e-6, 0, 0);
    assert_vec(see("4").velocity, 1e-3, 1, 0);
    assert_near(vec_distance(see("3").at, see("4").at), 5, 1e-3);
}

TEST(a_box_holds_from_inside_and_repels_from_outside) {
    open_paused("{walls: [{box: [40, 20, 60, 40], bounce: 0.5}], movers: [{velocity: [8, 0]}, {at: "
                "[65, 35], velocity: [-8, 0]}]}");
    run_for(1.5);
    assert_vec(see("1").velocity, 1e-3, -4, 0);
    assert_vec(see("2").velocity, 1e-3, 4, 0);
}

TEST(geometry_changes_while_the_room_runs) {
    open_paused("{gravity: [0, -9.8], walls: [{name: door, points: [[40, 20], [60, 20]]}], movers: "
                "[{at: [50, 20.5], bounce: 0}]}");
    double version = json_number_at(call("{op: geometry}"), "geometry");
    run_for(5);
    assert_near(statistic("awake"), 0, 0);
    call("{op: set, wall: door, points: [[40, 10], [60, 10]]}");
    run_for(5);
    assert_vec(see("1").at, 0.01, 50, 10.5);
    call("{op: remove, wall: door}");
    run_for(5);
    assert_vec(see("1").at, 0.01, 50, 0.5);
    call("{op: spawn, zone: {name: lift, box: [40, 0, 60, 60], gravity: [0, 2]}}");
    run_for(2);
    assert_vec(see("1").at, 0.02, 50, 4.5);
    call("{op: spawn, link: {name: tie, type: rope, a: 1, b: [50, 0], length: 6}}");
    run_for(5);
    assert_vec(see("1").at, 0.01, 50, 6);
    call("{op: remove, link: tie}");
    run_for(1);
    assert_vec(see("1").at, 0.02, 50, 7);
    assert_true(json_number_at(call("{op: geometry}"), "geometry") >= version + 5);
}

TEST(a_ray_finds_the_first_thing_of_its_layers) {
    open_paused("{walls: [{name: fence, points: [[70, 0], [70, 60]], layer: wood}], movers: "
                "[{radius: 2}, {at: [60, 30]}]}");
    json_t *hit = json_object_get(call("{op: query, ray: [[10, 30], [90, 30]]}"), "hit");
    assert_near(json_number_at(hit, "mover"), 1, 0);
    assert_near(json_number_at(hit, "distance"), 38, 1e-6);
    assert_vec(json_to_vec(json_object_get(hit, "normal")), 1e-6, -1, 0);
    assert_string_equal(
        json_text_at(
            json_object_get(call("{op: query, ray: [[10, 30], [90, 30]], hits: [wood]}"), "hit"),
            "wall"),
        "fence");
    assert_true(json_is_null(json_object_get(call("{op: query, ray: [[10, 5], [20, 5]]}"), "hit")));
}

TEST(a_ray_cannot_slip_through_a_corner_and_may_leave_a_wall) {
    open_paused("{walls: [{box: [10, 10, 20, 20]}]}");

    const struct {
        const char *ray;
        Vec at;
    } cases[] = {{"0, 0, 50, 50", {10, 10}},  {"30, 30, 1, 1", {20, 20}},
                 {"5, 25, 25, 5", {10, 20}},  {"15, 10, 15, 50", {15, 20}},
                 {"15, 20, 15, 1", {15, 10}}, {"15, 10, 15, -9", {15, 0}}};

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_t *hit = json_object_get(call("{op: query, ray: [%s]}", cases[i].ray), "hit");
        assert_same_vec(json_to_vec(json_object_get(hit, "at")), cases[i].at, 1e-6);
    }
    json_t *hit = json_object_get(call("{op: query, ray: [12, 30, 18, 0]}"), "hit");
    assert_vec(json_to_vec(json_object_get(hit, "normal")), 0, 0, 1);
    hit = json_object_get(call("{op: query, ray: [12, 15, 18, 45]}"), "hit");
    assert_vec(json_to_vec(json_object_get(hit, "normal")), 0, 0, -1);
}

TEST(a_shape_finds_the_movers_inside) {
    open_paused("{movers: [{at: [10, 10]}, {at: [20, 10]}, {at: [20, 20]}]}");
    static const char *const cases[][2] = {{"box: [15, 5, 25, 25]", "[2, 3]"},
                                           {"circle: [12, 10, 3]", "[1]"},
                                           {"points: [[0, 0], [35, 0], [0, 35]]", "[1, 2]"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_t *want = json_loads(cases[i][1], 0, NULL);
        assert_true(
            json_equal(json_object_get(call("{op: query, %s}", cases[i][0]), "movers"), want));
        json_decref(want);
    }
}

static void open_resting_stack(void) {
    open_paused("{gravity: [0, -9.8], kinds: {k: {bounce: 0}}, movers: [{kind: k, at: [50, 0.5]}, "
                "{kind: k, at: [50, 1.5]}, {kind: k, at: [50, 2.5]}, {kind: k, at: [90, 0.5]}]}");
    run_for(5);
    assert_near(statistic("awake"), 0, 0);
}

TEST(sleepers_wake_when_pushed_touched_or_left_without_support) {
    open_resting_stack();
    call("{op: push, mover: 3, force: [0, 19.6], for: 1}");
    run_ticks(1);
    assert_near(statistic("awake"), 3, 0);
    run_ticks(59);
    assert_vec(see("3").at, 0.02, 50, 2.5 + G / 2);

    open_resting_stack();
    call("{op: spawn, at: [40, 2.5], velocity: [600, 0], bounce: 0}");
    run_ticks(2);
    assert_true(see("3").velocity.x > 200);

    open_resting_stack();
    call("{op: remove, mover: 1}");
    run_for(3);
    assert_vec(see("3").at, 0.01, 50, 1.5);

    open_resting_stack();
    call("{op: set, gravity: [0, 2]}");
    run_for(2);
    assert_vec(see("4").at, 0.02, 90, 4.5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(a_thin_zone_is_entered_and_left_within_one_tick),
        CASE(a_concave_zone_is_crossed_twice),
        CASE(zones_are_reported_in_the_order_of_the_path),
        CASE(a_mover_placed_on_a_wall_leaves_it),
        CASE(a_teleport_leaves_and_enters_but_crosses_nothing),
        CASE(a_kind_that_moves_a_mover_teleports_it),
        CASE(the_later_zone_wins_only_the_keys_that_it_sets),
        CASE(a_contact_is_reported_once_with_its_impulse),
        CASE(a_contact_is_reported_where_it_happens_within_the_tick),
        CASE(a_resting_contact_does_not_begin_again),
        CASE(a_sensor_reports_and_pushes_nothing),
        CASE(an_open_edge_loses_a_mover_and_its_links),
        CASE(movers_lost_in_one_tick_take_their_links_and_no_others),
        CASE(a_rope_is_slack_until_taut_and_a_rod_never),
        CASE(a_box_holds_from_inside_and_repels_from_outside),
        CASE(geometry_changes_while_the_room_runs),
        CASE(a_ray_finds_the_first_thing_of_its_layers),
        CASE(a_ray_cannot_slip_through_a_corner_and_may_leave_a_wall),
        CASE(a_shape_finds_the_movers_inside),
        CASE(sleepers_wake_when_pushed_touched_or_left_without_support),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
