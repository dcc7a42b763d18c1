// The public API's forces, buttons and view.
#include "client/lib/client.h"

static int hold_force(Jostle *client, HoldKind kind, uint32_t mover, Vec force) {
    if (!(vec_length(force) <= MAX_FORCE))
        return JOSTLE_EINVAL;
    return session_hold(&client->session, kind, mover, vec_is_zero(force) ? NULL : &force)
               ? 0
               : JOSTLE_EFULL;
}

int jostle_push(Jostle *client, uint32_t mover, double x, double y) {
    return hold_force(client, HOLD_PUSH, mover, (Vec){x, y});
}

int jostle_blow(Jostle *client, double x, double y) {
    return hold_force(client, HOLD_BLOW, 0, (Vec){x, y});
}

static bool is_point(Vec point) {
    return box_contains(box_around((Vec){0, 0}, MAX_COORDINATE), point);
}

static bool is_own_point(Vec point) {
    return box_contains(box_around((Vec){0, 0}, MAX_RADIUS), point);
}

int jostle_push_at(Jostle *client, uint32_t mover, double x, double y, double point_x,
                   double point_y, double torque) {
    HeldInput hold = {HOLD_PUSH, mover, {x, y}, {point_x, point_y}, torque};
    if (!(vec_length(hold.value) <= MAX_FORCE && fabs(torque) <= MAX_TORQUE) ||
        !is_own_point(hold.point))
        return JOSTLE_EINVAL;
    if (vec_is_zero(hold.value) && torque == 0)
        return jostle_push(client, mover, 0, 0);
    return session_hold_at(&client->session, hold) ? 0 : JOSTLE_EFULL;
}

int jostle_pull_at(Jostle *client, uint32_t mover, double x, double y, double point_x,
                   double point_y) {
    HeldInput hold = {HOLD_PULL, mover, {x, y}, {point_x, point_y}, 0};
    if (!is_point(hold.value) || !is_own_point(hold.point))
        return JOSTLE_EINVAL;
    return session_hold_at(&client->session, hold) ? 0 : JOSTLE_EFULL;
}

int jostle_pull(Jostle *client, uint32_t mover, double x, double y) {
    return jostle_pull_at(client, mover, x, y, 0, 0);
}

void jostle_let_go(Jostle *client, uint32_t mover) {
    session_hold(&client->session, HOLD_PUSH, mover, NULL);
    session_hold(&client->session, HOLD_PULL, mover, NULL);
}

int jostle_input(Jostle *client, uint32_t buttons, const double *aim) {
    Vec point = aim ? (Vec){aim[0], aim[1]} : (Vec){0, 0};
    if (buttons >> MAX_ACTIONS || !is_point(point))
        return JOSTLE_EINVAL;
    session_press(&client->session, buttons, aim ? &point : NULL, client_now());
    return client->session.lacks_buttons ? JOSTLE_EREFUSED : 0;
}

int jostle_view(Jostle *client, double left, double bottom, double right, double top) {
    Session *session = &client->session;
    if (!session->join || !is_point((Vec){left, bottom}) || !is_point((Vec){right, top}) ||
        left > right || bottom > top)
        return JOSTLE_EINVAL;
    json_t *command = json_pack("{so}", "box", json_of_box((Box){{left, bottom}, {right, top}}));
    json_object_set_new(session->join, "view", json_copy(command));
    json_set_text(command, "op", "view");
    session_forget_request(session, client->view_request);
    client->view_request = session->state == SESSION_JOINED || session->join_request
                               ? session_request(session, command, client_now())
                               : 0;
    json_decref(command);
    return 0;
}
