// The inside of a Jostle, shared by the files that implement jostle.h.
#pragma once

#include "client/lib/delay_line.h"
#include "client/lib/include/jostle.h"
#include "client/lib/pipe.h"
#include "client/lib/playback.h"
#include "client/lib/session.h"
#include "client/lib/text_queue.h"

struct Jostle {
    Session session; // first, so that its hooks can find the rest
    Pipe pipe;
    Address home;       // that it began with
    Micros last_linked; // when it last had a connection, or dialled another daemon
    DelayLine outbound, inbound;
    Buffer received;
    Micros silent_since;    // since when a connected link has owed us an answer, and sent nothing
    int snapshots, replies; // so far in this poll
    uint32_t view_request;

    TextQueue reply_box, event_box;
    char *handed_out;

    Playback playback;
    JostleStatus status;
    JostleWorld world;
    LIST(JostleMover) movers;
    LIST(JostleContact) contacts;
};

Micros client_now(void);
