// Properties that must hold in any world, over seeded random ones.
#include "physics/kernels.h"
#include "server/scene/world_hash.h"
#include "tests/bench/engine_jostle.h"
#include "tests/unit/properties.h"
#include "tests/unit/support.h"

enum { SEEDS = 12 };

// The linker sends these calls here. qsort counts, since glibc's allocates.
static uint64_t allocations;

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses)
#define COUNTED(Result, name, parameters, arguments)                                               \
    Result __real_##name parameters;                                                               \
    Result __wrap_##name parameters;                                                               \
    Result __wrap_##name parameters {                                                              \
        allocations++;                                                                             \
        return __real_##name arguments;                                                            \
    }
COUNTED(void *, malloc, (size_t size), (size))
COUNTED(void *, calloc, (size_t count, size_t size), (count, size))
COUNTED(void *, realloc, (void *block, size_t size), (block, size))
COUNTED(void *, aligned_alloc, (size_t alignment, size_t size), (alignment, size))

void __real_qsort(void *items, size_t count, size_t size,
                  int (*compare)(const void *, const void *));
void __wrap_qsort(void *items, size_t count, size_t size,
                  int (*compare)(const void *, const void *));

void __wrap_qsort(void *items, size_t count, size_t size,
                  int (*compare)(const void *, const void *)) {
    allocations += count * size >= 1024;
    __real_qsort(items, count, size, compare);
}

// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses)

TEST(momentum_is_kept) {
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        Random random = {seed};
        World *world = empty_world(2000, 60);
        add_random_movers(world, &random, (Vec){980, 980}, 10, random_material(&random), 15);
        for (uint32_t i = 1; i < 10; i++)
            add_link(world, (LinkType)(i % 3), 10 * i + 1, 10 * i + 2, UNSET, 50);
        Vec before = totals_of(world).momentum;
        step(world, 300);
        assert_same_vec(totals_of(world).momentum, before, 0.01);
        world_destroy(world);
    }
}

// A contact is a stiff spring, which can give back what it took a moment before. So it is the peak
// of each quarter of a second that must never rise.
TEST(energy_never_grows_without_a_force) {
    static const uint32_t rates[] = {20, 60, 240};
    for (uint64_t seed = 1; seed <= 3 * SEEDS; seed++) {
        Random random = {seed};
        World *world = empty_world(32, rates[seed % 3]);
        add_random_movers(world, &random, (Vec){0, 0}, 8, random_material(&random), 12);
        Vec points[] = {{8, 4}, {8, 16}, {24, 16}};
        add_wall(world,
                 (Shape){.kind = SHAPE_POINTS, .points = points, .point_count = COUNT_OF(points)});
        double first = totals_of(world).energy, earlier = first;
        for (int quarter = 0; quarter < 16; quarter++) {
            double peak = 0;
            for (uint32_t tick = 0; tick < rates[seed % 3] / 4; tick++) {
                step(world, 1);
                peak = greater(peak, totals_of(world).energy);
            }
            if (peak > earlier + 1e-5 * first)
                fail_msg("seed %d, quarter %d: %.9g J after %.9g", (int)seed, quarter, peak,
                         earlier);
            earlier = peak;
        }
        world_destroy(world);
    }
}

