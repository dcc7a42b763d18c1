#include "server/replay/recorded_geometry.h"

#include "server/scene/instance_image.h"

// What has been read between the two.
static Reader passed(Reader before, const Reader *after) {
    return reader_of(before.at, reader_left(&before) - reader_left(after));
}

static void put(RecordedGeometry *geometry, RecordedItem item, bool is_removed) {
    uint32_t position = list_seek_id(&geometry->items, item.id);
    bool is_known = list_find_id(&geometry->items, item.id);
    if (is_known && is_removed)
        list_remove(&geometry->items, position);
    else if (is_known)
        geometry->items.items[position] = item;
    else if (!is_removed)
        list_insert(&geometry->items, position, item);
}

bool recorded_geometry_take(RecordedGeometry *geometry, Reader in, bool is_whole) {
    Reader start = in;
    for (uint32_t layers = read_varint32(&in); layers && !in.failed; layers--)
        read_sized(&in);
    read_sized(&in);
    geometry->head = passed(start, &in);
    if (is_whole)
        geometry->items.count = 0;
    for (uint32_t last = 0;;) {
        start = in;
        uint32_t id = read_varint32(&in);
        if (!id)
            break;
        uint8_t kind = read_byte(&in);
        read_sized(&in);
        if (in.failed || id <= last)
            return false;
        put(geometry, (RecordedItem){last = id, passed(start, &in)}, kind == GEOMETRY_REMOVED);
    }
    geometry->last_id = read_varint32(&in);
    return !in.failed;
}

void recorded_geometry_write(const RecordedGeometry *geometry, Buffer *out) {
    buffer_add(out, geometry->head.at, reader_left(&geometry->head));
    list_each (item, &geometry->items)
        buffer_add(out, item->bytes.at, reader_left(&item->bytes));
    buffer_add_varint(out, 0);
    buffer_add_varint(out, geometry->last_id);
}
