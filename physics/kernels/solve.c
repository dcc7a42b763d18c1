// The solver's inner loops. See lanes.h for how this one source gives both paths.
#include "physics/kernels/columns.h"
#include "physics/limits.h"

// The factor that brings a length within a limit.
INLINE Lanes shrink(Lanes length, Lanes limit) {
    return lanes_min(limit / lanes_max(length, TINY), lanes_of(1));
}

static void integrate_velocities(const SolverView *view) {
    EACH_LANE (body, view->bodies, view->body_batches) {
        ptrdiff_t batch = body - view->bodies;
        SolverBody *motions = view->motions + batch * BATCH_WIDTH + lane;
        BodyLanes v = bodies_gather(motions, in_order);
        if (view->media) {
            MediumBatch *medium = &view->media[batch];
            Lanes loss = lanes_min(GET(medium->damping) + GET(medium->drag) * length_of(v.x, v.y),
                                   lanes_of(1));
            Lanes x = GET(medium->floor_impulse_x) - loss * v.x,
                  y = GET(medium->floor_impulse_y) - loss * v.y;
            PUT(medium->medium_change_x, GET(medium->medium_change_x) + x);
            PUT(medium->medium_change_y, GET(medium->medium_change_y) + y);
            v.x += x;
            v.y += y;
        }
        v.x += GET(body->force_change_x);
        v.y += GET(body->force_change_y);
        if (view->spins) {
            SpinBatch *spin = &view->spins[batch];
            Lanes change = GET(spin->floor_impulse) - GET(spin->damping) * v.rim;
            PUT(spin->medium_change, GET(spin->medium_change) + change);
            v.rim += change + GET(spin->torque_change);
        }
        bodies_scatter(motions, in_order, v);
    }
}

// The floor is a constraint that wants no motion at all, with a bounded impulse. So it can hold a
// body against its contacts, and can never reverse one.
static void solve_floor(const SolverView *view) {
    EACH_LANE (medium, view->media, view->body_batches) {
        SolverBody *motions = view->motions + (medium - view->media) * BATCH_WIDTH + lane;
        BodyLanes v = bodies_gather(motions, in_order);
        Lanes free_x = v.x - GET(medium->floor_impulse_x),
              free_y = v.y - GET(medium->floor_impulse_y);
        Lanes speed = length_of(free_x, free_y);
        Mask slips = speed > GET(medium->floor_limit);
        Lanes share = lanes_pick(slips, shrink(speed, GET(medium->kinetic_limit)), lanes_of(1));
        Lanes x = -share * free_x, y = -share * free_y;
        PUT(medium->floor_limit,
            lanes_pick(slips, GET(medium->kinetic_limit), GET(medium->static_limit)));
        PUT(medium->medium_change_x,
            GET(medium->medium_change_x) + (x - GET(medium->floor_impulse_x)));
        PUT(medium->medium_change_y,
            GET(medium->medium_change_y) + (y - GET(medium->floor_impulse_y)));
        PUT(medium->floor_impulse_x, x);
        PUT(medium->floor_impulse_y, y);
        v.x = free_x + x;
        v.y = free_y + y;
        bodies_scatter(motions, in_order, v);
    }
}

