// The solver's inner loops for iterated links. See lanes.h for how this one source gives each path.
#include "physics/kernels/columns.h"

enum { FREE = 2 }; // the coordinate after the two locked ones

// As Jacobian in link_state.h, with the levers over the bodies' radii.
typedef struct {
    VecLanes direction;
    Lanes lever_a, lever_b, position;
} Coordinate;

typedef struct {
    BodyLanes a, b;
    Lanes rim_inverse_mass_a, rim_inverse_mass_b;
    Coordinate coordinates[3];
} JointLanes;

INLINE Coordinate along(const JointBatch *batch, uint32_t lane, VecLanes direction,
                        VecLanes arm_b) {
    return (Coordinate){direction,
                        cross(GET_VEC(batch->arm_a), direction) * GET(batch->inverse_radius_a),
                        cross(arm_b, direction) * GET(batch->inverse_radius_b),
                        dot(GET_VEC(batch->span), direction)};
}

INLINE JointLanes joint_gather(const SolverView *view, const JointBatch *batch, uint32_t lane,
                               JointFamily family) {
    JointLanes joint = {bodies_gather(view->motions, batch->a + lane),
                        bodies_gather(view->motions, batch->b + lane),
                        GET(batch->rim_inverse_mass_a),
                        .rim_inverse_mass_b = GET(batch->rim_inverse_mass_b)};
    Lanes zero = lanes_of(0), one = lanes_of(1), inverse_a = GET(batch->inverse_radius_a),
          inverse_b = GET(batch->inverse_radius_b);
    VecLanes arm_a = GET_VEC(batch->arm_a), arm_b = GET_VEC(batch->arm_b),
             span = GET_VEC(batch->span), axis = GET_VEC(batch->axis);
    Coordinate angle = {{zero, zero}, inverse_a, inverse_b, GET(batch->angle)};
    if (family == JOINT_DISTANCE) {
        joint.coordinates[FREE] = along(batch, lane, axis, arm_b);
        joint.coordinates[FREE].position -= GET(batch->length);
    } else if (family == JOINT_PIN) {
        joint.coordinates[0] =
            (Coordinate){{one, zero}, -arm_a.y * inverse_a, -arm_b.y * inverse_b, span.x};
        joint.coordinates[1] =
            (Coordinate){{zero, one}, arm_a.x * inverse_a, arm_b.x * inverse_b, span.y};
        joint.coordinates[FREE] = angle;
    } else {
        // The rail takes the force where the slider is now.
        joint.coordinates[0] = along(batch, lane, left_of(axis), sum(arm_b, span));
        joint.coordinates[1] = angle;
        joint.coordinates[FREE] = along(batch, lane, axis, sum(arm_b, span));
    }
    return joint;
}

INLINE void joint_scatter(const SolverView *view, const JointBatch *batch, uint32_t lane,
                          const JointLanes *joint) {
    bodies_scatter(view->motions, batch->a + lane, joint->a);
    bodies_scatter(view->motions, batch->b + lane, joint->b);
}

INLINE Lanes speed_of(const JointLanes *joint, int index) {
    const Coordinate *row = &joint->coordinates[index];
    return dot(row->direction, relative_velocity(&joint->b, &joint->a)) +
           (row->lever_a * joint->a.rim - row->lever_b * joint->b.rim);
}

// The speed that a unit impulse on one coordinate gives another.
INLINE Lanes response(const JointLanes *joint, int i, int j) {
    const Coordinate *first = &joint->coordinates[i], *second = &joint->coordinates[j];
    return dot(first->direction, second->direction) *
               (joint->a.inverse_mass + joint->b.inverse_mass) +
           first->lever_a * joint->rim_inverse_mass_a * second->lever_a +
           first->lever_b * joint->rim_inverse_mass_b * second->lever_b;
}

// 0 for a coordinate that nothing can move.
INLINE Lanes mass_of(Lanes response) {
    return lanes_keep(response > TINY, 1.0F / response);
}

INLINE void push(JointLanes *joint, int index, Lanes impulse) {
    const Coordinate *row = &joint->coordinates[index];
    apply_impulse(&joint->b, &joint->a, row->direction.x * impulse, row->direction.y * impulse);
    joint->a.rim += impulse * (row->lever_a * joint->rim_inverse_mass_a);
    joint->b.rim -= impulse * (row->lever_b * joint->rim_inverse_mass_b);
}

