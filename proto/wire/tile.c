#include "proto/wire/tile.h"

#include "proto/wire/limits.h"

enum {
    ORDER_BITS = 4,
    ORDER_GAP = 3,       // between the movers that are removed
    ORDER_POSITION = 13, // of those that are added
    ORDER_VELOCITY = 7,
    RECENT_LOOKS = 16,
    SLOWING_BITS = 8,
    SLOWING_SAMPLES = 31,
    POSITION_BIAS = 8, // added to a tile's position order, which may be negative
};

// How a mover differs from the guess that it slowed as most of its tile did. The values are
// zigzagged.
typedef struct Correction {
    uint32_t run; // the movers before it for which the guess was right
    uint32_t vx, vy, x, y;
} Correction;

typedef struct {
    uint32_t run, velocity;
    uint32_t position; // relative to the length of the velocity's correction
} CodeOrders;

// What the guess is made from.
typedef struct {
    uint32_t travel;
    uint32_t slowing; // the share of its velocity that a mover loses, in 256ths
} Extrapolation;

// What an added mover is coded against.
typedef struct {
    StreamMover last;
    Look *looks[RECENT_LOOKS]; // a ring
    uint32_t look_count;
} AddedContext;

Look *look_create(const void *text, size_t length) {
    Look *look = memory_zeroed(1, sizeof *look + length + 1);
    look->references = 1;
    look->length = (uint32_t)length;
    if (text)
        memcpy(look->text, text, length);
    return look;
}

void look_release(Look *look) {
    if (look && --look->references == 0) {
        if (look->parsed)
            (look->release_parsed ? look->release_parsed : free)(look->parsed);
        free(look);
    }
}

void stream_movers_release(StreamMovers *movers) {
    list_each (mover, movers)
        look_release(mover->look);
    movers->count = 0;
}

uint32_t tile_travel(uint64_t ticks, uint32_t rate) {
    double travel = (double)ticks * 65536 * POSITION_UNITS / (2.0 * VELOCITY_UNITS * rate);
    return (uint32_t)lesser(round(travel), MAX_TRAVEL);
}

// Sums wrap, so that no input is undefined behaviour.
static int32_t wrapping_add(int32_t a, int32_t b) {
    return (int32_t)((uint32_t)a + (uint32_t)b);
}

static int32_t predict(int32_t position, int32_t old_velocity, int32_t new_velocity,
                       uint32_t travel) {
    return wrapping_add(position,
                        (int32_t)((((int64_t)old_velocity + new_velocity) * travel + 32768) >> 16));
}

static int32_t slowed(int32_t velocity, Extrapolation guess) {
    return (int32_t)(velocity - (((int64_t)velocity * guess.slowing + 128) >> SLOWING_BITS));
}

// An impact moves a mover off its guessed path in proportion to the change of its velocity.
static uint32_t position_order(CodeOrders orders, uint32_t velocity_correction) {
    int32_t order = (int32_t)(bit_length(velocity_correction) + orders.position) - POSITION_BIAS;
    return order < 0 ? 0 : order > 31 ? 31 : (uint32_t)order;
}

static uint32_t float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

// Encoding

// Rounding alone leaves a value a unit off. That is most corrections, so they have short codes.
static bool is_nudge(const Correction *correction) {
    return correction->vx < 3 && correction->vy < 3 && correction->x < 3 && correction->y < 3;
}

// The median of a sample, so that those which collided do not count.
static uint32_t choose_slowing(MoverSpan before, MoverSpan after) {
    uint32_t samples[SLOWING_SAMPLES], count = 0, next = 0;
    for (uint32_t i = 0; i < before.count; i += before.count / SLOWING_SAMPLES + 1) {
        const StreamMover *old = &before.items[i];
        while (next < after.count && after.items[next].id < old->id)
            next++;
        const StreamMover *now =
            next < after.count && after.items[next].id == old->id ? &after.items[next] : NULL;
        Vec velocity = stream_velocity(old);
        if (!now || vec_length2(velocity) < 0.25)
            continue;
        double kept = vec_dot(stream_velocity(now), velocity) / vec_length2(velocity);
        samples[count++] = (uint32_t)clamp((1 - kept) * 256 + 0.5, 0, 255);
    }
    qsort(samples, count, sizeof *samples, compare_indices);
    return count ? samples[(count - 1) / 2] : 0;
}

// How many values have each bit length.
typedef uint32_t Lengths[33];

