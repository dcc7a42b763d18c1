// The forces and buttons that a session holds, and the inputs that carry them.
#include "client/lib/session_parts.h"
#include "client/predict/predictor.h"

// A program that has drawn nothing for this long is taken to act on the newest snapshot.
#define DRAWING_LASTS SECOND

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

bool session_send_input(Session *session, Micros now) {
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
        session_send_input(session, now);
}
