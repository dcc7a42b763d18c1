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