static uint32_t best_order(const Lengths lengths) {
    uint32_t best = 0, top = 32;
    while (top && !lengths[top])
        top--;
    uint64_t least = UINT64_MAX;
    for (uint32_t order = 0; order <= top && order < 1 << ORDER_BITS; order++) {
        // The cost of each order, in quarters of a bit. Adding 2^order makes some of the values one
        // bit longer.
        uint64_t cost = 0;
        for (uint32_t length = 0; length <= top; length++) {
            uint32_t over = length > order ? length - order : 0;
            cost += (uint64_t)lengths[length] *
                    (4 * (order + 1) + (over ? 8 * (over - 1) + (over < 5 ? 16U >> over : 0) : 0));
        }
        if (cost < least) {
            least = cost;
            best = order;
        }
    }
    return best;
}

static CodeOrders choose_orders(const TileEncoder *encoder) {
    Lengths runs = {0}, velocities = {0};
    int32_t excess = 0, values = 0;
    list_each (correction, &encoder->corrections) {
        runs[bit_length(correction->run)]++;
        if (is_nudge(correction))
            continue;
        uint32_t vx = bit_length(correction->vx), vy = bit_length(correction->vy);
        velocities[vx]++;
        velocities[vy]++;
        excess += (int32_t)(bit_length(correction->x) + bit_length(correction->y) - vx - vy);
        values += 2;
    }
    double position = (double)excess / greater(values, 1) + POSITION_BIAS;
    return (CodeOrders){best_order(runs), best_order(velocities), (uint32_t)clamp(position, 0, 15)};
}

// A mover that changed in anything but its motion is removed and added again. Returns whether there
// is anything to tell.
static bool compare(TileEncoder *encoder, MoverSpan before, MoverSpan after, Extrapolation guess) {
    encoder->removed.count = encoder->added.count = encoder->corrections.count = 0;
    list_reserve(&encoder->corrections, after.count + 1);
    uint32_t i = 0, run = 0;
    bool moved = false;
    for (uint32_t j = 0; j < after.count; j++) {
        const StreamMover *now = &after.items[j];
        for (; i < before.count && before.items[i].id < now->id; i++)
            list_push(&encoder->removed, i);
        const StreamMover *old = i < before.count ? &before.items[i] : NULL;
        if (!old || old->id != now->id || old->look != now->look || old->radius != now->radius ||
            old->teleports != now->teleports) {
            list_push(&encoder->added, j);
            continue;
        }
        i++;
        Correction correction = {run, zigzag(now->vx - slowed(old->vx, guess)),
                                 zigzag(now->vy - slowed(old->vy, guess)),
                                 zigzag(now->x - predict(old->x, old->vx, now->vx, guess.travel)),
                                 zigzag(now->y - predict(old->y, old->vy, now->vy, guess.travel))};
        bool wrong = correction.vx | correction.vy | correction.x | correction.y;
        encoder->corrections.items[encoder->corrections.count] = correction;
        encoder->corrections.count += wrong;
        run = wrong ? 0 : run + 1;
        moved |=
            (now->x != old->x) | (now->y != old->y) | (now->vx != old->vx) | (now->vy != old->vy);
    }
    for (; i < before.count; i++)
        list_push(&encoder->removed, i);
    return moved || encoder->removed.count || encoder->added.count;
}

void tile_put_removed(BitWriter *bits, const TileEncoder *encoder) {
    bits_put_code(bits, encoder->removed.count, 0);
    uint32_t next = 0;
    list_each (position, &encoder->removed) {
        bits_put_code(bits, *position - next, ORDER_GAP);
        next = *position + 1;
    }
}

// One of the eight neighbours, in three bits.
static uint32_t nudge_code(uint32_t x, uint32_t y) {
    return 3 * x + y - 1;
}

static void put_correction(BitWriter *bits, const Correction *correction, CodeOrders orders) {
    bits_put_code(bits, correction->run, orders.run);
    if (!is_nudge(correction)) {
        bits_put(bits, 3, 2);
        bits_put_code(bits, correction->vx, orders.velocity);
        bits_put_code(bits, correction->vy, orders.velocity);
        bits_put_code(bits, correction->x, position_order(orders, correction->vx));
        bits_put_code(bits, correction->y, position_order(orders, correction->vy));
        return;
    }
    bool moved = correction->x | correction->y;
    if (correction->vx | correction->vy)
        bits_put(bits, 2 << 3 | nudge_code(correction->vx, correction->vy), 5);
    bits_put(bits, moved ? nudge_code(correction->x, correction->y) : 1, moved ? 4 : 1);
}

static void put_corrections(BitWriter *bits, const TileEncoder *encoder, Extrapolation guess) {
    bits_put_code(bits, guess.slowing, 0);
    bits_put_code(bits, encoder->corrections.count, 0);
    if (!encoder->corrections.count)
        return;
    CodeOrders orders = choose_orders(encoder);
    bits_put(bits, (orders.run << ORDER_BITS | orders.velocity) << ORDER_BITS | orders.position,
             3 * ORDER_BITS);
    list_each (correction, &encoder->corrections)
        put_correction(bits, correction, orders);
}

