#include "server/runner/inputs.h"

#include "server/runner/flush.h"

_Static_assert(+MAX_HOLDS_PER_PLAYER >= +WIRE_MAX_HOLDS,
               "a released client may hold this many forces");

static bool execute(const Runner *runner, const Member *member, Command *command, Error *error) {
    command->tick = (double)member->input_tick;
    return room_execute(runner->room, &(Actor){ACTOR_PLAYER, .player = member->player}, command,
                        NULL, error);
}

static void apply_hold(Runner *runner, const Member *member, HeldInput hold, bool lets_go) {
    static const Op ops[HOLD_KIND_COUNT] = {OP_PUSH, OP_PULL, OP_BLOW};
    Command command = command_defaults(ops[hold.kind]);
    command.mover.id = hold.mover;
    if (!lets_go) {
        command.force = command.to = hold.value;
        command.point = hold.point;
        command.torque = hold.torque;
    }
    Error error;
    if (!execute(runner, member, &command, &error) && !lets_go)
        runner->turn->counts.refusals[error.code]++;
}

static void apply_holds(Runner *runner, Member *member, const Input *input) {
    list_each (old, &member->inputs)
        if (!input_holds(input, old))
            apply_hold(runner, member, *old, true);
    member->inputs.count = 0;
    for (uint32_t i = 0; i < input->count; i++) {
        apply_hold(runner, member, input->holds[i], false);
        list_push(&member->inputs, input->holds[i]);
    }
}

static void apply_buttons(Runner *runner, Member *member, Input *input) {
    Command command = command_defaults(OP_INPUT);
    command.input.held = member->buttons;
    command.input.buttons = member->buttons = input->buttons;
    command.input.aim = input->has_aim ? input->aim : command.input.aim;
    command.input.seen = input->seen > 0 ? input->seen : UNSET;
    command.input.ahead = input->ahead;
    command.input.predicted = (IndexList){input->predicted.ids, input->predicted.count, 0};
    Error error;
    if (!execute(runner, member, &command, &error))
        runner->turn->counts.refusals[error.code]++;
}

// The buttons come after the forces, so that a dash goes along the push that came with it.
static void apply(Runner *runner, Member *member, Input *input) {
    Room *room = runner->room;
    // No input overtakes an earlier one.
    uint64_t tick = room_input_tick(room, (double)input->tick);
    member->input_tick = tick > member->input_tick ? tick : member->input_tick;
    apply_holds(runner, member, input);
    if (input->has_buttons)
        apply_buttons(runner, member, input);
    else
        member->buttons = 0;
    member->input_serial = input->serial;
    member->has_input = true;
    stream_note_input(member->stream, input->serial, member->input_tick);
}

Micros input_apply(Runner *runner, Member *member, const Letter *letter) {
    const InputBytes *bytes = &letter->input;
    Reader reader = reader_of(input_bytes_are_far(bytes) ? bytes->far : bytes->near, bytes->length);
    Input input;
    if (!member || !input_read(&reader, &input)) {
        runner->turn->counts.inputs_ignored++;
        return 0;
    }
    runner->turn->counts.inputs++;
    stream_take_ack(member->stream, input.ack, input.ack_parts, input.wants_keyframe, letter->time);
    stream_take_requests(member->stream, &input);
    if (input.tick)
        stream_note_arrival(member->stream, input.tick);
    bool is_new = !member->has_input || serial_after(input.serial, member->input_serial);
    if (!is_new && input.serial != member->input_serial)
        return 0;
    // The same serial again is only a heartbeat, unless the room has ended those forces meanwhile.
    bool has_lost_forces = room_take_lost_forces(runner->room, member->player);
    if (!is_new && !has_lost_forces)
        return 0;
    Micros start = input.has_buttons ? runner_now(runner) : 0;
    apply(runner, member, &input);
    if (!input.has_buttons)
        return 0;
    runner_flush(runner);
    return runner_now(runner) - start;
}
