// Rigid bodies against their closed forms.
#include "tests/unit/support.h"

#define EARTH "gravity: [0, -9.8], "
#define DEAD "bounce: 0, friction: 0.6"
#define IDEAL "bounce: 1, friction: 0"

static double torque_on(const char *mover, const char *cause) {
    return json_number_at(json_object_get(details_of(mover), "torques"), cause);
}

TEST(a_torque_turns_each_shape_by_its_inertia) {
    const struct {
        const char *shape;
        double per_kg;
    } cases[] = {
        {"{box: [3, 1]}", 10.0 / 12},
        {"{capsule: [2, 0.5]}", (10.0 / 12 + PI / 4 * (1.125 + 4 / (3 * PI))) / (2 + PI / 4)},
        {"{points: [[0, 0], [0, 3], [4, 0]]}", 25.0 / 18},
        {"[{circle: 0.5, at: [-2, 0]}, {circle: 0.5, at: [2, 0]}]", 4.125},
        {"[{box: [2, 1], at: [-0.5, 0]}, {box: [2, 1], at: [0.5, 0]}]", 10.0 / 12},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        open_paused("{movers: [{shape: %s, mass: 6}]}", cases[i].shape);
        call("{op: push, mover: 1, torque: 3, for: 2}");
        run_for(2);
        assert_near(json_number_at(details_of("1"), "inertia"), 6 * cases[i].per_kg, 1e-3);
        assert_near(see("1").omega, 1 / cases[i].per_kg, 1e-3);
        assert_near(see("1").angle, 1 / cases[i].per_kg, 1e-3);
    }
}

TEST(a_shape_is_taken_as_people_draw_it) {
    static const char *const drawings[] = {
        "[0, 0], [3, 0], [0, 6]",
        "[0, 0], [0, 6], [3, 0], [0, 0]",
        "[0, 0], [0, 0], [1, 0], [2, 0], [3, 0], [1.5, 3], [0, 6], [0, 6], [0, 1]",
    };
    for (size_t i = 0; i < COUNT_OF(drawings); i++) {
        open_paused("{movers: [{at: [10, 10], shape: {points: [%s]}}]}", drawings[i]);
        assert_vec(see("1").at, 1e-4, 11, 12);
        assert_near(see("1").radius, sqrt(17), 1e-4);
    }
}

