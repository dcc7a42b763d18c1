// The world: ground, zones, walls, links, movers, and who is pushing them.
#include "client/view/draw.h"
#include "client/view/camera.h"
#include "client/view/diagram.h"
#include "client/view/labels.h"
#include "client/view/links.h"
#include "client/view/outline.h"

#define OUTSIDE 0x090b10
#define GROUND 0x131722
#define EDGE_COLOR 0x454e68
#define WALL_COLOR 0xb9c2d8
#define ZONE_COLOR 0x4d94ff
#define FIXED_COLOR 0x8f98b0
#define TRAIL_STEP 0.03 // s

enum { MAX_LABELS = 60 };

// A mover without a colour of its own shows its speed, from blue through green to red.
static Color mover_color(const JostleMover *mover) {
    static const Color ramp[] = {0x4d7dff, 0x4fd6f0, 0x7be08a, 0xffd84d, 0xf2555a};
    if (mover->color >= 0 || mover->owner || mover->fixed)
        return mover->color >= 0 ? color_visible((Color)mover->color)
               : mover->owner    ? player_color(mover->owner)
                                 : FIXED_COLOR;
    double speed = vec_length((Vec){mover->vx, mover->vy}), heat = 4 * speed / (speed + 5);
    return color_mix(ramp[(int)heat], ramp[(int)heat + 1], heat - floor(heat));
}

static void fill_shape(Viewer *viewer, const Shape *shape, Color color, double share) {
    Box bounds = shape_bounds(shape);
    PixelBox box = canvas_clip(&viewer->canvas,
                               (Box){camera_to_pixels(viewer, (Vec){bounds.low.x, bounds.high.y}),
                                     camera_to_pixels(viewer, (Vec){bounds.high.x, bounds.low.y})});
    for (int y = box.top; y < box.bottom; y++)
        for (int x = box.left; x < box.right; x++)
            if (shape_contains(shape, camera_to_metres(viewer, (Vec){x + 0.5, y + 0.5})))
                canvas_tint(&viewer->canvas, x, y, color, share);
}

static void trace_shape(Viewer *viewer, const Shape *shape, bool closed, Color color, int spacing) {
    if (shape->kind == SHAPE_CIRCLE || shape->kind == SHAPE_ARC) {
        canvas_arc(&viewer->canvas, camera_to_pixels(viewer, shape->centre),
                   shape->radius * viewer->camera.scale, shape->from,
                   shape->kind == SHAPE_ARC ? shape_sweep(shape) : 2 * PI, color, spacing);
        return;
    }
    for (uint32_t i = 0; i < shape_side_count(shape, closed); i++)
        canvas_line(&viewer->canvas, camera_to_pixels(viewer, shape_corner(shape, i)),
                    camera_to_pixels(viewer, shape_corner(shape, i + 1)), color, spacing);
}

static void draw_scenery(Viewer *viewer) {
    const Scenery *scenery = &viewer->scenery;
    Shape ground = {.kind = SHAPE_BOX, .box.high = scenery->size};
    fill_shape(viewer, &ground, GROUND, 1);
    list_each (zone, &scenery->zones) {
        if (zone->tag.color == HIDDEN_COLOR)
            continue;
        fill_shape(viewer, &zone->shape, color_or(zone->tag.color, ZONE_COLOR), 0.25);
        if (viewer->canvas.is_plain)
            trace_shape(viewer, &zone->shape, true, color_or(zone->tag.color, ZONE_COLOR), 3);
    }
    trace_shape(viewer, &ground, true, EDGE_COLOR, scenery->open_edges ? 4 : 1);
    list_each (wall, &scenery->walls)
        if (wall->tag.color != HIDDEN_COLOR)
            trace_shape(viewer, &wall->shape, false, color_or(wall->tag.color, WALL_COLOR),
                        is_set(wall->one_way.x) ? 2 : 1);
}

// In a crowd, only the subject has a trail.
static void extend_trails(Viewer *viewer) {
    if (fabs(viewer->world->time - viewer->trail_time) < TRAIL_STEP)
        return;
    viewer->trail_time = viewer->world->time;
    Trails extended = {0};
    const JostleMover *mover;
    for (size_t i = 0; (mover = jostle_mover(viewer->client, i)); i++) {
        if (viewer->world->count > MAX_TRAILS && mover->id != viewer_subject(viewer))
            continue;
        const Trail *old = list_find_id(&viewer->trails, mover->id);
        Trail trail = old && old->teleports == mover->teleports
                          ? *old
                          : (Trail){.id = mover->id, .teleports = mover->teleports};
        trail.points[trail.count++ % TRAIL_POINTS] = mover_at(mover);
        list_push(&extended, trail);
    }
    list_free(&viewer->trails);
    viewer->trails = extended;
}

