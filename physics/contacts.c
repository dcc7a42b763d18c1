// The narrow phase. Each pair that the broad phase found is either a lasting contact, which goes to
// the solver, or is left to the sweep.
#include "physics/contacts.h"
#include "physics/contact_geometry.h"
#include "physics/walls.h"

// Faster than this share of the smaller radius in a substep, the solver would let two sides sink
// in.
#define MAX_SOLVED_APPROACH 0.1

// Pairs go through each stage a few at a time: the memory that the next stage needs is on its way
// meanwhile, and what one stage leaves is still in the cache.
enum { CHUNK = 64 };

#define INLINE static inline __attribute__((always_inline))

INLINE uint32_t pick_colour(World *world, const ContactGeometry *contact,
                            const ContactConstraint *constraint) {
    uint32_t *taken = world->solver.colours_taken.items;
    uint32_t colour = (uint32_t)__builtin_ctz(~(taken[constraint->a] | taken[constraint->b]));
    uint32_t bit = 1U << colour & ~(1U << OVERFLOW_COLOUR);
    // No contact changes a fixed body, so any number of one colour may share it.
    taken[constraint->a] |= world->bodies[contact->a].flags & BODY_FIXED ? 0 : bit;
    taken[constraint->b] |=
        !constraint->b || world->bodies[contact->b].flags & BODY_FIXED ? 0 : bit;
    return colour;
}

INLINE void add_contact(World *world, const ContactGeometry *contact, bool is_segment,
                        uint32_t slot, float friction) {
    uint32_t entry = world->colliders[contact->a].cache;
    const ContactCache *cache = &world->caches.entries.items[entry];
    ContactConstraint constraint = {
        .normal_x = (float)contact->normal.x,
        .normal_y = (float)contact->normal.y,
        .normal_impulse = cache->impulses[slot].normal,
        .tangent_impulse = cache->impulses[slot].tangent,
        .rim_inverse_mass_a = body_rim_inverse_mass(&world->bodies[contact->a]),
        .rim_inverse_mass_b = is_segment ? 0 : body_rim_inverse_mass(&world->bodies[contact->b]),
        .separation = (float)contact->separation,
        .curvature = (float)clamp(contact->curvature, -1 / MIN_RADIUS, 1 / MIN_RADIUS),
        .friction = friction,
    };
    constraint.a = solver_add_body(world, contact->a);
    constraint.b = is_segment ? 0 : solver_add_body(world, contact->b);
    uint32_t index = pick_colour(world, contact, &constraint);
    Colour *colour = &world->solver.colours[index];
    uint32_t position = colour->lanes++;
    list_reserve(&colour->batches, position / BATCH_WIDTH + 1);
    batch_set(&colour->batches.items[position / BATCH_WIDTH], position % BATCH_WIDTH, &constraint);
    list_push(&world->solver.sources, (ContactSource){entry, position, index, slot});
    // Contacts that found no colour may share bodies, so each gets a batch to itself.
    if (index == OVERFLOW_COLOUR)
        colour_close_batch(colour);
}

// Chooses the solver or the sweep for two sides within the margin. `relative` is a's velocity less
// b's.
INLINE void sort_contact(World *world, const ContactGeometry *contact, bool is_segment,
                         Vec relative) {
    if (is_segment != (bool)(contact->b & SEGMENT_BIT))
        __builtin_unreachable(); // lets the compiler drop the other kind's branches
    uint32_t slot = mover_cache_contact(world, contact->a, cache_key(world, contact->b));
    Material material = contact_material(world, contact);
    double closing = vec_dot(relative, contact->normal), radius = world->bodies[contact->a].radius;
    double gentle = material.bounce > 0 ? 0 : MAX_SOLVED_APPROACH * radius;
    bool is_impact =
        closing * world->solver.substep > gentle && closing > contact_rest_speed(world, contact);
    if (!is_impact && slot != NO_SLOT) {
        add_contact(world, contact, is_segment, slot, material.friction);
        return;
    }
    if (slot != NO_SLOT) {
        ContactCache *cache = &world->caches.entries.items[world->colliders[contact->a].cache];
        cache->impulses[slot].normal = cache->impulses[slot].tangent = 0;
    }
    // An overlap for which the cache has no slot is left alone until some of the others have
    // parted.
    if (!is_segment && (slot != NO_SLOT || contact->separation > 0))
        list_push(&world->sweep_pairs, (Pair){contact->a, contact->b});
}

