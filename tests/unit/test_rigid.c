// What must hold for any shapes and any linkage, tried on seeded random ones.
#include "physics/convex.h"
#include "tests/unit/properties.h"
#include "tests/unit/support.h"

typedef enum { HANGS = 1, LOOPS = 2, ROPES = 4, COLLIDES = 8, EXTREME = 16 } Trait;

// Up to 11 bodies about `size` apart, joined by links of every type.
static World *random_linkage(Random *random, unsigned traits, double size) {
    uint32_t count = 2 + random_below(random, 10);
    World *world = empty_world(traits & COLLIDES ? 8 * size : 4000, 60);
    if (traits & (HANGS | COLLIDES))
        add_gravity(world);
    BodyDef body = random_material(random);
    body.radius = size / 5;
    body.spin = true;
    body.filter.hits = traits & COLLIDES ? body.filter.hits : 0;
    for (uint32_t id = 1; id <= count; id++) {
        uint32_t row = id / 4;
        Vec place = vec_add_scaled((Vec){id % 4 - 1.5, row - 1.0}, random_in_disc(random), 0.2);
        body.at = vec_add_scaled(vec_scale(world_def(world)->size, 0.5), place, size);
        body.mass =
            traits & EXTREME ? extreme(random, MIN_MASS, MAX_MASS) : random_between(random, 0.5, 8);
        body.velocity = vec_scale(random_in_disc(random), 2 * sqrt(size));
        world_add_mover(world, id, &body);
        if (random_below(random, 2))
            give_random_shape(world, id, random);
    }
    for (uint32_t i = traits & HANGS ? 1 : 2; i <= (traits & LOOPS ? 2 * count : count); i++) {
        uint32_t a = i <= count ? i : 2 + random_below(random, count - 1),
                 b = a > 1 ? 1 + random_below(random, a - 1) : 0;
        LinkType type = (LinkType)random_below(random, 6);
        LinkDef link = random_link(world, random,
                                   type == LINK_ROPE && !(traits & ROPES) ? LINK_ROD : type, a, b);
        if (type == LINK_SPRING && traits & EXTREME)
            link.stiffness = extreme(random, 1, 1e9);
        world_put_link(world, &link);
    }
    return world;
}

// The worst that a run does to what should be conserved. Energies are shares of the most kinetic
// energy that it had, and momenta of what that energy could carry.
typedef struct {
    double gain, loss, momentum, angular_momentum;
} Drift;

static Drift run_and_destroy(World *world, int ticks, double size) {
    double mass = 0;
    BodyDef body;
    for (uint32_t id = 1; id <= world_mover_count(world); id++) {
        world_get_mover(world, id, &body);
        mass += body.mass;
    }
    // The first tick takes out the velocities that the links forbid.
    step(world, 1);
    WorldTotals start = totals_of(world);
    Drift drift = {0};
    double kinetic =
        greater(start.kinetic, mass * vec_length(world_def(world)->medium.gravity) * size / 10);
    while (ticks--) {
        step(world, 1);
        WorldTotals now = totals_of(world);
        assert_true(isfinite(now.energy));
        kinetic = greater(kinetic, now.kinetic);
        drift = (Drift){
            greater(drift.gain, now.energy - start.energy),
            greater(drift.loss, start.energy - now.energy),
            greater(drift.momentum, vec_distance(now.momentum, start.momentum)),
            greater(drift.angular_momentum, fabs(now.angular_momentum - start.angular_momentum))};
    }
    world_destroy(world);
    double momentum = sqrt(2 * mass * kinetic);
    return (Drift){drift.gain / kinetic, drift.loss / kinetic, drift.momentum / momentum,
                   drift.angular_momentum / momentum / size};
}

static Drift run_linkage(Random *random, unsigned traits) {
    double size = extreme(random, 0.2, 20);
    return run_and_destroy(random_linkage(random, traits, size), 300, size);
}

TEST(an_undamped_linkage_of_any_size_keeps_what_it_has) {
    for (unsigned traits = 0; traits <= (HANGS | LOOPS); traits++) {
        EACH_SEED (random, 12) {
            Drift drift = run_linkage(&random, traits);
            assert_near(drift.gain, 0, 1e-4);
            assert_near(drift.loss, 0, 2e-3);
            assert_near(traits & HANGS ? 0 : drift.momentum, 0, 1e-5);
            assert_near(traits & HANGS ? 0 : drift.angular_momentum, 0, 2e-3);
        }
    }
}

