// Newton's laws against their closed forms.
#include "tests/unit/support.h"

#define EARTH "gravity: [0, -9.8], "

TEST(a_free_mover_keeps_its_velocity) {
    open_paused("{movers: [{at: [10, 10], velocity: [10, 5]}, {at: [10, 40], velocity: 5@45}]}");
    run_for(3);
    assert_vec(see("1").velocity, 1e-6, 10, 5);
    assert_vec(see("1").at, 1e-3, 40, 25);
    assert_same_vec(see("2").velocity, polar(5, 45), 1e-5);
}

TEST(the_ground_bears_a_weight) {
    open_paused("{" EARTH "movers: [{at: [10, 0.5], mass: 2}]}");
    run_for(120);
    assert_vec(see("1").at, 0.005, 10, 0.5);
    assert_vec(force_on("1", "contact"), 0.2, 0, 2 * G);
    assert_vec(force_on("1", "net"), 0.2, 0, 0);
}

TEST(a_timed_push_ends) {
    double accel = 44.6 / 36.3;
    open_paused("{movers: [{at: [10, 10], mass: 36.3}]}");
    call("{op: push, mover: 1, force: [44.6, 0], for: 2}");
    run_for(5);
    assert_vec(see("1").velocity, 1e-4, 2 * accel, 0);
    assert_vec(see("1").at, 1e-3, 10 + 8 * accel, 10);
}

TEST(a_constant_force_is_exact_at_any_rate) {
    static const int rates[] = {10, 30, 60, 97, 240, 1000};
    double friction = 0.25 * 22.7 * G, net = 400 - friction;
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        open_paused("{rate: %d, floor: 0.25, movers: [{at: [10, 10], mass: 22.7}]}", rates[i]);
        call("{op: push, mover: 1, force: 400@30, for: 3}");
        for (int t = 1; t <= 3; t++) {
            run_for(1);
            assert_same_vec(see("1").at, vec_add((Vec){10, 10}, polar(net / 22.7 * t * t / 2, 30)),
                            1e-3);
            assert_same_vec(force_on("1", "floor"), polar(friction, 210), 0.05);
            assert_same_vec(force_on("1", "net"), polar(net, 30), 0.05);
        }
    }
    open_paused("{floor: 0.05, movers: [{at: [10, 55], mass: 15.9}]}");
    call("{op: push, mover: 1, force: 200@-60, for: 3}");
    run_for(3);
    assert_same_vec(see("1").at, vec_add((Vec){10, 55}, polar((200 / 15.9 - 0.05 * G) * 4.5, -60)),
                    1e-3);
}

TEST(clients_add_up_and_each_replaces_its_own) {
    open_paused("{" EARTH "wind: [4, 0], movers: [{mass: 2}]}");
    call("{op: push, mover: 1, force: [500, 500], for: 1}");
    for (int i = 0; i < 50; i++)
        call("{op: push, mover: 1, force: [6, 0], for: 1}");
    call_as(rig_connect(rig), "{op: push, mover: 1, force: [0, 10], for: 1}");
    run_for(1);
    assert_vec(see("1").velocity, 1e-4, 5, 5 - G);
}

TEST(masses_fall_alike_and_blow_apart) {
    open_paused("{" EARTH "wind: [2, 0], movers: [{at: [10, 50]}, {at: [50, 50], mass: 10}]}");
    call("{op: blow, force: [3, 0], for: 2}");
    run_for(2);
    assert_vec(see("1").at, 1e-3, 20, 50 - 2 * G);
    assert_vec(see("2").at, 1e-3, 51, 50 - 2 * G);
    assert_vec(force_on("2", "wind"), 1e-4, 5, 0);
}

TEST(an_edge_returns_nine_tenths) {
    open_paused("{movers: [{at: [95, 30], velocity: [10, 0]}]}");
    run_for(1);
    assert_vec(see("1").velocity, 1e-3, -9, 0);
    assert_vec(see("1").at, 1e-3, 99.5 - 9 * 0.55, 30);
}

TEST(the_floor_stops_a_mover_and_never_reverses_it) {
    static const int headings[] = {0, 70, 180, 250};
    for (size_t i = 0; i < COUNT_OF(headings); i++) {
        Vec slide = polar(7 * 7 / (2 * 0.3 * G), headings[i]);
        open_paused("{floor: 0.3, movers: [{velocity: 7@%d}]}", headings[i]);
        for (int tick = 0; tick < 180; tick++) {
            run_ticks(1);
            assert_true(vec_dot(see("1").velocity, slide) >= 0);
        }
        assert_same_vec(see("1").at, vec_add((Vec){50, 30}, slide), 1e-3);
        assert_vec(see("1").velocity, 0, 0, 0);
    }
}

