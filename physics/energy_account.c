#include "physics/energy_account.h"

// The most that a step speeds anything up by, to make good a loss.
#define MAX_RESTORED 1.05

// Below these shares of the kinetic energy, a difference is rounding. Contacts are solved in
// floats.
#define ROUNDING 1e-13
#define ROUNDING_WITH_CONTACTS 1e-6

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
void account_settle(Island *island) {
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
           rounding = after->kinetic * (island->has_contacts ? ROUNDING_WITH_CONTACTS : ROUNDING),
           allowance = clamp(excess, -island->slack, island->slack);
    excess -= allowance;
    if (internal > rounding && (excess > rounding || (excess < -rounding && !island->is_lossy)))
        island->scale = lesser(sqrt(greater(1 - excess / internal, 0)), MAX_RESTORED);
    excess -= internal * (1 - square(island->scale));
    if (excess > rounding && (island->is_grounded || island->is_struck) && new_bulk > 0) {
        double kept = sqrt(greater(1 - excess / new_bulk, 0));
        island->new_bulk = twist_add_scaled((Twist){0}, island->new_bulk, kept);
        excess -= new_bulk * (1 - square(kept));
    }
    // The rest is carried over. What a spring holds can only be taken once it has become motion.
    island->debtor->debt = fabs(excess) > rounding && !island->is_lossy
                               ? excess
                               : clamp(excess - rounding, 0, after->elastic);
    island->debtor->debt += allowance;
}
