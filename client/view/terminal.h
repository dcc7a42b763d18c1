// The terminal's modes, and putting them back whatever happens.
#pragma once

#include "proto/buffer.h"

bool terminal_is_interactive(void);

// Raw keys, the mouse, focus and the alternate screen. It is left on exit and on a crash too.
void terminal_enter(void);
void terminal_leave(void);

// Stops the process as Ctrl-Z would, and returns when it goes on.
void terminal_suspend(void);

// Each is true once after the signal that asks for it.
bool terminal_wants_suspend(void);
bool terminal_needs_redraw(void);

void terminal_size(int *columns, int *rows);

// Returns false if the terminal has gone.
bool terminal_write(const Buffer *bytes);
