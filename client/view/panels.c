// The status line and the help.
#include <inttypes.h>

#include "client/view/board.h"
#include "client/view/box.h"
#include "client/view/diagram.h"
#include "client/view/notices.h"
#include "client/view/panels.h"
#include "client/view/prompt.h"
#include "client/view/timeline.h"

#define GOOD 0x7be08a

typedef enum { ALWAYS, IN_PLAY, IN_REPLAY } When;

static const struct {
    When when;
    const char *keys, *meaning;
} help[] = {
    {IN_PLAY, "arrows, WASD", "push your mover, or the selected one"},
    {IN_REPLAY, "left, right, r", "seek; go back to the start"},
    {IN_REPLAY, "up, down", "faster, slower"},
    {ALWAYS, "click, Tab, m", "select a mover, the next, or your own"},
    {ALWAYS, "Esc", "select nothing"},
    {IN_PLAY, "drag a mover", "grab it; let go to throw it"},
    {IN_PLAY, "right button, b", "blow: at the pointer, or as you last pushed"},
    {ALWAYS, "wheel, + -", "zoom; 0 shows the whole world"},
    {ALWAYS, "drag, h j k l", "pan; so do the arrows with Shift"},
    {ALWAYS, "f, t", "follow; trails"},
    {ALWAYS, "Enter", "chat, or change your name with /name"},
    {IN_PLAY, "n", "spawn a mover where you last clicked"},
    {IN_PLAY, "Space, 1 to 9", "the game's actions; in one with aim, a click too"},
    {ALWAYS, "g", "hide or show the score and the players"},
    {ALWAYS, "p, or Space", "pause or resume"},
    {ALWAYS, ".", "step one tick"},
    {IN_PLAY, "r, then y", "reset the scene"},
    {ALWAYS, "?, q", "this help; quit"},
};

// The help starts with the scene's `about`, since elsewhere that is shown only briefly.
static void draw_help(Viewer *viewer) {
    Screen *screen = &viewer->screen;
    When unwanted = viewer->scenery.is_replay ? IN_PLAY : IN_REPLAY;
    Panel panel = {.width = 68, .height = 2};
    for (size_t i = 0; i < COUNT_OF(help); i++)
        panel.height += help[i].when != unwanted;
    for (const char *rest = viewer->scenery.about; *rest; panel.height++)
        rest += screen_line_length(screen, rest, panel.width - 4);
    panel.column = (int)greater((screen->columns - panel.width) / 2.0, 0);
    panel.row = (int)greater((screen->rows - 1 - panel.height) / 2.0, 0);
    panel_open(screen, panel, "Keys");
    int line = 0;
    for (const char *rest = viewer->scenery.about; *rest;) {
        size_t length = screen_line_length(screen, rest, panel.width - 4);
        panel_line(screen, panel, line++, GOOD, "%.*s", (int)length, rest);
        rest += length;
    }
    for (size_t i = 0; i < COUNT_OF(help); i++) {
        if (help[i].when == unwanted)
            continue;
        panel_line(screen, panel, line, PANEL_INK, "%-17s%s", "", help[i].meaning);
        panel_line(screen, panel, line++, PANEL_WARNING, "%s", help[i].keys);
    }
}

static void draw_status(Viewer *viewer) {
    Screen *screen = &viewer->screen;
    const JostleStatus *status = jostle_status(viewer->client);
    const JostleWorld *world = viewer->world;
    int row = screen->rows - 1;
    for (int column = 0; column < screen->columns; column++)
        *screen_cell(screen, column, row) = cell_of(' ', PANEL_INK, PANEL_PAPER);
    if (prompt_draw(viewer))
        return;
    const char *state = status->state == JOSTLE_RECONNECTING ? "reconnecting"
                        : !world                             ? "joining"
                        : world->paused                      ? "paused"
                                                             : "live";
    int column = screen_text(screen, 1, row, screen->columns, state,
                             strcmp(state, "live") == 0 ? GOOD : PANEL_WARNING, PANEL_PAPER);

    char text[320];
    const char *bar = screen->ascii ? " | " : " · ";
    uint32_t players = world ? world->players : 0;
    snprintf(text, sizeof text, "%stick %" PRIu64 "%s%u player%s%s%.0f ms%s%.1f kB/s%s%s%s%s%s",
             bar, world ? world->tick : 0, bar, players, players == 1 ? "" : "s", bar,
             status->round_trip * 1e3, bar, viewer->bytes_a_second / 1e3, bar,
             *status->code ? "code " : "", *status->code ? status->code : status->room,
             viewer->camera.follows ? bar : "", viewer->camera.follows ? "following" : "");
    column = screen_text(screen, column, row, screen->columns, text, PANEL_INK, PANEL_PAPER);
    Buffer hint = {0};
    size_t index;
    json_t *action;
    json_array_foreach (viewer->scenery.actions, index, action) {
        if (!json_is_string(action) || index >= MAX_ACTIONS)
            continue;
        if (world && world->cooldowns[index] > 0)
            buffer_printf(&hint, "%3.1f s", world->cooldowns[index]);
        else
            buffer_add_text(&hint, index ? (char[]){(char)('1' + index), 0} : "Space");
        buffer_printf(&hint, " %s%s", json_string_value(action), bar);
    }
    buffer_add_text(&hint, "? keys ");
    int start = screen->columns - screen_text_width(screen, buffer_text(&hint));
    if (start > column)
        screen_text(screen, start, row, screen->columns, hint.items, PANEL_DIM, PANEL_PAPER);
    list_free(&hint);
}

void panels_draw(Viewer *viewer) {
    board_draw(viewer);
    timeline_draw(viewer);
    diagram_draw_figures(viewer);
    notices_draw(viewer);
    if (viewer->shows_help)
        draw_help(viewer);
    draw_status(viewer);
}
