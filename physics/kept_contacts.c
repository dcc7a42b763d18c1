#include "physics/kept_contacts.h"

#include "physics/colours.h"
#include "physics/contact_geometry.h"

// Past this ratio of radii, a float has too few bits for the smaller disc's separation.
#define MAX_SIZE_RATIO 64.0F

// They are worth keeping while there are at most so many of the solver's bodies to each. With more,
// it is better to number the bodies afresh in the order of the grid.
enum { MAX_BODIES_EACH = 2 };

#define EACH_COLOUR(contacts, kept)                                                                \
    for (ContactLanes *contacts = (kept)->colours; contacts < (kept)->colours + KEPT_COLOURS;      \
         contacts++)

// `movers` are those of the solver's bodies.
static Pair pair_at(const ContactLanes *contacts, const IndexList *movers, uint32_t position) {
    const ContactBatch *batch = &contacts->batches.items[position / BATCH_WIDTH];
    return (Pair){movers->items[body_at_offset(batch->a[position % BATCH_WIDTH])],
                  movers->items[body_at_offset(batch->b[position % BATCH_WIDTH])]};
}

// Where the earlier of two movers lists the later. With `partner` 0, it is a free place.
static uint32_t *place_of(KeptContacts *kept, Pair pair, uint32_t partner) {
    uint32_t *partners = kept->partners.items[pair_in_order(pair).a].partners;
    for (uint32_t i = 0; i < MAX_KEPT_PARTNERS; i++)
        if (partners[i] == partner)
            return &partners[i];
    return NULL;
}

static void make_room(World *world) {
    KeptContacts *kept = &world->kept;
    uint32_t old = kept->partners.count;
    if (old >= world->count)
        return;
    list_resize(&kept->partners, world->count);
    memset(kept->partners.items + old, 0, (world->count - old) * sizeof(KeptPartners));
}

static bool may_be_kept(const World *world, Pair pair) {
    const Body *a = &world->bodies[pair.a], *b = &world->bodies[pair.b];
    return !((a->flags | b->flags) & (BODY_FIXED | BODY_SENSOR | BODY_RIGID)) &&
           a->radius + b->radius < a->radius * MAX_SIZE_RATIO &&
           filters_meet(world->colliders[pair.a].filter, world->colliders[pair.b].filter);
}

// Its geometry is left to the review.
static bool insert(World *world, Pair pair, uint32_t colour, uint32_t slot) {
    KeptContacts *kept = &world->kept;
    uint32_t *place = place_of(kept, pair, 0), entry = world->colliders[pair.a].cache;
    if (!place || colour >= KEPT_COLOURS || slot == NO_SLOT)
        return false;
    *place = pair_in_order(pair).b;
    kept->partners.items[pair.a].colours |= 1U << colour;
    kept->partners.items[pair.b].colours |= 1U << colour;
    kept->count++;
    ContactCache *entries = world->caches.entries.items;
    entries[entry].kept |= (uint16_t)(1U << slot);

    Material material = pair_material(world, pair);
    ContactLanes *contacts = &kept->colours[colour];
    uint32_t lane = contacts->lanes % BATCH_WIDTH;
    ColouredPair bodies = {.a = solver_add_body(world, pair.a), .colour = colour};
    bodies.b = solver_add_body(world, pair.b);
    contact_lanes_add(world, contacts, pair, bodies,
                      &(ContactConstraint){.normal_impulse = entries[entry].impulses[slot].normal,
                                           .tangent_impulse = entries[entry].impulses[slot].tangent,
                                           .source = cache_source(entries, entry, slot),
                                           .friction = material.friction});
    ContactBatch *batch = &contacts->batches.items[contacts->batches.count - 1];
    float smaller = world->bodies[pair.a].radius;
    batch->smaller[lane] = smaller;
    batch->reach[lane] = smaller + world->bodies[pair.b].radius;
    if (material.bounce == 0 && !masses_are_unequal(world, pair))
        batch->gentle_speed[lane] = smaller * (float)(MAX_SOLVED_APPROACH / world->solver.substep);
    return true;
}

static uint32_t colours_taken(const KeptContacts *kept, Pair pair) {
    return kept->partners.items[pair.a].colours | kept->partners.items[pair.b].colours;
}

void kept_begin_tick(World *world) {
    const IndexList *movers = &world->kept.movers;
    world->kept.is_paused &= world->links.awake.count > 0;
    if (!movers->count)
        return;
    list_copy(&world->solver.movers, movers);
    Collider *colliders = world->colliders;
    for (uint32_t body = 1, count = movers->count; body < count; body++)
        colliders[movers->items[body]].solver = body;
    make_room(world);
}

