// The state that every client gets.
#include "server/room/state.h"

bool room_replace_state(Room *room, json_t *state, Error *error) {
    if (!json_is_object(state)) {
        json_decref(state);
        return fail(error, ERROR_BAD_REQUEST, "a room's state is an object");
    }
    Buffer text = {0};
    json_write(&text, state);
    bool fits = text.count <= MAX_STATE_BYTES;
    if (!fits)
        error_set(error, ERROR_TOO_LARGE,
                  "the room's state would be %u bytes, past the limit of %d", text.count,
                  MAX_STATE_BYTES);
    if (!fits || buffers_equal(&text, &room->state_text)) {
        json_decref(state);
        list_free(&text);
        return fits;
    }
    json_decref(room->state);
    list_free(&room->state_text);
    room->state = state;
    room->state_text = text;
    room->state_version++;
    return true;
}
