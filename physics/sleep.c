// Movers at rest leave the step until something comes near them.
//
// An island is all the movers that reach one another or are linked. It sleeps only as a whole, and
// waking spreads through it by the same two relations, so islands need not be remembered.
#include "physics/sleep.h"

#include "physics/kept_contacts.h"
#include "physics/union_find.h"

// An island sleeps if none of it moved between two checks.
enum { CHECKS_PER_SECOND = 3 };

static Circle resting_circle(const World *world, uint32_t mover) {
    const Body *body = &world->bodies[mover];
    return circle_around(body->at, body->radius * (1 + CONTACT_MARGIN), mover);
}

void sleep_wake(World *world, uint32_t mover) {
    Body *body = &world->bodies[mover];
    if (!(body->flags & BODY_ASLEEP))
        return;
    body->flags &= ~(uint32_t)BODY_ASLEEP;
    world->sleepers.count--;
    list_push(&world->awake, mover);
    world->awake_stale = true;
}

void sleep_disturb(World *world, uint32_t mover) {
    Sleepers *sleepers = &world->sleepers;
    sleep_wake(world, mover);
    world->bodies[mover].flags |= BODY_MOVED;
    if (sleepers->wake_areas.count == MAX_WAKE_AREAS)
        world->all_stale = true;
    else if (sleepers->count)
        list_push(&sleepers->wake_areas, resting_circle(world, mover));
}

// The grid may still hold movers that have woken since it was built. They are left alone, so that
// the result does not depend on when it was built.
static void wake_within(World *world, Circle circle, uint32_t flags) {
    world->found.count = 0;
    world->kernels->search->query(&world->sleepers.grid, circle, &world->found);
    list_each (pair, &world->found) {
        Body *body = &world->bodies[pair->b];
        body->flags |= body->flags & BODY_ASLEEP ? flags : 0;
        sleep_wake(world, pair->b);
    }
}

void sleep_wake_neighbours(World *world, uint32_t mover, Circle reach) {
    wake_within(world, reach, 0);
    if (mover < world->links.ring.count)
        sleep_wake(world, world->links.ring.items[mover]);
}

void sleep_order_awake(World *world) {
    if (!world->awake_stale)
        return;
    world->awake_stale = false;
    world->awake.count = 0;
    for (uint32_t mover = 0; mover < world->count; mover++)
        if (!(world->bodies[mover].flags & (BODY_ASLEEP | BODY_REMOVED)))
            list_push(&world->awake, mover);
}

static void index_sleepers(World *world) {
    world->circles.count = 0;
    for (uint32_t mover = 0; mover < world->count && world->sleepers.count; mover++)
        if (world->bodies[mover].flags & BODY_ASLEEP)
            list_push(&world->circles, resting_circle(world, mover));
    grid_build(&world->sleepers.grid, &world->circles);
    world->sleepers.stale = false;
}

void sleep_begin_tick(World *world) {
    Sleepers *sleepers = &world->sleepers;
    for (uint32_t mover = 0; world->all_stale && mover < world->count; mover++) {
        sleep_wake(world, mover);
        world->bodies[mover].flags |= BODY_STALE | BODY_MOVED;
    }
    world->all_stale = false;
    if (sleepers->stale || !sleepers->count)
        index_sleepers(world);
    list_each (area, &sleepers->wake_areas)
        wake_within(world, *area, BODY_MOVED);
    sleepers->wake_areas.count = 0;
    sleep_order_awake(world);
}

// The root of an island gets BODY_MOVED if any member has it.
static void join(World *world, uint32_t a, uint32_t b) {
    uint32_t *islands = world->sleepers.islands.items;
    a = union_find_root(islands, a);
    b = union_find_root(islands, b);
    islands[a] = b;
    world->bodies[b].flags |= world->bodies[a].flags & BODY_MOVED;
}

static void join_pairs(void *world, const PairList *pairs) {
    list_each (pair, pairs)
        join(world, pair->a, pair->b);
}

static void find_islands(World *world) {
    IndexList *islands = &world->sleepers.islands;
    union_find_reset(islands, world->count);
    world->kernels->search->pairs(&world->grid, &world->pairs, &(PairSink){join_pairs, world});
    list_each (link, &world->links.list)
        if (link->ends[1])
            join(world, link->a, link->b);
}

static void put_to_sleep(World *world, uint32_t mover) {
    Body *body = &world->bodies[mover];
    kept_release(world);
    body->flags |= BODY_ASLEEP;
    body->velocity = body->travel = (Vec){0, 0};
    world->velocities[mover].start = world->velocities[mover].end = body->velocity;
    world->spins[mover].omega = 0;
    world->sleepers.count++;
    world->sleepers.stale = world->awake_stale = true;
}

void sleep_end_tick(World *world) {
    if (world->options.sleepless ||
        ++world->sleepers.ticks_since_check * CHECKS_PER_SECOND < world->def.rate)
        return;
    world->sleepers.ticks_since_check = 0;
    uint32_t all = BODY_MOVED;
    list_each (mover, &world->awake)
        all &= world->bodies[*mover].flags;
    if (!all && !world->crowded) {
        find_islands(world);
        list_each (mover, &world->awake) {
            uint32_t root = union_find_root(world->sleepers.islands.items, *mover);
            if (!(world->bodies[root].flags & BODY_MOVED))
                put_to_sleep(world, *mover);
        }
    }
    list_each (mover, &world->awake)
        world->bodies[*mover].flags &= ~(uint32_t)BODY_MOVED;
}
