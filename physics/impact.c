#include "physics/impact.h"

#include "physics/sleep.h"
#include "physics/walls.h"
#include "physics/zones.h"

// The sweep treats a curved flight as a straight leg. If the true path is still this far from the
// other side at the time of impact, nothing is struck, and the rest of the flight is swept again.
#define NOT_THERE_YET 1e-4 // m

// One side of an impact. For a wall segment it is all zeros, which means an infinite mass.
typedef struct {
    uint32_t mover;
    Vec velocity;
    double rim, inverse_mass, rim_inverse_mass;
} ImpactBody;

static double seconds_left(const World *world, double time) {
    return (1 - time) * world->tick;
}

// A constrained mover's velocity is worked back from its end velocity under the applied forces
// alone. That is the one choice for which a bounce neither makes nor loses energy.
static Vec velocity_at(const World *world, uint32_t mover, double time) {
    const Body *body = &world->bodies[mover];
    if (body->flags & (BODY_CONSTRAINED | BODY_FIXED))
        return vec_add_scaled(world->velocities[mover].end, world->terms[mover].accel,
                              -seconds_left(world, time));
    if (body->flags & BODY_ASLEEP)
        return (Vec){0, 0};
    return fly(&world->terms[mover], body->velocity, (time - body->leg_start) * world->tick)
        .velocity;
}

static bool bounces(const World *world, const ContactGeometry *contact, double closing) {
    return closing > 0 && contact_material(world, contact).bounce > 0 &&
           closing > contact_rest_speed(world, contact);
}

bool impact_would_bounce(const World *world, const ContactGeometry *contact, double time) {
    Vec relative = velocity_at(world, contact->a, time);
    if (!(contact->b & SEGMENT_BIT))
        relative = vec_sub(relative, velocity_at(world, contact->b, time));
    return bounces(world, contact, vec_dot(relative, contact->normal));
}

// Only the chord was swept, so the true path is taken only where no segment lies between the two.
static Vec true_position(World *world, uint32_t mover, Vec on_chord, Vec on_path) {
    if (vec_length2(vec_sub(on_path, on_chord)) < square(1e-9))
        return on_chord;
    bool out =
        world->def.edges == EDGES_BOUNCE && !box_contains((Box){.high = world->def.size}, on_path);
    return out || walls_between(world, on_chord, on_path, world->colliders[mover].filter) ? on_chord
                                                                                          : on_path;
}

static ImpactBody end_leg(World *world, uint32_t mover, float time) {
    Body *body = &world->bodies[mover];
    ImpactBody side = {.mover = mover,
                       .inverse_mass = body->inverse_mass,
                       .rim_inverse_mass = body_rim_inverse_mass(body)};
    if (body->flags & BODY_ROTATING)
        side.rim = world->spins[mover].omega * body->radius;
    if (body->flags & BODY_FIXED) {
        side.velocity = world->velocities[mover].end;
        return side;
    }
    if (body->flags & BODY_ASLEEP) {
        sleep_wake(world, mover);
        body->flags |= body->flags & BODY_WAS_CONSTRAINED ? BODY_CONSTRAINED : 0;
    }
    Vec at = mover_leg_end(world, mover, body_position(body, time));
    if (body->flags & BODY_CONSTRAINED) {
        side.velocity = velocity_at(world, mover, time);
    } else {
        Flight flight = fly(&world->terms[mover], body->velocity,
                            ((double)time - body->leg_start) * world->tick);
        at = true_position(world, mover, at, vec_add(body->at, flight.move));
        side.velocity = flight.velocity;
    }
    if (world->zones.list.count)
        zones_follow_leg(world, mover, body->at, at);
    body->at = at;
    body->velocity = side.velocity;
    body->leg_start = time;
    body->legs++;
    return side;
}

static void store_spin(World *world, const ImpactBody *side) {
    const Body *body = &world->bodies[side->mover];
    if (side->rim_inverse_mass > 0 && (side->rim != 0 || body->flags & BODY_ROTATING))
        mover_set_omega(world, side->mover, side->rim / body->radius, body->leg_start);
}

static void begin_leg(World *world, const ImpactBody *side) {
    if (side->inverse_mass == 0)
        return;
    Body *body = &world->bodies[side->mover];
    const ForceTerms *terms = &world->terms[side->mover];
    Vec *end = &world->velocities[side->mover].end,
        change = vec_sub(side->velocity, body->velocity);
    mover_add_contact(world, side->mover, change);
    store_spin(world, side);
    if (body->flags & BODY_CONSTRAINED) {
        *end = vec_limit(vec_add(*end, change), terms->max_speed);
        body->travel = vec_limit(vec_add_scaled(body->travel, change, world->tick),
                                 terms->max_speed * world->tick);
        return;
    }
    body->velocity = vec_limit(side->velocity, terms->max_speed);
    Flight flight = fly(terms, body->velocity, seconds_left(world, body->leg_start));
    *end = flight.velocity;
    body->travel = vec_scale(flight.move, 1 / (1 - (double)body->leg_start));
}

// Newton's law of restitution and Coulomb's of friction. With v the closing speed, s the slip of
// the rims and w the sum of the inverse masses,
//
//     normal impulse = (1 + bounce) v / w        tangent impulse = s / (w + r²/I of each)
//
// and the second is held within ±friction × the first. With a bounce of 1 and no friction it keeps
// the energy; with enough friction the rims end up rolling. Returns the normal impulse.
static double apply_impact(ImpactBody *a, ImpactBody *b, Vec normal, double bounce,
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
static void hold_in_contact(World *world, const ContactGeometry *contact, ImpactBody sides[2],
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
    ImpactBody sides[2] = {end_leg(world, pair.a, time)};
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
    Material material = contact_material(world, &contact);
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

void impact_halt(World *world, uint32_t mover) {
    world->bodies[mover].travel = (Vec){0, 0};
    world->bodies[mover].flags |= BODY_CONSTRAINED;
}
