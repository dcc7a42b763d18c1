#include "server/stream/outbox.h"

// More than this is given back, once so many turns have not needed it. Most turns have no frame.
enum { KEPT_BYTES = 256 * 1024, KEPT_TURNS = 32 };

// A message's head is about this long, and never longer than the most.
enum { HEAD_BYTES = 192, MOST_HEAD_BYTES = 2 * HEAD_BYTES + MAX_PREFIX_BYTES };

static Extent store(Outbox *outbox, const char *bytes, uint32_t length) {
    Extent extent = {outbox->bytes.count, length};
    buffer_add(&outbox->bytes, bytes, length);
    return extent;
}

static bool ends_with(const Outbox *outbox, const char *body, uint32_t length, Extent tail) {
    return tail.length && tail.length <= length && length - tail.length <= 2 * HEAD_BYTES &&
           memcmp(body + length - tail.length, outbox->bytes.items + tail.start, tail.length) == 0;
}

void outbox_add(Outbox *outbox, const Route *route, const Buffer *prefix, const char *body,
                uint32_t length) {
    assert(prefix->count <= MAX_PREFIX_BYTES);
    uint32_t count = outbox->parcels.count;
    Extent tail = count ? outbox->parcels.items[count - 1].tail : (Extent){0};
    bool is_shared = ends_with(outbox, body, length, tail);
    uint32_t own = is_shared ? length - tail.length : length < HEAD_BYTES ? length : HEAD_BYTES;
    Extent head = store(outbox, prefix->items, prefix->count);
    head.length += store(outbox, body, own).length;
    if (!is_shared)
        tail = store(outbox, body + own, length - own);
    list_push(&outbox->parcels, (Parcel){*route, head, tail});
    outbox->length += prefix->count + length;
}

// A shared tail is copied once, and each head in turn is put in front of it.
void outbox_send(Outbox *outbox, uint32_t from, uint32_t to, SendCounters *counters) {
    enum { TAIL_AT = SEND_HEADROOM + MOST_HEAD_BYTES };

    char *bytes = outbox->bytes.items;
    uint32_t joined_start = UINT32_MAX;
    for (uint32_t i = from; i < to; i++) {
        const Parcel *parcel = &outbox->parcels.items[i];
        Extent head = parcel->head, tail = parcel->tail;
        uint32_t length = head.length + tail.length;
        if (tail.start >= head.start) {
            route_send(&parcel->route, &(Buffer){bytes + head.start, length, 0}, counters);
            continue;
        }
        if (tail.start != joined_start) {
            list_resize(&outbox->joined, TAIL_AT);
            buffer_add(&outbox->joined, bytes + tail.start, tail.length);
            joined_start = tail.start;
        }
        char *message =
            memcpy(outbox->joined.items + TAIL_AT - head.length, bytes + head.start, head.length);
        route_send_in_place(&parcel->route, message, length, counters);
    }
}

void outbox_empty(Outbox *outbox) {
    bool is_roomy =
        outbox->bytes.capacity > KEPT_BYTES && outbox->bytes.count < outbox->bytes.capacity / 4;
    outbox->roomy_turns = is_roomy ? outbox->roomy_turns + 1 : 0;
    if (outbox->roomy_turns == KEPT_TURNS)
        outbox_free(outbox);
    outbox->length = outbox->parcels.count = outbox->bytes.count = 0;
}

void outbox_free(Outbox *outbox) {
    list_free(&outbox->parcels);
    list_free(&outbox->bytes);
    list_free(&outbox->joined);
}
