// A framed box of text.
#pragma once

#include "client/view/viewer.h"

#define PANEL_PAPER 0x1d2230
#define PANEL_INK 0xd5dae5
#define PANEL_DIM 0x8089a0
#define PANEL_WARNING 0xffd84d

typedef struct {
    int column, row, width, height;
} Panel;

void panel_open(Screen *screen, Panel panel, const char *title);
void panel_line(Screen *screen, Panel panel, int line, Color ink, const char *format, ...)
    __attribute__((format(printf, 5, 6)));
