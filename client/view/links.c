#include "client/view/links.h"
#include "client/view/camera.h"

#define LINK_COLOR 0x8f98b0
#define PIN_COLOR 0xffffff
#define MOTOR_COLOR 0xffd84d
#define OPEN_RAIL 3.0 // m: how far a rail without limits is drawn beyond its slider

typedef struct {
    Vec a, b;
    Vec axis; // a slider's
} Ends;

// Returns false if the link is hidden, or one of its movers is out of sight.
static bool find_ends(const Viewer *viewer, const LinkDef *link, Ends *ends) {
    const JostleMover *a = jostle_find(viewer->client, link->a),
                      *b = jostle_find(viewer->client, link->b);
    if (!a || (link->b && !b) || link->tag.color == HIDDEN_COLOR)
        return false;
    *ends = (Ends){mover_point(a, link->point_a),
                   b ? mover_point(b, link->point_b) : vec_add(link->anchor, link->point_b),
                   rotate(rotation_of(b ? b->angle : 0), link->axis)};
    return true;
}

static void draw_spring(Canvas *canvas, Vec from, Vec to, Color color) {
    enum { BENDS = 12 };

    Vec aside = vec_left(vec_unit(vec_sub(to, from))), last = from;
    for (int i = 1; i <= BENDS; i++) {
        Vec next = vec_add_scaled(vec_lerp(from, to, (double)i / BENDS), aside,
                                  i == BENDS ? 0
                                  : i % 2    ? 1
                                             : -1);
        canvas_line(canvas, last, next, color, 1);
        last = next;
    }
}

static void draw_rail(Viewer *viewer, const LinkDef *link, const Ends *ends, Color color) {
    double position = vec_dot(vec_sub(ends->a, ends->b), ends->axis);
    Range rail = is_set(link->limits.low)
                     ? link->limits
                     : (Range){lesser(position, 0) - OPEN_RAIL, greater(position, 0) + OPEN_RAIL};
    canvas_line(&viewer->canvas,
                camera_to_pixels(viewer, vec_add_scaled(ends->b, ends->axis, rail.low)),
                camera_to_pixels(viewer, vec_add_scaled(ends->b, ends->axis, rail.high)), color, 2);
}

void links_draw_lines(Viewer *viewer) {
    list_each (link, &viewer->scenery.links) {
        Ends ends;
        if (!find_ends(viewer, link, &ends))
            continue;
        Vec from = camera_to_pixels(viewer, ends.a), to = camera_to_pixels(viewer, ends.b);
        Color color = color_or(link->tag.color, LINK_COLOR);
        bool is_slack =
            link->type == LINK_ROPE && vec_distance(ends.a, ends.b) < 0.98 * link->length;
        if (link->type == LINK_SLIDER)
            draw_rail(viewer, link, &ends, color);
        else if (link->type == LINK_SPRING)
            draw_spring(&viewer->canvas, from, to, color);
        else if (!link_is_joint(link->type))
            canvas_line(&viewer->canvas, from, to, color, is_slack ? 3 : 1);
    }
}

void links_draw_pins(Viewer *viewer) {
    static const char strokes[] = {[LINK_HINGE] = '*', [LINK_SLIDER] = '=', [LINK_WELD] = '#'};
    list_each (link, &viewer->scenery.links) {
        Ends ends;
        if (!link_is_joint(link->type) || !find_ends(viewer, link, &ends))
            continue;
        Vec at = camera_to_pixels(viewer, ends.a);
        Color color = color_or(link->tag.color, is_set(link->motor) ? MOTOR_COLOR : PIN_COLOR);
        for (int i = 0; i < 4; i++)
            canvas_dot(&viewer->canvas,
                       (Vec){at.x + (i & 1 ? 0.25 : -0.25), at.y + (i & 2 ? 0.25 : -0.25)}, color,
                       strokes[link->type]);
    }
}
