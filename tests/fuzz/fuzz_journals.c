// A data folder: two records of a checkpoint, and then those of its journal.
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    FakeDisk *disk = fake_disk_create();
    Reader in = reader_of(bytes, length);
    uint32_t format = take_format(&in);
    put_records(disk, "data/checkpoint-00000001", FILE_CHECKPOINT, format, &in, 2);
    put_records(disk, "data/journal-00000001", FILE_JOURNAL, format, &in, UINT32_MAX);
    Rig *rig = rig_create(NULL, (ServiceConfig){.disk = &disk->disk}, &(Error){0});
    rig->reading_takes = 100;
    if (service_keep(rig->service, "data", NULL, &(Error){0}))
        exercise(rig);
    rig_destroy(rig);
    fake_disk_destroy(disk);
    return 0;
}
