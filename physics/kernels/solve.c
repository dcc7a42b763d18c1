// The solver's inner loops. See lanes.h for how this one source gives both paths.
#include "physics/kernels/lanes.h"

#include <stddef.h>

#define EACH_LANE(batch, batches, count)                                                           \
    for (__typeof__(*(batches)) *batch = (batches); batch < (batches) + (count); batch++)          \
        for (uint32_t lane = 0; lane < BATCH_WIDTH; lane += LANES)

#define GET(column) lanes_load((column) + lane)
#define PUT(column, value) lanes_store((column) + lane, value)

// Keeps divisions by a speed or a mass finite, without a branch.
#define TINY lanes_of(1e-15F)

static const uint32_t in_order[BATCH_WIDTH] = {0, 1, 2, 3, 4, 5, 6, 7};

INLINE Lanes length_of(Lanes x, Lanes y) {
    return lanes_sqrt(x * x + y * y);
}

// The factor that brings a length within a limit.
INLINE Lanes shrink(Lanes length, Lanes limit) {
    return lanes_min(limit / lanes_max(length, TINY), lanes_of(1));
}

static void kick(const SolverView *view) {
    EACH_LANE (body, view->bodies, view->body_batches) {
        ptrdiff_t batch = body - view->bodies;
        Motion *motions = view->motions + batch * BATCH_WIDTH + lane;
        MotionLanes v = motions_gather(motions, in_order);
        if (view->media) {
            MediumBatch *medium = &view->media[batch];
            Lanes loss = lanes_min(GET(medium->damping) + GET(medium->drag) * length_of(v.x, v.y),
                                   lanes_of(1));
            Lanes x = GET(medium->grip_x) - loss * v.x, y = GET(medium->grip_y) - loss * v.y;
            PUT(medium->taken_x, GET(medium->taken_x) + x);
            PUT(medium->taken_y, GET(medium->taken_y) + y);
            v.x += x;
            v.y += y;
        }
        v.x += GET(body->kick_x);
        v.y += GET(body->kick_y);
        motions_scatter(motions, in_order, v);
    }
}

// The floor is a constraint that wants no motion at all, with a bounded impulse. So it can hold a
// body against its contacts, and can never reverse one.
static void grip(const SolverView *view) {
    EACH_LANE (medium, view->media, view->body_batches) {
        Motion *motions = view->motions + (medium - view->media) * BATCH_WIDTH + lane;
        MotionLanes v = motions_gather(motions, in_order);
        Lanes free_x = v.x - GET(medium->grip_x), free_y = v.y - GET(medium->grip_y);
        Lanes speed = length_of(free_x, free_y);
        Mask slips = lanes_above(speed, GET(medium->grip_limit));
        Lanes share = lanes_pick(slips, shrink(speed, GET(medium->kinetic)), lanes_of(1));
        Lanes x = -share * free_x, y = -share * free_y;
        PUT(medium->grip_limit, lanes_pick(slips, GET(medium->kinetic), GET(medium->stiction)));
        PUT(medium->taken_x, GET(medium->taken_x) + (x - GET(medium->grip_x)));
        PUT(medium->taken_y, GET(medium->taken_y) + (y - GET(medium->grip_y)));
        PUT(medium->grip_x, x);
        PUT(medium->grip_y, y);
        v.x = free_x + x;
        v.y = free_y + y;
        motions_scatter(motions, in_order, v);
    }
}

static void drift(const SolverView *view, float seconds) {
    EACH_LANE (body, view->bodies, view->body_batches) {
        ptrdiff_t batch = body - view->bodies, first = batch * BATCH_WIDTH + lane;
        MotionLanes v = motions_gather(view->motions + first, in_order);
        Lanes limit = GET(body->max_speed);
        Mask too_fast = lanes_above(v.x * v.x + v.y * v.y, limit * limit);
        if (mask_bits(too_fast)) {
            Lanes share = lanes_pick(too_fast, shrink(length_of(v.x, v.y), limit), lanes_of(1));
            if (view->media) {
                MediumBatch *medium = &view->media[batch];
                PUT(medium->taken_x, GET(medium->taken_x) - (v.x - v.x * share));
                PUT(medium->taken_y, GET(medium->taken_y) - (v.y - v.y * share));
            }
            v.x *= share;
            v.y *= share;
            motions_scatter(view->motions + first, in_order, v);
        }
        VecLanes shift = {v.x * seconds, v.y * seconds};
        shifts_store(view->shifts + first, shift);
        PUT(body->move_x, GET(body->move_x) + shift.x);
        PUT(body->move_y, GET(body->move_y) + shift.y);
    }
}

// Exact for two circles, a circle in a ring, and a flat, and it never divides by the curvature.
INLINE void follow_contact(const Shift *shifts, ContactBatch *contact, uint32_t lane) {
    VecLanes a = shifts_gather(shifts, contact->a + lane),
             b = shifts_gather(shifts, contact->b + lane);
    Lanes dx = b.x - a.x, dy = b.y - a.y, curvature = GET(contact->curvature);
    Lanes old_x = GET(contact->normal_x), old_y = GET(contact->normal_y);
    Lanes x = old_x + curvature * dx, y = old_y + curvature * dy;
    Lanes stretch = lanes_max(length_of(x, y), lanes_of(0.25F)), inverse = 1.0F / stretch;
    PUT(contact->gap, GET(contact->gap) + ((old_x + x) * dx + (old_y + y) * dy) / (stretch + 1.0F));
    PUT(contact->normal_x, x * inverse);
    PUT(contact->normal_y, y * inverse);
    PUT(contact->curvature, curvature * inverse);
}

