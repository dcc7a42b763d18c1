// The solver's inner loops for rigid bodies. See lanes.h for how this one source gives both paths.
#include "physics/kernels/columns.h"
#include "physics/limits.h"

enum { TANGENT = 2 };

// Keeps the two points' equations solvable when they are one and the same.
#define REGULARITY 1e-4F

static SolverBody *motions_of(const SolverView *view, const SpinBatch *spin, uint32_t lane) {
    return view->motions + (spin - view->spins) * BATCH_WIDTH + lane;
}

static void integrate_spins(const SolverView *view) {
    EACH_LANE (spin, view->spins, view->body_batches) {
        BodyLanes v = bodies_gather(motions_of(view, spin, lane), in_order);
        Lanes change = GET(spin->floor_impulse) - GET(spin->damping) * v.rim;
        PUT(spin->medium_change, GET(spin->medium_change) + change);
        v.rim += change + GET(spin->torque_change);
        bodies_scatter(motions_of(view, spin, lane), in_order, v);
    }
}

static void solve_floor(const SolverView *view) {
    EACH_LANE (spin, view->spins, view->body_batches) {
        BodyLanes v = bodies_gather(motions_of(view, spin, lane), in_order);
        Lanes free = v.rim - GET(spin->floor_impulse);
        Mask slips = lanes_above(lanes_max(free, -free), GET(spin->floor_limit));
        Lanes impulse = lanes_pick(slips, within(-free, GET(spin->kinetic_limit)), -free);
        PUT(spin->floor_limit,
            lanes_pick(slips, GET(spin->kinetic_limit), GET(spin->static_limit)));
        PUT(spin->medium_change, GET(spin->medium_change) + (impulse - GET(spin->floor_impulse)));
        PUT(spin->floor_impulse, impulse);
        v.rim = free + impulse;
        bodies_scatter(motions_of(view, spin, lane), in_order, v);
    }
}

static void integrate_turns(const SolverView *view, float seconds) {
    EACH_LANE (spin, view->spins, view->body_batches) {
        BodyLanes v = bodies_gather(motions_of(view, spin, lane), in_order);
        v.rim = within(v.rim, lanes_of((float)MAX_SPEED));
        PUT(spin->turn, GET(spin->turn) + v.rim * seconds);
        bodies_scatter(motions_of(view, spin, lane), in_order, v);
    }
}

// A small turn, as its sine and its cosine less 1. Cayley's form keeps lengths at any angle.
typedef struct {
    Lanes sin, cos_less_1;
} Turn;

INLINE Turn turn_of(Lanes angle) {
    Lanes half = angle * 0.5F, sine = angle / (1.0F + half * half);
    return (Turn){sine, -sine * half};
}

// What a turn adds to a vector. Working with the change keeps the bits that a difference would
// lose.
INLINE VecLanes turn_change(Turn turn, Lanes x, Lanes y) {
    return (VecLanes){turn.cos_less_1 * x - turn.sin * y, turn.cos_less_1 * y + turn.sin * x};
}

// How fast the two sides part at a point, or slip along the tangent.
INLINE Lanes row_speed(const ManifoldBatch *contact, uint32_t lane, int row, const BodyLanes *a,
                       const BodyLanes *b) {
    Lanes x = GET(contact->normal_x), y = GET(contact->normal_y), vx = b->x - a->x,
          vy = b->y - a->y;
    return (row == TANGENT ? vy * x - vx * y : vx * x + vy * y) +
           b->rim * GET(contact->lever_b[row]) - a->rim * GET(contact->lever_a[row]);
}

INLINE void set_levers(ManifoldBatch *contact, uint32_t lane) {
    Lanes x = GET(contact->normal_x), y = GET(contact->normal_y), offset_x = GET(contact->offset_x),
          offset_y = GET(contact->offset_y);
    for (int row = 0; row <= TANGENT; row++) {
        Lanes arm, offset;
        if (row == TANGENT) {
            Mask second = lanes_above(GET(contact->separation[0]), GET(contact->separation[1]));
            arm = lanes_pick(second, GET(contact->core_x[1]), GET(contact->core_x[0])) * x +
                  lanes_pick(second, GET(contact->core_y[1]), GET(contact->core_y[0])) * y -
                  GET(contact->radius);
            offset = offset_x * x + offset_y * y;
        } else {
            arm = GET(contact->core_x[row]) * y - GET(contact->core_y[row]) * x;
            offset = offset_x * y - offset_y * x;
        }
        PUT(contact->lever_a[row], (arm + offset) * GET(contact->inverse_radius_a));
        PUT(contact->lever_b[row], arm * GET(contact->inverse_radius_b));
    }
}

