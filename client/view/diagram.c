// The selected mover's free-body diagram: an arrow for each force where it acts, and the figures.
#include "client/view/diagram.h"
#include "client/view/box.h"
#include "client/view/camera.h"
#include "client/view/labels.h"

#define NEGLIGIBLE 0.0005 // m/s², or m/s; a force counts by what it does to this mover

enum { PANEL_WIDTH = 36, PUSHERS_LISTED = 4, MAX_ARROWS = 32 };

static const Color colors[CAUSE_COUNT] = {
    [CAUSE_GRAVITY] = 0xb48cff,    [CAUSE_WIND] = 0x4fd6f0,    [CAUSE_FLOOR] = 0xff9640,
    [CAUSE_DRAG] = 0x6aa8ff,       [CAUSE_DAMPING] = 0x2fd4bd, [CAUSE_PUSH] = 0x7be08a,
    [CAUSE_CONTACT] = 0xff6b6b,    [CAUSE_LINK] = 0xffd84d,    [CAUSE_CAP] = 0xff8fc0,
    [CAUSE_ATTRACTION] = 0x8fd3ff, [CAUSE_NET] = 0xffffff,
};

// One force where it acts.
typedef struct {
    int cause;
    Vec force;
    Vec arm; // from the centre
} Action;

typedef struct {
    json_t *details;
    const JostleMover *mover; // NULL if it is out of sight
    Vec forces[CAUSE_COUNT];
    double torques[CAUSE_COUNT];
    Action actions[MAX_ARROWS + CAUSE_COUNT];
    int action_count;
    double largest;
} Diagram;

static void add_action(Diagram *diagram, int cause, Vec force, Vec arm) {
    diagram->actions[diagram->action_count++] = (Action){cause, force, arm};
    diagram->largest = greater(diagram->largest, vec_length(force));
}

// On a body that can turn, pushes, contacts and links are each at their own place.
static void add_actions(Diagram *diagram, int cause) {
    json_t *details = diagram->details, *item;
    bool turns = json_is_true(json_object_get(details, "spin"));
    json_t *list = !turns                   ? NULL
                   : cause == CAUSE_PUSH    ? json_object_get(details, "pushes")
                   : cause == CAUSE_CONTACT ? json_object_get(details, "contacts")
                   : cause == CAUSE_LINK    ? json_object_get(details, "links")
                                            : NULL;
    Vec force = diagram->forces[cause], centre = json_to_vec(json_object_get(details, "at"));
    if (!json_array_size(list) ||
        (size_t)diagram->action_count + json_array_size(list) > MAX_ARROWS) {
        add_action(diagram, cause, force, (Vec){0, 0});
        return;
    }
    size_t index;
    json_array_foreach (list, index, item)
        add_action(diagram, cause, json_to_vec(json_object_get(item, "force")),
                   cause != CAUSE_PUSH ? vec_sub(json_to_vec(json_object_get(item, "at")), centre)
                                       : rotate(rotation_of(json_number_at(details, "angle")),
                                                json_to_vec(json_object_get(item, "point"))));
}

static bool read_diagram(const Viewer *viewer, Diagram *diagram) {
    json_t *details = viewer_subject_details(viewer);
    *diagram =
        (Diagram){.details = details, .mover = jostle_find(viewer->client, viewer->selected)};
    double least = NEGLIGIBLE * lesser(json_number_at(details, "mass"), 10);
    for (int cause = 0; cause < CAUSE_COUNT; cause++) {
        Vec force =
            json_to_vec(json_object_get(json_object_get(details, "forces"), cause_names[cause]));
        double torque = json_number_at(json_object_get(details, "torques"), cause_names[cause]);
        diagram->forces[cause] = vec_length(force) < least ? (Vec){0, 0} : force;
        diagram->torques[cause] =
            fabs(torque) < least * json_number_at(details, "radius") ? 0 : torque;
        add_actions(diagram, cause);
    }
    return viewer->selected && json_object_get(details, "forces");
}

typedef struct {
    Vec tail, tip;
    Vec outward;
    Vec label;
} Arrow;

