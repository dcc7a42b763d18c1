// Which part of the world is shown, and asking the daemon for just that.
#include "client/view/camera.h"
#include "client/view/notices.h"

#define MAX_SCALE 2000.0
#define FOLLOW_SHARE 0.2 // of the way, each frame

static Vec middle(const Viewer *viewer) {
    return (Vec){viewer->screen.columns / 2.0, viewer->screen.rows - 1};
}

static double fitting_scale(const Viewer *viewer) {
    Vec room = vec_scale(middle(viewer), 2), size = viewer->scenery.size;
    return lesser(greater(room.x - 1, 1) / greater(size.x, 0.01),
                  greater(room.y - 1, 1) / greater(size.y, 0.01));
}

Vec camera_to_pixels(const Viewer *viewer, Vec metres) {
    Vec offset = vec_scale(vec_sub(metres, viewer->camera.centre), viewer->camera.scale);
    return vec_add(middle(viewer), (Vec){offset.x, -offset.y});
}

Vec camera_to_metres(const Viewer *viewer, Vec pixels) {
    Vec offset = vec_sub(pixels, middle(viewer));
    return vec_add_scaled(viewer->camera.centre, (Vec){offset.x, -offset.y},
                          1 / viewer->camera.scale);
}

Box camera_shown(const Viewer *viewer) {
    Vec half = vec_scale(middle(viewer), 1 / viewer->camera.scale);
    return (Box){vec_sub(viewer->camera.centre, half), vec_add(viewer->camera.centre, half)};
}

void camera_pan(Viewer *viewer, Vec pixels) {
    Camera *camera = &viewer->camera;
    camera->centre = box_nearest((Box){.high = viewer->scenery.size},
                                 camera_to_metres(viewer, vec_add(middle(viewer), pixels)));
    if (camera->follows)
        notice_show(viewer, "The view no longer follows; f brings it back.");
    camera->fits = camera->follows = false;
}

void camera_zoom(Viewer *viewer, double factor, Vec pivot) {
    Camera *camera = &viewer->camera;
    Vec before = camera_to_metres(viewer, pivot);
    camera->sight = 0;
    camera->scale = clamp(camera->scale * factor, fitting_scale(viewer),
                          greater(MAX_SCALE, fitting_scale(viewer)));
    camera->fits = camera->scale == fitting_scale(viewer) && !camera->follows;
    if (!camera->follows)
        camera->centre = vec_add(camera->centre, vec_sub(before, camera_to_metres(viewer, pivot)));
}

static Box within_world(const Viewer *viewer, Box box, double growth) {
    Box world = {.high = viewer->scenery.size};
    Vec margin = vec_scale(vec_sub(box.high, box.low), growth);
    return (Box){box_nearest(world, vec_sub(box.low, margin)),
                 box_nearest(world, vec_add(box.high, margin))};
}

// A link is drawn only if both its ends are in the snapshots, so the view reaches as far beyond the
// screen as a link is long. It reaches further once a spring is found to be stretched past that.
static Box widen_for_links(Viewer *viewer, Box shown) {
    Camera *camera = &viewer->camera;
    const Scenery *scenery = &viewer->scenery;
    double reach = greater(camera->reach, scenery->longest_link);
    list_each (link, &scenery->links) {
        const JostleMover *a = jostle_find(viewer->client, link->a),
                          *b = jostle_find(viewer->client, link->b), *held = a ? a : b;
        bool lacks_end = !a || (link->b && !b);
        if (link->type == LINK_SPRING && lacks_end && (held || !link->b) &&
            box_contains(shown, held ? mover_at(held) : link->anchor))
            camera->reach = lesser(reach * 1.02 + 0.1, MAX_WORLD_SIZE);
    }
    reach = scenery->links.count ? reach : 0;
    return (Box){vec_sub(shown.low, (Vec){reach, reach}), vec_add(shown.high, (Vec){reach, reach})};
}

// With a margin, so that a pan shows no gap and a small one asks for nothing.
static void request_view(Viewer *viewer) {
    Box *requested = &viewer->camera.requested,
        shown = widen_for_links(viewer, camera_shown(viewer));
    Box needed = within_world(viewer, shown, 0.1), wanted = within_world(viewer, shown, 0.3),
        most = within_world(viewer, shown, 0.6);
    if (box_contains(*requested, needed.low) && box_contains(*requested, needed.high) &&
        box_contains(most, requested->low) && box_contains(most, requested->high))
        return;
    *requested = wanted;
    jostle_view(viewer->client, wanted.low.x, wanted.low.y, wanted.high.x, wanted.high.y);
}

void camera_update(Viewer *viewer) {
    Camera *camera = &viewer->camera;
    const JostleMover *followed =
        camera->follows ? jostle_find(viewer->client, viewer_subject(viewer)) : NULL;
    json_t *details = viewer_subject_details(viewer);
    if (camera->fits) {
        camera->scale = fitting_scale(viewer);
        camera->centre = vec_scale(viewer->scenery.size, 0.5);
    } else if (followed) {
        camera->centre = vec_lerp(camera->centre, mover_at(followed), FOLLOW_SHARE);
        double scale =
            lesser(middle(viewer).x, middle(viewer).y) / (camera->sight + 3 * followed->radius);
        if (camera->sight > 0)
            camera->scale += (scale - camera->scale) * FOLLOW_SHARE;
    } else if (camera->follows && details) {
        camera->centre = json_to_vec(json_object_get(details, "at")); // it is outside the snapshots
    }
    if (viewer->scenery.size.x > 0)
        request_view(viewer);
}
