// Contacts of discs that are kept from tick to tick must act as those that are found afresh.
#include "server/scene/world_hash.h"
#include "tests/unit/properties.h"
#include "tests/unit/support.h"

enum { ABREAST = 8, HEAPED = ABREAST * ABREAST };

#define WIDTH (ABREAST + 0.5)

static World *box_with_gravity(Vec size) {
    WorldDef def = WORLD_DEFAULTS;
    def.size = size;
    def.medium.gravity = (Vec){0, -9.8};
    return world_create(&def, (WorldOptions){0});
}

static uint32_t add_disc(World *world, uint32_t id, Vec at, double radius) {
    BodyDef body = body_defaults();
    body.at = at;
    body.radius = radius;
    body.bounce = 0;
    body.spin = true;
    world_add_mover(world, id, &body);
    return id;
}

// It has fallen, and is still settling.
static World *heap(Random *random) {
    World *world = box_with_gravity((Vec){WIDTH, 30});
    for (uint32_t i = 0; i < HEAPED; i++) {
        uint32_t row = i / ABREAST;
        add_disc(world, i + 1, (Vec){0.5 + i % ABREAST + 0.5 * (row % 2), 0.5 + row},
                 random_between(random, 0.35, 0.5));
    }
    step(world, 70);
    return world;
}

// The same `random` gives the same edit.
static void edit(World *world, Random random, uint32_t new_id) {
    uint32_t id = 1 + random_below(&random, HEAPED / 2);
    while (!world_find_mover(world, id, &(MoverState){0}))
        id++;
    BodyDef body;
    world_get_mover(world, id, &body);
    switch (random_below(&random, 12)) {
    case 0: world_remove_mover(world, id); return;
    case 1: add_disc(world, new_id, (Vec){4, 9}, 0.3); return;
    case 2: world_set_torque(world, id, 3); return;
    case 3: add_link(world, LINK_SPRING, id, 0, 1, 20); return;
    case 4: body.at.y = 12; break;
    case 5: body.radius *= 0.8; break;
    case 6: body.mass *= 3; break;
    case 7: body.bounce = 0.7; break;
    case 8: body.fixed = !body.fixed; break;
    case 9: body.sensor = !body.sensor; break;
    default: body.velocity = vec_scale(random_in_disc(&random), 8);
    }
    world_set_mover(world, id, &body);
}

TEST(an_edited_heap_goes_on_bit_for_bit_from_an_image_of_any_moment) {
    uint32_t images_with_kept = 0;
    EACH_SEED (random, 30) {
        World *world = heap(&random);
        for (uint32_t round = 1; round <= 8; round++) {
            if (round % 2)
                edit(world, (Random){random_below(&random, UINT32_MAX)}, HEAPED + 2 * round);
            images_with_kept += world_kept_count(world) > 0;
            World *both[] = {world, restored(world)};
            Random same = {random_below(&random, UINT32_MAX)};
            for (size_t i = 0; i < COUNT_OF(both); i++) {
                step(both[i], 3);
                edit(both[i], same, HEAPED + 2 * round + 1);
                step(both[i], 12);
            }
            assert_int_equal(world_hash(both[1]), world_hash(world));
            world_destroy(both[1]);
        }
        world_destroy(world);
    }
    assert_between(images_with_kept, 60, 240);
}

// Removing any mover lets them all go, and they take other colours. About one heap in 70 trembles
// on.
TEST(a_bouncy_heap_falls_asleep_however_often_they_are_let_go) {
    uint32_t asleep = 0;
    EACH_SEED (random, 20) {
        World *world = box_with_gravity((Vec){20, 40});
        BodyDef body = body_defaults();
        body.bounce = 0.6;
        body.friction = 0.3;
        uint32_t id = 0;
        for (; id < 150; id++) {
            uint32_t row = id / 10;
            body.at = (Vec){1 + 1.9 * (id % 10) + random_between(&random, 0, 0.4), 1 + 2.5 * row};
            body.radius = random_between(&random, 0.3, 0.7);
            body.mass = random_between(&random, 1, 4);
            world_add_mover(world, id + 1, &body);
        }
        for (int tick = 0, period = (int)(seed.state * seed.state); tick < 1200; tick += period) {
            world_remove_mover(world, add_disc(world, ++id, (Vec){6, 39}, 0.5));
            step(world, period);
        }
        asleep += !world_awake_count(world);
        world_destroy(world);
    }
    assert_between(asleep, 18, 20);
}

