// The service's life, and its round of work.
#include "server/service/service.h"

#include "base/text.h"
#include "server/service/intake.h"
#include "server/service/members.h"
#include "server/service/recordings.h"
#include "server/service/room_output.h"
#include "server/service/rooms.h"
#include "server/service/scheduler.h"
#include "server/service/secrets.h"

#define TIDY_EVERY (250 * MILLISECOND)

Service *service_create(const ServiceConfig *config) {
    const Host *host = &config->host;
    Clock clock = {host->now, host->context};
    Service *service = memory_zeroed(1, sizeof *service);
    service->host = *host;
    service->disk = config->disk;
    service->room_options = (RoomOptions){clock, config->paused, config->shows_errors};
    service->restores = config->restores;
    service->skips_validation = config->skips_validation;
    service->log = (Logger){.write = host->log, .context = host->context, .clock = clock};
    service->replies.connections = &service->connections;
    host->random(host->context, &service->run_id, sizeof service->run_id);
    service->started = service_now(service);

    Access *access = &service->access;
    access->token_was_chosen = config->token;
    if (config->token)
        text_copy(access->token, sizeof access->token, config->token);
    else
        make_secret(host, access->token);
    text_copy(access->password, sizeof access->password, config->password ? config->password : "");
    return service;
}

// They are told nothing, so they try to resume, as they would after a crash.
static void drop_connections(Service *service) {
    list_each (entry, &service->connections)
        if (entry->connection->member.room)
            member_dismiss(entry->connection, NULL);
    connections_free(&service->connections);
    list_free(&service->backlogged);
}

bool service_stop(Service *service) {
    list_each (hosted, &service->rooms)
        scheduler_cancel_steps(service, *hosted, "stopped");
    bool is_stored =
        !service->persistence || persistence_flush(service->persistence, service_now(service));
    replies_release(&service->replies);
    recordings_finish(service);
    drop_connections(service);
    return is_stored && !service->recording_failed;
}

void service_destroy(Service *service) {
    if (service->persistence)
        persistence_destroy(service->persistence);
    service->persistence = service->replies.persistence = NULL;
    recordings_finish(service);
    drop_connections(service);
    while (service->rooms.count)
        rooms_close(service, service->rooms.items[service->rooms.count - 1]);
    list_free(&service->rooms);
    list_each (scene, &service->scenes)
        scene_release(*scene);
    list_free(&service->scenes);
    replies_free(&service->replies);
    stream_pool_free(&service->streams);
    free(service);
}

const char *service_token(const Service *service) {
    return service->access.token;
}

bool service_admits(Service *service, const char *secret) {
    return access_admits(&service->access, secret, service_now(service));
}

static void tidy(Service *service, Micros now) {
    service->next_tidy = now + TIDY_EVERY;
    list_each (hosted, &service->rooms) {
        scheduler_update_guests(service, *hosted);
        room_expire((*hosted)->room, now);
        hosted_room_flush(service, *hosted);
    }
    connections_expire(&service->connections, now);
    log_report_suppressed(&service->log, now);
}

static Micros store(Service *service, Micros now) {
    if (!service->persistence)
        return FOREVER;
    Micros work_done = service->counters.all_tick_times.sum + service->counters.command_time;
    uint64_t last_good = persistence_last_good_write(service->persistence);
    Micros due = persistence_work(service->persistence, work_done, now);
    if (persistence_last_good_write(service->persistence) != last_good)
        replies_release(&service->replies);
    return due;
}

Micros service_work(Service *service) {
    Micros now = service_now(service);
    if (now >= service->next_tidy)
        tidy(service, now);
    Micros due = sooner(service->next_tidy, intake_serve_backlog(service));
    due = sooner(due, scheduler_run_rooms(service));
    due = sooner(due, store(service, now));
    due = sooner(due, recordings_work(service, now));
    return scheduler_run_streams(service) ? due : now;
}
