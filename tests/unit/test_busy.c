// What takes the quick ways: the wide narrow phase, a busy world's speculative contacts, and links
// that are solved by iteration.
#include "physics/kernels.h"
#include "physics/state.h"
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

static uint32_t add_box(World *world, BodyDef body, Vec size) {
    body.shape = compound_create(&(Part){PART_BOX, .size = size}, 1);
    body.radius = body.shape->radius;
    world_add_mover(world, world_mover_count(world) + 1, &body);
    compound_release(body.shape);
    return world_mover_count(world);
}

static BodyDef mover_of(const World *world, uint32_t id) {
    BodyDef body;
    world_get_mover(world, id, &body);
    return body;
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

// Iterated links

// One mover that hangs by a link from a hub, which is welded to the ground.
static World *hanging_world(uint64_t seed, bool is_mesh, uint32_t *id) {
    Random random = {seed};
    World *world = empty_world(100, 60);
    add_gravity(world);
    BodyDef body = body_defaults();
    body.spin = true;
    body.filter.hits = 0;
    body.at = (Vec){50, 50};
    body.mass = 1000;
    world_add_mover(world, 1, &body);
    body.at = vec_add_scaled(body.at, vec_at_angle(random_between(&random, -2.5, -0.6)), 2);
    body.mass = 2;
    world_add_mover(world, 2, &body);
    LinkDef weld = LINK_DEFAULTS, link = random_link(world, &random, (LinkType)(seed % 6), 2, 1);
    weld.type = LINK_WELD;
    weld.a = 1;
    weld.anchor = (Vec){50, 50};
    uint64_t variant = seed / 6 % 4;
    if (link.type == LINK_HINGE || link.type == LINK_SLIDER) {
        link.limits = variant == 1 ? (Range){-0.2, 0.3} : link.limits;
        link.motor = variant == 2 ? 0.7 : UNSET;
        link.strength = random_between(&random, 5, 40);
        link.stiffness = variant == 3 ? 30 : UNSET;
    }
    link.damping = variant == 3 && is_set(link.stiffness) ? 2 : 0;
    world_put_link(world, &weld);
    *id = world_put_link(world, &link);
    if (is_mesh)
        add_tangle(world, 1);
    return world;
}

TEST(every_link_of_a_mesh_acts_as_it_does_when_factored) {
    for (uint64_t seed = 0; seed < 48; seed++) {
        uint32_t id;
        World *exact = hanging_world(seed, false, &id), *mesh = hanging_world(seed, true, &id);
        Vec impulses[2] = {0};
        for (int tick = 0; tick < 45; tick++) {
            for (int i = 0; i < 2; i++) {
                step(i ? mesh : exact, 1);
                impulses[i] = vec_add_scaled(
                    impulses[i], world_link_state(i ? mesh : exact, id).force, 1.0 / 60);
            }
            assert_same_vec(mover_of(mesh, 2).at, mover_of(exact, 2).at, 0.02);
            assert_near(mover_of(mesh, 2).angle, mover_of(exact, 2).angle, 0.1);
        }
        assert_same_vec(impulses[1], impulses[0], 0.2);
        assert_true(mesh->links.linkages.items[0].is_mesh);
        world_destroy(exact);
        world_destroy(mesh);
    }
}

TEST(a_link_of_a_mesh_breaks_at_its_strength) {
    for (int is_weak = 0; is_weak < 2; is_weak++) {
        uint32_t id;
        World *world = hanging_world(LINK_WELD, true, &id);
        step(world, 60);
        LinkDef link = world_link_after(world, id - 1);
        link.breaks_at = 2 * 9.8 * (is_weak ? 0.95 : 1.05);
        world_put_link(world, &link);
        step(world, 30);
        assert_int_equal(world_link_after(world, id - 1).tag.id != id, is_weak);
        world_destroy(world);
    }
}

// A factored linkage that touches it takes the mesh into its own substeps.
TEST(a_mesh_bears_a_linkage_that_rests_on_it) {
    uint32_t id;
    World *world = hanging_world(LINK_WELD, true, &id);
    BodyDef shelf = mover_of(world, 2), crate = body_defaults();
    shelf.filter = crate.filter;
    shelf.shape = compound_create(&(Part){PART_BOX, .size = {4, 0.4}}, 1);
    shelf.radius = shelf.shape->radius;
    world_set_mover(world, 2, &shelf);
    compound_release(shelf.shape);
    crate.bounce = 0;
    crate.friction = 1;
    for (int i = 0; i < 2; i++) {
        crate.at = vec_add(shelf.at, (Vec){2 * i - 1, 0.8});
        add_box(world, crate, (Vec){1, 1});
    }
    add_link(world, LINK_ROD, world_mover_count(world) - 1, world_mover_count(world), UNSET, UNSET);
    step(world, 120);
    assert_same_vec(world_link_state(world, id).force, ((Vec){0, 4 * 9.8}), 0.2);
    assert_same_vec(mover_of(world, 2).at, shelf.at, 0.002);
    world_destroy(world);
}

// 30 by 30 knots. It hangs by its top row, or else it spins in empty space.
static World *sheet_world(LinkType type, double spacing, bool hangs, double speed) {
    enum { SIDE = 30 };

    World *world = empty_world(4000, 60);
    if (hangs)
        add_gravity(world);
    BodyDef knot = body_defaults();
    knot.radius = MIN_RADIUS;
    knot.filter.hits = 0;
    for (uint32_t id = 1; id <= SIDE * SIDE; id++) {
        uint32_t row = (id - 1) / SIDE, column = (id - 1) % SIDE;
        knot.at = (Vec){2000 + column * spacing, 2000 - row * spacing};
        knot.fixed = hangs && !row;
        knot.velocity = vec_scale((Vec){row, hangs ? 0 : column}, speed / SIDE);
        world_add_mover(world, id, &knot);
        double stiffness = type == LINK_SPRING ? 2000 / spacing : UNSET;
        if (column)
            add_link(world, type, id, id - 1, UNSET, stiffness);
        if (row)
            add_link(world, type, id, id - SIDE, UNSET, stiffness);
    }
    return world;
}

TEST(an_undamped_mesh_keeps_its_energy) {
    for (int kind = 0; kind < 4; kind++) {
        double spacing = kind & 1 ? 1 : 0.1;
        bool hangs = kind & 2;
        World *world = sheet_world(hangs ? LINK_SPRING : LINK_ROD, spacing, hangs, 30 * spacing);
        step(world, 30);
        WorldTotals start = totals_of(world);
        step(world, 300);
        assert_near(totals_of(world).energy, start.energy, 0.005 * start.kinetic);
        world_destroy(world);
    }
}

static double top_speed(World *world) {
    double most = 0;
    for (uint32_t id = 1; id <= world_mover_count(world); id++)
        most = greater(most, vec_length(mover_of(world, id).velocity));
    return most;
}

// Small discs, 1 m apart, that stand out from a wall. A fall of 1 m would give 4.4 m/s.
TEST(a_mesh_of_small_discs_or_stiff_springs_does_not_shake_apart) {
    enum { SIDE = 22 };

    const LinkType types[] = {LINK_WELD, LINK_HINGE, LINK_SPRING};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        World *world = empty_world(200, 60);
        add_gravity(world);
        BodyDef knot = body_defaults();
        knot.radius = 0.05;
        knot.spin = true;
        for (uint32_t id = 1; id <= SIDE * SIDE; id++) {
            uint32_t row = (id - 1) / SIDE, column = (id - 1) % SIDE;
            knot.at = (Vec){60 + column, 100 + row};
            knot.fixed = !column;
            world_add_mover(world, id, &knot);
            for (int way = 1; way <= (types[i] == LINK_SPRING ? 3 : 2); way++) {
                Vec back = {way & 1, way >> 1};
                LinkDef link = LINK_DEFAULTS;
                link.type = types[i];
                link.a = id;
                link.b = id - (way & 1) - SIDE * (way >> 1);
                link.point_b = vec_scale(back, types[i] == LINK_SPRING ? 0 : 0.5);
                link.point_a = vec_scale(link.point_b, -1);
                link.stiffness = types[i] == LINK_SPRING ? 1e6 : UNSET;
                if (back.x <= column && back.y <= row)
                    world_put_link(world, &link);
            }
        }
        for (int look = 0; look < 20; look++) {
            step(world, 15);
            assert_between(top_speed(world), 0, 4);
        }
        assert_true(world->links.linkages.items[0].is_mesh);
        world_destroy(world);
    }
}

