// The service's life, and its round of work.
#include "server/service/service.h"

#include "base/text.h"
#include "server/service/account_outcomes.h"
#include "server/service/arrivals.h"
#include "server/service/departures.h"
#include "server/service/dispatch.h"
#include "server/service/homecoming.h"
#include "server/service/intake.h"
#include "server/service/mailbox.h"
#include "server/service/matches.h"
#include "server/service/membership.h"
#include "server/service/recordings.h"
#include "server/service/rooms.h"
#include "server/service/scheduler.h"
#include "server/service/secrets.h"

#define TIDY_EVERY (250 * MILLISECOND)

// A room's share of a core is its mean over about this long.
#define SHARE_SECONDS 2.0

static void set_up_identity(Service *service, const ServiceConfig *config) {
    service->refuses_guests = config->refuses_guests;
    service->makes_identity_key = !config->identity_secret;
    if (config->identity_secret) {
        text_copy(service->identity_key, sizeof(Secret), config->identity_secret);
        return;
    }
    make_key(&service->host, service->identity_key);
}

Service *service_create(const ServiceConfig *config) {
    const Host *host = &config->host;
    Clock clock = {host->now, host->context};
    Service *service = memory_zeroed(1, sizeof *service);
    service->host = *host;
    service->disk = config->disk;
    service->options = (RunnerOptions){{clock, config->paused, config->shows_errors},
                                       .validates = !config->skips_validation};
    service->memory_limit = config->memory_limit ? config->memory_limit : SIZE_MAX;
    service->restores = config->restores;
    service->log = (Logger){.write = host->log,
                            .context = host->context,
                            .clock = clock,
                            .lines_a_second = ALL_LINES_A_SECOND};
    service->replies.connections = &service->connections;
    host->random(host->context, &service->options.run_id, sizeof service->options.run_id);
    service->started = service->last_tidy = service_now(service);

    Access *access = &service->access;
    access->token_was_chosen = config->token;
    if (config->token)
        text_copy(access->token, sizeof access->token, config->token);
    else
        make_secret(host, access->token);
    text_copy(access->password, sizeof access->password, config->password ? config->password : "");
    set_up_identity(service, config);
    service->accounts =
        (AccountQueue){.store = sqlite_store_create(config->disk, NULL), .log = &service->log};
    service->rooms_by_secret = json_object();
    service->slow_starters = json_object();
    return service;
}

void service_set_workers(Service *service, Workers *workers) {
    scheduler_recall(service);
    service->workers = workers;
}

// The connections are told nothing, so they try to resume, as they would after a crash.
bool service_stop(Service *service) {
    scheduler_recall(service);
    service->is_stopping = true;
    Error error;
    error_set(&error, ERROR_BUSY, IS_STOPPING);
    for (uint32_t i = service->rooms.count; i-- > 0;) {
        HostedRoom *hosted = service->rooms.items[i];
        scheduler_run_here(service, hosted, TURN_LAST);
        refuse_tickets(service, hosted, &error);
        if (!hosted->is_open)
            rooms_remove(service, hosted);
    }
    bool is_stored = service->cluster
                         ? cluster_has_left(service->cluster)
                         : !service->persistence ||
                               persistence_flush(service->persistence, service_now(service));
    if (!service->cluster)
        account_outcomes_finish(service);
    else if (is_stored)
        log_line(&service->log, LOG_INFO,
                 "it has left the cluster, and its rooms to the other daemons or the next");
    else
        log_line(&service->log, LOG_WARNING,
                 "it stops without leaving the cluster; its %u rooms will be taken over as after a "
                 "crash",
                 service->rooms.count);
    replies_release(&service->replies);
    recordings_finish(service);
    connections_free(&service->connections);
    list_free(&service->backlog.queue);
    return is_stored && !service->recording_failed;
}

