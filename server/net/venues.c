// The open rooms, and sharing one thread between them.
#include <inttypes.h>

#include "server/net/keeper.h"

#define RECOVERED_AFTER (2 * SECOND)

enum { MAX_PENDING_STEPS = 64 };

Venue *venue_find(const Service *service, const char *name) {
    list_each (venue, &service->venues)
        if (strcmp((*venue)->room->name, name) == 0)
            return *venue;
    return NULL;
}

Venue *venue_open(Service *service, const char *name, Scene *scene, Error *error) {
    Room *room = NULL;
    if (venue_find(service, name))
        error_set(error, ERROR_BAD_REQUEST, "a room named \"%s\" is open already", name);
    else if (service->venues.count == MAX_ROOMS)
        error_set(error, ERROR_FULL, "the daemon is at its limit of %d rooms", MAX_ROOMS);
    else
        room = room_create(name, scene, service_clock(service), error);
    if (!room)
        return NULL;
    if (!room_start_rules(room, "open", error)) {
        room_destroy(room);
        return NULL;
    }
    room->paused = service->starts_paused;
    keeper_note_open(service, room);
    return venue_adopt(service, room);
}

Venue *venue_adopt(Service *service, Room *room) {
    room->live_since = service_now(service);
    room->shows_errors = service->shows_errors;
    Venue *venue = memory_zeroed(1, sizeof *venue);
    venue->room = room;
    streams_lay_out_channels(venue);
    list_push(&service->venues, venue);
    return venue;
}

void venue_settle(Service *service, Venue *venue) {
    Room *room = venue->room;
    room_settle(room, service_now(service));
    list_each (note, &room->notes)
        service_log(service, note->level, "%s: %s", room->name, note->text);
    room->notes.count = 0;
    service->counters.rule_errors += room->rule_errors;
    room->rule_errors = 0;
    members_see_off(service, venue);
    if (room->time_jumped)
        streams_begin_epoch(service, venue);
    room->time_jumped = false;
}

// A refusal says that nothing happened, so a step that has begun is answered with how far it got.
void venue_cancel_steps(Service *service, Venue *venue, const char *why) {
    list_each (step, &venue->steps) {
        json_int_t run = step->ticks - step->ticks_left;
        Error error;
        error_set(&error, ERROR_BUSY, "the room was %s before this step began", why);
        if (run)
            reply(service, &step->reply_to, venue->room,
                  json_pack("{sIss}", "ticks", run, "interrupted", why), NULL);
        else
            reply(service, &step->reply_to, NULL, NULL, &error);
    }
    venue->steps.count = 0;
}

void venue_close(Service *service, Venue *venue) {
    venue_cancel_steps(service, venue, "closed");
    while (venue->members.count) {
        Connection *member = venue->members.items[0];
        stream_send_last_events(service, member, connection_player(member),
                                venue->room->events.last);
        member_dismiss(service, member, "closed");
    }
    uint32_t position = 0;
    while (service->venues.items[position] != venue)
        position++;
    list_remove(&service->venues, position);
    keeper_note_close(service, venue->room);
    tape_end(service, venue->room);
    room_destroy(venue->room);
    list_free(&venue->members);
    list_free(&venue->steps);
    free(venue);
}

bool request_rooms(Request *request) {
    json_t *list = json_array();
    list_each (venue, &request->service->venues) {
        const Room *room = (*venue)->room;
        json_array_append_new(
            list, json_pack("{ss ss sI si sb si si si}", "name", room->name, "scene",
                            room->instance->scene->name, "tick", (json_int_t)room->tick, "rate",
                            room_rate(room), "paused", room->paused, "movers",
                            world_mover_count(room->instance->world), "players", room->seated,
                            "max_players", room->instance->scene->def.max_players));
    }
    json_object_set_new(request->results, "rooms", list);
    return true;
}

bool request_open(Request *request) {
    Service *service = request->service;
    const Command *command = request->command;
    const char *name = *command->scene ? command->scene : command->room;
    if (!*command->room)
        return fail(request->error, ERROR_BAD_REQUEST, "room: it cannot be empty");
    Scene *scene = NULL;
    list_each (offered, &service->scenes)
        if (strcmp((*offered)->name, name) == 0)
            scene = scene_retain(*offered);
    scene = scene ? scene : scene_load_built_in(name, request->error);
    request->venue = scene ? venue_open(service, command->room, scene, request->error) : NULL;
    scene_release(scene);
    if (request->venue)
        service_log(service, LOG_INFO, "%s: opened from the scene %s", command->room, name);
    return request->venue;
}

