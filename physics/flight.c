#include "physics/flight.h"

// Drag is linearised over pieces of a tick, each of which takes about this share of the speed.
#define DRAG_PER_PIECE 0.02

enum { MAX_PIECES = 16 };

// Quadratic drag is treated as linear damping, at the speed that the mover will have halfway
// through.
static Flight glide(const ForceTerms *terms, Vec velocity, Vec accel, double seconds) {
    double rate = terms->damping;
    if (terms->drag > 0) {
        double unchecked = vec_length(vec_add_scaled(velocity, accel, seconds / 2));
        double drag = terms->drag * seconds, linear = 1 + rate * seconds / 2;
        rate +=
            terms->drag * 2 * unchecked / (linear + sqrt(linear * linear + 2 * drag * unchecked));
    }
    Damping damping = damping_over(rate, seconds);
    return fly_damped(velocity, accel, &damping);
}

static Flight break_away(const ForceTerms *terms, double seconds) {
    // The slack lets a force that equals the limit hold, although the limit is a float.
    if (vec_length(terms->accel) <= terms->floor_static * (1 + 1e-7))
        return (Flight){0};
    return glide(terms, (Vec){0, 0},
                 vec_add_scaled(terms->accel, vec_unit(terms->accel), -terms->floor), seconds);
}

static Flight slide(const ForceTerms *terms, Vec velocity, double seconds) {
    double speed = vec_length(velocity);
    if (speed == 0)
        return break_away(terms, seconds);
    Vec heading = vec_scale(velocity, 1 / speed);
    Flight straight =
        glide(terms, velocity, vec_add_scaled(terms->accel, heading, -terms->floor), seconds);
    double onward = vec_dot(straight.velocity, heading),
           sideways = vec_cross(heading, terms->accel);
    if (onward <= 0 && fabs(sideways) <= terms->floor_static) {
        double stop = seconds * speed / (speed - onward);
        Flight rest = break_away(terms, seconds - stop);
        rest.move = vec_add_scaled(rest.move, velocity, stop / 2);
        return rest;
    }
    if (sideways == 0)
        return straight;
    // On a curve, friction opposes the mean velocity.
    Vec mean = vec_unit(vec_add_scaled(velocity, terms->accel, seconds / 2));
    return glide(terms, velocity, vec_add_scaled(terms->accel, mean, -terms->floor), seconds);
}

static Flight fly_resisted(const ForceTerms *terms, Vec velocity, double seconds) {
    int pieces = 1;
    if (terms->drag > 0) {
        double fastest = vec_length(velocity) + vec_length(terms->accel) * seconds;
        pieces = (int)lesser(1 + terms->drag * fastest * seconds / DRAG_PER_PIECE, MAX_PIECES);
        seconds /= pieces;
    }
    Flight whole = {.velocity = velocity};
    for (int i = 0; i < pieces; i++) {
        Flight piece = terms->floor_static > 0
                           ? slide(terms, whole.velocity, seconds)
                           : glide(terms, whole.velocity, terms->accel, seconds);
        whole = (Flight){piece.velocity, vec_add(whole.move, piece.move)};
    }
    return whole;
}

// The mover speeds up until it reaches the cap, and holds it from then on.
static Flight fly_capped(Flight free, Vec velocity, double max_speed, double seconds) {
    Vec start = vec_limit(velocity, max_speed), end = vec_limit(free.velocity, max_speed);
    double from = vec_length(start), to = vec_length(free.velocity);
    double rising = from < max_speed * (1 - 1e-9) ? (max_speed - from) / (to - from) : 1;
    return (Flight){end, vec_scale(vec_lerp(end, start, rising / 2), seconds)};
}

Flight fly_general(const ForceTerms *terms, Vec velocity, double seconds) {
    Flight flight = fly_resisted(terms, velocity, seconds);
    double speed2 = vec_length2(flight.velocity);
    if (speed2 > square(terms->max_speed))
        return fly_capped(flight, velocity, terms->max_speed, seconds);
    if (speed2 < square(STANDSTILL) && terms->resisted && vec_is_zero(terms->accel))
        flight.velocity = (Vec){0, 0};
    return flight;
}