INLINE void set_impulse(JointBatch *batch, uint32_t lane, JointLanes *joint, int slot,
                        Lanes impulse) {
    push(joint, slot < FREE ? slot : FREE, impulse - GET(batch->impulse[slot]));
    PUT(batch->impulse[slot], impulse);
}

INLINE Lanes free_impulse(const JointBatch *batch, uint32_t lane) {
    return GET(batch->impulse[SLOT_LIMIT]) + GET(batch->impulse[SLOT_MOTOR]) +
           GET(batch->impulse[SLOT_SPRING]);
}

// λ = −kick × (k (C + θ h v) + c v), with v the speed that results. At θ = 0 that is leapfrog,
// which keeps the energy. θ rises to 1, which is implicit Euler, as the spring gets too stiff for
// that.
INLINE void solve_spring(const SolverView *view, JointBatch *batch, uint32_t lane,
                         JointLanes *joint) {
    Lanes own = response(joint, FREE, FREE), stiffness = GET(batch->stiffness),
          per_speed = stiffness * view->substep,
          theta = lanes_min(2 * view->substep * per_speed * own, lanes_of(1)),
          resistance = (GET(batch->damping) + theta * per_speed) * view->kick,
          unsprung = speed_of(joint, FREE) - own * GET(batch->impulse[SLOT_SPRING]),
          elastic = stiffness * joint->coordinates[FREE].position * view->kick;
    set_impulse(
        batch, lane, joint, SLOT_SPRING,
        lanes_keep(own > TINY, -(elastic + resistance * unsprung) / (1.0F + resistance * own)));
}

INLINE void solve_motor(const SolverView *view, JointBatch *batch, uint32_t lane,
                        JointLanes *joint) {
    Lanes change =
        (GET(batch->motor) - speed_of(joint, FREE)) * mass_of(response(joint, FREE, FREE));
    set_impulse(
        batch, lane, joint, SLOT_MOTOR,
        within(GET(batch->impulse[SLOT_MOTOR]) + change, GET(batch->strength) * view->kick));
}

// The nearer limit acts as a contact does. Where the two are the same, it may pull as well.
INLINE void solve_limit(const SolverView *view, JointBatch *batch, uint32_t lane, JointLanes *joint,
                        Softness soft) {
    Lanes position = joint->coordinates[FREE].position, below = position - GET(batch->low),
          above = GET(batch->high) - position, gap = lanes_min(below, above),
          sign = lanes_pick(above < below, lanes_of(-1), lanes_of(1)),
          old = sign * GET(batch->impulse[SLOT_LIMIT]), speed = sign * speed_of(joint, FREE),
          mass = mass_of(response(joint, FREE, FREE));
    Lanes impulse = lanes_pick(gap > 0, old - mass * (speed + gap * (1 / view->substep)),
                               old - old * soft.impulse_scale -
                                   mass * soft.mass_scale * (speed + gap * soft.bias_rate));
    impulse = lanes_keep((impulse > 0) | (GET(batch->low) == GET(batch->high)), impulse);
    set_impulse(batch, lane, joint, SLOT_LIMIT, sign * impulse);
}

// The inverse of the two locked coordinates' responses, by elimination.
typedef struct {
    Lanes masses[2], share;
} LockedMass;

INLINE LockedMass locked_mass(const JointLanes *joint) {
    Lanes coupling = response(joint, 0, 1), first = mass_of(response(joint, 0, 0)),
          share = coupling * first;
    return (LockedMass){{first, mass_of(response(joint, 1, 1) * (1 + 1e-6F) - share * coupling)},
                        share};
}

// The impulses that give them these speeds.
INLINE VecLanes locked_impulses(LockedMass mass, Lanes first, Lanes second) {
    Lanes other = (second - mass.share * first) * mass.masses[1];
    return (VecLanes){first * mass.masses[0] - mass.share * other, other};
}

INLINE void solve_locked(JointBatch *batch, uint32_t lane, JointLanes *joint, LockedMass mass,
                         Softness soft) {
    Lanes excess[2];
    for (int i = 0; i < 2; i++)
        excess[i] = (speed_of(joint, i) + joint->coordinates[i].position * soft.bias_rate) *
                    soft.mass_scale;
    VecLanes changes = locked_impulses(mass, excess[0], excess[1]);
    for (int i = 0; i < 2; i++) {
        Lanes old = GET(batch->impulse[i]);
        set_impulse(batch, lane, joint, i,
                    old - old * soft.impulse_scale - (i ? changes.y : changes.x));
    }
}

