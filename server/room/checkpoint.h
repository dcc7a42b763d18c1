// A whole room as bytes. docs/formats.md gives them.
#pragma once

#include "server/room/room.h"

// A room at one moment. Taking it is quick, and another thread may then write it out.
typedef struct {
    Buffer head;
    Scene *scene;
    SceneInstance *instance;
    bool is_private; // it has the secrets, the private state, the rules and the scene's path
} RoomImage;

RoomImage room_image_take(const Room *room, bool is_private);
void room_image_write(const RoomImage *image, Buffer *out);
void room_image_free(RoomImage *image);
// All three at once, for a private image.
void room_write(const Room *room, Buffer *out);

// NULL if the bytes are bad. Its rules are not started. `format` is the file's version, and
// `engine` is set to the version of the engine that wrote it.
Room *room_read(Reader *in, uint32_t format, RoomOptions options, uint32_t *engine);

// Makes a room ready for its clients, once its journals have been applied. `restarts` is how often
// the daemon may have begun an epoch since the checkpoint.
void room_finish_recovery(Room *room, uint32_t restarts, Micros now);
// Follows that. A room from a backup repeats an epoch that its clients may have seen, and they
// would take its events for repeats if it numbered them from 1. `date` is in seconds since 1970.
void room_number_events_by_date(Room *room, double date);

// What an image leaves out, and a room needs to go on elsewhere in the same epoch: the events that
// have not been acked, the buttons that are down, and the rules' random numbers.
void room_handoff_write(const Room *room, Buffer *out);
// Follows room_finish_recovery. If it returns false, that must be called again.
bool room_handoff_read(Room *room, Reader *in);
