#include "server/room/live.h"

#include "server/room/buttons.h"
#include "server/room/forces.h"
#include "server/room/ops.h"
#include "server/room/reports.h"
#include "server/room/separations.h"
#include "server/room/timers.h"

#define LAPSE_AFTER SECOND

void room_advance(Room *room) {
    World *world = room->instance->world;
    history_record(&room->history, room->instance);
    holds_apply(&room->holds, room->instance, room->tick);
    separations_prepare(room);
    world_report_contacts(world,
                          room_wants(room, EVENT_CONTACT) || room_wants(room, EVENT_SEPARATE));
    room->movers_version += world_step(world);
    separations_end_tick(room);
    room->tick++;
    room->last_ticked_id = room->instance->last_id;
    instance_destroy(room->preview);
    room->preview = NULL;
    room_take_reports(room);
    reports_end_unknown_contacts(room);
    timers_fire(room);
}

static void lapse(Room *room, Micros now) {
    Micros silent_before = now - LAPSE_AFTER;
    forces_lapse(room, silent_before);
    bool has_released = false;
    list_each (player, &room->players) {
        if ((player->buttons || player->has_aim) && player->identity->heard < silent_before) {
            buttons_let_go(room, player);
            has_released = true;
        }
    }
    if (has_released && room->rules)
        room->rules->run(room->rules, false, now);
}

static void tick(void *context UNUSED, Room *room, Micros now) {
    room_run_deferred(room, now);
    if (!room->paused && now - room->live_since >= LAPSE_AFTER)
        lapse(room, now);
    if (room->observer)
        room->observer->before_tick(room->observer);
    room_advance(room);
    if (room->rules)
        room->rules->run(room->rules, true, now);
}

static bool execute(void *context UNUSED, const Call *call) {
    separations_prepare(call->room);
    return room_run_op(call);
}

static void remove_movers(void *context UNUSED, Room *room, uint32_t player) {
    list_each (mover, &room->instance->movers)
        if (mover->profile && mover->profile->identity.owner == player)
            instance_remove(room->instance, mover);
}

const RoomDriver live_driver = {.tick = tick, .execute = execute, .on_leave = remove_movers};
