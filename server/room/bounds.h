// The bounds at which a client or a room is held back, so that the others are not.
#pragma once

typedef enum {
    BOUND_TIME,        // a connection's share of the daemon's time
    BOUND_BACKLOG,     // the commands that wait for that, or for their room
    BOUND_TALK,        // what a player says to everyone
    BOUND_EVENTS,      // the events that wait for a slow reader
    BOUND_PLACES,      // a room's players and spectators
    BOUND_MEMORY,      // that of all the rooms
    BOUND_LOG,         // lines a second, or those that wait for the log's reader
    BOUND_DESCRIPTORS, // open files
    BOUND_MATCHES,     // those of a scene, a client's share of them, and guesses at their codes
    BOUND_COUNT,
} Bound;

extern const char *const bound_names[BOUND_COUNT];
