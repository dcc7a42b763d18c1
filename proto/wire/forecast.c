#include "proto/wire/forecast.h"

#include <float.h>

#include "proto/wire/limits.h"

#if FLT_EVAL_METHOD != 0 || defined(__FAST_MATH__)
#error "forecasts need plain IEEE 754 doubles: no -ffast-math, and SSE2 on 32-bit x86"
#endif

enum { SUBSTEP_RATE = 240, MAX_PAIRS_A_MOVER = 4, MASS_STEPS = 64, MAX_MASS_HINT = 1983 };

// How many units of a hint make 1 of bounce, friction or damping, and how many make 1 m/s².
#define RATIO_UNITS 256.0
#define ACCEL_UNITS 4.0

// An edge is a fixed disc so large that it is flat to a fraction of a millimetre.
#define EDGE_RADIUS 0x1p36

// Two discs rest on each other if they are within this share of the smaller radius, and would
// bounce apart no faster than this.
#define RESTING_GAP 0.04
#define RESTING_BOUNCE 0.1 // m/s

#define PARTING_RATE 9.0 // of an overlap, a second
#define REACH 1.125      // times the radius, for the pairs that a blow may yet bring together

typedef struct ForecastDisc {
    Vec at, velocity;
    double rim, inverse_mass, rim_inverse_mass, radius;
    Vec from, kick; // where it began the tick; what a substep adds to its velocity
    double kept, braking, bounce, friction, reach;
    uint32_t bucket; // of the sort
    bool is_sensor, was_touched, leans;
} Disc;

typedef struct ForecastPair {
    Disc *a, *b;
    Vec normal;
    double gap, normal_impulse, tangent_impulse;
    bool rests;
} DiscPair;

static int16_t hint_value(double value) {
    return (int16_t)floor(clamp(value, -INT16_MAX, INT16_MAX) + 0.5);
}

// Masses go in 64 steps to the octave, from about a gram.
Hint hint_of(uint32_t id, HintSource source) {
    int octave;
    double steps = frexp(source.mass, &octave) * 2 * MASS_STEPS + (octave + 8) * MASS_STEPS;
    return (Hint){id,
                  {
                      [HINT_BUILD] = (int16_t)source.build,
                      [HINT_MASS] = hint_value(clamp(steps, 0, MAX_MASS_HINT)),
                      [HINT_BOUNCE] = hint_value(source.bounce * RATIO_UNITS),
                      [HINT_FRICTION] = hint_value(source.friction * RATIO_UNITS),
                      [HINT_DAMPING] = hint_value(source.damping * RATIO_UNITS),
                      [HINT_FLOOR] = hint_value(source.floor * ACCEL_UNITS),
                      [HINT_ACCEL_X] = hint_value(source.accel.x * ACCEL_UNITS),
                      [HINT_ACCEL_Y] = hint_value(source.accel.y * ACCEL_UNITS),
                  }};
}

bool hint_allows(int which, int32_t value) {
    int32_t most = which == HINT_BUILD    ? BUILD_SENSOR
                   : which == HINT_MASS   ? MAX_MASS_HINT
                   : which == HINT_BOUNCE ? (int32_t)RATIO_UNITS
                                          : INT16_MAX;
    return value <= most && value >= (which < HINT_ACCEL_X ? 0 : -most);
}

static uint32_t substeps_a_tick(uint32_t rate) {
    return (SUBSTEP_RATE + rate - 1) / rate;
}

bool forecast_params_is_valid(const ForecastParams *params) {
    return params->rate >= WIRE_MIN_RATE && params->rate <= WIRE_MAX_RATE &&
           (uint64_t)params->ticks * substeps_a_tick(params->rate) <= MAX_FORECAST_SUBSTEPS;
}

void forecast_params_write(const ForecastParams *params, Buffer *out) {
    buffer_add_varint(out, params->rate);
    buffer_add_varint(out, params->width);
    buffer_add_varint(out, params->height);
}

ForecastParams forecast_params_read(Reader *in, uint32_t ticks) {
    ForecastParams params = {.ticks = ticks};
    params.rate = read_varint32(in);
    params.width = read_varint32(in);
    params.height = read_varint32(in);
    return params;
}

