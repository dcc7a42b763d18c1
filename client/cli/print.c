// Replies, for people.
#include <wchar.h>

#include "base/text.h"
#include "client/cli/ops.h"

enum { MAX_COLUMNS = 12 };

static void describe(Buffer *out, json_t *value) {
    const char *key, *separator = "";
    size_t index;
    json_t *member;
    if (json_is_string(value)) {
        char text[2 * ERROR_MESSAGE_BYTES];
        buffer_add_text(out, text_make_printable(text, sizeof text, json_string_value(value)));
    } else if (json_is_real(value)) {
        double number = json_real_value(value);
        buffer_printf(out, fabs(number) >= 1e5 ? "%.0f" : "%.6g", round(number * 1e4) / 1e4 + 0.0);
    } else if (json_is_array(value) && json_array_size(value)) {
        json_array_foreach (value, index, member) {
            buffer_add_text(out, !index                                            ? ""
                                 : json_is_array(member) || json_is_object(member) ? "; "
                                                                                   : ", ");
            describe(out, member);
        }
    } else if (json_object_size(value)) {
        json_object_foreach (value, key, member) {
            char text[128];
            buffer_printf(out, "%s%s ", separator, text_make_printable(text, sizeof text, key));
            describe(out, member);
            separator = ", ";
        }
    } else if (json_is_object(value) || json_is_array(value) || json_is_null(value)) {
        buffer_add_text(out, "none");
    } else if (value) {
        json_write(out, value);
    }
}

static size_t width_of(const char *text) {
    size_t width = 0;
    while (*text)
        width += (size_t)abs(wcwidth((wchar_t)utf8_take(&text)));
    return width;
}

static size_t cell(Buffer *text, json_t *row, const char *key) {
    text->count = 0;
    describe(text, json_object_get(row, key));
    return width_of(buffer_text(text));
}

// Columns that no row has are left out. `keys` ends with NULL.
static void print_table(json_t *rows, const char *const *keys) {
    size_t widths[MAX_COLUMNS] = {0}, index;
    json_t *row;
    Buffer text = {0}, line = {0};
    json_array_foreach (rows, index, row)
        for (int i = 0; keys[i]; i++)
            if (cell(&text, row, keys[i]))
                widths[i] = (size_t)greater(greater((double)widths[i], (double)strlen(keys[i])),
                                            lesser((double)width_of(text.items), 40));
    for (index = 0; json_array_size(rows) && index <= json_array_size(rows); index++) {
        line.count = 0;
        for (int i = 0; keys[i]; i++) {
            size_t width =
                index ? cell(&text, json_array_get(rows, index - 1), keys[i]) : strlen(keys[i]);
            if (widths[i])
                buffer_printf(&line, "%s%*s", index ? text.items : keys[i],
                              2 + (int)(width < widths[i] ? widths[i] - width : 0), "");
        }
        while (line.count && line.items[line.count - 1] == ' ')
            line.count--;
        puts(buffer_text(&line));
    }
    list_free(&text);
    list_free(&line);
}

#define PRINT_TABLE(rows, ...) print_table(rows, (const char *const[]){__VA_ARGS__, NULL})

static void print_members(json_t *object) {
    const char *key;
    json_t *value;
    Buffer text = {0};
    json_object_foreach (object, key, value) {
        char name[128];
        cell(&text, object, key);
        if (strcmp(key, "ok") != 0 &&
            (!json_is_object(json_array_get(value, 0)) || strcmp(key, "shape") == 0) &&
            strcmp(key, "forces") != 0 && strcmp(key, "torques") != 0)
            printf("%-18s %s\n", text_make_printable(name, sizeof name, key), text.items);
    }
    list_free(&text);
}

// Returns the rows, after a blank line if there are any.
static json_t *begin_table(json_t *rows) {
    if (json_array_size(rows))
        putchar('\n');
    return rows;
}

static void print_forces(json_t *mover) {
    json_t *rows = json_array(), *value;
    const char *key;
    json_object_foreach (json_object_get(mover, "forces"), key, value) {
        Vec force = json_to_vec(value);
        json_t *torque = json_object_get(json_object_get(mover, "torques"), key);
        bool turns = fabs(json_number_value(torque)) >= 1e-4;
        if (vec_length(force) >= 1e-4 || turns || strcmp(key, "net") == 0)
            json_array_append_new(rows, json_pack("{ss sO sf sf sO*}", "force", key, "x, y", value,
                                                  "newtons", vec_length(force), "degrees",
                                                  round(atan2(force.y, force.x) * 1800 / PI) / 10,
                                                  "torque", turns ? torque : NULL));
    }
    PRINT_TABLE(begin_table(rows), "force", "x, y", "newtons", "degrees", "torque");
    json_decref(rows);
    PRINT_TABLE(begin_table(json_object_get(mover, "pushes")), "by", "force", "to", "point",
                "torque");
    PRINT_TABLE(begin_table(json_object_get(mover, "contacts")), "other", "wall", "edge", "at",
                "normal", "force");
    PRINT_TABLE(begin_table(json_object_get(mover, "links")), "link", "at", "force", "torque");
}

