#include "physics/body.h"

static void set_vector(Vec *member, double value) {
    *member = (Vec){value, value};
}

static void set_number(double *member, double value) {
    *member = value;
}

static void set_bits(uint32_t *member, uint32_t value) {
    *member = value;
}

static void set_bool(bool *member, bool value) {
    *member = value;
}

// clang-format off
#define SET_DEFAULT(key, member, type, value, ...) \
    _Generic(def.member, Vec: set_vector, double: set_number, uint32_t: set_bits, bool: set_bool) \
        (&def.member, value);

// clang-format on

BodyDef body_defaults(void) {
    BodyDef def = {0};
    BODY_KEYS(SET_DEFAULT)
    return def;
}

void body_strike(BodyDef *body, Vec impulse, Vec point) {
    if (body->fixed)
        return;
    body->velocity = vec_limit(vec_add_scaled(body->velocity, impulse, 1 / body->mass),
                               is_set(body->max_speed) ? body->max_speed : MAX_SPEED);
    double change = vec_cross(rotate(rotation_of(body->angle), point), impulse) /
                    body_inertia(&body->parameters, body->shape);
    if (body->spin && change != 0)
        body->omega =
            clamp(body->omega + change, -MAX_SPEED / body->radius, MAX_SPEED / body->radius);
}