static void draw_trails(Viewer *viewer) {
    extend_trails(viewer);
    list_each (trail, &viewer->trails) {
        const JostleMover *mover = jostle_find(viewer->client, trail->id);
        for (uint32_t age = trail->count < TRAIL_POINTS ? trail->count : TRAIL_POINTS;
             mover && age > 0; age--)
            canvas_dot(&viewer->canvas,
                       camera_to_pixels(viewer, trail->points[(trail->count - age) % TRAIL_POINTS]),
                       color_mix(mover_color(mover), GROUND, 0.2 + 0.7 * age / TRAIL_POINTS), '.');
    }
}

static void draw_mover(Viewer *viewer, const JostleMover *mover, double least_radius) {
    Vec at = camera_to_pixels(viewer, mover_at(mover));
    double radius = mover->radius * viewer->camera.scale;
    Color color = mover_color(mover);
    if (mover->sensor && radius > 2 && !least_radius) {
        outline_trace(viewer, mover, 0, color, 2);
    } else if (mover->shape && radius > 1) {
        outline_fill(viewer, mover, color);
    } else {
        canvas_disc(&viewer->canvas, at, greater(radius, least_radius), color, mover->owner);
    }
    // A round thing shows its turning by a spoke.
    bool is_round =
        mover->shape ? outline_is_circle(mover) : mover->angle != 0 || mover->omega != 0;
    if (is_round && radius > 2)
        canvas_line(&viewer->canvas, at,
                    camera_to_pixels(viewer, mover_point(mover, (Vec){0.9 * mover->radius, 0})),
                    viewer->canvas.is_plain || mover->sensor ? color : color_mix(color, 0, 0.7), 1);
}

static void draw_movers(Viewer *viewer) {
    const JostleMover *mover;
    for (size_t i = 0; (mover = jostle_mover(viewer->client, i)); i++)
        if (mover->id != viewer->world->mover)
            draw_mover(viewer, mover, 0);
    // Our own goes on top, and is never too small to find.
    if ((mover = jostle_find(viewer->client, viewer->world->mover)))
        draw_mover(viewer, mover, 1.3);
    if ((mover = jostle_find(viewer->client, viewer->selected)))
        outline_trace(viewer, mover, 1.8, 0xffffff, 2);
}

// A push is an arrow against the mover's back, a pull a line to its point, and a wind streaks.
typedef struct {
    Vec tail, tip;
    Color color;
    const JostleMover *mover; // NULL for a wind
} PushMark;

static bool mark_push(const Viewer *viewer, size_t index, PushMark *mark) {
    json_t *push = json_array_get(viewer->pushes, index), *to = json_object_get(push, "to");
    Vec force = vec_unit(json_to_vec(json_object_get(push, "force"))),
        heading = {force.x, -force.y};
    mark->mover =
        jostle_find(viewer->client, (uint32_t)json_integer_value(json_object_get(push, "mover")));
    mark->color = player_color((uint32_t)json_integer_value(json_object_get(push, "player")));
    if (!mark->mover) {
        mark->tail = (Vec){viewer->canvas.width / 2.0, 6.0 + 4.0 * (double)(index % 4)};
        mark->tip = vec_add_scaled(mark->tail, heading, 5);
        return !json_object_get(push, "mover");
    }
    json_t *point = json_object_get(push, "point");
    Vec at = camera_to_pixels(viewer, mover_point(mark->mover, json_to_vec(point)));
    // Several who push the same way stand side by side.
    json_t *before = index ? json_array_get(viewer->pushes, index - 1) : NULL;
    double radius = point || mark->mover->shape ? 0 : mark->mover->radius * viewer->camera.scale,
           aside = json_number_at(before, "mover") == mark->mover->id ? (index % 2 ? 3 : -3) : 0;
    mark->tip =
        to ? camera_to_pixels(viewer, json_to_vec(to))
           : vec_add_scaled(vec_add_scaled(at, heading, -radius - 1), vec_left(heading), aside);
    mark->tail = to ? at : vec_add_scaled(mark->tip, heading, -4.5);
    return true;
}

