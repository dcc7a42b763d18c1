#include "client/lib/session.h"

#include <inttypes.h>

#include "base/text.h"
#include "client/lib/prediction.h"

#define RESEND_AFTER SECOND
#define RETRY_SEND_AFTER (100 * MILLISECOND)
#define RETRY_JOIN_AFTER (250 * MILLISECOND)

// Every input carries an ack. If there is no input to send, an ack is still sent this often, which
// keeps held forces alive.
#define HEARTBEAT (250 * MILLISECOND)

enum { ACK_AFTER_BYTES = 48 * 1024, MAX_UNANSWERED = 256 };

// How many changes may be in flight. The daemon must still remember a change when its repeat
// arrives. If messages are lost, this many earlier changes and this many later ones may run in
// between, so it is half of what the daemon remembers.
enum { CHANGES_IN_FLIGHT = REMEMBERED_CHANGES / 2 };

// Even a room at rest sends two snapshots a second.
#define GIVE_UP_AFTER (1500 * MILLISECOND)

// The daemon may be cut off from its cluster, and another may do better.
enum { MOST_BUSY_JOINS = 8 };

// A program that has drawn nothing for this long is taken to act on the newest snapshot.
#define DRAWING_LASTS SECOND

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

// Sends, in order, the requests that are new or overdue and may go. Returns when the next is due.
static Micros send_requests(Session *session, Micros now) {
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
    send_requests(session, now);
    return request.id;
}

static Unanswered *find_request(const Session *session, uint32_t id) {
    list_each (request, &session->unanswered)
        if (request->id == id)
            return request;
    return NULL;
}

void session_forget_request(Session *session, uint32_t id) {
    Unanswered *request = find_request(session, id);
    if (!request)
        return;
    size_t position = (size_t)(request - session->unanswered.items);
    list_free(&request->body);
    list_remove(&session->unanswered, position);
}

