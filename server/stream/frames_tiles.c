// A frame's movers in binary. Each tile's code is made when the first client needs it.
#include "server/stream/frames.h"

enum {
    FRAMES_BETWEEN_TRIALS = 16, // of a forecast, where the last did not pay
    SECTION_HEAD_BYTES = 9,     // what the first forecast in a snapshot costs besides
};

static MoverSpan movers_before(const Channel *channel, uint32_t tile, bool is_change) {
    return is_change ? frame_tile(&channel->previous, tile) : (MoverSpan){0};
}

static Piece make_plain(Channel *channel, uint32_t tile, bool is_change) {
    uint32_t offset = channel->codes.count;
    tile_encode(&channel->encoder, movers_before(channel, tile, is_change),
                frame_tile(&channel->current, tile), channel->travel, &channel->codes);
    return (Piece){offset, channel->codes.count - offset, .is_made = true};
}

// Must be called right after make_plain, which works out which movers entered and left the tile.
static Piece make_forecast(Channel *channel, uint32_t tile, bool is_change, Hints *held,
                           uint32_t *hint_bytes) {
    const Frame *frame = &channel->current;
    uint32_t offset = channel->codes.count;
    TileChange change = {movers_before(channel, tile, is_change), frame_tile(frame, tile),
                         &channel->encoder,
                         is_change ? frame->hints.items + frame->starts.items[tile] : NULL};
    *hint_bytes = tile_encode_forecast(&channel->forecaster, &change, &channel->params, held,
                                       &channel->codes);
    return (Piece){offset, channel->codes.count - offset, .is_made = true, .is_forecast = true};
}

static TileMemory *memory_of(Channel *channel, uint32_t tile) {
    while (channel->memories.count <= tile)
        list_push(&channel->memories, (TileMemory){0});
    return &channel->memories.items[tile];
}

// The shorter of the two codes.
static Piece make_best_change(Channel *channel, uint32_t tile) {
    TileMemory *memory = memory_of(channel, tile);
    Piece plain = make_plain(channel, tile, true);
    if (!plain.length)
        return plain;
    if (channel->current.hints.count && forecast_params_is_valid(&channel->params) &&
        channel->version >= memory->next_trial) {
        bool is_trial = !memory->held.count;
        uint32_t hint_bytes;
        Piece forecast = make_forecast(channel, tile, true, &memory->held, &hint_bytes);
        // The first hints serve for many frames, so one frame does not bear all their cost.
        uint32_t spared = is_trial ? hint_bytes - hint_bytes / FRAMES_BETWEEN_TRIALS : 0;
        if (forecast.length - spared + SECTION_HEAD_BYTES < plain.length)
            return forecast;
        memory->next_trial = channel->version + FRAMES_BETWEEN_TRIALS;
    }
    memory->held.count = 0;
    return plain;
}

static Piece change_of(Channel *channel, uint32_t tile, bool forecasts) {
    Piece *piece = &channel->pieces.items[tile].change[forecasts];
    if (!piece->is_made)
        *piece = forecasts ? make_best_change(channel, tile) : make_plain(channel, tile, true);
    return *piece;
}

static Piece keyframe_of(Channel *channel, uint32_t tile, bool forecasts) {
    Piece *piece = &channel->pieces.items[tile].keyframe[forecasts];
    if (piece->is_made)
        return *piece;
    // A newcomer must get the hints that the others will have once they have had this frame.
    if (forecasts && channel->has_previous)
        change_of(channel, tile, true);
    *piece = make_plain(channel, tile, false);
    if (forecasts && piece->length && memory_of(channel, tile)->held.count)
        *piece =
            make_forecast(channel, tile, false, &memory_of(channel, tile)->held, &(uint32_t){0});
    return *piece;
}

// One section's list of codes.
typedef struct {
    Buffer *body;
    uint32_t next_tile;
} CodeList;

