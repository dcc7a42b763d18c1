#include "server/room/holds.h"

#include "physics/held_forces.h"

static int compare_holds(const void *left, const void *right) {
    const Hold *a = left, *b = right;
    if (a->mover != b->mover)
        return a->mover < b->mover ? -1 : 1;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return (int)a->kind - (int)b->kind;
}

static uint32_t seek(const Holds *holds, const Hold *like) {
    return list_seek(holds, like, compare_holds);
}

uint32_t holds_seek(const Holds *holds, uint32_t mover) {
    return seek(holds, &(Hold){.mover = mover});
}

static bool stands_at(const Holds *holds, uint32_t position, const Hold *like) {
    return position < holds->count && compare_holds(&holds->items[position], like) == 0;
}

const Hold *holds_find(const Holds *holds, const Hold *like) {
    uint32_t position = seek(holds, like);
    return stands_at(holds, position, like) ? &holds->items[position] : NULL;
}

static void discard(Hold *hold) {
    hold->identity->hold_count--;
    identity_release(hold->identity);
    free(hold->alias);
}

// Clears the mover's push. The next tick sets it again from the forces that remain.
static void end(Hold *hold, SceneInstance *instance) {
    instance_clear_push(instance, hold->mover);
    discard(hold);
}

bool holds_put(Holds *holds, Hold hold, Error *error) {
    uint32_t position = seek(holds, &hold);
    bool replaces = stands_at(holds, position, &hold);
    if (!replaces && holds->count == MAX_HOLDS)
        return fail(error, ERROR_FULL, "the room is at its limit of %d held forces", MAX_HOLDS);
    if (!replaces && hold.identity->player && hold.identity->hold_count == MAX_HOLDS_PER_PLAYER)
        return fail(error, ERROR_FULL, "a player is limited to %d held forces",
                    MAX_HOLDS_PER_PLAYER);
    identity_retain(hold.identity)->hold_count++;
    hold.alias = hold.alias ? memory_copy(hold.alias, strlen(hold.alias) + 1) : NULL;
    hold.applied = hold.kind == HOLD_PULL ? (Vec){0, 0} : hold.value;
    if (replaces) {
        discard(&holds->items[position]);
        holds->items[position] = hold;
    } else {
        list_insert(holds, position, hold);
    }
    return true;
}

bool holds_drop(Holds *holds, SceneInstance *instance, const Hold *like) {
    uint32_t position = seek(holds, like);
    if (!stands_at(holds, position, like))
        return false;
    end(&holds->items[position], instance);
    list_remove(holds, position);
    return true;
}

void holds_drop_where(Holds *holds, SceneInstance *instance, HoldTest *test, const void *context) {
    uint32_t kept = 0;
    list_each (hold, holds) {
        if (!test || test(hold, context))
            end(hold, instance);
        else
            holds->items[kept++] = *hold;
    }
    holds->count = kept;
}

typedef struct {
    SceneInstance *instance;
    uint64_t tick;
} Moment;

static bool is_over(const Hold *hold, const void *context) {
    const Moment *moment = context;
    return hold->until <= moment->tick ||
           (hold->mover && !instance_mover(moment->instance, hold->mover));
}

// Returns the position after the mover's holds, which begin at `first`.
static uint32_t apply_to_mover(Holds *holds, uint32_t first, World *world, const Mover *mover,
                               HeldForces *forces) {
    const Identity *identity = &mover->profile->identity;
    forces->count = 0;
    for (uint32_t i = first; i < holds->count && holds->items[i].mover == mover->id; i++) {
        const Hold *hold = &holds->items[i];
        bool is_owners = identity->owner && hold->identity->player == identity->owner;
        HeldKind kind = hold->kind == HOLD_PULL ? HELD_PULL : is_owners ? HELD_BY_OWNER : HELD_PUSH;
        list_push(forces,
                  (HeldForce){hold->key, kind, hold->value, hold->point, .torque = hold->torque});
    }
    world_apply_held_forces(world, mover->id, forces, identity->max_force, &identity->control);
    for (uint32_t i = 0; i < forces->count; i++)
        holds->items[first + i].applied = forces->items[i].applied;
    return first + forces->count;
}

// Each player has an identity and a profile of their own, anywhere in memory.
enum { AHEAD = 6 };

static void prefetch(const Hold *hold, const SceneInstance *instance) {
    const Identity *identity = &instance_mover(instance, hold->mover)->profile->identity;
    __builtin_prefetch(hold->identity);
    __builtin_prefetch(&identity->owner);
    __builtin_prefetch(&identity->max_force);
    __builtin_prefetch(&identity->control);
}

void holds_apply(Holds *holds, SceneInstance *instance, uint64_t tick) {
    holds_drop_where(holds, instance, is_over, &(Moment){instance, tick});
    Vec wind = {0, 0};
    uint32_t next = 0;
    for (; next < holds->count && !holds->items[next].mover; next++)
        wind = vec_add(wind, holds->items[next].value);
    world_set_blow(instance->world, wind);
    HeldForces forces = {0};
    // A control acts without any push, so then all the movers are walked.
    for (uint32_t i = 0; instance->controlled && i < instance->movers.count; i++) {
        const Mover *mover = &instance->movers.items[i];
        bool is_held = next < holds->count && holds->items[next].mover == mover->id;
        if (mover->profile && (is_held || mover->profile->identity.control.type != CONTROL_NONE))
            next = apply_to_mover(holds, next, instance->world, mover, &forces);
    }
    while (next < holds->count) {
        if (next + AHEAD < holds->count)
            prefetch(&holds->items[next + AHEAD], instance);
        next = apply_to_mover(holds, next, instance->world,
                              instance_mover(instance, holds->items[next].mover), &forces);
    }
    list_free(&forces);
}

void holds_validate(const Holds *holds) {
    assert(holds->count <= MAX_HOLDS);
    list_each (hold, holds) {
        assert(hold == holds->items || compare_holds(hold - 1, hold) < 0);
        assert((hold->kind == HOLD_BLOW) == (hold->mover == 0));
        assert(hold->identity->hold_count > 0 &&
               hold->identity->references >= hold->identity->hold_count);
    }
}

json_t *hold_describe(const Hold *hold) {
    json_t *object = json_object();
    json_set_text(object, "by", hold->alias ? hold->alias : hold->identity->name);
    if (hold->identity->player)
        json_set_whole(object, "player", hold->identity->player);
    if (hold->mover)
        json_set_whole(object, "mover", hold->mover);
    json_object_set_new(object, "force", json_of_vec(hold->applied));
    if (hold->kind == HOLD_PULL)
        json_object_set_new(object, "to", json_of_vec(hold->value));
    if (!vec_is_zero(hold->point))
        json_object_set_new(object, "point", json_of_vec(hold->point));
    if (hold->torque != 0)
        json_set_number(object, "torque", hold->torque);
    return object;
}
