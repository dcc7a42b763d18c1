// Each pair of discs that the broad phase found is either a lasting contact, which goes to the
// solver, or is left to the sweep. The pairs of rigid bodies go on to narrow_phase.c.
#include "physics/contacts.h"
#include "base/inline.h"
#include "physics/colours.h"
#include "physics/contact_reports.h"
#include "physics/narrow_phase.h"
#include "physics/pieces.h"
#include "physics/walls.h"

// A few chance contacts vary too much from tick to tick for a list that only doubles.
enum { LEAST_BATCHES = 4 };

INLINE void put_in_colour(Solver *solver, ColouredPair bodies,
                          const ContactConstraint *constraint) {
    Colour *colour = &solver->colours[bodies.colour];
    uint32_t position = colour->lanes++;
    list_reserve(&colour->batches, position / BATCH_WIDTH + LEAST_BATCHES);
    batch_set(&colour->batches.items[position / BATCH_WIDTH], position % BATCH_WIDTH, bodies.a,
              bodies.b, constraint);
    // Contacts that found no colour may share bodies, so each gets a batch to itself.
    if (__builtin_expect(bodies.colour == OVERFLOW_COLOUR, false))
        colour_close_batches(colour);
}

static void load_contact(World *world, Pair pair, const ContactConstraint *constraint) {
    ColouredPair bodies;
    colours_assign(world, &pair, 1, true, &bodies);
    put_in_colour(&world->solver, bodies, constraint);
}

void contacts_load(World *world, bool substepped) {
    float scale = (float)(world->solver.kick / world->solver.substep);
    list_each (staged, &world->staged_contacts) {
        if (pair_has_flag(world, staged->pair, BODY_SUBSTEPPED) != substepped)
            continue;
        staged->constraint.normal_impulse *= scale;
        staged->constraint.tangent_impulse *= scale;
        load_contact(world, staged->pair, &staged->constraint);
    }
}

// Fills in what the cache gives.
INLINE ContactConstraint recalled(const ContactCache *entries, ContactConstraint constraint) {
    const ContactCache *cache = &entries[constraint.source / CACHE_SLOTS];
    constraint.normal_impulse = cache->impulses[constraint.source % CACHE_SLOTS].normal;
    constraint.tangent_impulse = cache->impulses[constraint.source % CACHE_SLOTS].tangent;
    return constraint;
}

