// Each pair of discs that the broad phase found is either a lasting contact, which goes to the
// solver, or is left to the sweep. The pairs of rigid bodies go on to narrow_phase.c.
#include "physics/contacts.h"
#include "base/inline.h"
#include "physics/colours.h"
#include "physics/contact_reports.h"
#include "physics/islands.h"
#include "physics/kept_contacts.h"
#include "physics/narrow_phase.h"
#include "physics/pieces.h"
#include "physics/walls.h"

static void load_contact(World *world, Pair pair, const ContactConstraint *constraint) {
    ColouredPair bodies = colour_pair(world, pair);
    ContactLanes *contacts = &world->solver.colours[bodies.colour].contacts;
    contact_lanes_add(world, contacts, pair, bodies, constraint);
    // Contacts that found no colour may share bodies, so each gets a batch to itself.
    if (bodies.colour == OVERFLOW_COLOUR)
        contacts->lanes = contacts->batches.count * BATCH_WIDTH;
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

static void add_contact(World *world, const ContactGeometry *contact, uint32_t slot,
                        float friction) {
    Pair pair = {contact->a, contact->b};
    const ContactCache *entries = world->caches.entries.items;
    uint32_t entry = world->colliders[pair.a].cache;
    ContactConstraint constraint = {
        .normal = vec_narrow(contact->normal),
        .separation = (float)contact->separation,
        .curvature = (float)clamp(contact->curvature, -1 / MIN_RADIUS, 1 / MIN_RADIUS),
        .normal_impulse = entries[entry].impulses[slot].normal,
        .tangent_impulse = entries[entry].impulses[slot].tangent,
        .source = cache_source(entries, entry, slot),
        .friction = friction};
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

static void sort_chunk(NarrowPhase *phase, const Pair *pairs, uint32_t count) {
    World *world = phase->world;
    PairChunk chunk;
    world->kernels->sort_pairs(world, pairs, count, &chunk);
    EACH_BIT (lane, chunk.is_near) {
        kept_prefetch(world, chunk.a[lane]);
        kept_prefetch(world, chunk.b[lane]);
    }
    list_reserve(&world->sweep_pairs, world->sweep_pairs.count + CHUNK);
    Pair *apart = world->sweep_pairs.items + world->sweep_pairs.count;
    EACH_BIT (lane, chunk.is_apart)
        *apart++ = pair_at(&chunk, lane);
    world->sweep_pairs.count = (uint32_t)(apart - world->sweep_pairs.items);
    EACH_BIT (lane, chunk.is_near)
        if (!kept_add(world, pair_at(&chunk, lane)))
            consider_movers(world, pair_at(&chunk, lane));
    if (chunk.is_rigid)
        narrow_phase_add_movers(phase, &chunk);
}

// Pairs wait here while the chunk before theirs is sorted, and their movers are fetched meanwhile.
typedef struct {
    NarrowPhase *phase;
    Pair pairs[3 * CHUNK];
    uint32_t count;
} PairQueue;

static void sort_first_chunk(PairQueue *queue) {
    uint32_t taken = queue->count < CHUNK ? queue->count : CHUNK;
    sort_chunk(queue->phase, queue->pairs, taken);
    queue->count -= taken;
    memmove(queue->pairs, queue->pairs + taken, queue->count * sizeof(Pair));
}

static void enqueue_pairs(void *context, const PairList *found) {
    PairQueue *queue = context;
    const World *world = queue->phase->world;
    for (uint32_t first = 0; first < found->count; first += CHUNK) {
        uint32_t count = found->count - first < CHUNK ? found->count - first : CHUNK;
        Pair *added = queue->pairs + queue->count;
        if (world->kept.movers.count)
            count = world->kernels->drop_kept(world, found->items + first, count, added);
        else
            memcpy(added, found->items + first, count * sizeof(Pair));
        // A pair's first mover was most often the second of an earlier pair.
        for (uint32_t i = 0; world->count > FITS_THE_INNER_CACHE && i < count; i++) {
            __builtin_prefetch(&world->bodies[added[i].a]);
            __builtin_prefetch(&world->bodies[added[i].b]);
            __builtin_prefetch(&world->colliders[added[i].b]);
        }
        queue->count += count;
        if (queue->count >= 2 * CHUNK)
            sort_first_chunk(queue);
    }
}

// Returns false if the broad phase gave up on some pairs.
static bool collect_movers(NarrowPhase *phase) {
    World *world = phase->world;
    PairQueue queue = {.phase = phase};
    bool is_complete = world->kernels->search->pairs(&world->grid, &world->pairs,
                                                     &(PairSink){enqueue_pairs, &queue});
    while (queue.count)
        sort_first_chunk(&queue);
    return is_complete;
}

// Segments go first, so that they get a mover's slots in a crowd.
void contacts_collect(World *world) {
    world->sweep_pairs.count = world->escaped.count = 0;
    world->staged_contacts.count = world->staged_manifolds.count = 0;
    world->crowded = false;
    NarrowPhase phase;
    narrow_phase_begin(&phase, world);
    if (world->def.edges == EDGES_BOUNCE)
        collect_edges(&phase);
    collect_walls(&phase);
    world->crowded |= !collect_movers(&phase);
    narrow_phase_finish(&phase);
    kept_review(world, consider_movers);
    if (world->links.awake.count) {
        islands_mark(world);
        kept_end_substepped(world, consider_movers);
    }
}

static void report_contact(World *world, ContactBatch *batch, uint32_t lane) {
    const uint32_t *movers = world->solver.movers.items;
    uint32_t slot = source_slot(batch->source[lane]),
             key = world->caches.entries.items[source_entry(batch->source[lane])].keys[slot];
    ContactGeometry contact = {
        .a = movers[body_at_offset(batch->a[lane])],
        .b = batch->b[lane] ? movers[body_at_offset(batch->b[lane])]
                            : segment_with_key(world, key) | SEGMENT_BIT,
        .normal = {batch->normal_x[lane], batch->normal_y[lane]},
    };
    contact_report(world, &contact, 0, slot,
                   batch->total_normal_impulse[lane] * (double)world->solver.kicks);
    batch->source[lane] |= SOURCE_REPORTED;
}

void contacts_store(World *world, ContactBatch *batches, uint32_t count) {
    Solver *solver = &world->solver;
    float scale = (float)(solver->substep / solver->kick);
    for (ContactBatch *batch = batches; batch < batches + count; batch++)
        EACH_BIT (lane, world->kernels->cache_impulses(world->caches.entries.items, batch, scale,
                                                       solver->acted_on.items))
            report_contact(world, batch, lane);
}
