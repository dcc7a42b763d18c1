#include "server/service/rooms.h"

#include "base/text.h"
#include "server/rules/rules.h"
#include "server/service/mailbox.h"

HostedRoom *rooms_find(const Service *service, const char *name) {
    list_each (hosted, &service->rooms)
        if (strcmp((*hosted)->name, name) == 0)
            return *hosted;
    return NULL;
}

Scene *rooms_find_scene(const Service *service, const char *name, Error *error) {
    list_each (offered, &service->scenes)
        if (strcmp((*offered)->name, name) == 0)
            return scene_retain(*offered);
    return scene_load_built_in(name, error);
}

static bool may_open(const Service *service, const char *name, Error *error) {
    if (rooms_find(service, name))
        return fail(error, ERROR_BAD_REQUEST, "a room named \"%s\" is open already", name);
    if (service->rooms.count == MAX_ROOMS)
        return fail(error, ERROR_FULL, "the daemon is at its limit of %d rooms", MAX_ROOMS);
    return true;
}

static void pass_on_line(void *log, LogLevel level, const char *line) {
    log_line(log, level, "%s", line);
}

// `room` may be NULL.
static HostedRoom *add(Service *service, const char *name, const Scene *scene, Room *room) {
    HostedRoom *hosted = memory_zeroed(1, sizeof *hosted);
    hosted->runner = runner_create(room, &service->options);
    hosted->clock = service->options.room.clock;
    hosted->log = (Logger){.write = pass_on_line,
                           .context = &service->log,
                           .clock = hosted->clock,
                           .lines_a_second = ROOM_LINES_A_SECOND};
    text_copy(hosted->name, sizeof hosted->name, name);
    text_copy(hosted->summary.scene, sizeof hosted->summary.scene, scene->name);
    list_push(&service->rooms, hosted);
    service->rooms_due = 0;
    return hosted;
}

HostedRoom *rooms_reserve(Service *service, const char *name, const Scene *scene, Error *error) {
    return may_open(service, name, error) ? add(service, name, scene, NULL) : NULL;
}

HostedRoom *rooms_open(Service *service, const char *name, Scene *scene, Error *error) {
    if (!may_open(service, name, error))
        return NULL;
    Room *room = room_create(name, scene, service->options.room, error);
    if (!room)
        return NULL;
    if (!rules_start(room, "open", error)) {
        room_destroy(room);
        return NULL;
    }
    return rooms_adopt(service, room);
}

HostedRoom *rooms_adopt(Service *service, Room *room) {
    HostedRoom *hosted = add(service, room_name(room), room_instance(room)->scene, room);
    rooms_note_open(service, hosted);
    return hosted;
}

void rooms_note_open(Service *service, HostedRoom *hosted) {
    hosted->is_open = true;
    if (service->persistence)
        hosted->stored =
            persistence_add_room(service->persistence, runner_room(hosted->runner), true);
}

static void free_turn(RoomTurn *turn) {
    list_free(&turn->guests);
    list_free(&turn->notices);
    list_free(&turn->tick_times);
    outbox_free(&turn->outbox);
}

void rooms_remove(Service *service, HostedRoom *hosted) {
    assert(!hosted->is_away);
    list_remove_value(&service->rooms, hosted);
    service->room_memory -= hosted->summary.memory;
    if (hosted->stored && service->persistence)
        persistence_close_room(service->persistence, hosted->stored);
    if (hosted == service->recorded && service->recording)
        recording_writer_release_room(service->recording, runner_room(hosted->runner));
    service->recorded = hosted == service->recorded ? NULL : service->recorded;
    runner_destroy(hosted->runner);
    mailbox_clear(service, hosted);
    list_each (ticket, &hosted->tickets)
        ticket_free(*ticket);
    list_free(&hosted->tickets);
    list_each (seat, &hosted->seats)
        reply_cache_release(seat->replies);
    list_free(&hosted->seats);
    free_turn(&hosted->turn);
    free(hosted);
}
