// Bringing back the rooms of a data folder, as the daemon starts.
#include <inttypes.h>

#include "physics/image.h"
#include "server/net/keeper.h"
#include "server/room/journal.h"
#include "server/scene/instance_image.h"

typedef struct {
    Service *service;
    const Folder *folder;
    LIST(Room *) rooms;
    Reader scene_names; // that the daemon was last started with
    uint32_t engine;
    uint64_t refused;
} Restoring;

static Room **find_room(const Restoring *restoring, const char *name) {
    list_each (room, &restoring->rooms)
        if (strcmp((*room)->name, name) == 0)
            return room;
    return NULL;
}

static bool reopen(Restoring *restoring, const char *name, Reader *in) {
    bool paused = read_byte(in);
    Scene *scene = scene_read(in);
    Room *room =
        scene ? room_create(name, scene, service_clock(restoring->service), &(Error){0}) : NULL;
    scene_release(scene);
    if (!room)
        return false;
    room->paused = paused;
    list_push(&restoring->rooms, room);
    return true;
}

static bool apply_entry(Restoring *restoring, uint8_t kind, Reader *in, uint32_t format) {
    Name name;
    read_sized_text(in, name, sizeof name);
    Room **found = find_room(restoring, name);
    if (!found)
        return kind == KEPT_OPEN && restoring->rooms.count < MAX_ROOMS &&
               reopen(restoring, name, in);
    Room *room = *found;
    while (kind == KEPT_ROOM && reader_left(in) && !in->failed)
        restoring->refused += !journal_apply(room, in, format, service_now(restoring->service));
    if (kind == KEPT_CLOSE) {
        room_destroy(room);
        size_t position = (size_t)(found - restoring->rooms.items);
        list_remove(&restoring->rooms, position);
    }
    return !in->failed && (kind == KEPT_ROOM || kind == KEPT_CLOSE);
}

static bool refuse(const char *path, const RecordFile *file, const Reader *in, Error *error) {
    return fail(error, ERROR_BAD_REQUEST, "%.250s: at offset %zu: it is malformed", path,
                (size_t)((const char *)in->at - file->blob.bytes));
}

static void drop_rooms(Restoring *restoring) {
    list_each (room, &restoring->rooms)
        room_destroy(*room);
    list_free(&restoring->rooms);
}

static bool read_rooms(void *context, const RecordFile *checkpoint, const char *path,
                       Error *error) {
    Restoring *restoring = context;
    drop_rooms(restoring);
    for (uint32_t i = 1; i < checkpoint->records.count; i++) {
        Reader in = checkpoint->records.items[i];
        Room *room = room_read(&in, checkpoint->format, service_clock(restoring->service),
                               &restoring->engine);
        if (!room)
            return refuse(path, checkpoint, &in, error);
        list_push(&restoring->rooms, room);
    }
    return true;
}

static bool apply_journals(Restoring *restoring, const Contents *contents, Error *error) {
    uint32_t generation = restoring->folder->fallback;
    list_each (journal, &contents->journals) {
        for (uint32_t i = 1; i < journal->records.count; i++) {
            for (Reader in = journal->records.items[i]; reader_left(&in);) {
                uint8_t kind = read_byte(&in);
                Reader body = read_sized(&in);
                if (in.failed || !apply_entry(restoring, kind, &body, journal->format))
                    return refuse(folder_file(restoring->folder, FILE_JOURNAL, generation, "",
                                              (FolderPath){0}),
                                  journal, &body, error);
            }
        }
        generation++;
    }
    return true;
}

// The rules may be mended between runs, as long as the scene is the same.
static void match_scene(const Restoring *restoring, Room *room) {
    Service *service = restoring->service;
    list_each (offered, &service->scenes) {
        if (strcmp((*offered)->name, room->instance->scene->name) != 0)
            continue;
        if (buffers_equal(&(*offered)->text, &room->instance->scene->text))
            room_take_scene(room, *offered, instance_last_ids(room->instance), &(Error){0});
        else
            service_log(service, LOG_WARNING,
                        "%s: %.150s has changed since this room was stored, and the stored world "
                        "wins. To start afresh, stop the daemon and remove %.150s; or close the "
                        "room and open it again",
                        room->name, (*offered)->path, restoring->folder->path);
    }
}

