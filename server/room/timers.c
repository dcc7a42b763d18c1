#include "server/room/timers.h"

#include "base/text.h"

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

void timers_cancel(Room *room, const char *name) {
    for (uint32_t i = 0; i < room->timers.count; i++) {
        if (strcmp(room->timers.items[i].name, name) == 0) {
            cancel(room, i);
            return;
        }
    }
}

bool timers_set(Room *room, const char *name, double delay, double every, json_t *data,
                Error *error) {
    timers_cancel(room, name);
    if (room->timers.count == MAX_TIMERS)
        return fail(error, ERROR_FULL, "the room is at its limit of %d timers", MAX_TIMERS);
    Timer timer = {.due = (double)room->tick + ticks_in(room, is_set(delay) ? delay : every),
                   .every = is_set(every) ? ticks_in(room, every) : 0,
                   .data = json_incref(data)};
    text_copy(timer.name, sizeof timer.name, name);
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
