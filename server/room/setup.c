#include "server/room/setup.h"

void room_setup_write(const RoomSetup *setup, bool with_code, Buffer *out) {
    buffer_add_byte(out, setup->is_match);
    buffer_add_byte(out, setup->has_seed);
    buffer_add_varint(out, setup->seed);
    buffer_add_sized_text(out, with_code ? setup->code : "");
    json_write_sized(out, setup->params);
}

RoomSetup room_setup_read(Reader *in, uint32_t format) {
    RoomSetup setup = {0};
    if (format < 3)
        return setup;
    setup.is_match = read_byte(in);
    setup.has_seed = read_byte(in);
    setup.seed = read_varint32(in);
    read_sized_text(in, setup.code, sizeof setup.code);
    setup.params = json_read_sized(in);
    in->failed |= setup.params && !json_is_object(setup.params);
    return setup;
}
