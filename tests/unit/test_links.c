// Links and joints against their closed forms.
#include "tests/unit/support.h"

#define EARTH "gravity: [0, -9.8], "
#define DEAD "bounce: 0, friction: 0.6"
#define IDEAL "bounce: 1, friction: 0"

// Discs on a circle of 2 m, each linked to every other.
static void add_braced_ring(int count, double height, const char *link) {
    for (int i = 0; i < count; i++) {
        Vec at = vec_add((Vec){50, height}, polar(2, 360.0 * i / count));
        call("{op: spawn, at: [%.17g, %.17g], radius: 0.3}", at.x, at.y);
    }
    for (int a = 1; a <= count; a++)
        for (int b = a + 1; b <= count; b++)
            call("{op: spawn, link: {a: %d, b: %d, %s}}", a, b, link);
}

static double greatest_speed_in(double seconds) {
    double greatest = 0;
    for (int i = 0; i < 10 * seconds; i++) {
        run_for(0.1);
        uint32_t count;
        for (const Seen *mover = see_all(&count); count--; mover++)
            greatest = greater(greatest, mover->speed);
    }
    return greatest;
}

TEST(a_braced_frame_stands_still) {
    open_paused("{" EARTH "}");
    add_braced_ring(12, 2.3, "type: rod");
    assert_near(greatest_speed_in(3), 0, 0.5);
}

// A nudge of 1 J can give no disc of 1 kg over √2 m/s.
TEST(stiff_springs_make_no_energy) {
    open_paused("{}");
    add_braced_ring(5, 30, "type: spring, stiffness: 1e5, damping: 50");
    call("{op: set, mover: 1, velocity: [1, 1]}");
    assert_between(greatest_speed_in(3), 0.28, sqrt(2));
}

TEST(a_sprung_pair_rebounds_no_higher_than_it_fell) {
    open_paused("{" EARTH "movers: [{at: [50, 10]}, {at: [50, 12]}], links: [{type: spring, a: 1, "
                "b: 2, stiffness: 1e4, damping: 5}]}");
    for (int i = 0; i < 200; i++) {
        run_for(0.1);
        assert_between((see("1").at.y + see("2").at.y) / 2, 0, 11);
    }
}

TEST(a_dumbbell_bounces_end_on) {
    open_paused("{kinds: {end: {velocity: [5, 0], " IDEAL
                "}}, links: [{type: rod, a: 1, b: 2}], movers: [{kind: end, at: [90, 30]}, {kind: "
                "end, at: [87, 30]}]}");
    run_for(4);
    assert_vec(see("1").velocity, 0.01, -5, 0);
    assert_vec(see("2").velocity, 0.01, -5, 0);
}

TEST(a_shortened_rope_draws_its_mover_in) {
    open_paused("{movers: [{at: [55, 30]}], links: [{name: line, type: rope, a: 1, b: [50, 30]}]}");
    run_for(1);
    call("{op: set, link: line, length: 4}");
    run_for(3);
    assert_vec(see("1").at, 0.05, 54, 30);
}

TEST(a_light_rope_holds_a_person) {
    open_paused("{" EARTH "}");
    for (int i = 0; i < 20; i++)
        call("{op: spawn, at: [50, %g], mass: %g, radius: 0.1}", 49.5 - i / 2.0, i < 19 ? 0.1 : 70);
    call("{op: spawn, link: {name: top, type: rope, a: 1, b: [50, 50]}}");
    for (int i = 2; i <= 20; i++)
        call("{op: spawn, link: {type: rope, a: %d, b: %d}}", i, i - 1);
    run_for(10);
    assert_vec(see("20").at, 0.001, 50, 40);
    assert_near(link_figure("top", "force"), 71.9 * G, 0.5);
}

TEST(a_hinged_rod_swings_in_time) {
    open_paused("{" EARTH "links: [{type: hinge, a: 1, b: [50, 40]}], movers: [{shape: {box: "
                "[0.05, 2]}, at: [%.9f, %.9f], angle: 0.1}]}",
                50 + sin(0.1), 40 - cos(0.1));
    run_for(20 * 2 * PI * sqrt((4.0025 / 12 + 1) / G) * (1 + 0.01 / 16));
    assert_near(see("1").angle, 0.1, 0.001);
    assert_near(see("1").omega, 0, 0.01);
}

// Let go level, its hinge bears a quarter of its weight. At the bottom it bears two and a half.
TEST(a_falling_rod_loads_its_hinge) {
    open_paused("{" EARTH "rate: 240, movers: [{shape: {box: [4, 0.02]}, at: [52, 30], mass: 8}], "
                "links: [{name: pin, type: hinge, a: 1, b: [50, 30]}]}");
    run_ticks(2);
    assert_near(link_figure("pin", "force"), 2 * G, 0.05);
    while (see("1").angle > -PI / 2)
        run_ticks(1);
    assert_near(see("1").omega, -sqrt(3 * G / 4), 0.001);
    assert_near(link_figure("pin", "force"), 20 * G, 0.2);
}

