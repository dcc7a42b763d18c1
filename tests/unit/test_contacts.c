// The errors that 2D engines are known for, each with the physically right answer.
#include "tests/unit/support.h"

#define EARTH "gravity: [0, -9.8], "
#define IDEAL "bounce: 1, friction: 0"

typedef struct {
    double energy, fastest, deepest;
} Survey;

static Survey survey(void) {
    Survey all = {0};
    uint32_t count;
    const Seen *movers = see_all(&count);
    for (const Seen *a = movers; a < movers + count; a++) {
        all.energy += a->mass * square(a->speed) / 2;
        all.fastest = greater(all.fastest, a->speed);
        for (const Seen *b = movers; b < a; b++)
            all.deepest = greater(all.deepest, a->radius + b->radius - vec_distance(a->at, b->at));
    }
    return all;
}

TEST(a_bullet_stays_on_its_side_of_a_wall) {
    open_paused("{walls: [{points: [[50, 0], [50, 60]]}], movers: [{at: [10, 30], velocity: "
                "900@17, radius: 0.05, " IDEAL "}]}");
    for (int tick = 0; tick < 300; tick++) {
        run_ticks(1);
        assert_true(box_contains((Box){{0.01, 0.01}, {49.99, 59.99}}, see("1").at));
    }
    assert_near(see("1").speed, 900, 1);
}

TEST(fast_movers_meet) {
    open_paused("{size: [1000, 60], kinds: {k: {radius: 0.1, " IDEAL
                "}}, movers: [{kind: k, at: [470, 30], velocity: [200, 0]}, {kind: k, at: [531, "
                "30], velocity: [-200, 0]}]}");
    run_for(0.5);
    assert_vec(see("1").velocity, 0.1, -200, 0);
}

TEST(a_near_miss_is_a_miss) {
    open_paused("{movers: [{at: [20, 30], velocity: [30, 0]}, {at: [40.1, 31.01]}]}");
    run_for(1.5);
    assert_vec(see("2").velocity, 1e-6, 0, 0);
}

TEST(a_glancing_blow_parts_equals_at_a_right_angle) {
    open_paused("{movers: [{at: [40, 30], velocity: [8, 0], " IDEAL "}, {at: [45, 30.5], " IDEAL
                "}]}");
    run_for(1.5);
    assert_same_vec(see("2").velocity, polar(8 * cos(PI / 6), 30), 1e-3);
    assert_same_vec(see("1").velocity, polar(4, -60), 1e-3);
}

TEST(a_perfect_ball_keeps_its_height) {
    open_paused("{" EARTH "movers: [{at: [50, 10.5], " IDEAL "}]}");
    run_for(57);
    double apex = 0;
    for (int tick = 0; tick < 180; tick++) {
        run_ticks(1);
        apex = greater(apex, see("1").at.y);
    }
    assert_near(apex, 10.5, 0.02);
}

TEST(slow_movers_bounce_too) {
    open_paused("{movers: [{at: [50, 0.6], velocity: [0.2, -0.1], " IDEAL
                "}, {at: [40, 30], velocity: [0.1, 0], " IDEAL "}, {at: [41.1, 30], " IDEAL "}]}");
    run_for(3);
    assert_vec(see("1").velocity, 1e-3, 0.2, 0.1);
    assert_vec(see("2").velocity, 1e-3, 0, 0);
    assert_vec(see("3").velocity, 1e-3, 0.1, 0);
}

TEST(a_row_passes_a_blow_along) {
    open_paused("{movers: [{at: [18, 30], velocity: [5, 0], " IDEAL "}]}");
    for (int i = 0; i < 4; i++)
        call("{op: spawn, at: [%d, 30], " IDEAL "}", 21 + i);
    run_for(2);
    assert_vec(see("5").velocity, 0.005, 5, 0);
    call("{op: remove, mover: 5}");
    assert_near(survey().fastest, 0, 0.004);
}

TEST(seams_do_not_deflect) {
    open_paused("{" EARTH "movers: [{at: [2, 10.5], velocity: [20, 0], friction: 0}]}");
    for (int x = 0; x < 90; x++)
        call("{op: spawn, wall: {points: [[%d, 10], [%d, 10]]}}", x, x + 1);
    for (int tick = 0; tick < 240; tick++) {
        run_ticks(1);
        assert_near(see("1").at.y, 10.5, 0.01);
    }
    assert_vec(see("1").velocity, 0.02, 20, 0);
}

