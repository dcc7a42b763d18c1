// A room of tumbling shapes, for the tests of what carries angles and shapes.
#pragma once

#include "tests/unit/support.h"

// Four tiles wide, with a shape too large for any of them.
#define SHAPED_ROOM                                                                                \
    "{size: [128, 30], movers: ["                                                                  \
    "{name: beam, at: [64, 15], shape: {box: [12, 0.5]}, omega: 1, mass: 30},"                     \
    "{name: ell, at: [20, 15], velocity: [9, 1], omega: -4,"                                       \
    " shape: [{box: [3, 1], angle: 0.3}, {capsule: [2, 0.4], at: [1, 1]}]},"                       \
    "{count: 20, shape: {points: [[0, 0], [2, 0], [0, 1]]}, radius: [0.5, 1.5], speed: 15},"       \
    "{count: 20, spin: true, friction: 0.5, speed: 15}, {count: 10, speed: 15}],"                  \
    "links: [{type: hinge, a: beam, b: [64, 15]}]}"

// Some of these are refused, as the mover is gone.
static inline void reshape_something(Random *random) {
    uint32_t id = 2 + random_below(random, 60), n = 1 + random_below(random, 5);
    switch (random_below(random, 8)) {
    case 0: call("{op: spawn, shape: {capsule: [%u, 0.3]}, omega: 90, speed: 9}", n); break;
    case 1: ask(rig->admin, "{op: remove, mover: %u}", id); break;
    case 2: ask(rig->admin, "{op: set, mover: %u, shape: {box: [%u, 1]}}", id, n); break;
    case 3: ask(rig->admin, "{op: set, mover: %u, shape: null}", id); break;
    case 4: ask(rig->admin, "{op: set, mover: %u, radius: %u.1}", id, n); break;
    case 5: ask(rig->admin, "{op: set, mover: %u, angle: -%u}", id, n); break;
    case 6: ask(rig->admin, "{op: set, mover: %u, angle: 0, omega: 0}", id); break;
    default: ask(rig->admin, "{op: set, mover: %u, at: [%u, 9]}", id, 24 * n);
    }
}

// The scale is a ratio of singles, which is why lengths are not exact. NULL is a disc.
static inline void assert_same_shape(json_t *got, double scale, json_t *wanted) {
    assert_int_equal(!got, !wanted);
    if (json_is_number(wanted)) {
        assert_near(json_number_value(got) * scale, json_number_value(wanted), 1e-5);
        return;
    }
    assert_int_equal(json_array_size(got), json_array_size(wanted));
    assert_int_equal(json_object_size(got), json_object_size(wanted));
    size_t index;
    const char *key;
    json_t *item;
    json_array_foreach (wanted, index, item)
        assert_same_shape(json_array_get(got, index), scale, item);
    json_object_foreach (wanted, key, item)
        assert_same_shape(json_object_get(got, key), strcmp(key, "angle") ? scale : 1, item);
}

static inline void assert_turn_has_shape(const Turn *turn, float radius, json_t *wanted) {
    json_t *got = turn->shape ? json_loadb(turn->shape->text, turn->shape->length, 0, NULL) : NULL;
    assert_same_shape(got, got ? radius / turn->shape_radius : 1, wanted);
    json_decref(got);
}

// Within half of the stream's units of what `get` gave for the mover.
static inline void assert_same_turning(double angle, double omega, json_t *mover) {
    assert_near(remainder(angle - json_number_at(mover, "angle"), 2 * PI), 0,
                1.001 * PI / ANGLE_UNITS);
    assert_near(omega, json_number_at(mover, "omega"), 1.001 * PI / OMEGA_UNITS);
}

// `movers` are those of a reply to `get`.
static inline void assert_has_the_turns(const Replica *replica, json_t *movers) {
    Turns turns = {0};
    replica_list_turns(replica, &turns);
    size_t index, found = 0;
    json_t *mover;
    json_array_foreach (movers, index, mover) {
        uint32_t id = (uint32_t)json_number_at(mover, "id");
        const StreamMover *held = replica_find(replica, id);
        assert_non_null(held);
        const Turn still = {0}, *turn = list_find_id(&turns, id);
        found += turn != NULL;
        turn = turn ? turn : &still;
        assert_same_turning(turn_angle(turn), turn_omega(turn), mover);
        assert_turn_has_shape(turn, held->radius, json_object_get(mover, "shape"));
    }
    assert_true(found > 0);
    assert_int_equal(found, turns.count);
    turns_release(&turns);
    list_free(&turns);
}
