// What a room's host needs to know of its players, and to tell it about them. Players come and go
// by the ops `join`, `leave` and `evict`, and by falling silent.
#pragma once

#include "proto/wire/messages.h"
#include "server/room/events.h"
#include "server/room/room.h"

#define NO_SUCH_SEAT "no seat in this room has that secret; it may have timed out, so join afresh"

#define AWAY_AFTER (3 * SECOND)

enum { PLAYERS_A_PAGE = 1000 };

typedef enum { LEAVE_LEFT, LEAVE_TIMEOUT, LEAVE_EVICTED } LeaveReason;

extern const char *const leave_reason_names[];

typedef struct {
    uint32_t id;
    uint32_t seat;  // NO_SEAT for a spectator
    uint32_t mover; // their own, or 0
    Name name;
    Listener listener;
    uint64_t events_acked, last_event;
    Events *events;              // its own, or NULL: see delivery.h
    uint32_t state_version;      // of its private values
    uint64_t ready[MAX_ACTIONS]; // the tick at which each action's cooldown ends
} PlayerInfo;

// Whose a player is.
typedef struct {
    uint32_t id;
    bool is_player; // and no spectator
    ResumeSecret secret;
    User user;
} SeatHolder;

bool room_has_player(const Room *room, uint32_t id);

// The id of the player who has this secret, or 0.
uint32_t room_find_resumed(const Room *room, const char *secret);

// The seated players, as the op `players` lists them.
json_t *room_describe_seated(const Room *room);

// Appends the ids of the players and the spectators.
void room_list_players(const Room *room, IndexList *ids);

// Each of the rest takes the id of a player that the room has.

PlayerInfo room_player_info(const Room *room, uint32_t id);

SeatHolder room_seat_holder(const Room *room, uint32_t id);
// As the op `players` does for an admin.
json_t *room_describe_player(const Room *room, uint32_t id);
// Any message from the player. Returns whether that brought it back from being away.
bool room_hear_player(Room *room, uint32_t id, Micros now);

// The player has acked a snapshot, and has every event up to `cursor`, which may be 0.
void room_take_ack(Room *room, uint32_t id, uint64_t cursor);
// It has been sent every event up to `cursor`. It may have left.
void room_note_events_sent(Room *room, uint32_t id, uint64_t cursor);

// Ends the buttons that the player holds, and the forces without a time limit. Returns those
// buttons.
uint32_t room_let_go(Room *room, uint32_t id);

// The player's connection has closed. It keeps its seat for the scene's `grace`.
void room_disconnect_player(Room *room, uint32_t id);

// The time that the rules have spent since the last call on those of the player's inputs that
// waited for their tick.
Micros room_take_time_taken(Room *room, uint32_t id);

// Whether the player has lost forces without asking to since the last call, so that its latest
// input must be applied again.
bool room_take_lost_forces(Room *room, uint32_t id);

// Fetches a player into the cache, if the room has it.
void room_prefetch_player(const Room *room, uint32_t id);