TEST(a_see_saw_balances) {
    open_paused("{" EARTH "links: [{name: pin, type: hinge, a: 1, b: [50, 5]}], movers: ["
                "{shape: {box: [8, 0.2]}, at: [50, 5], mass: 5, " DEAD "}, "
                "{shape: {box: [0.5, 0.5]}, at: [48.5, 5.35], mass: 60, " DEAD "}, "
                "{shape: {box: [0.5, 0.5]}, at: [53, 5.35], mass: 30, " DEAD "}]}");
    run_for(1.5);
    assert_near(see("1").angle, 0, 0.02);
    assert_near(link_figure("pin", "force"), 95 * G, 5);
}

// A level boom of weight W, with a load L at its tip and a stay at 30°: T sin 30° = W / 2 + L.
TEST(a_stay_holds_a_boom) {
    open_paused("{" EARTH "movers: [{shape: {box: [6, 0.2]}, at: [53, 30], mass: 20}, {at: [56, "
                "27], mass: 50}], links: [{type: hinge, a: 1, b: [50, 30]}, "
                "{type: rope, a: 1, b: 2, point_a: [3, 0]}, {name: stay, type: rope, a: 1, "
                "point_a: [3, 0], b: [50, %.9f]}]}",
                30 + 6 * tan(PI / 6));
    run_for(2);
    assert_near(link_figure("stay", "force"), 120 * G, 0.1);
}

// The level arm's weight asks 98 N·m.
TEST(a_motor_lifts_what_it_can) {
    for (int strength = 80; strength <= 110; strength += 30) {
        open_paused("{" EARTH
                    "movers: [{shape: {box: [4, 0.2]}, at: [52, 30], mass: 5}], links: [{type: "
                    "hinge, a: 1, b: [50, 30], motor: 0.5, strength: %d, limits: [-1, 0.5]}]}",
                    strength);
        run_for(3);
        if (strength > 98)
            assert_near(see("1").angle, 0.5, 0.001);
        else
            assert_between(see("1").angle, -1.001, -0.3);
    }
}

TEST(a_cart_goes_at_the_speed_of_its_wheels_rims) {
    open_paused(
        "{" EARTH "kinds: {wheel: {spin: true, bounce: 0, friction: 1}, axle: {type: hinge, b: 1, "
        "motor: -6, strength: 10}}, "
        "movers: [{shape: {box: [4, 0.4]}, at: [10, 1], mass: 10}, {kind: wheel, at: [8.5, 0.5]}, "
        "{kind: wheel, at: [11.5, 0.5]}], "
        "links: [{kind: axle, a: 2, at: [8.5, 0.5]}, {kind: axle, a: 3, at: [11.5, 0.5]}]}");
    // Each wheel counts half as much again, for its turning.
    run_for(0.5);
    assert_near(see("1").velocity.x, 0.5 * 40 / 13, 0.005);
    run_for(3);
    assert_vec(see("1").velocity, 0.005, 3, 0);
}

// x″ + 2γx′ + ω²x = 0, from rest at 0.5 m. Returns the worst error in two seconds, as a share of
// that.
static double oscillator_error(double omega, double gamma) {
    open_paused(
        "{movers: [{at: [50.5, 30]}], links: [{type: spring, a: 1, b: [40, 30], length: 10, "
        "stiffness: %.9f, damping: %.9f}]}",
        square(omega), 2 * gamma);
    double worst = 0, damped = sqrt(square(omega) - square(gamma));
    for (int tick = 1; tick <= 120; tick++) {
        run_ticks(1);
        double time = tick / 60.0,
               wanted =
                   exp(-gamma * time) * (cos(damped * time) + gamma / damped * sin(damped * time));
        worst = greater(worst, fabs((see("1").at.x - 50) / 0.5 - wanted));
    }
    return worst;
}

TEST(a_damped_spring_follows_its_formula) {
    for (int i = 0; i < 4; i++) {
        assert_between(oscillator_error(2 * PI, 0.33 * i * 2 * PI), 0, 0.003);
        assert_between(oscillator_error(4 * PI, 0.33 * i * 4 * PI), 0, 0.006);
    }
    // An error in the period adds up over 14 of them.
    assert_between(oscillator_error(14 * PI, 0), 0, 0.003 * 14 * 2 * PI);
}

