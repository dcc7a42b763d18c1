#include "server/room/delivery.h"

#include "server/room/memory.h"
#include "server/room/roster.h"
#include "server/room/separations.h"
#include "server/room/subscriptions.h"

// Of each kind. Every player may have this many, so it is less than the shared queues hold.
enum { OWN_BACKLOG = 1024 };

// Past this, a player's events take more only if the room may have the memory.
enum { FREE_OWN_BYTES = 32 * 1024 };

static bool knows_of(const Vision *vision, const Report *report) {
    const SceneInstance *instance = vision->room->instance;
    if (report->kind == REPORT_BREAK)
        return vision_knows_link(vision, world_broken_link(instance->world, report->other.id));
    if (report_removes_mover(report->kind))
        return vision_knew(vision, instance_mover(instance, report->mover), report->at,
                           report->radius);
    return vision_knows(vision, report->mover) &&
           (report->other.kind != OBJECT_MOVER || vision_knows(vision, report->other.id));
}

static void add_own(Room *room, Player *player, EventKind kind, const Buffer *text) {
    if (!player->events) {
        player->events = memory_zeroed(1, sizeof *player->events);
        player->events->last = room->events.last;
    }
    bool may_grow =
        player->events->bytes < FREE_OWN_BYTES || memory_admit(room, text->count, &(Error){0});
    player->events->backlog = !may_grow                   ? 1
                              : player->listener.is_admin ? MAX_EVENT_BACKLOG
                                                          : OWN_BACKLOG;
    events_add(player->events, kind, FOR_EVERYONE, room->tick, text);
}

// Without a report, an event's `mover` is that of the player whom it describes.
static void add_to_each(Room *room, EventKind kind, uint32_t audience, const Report *report,
                        json_t *fields, const Buffer *text) {
    uint32_t mover = report ? 0 : (uint32_t)json_number_at(fields, "mover");
    Buffer censored = {0};
    if (mover) {
        json_t *rest = json_copy(fields);
        json_object_del(rest, "mover");
        json_write(&censored, rest);
        json_decref(rest);
    }
    list_each (player, &room->players) {
        if (!(player->listener.kinds >> kind & 1) || !listener_is_among(player->listener, audience))
            continue;
        Vision vision = vision_of_player(room, player);
        if (!report || (knows_of(&vision, report) && separations_admit(&vision, report)))
            add_own(room, player, kind, mover && !vision_knows(&vision, mover) ? &censored : text);
    }
    list_free(&censored);
}

static void tell_players(Room *room, EventKind kind, uint32_t audience, const Report *report,
                         json_t *fields) {
    Buffer *text = &room->event_text;
    text->count = 0;
    json_write(text, fields);
    if (room->has_own_events)
        add_to_each(room, kind, audience, report, fields, text);
    else
        events_add(&room->events, kind, audience, room->tick, text);
}

// The rules are not told of a chat, which they were asked about, nor of their own `tell`.
static bool is_for_rules(EventKind kind, uint32_t audience) {
    return kind != EVENT_CHAT && (kind != EVENT_MESSAGE || audience == FOR_REFEREES);
}

static void add_to_tap(EventTap *tap, EventKind kind, uint64_t tick, json_t *fields) {
    json_t *event = json_pack("{sIss}", "tick", (json_int_t)tick, "event", event_names[kind]);
    json_object_update(event, fields);
    size_t bytes = tap->missed ? SIZE_MAX : json_written_size(event) + 1;
    if (bytes <= tap->bytes_left) {
        tap->bytes_left -= bytes;
        json_array_append(tap->events, event);
    } else {
        tap->missed++;
    }
    json_decref(event);
}

static void begin_own_events_if_due(Room *room) {
    if (!room->has_own_events && (room->instance->hides_movers || room->private_bytes)) {
        subscriptions_add(room, room->events_muted);
        room->has_own_events = true;
    }
}

static void emit(Room *room, EventKind kind, uint32_t audience, const Report *report,
                 json_t *fields) {
    begin_own_events_if_due(room);
    if (room_events_made(room) >> kind & 1)
        tell_players(room, kind, audience, report, fields);
    if (room->observer && room->observer->event_kinds >> kind & 1 && audience == FOR_EVERYONE)
        room->observer->on_event(room->observer, kind, fields);
    if (room->tap && room->tap->kinds >> kind & 1)
        add_to_tap(room->tap, kind, room->tick, fields);
    if (room->rules && room->rules->event_kinds >> kind & 1 && is_for_rules(kind, audience))
        room->rules->on_event(room->rules, kind, fields);
    json_decref(fields);
}

void room_emit(Room *room, EventKind kind, uint32_t audience, json_t *fields) {
    emit(room, kind, audience, NULL, fields);
}

void delivery_emit_report(Room *room, EventKind kind, const Report *report, json_t *fields) {
    emit(room, kind, FOR_EVERYONE, report, fields);
}

void delivery_tell_alone(Room *room, Player *player, EventKind kind, json_t *fields) {
    assert(room->instance->hides_movers);
    begin_own_events_if_due(room);
    room->event_text.count = 0;
    json_write(&room->event_text, fields);
    add_own(room, player, kind, &room->event_text);
    json_decref(fields);
}

uint64_t room_last_event(const Room *room, uint32_t player) {
    return room->has_own_events ? last_event_of(room, roster_player(room, player))
                                : room->events.last;
}

// A player's own events are numbered on from the last of the shared ones.
uint64_t room_write_events(const Room *room, const PlayerInfo *player, uint64_t cursor,
                           uint64_t until, size_t byte_limit, Buffer *out) {
    uint64_t shared = until < room->events.last ? until : room->events.last;
    uint32_t start = out->count;
    cursor = events_write(&room->events, player->listener, cursor, shared, byte_limit, out);
    if (!player->events || cursor < shared || out->count - start >= byte_limit)
        return cursor;
    if (out->count == start)
        return events_write(player->events, player->listener, cursor, until, byte_limit, out);
    buffer_add_byte(out, ',');
    uint32_t middle = out->count;
    cursor = events_write(player->events, player->listener, cursor, until,
                          byte_limit - (middle - 1 - start), out);
    out->count -= out->count == middle;
    return cursor;
}