// Arrows are to scale with one another, and one through a disc's centre starts at its rim. One that
// would leave the screen comes at the mover from the other side. Returns false for one too short to
// see.
static bool place_arrow(const Viewer *viewer, const Diagram *diagram, const Action *action,
                        Arrow *arrow) {
    Vec force = action->force, heading = vec_unit((Vec){force.x, -force.y});
    if (!diagram->mover || vec_length(force) <= 0.02 * diagram->largest)
        return false;
    const Canvas *canvas = &viewer->canvas;
    Vec centre = camera_to_pixels(viewer, vec_add(mover_at(diagram->mover), action->arm));
    double inner = diagram->mover->shape || !vec_is_zero(action->arm)
                       ? 0
                       : lesser(diagram->mover->radius * viewer->camera.scale, 12) + 0.5;
    double outer =
        inner + 2 + lesser(canvas->height / 5.0, 16) * vec_length(force) / diagram->largest;
    bool fits = box_contains((Box){.high = {canvas->width, canvas->height}},
                             vec_add_scaled(centre, heading, outer + 2));
    // It may then lie along another, as the net force often does, so it stands a little aside.
    double aside = action->cause == CAUSE_NET ? 2.5 : fits ? 0 : -2.5;
    centre = vec_add_scaled(centre, vec_left(heading), aside);
    arrow->tail = vec_add_scaled(centre, heading, fits ? inner : -outer);
    arrow->tip = vec_add_scaled(centre, heading, fits ? outer : -inner);
    arrow->outward = fits ? heading : vec_scale(vec_left(heading), copysign(1, aside));
    arrow->label = vec_add_scaled(fits ? arrow->tip : vec_lerp(arrow->tail, arrow->tip, 0.3),
                                  arrow->outward, 1.8);
    return true;
}

// Each goes round the centre, outside the one before, and as far as it is large.
static void draw_torques(Viewer *viewer, const Diagram *diagram) {
    double most = diagram->largest * diagram->mover->radius / 4,
           radius = clamp(diagram->mover->radius * viewer->camera.scale + 2, 4, 8);
    int causes = 0;
    for (int cause = 0; cause < CAUSE_COUNT; cause++) {
        most = greater(most, fabs(diagram->torques[cause]));
        causes += cause != CAUSE_NET && diagram->torques[cause] != 0;
    }
    Vec centre = camera_to_pixels(viewer, mover_at(diagram->mover));
    for (int cause = 0; cause < CAUSE_COUNT; cause++) {
        // The net of one torque is that torque.
        if (fabs(diagram->torques[cause]) <= 0.1 * most || (cause == CAUSE_NET && causes < 2))
            continue;
        double sweep = 4 * diagram->torques[cause] / most;
        canvas_arc(&viewer->canvas, centre, radius, 0, sweep, colors[cause], 1);
        canvas_arrow(&viewer->canvas, vec_add_scaled(centre, vec_at_angle(-0.9 * sweep), radius),
                     vec_add_scaled(centre, vec_at_angle(-sweep), radius), colors[cause]);
        radius += 2;
    }
}

void diagram_draw_arrows(Viewer *viewer) {
    Diagram diagram;
    if (!read_diagram(viewer, &diagram))
        return;
    Arrow arrow;
    for (const Action *action = diagram.actions; action < diagram.actions + diagram.action_count;
         action++)
        if (place_arrow(viewer, &diagram, action, &arrow))
            canvas_arrow(&viewer->canvas, arrow.tail, arrow.tip, colors[action->cause]);
    if (diagram.mover)
        draw_torques(viewer, &diagram);
}

// Three significant digits.
static int decimals_for(double size) {
    return size > 0 ? (int)clamp(2 - floor(log10(size)), 0, 6) : 2;
}

static void vector_line(Viewer *viewer, Panel panel, int line, const char *name, Vec v,
                        const char *unit, Color color) {
    static const char *const arrows[] = {"→", "↗", "↑", "↖", "←", "↙", "↓", "↘"};
    double size = vec_length(v), degrees = round(atan2(v.y, v.x) * 180 / PI) + 0.0;
    degrees = degrees == -180 ? 180 : degrees;
    char direction[24] = "";
    if (size > 0 && viewer->screen.ascii)
        snprintf(direction, sizeof direction, "@%.0f", degrees);
    else if (size > 0)
        snprintf(direction, sizeof direction, "%s %4.0f°", arrows[(int)round(degrees / 45 + 8) % 8],
                 degrees);
    panel_line(&viewer->screen, panel, line, color, "%-10s %8.*f %s %s", name, decimals_for(size),
               size, unit, direction);
}