TEST(no_linkage_makes_energy) {
    static const unsigned cases[] = {ROPES | HANGS | LOOPS, ROPES | COLLIDES,
                                     ROPES | COLLIDES | LOOPS, EXTREME,
                                     EXTREME | ROPES | HANGS | LOOPS};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        EACH_SEED (random, 8) {
            double gain = run_linkage(&random, cases[i]).gain;
            if (!(gain < 0.01))
                fail_msg("case %zu, seed %d gains %g", i, (int)seed.state, gain);
        }
    }
}

// A load that pulls a light chain straight is the hard case, and these seeds have it.
TEST(a_linkage_of_any_masses_keeps_its_lengths_and_gets_its_energy_back) {
    static const uint64_t seeds[] = {3, 4, 7, 18, 21, 34};
    for (size_t i = 0; i < COUNT_OF(seeds); i++) {
        Random random = {seeds[i]};
        double size = extreme(&random, 0.2, 20), kinetic = 0;
        World *world = random_linkage(&random, EXTREME | HANGS, size);
        step(world, 1);
        double start = totals_of(world).energy;
        int short_ticks = 0;
        for (int tick = 0; tick < 300; tick++) {
            step(world, 1);
            WorldTotals now = totals_of(world);
            kinetic = greater(kinetic, now.kinetic);
            assert_true(now.energy < start + 1e-4 * kinetic);
            short_ticks += now.energy < start - 2e-3 * kinetic;
            EACH_LINK (link, world)
                if (link.type == LINK_ROD)
                    assert_near(world_link_state(world, link.tag.id).position, link.length,
                                1e-3 * size);
        }
        assert_in_range(short_ticks, 0, 15);
        world_destroy(world);
    }
}

// 36 movers, most of them with shapes, in the middle of a world.
static World *random_shapes(Random *random, double side, BodyDef material) {
    World *world = empty_world(side, 60);
    add_random_movers(world, random, (Vec){side / 2 - 12, side / 2 - 12}, 6, material, 10);
    for (uint32_t id = 1; id <= 36; id++) {
        BodyDef body;
        world_get_mover(world, id, &body);
        body.spin = true; // a locked angle takes torque from outside
        world_set_mover(world, id, &body);
        if (id % 4)
            give_random_shape(world, id, random);
    }
    return world;
}

TEST(elastic_shapes_keep_their_energy) {
    BodyDef ideal = body_defaults();
    ideal.bounce = 1;
    ideal.friction = 0;
    EACH_SEED (random, 6) {
        World *world = random_shapes(&random, 24, ideal);
        if (seed.state % 2)
            add_gravity(world);
        Drift drift = run_and_destroy(world, 300, 1);
        assert_near(drift.gain, 0, 1e-5);
        assert_near(drift.loss, 0, 1e-4);
    }
}

TEST(shapes_of_any_material_keep_their_momenta_and_make_no_energy) {
    EACH_SEED (random, 12) {
        Drift drift =
            run_and_destroy(random_shapes(&random, 2000, random_material(&random)), 200, 12);
        assert_near(drift.gain, 0, 1e-5);
        assert_near(drift.momentum, 0, 1e-6);
        assert_near(drift.angular_momentum, 0, 1e-4);
    }
}

// Twelve movers of extreme sizes, masses, speeds and spins: six on each side of x = 20.
static void add_projectiles(World *world, Random *random, bool are_linked) {
    for (uint32_t id = 1; id <= 12; id++) {
        BodyDef body = random_material(random);
        uint32_t row = (id - 1) / 2 % 3;
        body.at = (Vec){(id % 2 ? 4 : 12) + (id > 6 ? 22 : 0), 6 + 12.0 * row};
        body.radius = extreme(random, 0.05, 3);
        body.mass = extreme(random, MIN_MASS, MAX_MASS);
        body.velocity = vec_scale(random_in_disc(random), extreme(random, 10, MAX_SPEED));
        body.shape = id % 4 ? random_shape(random) : NULL;
        body.spin = true;
        body.omega =
            random_between(random, -1, 1) * extreme(random, 1, 1000) / greater(body.radius, 1);
        world_add_mover(world, id, &body);
        compound_release(body.shape);
        if (are_linked && id % 2 == 0) {
            LinkDef link =
                random_link(world, random, (LinkType)random_below(random, 6), id, id - 1);
            world_put_link(world, &link);
        }
    }
}

