// What follows an input's forces: its tick, its buttons, and a predicting client's requests. Each
// is a kind and a sized body, and one that is unknown or malformed is passed over.
#pragma once

#include "proto/wire/messages.h"

static inline bool input_has_extras(const Input *input) {
    return input->tick || input->has_buttons || input->predicts;
}

void input_write_extras(const Input *input, Buffer *out);
void input_read_extras(Reader in, Input *input);