// A ring and a box cut the world into regions, and no mover may ever change its region.
TEST(extremes_stay_finite_and_on_their_side_of_every_wall) {
    const Shape cages[] = {{.kind = SHAPE_CIRCLE, .centre = {14, 14}, .radius = 9},
                           {.kind = SHAPE_BOX, .box = {{17, 5}, {35, 31}}}};

    enum { COUNT = 60 };

    for (uint64_t seed = 1; seed <= 3 * SEEDS; seed++) {
        // At these speeds links use up the sweep's whole budget in every tick.
        bool has_links = seed > 2 * SEEDS;
        Random random = {seed};
        World *world = empty_world(40, (uint32_t)extreme(&random, MIN_RATE, MAX_RATE));
        add_wall(world, cages[0]);
        add_wall(world, cages[1]);
        Vec starts[COUNT + 1];
        for (uint32_t id = 1; id <= COUNT; id++) {
            BodyDef body = random_material(&random);
            body.at = starts[id] = random_in_box(&random, (Box){{1, 1}, {39, 39}});
            body.velocity = vec_scale(random_in_disc(&random), extreme(&random, 1, MAX_SPEED));
            body.radius = extreme(&random, MIN_RADIUS, 3);
            body.mass = extreme(&random, MIN_MASS, MAX_MASS);
            body.spin = id % 2;
            world_add_mover(world, id, &body);
            if (has_links && id % 10 == 0) {
                double length = extreme(&random, 0.01, 100);
                add_link(world, (LinkType)(id % 3), id, id - 1, length,
                         extreme(&random, 1, MAX_FORCE));
            }
        }
        for (int tick = 0; tick < (has_links ? 12 : 100); tick++) {
            world_set_push(world, 1 + random_below(&random, COUNT),
                           vec_scale(random_in_disc(&random), extreme(&random, 1, MAX_FORCE)));
            step(world, 1);
            MoverState mover;
            for (uint32_t cursor = 0; world_next_mover(world, &cursor, &mover);) {
                bool is_sane = box_contains((Box){.high = {40, 40}}, mover.at) &&
                               vec_length(mover.velocity) <= MAX_SPEED * (1 + 1e-6) &&
                               isfinite(mover.angle);
                for (size_t i = 0; i < COUNT_OF(cages); i++)
                    is_sane &= shape_contains(&cages[i], mover.at) ==
                               shape_contains(&cages[i], starts[mover.id]);
                if (!is_sane)
                    fail_msg(
                        "seed %d, tick %d: mover %u from [%g, %g] is at [%.9g, %.9g], at %g m/s",
                        (int)seed, tick, mover.id, starts[mover.id].x, starts[mover.id].y,
                        mover.at.x, mover.at.y, vec_length(mover.velocity));
            }
        }
        world_destroy(world);
    }
}

static void append_pairs(void *context, const PairList *found) {
    list_each (pair, found)
        list_push((PairList *)context, *pair);
}

static void check_pairs(const CircleList *circles, const SearchKernels *search) {
    Grid grid = {0};
    PairList pairs = {0};
    grid_build(&grid, circles);
    PairList buffer = {0};
    search->pairs(&grid, &buffer, &(PairSink){append_pairs, &pairs});
    list_free(&buffer);
    uint32_t count = circles->count;
    uint8_t *found = memory_zeroed((size_t)count * count, 1);
    list_each (pair, &pairs)
        found[pair->a < pair->b ? pair->a * count + pair->b : pair->b * count + pair->a]++;
    for (uint32_t a = 0; a < count; a++) {
        for (uint32_t b = a + 1; b < count; b++) {
            const Circle *first = &circles->items[a], *second = &circles->items[b];
            double gap = hypot((double)first->x - second->x, (double)first->y - second->y) -
                         first->radius - second->radius;
            assert_in_range(found[a * count + b], gap < -1e-3, gap < 1e-3);
        }
    }
    free(found);
    list_free(&pairs);
    grid_free(&grid);
}

TEST(the_broad_phase_agrees_with_brute_force) {
    for (uint64_t seed = 1; seed <= 2 * SEEDS; seed++) {
        Random random = {seed};
        CircleList circles = {0};
        double side = extreme(&random, 60, MAX_WORLD_SIZE),
               largest = extreme(&random, 0.1, side / 8);
        for (uint32_t i = 0, count = 1 + random_below(&random, 500); i < count; i++) {
            Vec at = random_in_box(&random, (Box){.high = {i % 3 ? 60 : side, i % 3 ? 60 : side}});
            list_push(&circles, circle_around(at,
                                              i % 16 ? extreme(&random, MIN_RADIUS, 1)
                                                     : extreme(&random, MIN_RADIUS, largest),
                                              i));
        }
        check_pairs(&circles, kernels_portable.search);
        list_free(&circles);
    }
}