TEST(linked_movers_share_the_floors_static_friction) {
    const char *const types[] = {"weld", "rod", "rope"};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        for (int gives = 0; gives < 2; gives++) {
            open_paused("{floor: 0.2, floor_static: 0.5, movers: [{at: [50, 30]}, {at: [48, 30]}], "
                        "links: [{type: %s, a: 1, b: 2}]}",
                        types[i]);
            call("{op: push, mover: 1, force: [%g, 0], for: 9}", gives ? 10.2 : 9.4);
            run_for(2);
            assert_near(see("2").speed, gives ? 10.2 - 2 * 0.2 * 9.8 : 0, 0.05);
        }
    }
}

TEST(linked_movers_level_off_as_free_ones_do) {
    for (int damping = 5; damping <= 500; damping *= 10) {
        open_paused("{" EARTH "movers: [{at: [50, 50], damping: %d}, {at: [48, 50], damping: %d}], "
                    "links: [{type: rod, a: 1, b: 2}]}",
                    damping, damping);
        run_for(3);
        assert_near(see("1").velocity.y * damping, -9.8, 0.01);
    }
}

TEST(a_torsion_spring_has_its_period) {
    open_paused("{movers: [{at: [50, 30], spin: true, inertia: 2, omega: 1}], links: [{name: pin, "
                "type: hinge, a: 1, b: [50, 30], stiffness: %.9f}]}",
                2 * PI * PI);
    run_for(10.5);
    assert_near(link_figure("pin", "position"), 1 / PI, 0.001);
    assert_near(link_figure("pin", "speed"), 0, 0.01);
}

TEST(a_bead_slides_down_its_rail) {
    open_paused("{" EARTH "movers: [{shape: {box: [2, 1]}, at: [20, 50], omega: 3}], links: "
                "[{type: slider, a: 1, b: [20, 50], axis: 1@-30}]}");
    run_for(3);
    assert_same_vec(see("1").at, vec_add((Vec){20, 50}, polar(4.5 * G / 2, -30)), 0.005);
    assert_near(see("1").angle, 0, 0.005);
}

TEST(a_welded_beam_is_stiff) {
    open_paused("{" EARTH "}");
    for (int i = 0; i < 8; i++)
        call("{op: spawn, shape: {box: [1, 0.3]}, at: [%g, 30]}", 20.5 + i);
    call("{op: spawn, link: {type: weld, a: 1, b: [20, 30]}}");
    for (int i = 2; i <= 8; i++)
        call("{op: spawn, link: {type: weld, a: %d, b: %d}}", i, i - 1);
    run_for(5);
    assert_vec(see("8").at, 0.001, 27.5, 30);
}

TEST(a_rope_breaks_past_its_strength_and_says_so) {
    for (int mass = 9; mass <= 11; mass += 2) {
        open_paused("{" EARTH "movers: [{at: [50, 35], mass: %d}], links: [{name: line, type: "
                    "rope, a: 1, b: [50, 40], breaks_at: 98}]}",
                    mass);
        Peer *witness = rig_connect(rig);
        peer_join(witness, "{role: spectator, events: [break]}");
        rig_pass(rig, 50 * MILLISECOND);
        run_for(2);
        assert_int_equal(see("1").at.y > 34, mass == 9);
        assert_string_equal(describe_events(witness, (const char *[]){"link"}, 1),
                            mass == 9 ? "" : "break line");
    }
}

// Too large a mesh to factorise, so it is solved by iteration.
TEST(a_cloth_hangs_without_making_energy) {
    enum { SIDE = 32 };

    open_paused("{" EARTH "}");
    for (int i = 0; i < SIDE * SIDE; i++)
        call("{op: spawn, at: [%d, %d], radius: 0.1, hits: [], fixed: %s, velocity: [%d, 0]}",
             30 + i % SIDE, 55 - i / SIDE, i < SIDE ? "true" : "false", i >= SIDE);
    for (int id = SIDE + 1; id <= SIDE * SIDE; id++) {
        call("{op: spawn, link: {type: rod, a: %d, b: %d}}", id, id - SIDE);
        if (id % SIDE)
            call("{op: spawn, link: {type: rod, a: %d, b: %d}}", id, id + 1);
    }
    assert_between(greatest_speed_in(1), 0.5, 1.6);
    assert_near(see("1024").at.y, 56 - SIDE, 0.31);
}