bool kept_add(World *world, Pair pair) {
    if (world->kept.is_paused || !may_be_kept(world, pair))
        return false;
    make_room(world);
    return insert(world, pair, (uint32_t)__builtin_ctz(~colours_taken(&world->kept, pair)),
                  mover_cache_contact(world, pair.a, world->colliders[pair.b].id));
}

// Leaves it to the cache, which will forget it unless it is seen.
static void unmark(World *world, Pair pair, uint32_t source) {
    world->caches.entries.items[source_entry(source)].kept &=
        (uint16_t) ~(1U << source_slot(source));
    world->bodies[pair.a].flags |= BODY_HAS_CACHE;
}

// The last lane takes its place.
static void end(World *world, ContactLanes *contacts, uint32_t position, PairVisitor *ended) {
    KeptContacts *kept = &world->kept;
    Pair pair = pair_at(contacts, &world->solver.movers, position);
    ContactBatch *batch = &contacts->batches.items[position / BATCH_WIDTH],
                 *last = &contacts->batches.items[contacts->batches.count - 1];
    size_t lane = position % BATCH_WIDTH, last_lane = --contacts->lanes % BATCH_WIDTH;
    unmark(world, pair, batch->source[lane]);
    for (size_t column = 0; column < sizeof *batch; column += sizeof(Column)) {
        char *from = (char *)last + column + last_lane * sizeof(float);
        memmove((char *)batch + column + lane * sizeof(float), from, sizeof(float));
        memset(from, 0, sizeof(float));
    }
    contacts->batches.count -= last_lane == 0;

    *place_of(kept, pair, pair_in_order(pair).b) = 0;
    kept->partners.items[pair.a].colours ^= 1U << (contacts - kept->colours);
    kept->partners.items[pair.b].colours ^= 1U << (contacts - kept->colours);
    kept->count--;
    kept->changes++;
    ended(world, pair);
}

// The kernel does not know the forces that press two discs together. A contact that came and went
// for that would change the order of solving each time, and jolt a pile that is settling.
static bool is_pressed(const World *world, const ContactLanes *contacts, uint32_t position) {
    Pair pair = pair_at(contacts, &world->solver.movers, position);
    const Body *a = &world->bodies[pair.a], *b = &world->bodies[pair.b];
    Vec normal = vec_unit(vec_sub(b->at, a->at));
    float impulse =
        contacts->batches.items[position / BATCH_WIDTH].normal_impulse[position % BATCH_WIDTH];
    return vec_dot(vec_sub(a->velocity, b->velocity), normal) <=
           rest_speed(world, pair, normal, impulse);
}

static void review_batch(World *world, ContactLanes *contacts, uint32_t index, PairVisitor *ended) {
    KeptFindings findings = world->kernels->review_kept(world, &contacts->batches.items[index]);
    for (uint32_t lanes = findings.have_parted | findings.may_strike; lanes;) {
        uint32_t lane = 31 - (uint32_t)__builtin_clz(lanes), position = index * BATCH_WIDTH + lane;
        if (findings.have_parted >> lane & 1 || !is_pressed(world, contacts, position))
            end(world, contacts, position, ended);
        lanes ^= 1U << lane;
    }
}

// It goes a slice at a time, as the solver does, but backwards. So a lane that takes another's
// place has been measured.
void kept_review(World *world, PairVisitor *ended) {
    KeptContacts *kept = &world->kept;
    uint32_t left[KEPT_COLOURS];
    for (uint32_t i = 0; i < KEPT_COLOURS; i++)
        left[i] = kept->colours[i].batches.count;
    for (uint32_t slices = kept->count / (BATCH_WIDTH * BATCHES_A_SLICE) + 1; slices; slices--)
        for (uint32_t i = 0; i < KEPT_COLOURS; i++)
            for (uint32_t batches = left[i] / slices; batches; batches--)
                review_batch(world, &kept->colours[i], --left[i], ended);
}

void kept_end_substepped(World *world, PairVisitor *ended) {
    EACH_COLOUR (contacts, &world->kept)
        for (uint32_t position = contacts->lanes; position-- > 0;)
            if (world->bodies[pair_at(contacts, &world->solver.movers, position).a].flags &
                BODY_SUBSTEPPED)
                end(world, contacts, position, ended);
    uint32_t substepped = 0;
    list_each (staged, &world->staged_contacts)
        substepped += pair_has_flag(world, staged->pair, BODY_SUBSTEPPED);
    world->kept.is_paused = 2 * substepped > world->staged_contacts.count + world->kept.count;
}

