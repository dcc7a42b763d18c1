#include "client/view/screen.h"

#include <wchar.h>

#include "base/text.h"
#include "base/vec.h"

Color color_mix(Color from, Color to, double share) {
    uint32_t weight = share <= 0 ? 0 : share >= 1 ? 256 : (uint32_t)(share * 256);
    uint32_t red_blue = (from & 0xff00ff) * (256 - weight) + (to & 0xff00ff) * weight,
             green = (from & 0xff00) * (256 - weight) + (to & 0xff00) * weight;
    return (red_blue >> 8 & 0xff00ff) | (green >> 8 & 0xff00);
}

Color color_visible(Color color) {
    enum { DARKEST = 80 };

    double luma = 0.299 * (color >> 16) + 0.587 * (color >> 8 & 255) + 0.114 * (color & 255);
    return color_mix(color, 0xffffff, (DARKEST - luma) / (256 - luma));
}

void screen_resize(Screen *screen, int columns, int rows) {
    screen->columns = columns;
    screen->rows = rows;
    list_clear_to(&screen->cells, (uint32_t)(columns * rows));
    screen->shown.count = 0;
}

void screen_free(Screen *screen) {
    list_free(&screen->cells);
    list_free(&screen->shown);
}

Cell *screen_cell(Screen *screen, int column, int row) {
    return column >= 0 && column < screen->columns && row >= 0 && row < screen->rows
               ? &screen->cells.items[row * screen->columns + column]
               : NULL;
}

// Returns its width, having replaced a character that cannot be shown.
static int take_character(const Screen *screen, const char **text, uint32_t *character) {
    *character = utf8_take(text);
    int width = *character < 0x80 ? 1 : wcwidth((wchar_t)*character);
    if (width >= 0 && character_is_printable(*character) && !(screen->ascii && *character >= 0x80))
        return width;
    *character = '?';
    return 1;
}

int screen_text_width(const Screen *screen, const char *text) {
    int width = 0;
    for (uint32_t character; *text;)
        width += take_character(screen, &text, &character);
    return width;
}

size_t screen_line_length(const Screen *screen, const char *text, int width) {
    const char *end = text, *last_break = NULL;
    for (uint32_t character; *end;) {
        const char *next = end;
        width -= take_character(screen, &next, &character);
        if (width < 0 && end > text)
            return (size_t)((last_break ? last_break : end) - text);
        end = next;
        last_break = character == ' ' ? end : last_break;
    }
    return (size_t)(end - text);
}

// Those past the first few are dropped, and so are the marks that set the direction of text.
static void add_mark(Cell *cell, uint32_t mark) {
    int used = 0;
    while (cell && used < MAX_MARKS && cell->marks[used])
        used++;
    if (cell && used < MAX_MARKS && mark != 0x200e && mark != 0x200f && mark != 0x61c)
        cell->marks[used] = mark;
}

// Writing over half of a wide character blanks the other half.
static void put(Screen *screen, int column, int row, Cell with) {
    Cell *cell = screen_cell(screen, column, row), *next = screen_cell(screen, column + 1, row);
    if (!cell->character && with.character && column > 0)
        cell[-1] = cell_of(' ', cell[-1].ink, cell[-1].paper);
    if (next && !next->character)
        next->character = ' ';
    bool is_block = cell->character >> 5 == 0x2580 >> 5;
    if (with.paper == SEE_THROUGH)
        with.paper = is_block ? color_mix(cell->ink, cell->paper, 0.5) : cell->paper;
    *cell = with;
}

int screen_text(Screen *screen, int column, int row, int end, const char *text, Color ink,
                Color paper) {
    end = end < screen->columns ? end : screen->columns;
    for (Cell *last = NULL; *text;) {
        uint32_t character;
        int width = take_character(screen, &text, &character);
        if (column + width > end)
            break;
        if (width == 0)
            add_mark(last, character);
        else
            last = screen_cell(screen, column, row);
        for (int i = 0; i < width && screen_cell(screen, column, row); i++)
            put(screen, column + i, row, cell_of(i ? 0 : character, ink, paper));
        column += width;
    }
    return column;
}

