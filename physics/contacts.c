// Each pair of discs that the broad phase found is either a lasting contact, which goes to the
// solver, or is left to the sweep. The pairs of rigid bodies are listed for narrow_phase.c.
#include "physics/contacts.h"
#include "physics/colours.h"
#include "physics/contact_reports.h"
#include "physics/pieces.h"
#include "physics/walls.h"

// Pairs go through each stage a few at a time: the memory that the next stage needs is on its way
// meanwhile, and what one stage leaves is still in the cache.
enum { CHUNK = 64 };

#define INLINE static inline __attribute__((always_inline))

INLINE void load_contact(World *world, Pair pair, bool is_segment, uint32_t slot,
                         ContactConstraint *constraint) {
    Pair bodies;
    uint32_t index = solver_add_pair(world, pair, is_segment, &bodies);
    Colour *colour = &world->solver.colours[index];
    uint32_t position = colour->lanes++;
    constraint->a = bodies.a;
    constraint->b = bodies.b;
    list_reserve(&colour->batches, position / BATCH_WIDTH + 1);
    batch_set(&colour->batches.items[position / BATCH_WIDTH], position % BATCH_WIDTH, constraint);
    list_push(&world->solver.sources,
              (Source){world->colliders[pair.a].cache, position, index, slot});
    // Contacts that found no colour may share bodies, so each gets a batch to itself.
    if (index == OVERFLOW_COLOUR)
        colour_close_batches(colour);
}

void contacts_load(World *world, bool substepped) {
    float scale = (float)(world->solver.kick / world->solver.substep);
    list_each (staged, &world->staged_contacts) {
        if (pair_has_flag(world, staged->pair, BODY_SUBSTEPPED) != substepped)
            continue;
        staged->constraint.normal_impulse *= scale;
        staged->constraint.tangent_impulse *= scale;
        load_contact(world, staged->pair, staged->pair.b & SEGMENT_BIT, staged->slot,
                     &staged->constraint);
    }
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
    Pair pair = {contact->a, contact->b};
    if (__builtin_expect(world->links.awake.count, 0))
        list_push(&world->staged_contacts, (StagedContact){pair, slot, constraint});
    else
        load_contact(world, pair, is_segment, slot, &constraint);
}

// Chooses the solver or the sweep for two sides within the margin. `relative` is a's velocity less
// b's.
INLINE void sort_contact(World *world, const ContactGeometry *contact, bool is_segment,
                         Vec relative) {
    if (is_segment != (bool)(contact->b & SEGMENT_BIT))
        __builtin_unreachable(); // lets the compiler drop the other kind's branches
    uint32_t slot = mover_cache_contact(world, contact->a, cache_key(world, contact->b));
    Pair pair = {contact->a, contact->b};
    Material material = pair_material(world, pair);
    double closing = vec_dot(relative, contact->normal);
    bool is_soft =
        material.bounce == 0 && is_gentle(world, pair, closing, world->bodies[contact->a].radius);
    bool is_impact = !is_soft && closing > 0 && closing > contact_rest_speed(world, contact);
    if (!is_impact && slot != NO_SLOT) {
        add_contact(world, contact, is_segment, slot, material.friction);
        return;
    }
    if (slot != NO_SLOT) {
        ContactCache *cache = &world->caches.entries.items[world->colliders[contact->a].cache];
        cache->impulses[slot].normal = cache->impulses[slot].tangent = 0;
    } else if (contact->separation < 0) {
        contact_note(world, contact, 0);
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
    if (pair_needs_manifolds(world, pair)) {
        if (closest.distance < body_reach(body, world->tick))
            list_push(&world->watched, (WatchedPair){pair, INFINITY});
        return;
    }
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
    if (!world->kernels->search->cross(&world->grid, &outlines->grid, &world->found)) {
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
    if (contact->separation < 0)
        contact_note(world, contact, 0);
    else
        list_push(&world->sweep_pairs, (Pair){contact->a, contact->b});
}

// Copies the pairs within the margin to `near`, and returns how many. The rest are apart.
static uint32_t pick_near(World *world, const Pair *pairs, uint32_t count, Pair near[CHUNK]) {
    list_reserve(&world->sweep_pairs, world->sweep_pairs.count + CHUNK);
    Pair *apart = world->sweep_pairs.items + world->sweep_pairs.count;
    uint32_t near_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        Pair pair = pair_by_owner(world, pairs[i]);
        const Body *a = &world->bodies[pair.a], *b = &world->bodies[pair.b];
        apart[i - near_count] = near[near_count] = pair;
        near_count += vec_length2(vec_sub(b->at, a->at)) <
                      square(a->radius * (1 + CONTACT_MARGIN) + b->radius);
    }
    world->sweep_pairs.count += count - near_count;
    return near_count;
}

// Moves the pairs that have a rigid body to `watched`, and the others to `discs`. Returns how many
// of those there are.
static uint32_t pick_discs(World *world, const Pair *pairs, uint32_t count, Pair discs[CHUNK]) {
    list_reserve(&world->watched, world->watched.count + CHUNK);
    WatchedPair *watched = world->watched.items + world->watched.count;
    uint32_t disc_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!((world->bodies[pairs[i].a].flags | world->bodies[pairs[i].b].flags) & BODY_RIGID))
            discs[disc_count++] = pairs[i];
        else if (movers_meet(world, pairs[i]))
            *watched++ = (WatchedPair){pair_in_order(pairs[i]), INFINITY};
    }
    world->watched.count = (uint32_t)(watched - world->watched.items);
    return disc_count;
}

static void collect_movers(World *world) {
    Pair discs[CHUNK] = {0}, near[CHUNK] = {0};
    for (uint32_t first = 0; first < world->pairs.count; first += CHUNK) {
        ContactGeometry contacts[CHUNK];
        const Pair *pairs = world->pairs.items + first;
        uint32_t left = world->pairs.count - first, count = left < CHUNK ? left : CHUNK;
        for (uint32_t i = CHUNK; i < 2 * CHUNK && i < left; i++) {
            __builtin_prefetch(&world->bodies[pairs[i].a]);
            __builtin_prefetch(&world->bodies[pairs[i].b]);
        }
        if (world->awake_rigid_count) {
            count = pick_discs(world, pairs, count, discs);
            pairs = discs;
        }
        count = pick_near(world, pairs, count, near);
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
    world->watched.count = world->staged_contacts.count = world->staged_manifolds.count = 0;
    world->crowded = !world->kernels->search->pairs(&world->grid, &world->pairs);
    if (world->def.edges == EDGES_BOUNCE)
        collect_edges(world);
    collect_walls(world);
    collect_movers(world);
}