INLINE void exchange(MotionLanes *a, MotionLanes *b, Lanes impulse_x, Lanes impulse_y) {
    a->x -= impulse_x * a->inverse_mass;
    a->y -= impulse_y * a->inverse_mass;
    b->x += impulse_x * b->inverse_mass;
    b->y += impulse_y * b->inverse_mass;
}

static void follow(const SolverView *view, ContactBatch *batches, uint32_t count) {
    const Shift *shifts = view->shifts;
    EACH_LANE (contact, batches, count)
        follow_contact(shifts, contact, lane);
}

static void warm_start(const SolverView *view, ContactBatch *batches, uint32_t count) {
    Motion *motions = view->motions;
    EACH_LANE (contact, batches, count) {
        MotionLanes a = motions_gather(motions, contact->a + lane),
                    b = motions_gather(motions, contact->b + lane);
        Lanes x = GET(contact->normal_x), y = GET(contact->normal_y);
        Lanes push = GET(contact->push), rub = GET(contact->rub);
        exchange(&a, &b, push * x - rub * y, push * y + rub * x);
        a.rim -= rub * GET(contact->turn_a);
        b.rim -= rub * GET(contact->turn_b);
        motions_scatter(motions, contact->a + lane, a);
        motions_scatter(motions, contact->b + lane, b);
    }
}

static void push(const SolverView *view, ContactBatch *batches, uint32_t count) {
    Motion *motions = view->motions;
    Softness soft = view->softness;
    Lanes zero = lanes_of(0), slowest = lanes_of(-view->max_parting_speed);
    float rate = 1 / view->substep;
    EACH_LANE (contact, batches, count) {
        MotionLanes a = motions_gather(motions, contact->a + lane),
                    b = motions_gather(motions, contact->b + lane);
        Lanes x = GET(contact->normal_x), y = GET(contact->normal_y), gap = GET(contact->gap),
              old = GET(contact->push);
        Lanes mass = 1.0F / lanes_max(a.inverse_mass + b.inverse_mass, TINY);
        // While apart, the sides may close the gap and no more. In overlap they are a spring.
        Mask apart = lanes_above(gap, zero);
        Lanes bias = lanes_pick(apart, gap * rate, lanes_max(gap * soft.bias_rate, slowest));
        Lanes kept = lanes_pick(apart, old, old - old * soft.impulse_scale);
        mass = lanes_pick(apart, mass, mass * soft.mass_scale);
        Lanes impulse = lanes_max(kept - mass * ((b.x - a.x) * x + (b.y - a.y) * y + bias), zero);
        PUT(contact->push, impulse);
        exchange(&a, &b, (impulse - old) * x, (impulse - old) * y);
        motions_scatter(motions, contact->a + lane, a);
        motions_scatter(motions, contact->b + lane, b);
    }
}

static void relax(const SolverView *view, ContactBatch *batches, uint32_t count) {
    Motion *motions = view->motions;
    const Shift *shifts = view->shifts;
    Lanes zero = lanes_of(0);
    float rate = 1 / view->substep;
    EACH_LANE (contact, batches, count) {
        follow_contact(shifts, contact, lane);
        MotionLanes a = motions_gather(motions, contact->a + lane),
                    b = motions_gather(motions, contact->b + lane);
        Lanes x = GET(contact->normal_x), y = GET(contact->normal_y);
        Lanes turn_a = GET(contact->turn_a), turn_b = GET(contact->turn_b);
        Lanes give = lanes_max(a.inverse_mass + b.inverse_mass, TINY);
        Lanes vx = b.x - a.x, vy = b.y - a.y;

        Lanes bias = lanes_max(GET(contact->gap), zero) * rate;
        Lanes impulse = lanes_max(GET(contact->push) - (vx * x + vy * y + bias) / give, zero);
        Lanes push = impulse - GET(contact->push);
        PUT(contact->push, impulse);
        PUT(contact->total, GET(contact->total) + impulse);

        Lanes slip = vy * x - vx * y - a.rim - b.rim, limit = GET(contact->friction) * impulse;
        Lanes friction = lanes_min(
            lanes_max(GET(contact->rub) - slip / (give + turn_a + turn_b), -limit), limit);
        Lanes rub = friction - GET(contact->rub);
        PUT(contact->rub, friction);

        exchange(&a, &b, push * x - rub * y, push * y + rub * x);
        a.rim -= rub * turn_a;
        b.rim -= rub * turn_b;
        motions_scatter(motions, contact->a + lane, a);
        motions_scatter(motions, contact->b + lane, b);
    }
}

const SolveKernels KERNEL(solve) = {kick, grip, drift, follow, warm_start, push, relax};
