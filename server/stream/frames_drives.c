// A frame's drives, for the clients that predict.
#include "server/room/drives.h"
#include "server/stream/frames.h"

static bool is_news(const FrameDrives *before, const Drive *drive, uint32_t tile) {
    const Drive *old = list_find_id(&before->list, drive->id);
    return !old || !drives_equal(old, drive) ||
           before->tiles.items[old - before->list.items] != tile;
}

void frame_drives_fill(FrameDrives *drives, const FrameDrives *before, const Room *room,
                       const KnownMovers *known, const IndexList *tiles, uint32_t tile_count) {
    room_list_drives(room, known, &before->list, &drives->list, &drives->tiles);
    list_clear_to(&drives->starts, tile_count);
    uint32_t *starts = drives->starts.items;
    list_resize(&drives->is_news, drives->list.count);
    for (uint32_t i = 0; i < drives->list.count; i++) {
        uint32_t place = drives->tiles.items[i],
                 tile = place == UINT32_MAX ? 0 : tiles->items[place];
        drives->tiles.items[i] = tile;
        drives->is_news.items[i] = is_news(before, &drives->list.items[i], tile);
        starts[tile + 2]++;
    }
    for (uint32_t tile = 2; tile < tile_count; tile++)
        starts[tile] += starts[tile - 1];
    list_resize(&drives->by_tile, drives->list.count);
    for (uint32_t i = 0; i < drives->list.count; i++)
        drives->by_tile.items[starts[drives->tiles.items[i] + 1]++] = i;
}

bool frame_drives_equal(const FrameDrives *a, const FrameDrives *b) {
    bool equal = a->list.count == b->list.count && a->starts.count == b->starts.count;
    for (uint32_t i = 0; equal && i < a->list.count; i++)
        equal = drives_equal(&a->list.items[i], &b->list.items[i]);
    return equal;
}

void frame_drives_release(FrameDrives *drives) {
    drives_release(&drives->list);
    drives->tiles.count = drives->starts.count = 0;
}

void frame_drives_free(FrameDrives *drives) {
    frame_drives_release(drives);
    list_free(&drives->list);
    list_free(&drives->tiles);
    list_free(&drives->is_news);
    list_free(&drives->by_tile);
    list_free(&drives->starts);
}

static Piece drives_of(Channel *channel, uint32_t tile, bool is_change) {
    const FrameDrives *drives = &channel->current.drives;
    Piece *piece = &channel->pieces.items[tile].drives[is_change];
    if (piece->is_made)
        return *piece;
    IndexList *positions = &channel->scratch;
    positions->count = 0;
    for (uint32_t i = drives->starts.items[tile]; i < drives->starts.items[tile + 1]; i++)
        if (!is_change || drives->is_news.items[drives->by_tile.items[i]])
            list_push(positions, drives->by_tile.items[i]);
    uint32_t offset = channel->codes.count;
    drives_encode(&drives->list, positions, &channel->codes);
    return *piece = (Piece){offset, channel->codes.count - offset, .is_made = true};
}

void channel_write_drives(Channel *channel, TileRange range, TileRange held, uint64_t version,
                          Buffer *out) {
    if (!channel->current.drives.list.count)
        return;
    bool keyframe = !channel_can_continue(channel, version);
    uint32_t tile = 0;
    do {
        bool is_held = !keyframe && tile_range_holds(held, tile);
        Piece piece =
            is_held && version == channel->version ? (Piece){0} : drives_of(channel, tile, is_held);
        if (piece.length)
            buffer_add(out, channel->codes.items + piece.offset, piece.length);
        tile = tile_range_next(range, tile);
    } while (tile);
}