// Hubs

// Two hubs on a rod, with a hundred spokes each that whirl round them.
TEST(hubs_with_many_links_keep_their_energy_and_their_lengths) {
    const LinkType types[] = {LINK_ROD, LINK_WELD, LINK_HINGE};
    for (uint64_t seed = 0; seed < 12; seed++) {
        Random random = {seed};
        World *world = empty_world(200, 60);
        BodyDef body = body_defaults();
        body.filter.hits = 0;
        body.spin = seed % 4;
        for (uint32_t hub = 1; hub <= 2; hub++) {
            body.at = (Vec){90 + 10 * hub, 100};
            body.mass = random_between(&random, 0.1, 100);
            world_add_mover(world, hub, &body);
        }
        add_link(world, LINK_ROD, 1, 2, UNSET, UNSET);
        body.spin = true;
        body.radius = 0.05;
        for (uint32_t id = 3; id < 200; id++) {
            LinkDef link = LINK_DEFAULTS;
            link.type = types[seed % 3];
            link.a = id;
            link.b = 1 + id % 2;
            Vec arm = vec_scale(vec_at_angle(id), 4);
            link.point_a = link.type == LINK_ROD ? (Vec){0, 0} : vec_scale(arm, -1);
            body.at = vec_add(mover_of(world, link.b).at, arm);
            body.velocity = vec_left(arm);
            body.mass = random_between(&random, 0.5, 2);
            world_add_mover(world, id, &body);
            world_put_link(world, &link);
        }
        step(world, 5);
        WorldTotals start = totals_of(world);
        step(world, 60);
        assert_near(totals_of(world).energy, start.energy, 0.002 * start.kinetic);
        for (uint32_t id = 3; id < 200; id++)
            assert_near(vec_distance(mover_of(world, id).at, mover_of(world, 1 + id % 2).at), 4,
                        1e-4);
        world_destroy(world);
    }
}

