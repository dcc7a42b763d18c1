// Takes in the daemon's messages, and goes from one connection to the next.
#include "client/lib/prediction.h"
#include "client/lib/session_parts.h"

enum { ACK_AFTER_BYTES = 48 * 1024 };

// The daemon may be cut off from its cluster, and another may do better.
enum { MOST_BUSY_JOINS = 8 };

void session_init(Session *session, const SessionHooks *hooks, uint64_t nonce) {
    *session = (Session){.hooks = hooks, .nonce = nonce, .common = json_object()};
}

void session_free(Session *session) {
    list_each (request, &session->unanswered)
        list_free(&request->body);
    list_free(&session->unanswered);
    json_decref(session->common);
    json_decref(session->join);
    json_decref(session->guest_identity);
    itinerary_free(&session->itinerary);
    replica_free(&session->replica);
    prediction_stop(session);
}

static bool has_seat(const Session *session) {
    return session->state == SESSION_JOINED || session_is_resuming(session);
}

// A seat keeps the client where its room is, so a command for a room elsewhere is refused.
static bool follows(Session *session, Unanswered *request, json_t *reply, Micros now) {
    if (strcmp(json_text_at(reply, "error"), "moved") != 0 ||
        (has_seat(session) && request->op != OP_JOIN &&
         strcmp(json_text_at(reply, "room"), session->room) != 0))
        return false;
    request->sent = 0;
    itinerary_send_to(&session->itinerary, reply, now);
    if (session->state == SESSION_JOINED)
        session_start_joining(session, now);
    return true;
}

static void take_json(Session *session, uint32_t id, json_t *message, Micros now) {
    const char *dash = strrchr(json_text_at(message, "ref"), '-');
    id = session->lacks_request_ids && dash ? (uint32_t)strtoul(dash + 1, NULL, 10) : id;
    if (strcmp(json_text_at(message, "type"), "closed") == 0 && session->state == SESSION_JOINED)
        session_take_farewell(session, message, now);
    Unanswered *request = session_find_request(session, id);
    const json_t *ok = json_object_get(message, "ok");
    if (!request || !ok || follows(session, request, message, now))
        return;
    if (json_is_true(ok))
        session->itinerary.hops = 0;
    if (request->op == OP_JOIN || request->op == OP_NODES)
        itinerary_note_fallbacks(&session->itinerary, json_object_get(message, "nodes"));
    Micros trip = now - request->sent;
    if (!request->is_repeat && request->sent)
        session->round_trip += session->round_trip ? (trip - session->round_trip) / 4 : trip;
    // A seat that has to be taken afresh is taken under the new name.
    if (request->op == OP_RENAME && json_object_get(message, "name"))
        json_object_set(session->join, "name", json_object_get(message, "name"));
    if (request->op == OP_VIEW && json_is_true(ok) && has_seat(session))
        session_note_view(session, request);
    session_forget_request(session, id);
    if (id != session->join_request) {
        if (session->hooks->on_reply)
            session->hooks->on_reply(session, id, message);
        return;
    }
    session_take_join_reply(session, message, now);
    if (strcmp(json_text_at(message, "error"), "busy") == 0 &&
        ++session->busy_joins % MOST_BUSY_JOINS == 0)
        session_fall_back(session, now);
}

static void deliver_events(Session *session) {
    if (session->event_epoch != session->replica.context.epoch)
        session->last_event = 0;
    session->event_epoch = session->replica.context.epoch;
    size_t index;
    json_t *event;
    json_array_foreach (session->replica.events, index, event) {
        uint64_t seq = (uint64_t)json_integer_value(json_object_get(event, "seq"));
        if (seq <= session->last_event)
            continue;
        session->last_event = seq;
        if (session->hooks->on_event)
            session->hooks->on_event(session, event);
    }
}

static void take_part(Session *session, const void *body, size_t length, Micros now) {
    bool was_in_step = session->replica.in_step;
    ReplicaResult result = replica_take(&session->replica, body, length);
    session->heard = now;
    session->bytes_unacked += length;
    session->malformed += result == REPLICA_MALFORMED;
    session->gaps += was_in_step && !session->replica.in_step;
    session->input_is_due |=
        was_in_step != session->replica.in_step || session->bytes_unacked >= ACK_AFTER_BYTES;
    if (result != REPLICA_SNAPSHOT)
        return;
    prediction_take_snapshot(session, now);
    deliver_events(session);
    if (session->hooks->on_snapshot)
        session->hooks->on_snapshot(session, now);
}

void session_receive(Session *session, uint32_t request, const void *body, size_t length,
                     Micros now) {
    session->bytes_received += length;
    session->silent_since = now;
    uint8_t first = length ? *(const uint8_t *)body : 0;
    if (first == MESSAGE_SNAPSHOT && session->state == SESSION_JOINED) {
        take_part(session, body, length, now);
    } else if (first == '{') {
        json_t *message = json_loadb(body, length, 0, NULL);
        session->malformed += !message;
        take_json(session, request, message, now);
        json_decref(message);
    }
}

// It waits for the replies that it is owed, since only a seat's refs are known at the next daemon.
bool session_moves_on(Session *session, const Address *home, Address *next, Micros now) {
    Itinerary *itinerary = &session->itinerary;
    if (!itinerary->bound_for || now < itinerary->not_before)
        return false;
    list_each (request, &session->unanswered)
        if (request->sent && !(*session->resume && now >= itinerary->not_after))
            return false;
    *next = place_address(itinerary->bound_for, home);
    json_decref(itinerary->bound_for);
    itinerary->bound_for = NULL;
    itinerary->is_on_its_way = true;
    session->silent_since = now;
    return true;
}

// Sent again, it might drain another daemon.
static void give_up_on_drains(Session *session) {
    for (uint32_t i = session->unanswered.count; i-- > 0;) {
        const Unanswered *request = &session->unanswered.items[i];
        uint32_t id = request->id;
        if (request->op != OP_DRAIN || !request->sent)
            continue;
        json_t *reply = json_pack("{sbssss}", "ok", false, "error", "in_doubt", "message",
                                  "the connection ended before the drain did");
        session_forget_request(session, id);
        if (session->hooks->on_reply)
            session->hooks->on_reply(session, id, reply);
        json_decref(reply);
    }
}

static void forget_connection(Session *session) {
    give_up_on_drains(session);
    list_each (request, &session->unanswered)
        request->sent = 0;
    if (session->state == SESSION_JOINED)
        session_start_joining(session, 0);
}

bool session_fall_back(Session *session, Micros now) {
    Itinerary *itinerary = &session->itinerary;
    if (!itinerary->is_in_cluster)
        return false;
    forget_connection(session);
    if (!itinerary->bound_for)
        itinerary_send_to(itinerary, itinerary_next_fallback(itinerary), now);
    return true;
}

void session_reconnected(Session *session) {
    session->itinerary.is_on_its_way = false;
    forget_connection(session);
}

// A daemon that has stalled keeps its connections open, and even takes new ones.
static void leave_if_silent(Session *session, Micros now) {
    if (!session_is_resuming(session) && !session->itinerary.is_on_its_way)
        session->silent_since = now;
    else if (now - session->silent_since > GIVE_UP_AFTER + 2 * session->round_trip)
        session_fall_back(session, now);
}

Micros session_work(Session *session, Micros now) {
    leave_if_silent(session, now);
    Micros due = session_keep_seat(session, now);
    return sooner(due, session_send_requests(session, now));
}
