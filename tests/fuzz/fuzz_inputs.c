// A player's binary inputs.
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    Rig *rig = rig_create(FUZZ_SCENE, (ServiceConfig){0}, &(Error){0});
    Peer *player = rig_connect(rig);
    peer_ask(player, "{op: join, format: binary, rate: 60, shapes: true}");
    Reader in = reader_of(bytes, length), piece;
    for (int i = 0; i < 40 && next_piece(&in, &piece); i++) {
        if (reader_left(&piece) && *piece.at != '{')
            peer_ask_bytes(player, piece.at, reader_left(&piece));
        rig_pass(rig, 20 * MILLISECOND);
    }
    rig_destroy(rig);
    return 0;
}
