// Redis's replies: a line for each item, with its kind, its name and its value between tabs.
#include "tests/fuzz/fuzz.h"

static Reader replies;

static void call(RedisLink *link UNUSED, const Buffer *arguments UNUSED) {
}

static CallState take(RedisLink *link UNUSED, Buffer *reply, Error *error) {
    Reader piece;
    if (!next_piece(&replies, &piece)) {
        error_set(error, ERROR_BUSY, "it has gone");
        return CALL_FAILED;
    }
    for (const uint8_t *start = piece.at, *at = start; at < piece.end; at++) {
        if (*at == '\t' || *at == '\n') {
            buffer_add_sized(reply, start, (size_t)(at - start));
            start = at + 1;
        }
    }
    return CALL_ANSWERED;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    static const char *const commands[] = {"{op: rooms}",
                                           "{op: nodes}",
                                           "{op: join, scene: test}",
                                           "{op: get, room: far}",
                                           "{op: join, code: BCDFG}",
                                           "{op: board, board: wins}",
                                           "{op: open, room: gas}",
                                           "{op: profile, user: a}",
                                           "{op: close, room: far}",
                                           "{op: join, room: test}",
                                           "{op: drain}"};
    RedisLink link = {call, take};
    replies = reader_of(bytes, length);
    Rig *rig = rig_prepare("{max_players: 2, matches: {}, player: {}}",
                           (ServiceConfig){.restores = true}, &(Error){0});
    rig->cluster = (ClusterConfig){.link = &link, .server = "tcp://127.0.0.1:7000"};
    rig_start(rig, &(Error){0});
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        rig_pass(rig, 3 * MILLISECOND);
        peer_ask(rig_connect(rig), commands[i]);
    }
    rig_pass(rig, 20 * MILLISECOND);
    rig_destroy(rig);
    return 0;
}