TEST(a_bad_shape_is_refused_with_its_line_and_cause) {
    static const char *const cases[][2] = {
        {"{box: [1, 0]}", "flat"},
        {"{points: [[0, 0], [1, 1], [2, 2]]}", "flat"},
        {"{points: [[0, 0], [2, 2], [2, 0], [0, 2]]}", "cross"},
        {"{box: [1, 1], circle: 1}", "one of"},
        {"[]", "part"},
        {"{capsule: [1, -1]}", "capsule"},
        {"{box: [2000, 1]}", "shape"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        open_paused("{movers: [{}]}");
        assert_refused(ask(rig->admin, "{op: set, mover: 1, mass: 5, shape: %s}", cases[i][0]),
                       "bad_request", cases[i][1]);
        assert_near(see("1").mass, 1, 0);
        char scene[200];
        Error error = {0};
        snprintf(scene, sizeof scene, "movers:\n  - mass: 2\n    shape: %s\n", cases[i][0]);
        assert_null(rig_create(scene, (ServiceConfig){0}, &error));
        assert_contains(error.message, cases[i][1]);
        assert_int_equal(error.line, 3);
    }
}

TEST(a_blow_at_one_end_moves_and_turns_a_plank) {
    open_paused("{movers: [{shape: {box: [6, 0.2]}, mass: 4}]}");
    call("{op: impulse, mover: 1, impulse: [0, 8], point: [3, 0]}");
    run_for(1);
    assert_vec(see("1").velocity, 1e-3, 0, 2);
    assert_near(see("1").omega, 24 / (4 * 36.04 / 12), 1e-3);
}

TEST(two_clients_carry_a_plank_by_its_ends) {
    open_paused("{movers: [{shape: {box: [8, 0.5]}, at: [50, 10], mass: 50}]}");
    for (int end = -4; end <= 4; end += 8)
        call_as(rig_connect(rig), "{op: push, mover: 1, force: [0, 100], point: [%d, 0], for: 3}",
                end);
    run_for(3);
    assert_vec(see("1").at, 0.002, 50, 28);
    assert_near(see("1").angle, 0, 0.002);
}

TEST(no_lever_gets_round_max_force) {
    open_paused("{movers: [{shape: {box: [6, 8]}, mass: 900, max_force: 100}]}");
    call("{op: push, mover: 1, force: [0, 100], point: [50, 0], torque: 400, for: 1}");
    run_ticks(1);
    assert_near(torque_on("1", "push"), 500, 0.01);
}

TEST(a_crate_dangles_from_the_corner_that_is_held) {
    open_paused("{" EARTH "movers: [{shape: {box: [2, 2]}, at: [50, 1], mass: 3}]}");
    call("{op: pull, mover: 1, point: [1, 1], to: [55, 20], for: 40}");
    run_for(30);
    assert_vec(see("1").at, 0.01, 55, 20 - sqrt(2));
    assert_near(remainder(see("1").angle, 2 * PI), PI / 4, 0.01);
}

// Part of the pull lifts the sled, and so lessens its friction.
TEST(a_sled_is_pulled_at_an_angle) {
    open_paused(
        "{" EARTH
        "movers: [{shape: {box: [2, 0.4]}, at: [5, 0.2], mass: 36.3, bounce: 0, friction: 0.15}]}");
    run_for(1);
    call("{op: push, mover: 1, force: 100@30, for: 4}");
    run_for(4);
    assert_near(see("1").at.x, 5 + 8 * (polar(100, 30).x - 0.15 * (36.3 * G - 50)) / 36.3, 0.02);
}

// Returns how far the body goes in 3 s down a slope of 25°.
static double descent(const char *keys, double height) {
    Vec top = vec_add((Vec){20, 40}, polar(-5, -25)), foot = vec_add(top, polar(65, -25)),
        start = vec_add((Vec){20, 40}, polar(height, 65));
    open_paused("{" EARTH "walls: [{points: [[%f, %f], [%f, %f]]}], movers: [{%s, at: [%f, %f], "
                "angle: %f, bounce: 0}]}",
                top.x, top.y, foot.x, foot.y, keys, start.x, start.y, -25 * PI / 180);
    run_for(3);
    return vec_distance(see("1").at, start);
}

TEST(on_a_slope_a_crate_holds_or_slides_and_a_hoop_rolls) {
    Vec weight = polar(4.5 * G, 25);
    assert_near(descent("shape: {box: [2, 1]}, friction: 0.5", 0.5), 0, 0.01);
    assert_near(descent("shape: {box: [2, 1]}, friction: 0.3", 0.5), weight.y - 0.3 * weight.x,
                0.04);
    assert_near(descent("shape: {circle: 1}, friction: 1", 1), weight.y * 2 / 3, 0.06);
    assert_near(descent("spin: true, radius: 1, inertia: 1, friction: 1", 1), weight.y / 2, 0.05);
}

// Pushed at the top, it tips when force × height exceeds weight × half its width.
TEST(a_wardrobe_tips_at_the_right_force) {
    for (int percent = 95; percent <= 105; percent += 10) {
        open_paused("{" EARTH "movers: [{shape: {box: [1, 2]}, at: [50, 1], mass: 40, " DEAD "}]}");
        run_for(1);
        call("{op: push, mover: 1, force: [%f, 0], point: [-0.5, 1], for: 4}", percent * G / 10);
        run_for(4);
        assert_int_equal(fabs(see("1").angle) > 0.3, percent > 100);
    }
}

// Against a smooth wall, it stands if the floor's friction is above 1 / (2 tan 60°), or 0.289.
TEST(a_ladder_stands_or_slips) {
    for (int percent = 26; percent <= 32; percent += 6) {
        Vec centre = vec_add(polar(2, 60), (Vec){48 - 0.01, 0.01});
        open_paused(
            "{" EARTH
            "walls: [{points: [[50, 0], [50, 9]], friction: 0}], movers: [{shape: {capsule: [4, "
            "0.01]}, at: [%f, %f], angle: %f, mass: 10, bounce: 0, friction: %g}]}",
            centre.x, centre.y, PI / 3, percent / 100.0);
        run_for(4);
        assert_int_equal(vec_distance(see("1").at, centre) < 0.02, percent > 29);
    }
    json_t *contact;
    size_t index;
    json_t *contacts = json_object_get(details_of("1"), "contacts");
    assert_int_equal(json_array_size(contacts), 2);
    json_array_foreach (contacts, index, contact) {
        Vec force = json_to_vec(json_object_get(contact, "force"));
        double thrust = 5 * G / tan(PI / 3);
        assert_same_vec(
            force, json_object_get(contact, "wall") ? ((Vec){-thrust, 0}) : ((Vec){thrust, 10 * G}),
            0.5);
    }
    assert_near(torque_on("1", "net"), 0, 0.05);
}

// The nth book from the top may jut 1/2n of its length beyond the one below, and no more.
TEST(books_overhang_a_table) {
    for (int percent = 90; percent <= 110; percent += 20) {
        open_paused("{" EARTH "walls: [{box: [40, 0, 50, 10]}]}");
        Vec at = {49, 9.85};
        for (int level = 0; level < 4; level++) {
            at = vec_add(at, (Vec){percent / 100.0 / (4 - level), 0.3});
            call("{op: spawn, shape: {box: [2, 0.3]}, at: [%f, %f], " DEAD "}", at.x, at.y);
        }
        run_for(10);
        assert_int_equal(vec_distance(see("4").at, at) < 0.03, percent < 100);
    }
}

TEST(a_tower_and_a_pyramid_stand_and_sleep) {
    Vec places[12 + 210];
    uint32_t count = 0;
    for (int i = 0; i < 12; i++)
        places[count++] = (Vec){10 + 0.02 * (i % 3), 0.5 + i};
    for (int row = 0; row < 20; row++)
        for (int i = 0; i < 20 - row; i++)
            places[count++] = (Vec){40 + row / 2.0 + i, 0.5 + row};
    open_paused("{" EARTH "}");
    for (uint32_t i = 0; i < count; i++)
        call("{op: spawn, shape: {box: [1, 1]}, at: [%f, %f], " DEAD "}", places[i].x, places[i].y);
    run_for(30);
    const Seen *crates = see_all(&count);
    for (uint32_t i = 0; i < count; i++) {
        assert_same_vec(crates[i].at, places[i], 0.08);
        assert_near(crates[i].speed, 0, 0);
    }
}

TEST(a_crate_slides_over_the_seams_of_tiles) {
    open_paused("{" EARTH "movers: [{shape: {box: [0.8, 0.8]}, at: [2, 10.4], velocity: [8, 0], "
                "bounce: 0, friction: 0}]}");
    for (int x = 0; x < 95; x++)
        call("{op: spawn, wall: {box: [%d, 9, %d, 10]}}", x, x + 1);
    run_for(10);
    assert_vec(see("1").at, 0.02, 82, 10.4);
    assert_near(see("1").angle, 0, 0.02);
}

TEST(a_flat_bounce_gives_no_spin) {
    open_paused("{movers: [{shape: {box: [1, 3]}, at: [90, 30], velocity: [10, 0], " IDEAL "}]}");
    run_for(2);
    assert_vec(see("1").velocity, 0.001, -10, 0);
    assert_near(see("1").omega, 0, 0.001);
}

// Each strikes at far more points than an impact has room for.
TEST(nor_does_a_flat_bounce_at_many_points) {
    Buffer comb = {0}, tiles = {0}, pegs = {0};
    for (int i = 0; i < 32; i++)
        buffer_printf(&comb, "{box: [1, 0.05], at: [0, %g]}, ", (i - 15.5) / 8);
    for (int i = 0; i < 80; i++)
        buffer_printf(&tiles, "{points: [[95, %g], [95, %g]]}, ", 28 + i / 20.0, 28.05 + i / 20.0);
    for (int i = 0; i < 40; i++)
        buffer_printf(&pegs, "{at: [95, %g], radius: 0.04, fixed: true, " IDEAL "}, ",
                      28.05 + i / 10.0);
    const char *const cases[][3] = {{buffer_text(&comb), "", ""},
                                    {buffer_text(&comb), "",
                                     "{shape: {box: [1, 9]}, at: [96, 30], "
                                     "fixed: true, " IDEAL "}"},
                                    {"{box: [1, 4]}", buffer_text(&tiles), ""},
                                    {"{box: [1, 4]}", "", buffer_text(&pegs)}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        open_paused("{movers: [{shape: [%s], at: [90, 30], velocity: [10, 0], " IDEAL
                    "}, %s], walls: [%s]}",
                    cases[i][0], cases[i][2], cases[i][1]);
        run_for(2);
        assert_vec(see("1").velocity, 0.001, -10, 0);
        assert_near(see("1").omega, 0, 0.001);
    }
    list_free(&comb);
    list_free(&tiles);
    list_free(&pegs);
}

TEST(a_shape_of_many_parts_lands_dead_and_tells_its_whole_impulse) {
    open_paused("{movers: [{at: [50, 0.6], velocity: [0, -1], mass: 2, bounce: 0, shape: ["
                "{box: [1, 1], at: [-2, 0]}, {box: [1, 1], at: [-1, 0]}, {box: [1, 1]}, "
                "{box: [1, 1], at: [1, 0]}, {box: [1, 1], at: [2, 0]}]}]}");
    json_t *events = json_object_get(call("{op: step, ticks: 20, events: [contact]}"), "events");
    assert_near(see("1").speed, 0, 1e-4);
    assert_near(see("1").omega, 0, 1e-4);
    assert_near(json_number_at(json_array_get(events, 0), "impulse"), 2, 0.01);
}

TEST(a_ball_strikes_a_bat_off_centre) {
    double inertia = 3 * 16.04 / 12, impulse = 12 / (4.0 / 3 + 2.25 / inertia);
    open_paused("{movers: [{shape: {box: [0.2, 4]}, at: [50, 30], mass: 3, " IDEAL
                "}, {at: [47, 31.5], radius: 0.2, velocity: [6, 0], " IDEAL "}]}");
    run_for(0.6);
    assert_vec(see("2").velocity, 0.001, 6 - impulse, 0);
    assert_vec(see("1").velocity, 0.001, impulse / 3, 0);
    assert_near(see("1").omega, -1.5 * impulse / inertia, 0.001);
}

TEST(nothing_fast_gets_through) {
    open_paused("{walls: [{points: [[50, 0], [50, 60]]}], movers: [{shape: {box: [3, 0.1]}, at: "
                "[20, 30], velocity: [600, 0], omega: 40, " DEAD "}]}");
    for (int tick = 0; tick < 60; tick++) {
        run_ticks(1);
        assert_between(see("1").at.x, 0, 50);
    }
    open_paused("{movers: [{shape: {box: [0.1, 10]}, at: [50, 30], mass: 1000}, {at: [20, 30], "
                "radius: 0.05, mass: 0.01, velocity: [900, 0]}]}");
    for (int tick = 0; tick < 12; tick++) {
        run_ticks(1);
        assert_between(see("2").at.x, 0, 50);
    }
}

TEST(a_cup_holds_a_ball) {
    open_paused("{" EARTH "movers: [{at: [50, 6], " DEAD "}, {at: [50, 0], mass: 10, " DEAD
                ", shape: {points: [[-2, 0], [2, 0], [2, 3], [1.6, 3], [1.6, 0.4], [-1.6, 0.4], "
                "[-1.6, 3], [-2, 3]]}}]}");
    run_for(4);
    assert_vec(see("1").at, 0.02, 50, 0.9);
}

TEST(a_platform_carries_a_crate) {
    open_paused("{" EARTH "kinds: {lift: {velocity: [2, 1], " DEAD
                "}}, movers: [{kind: lift, shape: {box: [6, 0.5]}, at: [20, 10], fixed: true}, "
                "{kind: lift, shape: {box: [1, 1]}, at: [20, 10.75]}]}");
    run_for(10);
    assert_vec(see("2").at, 0.02, 40, 20.75);
}

TEST(a_ledge_bears_only_what_has_cleared_it) {
    for (int clears = 0; clears <= 1; clears++) {
        open_paused("{" EARTH "walls: [{points: [[45, 5], [55, 5]], one_way: [0, 1]}], movers: "
                    "[{shape: {box: [1, 1]}, at: [50, 0.5], velocity: [0, %g], " DEAD "}]}",
                    clears ? 12 : 9.2);
        run_for(4);
        assert_vec(see("1").at, 0.02, 50, clears ? 5.5 : 0.5);
    }
}

// A smooth bowl gives a pendulum, whose length is its radius less the ball's.
TEST(a_ball_swings_in_an_arc) {
    Vec start = vec_add((Vec){50, 30}, polar(9.5, -80));
    open_paused(
        "{" EARTH
        "walls: [{arc: [50, 30, 10, 3.5, 6]}], movers: [{at: [%f, %f], bounce: 0, friction: 0}]}",
        start.x, start.y);
    run_for(3 * 2 * PI * sqrt(9.5 / G) * (1 + square(PI / 18) / 16));
    assert_same_vec(see("1").at, start, 0.03);
}

TEST(the_floor_stops_a_spinning_crate) {
    open_paused("{floor: 0.4, movers: [{shape: {box: [2, 1]}, omega: 6}]}");
    for (int tick = 0; tick < 180; tick++) {
        run_ticks(1);
        assert_between(see("1").omega, tick <= 20, 6);
    }
    assert_near(see("1").omega, 0, 0);
}

// An ellipse with a = 20 m and e = 0.5, for ten periods of 12 s.
TEST(a_planet_keeps_its_orbit) {
    double mu = 4 * PI * PI * 8000 / 144;
    open_paused("{movers: [{at: [50, 30], fixed: true, attracts: %f}, {at: [80, 30], velocity: [0, "
                "%.9f]}]}",
                mu, sqrt(mu / 60));
    run_for(120);
    assert_vec(see("2").at, 0.15, 80, 30);
    assert_vec(force_on("2", "attraction"), 0.02, -mu / 900, 0);
}

TEST(a_lifetime_ends_with_an_event) {
    open_paused("{movers: [{lifetime: 1}]}");
    Peer *witness = rig_connect(rig);
    peer_join(witness, "{role: spectator, events: [expired]}");
    rig_pass(rig, 50 * MILLISECOND);
    run_ticks(59);
    assert_string_equal(events_of(witness), "");
    run_ticks(1);
    assert_string_equal(events_of(witness), "expired 1");
    assert_near(json_number_at(call("{op: get}"), "count"), 0, 0);
}

static size_t count_found(const char *query) {
    return json_array_size(json_object_get(call("{op: query, %s}", query), "movers"));
}

TEST(queries_know_shapes) {
    open_paused("{movers: [{shape: {box: [2, 2]}, at: [50, 30], angle: %.9f}, {at: [55, 30.5]}]}",
                PI / 4);
    json_t *hit = json_object_get(call("{op: query, ray: [[40, 30.5], [60, 30.5]]}"), "hit");
    assert_vec(json_to_vec(json_object_get(hit, "at")), 1e-4, 50.5 - sqrt(2), 30.5);
    assert_same_vec(json_to_vec(json_object_get(hit, "normal")), polar(1, 135), 1e-4);
    hit = json_object_get(call("{op: query, ray: [[40, 30], [60, 30]], radius: 2}"), "hit");
    assert_near(json_number_at(hit, "distance"), 8 - sqrt(2), 1e-4);
    hit = json_object_get(call("{op: query, ray: [[40, 30.5], [60, 30.5]], ignore: 1}"), "hit");
    assert_near(json_number_at(hit, "mover"), 2, 0);
    assert_int_equal(count_found("box: [50.6, 30.6, 52, 32]"), 0);
    assert_int_equal(count_found("box: [50.6, 30.6, 52, 32], touching: true"), 1);
    assert_int_equal(count_found("box: [50.8, 30.8, 52, 32], touching: true"), 0);
}

TEST(a_dead_weight_does_not_rebound_from_a_light_one) {
    open_paused("{" EARTH "size: [1.02, 10], movers: [{at: [0.51, 0.5], bounce: 0}, {at: [0.51, "
                "4.5], mass: 10, bounce: 0}]}");
    run_for(0.8);
    for (int tick = 0; tick < 120; tick++) {
        run_ticks(1);
        assert_near(see("2").at.y, 1.5, 0.08);
    }
}

TEST(a_ball_splits_a_pair_evenly) {
    open_paused("{kinds: {ball: {" IDEAL
                "}}, movers: [{kind: ball, at: [45, 30], velocity: [5, 0]}, {kind: ball, at: [50, "
                "30.5]}, {kind: ball, at: [50, 29.5]}]}");
    run_for(2);
    assert_near(see("1").speed, 1, 0.01);
    assert_near(see("2").speed, 2 * sqrt(3), 0.01);
    assert_near(see("3").speed, 2 * sqrt(3), 0.01);
}

static int contacts_of_first(Peer *witness) {
    int count = 0;
    for (const char *text = events_of(witness); (text = strstr(text, "contact 1 ")); text++)
        count++;
    return count;
}

TEST(each_contact_is_reported_once) {
    open_paused("{movers: [{at: [40, 30], velocity: [2, 0], radius: 1}]}");
    for (int i = 0; i < 12; i++)
        call("{op: spawn, at: [%g, 30], radius: 0.3, sensor: true, fixed: true}", 50 + i / 100.0);
    Peer *witness = open_witness();
    run_for(8);
    assert_int_equal(contacts_of_first(witness), 12);

    open_paused("{" EARTH
                "walls: [{box: [10, 10, 30, 20]}], movers: [{at: [25, 10.5], velocity: [5, 0], "
                "bounce: 0, friction: 0}, {at: [15, 10.5], shape: {box: [1, 1]}, " DEAD "}]}");
    witness = open_witness();
    run_for(0.5);
    assert_int_equal(contacts_of_first(witness), 1);
    run_for(1);
    assert_string_equal(events_of(witness), "contact 1 1");
    for (int id = 1; id <= 2; id++)
        call("{op: set, mover: %d, mass: 3, color: red}", id);
    run_for(1);
    assert_string_equal(events_of(witness), "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(a_torque_turns_each_shape_by_its_inertia),
        CASE(a_shape_is_taken_as_people_draw_it),
        CASE(a_bad_shape_is_refused_with_its_line_and_cause),
        CASE(a_blow_at_one_end_moves_and_turns_a_plank),
        CASE(two_clients_carry_a_plank_by_its_ends),
        CASE(no_lever_gets_round_max_force),
        CASE(a_crate_dangles_from_the_corner_that_is_held),
        CASE(a_sled_is_pulled_at_an_angle),
        CASE(on_a_slope_a_crate_holds_or_slides_and_a_hoop_rolls),
        CASE(a_wardrobe_tips_at_the_right_force),
        CASE(a_ladder_stands_or_slips),
        CASE(books_overhang_a_table),
        CASE(a_tower_and_a_pyramid_stand_and_sleep),
        CASE(a_crate_slides_over_the_seams_of_tiles),
        CASE(a_flat_bounce_gives_no_spin),
        CASE(nor_does_a_flat_bounce_at_many_points),
        CASE(a_shape_of_many_parts_lands_dead_and_tells_its_whole_impulse),
        CASE(a_ball_strikes_a_bat_off_centre),
        CASE(nothing_fast_gets_through),
        CASE(a_cup_holds_a_ball),
        CASE(a_platform_carries_a_crate),
        CASE(a_ledge_bears_only_what_has_cleared_it),
        CASE(a_ball_swings_in_an_arc),
        CASE(the_floor_stops_a_spinning_crate),
        CASE(a_planet_keeps_its_orbit),
        CASE(a_lifetime_ends_with_an_event),
        CASE(queries_know_shapes),
        CASE(a_dead_weight_does_not_rebound_from_a_light_one),
        CASE(a_ball_splits_a_pair_evenly),
        CASE(each_contact_is_reported_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
