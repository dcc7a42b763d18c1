// A room with some of everything, and commands of every kind to stir it with.
#pragma once

#include "tests/unit/support.h"

#define BUSY_ROOM                                                                                  \
    "size: [60, 30]\nedges: open\ngravity: [0, -9.8]\n"                                            \
    "kinds: {ball: {spin: true, bounce: 0.3, damping: 0.2, data: {n: 1.5}}}\n"                     \
    "movers: [{name: cart, at: [8, 2], mass: 9}, {name: bob, at: [20, 20]},\n"                     \
    "  {kind: ball, count: 30, area: [3, 2, 25, 12], radius: [0.3, 0.8], mass: [1, 3]},\n"         \
    "  {count: 6, area: [46, 2, 56, 4], bounce: 0, damping: 9, layer: still},\n"                   \
    "  {name: tee, at: [26, 20], omega: 2, shape: [{box: [3, 0.4]}, {capsule: [1, 0.2], at: [0, "  \
    "1], angle: 1.5}]},\n"                                                                         \
    "  {name: door, at: [5, 22], shape: {points: [[0, 0], [2, 0], [1, 0.4], [1, 2]]}},\n"          \
    "  {at: [35, 9], velocity: [3, 0]}]\n"                                                         \
    "walls: [{name: tub, points: [[1, 25], [1, 1], [30, 1], [30, 25]]}, {points: [[44, 1], [58, "  \
    "1]]}]\n"                                                                                      \
    "zones: [{name: pond, box: [1, 1, 12, 5], drag: 2, floor: 0.1}]\n"                             \
    "links: [{type: rod, a: bob, b: [16, 22]}, {name: pin, type: hinge, a: door, b: [5, 22], "     \
    "limits: [-2, 1]}]\n"                                                                          \
    "player: {area: [3, 14, 12, 24], max_force: 50}" WITH_RULES                                    \
    "function on_start(e) if e.reason ~= 'recover' then room.timer{name = 't', every = 0.4} end "  \
    "end\n"                                                                                        \
    "function on_timer(e) room.spawn{kind = 'ball', area = {3, 14, 12, 24}, label = 'é' .. "      \
    "e.tick} end\n"                                                                                \
    "function on_enter(e) room.state{key = 'wet', value = (room.value('wet') or 0) + 1} end\n"     \
    "function on_lost(e) room.tell{data = e.mover} end\n"                                          \
    "function on_contact(e) if e.impulse > 9 then room.set{mover = e.mover, color = 'red'} end "   \
    "end"

static inline void stir_room(Random *random, int tick) {
    double x = random_between(random, -30, 30), y = random_between(random, 2, 20);
    switch (tick % 130 < 40 ? tick % 130 : -1) {
    case 1: call("{op: push, mover: cart, force: '%.17g@33', for: 0.9, as: a}", 9 * x); break;
    case 2:
        call("{op: push, mover: tee, force: [1, 9], point: [1, 0], torque: %.17g, for: 1, as: e}",
             x / 9);
        break;
    case 3: call("{op: pull, mover: cart, to: [9, %.17g], for: 0.3, as: b}", y); break;
    case 5: call_as(rig_connect(rig), "{op: join, name: p%d}", tick); break;
    case 8: call("{op: impulse, mover: bob, impulse: [%.17g, -0.0]}", x); break;
    case 9: call("{op: set, link: pin, motor: %.17g, strength: 30}", x / 9); break;
    case 10:
        call("{op: spawn, shape: {box: [1, 0.5]}, at: [22, 9], lifetime: 1.2, attracts: %.17g}", y);
        break;
    case 11:
        call("{op: spawn, wall: {name: w%d, circle: [15, 3, %.17g], hits: [default, odd]}}", tick,
             y / 9);
        break;
    case 14: call("{op: spawn, link: {type: spring, a: cart, b: bob, stiffness: 3}}"); break;
    case 15:
        call("{op: spawn, link: {type: rope, a: tee, b: [27, 24], point_a: [1, 0], breaks_at: "
             "%.17g}}",
             9 * y);
        break;
    case 16:
        call("{op: spawn, wall: {arc: [26, 9, 3, 3.5, 6], one_way: [0, 1], color: none}}");
        break;
    case 17: call("{op: blow, force: [%.17g, 0], for: 0.1, as: c}", x / 9); break;
    case 19: call("{op: spawn, count: 14, at: [25, 5]}"); break;
    case 20: call("{op: set, zone: pond, gravity: [0, %.17g]}", -y); break;
    case 23: call("{op: set, mover: cart, at: [%.17g, 14], mass: %.17g}", y, y); break;
    case 26: call("{op: remove, wall: w%d}", tick - 15); break;
    case 29: call("{op: set, drag: 0.01}"); break;
    case 32: call("{op: push, mover: bob, force: [%.17g, 1], as: d}", x); break;
    case 35: call("{op: release, mover: bob}"); break;
    case 36: call("{op: spawn, count: 14, at: [20, 9], radius: 0.4}"); break;
    case 38: call(tick < 130 ? "{op: reset}" : "{op: evict, player: 1}"); break;
    default: break;
    }
    if (tick == 230)
        call("{op: remove, mover: %.0f}",
             json_number_value(json_array_get(
                 json_object_get(call("{op: query, box: [44, 0, 60, 9]}"), "movers"), 0)));
}