TEST(a_tree_of_hubs_is_factored) {
    World *world = empty_world(200, 60);
    add_gravity(world);
    BodyDef body = body_defaults();
    body.filter.hits = 0;
    body.at = (Vec){100, 100};
    world_add_mover(world, 1, &body);
    LinkDef pin = LINK_DEFAULTS;
    pin.type = LINK_HINGE;
    pin.a = 1;
    pin.anchor = body.at;
    world_put_link(world, &pin);
    for (uint32_t id = 2; id < 2 + 60 * 40; id++) {
        uint32_t leaf = (id - 2) % 40, parent = leaf ? id - leaf : 1;
        body.at = vec_add_scaled(mover_of(world, parent).at, vec_at_angle(id), leaf ? 2 : 20);
        world_add_mover(world, id, &body);
        add_link(world, LINK_ROD, id, parent, UNSET, UNSET);
    }
    step(world, 20);
    assert_false(world->links.linkages.items[0].is_mesh);
    assert_near(vec_distance(mover_of(world, 2).at, mover_of(world, 1).at), 20, 1e-4);
    assert_near(vec_distance(mover_of(world, 3).at, mover_of(world, 2).at), 2, 1e-4);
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
        CASE(every_link_of_a_mesh_acts_as_it_does_when_factored),
        CASE(a_link_of_a_mesh_breaks_at_its_strength),
        CASE(a_mesh_bears_a_linkage_that_rests_on_it),
        CASE(an_undamped_mesh_keeps_its_energy),

        CASE(a_mesh_of_small_discs_or_stiff_springs_does_not_shake_apart),
        CASE(hubs_with_many_links_keep_their_energy_and_their_lengths),
        CASE(a_tree_of_hubs_is_factored),
        CASE(a_busy_world_goes_on_bit_for_bit_from_its_image_on_another_path),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
