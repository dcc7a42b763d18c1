#include "client/view/labels.h"

Color player_color(uint32_t player) {
    static const Color colors[] = {0xe860e0, 0x5ed17a, 0xff6b6b, 0x6aa8ff,
                                   0xffb347, 0xa97bff, 0x2fd4bd, 0xff8fc0};
    return colors[player % COUNT_OF(colors)];
}

static bool is_taken(const Viewer *viewer, Span span) {
    list_each (label, &viewer->labels)
        if (label->row == span.row && label->left <= span.right && span.left <= label->right)
            return true;
    return span.row < 0;
}

void draw_label(Viewer *viewer, Vec pixels, double alignment, const char *text, Color color) {
    Screen *screen = &viewer->screen;
    if (!box_contains((Box){{0, -2}, {screen->columns, 2 * screen->rows - 2.01}}, pixels))
        return;
    int width = screen_text_width(screen, text);
    int column =
        (int)greater(lesser(round(pixels.x - alignment * width), screen->columns - width), 0);
    // It moves by a row or two rather than cover another.
    static const int shifts[] = {0, -1, 1, -2, 2};
    for (size_t i = 0; i < COUNT_OF(shifts); i++) {
        Span span = {(int)greater(pixels.y / 2, 0) + shifts[i], column, column + width};
        if (!is_taken(viewer, span)) {
            list_push(&viewer->labels, span);
            screen_text(screen, column, span.row, screen->columns, text, color, SEE_THROUGH);
            return;
        }
    }
}
