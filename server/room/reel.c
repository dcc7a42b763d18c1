#include "server/room/reel.h"

#include "server/room/journal.h"

// Returns false at the end of the file.
static bool next_entry(const Reel *reel, Cue *cue, uint8_t *kind, Reader *body) {
    while (!reader_left(&cue->rest) && cue->record + 1 < reel->file.records.count)
        cue->rest = reel->file.records.items[++cue->record];
    if (!reader_left(&cue->rest))
        return false;
    *kind = read_byte(&cue->rest);
    *body = read_sized(&cue->rest);
    return !cue->rest.failed;
}

// The first record starts with the room's name and its tick.
static uint64_t first_tick(const RecordFile *file) {
    Reader record = file->records.count ? file->records.items[0] : (Reader){0},
           head = read_sized(&record);
    read_sized(&head);
    return read_varint(&head);
}

bool reel_open(Reel *reel, RecordFile *file) {
    *reel = (Reel){.file = *file, .cue.tick = first_tick(file)};
    *file = (RecordFile){0};
    uint8_t kind = 0;
    Reader body;
    for (Cue before = reel->cue; next_entry(reel, &reel->cue, &kind, &body); before = reel->cue) {
        if (kind == ENTRY_TICKS)
            reel->cue.tick += read_byte(&body);
        else if (kind == ENTRY_KEYFRAME)
            list_push(&reel->keyframes, before);
        else if (kind == ENTRY_ROSTER)
            reel->last_player = read_varint32(&body) & INT32_MAX;
    }
    reel->last_tick = reel->cue.tick;
    return !reel->cue.rest.failed && reel->keyframes.count && reel_seek(reel, 0);
}

void reel_close(Reel *reel) {
    record_file_free(&reel->file);
    stream_movers_release(&reel->movers);
    list_free(&reel->movers);
    list_free(&reel->scratch);
    list_free(&reel->keyframes);
    list_free(&reel->events);
}

static bool take_frame(Reel *reel, Reader body) {
    uint32_t travel = read_varint32(&body);
    reel->has_moved = true;
    if (travel <= MAX_TRAVEL &&
        (!reader_left(&body) || tile_decode(&body, travel, &reel->movers, &reel->scratch)))
        return true;
    stream_movers_release(&reel->movers);
    return false;
}

static bool take(Reel *reel, uint8_t kind, Reader body) {
    switch (kind) {
    case ENTRY_TICKS: reel->ticks_waiting = read_byte(&body); break;
    case ENTRY_KEYFRAME: stream_movers_release(&reel->movers); return take_frame(reel, body);
    case ENTRY_FRAME: return take_frame(reel, body);
    case ENTRY_HASH: reel->hash = read_word64(&body); break;
    case ENTRY_SCENERY: reel->scenery = body; break;
    case ENTRY_STATE: reel->state = body; break;
    case ENTRY_ROSTER: reel->roster = body; break;
    case ENTRY_EVENT: list_push(&reel->events, body); break;
    default: break;
    }
    return true;
}

bool reel_play_to(Reel *reel, uint64_t tick) {
    uint8_t kind = 0;
    Reader body;
    for (;;) {
        for (; reel->ticks_waiting && reel->cue.tick < tick; reel->ticks_waiting--)
            reel->cue.tick++;
        if (reel->ticks_waiting || !next_entry(reel, &reel->cue, &kind, &body))
            return true;
        if (!take(reel, kind, body))
            return false;
    }
}

bool reel_seek(Reel *reel, uint64_t tick) {
    uint32_t position = reel->keyframes.count - 1;
    while (position && reel->keyframes.items[position].tick > tick)
        position--;
    reel->cue = reel->keyframes.items[position];
    reel->ticks_waiting = 0;
    bool played = reel_play_to(reel, tick);
    reel->events.count = 0;
    return played;
}
