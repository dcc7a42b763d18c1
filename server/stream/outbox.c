#include "server/stream/outbox.h"

// More than this is given back, once so many turns have not needed it. Most turns have no frame.
enum { KEPT_BYTES = 256 * 1024, KEPT_TURNS = 32 };

// A message's head is about this long.
enum { HEAD_BYTES = 192 };

static Extent store(Outbox *outbox, const char *bytes, uint32_t length) {
    Extent extent = {outbox->bytes.count, length};
    buffer_add(&outbox->bytes, bytes, length);
    return extent;
}

static bool ends_with(const Outbox *outbox, const Buffer *message, Extent tail) {
    return tail.length && tail.length <= message->count &&
           message->count - tail.length <= 2 * HEAD_BYTES &&
           memcmp(message->items + message->count - tail.length, outbox->bytes.items + tail.start,
                  tail.length) == 0;
}

void outbox_add(Outbox *outbox, const Route *route, const Buffer *message) {
    uint32_t length = message->count, count = outbox->parcels.count;
    Extent tail = count ? outbox->parcels.items[count - 1].tail : (Extent){0};
    bool is_shared = ends_with(outbox, message, tail);
    Extent head = store(outbox, message->items,
                        is_shared             ? length - tail.length
                        : length < HEAD_BYTES ? length
                                              : HEAD_BYTES);
    if (!is_shared)
        tail = store(outbox, message->items + head.length, length - head.length);
    list_push(&outbox->parcels, (Parcel){*route, head, tail});
    outbox->length += length;
}

void outbox_send(Outbox *outbox, uint32_t from, uint32_t to, SendCounters *counters) {
    for (uint32_t i = from; i < to; i++) {
        const Parcel *parcel = &outbox->parcels.items[i];
        Buffer message = {outbox->bytes.items + parcel->head.start,
                          parcel->head.length + parcel->tail.length, 0};
        if (parcel->tail.start < parcel->head.start) {
            outbox->joined.count = 0;
            buffer_add(&outbox->joined, message.items, parcel->head.length);
            buffer_add(&outbox->joined, outbox->bytes.items + parcel->tail.start,
                       parcel->tail.length);
            message = outbox->joined;
        }
        route_send(&parcel->route, &message, counters);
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
