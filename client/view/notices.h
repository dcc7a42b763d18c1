// The lines of text above the status line.
#pragma once

#include "client/view/viewer.h"

Notice *notice_show(Viewer *viewer, const char *format, ...) __attribute__((format(printf, 2, 3)));
void notices_take_event(Viewer *viewer, json_t *event);
void notices_draw(Viewer *viewer);

// Any JSON value, for people: no braces, brackets or quotes.
void value_describe(const json_t *value, Buffer *out);
