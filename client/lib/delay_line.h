// A bad network on demand: messages wait a while, in order, as they would in TCP.
#pragma once

#include "base/buffer.h"
#include "base/clock.h"
#include "base/random.h"

typedef struct {
    Micros due;
    uint32_t request;
    Buffer body;
} Delayed;

// One direction, so it takes half of a round trip's lag and half of its jitter.
typedef struct {
    Micros lag, jitter;
    Random random;
    LIST(Delayed) messages;
} DelayLine;

static inline bool delay_line_is_on(const DelayLine *line) {
    return line->lag || line->jitter || line->messages.count;
}

static inline Micros delay_line_due(const DelayLine *line) {
    return line->messages.count ? line->messages.items[0].due : FOREVER;
}

void delay_line_add(DelayLine *line, uint32_t request, const void *body, size_t length, Micros now);

// The caller frees the message's body.
bool delay_line_take(DelayLine *line, Micros now, Delayed *message);
void delay_line_free(DelayLine *line);
