#include "tests/bench/stream_rig.h"

#include <stdio.h>

#include "tests/bench/scenes.h"
#include "tests/rig.h"

static Rig *open_scene(const BenchScene *scene) {
    const BodyDef *first = scene->bodies.items;
    Buffer text = {0};
    buffer_printf(&text,
                  "size: [%.17g, %.17g]\nkinds: {disc: {bounce: %g, friction: %g, damping: %g, "
                  "spin: true}}\nmovers:\n",
                  scene->size.x, scene->size.y, first->bounce, first->friction, first->damping);
    list_each (disc, &scene->bodies)
        buffer_printf(&text, "- {kind: disc, at: [%.17g, %.17g], velocity: [%.17g, %.17g]}\n",
                      disc->at.x, disc->at.y, disc->velocity.x, disc->velocity.y);
    Rig *rig =
        rig_create(buffer_text(&text), (ServiceConfig){.skips_validation = true}, &(Error){0});
    list_free(&text);
    return rig;
}

static void draw_pushes(Rig *rig, BenchScene *scene) {
    for (uint32_t i = 0; scene->is_pushed && i < scene->bodies.count; i += PUSH_EVERY_BODY) {
        char command[128];
        Vec force = bench_push(scene);
        snprintf(command, sizeof command, "{op: push, mover: %u, force: [%.17g, %.17g]}", i + 1,
                 force.x, force.y);
        peer_ask(rig->admin, command);
    }
}

double stream_bits_a_mover(const char *scene_name, uint32_t count, int rate, bool forecast) {
    BenchScene scene = bench_scene(scene_name, count);
    Rig *rig = open_scene(&scene);
    Peer *peer = rig_connect(rig);
    char fields[48];
    snprintf(fields, sizeof fields, "{rate: %d, forecast: %s}", rate, forecast ? "true" : "false");
    peer_join(peer, fields);
    while (!peer->snapshot_count)
        rig_pass(rig, MILLISECOND);
    peer->session.bytes_received = peer->snapshot_count = 0;
    for (int step = 0; step < scene.steps; step += PUSH_EVERY_TICK) {
        draw_pushes(rig, &scene);
        rig_pass(rig, SECOND * PUSH_EVERY_TICK / BENCH_RATE);
    }
    double bytes =
        (double)peer->session.bytes_received / (double)peer->snapshot_count + FRAMING_BYTES;
    rig_destroy(rig);
    bench_scene_free(&scene);
    return 8 * bytes / count;
}