static void draw_panel(Viewer *viewer, const Diagram *diagram) {
    Screen *screen = &viewer->screen;
    json_t *details = diagram->details, *pushes = json_object_get(details, "pushes");
    int pushers = (int)lesser((double)json_array_size(pushes), PUSHERS_LISTED), line = 0;
    // It keeps to the side that the mover is not on.
    bool is_right = !diagram->mover ||
                    camera_to_pixels(viewer, mover_at(diagram->mover)).x < screen->columns * 0.55;
    Panel panel = {is_right ? screen->columns - PANEL_WIDTH : 0, 0, PANEL_WIDTH, 6 + pushers};
    for (int cause = 0; cause < CAUSE_COUNT; cause++)
        panel.height += (cause != CAUSE_NET && !vec_is_zero(diagram->forces[cause])) +
                        (diagram->torques[cause] != 0);
    char title[128];
    const char *name = json_text_at(details, json_object_get(details, "label")  ? "label"
                                             : json_object_get(details, "name") ? "name"
                                                                                : "kind");
    snprintf(title, sizeof title, "%s #%u", *name ? name : "mover", viewer->selected);
    panel_open(screen, panel, title);

    double mass = json_number_at(details, "mass");
    for (int cause = 0; cause < CAUSE_COUNT; cause++)
        if (cause == CAUSE_NET || !vec_is_zero(diagram->forces[cause]))
            vector_line(viewer, panel, line++, cause_names[cause], diagram->forces[cause], "N   ",
                        colors[cause]);
    for (int cause = 0; cause < CAUSE_COUNT; cause++) {
        double torque = diagram->torques[cause];
        if (torque != 0)
            panel_line(screen, panel, line++, colors[cause], "%-10s %8.*f %s  %s",
                       cause_names[cause], decimals_for(fabs(torque)), fabs(torque),
                       screen->ascii ? "N.m" : "N·m",
                       screen->ascii ? (torque > 0 ? "ccw" : "cw") : (torque > 0 ? "↺" : "↻"));
    }
    panel_line(screen, panel, line++, PANEL_INK, "%-10s %8.4g kg", "mass", mass);
    vector_line(viewer, panel, line++, "accel",
                vec_scale(diagram->forces[CAUSE_NET], 1 / greater(mass, MIN_MASS)),
                screen->ascii ? "m/s2" : "m/s²", PANEL_INK);
    Vec velocity = json_to_vec(json_object_get(details, "velocity"));
    vector_line(viewer, panel, line++, "speed",
                vec_length(velocity) < NEGLIGIBLE ? (Vec){0, 0} : velocity, "m/s ", PANEL_INK);
    for (size_t i = 0; i < (size_t)pushers; i++) {
        json_t *push = json_array_get(pushes, i);
        double size = vec_length(json_to_vec(json_object_get(push, "force")));
        panel_line(screen, panel, line++,
                   player_color((uint32_t)json_integer_value(json_object_get(push, "player"))),
                   "%.*f N by %s", decimals_for(size), size, json_text_at(push, "by"));
    }
}

void diagram_draw_figures(Viewer *viewer) {
    Diagram diagram;
    if (!read_diagram(viewer, &diagram))
        return;
    Arrow arrow;
    for (const Action *action = diagram.actions; action < diagram.actions + diagram.action_count;
         action++) {
        if (!place_arrow(viewer, &diagram, action, &arrow))
            continue;
        char text[48];
        double size = vec_length(action->force);
        int cause = action->cause;
        snprintf(text, sizeof text, "%s %.*f N", cause_names[cause], decimals_for(size), size);
        draw_label(viewer, arrow.label, 0.5 - 0.5 * arrow.outward.x, text, colors[cause]);
    }
    draw_panel(viewer, &diagram);
}
