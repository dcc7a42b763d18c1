// What the view asks of the daemon besides snapshots.
#include "client/view/requests.h"
#include "client/view/notices.h"

#define REQUEST_EVERY (100 * MILLISECOND)
#define ABOUT_LASTS (10 * SECOND)

// Takes the reference to `command`. Returns the request's number, or 0.
static int ask(Viewer *viewer, json_t *command) {
    Buffer text = {0};
    json_write(&text, command);
    int number = jostle_send(viewer->client, buffer_text(&text));
    list_free(&text);
    json_decref(command);
    return number > 0 ? number : 0;
}

void requests_send(Viewer *viewer, json_t *command) {
    if (jostle_status(viewer->client)->state == JOSTLE_JOINED)
        ask(viewer, command);
    else
        json_decref(command);
}

void requests_free(Viewer *viewer) {
    scenery_free(&viewer->scenery);
    scenery_free(&viewer->next_scenery);
    json_decref(viewer->subject);
    json_decref(viewer->pushes);
    json_decref(viewer->players);
}

static void replace(json_t **kept, json_t *value) {
    json_decref(*kept);
    *kept = json_incref(value);
}

// What the scene has to tell a newcomer, when it first says so.
static void take_advice(Viewer *viewer, const Scenery *next) {
    if (viewer->needs_welcome)
        notice_show(
            viewer, "%s",
            next->is_replay ? "Left and right seek, p pauses. ? lists the keys."
            : next->takes_aim
                ? "Arrows steer, and a click aims and acts. Enter chats. ? lists the keys."
                : "Arrows push. Click a mover to see its forces. Enter chats. ? lists the keys.");
    viewer->needs_welcome = false;
    if (*next->about && strcmp(next->about, viewer->scenery.about) != 0)
        notice_show(viewer, "%s", next->about)->until = viewer->now + ABOUT_LASTS;
    if (next->follow == 0 && viewer->camera.sight > 0)
        viewer->camera = (Camera){.scale = 1, .fits = true};
    if (next->follow > 0 && next->follow != viewer->scenery.follow && viewer->world->mover)
        viewer->camera = (Camera){vec_scale(next->size, 0.5), viewer->camera.scale, .follows = true,
                                  .sight = next->follow};
}

static void take_geometry(Viewer *viewer, json_t *page) {
    scenery_read(&viewer->next_scenery, page);
    if (json_object_get(page, "next")) {
        viewer->asked[REQUEST_GEOMETRY] = ask(
            viewer, json_pack("{sssO}", "op", "geometry", "after", json_object_get(page, "next")));
        return;
    }
    take_advice(viewer, &viewer->next_scenery);
    if (json_object_get(page, "removed"))
        scenery_inherit(&viewer->next_scenery, &viewer->scenery, json_object_get(page, "removed"));
    scenery_free(&viewer->scenery);
    viewer->scenery = viewer->next_scenery;
    viewer->next_scenery = (Scenery){0};
}

static void take_reply(Viewer *viewer, int number, json_t *reply) {
    RequestKind what = 0;
    while (what < REQUEST_COUNT && viewer->asked[what] != number)
        what++;
    bool ok = json_is_true(json_object_get(reply, "ok"));
    if (what < REQUEST_COUNT)
        viewer->asked[what] = 0;
    if (what == REQUEST_GEOMETRY && ok)
        take_geometry(viewer, reply);
    else if (what == REQUEST_GEOMETRY)
        viewer->geometry = viewer->scenery.version = 0;
    else if (what == REQUEST_PUSHES)
        replace(&viewer->pushes, json_object_get(reply, "pushes"));
    else if (what == REQUEST_PLAYERS)
        replace(&viewer->players, json_object_get(reply, "players"));
    else if (what == REQUEST_SUBJECT && ok)
        replace(&viewer->subject, json_array_get(json_object_get(reply, "movers"), 0));
    else if (what == REQUEST_SUBJECT)
        viewer->selected =
            strcmp(json_text_at(reply, "error"), "not_found") == 0 ? 0 : viewer->selected;
    else if (!ok)
        notice_show(viewer, "%s", json_text_at(reply, "message"));
}

