#include "server/room/output.h"

#include <stdarg.h>
#include <stdio.h>

#include "server/room/state.h"

// Further lines at LOG_INFO are dropped until the host takes the output.
enum { MAX_LOG_LINES = 64 };

const char *const bound_names[BOUND_COUNT] = {"time",   "backlog", "talk", "events",
                                              "places", "memory",  "log",  "descriptors"};

bool room_has_output(const Room *room) {
    const RoomOutput *output = &room->output;
    return output->log.count || output->departures.count || output->rule_errors ||
           room->time_jumped;
}

RoomOutput room_take_output(Room *room) {
    RoomOutput output = room->output;
    room->output = (RoomOutput){0};
    return output;
}

void room_output_free(RoomOutput *output) {
    list_free(&output->log);
    list_free(&output->departures);
}

bool room_begin_due_epoch(Room *room) {
    if (!room->time_jumped)
        return false;
    room->time_jumped = false;
    room->epoch++;
    // Clients count events afresh in each epoch, so they would take a repeated one for a new one.
    list_each (player, &room->players)
        player->events_acked = room->events.last;
    return true;
}

const Events *room_events(const Room *room) {
    return &room->events;
}

// The rules are not told of a chat, which they were asked about, nor of their own `tell`.
static bool is_for_rules(EventKind kind, uint32_t audience) {
    return kind != EVENT_CHAT && (kind != EVENT_MESSAGE || audience == FOR_REFEREES);
}

void room_emit(Room *room, EventKind kind, uint32_t audience, json_t *fields) {
    if (room_events_made(room) >> kind & 1)
        events_add(&room->events, kind, audience, room->tick, fields);
    if (room->observer && room->observer->event_kinds >> kind & 1 && audience == FOR_EVERYONE)
        room->observer->on_event(room->observer, kind, fields);
    if (room->rules && room->rules->event_kinds >> kind & 1 && is_for_rules(kind, audience))
        room->rules->on_event(room->rules, kind, fields);
    json_decref(fields);
}

void room_log(Room *room, LogLevel level, const char *format, ...) {
    LogLine line = {.level = level};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line.text, sizeof line.text, format, arguments);
    va_end(arguments);
    if (room->output.log.count < MAX_LOG_LINES || level == LOG_WARNING)
        list_push(&room->output.log, line);
}

void room_announce_error(Room *room, const char *message) {
    free(room->last_error);
    room->last_error = memory_copy(message, strlen(message) + 1);
    room_emit(room, EVENT_ERROR, FOR_ADMINS, json_pack("{ss}", "message", message));
}

void room_report_error(Room *room, const char *message) {
    room_log(room, LOG_WARNING, "%s", message);
    room_announce_error(room, message);
}

const char *room_last_error(const Room *room) {
    return room->last_error;
}

bool room_clear_error(Room *room) {
    if (!room->last_error)
        return false;
    free(room->last_error);
    room->last_error = NULL;
    room_emit(room, EVENT_MENDED, FOR_ADMINS, json_object());
    return true;
}
