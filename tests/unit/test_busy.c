// What takes the quick ways: the wide narrow phase, and a busy world's speculative contacts.
#include "physics/kernels.h"
#include "server/scene/world_hash.h"
#include "tests/unit/properties.h"
#include "tests/unit/support.h"

// The narrow phase

static Stance stance_at(const Compound *shape, double angle) {
    Rotation rotation = rotation_of(angle);
    return (Stance){
        .cos = (float)rotation.cos, .sin = (float)rotation.sin, .scale = 1, .hulls = shape->hulls};
}

// No more than their distance, and no less than that by over a hundredth of their reach.
static double sampled_gap(const Convex pieces[2]) {
    double gap = -INFINITY;
    for (int i = 0; i < 360; i++) {
        Vec line = vec_at_angle(2 * PI * i / 360);
        gap = greater(gap, -convex_support(&pieces[0], line) -
                               convex_support(&pieces[1], vec_scale(line, -1)));
    }
    return gap;
}

TEST(the_wide_narrow_phase_agrees_with_the_exact_one) {
    EACH_SEED (random, 2000) {
        Compound *shapes[2] = {random_shape(&random), random_shape(&random)};
        Pose poses[2] = {
            pose_of((Vec){0, 0}, random_between(&random, -9, 9)),
            pose_of(vec_scale(random_in_disc(&random), 2), random_between(&random, -9, 9))};
        HullPairs pairs;
        Stance stances[2];
        ConvexStore stores[2];
        Convex pieces[2];
        for (int side = 0; side < 2; side++) {
            uint32_t piece = random_below(&random, shapes[side]->pieces.count);
            pieces[side] =
                convex_place(&shapes[side]->pieces.items[piece], 1, &poses[side], &stores[side]);
            stances[side] = stance_at(shapes[side], poses[side].angle);
            for (int lane = 0; lane < BATCH_WIDTH; lane++) {
                pairs.stances[side][lane] = &stances[side];
                pairs.hulls[side][lane] = &shapes[side]->hulls[piece];
                pairs.offset_x[lane] = (float)poses[1].at.x;
                pairs.offset_y[lane] = (float)poses[1].at.y;
            }
        }
        ManifoldLanes wide;
        kernels_portable.collide(&pairs, &wide);
        Manifold exact = convex_collide(&pieces[0], &pieces[1], (Vec){0, 0}, 0);
        uint32_t lane = (uint32_t)seed.state % BATCH_WIDTH;
        assert_near(wide.gap[lane], exact.axis.separation, 1e-5);
        assert_same_vec(((Vec){wide.normal_x[lane], wide.normal_y[lane]}), exact.axis.normal, 1e-3);
        double deepest = ABSENT;
        for (uint32_t i = 0; i < exact.count; i++)
            deepest = lesser(deepest, exact.points[i].separation);
        if (exact.axis.separation < 0)
            assert_near(lesser(wide.separation[0][lane], wide.separation[1][lane]), deepest, 1e-4);

        float gaps[BATCH_WIDTH];
        bool is_near = kernels_portable.cull(&pairs, gaps) >> lane & 1;
        assert_true(is_near || exact.axis.separation > 0);
        assert_true(gaps[lane] < sampled_gap(pieces) + 0.01 * (pieces[0].bound + pieces[1].bound));
        assert_true(gaps[lane] > vec_distance(pieces[0].centre, pieces[1].centre) -
                                     pieces[0].bound - pieces[1].bound - 1e-5);
        compound_release(shapes[0]);
        compound_release(shapes[1]);
    }
}

// Busy worlds

static BodyDef dull_material(Random *random) {
    BodyDef body = random_material(random);
    body.bounce /= 2;
    return body;
}

// Its throng spins on the spot in a corner, and touches nothing.
static World *world_kept_busy(double side, uint32_t rate, Random *random) {
    World *world = empty_world(side, rate);
    BodyDef ghost = body_defaults();
    ghost.filter.hits = 0;
    add_throng(world, random, (Vec){1, 1}, ghost, 0);
    return world;
}

TEST(a_throng_keeps_its_momenta_and_makes_no_energy) {
    EACH_SEED (random, 4) {
        World *world = empty_world(2000, 60);
        add_throng(world, &random, (Vec){990, 990}, dull_material(&random), 10);
        WorldTotals start = totals_of(world);
        double carried = sqrt(2 * 1.75 * THRONG * start.kinetic);
        for (int tick = 0; tick < 90; tick++) {
            step(world, 1);
            WorldTotals now = totals_of(world);
            assert_true(now.energy < start.energy * (1 + 1e-5));
            assert_same_vec(now.momentum, start.momentum, 1e-6 * carried);
            assert_near(now.angular_momentum, start.angular_momentum, 1e-4 * carried * 10);
        }
        assert_true(totals_of(world).energy < 0.8 * start.energy);
        world_destroy(world);
    }
}

TEST(a_speculative_bounce_is_the_textbooks) {
    EACH_SEED (random, 12) {
        World *world = world_kept_busy(200, 60, &random);
        BodyDef first = body_defaults(), second;
        first.bounce = random_between(&random, 0, 0.5);
        first.spin = true;
        second = first;
        first.at = (Vec){100, 100};
        first.velocity.x = extreme(&random, 2, 100);
        second.at = (Vec){102 + random_between(&random, 0, 1), 100};
        second.mass = extreme(&random, 0.1, 10);
        uint32_t a = add_box(world, first, (Vec){1, 1}), b = add_box(world, second, (Vec){1, 1});
        int contacts = 0;
        world_report_contacts(world, true);
        for (int tick = 0; tick < 70 && mover_of(world, b).at.x < 190; tick++) {
            world_step(world);
            list_each (report, world_reports(world))
                contacts += report->kind == REPORT_CONTACT;
            world_reports(world)->count = 0;
        }
        double speed = first.velocity.x, share = (1 + first.bounce) / (1 + second.mass);
        assert_near(mover_of(world, b).velocity.x, share * speed, 1e-3 * speed);
        assert_near(mover_of(world, a).velocity.x, speed - second.mass * share * speed,
                    1e-3 * speed);
        assert_near(mover_of(world, a).omega, 0, 1e-3 * speed);
        assert_int_equal(contacts, 1);
        world_destroy(world);
    }
}

