// Drawing in square pixels, two to a cell, with y pointing down.
//
// Areas are painted in half blocks, with soft edges. Lines, and discs smaller than a pixel, are
// braille dots on top, which are twice as fine each way.
#pragma once

#include "base/vec.h"
#include "client/view/screen.h"

typedef struct {
    Color color;
    float cover; // by movers, for a terminal without colour: a share, or more if by a solid one
} Pixel;

typedef struct {
    Color color;
    uint8_t dots;
    char stroke; // what stands for them in ASCII; 0 for specks
} Marks;

typedef struct {
    int width, height;
    bool is_plain; // no colour, or no half blocks: shapes must show by their form alone
    bool ascii;
    LIST(Pixel) pixels;
    LIST(Marks) marks; // for each cell
} Canvas;

void canvas_begin(Canvas *canvas, const Screen *screen, int rows, Color background);
void canvas_free(Canvas *canvas);

// The pixels from low up to but not including high, cut to the canvas.
typedef struct {
    int left, top, right, bottom;
} PixelBox;

PixelBox canvas_clip(const Canvas *canvas, Box box);

void canvas_tint(Canvas *canvas, int x, int y, Color color, double share);
void canvas_dot(Canvas *canvas, Vec at, Color color, char stroke);

// A pixel whose centre is this far outside a body is just not covered.
#define SOFT_EDGE 0.45 // pixels

// `solid` matters on a plain canvas, where the others are hollow.
void canvas_disc(Canvas *canvas, Vec centre, double radius, Color color, bool solid);

// Covers a share of one pixel with a body.
void canvas_cover(Canvas *canvas, int x, int y, Color color, double cover, bool solid);

// One dot in every `spacing` is drawn.
void canvas_line(Canvas *canvas, Vec from, Vec to, Color color, int spacing);
void canvas_ring(Canvas *canvas, Vec centre, double radius, Color color, int spacing);
// Its angles are as in the world: anticlockwise on the screen.
void canvas_arc(Canvas *canvas, Vec centre, double radius, double from, double sweep, Color color,
                int spacing);
void canvas_arrow(Canvas *canvas, Vec from, Vec to, Color color);

void canvas_finish(const Canvas *canvas, Screen *screen);
