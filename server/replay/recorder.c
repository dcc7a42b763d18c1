#include "server/replay/recorder.h"

#include "server/room/checkpoint.h"
#include "server/room/hooks.h"
#include "server/room/journal.h"
#include "server/room/players.h"
#include "server/scene/instance_image.h"

// A seek decodes from the keyframe before it. So a keyframe is made once the frames since the last
// have grown this large.
enum { FRAME_BYTES_PER_KEYFRAME_BYTE = 8, LEAST_BYTES_BETWEEN_KEYFRAMES = 64 * 1024 };

// A larger roster is recorded once a second at most.
enum { SMALL_ROSTER = 16 };

struct Recorder {
    RoomObserver observer; // first, so that the room's calls can find the rest
    Room *room;
    Journal journal;
    Buffer entry; // the body of the one being written

    StreamMovers before, after;
    Turns turns_before, turns_after;
    TileEncoder encoder;
    RoomStatus last; // at the last capture
    uint64_t roster_tick;
    size_t bytes_until_keyframe;
    bool has_begun, roster_is_stale;
};

static void add(Recorder *recorder, EntryKind kind) {
    journal_add(&recorder->journal, room_status(recorder->room).tick, kind, &recorder->entry);
    recorder->entry.count = 0;
}

static void add_turns(Recorder *recorder, uint32_t travel, bool is_keyframe) {
    Turns before = recorder->turns_before, after = recorder->turns_after;
    buffer_add_varint(&recorder->entry, travel);
    size_t head = recorder->entry.count;
    turns_encode((TurnSpan){before.items, is_keyframe ? 0 : before.count},
                 (TurnSpan){after.items, after.count}, travel, &recorder->entry);
    if (recorder->entry.count > head)
        add(recorder, ENTRY_TURNS);
    recorder->entry.count = 0;
    turns_release(&before);
    recorder->turns_before = after;
    recorder->turns_after = before;
}

// All the movers are coded as one tile. Every tick is captured, so they have moved by one at most.
static void add_frame(Recorder *recorder, const RoomStatus *now, bool is_keyframe) {
    const SceneInstance *instance = room_instance(recorder->room);
    const Mover *mover = instance->movers.items;
    MoverState state;
    for (uint32_t cursor = 0; world_next_mover(instance->world, &cursor, &state);) {
        mover = mover_seek_forward(mover, state.id);
        list_push(&recorder->after, stream_mover_of(mover, &state));
        if (mover_has_turn(&state))
            turns_add(&recorder->turns_after, stream_turn_of(&state));
    }
    uint32_t travel = tile_travel(now->tick != recorder->last.tick, now->rate);
    buffer_add_varint(&recorder->entry, travel);
    MoverSpan before = {recorder->before.items, is_keyframe ? 0 : recorder->before.count};
    bool differs = tile_encode(&recorder->encoder, before, span_of(&recorder->after), travel,
                               &recorder->entry);
    if (differs || is_keyframe)
        add(recorder, is_keyframe ? ENTRY_KEYFRAME : ENTRY_FRAME);
    recorder->entry.count = 0;
    stream_movers_release(&recorder->before);
    StreamMovers spare = recorder->before;
    recorder->before = recorder->after;
    recorder->after = spare;
    add_turns(recorder, travel, is_keyframe);
}

// A small scene with only what a viewer needs, and then the geometry.
static void add_scenery(Recorder *recorder) {
    const SceneInstance *instance = room_instance(recorder->room);
    const SceneDef *def = &instance->scene->def;
    json_t *scene = json_pack("{sssfsf}", "about", def->about, "follow", def->follow,
                              "snapshot_rate", def->snapshot_rate);
    schema_write(&world_schema, &def->world, NULL, scene);
    json_write_sized(&recorder->entry, scene);
    json_decref(scene);
    instance_write_geometry(instance, &recorder->entry);
    add(recorder, ENTRY_SCENERY);
}

// Returns false if they are not known, as after a reset.
static bool add_geometry_changes(Recorder *recorder) {
    IndexList ids = {0};
    bool are_known = room_geometry_changes(recorder->room, recorder->last.geometry_version, &ids);
    if (are_known) {
        instance_write_geometry_changes(room_instance(recorder->room), &ids, &recorder->entry);
        add(recorder, ENTRY_GEOMETRY);
    }
    list_free(&ids);
    return are_known;
}