// One of the 6 × 6 × 6 cube or of the 24 greys. The cube has no dark shades, and the nearest to one
// is mostly a grey, so a dark tint is brightened until it keeps its hue.
static uint32_t palette_index(Color color) {
    enum { DARKEST_LEVEL = 95, LEAST_TINT = 30 };

    double parts[3] = {color >> 16, color >> 8 & 255, color & 255};
    double most = greater(parts[0], greater(parts[1], parts[2])),
           least = lesser(parts[0], lesser(parts[1], parts[2]));
    if (most - least < LEAST_TINT)
        return 232 + (uint32_t)clamp(((parts[0] + parts[1] + parts[2]) / 3 - 3) / 10, 0, 23);
    uint32_t cube = 0;
    for (int i = 0; i < 3; i++) {
        double part = most < DARKEST_LEVEL
                          ? 0.85 * DARKEST_LEVEL * (parts[i] - least) / (most - least)
                          : parts[i];
        cube = 6 * cube + (part < 48 ? 0 : part < 115 ? 1 : (uint32_t)(part - 35) / 40);
    }
    return 16 + cube;
}

static Cell as_sent(const Screen *screen, Cell cell) {
    if (screen->depth == COLORS_NONE)
        cell.ink = cell.paper = 0;
    if (screen->depth == COLORS_256) {
        cell.ink = palette_index(cell.ink);
        cell.paper = palette_index(cell.paper);
    }
    cell.ink = cell.character == ' ' ? 0 : cell.ink;
    return cell;
}

static void set_color(const Screen *screen, Buffer *out, int layer, Color color, Color *current) {
    if (color != *current && screen->depth == COLORS_TRUE)
        buffer_printf(out, "\x1b[%d;2;%u;%u;%um", layer, color >> 16, color >> 8 & 255,
                      color & 255);
    else if (color != *current && screen->depth == COLORS_256)
        buffer_printf(out, "\x1b[%d;5;%um", layer, color);
    *current = color;
}

static void add_character(Buffer *out, uint32_t character) {
    char bytes[MAX_UTF8_BYTES];
    if (character)
        buffer_add(out, bytes, utf8_put(bytes, character));
}

static void add_cell(Buffer *out, const Cell *cell) {
    add_character(out, cell->character);
    for (int i = 0; i < MAX_MARKS; i++)
        add_character(out, cell->marks[i]);
}

void screen_write_changes(Screen *screen, Buffer *out) {
    static const char begin[] = "\x1b[?2026h";
    uint32_t start = out->count, cursor = UINT32_MAX, columns = (uint32_t)screen->columns;
    bool everything = !screen->shown.count;
    Color ink = SEE_THROUGH, paper = SEE_THROUGH;
    list_resize(&screen->shown, screen->cells.count);
    buffer_add_text(out, begin);
    for (uint32_t i = 0; i < screen->cells.count; i++) {
        Cell cell = as_sent(screen, screen->cells.items[i]);
        bool changed = everything || memcmp(&cell, &screen->shown.items[i], sizeof cell) != 0;
        screen->shown.items[i] = cell;
        if (!changed || !cell.character)
            continue;
        if (i != cursor || i % columns == 0)
            buffer_printf(out, "\x1b[%u;%uH", i / columns + 1, i % columns + 1);
        set_color(screen, out, 48, cell.paper, &paper);
        if (cell.character != ' ')
            set_color(screen, out, 38, cell.ink, &ink);
        add_cell(out, &cell);
        // Terminals disagree on the width of some marks, so the cursor is placed afresh after one.
        cursor = cell.marks[0] ? UINT32_MAX : i + 1;
    }
    if (out->count == start + sizeof begin - 1)
        out->count = start;
    else
        buffer_add_text(out, "\x1b[?2026l");
}

void screen_write_lines(const Screen *screen, Buffer *out) {
    for (int row = 0; row < screen->rows; row++) {
        for (int column = 0; column < screen->columns; column++)
            add_cell(out, &screen->cells.items[row * screen->columns + column]);
        while (out->count && out->items[out->count - 1] == ' ')
            out->count--;
        buffer_add_byte(out, '\n');
    }
}
