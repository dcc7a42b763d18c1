// The inputs that were sent, from the last that a snapshot has seen.
#pragma once

#include "proto/wire/messages.h"

typedef struct {
    uint32_t serial, buttons;
    uint64_t tick;
    uint32_t count;
    HeldInput *holds; // owned
} LoggedInput;

typedef LIST(LoggedInput) InputLog; // oldest first

// Returns whether it is new, and not a heartbeat.
bool input_log_add(InputLog *log, const Input *input);

// Forgets those before the one with this serial.
void input_log_confirm(InputLog *log, uint32_t serial);
void input_log_free(InputLog *log);
