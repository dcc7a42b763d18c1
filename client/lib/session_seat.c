// Taking a seat, keeping it, and getting it back.
#include "base/text.h"
#include "client/lib/prediction.h"
#include "client/lib/session_parts.h"

#define RETRY_JOIN_AFTER (250 * MILLISECOND)

// Every input carries an ack. If there is no input to send, an ack is still sent this often, which
// keeps held forces alive.
#define HEARTBEAT (250 * MILLISECOND)

void session_start_joining(Session *session, Micros when) {
    session_forget_request(session, session->join_request);
    session->state = SESSION_JOINING;
    session->join_request = 0;
    session->next_join = when;
}

void session_join(Session *session, json_t *fields) {
    json_decref(session->join);
    session->join = fields;
    session->has_had_seat = session->omits_view = false;
    if (json_object_get(fields, "resume"))
        text_copy(session->resume, sizeof session->resume, json_text_at(fields, "resume"));
    json_object_del(fields, "resume");
    session->shuns_prediction = json_is_false(json_object_get(fields, "predict"));
    json_object_del(fields, "predict");
    json_set_text(fields, "op", "join");
    json_set_text(fields, "format", "binary");
    if (!json_object_get(fields, "forecast"))
        json_object_set_new(fields, "forecast", json_true());
    session_start_joining(session, 0);
}

void session_forget_seat(Session *session) {
    session_forget_request(session, session->join_request);
    session->state = SESSION_IDLE;
    session->resume[0] = '\0';
    session->input.count = session->input.buttons = 0;
    session->input.has_buttons = session->input.has_aim = false;
    prediction_stop(session);
}

uint32_t session_leave(Session *session, Micros now) {
    bool is_joined = session->state == SESSION_JOINED;
    session_forget_seat(session);
    json_t *command = json_pack("{ss}", "op", "leave");
    uint32_t request = is_joined ? session_request(session, command, now) : 0;
    json_decref(command);
    return request;
}

static void end(Session *session, const char *why) {
    session->state = SESSION_ENDED;
    text_make_printable(session->ending, sizeof session->ending, why);
}

// A seat that has to be taken afresh is in the same private match, and as the same user.
static void note_match(Session *session, json_t *reply) {
    text_copy(session->code, sizeof session->code, json_text_at(reply, "code"));
    text_copy(session->user, sizeof session->user, json_text_at(reply, "user"));
    if (*session->code)
        json_set_text(session->join, "code", session->code);
    if (*json_text_at(reply, "identity")) {
        json_decref(session->guest_identity);
        session->guest_identity = json_incref(json_object_get(reply, "identity"));
    }
}

// A daemon without a data folder forgets its guests when it stops, and the first release knows of
// none.
static bool is_stale_guest(const Session *session, const char *message) {
    return session->guest_identity && !json_object_get(session->join, "identity") &&
           (strncmp(message, "identity:", strlen("identity:")) == 0 ||
            strstr(message, "no field \"identity\""));
}

static bool follows_a_mover(const Session *session) {
    const json_t *view = json_object_get(session->join, "view");
    return json_object_get(view, "follow") && strcmp(json_text_at(view, "follow"), "me") != 0;
}

// What is gone may be the seat, the mover that the view follows, or both. Returns whether there is
// another way to try.
static bool ask_for_less(Session *session) {
    session->omits_view = session->has_had_seat && follows_a_mover(session) && !session->omits_view;
    if (session->omits_view)
        return true;
    bool had_secret = *session->resume;
    session->resume[0] = '\0';
    return had_secret;
}

void session_take_join_reply(Session *session, json_t *reply, Micros now) {
    const char *code = json_text_at(reply, "error");
    if (json_is_true(json_object_get(reply, "ok"))) {
        session->last_event =
            strcmp(session->resume, json_text_at(reply, "resume")) == 0 ? session->last_event : 0;
        text_copy(session->resume, sizeof session->resume, json_text_at(reply, "resume"));
        text_copy(session->room, sizeof session->room, json_text_at(reply, "room"));
        session->player = (uint32_t)clamp(json_number_at(reply, "player"), 0, UINT32_MAX);
        note_match(session, reply);
        if (session->omits_view && follows_a_mover(session))
            json_object_del(session->join, "view");
        session->omits_view = false;
        session->has_had_seat = true;
        session->busy_joins = 0;
        session->ending[0] = '\0';
        session->state = SESSION_JOINED;
        session->joins++;
        session->heard = now;
        session->input_is_due = true;
        replica_restart(&session->replica);
        prediction_stop(session);
    } else if (strcmp(code, "busy") == 0) {
        session_start_joining(session, now + RETRY_JOIN_AFTER);
        text_make_printable(session->ending, sizeof session->ending,
                            json_text_at(reply, "message"));
    } else if (strstr(json_text_at(reply, "message"), "no field \"shapes\"") &&
               json_object_del(session->join, "shapes") == 0) {
        session->lacks_buttons = true;
        session_start_joining(session, now); // a daemon of the first release, which has only discs
    } else if (is_stale_guest(session, json_text_at(reply, "message"))) {
        json_decref(session->guest_identity);
        session->guest_identity = NULL;
        session_start_joining(session, now);
    } else if (strcmp(code, "not_found") == 0 && ask_for_less(session)) {
        session_start_joining(session, now);
    } else {
        end(session, json_text_at(reply, "message"));
    }
}

void session_take_farewell(Session *session, json_t *farewell, Micros now) {
    const char *reason = json_text_at(farewell, "reason");
    bool has_moved = strcmp(reason, "moved") == 0;
    if (has_moved)
        itinerary_send_to(&session->itinerary, farewell, now);
    if (has_moved || strcmp(reason, "timeout") == 0)
        session_start_joining(session, now);
    else
        end(session, strcmp(reason, "evicted") == 0 ? "an admin took your seat away"
                     : strcmp(reason, "replaced") == 0
                         ? "your seat was resumed from another connection"
                         : "the room was closed");
}

void session_note_view(Session *session, const Unanswered *request) {
    static const char *const keys[] = {"box", "follow", "radius"};
    json_t *command = json_loadb(request->body.items, request->body.count, 0, NULL),
           *view = json_object();
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (json_object_get(command, keys[i]))
            json_object_set(view, keys[i], json_object_get(command, keys[i]));
    json_object_set_new(session->join, "view", view);
    json_decref(command);
}

Micros session_keep_seat(Session *session, Micros now) {
    const SnapshotContext *context = &session->replica.context;
    Micros interval = context->rate ? SECOND * context->stride / context->rate : SECOND;
    if (session->state == SESSION_JOINED &&
        now - session->heard > GIVE_UP_AFTER + interval + 2 * session->round_trip)
        session_start_joining(session, now);
    if (session->state == SESSION_JOINING && !session->join_request) {
        if (now < session->next_join)
            return session->next_join;
        json_t *command = json_copy(session->join);
        if (session->omits_view && follows_a_mover(session))
            json_object_del(command, "view");
        if (*session->resume)
            json_set_text(command, "resume", session->resume);
        else if (session->guest_identity && !json_object_get(command, "identity"))
            json_object_set(command, "identity", session->guest_identity);
        session->join_request = session_request(session, command, now);
        json_decref(command);
    }
    if (session->state != SESSION_JOINED)
        return now + HEARTBEAT;
    bool is_due = session->input_is_due || now - session->input_sent >= HEARTBEAT;
    if (is_due && !session_send_input(session, now))
        return now + RETRY_SEND_AFTER;
    return session->input_sent + HEARTBEAT;
}
