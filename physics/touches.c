#include "physics/touches.h"

static uint32_t *bucket_of(const Touches *touches, const TouchKey *key) {
    uint64_t mixed = ((uint64_t)key->a << 32 | key->other.id) * 0x9e3779b97f4a7c15U;
    return &touches->buckets.items[(mixed >> 38) & (touches->buckets.count - 1)];
}

Touch *touches_next(const Touches *touches, const TouchKey *key, const Touch *touch) {
    if (!touches->list.count)
        return NULL;
    for (uint32_t next = touch ? touch->next : *bucket_of(touches, key); next;) {
        Touch *other = &touches->list.items[next - 1];
        if (other->key.a == key->a && other->key.other.id == key->other.id &&
            other->key.other.kind == key->other.kind)
            return other;
        next = other->next;
    }
    return NULL;
}

Touch *touches_find(const Touches *touches, const TouchKey *key) {
    Touch *touch = touches_next(touches, key, NULL);
    while (touch && (touch->key.segment != key->segment || touch->key.pieces != key->pieces))
        touch = touches_next(touches, key, touch);
    return touch;
}

static void link_in(Touches *touches, Touch *touch) {
    uint32_t *bucket = bucket_of(touches, &touch->key);
    touch->next = *bucket;
    *bucket = (uint32_t)(touch - touches->list.items) + 1;
}

void touches_index(Touches *touches) {
    uint32_t size = 16;
    while (size < 2 * touches->list.count)
        size *= 2;
    list_clear_to(&touches->buckets, size);
    list_each (touch, &touches->list)
        link_in(touches, touch);
}

Touch *touches_keep(Touches *touches, const TouchKey *key, uint32_t mover) {
    Touch *touch = touches_find(touches, key);
    if (!touch && touches->list.count < MAX_TOUCHES) {
        list_push(&touches->list, (Touch){.key = *key, .mover = mover});
        touch = &touches->list.items[touches->list.count - 1];
        if (touches->list.count > touches->buckets.count)
            touches_index(touches);
        else
            link_in(touches, touch);
    }
    if (touch && !touch->seen) {
        touch->seen = true;
        touch->force = (FloatVec){0, 0};
    }
    return touch;
}

void touches_free(Touches *touches) {
    list_free(&touches->list);
    list_free(&touches->buckets);
}
