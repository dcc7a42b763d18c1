#include "proto/wire/turns.h"

#include "proto/wire/limits.h"

enum {
    ORDER_BITS = 4,
    ORDER_GAP = 3,
    ORDER_OMEGA = 6,
    ORDER_LENGTH = 6,
    RECENT_SHAPES = 16,
    MAX_OMEGA = 1 << 25,
};

// The shapes that this code has spelt out, in a ring.
typedef struct {
    Turn turns[RECENT_SHAPES];
    uint32_t count;
} RecentShapes;

static Turn *recent_at(RecentShapes *recent, uint32_t age) {
    return &recent->turns[(recent->count - age) % RECENT_SHAPES];
}

static void turn_release(const Turn *turn) {
    if (turn->shape)
        look_release(turn->shape);
}

void turns_release(Turns *turns) {
    list_each (turn, turns)
        turn_release(turn);
    turns->count = 0;
}

static bool has_same_shape(const Turn *a, const Turn *b) {
    return a->shape == b->shape && a->shape_radius == b->shape_radius;
}

bool turns_equal(TurnSpan a, TurnSpan b) {
    bool equal = a.count == b.count;
    for (uint32_t i = 0; equal && i < a.count; i++)
        equal = a.items[i].id == b.items[i].id && a.items[i].angle == b.items[i].angle &&
                a.items[i].omega == b.items[i].omega && has_same_shape(&a.items[i], &b.items[i]);
    return equal;
}

// The angle that the mean of the two speeds leads to. It is not yet taken modulo a turn.
static uint32_t guess_angle(const Turn *before, int32_t omega, uint32_t travel) {
    int64_t product = ((int64_t)before->omega + omega) * travel + 32768;
    return (uint32_t)before->angle + (uint32_t)((uint64_t)product >> 16);
}

// Encoding

// The turn in `span` that this one carries on from or to, or NULL. `cursor` follows the ids.
static const Turn *counterpart(TurnSpan span, uint32_t *cursor, const Turn *turn) {
    while (*cursor < span.count && span.items[*cursor].id < turn->id)
        ++*cursor;
    const Turn *other = *cursor < span.count ? &span.items[*cursor] : NULL;
    return other && other->id == turn->id && has_same_shape(other, turn) ? other : NULL;
}

static uint32_t count_unmatched(TurnSpan own, TurnSpan other) {
    uint32_t count = 0;
    for (uint32_t i = 0, cursor = 0; i < own.count; i++)
        count += !counterpart(other, &cursor, &own.items[i]);
    return count;
}

static void put_removals(BitWriter *bits, TurnSpan before, TurnSpan after) {
    bits_put_code(bits, count_unmatched(before, after), 0);
    for (uint32_t i = 0, cursor = 0, kept = 0; i < before.count; i++) {
        if (counterpart(after, &cursor, &before.items[i])) {
            kept++;
        } else {
            bits_put_code(bits, kept, ORDER_GAP);
            kept = 0;
        }
    }
}

// The zigzagged errors of the guess, in omega and in the angle.
static void find_errors(const Turn *before, const Turn *after, uint32_t travel,
                        uint32_t errors[2]) {
    uint32_t ahead =
        (uint32_t)after->angle - guess_angle(before, after->omega, travel) + ANGLE_UNITS / 2;
    errors[0] = zigzag(after->omega - before->omega);
    errors[1] = zigzag((int32_t)(ahead % ANGLE_UNITS) - ANGLE_UNITS / 2);
}

// The first pass only finds the mean lengths of the errors, which are the orders of their codes.
static void put_motion(BitWriter *bits, TurnSpan before, TurnSpan after, uint32_t travel) {
    uint32_t lengths[2] = {0}, orders[2] = {0}, wrong = 0, errors[2];
    for (int pass = 0; pass < 2; pass++) {
        for (int k = 0; pass && k < 2; k++) {
            orders[k] = wrong ? lengths[k] / wrong : 0;
            orders[k] = orders[k] < 1 << ORDER_BITS ? orders[k] : (1 << ORDER_BITS) - 1;
            bits_put(bits, orders[k], ORDER_BITS);
        }
        for (uint32_t i = 0, cursor = 0; i < after.count; i++) {
            const Turn *old = counterpart(before, &cursor, &after.items[i]);
            if (!old)
                continue;
            find_errors(old, &after.items[i], travel, errors);
            bool is_wrong = errors[0] || errors[1];
            wrong += is_wrong;
            if (pass)
                bits_put(bits, is_wrong, 1);
            for (int k = 0; k < 2 && is_wrong; k++) {
                lengths[k] += bit_length(errors[k]);
                if (pass)
                    bits_put_code(bits, errors[k], orders[k]);
            }
        }
    }
}

// 0 is no shape, 1 a new one, and more is one more than the age of a recent one.
static void put_shape(BitWriter *bits, const Turn *turn, RecentShapes *recent) {
    uint32_t age = turn->shape ? RECENT_SHAPES : 0, radius;
    while (age && !has_same_shape(recent_at(recent, age), turn))
        age--;
    bits_put_code(bits, turn->shape ? age + 1 : 0, 1);
    if (!turn->shape || age)
        return;
    memcpy(&radius, &turn->shape_radius, sizeof radius);
    bits_put(bits, radius, 32);
    bits_put_code(bits, turn->shape->length, ORDER_LENGTH);
    for (uint32_t i = 0; i < turn->shape->length; i++)
        bits_put(bits, (uint8_t)turn->shape->text[i], 8);
    *recent_at(recent, 0) = *turn;
    recent->count++;
}

