// jostle view: its options, and the loop of sixty frames a second.
#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "client/view/camera.h"
#include "client/view/controls.h"
#include "client/view/draw.h"
#include "client/view/notices.h"
#include "client/view/panels.h"
#include "client/view/prompt.h"
#include "client/view/requests.h"
#include "client/view/steering.h"
#include "client/view/terminal.h"

#define FRAME (SECOND / 60)
#define WELCOME_LASTS (15 * SECOND)

// How long to wait after an Esc byte, to see whether it starts a sequence.
#define ESCAPE_WAIT (40 * MILLISECOND)

// Without a terminal, frames are printed as text.
#define PRINT_EVERY SECOND
#define DEFAULT_PRINT_SECONDS 3.0

typedef struct {
    char bytes[4096];
    size_t count;
    Micros last_read;
    bool is_pasting;
} Keyboard;

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value ? value : "";
}

static bool terminal_lacks_unicode(void) {
    const char *locale = *variable("LC_ALL")     ? variable("LC_ALL")
                         : *variable("LC_CTYPE") ? variable("LC_CTYPE")
                                                 : variable("LANG");
    return (*locale && !strcasestr(locale, "utf")) || strcmp(variable("TERM"), "linux") == 0 ||
           strncmp(variable("TERM"), "vt", 2) == 0;
}

static bool choose_depth(const char *choice, ColorDepth *depth) {
    static const char *const names[] = {"none", "256", "true"};
    bool is_true = strcmp(variable("COLORTERM"), "truecolor") == 0 ||
                   strcmp(variable("COLORTERM"), "24bit") == 0;
    *depth = *variable("NO_COLOR") || strncmp(variable("TERM"), "vt", 2) == 0 ? COLORS_NONE
             : is_true                                                        ? COLORS_TRUE
                                                                              : COLORS_256;
    for (ColorDepth named = 0; choice && named < COUNT_OF(names); named++) {
        if (strcmp(choice, names[named]) == 0) {
            *depth = named;
            return true;
        }
    }
    return !choice;
}

static void resize(Viewer *viewer) {
    int columns, rows;
    terminal_size(&columns, &rows);
    screen_resize(&viewer->screen, columns, rows);
}

static void refresh(Viewer *viewer) {
    jostle_poll(viewer->client, 0);
    viewer->now = cli_now();
    viewer->world = jostle_world(viewer->client);
    requests_update(viewer);
    camera_update(viewer);
    viewer->quits |= cli_interrupted || jostle_status(viewer->client)->state == JOSTLE_ENDED;
}

static void draw(Viewer *viewer) {
    draw_world(viewer);
    draw_labels(viewer);
    panels_draw(viewer);
}

static void suspend(Viewer *viewer) {
    controls_let_go(viewer);
    steering_apply(viewer);
    jostle_poll(viewer->client, 0);
    prompt_close(viewer);
    terminal_suspend();
}

static void take_gesture(Viewer *viewer, Keyboard *keyboard, InputEvent input) {
    bool is_key = input.kind == INPUT_KEY_DOWN;
    if (input.kind == INPUT_PASTE_BEGINS || input.kind == INPUT_PASTE_ENDS)
        keyboard->is_pasting = input.kind == INPUT_PASTE_BEGINS;
    else if (keyboard->is_pasting)
        prompt_paste(viewer, input.character); // pasted text is never a command
    else if (is_key && input.control && input.code == 'c')
        viewer->quits = true;
    else if (is_key && input.control && input.code == 'z')
        suspend(viewer);
    else if (is_key && input.control && input.code == 'l')
        resize(viewer);
    else if (!is_key || !prompt_take_key(viewer, input))
        controls_take(viewer, input);
}

static void read_keyboard(Viewer *viewer, Keyboard *keyboard) {
    if (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 0) == 1) {
        ssize_t length = read(STDIN_FILENO, keyboard->bytes + keyboard->count,
                              sizeof keyboard->bytes - keyboard->count);
        viewer->quits |= length == 0 || (length < 0 && errno != EINTR);
        keyboard->count += length > 0 ? (size_t)length : 0;
        keyboard->last_read = viewer->now;
    }
    InputEvent input;
    size_t at = 0;
    for (size_t used;
         (used = gesture_parse(keyboard->bytes + at, keyboard->count - at,
                               viewer->now - keyboard->last_read > ESCAPE_WAIT, &input));
         at += used)
        take_gesture(viewer, keyboard, input);
    // The end of a paste may have been lost, and then no key would work again.
    keyboard->is_pasting &= viewer->now - keyboard->last_read < SECOND;
    keyboard->count -= at;
    memmove(keyboard->bytes, keyboard->bytes + at, keyboard->count);
}

