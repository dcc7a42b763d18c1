#include "proto/wire/input_extras.h"

enum { EXTRA_TICK = 1, EXTRA_BUTTONS, EXTRA_SHOWN, EXTRA_REQUESTS };

enum { TICK_FRACTIONS = 256 };

static void write_ids(const IdSet *set, Buffer *out) {
    for (uint32_t i = 0; i < set->count; i++)
        buffer_add_varint(out, set->ids[i] - (i ? set->ids[i - 1] : 0) - 1);
}

static void read_ids(Reader *in, IdSet *set) {
    uint64_t id = 0;
    for (set->count = 0; reader_left(in) && set->count < WIRE_MAX_IDS;) {
        id += read_varint32(in) + 1ULL;
        if (in->failed || id > INT32_MAX)
            return;
        set->ids[set->count++] = (uint32_t)id;
    }
}

static void write_time(double tick, Buffer *out) {
    buffer_add_varint(out, (uint64_t)clamp(tick * TICK_FRACTIONS + 0.5, 0, 0x1p55));
}

static double read_time(Reader *in) {
    return (double)read_varint(in) / TICK_FRACTIONS;
}

static void add_extra(uint8_t kind, Buffer *body, Buffer *out) {
    buffer_add_byte(out, kind);
    buffer_add_sized(out, body->items, body->count);
    body->count = 0;
}

void input_write_extras(const Input *input, Buffer *out) {
    Buffer body = {0};
    if (input->tick) {
        buffer_add_varint(&body, input->tick);
        add_extra(EXTRA_TICK, &body, out);
    }
    if (input->has_buttons) {
        buffer_add_varint(&body, input->buttons);
        write_time(input->seen, &body);
        for (int axis = 0; input->has_aim && axis < 2; axis++)
            buffer_add_double(&body, axis ? input->aim.y : input->aim.x);
        add_extra(EXTRA_BUTTONS, &body, out);
    }
    if (input->predicted.count) {
        write_time(input->ahead, &body);
        write_ids(&input->predicted, &body);
        add_extra(EXTRA_SHOWN, &body, out);
    }
    if (input->predicts) {
        buffer_add_byte(&body, input->wants_scenery);
        write_ids(&input->wanted, &body);
        add_extra(EXTRA_REQUESTS, &body, out);
    }
    list_free(&body);
}

static void read_buttons(Reader in, Input *input) {
    input->buttons = read_varint32(&in);
    input->seen = read_time(&in);
    input->has_buttons = !in.failed;
    input->aim.x = read_double(&in);
    input->aim.y = read_double(&in);
    input->has_aim = !in.failed && isfinite(input->aim.x) && isfinite(input->aim.y);
}

void input_read_extras(Reader in, Input *input) {
    while (reader_left(&in)) {
        uint8_t kind = read_byte(&in);
        Reader body = read_sized(&in);
        if (in.failed)
            return;
        if (kind == EXTRA_TICK) {
            input->tick = read_varint(&body);
        } else if (kind == EXTRA_BUTTONS) {
            read_buttons(body, input);
        } else if (kind == EXTRA_SHOWN) {
            input->ahead = read_time(&body);
            read_ids(&body, &input->predicted);
        } else if (kind == EXTRA_REQUESTS) {
            input->predicts = true;
            input->wants_scenery = read_byte(&body) & 1;
            read_ids(&body, &input->wanted);
        }
    }
}
