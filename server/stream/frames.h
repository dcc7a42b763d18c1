// The world as the clients of one rate see it. A frame is made once for them all and sorted into
// tiles, and each tile is encoded at most once, so a client costs only the bytes that it is sent.
#pragma once

#include "proto/model/drives.h"
#include "proto/wire/messages.h"
#include "proto/wire/tile_forecast.h"
#include "server/room/knowledge.h"

// What JSON carries more finely than the binary stream, in ten-thousandths.
typedef struct {
    int32_t x, y, vx, vy;
    float angle, omega;
    double radius;
    Compound *shape; // a reference, or NULL
} FineMotion;

typedef struct {
    Drives list;
    IndexList tiles;    // beside them
    LIST(bool) is_news; // beside them: the frame before did not have it so, in that tile
    IndexList by_tile;  // their positions
    IndexList starts;   // in that, for each tile; empty unless a client predicts
} FrameDrives;

// A bit for each tile, by row. Tile 0, which has the large movers, is in every set.
typedef struct {
    uint64_t rows[TILES_A_SIDE];
} TileSet;

typedef struct {
    TileSet viewed;        // it has the movers of these tiles alone
    StreamMovers movers;   // by tile, then by id
    LIST(FineMotion) fine; // beside them, if any client takes JSON
    Hints hints;           // beside them, if any client takes forecasts and they are few enough
    IndexList starts;      // for each tile
    Turns turns;           // of those that have one; by tile, then by id
    IndexList turn_starts; // for each tile, unless there are no turns
    bool has_turns;        // a client wanted them
    FrameDrives drives;
    double tile_size;
    double overhang; // how far a mover's rim may reach beyond its tile
    TileRange world; // the tiles that the world covers
    Vec size;
} Frame;

// How a client takes its snapshots.
typedef enum { CODING_JSON, CODING_PLAIN, CODING_FORECAST, CODING_COUNT } Coding;

// A tile's finished code.
typedef struct {
    uint32_t offset, length;
    bool is_made, is_forecast;
} Piece;

// For clients that take no forecasts, and for those that do.
typedef struct {
    Piece change[2], keyframe[2];
    Piece turns_change, turns_keyframe;
    Piece drives[2]; // all, and the changes
} TilePieces;

// All that a client's sections of tiles depend on.
typedef struct {
    uint64_t version; // of the channel; 0 matches nothing
    TileRange range, held;
    bool is_keyframe, is_current, forecasts;
} TilesWanted;

// A mover that a frame is to have.
typedef struct {
    uint32_t cursor; // from which world_next_mover finds it
    uint16_t tile;
    bool has_turn;
} KeptMover;

typedef LIST(KeptMover) KeptMovers;

// What a tile's forecasts carry from one frame to the next.
typedef struct {
    Hints held;          // by every client that has the tile
    uint64_t next_trial; // the version until which it is left to the plain code
} TileMemory;

typedef struct {
    uint32_t stride; // ticks from one frame to the next
    uint32_t members, takers[CODING_COUNT], turn_takers, drive_takers;
    int64_t beat;     // pulse / stride, when it last made a frame
    uint64_t serial;  // rises with each frame
    uint64_t version; // rises with each frame that differs from the one before
    uint64_t tick, movers_version;
    uint32_t travel;
    ForecastParams params; // its ticks are those between the two frames

    Frame current, previous;
    bool has_previous; // `previous` is the version before `current`
    IndexList scratch;
    KeptMovers kept;
    TileEncoder encoder;
    Forecaster forecaster;
    LIST(TilePieces) pieces;
    LIST(TileMemory) memories;
    Buffer codes, sections[2];

    // The last sections of tiles, for the next client who stands as that one did.
    Buffer tiles;
    TilesWanted tiles_wanted;

    // The last JSON list of movers, for the next client with the same view.
    Buffer json;
    Box json_box;
    bool json_is_made, json_is_partial;
} Channel;

// Adds the tiles that a view of this box may need. `box` may be UNSET, for everything.
void tile_set_add(TileSet *set, const Room *room, Box box);

// The frame has only the `known` movers. With NULL it has all.
void channel_capture(Channel *channel, const Room *room, const TileSet *viewed,
                     const KnownMovers *known);
size_t channel_memory(const Channel *channel);
void channel_free(Channel *channel);

// `box` may be UNSET, for everything.
TileRange frame_range(const Frame *frame, Box box);

static inline MoverSpan frame_tile(const Frame *frame, uint32_t tile) {
    if (tile + 1 >= frame->starts.count || !frame->movers.count)
        return (MoverSpan){0};
    const uint32_t *starts = frame->starts.items;
    return (MoverSpan){frame->movers.items + starts[tile], starts[tile + 1] - starts[tile]};
}

static inline TurnSpan frame_turns(const Frame *frame, uint32_t tile) {
    if (!frame->turns.count || tile + 1 >= frame->turn_starts.count)
        return (TurnSpan){0};
    const uint32_t *starts = frame->turn_starts.items;
    return (TurnSpan){frame->turns.items + starts[tile], starts[tile + 1] - starts[tile]};
}

// The tile after this one in a range, or 0 after the last. A walk starts at tile 0.
static inline uint32_t tile_range_next(TileRange range, uint32_t tile) {
    if (tile == 0)
        return tile_number(range.left, range.bottom);
    uint32_t column = (tile - 1) % TILES_A_SIDE, row = (tile - 1) / TILES_A_SIDE;
    if (column < range.right)
        return tile + 1;
    return row < range.top ? tile_number(range.left, row + 1) : 0;
}

// Whether a client at `version` can do without a keyframe.
static inline bool channel_can_continue(const Channel *channel, uint64_t version) {
    return version && (version == channel->version ||
                       (channel->has_previous && version + 1 == channel->version));
}

// frames_tiles.c: appends the sections with the tiles in `range`, for a client that holds the tiles
// `held` at `version`, or nothing if that is 0.
void channel_write_tiles(Channel *channel, Coding coding, TileRange range, TileRange held,
                         uint64_t version, Buffer *out);

// The same for the section of angles and shapes.
void channel_write_turns(Channel *channel, TileRange range, TileRange held, uint64_t version,
                         Buffer *out);

// frames_drives.c: the same for the body of a section of drives.
void channel_write_drives(Channel *channel, TileRange range, TileRange held, uint64_t version,
                          Buffer *out);

// `tiles` has each mover's, in the order of their ids. `tile_count` is that of Frame.starts.
void frame_drives_fill(FrameDrives *drives, const FrameDrives *before, const Room *room,
                       const KnownMovers *known, const IndexList *tiles, uint32_t tile_count);
bool frame_drives_equal(const FrameDrives *a, const FrameDrives *b);
void frame_drives_release(FrameDrives *drives);
void frame_drives_free(FrameDrives *drives);

// frames_json.c: makes `channel->json` the movers in a box, separated by commas.
void channel_make_json(Channel *channel, Box box);
