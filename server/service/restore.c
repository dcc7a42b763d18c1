// Bringing back the rooms of a data folder, as the daemon starts.
#include <inttypes.h>

#include "physics/image.h"
#include "server/room/checkpoint.h"
#include "server/service/rooms.h"
#include "server/service/scheduler.h"
#include "server/service/stored_room.h"
#include "server/service/users.h"
#include "server/store/folder.h"

typedef struct {
    Service *service;
    const Folder *folder;
    LIST(Room *) rooms;
    Reader scene_names; // that the daemon was last started with
    AccountRequests account_changes;
    Recovery recovery;
} Restoring;

static Room **find_room(const Restoring *restoring, const char *name) {
    list_each (room, &restoring->rooms)
        if (strcmp(room_name(*room), name) == 0)
            return room;
    return NULL;
}

static bool apply_entry(Restoring *restoring, uint8_t kind, Reader *in, uint32_t format) {
    if (kind == STORED_ACCOUNT) {
        list_push(&restoring->account_changes, account_change_read(in));
        return !in->failed;
    }
    Name name;
    read_sized_text(in, name, sizeof name);
    Room **found = find_room(restoring, name);
    Room *room = found ? *found : NULL;
    if (found && kind == STORED_CLOSE) {
        room_destroy(room);
        size_t position = (size_t)(found - restoring->rooms.items);
        list_remove(&restoring->rooms, position);
        return !in->failed;
    }
    restoring->recovery.format = format;
    bool is_sound = (found || restoring->rooms.count < MAX_ROOMS_WITH_CLOSING) &&
                    stored_room_apply(&restoring->recovery, &room, name, kind, in);
    if (room && !found)
        list_push(&restoring->rooms, room);
    return is_sound;
}

// On failure, `body` is where it is malformed.
static bool apply_entries(Restoring *restoring, Reader in, uint32_t format, Reader *body) {
    while (reader_left(&in)) {
        uint8_t kind = read_byte(&in);
        *body = read_sized(&in);
        if (in.failed || !apply_entry(restoring, kind, body, format))
            return false;
    }
    return true;
}

static bool refuse(const char *path, const RecordFile *file, const Reader *in, Error *error) {
    return fail(error, ERROR_BAD_REQUEST, "%.250s: at offset %zu: it is malformed", path,
                (size_t)((const char *)in->at - file->blob.bytes));
}

static void drop_rooms(Restoring *restoring) {
    list_each (room, &restoring->rooms)
        room_destroy(*room);
    list_free(&restoring->rooms);
    account_requests_free(&restoring->account_changes);
}

static bool read_rooms(void *context, const RecordFile *checkpoint, const char *path,
                       Error *error) {
    Restoring *restoring = context;
    drop_rooms(restoring);
    for (uint32_t i = 1; i < checkpoint->records.count; i++) {
        Reader in = checkpoint->records.items[i];
        Room *room = room_read(&in, checkpoint->format, restoring->service->options.room,
                               &restoring->recovery.engine);
        if (!room)
            return refuse(path, checkpoint, &in, error);
        list_push(&restoring->rooms, room);
    }
    Reader first = checkpoint->records.items[0], body;
    read_varint(&first);
    Reader since = checkpoint->format >= 2 ? read_sized(&first) : (Reader){0};
    restoring->scene_names = first;
    if (first.failed)
        return refuse(path, checkpoint, &first, error);
    return apply_entries(restoring, since, checkpoint->format, &body) ||
           refuse(path, checkpoint, &body, error);
}

static bool apply_journals(Restoring *restoring, const Contents *contents, Error *error) {
    uint32_t generation = restoring->folder->fallback;
    list_each (journal, &contents->journals) {
        for (uint32_t i = 1; i < journal->records.count; i++) {
            Reader body;
            if (!apply_entries(restoring, journal->records.items[i], journal->format, &body))
                return refuse(
                    folder_file(restoring->folder, FILE_JOURNAL, generation, "", (FolderPath){0}),
                    journal, &body, error);
        }
        generation++;
    }
    return true;
}

static void adopt(Service *service, Room *room, uint32_t restarts) {
    Scene *offered = rooms_offered_scene(service, room_scene(room)->name);
    if (offered && !stored_room_offer_scene(room, offered) && !room_setup(room)->is_match)
        log_line(&service->log, LOG_WARNING,
                 "%s: %.150s%s has changed since this room was stored, and the stored world wins "
                 "until the room is reset",
                 room_name(room), offered->path, offered->levels.count ? " or its level" : "");
    room_finish_recovery(room, restarts, service_now(service));
    room_number_events_by_date(room, service->host.date(service->host.context));
    stored_room_start_rules(room);
    rooms_adopt(service, room, NULL);
    RoomStatus status = room_status(room);
    log_line(&service->log, LOG_INFO,
             "%s: restored at tick %" PRIu64 " with %u movers and %u players%s", room_name(room),
             status.tick, world_mover_count(room_instance(room)->world), status.seated,
             status.paused ? ", paused" : "");
}