TEST(movers_on_one_point_part_gently) {
    open_paused("{floor: 0.2, movers: [{at: [50, 30], count: 20}]}");
    for (int i = 0; i < 20; i++) {
        run_for(0.5);
        assert_true(survey().fastest < 10);
    }
    assert_near(survey().deepest, 0, 0.02);
}

TEST(a_pebble_cannot_shove_a_mountain) {
    open_paused("{movers: [{mass: 10000, radius: 10}, {at: [59.9, 30], mass: 0.1, radius: 0.2}]}");
    run_for(2);
    assert_vec(see("1").at, 1e-3, 50, 30);
    assert_true(see("2").at.x > 60.19);
}

TEST(heavy_rests_on_light) {
    open_paused("{size: [1.02, 10], " EARTH
                "movers: [{at: [0.51, 0.5], bounce: 0}, {at: [0.51, 1.5], mass: 100, bounce: 0}]}");
    run_for(5);
    assert_near(see("2").at.y, 1.5, 0.08);
    assert_near(see("2").speed, 0, 0.01);
}

TEST(no_force_presses_a_mover_through_a_wall) {
    static const double forces[] = {1e4, 1e6, MAX_FORCE};
    for (size_t i = 0; i < COUNT_OF(forces); i++) {
        open_paused("{walls: [{points: [[50, 0], [50, 60]]}], movers: [{at: [45, 30], mass: 100}, "
                    "{at: [49, 30]}]}");
        call("{op: push, mover: 1, force: [%.0f, 0], for: 3}", forces[i]);
        run_for(3);
        assert_between(see("1").at.x, 1e-6, 50 - 1e-6);
        assert_between(see("2").at.x, 1e-6, 50 - 1e-6);
    }
}

TEST(a_bouncy_pile_comes_to_rest) {
    open_paused(
        "{size: [20, 40], " EARTH
        "movers: [{count: 150, radius: [0.3, 0.7], mass: [1, 4], bounce: 0.6, friction: 0.3}]}");
    run_for(30);
    assert_near(survey().fastest, 0, 0.01);
    assert_near(survey().deepest, 0, 0.05);
}

TEST(a_gas_of_mixed_sizes_keeps_its_energy) {
    open_paused("{movers: [{count: 3, radius: 6, mass: 200, speed: 2, " IDEAL
                "}, {count: 400, radius: [0.1, 0.8], mass: [0.5, 5], speed: 8, " IDEAL "}]}");
    double before = survey().energy;
    run_for(30);
    assert_near(survey().energy / before, 1, 1e-3);
    assert_near(survey().deepest, 0, 0.03);
}

TEST(a_mover_creeps_far_from_the_origin) {
    open_paused("{size: [10000, 10000], movers: [{at: [9000, 9000], velocity: [0.01, 0]}]}");
    run_for(10);
    assert_vec(see("1").at, 1e-3, 9000.1, 9000);
}

TEST(a_sliding_disc_ends_up_rolling) {
    open_paused("{" EARTH "movers: [{at: [5, 0.5], velocity: [9, 0], spin: true, bounce: 0}]}");
    run_for(4);
    assert_vec(see("1").velocity, 0.05, 6, 0);
    assert_near(see("1").omega, -12, 0.15);
}

TEST(a_paddle_strikes_and_layers_choose) {
    open_paused("{walls: [{points: [[60, 0], [60, 60]], hits: [mallet]}], movers: [{at: [40, 10], "
                "velocity: [3, 0], fixed: true, " IDEAL "}, "
                "{at: [44, 10], " IDEAL "}, {at: [50, 40], velocity: [5, 0], layer: mallet, " IDEAL
                "}]}");
    run_for(5);
    assert_vec(see("1").at, 1e-3, 55, 10);
    assert_vec(see("2").at, 0.1, 68, 10);
    assert_vec(see("3").velocity, 1e-3, -5, 0);
}

TEST(a_round_arena_holds) {
    open_paused(
        "{walls: [{circle: [50, 30, 20]}], movers: [{at: [50, 45], velocity: [150, 0], " IDEAL
        "}]}");
    for (int tick = 0; tick < 300; tick++) {
        run_ticks(1);
        assert_vec(see("1").at, 19.52, 50, 30);
    }
    assert_near(see("1").speed, 150, 0.5);
}

TEST(a_pendulum_and_a_spring_keep_time) {
    Vec bob = {50 + 5 * sin(0.1), 40 - 5 * cos(0.1)};
    open_paused("{" EARTH
                "movers: [{at: [%.12f, %.12f]}], links: [{type: rod, a: 1, b: [50, 40]}]}",
                bob.x, bob.y);
    run_for(2.5 * 2 * PI * sqrt(5 / G));
    assert_vec(see("1").at, 0.02, 100 - bob.x, bob.y);
    open_paused("{movers: [{at: [52, 30], mass: 2}], links: [{type: spring, a: 1, b: [40, 30], "
                "length: 10, stiffness: %.9f}]}",
                2 * PI * PI);
    run_for(9);
    assert_vec(see("1").at, 0.04, 48, 30);
}

