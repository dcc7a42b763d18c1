// Large linkages: meshes, which are solved by iteration, and hubs, which are still factored.
#include "physics/state.h"
#include "tests/unit/properties.h"
#include "tests/unit/support.h"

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

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(every_link_of_a_mesh_acts_as_it_does_when_factored),
        CASE(a_link_of_a_mesh_breaks_at_its_strength),
        CASE(a_mesh_bears_a_linkage_that_rests_on_it),
        CASE(an_undamped_mesh_keeps_its_energy),
        CASE(a_mesh_of_small_discs_or_stiff_springs_does_not_shake_apart),
        CASE(hubs_with_many_links_keep_their_energy_and_their_lengths),
        CASE(a_tree_of_hubs_is_factored),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
