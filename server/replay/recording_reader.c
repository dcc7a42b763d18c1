#include "server/replay/recording_reader.h"

#include "server/room/journal.h"

// Returns false at the end of the file.
static bool next_entry(const RecordingReader *reader, RecordingCursor *cursor, uint8_t *kind,
                       Reader *body) {
    while (!reader_left(&cursor->rest) && cursor->record + 1 < reader->file.records.count)
        cursor->rest = reader->file.records.items[++cursor->record];
    if (!reader_left(&cursor->rest))
        return false;
    *kind = read_byte(&cursor->rest);
    *body = read_sized(&cursor->rest);
    return !cursor->rest.failed;
}

// The first record starts with the room's name and its tick.
static uint64_t first_tick(const RecordFile *file) {
    Reader record = file->records.count ? file->records.items[0] : (Reader){0},
           head = read_sized(&record);
    read_sized(&head);
    return read_varint(&head);
}

bool recording_reader_open(RecordingReader *reader, RecordFile *file) {
    *reader = (RecordingReader){.file = *file, .cursor.tick = first_tick(file)};
    if (file->records.count)
        recorded_levels_start(&reader->levels, file->records.items[0], file->format);
    *file = (RecordFile){0};
    uint8_t kind = 0;
    Reader body;
    for (RecordingCursor before = reader->cursor; next_entry(reader, &reader->cursor, &kind, &body);
         before = reader->cursor) {
        if (kind == ENTRY_TICKS)
            reader->cursor.tick += read_byte(&body);
        else if (kind == ENTRY_KEYFRAME)
            list_push(&reader->keyframes, before);
        else if (kind == ENTRY_ROSTER)
            reader->last_player = read_varint32(&body) & INT32_MAX;
        else
            recorded_levels_take(&reader->levels, kind, body, reader->file.format);
    }
    reader->last_tick = reader->cursor.tick;
    return !reader->cursor.rest.failed && reader->keyframes.count &&
           recording_reader_seek(reader, 0);
}

void recording_reader_close(RecordingReader *reader) {
    record_file_free(&reader->file);
    stream_movers_release(&reader->movers);
    list_free(&reader->movers);
    list_free(&reader->scratch);
    turns_release(&reader->turns);
    list_free(&reader->turns);
    list_free(&reader->turns_scratch);
    list_free(&reader->geometry.items);
    list_free(&reader->keyframes);
    recorded_levels_free(&reader->levels);
    list_free(&reader->events);
}

static bool take_frame(RecordingReader *reader, Reader body) {
    uint32_t travel = read_varint32(&body);
    reader->has_moved = true;
    if (travel <= MAX_TRAVEL &&
        (!reader_left(&body) || tile_decode(&body, travel, &reader->movers, &reader->scratch)))
        return true;
    stream_movers_release(&reader->movers);
    return false;
}

static bool take_turns(RecordingReader *reader, Reader body) {
    uint32_t travel = read_varint32(&body);
    reader->has_moved = true;
    if (travel <= MAX_TRAVEL && turns_decode(&body, travel, &reader->turns, &reader->turns_scratch))
        return true;
    turns_release(&reader->turns);
    return false;
}

static bool take(RecordingReader *reader, uint8_t kind, Reader body) {
    switch (kind) {
    case ENTRY_TICKS: reader->ticks_waiting = read_byte(&body); break;
    case ENTRY_KEYFRAME:
        stream_movers_release(&reader->movers);
        turns_release(&reader->turns);
        return take_frame(reader, body);
    case ENTRY_TURNS: return take_turns(reader, body);
    case ENTRY_FRAME: return take_frame(reader, body);
    case ENTRY_HASH: reader->hash = read_word64(&body); break;
    case ENTRY_SCENERY:
        reader->geometry_entry = body.at;
        reader->scene = read_sized(&body);
        return recorded_geometry_take(&reader->geometry, body, true);
    case ENTRY_GEOMETRY:
        reader->geometry_entry = body.at;
        return recorded_geometry_take(&reader->geometry, body, false);
    case ENTRY_STATE: reader->state = body; break;
    case ENTRY_ROSTER: reader->roster = body; break;
    case ENTRY_EVENT: list_push(&reader->events, body); break;
    default: break;
    }
    return true;
}

bool recording_reader_play_to(RecordingReader *reader, uint64_t tick) {
    uint8_t kind = 0;
    Reader body;
    for (;;) {
        for (; reader->ticks_waiting && reader->cursor.tick < tick; reader->ticks_waiting--)
            reader->cursor.tick++;
        if (reader->ticks_waiting || !next_entry(reader, &reader->cursor, &kind, &body))
            return true;
        if (!take(reader, kind, body))
            return false;
    }
}

bool recording_reader_seek(RecordingReader *reader, uint64_t tick) {
    uint32_t position = reader->keyframes.count - 1;
    while (position && reader->keyframes.items[position].tick > tick)
        position--;
    reader->cursor = reader->keyframes.items[position];
    reader->ticks_waiting = 0;
    bool played = recording_reader_play_to(reader, tick);
    reader->events.count = 0;
    return played;
}

bool recording_refuse(const RecordFile *file, const char *path, const Reader *in, Error *error) {
    return fail(error, ERROR_BAD_REQUEST,
                "%.250s: at offset %zu: the recording is malformed, or ends before it begins", path,
                in->at ? (size_t)((const char *)in->at - file->blob.bytes) : file->whole_bytes);
}
