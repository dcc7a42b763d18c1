// Any game's score: the room's state, and who is playing.
#include "client/view/board.h"
#include "client/view/box.h"
#include "client/view/labels.h"
#include "client/view/notices.h"

#define VALUE_INK 0xffd84d

enum { MAX_ROWS = 24, MAX_WIDTH = 44, MAX_COLUMNS = 8 };

typedef struct {
    char left[96], right[160];
    Color ink;
} Row;

typedef struct {
    Row rows[MAX_ROWS];
    int count, left_out;
} Board;

// A list's items, or the value itself if it is no list.
static void describe(json_t *value, const char *separator, char *text, size_t size) {
    Buffer line = {0};
    for (size_t i = 0; i < (json_is_array(value) ? json_array_size(value) : 1) && line.count < size;
         i++) {
        json_t *item = json_is_array(value) ? json_array_get(value, i) : value;
        buffer_add_text(&line, i ? separator : "");
        value_describe(item, &line);
    }
    snprintf(text, size, "%s", buffer_text(&line));
    list_free(&line);
}

// Past the last row, it writes over that one.
static Row *add_row(Board *board, Color ink, const char *left) {
    board->left_out += board->count == MAX_ROWS;
    board->count += board->count < MAX_ROWS;
    Row *row = &board->rows[board->count - 1];
    *row = (Row){.ink = ink};
    snprintf(row->left, sizeof row->left, "%s", left);
    return row;
}

// The cells after the first of each row stand in columns, to the right.
static void add_table(Board *board, const Screen *screen, json_t *table) {
    int widths[MAX_COLUMNS] = {0};
    Buffer text = {0};
    size_t index;
    json_t *cells;
    json_array_foreach (table, index, cells) {
        for (size_t i = 1; i < json_array_size(cells) && i < MAX_COLUMNS; i++) {
            text.count = 0;
            value_describe(json_array_get(cells, i), &text);
            widths[i] = (int)greater(widths[i], screen_text_width(screen, buffer_text(&text)));
        }
    }
    json_array_foreach (table, index, cells) {
        Row *row = add_row(board, PANEL_INK, " ");
        describe(json_is_array(cells) ? json_array_get(cells, 0) : cells, " ", row->left + 1,
                 sizeof row->left - 1);
        for (size_t i = 1; i < json_array_size(cells); i++) {
            text.count = 0;
            value_describe(json_array_get(cells, i), &text);
            int width = i < MAX_COLUMNS ? (int)lesser(widths[i], MAX_WIDTH / 3.0) : 0,
                spare = (int)greater(width - screen_text_width(screen, buffer_text(&text)), 0);
            size_t end = strlen(row->right);
            snprintf(row->right + end, sizeof row->right - end, "%*s%s", spare + (i > 1 ? 2 : 0),
                     "", buffer_text(&text));
        }
    }
    list_free(&text);
}

// Returns whether it was a table.
static bool add_value(Board *board, const Screen *screen, const char *key, json_t *value) {
    Row *row = add_row(board, PANEL_DIM, key);
    const char *name;
    json_t *member;
    json_object_foreach (value, name, member) {
        row = add_row(board, PANEL_INK, " ");
        snprintf(row->left + 1, sizeof row->left - 1, "%s", name);
        describe(member, ", ", row->right, sizeof row->right);
    }
    if (json_is_object(value))
        return false;
    if (!json_is_array(json_array_get(value, 0)) && !json_is_object(json_array_get(value, 0))) {
        describe(value, json_is_number(json_array_get(value, 0)) ? " : " : ", ", row->right,
                 sizeof row->right);
        return false;
    }
    add_table(board, screen, value);
    return true;
}

static void add_players(Board *board, const Viewer *viewer) {
    size_t index;
    json_t *player;
    json_array_foreach (viewer->players, index, player) {
        if (!json_object_get(player, "seat"))
            continue;
        uint32_t id = (uint32_t)json_integer_value(json_object_get(player, "player"));
        const JostleMover *mover = jostle_find(
            viewer->client, (uint32_t)json_integer_value(json_object_get(player, "mover")));
        Row *row = add_row(board,
                           mover && mover->color >= 0 ? color_visible((Color)mover->color)
                                                      : player_color(id),
                           json_text_at(player, "name"));
        snprintf(row->right, sizeof row->right, "%s",
                 id == jostle_status(viewer->client)->player           ? "you"
                 : json_is_false(json_object_get(player, "connected")) ? "away"
                                                                       : "");
    }
}

// The last row that fits says how many more there are.
static void cut_to_fit(Board *board, int rows) {
    int left_out = board->left_out + (board->count > rows ? board->count - rows : 0);
    board->count = board->count < rows ? board->count : rows;
    if (!left_out || !board->count)
        return;
    Row *last = &board->rows[board->count - 1];
    *last = (Row){.ink = PANEL_DIM};
    snprintf(last->left, sizeof last->left, "and %d more", left_out + 1);
}

static void draw_rows(Screen *screen, const Board *board) {
    int width = 0;
    for (int i = 0; i < board->count; i++)
        width = (int)greater(width, screen_text_width(screen, board->rows[i].left) +
                                        screen_text_width(screen, board->rows[i].right) + 4);
    width = (int)lesser(width, lesser(MAX_WIDTH, screen->columns / 2.0));
    for (int y = 0; y < board->count; y++) {
        const Row *row = &board->rows[y];
        for (int x = 0; x < width; x++)
            *screen_cell(screen, x, y) = cell_of(' ', PANEL_INK, PANEL_PAPER);
        int right = width - 1 - screen_text_width(screen, row->right),
            end = screen_text(screen, 1, y, (int)greater(right - 1, width / 3.0), row->left,
                              row->ink, PANEL_PAPER);
        screen_text(screen, (int)greater(right, end + 1), y, width - 1, row->right, VALUE_INK,
                    PANEL_PAPER);
    }
}

void board_draw(Viewer *viewer) {
    if (!viewer->world || viewer->hides_board)
        return;
    Board board = {0};
    json_t *state = json_loads(viewer->world->state, 0, NULL), *value;
    const char *key;
    bool has_table = false;
    json_object_foreach (state, key, value)
        if (*key != '_' && !(json_is_array(value) && !json_array_size(value)))
            has_table |= add_value(&board, &viewer->screen, key, value);
    json_decref(state);
    // A game's own table most likely names them already.
    if (!has_table && viewer->world->players > 1)
        add_players(&board, viewer);
    cut_to_fit(&board, viewer->screen.rows / 2);
    draw_rows(&viewer->screen, &board);
}
