#include "physics/touches.h"

Touch *touches_next(const Touches *touches, const TouchKey *key, const Touch *touch) {
    if (!touches->list.count)
        return NULL;
    for (uint32_t next = touch ? touch->next : *touches_bucket(touches, key); next;) {
        Touch *other = &touches->list.items[next - 1];
        if (other->key.a == key->a && other->key.other == key->other &&
            touch_other(&other->key).kind == touch_other(key).kind)
            return other;
        next = other->next;
    }
    return NULL;
}

static void link_in(Touches *touches, Touch *touch) {
    uint32_t *bucket = touches_bucket(touches, &touch->key);
    touch->next = *bucket;
    *bucket = (uint32_t)(touch - touches->list.items) + 1;
}

void touches_index(Touches *touches) {
    uint32_t size = 16;
    while (size < 3 * touches->list.count)
        size *= 2;
    list_clear_to(&touches->buckets, size);
    list_each (touch, &touches->list)
        link_in(touches, touch);
}

Touch *touches_add(Touches *touches, TouchKey key, uint32_t mover) {
    if (touches->list.count == MAX_TOUCHES)
        return NULL;
    list_push(&touches->list, (Touch){.key = key, .mover = mover});
    Touch *touch = &touches->list.items[touches->list.count - 1];
    if (2 * touches->list.count > touches->buckets.count)
        touches_index(touches);
    else
        link_in(touches, touch);
    return touch;
}

Touch *touches_keep(Touches *touches, TouchKey key, uint32_t mover) {
    Touch *touch = touches_find(touches, &key);
    touch = touch ? touch : touches_add(touches, key, mover);
    if (touch)
        touch_keep(touch);
    return touch;
}

// Where a touch's number is kept: in its bucket, or in the one before it there.
static uint32_t *referrer(Touches *touches, const Touch *touch) {
    uint32_t *next = touches_bucket(touches, &touch->key);
    while (&touches->list.items[*next - 1] != touch)
        next = &touches->list.items[*next - 1].next;
    return next;
}

void touches_remove(Touches *touches, Touch *touch) {
    const Touch *last = &touches->list.items[--touches->list.count];
    *referrer(touches, touch) = touch->next;
    if (touch == last)
        return;
    *referrer(touches, last) = (uint32_t)(touch - touches->list.items) + 1;
    *touch = *last;
}

void touches_free(Touches *touches) {
    list_free(&touches->list);
    list_free(&touches->buckets);
}
