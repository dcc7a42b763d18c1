#include "physics/impact.h"

// A leg is the chord of a curved flight. If the flight is still this far off when the chord
// arrives, the rest of it is swept anew.
#define NOT_THERE_YET 1e-4 // m

// One side of an impact. A barrier is one that nothing moves.
typedef struct {
    uint32_t mover;
    Vec velocity;
    double rim, inverse_mass, turn;
} Party;

static double seconds_left(const World *world, double time) {
    return (1 - time) * world->tick;
}

// A guided mover's velocity is worked back from its end velocity under the applied forces alone.
// That is the one choice for which a bounce neither makes nor loses energy.
static Vec velocity_at(const World *world, uint32_t mover, double time) {
    const Body *body = &world->bodies[mover];
    if (body->flags & (BODY_GUIDED | BODY_FIXED))
        return vec_add_scaled(world->velocities[mover].end, world->drives[mover].accel,
                              -seconds_left(world, time));
    if (body->flags & BODY_ASLEEP)
        return (Vec){0, 0};
    return fly(&world->drives[mover], body->velocity, (time - body->since) * world->tick).velocity;
}

static bool bounces(const World *world, const Meeting *meeting, double closing) {
    return closing > 0 && meeting_material(world, meeting).bounce > 0 &&
           closing > meeting_rest_speed(world, meeting);
}

bool impact_would_bounce(const World *world, const Meeting *meeting, double time) {
    Vec relative = velocity_at(world, meeting->a, time);
    if (!(meeting->b & BARRIER_BIT))
        relative = vec_sub(relative, velocity_at(world, meeting->b, time));
    return bounces(world, meeting, vec_dot(relative, meeting->normal));
}

// Only the chord was swept, so the true path is taken only where no barrier lies between the two.
static Vec true_position(World *world, uint32_t mover, Vec on_chord, Vec on_path) {
    if (vec_length2(vec_sub(on_path, on_chord)) < square(1e-9))
        return on_chord;
    bool out =
        world->def.edges == EDGES_BOUNCE && !box_contains((Box){.high = world->def.size}, on_path);
    return out || walls_between(world, on_chord, on_path, world->traits[mover].filter) ? on_chord
                                                                                       : on_path;
}

static Party end_leg(World *world, uint32_t mover, float time) {
    Body *body = &world->bodies[mover];
    Party party = {.mover = mover, .inverse_mass = body->inverse_mass, .turn = body_turn(body)};
    if (body->flags & BODY_TURNS)
        party.rim = world->spins[mover].omega * body->radius;
    if (body->flags & BODY_FIXED) {
        party.velocity = world->velocities[mover].end;
        return party;
    }
    if (body->flags & BODY_ASLEEP) {
        sleep_wake(world, mover);
        body->flags |= body->flags & BODY_SUPPORTED ? BODY_GUIDED : 0;
    }
    Vec at = mover_leg_end(world, mover, body_position(body, time));
    if (body->flags & BODY_GUIDED) {
        party.velocity = velocity_at(world, mover, time);
    } else {
        Flight flight =
            fly(&world->drives[mover], body->velocity, ((double)time - body->since) * world->tick);
        at = true_position(world, mover, at, vec_add(body->at, flight.move));
        party.velocity = flight.velocity;
    }
    if (world->zones.list.count)
        zones_follow_leg(world, mover, body->at, at);
    body->at = at;
    body->velocity = party.velocity;
    body->since = time;
    body->legs++;
    return party;
}

static void store_spin(World *world, const Party *party) {
    const Body *body = &world->bodies[party->mover];
    if (party->turn > 0 && (party->rim != 0 || body->flags & BODY_TURNS))
        mover_set_omega(world, party->mover, party->rim / body->radius, body->since);
}

static void begin_leg(World *world, const Party *party) {
    if (party->inverse_mass == 0)
        return;
    Body *body = &world->bodies[party->mover];
    const Drive *drive = &world->drives[party->mover];
    Vec *end = &world->velocities[party->mover].end,
        change = vec_sub(party->velocity, body->velocity);
    mover_add_contact(world, party->mover, change);
    store_spin(world, party);
    if (body->flags & BODY_GUIDED) {
        *end = vec_limit(vec_add(*end, change), drive->max_speed);
        body->pace = vec_limit(vec_add_scaled(body->pace, change, world->tick),
                               drive->max_speed * world->tick);
        return;
    }
    body->velocity = vec_limit(party->velocity, drive->max_speed);
    Flight flight = fly(drive, body->velocity, seconds_left(world, body->since));
    *end = flight.velocity;
    body->pace = vec_scale(flight.move, 1 / (1 - (double)body->since));
}

