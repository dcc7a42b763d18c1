// Finds a command's handler, and does what follows every command.
#include "server/room/ops.h"

#include "server/room/deferred.h"
#include "server/room/journal_write.h"
#include "server/room/reports.h"
#include "server/room/roster.h"

// clang-format off
static Handler *const handlers[OP_COUNT] = {
    [OP_GET] = op_get,
    [OP_GEOMETRY] = op_geometry,
    [OP_PLAYERS] = op_players,
    [OP_PUSHES] = op_pushes,
    [OP_QUERY] = op_query,
    [OP_PUSH] = op_push,
    [OP_PULL] = op_pull,
    [OP_BLOW] = op_blow,
    [OP_INPUT] = op_input,
    [OP_RELEASE] = op_release,
    [OP_IMPULSE] = op_impulse,
    [OP_SPAWN] = op_spawn,
    [OP_REMOVE] = op_remove,
    [OP_SET] = op_set,
    [OP_JOIN] = op_join,
    [OP_LEAVE] = op_leave,
    [OP_EVICT] = op_evict,
    [OP_SAY] = op_say,
    [OP_CHAT] = op_chat,
    [OP_RENAME] = op_rename,
    [OP_TELL] = op_tell,
    [OP_TEAM] = op_team,
    [OP_STATE] = op_state,
    [OP_TIMER] = op_timer,
    [OP_PAUSE] = op_pause,
    [OP_RESUME] = op_resume,
    [OP_RESET] = op_reset,
    [OP_SAVE] = op_save,
    [OP_RESTORE] = op_restore,
    [OP_LOCK] = op_lock,
    [OP_UNLOCK] = op_lock,

    [OP_PROFILE] = op_account,
    [OP_TALLY] = op_account,
    [OP_BOARD] = op_account,
    [OP_BAN] = op_account,
    [OP_UNBAN] = op_account,
};

// clang-format on

bool room_runs(Op op) {
    return handlers[op];
}

// It was allowed when it came. If it no longer is, there is nobody to tell.
static void run_deferred(Room *room, uint32_t position) {
    Actor actor = {ACTOR_PLAYER, .player = room->deferred.items[position].player};
    Command command = deferred_take(room, position);
    handlers[command.op](&(Call){room, &actor, &command, NULL, &(Error){0}});
    list_free(&command.input.predicted);
}

// The rules answer each input by itself, as they would have if it had not waited. So one player's
// cannot use up the budget for another's.
void room_run_deferred(Room *room, Micros now) {
    while (room->deferred.count && room->deferred.items[0].tick <= room->tick) {
        Deferred first = room->deferred.items[0];
        run_deferred(room, 0);
        if (first.op != OP_INPUT || !room->rules)
            continue;
        Micros start = clock_read(room->clock);
        room->rules->run(room->rules, false, now);
        Player *player = roster_player(room, first.player);
        if (player)
            player->time_taken += clock_read(room->clock) - start;
    }
}

// What waits for this very tick runs as the tick begins, so a later input would overtake it.
static void run_players_due(Room *room, uint32_t id) {
    const Player *player = roster_player(room, id);
    for (uint32_t i = 0; player && player->deferred_count && i < room->deferred.count &&
                         room->deferred.items[i].tick <= room->tick;) {
        if (room->deferred.items[i].player == id)
            run_deferred(room, i);
        else
            i++;
    }
}

static void make_space_to_defer(const Call *call) {
    Room *room = call->room;
    for (uint32_t i = 0; deferred_is_full(call);) {
        while (room->deferred.items[i].player != call->actor->player)
            i++;
        run_deferred(room, i);
    }
}

bool room_run_op(const Call *call) {
    Op op = call->command->op;
    assert(handlers[op] || op == OP_SEEK || op == OP_SPEED);
    if (!handlers[op])
        return fail(call->error, ERROR_BAD_REQUEST,
                    "%s is for a room that plays a recording: see jostled --replay",
                    op_table[op].name);
    if (op == OP_PUSH || op == OP_PULL || op == OP_BLOW || op == OP_INPUT)
        run_players_due(call->room, call->actor->player);
    if (is_set(call->command->tick))
        make_space_to_defer(call);
    if (!handlers[op](call))
        return false;
    journal_command(call->room, call->command);
    if (op_table[op].flags & OP_ADMIN)
        call->room->movers_version++;
    room_take_reports(call->room);
    return true;
}
