#include "physics/islands.h"

#include "physics/energy_account.h"
#include "physics/kept_contacts.h"
#include "physics/linkages.h"
#include "physics/union_find.h"

static bool is_free(const World *world, uint32_t side) {
    return !(side & SEGMENT_BIT) && !(world->bodies[side].flags & BODY_FIXED);
}

// What holds two sides together.
typedef enum { BOND_CONTACT, BOND_LINK, BOND_ITERATED_LINK } Bond;

typedef void Visit(World *world, Pair pair, Bond bond);

static void visit_links(World *world, const IndexList *linkages, Bond bond, Visit *visit) {
    list_each (index, linkages) {
        const Linkage *linkage = &world->links.linkages.items[*index];
        for (uint32_t i = 0; i < linkage->link_count; i++)
            visit(world, link_pair(linkage_link(&world->links, linkage, i)), bond);
    }
}

static void visit_pairs(World *world, Visit *visit) {
    list_each (contact, &world->staged_contacts)
        visit(world, contact->pair, BOND_CONTACT);
    list_each (manifold, &world->staged_manifolds)
        visit(world, manifold->pair, BOND_CONTACT);
    visit_links(world, &world->links.awake, BOND_LINK, visit);
    visit_links(world, &world->links.iterated, BOND_ITERATED_LINK, visit);
}

static void join_free(World *world, Pair pair) {
    union_find_join(world->substeps.roots.items, pair.a, pair.b);
}

static void join(World *world, Pair pair, Bond bond UNUSED) {
    if (is_free(world, pair.a) && is_free(world, pair.b))
        join_free(world, pair);
}

// The flag spreads from the movers of factored linkages to their roots, and from there to the rest.
void islands_mark(World *world) {
    IndexList *roots = &world->substeps.roots;
    list_resize(roots, world->count);
    list_each (mover, &world->awake)
        roots->items[*mover] = *mover;
    visit_pairs(world, join);
    kept_visit(world, join_free);
    list_each (mover, &world->awake)
        world->bodies[union_find_root(roots->items, *mover)].flags |=
            world->bodies[*mover].flags & BODY_SUBSTEPPED;
    list_each (mover, &world->awake)
        world->bodies[*mover].flags |=
            world->bodies[union_find_root(roots->items, *mover)].flags & BODY_SUBSTEPPED;
}

static Island *island_of(const World *world, uint32_t body) {
    return &world->substeps.islands.items[world->substeps.bodies.items[body].island];
}

static void note_surroundings(World *world, Pair pair, Bond bond) {
    if (!pair_has_flag(world, pair, BODY_SUBSTEPPED))
        return;
    uint32_t own = is_free(world, pair.a) ? pair.a : pair.b,
             other = own == pair.a ? pair.b : pair.a;
    Island *island = island_of(world, world->colliders[own].solver);
    island->has_contacts |= bond == BOND_CONTACT;
    island->is_driven |= bond == BOND_ITERATED_LINK;
    if (is_free(world, other))
        return;
    *(bond == BOND_CONTACT ? &island->is_grounded : &island->is_anchored) = true;
    island->is_driven |= !(other & SEGMENT_BIT) && (!vec_is_zero(world->bodies[other].travel) ||
                                                    world->spins[other].omega != 0);
}

static void take_totals(World *world) {
    Substeps *substeps = &world->substeps;
    list_each (island, &substeps->islands)
        island->after = (Totals){0};
    for (uint32_t index = 1; index < substeps->bodies.count; index++) {
        uint32_t mover = world->solver.movers.items[index];
        if (!is_free(world, mover))
            continue;
        Island *island = island_of(world, index);
        totals_add(&island->after, world, mover,
                   vec_sub(substeps->bodies.items[index].pose.at, island->origin),
                   substeps->velocities.items[index]);
    }
    list_each (index, &world->links.awake) {
        const Linkage *linkage = &world->links.linkages.items[*index];
        EACH_ROW_OF (row, &world->links, linkage) {
            const Link *link = &world->links.list.items[row->link];
            if (row->kind == ROW_SPRING && link->def->stiffness > 0 && link->breaking_force == 0)
                island_of(world, linkage->first_body)->after.elastic +=
                    link->def->stiffness * square(row->position) / 2;
        }
    }
}

static void open_account(Island *island) {
    island->before = island->after;
    island->work = island->angular_impulse = 0;
    island->impulse = (Vec){0, 0};
    island->is_lossy = island->has_contacts || island->is_grounded;
    island->is_weighted = island->is_struck = false;
}

void islands_begin(World *world) {
    Substeps *substeps = &world->substeps;
    SubstepBody *bodies = substeps->bodies.items;
    list_clear_to(&substeps->islands, 1); // of the fixed bodies
    for (uint32_t index = 1; index < substeps->bodies.count; index++) {
        uint32_t mover = world->solver.movers.items[index];
        if (!is_free(world, mover))
            continue;
        SubstepBody *root =
            &bodies[world->colliders[union_find_root(substeps->roots.items, mover)].solver];
        if (!root->island) {
            root->island = substeps->islands.count;
            list_push(&substeps->islands, (Island){.origin = root->pose.at});
        }
        bodies[index].island = root->island;
        island_of(world, index)->is_grounded |= world->terms[mover].resisted;
    }
    visit_pairs(world, note_surroundings);
    list_each (index, &world->links.awake) {
        const Linkage *linkage = &world->links.linkages.items[*index];
        Island *island = island_of(world, linkage->first_body);
        island->debtor = island->debtor ? island->debtor : linkage_link(&world->links, linkage, 0);
    }
    take_totals(world);
    list_each (island, &substeps->islands)
        open_account(island);
}

void islands_conserve(World *world) {
    Substeps *substeps = &world->substeps;
    take_totals(world);
    for (uint32_t i = 1; i < substeps->islands.count; i++)
        account_settle(&substeps->islands.items[i]);
    for (uint32_t index = 1; index < substeps->bodies.count; index++) {
        const SubstepBody *body = &substeps->bodies.items[index];
        Twist *velocity = &substeps->velocities.items[index];
        if (body->island)
            *velocity = account_correct(island_of(world, index), body->pose.at, *velocity,
                                        body->inverse_inertia > 0);
    }
    take_totals(world);
    list_each (island, &substeps->islands)
        open_account(island);
}