static void print_movers(json_t *reply) {
    json_t *movers = json_object_get(reply, "movers"), *first = json_array_get(movers, 0);
    printf("tick %.0f, %.2f s%s, %.0f movers\n\n", json_number_at(reply, "tick"),
           json_number_at(reply, "time"),
           json_is_true(json_object_get(reply, "paused")) ? ", paused" : "",
           json_number_at(reply, "count"));
    if (json_object_get(first, "forces")) {
        print_members(first);
        print_forces(first);
    } else {
        PRINT_TABLE(movers, "id", "name", "label", "kind", "at", "velocity", "mass", "radius",
                    "owner");
    }
}

static void print_geometry(json_t *reply) {
    static const char *const lists[] = {"walls", "zones", "links"};
    print_members(reply);
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        json_t *rows = json_object_get(reply, lists[i]), *row;
        size_t index;
        Buffer text = {0};
        json_array_foreach (rows, index, row) {
            text.count = 0;
            describe(&text, row);
            printf("%-18s %s\n", index ? "" : lists[i], buffer_text(&text));
        }
        list_free(&text);
    }
}

static void print_pushes(json_t *reply) {
    PRINT_TABLE(json_object_get(reply, "pushes"), "by", "player", "mover", "force", "to", "point",
                "torque");
    if (json_object_get(reply, "partial"))
        puts("and more; give a box to see those in one area");
}

// Those who tie share a rank.
static void print_board(json_t *reply) {
    json_t *rows = json_object_get(reply, "rows"), *you = json_object_get(reply, "you"), *row;
    size_t index, rank = 1;
    json_array_foreach (rows, index, row) {
        if (json_number_at(row, "score") != json_number_at(json_array_get(rows, rank - 1), "score"))
            rank = index + 1;
        json_set_whole(row, "rank", rank);
    }
    PRINT_TABLE(rows, "rank", "name", "score", "user");
    if (you)
        printf("\nyou are at rank %.0f, with %.15g\n", json_number_at(you, "rank"),
               json_number_at(you, "score"));
}

static bool has_rows(json_t *reply, const char *key) {
    if (!json_array_size(json_object_get(reply, key)))
        printf("no %s\n", key);
    return json_array_size(json_object_get(reply, key));
}

void print_state(json_t *state) {
    const char *key;
    json_t *value;
    json_object_foreach (state, key, value) {
        printf("%-18s ", text_make_printable((Name){0}, sizeof(Name), key));
        cli_print_json(value);
    }
}

static void print_step(json_t *reply) {
    json_t *rows = json_array(), *sample, *item;
    size_t index, position;
    json_array_foreach (json_object_get(reply, "samples"), index, sample) {
        json_array_foreach (json_object_get(sample, "movers"), position, item) {
            json_object_set(item, "tick", json_object_get(sample, "tick"));
            json_array_append(rows, item);
        }
    }
    PRINT_TABLE(rows, "tick", "id", "at", "velocity", "angle", "omega");
    json_decref(rows);
    json_array_foreach (json_object_get(reply, "events"), index, item)
        cli_print_json(item);
}

void print_reply(Op op, json_t *reply) {
    if (op == OP_STEP)
        print_step(reply);
    if (op == OP_GET && json_object_get(reply, "link"))
        print_members(json_object_get(reply, "link"));
    else if (op == OP_GET)
        print_movers(reply);
    else if (op == OP_GEOMETRY)
        print_geometry(reply);
    else if (op == OP_PLAYERS && has_rows(reply, "players"))
        PRINT_TABLE(json_object_get(reply, "players"), "player", "name", "role", "seat", "team",
                    "mover", "connected", "user");
    else if (op == OP_PUSHES && has_rows(reply, "pushes"))
        print_pushes(reply);
    else if (op == OP_ROOMS && has_rows(reply, "rooms"))
        PRINT_TABLE(json_object_get(reply, "rooms"), "name", "scene", "node", "players", "movers",
                    "rate", "tick", "paused", "locked", "code", "params");
    else if (op == OP_NODES && has_rows(reply, "nodes"))
        PRINT_TABLE(json_object_get(reply, "nodes"), "node", "server", "url", "rooms", "players",
                    "load", "draining");
    else if (op == OP_BOARD && has_rows(reply, "rows"))
        print_board(reply);
    else if (op == OP_HELLO || op == OP_STATS || op == OP_QUERY ||
             json_object_get(reply, "profile"))
        print_members(reply);
    else if (op == OP_SPAWN && json_number_at(reply, "count") > 1)
        printf("spawned %.0f movers from id %.0f at tick %.0f\n", json_number_at(reply, "count"),
               json_number_at(reply, "id"), json_number_at(reply, "tick"));
    else if (op == OP_SPAWN)
        printf("spawned id %.0f at tick %.0f\n", json_number_at(reply, "id"),
               json_number_at(reply, "tick"));
    else if (json_object_get(reply, "interrupted"))
        printf("step: only %.0f ticks ran, as the room was %.16s\n", json_number_at(reply, "ticks"),
               text_make_printable((Name){0}, sizeof(Name), json_text_at(reply, "interrupted")));
    else if (op == OP_DRAIN)
        puts("drain: done; it has no rooms left, and takes no more");
    else if (op_table[op].flags & OP_CHANGES)
        printf("%s: done at tick %.0f\n", op_table[op].name, json_number_at(reply, "tick"));
}
