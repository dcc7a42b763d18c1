// Prints test vectors for the binary messages. What a client must end up with is taken from `get`,
// so it owes nothing to the decoder. tests/fixtures/vectors.json keeps the released ones.
#include <stdio.h>

#include "tests/rig.h"

#define SCENE                                                                                      \
    "{size: [100, 40], movers: [{name: ball, at: [10, 20], velocity: [3, 0], color: red}]}"

// Two tiles, with every build and every hint, and movers on the edges.
#define CROWD                                                                                      \
    "{size: [64, 6], kinds: {top: {spin: true, bounce: 0, friction: 0.4, damping: 0.5}}, "         \
    "zones: [{box: [0, 0, 8, 6], gravity: [0, -9.8]}, {box: [54, 0, 64, 6], floor: 0.2}], "        \
    "movers: [{at: [20, 3], fixed: true, velocity: [1, 0]}, {at: [40, 3], sensor: true}, "         \
    "{count: 30, kind: top, speed: 8, area: [0, 0, 14, 6]}, "                                      \
    "{count: 110, speed: 12, mass: [0.2, 9], radius: [0.3, 0.7]}]}"

#define OPEN_GAS "{size: [20, 20], rate: 50, edges: open, movers: [{count: 120, speed: 3}]}"

// Two tiles, with a shape too large for either, and one shape at several sizes.
#define SHAPES                                                                                     \
    "{size: [64, 20], movers: [{name: beam, at: [48, 10], shape: {box: [9, 0.5]}, omega: 1}, "     \
    "{name: ell, at: [28, 16], velocity: [9, 0], omega: -4, "                                      \
    "shape: [{box: [3, 1], angle: 0.3}, {capsule: [2, 0.4], at: [1, 1]}]}, "                       \
    "{name: top, at: [5, 5], spin: true, omega: 700}, {name: disc, at: [60, 2]}, "                 \
    "{count: 5, shape: {points: [[0, 0], [2, 0], [0, 1]]}, radius: [0.5, 1.5], speed: 12}]}"

static LIST(Buffer) heard;
static bool is_first_step, has_turns;

static void keep(void *peer, const void *body, size_t length) {
    (void)peer;
    Buffer message = {0};
    if (*(const uint8_t *)body != MESSAGE_SNAPSHOT)
        return;
    buffer_add(&message, body, length);
    list_push(&heard, message);
}

static json_t *hex(const Buffer *bytes) {
    Buffer text = {0};
    list_each (byte, bytes)
        buffer_printf(&text, "%02x", (uint8_t)*byte);
    json_t *string = json_string(buffer_text(&text));
    list_free(&text);
    return string;
}

// A part may be of any size up to the limit, so small ones can stand for a large snapshot's.
static void cut_into_parts(const Buffer *message, json_t *messages) {
    enum { SMALL_PART = 50 };

    Reader in = reader_of(message->items, message->count);
    PartHeader header;
    part_header_read(&in, &header);
    Buffer payload = {0}, part = {0};
    section_write((Section)200, "later", 5, &payload);
    buffer_add(&payload, in.at, reader_left(&in));
    header.parts = (payload.count + SMALL_PART - 1) / SMALL_PART;
    for (uint32_t at = 0; at < payload.count; at += SMALL_PART, header.part++) {
        part.count = 0;
        part_header_write(header, &part);
        buffer_add(&part, payload.items + at, (size_t)lesser(SMALL_PART, payload.count - at));
        json_array_append_new(messages, hex(&part));
    }
    list_free(&payload);
    list_free(&part);
}

static bool is_in_view(json_t *mover, double left_of) {
    return json_to_vec(json_object_get(mover, "at")).x < left_of ||
           json_number_at(mover, "radius") > 4;
}

static json_t *list_movers(json_t *got, double left_of) {
    size_t index;
    json_t *list = json_array(), *mover;
    json_array_foreach (json_object_get(got, "movers"), index, mover) {
        Vec at = json_to_vec(json_object_get(mover, "at")),
            velocity = json_to_vec(json_object_get(mover, "velocity"));
        double radius = (float)json_number_at(mover, "radius");
        if (is_in_view(mover, left_of))
            json_array_append_new(list, json_pack("[Oiiiifs]", json_object_get(mover, "id"),
                                                  quantise(at.x, POSITION_UNITS),
                                                  quantise(at.y, POSITION_UNITS),
                                                  quantise(velocity.x, VELOCITY_UNITS),
                                                  quantise(velocity.y, VELOCITY_UNITS), radius,
                                                  json_text_at(mover, "name")));
    }
    return list;
}

