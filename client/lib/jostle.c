// The public API's connection and commands. inputs.c and world.c have the rest.
#include <time.h>
#include <unistd.h>

#include "client/lib/client.h"

#define NO_DAEMON_AFTER (1200 * MILLISECOND)
#define CHECK_CONNECTION_EVERY (50 * MILLISECOND)
#define REDIAL_AFTER (2 * SECOND)
#define FALL_BACK_AFTER SECOND
#define LEAVE_WAIT (300 * MILLISECOND)

Micros client_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * SECOND + now.tv_nsec / 1000;
}

const char *jostle_strerror(int code) {
    static const char *const messages[] = {"no error",
                                           "invalid argument",
                                           "no daemon is listening there",
                                           "no reply in time",
                                           "the daemon refused",
                                           "too many forces held or commands unanswered",
                                           "no socket is left for another connection"};
    return code <= 0 && code > -(int)COUNT_OF(messages) ? messages[-code] : "unknown error";
}

static const char *hand_out(Jostle *client, char *text) {
    free(client->handed_out);
    return client->handed_out = text;
}

static bool on_send(Session *session, uint32_t request, const void *body, size_t length) {
    Jostle *client = (Jostle *)session;
    if (client->pipe.is_aimed)
        return false;
    if (!delay_line_is_on(&client->outbound))
        return pipe_send(&client->pipe, request, body, length);
    delay_line_add(&client->outbound, request, body, length, client_now());
    return true;
}

static void on_snapshot(Session *session, Micros now) {
    Jostle *client = (Jostle *)session;
    playback_add(&client->playback, &session->replica, now);
    client->snapshots++;
}

static void on_reply(Session *session, uint32_t request, json_t *reply) {
    Jostle *client = (Jostle *)session;
    if (request == client->view_request)
        return;
    text_queue_add(&client->reply_box, request, reply);
    client->replies++;
}

static void on_event(Session *session, json_t *event) {
    text_queue_add(&((Jostle *)session)->event_box, 0, event);
}

int jostle_connect(const char *text, Jostle **out) {
    static const SessionHooks hooks = {on_send, on_snapshot, on_reply, on_event};
    const char *fallback = getenv("JOSTLE_SERVER");
    Address address;
    Pipe pipe;
    *out = NULL;
    if (!address_parse(text                    ? text
                       : fallback && *fallback ? fallback
                                               : DEFAULT_SERVER,
                       false, &address, &(Error){0}))
        return JOSTLE_EINVAL;
    if (!pipe_open(&pipe, &address))
        return JOSTLE_ENOSOCKET;
    Jostle *client = *out = memory_zeroed(1, sizeof *client);
    Random random = {(uint64_t)client_now() ^ (uint64_t)getpid() << 40};
    session_init(&client->session, &hooks, random_next(&random) >> 24);
    client->pipe = pipe;
    client->home = address;
    client->inbound.random.state = 1;
    return 0;
}

void jostle_close(Jostle *client) {
    if (!client)
        return;
    // A goodbye that is not waited for is often lost.
    Micros now = client_now(), deadline = now + LEAVE_WAIT + client->outbound.lag;
    uint32_t request = session_leave(&client->session, now);
    while (session_find_request(&client->session, request) && pipe_is_connected(&client->pipe) &&
           client_now() < deadline)
        jostle_poll(client, 10);
    pipe_close(&client->pipe);
    session_free(&client->session);
    playback_free(&client->playback);
    delay_line_free(&client->outbound);
    delay_line_free(&client->inbound);
    text_queue_free(&client->reply_box);
    text_queue_free(&client->event_box);
    list_free(&client->received);
    list_free(&client->movers);
    list_free(&client->contacts);
    free(client->handed_out);
    free(client);
}

// A command that is too large is refused here. The daemon might hang up on it, and it would then be
// sent again on every new connection.
static bool is_sendable(const json_t *command) {
    return json_is_object(command) && json_written_size(command) <= MAX_MESSAGE_BYTES;
}