static void notice_jumps(Viewer *viewer, const JostleStatus *status) {
    // What was said later in a replay has not been said yet.
    if (viewer->world && viewer->scenery.is_replay && viewer->world->epoch != viewer->epoch)
        memset(viewer->notices, 0, sizeof viewer->notices);
    viewer->epoch = viewer->world ? viewer->world->epoch : 0;
    if (viewer->player && viewer->player != status->player)
        notice_show(viewer, "Your seat was lost while you were cut off, so you have a new one.");
    viewer->player = status->player;
}

static void ask_what_is_due(Viewer *viewer, const JostleStatus *status) {
    if (!viewer->asked[REQUEST_GEOMETRY] &&
        (viewer->geometry != viewer->world->geometry || viewer->joins != status->joins)) {
        bool has_base = viewer->scenery.version && viewer->joins == status->joins &&
                        viewer->geometry_epoch == viewer->world->epoch;
        viewer->geometry = viewer->world->geometry;
        viewer->geometry_epoch = viewer->world->epoch;
        viewer->joins = status->joins;
        scenery_free(&viewer->next_scenery);
        viewer->asked[REQUEST_GEOMETRY] =
            ask(viewer, json_pack("{ssso*}", "op", "geometry", "since",
                                  has_base ? json_integer(viewer->scenery.version) : NULL));
    }
    // Our own mover is fetched only for its max_force, which rules can change, or to find it when
    // it is out of view.
    uint32_t subject = viewer_subject(viewer);
    bool is_due = viewer->now >= viewer->next_ask,
         is_long_due = is_due && viewer->now >= viewer->next_slow_ask,
         is_watched = viewer->selected || !jostle_find(viewer->client, subject);
    if (subject && !viewer->asked[REQUEST_SUBJECT] && is_due &&
        (is_watched || is_long_due || !viewer_subject_details(viewer)))
        viewer->asked[REQUEST_SUBJECT] =
            ask(viewer, json_pack("{sssI}", "op", "get", "mover", (json_int_t)subject));
    Box box = viewer->camera.requested;
    if (is_due && !viewer->asked[REQUEST_PUSHES])
        viewer->asked[REQUEST_PUSHES] =
            ask(viewer, json_pack("{ssso}", "op", "pushes", "box", json_of_box(box)));
    if (viewer->world->players > CROWD)
        replace(&viewer->players, NULL);
    else if (is_long_due && !viewer->asked[REQUEST_PLAYERS])
        viewer->asked[REQUEST_PLAYERS] =
            ask(viewer, json_pack("{ssss}", "op", "players", "role", "player"));
    viewer->next_slow_ask = is_long_due ? viewer->now + SECOND : viewer->next_slow_ask;
    viewer->next_ask = is_due ? viewer->now + REQUEST_EVERY : viewer->next_ask;
}

void requests_update(Viewer *viewer) {
    int number = 0;
    notice_jumps(viewer, jostle_status(viewer->client));
    for (const char *text; (text = jostle_next_reply(viewer->client, &number));) {
        json_t *reply = json_loads(text, 0, NULL);
        take_reply(viewer, number, reply);
        json_decref(reply);
    }
    for (const char *text; (text = jostle_next_shown_event(viewer->client));) {
        json_t *event = json_loads(text, 0, NULL);
        notices_take_event(viewer, event);
        json_decref(event);
    }
    const JostleStatus *status = jostle_status(viewer->client);
    if (viewer->now - viewer->counted_at >= SECOND) {
        viewer->bytes_a_second = (double)(status->bytes_received - viewer->bytes_counted) /
                                 to_seconds(viewer->now - viewer->counted_at);
        viewer->bytes_counted = status->bytes_received;
        viewer->counted_at = viewer->now;
    }
    if (viewer->world && status->state == JOSTLE_JOINED)
        ask_what_is_due(viewer, status);
}
