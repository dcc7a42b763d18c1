#include "server/room/timers.h"

#include "base/text.h"
#include "server/room/memory.h"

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

// The count if there is none.
static uint32_t position_of(const Room *room, const char *name) {
    uint32_t position = 0;
    while (position < room->timers.count && strcmp(room->timers.items[position].name, name) != 0)
        position++;
    return position;
}

void timers_cancel(Room *room, const char *name) {
    uint32_t position = position_of(room, name);
    if (position < room->timers.count)
        cancel(room, position);
}

bool timers_set(Room *room, const char *name, double delay, double every, json_t *data,
                Error *error) {
    uint32_t old = position_of(room, name);
    size_t memory = json_memory(data),
           freed = old < room->timers.count ? room->timers.items[old].memory : 0;
    if (old == MAX_TIMERS)
        return fail(error, ERROR_FULL, "the room is at its limit of %d timers", MAX_TIMERS);
    if (memory > freed && !memory_admit(room, memory - freed, error))
        return false;
    if (old < room->timers.count)
        cancel(room, old);
    Timer timer = {.due = (double)room->tick + ticks_in(room, is_set(delay) ? delay : every),
                   .every = is_set(every) ? ticks_in(room, every) : 0,
                   .data = json_incref(data),
                   .memory = memory};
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

void timers_write(const Room *room, Buffer *out) {
    buffer_add_varint(out, room->timers.count);
    list_each (timer, &room->timers) {
        buffer_add_sized_text(out, timer->name);
        buffer_add_double(out, timer->due);
        buffer_add_double(out, timer->every);
        json_write_sized(out, timer->data);
    }
}

void timers_read(Room *room, Reader *in, uint32_t format) {
    uint32_t count = read_varint32(in);
    for (in->failed |= count > MAX_TIMERS; count && !in->failed; count--) {
        Timer timer;
        read_sized_text(in, timer.name, sizeof timer.name);
        timer.due = format >= 2 ? read_double(in) : (double)read_varint(in);
        timer.every = format >= 2 ? read_double(in) : (double)read_varint(in);
        in->failed |= !isfinite(timer.due + timer.every) || timer.every < 0;
        timer.data = json_read_sized(in);
        timer.memory = json_memory(timer.data);
        list_push(&room->timers, timer);
    }
}

json_t *room_describe_timers(const Room *room) {
    json_t *list = json_array();
    list_each (timer, &room->timers) {
        json_t *each =
            json_pack("{sssfsO*}", "name", timer->name, "left",
                      (timer->due - (double)room->tick) / room_rate(room), "data", timer->data);
        if (timer->every > 0)
            json_set_number(each, "every", timer->every / room_rate(room));
        json_array_append_new(list, each);
    }
    return list;
}
