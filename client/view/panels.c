// The status line, the notices and the help.
#include <inttypes.h>
#include <stdarg.h>

#include "client/view/viewer.h"

#define GOOD 0x7be08a
#define WARNING 0xffd84d

static const char *const help[][2] = {
    {"arrows, WASD", "push your mover, or the selected one"},
    {"click, Tab, m", "select a mover, the next, or your own"},
    {"Esc", "select nothing"},
    {"drag a mover", "grab it; let go to throw it"},
    {"right button, b", "blow: at the pointer, or as you last pushed"},
    {"wheel, + -", "zoom; 0 shows the whole world"},
    {"drag, h j k l", "pan; so do the arrows with Shift"},
    {"f", "follow"},
    {"t", "trails"},
    {"n", "spawn a mover where you last clicked"},
    {"Space, 1 to 9", "the game's actions, if it has any"},
    {"g", "hide or show the score and the players"},
    {"p, or Space", "pause or resume"},
    {".", "step one tick"},
    {"r", "reset the scene"},
    {"in a replay", "left and right seek; up and down set the speed"},
    {"?", "this help"},
    {"q", "quit"},
};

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

static void draw_help(Screen *screen) {
    Panel panel = {.width = 68, .height = COUNT_OF(help) + 2};
    panel.column = (int)greater((screen->columns - panel.width) / 2.0, 0);
    panel.row = (int)greater((screen->rows - 1 - panel.height) / 2.0, 0);
    panel_open(screen, panel, "Keys");
    for (int i = 0; i < (int)COUNT_OF(help); i++) {
        panel_line(screen, panel, i, PANEL_INK, "%-17s%s", "", help[i][1]);
        panel_line(screen, panel, i, WARNING, "%s", help[i][0]);
    }
}

static void draw_status(Viewer *viewer) {
    Screen *screen = &viewer->screen;
    const JostleStatus *status = jostle_status(viewer->client);
    const JostleWorld *world = viewer->world;
    int row = screen->rows - 1;
    for (int column = 0; column < screen->columns; column++)
        *screen_cell(screen, column, row) = (Cell){' ', PANEL_INK, PANEL_PAPER};
    const char *state = status->state == JOSTLE_RECONNECTING ? "reconnecting"
                        : !world                             ? "joining"
                        : world->paused                      ? "paused"
                                                             : "live";
    int column = screen_text(screen, 1, row, screen->columns, state,
                             strcmp(state, "live") == 0 ? GOOD : WARNING, PANEL_PAPER);

    char text[320];
    const char *bar = screen->ascii ? " | " : " · ";
    uint32_t players = world ? world->players : 0;
    snprintf(text, sizeof text, "%stick %" PRIu64 "%s%u player%s%s%.0f ms%s%.1f kB/s%s%s%s%s", bar,
             world ? world->tick : 0, bar, players, players == 1 ? "" : "s", bar,
             status->round_trip * 1e3, bar, viewer->bytes_a_second / 1e3, bar, status->room,
             viewer->camera.follows ? bar : "", viewer->camera.follows ? "following" : "");
    column = screen_text(screen, column, row, screen->columns, text, PANEL_INK, PANEL_PAPER);
    Buffer hint = {0};
    size_t index;
    json_t *action;
    json_array_foreach (viewer->scenery.actions, index, action)
        if (json_is_string(action))
            buffer_printf(&hint, "%s %s%s", index ? (char[]){(char)('1' + index), 0} : "Space",
                          json_string_value(action), bar);
    buffer_add_text(&hint, "? keys ");
    int start = screen->columns - screen_text_width(screen, buffer_text(&hint));
    if (start > column)
        screen_text(screen, start, row, screen->columns, hint.items, PANEL_DIM, PANEL_PAPER);
    list_free(&hint);
}

void panels_draw(Viewer *viewer) {
    Screen *screen = &viewer->screen;
    board_draw(viewer);
    timeline_draw(viewer);
    diagram_draw_figures(viewer);
    for (int i = NOTICES - 1, row = screen->rows - 2 - viewer->scenery.is_replay; i >= 0; i--)
        if (viewer->notices[i].until > viewer->now)
            panel_line(screen, (Panel){-2, row--, screen->columns + 3, 1}, -1, PANEL_INK, " %s ",
                       viewer->notices[i].text);
    if (viewer->shows_help)
        draw_help(screen);
    draw_status(viewer);
}
