// What a predicting client must know of a mover besides its size and its motion. It asks for these,
// for the movers that come near it. docs/prediction-stream.md gives the bytes.
#pragma once

#include "physics/controls.h"
#include "physics/image.h"

typedef struct {
    uint32_t id;
    uint8_t edits; // as in its Drive
    BodyDef body;
    double max_force;
    uint32_t owner;
    bool shared, predict;
    Control control;
    Move moves[MAX_ACTIONS];
} Traits;

typedef struct {
    Rows bodies, handling, moves;
    uint32_t last_id;
    Compound *shape; // the last; a reader holds a reference to it
} TraitsCoder;

// Movers are written in the order of their ids.
TraitsCoder traits_start_writing(Buffer *out);
void traits_write(TraitsCoder *coder, const Traits *traits, Buffer *out);

TraitsCoder traits_start_reading(Reader *in);
// Returns false at the end, or if the reader has failed. The shape is borrowed from the coder.
bool traits_read(TraitsCoder *coder, Traits *traits, Reader *in);