void service_destroy(Service *service) {
    scheduler_recall(service);
    account_outcomes_abandon(service);
    if (service->persistence)
        persistence_destroy(service->persistence);
    service_set_persistence(service, NULL);
    if (service->cluster)
        membership_end(service);
    recordings_finish(service);
    connections_free(&service->connections);
    list_free(&service->backlog.queue);
    while (service->rooms.count)
        rooms_remove(service, service->rooms.items[service->rooms.count - 1]);
    list_free(&service->rooms);
    json_decref(service->rooms_by_secret);
    json_decref(service->slow_starters);
    list_each (scene, &service->scenes)
        scene_release(*scene);
    list_free(&service->scenes);
    replies_free(&service->replies);
    free(service);
}

const char *service_token(const Service *service) {
    return service->access.token;
}

bool service_admits(Service *service, const char *secret) {
    return access_admits(&service->access, secret, service_now(service));
}

void service_note_bound(Service *service, Bound bound, uint64_t times) {
    service->counters.rooms.bounds[bound] += times;
}

enum { CROWD_INPUTS = 2000 }; // a second

static void tidy(Service *service, Micros now) {
    double seconds = to_seconds(now - service->last_tidy),
           weight = lesser(seconds / SHARE_SECONDS, 1);
    service->last_tidy = now;
    uint64_t inputs = service->counters.rooms.inputs;
    service->is_crowded = (double)(inputs - service->inputs_at_tidy) > CROWD_INPUTS * seconds;
    service->inputs_at_tidy = inputs;
    list_each (each, &service->rooms) {
        HostedRoom *hosted = *each;
        // A long turn's time comes all at once, and is spread over the periods that follow.
        Micros spent = sooner(hosted->time_spent - hosted->time_at_tidy, from_seconds(seconds));
        hosted->cpu_share += weight * (to_seconds(spent) / seconds - hosted->cpu_share);
        hosted->time_at_tidy += spent;
        log_report_suppressed(&hosted->log, hosted->name, now);
    }
    scheduler_review_memory(service);
    matches_close_lingering(service, now);
    connections_expire(&service->connections, now);
    service_note_bound(service, BOUND_LOG, service->log.suppressed - service->lines_counted);
    log_report_suppressed(&service->log, "", now);
    service->lines_counted = service->log.suppressed;
}

bool service_is_crowded(const Service *service) {
    return service->is_crowded;
}

static Micros store(Service *service, Micros now) {
    if (!service->persistence || (service->cluster && (!cluster_node(service->cluster) ||
                                                       cluster_has_left(service->cluster))))
        return FOREVER;
    Micros work_done = service->counters.all_tick_times.sum + service->counters.rooms.command_time;
    uint64_t last_good = persistence_last_good_write(service->persistence);
    Micros due = persistence_work(service->persistence, work_done, now);
    if (persistence_last_good_write(service->persistence) != last_good)
        replies_release(&service->replies);
    return due;
}

static void start_streams(Service *service) {
    list_each (id, &service->replies.welcomed) {
        Connection *connection = connections_find(&service->connections, *id);
        if (connection && connection->room)
            mailbox_post(service, connection->room, connection, (Letter){.kind = LETTER_WELCOMED});
    }
    service->replies.welcomed.count = 0;
}

// What it does may be for the stores, so they get another go.
static Micros take_part_in_cluster(Service *service, Micros now) {
    arrivals_work(service);
    dispatch_unparked(service);
    Micros due = departures_work(service, now);
    due = sooner(due, store(service, now));
    due = sooner(due, account_outcomes_work(service, now));
    due = sooner(due, membership_send(service, now));
    return sooner(due, service->rooms_due);
}

Micros service_work(Service *service) {
    Micros now = service_now(service);
    intake_notice_stall(service, now);
    if (now - service->last_tidy >= TIDY_EVERY)
        tidy(service, now);
    start_streams(service);
    if (service->cluster)
        membership_receive(service, now);
    Micros due = sooner(service->last_tidy + TIDY_EVERY, intake_serve_backlog(service));
    uint32_t waiting = service->backlog.queue.count;
    due = sooner(due, scheduler_work(service));
    due = sooner(due, store(service, now));
    due = sooner(due, account_outcomes_work(service, now));
    if (service->cluster)
        due = sooner(due, take_part_in_cluster(service, now));
    recordings_work(service, now);
    return service->backlog.queue.count > waiting ? now : due;
}
