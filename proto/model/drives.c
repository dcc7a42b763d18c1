#include "proto/model/drives.h"

#include "physics/limits.h"
#include "proto/wire/bits.h"

enum { STICK_BITS = 5, KIND_BITS = 2, GAP_ORDER = 2 };

static bool is_off_centre(const ToldForce *force) {
    return force->point.x != 0 || force->point.y != 0 || force->torque != 0;
}

static bool forces_equal(const ToldForce *a, const ToldForce *b) {
    return a->kind == b->kind && a->player == b->player && a->torque == b->torque &&
           vec_equal(vec_widen(a->value), vec_widen(b->value)) &&
           vec_equal(vec_widen(a->point), vec_widen(b->point));
}

bool drives_equal(const Drive *a, const Drive *b) {
    bool equal = a->id == b->id && a->edits == b->edits && a->attracts == b->attracts &&
                 a->stick[0] == b->stick[0] && a->stick[1] == b->stick[1] && a->count == b->count;
    for (uint32_t i = 0; equal && i < a->count; i++)
        equal = forces_equal(&a->forces[i], &b->forces[i]);
    return equal;
}

void drives_release(Drives *drives) {
    list_each (drive, drives)
        free(drive->forces);
    drives->count = 0;
}

static void put_single(BitWriter *bits, float value) {
    uint32_t word;
    memcpy(&word, &value, sizeof word);
    bits_put(bits, word, 32);
}

static float get_single(BitReader *bits, double limit) {
    uint32_t word = (uint32_t)bits_get(bits, 32);
    float value;
    memcpy(&value, &word, sizeof value);
    bits->in->failed |= !(fabsf(value) <= limit);
    return bits->in->failed ? 0 : value;
}

static void put_force(BitWriter *bits, const ToldForce *force) {
    bits_put(bits, force->kind, KIND_BITS);
    bits_put_code(bits, force->player, 3);
    put_single(bits, force->value.x);
    put_single(bits, force->value.y);
    bits_put(bits, is_off_centre(force), 1);
    if (is_off_centre(force)) {
        put_single(bits, force->point.x);
        put_single(bits, force->point.y);
        put_single(bits, force->torque);
    }
}

static ToldForce get_force(BitReader *bits) {
    uint32_t kind = (uint32_t)bits_get(bits, KIND_BITS);
    bits->in->failed |= kind >= TOLD_KIND_COUNT;
    ToldForce force = {(ToldKind)(kind % TOLD_KIND_COUNT), .player = bits_get_code(bits, 3)};
    double limit = kind == TOLD_PULL ? MAX_COORDINATE : 1e6 * MAX_FORCE;
    force.value.x = get_single(bits, limit);
    force.value.y = get_single(bits, limit);
    if (bits_get(bits, 1)) {
        force.point.x = get_single(bits, MAX_RADIUS);
        force.point.y = get_single(bits, MAX_RADIUS);
        force.torque = get_single(bits, 2 * MAX_TORQUE);
    }
    return force;
}

static void put_drive(BitWriter *bits, const Drive *drive) {
    for (int axis = 0; axis < 2; axis++)
        bits_put(bits, (uint32_t)(drive->stick[axis] + STICK_UNITS), STICK_BITS);
    bool has_more = drive->edits || drive->attracts || drive->count;
    bits_put(bits, has_more, 1);
    if (!has_more)
        return;
    bits_put_code(bits, drive->edits, 2);
    bits_put(bits, drive->attracts, 1);
    bits_put_code(bits, drive->count, 0);
    for (uint32_t i = 0; i < drive->count; i++)
        put_force(bits, &drive->forces[i]);
}

static Drive get_drive(BitReader *bits, uint32_t id) {
    Drive drive = {.id = id};
    for (int axis = 0; axis < 2; axis++)
        drive.stick[axis] = (int8_t)((int)bits_get(bits, STICK_BITS) - STICK_UNITS);
    if (!bits_get(bits, 1))
        return drive;
    drive.edits = (uint8_t)bits_get_code(bits, 2);
    drive.attracts = bits_get(bits, 1);
    uint32_t count = bits_get_code(bits, 0);
    bits->in->failed |= count > MAX_TOLD_FORCES;
    if (count && !bits->in->failed)
        drive.forces = memory_zeroed(drive.count = count, sizeof *drive.forces);
    for (uint32_t i = 0; i < drive.count; i++)
        drive.forces[i] = get_force(bits);
    return drive;
}

void drives_encode(const Drives *drives, const IndexList *positions, Buffer *out) {
    if (!positions->count)
        return;
    BitWriter bits = {.out = out};
    bits_put_code(&bits, positions->count - 1, 0);
    uint32_t next = 0;
    list_each (position, positions) {
        const Drive *drive = &drives->items[*position];
        bits_put_code(&bits, drive->id - next, GAP_ORDER);
        put_drive(&bits, drive);
        next = drive->id + 1;
    }
    bits_finish(&bits);
}

// Those that are new go at the end, and are sorted in afterwards.
static void apply_code(Reader *in, Drives *drives, uint32_t sorted) {
    BitReader bits = {.in = in};
    uint64_t next = 0;
    for (uint64_t left = bits_get_code(&bits, 0) + 1ULL; left && !in->failed; left--, next++) {
        next += bits_get_code(&bits, GAP_ORDER);
        Drive drive = get_drive(&bits, (uint32_t)next),
              *old = memory_find_id(drives->items, sorted, sizeof drive, drive.id);
        in->failed |= next > INT32_MAX || drives->count > 2 * MAX_MOVERS;
        if (old) {
            free(old->forces);
            *old = drive;
        } else {
            list_push(drives, drive);
        }
    }
}

bool drives_decode(Reader *in, Drives *drives) {
    uint32_t sorted = drives->count;
    while (reader_left(in) && !in->failed)
        apply_code(in, drives, sorted);
    if (drives->count > sorted)
        list_sort(drives, compare_indices);
    return !in->failed;
}