static void integrate_positions(const SolverView *view) {
    float seconds = view->seconds;
    EACH_LANE (body, view->bodies, view->body_batches) {
        ptrdiff_t batch = body - view->bodies, first = batch * BATCH_WIDTH + lane;
        BodyLanes v = bodies_gather(view->motions + first, in_order);
        if (view->spins) {
            if (mask_bits(lanes_abs(v.rim) > (float)MAX_SPEED)) {
                v.rim = within(v.rim, lanes_of((float)MAX_SPEED));
                bodies_scatter(view->motions + first, in_order, v);
            }
            PUT(view->spins[batch].turn, GET(view->spins[batch].turn) + v.rim * seconds);
        }
        Lanes limit = GET(body->max_speed);
        Mask too_fast = v.x * v.x + v.y * v.y > limit * limit;
        if (mask_bits(too_fast)) {
            Lanes share = lanes_pick(too_fast, shrink(length_of(v.x, v.y), limit), lanes_of(1));
            if (view->media) {
                MediumBatch *medium = &view->media[batch];
                PUT(medium->medium_change_x, GET(medium->medium_change_x) - (v.x - v.x * share));
                PUT(medium->medium_change_y, GET(medium->medium_change_y) - (v.y - v.y * share));
            }
            v.x *= share;
            v.y *= share;
            bodies_scatter(view->motions + first, in_order, v);
        }
        BodyLanes displacement = {v.x * seconds, v.y * seconds, v.rim * seconds, v.inverse_mass};
        bodies_scatter(view->displacements + first, in_order, displacement);
        PUT(body->move_x, GET(body->move_x) + displacement.x);
        PUT(body->move_y, GET(body->move_y) + displacement.y);
    }
}

// With n the normal, κ the curvature and d the relative displacement, let m = n + κd. Then
//
//     normal = m / |m|        separation += (n + m)·d / (|m| + 1)        curvature = κ / |m|
//
// This is exact for two circles and for a circle in a ring. On a flat, κ = 0, it leaves the normal
// alone and adds n·d. It never divides by κ.
INLINE void update_contact(const SolverBody *displacements, ContactBatch *contact, uint32_t lane) {
    BodyLanes a = bodies_gather(displacements, contact->a + lane),
              b = bodies_gather(displacements, contact->b + lane);
    Lanes dx = b.x - a.x, dy = b.y - a.y, curvature = GET(contact->curvature);
    Lanes old_x = GET(contact->normal_x), old_y = GET(contact->normal_y);
    Lanes x = old_x + curvature * dx, y = old_y + curvature * dy;
    Lanes stretch = lanes_max(length_of(x, y), lanes_of(0.25F)), inverse = 1.0F / stretch;
    PUT(contact->separation,
        GET(contact->separation) + ((old_x + x) * dx + (old_y + y) * dy) / (stretch + 1.0F));
    PUT(contact->normal_x, x * inverse);
    PUT(contact->normal_y, y * inverse);
    PUT(contact->curvature, curvature * inverse);
}

static void prepare(const SolverView *view, ContactBatch *batches, uint32_t count) {
    EACH_LANE (contact, batches, count) {
        PUT(contact->rim_inverse_mass_a, vectors_gather(view->rims, contact->a + lane).y);
        PUT(contact->rim_inverse_mass_b, vectors_gather(view->rims, contact->b + lane).y);
        PUT(contact->total_normal_impulse, lanes_of(0));
    }
}

static void update(const SolverView *view, ContactBatch *batches, uint32_t count) {
    const SolverBody *displacements = view->displacements;
    EACH_LANE (contact, batches, count)
        update_contact(displacements, contact, lane);
}

static void warm_start(const SolverView *view, ContactBatch *batches, uint32_t count) {
    SolverBody *motions = view->motions;
    EACH_LANE (contact, batches, count) {
        BodyLanes a = bodies_gather(motions, contact->a + lane),
                  b = bodies_gather(motions, contact->b + lane);
        Lanes x = GET(contact->normal_x), y = GET(contact->normal_y);
        Lanes normal_impulse = GET(contact->normal_impulse),
              tangent_impulse = GET(contact->tangent_impulse);
        apply_impulse(&a, &b, normal_impulse * x - tangent_impulse * y,
                      normal_impulse * y + tangent_impulse * x);
        a.rim -= tangent_impulse * GET(contact->rim_inverse_mass_a);
        b.rim -= tangent_impulse * GET(contact->rim_inverse_mass_b);
        bodies_scatter(motions, contact->a + lane, a);
        bodies_scatter(motions, contact->b + lane, b);
    }
}