TEST(two_can_move_what_one_cannot) {
    open_paused("{floor: 0.3, floor_static: 0.5, movers: [{at: [20, 30], mass: 100}]}");
    call("{op: push, mover: 1, force: [400, 0], for: 10}");
    run_for(2);
    assert_vec(see("1").at, 1e-6, 20, 30);
    assert_vec(force_on("1", "floor"), 1e-3, -400, 0);
    call_as(rig_connect(rig), "{op: push, mover: 1, force: [400, 0], for: 10}");
    run_for(2);
    assert_vec(see("1").at, 1e-3, 20 + (8 - 0.3 * G) * 2, 30);
}

TEST(a_block_slides_to_rest_on_the_ground) {
    open_paused("{" EARTH "movers: [{at: [10, 0.5], velocity: [8, 0], friction: 0.4, bounce: 0}]}");
    run_for(4);
    assert_vec(see("1").at, 0.05, 10 + 64 / (2 * 0.4 * G), 0.5);
}

TEST(drag_gives_a_terminal_velocity) {
    double terminal = sqrt(4 * G / 0.2);
    open_paused("{size: [100, 1000], " EARTH "drag: 0.2, movers: [{at: [50, 990], mass: 4}]}");
    run_for(1);
    assert_near(see("1").speed, terminal * tanh(G / terminal), 0.01);
    run_for(19);
    assert_near(see("1").speed, terminal, 0.01);
    assert_vec(force_on("1", "drag"), 0.01, 0, 4 * G);
}

TEST(thick_liquid_never_throws_a_mover_back) {
    open_paused("{" EARTH
                "zones: [{box: [0, 0, 100, 30], drag: 50}], movers: [{at: [50, 55], mass: 0.1}]}");
    for (int tick = 0; tick < 240; tick++) {
        run_ticks(1);
        assert_true(see("1").velocity.y < 0);
    }
    assert_near(see("1").speed, sqrt(0.1 * G / 50), 0.003);
}

TEST(damping_levels_off_and_coasts) {
    open_paused("{size: [1000, 60], movers: [{at: [10, 30], mass: 1000, damping: 0.8}]}");
    call("{op: push, mover: 1, force: [16000, 0], for: 20}");
    run_for(20);
    Seen car = see("1");
    assert_near(car.speed, 20, 0.01);
    run_for(20);
    assert_near(see("1").at.x - car.at.x, 20 / 0.8, 0.1);
}

TEST(speed_and_force_are_capped) {
    open_paused("{movers: [{at: [10, 10], max_speed: 5}, {at: [10, 50], max_force: 3}]}");
    call("{op: push, mover: 1, force: 100@30, for: 2}");
    call("{op: push, mover: 2, force: [1000, 0], for: 2}");
    run_for(2);
    assert_same_vec(see("1").velocity, polar(5, 30), 1e-3);
    assert_vec(see("2").velocity, 1e-3, 6, 0);
}

TEST(a_dropped_ball_rebounds_and_then_rests) {
    open_paused("{" EARTH "movers: [{at: [50, 2.5], bounce: 0.8}]}");
    run_for(0.7);
    double apex = 0;
    for (int tick = 0; tick < 54; tick++) {
        run_ticks(1);
        apex = greater(apex, see("1").at.y - 0.5);
    }
    assert_near(apex, 0.64 * 2, 0.02);
    run_for(10);
    for (int tick = 0; tick < 30; tick++) {
        run_ticks(1);
        assert_true(see("1").speed < 1e-3);
    }
}

TEST(a_collision_is_equal_and_opposite) {
    open_paused(
        "{movers: [{at: [40, 30], velocity: [6, 0], bounce: 0.5}, {at: [45, 30], mass: 3}]}");
    run_for(2);
    assert_vec(see("1").velocity, 1e-3, -0.75, 0);
    assert_vec(see("2").velocity, 1e-3, 2.25, 0);
}

TEST(one_mover_pushes_another) {
    open_paused("{floor: 0.2, movers: [{at: [10, 30], mass: 2}, {at: [11, 30], mass: 8}]}");
    call("{op: push, mover: 1, force: [50, 0], for: 3}");
    run_for(3);
    assert_vec(see("2").at, 0.1, 11 + (5 - 0.2 * G) * 4.5, 30);
    assert_vec(force_on("2", "contact"), 0.2, 40, 0);
}

