#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"
#include "server/net/keeper.h"
#include "server/scene/scene_lint.h"

#define TIDY_EVERY (250 * MILLISECOND)

// Clients can cause log lines, so they must not be able to fill a disk with them.
enum { LOG_LINES_A_SECOND = 10, LOG_BURST = 50 };

void service_make_secret(const Service *service, ResumeSecret secret) {
    uint8_t bytes[sizeof(ResumeSecret) / 2];
    service->host.random(service->host.context, bytes, sizeof bytes);
    for (size_t i = 0; i < sizeof bytes; i++)
        snprintf(secret + 2 * i, 3, "%02x", bytes[i]);
}

Service *service_create(const ServiceConfig *config) {
    Service *service = memory_zeroed(1, sizeof *service);
    service->host = config->host;
    service->starts_paused = config->paused;
    service->shows_errors = config->shows_errors;
    service->restores = config->restores;
    service->disk = config->disk;
    service->host.random(service->host.context, &service->instance, sizeof service->instance);
    service->started = service_now(service);
    service->token_was_chosen = config->token;
    if (config->token)
        text_copy(service->token, sizeof service->token, config->token);
    else
        service_make_secret(service, service->token);
    text_copy(service->password, sizeof service->password,
              config->password ? config->password : "");
    return service;
}

bool service_stop(Service *service) {
    list_each (venue, &service->venues)
        venue_cancel_steps(service, *venue, "stopped");
    bool stored = keeper_flush(service);
    tape_close(service);
    connections_free(service);
    return stored && !service->tape_failed;
}

void service_destroy(Service *service) {
    keeper_free(service);
    tape_close(service);
    connections_free(service);
    while (service->venues.count)
        venue_close(service, service->venues.items[service->venues.count - 1]);
    list_each (scene, &service->scenes)
        scene_release(*scene);
    list_free(&service->scenes);
    list_free(&service->venues);
    list_free(&service->send_queue);
    list_free(&service->out);
    list_free(&service->section);
    list_free(&service->scratch);
    free(service);
}

const char *service_token(const Service *service) {
    return service->token;
}

static void log_warning(void *service, const char *text) {
    service_log(service, LOG_WARNING, "%s", text);
}

void service_lint_scene(Service *service, const Scene *scene) {
    scene_lint(scene, log_warning, service);
}

bool service_check_scene(Service *service, Scene *scene, Error *error) {
    Room *room = room_create(scene->name, scene, service_clock(service), error);
    if (!room)
        return false;
    service_lint_scene(service, scene);
    bool is_sound = room_start_rules(room, "open", error);
    list_each (note, &room->notes)
        service_log(service, note->level, "%s", note->text);
    room_settle(room, service_now(service));
    if (is_sound && room->last_error) {
        is_sound = fail(error, ERROR_BAD_REQUEST, "%s", room->last_error);
        error->is_placed = true;
    }
    room_destroy(room);
    return is_sound;
}

bool service_add_scene(Service *service, Scene *scene, Error *error) {
    Venue *venue = venue_open(service, scene->name, scene, error);
    if (!venue)
        return false;
    service_lint_scene(service, scene);
    if (!service->restores)
        venue_settle(service, venue);
    list_push(&service->scenes, scene_retain(scene));
    return true;
}

void service_log(Service *service, LogLevel level, const char *format, ...) {
    if (level == LOG_INFO && token_bucket_left(&service->log_lines, service_now(service),
                                               LOG_LINES_A_SECOND, LOG_BURST) < 1) {
        service->lines_suppressed++;
        return;
    }
    service->log_lines.debt += level == LOG_INFO;
    char line[ERROR_MESSAGE_BYTES + 256];
    va_list arguments;
    va_start(arguments, format);
    text_format_printable(line, sizeof line, format, arguments);
    va_end(arguments);
    service->host.log(service->host.context, level, line);
}

void service_send(Service *service, const Route *route, const Buffer *message) {
    service->counters.messages_sent++;
    service->counters.bytes_sent += message->count;
    route->transport->send(route, message->items, message->count);
}

static void tidy(Service *service, Micros now) {
    service->next_tidy = now + TIDY_EVERY;
    list_each (venue, &service->venues) {
        room_tidy((*venue)->room, now);
        venue_settle(service, *venue);
    }
    connections_expire(service, now);
    if (service->lines_suppressed && token_bucket_left(&service->log_lines, now, LOG_LINES_A_SECOND,
                                                       LOG_BURST) > LOG_LINES_A_SECOND) {
        service_log(service, LOG_INFO, "%" PRIu64 " more lines like those were left out",
                    service->lines_suppressed);
        service->lines_suppressed = 0;
    }
}

Micros service_work(Service *service) {
    Micros now = service_now(service);
    if (now >= service->next_tidy)
        tidy(service, now);
    Micros due = sooner(service->next_tidy, connections_serve_backlog(service));
    due = sooner(due, venues_work(service));
    due = sooner(due, sooner(keeper_work(service, now), tape_work(service, now)));
    return streams_send_queued(service) ? due : now;
}

const char *service_trouble(const Service *service) {
    if (service->keeper && *service->keeper->trouble)
        return service->keeper->trouble;
    return service->tape_failed ? "the recording has ended early" : NULL;
}