static void start_joining(Session *session, Micros when) {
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
    start_joining(session, 0);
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

// Changes that go out in one message are one input.
static void note_change(Session *session) {
    session->input.serial += !session->input_changed;
    session->input_is_due = session->input_changed = true;
}

void session_repeat_input(Session *session) {
    note_change(session);
}

static bool change_hold(Session *session, HeldInput wanted, bool lets_go) {
    Input *input = &session->input;
    HeldInput *hold = input->holds, *end = input->holds + input->count;
    while (hold < end && (hold->kind != wanted.kind || hold->mover != wanted.mover))
        hold++;
    if (hold == end ? lets_go
                    : !lets_go && vec_equal(hold->value, wanted.value) &&
                          vec_equal(hold->point, wanted.point) && hold->torque == wanted.torque)
        return true;
    if (hold == end && input->count == MAX_HOLDS_PER_PLAYER)
        return false;
    input->count += hold == end;
    *hold = lets_go ? input->holds[--input->count] : wanted;
    note_change(session);
    return true;
}

bool session_hold(Session *session, HoldKind kind, uint32_t mover, const Vec *value) {
    return change_hold(session, (HeldInput){kind, mover, .value = value ? *value : (Vec){0, 0}},
                       !value);
}

bool session_hold_at(Session *session, HeldInput hold) {
    return change_hold(session, hold, false);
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

static void take_join_reply(Session *session, json_t *reply, Micros now) {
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
        start_joining(session, now + RETRY_JOIN_AFTER);
        text_make_printable(session->ending, sizeof session->ending,
                            json_text_at(reply, "message"));
        if (++session->busy_joins % MOST_BUSY_JOINS == 0)
            session_fall_back(session, now);
    } else if (strstr(json_text_at(reply, "message"), "no field \"shapes\"") &&
               json_object_del(session->join, "shapes") == 0) {
        session->lacks_buttons = true;
        start_joining(session, now); // a daemon of the first release, which has only discs
    } else if (is_stale_guest(session, json_text_at(reply, "message"))) {
        json_decref(session->guest_identity);
        session->guest_identity = NULL;
        start_joining(session, now);
    } else if (strcmp(code, "not_found") == 0 && ask_for_less(session)) {
        start_joining(session, now);
    } else {
        end(session, json_text_at(reply, "message"));
    }
}

static void take_farewell(Session *session, json_t *farewell, Micros now) {
    const char *reason = json_text_at(farewell, "reason");
    bool has_moved = strcmp(reason, "moved") == 0;
    if (has_moved)
        itinerary_send_to(&session->itinerary, farewell, now);
    if (has_moved || strcmp(reason, "timeout") == 0)
        start_joining(session, now);
    else
        end(session, strcmp(reason, "evicted") == 0 ? "an admin took your seat away"
                     : strcmp(reason, "replaced") == 0
                         ? "your seat was resumed from another connection"
                         : "the room was closed");
}

static bool has_seat(const Session *session) {
    return session->state == SESSION_JOINED || session_is_resuming(session);
}

// Each join has to give the view again.
static void note_view(Session *session, const Unanswered *request) {
    static const char *const keys[] = {"box", "follow", "radius"};
    json_t *command = json_loadb(request->body.items, request->body.count, 0, NULL),
           *view = json_object();
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (json_object_get(command, keys[i]))
            json_object_set(view, keys[i], json_object_get(command, keys[i]));
    json_object_set_new(session->join, "view", view);
    json_decref(command);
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
        start_joining(session, now);
    return true;
}

static void take_json(Session *session, uint32_t id, json_t *message, Micros now) {
    const char *dash = strrchr(json_text_at(message, "ref"), '-');
    id = session->lacks_request_ids && dash ? (uint32_t)strtoul(dash + 1, NULL, 10) : id;
    if (strcmp(json_text_at(message, "type"), "closed") == 0 && session->state == SESSION_JOINED)
        take_farewell(session, message, now);
    Unanswered *request = find_request(session, id);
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
        note_view(session, request);
    session_forget_request(session, id);
    if (id == session->join_request)
        take_join_reply(session, message, now);
    else if (session->hooks->on_reply)
        session->hooks->on_reply(session, id, message);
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

static bool send_input(Session *session, Micros now) {
    const Replica *replica = &session->replica;
    session->input.ack = replica->n;
    session->input.ack_parts = replica->parts;
    // The snapshot now arriving may be the keyframe.
    session->input.wants_keyframe = !replica->in_step && !replica->is_assembling;
    session->input.seen = session->drawn && now - session->drawn < DRAWING_LASTS
                              ? session->seen
                              : (double)replica->tick;
    session->input.tick = 0;
    session->input.predicts = false;
    if (session->predictor)
        predictor_stamp(session->predictor, &session->input, to_seconds(now));
    Buffer body = {0};
    input_write(&session->input, &body);
    bool sent = session->hooks->send(session, 0, body.items, body.count);
    list_free(&body);
    if (!sent)
        return false;
    session->input_is_due = session->input_changed = false;
    session->bytes_unacked = 0;
    session->input_sent = now;
    return true;
}

void session_press(Session *session, uint32_t buttons, const Vec *aim, Micros now) {
    Input *input = &session->input;
    bool is_press = buttons != input->buttons;
    if (session->lacks_buttons ||
        (!is_press && (aim ? input->has_aim && vec_equal(*aim, input->aim) : !input->has_aim)))
        return;
    input->has_buttons = true;
    input->buttons = buttons;
    input->has_aim = aim;
    input->aim = aim ? *aim : (Vec){0, 0};
    note_change(session);
    if (is_press && session->state == SESSION_JOINED)
        send_input(session, now);
}

static Micros keep_seat(Session *session, Micros now) {
    const SnapshotContext *context = &session->replica.context;
    Micros interval = context->rate ? SECOND * context->stride / context->rate : SECOND;
    if (session->state == SESSION_JOINED &&
        now - session->heard > GIVE_UP_AFTER + interval + 2 * session->round_trip)
        start_joining(session, now);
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
    if (is_due && !send_input(session, now))
        return now + RETRY_SEND_AFTER;
    return session->input_sent + HEARTBEAT;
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
        start_joining(session, 0);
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
    Micros due = keep_seat(session, now);
    return sooner(due, send_requests(session, now));
}
