#include "server/room/deferred.h"

#include "server/room/roster.h"

uint64_t room_input_tick(const Room *room, double tick) {
    double now = (double)room->tick;
    return is_set(tick)
               ? (uint64_t)clamp(ceil(tick), now, now + floor(MAX_INPUT_LEAD * room_rate(room)))
               : room->tick;
}

bool deferred_is_full(const Call *call) {
    const Room *room = call->room;
    const Player *player = roster_player(room, call->actor->player);
    if (!player || player->deferred_count < MAX_DEFERRED_PRESSES)
        return false;
    if (player->deferred_count == MAX_DEFERRED)
        return true;
    uint64_t tick = room_input_tick(room, call->command->tick);
    uint32_t presses = 0;
    for (uint32_t i = room->deferred.count; call->command->op == OP_INPUT && i-- > 0;) {
        const Deferred *deferred = &room->deferred.items[i];
        if (deferred->tick < tick)
            break;
        presses +=
            deferred->tick == tick && deferred->player == player->id && deferred->op == OP_INPUT;
    }
    return presses == MAX_DEFERRED_PRESSES;
}

bool deferred_add(const Call *call) {
    Room *room = call->room;
    const Command *command = call->command;
    Deferred deferred = {room_input_tick(room, command->tick),
                         call->actor->player,
                         command->op,
                         command->mover,
                         command->force,
                         command->to,
                         command->point,
                         command->torque,
                         command->seconds,
                         command->input};
    if (deferred.tick == room->tick)
        return false;
    deferred.input.predicted = (IndexList){0};
    list_each (id, &command->input.predicted)
        list_push(&deferred.input.predicted, *id);
    uint32_t position = room->deferred.count;
    while (position && room->deferred.items[position - 1].tick > deferred.tick)
        position--;
    list_insert(&room->deferred, position, deferred);
    roster_player(room, deferred.player)->deferred_count++;
    return true;
}

Command deferred_take(Room *room, uint32_t position) {
    Deferred deferred = room->deferred.items[position];
    list_remove(&room->deferred, position);
    roster_player(room, deferred.player)->deferred_count--;
    Command command = command_defaults(deferred.op);
    command.mover = deferred.mover;
    command.force = deferred.force;
    command.to = deferred.to;
    command.point = deferred.point;
    command.torque = deferred.torque;
    command.seconds = deferred.seconds;
    command.input = deferred.input;
    return command;
}

static bool is_force_on(const Room *room, const Deferred *deferred, const Mover *mover) {
    if (deferred->op == OP_INPUT || !mover)
        return deferred->op != OP_INPUT;
    if (deferred->op == OP_BLOW)
        return false;
    return ref_is_given(&deferred->mover)
               ? instance_find(room->instance, &deferred->mover, NULL) == mover
               : roster_own_mover(room, roster_player(room, deferred->player)) == mover->id;
}

void deferred_drop_forces(Room *room, const Mover *mover) {
    uint32_t kept = 0;
    list_each (deferred, &room->deferred) {
        if (is_force_on(room, deferred, mover))
            roster_player(room, deferred->player)->deferred_count--;
        else
            room->deferred.items[kept++] = *deferred;
    }
    room->deferred.count = kept;
}

void deferred_drop(Room *room, uint32_t player) {
    uint32_t kept = 0;
    list_each (deferred, &room->deferred) {
        if (player && deferred->player != player) {
            room->deferred.items[kept++] = *deferred;
            continue;
        }
        roster_player(room, deferred->player)->deferred_count--;
        list_free(&deferred->input.predicted);
    }
    room->deferred.count = kept;
}
