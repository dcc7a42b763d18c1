// No integrator keeps the energy of every linkage, at every mass ratio and stiffness. So each
// island has an account of the work done on it, and its velocities are projected on to the energy
// that this allows. In an ordinary substep that changes them by parts in a million.
#include "physics/islands.h"

#include "physics/linkages.h"
#include "physics/union_find.h"

// The most that a substep speeds anything up by, to make good a loss.
#define MAX_RESTORED 1.01

// Below these shares of the kinetic energy, a difference is rounding. Contacts are solved in
// floats.
#define ROUNDING 1e-13
#define ROUNDING_WITH_CONTACTS 1e-6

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

static void join(World *world, Pair pair, Bond bond UNUSED) {
    if (is_free(world, pair.a) && is_free(world, pair.b))
        union_find_join(world->substeps.roots.items, pair.a, pair.b);
}

// The flag spreads from the movers of factored linkages to their roots, and from there to the rest.
void islands_mark(World *world) {
    IndexList *roots = &world->substeps.roots;
    list_resize(roots, world->count);
    list_each (mover, &world->awake)
        roots->items[*mover] = *mover;
    visit_pairs(world, join);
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

// Only a body that can turn has an inertia here.
static void take_totals(World *world) {
    Substeps *substeps = &world->substeps;
    list_each (island, &substeps->islands)
        island->after = (Totals){0};
    for (uint32_t index = 1; index < substeps->bodies.count; index++) {
        uint32_t mover = world->solver.movers.items[index];
        if (!is_free(world, mover))
            continue;
        Island *island = island_of(world, index);
        Totals *totals = &island->after;
        Twist v = substeps->velocities.items[index];
        Vec arm = vec_sub(substeps->bodies.items[index].pose.at, island->origin);
        double mass = world->inputs[mover].parameters.mass,
               inverse = mover_inverse_inertia(world, mover),
               inertia = inverse > 0 ? 1 / inverse : 0;
        totals->mass += mass;
        totals->kinetic += (mass * vec_length2(v.linear) + inertia * square(v.angular)) / 2;
        totals->first_moment = vec_add_scaled(totals->first_moment, arm, mass);
        totals->momentum = vec_add_scaled(totals->momentum, v.linear, mass);
        totals->second_moment += mass * vec_length2(arm) + inertia;
        totals->angular_momentum += mass * vec_cross(arm, v.linear) + inertia * v.angular;
    }
    list_each (index, &world->links.awake) {
        const Linkage *linkage = &world->links.linkages.items[*index];
        EACH_ROW_OF (row, &world->links, linkage) {
            const Link *link = &world->links.list.items[row->link];
            if (row->kind == ROW_SPRING && link->def.stiffness > 0 && link->breaking_force == 0)
                island_of(world, linkage->first_body)->after.elastic +=
                    link->def.stiffness * square(row->position) / 2;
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

// The motion of the island as one rigid body that has these momenta, about its origin. Returns its
// kinetic energy.
static double rigid_motion(const Totals *totals, Vec momentum, double angular_momentum,
                           Twist *motion) {
    Vec centre = vec_scale(totals->first_moment, 1 / totals->mass),
        velocity = vec_scale(momentum, 1 / totals->mass);
    double inertia = totals->second_moment - totals->mass * vec_length2(centre),
           spin = angular_momentum - vec_cross(centre, momentum),
           omega = inertia > 1e-9 * totals->second_moment ? spin / inertia : 0;
    *motion = (Twist){vec_add_scaled(velocity, vec_left(centre), -omega), omega};
    return (vec_dot(velocity, momentum) + omega * spin) / 2;
}

// An island that is free keeps its momenta: only the motion of its parts against the whole is
// scaled.
static void plan_correction(Island *island) {
    const Totals *before = &island->before, *after = &island->after;
    double allowed = before->kinetic + before->elastic + island->work - after->elastic -
                     island->debtor->debt,
           bulk = 0, new_bulk = 0;
    island->bulk = island->new_bulk = (Twist){0};
    island->scale = 1;
    if (island->is_driven) {
        island->debtor->debt = 0;
        return;
    }
    if (!island->is_anchored) {
        new_bulk = bulk =
            rigid_motion(after, after->momentum, after->angular_momentum, &island->bulk);
        island->new_bulk = island->bulk;
        // Bodies that were made heavier have carried momentum that they do not have.
        if (island->is_weighted && !island->is_grounded && !island->is_struck)
            new_bulk =
                rigid_motion(after, vec_add(before->momentum, island->impulse),
                             before->angular_momentum + island->angular_impulse, &island->new_bulk);
    }
    double internal = after->kinetic - bulk, excess = internal + new_bulk - allowed,
           rounding = after->kinetic * (island->has_contacts ? ROUNDING_WITH_CONTACTS : ROUNDING);
    if (internal > rounding && (excess > rounding || (excess < -rounding && !island->is_lossy)))
        island->scale = lesser(sqrt(greater(1 - excess / internal, 0)), MAX_RESTORED);
    excess -= internal * (1 - square(island->scale));
    if (excess > rounding && (island->is_grounded || island->is_struck) && new_bulk > 0) {
        double kept = sqrt(greater(1 - excess / new_bulk, 0));
        island->new_bulk = twist_add_scaled((Twist){0}, island->new_bulk, kept);
        excess -= new_bulk * (1 - square(kept));
    }
    // What a spring holds can only be taken once it has become motion.
    island->debtor->debt = clamp(excess - rounding, 0, after->elastic);
}

void islands_conserve(World *world) {
    Substeps *substeps = &world->substeps;
    take_totals(world);
    for (uint32_t i = 1; i < substeps->islands.count; i++)
        plan_correction(&substeps->islands.items[i]);
    for (uint32_t index = 1; index < substeps->bodies.count; index++) {
        const SubstepBody *body = &substeps->bodies.items[index];
        const Island *island = island_of(world, index);
        if (!body->island)
            continue;
        Twist *v = &substeps->velocities.items[index],
              change = twist_add_scaled(island->new_bulk, island->bulk, -island->scale);
        v->linear = vec_add_scaled(twist_at(change, vec_sub(body->pose.at, island->origin)),
                                   v->linear, island->scale);
        if (body->inverse_inertia > 0)
            v->angular = change.angular + v->angular * island->scale;
    }
    take_totals(world);
    list_each (island, &substeps->islands)
        open_account(island);
}
