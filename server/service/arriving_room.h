// A room on its way from Redis to being run here.
#pragma once

#include "server/service/stored_room.h"

typedef enum { ARRIVAL_FETCHING, ARRIVAL_DECODING, ARRIVAL_READING_USERS } ArrivalStage;

typedef struct ArrivingRoom {
    Job job; // first, so that its thread can find the rest
    Name name;
    ArrivalStage stage;
    uint64_t exchange; // that fetches it
    uint32_t node;     // this daemon's number then
    Buffer bytes;      // as Redis has them
    Recovery recovery;

    // What decoding gives
    Room *room;          // NULL if the bytes are bad
    bool is_handed_over; // its last daemon let it go, and none has run it since
    Reader replies;      // that its seats have had, if so

    uint32_t users_unread;
    IndexList banned; // players
} ArrivingRoom;

// Makes the room from its bytes. Any thread may call it.
void arriving_room_decode(Job *job);
