// Typing a line, or answering a question.
#pragma once

#include "client/view/viewer.h"

void prompt_open(Viewer *viewer, PromptKind kind);
void prompt_close(Viewer *viewer);
// Returns whether a prompt is open, and so took the key.
bool prompt_take_key(Viewer *viewer, InputEvent key);
void prompt_paste(Viewer *viewer, uint32_t character);
// In place of the status line. Returns whether one is open.
bool prompt_draw(Viewer *viewer);
