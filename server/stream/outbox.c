#include "server/stream/outbox.h"

// More than this is given back, since most turns need little.
enum { KEPT_BYTES = 256 * 1024 };

void outbox_add(Outbox *outbox, const Route *route, const Buffer *message) {
    list_push(&outbox->parcels, (Parcel){*route, outbox->bytes.count, message->count});
    buffer_add(&outbox->bytes, message->items, message->count);
}

void outbox_send(const Outbox *outbox, uint32_t from, uint32_t to, SendCounters *counters) {
    for (uint32_t i = from; i < to; i++) {
        const Parcel *parcel = &outbox->parcels.items[i];
        route_send(&parcel->route,
                   &(Buffer){outbox->bytes.items + parcel->start, parcel->length, 0}, counters);
    }
}

void outbox_empty(Outbox *outbox) {
    if (outbox->bytes.capacity > KEPT_BYTES && outbox->bytes.count < outbox->bytes.capacity / 4)
        outbox_free(outbox);
    outbox->parcels.count = outbox->bytes.count = 0;
}

void outbox_free(Outbox *outbox) {
    list_free(&outbox->parcels);
    list_free(&outbox->bytes);
}