bool request_close(Request *request) {
    if (!*request->command->room)
        return fail(request->error, ERROR_BAD_REQUEST, "room: it cannot be empty");
    service_log(request->service, LOG_INFO, "%s: closed", request->venue->room->name);
    json_set_whole(request->results, "tick", request->venue->room->tick);
    venue_close(request->service, request->venue);
    request->venue = NULL;
    return true;
}

// Returns when it ended.
static Micros tick(Service *service, Venue *venue, Micros start) {
    room_tick(venue->room, start);
    Micros end = service_now(service);
    stats_record_tick(service, start, end);
    if (venue->room->notes.count || venue->room->departures.count)
        venue_settle(service, venue);
    return end;
}

static uint32_t step_for_a_slice(Service *service, Venue *venue, uint32_t ticks) {
    Micros start = service_now(service);
    for (Micros now = start; ticks && now - start < SLICE; ticks--)
        now = tick(service, venue, now);
    return ticks;
}

bool request_step(Request *request) {
    Venue *venue = request->venue;
    if (!venue->room->paused)
        return fail(request->error, ERROR_BAD_REQUEST,
                    "the room is running; pause it before you step");
    if (venue->steps.count == MAX_PENDING_STEPS)
        return fail(request->error, ERROR_BUSY,
                    "the room is at its limit of %d steps waiting to run", MAX_PENDING_STEPS);
    uint32_t left = request->command->ticks;
    if (!venue->steps.count)
        left = step_for_a_slice(request->service, venue, left);
    request->deferred = left > 0;
    if (request->deferred) {
        request->reply_to->is_on_record = true;
        list_push(&venue->steps, (PendingStep){*request->reply_to, request->command->ticks, left});
        request->reply_to->ref = NULL;
    }
    return true;
}

static void continue_step(Service *service, Venue *venue) {
    PendingStep *step = &venue->steps.items[0];
    step->ticks_left = step_for_a_slice(service, venue, step->ticks_left);
    if (step->ticks_left)
        return;
    reply(service, &step->reply_to, venue->room, NULL, NULL);
    list_remove(&venue->steps, 0);
}

static void note_overload(Service *service, Venue *venue, int64_t dropped, Micros now) {
    const Room *room = venue->room;
    if (dropped && !venue->last_dropped)
        service_log(service, LOG_WARNING,
                    "%s: overloaded: it fell behind %u Hz, so its clock slows rather than catch up",
                    room->name, room_rate(room));
    if (dropped) {
        venue->last_dropped = now;
        venue->dropped_ticks += (uint64_t)dropped;
        service->counters.dropped_ticks += (uint64_t)dropped;
    } else if (venue->last_dropped && now - venue->last_dropped > RECOVERED_AFTER) {
        service_log(service, LOG_WARNING, "%s: recovered, having lost %" PRIu64 " ticks",
                    room->name, venue->dropped_ticks);
        venue->last_dropped = 0;
        venue->dropped_ticks = 0;
    }
}

static void run_live(Service *service, Venue *venue, Micros start) {
    note_overload(service, venue, pace_cap(&venue->pace, start), start);
    Micros now = start;
    for (int64_t owed = pace_owed(&venue->pace, start);
         owed > 0 && now - start < SLICE && !venue->room->paused; owed--) {
        service->counters.late_ticks += owed > 1;
        venue->pace.pulse++;
        now = tick(service, venue, now);
    }
    // A room that cannot keep up must not take the whole thread.
    if (venue->last_dropped && now - start >= SLICE)
        venue->rest_until = now + sooner((now - start) / 4, 4 * SLICE);
}

// Returns when it is next due.
static Micros work(Service *service, Venue *venue, Micros now) {
    if (venue->room->time_jumped)
        venue_settle(service, venue);
    if (!venue->pace.rate)
        venue->pace = pace_start(room_rate(venue->room), now);
    if (!venue->room->paused)
        venue_cancel_steps(service, venue, "resumed");
    if (venue->steps.count)
        continue_step(service, venue);
    if (now >= later(pace_deadline(&venue->pace), venue->rest_until)) {
        // A paused room keeps its pulse, which paces its snapshots.
        if (venue->room->paused)
            venue->pace = pace_start(room_rate(venue->room), now);
        else
            run_live(service, venue, now);
        streams_make_frames(service, venue);
    }
    return venue->steps.count ? now : later(pace_deadline(&venue->pace), venue->rest_until);
}

Micros venues_work(Service *service) {
    Micros start = service_now(service), due = FOREVER;
    for (uint32_t i = 0; i < service->venues.count; i++) {
        Micros now = service_now(service);
        if (now - start >= SLICE)
            return now;
        service->next_venue = (service->next_venue + 1) % service->venues.count;
        due = sooner(due, work(service, service->venues.items[service->next_venue], now));
    }
    return due;
}