static void add_roster(Recorder *recorder, const RoomStatus *now) {
    json_t *list = room_describe_seated(recorder->room);
    buffer_add_varint(&recorder->entry, now->last_player);
    json_write_sized(&recorder->entry, list);
    json_decref(list);
    add(recorder, ENTRY_ROSTER);
    recorder->roster_is_stale = false;
    recorder->roster_tick = now->tick;
}

static void add_surroundings(Recorder *recorder, const RoomStatus *now, bool is_keyframe) {
    bool has_new_geometry = now->geometry_version != recorder->last.geometry_version;
    bool is_whole = is_keyframe || (has_new_geometry && !add_geometry_changes(recorder));
    if (is_whole)
        add_scenery(recorder);
    if (is_keyframe || now->state_version != recorder->last.state_version) {
        json_write_sized(&recorder->entry, room_state(recorder->room));
        add(recorder, ENTRY_STATE);
    }
    // A reset gives the players new movers, and shows here as a change of geometry.
    recorder->roster_is_stale |= is_whole || now->roster_version != recorder->last.roster_version;
    bool may_add_roster =
        now->seated <= SMALL_ROSTER || now->tick - recorder->roster_tick >= now->rate;
    if (is_keyframe || (recorder->roster_is_stale && may_add_roster))
        add_roster(recorder, now);
}

void recorder_capture(Recorder *recorder) {
    RoomStatus now = room_status(recorder->room);
    bool has_changed = now.movers_version != recorder->last.movers_version;
    if (recorder->has_begun && now.tick == recorder->last.tick && !has_changed)
        return;
    size_t start = recorder->journal.entries.count;
    bool is_keyframe = !recorder->bytes_until_keyframe;
    if (is_keyframe || has_changed)
        add_frame(recorder, &now, is_keyframe);
    add_surroundings(recorder, &now, is_keyframe);
    buffer_add_word64(&recorder->entry, room_hash(recorder->room));
    add(recorder, ENTRY_HASH);

    size_t bytes = recorder->journal.entries.count - start;
    if (is_keyframe)
        recorder->bytes_until_keyframe =
            LEAST_BYTES_BETWEEN_KEYFRAMES + FRAME_BYTES_PER_KEYFRAME_BYTE * bytes;
    else
        recorder->bytes_until_keyframe -=
            bytes < recorder->bytes_until_keyframe ? bytes : recorder->bytes_until_keyframe;
    recorder->has_begun = true;
    recorder->last = now;
}

static void before_tick(RoomObserver *observer) {
    recorder_capture((Recorder *)observer);
}

static void on_event(RoomObserver *observer, EventKind kind, json_t *fields) {
    Recorder *recorder = (Recorder *)observer;
    buffer_add_sized_text(&recorder->entry, event_names[kind]);
    json_write_sized(&recorder->entry, fields);
    add(recorder, ENTRY_EVENT);
}

Recorder *recorder_start(Room *room, Buffer *head) {
    RoomImage image = room_image_take(room, false);
    room_image_write(&image, head);
    room_image_free(&image);
    Recorder *recorder = memory_zeroed(1, sizeof *recorder);
    recorder->observer = (RoomObserver){DEFAULT_EVENTS, on_event, before_tick};
    recorder->room = room;
    room_set_observer(room, &recorder->observer);
    room_attach_journal(room, &recorder->journal);
    recorder_capture(recorder);
    return recorder;
}

void recorder_stop(Recorder *recorder) {
    room_set_observer(recorder->room, NULL);
    room_detach_journal(recorder->room, &recorder->journal);
    list_free(&recorder->journal.entries);
    list_free(&recorder->entry);
    stream_movers_release(&recorder->before);
    list_free(&recorder->before);
    list_free(&recorder->after);
    turns_release(&recorder->turns_before);
    list_free(&recorder->turns_before);
    list_free(&recorder->turns_after);
    tile_encoder_free(&recorder->encoder);
    free(recorder);
}

Buffer *recorder_entries(Recorder *recorder) {
    return &recorder->journal.entries;
}
