#include "client/lib/text_queue.h"

enum { MAX_UNREAD = 65536 };

QueuedText text_queue_take(TextQueue *queue) {
    QueuedText queued =
        queue->next < queue->texts.count ? queue->texts.items[queue->next++] : (QueuedText){0};
    if (queue->next && queue->next >= queue->texts.count / 2) {
        queue->texts.count -= queue->next;
        memmove(queue->texts.items, queue->texts.items + queue->next,
                queue->texts.count * sizeof queued);
        queue->next = 0;
    }
    return queued;
}

void text_queue_add(TextQueue *queue, uint32_t number, const json_t *message) {
    if (queue->texts.count - queue->next == MAX_UNREAD)
        free(text_queue_take(queue).text);
    Buffer text = {0};
    json_write(&text, message);
    list_push(&queue->texts,
              (QueuedText){(int)number, json_is_true(json_object_get(message, "ok")),
                           buffer_text(&text),
                           (uint64_t)clamp(json_number_at(message, "tick"), 0, 0x1p63),
                           (uint32_t)clamp(json_number_at(message, "mover"), 0, UINT32_MAX)});
}

void text_queue_free(TextQueue *queue) {
    while (queue->texts.count)
        free(text_queue_take(queue).text);
    list_free(&queue->texts);
}
