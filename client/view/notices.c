// What has just happened, in a few lines above the status line.
#include <stdarg.h>

#include "base/text.h"
#include "client/view/box.h"
#include "client/view/notices.h"

#define NOTICE_LASTS (5 * SECOND)
#define CHAT_LASTS (12 * SECOND)
#define MISTAKE_INK 0xff8a8a

enum { MAX_LINES = 8 }; // of one notice

Notice *notice_show(Viewer *viewer, const char *format, ...) {
    memmove(viewer->notices, viewer->notices + 1, (NOTICES - 1) * sizeof(Notice));
    Notice *notice = &viewer->notices[NOTICES - 1];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(notice->text, sizeof notice->text, format, arguments);
    va_end(arguments);
    notice->until = viewer->now + NOTICE_LASTS;
    return notice;
}

static void describe_member(const json_t *value, Buffer *out) {
    bool has_parts = json_object_size(value) > 1 || json_array_size(value) > 1;
    buffer_add_text(out, has_parts ? "(" : "");
    value_describe(value, out);
    buffer_add_text(out, has_parts ? ")" : "");
}

void value_describe(const json_t *value, Buffer *out) {
    const char *key;
    size_t index = 0;
    json_t *member;
    json_object_foreach ((json_t *)value, key, member) {
        buffer_printf(out, "%s%s: ", index++ ? ", " : "", key);
        describe_member(member, out);
    }
    json_array_foreach (value, index, member) {
        buffer_add_text(out, index ? ", " : "");
        describe_member(member, out);
    }
    if (json_is_string(value))
        buffer_add_text(out, json_string_value(value));
    else if (json_is_boolean(value))
        buffer_add_text(out, json_is_true(value) ? "yes" : "no");
    else if (json_is_number(value))
        json_write(out, value);
}

static void take_message(Viewer *viewer, const char *name, json_t *data) {
    for (size_t i = 0; *name && i < json_array_size(viewer->scenery.actions); i++)
        if (json_equal(data, json_array_get(viewer->scenery.actions, i)))
            return;
    Buffer text = {0};
    value_describe(data, &text);
    notice_show(viewer, "%s%s%s", name, *name ? ": " : "", buffer_text(&text));
    list_free(&text);
}

static void take_movement(Viewer *viewer, const char *kind, json_t *event) {
    static const char *const words[][2] = {
        {"join", "joined"}, {"leave", "left"}, {"away", "is away"}, {"back", "is back"}};
    if (json_number_at(event, "player") == jostle_status(viewer->client)->player ||
        !json_object_get(event, "seat") || !viewer->world || viewer->world->players > CROWD)
        return;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcmp(kind, words[i][0]) == 0)
            notice_show(viewer, "%s %s", json_text_at(event, "name"), words[i][1]);
}

void notices_take_event(Viewer *viewer, json_t *event) {
    const char *kind = json_text_at(event, "event"), *name = json_text_at(event, "name");
    if (strcmp(kind, "error") == 0) {
        text_copy(viewer->mistake, sizeof viewer->mistake, json_text_at(event, "message"));
    } else if (strcmp(kind, "mended") == 0) {
        viewer->mistake[0] = '\0';
        notice_show(viewer, "The files load again.");
    } else if (strcmp(kind, "chat") == 0) {
        notice_show(viewer, "%s: %s", name, json_text_at(event, "text"))->until =
            viewer->now + CHAT_LASTS;
    } else if (strcmp(kind, "rename") == 0) {
        notice_show(viewer, "%s is now %s", json_text_at(event, "was"), name);
    } else if (strcmp(kind, "message") == 0) {
        take_message(viewer, name, json_object_get(event, "data"));
    } else {
        take_movement(viewer, kind, event);
    }
}

// Wraps the text so that its last line is on `row`. Returns the row above its first.
static int draw_wrapped(Screen *screen, int row, const char *text, Color ink) {
    const char *starts[MAX_LINES + 1] = {text};
    int count = 0;
    for (; count < MAX_LINES && *starts[count]; count++)
        starts[count + 1] =
            starts[count] + screen_line_length(screen, starts[count], screen->columns - 2);
    for (int i = 0; i < count; i++) {
        char line[sizeof((Notice){0}).text + 2];
        snprintf(line, sizeof line, " %.*s ", (int)(starts[i + 1] - starts[i]), starts[i]);
        screen_text(screen, 0, row - count + 1 + i, screen->columns, line, ink, PANEL_PAPER);
    }
    return row - count;
}

void notices_draw(Viewer *viewer) {
    int row = draw_wrapped(&viewer->screen, viewer->screen.rows - 2 - viewer->scenery.is_replay,
                           viewer->mistake, MISTAKE_INK);
    for (int i = NOTICES - 1; i >= 0; i--)
        if (viewer->notices[i].until > viewer->now)
            row = draw_wrapped(&viewer->screen, row, viewer->notices[i].text, PANEL_INK);
}
