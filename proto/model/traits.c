#include "proto/model/traits.h"

enum { NO_SHAPE, SAME_SHAPE, NEW_SHAPE };

// clang-format off
#define ONE(member, ...) {offsetof(OF, member), __VA_ARGS__}

#define OF Traits
static const RowColumn handling_columns[] = {
    ONE(max_force, AS_DOUBLE_OR_UNSET, 0, MAX_FORCE),
    ONE(owner, AS_UINT32, 0, UINT32_MAX),
    ONE(shared, AS_BOOL, 0, 1),
    ONE(predict, AS_BOOL, 0, 1),
    ONE(control.type, AS_UINT32, 0, CONTROL_NONE),
    ONE(control.turn, AS_DOUBLE, 0, MAX_SPEED),
    ONE(control.grip, AS_DOUBLE, 0, MAX_SPEED),
    ONE(control.turning_radius, AS_DOUBLE, 0, MAX_WORLD_SIZE),
    ONE(control.speed, AS_DOUBLE, 0, MAX_SPEED),
    ONE(control.jump, AS_DOUBLE, 0, MAX_WORLD_SIZE),
    ONE(control.air, AS_DOUBLE, 0, 1),
};
#undef OF

#define OF Move
static const RowColumn move_columns[] = {
    ONE(type, AS_UINT32, 0, MOVE_NONE),
    ONE(impulse, AS_DOUBLE, 0, MAX_FORCE),
    ONE(reach, AS_DOUBLE, 0, MAX_RADIUS),
    ONE(cooldown, AS_DOUBLE, 0, MAX_COOLDOWN),
};
#undef OF

// clang-format on

// What the stream carries is left at its default, where it costs nothing.
static StoredMover at_rest(BodyDef body) {
    const BodyDef usual = body_defaults();
    body.at = body.velocity = (Vec){0, 0};
    body.angle = body.omega = 0;
    body.radius = usual.radius;
    body.lifetime = usual.lifetime;
    return (StoredMover){1, body};
}

static const Traits usual_traits = {
    .max_force = UNSET, .shared = true, .predict = true, .control = CONTROL_DEFAULTS};

static void assume_defaults(TraitsCoder *coder) {
    StoredMover usual = at_rest(body_defaults());
    rows_assume(&coder->bodies, &usual);
    rows_assume(&coder->handling, &usual_traits);
}

TraitsCoder traits_start_writing(Buffer *out) {
    TraitsCoder coder = {.bodies = mover_rows_start_writing(out)};
    coder.handling = rows_start_writing(handling_columns, COUNT_OF(handling_columns), out);
    coder.moves = rows_start_writing(move_columns, COUNT_OF(move_columns), out);
    assume_defaults(&coder);
    return coder;
}

void traits_write(TraitsCoder *coder, const Traits *traits, Buffer *out) {
    buffer_add_varint(out, traits->id - coder->last_id);
    coder->last_id = traits->id;
    buffer_add_byte(out, traits->edits);
    StoredMover stored = at_rest(traits->body);
    rows_write(&coder->bodies, &stored, out);
    rows_write(&coder->handling, traits, out);
    uint32_t actions = 0;
    for (uint32_t i = 0; i < MAX_ACTIONS; i++)
        actions |= (uint32_t)(traits->moves[i].type != MOVE_NONE) << i;
    buffer_add_varint(out, actions);
    for (; actions; actions &= actions - 1)
        rows_write(&coder->moves, &traits->moves[__builtin_ctz(actions)], out);
    Compound *shape = traits->body.shape;
    buffer_add_byte(out, !shape ? NO_SHAPE : shape == coder->shape ? SAME_SHAPE : NEW_SHAPE);
    if (shape && shape != coder->shape)
        compound_write(coder->shape = shape, out);
}

TraitsCoder traits_start_reading(Reader *in) {
    TraitsCoder coder = {.bodies = mover_rows_start_reading(in)};
    coder.handling = rows_start_reading(handling_columns, COUNT_OF(handling_columns), in);
    coder.moves = rows_start_reading(move_columns, COUNT_OF(move_columns), in);
    assume_defaults(&coder);
    return coder;
}

static Compound *read_shape(TraitsCoder *coder, Reader *in) {
    uint8_t kind = read_byte(in);
    if (kind == NEW_SHAPE) {
        compound_release(coder->shape);
        coder->shape = compound_restore(in);
    }
    return kind == NO_SHAPE ? NULL : coder->shape;
}

bool traits_read(TraitsCoder *coder, Traits *traits, Reader *in) {
    if (!reader_left(in) || in->failed)
        return false;
    *traits = usual_traits;
    traits->id = coder->last_id += read_varint32(in);
    traits->edits = read_byte(in);
    StoredMover stored = {.body = body_defaults()};
    rows_read(&coder->bodies, &stored, in);
    rows_read(&coder->handling, traits, in);
    uint32_t actions = read_varint32(in);
    for (uint32_t i = 0; i < MAX_ACTIONS; i++) {
        traits->moves[i].type = MOVE_NONE;
        if (actions >> i & 1)
            rows_read(&coder->moves, &traits->moves[i], in);
    }
    traits->body = stored.body;
    traits->body.shape = read_shape(coder, in);
    return !in->failed;
}
