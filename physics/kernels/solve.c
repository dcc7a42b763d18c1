// The solver's inner loops for discs. See lanes.h for how this one source gives both paths.
#include "physics/kernels/columns.h"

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
        Lanes mass = GET(contact->normal_mass);
        Mask apart = separation > zero;
        Lanes bias =
            lanes_pick(apart, separation * rate, lanes_max(separation * soft.bias_rate, slowest));
        Lanes kept = lanes_pick(apart, old, old - old * soft.impulse_scale);
        mass = lanes_pick(apart, mass, mass * soft.mass_scale);
        Lanes impulse = lanes_max(
            (kept - mass * bias) - ((b.x - a.x) * (x * mass) + (b.y - a.y) * (y * mass)), zero);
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
        Lanes vx = b.x - a.x, vy = b.y - a.y;

        Lanes bias = lanes_max(GET(contact->separation), zero) * rate,
              mass = GET(contact->normal_mass);
        Lanes impulse = lanes_max(
            (GET(contact->normal_impulse) - mass * bias) - (vx * x + vy * y) * mass, zero);
        Lanes normal_change = impulse - GET(contact->normal_impulse);
        PUT(contact->normal_impulse, impulse);
        PUT(contact->total_normal_impulse, GET(contact->total_normal_impulse) + impulse);

        Lanes slip = (vy * x - vx * y) - (a.rim + b.rim),
              friction = within(GET(contact->tangent_impulse) - slip * GET(contact->tangent_mass),
                                GET(contact->friction) * impulse);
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

const SolveKernels KERNEL(solve) = {update, warm_start, solve, relax};