void kept_visit(World *world, PairVisitor *visit) {
    EACH_COLOUR (contacts, &world->kept)
        for (uint32_t position = 0; position < contacts->lanes; position++)
            visit(world, pair_at(contacts, &world->solver.movers, position));
}

void kept_remember_bodies(World *world) {
    KeptContacts *kept = &world->kept;
    kept->changes += kept->movers.count ? world->solver.movers.count - kept->movers.count : 0;
    list_copy(&kept->movers, &world->solver.movers);
}

void kept_end_tick(World *world) {
    const KeptContacts *kept = &world->kept;
    if (!kept->count || kept->movers.count - 1 > MAX_BODIES_EACH * kept->count ||
        kept->changes > kept->count)
        kept_release(world);
}

void kept_release(World *world) {
    KeptContacts *kept = &world->kept;
    if (!kept->movers.count)
        return;
    EACH_COLOUR (contacts, kept) {
        for (uint32_t position = 0; position < contacts->lanes; position++) {
            Pair pair = pair_at(contacts, &kept->movers, position);
            unmark(world, pair,
                   contacts->batches.items[position / BATCH_WIDTH].source[position % BATCH_WIDTH]);
            kept->partners.items[pair.a] = kept->partners.items[pair.b] = (KeptPartners){0};
        }
        contacts->lanes = contacts->batches.count = 0;
    }
    kept->movers.count = kept->count = kept->changes = 0;
}

uint32_t world_kept_count(const World *world) {
    return world->kept.count;
}

// While any are kept no mover has been removed, so a position is the same in the checkpoint.
void kept_write(const KeptContacts *kept, Buffer *out) {
    buffer_add_byte(out, kept->is_paused);
    buffer_add_varint(out, kept->changes);
    buffer_add_varint(out, kept->movers.count);
    for (uint32_t body = 1; body < kept->movers.count; body++)
        buffer_add_varint(out, kept->movers.items[body]);
    for (uint32_t colour = 0; colour < KEPT_COLOURS && kept->movers.count; colour++) {
        const ContactLanes *contacts = &kept->colours[colour];
        buffer_add_varint(out, contacts->lanes);
        for (uint32_t position = 0; position < contacts->lanes; position++) {
            Pair pair = pair_at(contacts, &kept->movers, position);
            buffer_add_varint(out, pair.a);
            buffer_add_varint(out, pair.b);
        }
    }
}

static uint32_t read_mover(const World *world, Reader *in) {
    uint32_t mover = read_varint32(in);
    in->failed |= mover >= world->count || world->bodies[mover].flags & BODY_ASLEEP;
    return mover;
}

static bool restore(World *world, Pair pair, uint32_t colour) {
    const ContactCache *cache = &world->caches.entries.items[world->colliders[pair.a].cache];
    uint32_t slot = cache_find(cache, world->colliders[pair.b].id);
    return pair.a != pair.b && may_be_kept(world, pair) && pair_by_owner(world, pair).a == pair.a &&
           !(cache->kept >> slot & 1) && !(colours_taken(&world->kept, pair) >> colour & 1) &&
           insert(world, pair, colour, slot);
}

void kept_read(World *world, Reader *in) {
    world->kept.is_paused = read_byte(in);
    world->kept.changes = read_varint32(in);
    uint32_t bodies = read_varint32(in);
    if (!bodies)
        return;
    make_room(world);
    list_reserve(&world->solver.movers, world->count + 2);
    list_clear_to(&world->solver.movers, 1);
    while (--bodies && !in->failed) {
        uint32_t mover = read_mover(world, in);
        if (!in->failed)
            solver_add_body(world, mover);
    }
    for (uint32_t colour = 0; colour < KEPT_COLOURS; colour++) {
        for (uint32_t left = read_varint32(in); left && !in->failed; left--) {
            uint32_t a = read_mover(world, in), b = read_mover(world, in);
            in->failed = in->failed || !restore(world, (Pair){a, b}, colour);
        }
    }
    list_copy(&world->kept.movers, &world->solver.movers);
    for (uint32_t body = 1; body < world->solver.movers.count; body++)
        solver_forget_body(world, world->solver.movers.items[body]);
}

void kept_free(KeptContacts *kept) {
    EACH_COLOUR (contacts, kept)
        list_free(&contacts->batches);
    list_free(&kept->movers);
    list_free(&kept->partners);
}
