#include "server/service/rooms.h"

#include <strings.h>

#include "base/text.h"
#include "server/rules/rules.h"
#include "server/service/mailbox.h"
#include "server/service/seats.h"

HostedRoom *rooms_find(const Service *service, const char *name) {
    list_each (hosted, &service->rooms)
        if (strcmp((*hosted)->name, name) == 0)
            return *hosted;
    return NULL;
}

// Every daemon must agree, whatever its own scenes, so it goes by those of the oldest. Then it goes
// by name.
static const char *first_in_cluster(const Service *service) {
    const Directory *directory = cluster_directory(service->cluster);
    list_each (node, &directory->nodes) {
        const char *scene;
        json_t *mark;
        json_object_foreach (json_object_get(node->record, "scenes"), scene, mark)
            if (!json_object_get(directory->closed, scene))
                return scene;
    }
    list_each (listing, &directory->listings)
        if (!*listing->code)
            return listing->name;
    return "";
}

static const char *first_here(const Service *service) {
    list_each (hosted, &service->rooms)
        if (!(*hosted)->is_closing && !*(*hosted)->setup.code)
            return (*hosted)->name;
    return "";
}

const char *rooms_default(const Service *service, const Connection *connection) {
    return connection->room        ? connection->room->name
           : *connection->left_for ? connection->left_for
           : service->cluster      ? first_in_cluster(service)
                                   : first_here(service);
}

HostedRoom *rooms_find_for(const Service *service, const Connection *connection, const char *name,
                           bool is_admin, Error *error) {
    HostedRoom *hosted =
        !*name && connection->room
            ? connection->room
            : rooms_find(service, *name ? name : rooms_default(service, connection));
    if (hosted && !hosted->is_closing &&
        (!*hosted->setup.code || is_admin || hosted == connection->room))
        return hosted;
    if (*name)
        error_set(error, ERROR_NOT_FOUND, NO_SUCH_ROOM, name);
    else
        error_set(error, ERROR_NOT_FOUND, "no room is open");
    return NULL;
}

HostedRoom *rooms_find_by_secret(const Service *service, const char *secret) {
    const char *name = json_text_at(service->rooms_by_secret, secret);
    HostedRoom *hosted = *name ? rooms_find(service, name) : NULL;
    return hosted && !hosted->is_closing ? hosted : NULL;
}

HostedRoom *rooms_find_by_code(const Service *service, const char *code) {
    list_each (hosted, &service->rooms)
        if (!(*hosted)->is_closing && strcasecmp((*hosted)->setup.code, code) == 0)
            return *hosted;
    return NULL;
}

// One that is closing gives its place up at once, as long as there are not too many of those.
bool rooms_are_at_limit(const Service *service) {
    uint32_t open = 0;
    list_each (hosted, &service->rooms)
        open += !(*hosted)->is_closing;
    return open >= MAX_ROOMS || service->rooms.count == MAX_ROOMS_WITH_CLOSING;
}

Scene *rooms_offered_scene(const Service *service, const char *name) {
    list_each (offered, &service->scenes)
        if (strcmp((*offered)->name, name) == 0)
            return *offered;
    return NULL;
}

Scene *rooms_find_scene(const Service *service, const char *name, Error *error) {
    Scene *offered = rooms_offered_scene(service, name);
    return offered ? scene_retain(offered) : scene_load_built_in(name, error);
}

static bool may_open(const Service *service, const char *name, Error *error) {
    if (rooms_find(service, name))
        return fail(error, ERROR_BAD_REQUEST, OPEN_ALREADY, name);
    if (service->cluster && cluster_has_farewell(service->cluster, name))
        return fail(error, ERROR_BUSY, "a room named \"%s\" is still closing", name);
    if (rooms_are_at_limit(service))
        return fail(error, ERROR_FULL, "the daemon is at its limit of %d rooms", MAX_ROOMS);
    return true;
}

static void pass_on_line(void *log, LogLevel level, const char *line) {
    log_line(log, level, "%s", line);
}

static HostedRoom *add(Service *service, const char *name, const Scene *scene,
                       const RoomSetup *setup, Runner *runner) {
    HostedRoom *hosted = memory_zeroed(1, sizeof *hosted);
    hosted->runner = runner;
    hosted->setup = room_setup_copy(setup);
    hosted->empty_since = FOREVER;
    hosted->needs_scene = setup->is_match || (*scene->rules_path && !scene->built_in);
    hosted->summary.max_players = scene->def.max_players;
    hosted->summary.version = scene->version;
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

HostedRoom *rooms_reserve(Service *service, const char *name, Scene *scene, const RoomSetup *setup,
                          Error *error) {
    if (!may_open(service, name, error))
        return NULL;
    return add(service, name, scene, setup,
               runner_create_unbuilt(name, scene, setup, &service->options));
}

HostedRoom *rooms_open(Service *service, const char *name, Scene *scene, Error *error) {
    if (!may_open(service, name, error))
        return NULL;
    Room *room = room_create(name, scene, &(RoomSetup){0}, service->options.room, error);
    if (!room)
        return NULL;
    if (!rules_start(room, "open", error)) {
        room_destroy(room);
        return NULL;
    }
    return rooms_adopt(service, room, NULL);
}

static void note_open(Service *service, HostedRoom *hosted, const Buffer *image) {
    hosted->is_open = true;
    if (service->persistence)
        hosted->stored =
            persistence_open_room(service->persistence, runner_room(hosted->runner), image);
}

HostedRoom *rooms_adopt(Service *service, Room *room, const Buffer *image) {
    HostedRoom *hosted = add(service, room_name(room), room_scene(room), room_setup(room),
                             runner_create(room, &service->options));
    seats_note_all(service, hosted);
    note_open(service, hosted, image);
    return hosted;
}

void rooms_note_open(Service *service, HostedRoom *hosted) {
    note_open(service, hosted, NULL);
    if (service->cluster && rooms_offered_scene(service, hosted->name))
        cluster_publish(service->cluster, "closed", hosted->name, NULL);
}

static void free_turn(RoomTurn *turn) {
    list_free(&turn->outsiders);
    list_free(&turn->notices);
    list_free(&turn->tick_times);
    list_free(&turn->packed);
    outbox_free(&turn->outbox);
}

void rooms_remove(Service *service, HostedRoom *hosted) {
    assert(!hosted->is_away);
    list_remove_value(&service->rooms, hosted);
    service->room_memory -= hosted->summary.memory;
    if (hosted->stored && service->persistence)
        persistence_close_room(service->persistence, hosted->stored);
    if (service->cluster && hosted->passage != PASSAGE_SENT) {
        cluster_close_room(service->cluster, hosted->name,
                           hosted->is_open && rooms_offered_scene(service, hosted->name));
        persistence_request_write(service->persistence);
    }
    if (hosted == service->recorded && service->recording)
        recording_writer_release_room(service->recording, runner_room(hosted->runner));
    service->recorded = hosted == service->recorded ? NULL : service->recorded;
    runner_destroy(hosted->runner);
    mailbox_clear(service, hosted);
    list_each (ticket, &hosted->tickets)
        ticket_free(*ticket);
    list_free(&hosted->tickets);
    seats_forget_all(service, hosted);
    room_setup_free(&hosted->setup);
    free_turn(&hosted->turn);
    free(hosted);
}
