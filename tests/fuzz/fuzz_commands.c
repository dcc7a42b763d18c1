// JSON commands, from an admin and a player in turn. Whatever they make of the rooms must come back
// from the data folder.
#include "tests/fuzz/fuzz.h"

// JSON has no NaN and no infinity, so a key whose value is one goes missing.
static void check_finite(Rig *rig) {
    size_t i;
    json_t *mover, *movers = json_object_get(peer_ask(rig_connect(rig), "{op: get}"), "movers");
    json_array_foreach (movers, i, mover)
        if (!json_object_get(mover, "at") || !json_object_get(mover, "velocity") ||
            !json_object_get(mover, "angle") || !json_object_get(mover, "omega"))
            abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    FakeDisk *disk = fake_disk_create();
    Rig *rig = rig_create(FUZZ_SCENE, (ServiceConfig){.disk = &disk->disk}, &(Error){0});
    Peer *peers[] = {rig->admin, rig_connect(rig)};
    peer_ask(peers[1], "{op: join, events: [contact, message], format: binary}");
    rig->reading_takes = 200; // or a long step would never yield
    Reader in = reader_of(bytes, length), piece;
    bool small = true;
    for (int i = 0; i < MOST_COMMANDS && small && next_piece(&in, &piece); i++) {
        peer_ask_bytes(peers[i % 2], piece.at, reader_left(&piece));
        if ((small = is_small(rig)))
            rig_pass(rig, 10 * MILLISECOND);
    }
    exercise(rig);
    check_finite(rig);
    for (int clean = 0; small && clean < 2; clean++) {
        if (clean)
            service_stop(rig->service);
        rig_kill(rig);
        if (!rig_start(rig, &(Error){0}) || strstr(buffer_text(&rig->log), "no longer apply") ||
            strstr(rig->log.items, "it is malformed"))
            abort();
    }
    rig_destroy(rig);
    fake_disk_destroy(disk);
    return 0;
}
