// A room as Redis has it, on its way to another daemon.
#include "server/service/arriving_room.h"
#include "server/service/rooms.h"
#include "server/service/seats.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    Rig *rig = rig_create(NULL, (ServiceConfig){0}, &(Error){0});
    rig->reading_takes = 100;
    ArrivingRoom arrival = {
        .name = "test", .node = 1, .recovery = {.options = rig->service->options.room}};
    buffer_add(&arrival.bytes, bytes, length);
    arriving_room_decode(&arrival.job);
    if (arrival.room) {
        seats_read_replies(rooms_adopt(rig->service, arrival.room, NULL), arrival.replies);
        exercise(rig);
    }
    list_free(&arrival.bytes);
    rig_destroy(rig);
    return 0;
}
