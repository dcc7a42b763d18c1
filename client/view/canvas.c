#include "client/view/canvas.h"
#include "base/rotation.h"

#define SPECK_RADIUS 0.8 // pixels

// As much as both pixels of a cell can have from other bodies, so that ASCII can tell it from them.
#define SOLID_COVER 2

enum {
    BRAILLE = 0x2800,
    UPPER_HALF = 0x2580,
    LOWER_HALF = 0x2584,
    FULL_BLOCK = 0x2588,
    MAX_RING_SIDES = 720
};

void canvas_begin(Canvas *canvas, const Screen *screen, int rows, Color background) {
    canvas->width = screen->columns;
    canvas->height = 2 * rows;
    canvas->ascii = screen->ascii;
    canvas->is_plain = screen->ascii || screen->depth == COLORS_NONE;
    list_clear_to(&canvas->marks, (uint32_t)(canvas->width * rows));
    list_resize(&canvas->pixels, 2 * canvas->marks.count);
    list_each (pixel, &canvas->pixels)
        *pixel = (Pixel){background, 0};
}

void canvas_free(Canvas *canvas) {
    list_free(&canvas->pixels);
    list_free(&canvas->marks);
}

PixelBox canvas_clip(const Canvas *canvas, Box box) {
    return (PixelBox){(int)clamp(box.low.x, 0, canvas->width),
                      (int)clamp(box.low.y, 0, canvas->height),
                      (int)clamp(ceil(box.high.x), 0, canvas->width),
                      (int)clamp(ceil(box.high.y), 0, canvas->height)};
}

void canvas_tint(Canvas *canvas, int x, int y, Color color, double share) {
    Pixel *pixel = &canvas->pixels.items[y * canvas->width + x];
    pixel->color = color_mix(pixel->color, color, share);
}

void canvas_dot(Canvas *canvas, Vec at, Color color, char stroke) {
    static const uint8_t bits[4][2] = {{1, 8}, {2, 16}, {4, 32}, {64, 128}};
    if (!(at.x >= 0 && at.x < canvas->width && at.y >= 0 && at.y < canvas->height))
        return;
    int x = (int)(2 * at.x), y = (int)(2 * at.y);
    Marks *marks = &canvas->marks.items[y / 4 * canvas->width + x / 2];
    *marks = (Marks){color, marks->dots | bits[y % 4][x % 2], stroke};
}

static void dotted_disc(Canvas *canvas, Vec centre, double radius, Color color) {
    canvas_dot(canvas, centre, color, 0);
    if (radius < 0.35)
        return;
    PixelBox box = canvas_clip(canvas, box_around(centre, radius));
    for (int y = 2 * box.top; y < 2 * box.bottom; y++) {
        for (int x = 2 * box.left; x < 2 * box.right; x++) {
            Vec at = {(x + 0.5) / 2, (y + 0.5) / 2};
            if (vec_length2(vec_sub(at, centre)) <= square(radius))
                canvas_dot(canvas, at, color, 0);
        }
    }
}

// Lit from the upper left and darker at the rim, so that discs which touch stay apart.
static Color shade(Color color, Vec offset) {
    double light = 0.5 - vec_distance(offset, (Vec){-0.35, -0.35});
    return light > 0 ? color_mix(color, 0xffffff, 0.7 * light)
                     : color_mix(color, 0, 0.5 * light * light);
}

void canvas_cover(Canvas *canvas, int x, int y, Color color, double cover, bool solid) {
    Pixel *pixel = &canvas->pixels.items[y * canvas->width + x];
    pixel->cover = (float)greater(pixel->cover, solid && cover > 0.5 ? SOLID_COVER : cover);
    Marks *marks = &canvas->marks.items[y / 2 * canvas->width + x];
    if (canvas->is_plain)
        marks->color = color;
    else
        canvas_tint(canvas, x, y, color, cover);
    if (cover > 0.5)
        marks->dots = 0;
}

void canvas_disc(Canvas *canvas, Vec centre, double radius, Color color, bool solid) {
    if (radius < SPECK_RADIUS || (canvas->is_plain && !canvas->ascii && !solid)) {
        if (radius < 1.2)
            dotted_disc(canvas, centre, radius, color);
        else
            canvas_ring(canvas, centre, radius - 0.2, color, 1);
        return;
    }
    PixelBox box = canvas_clip(canvas, box_around(centre, radius + 0.5));
    for (int y = box.top; y < box.bottom; y++) {
        for (int x = box.left; x < box.right; x++) {
            Vec offset = vec_sub((Vec){x + 0.5, y + 0.5}, centre);
            double cover = lesser(radius + SOFT_EDGE - vec_length(offset), 1);
            if (cover > 0)
                canvas_cover(canvas, x, y,
                             canvas->is_plain ? color : shade(color, vec_scale(offset, 1 / radius)),
                             cover, solid);
        }
    }
}

