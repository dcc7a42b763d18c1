#include "proto/wire/messages.h"

#include "proto/wire/input_extras.h"
#include "proto/wire/tile.h"

bool input_holds(const Input *input, const HeldInput *like) {
    for (uint32_t i = 0; i < input->count; i++)
        if (input->holds[i].kind == like->kind && input->holds[i].mover == like->mover)
            return true;
    return false;
}

static bool is_off_centre(const HeldInput *hold) {
    return !vec_is_zero(hold->point) || hold->torque != 0;
}

// Points and torques come after all the forces, where a daemon that does not know them stops
// reading.
static void write_points(const Input *input, bool more_follows, Buffer *out) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < input->count; i++)
        count += is_off_centre(&input->holds[i]);
    if (count || more_follows)
        buffer_add_varint(out, count);
    for (uint32_t i = 0; i < input->count; i++) {
        if (!is_off_centre(&input->holds[i]))
            continue;
        buffer_add_varint(out, i);
        buffer_add_double(out, input->holds[i].point.x);
        buffer_add_double(out, input->holds[i].point.y);
        buffer_add_double(out, input->holds[i].torque);
    }
}

// A list that is malformed ends there, since a client of the first release may send any bytes here.
static bool read_points(Reader *in, Input *input) {
    for (uint32_t count = read_varint32(in); count; count--) {
        uint32_t index = read_varint32(in);
        Vec point = {read_double(in), 0};
        point.y = read_double(in);
        double torque = read_double(in);
        if (in->failed || index >= input->count ||
            !box_contains(box_around((Vec){0, 0}, WIRE_MAX_RADIUS), point) ||
            !(fabs(torque) <= WIRE_MAX_TORQUE))
            return false;
        input->holds[index].point = point;
        input->holds[index].torque = torque;
    }
    return true;
}

void input_write(const Input *input, Buffer *out) {
    buffer_add_byte(out, MESSAGE_INPUT);
    buffer_add_byte(out, input->wants_keyframe);
    buffer_add_varint(out, input->ack);
    buffer_add_varint(out, input->ack_parts);
    buffer_add_varint(out, input->serial);
    buffer_add_varint(out, input->count);
    for (const HeldInput *hold = input->holds; hold < input->holds + input->count; hold++) {
        buffer_add_byte(out, (uint8_t)hold->kind);
        buffer_add_varint(out, hold->mover);
        buffer_add_double(out, hold->value.x);
        buffer_add_double(out, hold->value.y);
    }
    write_points(input, input_has_extras(input), out);
    input_write_extras(input, out);
}

static bool hold_read(Reader *in, HeldInput *hold) {
    uint8_t kind = read_byte(in);
    *hold = (HeldInput){.mover = read_varint32(in)};
    hold->value.x = read_double(in);
    hold->value.y = read_double(in);
    hold->kind = kind < HOLD_KIND_COUNT ? (HoldKind)kind : HOLD_KIND_COUNT;
    if (kind == HOLD_PULL)
        return box_contains(box_around((Vec){0, 0}, WIRE_MAX_COORDINATE), hold->value);
    return kind < HOLD_KIND_COUNT && vec_length(hold->value) <= WIRE_MAX_FORCE * (1 + 1e-12);
}

bool input_read(Reader *in, Input *input) {
    memset(input, 0, offsetof(Input, holds));
    input->predicted.count = input->wanted.count = 0;
    bool valid = read_byte(in) == MESSAGE_INPUT;
    input->wants_keyframe = read_byte(in) & 1;
    input->ack = read_varint32(in);
    input->ack_parts = read_varint32(in);
    input->serial = read_varint32(in);
    input->count = read_varint32(in);
    valid &= input->count <= WIRE_MAX_HOLDS;
    for (uint32_t i = 0; valid && i < input->count; i++)
        valid = hold_read(in, &input->holds[i]);
    if (!valid || in->failed)
        return false;
    Reader rest = *in;
    if (read_points(&rest, input))
        input_read_extras(rest, input);
    return true;
}

void part_header_write(PartHeader header, Buffer *out) {
    buffer_add_byte(out, MESSAGE_SNAPSHOT);
    buffer_add_varint(out, header.n);
    buffer_add_varint(out, header.part);
    buffer_add_varint(out, header.parts);
}

bool part_header_read(Reader *in, PartHeader *header) {
    bool valid = read_byte(in) == MESSAGE_SNAPSHOT;
    header->n = read_varint32(in);
    header->part = read_varint32(in);
    header->parts = read_varint32(in);
    return valid && !in->failed && header->part < header->parts && header->parts <= MAX_PARTS &&
           reader_left(in) <= PART_BYTES;
}

void section_write(Section section, const void *bytes, size_t length, Buffer *out) {
    buffer_add_byte(out, (uint8_t)section);
    buffer_add_sized(out, bytes, length);
}

bool sections_read(Reader in, Reader sections[SECTION_END]) {
    memset(sections, 0, SECTION_END * sizeof *sections);
    while (reader_left(&in) && !in.failed) {
        uint8_t kind = read_byte(&in);
        Reader body = read_sized(&in);
        if (kind < SECTION_END)
            sections[kind] = body;
    }
    return !in.failed;
}

void arrival_write(Arrival arrival, uint64_t now, Buffer *out) {
    buffer_add_varint(out, zigzag(arrival.early));
    buffer_add_varint(out, zigzag((int32_t)(arrival.tick - now)));
}

Arrival arrival_read(Reader *in, uint64_t now) {
    int32_t early = unzigzag(read_varint32(in));
    uint64_t tick = now + (uint64_t)unzigzag(read_varint32(in));
    return (Arrival){in->failed ? 0 : tick, early};
}

// The seat goes one up, so that NO_SEAT takes one byte.
void context_write(const SnapshotContext *context, Buffer *out) {
    const uint32_t values[] = {
        context->epoch,   context->geometry, context->rate,     context->stride, context->paused,
        context->players, context->player,   context->seat + 1, context->mover,  context->speed};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        buffer_add_varint(out, values[i]);
}

void context_read(Reader *in, SnapshotContext *context) {
    uint32_t *values[] = {&context->epoch,  &context->geometry, &context->rate,   &context->stride,
                          &context->paused, &context->players,  &context->player, &context->seat,
                          &context->mover,  &context->speed};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        *values[i] = read_varint32(in);
    context->seat--;
    in->failed |= context->rate == 0 || context->stride == 0 || context->speed == 0;
}

void tiles_header_write(const TilesHeader *header, Buffer *out) {
    const uint8_t range[] = {header->range.left, header->range.bottom, header->range.right,
                             header->range.top};
    buffer_add_byte(out, header->keyframe);
    buffer_add_varint(out, header->span);
    buffer_add_varint(out, header->travel);
    buffer_add(out, range, sizeof range);
}

bool tiles_header_read(Reader *in, TilesHeader *header) {
    header->keyframe = read_byte(in) & 1;
    header->span = read_varint32(in);
    header->travel = read_varint32(in);
    header->range.left = read_byte(in);
    header->range.bottom = read_byte(in);
    header->range.right = read_byte(in);
    header->range.top = read_byte(in);
    return !in->failed && header->travel <= MAX_TRAVEL;
}
