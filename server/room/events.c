#include "server/room/events.h"

#include <inttypes.h>

static Event *event_at(const Events *events, uint64_t seq) {
    return &events->ring[seq % events->capacity];
}

static void grow(Events *events) {
    Events old = *events;
    events->capacity = old.capacity ? 2 * old.capacity : 16;
    events->ring = memory_zeroed(events->capacity, sizeof(Event));
    for (uint64_t seq = old.dropped + 1; old.capacity && seq <= old.last; seq++)
        *event_at(events, seq) = *event_at(&old, seq);
    free(old.ring);
}

void events_add(Events *events, EventKind kind, uint32_t audience, uint64_t tick, json_t *fields) {
    if (events->last - events->dropped == MAX_EVENT_BACKLOG)
        events_drop_until(events, events->dropped + 1);
    if (events->last - events->dropped == events->capacity)
        grow(events);
    Buffer text = {0};
    buffer_printf(&text, "{\"seq\":%" PRIu64 ",\"tick\":%" PRIu64 ",\"event\":\"%s\"",
                  ++events->last, tick, event_names[kind]);
    uint32_t brace = text.count;
    json_write(&text, fields);
    text.items[brace] = json_object_size(fields) ? ',' : ' ';
    *event_at(events, events->last) = (Event){kind, audience, tick, buffer_text(&text)};
}

void events_drop_until(Events *events, uint64_t cursor) {
    while (events->dropped < cursor)
        free(event_at(events, ++events->dropped)->text);
}

void events_free(Events *events) {
    events_drop_until(events, events->last);
    free(events->ring);
}

static bool is_for(const Event *event, Listener listener) {
    return listener.kinds >> event->kind & 1 &&
           (event->audience == FOR_EVERYONE || event->audience == listener.player ||
            (event->audience == FOR_ADMINS && listener.sees_errors) ||
            (event->audience == FOR_REFEREES && listener.referee));
}

uint64_t events_write(const Events *events, Listener listener, uint64_t cursor, uint64_t until,
                      size_t byte_limit, Buffer *out) {
    uint32_t start = out->count;
    if (cursor < events->dropped && listener.kinds) {
        uint64_t tick =
            events->dropped < events->last ? event_at(events, events->dropped + 1)->tick : 0;
        buffer_printf(out,
                      "{\"seq\":%" PRIu64 ",\"tick\":%" PRIu64
                      ",\"event\":\"gap\",\"missed\":%" PRIu64 "}",
                      events->dropped, tick, events->dropped - cursor);
    }
    cursor = cursor < events->dropped ? events->dropped : cursor;
    while (cursor < until && out->count - start < byte_limit) {
        const Event *event = event_at(events, ++cursor);
        if (is_for(event, listener)) {
            buffer_add_text(out, out->count > start ? "," : "");
            buffer_add_text(out, event->text);
        }
    }
    return cursor;
}
