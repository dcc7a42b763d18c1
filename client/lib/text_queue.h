// Replies or events, as JSON, until the program reads them.
#pragma once

#include "proto/schema/json.h"

typedef struct {
    int number;
    bool ok;
    char *text;
    uint64_t tick; // of an event
    uint32_t mover;
} QueuedText;

typedef struct {
    LIST(QueuedText) texts;
    uint32_t next;
} TextQueue;

// A queue that is full drops its oldest.
void text_queue_add(TextQueue *queue, uint32_t number, const json_t *message);

// The caller frees the text, which is NULL if the queue was empty.
QueuedText text_queue_take(TextQueue *queue);

void text_queue_free(TextQueue *queue);
