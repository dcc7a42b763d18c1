// Most contacts of discs last for many ticks. Those between two free discs keep their colours and
// their lanes meanwhile, so a tick only measures them again, and passes over their pairs.
//
// The order of the lanes bears on the result, so a checkpoint holds it. All are let go when
// one of their discs is moved or remade by hand, or any mover is removed or falls asleep. The next
// tick finds them again.
#pragma once

#include "base/buffer.h"
#include "physics/state.h"

typedef void PairVisitor(World *world, Pair pair);

// Gives the solver the bodies that the kept contacts name.
void kept_begin_tick(World *world);

// Takes two plain discs that are within the margin, the owner of their cache first. Returns false
// if their contact is of a kind that is not kept, or there is no room for it.
bool kept_add(World *world, Pair pair);

// Fetches what kept_add and kept_review will read of a mover.
static inline void kept_prefetch(const World *world, uint32_t mover) {
    __builtin_prefetch(&world->colliders[mover]);
    __builtin_prefetch(&world->terms[mover]);
    if (mover < world->kept.partners.count)
        __builtin_prefetch(&world->kept.partners.items[mover]);
}

// Measures them, and hands over those that are no longer lasting contacts.
void kept_review(World *world, PairVisitor *ended);

// Hands over those that belong to the substeps.
void kept_end_substepped(World *world, PairVisitor *ended);

void kept_visit(World *world, PairVisitor *visit);

// Once the solver has run, and before the substeps take it over.
void kept_remember_bodies(World *world);

// Lets them go if they are few, or have lost the order of the grid.
void kept_end_tick(World *world);

// Their impulses and reports stay in the caches. So this must not come between kept_begin_tick and
// the pruning of those, which would forget contacts that the tick has not seen.
void kept_release(World *world);

// The same, if this mover has any.
static inline void kept_release_of(World *world, uint32_t mover) {
    if (mover < world->kept.partners.count && world->kept.partners.items[mover].colours)
        kept_release(world);
}

// For a checkpoint. They are read after the caches.
void kept_write(const KeptContacts *kept, Buffer *out);
void kept_read(World *world, Reader *in);

void kept_free(KeptContacts *kept);
