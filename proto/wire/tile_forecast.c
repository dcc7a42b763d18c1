#include "proto/wire/tile_forecast.h"

#include "proto/wire/range_coder.h"

enum { CHECK_BITS = 16, GRADES = 5 };

// Forecasts are clamped to this. It is far beyond any true value, but near enough for the error to
// fit a coded number.
#define MAX_GUESS 0x1p26

// For ids in rising order, with `*next` 0 at first.
static const Hint *held_hint(const Hints *held, uint32_t id, uint32_t *next) {
    static const Hint none = {0};
    while (*next < held->count && held->items[*next].id < id)
        ++*next;
    return *next < held->count && held->items[*next].id == id ? &held->items[*next] : &none;
}

// Whether a position is in a list of rising ones. Each is asked in turn, with `*next` 0 at first.
static bool is_listed(const IndexList *list, uint32_t position, uint32_t *next) {
    bool is_next = *next < list->count && list->items[*next] == position;
    *next += is_next;
    return is_next;
}

// Makes `held` one hint for each of the movers. A writer has what they are to be in `wanted`.
static bool code_hints(RangeCoder *coder, Forecaster *forecaster, MoverSpan movers, Hints *held) {
    Odds differs = {0}, changes[HINT_COUNT] = {0};
    NumberOdds sizes[HINT_COUNT] = {0};
    Hints next = forecaster->spare;
    list_resize(&next, movers.count);
    Hint hint = {0};
    bool valid = true;
    for (uint32_t i = 0, place = 0; i < movers.count; i++) {
        // A mover that has no hint yet is coded against the one before it, which is most likely
        // similar.
        const Hint *own = held_hint(held, movers.items[i].id, &place);
        hint = own->values[HINT_BUILD] == BUILD_UNKNOWN ? hint : *own;
        hint.id = movers.items[i].id;
        const int16_t *wanted = coder->out ? forecaster->wanted.items[i].values : hint.values;
        bool is_new = range_bit(coder, &differs, memcmp(wanted, hint.values, sizeof hint.values));
        for (int k = 0; is_new && k < HINT_COUNT; k++) {
            int32_t value = hint.values[k] +
                            range_number(coder, &changes[k], &sizes[k], wanted[k] - hint.values[k]);
            valid &= hint_allows(k, value);
            hint.values[k] = (int16_t)value;
        }
        next.items[i] = hint;
    }
    forecaster->spare = *held;
    *held = next;
    return valid;
}

// A mover's grade says how wrong its forecast is likely to be: 0 in free flight, 1 after a contact,
// and more once one of its numbers has missed by much.
typedef struct {
    Odds misses[GRADES][2]; // by whether the guess is near to rounding the other way
    NumberOdds sizes[GRADES];
} ResidualOdds;

static int32_t code_value(RangeCoder *coder, ResidualOdds *odds, int *grade, double guess,
                          int32_t value) {
    guess = clamp(guess, -MAX_GUESS, MAX_GUESS);
    int32_t nearest = (int32_t)floor(guess + 0.5), towards = guess < nearest ? -1 : 1;
    int32_t miss = range_number(coder, &odds->misses[*grade][fabs(guess - nearest) >= 0.25],
                                &odds->sizes[*grade], (value - nearest) * towards);
    int earned = abs(miss) >= 12 ? 4 : abs(miss) >= 4 ? 3 : abs(miss) >= 2 ? 2 : 0;
    *grade = earned > *grade ? earned : *grade;
    return nearest + miss * towards;
}