int jostle_use(Jostle *client, const char *field, const char *value) {
    if (strcmp(field, "identity") == 0) {
        json_decref(client->session.guest_identity);
        client->session.guest_identity = value ? json_string(value) : NULL;
        return !value || client->session.guest_identity ? 0 : JOSTLE_EINVAL;
    }
    if (strcmp(field, "room") != 0 && strcmp(field, "token") != 0 && strcmp(field, "password") != 0)
        return JOSTLE_EINVAL;
    json_object_del(client->session.common, field);
    return !value || json_object_set_new(client->session.common, field, json_string(value)) == 0
               ? 0
               : JOSTLE_EINVAL;
}

int jostle_join(Jostle *client, const char *name, const char *fields) {
    json_t *command = json_loads(fields ? fields : "{}", JSON_REJECT_DUPLICATES, NULL);
    if ((name && json_object_set_new(command, "name", json_string(name)) != 0) ||
        !is_sendable(command)) {
        json_decref(command);
        return JOSTLE_EINVAL;
    }
    if (!json_object_get(command, "shapes"))
        json_object_set_new(command, "shapes", json_true());
    session_join(&client->session, command);
    return 0;
}

int jostle_simulate_lag(Jostle *client, double lag, double jitter) {
    if (!(lag >= 0 && lag <= 10 && jitter >= 0 && jitter <= 10))
        return JOSTLE_EINVAL;
    client->outbound.lag = client->inbound.lag = from_seconds(lag);
    client->outbound.jitter = client->inbound.jitter = from_seconds(jitter);
    return 0;
}

// Returns false if there was nothing to receive.
static bool receive_one(Jostle *client, Micros now) {
    Delayed message;
    if (delay_line_take(&client->inbound, now, &message)) {
        session_receive(&client->session, message.request, message.body.items, message.body.count,
                        message.due);
        list_free(&message.body);
        return true;
    }
    uint32_t request = 0;
    if (!pipe_receive(&client->pipe, &request, &client->received))
        return false;
    client->silent_since = now;
    if (delay_line_is_on(&client->inbound))
        delay_line_add(&client->inbound, request, client->received.items, client->received.count,
                       now);
    else
        session_receive(&client->session, request, client->received.items, client->received.count,
                        now);
    return true;
}

// TCP takes many minutes to give up on a link that has gone silent, so a client with a seat dials
// again. One without a seat must wait: its refs do not carry over to a new connection, so a slow
// command would run twice.
static void redial_if_cut_off(Jostle *client, Micros now) {
    if (!session_is_resuming(&client->session) || !pipe_is_connected(&client->pipe)) {
        client->silent_since = now;
    } else if (now - client->silent_since > REDIAL_AFTER + 2 * client->session.round_trip +
                                                client->outbound.lag + client->outbound.jitter) {
        if (!session_fall_back(&client->session, now))
            pipe_redial(&client->pipe, now);
        client->silent_since = now;
    }
}

// Returns when to call it again.
static Micros travel(Jostle *client, Micros now) {
    Session *session = &client->session;
    bool is_linked = pipe_is_connected(&client->pipe) && !client->pipe.is_aimed;
    client->last_linked = is_linked ? now : client->last_linked;
    if (now - client->last_linked > (pipe_is_refused(&client->pipe)
                                         ? CHECK_CONNECTION_EVERY
                                         : FALL_BACK_AFTER + 2 * session->round_trip))
        session_fall_back(session, now);
    Address next;
    if (session_moves_on(session, &client->home, &next, now)) {
        pipe_aim(&client->pipe, &next, now);
        client->last_linked = client->silent_since = now;
    }
    return session->itinerary.is_in_cluster ? now + CHECK_CONNECTION_EVERY : FOREVER;
}

