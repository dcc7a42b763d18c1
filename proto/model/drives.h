// What drives a mover: the forces that clients hold on it, as a predicting client is told them.
// docs/prediction-stream.md gives the bits.
#pragma once

#include "base/buffer.h"
#include "base/vec.h"

enum { STICK_UNITS = 15, MAX_TOLD_FORCES = 4 };

typedef enum { TOLD_PUSH, TOLD_PULL, TOLD_SUM, TOLD_KIND_COUNT } ToldKind;

typedef struct {
    ToldKind kind;
    uint32_t player; // or 0
    FloatVec value, point;
    float torque;
} ToldForce;

// That of mover 0 holds the winds that are blown.
typedef struct {
    uint32_t id;
    uint8_t edits; // changes when its traits do
    bool attracts;
    int8_t stick[2]; // its owner's push at the centre, in STICK_UNITS of its max_force
    uint32_t count;
    ToldForce *forces; // the others; owned
} Drive;

typedef LIST(Drive) Drives; // by id

// A mover that has no Drive is as one with this.
static inline bool drive_is_empty(const Drive *drive) {
    return !drive->edits && !drive->attracts && !drive->stick[0] && !drive->stick[1] &&
           !drive->count;
}

bool drives_equal(const Drive *a, const Drive *b);

// Empties the list.
void drives_release(Drives *drives);

// Appends the code for the drives at these positions, or nothing if there are none.
void drives_encode(const Drives *drives, const IndexList *positions, Buffer *out);

// Applies codes until the reader is empty.
bool drives_decode(Reader *in, Drives *drives);
