#include "client/lib/delay_line.h"

void delay_line_add(DelayLine *line, uint32_t request, const void *body, size_t length,
                    Micros now) {
    double delay =
        ((double)line->lag + random_between(&line->random, -1, 1) * (double)line->jitter) / 2;
    Delayed message = {.due = now + (Micros)greater(delay, 0), .request = request};
    buffer_add(&message.body, body, length);
    list_push(&line->messages, message);
}

bool delay_line_take(DelayLine *line, Micros now, Delayed *message) {
    if (delay_line_due(line) > now)
        return false;
    *message = line->messages.items[0];
    list_remove(&line->messages, 0);
    return true;
}

void delay_line_free(DelayLine *line) {
    list_each (message, &line->messages)
        list_free(&message->body);
    list_free(&line->messages);
}