static json_t *list_turns(json_t *got, double left_of) {
    size_t index;
    json_t *list = json_array(), *mover;
    json_array_foreach (json_object_get(got, "movers"), index, mover) {
        double angle = json_number_at(mover, "angle"), omega = json_number_at(mover, "omega");
        json_t *shape = json_object_get(mover, "shape");
        if (!is_in_view(mover, left_of) || (!shape && angle == 0 && omega == 0))
            continue;
        int32_t units = quantise(remainder(angle / (2 * PI), 1), ANGLE_UNITS);
        json_array_append_new(list, json_pack("[OiiO*]", json_object_get(mover, "id"),
                                              (units + ANGLE_UNITS) % ANGLE_UNITS,
                                              quantise(omega / (2 * PI), OMEGA_UNITS), shape));
    }
    return list;
}

// `left_of` is where the tiles in view end.
static void print_step(Peer *peer, const char *about, bool in_parts, double left_of) {
    rig_pass(peer->rig, 100 * MILLISECOND);
    json_t *messages = json_array(), *got = peer_ask(peer->rig->admin, "{op: get}");
    list_each (message, &heard) {
        if (in_parts)
            cut_into_parts(message, messages);
        else
            json_array_append_new(messages, hex(message));
        list_free(message);
    }
    heard.count = 0;
    json_t *step = json_pack("{ss so sO sO sO so}", "about", about, "messages", messages, "tick",
                             json_object_get(got, "tick"), "state", json_object_get(got, "state"),
                             "events", peer->events, "movers", list_movers(got, left_of));
    if (has_turns)
        json_object_set_new(step, "turns", list_turns(got, left_of));
    Buffer text = {0};
    json_write(&text, step);
    printf("%s\n%s", is_first_step ? "" : ",", buffer_text(&text));
    is_first_step = false;
    list_free(&text);
    json_decref(step);
    json_array_clear(peer->events);
}

static void print_stream(void) {
    static const char *const steps[][2] = {
        {"nothing to correct", "{op: step, ticks: 3}"},
        {"a velocity changes", "{op: impulse, mover: ball, impulse: [-1, 2.5]}"},
        {"movers are added",
         "{op: spawn, count: 24, speed: 9, damping: 1, radius: [0.5, 1.5], label: Zoë}"},
        {"one too large for a tile",
         "{op: spawn, name: moon, at: [80, 30], radius: 6, data: [1, {}]}"},
        {"nudges and collisions", "{op: step, ticks: 3}"},
        {"crossings between tiles", "{op: step, ticks: 90}"},
        {"a removal", "{op: remove, mover: 7}"},
        {"a teleport", "{op: set, mover: ball, at: [70, 5]}"},
        {"the state", "{op: state, key: score, value: [1, 0]}"},
        {"an event", "{op: tell, data: hello}"},
    };
    Rig *rig = rig_create(SCENE, (ServiceConfig){.paused = true}, &(Error){0});
    Peer *peer = rig_connect(rig);
    peer->on_bytes = keep;
    peer_join(peer, "{rate: 20, events: [message], forecast: false}");
    is_first_step = true;
    print_step(peer, "a keyframe", false, INFINITY);
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        peer_ask(rig->admin, steps[i][1]);
        print_step(peer, steps[i][0], false, INFINITY);
    }
    peer_ask(peer, "{op: view, box: [0, 0, 20, 40]}");
    print_step(peer, "the view narrows", false, 100.0 / 3);
    peer_ask(peer, "{op: view}");
    peer_ask(rig->admin, "{op: step, ticks: 3}");
    print_step(peer, "it widens, in parts, with an unknown section", true, INFINITY);
    rig_destroy(rig);
}

// Opens a paused room, in which another client has had hints built up for it.
static Rig *open_with_hints(const char *scene) {
    Rig *rig = rig_create(scene, (ServiceConfig){.paused = true}, &(Error){0});
    peer_join(rig_connect(rig), "{rate: 20}");
    for (int i = 0; i < 20; i++) {
        peer_ask(rig->admin, "{op: step, ticks: 3}");
        rig_pass(rig, 100 * MILLISECOND);
    }
    return rig;
}

static Peer *print_keyframe(Rig *rig, const char *about) {
    Peer *peer = rig_connect(rig);
    peer->on_bytes = keep;
    peer_join(peer, "{rate: 20, events: []}");
    is_first_step = true;
    print_step(peer, about, false, INFINITY);
    return peer;
}

static void print_forecasts(void) {
    static const char *const steps[][2] = {
        {"hints build on those of the last", "{op: get}"},
        {"a push", "{op: push, mover: 9, force: [40, 25], for: 1}"},
        {"a removal", "{op: remove, mover: 12}"},
        {"a new mass", "{op: set, mover: 40, mass: 1000}"},
        {"a teleport", "{op: set, mover: 41, at: [30, 3]}"},
    };
    Rig *rig = open_with_hints(CROWD);
    Peer *peer = print_keyframe(rig, "a keyframe with hints");
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        peer_ask(rig->admin, steps[i][1]);
        peer_ask(rig->admin, "{op: step, ticks: 3}");
        print_step(peer, steps[i][0], false, INFINITY);
    }
    peer_ask(rig->admin, "{op: step, ticks: 30}");
    print_step(peer, "too long for a forecast, so plain codes drop the hints", false, INFINITY);
    for (int ticks = 1; ticks <= 6; ticks++) {
        peer_ask(rig->admin, ticks % 2 ? "{op: step, ticks: 2}" : "{op: step, ticks: 5}");
        print_step(peer, "other spans", false, INFINITY);
    }
    rig_destroy(rig);
}

