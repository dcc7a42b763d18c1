// A room with real client sessions on its binary stream, and the daemon's side of that.
#pragma once

#include "server/runner/state.h"
#include "server/service/state.h"
#include "server/stream/state.h"
#include "tests/unit/support.h"

#define BUSY                                                                                       \
    "{size: [150, 90], movers: [{count: 300, speed: 12, bounce: 1}], player: {max_force: 30}}"

static inline Peer *join(const char *fields) {
    Peer *peer = rig_connect(rig);
    peer_join(peer, fields);
    return peer;
}

static inline Runner *the_runner(void) {
    return rig->service->rooms.items[0]->runner;
}

static inline Room *the_room(void) {
    return runner_room(the_runner());
}

static inline World *the_world(void) {
    return room_instance(the_room())->world;
}

static inline uint64_t the_tick(void) {
    return room_status(the_room()).tick;
}

static inline Stream *stream_of(const Peer *peer) {
    return runner_member(the_runner(), peer->connection)->stream;
}

// The room must be paused.
static inline void assert_has_the_world(const Peer *peer) {
    StreamMovers movers = {0};
    replica_list_movers(&peer->session.replica, &movers);
    assert_int_equal(movers.count, world_mover_count(the_world()));
    uint32_t cursor = 0;
    list_each (mover, &movers) {
        MoverState truth;
        world_next_mover(the_world(), &cursor, &truth);
        assert_int_equal(mover->id, truth.id);
        assert_true(fabs(stream_position(mover).x - truth.at.x) < 1e-3);
        assert_true(mover->x == quantise(truth.at.x, POSITION_UNITS) &&
                    mover->y == quantise(truth.at.y, POSITION_UNITS));
        assert_true(mover->vx == quantise(truth.velocity.x, VELOCITY_UNITS) &&
                    mover->vy == quantise(truth.velocity.y, VELOCITY_UNITS));
        assert_true(mover->radius == truth.radius);
        assert_string_equal(
            mover->look->text,
            instance_mover(room_instance(the_room()), truth.id)->profile->look->text);
    }
    stream_movers_release(&movers);
    list_free(&movers);
}
