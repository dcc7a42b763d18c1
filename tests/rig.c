#include "tests/rig.h"

#include <stdio.h>

// As with nanomsg, what does not fit a peer's buffers is dropped without a word.
enum { WINDOW_BYTES = 256 * 1024, BUFFER_BYTES = 4 * WINDOW_BYTES };

static Micros read_clock(void *context) {
    Rig *rig = context;
    return rig->now += rig->reading_takes;
}

static double read_date(void *context) {
    return RIG_FIRST_DATE + to_seconds(((Rig *)context)->now);
}

static void fill_random(void *context, void *bytes, size_t length) {
    for (size_t i = 0; i < length; i++)
        ((uint8_t *)bytes)[i] = (uint8_t)random_next(&((Rig *)context)->random);
}

static void keep_log(void *context, LogLevel level, const char *line) {
    buffer_printf(&((Rig *)context)->log, "%s %s\n", level == LOG_WARNING ? "warn" : "info", line);
}

static bool is_lost(Peer *peer) {
    return peer->loss > 0 && random_between(&peer->rig->random, 0, 1) < peer->loss;
}

static bool send_down(const Route *route, const void *body, size_t length) {
    Rig *rig = route->transport->context;
    Peer *peer = rig->peers.items[route->connection - 1];
    if (is_lost(peer) || peer->queued_bytes + length > BUFFER_BYTES)
        return true; // as with nanomsg, the sender cannot tell
    peer->link_busy_until =
        later(peer->link_busy_until, rig->now) +
        (peer->bytes_a_second > 0 ? from_seconds((double)length / peer->bytes_a_second) : 0);
    peer->queued_bytes += length;
    delay_line_add(&peer->down, route->request, body, length, peer->link_busy_until);
    return true;
}

static bool send_up(Session *session, uint32_t request, const void *body, size_t length) {
    Peer *peer = (Peer *)session;
    if (!is_lost(peer))
        delay_line_add(&peer->up, request, body, length, peer->rig->now);
    return true;
}

static void on_snapshot(Session *session, Micros now) {
    Peer *peer = (Peer *)session;
    (void)now;
    peer->snapshot_count++;
    if (peer->on_snapshot)
        peer->on_snapshot(peer);
}

static void on_reply(Session *session, uint32_t request, json_t *reply) {
    (void)request;
    json_array_append(((Peer *)session)->replies, reply);
}

static void on_event(Session *session, json_t *event) {
    json_array_append(((Peer *)session)->events, event);
}

Peer *rig_connect(Rig *rig) {
    static const SessionHooks hooks = {send_up, on_snapshot, on_reply, on_event};
    Peer *peer = memory_zeroed(1, sizeof *peer);
    *peer = (Peer){.rig = rig,
                   .connection = rig->peers.count + 1,
                   .replies = json_array(),
                   .snapshots = json_array(),
                   .events = json_array()};
    session_init(&peer->session, &hooks, peer->connection);
    list_push(&rig->peers, peer);
    return peer;
}

static Scene *make_scene(const char *text, Error *error) {
    if (*text && !text[strspn(text, "abcdefghijklmnopqrstuvwxyz")])
        return scene_load_built_in(text, error);
    const char *mark = strstr(text, "\n---\n");
    return mark && strstr(text, WITH_RULES)
               ? scene_restore("test.yaml", text, (size_t)(mark - text),
                               (StoredRules){.text = reader_of(mark + 5, strlen(mark + 5))}, error)
               : scene_parse("test.yaml", text, strlen(text), error);
}

bool rig_start(Rig *rig, Error *error) {
    rig->service = service_create(&rig->config);
    if (rig->scene &&
        (!service_add_scene(rig->service, rig->scene, error) ||
         (rig->config.disk && !service_keep(rig->service, "data", rig->database, error))))
        return false;
    if (rig->cluster.link)
        service_join_cluster(rig->service, &rig->cluster);
    if (rig->threads.workers.count)
        service_set_workers(rig->service, &rig->threads.workers);
    service_work(rig->service);
    return true;
}

void rig_use_threads(Rig *rig, uint32_t count, Micros longest, uint64_t seed) {
    rig->threads = (FakeWorkers){fake_workers(count), &rig->now,       &rig->reading_takes, longest,
                                 .slow_turn = SECOND, .slow_every = 1, .random = {seed}};
    service_set_workers(rig->service, &rig->threads.workers);
}

void rig_kill(Rig *rig) {
    if (rig->service)
        service_destroy(rig->service);
    rig->service = NULL;
    list_each (each, &rig->peers) {
        Peer *peer = *each;
        for (Delayed message; delay_line_take(&peer->up, FOREVER - 1, &message) ||
                              delay_line_take(&peer->down, FOREVER - 1, &message);)
            list_free(&message.body);
        peer->queued_bytes = 0;
        session_reconnected(&peer->session);
    }
}

