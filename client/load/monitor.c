// The run's own connection. It joins as a spectator in JSON, once a second, so that what the bots
// decode can be checked against a stream that shares no codec with theirs.
#include "client/load/monitor.h"
#include "base/text.h"
#include "client/load/daemons.h"
#include "client/load/timeline.h"

#define NO_DAEMON_AFTER (1600 * MILLISECOND)
#define CROWD_AUDIT_REACH 8.0 // m
#define JOIN_AGAIN_AFTER (250 * MILLISECOND)
#define SILENT_FOR (5 * SECOND)
#define FALL_BACK_AFTER (2 * SECOND)
#define CLUSTER_SILENT_FOR (15 * SECOND)

void session_use_cli(Session *session, const Cli *cli) {
    const char *const fields[][2] = {
        {"room", cli->room}, {"token", cli->token}, {"password", cli->password}};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (fields[i][1])
            json_set_text(session->common, fields[i][0], fields[i][1]);
    session->lacks_request_ids = cli->address.scheme == SCHEME_WS;
}

static void give_up(Run *run, const char *why, const char *detail) {
    uv_mutex_lock(&run->lock);
    tally_fail(&run->total, "%s%s", why, detail);
    uv_mutex_unlock(&run->lock);
}

static uint32_t ask(Monitor *monitor, json_t *command, Micros now) {
    uint32_t request = session_request(&monitor->session, command, now);
    json_decref(command);
    return request;
}

void monitor_ask_stats(Monitor *monitor, Micros now) {
    if (monitor->stats_request)
        return;
    json_t *command = json_pack("{ss}", "op", "stats");
    if (monitor->has_histogram)
        json_object_set_new(command, "histogram", json_true());
    monitor->stats_request = ask(monitor, command, now);
}

static void take_stats(Monitor *monitor, json_t *stats) {
    Run *run = monitor->run;
    json_decref(monitor->stats);
    monitor->stats = json_incref(stats);
    monitor->stats_request = 0;
    run->peak_memory = greater(run->peak_memory, json_number_at(stats, "memory_bytes"));
    if (!monitor->first_stats || monitor->has_moved) {
        monitor->has_moved = false;
        json_decref(monitor->first_stats);
        json_decref(monitor->sampled_stats);
        monitor->first_stats = json_incref(stats);
        monitor->sampled_stats = json_incref(stats);
    } else if (run->orders.phase <= PHASE_DRAINING) {
        timeline_take_sample(run, cli_now());
    }
}

// Its view needs the size of the world, which it cannot ask of a private match before it is in.
static void take_geometry(Monitor *monitor, json_t *geometry) {
    Run *run = monitor->run;
    run->size = json_to_vec(json_object_get(geometry, "size"));
    run->actions = json_incref(json_object_get(geometry, "actions"));
    if (run->plan->view > 0) {
        Box box = run->audited_box = box_around(vec_scale(run->size, 0.5), run->plan->view / 2);
        ask(monitor, json_pack("{ssso}", "op", "view", "box", json_of_box(box)), cli_now());
    } else if (plan_peak(run->plan) > CROWD) {
        run->audited_box = box_around(vec_scale(run->size, 0.25), CROWD_AUDIT_REACH);
    }
}

// With --scene it watches the scene's standing room.
static void join(Monitor *monitor) {
    Run *run = monitor->run;
    json_t *command = json_pack("{ss ss ss si s[s]}", "op", "join", "name", "load monitor", "role",
                                "spectator", "rate", 1, "events", "error");
    if (run->plan->view > 0)
        json_object_set_new(command, "view", json_pack("{so}", "box", json_of_box((Box){0})));
    const char *const keys[][2] = {{"room", "scene"}, {"code", "code"}, {"identity", "identity"}};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (json_object_get(run->plan->join, keys[i][1]))
            json_object_set(command, keys[i][0], json_object_get(run->plan->join, keys[i][1]));
    if (*monitor->resume)
        json_set_text(command, "resume", monitor->resume);
    if (*monitor->resume && run->plan->view > 0)
        json_object_set_new(command, "view",
                            json_pack("{so}", "box", json_of_box(run->audited_box)));
    monitor->next_join = FOREVER;
    monitor->join_request = ask(monitor, command, cli_now());
}