static void prepare(const SolverView *view, ManifoldBatch *batches, uint32_t count) {
    (void)view;
    EACH_LANE (contact, batches, count)
        set_levers(contact, lane);
}

// Follows each point in the frame of a. From there it is update_contact in solve.c.
static void update(const SolverView *view, ManifoldBatch *batches, uint32_t count, float seconds) {
    float per_bend = view->substep / (seconds * seconds);
    EACH_LANE (contact, batches, count) {
        BodyLanes a = bodies_gather(view->motions, contact->a + lane),
                  b = bodies_gather(view->motions, contact->b + lane);
        Turn undo_a = turn_of(a.rim * GET(contact->inverse_radius_a) * -seconds),
             turn_b = turn_of(b.rim * GET(contact->inverse_radius_b) * seconds);
        Lanes dx = (b.x - a.x) * seconds, dy = (b.y - a.y) * seconds;
        Lanes offset_x = GET(contact->offset_x) + dx, offset_y = GET(contact->offset_y) + dy;
        Lanes old_x = GET(contact->normal_x), old_y = GET(contact->normal_y), x = old_x, y = old_y;
        Lanes curvature = GET(contact->curvature), stretch = lanes_of(1);
        for (int point = 1; point >= 0; point--) {
            VecLanes own =
                turn_change(turn_b, GET(contact->core_x[point]), GET(contact->core_y[point]));
            Lanes core_x = GET(contact->core_x[point]) + own.x,
                  core_y = GET(contact->core_y[point]) + own.y;
            VecLanes frame = turn_change(undo_a, offset_x + core_x, offset_y + core_y);
            Lanes slide_x = dx + own.x + frame.x, slide_y = dy + own.y + frame.y;
            if (point == 0) { // only a single point is ever curved
                x += curvature * slide_x;
                y += curvature * slide_y;
                stretch = lanes_max(length_of(x, y), lanes_of(0.25F));
            }
            Lanes gain = ((old_x + x) * slide_x + (old_y + y) * slide_y) / (stretch + 1.0F);
            PUT(contact->separation[point], GET(contact->separation[point]) + gain);
            PUT(contact->bend[point],
                (gain - row_speed(contact, lane, point, &a, &b) * seconds) * per_bend);
            PUT(contact->core_x[point], core_x);
            PUT(contact->core_y[point], core_y);
        }
        VecLanes turned = turn_change((Turn){-undo_a.sin, undo_a.cos_less_1}, x, y);
        PUT(contact->normal_x, (x + turned.x) / stretch);
        PUT(contact->normal_y, (y + turned.y) / stretch);
        PUT(contact->curvature, curvature / stretch);
        PUT(contact->offset_x, offset_x);
        PUT(contact->offset_y, offset_y);
        set_levers(contact, lane);
    }
}

INLINE void apply_row(const ManifoldBatch *contact, uint32_t lane, int row, Lanes impulse,
                      BodyLanes *a, BodyLanes *b) {
    Lanes x = GET(contact->normal_x), y = GET(contact->normal_y);
    apply_impulse(a, b, impulse * (row == TANGENT ? -y : x), impulse * (row == TANGENT ? x : y));
    a->rim -= impulse * GET(contact->lever_a[row]) * GET(contact->rim_inverse_mass_a);
    b->rim += impulse * GET(contact->lever_b[row]) * GET(contact->rim_inverse_mass_b);
}

INLINE void set_impulse(ManifoldBatch *contact, uint32_t lane, int row, Lanes impulse, BodyLanes *a,
                        BodyLanes *b) {
    apply_row(contact, lane, row, impulse - GET(contact->impulse[row]), a, b);
    PUT(contact->impulse[row], impulse);
}

// The speed that a unit impulse on one row gives another, through the bodies' turning.
INLINE Lanes turning_response(const ManifoldBatch *contact, uint32_t lane, int i, int j) {
    return GET(contact->lever_a[i]) * GET(contact->lever_a[j]) * GET(contact->rim_inverse_mass_a) +
           GET(contact->lever_b[i]) * GET(contact->lever_b[j]) * GET(contact->rim_inverse_mass_b);
}

