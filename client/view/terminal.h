// The terminal's modes, and putting them back whatever happens.
#pragma once

#include "base/buffer.h"

bool terminal_is_interactive(void);

// Raw keys, the mouse, focus and the alternate screen. It is left on exit and on a crash too.
void terminal_enter(void);
void terminal_leave(void);

// While text is typed, keys come as the characters that they make, and releases are not reported.
void terminal_set_typing(bool is_typing);

// Stops the process as Ctrl-Z would, and returns when it goes on.
void terminal_suspend(void);

// After the process was stopped from outside, the shell will have put its own modes back.
void terminal_reenter_if_continued(void);

// Each is true once after the signal that asks for it.
bool terminal_wants_suspend(void);
bool terminal_needs_redraw(void);

void terminal_size(int *columns, int *rows);

// Returns false if the terminal has gone.
bool terminal_write(const Buffer *bytes);