static Disc disc_of(const StreamMover *mover, const int16_t *hint, double substep, double seconds) {
    double mass =
        (double)(MASS_STEPS + hint[HINT_MASS] % MASS_STEPS) * (1 << hint[HINT_MASS] / MASS_STEPS);
    double inverse_mass = hint[HINT_BUILD] == BUILD_FIXED ? 0 : 1 / mass;
    double loss = hint[HINT_DAMPING] / RATIO_UNITS * substep / 2;
    Vec accel = {hint[HINT_ACCEL_X] / ACCEL_UNITS, hint[HINT_ACCEL_Y] / ACCEL_UNITS};
    return (Disc){
        .at = stream_position(mover),
        .velocity = stream_velocity(mover),
        .rim = (double)hint[HINT_RIM] / VELOCITY_UNITS,
        .inverse_mass = inverse_mass,
        .rim_inverse_mass = hint[HINT_BUILD] == BUILD_SPINS ? 2 * inverse_mass : 0,
        .radius = mover->radius,
        .kick = vec_scale(accel, substep / (1 + loss)),
        .kept = (1 - loss) / (1 + loss),
        .braking = hint[HINT_FLOOR] / ACCEL_UNITS * substep,
        .bounce = hint[HINT_BOUNCE] / RATIO_UNITS,
        .friction = hint[HINT_FRICTION] / RATIO_UNITS,
        .reach = mover->radius * REACH + vec_length(stream_velocity(mover)) * seconds,
        .is_sensor = hint[HINT_BUILD] == BUILD_SENSOR,
    };
}

static void add_edges(Forecast *forecast, const ForecastParams *params) {
    double width = (double)params->width / POSITION_UNITS,
           height = (double)params->height / POSITION_UNITS;
    const Vec centres[] = {{-EDGE_RADIUS, height / 2},
                           {width + EDGE_RADIUS, height / 2},
                           {width / 2, -EDGE_RADIUS},
                           {width / 2, height + EDGE_RADIUS}};
    for (size_t i = 0; params->width && i < COUNT_OF(centres); i++)
        list_push(&forecast->discs, (Disc){.at = centres[i],
                                           .radius = EDGE_RADIUS,
                                           .reach = EDGE_RADIUS,
                                           .bounce = INFINITY,
                                           .friction = INFINITY});
}

// Where a disc's reach begins, for sorting, and what the search for pairs reads of it.
typedef struct ForecastEnd {
    double left, reach;
    Vec at;
    Disc *disc;
} End;

static double left_of(const Disc *disc) {
    return disc->at.x - disc->reach;
}

// By their left ends, and then in their order. They are dealt into as many buckets as there are
// discs, which leaves little for an insertion sort to do.
static void sort_ends(Forecast *forecast, uint32_t movers) {
    uint32_t count = forecast->discs.count;
    double low = INFINITY, high = -INFINITY;
    for (uint32_t i = 0; i < movers; i++) {
        low = lesser(low, left_of(&forecast->discs.items[i]));
        high = greater(high, left_of(&forecast->discs.items[i]));
    }
    double scale = high > low ? count / (high - low) : 0;
    list_clear_to(&forecast->starts, count + 2);
    list_resize(&forecast->ends, count);
    uint32_t *starts = forecast->starts.items;
    End *ends = forecast->ends.items;
    list_each (disc, &forecast->discs) {
        disc->bucket = (uint32_t)clamp((left_of(disc) - low) * scale, 0, count);
        starts[disc->bucket + 1]++;
    }
    for (uint32_t i = 1; i <= count; i++)
        starts[i] += starts[i - 1];
    list_each (disc, &forecast->discs)
        ends[starts[disc->bucket]++] = (End){left_of(disc), disc->reach, disc->at, disc};
    for (uint32_t i = 1; i < count; i++) {
        End end = ends[i];
        uint32_t at = i;
        for (; at && end.left < ends[at - 1].left; at--)
            ends[at] = ends[at - 1];
        ends[at] = end;
    }
}

// The order of the pairs is that in which they are solved.
static void find_pairs(Forecast *forecast, uint32_t movers) {
    sort_ends(forecast, movers);
    const End *past = forecast->ends.items + forecast->ends.count;
    uint32_t *near = forecast->starts.items, most = MAX_PAIRS_A_MOVER * movers;
    forecast->pairs.count = 0;
    list_each (end, &forecast->ends) {
        Disc *a = end->disc;
        double right = a->is_sensor ? -INFINITY : end->at.x + end->reach;
        uint32_t count = 0;
        for (uint32_t i = 1; end + i < past && end[i].left < right; i++) {
            near[count] = i;
            count += vec_length2(vec_sub(end[i].at, end->at)) < square(end->reach + end[i].reach);
        }
        for (uint32_t i = 0; i < count && forecast->pairs.count < most; i++) {
            Disc *b = end[near[i]].disc;
            if (!b->is_sensor && a->inverse_mass + b->inverse_mass > 0)
                list_push(&forecast->pairs, (DiscPair){.a = a, .b = b});
        }
    }
}