// As tall as the world. One that is free slides between the bottom and the top like a piston.
static void add_door(World *world, Random *random, bool is_fixed) {
    BodyDef door = body_defaults();
    door.shape = compound_create(
        &(Part){PART_BOX, .size = {extreme(random, 0.002, 0.2), is_fixed ? 44 : 39.99}}, 1);
    door.radius = door.shape->radius;
    door.at = (Vec){20, 20};
    door.mass = extreme(random, 1, MAX_MASS);
    door.fixed = is_fixed;
    world_add_mover(world, 13, &door);
    compound_release(door.shape);
}

TEST(nothing_passes_a_wall_or_a_thin_mover) {
    EACH_SEED (random, 18) {
        World *world = empty_world(40, (uint32_t)extreme(&random, 10, 240));
        uint64_t barrier = seed.state % 3;
        add_projectiles(world, &random, barrier < 2 && seed.state % 2);
        if (barrier)
            add_door(world, &random, barrier == 1);
        else
            add_wall(world, (Shape){.kind = SHAPE_POINTS,
                                    .points = (Vec[]){{20, -1}, {20, 41}},
                                    .point_count = 2});
        for (int tick = 0; tick < 20; tick++) {
            step(world, 1);
            BodyDef body, door = {.at = {20, 20}};
            if (barrier)
                world_get_mover(world, 13, &door);
            for (uint32_t id = 1; id <= 12; id++) {
                world_get_mover(world, id, &body);
                assert_int_equal(body.at.x > door.at.x, id > 6);
            }
        }
        world_destroy(world);
    }
}

// A point, a segment or a convex polygon, rounded or not.
static Convex random_piece(Random *random, ConvexStore *store) {
    uint32_t count = 1 + random_below(random, 7);
    Vec centre = vec_scale(random_in_disc(random), 3);
    Pose pose = pose_of(centre, random_between(random, 0, 7));
    double width = random_between(random, 0.05, 2);
    for (uint32_t i = 0; i < count; i++) {
        Vec point = vec_at_angle(2 * PI * (i + random_between(random, 0, 0.7)) / count);
        store->points[i] = pose_to_world(&pose, (Vec){width * point.x, point.y});
    }
    double radius = count < 3 ? random_between(random, count == 1 ? 0.05 : 0, 1) : 0;
    return convex_of(store->points, store->normals, count, radius);
}

// The gap along the best of many directions. It is their distance, or minus their overlap.
static double gap_by_brute_force(const Convex *a, const Convex *b) {
    double best = -INFINITY, best_angle = 0;
    for (int zoom = 0; zoom < 4; zoom++) {
        double around = best_angle, span = 2 * PI / pow(300, zoom);
        for (int i = -1000; i <= 1000; i++) {
            Vec direction = vec_at_angle(around + span * i / 2000);
            double gap =
                -convex_support(b, vec_scale(direction, -1)) - convex_support(a, direction);
            best_angle = gap > best ? around + span * i / 2000 : best_angle;
            best = greater(best, gap);
        }
    }
    return best;
}

TEST(every_pair_of_pieces_agrees_with_brute_force) {
    EACH_SEED (random, 600) {
        ConvexStore first, second;
        Convex a = random_piece(&random, &first), b = random_piece(&random, &second);
        double gap = gap_by_brute_force(&a, &b);
        Axis axis = convex_separate(&a, &b);
        // The brute force may settle on the lesser of two overlaps that are nearly equal.
        if (gap > 0 && a.radius + b.radius == 0)
            assert_between(axis.separation, 0, gap + 1e-6);
        else
            assert_near(axis.separation, gap, gap > 0 ? 1e-6 : 0.005);
        assert_near(-convex_support(&b, vec_scale(axis.normal, -1)) -
                        convex_support(&a, axis.normal),
                    axis.separation, 1e-9);
        Manifold manifold = convex_collide(&a, &b, (Vec){0, 0}, 0);
        assert_true(manifold.count > 0 || gap > 0);
        for (uint32_t i = 0; i < manifold.count; i++)
            assert_true(manifold.points[i].separation >= axis.separation - 0.01);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(an_undamped_linkage_of_any_size_keeps_what_it_has),
        CASE(no_linkage_makes_energy),
        CASE(a_linkage_of_any_masses_keeps_its_lengths_and_gets_its_energy_back),
        CASE(elastic_shapes_keep_their_energy),
        CASE(shapes_of_any_material_keep_their_momenta_and_make_no_energy),
        CASE(nothing_passes_a_wall_or_a_thin_mover),
        CASE(every_pair_of_pieces_agrees_with_brute_force),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