// The blow is towards the limit, where the link stands at that moment.
TEST(a_link_that_is_leaving_its_limit_does_not_brace_a_blow) {
    const char *const links[] = {"{type: rope, a: light, b: [30, 10]}",
                                 "{type: slider, a: light, b: [10, 10], limits: [0, 9]}"};
    for (size_t i = 0; i < COUNT_OF(links); i++) {
        open_paused(
            "{kinds: {k: {shape: {box: [1, 1]}, bounce: 0, friction: 0}}, links: [%s], movers: ["
            "{name: light, kind: k, at: [10, 10], velocity: [10, 0]},"
            "{name: heavy, kind: k, at: [11, 10], mass: 9}]}",
            links[i]);
        run_ticks(2);
        assert_vec(see("heavy").velocity, 0.01, 1, 0);
        assert_vec(see("light").velocity, 0.01, 1, 0);
    }
}

TEST(a_mover_lists_each_link_where_it_acts) {
    open_paused("{gravity: [0, -9.8], movers: ["
                " {name: lever, at: [20, 20], shape: {box: [8, 0.2]}, mass: 2},"
                " {name: heavy, at: [18, 17], mass: 6}, {name: light, at: [24, 17], mass: 3},"
                " {name: arm, at: [41, 20], shape: {box: [2, 0.2]}, mass: 3}], links: ["
                " {name: pivot, type: hinge, a: lever, b: [20, 20]},"
                " {type: rope, a: lever, b: heavy, point_a: [-2, 0]},"
                " {type: rope, a: light, b: lever, point_b: [4, 0]},"
                " {name: motor, type: hinge, a: arm, b: [40, 20], motor: 0}]}");
    assert_near(link_figure("pivot", "force"), 11 * G, 0.1);
    run_for(1);
    const double places[] = {20, 18, 24}, masses[] = {11, -6, -3};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        json_t *link = json_array_get(json_object_get(details_of("lever"), "links"), i);
        assert_vec(json_to_vec(json_object_get(link, "at")), 1e-3, places[i], 20);
        assert_vec(json_to_vec(json_object_get(link, "force")), 0.01, 0, masses[i] * G);
        assert_null(json_object_get(link, "torque"));
    }
    assert_near(link_figure("motor", "torque"), 3 * G, 0.01);
    call("{op: set, link: motor, motor: 3}");
    run_for(0.3);
    assert_near(link_figure("motor", "torque"), 3 * G * cos(see("arm").angle - 1.5 / 60), 0.05);
}

TEST(the_corner_of_a_wall_is_one_support) {
    open_paused("{gravity: [0, -9.8], movers: [{name: beam, at: [5, 3.1], shape: {box: [8, 0.2]}, "
                "mass: 40}],"
                " walls: [{points: [[3.6, 2], [4, 3], [4.4, 2]]}, {points: [[7.6, 2], [8, 3], "
                "[8.4, 2]]}]}");
    run_for(2);
    json_t *contacts = json_object_get(details_of("beam"), "contacts");
    assert_int_equal(json_array_size(contacts), 2);
    for (size_t i = 0; i < 2; i++) {
        json_t *contact = json_array_get(contacts, i);
        assert_near(json_to_vec(json_object_get(contact, "force")).y,
                    (json_to_vec(json_object_get(contact, "at")).x < 6 ? 30 : 10) * G, 0.1);
    }
}

TEST(a_joint_that_could_not_be_stored_is_refused) {
    open_paused("movers: [{name: a, at: [5, 5]}, {name: b, at: [90, 50]}]");
    assert_refused(
        ask(rig->admin, "{op: spawn, link: {type: hinge, a: a, b: b, point_a: [-80000, 0]}}"),
        "bad_request", "over 80000 m");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(a_link_that_is_leaving_its_limit_does_not_brace_a_blow),
        CASE(a_braced_frame_stands_still),
        CASE(stiff_springs_make_no_energy),
        CASE(a_sprung_pair_rebounds_no_higher_than_it_fell),
        CASE(a_dumbbell_bounces_end_on),
        CASE(a_shortened_rope_draws_its_mover_in),
        CASE(a_light_rope_holds_a_person),
        CASE(a_hinged_rod_swings_in_time),
        CASE(a_falling_rod_loads_its_hinge),
        CASE(a_see_saw_balances),
        CASE(a_stay_holds_a_boom),
        CASE(a_motor_lifts_what_it_can),
        CASE(a_cart_goes_at_the_speed_of_its_wheels_rims),
        CASE(a_damped_spring_follows_its_formula),
        CASE(linked_movers_share_the_floors_static_friction),
        CASE(linked_movers_level_off_as_free_ones_do),
        CASE(a_torsion_spring_has_its_period),
        CASE(a_bead_slides_down_its_rail),
        CASE(a_welded_beam_is_stiff),
        CASE(a_rope_breaks_past_its_strength_and_says_so),
        CASE(a_cloth_hangs_without_making_energy),
        CASE(a_mover_lists_each_link_where_it_acts),
        CASE(the_corner_of_a_wall_is_one_support),
        CASE(a_joint_that_could_not_be_stored_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
