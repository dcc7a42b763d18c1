#include "server/room/forces.h"

#include "server/room/journal_write.h"

// Whose forces without a time limit are to end: one client's, or those of all who are silent.
typedef struct {
    Room *room;
    const ClientIdentity *identity;
    Micros silent_before;
} Lapse;

static bool lapses(const Hold *held, const void *context) {
    const Lapse *lapse = context;
    if (held->until != UNTIL_REPLACED ||
        (held->identity != lapse->identity && held->identity->heard >= lapse->silent_before))
        return false;
    held->identity->has_lost_forces = true;
    journal_drop(lapse->room, held);
    return true;
}

void forces_lapse(Room *room, Micros silent_before) {
    holds_drop_where(&room->holds, room->instance, lapses, &(Lapse){room, NULL, silent_before});
}

void forces_let_go(Room *room, const ClientIdentity *identity) {
    if (identity->hold_count)
        holds_drop_where(&room->holds, room->instance, lapses, &(Lapse){room, identity, INT64_MIN});
}

static bool is_forbidden(const Hold *held, const void *context) {
    const Mover *mover = context;
    const Identity *identity = &mover->profile->identity;
    uint32_t player = held->identity->player;
    if (held->mover != mover->id || !player)
        return false;
    if (player != identity->owner)
        return identity->owner || !identity->shared || held->is_on_own;
    return identity->control.type != CONTROL_NONE &&
           (held->kind == HOLD_PULL || held->torque != 0 || !vec_is_zero(held->point));
}

void forces_enforce_ownership(Room *room, const Mover *mover) {
    holds_drop_where(&room->holds, room->instance, is_forbidden, mover);
}
