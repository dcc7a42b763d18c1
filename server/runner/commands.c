#include "server/runner/commands.h"

#include <inttypes.h>

#include "server/runner/notices.h"

Actor actor_of(const Runner *runner, const Errand *errand) {
    Micros now = runner_now(runner);
    const Member *member = runner_member(runner, errand->route.connection);
    if (member)
        return (Actor){ACTOR_PLAYER, member->player, .admin = errand->is_admin, .now = now};
    return (Actor){ACTOR_CONNECTION, .connection = connection_key(runner, errand->route.connection),
                   .admin = errand->is_admin, .now = now};
}

static void add_outsider(RoomTurn *turn, uint32_t connection, Micros heard) {
    uint32_t position = list_seek_id(&turn->outsiders, connection);
    if (!list_find_id(&turn->outsiders, connection))
        list_insert(&turn->outsiders, position, (Outsider){connection, heard});
}

bool request_in_room(Request *request) {
    Runner *runner = request->runner;
    const Command *command = request->command;
    uint32_t connection = request->errand->route.connection;
    Op op = command->op;
    if (!room_execute(runner->room, &request->actor, command, request->results, request->error))
        return false;
    const Member *member = runner_member(runner, connection);
    if (member && op != OP_QUERY && op != OP_SEEK && command->tick >= 0)
        stream_note_arrival(member->stream, (uint64_t)ceil(command->tick));
    if (!member && (op == OP_PUSH || op == OP_PULL || op == OP_BLOW))
        add_outsider(runner->turn, connection, request->actor.now);
    if (op == OP_PAUSE || op == OP_RESUME || op == OP_RESET)
        notify_log(runner, LOG_INFO, "%s at tick %" PRIu64, op_table[op].name,
                   room_status(runner->room).tick);
    return true;
}
