// Links, as the solver sees them. They are few beside contacts, and are solved one by one.
#include "physics/joints.h"
#include "physics/state.h"

#define ROD_HERTZ 60.0
#define ROD_DAMPING 2.0 // times critical

// A link of stiffness k and damping c, integrated by implicit Euler over a substep h, is a soft
// constraint with
//
//     bias_rate = k / (c + hk)        softness = 1 / (h (c + hk))
//
// As k → ∞ that is a rigid one, with 1/h and 0. With k = c = 0 the softness is infinite, and the
// link does nothing. Implicit Euler is right at rest but damps motion, so a spring is applied as a
// plain force instead where that is stable: while k h² / m < 1.
static void set_softness(Joint *joint, const LinkDef *def, double shared_inverse_mass,
                         double substep) {
    double stiffness = def->stiffness, damping = def->damping;
    if (def->type != LINK_SPRING) {
        double omega = 2 * PI * ROD_HERTZ;
        stiffness = omega * omega / joint->inverse_mass_sum;
        damping = 2 * ROD_DAMPING * omega / joint->inverse_mass_sum;
    } else if (stiffness * shared_inverse_mass * substep * substep < 1) {
        joint->stiffness = stiffness;
        stiffness = 0;
    }
    double resistance = damping + substep * stiffness;
    joint->bias_rate = resistance > 0 ? stiffness / resistance : 0;
    joint->softness = resistance > 0 ? 1 / (substep * resistance) : INFINITY;
}

static void add_joint(World *world, const Link *link) {
    const Body *a = &world->bodies[link->a], *b = link->def.b ? &world->bodies[link->b] : NULL;
    double inverse_mass_a = a->inverse_mass, inverse_mass_b = b ? b->inverse_mass : 0;
    if (a->flags & BODY_ASLEEP || inverse_mass_a + inverse_mass_b == 0)
        return;
    Joint joint = {
        .link = (uint32_t)(link - world->links.list.items),
        .a = solver_add_body(world, link->a),
        .b = b ? solver_add_body(world, link->b) : 0,
        .type = link->def.type,
        .span = vec_sub(b ? b->at : link->def.anchor, a->at),
        .direction = {0, 1},
        .length = link->def.length,
        .inverse_mass_sum = inverse_mass_a + inverse_mass_b,
        .impulse = link->impulse,
    };
    const uint32_t *degree = world->links.degree.items;
    set_softness(&joint, &link->def,
                 inverse_mass_a * degree[link->a] + (b ? inverse_mass_b * degree[link->b] : 0),
                 world->solver.substep);
    list_push(&world->solver.joints, joint);
}

void joints_prepare(World *world) {
    world->solver.joints.count = 0;
    list_each (link, &world->links.list)
        add_joint(world, link);
}

// A positive impulse pulls the two ends together.
static void apply_impulse(Solver *solver, Joint *joint, double impulse) {
    SolverBody *a = &solver->motions.items[joint->a], *b = &solver->motions.items[joint->b];
    Vec on_a = vec_scale(joint->direction, impulse);
    a->x += (float)(on_a.x * a->inverse_mass);
    a->y += (float)(on_a.y * a->inverse_mass);
    b->x -= (float)(on_a.x * b->inverse_mass);
    b->y -= (float)(on_a.y * b->inverse_mass);
    joint->total = vec_add(joint->total, on_a);
}

// Finds the impulse λ for which the ends separate at softness × λ − bias. A rope only pulls, and
// while it is slack its ends may take up the slack in this substep.
static void solve(Solver *solver, Joint *joint, double bias, double softness) {
    if (joint->type == LINK_ROPE && joint->stretch < 0) {
        bias = joint->stretch / solver->substep;
        softness = 0;
    }
    const SolverBody *a = &solver->motions.items[joint->a], *b = &solver->motions.items[joint->b];
    double separating_speed = vec_dot((Vec){b->x - a->x, b->y - a->y}, joint->direction);
    double impulse = (joint->impulse * joint->inverse_mass_sum + separating_speed + bias) /
                     (joint->inverse_mass_sum + softness);
    if (joint->type == LINK_ROPE)
        impulse = greater(impulse, 0);
    apply_impulse(solver, joint, impulse - joint->impulse);
    joint->impulse = impulse;
}

void joints_update(Solver *solver) {
    list_each (joint, &solver->joints) {
        Displacement a = solver->displacements.items[joint->a],
                     b = solver->displacements.items[joint->b];
        joint->span = vec_add(joint->span, (Vec){(double)b.x - a.x, (double)b.y - a.y});
        double distance = vec_length(joint->span);
        if (distance > 1e-9)
            joint->direction = vec_scale(joint->span, 1 / distance);
        joint->stretch = distance - joint->length;
    }
}

void joints_warm_start(Solver *solver) {
    list_each (joint, &solver->joints)
        apply_impulse(solver, joint,
                      joint->impulse + joint->stiffness * joint->stretch * solver->substep);
}

void joints_solve(Solver *solver) {
    list_each (joint, &solver->joints)
        solve(solver, joint, joint->bias_rate * joint->stretch, joint->softness);
}

void joints_relax(Solver *solver) {
    list_each (joint, &solver->joints)
        if (joint->type != LINK_SPRING)
            solve(solver, joint, 0, 0);
}

void joints_finish(World *world) {
    Solver *solver = &world->solver;
    list_each (joint, &solver->joints) {
        Link *link = &world->links.list.items[joint->link];
        link->impulse = (float)joint->impulse;
        link->total = joint->total;
        if (joint->type != LINK_ROPE || !vec_is_zero(joint->total))
            solver->acted_on.items[joint->a] = solver->acted_on.items[joint->b] = true;
    }
}