// SQLite does not go through the fake disk. This database is in memory, and lasts while the rig
// does.
static void keep_database(Rig *rig) {
    snprintf(rig->database, sizeof rig->database, "file:/rig-%p?vfs=memdb", (void *)rig);
    sqlite3_open_v2(rig->database, &rig->database_keeper,
                    SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_URI, NULL);
}

Rig *rig_prepare(const char *text, ServiceConfig config, Error *error) {
    Rig *rig = memory_zeroed(1, sizeof *rig);
    config.host = (Host){.now = read_clock,
                         .date = read_date,
                         .random = fill_random,
                         .log = keep_log,
                         .context = rig};
    *rig = (Rig){
        .config = config,
        .scene = text ? make_scene(text, error) : NULL,
        .now = 1000 * SECOND,
        .transport = {
            .send = send_down, .context = rig, .is_local = true, .window_bytes = WINDOW_BYTES}};
    rig->admin = rig_connect(rig);
    return rig;
}

Rig *rig_create(const char *text, ServiceConfig config, Error *error) {
    Rig *rig = rig_prepare(text, config, error);
    if (config.disk)
        keep_database(rig);
    if ((rig->scene || !text) && rig_start(rig, error))
        return rig;
    rig_destroy(rig);
    return NULL;
}

void rig_destroy(Rig *rig) {
    rig_kill(rig);
    scene_release(rig->scene);
    sqlite3_close(rig->database_keeper);
    list_each (each, &rig->peers) {
        Peer *peer = *each;
        session_free(&peer->session);
        delay_line_free(&peer->up);
        delay_line_free(&peer->down);
        json_decref(peer->replies);
        json_decref(peer->snapshots);
        json_decref(peer->events);
        free(peer);
    }
    list_free(&rig->peers);
    list_free(&rig->threads.jobs);
    list_free(&rig->log);
    free(rig);
}

static void hand_to_service(Peer *peer, uint32_t request, const void *body, size_t length) {
    service_receive(peer->rig->service,
                    &(Route){.transport = &peer->rig->transport,
                             .connection = peer->connection,
                             .request = request,
                             .source = peer->source},
                    body, length);
}

static void read_messages(Peer *peer) {
    for (Delayed message; !peer->is_deaf && delay_line_take(&peer->down, peer->rig->now, &message);
         list_free(&message.body)) {
        peer->queued_bytes -= message.body.count;
        if (peer->on_bytes)
            peer->on_bytes(peer, message.body.items, message.body.count);
        if (peer->has_session) {
            session_receive(&peer->session, message.request, message.body.items, message.body.count,
                            peer->rig->now);
            continue;
        }
        json_t *value = json_loadb(message.body.items, message.body.count, 0, NULL);
        if (!value && message.body.items[0] == '{')
            abort(); // the service wrote something that only looks like JSON
        json_array_append_new(json_object_get(value, "ok") ? peer->replies : peer->snapshots,
                              value);
    }
}

static void exchange(Peer *peer) {
    if (peer->is_frozen)
        return;
    read_messages(peer);
    if (peer->has_session)
        session_work(&peer->session, peer->rig->now);
    for (Delayed message; delay_line_take(&peer->up, peer->rig->now, &message);
         list_free(&message.body))
        hand_to_service(peer, message.request, message.body.items, message.body.count);
}

void rig_pass(Rig *rig, Micros duration) {
    for (Micros end = rig->now + duration; rig->now < end;) {
        rig->now = sooner(rig->now + MILLISECOND, end);
        service_work(rig->service);
        list_each (peer, &rig->peers)
            exchange(*peer);
    }
}

json_t *yaml_value(const char *text) {
    Document document = {0};
    Error error;
    if (!document_parse(&document, text, strlen(text), &error)) {
        fprintf(stderr, "%s: %s\n", text, error.message);
        abort();
    }
    json_t *value = json_incref(document.root);
    document_free(&document);
    return value;
}

json_t *peer_ask_bytes(Peer *peer, const void *body, size_t length) {
    size_t before = json_array_size(peer->replies);
    hand_to_service(peer, ++peer->last_request, body, length);
    read_messages(peer);
    return json_array_get(peer->replies, before);
}

json_t *peer_ask(Peer *peer, const char *command) {
    json_t *value = yaml_value(command);
    Buffer text = {0};
    json_write(&text, value);
    json_t *reply = peer_ask_bytes(peer, text.items, text.count);
    list_free(&text);
    json_decref(value);
    return reply;
}

void peer_join(Peer *peer, const char *fields) {
    peer->has_session = true;
    session_join(&peer->session, yaml_value(fields));
}

void peer_set_lag(Peer *peer, Micros lag, Micros jitter) {
    peer->up.lag = peer->down.lag = lag;
    peer->up.jitter = peer->down.jitter = jitter;
}