TEST(a_damaged_list_of_them_is_refused_or_harmless) {
    enum { TAIL = 200 }; // bytes, all of that list

    Random random = {1};
    World *world = heap(&random);
    assert_true(2 * world_kept_count(world) + HEAPED > TAIL);
    uint32_t refused = 0;
    for (uint32_t back = 1; back <= TAIL; back++) {
        Buffer bytes = image_of(world);
        bytes.items[bytes.count - back] = (uint8_t)random_below(&random, back % 2 ? HEAPED : 256);
        World *copy = world_of_image(&bytes, world);
        if (copy)
            step(copy, 3);
        refused += !copy;
        world_destroy(copy);
        list_free(&bytes);
    }
    assert_between(refused, TAIL / 2.0, TAIL);
    world_destroy(world);
}

// Two discs stand on a third, and have not yet fallen asleep.
static World *tower(void) {
    World *world = box_with_gravity((Vec){10, 10});
    for (uint32_t id = 1; id <= 3; id++)
        add_disc(world, id, (Vec){5, id - 0.5}, 0.5);
    step(world, 10);
    assert_int_equal(world_kept_count(world), 2);
    return world;
}

static BodyDef body_of(const World *world, uint32_t id) {
    BodyDef body;
    world_get_mover(world, id, &body);
    return body;
}

TEST(an_edit_reaches_them) {
    for (int kind = 0; kind < 4; kind++) {
        World *world = tower();
        BodyDef top = body_of(world, 3);
        top.filter.hits = kind == 0 ? 0 : top.filter.hits;
        top.sensor = kind == 1;
        top.radius = kind == 2 ? 0.3 : top.radius;
        if (kind == 3)
            world_remove_mover(world, 2);
        world_set_mover(world, 3, &top);
        step(world, 6);
        assert_near(body_of(world, 3).velocity.y, -0.98, 0.01);
        world_destroy(world);
    }
}

// Far away, discs land or leave the world. Both let the tower's contacts go within a tick.
TEST(they_keep_their_loads_and_are_reported_once_when_let_go) {
    enum { TALL = 6 };

    for (int lands = 0; lands < 2; lands++) {
        WorldDef def = WORLD_DEFAULTS;
        def.edges = EDGES_OPEN;
        def.medium.gravity = (Vec){0, -9.8};
        World *world = world_create(&def, (WorldOptions){.sleepless = true});
        world_report_contacts(world, true);
        add_wall(world, (Shape){.kind = SHAPE_POINTS,
                                .points = (Vec[]){{0, 1}, {lands ? 100 : 10, 1}},
                                .point_count = 2});
        uint32_t id = 0, reports = 0;
        while (id < TALL)
            id = add_disc(world, id + 1, (Vec){5, 1.5 + id}, 0.5);
        for (int tick = 0; tick < 900; tick++) {
            if (tick % 60 == 0)
                id = add_disc(world, id + 1, (Vec){20 + 2.0 * id, 2}, 0.5);
            world_step(world);
            list_each (report, world_reports(world))
                reports += report->kind == REPORT_CONTACT && report->mover <= TALL;
            world_reports(world)->count = 0;
            if (tick > 120)
                assert_vec(body_of(world, TALL).velocity, 1e-3, 0, 0);
        }
        assert_int_equal(reports, TALL);
        world_destroy(world);
    }
}