static void adopt(const Restoring *restoring, Room *room, uint32_t restarts) {
    Service *service = restoring->service;
    Error error;
    match_scene(restoring, room);
    room->epoch += restarts;
    room->time_jumped = false;
    room->events.last = room->events.dropped = 0;
    list_each (player, &room->players) {
        player->events_acked = 0;
        player->presence->heard = service_now(service);
    }
    if (!room_start_rules(room, "recover", &error))
        room_report_error(room, error.message);
    venue_adopt(service, room);
    service_log(service, LOG_INFO,
                "%s: restored at tick %" PRIu64 " with %u movers and %u players%s", room->name,
                room->tick, world_mover_count(room->instance->world), room->seated,
                room->paused ? ", paused" : "");
}

static bool was_offered(Reader names, const char *wanted) {
    Name name = "";
    while (reader_left(&names) && !names.failed && strcmp(name, wanted) != 0)
        read_sized_text(&names, name, sizeof name);
    return strcmp(name, wanted) == 0;
}

// Stored rooms take the place of those that were just opened. Only a scene that is new keeps its
// own.
static void replace_venues(Restoring *restoring, uint32_t restarts) {
    Service *service = restoring->service;
    for (uint32_t i = service->venues.count; i-- > 0;) {
        const char *name = service->venues.items[i]->room->name;
        bool is_stored = find_room(restoring, name);
        if (!is_stored && was_offered(restoring->scene_names, name))
            service_log(service, LOG_INFO, "%s: it was closed, and stays so until the op open",
                        name);
        else if (!is_stored)
            continue;
        venue_close(service, service->venues.items[i]);
    }
    uint32_t fresh = service->venues.count;
    list_each (room, &restoring->rooms)
        adopt(restoring, *room, restarts);
    restoring->rooms.count = 0;
    // The first room is the default one, and stays so.
    for (; fresh; fresh--) {
        Venue *venue = service->venues.items[0];
        list_remove(&service->venues, 0);
        list_push(&service->venues, venue);
    }
}

static void log_notes(const Restoring *restoring, Contents *contents) {
    for (char *line = buffer_text(&contents->notes), *end; (end = strchr(line, '\n'));
         line = end + 1)
        service_log(restoring->service, LOG_WARNING, "%.*s", (int)(end - line), line);
    if (restoring->engine != ENGINE_VERSION)
        service_log(
            restoring->service, LOG_WARNING,
            "the data folder is from engine version %u, and this is version %d: every command in "
            "its journal is applied, but movers may end up elsewhere than they did",
            restoring->engine, ENGINE_VERSION);
    if (restoring->refused)
        service_log(restoring->service, LOG_WARNING,
                    "%" PRIu64 " commands in the journal no longer apply", restoring->refused);
}

// The rooms that it brings back come first, and it counts them in `count`.
static bool restore(Service *service, Folder *folder, const char *path, uint32_t *count,
                    Error *error) {
    Restoring restoring = {.service = service, .folder = folder, .engine = ENGINE_VERSION};
    Contents contents = {.decode = read_rooms, .context = &restoring};
    bool restored = folder_open(folder, service->disk, path, &contents, error) &&
                    apply_journals(&restoring, &contents, error);
    log_notes(&restoring, &contents);
    if (restored && contents.checkpoint.records.count) {
        restoring.scene_names = contents.checkpoint.records.items[0];
        read_varint(&restoring.scene_names);
        *count = restoring.rooms.count;
        replace_venues(&restoring, contents.journals.count);
    }
    drop_rooms(&restoring);
    contents_free(&contents);
    return restored;
}

bool service_keep(Service *service, const char *path, Error *error) {
    Keeper *keeper = memory_zeroed(1, sizeof *keeper);
    uint32_t restored = 0;
    if (!restore(service, &keeper->folder, path, &restored, error)) {
        free(keeper);
        return false;
    }
    service->keeper = keeper;
    // A room for a new scene is in no journal, so the older files cannot stand in for this
    // checkpoint.
    keeper->has_gap = restored < service->venues.count;
    for (uint32_t i = restored; i < service->venues.count; i++)
        venue_settle(service, service->venues.items[i]);
    list_each (venue, &service->venues)
        journal_start((*venue)->room, JOURNAL_DATA);
    if (!keeper_flush(service))
        return fail(error, ERROR_BUSY, "%.150s: %s", path, keeper->trouble);
    list_each (venue, &service->venues)
        venue_settle(service, *venue);
    return true;
}