static void join_again(Monitor *monitor, Micros when) {
    session_forget_request(&monitor->session, monitor->join_request);
    monitor->next_join = when;
}

// In a cluster a room may have no daemon for a few seconds, and its seat may not outlast that.
static bool can_try_again(Monitor *monitor, uint32_t request, const char *code) {
    bool is_join = request == monitor->join_request,
         has_lost_seat = is_join && *monitor->resume && strcmp(code, "not_found") == 0;
    if (!monitor->session.itinerary.is_in_cluster || (strcmp(code, "busy") != 0 && !has_lost_seat))
        return false;
    if (has_lost_seat)
        monitor->resume[0] = '\0';
    if (is_join)
        join_again(monitor, cli_now() + JOIN_AGAIN_AFTER);
    monitor->stats_request = request == monitor->stats_request ? 0 : monitor->stats_request;
    return true;
}

static bool has_feature(json_t *hello, const char *name) {
    size_t index;
    json_t *feature;
    json_array_foreach (json_object_get(hello, "features"), index, feature)
        if (json_is_string(feature) && strcmp(json_string_value(feature), name) == 0)
            return true;
    return false;
}

static void on_reply(Session *session, uint32_t request, json_t *reply) {
    Monitor *monitor = (Monitor *)session;
    Run *run = monitor->run;
    if (json_is_false(json_object_get(reply, "ok"))) {
        if (!can_try_again(monitor, request, json_text_at(reply, "error")))
            give_up(run, "", json_text_at(reply, "message"));
    } else if (request == monitor->stats_request) {
        take_stats(monitor, reply);
    } else if (json_object_get(reply, "release")) {
        monitor->has_histogram = has_feature(reply, "histogram");
    } else if (json_object_get(reply, "size")) {
        take_geometry(monitor, reply);
    } else if (json_object_get(reply, "resume")) {
        text_copy(monitor->resume, sizeof monitor->resume, json_text_at(reply, "resume"));
        if (run->size.x > 0)
            return;
        text_copy(run->room, sizeof run->room, json_text_at(reply, "room"));
        ask(monitor, json_pack("{sssI}", "op", "geometry", "after", (json_int_t)INT32_MAX),
            cli_now());
    }
}

static void take_testimony(Monitor *monitor, json_t *snapshot) {
    Run *run = monitor->run;
    char ack[48];
    link_send(monitor->link, 0, ack,
              (size_t)snprintf(ack, sizeof ack, "{\"op\":\"ack\",\"n\":%.0f}",
                               clamp(json_number_at(snapshot, "n"), 0, UINT32_MAX)));
    size_t index;
    json_t *event;
    json_array_foreach (json_object_get(snapshot, "events"), index, event)
        if (monitor->first_stats && *json_text_at(event, "message"))
            text_make_printable(monitor->rule_error, sizeof monitor->rule_error,
                                json_text_at(event, "message"));
    uv_mutex_lock(&run->lock);
    json_t *older = run->orders.json_snapshot;
    run->orders.json_snapshot = snapshot;
    uv_mutex_unlock(&run->lock);
    json_decref(older);
    if (run->orders.phase == PHASE_PREPARING && run->size.x > 0)
        monitor_ask_stats(monitor, cli_now());
}

// Told of a timeout, as a room that has moved to no daemon does, it asks where it is.
static void take_farewell(Monitor *monitor, json_t *farewell) {
    Itinerary *itinerary = &monitor->session.itinerary;
    const char *reason = json_text_at(farewell, "reason");
    if (strcmp(reason, "moved") == 0)
        itinerary_send_to(itinerary, farewell, cli_now());
    else if (strcmp(reason, "timeout") != 0 || !itinerary->is_in_cluster)
        give_up(monitor->run, "the daemon ended the run's seat: ", reason);
    join_again(monitor, 0);
}