TEST(zone_reports_always_agree_with_where_movers_are) {
    enum { ZONES = 30, COUNT = 36 };

    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        Random random = {seed};
        World *world = empty_world(24, 60);
        add_random_movers(world, &random, (Vec){0, 0}, 6, random_material(&random),
                          extreme(&random, 5, 500));
        bool inside[COUNT + 1][ZONES + 1] = {0};
        MoverState mover;
        for (uint32_t id = 1; id <= ZONES; id++) {
            // On whole metres, where movers start and where zones meet.
            Vec points[6];
            for (size_t i = 0; i < COUNT_OF(points); i++)
                points[i] = (Vec){random_below(&random, 25), random_below(&random, 25)};
            ZoneDef zone = ZONE_DEFAULTS;
            zone.shape = (Shape){SHAPE_BOX + id % 3,       COUNT_OF(points), points,
                                 box_around(points[0], 2), points[0],        .radius = 4};
            world_put_zone(world, &zone);
            for (uint32_t cursor = 0; world_next_mover(world, &cursor, &mover);)
                inside[mover.id][id] = shape_contains(&zone.shape, mover.at);
        }
        for (int tick = 0; tick < 120; tick++) {
            world_step(world);
            list_each (report, world_reports(world))
                assert_int_equal(inside[report->mover][report->other.id] ^= true,
                                 report->kind == REPORT_ENTER);
            world_reports(world)->count = 0;
            for (uint32_t cursor = 0; world_next_mover(world, &cursor, &mover);)
                for (uint32_t id = 1; id <= ZONES; id++)
                    assert_int_equal(
                        inside[mover.id][id],
                        shape_contains(&world_zone_after(world, id - 1)->shape, mover.at));
        }
        world_destroy(world);
    }
}

TEST(every_path_gives_the_same_bits) {
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        World *portable =
                  (seed % 4 ? busy_world : rigid_world)(seed, (WorldOptions){.portable = true}),
              *chosen = (seed % 4 ? busy_world : rigid_world)(seed, (WorldOptions){0});
        step(portable, 240);
        step(chosen, 240);
        assert_int_equal(world_hash(portable), world_hash(chosen));
        world_destroy(portable);
        world_destroy(chosen);
    }
}

TEST(the_step_allocates_nothing_in_steady_state) {
    static const char *const names[] = {"gas", "pile"};
    for (size_t i = 0; i < 2 * COUNT_OF(names); i++) {
        BenchScene scene = bench_scene(names[i / 2], 600);
        // A pile's steady state begins once it has slept. Undamped, a disc may roll on for long.
        bool sleeps = i == 2;
        list_each (body, &scene.bodies)
            body->damping = sleeps;
        World *world = bench_world(&scene, (WorldOptions){.sleepless = i % 2});
        step(world, 900);
        assert_int_equal(world_awake_count(world) == 0, sleeps);
        uint64_t before = allocations;
        assert_true(before > 0);
        for (int round = 0; round < 3; round++) {
            world_set_push(world, 1, (Vec){round % 2, 0});
            step(world, 100);
        }
        assert_int_equal(allocations, before);
        world_destroy(world);
        bench_scene_free(&scene);
    }
}

TEST(a_crowd_on_one_point_parts) {
    enum { COUNT = 1000 };

    World *world = empty_world(400, 60);
    world_set_medium(world, &(Medium){.floor = 0.2, .floor_static = UNSET});
    BodyDef body = body_defaults();
    body.at = (Vec){200, 200};
    for (uint32_t id = 1; id <= COUNT; id++)
        world_add_mover(world, id, &body);
    step(world, 900);
    Vec at[COUNT];
    MoverState mover;
    for (uint32_t cursor = 0, i = 0; world_next_mover(world, &cursor, &mover); i++) {
        at[i] = mover.at;
        for (uint32_t j = 0; j < i; j++)
            assert_true(vec_distance(at[i], at[j]) > 0.95);
    }
    world_destroy(world);
}