// Keys are answered, and snapshots timed, as they come. Drawing waits for the frame.
static void run_interactive(Viewer *viewer, Micros end) {
    Keyboard keyboard = {0};
    Buffer out = {0};
    terminal_enter();
    for (Micros next_frame = cli_now(); !viewer->quits && viewer->now < end;) {
        struct pollfd sources[] = {{STDIN_FILENO, POLLIN, 0},
                                   {jostle_descriptor(viewer->client), POLLIN, 0}};
        poll(sources, COUNT_OF(sources),
             (int)((later(next_frame - cli_now(), 0) + MILLISECOND - 1) / MILLISECOND));
        if (terminal_wants_suspend())
            suspend(viewer);
        terminal_reenter_if_continued();
        if (cli_interrupted)
            break;
        if (terminal_needs_redraw())
            resize(viewer);
        refresh(viewer);
        read_keyboard(viewer, &keyboard);
        steering_apply(viewer);
        if (viewer->now >= next_frame) {
            next_frame = later(next_frame + FRAME, viewer->now);
            refresh(viewer);
            draw(viewer);
            out.count = 0;
            screen_write_changes(&viewer->screen, &out);
            viewer->quits |= !terminal_write(&out);
        } else {
            jostle_poll(viewer->client, 0);
        }
    }
    terminal_leave();
    list_free(&out);
}

static void run_printing(Cli *cli, Viewer *viewer, Micros end) {
    Buffer out = {0};
    viewer->screen.depth = COLORS_NONE;
    for (Micros next = sooner(viewer->now + PRINT_EVERY / 2, end); !viewer->quits && next <= end;) {
        jostle_poll(viewer->client, 20);
        refresh(viewer);
        if (viewer->now < next)
            continue;
        next += PRINT_EVERY;
        draw(viewer);
        out.count = 0;
        screen_write_lines(&viewer->screen, &out);
        fputs(buffer_text(&out), stdout);
        viewer->quits |= !cli_flush(cli);
    }
    list_free(&out);
}

static json_t *join_fields(const Cli *cli, double rate) {
    const char *name = argument(&cli->arguments, "name");
    json_t *fields =
        json_pack("{ss}", "role", argument(&cli->arguments, "spectate") ? "spectator" : "player");
    json_set_text(fields, "name", name ? name : variable("USER"));
    if (rate > 0)
        json_set_number(fields, "rate", rate);
    return fields;
}

static int run(Cli *cli) {
    bool interactive = terminal_is_interactive() && strcmp(variable("TERM"), "dumb") != 0 &&
                       !argument(&cli->arguments, "frames");
    double seconds = interactive ? 1e9 : DEFAULT_PRINT_SECONDS, rate = 0;
    Viewer viewer = {.camera = {.scale = 1, .fits = true},
                     .screen.ascii =
                         argument(&cli->arguments, "ascii") || terminal_lacks_unicode()};
    Error error;
    if (!argument_seconds(&cli->arguments, "seconds", 1e9, &seconds, &error) ||
        !argument_number(&cli->arguments, "rate", 0.001, MAX_RATE, &rate, &error))
        return cli_complain(EXIT_USAGE, "%s", error.message);
    if (!choose_depth(argument(&cli->arguments, "colors"), &viewer.screen.depth))
        return cli_complain(EXIT_USAGE, "--colors: expected one of true, 256 and none");
    cli_catch_interrupts();
    int result = cli_join(cli, join_fields(cli, rate), &viewer.client);
    if (result != EXIT_SUCCESS) {
        jostle_close(viewer.client);
        return result;
    }
    viewer.now = viewer.counted_at = cli_now();
    resize(&viewer);
    Micros end = viewer.now + from_seconds(seconds);
    if (interactive) {
        const char *note = argument(&cli->arguments, "note");
        if (note)
            notice_show(&viewer, "%s", note)->until = viewer.now + WELCOME_LASTS;
        const char *code = jostle_status(viewer.client)->code;
        if (*code)
            notice_show(&viewer, "This match is private. Friends join with: jostle --code %s", code)
                ->until = viewer.now + WELCOME_LASTS;
        viewer.needs_welcome = true;
        run_interactive(&viewer, end);
    } else {
        run_printing(cli, &viewer, end);
    }

    const JostleStatus *status = jostle_status(viewer.client);
    if (status->state == JOSTLE_ENDED)
        result = cli_complain(EXIT_REFUSED, "%s", status->message);
    jostle_close(viewer.client);
    requests_free(&viewer);
    canvas_free(&viewer.canvas);
    screen_free(&viewer.screen);
    list_free(&viewer.trails);
    list_free(&viewer.labels);
    return result;
}

static const Option options[] = {
    {"name", "NAME", "your name (default: $USER)"},
    MATCH_OPTIONS,
    {"private", NULL, "with --scene: make a private match, and show its code"},
    {"spectate", NULL, "watch without taking a seat"},
    {"rate", "HZ", "snapshots a second (default: the scene's)"},
    {"ascii", NULL, "draw with ASCII alone"},
    {"colors", "true|256|none", "(default: by $COLORTERM and $NO_COLOR)"},
    {"frames", NULL, "print a text frame each second, as it does into a pipe"},
    {"seconds", "TIME", "end after this long (default with frames: 3)"},
    {"note", "TEXT", "show this for the first few seconds"},
    {0},
};

const Subcommand view_tool = {"view", "Join a room and play in the terminal",
                              "--name ada --lag 100ms --jitter 20ms", options, .run = run};
