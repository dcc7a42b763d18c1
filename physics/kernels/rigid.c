// The solver's inner loops for rigid bodies. See lanes.h for how this one source gives both paths.
#include "physics/kernels/columns.h"

enum { TANGENT = 2 };

// Keeps the two points' equations solvable when they are one and the same.
#define REGULARITY 1e-4F

// A move or a turn in a substep, as a share of the radius, that hardly changes a lever.
#define STILL 5e-5F

INLINE VecLanes core_of(const ManifoldBatch *contact, uint32_t lane, int point) {
    return (VecLanes){GET(contact->core_x[point]), GET(contact->core_y[point])};
}

INLINE void set_levers(ManifoldBatch *contact, uint32_t lane, VecLanes normal, VecLanes offset,
                       const VecLanes cores[2], Mask second_is_deeper) {
    Lanes inverse_radius_a = GET(contact->inverse_radius_a),
          inverse_radius_b = GET(contact->inverse_radius_b), across = cross(offset, normal);
    for (int row = 0; row < TANGENT; row++) {
        Lanes arm = cross(cores[row], normal);
        PUT(contact->lever_a[row], (arm + across) * inverse_radius_a);
        PUT(contact->lever_b[row], arm * inverse_radius_b);
    }
    Lanes arm = dot(vec_pick(second_is_deeper, cores[1], cores[0]), normal) - GET(contact->radius);
    PUT(contact->lever_a[TANGENT], (arm + dot(offset, normal)) * inverse_radius_a);
    PUT(contact->lever_b[TANGENT], arm * inverse_radius_b);
}

static void prepare(const SolverView *view, ManifoldBatch *batches, uint32_t count) {
    EACH_LANE (contact, batches, count) {
        VecLanes a = vectors_gather(view->rims, contact->a + lane),
                 b = vectors_gather(view->rims, contact->b + lane),
                 cores[2] = {core_of(contact, lane, 0), core_of(contact, lane, 1)};
        PUT(contact->inverse_radius_a, a.x);
        PUT(contact->inverse_radius_b, b.x);
        PUT(contact->rim_inverse_mass_a, a.y);
        PUT(contact->rim_inverse_mass_b, b.y);
        for (int row = 0; row <= TANGENT; row++)
            PUT(contact->total[row], lanes_of(0));
        PUT(contact->pushed, lanes_of(0));
        PUT(contact->bend[0], lanes_of(0));
        PUT(contact->bend[1], lanes_of(0));
        set_levers(contact, lane, GET_VEC(contact->normal), GET_VEC(contact->offset), cores,
                   GET(contact->separation[0]) > GET(contact->separation[1]));
    }
}

// What the bodies' turning adds to the speed at which the two sides part at a point, or slip along
// the tangent.
INLINE Lanes turning_speed(const ManifoldBatch *contact, uint32_t lane, int row, const BodyLanes *a,
                           const BodyLanes *b) {
    return b->rim * GET(contact->lever_b[row]) - a->rim * GET(contact->lever_a[row]);
}

