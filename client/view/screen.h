// A grid of character cells, and the fewest bytes that bring a terminal from one grid to the next.
// Text reaches the terminal through here alone, so nothing from the network can be an escape.
#pragma once

#include "base/buffer.h"

typedef uint32_t Color; // 0xRRGGBB

typedef enum { COLORS_NONE, COLORS_256, COLORS_TRUE } ColorDepth;

enum { MAX_MARKS = 3 };

typedef struct {
    uint32_t character; // 0: the right half of a wide one
    Color ink, paper;
    uint32_t marks[MAX_MARKS]; // accents and the like, which take no cell of their own; then zeros
} Cell;

static inline Cell cell_of(uint32_t character, Color ink, Color paper) {
    return (Cell){.character = character, .ink = ink, .paper = paper};
}

typedef struct {
    int columns, rows;
    ColorDepth depth;
    bool ascii;
    LIST(Cell) cells, shown; // `shown` is empty when the terminal's contents are unknown
} Screen;

Color color_mix(Color from, Color to, double share);

// Lightens a colour that would not show on the dark ground.
Color color_visible(Color color);

void screen_resize(Screen *screen, int columns, int rows);
void screen_free(Screen *screen);

// NULL off the screen.
Cell *screen_cell(Screen *screen, int column, int row);

// Keeps each cell's own paper.
#define SEE_THROUGH UINT32_MAX

// Writes no further than `end`. Returns the column after the text.
int screen_text(Screen *screen, int column, int row, int end, const char *text, Color ink,
                Color paper);
int screen_text_width(const Screen *screen, const char *text);

// How many bytes of the text go on a line that wide, breaking at a space if there is one.
size_t screen_line_length(const Screen *screen, const char *text, int width);

void screen_write_changes(Screen *screen, Buffer *out);

// Plain lines, for a pipe.
void screen_write_lines(const Screen *screen, Buffer *out);