// Returns when there will next be something to send.
static Micros send_due(Jostle *client, Micros now) {
    redial_if_cut_off(client, now);
    if (pipe_has_reconnected(&client->pipe))
        session_reconnected(&client->session);
    Micros due = travel(client, now);
    due = sooner(due, sooner(pipe_work(&client->pipe, now), session_work(&client->session, now)));
    for (Delayed message; delay_line_take(&client->outbound, now, &message);
         list_free(&message.body))
        pipe_send(&client->pipe, message.request, message.body.items, message.body.count);
    return sooner(due, delay_line_due(&client->outbound));
}

int jostle_poll(Jostle *client, int timeout_ms) {
    enum { MOST_AT_ONCE = 1024 };

    if (timeout_ms < 0)
        return JOSTLE_EINVAL;
    Micros now = client_now(), deadline = now + timeout_ms * MILLISECOND;
    client->snapshots = client->replies = 0;
    client->movers.count = 0;
    for (;; now = client_now()) {
        bool satisfied = false;
        for (int i = 0; i < MOST_AT_ONCE && !satisfied && receive_one(client, now); i++)
            satisfied = timeout_ms > 0 && client->snapshots + client->replies > 0;
        Micros due = sooner(send_due(client, now), delay_line_due(&client->inbound));
        if (satisfied || now >= deadline)
            return client->snapshots;
        pipe_wait(&client->pipe, sooner(due, deadline) - now);
    }
}

int jostle_descriptor(const Jostle *client) {
    return pipe_descriptor(&client->pipe);
}

int jostle_send(Jostle *client, const char *text) {
    json_t *command = json_loads(text, JSON_REJECT_DUPLICATES, NULL);
    // The library sends `join` and `ack` itself, and would lose track of its stream if the caller
    // did too.
    Op op = op_named(json_text_at(command, "op"));
    int result = JOSTLE_EINVAL;
    if (is_sendable(command) && op != OP_JOIN && op != OP_ACK)
        result = (int)session_request(&client->session, command, client_now());
    if (result > 0 && op == OP_LEAVE)
        session_forget_seat(&client->session);
    json_decref(command);
    return result ? result : JOSTLE_EFULL;
}

const char *jostle_next_reply(Jostle *client, int *number) {
    QueuedText queued = text_queue_take(&client->reply_box);
    if (number)
        *number = queued.number;
    return hand_out(client, queued.text);
}

const char *jostle_next_event(Jostle *client) {
    return hand_out(client, text_queue_take(&client->event_box).text);
}

// What happens to a predicted mover has been shown already, and so has all from before a reset.
const char *jostle_next_shown_event(Jostle *client) {
    const TextQueue *box = &client->event_box;
    if (box->next == box->texts.count)
        return hand_out(client, NULL);
    const QueuedText *next = &box->texts.items[box->next];
    const JostleMover *mover = list_find_id(&client->movers, next->mover);
    return next->tick <= client->world.tick || next->tick > client->session.replica.tick ||
                   (mover && mover->predicted)
               ? jostle_next_event(client)
               : hand_out(client, NULL);
}

int jostle_call(Jostle *client, const char *command, int timeout_ms, const char **reply) {
    int number = timeout_ms < 0 ? JOSTLE_EINVAL : jostle_send(client, command);
    if (number < 0)
        return number;
    Micros connected = client_now(), deadline = connected + timeout_ms * MILLISECOND;
    while (session_find_request(&client->session, (uint32_t)number)) {
        Micros now = client_now();
        connected = pipe_is_connected(&client->pipe) ? now : connected;
        if (now - connected > NO_DAEMON_AFTER || now > deadline) {
            session_forget_request(&client->session, (uint32_t)number);
            return connected == now ? JOSTLE_ETIMEDOUT : JOSTLE_ENODAEMON;
        }
        jostle_poll(client,
                    1 + (int)(sooner(deadline - now, CHECK_CONNECTION_EVERY) / MILLISECOND));
    }
    // A poll with a timeout returns as soon as a reply arrives, so ours is the newest in the queue.
    QueuedText queued = client->reply_box.texts.items[--client->reply_box.texts.count];
    hand_out(client, queued.text);
    if (reply)
        *reply = queued.text;
    return queued.ok ? 0 : JOSTLE_EREFUSED;
}
