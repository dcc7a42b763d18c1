// What comes out of a room besides replies: events for its players, and news for its host.
#pragma once

#include "base/log.h"
#include "server/accounts/request.h"
#include "server/room/bounds.h"
#include "server/room/players.h"

typedef struct {
    LogLevel level;
    char text[ERROR_MESSAGE_BYTES];
} LogLine;

typedef struct {
    PlayerInfo player; // as it was before its own `leave`, but without a mover. It owns `events`
    User user;
    json_t *profile;
    LeaveReason reason;
} Departure;

typedef struct {
    LIST(LogLine) log;
    LIST(Departure) departures;
    AccountRequests accounts; // of the rules
    uint64_t rule_errors;
    uint32_t bounds[BOUND_COUNT]; // how often each was hit
} RoomOutput;

// Whether room_take_output, room_begin_due_epoch or room_take_rules_due has anything to do.
bool room_has_output(const Room *room);

// Of a player among the departures that have yet to be taken.
PlayerInfo room_departed_player(const Room *room, uint32_t id);
// Hands over all that has gathered since the last call. The caller frees it.
RoomOutput room_take_output(Room *room);
void room_output_free(RoomOutput *output);

// If time has jumped or changed its pace, begins a new epoch and returns true.
bool room_begin_due_epoch(Room *room);

// After a restore, or a reset that brings other rules, the host must start them afresh. This is the
// reason to give them, or else NULL.
const char *room_take_rules_due(Room *room);

void room_log(Room *room, LogLevel level, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// Sends the event `error`. room_report_error logs it too.
void room_announce_error(Room *room, const char *message);
void room_report_error(Room *room, const char *message);

// The last error since the scene or the rules were loaded, or NULL.
const char *room_last_error(const Room *room);

// For a save that has loaded. If there was an error, sends the event `mended` and returns true.
bool room_clear_error(Room *room);
