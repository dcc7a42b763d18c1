#include "server/room/events.h"

#include <inttypes.h>

static Event *event_at(const EventQueue *queue, uint32_t position) {
    return &queue->ring[(queue->first + position) & (queue->capacity - 1)];
}

static void grow(EventQueue *queue) {
    EventQueue old = *queue;
    queue->capacity = old.capacity ? 2 * old.capacity : 16;
    queue->ring = memory_zeroed(queue->capacity, sizeof(Event));
    queue->first = 0;
    for (uint32_t i = 0; i < old.count; i++)
        queue->ring[i] = *event_at(&old, i);
    free(old.ring);
}

static Event drop_oldest(Events *events, EventQueue *queue) {
    Event oldest = *event_at(queue, 0);
    free(oldest.text);
    oldest.text = NULL;
    events->bytes -= sizeof oldest + oldest.length;
    queue->first++;
    queue->count--;
    return oldest;
}

static void push(Events *events, EventQueue *queue, Event event) {
    if (queue->count == queue->capacity)
        grow(queue);
    *event_at(queue, queue->count++) = event;
    events->bytes += sizeof event + event.length;
}

// Takes over the text.
static void add(Events *events, EventQueue *queue, uint32_t audience, uint64_t tick, Buffer text) {
    if (queue->count >= events->backlog) {
        queue->newest_lost = drop_oldest(events, queue);
        queue->lost++;
    }
    push(events, queue,
         (Event){++events->last, tick, audience, text.count,
                 memory_resize(text.items, text.count, 1)});
}

static void write_head(uint64_t seq, uint64_t tick, const char *name, Buffer *out) {
    buffer_printf(out, "{\"seq\":%" PRIu64 ",\"tick\":%" PRIu64 ",\"event\":\"%s\"", seq, tick,
                  name);
}

static void write_gap(uint64_t seq, uint64_t tick, uint64_t missed, Buffer *out) {
    write_head(seq, tick, "gap", out);
    buffer_printf(out, ",\"missed\":%" PRIu64 "}", missed);
}

void events_add(Events *events, EventKind kind, uint32_t audience, uint64_t tick,
                const Buffer *fields) {
    Buffer text = {0};
    write_head(events->last + 1, tick, event_names[kind], &text);
    uint32_t brace = text.count;
    buffer_add(&text, fields->items, fields->count);
    text.items[brace] = fields->count > 2 ? ',' : ' ';
    add(events, &events->queues[kind], audience, tick, text);
}

void events_add_gap(Events *events, EventKind kind, uint64_t tick) {
    Buffer text = {0};
    write_gap(events->last + 1, tick, 0, &text);
    add(events, &events->queues[kind], FOR_EVERYONE, tick, text);
}

void events_confirm(Events *events, EventKind kind, uint64_t cursor) {
    EventQueue *queue = &events->queues[kind];
    while (queue->count && event_at(queue, 0)->seq <= cursor)
        drop_oldest(events, queue);
    if (cursor >= queue->newest_lost.seq)
        queue->lost = 0;
    if (queue->count)
        return;
    free(queue->ring);
    *queue = (EventQueue){0};
}

void events_clear(Events *events) {
    for (EventKind kind = 0; kind < EVENT_KIND_COUNT; kind++)
        events_confirm(events, kind, events->last);
}

void events_destroy(Events *events) {
    if (events)
        events_clear(events);
    free(events);
}

uint64_t events_newest(const Events *events, EventKind kind) {
    const EventQueue *queue = &events->queues[kind];
    return queue->count ? event_at(queue, queue->count - 1)->seq : 0;
}

// Moving

