// Each pair of discs that the broad phase found is either a lasting contact, which goes to the
// solver, or is left to the sweep. The pairs of rigid bodies go on to narrow_phase.c.
#include "physics/contacts.h"
#include "base/inline.h"
#include "physics/colours.h"
#include "physics/contact_reports.h"
#include "physics/narrow_phase.h"
#include "physics/pieces.h"
#include "physics/walls.h"

// Pairs go through each stage a few at a time: the memory that the next stage needs is on its way
// meanwhile, and what one stage leaves is still in the cache.
enum { CHUNK = 64 };

// A few chance contacts vary too much from tick to tick for a list that only doubles.
enum { LEAST_BATCHES = 4 };

INLINE void load_contact(World *world, Pair pair, bool is_segment, bool may_be_fixed,
                         const ContactConstraint *constraint) {
    Pair bodies;
    uint32_t index = solver_add_pair(world, pair, is_segment, may_be_fixed, &bodies);
    Colour *colour = &world->solver.colours[index];
    uint32_t position = colour->lanes++;
    if (position % BATCH_WIDTH == 0) {
        list_reserve(&colour->batches, LEAST_BATCHES);
        list_resize(&colour->batches, position / BATCH_WIDTH + 1);
    }
    batch_set(&colour->batches.items[position / BATCH_WIDTH], position % BATCH_WIDTH, bodies.a,
              bodies.b, constraint);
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
        load_contact(world, staged->pair, staged->pair.b & SEGMENT_BIT, true, &staged->constraint);
    }
}

