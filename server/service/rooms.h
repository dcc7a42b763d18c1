// Opening, finding and closing rooms.
#pragma once

#include "server/service/request.h"

RequestHandler request_rooms, request_open, request_close;

// NULL if there is none.
HostedRoom *rooms_find(const Service *service, const char *name);

// Its rules are loaded, but on_start waits for hosted_room_flush.
HostedRoom *rooms_open(Service *service, const char *name, Scene *scene, Error *error);

// Takes over a room that was made elsewhere.
HostedRoom *rooms_adopt(Service *service, Room *room);

void rooms_close(Service *service, HostedRoom *hosted);