static inline void measure(DiscPair *pair, Vec offset) {
    double distance = vec_length(offset);
    pair->normal = distance > 0 ? vec_scale(offset, 1 / distance) : (Vec){1, 0};
    pair->gap = distance - (pair->a->radius + pair->b->radius);
}

static inline Vec offset_of(const DiscPair *pair) {
    return vec_sub(pair->b->at, pair->a->at);
}

static inline double parting_speed(const DiscPair *pair) {
    return vec_dot(vec_sub(pair->b->velocity, pair->a->velocity), pair->normal);
}

static inline void exchange(const DiscPair *pair, double normal_impulse, double tangent_impulse) {
    Disc *a = pair->a, *b = pair->b;
    Vec impulse = vec_add_scaled(vec_scale(pair->normal, normal_impulse), vec_left(pair->normal),
                                 tangent_impulse);
    a->velocity = vec_add_scaled(a->velocity, impulse, -a->inverse_mass);
    b->velocity = vec_add_scaled(b->velocity, impulse, b->inverse_mass);
    a->rim -= tangent_impulse * a->rim_inverse_mass;
    b->rim -= tangent_impulse * b->rim_inverse_mass;
}

// Brings the speed at which the two part up to `wanted`, and stops their slip, friction allowing.
static inline void solve(DiscPair *pair, double wanted, bool has_friction) {
    Disc *a = pair->a, *b = pair->b;
    double inverse_mass = a->inverse_mass + b->inverse_mass;
    double normal_impulse =
               greater(pair->normal_impulse + (wanted - parting_speed(pair)) / inverse_mass, 0),
           tangent_impulse = pair->tangent_impulse;
    if (has_friction) {
        double slip = vec_cross(pair->normal, vec_sub(b->velocity, a->velocity)) - a->rim - b->rim;
        double most = lesser(a->friction, b->friction) * normal_impulse;
        tangent_impulse = clamp(
            tangent_impulse - slip / (inverse_mass + a->rim_inverse_mass + b->rim_inverse_mass),
            -most, most);
    }
    exchange(pair, normal_impulse - pair->normal_impulse, tangent_impulse - pair->tangent_impulse);
    pair->normal_impulse = normal_impulse;
    pair->tangent_impulse = tangent_impulse;
    a->was_touched |= normal_impulse > 0;
    b->was_touched |= normal_impulse > 0;
}

// It spares most pairs a root and a division. The margins are far more than rounding could cross.
static bool is_clearly_apart(const DiscPair *pair) {
    double a = pair->a->radius, b = pair->b->radius;
    return vec_length2(offset_of(pair)) >
           square(a + b + 2 * RESTING_GAP * lesser(a, b)) * (1 + 0x1p-40);
}

static bool is_at_rest(DiscPair *pair) {
    const Disc *a = pair->a, *b = pair->b;
    if (is_clearly_apart(pair))
        return false;
    measure(pair, offset_of(pair));
    return pair->gap < RESTING_GAP * lesser(a->radius, b->radius) &&
           parting_speed(pair) * lesser(a->bounce, b->bounce) > -RESTING_BOUNCE;
}

static void choose_resting(Forecast *forecast) {
    forecast->resting.count = 0;
    list_each (pair, &forecast->pairs) {
        pair->rests = is_at_rest(pair);
        if (pair->rests) {
            list_push(&forecast->resting, pair);
            pair->a->leans = pair->b->leans = true;
        } else {
            pair->normal_impulse = pair->tangent_impulse = 0;
        }
    }
}

static inline void kick(Disc *disc) {
    disc->velocity = vec_add_scaled(disc->kick, disc->velocity, disc->kept);
    disc->rim *= disc->kept;
    if (disc->braking > 0) {
        double speed = vec_length(disc->velocity);
        disc->velocity =
            vec_scale(disc->velocity, speed > disc->braking ? 1 - disc->braking / speed : 0);
    }
}

static inline void drift(Disc *disc, double seconds) {
    disc->at = vec_add_scaled(disc->at, disc->velocity, seconds);
}

static void drift_leaning(Forecast *forecast, double seconds) {
    list_each (disc, &forecast->leaning)
        drift(*disc, seconds);
}

static void measure_resting(Forecast *forecast) {
    list_each (pair, &forecast->resting)
        measure(*pair, offset_of(*pair));
}

