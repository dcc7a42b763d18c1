// The solver's loops over its bodies. Here a register holds whole bodies, and not one column.
#include "physics/kernels/columns.h"
#include "physics/limits.h"

#define EACH_BODY(i, view) for (size_t i = 0; i < (view).body_count; i += LANES / 4)

#define GRIP(member) quads_load(&view.grips[i].member, sizeof(FloorGrip))
#define SET_GRIP(member, value) quads_store(&view.grips[i].member, sizeof(FloorGrip), value)

static const Mask linear = EACH_QUAD(-1, -1, 0, 0), moving = EACH_QUAD(-1, -1, -1, 0);

// The square of the speed twice, and then that of the rim's.
INLINE Lanes speeds2_of(Lanes motion) {
    Lanes squares = motion * motion;
    return squares + lanes_keep(linear, QUADS_SHUFFLE(squares, 1, 0, 2, 3));
}

INLINE Lanes fourth_of(Lanes quads) {
    return QUADS_SHUFFLE(quads, 3, 3, 3, 3);
}

// The factor that brings a length within a limit.
INLINE Lanes shrink(Lanes length, Lanes limit) {
    return lanes_min(limit / lanes_max(length, TINY), lanes_of(1));
}

INLINE void add_to(Quad *quads, Lanes change) {
    bits_store(quads, bits_load(quads) + change);
}

static void integrate_velocities(const SolverView *given) {
    const SolverView view = *given;
    EACH_BODY (i, view) {
        Lanes v = bits_load(&view.motions[i]);
        if (view.resistances) {
            Lanes loss = bits_load(&view.resistances[i]);
            if (view.has_drag)
                loss += lanes_keep(linear, fourth_of(loss) * lanes_sqrt(speeds2_of(v)));
            // A linkage has had its forces already, so its loss is implicit. In both orders the
            // terminal speed is then exact.
            loss = view.kick < view.substep ? loss / (1.0F + loss) : lanes_min(loss, lanes_of(1));
            Lanes change = lanes_keep(moving, -loss * v);
            if (view.grips)
                change += GRIP(impulse);
            add_to(&view.medium_changes[i], change);
            v += change;
        }
        bits_store(&view.motions[i], v + lanes_keep(moving, bits_load(&view.drives[i])));
    }
}

// The floor is a constraint that wants no motion at all, with a bounded impulse. So it can hold a
// body against its contacts, and can never reverse one.
static void solve_floor(const SolverView *given) {
    const SolverView view = *given;
    EACH_BODY (i, view) {
        Lanes old = GRIP(impulse), free = bits_load(&view.motions[i]) - old,
              speed = lanes_sqrt(speeds2_of(free)), kinetic_limit = GRIP(kinetic_limit);
        Mask slips = speed > GRIP(limit);
        Lanes impulse = lanes_keep(
            moving, -lanes_pick(slips, shrink(speed, kinetic_limit), lanes_of(1)) * free);
        SET_GRIP(limit, lanes_pick(slips, kinetic_limit, GRIP(static_limit)));
        SET_GRIP(impulse, impulse);
        add_to(&view.medium_changes[i], impulse - old);
        bits_store(&view.motions[i], free + impulse);
    }
}

static __attribute__((noinline)) Lanes cap_speeds(const SolverView *view, size_t i) {
    Lanes v = bits_load(&view->motions[i]), speed = lanes_sqrt(speeds2_of(v)),
          limit = lanes_pick(linear, fourth_of(bits_load(&view->drives[i])),
                             (Lanes)EACH_QUAD(0, 0, (float)MAX_SPEED, INFINITY)),
          capped = lanes_pick(speed > limit, v * shrink(speed, limit), v);
    if (view->resistances)
        add_to(&view->medium_changes[i], lanes_keep(linear, capped - v));
    bits_store(&view->motions[i], capped);
    return capped;
}

static void integrate_positions(const SolverView *given) {
    const SolverView view = *given;
    const Lanes safe = EACH_QUAD(view.safe_speed, view.safe_speed, (float)MAX_SPEED, INFINITY);
    EACH_BODY (i, view) {
        Lanes v = bits_load(&view.motions[i]);
        if (__builtin_expect(mask_bits(lanes_abs(v) > safe), false))
            v = cap_speeds(given, i);
        bits_store(&view.displacements[i], v * view.seconds);
        add_to(&view.moves[i], v * view.seconds);
    }
}

const BodyKernels KERNEL(bodies) = {integrate_velocities, solve_floor, integrate_positions};
