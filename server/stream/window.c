#include "server/stream/window.h"

#include "proto/wire/messages.h"

#define MAX_AHEAD SECOND
#define MAX_PROBE_WAIT (4 * SECOND)

// As in CoDel, the link counts as congested only if every round trip has been long for a while. One
// stall, or one burst, does not count.
#define TOLERATED_QUEUE (150 * MILLISECOND)
#define STANDING_FOR (300 * MILLISECOND)

enum { MAX_UNACKED = 512 };

bool window_is_open(const Window *window, Micros now, size_t byte_limit) {
    if (!window->unacked.count || window->may_probe)
        return true;
    return !window->draining && window->bytes < byte_limit && window->unacked.count < MAX_UNACKED &&
           now - window->unacked.items[0].time < MAX_AHEAD;
}

static void forget(Window *window, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        window->bytes -= window->unacked.items[i].bytes;
    window->unacked.count -= count;
    memmove(window->unacked.items, window->unacked.items + count,
            window->unacked.count * sizeof(Sent));
}

void window_sent(Window *window, Sent sent) {
    if (window->unacked.count == MAX_UNACKED)
        forget(window, 1);
    list_push(&window->unacked, sent);
    window->bytes += sent.bytes;
    window->may_probe = false;
}

// The client lives, but has nothing new.
static void consider_probe(Window *window, Micros now) {
    Micros wait = later(window->probe_wait, MAX_AHEAD);
    if (window->unacked.count && !window->may_probe &&
        now - window->unacked.items[window->unacked.count - 1].time > wait) {
        window->may_probe = true;
        window->probe_wait = sooner(2 * wait, MAX_PROBE_WAIT);
    }
}

static bool is_congested(Window *window, Micros trip, Micros now, Micros interval) {
    if (!window->quickest || trip < window->quickest)
        window->quickest = later(trip, 1);
    // If nothing else is unacked, a late ack only means that the client was slow to send it. No
    // queue has built up.
    if (!window->unacked.count || trip < window->quickest + TOLERATED_QUEUE + interval)
        window->late_since = 0;
    else if (!window->late_since)
        window->late_since = now;
    return window->late_since && now - window->late_since > STANDING_FOR;
}

AckResult window_acked(Window *window, uint32_t n, uint32_t parts, Micros now, Micros interval) {
    uint32_t count = 0;
    for (; count < window->unacked.count; count++) {
        const Sent *sent = &window->unacked.items[count];
        if (serial_after(sent->n, n) || (sent->n == n && sent->parts_so_far > parts))
            break;
    }
    if (!count) {
        consider_probe(window, now);
        return (AckResult){0};
    }
    Sent newest = window->unacked.items[count - 1];
    forget(window, count);
    window->probe_wait = 0;
    AckResult result = {.event_cursor =
                            newest.n == n && newest.completes ? newest.event_cursor : 0};
    if (!window->draining)
        result.congested = window->draining =
            is_congested(window, now - newest.time, now, interval);
    // The next round trip crosses an empty link, and so measures it afresh.
    if (window->draining && !window->unacked.count) {
        window->draining = false;
        window->quickest = window->late_since = 0;
    }
    return result;
}
