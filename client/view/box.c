#include <stdarg.h>

#include "client/view/box.h"

void panel_open(Screen *screen, Panel panel, const char *title) {
    static const char *const frames[2][3][3] = {
        {{"╭", "─", "╮"}, {"│", " ", "│"}, {"╰", "─", "╯"}},
        {{"+", "-", "+"}, {"|", " ", "|"}, {"+", "-", "+"}}};
    for (int y = 0; y < panel.height; y++)
        for (int x = 0; x < panel.width; x++)
            screen_text(screen, panel.column + x, panel.row + y, screen->columns,
                        frames[screen->ascii][(y > 0) + (y == panel.height - 1)]
                              [(x > 0) + (x == panel.width - 1)],
                        PANEL_DIM, PANEL_PAPER);
    panel_line(screen, panel, -1, PANEL_INK, " %s ", title);
}

void panel_line(Screen *screen, Panel panel, int line, Color ink, const char *format, ...) {
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    screen_text(screen, panel.column + 2, panel.row + 1 + line, panel.column + panel.width - 1,
                text, ink, PANEL_PAPER);
}