static void shoot_at_barrier(uint64_t seed) {
    Random random = {seed};
    World *world = world_kept_busy(40, (uint32_t)extreme(&random, 10, 240), &random);
    uint64_t barrier = seed % 3;
    for (uint32_t i = 0; i < 12; i++) {
        BodyDef body = dull_material(&random);
        uint32_t row = i / 2 % 3;
        body.at = (Vec){(i % 2 ? 4 : 12) + (i >= 6 ? 22 : 0), 6 + 12.0 * row};
        body.radius = extreme(&random, 0.05, 3);
        body.mass = extreme(&random, MIN_MASS, MAX_MASS);
        body.velocity = vec_scale(random_in_disc(&random), extreme(&random, 10, MAX_SPEED));
        world_add_mover(world, THRONG + 1 + i, &body);
        if (i % 4)
            give_random_shape(world, THRONG + 1 + i, &random);
    }
    BodyDef door = dull_material(&random);
    door.at = (Vec){20, 20};
    door.mass = extreme(&random, 1, MAX_MASS);
    door.fixed = barrier == 1;
    uint32_t id =
        barrier ? add_box(world, door, (Vec){extreme(&random, 0.002, 0.2), door.fixed ? 44 : 39.99})
                : 0;
    if (!barrier)
        add_wall(
            world,
            (Shape){.kind = SHAPE_POINTS, .points = (Vec[]){{20, -1}, {20, 41}}, .point_count = 2});
    for (int tick = 0; tick < 20; tick++) {
        step(world, 1);
        for (uint32_t i = 0; i < 12; i++)
            if ((mover_of(world, THRONG + 1 + i).at.x > (id ? mover_of(world, id).at.x : 20)) !=
                (i >= 6))
                fail_msg("seed %d, tick %d: projectile %u is through", (int)seed, tick, i);
    }
    world_destroy(world);
}

TEST(nothing_passes_a_wall_or_a_thin_mover_in_a_busy_world) {
    for (uint64_t seed = 1; seed <= 120; seed++)
        shoot_at_barrier(seed);
    // In these, a door is knocked out of its broad-phase circle, or only nudged by a large mover.
    static const uint64_t rare[] = {1511, 1514, 3275, 3608, 4307, 4817};
    for (size_t i = 0; i < COUNT_OF(rare); i++)
        shoot_at_barrier(rare[i]);
}

TEST(a_crate_glides_over_seams_in_a_busy_world) {
    Random random = {1};
    World *world = world_kept_busy(100, 60, &random);
    add_gravity(world);
    BodyDef tile = body_defaults(), crate;
    tile.bounce = tile.friction = 0;
    crate = tile;
    tile.fixed = crate.spin = true;
    for (int i = 0; i < 40; i++) {
        tile.at = (Vec){40 + i, 49.5};
        add_box(world, tile, (Vec){1, 1});
    }
    crate.at = (Vec){41.3, 50.5};
    crate.velocity.x = 17;
    uint32_t id = add_box(world, crate, (Vec){1, 1});
    step(world, 120);
    assert_same_vec(mover_of(world, id).velocity, crate.velocity, 0.01);
    assert_near(mover_of(world, id).angle, 0, 1e-3);
    world_destroy(world);
}

TEST(a_crush_of_shapes_on_one_point_parts) {
    enum { COUNT = 500 };

    World *world = empty_world(400, 60);
    BodyDef body = body_defaults();
    body.bounce = 0;
    body.damping = 1;
    body.spin = true;
    Random random = {1};
    for (int i = 0; i < COUNT; i++) {
        body.at = vec_add((Vec){200, 200}, random_in_disc(&random));
        add_box(world, body, (Vec){1, 1});
    }
    step(world, 600);
    for (uint32_t a = 1; a <= COUNT; a++)
        for (uint32_t b = 1; b < a; b++)
            assert_true(vec_distance(mover_of(world, a).at, mover_of(world, b).at) > 0.9);
    world_destroy(world);
}

// The whole

TEST(a_busy_world_goes_on_bit_for_bit_from_its_image_on_another_path) {
    for (uint64_t seed = 1; seed <= 2; seed++) {
        World *world = throng_world(seed, (WorldOptions){0});
        step(world, 100);
        World *copy = restored(world);
        step(world, 60);
        step(copy, 60);
        assert_int_equal(world_hash(copy), world_hash(world));
        world_destroy(world);
        world_destroy(copy);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(the_wide_narrow_phase_agrees_with_the_exact_one),
        CASE(a_throng_keeps_its_momenta_and_makes_no_energy),
        CASE(a_speculative_bounce_is_the_textbooks),
        CASE(nothing_passes_a_wall_or_a_thin_mover_in_a_busy_world),
        CASE(a_crate_glides_over_seams_in_a_busy_world),
        CASE(a_crush_of_shapes_on_one_point_parts),
        CASE(a_busy_world_goes_on_bit_for_bit_from_its_image_on_another_path),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
