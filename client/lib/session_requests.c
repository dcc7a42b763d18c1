// A session's commands, each sent again until it is answered.
#include <inttypes.h>

#include "client/lib/session_parts.h"

#define RESEND_AFTER SECOND

enum { MAX_UNANSWERED = 256 };

// How many changes may be in flight. The daemon must still remember a change when its repeat
// arrives. If messages are lost, this many earlier changes and this many later ones may run in
// between, so it is half of what the daemon remembers.
enum { CHANGES_IN_FLIGHT = REMEMBERED_CHANGES / 2 };

Micros session_send_requests(Session *session, Micros now) {
    const Itinerary *itinerary = &session->itinerary;
    Micros due =
        itinerary->bound_for ? later(itinerary->not_before, now + RETRY_SEND_AFTER / 10) : FOREVER;
    uint64_t oldest_change = 0;
    bool must_wait = session_is_resuming(session); // only the seat makes a repeat known as one
    list_each (request, &session->unanswered) {
        oldest_change = oldest_change ? oldest_change : request->change;
        must_wait |= request->change >= oldest_change + CHANGES_IN_FLIGHT;
        if ((must_wait && request->op != OP_JOIN) || itinerary->is_on_its_way ||
            (itinerary->bound_for && !request->sent))
            continue;
        if (!request->sent || now - request->sent >= RESEND_AFTER) {
            if (!session->hooks->send(session, request->id, request->body.items,
                                      request->body.count))
                return sooner(due, now + RETRY_SEND_AFTER);
            request->is_repeat = request->sent != 0;
            request->sent = now;
        }
        due = sooner(due, request->sent + RESEND_AFTER);
    }
    return due;
}

uint32_t session_request(Session *session, json_t *command, Micros now) {
    Op op = op_named(json_text_at(command, "op"));
    if (session->unanswered.count >= MAX_UNANSWERED && op != OP_JOIN)
        return 0;
    session->last_request = session->last_request % INT32_MAX + 1;
    bool changes = op != OP_COUNT && op_table[op].flags & OP_CHANGES;
    Unanswered request = {
        .id = session->last_request, .op = op, .change = changes ? ++session->last_change : 0};
    json_t *whole = json_copy(command);
    json_object_update_missing(whole, session->common);
    if ((changes || session->lacks_request_ids) && !json_object_get(whole, "ref"))
        json_object_set_new(whole, "ref",
                            json_sprintf("%" PRIx64 "-%u", session->nonce, request.id));
    json_write(&request.body, whole);
    json_decref(whole);
    list_push(&session->unanswered, request);
    session_send_requests(session, now);
    return request.id;
}

Unanswered *session_find_request(const Session *session, uint32_t id) {
    list_each (request, &session->unanswered)
        if (request->id == id)
            return request;
    return NULL;
}

void session_forget_request(Session *session, uint32_t id) {
    Unanswered *request = session_find_request(session, id);
    if (!request)
        return;
    size_t position = (size_t)(request - session->unanswered.items);
    list_free(&request->body);
    list_remove(&session->unanswered, position);
}