// Makes an impulse on the free coordinate bring along those that keep the locked ones still, so
// that a limb stops at its limit in one pass. Returns them, for a unit impulse.
INLINE VecLanes tie_free_to_locked(JointLanes *joint, LockedMass mass) {
    VecLanes shares = locked_impulses(mass, -response(joint, 0, FREE), -response(joint, 1, FREE));
    Coordinate *free = &joint->coordinates[FREE];
    for (int i = 0; i < 2; i++) {
        const Coordinate *locked = &joint->coordinates[i];
        Lanes share = i ? shares.y : shares.x;
        free->direction = sum(free->direction, scaled(locked->direction, share));
        free->lever_a += locked->lever_a * share;
        free->lever_b += locked->lever_b * share;
    }
    return shares;
}

INLINE void solve_lanes(const SolverView *view, JointBatch *batch, uint32_t lane,
                        JointFamily family, Softness soft, uint32_t slots) {
    JointLanes joint = joint_gather(view, batch, lane, family);
    VecLanes shares = {0};
    if (family != JOINT_DISTANCE) {
        LockedMass mass = locked_mass(&joint);
        solve_locked(batch, lane, &joint, mass, soft);
        if (slots)
            shares = tie_free_to_locked(&joint, mass);
    }
    Lanes before = free_impulse(batch, lane);
    if (slots & 1U << SLOT_SPRING)
        solve_spring(view, batch, lane, &joint);
    if (slots & 1U << SLOT_MOTOR)
        solve_motor(view, batch, lane, &joint);
    if (slots & 1U << SLOT_LIMIT)
        solve_limit(view, batch, lane, &joint, soft);
    if (slots && family != JOINT_DISTANCE) {
        Lanes change = free_impulse(batch, lane) - before;
        PUT(batch->impulse[0], GET(batch->impulse[0]) + shares.x * change);
        PUT(batch->impulse[1], GET(batch->impulse[1]) + shares.y * change);
    }
    joint_scatter(view, batch, lane, &joint);
}

INLINE void warm_start_lanes(const SolverView *view, JointBatch *batch, uint32_t lane,
                             JointFamily family) {
    JointLanes joint = joint_gather(view, batch, lane, family);
    for (int i = 0; i < FREE && family != JOINT_DISTANCE; i++)
        push(&joint, i, GET(batch->impulse[i]));
    if (batch->slots)
        push(&joint, FREE, free_impulse(batch, lane));
    joint_scatter(view, batch, lane, &joint);
}

// Positions run half a substep ahead, so this takes them back.
INLINE Lanes spring_energy(const SolverView *view, const JointBatch *batch, uint32_t lane,
                           const JointLanes *joint, JointFamily family) {
    const Coordinate *row = &joint->coordinates[FREE];
    Lanes stretch = row->position - speed_of(joint, FREE) * (view->substep / 2);
    if (family == JOINT_DISTANCE)
        stretch = length_of(stretch + GET(batch->length),
                            cross(row->direction, relative_velocity(&joint->b, &joint->a)) *
                                (view->substep / 2)) -
                  GET(batch->length);
    return GET(batch->stiffness) * stretch * stretch * 0.5F;
}

// The torques are summed over the bodies' radii. A load that sags on a link which should be rigid
// does work of up to twice its force times the stretch, which is its slack.
INLINE void tally_lanes(const SolverView *view, JointBatch *batch, uint32_t lane,
                        JointFamily family) {
    JointLanes joint = joint_gather(view, batch, lane, family);
    Lanes slack = lanes_of(0);
    for (int i = family == JOINT_DISTANCE ? FREE : 0; i < (batch->slots ? FREE + 1 : FREE); i++) {
        const Coordinate *row = &joint.coordinates[i];
        Lanes impulse = i < FREE ? GET(batch->impulse[i]) : free_impulse(batch, lane);
        PUT_VEC(batch->total, sum(GET_VEC(batch->total), scaled(row->direction, impulse)));
        PUT(batch->torque_a, GET(batch->torque_a) + row->lever_a * impulse);
        PUT(batch->torque_b, GET(batch->torque_b) - row->lever_b * impulse);
        slack -= GET(batch->impulse[i < FREE ? i : SLOT_LIMIT]) * row->position;
    }
    PUT(batch->slack, lanes_max(slack, lanes_of(0)) * (2 / view->kick));
    if (batch->slots & 1U << SLOT_SPRING)
        PUT(batch->elastic, spring_energy(view, batch, lane, &joint, family));
}