// Narrows [low, high] to the shares of a line that lie within 0 to `size` on one axis.
static void clip_axis(double from, double to, double size, double *low, double *high) {
    if (from == to) {
        *high = from < 0 || from > size ? -1 : *high;
        return;
    }
    double enter = -from / (to - from), leave = (size - from) / (to - from);
    *low = greater(*low, lesser(enter, leave));
    *high = lesser(*high, greater(enter, leave));
}

static char stroke_for(Vec along) {
    if (fabs(along.y) < 0.5 * fabs(along.x))
        return '-';
    return fabs(along.x) < 0.3 * fabs(along.y) ? '|' : along.x * along.y > 0 ? '\\' : '/';
}

void canvas_line(Canvas *canvas, Vec from, Vec to, Color color, int spacing) {
    double low = 0, high = 1;
    clip_axis(from.x, to.x, canvas->width, &low, &high);
    clip_axis(from.y, to.y, canvas->height, &low, &high);
    if (low > high)
        return;
    Vec start = vec_lerp(from, to, low), along = vec_sub(vec_lerp(from, to, high), start);
    int steps = 1 + (int)(2 * greater(fabs(along.x), fabs(along.y)));
    for (int i = 0; i <= steps; i += spacing)
        canvas_dot(canvas, vec_add_scaled(start, along, (double)i / steps), color,
                   spacing > 1 ? '.' : stroke_for(along));
}

void canvas_arc(Canvas *canvas, Vec centre, double radius, double from, double sweep, Color color,
                int spacing) {
    int sides = (int)clamp(2 * fabs(sweep) * radius / spacing, 8, MAX_RING_SIDES);
    Vec last = vec_add_scaled(centre, vec_at_angle(-from), radius);
    for (int i = 1; i <= sides; i++) {
        Vec next = vec_add_scaled(centre, vec_at_angle(-from - sweep * i / sides), radius);
        canvas_line(canvas, last, next, color, spacing > 1 ? 2 * spacing : 1);
        last = next;
    }
}

void canvas_ring(Canvas *canvas, Vec centre, double radius, Color color, int spacing) {
    canvas_arc(canvas, centre, radius, 0, -2 * PI, color, spacing);
}

void canvas_arrow(Canvas *canvas, Vec from, Vec to, Color color) {
    Vec back = vec_scale(vec_unit(vec_sub(from, to)), 1.5);
    canvas_line(canvas, from, to, color, 1);
    for (int side = -1; side <= 1 && !canvas->ascii; side += 2)
        canvas_line(canvas, to, vec_add_scaled(vec_add(to, back), vec_left(back), 0.7 * side),
                    color, 1);
    canvas_dot(canvas, to, color,
               fabs(back.x) > fabs(back.y) ? "><"[back.x > 0] : "v^"[back.y > 0]);
}

static uint32_t ascii_for(Marks marks, Pixel upper, Pixel lower) {
    if (marks.dots)
        return (uint32_t)(marks.stroke ? marks.stroke
                                       : ".:ooOO@@"[__builtin_popcount(marks.dots) - 1]);
    if (upper.cover + lower.cover > SOLID_COVER)
        return '@';
    return upper.cover > 0.5 ? lower.cover > 0.5 ? 'O' : '\'' : lower.cover > 0.5 ? 'o' : ' ';
}

static Cell cell_for(const Canvas *canvas, Marks marks, Pixel upper, Pixel lower) {
    Color paper = color_mix(upper.color, lower.color, 0.5);
    if (canvas->ascii)
        return cell_of(ascii_for(marks, upper, lower), marks.color, paper);
    if (marks.dots)
        return cell_of(BRAILLE + marks.dots, marks.color, paper);
    if (canvas->is_plain)
        return cell_of(upper.cover > 0.5   ? lower.cover > 0.5 ? FULL_BLOCK : UPPER_HALF
                       : lower.cover > 0.5 ? LOWER_HALF
                                           : ' ',
                       0, 0);
    return cell_of(upper.color == lower.color ? ' ' : UPPER_HALF, upper.color, lower.color);
}

void canvas_finish(const Canvas *canvas, Screen *screen) {
    for (int row = 0; row < canvas->height / 2; row++) {
        const Pixel *upper = canvas->pixels.items + (size_t)(2 * row * canvas->width),
                    *lower = upper + canvas->width;
        for (int x = 0; x < canvas->width; x++)
            *screen_cell(screen, x, row) =
                cell_for(canvas, canvas->marks.items[row * canvas->width + x], upper[x], lower[x]);
    }
}
