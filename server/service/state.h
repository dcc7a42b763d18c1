// The parts that a Service is made of. The files that tie those parts together include this; the
// parts themselves do not.
#pragma once

#include "server/replay/recording_writer.h"
#include "server/service/access.h"
#include "server/service/counters.h"
#include "server/service/hosted_room.h"
#include "server/service/service.h"

// The longest that any one job runs before the loop looks at its sockets again.
#define SLICE (3 * MILLISECOND)

struct Service {
    Host host;
    Disk *disk;
    RoomOptions room_options;
    bool restores, skips_validation, recording_failed;
    uint32_t run_id; // tells this run from every other; clients know it as `instance`
    Micros started, next_tidy;

    Logger log;
    Counters counters;
    Access access;
    Connections connections;
    IndexList backlogged; // the connections that have messages waiting
    Replies replies;
    StreamPool streams;

    LIST(Scene *) scenes;
    LIST(HostedRoom *) rooms; // the first is the default
    uint32_t next_room;       // whose turn it is

    Persistence *persistence;   // NULL without a data folder
    RecordingWriter *recording; // NULL without a recording
};

static inline Micros service_now(const Service *service) {
    return service->host.now(service->host.context);
}