// Calls a function with the batch's family as a constant, so that each gets a copy of its own.
#define BY_FAMILY(function, ...)                                                                   \
    (batch->family == JOINT_PIN ? function(view, batch, lane, JOINT_PIN, ##__VA_ARGS__)            \
     : batch->family == JOINT_DISTANCE                                                             \
         ? function(view, batch, lane, JOINT_DISTANCE, ##__VA_ARGS__)                              \
         : function(view, batch, lane, JOINT_SLIDER, ##__VA_ARGS__))

static void warm_start(const SolverView *view, JointBatch *batches, uint32_t count) {
    EACH_LANE (batch, batches, count)
        BY_FAMILY(warm_start_lanes);
}

static void solve(const SolverView *view, JointBatch *batches, uint32_t count) {
    Softness soft = view->joint_softness;
    EACH_LANE (batch, batches, count)
        BY_FAMILY(solve_lanes, soft, batch->slots);
}

// A spring is taken once for each kick.
static void relax(const SolverView *view, JointBatch *batches, uint32_t count) {
    uint32_t slots = view->kick < view->substep ? ~0U : ~(1U << SLOT_SPRING);
    EACH_LANE (batch, batches, count)
        BY_FAMILY(solve_lanes, (Softness){.mass_scale = 1}, batch->slots & slots);
}

static void tally(const SolverView *view, JointBatch *batches, uint32_t count) {
    EACH_LANE (batch, batches, count)
        BY_FAMILY(tally_lanes);
}

// Two points that coincide keep the axis that they had.
INLINE void aim_along_span(JointBatch *batch, uint32_t lane) {
    VecLanes span = GET_VEC(batch->span);
    Lanes distance = length_of(span.x, span.y);
    PUT_VEC(batch->axis,
            vec_pick(distance > TINY, scaled(span, 1.0F / distance), GET_VEC(batch->axis)));
}

static void prepare(const SolverView *view, JointBatch *batches, uint32_t count) {
    EACH_LANE (batch, batches, count) {
        VecLanes a = vectors_gather(view->rims, batch->a + lane),
                 b = vectors_gather(view->rims, batch->b + lane);
        PUT(batch->inverse_radius_a, a.x);
        PUT(batch->inverse_radius_b, b.x);
        PUT(batch->rim_inverse_mass_a, a.y);
        PUT(batch->rim_inverse_mass_b, b.y);
        if (batch->family == JOINT_DISTANCE)
            aim_along_span(batch, lane);
    }
}

static void update(const SolverView *view, JointBatch *batches, uint32_t count) {
    EACH_LANE (batch, batches, count) {
        BodyLanes a = bodies_gather(view->displacements, batch->a + lane),
                  b = bodies_gather(view->displacements, batch->b + lane);
        Lanes angle_a = a.rim * GET(batch->inverse_radius_a),
              angle_b = b.rim * GET(batch->inverse_radius_b);
        Turn turn_b = turn_of(angle_b);
        VecLanes change_a = turn_change(turn_of(angle_a), GET_VEC(batch->arm_a)),
                 change_b = turn_change(turn_b, GET_VEC(batch->arm_b)),
                 move = relative_velocity(&b, &a);
        PUT_VEC(batch->arm_a, sum(GET_VEC(batch->arm_a), change_a));
        PUT_VEC(batch->arm_b, sum(GET_VEC(batch->arm_b), change_b));
        PUT_VEC(batch->span, sum(GET_VEC(batch->span), sum(move, difference(change_a, change_b))));
        if (batch->family == JOINT_DISTANCE)
            aim_along_span(batch, lane);
        else
            PUT(batch->angle, GET(batch->angle) + (angle_a - angle_b));
        if (batch->family == JOINT_SLIDER)
            PUT_VEC(batch->axis,
                    sum(GET_VEC(batch->axis), turn_change(turn_b, GET_VEC(batch->axis))));
    }
}

const JointKernels KERNEL(joint) = {update, prepare, warm_start, solve, relax, tally};