static void put_additions(BitWriter *bits, TurnSpan before, TurnSpan after) {
    RecentShapes recent = {0};
    bits_put_code(bits, count_unmatched(after, before), 0);
    for (uint32_t i = 0, cursor = 0, last = 0; i < after.count; i++) {
        const Turn *turn = &after.items[i];
        if (counterpart(before, &cursor, turn))
            continue;
        bits_put_code(bits, turn->id - last - 1, ORDER_GAP);
        bits_put(bits, (uint32_t)turn->angle, ANGLE_BITS);
        bits_put_code(bits, zigzag(turn->omega), ORDER_OMEGA);
        put_shape(bits, turn, &recent);
        last = turn->id;
    }
}

void turns_encode(TurnSpan before, TurnSpan after, uint32_t travel, Buffer *out) {
    if (turns_equal(before, after))
        return;
    BitWriter bits = {.out = out};
    put_removals(&bits, before, after);
    put_motion(&bits, before, after, travel);
    put_additions(&bits, before, after);
    bits_finish(&bits);
}

// Decoding

static void get_removals(BitReader *bits, Turns *turns) {
    uint32_t kept = 0, next = 0;
    for (uint32_t count = bits_get_code(bits, 0); count && !bits->in->failed; count--) {
        uint32_t gap = bits_get_code(bits, ORDER_GAP);
        bits->in->failed |= gap >= turns->count - next;
        if (bits->in->failed)
            break;
        for (; gap; gap--)
            turns->items[kept++] = turns->items[next++];
        turn_release(&turns->items[next++]);
    }
    while (next < turns->count)
        turns->items[kept++] = turns->items[next++];
    turns->count = kept;
}

static int32_t checked_omega(BitReader *bits, int64_t omega) {
    bits->in->failed |= omega < -MAX_OMEGA || omega > MAX_OMEGA;
    return bits->in->failed ? 0 : (int32_t)omega;
}

static void get_motion(BitReader *bits, uint32_t travel, Turns *turns) {
    uint32_t omega_order = (uint32_t)bits_get(bits, ORDER_BITS),
             angle_order = (uint32_t)bits_get(bits, ORDER_BITS);
    list_each (turn, turns) {
        bool is_wrong = bits_get(bits, 1);
        int32_t omega = checked_omega(
                    bits, (int64_t)turn->omega +
                              (is_wrong ? unzigzag(bits_get_code(bits, omega_order)) : 0)),
                error = is_wrong ? unzigzag(bits_get_code(bits, angle_order)) : 0;
        turn->angle = (int32_t)((guess_angle(turn, omega, travel) + (uint32_t)error) % ANGLE_UNITS);
        turn->omega = omega;
    }
}

static void get_shape(BitReader *bits, Turn *turn, RecentShapes *recent) {
    uint32_t code = bits_get_code(bits, 1);
    bits->in->failed |= code > RECENT_SHAPES + 1 || code > recent->count + 1;
    if (!code || bits->in->failed)
        return;
    if (code > 1) {
        turn->shape = look_retain(recent_at(recent, code - 1)->shape);
        turn->shape_radius = recent_at(recent, code - 1)->shape_radius;
        return;
    }
    uint32_t radius = (uint32_t)bits_get(bits, 32), length = bits_get_code(bits, ORDER_LENGTH);
    memcpy(&turn->shape_radius, &radius, sizeof radius);
    bits->in->failed |= !(turn->shape_radius >= 1e-3F && turn->shape_radius <= WIRE_MAX_RADIUS) ||
                        length > MAX_SHAPE_BYTES || length > reader_left(bits->in);
    if (bits->in->failed)
        return;
    turn->shape = look_create(NULL, length);
    for (uint32_t i = 0; i < length; i++)
        turn->shape->text[i] = (char)bits_get(bits, 8);
    *recent_at(recent, 0) = *turn;
    recent->count++;
}

static void get_additions(BitReader *bits, Turns *turns, Turns *merged) {
    RecentShapes recent = {0};
    uint32_t count = bits_get_code(bits, 0), next = 0;
    bits->in->failed |= count > WIRE_MAX_MOVERS - turns->count;
    merged->count = 0;
    for (uint64_t id = 0; count && !bits->in->failed; count--) {
        id += 1ULL + bits_get_code(bits, ORDER_GAP);
        Turn turn = {.id = (uint32_t)id, .angle = (int32_t)bits_get(bits, ANGLE_BITS)};
        turn.omega = checked_omega(bits, unzigzag(bits_get_code(bits, ORDER_OMEGA)));
        get_shape(bits, &turn, &recent);
        while (next < turns->count && turns->items[next].id < id)
            list_push(merged, turns->items[next++]);
        bits->in->failed |= id > UINT32_MAX || (next < turns->count && turns->items[next].id == id);
        list_push(merged, turn);
    }
    while (next < turns->count)
        list_push(merged, turns->items[next++]);
    Turns spare = {turns->items, 0, turns->capacity};
    *turns = *merged;
    *merged = spare;
}

bool turns_decode(Reader *in, uint32_t travel, Turns *turns, Turns *scratch) {
    BitReader bits = {.in = in};
    get_removals(&bits, turns);
    get_motion(&bits, travel, turns);
    get_additions(&bits, turns, scratch);
    return !in->failed;
}
