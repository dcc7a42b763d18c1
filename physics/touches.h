// The table of touches: what is remembered of each contact that has no slot in a ContactCache.
// Those are the contacts of rigid bodies, of sensors, and of discs in a crush.
#pragma once

#include "physics/world.h"

// A Pair's `b` with this bit is a WallSegment rather than a mover. A segment's key has it too, and
// the edges have the first keys.
#define SEGMENT_BIT 0x80000000U

typedef struct {
    uint32_t a;       // a mover's id; of two, the lower
    uint32_t other;   // the id of a mover, a wall or an edge
    uint32_t segment; // its key, or 0
    uint32_t pieces;  // a's in the high half, and the other's in the low
} TouchKey;

static inline ObjectRef touch_other(const TouchKey *key) {
    return (ObjectRef){!key->segment                             ? OBJECT_MOVER
                       : key->segment - SEGMENT_BIT < EDGE_COUNT ? OBJECT_EDGE
                                                                 : OBJECT_WALL,
                       key->other};
}

typedef struct Touch {
    TouchKey key;
    uint32_t mover; // the position of `a`
    uint32_t next;  // in its bucket, counted from 1

    // The kernels read each of these three groups as four floats.
    FloatVec normal; // from a to the other
    float places[2]; // of the points, along the tangent from a's centre

    float impulses[3]; // at each point and along the tangent, in a substep, for warm starting
    bool seen;         // in this tick
    bool reported;
    bool bounced; // it was reported as a bounce, so the next tick's is a new contact

    FloatVec force, centre; // the last tick's mean on a, and the arm at which it acted
} Touch;

// Impulses are remembered while the normal turns by less than about 45° in a tick.
#define SAME_FACE_COSINE 0.7F

typedef struct {
    LIST(Touch) list;
    IndexList buckets; // all the touches of two things share one
} Touches;

static inline void touch_unload(Touch *touch) {
    memset(touch->impulses, 0, sizeof touch->impulses);
}

static inline bool touch_is_loaded(const Touch *touch) {
    return touch && touch->impulses[0] + touch->impulses[1] > 0;
}

// Neighbours in a stack often have ids that differ by the same amount, and so get buckets that lie
// together.
static inline uint32_t touches_hash(uint32_t a, uint32_t other) {
    return a + (uint32_t)((other - a) * 0x9e3779b97f4a7c15U >> 32);
}

static inline uint32_t *touches_bucket_at(const Touches *touches, uint32_t hash) {
    return &touches->buckets.items[hash & (touches->buckets.count - 1)];
}

static inline uint32_t *touches_bucket(const Touches *touches, const TouchKey *key) {
    return touches_bucket_at(touches, touches_hash(key->a, key->other));
}

// The first in the bucket is most often the one that is wanted.
static inline void touches_prefetch(const Touches *touches, uint32_t hash) {
    uint32_t first = *touches_bucket_at(touches, hash);
    const Touch *touch = &touches->list.items[first - (first > 0)];
    __builtin_prefetch(touch);
    __builtin_prefetch(&touch->force);
}

// Returns its position counted from 1, or 0. The table must have buckets.
static inline uint32_t touches_seek(const Touches *touches, const TouchKey *key, uint32_t hash) {
    uint32_t next = *touches_bucket_at(touches, hash);
    for (; next; next = touches->list.items[next - 1].next) {
        const TouchKey *own = &touches->list.items[next - 1].key;
        if (!((own->a ^ key->a) | (own->other ^ key->other) | (own->segment ^ key->segment) |
              (own->pieces ^ key->pieces)))
            break;
    }
    return next;
}

static inline Touch *touches_find(const Touches *touches, const TouchKey *key) {
    uint32_t number =
        touches->list.count ? touches_seek(touches, key, touches_hash(key->a, key->other)) : 0;
    assert(!number || touches->list.items);
    return number ? &touches->list.items[number - 1] : NULL;
}

// The next touch between the same two things as `key`. Start with `touch` NULL.
Touch *touches_next(const Touches *touches, const TouchKey *key, const Touch *touch);

// The result lasts until the next is added. It is NULL if the table is full.
Touch *touches_add(Touches *touches, TouchKey key, uint32_t mover);

// Keeps it for another tick.
static inline void touch_keep(Touch *touch) {
    if (!touch->seen)
        touch->force = (FloatVec){0, 0};
    touch->seen = true;
}

// Finds or adds one, and keeps it. NULL if the table is full.
Touch *touches_keep(Touches *touches, TouchKey key, uint32_t mover);

// Puts the last in its place.
void touches_remove(Touches *touches, Touch *touch);

// Must follow any change to the list by hand.
void touches_index(Touches *touches);
void touches_free(Touches *touches);

enum { MAX_TOUCHES = 1 << 21 };
