#include "server/room/holds.h"

static bool comes_before(const Hold *a, const Hold *b) {
    if (a->mover != b->mover)
        return a->mover < b->mover;
    return a->key != b->key ? a->key < b->key : a->kind < b->kind;
}

static uint32_t seek(const Holds *holds, const Hold *like) {
    uint32_t low = 0, high = holds->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (comes_before(&holds->items[middle], like))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint32_t holds_seek(const Holds *holds, uint32_t mover) {
    return seek(holds, &(Hold){.mover = mover});
}

static bool stands_at(const Holds *holds, uint32_t position, const Hold *like) {
    return position < holds->count && !comes_before(like, &holds->items[position]);
}

static void discard(Hold *hold) {
    hold->presence->hold_count--;
    presence_release(hold->presence);
    free(hold->alias);
}

// The next tick adds up whatever else still acts on the mover.
static void end(Hold *hold, SceneInstance *instance) {
    if (hold->mover && instance_mover(instance, hold->mover))
        world_set_push(instance->world, hold->mover, (Vec){0, 0});
    discard(hold);
}

bool holds_put(Holds *holds, Hold hold, Error *error) {
    uint32_t position = seek(holds, &hold);
    bool replaces = stands_at(holds, position, &hold);
    if (!replaces && holds->count == MAX_HOLDS)
        return fail(error, ERROR_FULL, "the room is at its limit of %d held forces", MAX_HOLDS);
    if (!replaces && hold.presence->player && hold.presence->hold_count == MAX_HOLDS_PER_PLAYER)
        return fail(error, ERROR_FULL, "a player is limited to %d held forces",
                    MAX_HOLDS_PER_PLAYER);
    presence_retain(hold.presence)->hold_count++;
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

// Each pull alone would bring the mover in just right, so several share the work.
static Vec add_up(SceneInstance *instance, Hold *first, const Hold *end) {
    double limit = instance_mover(instance, first->mover)->profile->identity.max_force;
    limit = is_set(limit) ? limit : MAX_FORCE;
    uint32_t pulls = 0;
    for (const Hold *hold = first; hold < end; hold++)
        pulls += hold->kind == HOLD_PULL;
    for (Hold *hold = first; hold < end; hold++)
        hold->applied = hold->kind == HOLD_PULL
                            ? vec_scale(world_pull_force(instance->world, hold->mover, hold->value,
                                                         limit * pulls),
                                        1.0 / pulls)
                            : hold->value;

    Vec total = {0, 0};
    for (Hold *hold = first; hold < end; hold++) {
        Hold *partner = hold + 1 < end && hold[1].key == hold->key ? hold + 1 : NULL;
        double size =
            vec_length(partner ? vec_add(hold->applied, partner->applied) : hold->applied);
        double share = size > limit ? limit / size : 1;
        hold->applied = vec_scale(hold->applied, share);
        total = vec_add(total, hold->applied);
        if (partner) {
            partner->applied = vec_scale(partner->applied, share);
            total = vec_add(total, partner->applied);
            hold++;
        }
    }
    return total;
}

void holds_apply(Holds *holds, SceneInstance *instance, uint64_t tick) {
    holds_drop_where(holds, instance, is_over, &(Moment){instance, tick});
    Vec wind = {0, 0};
    uint32_t first = 0;
    for (; first < holds->count && !holds->items[first].mover; first++)
        wind = vec_add(wind, holds->items[first].value);
    world_set_blow(instance->world, wind);
    for (uint32_t end = first; first < holds->count; first = end) {
        uint32_t mover = holds->items[first].mover;
        while (end < holds->count && holds->items[end].mover == mover)
            end++;
        world_set_push(instance->world, mover,
                       add_up(instance, holds->items + first, holds->items + end));
    }
}

json_t *hold_describe(const Hold *hold) {
    json_t *object = json_object();
    json_set_text(object, "by", hold->alias ? hold->alias : hold->presence->name);
    if (hold->presence->player)
        json_set_whole(object, "player", hold->presence->player);
    if (hold->mover)
        json_set_whole(object, "mover", hold->mover);
    json_object_set_new(object, "force", json_of_vec(hold->applied));
    if (hold->kind == HOLD_PULL)
        json_object_set_new(object, "to", json_of_vec(hold->value));
    return object;
}
