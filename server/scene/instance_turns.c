// A mover's angle and shape, as the stream carries them.
#include "server/scene/instance.h"

static void detach_text(void *text) {
    look_release(text);
}

// A shape's text is made once, and stays with it.
static Look *text_of(Compound *shape) {
    if (!shape->attached) {
        json_t *value = compound_describe(shape, shape->radius);
        Buffer text = {0};
        json_write(&text, value);
        shape->attached = look_create(text.items, text.count);
        shape->detach = detach_text;
        list_free(&text);
        json_decref(value);
    }
    return shape->attached;
}

Turn stream_turn_of(const MoverState *state) {
    double turns = state->angle / (2 * PI);
    return (Turn){state->id, quantise(turns - floor(turns), ANGLE_UNITS) % ANGLE_UNITS,
                  quantise(state->omega / (2 * PI), OMEGA_UNITS),
                  state->shape ? (float)state->shape->radius : 0,
                  state->shape ? text_of(state->shape) : NULL};
}