TEST(the_built_in_cradle_swings_its_last_ball_out) {
    open_paused("cradle");
    double highest[2] = {0};
    for (int tick = 0; tick < 220; tick++) {
        run_ticks(1);
        highest[0] = greater(highest[0], see("3").at.y);
        highest[1] = greater(highest[1], see("5").at.y);
    }
    assert_near(highest[0], 6, 0.02);
    assert_near(highest[1], 10, 0.1);
}

TEST(a_cradle_passes_each_blow_on_although_its_balls_creep) {
    open_paused("cradle");
    for (int tick = 0; tick < 3600; tick++) {
        run_ticks(1);
        assert_between(see("2").speed + see("3").speed + see("4").speed, 0, 0.2);
    }
    for (int i = 0; i < 2; i++) {
        open_paused("{kinds: {k: {shape: {box: [1, 1]}, " IDEAL "}}, movers: ["
                    "{kind: k, at: [48.5, 20], velocity: [3, 0]}, "
                    "{kind: k, at: [50, 20], velocity: [%g, 0]}, {kind: k, at: [51.00005, 20]}]}",
                    i ? 3e-4 : 1e-4);
        run_for(0.5);
        assert_near(see("3").velocity.x, 3, 0.001);
    }
}

TEST(the_built_in_galton_board_heaps_in_the_middle) {
    open_paused("galton");
    run_for(60);
    uint32_t count, fallen = 0, central = 0;
    Vec size = json_to_vec(json_object_get(call("{op: geometry}"), "size"));
    const Seen *movers = see_all(&count);
    for (const Seen *mover = movers; mover < movers + count; mover++) {
        bool has_fallen = mover->at.y < size.y / 4;
        fallen += has_fallen;
        central += has_fallen && fabs(mover->at.x - size.x / 2) < size.x / 6;
    }
    assert_true(fallen > count / 2);
    assert_between((double)central / fallen, 0.55, 0.95);
}

static void digest_of_run(int first_ticks, int force, char digest[32]) {
    open_paused("{size: [30, 30], " EARTH "movers: [{count: 200, speed: 5, spin: true}]}");
    call("{op: push, mover: 1, force: [%d, 0], for: 5}", force);
    run_ticks(first_ticks);
    call("{op: query, ray: [[0, 0], [30, 30]]}");
    call("{op: get, mover: 7}");
    if (first_ticks < 100)
        open_witness();
    run_ticks(600 - first_ticks);
    snprintf(digest, 32, "%s", current_hash());
}

TEST(the_same_commands_give_the_same_world_whoever_looks) {
    char digests[3][32];
    digest_of_run(600, 40, digests[0]);
    digest_of_run(8, 40, digests[1]);
    digest_of_run(600, 41, digests[2]);
    assert_string_equal(digests[0], digests[1]);
    assert_string_not_equal(digests[0], digests[2]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(a_bullet_stays_on_its_side_of_a_wall),
        CASE(fast_movers_meet),
        CASE(a_near_miss_is_a_miss),
        CASE(a_glancing_blow_parts_equals_at_a_right_angle),
        CASE(a_perfect_ball_keeps_its_height),
        CASE(slow_movers_bounce_too),
        CASE(a_row_passes_a_blow_along),
        CASE(seams_do_not_deflect),
        CASE(movers_on_one_point_part_gently),
        CASE(a_pebble_cannot_shove_a_mountain),
        CASE(heavy_rests_on_light),
        CASE(no_force_presses_a_mover_through_a_wall),
        CASE(a_bouncy_pile_comes_to_rest),
        CASE(a_gas_of_mixed_sizes_keeps_its_energy),
        CASE(a_mover_creeps_far_from_the_origin),
        CASE(a_sliding_disc_ends_up_rolling),
        CASE(a_paddle_strikes_and_layers_choose),
        CASE(a_round_arena_holds),
        CASE(a_pendulum_and_a_spring_keep_time),
        CASE(the_built_in_cradle_swings_its_last_ball_out),
        CASE(a_cradle_passes_each_blow_on_although_its_balls_creep),
        CASE(the_built_in_galton_board_heaps_in_the_middle),
        CASE(the_same_commands_give_the_same_world_whoever_looks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