static void consider_segment(World *world, uint32_t mover, uint32_t segment) {
    const Body *body = &world->bodies[mover];
    Pair pair = {mover, segment | SEGMENT_BIT};
    if (body->flags & BODY_FIXED || !segment_stops(world, pair.b, mover))
        return;
    ClosestPoint closest = side_closest_point(side_of(world, pair.b), body->at);
    if (closest.distance < body->radius * (1 + CONTACT_MARGIN) &&
        !segment_end_is_covered(world, segment, closest, body->at,
                                world->colliders[mover].filter)) {
        ContactGeometry contact = contact_of_segment(world, pair, closest);
        sort_contact(world, &contact, true, body->velocity);
    }
    // A segment is swept even if the solver has it, since a great force can press through a soft
    // contact.
    if (closest.distance < body_reach(body, world->tick))
        list_push(&world->sweep_pairs, pair);
}

static void collect_edges(World *world) {
    float width = (float)world->def.size.x, height = (float)world->def.size.y;
    list_each (circle, &world->circles) {
        uint32_t near = (uint32_t)(circle->x < circle->radius) << EDGE_LEFT |
                        (uint32_t)(circle->x + circle->radius > width) << EDGE_RIGHT |
                        (uint32_t)(circle->y < circle->radius) << EDGE_BOTTOM |
                        (uint32_t)(circle->y + circle->radius > height) << EDGE_TOP;
        for (; near; near &= near - 1)
            consider_segment(world, circle->item, (uint32_t)__builtin_ctz(near));
    }
}

static void collect_walls(World *world) {
    const Outlines *outlines = &world->walls.outlines;
    world->found.count = 0;
    if (!world->search->cross(&world->grid, &outlines->grid, &world->found)) {
        // No wall may be missed, so every mover looks for its own in the sweep.
        world->crowded = true;
        list_each (mover, &world->awake)
            list_push(&world->escaped, *mover);
    }
    list_each (pair, &world->found)
        if (outlines_piece_is_nearest(outlines, pair->b, world->bodies[pair->a].at))
            consider_segment(world, pair->a, outlines->piece_sides.items[pair->b]);
}

static void sense(World *world, const ContactGeometry *contact) {
    if (contact->separation >= 0) {
        list_push(&world->sweep_pairs, (Pair){contact->a, contact->b});
        return;
    }
    uint32_t slot = mover_cache_contact(world, contact->a, cache_key(world, contact->b));
    if (slot != NO_SLOT)
        contact_report(world, contact, 0, slot, 0);
}

// Copies the pairs within the margin to `near`, and returns how many. The rest are apart.
static uint32_t pick_near(World *world, const Pair *pairs, uint32_t count, Pair near[CHUNK]) {
    list_reserve(&world->sweep_pairs, world->sweep_pairs.count + CHUNK);
    Pair *apart = world->sweep_pairs.items + world->sweep_pairs.count;
    uint32_t near_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        pairs_prefetch_bodies(world, &world->pairs, &pairs[i]);
        Pair pair = pair_by_owner(world, pairs[i]);
        const Body *a = &world->bodies[pair.a], *b = &world->bodies[pair.b];
        apart[i - near_count] = near[near_count] = pair;
        near_count += vec_length2(vec_sub(b->at, a->at)) <
                      square(a->radius * (1 + CONTACT_MARGIN) + b->radius);
    }
    world->sweep_pairs.count += count - near_count;
    return near_count;
}

static void collect_movers(World *world) {
    Pair near[CHUNK] = {0};
    for (uint32_t first = 0; first < world->pairs.count; first += CHUNK) {
        ContactGeometry contacts[CHUNK];
        uint32_t left = world->pairs.count - first;
        uint32_t count =
            pick_near(world, world->pairs.items + first, left < CHUNK ? left : CHUNK, near);
        for (uint32_t i = 0; i < count; i++) {
            __builtin_prefetch(&world->colliders[near[i].a]);
            __builtin_prefetch(&world->colliders[near[i].b]);
            contacts[i] = contact_of_movers(
                world, near[i], vec_sub(world->bodies[near[i].b].at, world->bodies[near[i].a].at));
        }
        for (uint32_t i = 0; i < count; i++)
            cache_prefetch(&world->caches.entries.items[world->colliders[near[i].a].cache]);
        for (uint32_t i = 0; i < count; i++) {
            if (!movers_meet(world, near[i]))
                continue;
            if (movers_only_sense(world, near[i]))
                sense(world, &contacts[i]);
            else
                sort_contact(
                    world, &contacts[i], false,
                    vec_sub(world->bodies[near[i].a].velocity, world->bodies[near[i].b].velocity));
        }
    }
}

// Segments go first, so that they get a mover's slots in a crowd.
void contacts_collect(World *world) {
    world->sweep_pairs.count = world->escaped.count = world->pairs.count = 0;
    world->crowded = !world->search->pairs(&world->grid, &world->pairs);
    if (world->def.edges == EDGES_BOUNCE)
        collect_edges(world);
    collect_walls(world);
    collect_movers(world);
}
