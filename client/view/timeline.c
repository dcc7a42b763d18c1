// A replay's timeline, just above the status line.
#include "client/view/timeline.h"
#include "client/view/box.h"
#include "client/view/requests.h"

#define PLAYED 0x4fd6f0
#define SKIP 0.05 // of the whole

enum { FIGURES_WIDTH = 26 };

static int bar_width(const Viewer *viewer) {
    return (int)greater(viewer->screen.columns - FIGURES_WIDTH - 1, 2);
}

static double share_played(const Viewer *viewer) {
    const Scenery *scenery = &viewer->scenery;
    return ((double)viewer->world->tick - scenery->first_tick) /
           greater(scenery->last_tick - scenery->first_tick, 1);
}

static bool is_shown(const Viewer *viewer) {
    return viewer->world && viewer->scenery.is_replay;
}

void timeline_draw(Viewer *viewer) {
    static const char *const marks[2][3] = {{"━", "●", "─"}, {"=", "O", "-"}};
    Screen *screen = &viewer->screen;
    if (!is_shown(viewer))
        return;
    int row = screen->rows - 2, width = bar_width(viewer),
        head = 1 + (int)round(clamp(share_played(viewer), 0, 1) * (width - 1));
    for (int x = 0; x < screen->columns; x++)
        screen_text(screen, x, row, screen->columns,
                    x < 1 || x > width ? " " : marks[screen->ascii][(x >= head) + (x > head)],
                    x <= head ? PLAYED : PANEL_DIM, PANEL_PAPER);
    char text[96];
    snprintf(text, sizeof text, "%.0f/%.0f %gx", (double)viewer->world->tick,
             viewer->scenery.last_tick, viewer->world->speed);
    screen_text(screen, width + 2, row, screen->columns, text, PANEL_INK, PANEL_PAPER);
}

static void seek(Viewer *viewer, double share) {
    const Scenery *scenery = &viewer->scenery;
    double tick =
        scenery->first_tick + clamp(share, 0, 1) * (scenery->last_tick - scenery->first_tick);
    requests_send(viewer, json_pack("{sssf}", "op", "seek", "tick", round(tick)));
}

bool timeline_take_key(Viewer *viewer, uint32_t code) {
    if (!is_shown(viewer))
        return false;
    if (code == KEY_LEFT || code == KEY_RIGHT)
        seek(viewer, share_played(viewer) + (code == KEY_LEFT ? -SKIP : SKIP));
    else if (code == 'r')
        seek(viewer, 0);
    else if (code == KEY_UP || code == KEY_DOWN)
        requests_send(
            viewer, json_pack("{sssf}", "op", "speed", "speed",
                              clamp(viewer->world->speed * (code == KEY_UP ? 2 : 0.5), 0.25, 16)));
    else // the keys that push, blow or spawn can do nothing here
        return code && code < 0x80 && strchr("wasdbn", (int)code);
    return true;
}

bool timeline_take_mouse(Viewer *viewer, InputEvent input) {
    bool *scrubs = &viewer->controls.scrubs;
    bool scrubbed = *scrubs;
    if (input.kind != INPUT_DRAG)
        *scrubs = is_shown(viewer) && input.kind == INPUT_PRESS && input.code == BUTTON_LEFT &&
                  input.row == viewer->screen.rows - 2;
    // It stands still for as long as the timeline is held.
    if (*scrubs && !scrubbed)
        viewer->controls.plays_after_scrub = !viewer->world->paused;
    if (*scrubs != scrubbed && viewer->controls.plays_after_scrub &&
        (*scrubs || share_played(viewer) < 1))
        requests_send(viewer, json_pack("{ss}", "op", *scrubs ? "pause" : "resume"));
    if (*scrubs)
        seek(viewer, (input.column - 1.0) / (bar_width(viewer) - 1));
    return *scrubs;
}
