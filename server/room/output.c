#include "server/room/output.h"

#include <stdarg.h>
#include <stdio.h>

#include "server/room/delivery.h"

// Further lines at LOG_INFO are dropped until the host takes the output.
enum { MAX_LOG_LINES = 64 };

const char *const bound_names[BOUND_COUNT] = {
    "time", "backlog", "talk", "events", "places", "memory", "log", "descriptors", "matches"};

bool room_has_output(const Room *room) {
    const RoomOutput *output = &room->output;
    return output->log.count || output->departures.count || output->accounts.count ||
           output->rule_errors || room->time_jumped || room->rules_due;
}

PlayerInfo room_departed_player(const Room *room, uint32_t id) {
    const Departure *departure = room->output.departures.items;
    while (departure->player.id != id)
        departure++;
    assert(departure < room->output.departures.items + room->output.departures.count);
    return departure->player;
}

RoomOutput room_take_output(Room *room) {
    RoomOutput output = room->output;
    room->output = (RoomOutput){0};
    return output;
}

void room_output_free(RoomOutput *output) {
    list_free(&output->log);
    list_each (departure, &output->departures) {
        events_destroy(departure->player.events);
        json_decref(departure->profile);
    }
    list_free(&output->departures);
    account_requests_free(&output->accounts);
}

bool room_begin_due_epoch(Room *room) {
    if (!room->time_jumped)
        return false;
    room->time_jumped = false;
    room->epoch++;
    // Clients count events afresh in each epoch, so they would take a repeated one for a new one.
    list_each (player, &room->players)
        if (player->events_sent > player->events_acked)
            player->events_acked = player->events_sent;
    return true;
}

const char *room_take_rules_due(Room *room) {
    const char *reason = room->rules_due;
    room->rules_due = NULL;
    return reason;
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