TEST(a_change_of_velocity_lets_none_go) {
    World *world = tower();
    BodyDef top = body_of(world, 3);
    top.velocity.y = 5;
    world_set_mover(world, 3, &top);
    assert_int_equal(world_kept_count(world), 2);
    step(world, 6);
    assert_near(body_of(world, 3).velocity.y, 5 - 0.98, 0.01);
    world_destroy(world);
}

TEST(a_blow_on_one_still_bounces) {
    World *world = empty_world(100, 60);
    BodyDef body = body_defaults();
    body.bounce = 1;
    for (uint32_t id = 1; id <= 2; id++) {
        body.at = (Vec){49.0 + id, 50};
        world_add_mover(world, id, &body);
    }
    step(world, 3);
    assert_int_equal(world_kept_count(world), 1);
    body = body_of(world, 1);
    body.velocity.x = 2;
    world_set_mover(world, 1, &body);
    step(world, 3);
    assert_vec(body_of(world, 1).velocity, 1e-6, 0, 0);
    assert_vec(body_of(world, 2).velocity, 1e-6, 2, 0);
    world_destroy(world);
}

// The hub has more neighbours than it has places for partners, or colours.
TEST(those_that_find_no_room_are_solved_too) {
    enum { AROUND = 40 };

    World *world = empty_world(100, 60);
    Vec centre = {50, 50};
    for (uint32_t hub = 1; hub <= AROUND + 1; hub += AROUND, centre.x += 20) {
        uint32_t first = world_mover_count(world);
        for (uint32_t i = 1; i <= AROUND + 1; i++) {
            Vec out = vec_at_angle(2 * PI * (i - (i > hub)) / AROUND);
            add_disc(world, first + i, vec_add_scaled(centre, out, i == hub ? 0 : 4.2),
                     i == hub ? 4 : 0.2);
            world_set_push(world, first + i, vec_scale(out, i == hub ? 0 : -5));
        }
    }
    step(world, 10);
    assert_int_equal(world_awake_count(world), 2 * (AROUND + 1));
    for (uint32_t id = 2; id <= AROUND + 1; id++) {
        assert_near(vec_distance(body_of(world, id).at, body_of(world, 1).at), 4.2, 0.005);
        assert_near(vec_distance(body_of(world, AROUND + id).at, body_of(world, 2 * AROUND + 2).at),
                    4.2, 0.005);
    }
    world_destroy(world);
}

// The row joins the island of a link, and so leaves the kept contacts for the substeps.
TEST(a_linked_pair_pushes_a_row_along_as_one) {
    enum { ROW = 6 };

    World *world = empty_world(100, 60);
    for (uint32_t id = 1; id <= ROW + 2; id++)
        add_disc(world, id, (Vec){id <= 2 ? 38.0 + 1.5 * id : 39.1 + id, 50}, 0.5);
    add_link(world, LINK_ROD, 1, 2, 1.5, UNSET);
    world_set_push(world, 1, (Vec){4, 0});
    step(world, 3);
    assert_int_equal(world_kept_count(world), ROW - 1);
    step(world, 117);
    assert_int_equal(world_kept_count(world), 0);
    for (uint32_t id = 1; id <= ROW + 2; id++)
        assert_vec(body_of(world, id).velocity, 1e-3, 4 * 2.0 / (ROW + 2), 0);
    assert_near(body_of(world, 3).at.x - body_of(world, 2).at.x, 1, 1e-3);
    world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(an_edited_heap_goes_on_bit_for_bit_from_an_image_of_any_moment),
        CASE(a_bouncy_heap_falls_asleep_however_often_they_are_let_go),
        CASE(a_damaged_list_of_them_is_refused_or_harmless),
        CASE(an_edit_reaches_them),
        CASE(they_keep_their_loads_and_are_reported_once_when_let_go),
        CASE(a_change_of_velocity_lets_none_go),
        CASE(a_blow_on_one_still_bounces),
        CASE(those_that_find_no_room_are_solved_too),
        CASE(a_linked_pair_pushes_a_row_along_as_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