static void put_look(BitWriter *bits, AddedContext *recent, Look *look) {
    for (uint32_t age = 1; age <= RECENT_LOOKS && age <= recent->look_count; age++) {
        const Look *known = recent->looks[(recent->look_count - age) % RECENT_LOOKS];
        if (known == look || look_has_text(known, look->text, look->length)) {
            bits_put_code(bits, age, 1);
            return;
        }
    }
    recent->looks[recent->look_count++ % RECENT_LOOKS] = look;
    bits_put_code(bits, 0, 1);
    bits_put_code(bits, look->length, 2);
    for (uint32_t i = 0; i < look->length; i++)
        bits_put(bits, (uint8_t)look->text[i], 8);
}

void tile_put_added(BitWriter *bits, const TileEncoder *encoder, MoverSpan after) {
    const IndexList *added = &encoder->added;
    bits_put_code(bits, added->count, 0);
    if (!added->count)
        return;
    uint32_t id_order =
        bit_length(after.items[added->items[added->count - 1]].id / added->count / 2) % 32;
    bits_put(bits, id_order, 5);
    AddedContext recent = {0};
    list_each (position, added) {
        const StreamMover *mover = &after.items[*position];
        bits_put_code(bits, mover->id - recent.last.id - 1, id_order);
        bits_put_code(bits, zigzag(mover->x - recent.last.x), ORDER_POSITION);
        bits_put_code(bits, zigzag(mover->y - recent.last.y), ORDER_POSITION);
        bits_put_code(bits, zigzag(mover->vx), ORDER_VELOCITY);
        bits_put_code(bits, zigzag(mover->vy), ORDER_VELOCITY);
        bits_put_code(bits, mover->teleports, 0);
        bits_put(bits, mover->radius != recent.last.radius, 1);
        if (mover->radius != recent.last.radius)
            bits_put(bits, float_bits(mover->radius), 32);
        put_look(bits, &recent, mover->look);
        recent.last = *mover;
    }
}

bool tile_encode(TileEncoder *encoder, MoverSpan before, MoverSpan after, uint32_t travel,
                 Buffer *out) {
    Extrapolation guess = {travel, choose_slowing(before, after)};
    if (!compare(encoder, before, after, guess))
        return false;
    BitWriter bits = {.out = out};
    tile_put_removed(&bits, encoder);
    put_corrections(&bits, encoder, guess);
    tile_put_added(&bits, encoder, after);
    bits_finish(&bits);
    return true;
}

void tile_encoder_free(TileEncoder *encoder) {
    list_free(&encoder->removed);
    list_free(&encoder->added);
    list_free(&encoder->corrections);
}

// Decoding

void tile_get_removed(BitReader *bits, StreamMovers *movers) {
    uint32_t kept = 0, next = 0;
    for (uint32_t left = bits_get_code(bits, 0); left && !bits->in->failed; left--) {
        uint32_t gap = bits_get_code(bits, ORDER_GAP);
        if (gap >= movers->count - next) {
            bits->in->failed = true;
            break;
        }
        while (gap--)
            movers->items[kept++] = movers->items[next++];
        look_release(movers->items[next++].look);
    }
    while (next < movers->count)
        movers->items[kept++] = movers->items[next++];
    movers->count = kept;
}

static void advance(StreamMover *mover, Correction correction, Extrapolation guess) {
    int32_t vx = wrapping_add(slowed(mover->vx, guess), unzigzag(correction.vx)),
            vy = wrapping_add(slowed(mover->vy, guess), unzigzag(correction.vy));
    mover->x = wrapping_add(predict(mover->x, mover->vx, vx, guess.travel), unzigzag(correction.x));
    mover->y = wrapping_add(predict(mover->y, mover->vy, vy, guess.travel), unzigzag(correction.y));
    mover->vx = vx;
    mover->vy = vy;
}

static void get_nudge(BitReader *bits, uint32_t *x, uint32_t *y) {
    uint32_t nudge = (uint32_t)bits_get(bits, 3) + 1;
    *x = nudge / 3;
    *y = nudge % 3;
}