static void add_code(const Channel *channel, CodeList *list, uint32_t tile, Piece piece) {
    if (!piece.length)
        return;
    buffer_add_varint(list->body, tile - list->next_tile);
    buffer_add_sized(list->body, channel->codes.items + piece.offset, piece.length);
    list->next_tile = tile + 1;
}

static Piece turns_of(Channel *channel, uint32_t tile, bool is_change) {
    TilePieces *pieces = &channel->pieces.items[tile];
    Piece *piece = is_change ? &pieces->turns_change : &pieces->turns_keyframe;
    if (!piece->is_made) {
        uint32_t offset = channel->codes.count;
        turns_encode(is_change ? frame_turns(&channel->previous, tile) : (TurnSpan){0},
                     frame_turns(&channel->current, tile), channel->travel, &channel->codes);
        *piece = (Piece){offset, channel->codes.count - offset, .is_made = true};
    }
    return *piece;
}

void channel_write_turns(Channel *channel, TileRange range, TileRange held, uint64_t version,
                         Buffer *out) {
    if (!channel->current.turns.count && !channel->previous.turns.count)
        return;
    bool keyframe = !channel_can_continue(channel, version);
    CodeList list = {&channel->sections[0], 0};
    list.body->count = 0;
    uint32_t tile = 0;
    do {
        bool is_held = !keyframe && tile_range_holds(held, tile);
        if (!is_held || version != channel->version)
            add_code(channel, &list, tile, turns_of(channel, tile, is_held));
        tile = tile_range_next(range, tile);
    } while (tile);
    if (list.next_tile)
        section_write(SECTION_TURNS, list.body->items, list.body->count, out);
}

static void write_tiles(Channel *channel, TilesWanted wanted, Buffer *out) {
    bool keyframe = wanted.is_keyframe, is_current = wanted.is_current,
         forecasts = wanted.forecasts;
    TileRange range = wanted.range, held = wanted.held;
    CodeList plain = {&channel->sections[0], 0}, forecast = {&channel->sections[1], 0};
    plain.body->count = forecast.body->count = 0;
    tiles_header_write(&(TilesHeader){keyframe, is_current ? 0 : channel->params.ticks,
                                      is_current ? 0 : channel->travel, range},
                       plain.body);
    forecast_params_write(&channel->params, forecast.body);
    uint32_t tile = 0;
    do {
        bool is_held = !keyframe && tile_range_holds(held, tile);
        Piece piece = !is_held     ? keyframe_of(channel, tile, forecasts)
                      : is_current ? (Piece){0}
                                   : change_of(channel, tile, forecasts);
        add_code(channel, piece.is_forecast ? &forecast : &plain, tile, piece);
        tile = tile_range_next(range, tile);
    } while (tile);
    section_write(SECTION_TILES, plain.body->items, plain.body->count, out);
    if (forecast.next_tile)
        section_write(SECTION_FORECASTS, forecast.body->items, forecast.body->count, out);
}

static bool tiles_wanted_equal(TilesWanted a, TilesWanted b) {
    return a.version == b.version && tile_range_equal(a.range, b.range) &&
           tile_range_equal(a.held, b.held) && a.is_keyframe == b.is_keyframe &&
           a.is_current == b.is_current && a.forecasts == b.forecasts;
}

void channel_write_tiles(Channel *channel, Coding coding, TileRange range, TileRange held,
                         uint64_t version, Buffer *out) {
    TilesWanted wanted = {channel->version,
                          range,
                          held,
                          .is_keyframe = !channel_can_continue(channel, version),
                          .is_current = version == channel->version,
                          .forecasts = coding == CODING_FORECAST};
    // A keyframe is large, and is for one client.
    if (wanted.is_keyframe || !wanted.version) {
        write_tiles(channel, wanted, out);
        return;
    }
    if (!tiles_wanted_equal(wanted, channel->tiles_wanted)) {
        channel->tiles.count = 0;
        channel->tiles_wanted = wanted;
        write_tiles(channel, wanted, &channel->tiles);
    }
    buffer_add(out, channel->tiles.items, channel->tiles.count);
}
