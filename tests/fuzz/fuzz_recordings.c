// A recording, verified and then played.
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    FakeDisk *disk = fake_disk_create();
    Reader in = reader_of(bytes, length);
    uint32_t format = take_format(&in);
    put_records(disk, "match", FILE_RECORDING, format, &in, UINT32_MAX);
    Rig *rig = rig_create(NULL, (ServiceConfig){.disk = &disk->disk}, &(Error){0});
    service_verify(rig->service, "match", &(Verdict){0}, &(Error){0});
    if (service_replay(rig->service, "match", &(Error){0})) {
        peer_ask(rig->admin, "{op: speed, speed: 4}");
        exercise(rig);
        peer_ask(rig->admin, "{op: seek, tick: 1e9}");
        peer_ask(rig->admin, "{op: query, ray: [0, 0, 40, 20]}");
        peer_ask(rig->admin, "{op: seek, tick: 3}");
    }
    rig_destroy(rig);
    fake_disk_destroy(disk);
    return 0;
}