static void print_heap(void) {
    Rig *rig = open_with_hints(OPEN_GAS);
    peer_ask(rig->admin, "{op: step, ticks: 3}");
    for (int i = 0; i < 36; i++)
        peer_ask(rig->admin, "{op: spawn, at: [16, 10], radius: 0.1}");
    Peer *peer = print_keyframe(rig, "a keyframe in which a heap on one point has no hints yet");
    for (int i = 0; i < 4; i++) {
        peer_ask(rig->admin, "{op: step, ticks: 3}");
        print_step(peer, "open edges, five substeps, and more pairs than are kept", false,
                   INFINITY);
    }
    rig_destroy(rig);
}

static void print_turns(void) {
    static const char *const steps[][2] = {
        {"steady spins, one of several turns a snapshot", "{op: step, ticks: 3}"},
        {"a blow off centre", "{op: impulse, mover: beam, impulse: [0, -3], point: [4, 0]}"},
        {"collisions, and crossings between tiles", "{op: step, ticks: 45}"},
        {"a disc is turned by half a turn", "{op: set, mover: disc, angle: 3.14159265}"},
        {"a disc gets a shape", "{op: set, mover: top, shape: {circle: 0.8}}"},
        {"a shape is scaled", "{op: set, mover: ell, radius: 1.1}"},
        {"a shape becomes a disc", "{op: set, mover: 6, shape: null}"},
        {"a disc loses its turn", "{op: set, mover: disc, angle: 0}"},
        {"a removal", "{op: remove, mover: 7}"},
        {"more shapes", "{op: spawn, count: 3, shape: {box: [1, 2]}, omega: -0.5}"},
        {"a short span", "{op: step, ticks: 1}"},
    };
    Rig *rig = rig_create(SHAPES, (ServiceConfig){.paused = true}, &(Error){0});
    Peer *peer = rig_connect(rig);
    peer->on_bytes = keep;
    peer_join(peer, "{rate: 20, events: [], forecast: false, shapes: true}");
    is_first_step = has_turns = true;
    print_step(peer, "a keyframe with turns", false, INFINITY);
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        peer_ask(rig->admin, steps[i][1]);
        print_step(peer, steps[i][0], false, INFINITY);
    }
    peer_ask(peer, "{op: view, box: [0, 0, 20, 20]}");
    print_step(peer, "the view narrows", false, 32);
    peer_ask(rig->admin, "{op: step, ticks: 30}");
    print_step(peer, "the other tile changes unseen", false, 32);
    peer_ask(peer, "{op: view}");
    print_step(peer, "it widens, in parts", true, INFINITY);
    rig_destroy(rig);
}

static void print_levers(void) {
    const Input input = {.ack = 300,
                         .ack_parts = 1,
                         .serial = 7,
                         .count = 3,
                         .holds = {{HOLD_PUSH, 0, {100, -2.5}, {0.5, -1}, -40},
                                   {HOLD_PUSH, 9, .value = {1, 0}},
                                   {HOLD_PULL, 130, {12, 8}, {0, 2}, 0}}};
    Buffer bytes = {0};
    input_write(&input, &bytes);
    json_t *text = hex(&bytes);
    printf("{\"ack\":300,\"parts\":1,\"serial\":7,\"holds\":[[0,0,100,-2.5,0.5,-1,-40],[0,9,1,0],"
           "[1,130,12,8,0,2,0]],\"message\":\"%s\"}",
           json_string_value(text));
    json_decref(text);
    list_free(&bytes);
}

int main(void) {
    const Input input = {
        .ack = 300,
        .ack_parts = 1,
        .serial = 7,
        .count = 2,
        .holds = {{HOLD_PUSH, 0, .value = {100, -2.5}}, {HOLD_PULL, 130, .value = {12, 8}}}};
    Buffer bytes = {0};
    input_write(&input, &bytes);
    json_t *text = hex(&bytes);
    printf(
        "{\"input\":{\"ack\":300,\"parts\":1,\"serial\":7,\"holds\":[[0,0,100,-2.5],[1,130,12,8]],"
        "\"message\":\"%s\"},\n\"stream\":[",
        json_string_value(text));
    json_decref(text);
    list_free(&bytes);
    print_stream();
    fputs("],\n\"forecasts\":[", stdout);
    print_forecasts();
    fputs("],\n\"heap\":[", stdout);
    print_heap();
    fputs("],\n\"turns\":[", stdout);
    print_turns();
    fputs("],\n\"levers\":", stdout);
    print_levers();
    puts("}");
    list_free(&heard);
    return 0;
}