// With λ the accumulated impulse, m the effective mass and v the normal velocity,
//
//     λ = max(λ × (1 − impulse_scale) − m × mass_scale × (v + bias_rate × separation), 0)
//
// While the sides are apart the contact is speculative: the scales are 0 and 1 and the bias rate is
// 1/h, so they may close the gap in this substep and no more.
static void solve(const SolverView *view, ContactBatch *batches, uint32_t count) {
    SolverBody *motions = view->motions;
    Softness soft = view->softness;
    Lanes zero = lanes_of(0), slowest = lanes_of(-view->max_push_out_speed);
    float rate = 1 / view->substep;
    EACH_LANE (contact, batches, count) {
        BodyLanes a = bodies_gather(motions, contact->a + lane),
                  b = bodies_gather(motions, contact->b + lane);
        Lanes x = GET(contact->normal_x), y = GET(contact->normal_y),
              separation = GET(contact->separation), old = GET(contact->normal_impulse);
        Lanes mass = 1.0F / lanes_max(a.inverse_mass + b.inverse_mass, TINY);
        Mask apart = separation > zero;
        Lanes bias =
            lanes_pick(apart, separation * rate, lanes_max(separation * soft.bias_rate, slowest));
        Lanes kept = lanes_pick(apart, old, old - old * soft.impulse_scale);
        mass = lanes_pick(apart, mass, mass * soft.mass_scale);
        Lanes impulse = lanes_max(kept - mass * ((b.x - a.x) * x + (b.y - a.y) * y + bias), zero);
        PUT(contact->normal_impulse, impulse);
        apply_impulse(&a, &b, (impulse - old) * x, (impulse - old) * y);
        bodies_scatter(motions, contact->a + lane, a);
        bodies_scatter(motions, contact->b + lane, b);
    }
}

// Solves each contact again with no bias, so that pushing apart adds no energy. Then friction: the
// tangent impulse that would stop the slip, held within ±friction × λ by Coulomb's law.
static void relax(const SolverView *view, ContactBatch *batches, uint32_t count) {
    SolverBody *motions = view->motions;
    Lanes zero = lanes_of(0);
    float rate = 1 / view->substep;
    EACH_LANE (contact, batches, count) {
        BodyLanes a = bodies_gather(motions, contact->a + lane),
                  b = bodies_gather(motions, contact->b + lane);
        Lanes x = GET(contact->normal_x), y = GET(contact->normal_y);
        Lanes rim_inverse_mass_a = GET(contact->rim_inverse_mass_a),
              rim_inverse_mass_b = GET(contact->rim_inverse_mass_b);
        Lanes inverse_mass_sum = lanes_max(a.inverse_mass + b.inverse_mass, TINY);
        Lanes vx = b.x - a.x, vy = b.y - a.y;

        Lanes bias = lanes_max(GET(contact->separation), zero) * rate;
        Lanes impulse = lanes_max(
            GET(contact->normal_impulse) - (vx * x + vy * y + bias) / inverse_mass_sum, zero);
        Lanes normal_change = impulse - GET(contact->normal_impulse);
        PUT(contact->normal_impulse, impulse);
        PUT(contact->total_normal_impulse, GET(contact->total_normal_impulse) + impulse);

        Lanes slip = vy * x - vx * y - a.rim - b.rim, limit = GET(contact->friction) * impulse;
        Lanes friction = lanes_min(
            lanes_max(GET(contact->tangent_impulse) -
                          slip / (inverse_mass_sum + rim_inverse_mass_a + rim_inverse_mass_b),
                      -limit),
            limit);
        Lanes tangent_change = friction - GET(contact->tangent_impulse);
        PUT(contact->tangent_impulse, friction);

        apply_impulse(&a, &b, normal_change * x - tangent_change * y,
                      normal_change * y + tangent_change * x);
        a.rim -= tangent_change * rim_inverse_mass_a;
        b.rim -= tangent_change * rim_inverse_mass_b;
        bodies_scatter(motions, contact->a + lane, a);
        bodies_scatter(motions, contact->b + lane, b);
    }
}

const SolveKernels KERNEL(solve) = {integrate_velocities,
                                    solve_floor,
                                    integrate_positions,
                                    prepare,
                                    update,
                                    warm_start,
                                    solve,
                                    relax};
