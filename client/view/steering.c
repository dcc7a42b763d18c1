#include "client/view/steering.h"
#include "client/view/camera.h"
#include "client/view/notices.h"
#include "client/view/requests.h"

// For a mover without a max_force: enough to lift it against gravity.
#define PUSH_ACCEL 25.0 // m/s²

static void warn_if_futile(Viewer *viewer, const JostleMover *mover) {
    if (viewer->world && viewer->world->seat < 0)
        notice_show(viewer, "a spectator pushes nothing");
    else if (!viewer_may_push(viewer, mover))
        notice_show(viewer, "that one is not yours to push; Esc goes back to your own");
    else if (mover->fixed)
        notice_show(viewer, "that one is fixed at present");
}

// A push on your own vehicle or walker is a stick, each of whose axes goes to the full.
static bool is_steered(const Viewer *viewer, uint32_t mover) {
    return viewer->world && mover == viewer->world->mover && mover == viewer_subject(viewer) &&
           json_object_get(viewer_subject_details(viewer), "control");
}

static void apply_push(Viewer *viewer) {
    Controls *controls = &viewer->controls;
    Vec heading = {0, 0};
    for (HeldKey key = 0; key < HELD_WIND; key++)
        heading = vec_add_scaled(heading, held_direction(key), controls->until[key] > viewer->now);
    heading = is_steered(viewer, viewer_subject(viewer)) ? heading : vec_unit(heading);
    json_t *details = viewer_subject_details(viewer);
    uint32_t target = details && !vec_is_zero(heading) ? viewer_subject(viewer) : 0;
    if (controls->pushed && controls->pushed != target)
        jostle_push(viewer->client, controls->pushed, 0, 0);
    const JostleMover *mover = jostle_find(viewer->client, target);
    if (mover && controls->pushed != target)
        warn_if_futile(viewer, mover);
    controls->pushed = target;
    if (!target)
        return;
    double size = json_object_get(details, "max_force")
                      ? json_number_at(details, "max_force")
                      : PUSH_ACCEL * json_number_at(details, "mass");
    controls->heading = vec_unit(heading);
    jostle_push(viewer->client, target, size * heading.x, size * heading.y);
}

// A body that can turn is held by the very point that was clicked. Of a disc that has not turned
// yet, only the reply to `get` tells.
static bool grabbed_turns(const Viewer *viewer) {
    const JostleMover *mover = jostle_find(viewer->client, viewer->controls.grabbed);
    return mover && (mover->shape || mover->angle != 0 ||
                     (mover->id == viewer_subject(viewer) &&
                      json_is_true(json_object_get(viewer_subject_details(viewer), "spin"))));
}

// A daemon of the first release has no buttons.
static void say_actions(Viewer *viewer, uint32_t pressed) {
    for (size_t i = 0; i < json_array_size(viewer->scenery.actions); i++)
        if (pressed >> i & 1)
            requests_send(viewer, json_pack("{sssO}", "op", "say", "data",
                                            json_array_get(viewer->scenery.actions, i)));
}

static void apply_buttons(Viewer *viewer, Vec pointer) {
    Controls *controls = &viewer->controls;
    Vec aim = box_nearest((Box){.high = viewer->scenery.size}, pointer);
    const double *point =
        viewer_aims(viewer) && controls->has_pointer ? (double[]){aim.x, aim.y} : NULL;
    uint32_t down = controls->pressed | controls->fires;
    if (jostle_input(viewer->client, down | controls->taps, point) == JOSTLE_EREFUSED)
        say_actions(viewer, (down | controls->taps) & ~controls->sent);
    controls->sent = down;
    jostle_input(viewer->client, down, point);
    controls->taps = 0;
}

void steering_apply(Viewer *viewer) {
    const Controls *controls = &viewer->controls;
    apply_push(viewer);
    Vec pointer = camera_to_metres(viewer, controls->pointer), wind = {0, 0};
    apply_buttons(viewer, pointer);
    if (controls->drags && !is_steered(viewer, controls->grabbed)) {
        Vec grip = grabbed_turns(viewer) ? controls->grip : (Vec){0, 0};
        jostle_pull_at(viewer->client, controls->grabbed, pointer.x, pointer.y, grip.x, grip.y);
    }
    if (controls->blows)
        wind = vec_unit(vec_sub(pointer, viewer->camera.centre));
    else if (controls->until[HELD_WIND] > viewer->now)
        wind = vec_is_zero(controls->heading) ? held_direction(HELD_RIGHT) : controls->heading;
    jostle_blow(viewer->client, wind.x * viewer->scenery.max_blow,
                wind.y * viewer->scenery.max_blow);
}
