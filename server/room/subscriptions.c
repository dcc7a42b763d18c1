#include "server/room/subscriptions.h"

// The world can make these far faster than a client can read them. When every reader of one has
// been missing some for this long, no more are made until a reader has caught up.
#define MUTABLE_KINDS                                                                              \
    (1U << EVENT_CONTACT | 1U << EVENT_SEPARATE | 1U << EVENT_ENTER | 1U << EVENT_EXIT)
#define MUTE_AFTER SECOND

static void unmute(Room *room, uint32_t kinds) {
    for (EventKind kind = 0; kind < EVENT_KIND_COUNT; kind++)
        if ((kinds & room->events_muted) >> kind & 1)
            events_add_gap(&room->events, kind, room->tick);
    room->events_muted &= ~kinds;
}

void subscriptions_add(Room *room, uint32_t kinds) {
    room->events_wanted |= kinds;
    unmute(room, kinds);
}

// `best` is the cursor of the reader that is furthest on.
static void review_muting(Room *room, EventKind kind, uint64_t best, Micros now) {
    const EventQueue *queue = &room->events.queues[kind];
    if (best >= events_newest(&room->events, kind))
        unmute(room, 1U << kind);
    if (!queue->lost || best >= queue->newest_lost.seq || room->events_muted >> kind & 1) {
        room->kept_up[kind] = now;
    } else if (now - room->kept_up[kind] > MUTE_AFTER) {
        room->events_muted |= 1U << kind;
        room->output.bounds[BOUND_EVENTS]++;
    }
}

void subscriptions_review(Room *room, Micros now) {
    room->events_wanted = 0;
    list_each (player, &room->players) {
        room->events_wanted |= player->listener.kinds;
        for (EventKind kind = 0; player->events && kind < EVENT_KIND_COUNT; kind++)
            events_confirm(player->events, kind, player->events_acked);
    }
    room->events_muted &= room->events_wanted;
    for (EventKind kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        uint64_t worst = room->events.last, best = 0;
        for (uint32_t i = 0; room->events.queues[kind].count && i < room->players.count; i++) {
            const Player *player = &room->players.items[i];
            if (player->listener.kinds >> kind & 1) {
                worst = player->events_acked < worst ? player->events_acked : worst;
                best = player->events_acked > best ? player->events_acked : best;
            }
        }
        if (MUTABLE_KINDS >> kind & 1 && !room->has_own_events)
            review_muting(room, kind, best, now);
        events_confirm(&room->events, kind, worst);
    }
}
