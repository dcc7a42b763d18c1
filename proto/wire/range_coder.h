// An adaptive binary range coder. One function both writes and reads each kind of value, so a
// format that is built on them cannot differ between its encoder and its decoder.
#pragma once

#include "base/buffer.h"

// How often a bit was 0 and 1 so far. Zero it to start.
typedef struct {
    uint32_t seen[2];
} Odds;

enum { MAX_NUMBER_BITS = 30 };

// For the sign and size of whole numbers that are mostly small. Zero it to start.
typedef struct {
    Odds negative, longer[MAX_NUMBER_BITS];
} NumberOdds;

typedef struct {
    Buffer *out; // NULL when it reads
    Reader in;
    uint32_t range;
    uint64_t low; // when it reads: how far the code lies above the range's start
} RangeCoder;

// Empties `out` first.
RangeCoder range_writer(Buffer *out);
RangeCoder range_reader(Reader in);

// Writes what a reader needs to know the last value, given that it takes zeros past the end.
void range_finish(RangeCoder *writer);

// Each returns the value: the one given if it writes, or else the one read.
bool range_bit(RangeCoder *coder, Odds *odds, bool bit);
uint32_t range_even_bits(RangeCoder *coder, uint32_t count, uint32_t value);

// Of up to MAX_NUMBER_BITS, and a sign.
int32_t range_number(RangeCoder *coder, Odds *nonzero, NumberOdds *odds, int32_t value);