// Follows each point in the frame of a. From there it is update_contact in solve.c.
INLINE void follow_points(ManifoldBatch *contact, uint32_t lane, BodyLanes a, BodyLanes b,
                          float per_bend) {
    Turn undo_a = turn_of(-a.rim * GET(contact->inverse_radius_a)),
         turn_b = turn_of(b.rim * GET(contact->inverse_radius_b));
    VecLanes move = relative_velocity(&a, &b), offset = sum(GET_VEC(contact->offset), move),
             normal = GET_VEC(contact->normal), cores[2], slides[2];
    Lanes straight = dot(move, normal), gains[2], separations[2];
    for (int i = 0; i < 2; i++) {
        VecLanes own = turn_change(turn_b, core_of(contact, lane, i));
        cores[i] = sum(core_of(contact, lane, i), own);
        slides[i] = sum(sum(move, own), turn_change(undo_a, sum(offset, cores[i])));
        gains[i] = dot(normal, slides[i]);
    }
    // Only a single point is ever curved.
    Lanes curvature = GET(contact->curvature);
    Mask is_curved = curvature != 0;
    if (mask_bits(is_curved)) {
        VecLanes bent = sum(normal, scaled(slides[0], curvature));
        Lanes stretch = lanes_max(length_of(bent.x, bent.y), lanes_of(0.25F)),
              inverse = 1.0F / stretch;
        gains[0] =
            lanes_pick(is_curved, dot(sum(normal, bent), slides[0]) / (stretch + 1.0F), gains[0]);
        normal = vec_pick(is_curved, scaled(bent, inverse), normal);
        PUT(contact->curvature, curvature * inverse);
    }
    for (int i = 0; i < 2; i++) {
        separations[i] = GET(contact->separation[i]) + gains[i];
        PUT(contact->separation[i], separations[i]);
        PUT(contact->bend[i],
            (gains[i] - straight - turning_speed(contact, lane, i, &a, &b)) * per_bend);
        PUT(contact->core_x[i], cores[i].x);
        PUT(contact->core_y[i], cores[i].y);
    }
    normal = sum(normal, turn_change((Turn){-undo_a.sin, undo_a.cos_less_1}, normal));
    PUT_VEC(contact->normal, normal);
    PUT_VEC(contact->offset, offset);
    set_levers(contact, lane, normal, offset, cores, separations[0] > separations[1]);
}

// Two faces that lie on each other, and all but stand still, keep their geometry.
INLINE Mask lie_still(const ManifoldBatch *contact, uint32_t lane, const BodyLanes *a,
                      const BodyLanes *b) {
    Lanes shift = lanes_abs(b->x - a->x) + lanes_abs(b->y - a->y),
          share = lanes_max((lanes_abs(a->rim) + shift) * GET(contact->inverse_radius_a),
                            (lanes_abs(b->rim) + shift) * GET(contact->inverse_radius_b));
    return (share < STILL) & (GET(contact->separation[1]) < ABSENT / 2);
}

INLINE void follow_gaps(ManifoldBatch *contact, uint32_t lane, BodyLanes a, BodyLanes b) {
    Lanes straight = dot(relative_velocity(&a, &b), GET_VEC(contact->normal));
    for (int i = 0; i < 2; i++) {
        PUT(contact->separation[i],
            GET(contact->separation[i]) + (straight + turning_speed(contact, lane, i, &a, &b)));
        PUT(contact->bend[i], lanes_of(0));
    }
}

// The choice is for a whole batch, so that it is the same at any width.
static void update(const SolverView *view, ManifoldBatch *batches, uint32_t count) {
    const SolverBody *motions = view->displacements;
    float per_bend = view->substep / (view->seconds * view->seconds);
    for (ManifoldBatch *contact = batches; contact < batches + count; contact++) {
        BodyLanes a[BATCH_WIDTH / LANES], b[BATCH_WIDTH / LANES];
        uint32_t moving = 0;
        for (uint32_t i = 0, lane = 0; lane < BATCH_WIDTH; i++, lane += LANES) {
            a[i] = bodies_gather(motions, contact->a + lane);
            b[i] = bodies_gather(motions, contact->b + lane);
            moving |= mask_bits(~lie_still(contact, lane, &a[i], &b[i]));
        }
        for (uint32_t i = 0, lane = 0; lane < BATCH_WIDTH; i++, lane += LANES) {
            if (moving)
                follow_points(contact, lane, a[i], b[i], per_bend);
            else
                follow_gaps(contact, lane, a[i], b[i]);
        }
    }
}

// Gives the rims what impulses on the two points give them.
INLINE void turn_by_points(const ManifoldBatch *contact, uint32_t lane, Lanes first, Lanes second,
                           BodyLanes *a, BodyLanes *b) {
    Lanes inverse_a = GET(contact->rim_inverse_mass_a),
          inverse_b = GET(contact->rim_inverse_mass_b);
    a->rim -= first * (GET(contact->lever_a[0]) * inverse_a) +
              second * (GET(contact->lever_a[1]) * inverse_a);
    b->rim += first * (GET(contact->lever_b[0]) * inverse_b) +
              second * (GET(contact->lever_b[1]) * inverse_b);
}

