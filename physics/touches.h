// The table of touches: what is remembered of each contact that has no slot in a ContactCache.
// Those are the contacts of rigid bodies, of sensors, and of discs in a crush.
#pragma once

#include "physics/world.h"

typedef struct {
    uint32_t a; // a mover's id; of two, the lower
    ObjectRef other;
    uint32_t segment; // its key, or 0
    uint32_t pieces;  // a's in the high half, and the other's in the low
} TouchKey;

typedef struct {
    TouchKey key;
    uint32_t mover; // the position of `a`
    uint32_t next;  // in its bucket, counted from 1
    bool seen;      // in this tick
    bool reported;
    bool bounced; // it was reported as a bounce, so the next tick's is a new contact

    FloatVec normal;        // from a to the other
    FloatVec arms[2];       // from a's centre to the points
    float impulses[3];      // at each point and along the tangent, in a substep, for warm starting
    FloatVec force, centre; // the last tick's mean on a, and the arm at which it acted
} Touch;

typedef struct {
    LIST(Touch) list;
    IndexList buckets; // all the touches of two things share one
} Touches;

static inline bool touch_is_loaded(const Touch *touch) {
    return touch && touch->impulses[0] + touch->impulses[1] > 0;
}

// Neighbours in a stack often have ids that differ by the same amount, and so get buckets that lie
// together.
static inline uint32_t *touches_bucket(const Touches *touches, const TouchKey *key) {
    uint32_t mixed = (uint32_t)((key->other.id - key->a) * 0x9e3779b97f4a7c15U >> 32);
    return &touches->buckets.items[(key->a + mixed) & (touches->buckets.count - 1)];
}

static inline Touch *touches_find(const Touches *touches, const TouchKey *key) {
    for (uint32_t next = touches->list.count ? *touches_bucket(touches, key) : 0; next;) {
        Touch *touch = &touches->list.items[next - 1];
        if (memcmp(&touch->key, key, sizeof *key) == 0)
            return touch;
        next = touch->next;
    }
    return NULL;
}

// The next touch between the same two things as `key`. Start with `touch` NULL.
Touch *touches_next(const Touches *touches, const TouchKey *key, const Touch *touch);

// The result lasts until the next is added. It is NULL if the table is full.
Touch *touches_add(Touches *touches, const TouchKey *key, uint32_t mover);

// Keeps it for another tick.
static inline void touch_keep(Touch *touch) {
    if (!touch->seen)
        touch->force = (FloatVec){0, 0};
    touch->seen = true;
}

// Puts the last in its place.
void touches_remove(Touches *touches, Touch *touch);

// Must follow any change to the list by hand.
void touches_index(Touches *touches);
void touches_free(Touches *touches);

enum { MAX_TOUCHES = 1 << 21 };
