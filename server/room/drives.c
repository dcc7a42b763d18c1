#include "server/room/drives.h"

#include "server/room/state.h"

static bool is_stick(const Hold *hold, const Identity *identity) {
    return identity && identity->owner && hold->identity->player == identity->owner &&
           identity->max_force > 0 && hold->kind == HOLD_PUSH && hold->torque == 0 &&
           vec_is_zero(hold->point);
}

static void set_stick(Drive *drive, const Hold *hold, const Identity *identity) {
    Vec push = identity->control.type == CONTROL_NONE ? vec_limit(hold->value, identity->max_force)
                                                      : hold->value,
        stick = control_stick(push, identity->max_force);
    drive->stick[0] = (int8_t)quantise(stick.x, STICK_UNITS);
    drive->stick[1] = (int8_t)quantise(stick.y, STICK_UNITS);
}

// The last place is for the sum of all that do not fit.
static void add_force(Drive *drive, const Hold *hold) {
    if (!drive->forces)
        drive->forces = memory_zeroed(MAX_TOLD_FORCES, sizeof *drive->forces);
    ToldForce *force = &drive->forces[drive->count - (drive->count == MAX_TOLD_FORCES)];
    drive->count += drive->count < MAX_TOLD_FORCES;
    if (drive->count == MAX_TOLD_FORCES)
        *force = (ToldForce){TOLD_SUM,
                             .value = vec_narrow(vec_add(vec_widen(force->value), hold->applied))};
    else
        *force =
            (ToldForce){hold->kind == HOLD_PULL ? TOLD_PULL : TOLD_PUSH, hold->identity->player,
                        vec_narrow(hold->value), vec_narrow(hold->point), (float)hold->torque};
}

// `*next` moves on past the mover's holds. `identity` is NULL for the wind.
static void add_holds(const Holds *holds, uint32_t *next, const Identity *identity, Drive *drive) {
    for (; *next < holds->count && holds->items[*next].mover <= drive->id; ++*next) {
        const Hold *hold = &holds->items[*next];
        if (hold->mover == drive->id && is_stick(hold, identity))
            set_stick(drive, hold, identity);
        else if (hold->mover == drive->id)
            add_force(drive, hold);
    }
}

static void keep_if_told(Drive drive, uint32_t place, const Drives *before, Drives *drives,
                         IndexList *places) {
    const Drive *old = drive_is_empty(&drive) ? list_find_id(before, drive.id) : &drive;
    if (!old || drive_is_empty(old))
        return;
    list_push(drives, drive);
    list_push(places, place);
}

void room_list_drives(const Room *room, const KnownMovers *known, const Drives *before,
                      Drives *drives, IndexList *places) {
    const IndexList *attractors = world_attractors(room->instance->world);
    uint32_t next_hold = 0, place = 0;
    Drive wind = {0};
    add_holds(&room->holds, &next_hold, NULL, &wind);
    keep_if_told(wind, UINT32_MAX, before, drives, places);
    const SceneInstance *instance = room->instance;
    for (uint32_t i = 0; i < (known ? known->count : instance->movers.count); i++) {
        const Mover *mover =
            known ? instance_mover(instance, known->items[i].id) : &instance->movers.items[i];
        if (!mover->profile)
            continue;
        Drive drive = {mover->id, (uint8_t)mover->edits,
                       .attracts = attractors->count && list_find_id(attractors, mover->id)};
        add_holds(&room->holds, &next_hold, &mover->profile->identity, &drive);
        keep_if_told(drive, place++, before, drives, places);
    }
}

bool room_find_traits(const Room *room, uint32_t id, Traits *traits) {
    const Mover *mover = instance_mover(room->instance, id);
    if (!mover)
        return false;
    const Identity *identity = &mover->profile->identity;
    *traits = (Traits){id,
                       (uint8_t)mover->edits,
                       .max_force = identity->max_force,
                       .owner = identity->owner,
                       .shared = identity->shared,
                       .predict = identity->predict,
                       .control = identity->control};
    world_get_mover(room->instance->world, id, &traits->body);
    for (uint32_t i = 0; i < MAX_ACTIONS; i++)
        traits->moves[i] = move_of_action(
            identity->moves,
            json_string_value(json_array_get(room->instance->scene->def.actions, i)));
    return true;
}
