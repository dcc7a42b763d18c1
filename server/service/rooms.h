// The list of rooms.
#pragma once

#include "server/service/state.h"

enum { MAX_ROOMS_WITH_CLOSING = 2 * MAX_ROOMS };

#define NO_SUCH_ROOM "there is no room \"%s\"; the op rooms lists them"
#define IS_STOPPING "the daemon is stopping" // clients know it by these words
#define OPEN_ALREADY "a room named \"%s\" is open already"
#define BETWEEN_DAEMONS "the room \"%s\" has no daemon just now; try again shortly"

// NULL if there is none. It may have yet to be built.
HostedRoom *rooms_find(const Service *service, const char *name);

// The name of the room for a command that names none: the connection's own, or else the first that
// is not private. In a cluster it may be elsewhere. It is empty if there is none.
const char *rooms_default(const Service *service, const Connection *connection);

// The one with that name, or with none the default. A private room is there only for those who are
// seated in it, and for admins.
HostedRoom *rooms_find_for(const Service *service, const Connection *connection, const char *name,
                           bool is_admin, Error *error);
// These two are NULL if there is none.
HostedRoom *rooms_find_by_secret(const Service *service, const char *secret);
HostedRoom *rooms_find_by_code(const Service *service, const char *code);
bool rooms_are_at_limit(const Service *service);

// One that the daemon was started with, to borrow. NULL if there is none.
Scene *rooms_offered_scene(const Service *service, const char *name);
// Returns a reference. A scene that the daemon was started with wins over a built-in one.
Scene *rooms_find_scene(const Service *service, const char *name, Error *error);

// Takes a name and a place for a room that its first turn will build.
HostedRoom *rooms_reserve(Service *service, const char *name, Scene *scene, const RoomSetup *setup,
                          Error *error);

// Builds one on this thread. Its rules are loaded, but on_start waits for its first turn.
HostedRoom *rooms_open(Service *service, const char *name, Scene *scene, Error *error);

// Takes over a room that was made elsewhere. If rooms are being kept, it needs its `image`.
HostedRoom *rooms_adopt(Service *service, Room *room, const Buffer *image);

// For a room that has been built.
void rooms_note_open(Service *service, HostedRoom *hosted);

// It must be at home. Commands that it has not answered never are.
void rooms_remove(Service *service, HostedRoom *hosted);
