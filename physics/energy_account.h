// No integrator keeps the energy of every linkage, at every mass ratio and stiffness. So each
// island has an account of the work done on it, and its velocities are projected on to the energy
// that this allows. In an ordinary step that changes them by parts in a million.
#pragma once

#include "physics/state.h"

// Only a body that can turn has an inertia here.
static inline void totals_add(Totals *totals, const World *world, uint32_t mover, Vec arm,
                              Twist v) {
    double mass = world->inputs[mover].parameters->mass,
           inverse = mover_inverse_inertia(world, mover), inertia = inverse > 0 ? 1 / inverse : 0;
    totals->mass += mass;
    totals->kinetic += (mass * vec_length2(v.linear) + inertia * square(v.angular)) / 2;
    totals->first_moment = vec_add_scaled(totals->first_moment, arm, mass);
    totals->momentum = vec_add_scaled(totals->momentum, v.linear, mass);
    totals->second_moment += mass * vec_length2(arm) + inertia;
    totals->angular_momentum += mass * vec_cross(arm, v.linear) + inertia * v.angular;
}

// Plans the island's correction, and carries over what that cannot take or give.
void account_settle(Island *island);

// The velocity that the correction leaves a body with.
static inline Twist account_correct(const Island *island, Vec at, Twist v, bool can_turn) {
    Twist change = twist_add_scaled(island->new_bulk, island->bulk, -island->scale);
    return (Twist){
        vec_add_scaled(twist_at(change, vec_sub(at, island->origin)), v.linear, island->scale),
        can_turn ? change.angular + v.angular * island->scale : v.angular};
}
