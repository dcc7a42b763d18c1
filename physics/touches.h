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

// The next touch between the same two things as `key`. Start with `touch` NULL.
Touch *touches_next(const Touches *touches, const TouchKey *key, const Touch *touch);
Touch *touches_find(const Touches *touches, const TouchKey *key);

// Finds or adds one, and keeps it for another tick. It lasts until the next is added. Returns NULL
// if the table is full.
Touch *touches_keep(Touches *touches, const TouchKey *key, uint32_t mover);

// Must follow any change to the list by hand.
void touches_index(Touches *touches);
void touches_free(Touches *touches);

enum { MAX_TOUCHES = 1 << 21 };