static void run_substep(Forecast *forecast, double per_second) {
    list_each (disc, &forecast->leaning)
        kick(*disc);
    list_each (pair, &forecast->resting)
        exchange(*pair, (*pair)->normal_impulse, (*pair)->tangent_impulse);
    list_each (pair, &forecast->resting)
        solve(*pair, -(*pair)->gap * ((*pair)->gap > 0 ? per_second : PARTING_RATE), false);
    drift_leaning(forecast, 1 / per_second);
    measure_resting(forecast);
    list_each (pair, &forecast->resting)
        solve(*pair, -greater((*pair)->gap, 0) * per_second, true);
}

// Changes a disc's velocity part of the way through the tick. `from` is moved too, so that the rest
// of the path is still the line from `from` to `at`.
static void bend(Disc *disc, Vec old_velocity, double share, double tick) {
    Vec change = vec_scale(vec_sub(disc->velocity, old_velocity), tick);
    disc->from = vec_add_scaled(disc->from, change, -share);
    disc->at = vec_add_scaled(disc->at, change, 1 - share);
}

static void sweep(DiscPair *pair, double tick) {
    Disc *a = pair->a, *b = pair->b;
    Vec start = vec_sub(b->from, a->from);
    Vec move = vec_sub(vec_sub(b->at, b->from), vec_sub(a->at, a->from));
    double approach = -vec_dot(start, move);
    double clearance = greater(vec_length2(start) - square(a->radius + b->radius), 0);
    double discriminant = square(approach) - vec_length2(move) * clearance;
    double share =
        approach > 0 && discriminant >= 0 ? clearance / (approach + sqrt(discriminant)) : 1;
    if (share >= 1)
        return;
    Vec before[] = {a->velocity, b->velocity};
    measure(pair, vec_add_scaled(start, move, share));
    solve(pair, -parting_speed(pair) * lesser(a->bounce, b->bounce), true);
    pair->normal_impulse = pair->tangent_impulse = 0;
    bend(a, before[0], share, tick);
    bend(b, before[1], share, tick);
}

// A disc that leans on no other takes all its substeps at once.
static void fly(Disc *disc, uint32_t substeps, double per_second) {
    drift(disc, 0.5 / per_second);
    for (uint32_t i = 0; i < substeps; i++) {
        kick(disc);
        drift(disc, 1 / per_second);
    }
    drift(disc, -0.5 / per_second);
}

// As in the engine, discs drift half a substep ahead, and so move by their mean velocity.
static void run_tick(Forecast *forecast, uint32_t rate) {
    uint32_t substeps = substeps_a_tick(rate);
    double per_second = rate * substeps;
    choose_resting(forecast);
    forecast->leaning.count = 0;
    list_each (disc, &forecast->discs) {
        disc->from = disc->at;
        if (disc->leans)
            list_push(&forecast->leaning, disc);
        else
            fly(disc, substeps, per_second);
        disc->leans = false;
    }
    drift_leaning(forecast, 0.5 / per_second);
    measure_resting(forecast);
    for (uint32_t i = 0; i < substeps; i++)
        run_substep(forecast, per_second);
    drift_leaning(forecast, -0.5 / per_second);
    list_each (pair, &forecast->pairs)
        if (!pair->rests)
            sweep(pair, 1.0 / rate);
}

void forecast_run(Forecast *forecast, const ForecastParams *params, MoverSpan movers, Hint *hints) {
    double substep = 1.0 / (params->rate * substeps_a_tick(params->rate)),
           seconds = (double)params->ticks / params->rate;
    list_resize(&forecast->discs, movers.count);
    for (uint32_t i = 0; i < movers.count; i++)
        forecast->discs.items[i] = disc_of(&movers.items[i], hints[i].values, substep, seconds);
    add_edges(forecast, params);
    find_pairs(forecast, movers.count);
    for (uint32_t tick = 0; tick < params->ticks; tick++)
        run_tick(forecast, params->rate);
    list_resize(&forecast->movers, movers.count);
    for (uint32_t i = 0; i < movers.count; i++) {
        const Disc *disc = &forecast->discs.items[i];
        forecast->movers.items[i] =
            (ForecastMover){vec_scale(disc->at, POSITION_UNITS),
                            vec_scale(disc->velocity, VELOCITY_UNITS), disc->was_touched};
        hints[i].values[HINT_RIM] = hint_value(disc->rim * VELOCITY_UNITS);
    }
}

void forecast_free(Forecast *forecast) {
    list_free(&forecast->discs);
    list_free(&forecast->ends);
    list_free(&forecast->starts);
    list_free(&forecast->pairs);
    list_free(&forecast->resting);
    list_free(&forecast->leaning);
    list_free(&forecast->movers);
}