// Moves the movers on. A writer has where they are to end up in `now`.
static bool code_motion(RangeCoder *coder, Forecaster *forecaster, const ForecastParams *params,
                        StreamMovers *movers, Hints *held) {
    forecast_run(&forecaster->forecast, params, span_of(movers), held->items);
    ResidualOdds velocities = {0}, positions = {0};
    // An impact that the forecast missed happened, on average, halfway through the span.
    double lever = params->ticks * (0.5 * POSITION_UNITS / VELOCITY_UNITS) / params->rate;
    uint32_t check = 0;
    for (uint32_t i = 0; i < movers->count; i++) {
        StreamMover *mover = &movers->items[i];
        const StreamMover *now = coder->out ? &forecaster->now.items[i] : &(StreamMover){0};
        const ForecastMover *guess = &forecaster->forecast.movers.items[i];
        int grade = guess->was_touched;
        mover->vx = code_value(coder, &velocities, &grade, guess->velocity.x, now->vx);
        mover->vy = code_value(coder, &velocities, &grade, guess->velocity.y, now->vy);
        Vec blow = vec_sub((Vec){mover->vx, mover->vy}, guess->velocity);
        mover->x = code_value(coder, &positions, &grade, guess->at.x + blow.x * lever, now->x);
        mover->y = code_value(coder, &positions, &grade, guess->at.y + blow.y * lever, now->y);
        const int32_t values[] = {mover->vx, mover->vy, mover->x, mover->y};
        for (size_t k = 0; k < COUNT_OF(values); k++)
            check = (check * 31 + (uint32_t)values[k]) % (1U << CHECK_BITS);
    }
    // A decoder whose arithmetic differs finds out at once, rather than drift.
    return range_even_bits(coder, CHECK_BITS, check) == check;
}

// Lists the movers that stay, as they were and as they are, and the hints that they should have.
static void gather_stayers(Forecaster *forecaster, const TileChange *change, const Hints *held) {
    forecaster->old.count = forecaster->now.count = forecaster->wanted.count = 0;
    for (uint32_t i = 0, next = 0; i < change->before.count; i++)
        if (!is_listed(&change->encoder->removed, i, &next))
            list_push(&forecaster->old, change->before.items[i]);
    for (uint32_t i = 0, next = 0, place = 0; forecaster->now.count < forecaster->old.count; i++) {
        if (is_listed(&change->encoder->added, i, &next))
            continue;
        Hint hint = change->hints[i];
        hint.values[HINT_RIM] = held_hint(held, hint.id, &place)->values[HINT_RIM];
        list_push(&forecaster->now, change->after.items[i]);
        list_push(&forecaster->wanted, hint);
    }
}

// A keyframe gives a newcomer the hints that the other decoders have built up.
static void put_held_hints(RangeCoder *coder, Forecaster *forecaster, MoverSpan movers,
                           const Hints *held) {
    for (uint32_t i = 0, place = 0; i < movers.count; i++)
        list_push(&forecaster->wanted, *held_hint(held, movers.items[i].id, &place));
    Hints newcomers = {0};
    code_hints(coder, forecaster, movers, &newcomers);
    list_free(&newcomers);
}

uint32_t tile_encode_forecast(Forecaster *forecaster, const TileChange *change,
                              const ForecastParams *params, Hints *held, Buffer *out) {
    RangeCoder coder = range_writer(&forecaster->code);
    gather_stayers(forecaster, change, held);
    if (forecaster->old.count)
        code_hints(&coder, forecaster, span_of(&forecaster->old), held);
    else
        put_held_hints(&coder, forecaster, change->after, held);
    uint32_t hint_bytes = forecaster->code.count;
    if (forecaster->old.count)
        code_motion(&coder, forecaster, params, &forecaster->old, held);
    range_finish(&coder);
    buffer_add_sized(out, forecaster->code.items, forecaster->code.count);
    BitWriter bits = {.out = out};
    tile_put_removed(&bits, change->encoder);
    tile_put_added(&bits, change->encoder, change->after);
    bits_finish(&bits);
    return hint_bytes;
}

bool tile_decode_forecast(Forecaster *forecaster, Reader *in, const ForecastParams *params,
                          StreamMovers *movers, Hints *held) {
    RangeCoder coder = range_reader(read_sized(in));
    BitReader bits = {.in = in};
    tile_get_removed(&bits, movers);
    if (!movers->count) {
        held->count = 0;
        tile_get_added(&bits, movers, &forecaster->old);
        return !in->failed && code_hints(&coder, forecaster, span_of(movers), held);
    }
    if (movers->count > forecaster->movers_left || !forecast_params_is_valid(params))
        return false;
    forecaster->movers_left -= movers->count;
    if (!code_hints(&coder, forecaster, span_of(movers), held) ||
        !code_motion(&coder, forecaster, params, movers, held))
        return false;
    tile_get_added(&bits, movers, &forecaster->old);
    return !in->failed;
}

void forecaster_free(Forecaster *forecaster) {
    forecast_free(&forecaster->forecast);
    list_free(&forecaster->spare);
    list_free(&forecaster->old);
    list_free(&forecaster->now);
    list_free(&forecaster->wanted);
    list_free(&forecaster->code);
}
