#include "client/view/outline.h"
#include "client/view/camera.h"

// A part that is thinner than this is traced too, or it would fall between the pixels.
#define THIN 1.5 // pixels

// Indices wrap.
static Vec corner(const JostleMover *mover, const JostlePart *part, size_t index) {
    const double *point = part->points + 2 * (index % part->count);
    return vec_scale((Vec){point[0], point[1]}, mover->shape_scale);
}

// Negative inside, where a ray crosses the sides an odd number of times. `point` is in the mover's
// own frame.
static double part_gap(const JostleMover *mover, const JostlePart *part, Vec point) {
    double least = INFINITY, side = 1;
    for (size_t i = 0; i < part->count; i++) {
        Vec from = corner(mover, part, i), to = corner(mover, part, i + 1),
            along = vec_sub(to, from), offset = vec_sub(point, from);
        if ((from.y > point.y) != (to.y > point.y) && offset.x < offset.y * along.x / along.y)
            side = -side;
        double share =
            vec_is_zero(along) ? 0 : clamp(vec_dot(offset, along) / vec_length2(along), 0, 1);
        least = lesser(least, vec_length2(vec_add_scaled(offset, along, -share)));
    }
    return side * sqrt(least) - part->radius * mover->shape_scale;
}

double outline_gap(const JostleMover *mover, Vec point) {
    double gap = vec_distance(point, mover_at(mover)) - mover->radius;
    if (!jostle_part(mover, 0) || gap > mover->radius)
        return gap;
    Pose pose = mover_pose_of(mover);
    const JostlePart *part;
    gap = INFINITY;
    for (size_t i = 0; (part = jostle_part(mover, i)); i++)
        gap = lesser(gap, part_gap(mover, part, pose_to_own(&pose, point)));
    return gap;
}

bool outline_is_circle(const JostleMover *mover) {
    const JostlePart *part = jostle_part(mover, 0);
    return part && part->count == 1 && !jostle_part(mover, 1);
}

static Box part_bounds(const JostleMover *mover, const JostlePart *part, double margin) {
    double radius = part->radius * mover->shape_scale + margin;
    Box bounds = box_around(mover_point(mover, corner(mover, part, 0)), radius);
    for (size_t i = 1; i < part->count; i++)
        bounds = box_union(bounds, box_around(mover_point(mover, corner(mover, part, i)), radius));
    return bounds;
}

double outline_height(const JostleMover *mover) {
    double height = mover->shape ? 0 : mover->radius;
    const JostlePart *part;
    for (size_t i = 0; (part = jostle_part(mover, i)); i++)
        height = greater(height, part_bounds(mover, part, 0).high.y - mover->y);
    return height;
}

static void trace_part(Viewer *viewer, const JostleMover *mover, const JostlePart *part,
                       double margin, Color color, int spacing) {
    double radius =
        part->radius > 0 ? part->radius * mover->shape_scale * viewer->camera.scale + margin : 0;
    for (size_t i = 0; i < part->count; i++) {
        Vec from = camera_to_pixels(viewer, mover_point(mover, corner(mover, part, i))),
            to = camera_to_pixels(viewer, mover_point(mover, corner(mover, part, i + 1))),
            aside = vec_scale(vec_left(vec_unit(vec_sub(to, from))), radius);
        if (part->count > 1)
            canvas_line(&viewer->canvas, vec_add(from, aside), vec_add(to, aside), color, spacing);
        if (radius > 0)
            canvas_arc(&viewer->canvas, from, radius, atan2(-aside.y, aside.x),
                       part->count > 1 ? -PI : 2 * PI, color, spacing);
    }
}

void outline_trace(Viewer *viewer, const JostleMover *mover, double margin, Color color,
                   int spacing) {
    if (!mover->shape)
        canvas_ring(&viewer->canvas, camera_to_pixels(viewer, mover_at(mover)),
                    mover->radius * viewer->camera.scale + margin, color, spacing);
    const JostlePart *part;
    for (size_t i = 0; (part = jostle_part(mover, i)); i++)
        trace_part(viewer, mover, part, margin, color, spacing);
}

// Darker at the rim, so that bodies which touch stay apart. Returns its greatest depth in pixels.
static double fill_part(Viewer *viewer, const JostleMover *mover, const JostlePart *part,
                        Color color) {
    Canvas *canvas = &viewer->canvas;
    Pose pose = mover_pose_of(mover);
    Box bounds = part_bounds(mover, part, 0.5 / viewer->camera.scale);
    PixelBox box =
        canvas_clip(canvas, (Box){camera_to_pixels(viewer, (Vec){bounds.low.x, bounds.high.y}),
                                  camera_to_pixels(viewer, (Vec){bounds.high.x, bounds.low.y})});
    double deepest = 0;
    for (int y = box.top; y < box.bottom; y++) {
        for (int x = box.left; x < box.right; x++) {
            Vec point = camera_to_metres(viewer, (Vec){x + 0.5, y + 0.5});
            double depth = -part_gap(mover, part, pose_to_own(&pose, point)) * viewer->camera.scale;
            deepest = greater(deepest, depth);
            if (depth <= -SOFT_EDGE)
                continue;
            // Where parts overlap there is no rim.
            if (depth < 1)
                depth = -outline_gap(mover, point) * viewer->camera.scale;
            canvas_cover(canvas, x, y,
                         depth < 1 && !canvas->is_plain ? color_mix(color, 0, 0.25) : color,
                         clamp(depth + SOFT_EDGE, 0, 1), mover->owner);
        }
    }
    return deepest;
}

void outline_fill(Viewer *viewer, const JostleMover *mover, Color color) {
    const Canvas *canvas = &viewer->canvas;
    bool is_hollow = canvas->is_plain && !mover->owner;
    const JostlePart *part;
    for (size_t i = 0; (part = jostle_part(mover, i)); i++)
        if (is_hollow || fill_part(viewer, mover, part, color) < THIN / 2)
            trace_part(viewer, mover, part, 0, color, 1);
}