static void on_message(void *owner, uint32_t request, const void *body, size_t length) {
    Monitor *monitor = owner;
    json_t *message = json_loadb(body, length, 0, NULL);
    monitor->heard = cli_now();
    if (strcmp(json_text_at(message, "type"), "snapshot") == 0) {
        take_testimony(monitor, message);
        return;
    }
    if (strcmp(json_text_at(message, "type"), "closed") == 0)
        take_farewell(monitor, message);
    json_decref(message);
    session_receive(&monitor->session, request, body, length, monitor->heard);
}

static void on_open(void *owner) {
    Monitor *monitor = owner;
    session_reconnected(&monitor->session);
    monitor->has_moved = monitor->heard;
    monitor->heard = cli_now();
    if (!monitor->has_moved)
        ask(monitor, json_pack("{ss}", "op", "hello"), monitor->heard);
    join_again(monitor, 0);
    join(monitor);
}

static void on_failure(void *owner, const char *why);

static const LinkHooks hooks = {on_open, on_message, on_failure};

// Tries the host's addresses, from the current one on, until one can at least be dialled.
static void dial(Monitor *monitor) {
    Run *run = monitor->run;
    run->phase_ends = cli_now() + NO_DAEMON_AFTER;
    while (!(monitor->link = link_open(&run->loop, &run->plan->cli->address, run->address->ai_addr,
                                       &hooks, monitor)) &&
           run->address->ai_next)
        run->address = run->address->ai_next;
}

static void on_failure(void *owner, const char *why) {
    Monitor *monitor = owner;
    Run *run = monitor->run;
    link_close(monitor->link);
    monitor->link = NULL;
    if (!monitor->heard && run->address->ai_next) {
        run->address = run->address->ai_next;
        dial(monitor);
    } else if (!session_fall_back(&monitor->session, cli_now())) {
        give_up(run, monitor->heard ? "the daemon went away: " : "", why);
    }
}

static bool on_send(Session *session, uint32_t request, const void *body, size_t length) {
    return link_send(((Monitor *)session)->link, request, body, length);
}

void monitor_open(Run *run) {
    static const SessionHooks session_hooks = {.send = on_send, .on_reply = on_reply};
    Monitor *monitor = &run->monitor;
    monitor->run = run;
    monitor->next_join = FOREVER;
    session_init(&monitor->session, &session_hooks, 0);
    session_use_cli(&monitor->session, run->plan->cli);
    dial(monitor);
}

void monitor_work(Monitor *monitor, Micros now) {
    const Itinerary *itinerary = &monitor->session.itinerary;
    if (!monitor->heard && now > monitor->run->phase_ends)
        on_failure(monitor, "nothing answers");
    else if (monitor->heard &&
             now > monitor->heard + (itinerary->is_in_cluster ? CLUSTER_SILENT_FOR : SILENT_FOR))
        give_up(monitor->run, "the daemon stopped answering", "");
    else if (monitor->heard && now > monitor->heard + FALL_BACK_AFTER && !itinerary->is_on_its_way)
        session_fall_back(&monitor->session, now);
    Run *run = monitor->run;
    Address next;
    if (session_moves_on(&monitor->session, &run->plan->cli->address, &next, now)) {
        link_close(monitor->link);
        if (!(monitor->link = daemons_dial(run, &run->loop, &next, &hooks, monitor)))
            session_fall_back(&monitor->session, now);
    }
    if (now >= monitor->next_join)
        join(monitor);
    session_work(&monitor->session, now);
}

void monitor_close(Monitor *monitor) {
    ask(monitor, json_pack("{ss}", "op", "leave"), cli_now());
    link_close(monitor->link);
    monitor->link = NULL;
}

void monitor_free(Monitor *monitor) {
    session_free(&monitor->session);
    json_decref(monitor->first_stats);
    json_decref(monitor->sampled_stats);
    json_decref(monitor->stats);
}