// The rest: the tangent impulse's turn, and both impulses' push. Then it stores the bodies.
INLINE void finish(SolverBody *motions, const ManifoldBatch *contact, uint32_t lane, Lanes normal,
                   Lanes tangent, BodyLanes a, BodyLanes b) {
    Lanes x = GET(contact->normal_x), y = GET(contact->normal_y);
    a.rim -= tangent * (GET(contact->lever_a[TANGENT]) * GET(contact->rim_inverse_mass_a));
    b.rim += tangent * (GET(contact->lever_b[TANGENT]) * GET(contact->rim_inverse_mass_b));
    apply_impulse(&a, &b, normal * x - tangent * y, normal * y + tangent * x);
    bodies_scatter(motions, contact->a + lane, a);
    bodies_scatter(motions, contact->b + lane, b);
}

// The speed that a unit impulse on one row gives another, through the bodies' turning.
INLINE Lanes turning_response(const ManifoldBatch *contact, uint32_t lane, int i, int j) {
    return GET(contact->lever_a[i]) * GET(contact->rim_inverse_mass_a) * GET(contact->lever_a[j]) +
           GET(contact->lever_b[i]) * GET(contact->rim_inverse_mass_b) * GET(contact->lever_b[j]);
}

// Solves both points at once: λ ≥ 0, with speed + bias + softness × λ = 0 wherever λ > 0. One point
// after the other would tip a box that lands flat. If the plain solution pulls at one point, then
// that one is let go. The divisions do not wait for the speeds.
//
// Then friction: the tangent impulse that would stop the slip, held within ±friction × λ by
// Coulomb's law.
INLINE void solve_manifold(SolverBody *motions, ManifoldBatch *contact, uint32_t lane,
                           const Lanes bias[2], const Lanes softness[2]) {
    BodyLanes a = bodies_gather(motions, contact->a + lane),
              b = bodies_gather(motions, contact->b + lane);
    VecLanes normal = GET_VEC(contact->normal), velocity = relative_velocity(&a, &b);
    Lanes zero = lanes_of(0), linear = lanes_max(a.inverse_mass + b.inverse_mass, TINY),
          coupling = linear + turning_response(contact, lane, 0, 1),
          parting = dot(velocity, normal),
          old[2] = {GET(contact->impulse[0]), GET(contact->impulse[1])}, own[2], wanted[2];
    for (int i = 0; i < 2; i++) {
        Lanes response = (linear + turning_response(contact, lane, i, i)) * (1 + REGULARITY);
        own[i] = response + softness[i] * linear;
        wanted[i] = (response * old[i] + coupling * old[!i] - bias[i]) -
                    (parting + turning_speed(contact, lane, i, &a, &b));
    }
    Lanes masses[2] = {1.0F / own[0], 1.0F / own[1]}, share = coupling * masses[0],
          tangent_mass = 1.0F / (linear + turning_response(contact, lane, TANGENT, TANGENT));
    Lanes second = lanes_max((own[0] * wanted[1] - coupling * wanted[0]) *
                                 (1.0F / (own[0] * own[1] - coupling * coupling)),
                             zero);
    Lanes first = lanes_max(wanted[0] * masses[0] - share * second, zero);
    second = lanes_max(wanted[1] * masses[1] - coupling * masses[1] * first, zero);
    turn_by_points(contact, lane, first - old[0], second - old[1], &a, &b);

    Lanes slip = cross(normal, velocity) + turning_speed(contact, lane, TANGENT, &a, &b),
          old_tangent = GET(contact->impulse[TANGENT]),
          tangent =
              within(old_tangent - slip * tangent_mass, GET(contact->friction) * (first + second));
    PUT(contact->impulse[0], first);
    PUT(contact->impulse[1], second);
    PUT(contact->impulse[TANGENT], tangent);
    finish(motions, contact, lane, (first - old[0]) + (second - old[1]), tangent - old_tangent, a,
           b);
}