// Returns the normal impulse.
static double strike(Party *a, Party *b, Vec normal, double bounce, double friction) {
    Vec relative = vec_sub(a->velocity, b->velocity), tangent = vec_left(normal);
    double give = a->inverse_mass + b->inverse_mass;
    double push = greater((1 + bounce) * vec_dot(relative, normal) / give, 0);
    double slip = vec_dot(relative, tangent) + a->rim + b->rim;
    double rub = clamp(slip / (give + a->turn + b->turn), -friction * push, friction * push);
    Vec impulse = vec_add_scaled(vec_scale(normal, push), tangent, rub);
    a->velocity = vec_add_scaled(a->velocity, impulse, -a->inverse_mass);
    b->velocity = vec_add_scaled(b->velocity, impulse, b->inverse_mass);
    a->rim -= rub * a->turn;
    b->rim -= rub * b->turn;
    return push;
}

// Two sides that did not bounce lean on each other for the rest of the tick: neither their end
// velocities nor their legs may close any further. The solver takes over from the next tick.
static void lean(World *world, const Meeting *meeting, Party sides[2], double friction) {
    bool has_b = !(meeting->b & BARRIER_BIT);
    Vec closing = world->bodies[meeting->a].pace;
    sides[0].velocity = world->velocities[meeting->a].end;
    if (has_b) {
        closing = vec_sub(closing, world->bodies[meeting->b].pace);
        sides[1].velocity = world->velocities[meeting->b].end;
    }
    strike(&sides[0], &sides[1], meeting->normal, 0, friction);
    double approach = vec_dot(closing, meeting->normal);
    // A hair more than the approach, so that rounding cannot bring them together again.
    double excess = greater(approach + 1e-9, 0) / (sides[0].inverse_mass + sides[1].inverse_mass);
    for (int i = 0; i < 2; i++) {
        if (sides[i].inverse_mass == 0)
            continue;
        Body *body = &world->bodies[sides[i].mover];
        Vec *end = &world->velocities[sides[i].mover].end;
        mover_add_contact(world, sides[i].mover, vec_sub(sides[i].velocity, *end));
        *end = vec_limit(sides[i].velocity, world->drives[sides[i].mover].max_speed);
        store_spin(world, &sides[i]);
        body->pace = vec_add_scaled(body->pace, meeting->normal,
                                    (i ? excess : -excess) * sides[i].inverse_mass);
        body->flags |= BODY_GUIDED;
    }
}

void impact_resolve(World *world, Pair pair, float time) {
    Party sides[2] = {end_leg(world, pair.a, time)};
    Vec at = body_position(&world->bodies[pair.a], time);
    Meeting meeting;
    if (pair.b & BARRIER_BIT) {
        meeting = meeting_of_barrier(world, pair, side_bearing(side_of(world, pair.b), at));
    } else {
        sides[1] = end_leg(world, pair.b, time);
        meeting = meeting_of_movers(world, pair,
                                    vec_sub(body_position(&world->bodies[pair.b], time), at));
    }
    bool arrived = meeting.gap < NOT_THERE_YET;
    bool bounced = bounces(world, &meeting,
                           vec_dot(vec_sub(sides[0].velocity, sides[1].velocity), meeting.normal));
    Material material = meeting_material(world, &meeting);
    double impulse = arrived ? strike(&sides[0], &sides[1], meeting.normal,
                                      bounced ? material.bounce : 0, material.friction)
                             : 0;
    begin_leg(world, &sides[0]);
    begin_leg(world, &sides[1]);
    if (!arrived)
        return;
    uint32_t slot = NO_SLOT;
    if (!bounced) {
        lean(world, &meeting, sides, material.friction);
        slot = mover_keep_touch(world, pair.a, touch_key(world, pair.b));
    }
    if (impulse > 0 && (bounced || slot != NO_SLOT))
        meeting_report(world, &meeting, time, slot, impulse);
}

void impact_halt(World *world, uint32_t mover) {
    world->bodies[mover].pace = (Vec){0, 0};
    world->bodies[mover].flags |= BODY_GUIDED;
}
