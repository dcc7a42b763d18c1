#include "server/service/inputs.h"

_Static_assert(+MAX_HOLDS_PER_PLAYER >= +WIRE_MAX_HOLDS,
               "a released client may hold this many forces");

static void apply_hold(Service *service, const Membership *member, HeldInput hold, bool lets_go) {
    static const Op ops[HOLD_KIND_COUNT] = {OP_PUSH, OP_PULL, OP_BLOW};
    Command command = command_defaults(ops[hold.kind]);
    command.mover.id = hold.mover;
    if (!lets_go) {
        command.force = command.to = hold.value;
        command.point = hold.point;
        command.torque = hold.torque;
    }
    Actor actor = {ACTOR_PLAYER, .player = member->player};
    Error error;
    if (!room_execute(member->room->room, &actor, &command, NULL, &error) && !lets_go)
        service->replies.refusals[error.code]++;
}

void input_apply(Service *service, Connection *connection, const void *body, size_t length) {
    Membership *member = &connection->member;
    Reader reader = reader_of(body, length);
    Input input;
    if (!member->room || !input_read(&reader, &input)) {
        service->counters.inputs_ignored++;
        return;
    }
    service->counters.inputs++;
    stream_take_ack(member->stream, input.ack, input.ack_parts, input.wants_keyframe,
                    service_now(service));
    bool is_new = !member->has_input || serial_after(input.serial, member->input_serial);
    if (!is_new && input.serial != member->input_serial)
        return;
    // The same serial again is only a heartbeat, unless the room has ended those forces meanwhile.
    bool has_lost_forces = room_take_lost_forces(member->room->room, member->player);
    if (!is_new && !has_lost_forces)
        return;
    list_each (old, &member->inputs)
        if (!input_holds(&input, old))
            apply_hold(service, member, *old, true);
    member->inputs.count = 0;
    for (uint32_t i = 0; i < input.count; i++) {
        apply_hold(service, member, input.holds[i], false);
        list_push(&member->inputs, input.holds[i]);
    }
    member->input_serial = input.serial;
    member->has_input = true;
    stream_note_input(member->stream, input.serial);
}
