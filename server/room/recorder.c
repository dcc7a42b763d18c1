#include "server/room/recorder.h"

#include "server/room/checkpoint.h"
#include "server/room/journal.h"
#include "server/room/ops.h"
#include "server/scene/instance_image.h"

// A seek decodes from the keyframe before, so those come when the frames since have grown this
// large.
enum { FRAME_BYTES_PER_KEYFRAME_BYTE = 8, LEAST_BYTES_BETWEEN_KEYFRAMES = 64 * 1024 };

// A larger roster is noted once a second at most.
enum { SMALL_ROSTER = 16 };

struct Recorder {
    StreamMovers before, after;
    TileEncoder encoder;
    uint64_t tick, revision;
    uint32_t geometry, state_version;
    uint32_t roster_version;
    uint64_t roster_tick;
    bool roster_is_stale;
    size_t bytes_until_keyframe;
    bool has_begun;
};

Buffer recorder_start(Room *room) {
    RoomImage image = room_image_take(room, false);
    Buffer record = {0};
    room_image_write(&image, &record);
    room_image_free(&image);
    room->recorder = memory_zeroed(1, sizeof *room->recorder);
    journal_start(room, JOURNAL_RECORDING);
    recorder_capture(room);
    return record;
}

void recorder_stop(Room *room) {
    Recorder *recorder = room->recorder;
    if (!recorder)
        return;
    stream_movers_release(&recorder->before);
    list_free(&recorder->before);
    list_free(&recorder->after);
    tile_encoder_free(&recorder->encoder);
    free(recorder);
    room->recorder = NULL;
    journal_stop(room, JOURNAL_RECORDING);
}

static void add(Room *room, EntryKind kind) {
    journal_add(room, JOURNAL_RECORDING, kind, &room->entry);
}

// All the movers are one tile. Only a tick moves them, and none passes without a capture.
static void add_frame(Room *room, bool is_keyframe) {
    Recorder *recorder = room->recorder;
    const Mover *mover = room->instance->movers.items;
    MoverState state;
    for (uint32_t cursor = 0; world_next_mover(room->instance->world, &cursor, &state);)
        list_push(&recorder->after,
                  stream_mover_of(mover = mover_seek_forward(mover, state.id), &state));
    uint32_t travel = tile_travel(room->tick != recorder->tick, room_rate(room));
    buffer_add_varint(&room->entry, travel);
    bool differs =
        tile_encode(&recorder->encoder,
                    (MoverSpan){recorder->before.items, is_keyframe ? 0 : recorder->before.count},
                    span_of(&recorder->after), travel, &room->entry);
    if (differs || is_keyframe)
        add(room, is_keyframe ? ENTRY_KEYFRAME : ENTRY_FRAME);
    room->entry.count = 0;
    stream_movers_release(&recorder->before);
    StreamMovers spare = recorder->before;
    recorder->before = recorder->after;
    recorder->after = spare;
}

// A scene of its own, with only what a viewer needs.
static void add_scenery(Room *room) {
    const SceneDef *def = &room->instance->scene->def;
    json_t *scene = json_pack("{sssfsf}", "about", def->about, "follow", def->follow,
                              "snapshot_rate", def->snapshot_rate);
    schema_write(&world_schema, &def->world, NULL, scene);
    json_write_sized(&room->entry, scene);
    json_decref(scene);
    instance_write_geometry(room->instance, &room->entry);
    add(room, ENTRY_SCENERY);
}

static void add_roster(Room *room) {
    json_t *list = json_array();
    list_each (player, &room->players)
        if (player->seat != NO_SEAT)
            json_array_append_new(list, player_describe(room, player));
    buffer_add_varint(&room->entry, room->last_player);
    json_write_sized(&room->entry, list);
    json_decref(list);
    add(room, ENTRY_ROSTER);
}

static void add_surroundings(Room *room, bool is_keyframe) {
    Recorder *recorder = room->recorder;
    bool has_new_geometry = recorder->geometry != room_geometry_version(room);
    if (is_keyframe || has_new_geometry)
        add_scenery(room);
    recorder->geometry = room_geometry_version(room);
    if (is_keyframe || recorder->state_version != room->state_version) {
        json_write_sized(&room->entry, room->state);
        add(room, ENTRY_STATE);
    }
    recorder->state_version = room->state_version;
    // A reset gives the players new movers, and is a change of geometry too.
    recorder->roster_is_stale |=
        has_new_geometry || recorder->roster_version != room->roster_version;
    if (is_keyframe ||
        (recorder->roster_is_stale &&
         (room->seated <= SMALL_ROSTER || room->tick - recorder->roster_tick >= room_rate(room)))) {
        add_roster(room);
        recorder->roster_version = room->roster_version;
        recorder->roster_is_stale = false;
        recorder->roster_tick = room->tick;
    }
}

void recorder_capture(Room *room) {
    Recorder *recorder = room->recorder;
    if (!recorder || (recorder->has_begun && recorder->tick == room->tick &&
                      recorder->revision == room->revision))
        return;
    const Buffer *entries = &room->journals[JOURNAL_RECORDING].entries;
    size_t start = entries->count;
    bool is_keyframe = !recorder->bytes_until_keyframe;
    if (is_keyframe || recorder->revision != room->revision)
        add_frame(room, is_keyframe);
    add_surroundings(room, is_keyframe);
    buffer_add_word64(&room->entry, room_hash(room));
    add(room, ENTRY_HASH);

    size_t bytes = entries->count - start;
    if (is_keyframe)
        recorder->bytes_until_keyframe =
            LEAST_BYTES_BETWEEN_KEYFRAMES + FRAME_BYTES_PER_KEYFRAME_BYTE * bytes;
    else
        recorder->bytes_until_keyframe -=
            bytes < recorder->bytes_until_keyframe ? bytes : recorder->bytes_until_keyframe;
    recorder->has_begun = true;
    recorder->tick = room->tick;
    recorder->revision = room->revision;
}

void recorder_hear(Room *room, EventKind kind, json_t *fields) {
    if (!recorder_wants(room, kind))
        return;
    buffer_add_sized_text(&room->entry, event_names[kind]);
    json_write_sized(&room->entry, fields);
    add(room, ENTRY_EVENT);
}