// Solves both points at once: λ ≥ 0, with speed + bias + softness × λ = 0 wherever λ > 0. One point
// after the other would tip a box that lands flat. If the plain solution pulls at one point, then
// that one is let go.
INLINE void solve_block(ManifoldBatch *contact, uint32_t lane, const Lanes bias[2],
                        const Lanes softness[2], BodyLanes *a, BodyLanes *b) {
    Lanes zero = lanes_of(0), linear = lanes_max(a->inverse_mass + b->inverse_mass, TINY),
          coupling = linear + turning_response(contact, lane, 0, 1), own[2], wanted[2];
    for (int i = 0; i < 2; i++) {
        Lanes response = (linear + turning_response(contact, lane, i, i)) * (1 + REGULARITY);
        own[i] = response + softness[i] * linear;
        wanted[i] = response * GET(contact->impulse[i]) + coupling * GET(contact->impulse[!i]) -
                    row_speed(contact, lane, i, a, b) - bias[i];
    }
    Lanes share = coupling / own[0];
    Lanes second = lanes_max((wanted[1] - share * wanted[0]) / (own[1] - share * coupling), zero);
    Lanes first = lanes_max((wanted[0] - coupling * second) / own[0], zero);
    set_impulse(contact, lane, 0, first, a, b);
    set_impulse(contact, lane, 1, lanes_max((wanted[1] - coupling * first) / own[1], zero), a, b);
}

static void warm_start(const SolverView *view, ManifoldBatch *batches, uint32_t count) {
    EACH_LANE (contact, batches, count) {
        BodyLanes a = bodies_gather(view->motions, contact->a + lane),
                  b = bodies_gather(view->motions, contact->b + lane);
        for (int row = 0; row <= TANGENT; row++)
            apply_row(contact, lane, row, GET(contact->impulse[row]), &a, &b);
        bodies_scatter(view->motions, contact->a + lane, a);
        bodies_scatter(view->motions, contact->b + lane, b);
    }
}

// The tangent impulse that would stop the slip, held within ±friction × λ by Coulomb's law.
INLINE void solve_friction(ManifoldBatch *contact, uint32_t lane, BodyLanes *a, BodyLanes *b) {
    Lanes response = lanes_max(a->inverse_mass + b->inverse_mass, TINY) +
                     turning_response(contact, lane, TANGENT, TANGENT),
          limit = GET(contact->friction) * (GET(contact->impulse[0]) + GET(contact->impulse[1]));
    set_impulse(
        contact, lane, TANGENT,
        within(GET(contact->impulse[TANGENT]) - row_speed(contact, lane, TANGENT, a, b) / response,
               limit),
        a, b);
}

// As solve_contacts in solve.c: soft where the sides overlap, and speculative where they do not.
static void solve(const SolverView *view, ManifoldBatch *batches, uint32_t count) {
    Lanes zero = lanes_of(0), slowest = lanes_of(-view->max_push_out_speed),
          soft = lanes_of(view->softness.impulse_scale / view->softness.mass_scale);
    float rate = 1 / view->substep;
    EACH_LANE (contact, batches, count) {
        BodyLanes a = bodies_gather(view->motions, contact->a + lane),
                  b = bodies_gather(view->motions, contact->b + lane);
        Lanes bias[2], softness[2];
        for (int i = 0; i < 2; i++) {
            Lanes separation = GET(contact->separation[i]);
            Mask apart = lanes_above(separation, zero);
            bias[i] = GET(contact->bend[i]) +
                      lanes_pick(apart, separation * rate,
                                 lanes_max(separation * view->softness.bias_rate, slowest));
            softness[i] = lanes_pick(apart, zero, soft);
        }
        solve_block(contact, lane, bias, softness, &a, &b);
        solve_friction(contact, lane, &a, &b);
        bodies_scatter(view->motions, contact->a + lane, a);
        bodies_scatter(view->motions, contact->b + lane, b);
    }
}

static void relax(const SolverView *view, ManifoldBatch *batches, uint32_t count) {
    Lanes zero = lanes_of(0);
    float rate = 1 / view->substep;
    EACH_LANE (contact, batches, count) {
        BodyLanes a = bodies_gather(view->motions, contact->a + lane),
                  b = bodies_gather(view->motions, contact->b + lane);
        Lanes bias[2], softness[2] = {zero, zero};
        for (int i = 0; i < 2; i++)
            bias[i] = lanes_max(GET(contact->separation[i]), zero) * rate -
                      GET(contact->bend[i]) * view->arrival;
        solve_block(contact, lane, bias, softness, &a, &b);
        solve_friction(contact, lane, &a, &b);
        for (int row = 0; row <= TANGENT; row++)
            PUT(contact->total[row], GET(contact->total[row]) + GET(contact->impulse[row]));
        bodies_scatter(view->motions, contact->a + lane, a);
        bodies_scatter(view->motions, contact->b + lane, b);
    }
}

const RigidKernels KERNEL(rigid) = {integrate_spins, solve_floor, integrate_turns, update,
                                    prepare,         warm_start,  solve,           relax};