void events_save(const Events *events, Buffer *out) {
    buffer_add_varint(out, events->last);
    for (EventKind kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        const EventQueue *queue = &events->queues[kind];
        if (!queue->count)
            continue;
        const uint64_t head[] = {queue->count, kind, queue->lost, queue->newest_lost.seq,
                                 queue->newest_lost.tick};
        for (size_t i = 0; i < COUNT_OF(head); i++)
            buffer_add_varint(out, head[i]);
        for (uint32_t i = 0; i < queue->count; i++) {
            const Event *event = event_at(queue, i);
            buffer_add_varint(out, event->seq);
            buffer_add_varint(out, event->tick);
            buffer_add_varint(out, event->audience);
            buffer_add_sized(out, event->text, event->length);
        }
    }
    buffer_add_varint(out, 0);
}

static void load_queue(Events *events, EventQueue *queue, uint32_t count, Reader *in) {
    queue->lost = read_varint(in);
    queue->newest_lost.seq = read_varint(in);
    queue->newest_lost.tick = read_varint(in);
    for (uint64_t last = queue->newest_lost.seq; count && !in->failed; count--) {
        Event event = {.seq = read_varint(in)};
        event.tick = read_varint(in);
        event.audience = read_varint32(in);
        Reader text = read_sized(in);
        event.length = (uint32_t)reader_left(&text);
        in->failed |= event.seq <= last || event.seq > events->last || !event.length;
        if (in->failed)
            return;
        event.text = memory_copy(text.at, event.length);
        push(events, queue, event);
        last = event.seq;
    }
}

void events_load(Events *events, Reader *in) {
    events->last = read_varint(in);
    for (uint32_t count; (count = read_varint32(in));) {
        uint32_t kind = read_varint32(in);
        in->failed |=
            kind >= EVENT_KIND_COUNT || events->queues[kind].count || count > events->backlog;
        if (in->failed)
            return;
        load_queue(events, &events->queues[kind], count, in);
    }
}

// Reading

// A reader's place in one queue.
typedef struct {
    const EventQueue *queue;
    uint32_t position;
    bool is_at_gap; // the events that it missed come first, as one
} Place;

static Place place_after(const EventQueue *queue, uint64_t cursor) {
    uint32_t low = 0;
    for (uint32_t high = queue->count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (event_at(queue, middle)->seq <= cursor)
            low = middle + 1;
        else
            high = middle;
    }
    return (Place){queue, low, queue->lost && cursor < queue->newest_lost.seq};
}

static const Event *next_at(const Place *place) {
    return place->is_at_gap ? &place->queue->newest_lost : event_at(place->queue, place->position);
}

bool listener_is_among(Listener listener, uint32_t audience) {
    return audience == FOR_EVERYONE || audience == listener.player ||
           (audience == FOR_ADMINS && listener.sees_errors) ||
           (audience == FOR_REFEREES && listener.referee);
}

uint64_t events_write(const Events *events, Listener listener, uint64_t cursor, uint64_t until,
                      size_t byte_limit, Buffer *out) {
    Place places[EVENT_KIND_COUNT];
    uint32_t count = 0, start = out->count;
    uint64_t from = cursor;
    for (EventKind kind = 0; cursor < until && kind < EVENT_KIND_COUNT; kind++)
        if (listener.kinds >> kind & 1 && events_newest(events, kind) > cursor)
            places[count++] = place_after(&events->queues[kind], cursor);
    while (count) {
        Place *first = places;
        for (Place *place = places + 1; place < places + count; place++)
            first = next_at(place)->seq < next_at(first)->seq ? place : first;
        const Event *event = next_at(first);
        if (event->seq > until)
            break;
        if (out->count - start >= byte_limit)
            return cursor;
        cursor = event->seq;
        bool is_for_it = listener_is_among(listener, event->audience);
        if (out->count > start && (first->is_at_gap || is_for_it))
            buffer_add_byte(out, ',');
        if (first->is_at_gap)
            write_gap(cursor, event->tick,
                      cursor - from < first->queue->lost ? cursor - from : first->queue->lost, out);
        else if (is_for_it)
            buffer_add(out, event->text, event->length);
        first->position += !first->is_at_gap;
        first->is_at_gap = false;
        if (first->position == first->queue->count)
            *first = places[--count];
    }
    return cursor > until ? cursor : until;
}
