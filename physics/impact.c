#include "physics/impact.h"

#include "physics/contact_reports.h"
#include "physics/legs.h"

// The sweep treats a curved flight as a straight leg. If the true path is still this far from the
// other side at the time of impact, nothing is struck, and the rest of the flight is swept again.
#define NOT_THERE_YET 1e-4 // m

// One side of an impact. For a wall segment it is all zeros, which means an infinite mass.
typedef struct {
    uint32_t mover;
    Vec velocity;
    double rim, inverse_mass, rim_inverse_mass;
} ImpactDisc;

static bool bounces(const World *world, const ContactGeometry *contact, double closing) {
    return closing > 0 && pair_material(world, (Pair){contact->a, contact->b}).bounce > 0 &&
           closing > contact_rest_speed(world, contact);
}

bool impact_is_needed(const World *world, const ContactGeometry *contact, double time) {
    Pair pair = {contact->a, contact->b};
    if (pair_material(world, pair).bounce == 0 && !masses_are_unequal(world, pair))
        return false;
    Vec relative = mover_velocity_at(world, contact->a, time);
    if (!(contact->b & SEGMENT_BIT))
        relative = vec_sub(relative, mover_velocity_at(world, contact->b, time));
    double closing = vec_dot(relative, contact->normal);
    return closing > 0 && closing > contact_rest_speed(world, contact) +
                                        (pair_material(world, pair).bounce > 0 ? 0 : CALM_SPEED);
}

static ImpactDisc end_leg(World *world, uint32_t mover, float time) {
    const Body *body = &world->bodies[mover];
    return (ImpactDisc){mover, leg_end(world, mover, time),
                        body->flags & BODY_ROTATING ? world->spins[mover].omega * body->radius : 0,
                        body->inverse_mass, body_rim_inverse_mass(body)};
}

static void store_spin(World *world, const ImpactDisc *side) {
    const Body *body = &world->bodies[side->mover];
    if (side->rim_inverse_mass > 0 && (side->rim != 0 || body->flags & BODY_ROTATING))
        leg_add_spin(world, side->mover,
                     side->rim / body->radius - world->spins[side->mover].omega);
}

static void begin_leg(World *world, const ImpactDisc *side) {
    if (side->inverse_mass == 0)
        return;
    store_spin(world, side);
    leg_begin(world, side->mover, side->velocity);
}

// Newton's law of restitution and Coulomb's of friction. With v the closing speed, s the slip of
// the rims and w the sum of the inverse masses,
//
//     normal impulse = (1 + bounce) v / w        tangent impulse = s / (w + r²/I of each)
//
// and the second is held within ±friction × the first. With a bounce of 1 and no friction it keeps
// the energy; with enough friction the rims end up rolling. Returns the normal impulse.
static double apply_impact(ImpactDisc *a, ImpactDisc *b, Vec normal, double bounce,
                           double friction) {
    Vec relative = vec_sub(a->velocity, b->velocity), tangent = vec_left(normal);
    double inverse_mass_sum = a->inverse_mass + b->inverse_mass;
    double normal_impulse = greater((1 + bounce) * vec_dot(relative, normal) / inverse_mass_sum, 0);
    double slip = vec_dot(relative, tangent) + a->rim + b->rim;
    double tangent_impulse =
        clamp(slip / (inverse_mass_sum + a->rim_inverse_mass + b->rim_inverse_mass),
              -friction * normal_impulse, friction * normal_impulse);
    Vec impulse = vec_add_scaled(vec_scale(normal, normal_impulse), tangent, tangent_impulse);
    a->velocity = vec_add_scaled(a->velocity, impulse, -a->inverse_mass);
    b->velocity = vec_add_scaled(b->velocity, impulse, b->inverse_mass);
    a->rim -= tangent_impulse * a->rim_inverse_mass;
    b->rim -= tangent_impulse * b->rim_inverse_mass;
    return normal_impulse;
}

// Two sides that did not bounce stay in contact for the rest of the tick: neither their end
// velocities nor their legs may close any further. The solver takes over from the next tick.
static void hold_in_contact(World *world, const ContactGeometry *contact, ImpactDisc sides[2],
                            double friction) {
    bool has_b = !(contact->b & SEGMENT_BIT);
    Vec closing = world->bodies[contact->a].travel;
    sides[0].velocity = world->velocities[contact->a].end;
    if (has_b) {
        closing = vec_sub(closing, world->bodies[contact->b].travel);
        sides[1].velocity = world->velocities[contact->b].end;
    }
    apply_impact(&sides[0], &sides[1], contact->normal, 0, friction);
    double approach = vec_dot(closing, contact->normal);
    // Slightly more than the approach, so that rounding cannot bring them together again.
    double excess = greater(approach + 1e-9, 0) / (sides[0].inverse_mass + sides[1].inverse_mass);
    for (int i = 0; i < 2; i++) {
        if (sides[i].inverse_mass == 0)
            continue;
        Body *body = &world->bodies[sides[i].mover];
        Vec *end = &world->velocities[sides[i].mover].end;
        mover_add_contact(world, sides[i].mover, vec_sub(sides[i].velocity, *end));
        *end = vec_limit(sides[i].velocity, world->terms[sides[i].mover].max_speed);
        store_spin(world, &sides[i]);
        body->travel = vec_add_scaled(body->travel, contact->normal,
                                      (i ? excess : -excess) * sides[i].inverse_mass);
        body->flags |= BODY_CONSTRAINED;
    }
}

void impact_resolve(World *world, Pair pair, float time) {
    ImpactDisc sides[2] = {end_leg(world, pair.a, time)};
    Vec at = body_position(&world->bodies[pair.a], time);
    ContactGeometry contact;
    if (pair.b & SEGMENT_BIT) {
        contact = contact_of_segment(world, pair, side_closest_point(side_of(world, pair.b), at));
    } else {
        sides[1] = end_leg(world, pair.b, time);
        contact = contact_of_movers(world, pair,
                                    vec_sub(body_position(&world->bodies[pair.b], time), at));
    }
    bool arrived = contact.separation < NOT_THERE_YET;
    bool bounced = bounces(world, &contact,
                           vec_dot(vec_sub(sides[0].velocity, sides[1].velocity), contact.normal));
    Material material = pair_material(world, pair);
    double impulse = arrived ? apply_impact(&sides[0], &sides[1], contact.normal,
                                            bounced ? material.bounce : 0, material.friction)
                             : 0;
    begin_leg(world, &sides[0]);
    begin_leg(world, &sides[1]);
    if (!arrived)
        return;
    uint32_t slot = NO_SLOT;
    if (!bounced) {
        hold_in_contact(world, &contact, sides, material.friction);
        slot = mover_cache_contact(world, pair.a, cache_key(world, pair.b));
    }
    if (impulse > 0 && (bounced || slot != NO_SLOT))
        contact_report(world, &contact, time, slot, impulse);
}