static void warm_start(const SolverView *view, ManifoldBatch *batches, uint32_t count) {
    SolverBody *motions = view->motions;
    EACH_LANE (contact, batches, count) {
        BodyLanes a = bodies_gather(motions, contact->a + lane),
                  b = bodies_gather(motions, contact->b + lane);
        Lanes first = GET(contact->impulse[0]), second = GET(contact->impulse[1]);
        turn_by_points(contact, lane, first, second, &a, &b);
        finish(motions, contact, lane, first + second, GET(contact->impulse[TANGENT]), a, b);
    }
}

// As solve in solve.c: soft where the sides overlap, and speculative where they do not.
static void solve(const SolverView *view, ManifoldBatch *batches, uint32_t count) {
    SolverBody *motions = view->motions;
    Lanes slowest = lanes_of(-view->max_push_out_speed),
          soft = lanes_of(view->softness.impulse_scale / view->softness.mass_scale);
    float rate = 1 / view->substep, bias_rate = view->softness.bias_rate;
    EACH_LANE (contact, batches, count) {
        Lanes bias[2], softness[2];
        for (int i = 0; i < 2; i++) {
            Lanes separation = GET(contact->separation[i]);
            Mask apart = separation > 0;
            bias[i] =
                GET(contact->bend[i]) +
                lanes_pick(apart, separation * rate, lanes_max(separation * bias_rate, slowest));
            softness[i] = lanes_keep(~apart, soft);
        }
        solve_manifold(motions, contact, lane, bias, softness);
        PUT(contact->pushed,
            GET(contact->pushed) + (GET(contact->impulse[0]) + GET(contact->impulse[1])));
    }
}

static void relax(const SolverView *view, ManifoldBatch *batches, uint32_t count) {
    SolverBody *motions = view->motions;
    Lanes zero = lanes_of(0);
    float rate = 1 / view->substep, arrival = view->arrival;
    EACH_LANE (contact, batches, count) {
        Lanes bias[2], softness[2] = {zero, zero};
        for (int i = 0; i < 2; i++)
            bias[i] = lanes_max(GET(contact->separation[i]), zero) * rate -
                      GET(contact->bend[i]) * arrival;
        solve_manifold(motions, contact, lane, bias, softness);
        for (int row = 0; row <= TANGENT; row++)
            PUT(contact->total[row], GET(contact->total[row]) + GET(contact->impulse[row]));
    }
}

// Pushes where the impulses that stopped an approach acted, until the sides part there at the speed
// `rebound`. It never gives more for that than it took to stop them.
static void bounce(const SolverView *view, ManifoldBatch *batches, uint32_t count) {
    SolverBody *motions = view->motions;
    Lanes zero = lanes_of(0);
    EACH_LANE (contact, batches, count) {
        Mask bounces = GET(contact->rebound) > 0;
        if (!mask_bits(bounces))
            continue;
        BodyLanes a = bodies_gather(motions, contact->a + lane),
                  b = bodies_gather(motions, contact->b + lane);
        Lanes total[2] = {GET(contact->total[0]), GET(contact->total[1])},
              load = lanes_max(total[0] + total[1], TINY), second = total[1] / load,
              first = total[0] / load;
        Lanes response = lanes_max(a.inverse_mass + b.inverse_mass, TINY) +
                         first * first * turning_response(contact, lane, 0, 0) +
                         2.0F * first * second * turning_response(contact, lane, 0, 1) +
                         second * second * turning_response(contact, lane, 1, 1),
              parting = dot(relative_velocity(&a, &b), GET_VEC(contact->normal)) +
                        first * turning_speed(contact, lane, 0, &a, &b) +
                        second * turning_speed(contact, lane, 1, &a, &b),
              stop = lanes_max(-parting / response, zero),
              impulse = lanes_keep(
                  bounces & (load > TINY),
                  lanes_min(lanes_max((GET(contact->rebound) - parting) / response, zero),
                            load + 2.0F * stop));
        turn_by_points(contact, lane, first * impulse, second * impulse, &a, &b);
        PUT(contact->total[0], total[0] + first * impulse);
        PUT(contact->total[1], total[1] + second * impulse);
        finish(motions, contact, lane, (first + second) * impulse, zero, a, b);
    }
}

const RigidKernels KERNEL(rigid) = {update, prepare, warm_start, solve, relax, bounce};