TEST(a_pull_grabs_and_throws) {
    open_paused("{movers: [{at: [20, 30], mass: 50}]}");
    call("{op: pull, mover: 1, to: [30, 30], for: 10}");
    for (int tick = 1; tick <= 120; tick++) {
        run_ticks(1);
        assert_between(see("1").at.x, tick < 18 ? 20 : 28.8, 30.05);
    }
    assert_vec(see("1").at, 0.01, 30, 30);
    call("{op: pull, mover: 1, to: [33, 30], for: 10}");
    run_for(0.1);
    Vec thrown = see("1").velocity;
    call("{op: pull, mover: 1, to: null}");
    run_for(0.5);
    assert_true(thrown.x > 1);
    assert_same_vec(see("1").velocity, thrown, 1e-4);
}

TEST(an_impulse_acts_through_mass_and_release_ends_a_push) {
    open_paused("{movers: [{mass: 4}]}");
    call("{op: impulse, mover: 1, impulse: [8, -2]}");
    call("{op: push, mover: 1, force: [100, 0], for: 5}");
    call("{op: release}");
    run_for(1);
    assert_vec(see("1").at, 1e-6, 52, 29.5);
}

// Slopes of 30°. Each mover starts on the wall, 10 m from its top.
static double slide_down_slope(const char *keys) {
    Vec top = {5, 55}, foot = vec_add(top, polar(100, -30)),
        start = vec_add(vec_add(top, polar(10, -30)), polar(0.5, 60));
    open_paused(
        "{" EARTH
        "walls: [{points: [[5, 55], [%.9f, %.9f]]}], movers: [{at: [%.9f, %.9f], bounce: 0, %s}]}",
        foot.x, foot.y, start.x, start.y, keys);
    run_for(3);
    return vec_dot(vec_sub(see("1").at, start), polar(1, -30)) / 4.5;
}

TEST(slopes_give_the_textbook_accelerations) {
    assert_near(slide_down_slope("friction: 0"), G / 2, 1e-3);
    assert_near(slide_down_slope("friction: 0.3"), G / 2 - 0.3 * G * cos(PI / 6), 5e-3);
    assert_near(slide_down_slope("friction: 0.7"), 0, 1e-3);
    assert_near(slide_down_slope("friction: 0.7, spin: true"), G / 3, 5e-3);
}

TEST(a_projectile_has_its_range) {
    open_paused("{" EARTH "movers: [{at: [5, 5], velocity: [12, 19.6]}]}");
    run_for(2);
    assert_vec(see("1").at, 1e-6, 29, 24.6);
    run_for(2);
    assert_vec(see("1").at, 1e-6, 53, 5);
}

TEST(a_rope_supplies_the_centripetal_force) {
    open_paused("{movers: [{at: [55, 30], velocity: [0, 5], mass: 2}], links: [{type: rope, a: 1, "
                "b: [50, 30]}]}");
    run_for(10);
    assert_same_vec(see("1").at, vec_add((Vec){50, 30}, polar(5, 1800 / PI)), 0.02);
    assert_near(vec_length(force_on("1", "link")), 2 * 25 / 5.0, 0.05);
}

TEST(a_damped_spring_decays_at_its_rate) {
    open_paused("{movers: [{at: [52, 30], mass: 2}], links: [{type: spring, a: 1, b: [40, 30], "
                "length: 10, stiffness: 18, damping: 1.2}]}");
    run_for(4);
    double decay = 1.2 / (2 * 2), omega = sqrt(9 - square(decay));
    assert_vec(see("1").at, 0.005,
               50 + 2 * exp(-4 * decay) * (cos(4 * omega) + decay / omega * sin(4 * omega)), 30);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(a_free_mover_keeps_its_velocity),
        CASE(the_ground_bears_a_weight),
        CASE(a_timed_push_ends),
        CASE(a_constant_force_is_exact_at_any_rate),
        CASE(clients_add_up_and_each_replaces_its_own),
        CASE(masses_fall_alike_and_blow_apart),
        CASE(an_edge_returns_nine_tenths),
        CASE(the_floor_stops_a_mover_and_never_reverses_it),
        CASE(two_can_move_what_one_cannot),
        CASE(a_block_slides_to_rest_on_the_ground),
        CASE(drag_gives_a_terminal_velocity),
        CASE(thick_liquid_never_throws_a_mover_back),
        CASE(damping_levels_off_and_coasts),
        CASE(speed_and_force_are_capped),
        CASE(a_dropped_ball_rebounds_and_then_rests),
        CASE(a_collision_is_equal_and_opposite),
        CASE(one_mover_pushes_another),
        CASE(a_pull_grabs_and_throws),
        CASE(an_impulse_acts_through_mass_and_release_ends_a_push),
        CASE(slopes_give_the_textbook_accelerations),
        CASE(a_projectile_has_its_range),
        CASE(a_rope_supplies_the_centripetal_force),
        CASE(a_damped_spring_decays_at_its_rate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