// Fills in what the cache gives.
INLINE void add_contact(World *world, Pair pair, bool is_segment, bool may_be_fixed, uint32_t slot,
                        ContactConstraint constraint) {
    uint32_t entry = world->colliders[pair.a].cache;
    const ContactCache *cache = &world->caches.entries.items[entry];
    constraint.source = entry * CACHE_SLOTS + slot;
    constraint.normal_impulse = cache->impulses[slot].normal;
    constraint.tangent_impulse = cache->impulses[slot].tangent;
    if (__builtin_expect(world->links.awake.count, 0))
        list_push(&world->staged_contacts, (StagedContact){pair, constraint});
    else
        load_contact(world, pair, is_segment, may_be_fixed, &constraint);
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
        add_contact(world, pair, is_segment, true, slot,
                    (ContactConstraint){.normal = vec_narrow(contact->normal),
                                        .separation = (float)contact->separation,
                                        .curvature = (float)clamp(contact->curvature,
                                                                  -1 / MIN_RADIUS, 1 / MIN_RADIUS),
                                        .friction = material.friction});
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

static void consider_segment(NarrowPhase *phase, uint32_t mover, uint32_t segment) {
    World *world = phase->world;
    const Body *body = &world->bodies[mover];
    Pair pair = {mover, segment | SEGMENT_BIT};
    if (body->flags & BODY_FIXED || !segment_stops(world, pair.b, mover))
        return;
    ClosestPoint closest = side_closest_point(side_of(world, pair.b), body->at);
    if (pair_needs_manifolds(world, pair)) {
        if (closest.distance < body_reach(body, world->tick))
            narrow_phase_add_segment(phase, pair);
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

static void collect_edges(NarrowPhase *phase) {
    const World *world = phase->world;
    float width = (float)world->def.size.x, height = (float)world->def.size.y;
    list_each (circle, &world->circles) {
        if (circle->x > circle->radius && circle->x + circle->radius < width &&
            circle->y > circle->radius && circle->y + circle->radius < height)
            continue;
        uint32_t near = (uint32_t)(circle->x < circle->radius) << EDGE_LEFT |
                        (uint32_t)(circle->x + circle->radius > width) << EDGE_RIGHT |
                        (uint32_t)(circle->y < circle->radius) << EDGE_BOTTOM |
                        (uint32_t)(circle->y + circle->radius > height) << EDGE_TOP;
        for (; near; near &= near - 1)
            consider_segment(phase, circle->item, (uint32_t)__builtin_ctz(near));
    }
}

static void collect_walls(NarrowPhase *phase) {
    World *world = phase->world;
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
            consider_segment(phase, pair->a, outlines->piece_sides.items[pair->b]);
}

static void sense(World *world, const ContactGeometry *contact) {
    if (contact->separation < 0)
        contact_note(world, contact, 0);
    else
        list_push(&world->sweep_pairs, (Pair){contact->a, contact->b});
}

static void consider_movers(World *world, Pair pair) {
    if (!movers_meet(world, pair))
        return;
    const Body *a = &world->bodies[pair.a], *b = &world->bodies[pair.b];
    ContactGeometry contact = contact_of_movers(world, pair, vec_sub(b->at, a->at));
    if (contact.separation >= CONTACT_MARGIN * a->radius)
        list_push(&world->sweep_pairs, pair);
    else if (movers_only_sense(world, pair))
        sense(world, &contact);
    else
        sort_contact(world, &contact, false, vec_sub(a->velocity, b->velocity));
}

// Returns whether it is a lasting contact, by what it bore in the last tick.
INLINE bool add_if_lasting(World *world, const PairLanes *discs, uint32_t lane) {
    Pair pair = {discs->a[lane], discs->b[lane]};
    uint32_t slot = mover_cache_contact(world, pair.a, world->colliders[pair.b].id);
    const ContactCache *cache = &world->caches.entries.items[world->colliders[pair.a].cache];
    if (slot == NO_SLOT || cache->impulses[slot].normal < discs->least_impulse[lane])
        return false;
    add_contact(world, pair, false, false, slot,
                (ContactConstraint){.normal = {discs->normal_x[lane], discs->normal_y[lane]},
                                    .separation = discs->separation[lane],
                                    .curvature = discs->curvature[lane],
                                    .friction = discs->friction[lane]});
    return true;
}

// `pairs` has valid ones after the last, up to a whole batch.
static void sort_chunk(NarrowPhase *phase, const Pair *pairs, uint32_t count) {
    World *world = phase->world;
    PairLanes all[CHUNK / BATCH_WIDTH];
    for (uint32_t first = 0; first < count; first += BATCH_WIDTH) {
        PairLanes *lanes = &all[first / BATCH_WIDTH];
        world->kernels->sort_pairs(world, pairs + first, lanes);
        if (world->count <= FITS_THE_INNER_CACHE)
            continue;
        EACH_BIT (lane, lanes->is_usual)
            cache_prefetch(&world->caches.entries.items[world->colliders[lanes->a[lane]].cache]);
        for (uint32_t lane = 0; lane < BATCH_WIDTH && lanes->is_rigid; lane++) {
            __builtin_prefetch(&world->stances.items[lanes->a[lane]]);
            __builtin_prefetch(&world->stances.items[lanes->b[lane]]);
        }
    }
    for (uint32_t first = 0; first < count; first += BATCH_WIDTH) {
        const PairLanes *lanes = &all[first / BATCH_WIDTH];
        uint32_t used = (1U << (count - first < BATCH_WIDTH ? count - first : BATCH_WIDTH)) - 1,
                 others = used & lanes->is_near & ~lanes->is_usual;
        EACH_BIT (lane, used & lanes->is_apart)
            list_push(&world->sweep_pairs, (Pair){lanes->a[lane], lanes->b[lane]});
        EACH_BIT (lane, used & lanes->is_usual)
            others |= (uint32_t)!add_if_lasting(world, lanes, lane) << lane;
        EACH_BIT (lane, others)
            consider_movers(world, (Pair){lanes->a[lane], lanes->b[lane]});
        if (used & lanes->is_rigid)
            narrow_phase_add_movers(phase, lanes, used & lanes->is_rigid);
    }
}

static void collect_movers(NarrowPhase *phase) {
    World *world = phase->world;
    list_reserve(&world->pairs, world->pairs.count + BATCH_WIDTH);
    memset(world->pairs.items + world->pairs.count, 0, BATCH_WIDTH * sizeof(Pair));
    for (uint32_t first = 0; first < world->pairs.count; first += CHUNK) {
        const Pair *pairs = world->pairs.items + first;
        uint32_t left = world->pairs.count - first;
        for (uint32_t i = CHUNK; world->count > FITS_THE_INNER_CACHE && i < 2 * CHUNK && i < left;
             i++) {
            __builtin_prefetch(&world->bodies[pairs[i].a]);
            __builtin_prefetch(&world->bodies[pairs[i].b]);
            __builtin_prefetch(&world->colliders[pairs[i].a]);
            __builtin_prefetch(&world->colliders[pairs[i].b]);
        }
        sort_chunk(phase, pairs, left < CHUNK ? left : CHUNK);
    }
}

// Segments go first, so that they get a mover's slots in a crowd.
void contacts_collect(World *world) {
    world->sweep_pairs.count = world->escaped.count = world->pairs.count = 0;
    world->watched.count = world->staged_contacts.count = world->staged_manifolds.count = 0;
    world->crowded = !world->kernels->search->pairs(&world->grid, &world->pairs);
    NarrowPhase phase;
    narrow_phase_begin(&phase, world);
    if (world->def.edges == EDGES_BOUNCE)
        collect_edges(&phase);
    collect_walls(&phase);
    collect_movers(&phase);
    narrow_phase_finish(&phase);
}

static void report_contact(World *world, const ContactBatch *batch, uint32_t lane) {
    const uint32_t *movers = world->solver.movers.items;
    uint32_t slot = batch->source[lane] % CACHE_SLOTS,
             key = world->caches.entries.items[batch->source[lane] / CACHE_SLOTS].keys[slot];
    ContactGeometry contact = {
        .a = movers[batch->a[lane]],
        .b = batch->b[lane] ? movers[batch->b[lane]] : segment_with_key(world, key) | SEGMENT_BIT,
        .normal = {batch->normal_x[lane], batch->normal_y[lane]},
    };
    contact_report(world, &contact, 0, slot,
                   batch->total_normal_impulse[lane] * (double)world->solver.kicks);
}

// The spare lanes write zeros to entry 0, which has only those.
void contacts_store(World *world, const Colour *colour) {
    float scale = (float)(world->solver.substep / world->solver.kick);
    ContactCache *entries = world->caches.entries.items;
    bool *acted_on = world->solver.acted_on.items;
    list_each (batch, &colour->batches) {
        const ContactBatch *ahead =
            batch + 2 < colour->batches.items + colour->batches.count ? batch + 2 : batch;
        FloatVec impulses[BATCH_WIDTH];
        uint32_t acted[BATCH_WIDTH], loaded[BATCH_WIDTH];
        for (uint32_t lane = 0; lane < BATCH_WIDTH; lane++) {
            impulses[lane] = (FloatVec){significant(batch->normal_impulse[lane] * scale),
                                        significant(batch->tangent_impulse[lane] * scale)};
            loaded[lane] = batch->total_normal_impulse[lane] > 0;
            acted[lane] = -(loaded[lane] | (batch->separation[lane] < 0));
        }
        for (uint32_t lane = 0; lane < BATCH_WIDTH; lane++) {
            cache_prefetch(&entries[ahead->source[lane] / CACHE_SLOTS]);
            ContactCache *cache = &entries[batch->source[lane] / CACHE_SLOTS];
            uint32_t slot = batch->source[lane] % CACHE_SLOTS;
            memcpy(&cache->impulses[slot], &impulses[lane], sizeof(FloatVec));
            // For a contact that did nothing the indices become 0, which marks the ground instead.
            // That is harmless, and saves a branch.
            acted_on[batch->a[lane] & acted[lane]] = acted_on[batch->b[lane] & acted[lane]] = true;
            if (loaded[lane] & ~(cache->reported >> slot))
                report_contact(world, batch, lane);
        }
    }
}