static bool was_offered(Reader names, const char *wanted) {
    Name name = "";
    while (reader_left(&names) && !names.failed && strcmp(name, wanted) != 0)
        read_sized_text(&names, name, sizeof name);
    return strcmp(name, wanted) == 0;
}

// The stored rooms take the place of those that were just opened. Only a scene that is new on the
// command line keeps its fresh room.
static void replace_rooms(Restoring *restoring, uint32_t restarts) {
    Service *service = restoring->service;
    for (uint32_t i = service->rooms.count; i-- > 0;) {
        const char *name = service->rooms.items[i]->name;
        bool is_stored = find_room(restoring, name);
        if (!is_stored && was_offered(restoring->scene_names, name))
            log_line(&service->log, LOG_INFO, "%s: it was closed, and stays so until the op open",
                     name);
        else if (!is_stored)
            continue;
        rooms_remove(service, service->rooms.items[i]);
    }
    uint32_t fresh = service->rooms.count;
    list_each (room, &restoring->rooms)
        adopt(service, *room, restarts);
    restoring->rooms.count = 0;
    // The first room is the default one, and stays so.
    for (; fresh; fresh--) {
        HostedRoom *hosted = service->rooms.items[0];
        list_remove(&service->rooms, 0);
        list_push(&service->rooms, hosted);
    }
}

static void log_notes(const Restoring *restoring, Contents *contents) {
    for (char *line = buffer_text(&contents->notes), *end; (end = strchr(line, '\n'));
         line = end + 1)
        log_line(&restoring->service->log, LOG_WARNING, "%.*s", (int)(end - line), line);
    bool has_replayed = false;
    list_each (journal, &contents->journals)
        has_replayed |= journal->records.count > 1;
    if (has_replayed && restoring->recovery.engine != ENGINE_VERSION)
        log_line(
            &restoring->service->log, LOG_WARNING,
            "the data folder is from engine version %u, and this is version %d: every command in "
            "its journal is applied, but movers may end up elsewhere than they did",
            restoring->recovery.engine, ENGINE_VERSION);
    if (restoring->recovery.refused)
        log_line(&restoring->service->log, LOG_WARNING,
                 "%" PRIu64 " commands in the journal no longer apply",
                 restoring->recovery.refused);
}

static bool restore_accounts(Restoring *restoring, const char *path, bool is_expected,
                             Error *error) {
    Service *service = restoring->service;
    Database *database = database_open(path, error);
    if (database && is_expected && database_is_new(database))
        log_line(&service->log, LOG_WARNING,
                 "%.250s was missing, so there are no profiles, boards or bans, and guests are new",
                 path);
    bool is_sound =
        database &&
        account_queue_recover(&service->accounts, service->disk, database,
                              &restoring->account_changes, error) &&
        (!service->makes_identity_key || database_keep_key(database, service->identity_key, error));
    list_each (room, &restoring->rooms)
        is_sound = is_sound && users_restore(database, *room, error);
    if (!is_sound)
        error_set(error, error->code, "cannot use %.250s: %s", path ? path : "the database",
                  error->message);
    return is_sound;
}

// The rooms that it brings back come first, and it counts them in `count`.
static bool restore(Service *service, Folder *folder, const char *path, const char *database,
                    uint32_t *count, Error *error) {
    Restoring restoring = {.service = service,
                           .folder = folder,
                           .recovery = {service->options.room, .engine = ENGINE_VERSION}};
    Contents contents = {.decode = read_rooms, .context = &restoring};
    bool restored =
        folder_open(folder, service->disk, path, &contents, error) &&
        apply_journals(&restoring, &contents, error) &&
        restore_accounts(&restoring, database, database && contents.checkpoint.format >= 3, error);
    log_notes(&restoring, &contents);
    if (restored && contents.checkpoint.records.count) {
        *count = restoring.rooms.count;
        replace_rooms(&restoring, contents.journals.count);
    }
    drop_rooms(&restoring);
    contents_free(&contents);
    return restored;
}

bool service_keep(Service *service, const char *path, const char *database, Error *error) {
    Folder folder = {0};
    uint32_t restored = 0;
    if (!restore(service, &folder, path, database, &restored, error))
        return false;
    for (uint32_t i = restored; i < service->rooms.count; i++)
        scheduler_run_here(service, service->rooms.items[i], TURN_SETTLE);
    Buffer scene_names = {0};
    list_each (scene, &service->scenes)
        buffer_add_sized_text(&scene_names, (*scene)->name);
    // A room for a new scene is in no journal, so the older files could not stand in for the
    // checkpoint that is written now.
    Store *store = folder_store_create(&folder);
    store->has_gap = restored < service->rooms.count;
    Persistence *persistence = persistence_create(store, scene_names, &service->log);
    service_set_persistence(service, persistence);
    list_each (hosted, &service->rooms)
        (*hosted)->stored = persistence_add_room(persistence, runner_room((*hosted)->runner));
    if (!persistence_flush(persistence, service_now(service)))
        return fail(error, ERROR_BUSY, "%.150s: %s", path, persistence_trouble(persistence));
    list_each (hosted, &service->rooms)
        scheduler_run_here(service, *hosted, TURN_SETTLE);
    return true;
}