static void add_contact(World *world, const ContactGeometry *contact, uint32_t slot,
                        float friction) {
    Pair pair = {contact->a, contact->b};
    ContactConstraint constraint =
        recalled(world->caches.entries.items,
                 (ContactConstraint){
                     .source = world->colliders[pair.a].cache * CACHE_SLOTS + slot,
                     .normal = vec_narrow(contact->normal),
                     .separation = (float)contact->separation,
                     .curvature = (float)clamp(contact->curvature, -1 / MIN_RADIUS, 1 / MIN_RADIUS),
                     .friction = friction});
    if (world->links.awake.count)
        list_push(&world->staged_contacts, (StagedContact){pair, constraint});
    else
        load_contact(world, pair, &constraint);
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
        add_contact(world, contact, slot, material.friction);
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
    static_assert(EDGE_LEFT == 0 && EDGE_RIGHT == 1 && EDGE_BOTTOM == 2 && EDGE_TOP == 3,
                  "as the search has them");
    World *world = phase->world;
    world->found.count = 0;
    world->kernels->search->at_edges(&world->grid, vec_narrow(world->def.size), &world->found);
    list_each (pair, &world->found)
        consider_segment(phase, pair->a, pair->b);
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

INLINE Pair pair_at(const PairChunk *chunk, uint32_t lane) {
    return (Pair){chunk->a[lane], chunk->b[lane]};
}

INLINE ContactConstraint constraint_at(const ContactCache *entries, const PairChunk *chunk,
                                       const uint32_t *sources, uint32_t lane) {
    return recalled(entries,
                    (ContactConstraint){.source = sources[lane],
                                        .normal = {chunk->normal_x[lane], chunk->normal_y[lane]},
                                        .separation = chunk->separation[lane],
                                        .curvature = chunk->curvature[lane],
                                        .friction = chunk->friction[lane]});
}

// Returns the lanes that it took.
static __attribute__((noinline)) uint64_t add_lasting(World *world, const PairChunk *chunk) {
    uint32_t sources[CHUNK], count = 0;
    uint64_t lasting = world->kernels->find_lasting(world, chunk, sources);
    const ContactCache *entries = world->caches.entries.items;
    if (world->links.awake.count) {
        EACH_BIT (lane, lasting)
            list_push(&world->staged_contacts,
                      (StagedContact){pair_at(chunk, lane),
                                      constraint_at(entries, chunk, sources, lane)});
        return lasting;
    }
    Pair pairs[CHUNK];
    ColouredPair coloured[CHUNK];
    EACH_BIT (lane, lasting)
        pairs[count++] = pair_at(chunk, lane);
    if (count)
        colours_assign(world, pairs, count, false, coloured);
    const ColouredPair *bodies = coloured;
    EACH_BIT (lane, lasting) {
        ContactConstraint constraint = constraint_at(entries, chunk, sources, lane);
        put_in_colour(&world->solver, *bodies++, &constraint);
    }
    return lasting;
}

static void sort_chunk(NarrowPhase *phase, const Pair *pairs, uint32_t count) {
    World *world = phase->world;
    PairChunk chunk;
    world->kernels->sort_pairs(world, pairs, count, &chunk);
    list_reserve(&world->sweep_pairs, world->sweep_pairs.count + CHUNK);
    Pair *apart = world->sweep_pairs.items + world->sweep_pairs.count;
    EACH_BIT (lane, chunk.is_apart)
        *apart++ = pair_at(&chunk, lane);
    world->sweep_pairs.count = (uint32_t)(apart - world->sweep_pairs.items);
    EACH_BIT (lane, chunk.is_near & ~add_lasting(world, &chunk))
        consider_movers(world, pair_at(&chunk, lane));
    if (chunk.is_rigid)
        narrow_phase_add_movers(phase, &chunk);
}

static void collect_movers(NarrowPhase *phase) {
    World *world = phase->world;
    list_reserve(&world->pairs, world->pairs.count + BATCH_WIDTH);
    memset(world->pairs.items + world->pairs.count, 0, BATCH_WIDTH * sizeof(Pair));
    const Body *bodies = world->bodies;
    const Collider *colliders = world->colliders;
    for (uint32_t first = 0; first < world->pairs.count; first += CHUNK) {
        const Pair *pairs = world->pairs.items + first;
        uint32_t left = world->pairs.count - first;
        // A pair's first mover was most often the second of an earlier pair.
        for (uint32_t i = CHUNK; world->count > FITS_THE_INNER_CACHE && i < 2 * CHUNK && i < left;
             i++) {
            __builtin_prefetch(&bodies[pairs[i].a]);
            __builtin_prefetch(&bodies[pairs[i].b]);
            __builtin_prefetch(&colliders[pairs[i].b]);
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
        .a = movers[body_at_offset(batch->a[lane])],
        .b = batch->b[lane] ? movers[body_at_offset(batch->b[lane])]
                            : segment_with_key(world, key) | SEGMENT_BIT,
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
        uint32_t acted_a[BATCH_WIDTH], acted_b[BATCH_WIDTH], loaded[BATCH_WIDTH];
        for (uint32_t lane = 0; lane < BATCH_WIDTH; lane++) {
            impulses[lane] = (FloatVec){significant(batch->normal_impulse[lane] * scale),
                                        significant(batch->tangent_impulse[lane] * scale)};
            loaded[lane] = batch->total_normal_impulse[lane] > 0;
            // For a contact that did nothing the indices become 0, which marks the ground instead.
            // That is harmless, and saves a branch.
            uint32_t acted = -(loaded[lane] | (batch->separation[lane] < 0));
            acted_a[lane] = body_at_offset(batch->a[lane]) & acted;
            acted_b[lane] = body_at_offset(batch->b[lane]) & acted;
        }
        for (uint32_t lane = 0; lane < BATCH_WIDTH; lane++) {
            cache_prefetch(&entries[ahead->source[lane] / CACHE_SLOTS]);
            ContactCache *cache = &entries[batch->source[lane] / CACHE_SLOTS];
            uint32_t slot = batch->source[lane] % CACHE_SLOTS;
            memcpy(&cache->impulses[slot], &impulses[lane], sizeof(FloatVec));
            acted_on[acted_a[lane]] = acted_on[acted_b[lane]] = true;
            if (loaded[lane] & ~(cache->reported >> slot))
                report_contact(world, batch, lane);
        }
    }
}