static Correction get_correction(BitReader *bits, CodeOrders orders) {
    Correction correction = {.run = bits_get_code(bits, orders.run)};
    if (!bits_get(bits, 1)) {
        get_nudge(bits, &correction.x, &correction.y);
    } else if (!bits_get(bits, 1)) {
        get_nudge(bits, &correction.vx, &correction.vy);
        if (!bits_get(bits, 1))
            get_nudge(bits, &correction.x, &correction.y);
    } else {
        correction.vx = bits_get_code(bits, orders.velocity);
        correction.vy = bits_get_code(bits, orders.velocity);
        correction.x = bits_get_code(bits, position_order(orders, correction.vx));
        correction.y = bits_get_code(bits, position_order(orders, correction.vy));
    }
    return correction;
}

static void get_corrections(BitReader *bits, uint32_t travel, StreamMovers *movers) {
    Extrapolation guess = {travel, bits_get_code(bits, 0)};
    bits->in->failed |= guess.slowing >> SLOWING_BITS;
    uint32_t left = bits_get_code(bits, 0), next = 0;
    CodeOrders orders = {0};
    if (left) {
        orders.run = (uint32_t)bits_get(bits, ORDER_BITS);
        orders.velocity = (uint32_t)bits_get(bits, ORDER_BITS);
        orders.position = (uint32_t)bits_get(bits, ORDER_BITS);
    }
    for (; left && !bits->in->failed; left--) {
        Correction correction = get_correction(bits, orders);
        if (correction.run >= movers->count - next) {
            bits->in->failed = true;
            return;
        }
        for (uint32_t i = 0; i < correction.run; i++)
            advance(&movers->items[next++], (Correction){0}, guess);
        advance(&movers->items[next++], correction, guess);
    }
    while (next < movers->count)
        advance(&movers->items[next++], (Correction){0}, guess);
}

// Returns a new reference, or NULL.
static Look *get_look(BitReader *bits, AddedContext *recent) {
    uint32_t age = bits_get_code(bits, 1);
    if (age)
        return age <= RECENT_LOOKS && age <= recent->look_count
                   ? look_retain(recent->looks[(recent->look_count - age) % RECENT_LOOKS])
                   : NULL;
    uint32_t length = bits_get_code(bits, 2);
    if (length > MAX_LOOK_BYTES)
        return NULL;
    Look *look = recent->looks[recent->look_count++ % RECENT_LOOKS] = look_create(NULL, length);
    for (uint32_t i = 0; i < length; i++)
        look->text[i] = (char)bits_get(bits, 8);
    return look;
}

static bool get_mover(BitReader *bits, uint32_t id_order, AddedContext *recent) {
    StreamMover *mover = &recent->last;
    uint32_t gap = bits_get_code(bits, id_order);
    if (gap >= UINT32_MAX - mover->id)
        return false;
    mover->id += gap + 1;
    mover->x = wrapping_add(mover->x, unzigzag(bits_get_code(bits, ORDER_POSITION)));
    mover->y = wrapping_add(mover->y, unzigzag(bits_get_code(bits, ORDER_POSITION)));
    mover->vx = unzigzag(bits_get_code(bits, ORDER_VELOCITY));
    mover->vy = unzigzag(bits_get_code(bits, ORDER_VELOCITY));
    mover->teleports = bits_get_code(bits, 0);
    if (bits_get(bits, 1)) {
        uint32_t radius = (uint32_t)bits_get(bits, 32);
        memcpy(&mover->radius, &radius, sizeof radius);
    }
    mover->look =
        mover->radius > 0 && mover->radius <= WIRE_MAX_RADIUS ? get_look(bits, recent) : NULL;
    return mover->look;
}

void tile_get_added(BitReader *bits, StreamMovers *movers, StreamMovers *merged) {
    uint32_t left = bits_get_code(bits, 0), next = 0;
    bits->in->failed |= left > WIRE_MAX_MOVERS - movers->count;
    if (!left || bits->in->failed)
        return;
    uint32_t id_order = (uint32_t)bits_get(bits, 5);
    AddedContext recent = {0};
    merged->count = 0;
    for (; left && !bits->in->failed && get_mover(bits, id_order, &recent); left--) {
        while (next < movers->count && movers->items[next].id < recent.last.id)
            list_push(merged, movers->items[next++]);
        list_push(merged, recent.last);
    }
    bits->in->failed |= left > 0;
    while (next < movers->count)
        list_push(merged, movers->items[next++]);
    list_resize(movers, merged->count);
    if (merged->count)
        memcpy(movers->items, merged->items, merged->count * sizeof(StreamMover));
    merged->count = 0;
}

bool tile_decode(Reader *in, uint32_t travel, StreamMovers *movers, StreamMovers *scratch) {
    BitReader bits = {.in = in};
    tile_get_removed(&bits, movers);
    get_corrections(&bits, travel, movers);
    tile_get_added(&bits, movers, scratch);
    return !in->failed;
}