// Removed links lie in the list for a while, and must not show.
TEST(links_are_those_that_were_put_and_not_removed) {
    enum { MOVERS = 12, EDITS = 300 };

    EACH_SEED (random, 40) {
        World *world = empty_world(100, 60);
        BodyDef body = body_defaults();
        uint32_t movers[MOVERS], last_mover = 0;
        Pair ends[EDITS + 1] = {{0}}; // by the link's id
        for (uint32_t i = 0; i < MOVERS; i++) {
            body.at = (Vec){5.0 * i + 20, 50};
            world_add_mover(world, movers[i] = ++last_mover, &body);
        }
        for (int edit = 0; edit < EDITS; edit++) {
            uint32_t kind = random_below(&random, 12), place = random_below(&random, MOVERS),
                     other = (place + 1 + random_below(&random, MOVERS - 1)) % MOVERS;
            uint32_t some = world_link_after(world, random_below(&random, 1 + edit / 2)).tag.id;
            if (kind < 6 || !some) {
                LinkDef link = LINK_DEFAULTS;
                link.tag.id = kind % 2 == 0 && kind < 4 ? some : 0;
                link.collide = edit % 2;
                link.a = movers[place];
                link.b = kind == 1 ? 0 : movers[other];
                ends[world_put_link(world, &link)] = (Pair){link.a, link.b};
            } else if (kind < 10) {
                ends[some] = (Pair){0};
                world_remove_link(world, some);
            } else if (kind == 10) {
                for (Pair *pair = ends; pair <= ends + EDITS; pair++)
                    if (pair->a == movers[place] || pair->b == movers[place])
                        *pair = (Pair){0};
                world_remove_mover(world, movers[place]);
                body.at = (Vec){5.0 * place + 20, 50};
                world_add_mover(world, movers[place] = ++last_mover, &body);
            } else if (seed.state % 2) {
                step(world, 1);
            }
            world_validate(world);
            LinkDef link = world_link_after(world, 0);
            for (uint32_t id = 1; id <= EDITS; id++) {
                if (!ends[id].a)
                    continue;
                assert_true(link.tag.id == id && link.a == ends[id].a && link.b == ends[id].b);
                link = world_link_after(world, id);
            }
            assert_int_equal(link.tag.id, 0);
        }
        world_destroy(world);
    }
}

TEST(a_removed_wall_shows_nowhere) {
    EACH_SEED (random, 40) {
        enum { WALLS = 20 };

        World *worlds[2] = {empty_world(100, 60), empty_world(100, 60)};
        bool is_kept[WALLS];
        for (uint32_t i = 0; i < WALLS; i++) {
            Shape line = {SHAPE_POINTS, .points = (Vec[]){{i, 1}, {i, 9}}, .point_count = 2};
            add_wall(worlds[0], line);
            if ((is_kept[i] = random_below(&random, 4) < seed.state % 4))
                add_wall(worlds[1], line);
        }
        for (uint32_t i = 0; i < WALLS; i++)
            if (!is_kept[i * 7 % WALLS])
                world_remove_wall(worlds[0], 1 + i * 7 % WALLS);
        world_validate(worlds[0]);
        assert_true(world_hash(worlds[0]) == world_hash(worlds[1]));
        uint32_t last = 0;
        for (uint32_t i = 0; i < WALLS; i++)
            if (is_kept[i])
                assert_int_equal(last = world_wall_after(worlds[0], last)->tag.id, i + 1);
        assert_null(world_wall_after(worlds[0], last));
        world_destroy(worlds[0]);
        world_destroy(worlds[1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(momentum_is_kept),
        CASE(energy_never_grows_without_a_force),
        CASE(extremes_stay_finite_and_on_their_side_of_every_wall),
        CASE(the_broad_phase_agrees_with_brute_force),
        CASE(zone_reports_always_agree_with_where_movers_are),
        CASE(every_path_gives_the_same_bits),
        CASE(the_step_allocates_nothing_in_steady_state),
        CASE(a_crowd_on_one_point_parts),
        CASE(a_removed_wall_shows_nowhere),
        CASE(links_are_those_that_were_put_and_not_removed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