void draw_world(Viewer *viewer) {
    canvas_begin(&viewer->canvas, &viewer->screen, viewer->screen.rows - 1, OUTSIDE);
    if (viewer->world && viewer->scenery.size.x > 0) {
        draw_scenery(viewer);
        if (viewer->shows_trails)
            draw_trails(viewer);
        else
            viewer->trails.count = 0;
        links_draw_lines(viewer);
        draw_movers(viewer);
        links_draw_pins(viewer);
        PushMark mark;
        for (size_t i = 0; i < json_array_size(viewer->pushes); i++)
            if (mark_push(viewer, i, &mark))
                canvas_arrow(&viewer->canvas, mark.tail, mark.tip, mark.color);
        diagram_draw_arrows(viewer);
    }
    canvas_finish(&viewer->canvas, &viewer->screen);
}

static void label_mover(Viewer *viewer, const JostleMover *mover, const char *text) {
    Vec at = camera_to_pixels(viewer, mover_at(mover));
    double radius = outline_height(mover) * viewer->camera.scale;
    double room = -outline_gap(mover, mover_at(mover)) * viewer->camera.scale;
    bool fits_inside = screen_text_width(&viewer->screen, text) <= 2 * room - 2 &&
                       mover->id != viewer->selected && !mover->sensor;
    if (fits_inside)
        draw_label(viewer, at, 0.5, text, viewer->canvas.is_plain ? mover_color(mover) : OUTSIDE);
    else if (mover->id != viewer->selected)
        draw_label(viewer, (Vec){at.x, at.y - greater(radius, 1) - 1.5}, 0.5, text,
                   color_mix(mover_color(mover), 0xffffff, 0.4));
}

// Where a scene labels some of its movers, the others' names are only handles for its rules.
static bool scene_has_labels(const Viewer *viewer) {
    const JostleMover *mover;
    for (size_t i = 0; (mover = jostle_mover(viewer->client, i)); i++)
        if (*mover->label && !mover->owner)
            return true;
    return false;
}

void draw_labels(Viewer *viewer) {
    viewer->labels.count = 0;
    if (!viewer->world)
        return;
    int labels = 0;
    list_each (zone, &viewer->scenery.zones) {
        Box bounds = shape_bounds(&zone->shape);
        Vec at = viewer->scenery.zone_labels.items[zone - viewer->scenery.zones.items];
        if (*zone->tag.name && zone->tag.color != HIDDEN_COLOR &&
            viewer->labels.count < MAX_LABELS && box_contains(camera_shown(viewer), at) &&
            (bounds.high.x - bounds.low.x) * viewer->camera.scale >=
                screen_text_width(&viewer->screen, zone->tag.name))
            draw_label(viewer, camera_to_pixels(viewer, at), 0.5, zone->tag.name,
                       color_or(zone->tag.color, ZONE_COLOR));
    }
    const JostleMover *mover;
    bool has_labels = scene_has_labels(viewer);
    for (size_t i = 0; labels < MAX_LABELS && (mover = jostle_mover(viewer->client, i)); i++) {
        const char *text = *mover->label || has_labels ? mover->label : mover->name;
        if (*text && mover->id != viewer->world->mover &&
            box_contains(camera_shown(viewer), mover_at(mover))) {
            label_mover(viewer, mover, text);
            labels++;
        }
    }
    if ((mover = jostle_find(viewer->client, viewer->world->mover)))
        label_mover(viewer, mover, "you");
    // A player who pushes their own mover needs no label here, since the mover has one.
    PushMark mark;
    for (size_t i = 0; i < json_array_size(viewer->pushes) && labels < MAX_LABELS; i++) {
        json_t *push = json_array_get(viewer->pushes, i);
        if (!mark_push(viewer, i, &mark) || (mark.mover && mark.mover->owner &&
                                             mark.mover->owner == json_number_at(push, "player")))
            continue;
        // The diagram has labels there, and its panel says who pushes.
        if (mark.mover && mark.mover->id == viewer->selected &&
            json_number_at(push, "player") == viewer->player)
            continue;
        char text[128];
        bool is_pull = json_object_get(push, "to");
        Vec outward =
            vec_unit(is_pull ? vec_sub(mark.tip, mark.tail) : vec_sub(mark.tail, mark.tip));
        snprintf(text, sizeof text, mark.mover ? "%s" : "%s blows", json_text_at(push, "by"));
        draw_label(viewer, vec_add_scaled(is_pull ? mark.tip : mark.tail, outward, 1.5),
                   0.5 - 0.5 * outward.x, text, mark.color);
        labels++;
    }
}
