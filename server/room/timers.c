// Named timers. Each fires at the tick nearest to its exact time, so one that repeats never drifts.
#include "base/text.h"
#include "server/room/ops.h"

static double ticks_in(const Room *room, double seconds) {
    return greater(seconds * room_rate(room), 1);
}

static bool is_due(const Room *room, const Timer *timer) {
    return timer->due < (double)room->tick + 0.5;
}

static void cancel(Room *room, uint32_t position) {
    json_decref(room->timers.items[position].data);
    list_remove(&room->timers, position);
}

bool op_timer(const Call *call) {
    Room *room = call->room;
    const Command *command = call->command;
    bool cancels = !is_set(command->delay) && !is_set(command->every);
    uint32_t position = 0;
    while (position < room->timers.count &&
           strcmp(room->timers.items[position].name, command->name) != 0)
        position++;
    if (!*command->name)
        return fail(call->error, ERROR_BAD_REQUEST, "name: it cannot be empty");
    if (cancels && command->data)
        return fail(call->error, ERROR_BAD_REQUEST, "a timer with data needs delay or every");
    if (position == MAX_TIMERS && !cancels)
        return fail(call->error, ERROR_FULL, "the room is at its limit of %d timers", MAX_TIMERS);
    if (position < room->timers.count)
        cancel(room, position);
    if (cancels)
        return true;
    Timer timer = {.due = (double)room->tick +
                          ticks_in(room, is_set(command->delay) ? command->delay : command->every),
                   .every = is_set(command->every) ? ticks_in(room, command->every) : 0,
                   .data = json_incref(command->data)};
    text_copy(timer.name, sizeof timer.name, command->name);
    list_push(&room->timers, timer);
    return true;
}

void timers_fire(Room *room) {
    uint32_t kept = 0;
    list_each (timer, &room->timers) {
        if (is_due(room, timer)) {
            room_emit(room, EVENT_TIMER, FOR_REFEREES,
                      json_pack("{sssO*}", "name", timer->name, "data", timer->data));
            timer->due += timer->every;
        }
        if (timer->every == 0 && is_due(room, timer))
            json_decref(timer->data);
        else if (&room->timers.items[kept++] != timer)
            room->timers.items[kept - 1] = *timer;
    }
    room->timers.count = kept;
}

void timers_clear(Room *room) {
    while (room->timers.count)
        cancel(room, room->timers.count - 1);
    list_free(&room->timers);
}
