// Streams of bits, highest first, and Exp-Golomb codes in them.
#pragma once

#include "base/buffer.h"

typedef struct {
    Buffer *out;
    uint64_t held;
    uint32_t count; // below 8 between calls
} BitWriter;

// Up to 56 bits. `value` must have none above them.
static inline void bits_put(BitWriter *writer, uint64_t value, uint32_t count) {
    Buffer *out = writer->out;
    writer->held = writer->held << count | value;
    writer->count += count;
    // All eight bytes are stored each time, and the next call writes over the unfinished ones.
    uint64_t word = writer->held << 1 << (63 - writer->count);
    uint8_t bytes[8];
    for (int i = 0; i < 8; i++)
        bytes[i] = (uint8_t)(word >> (56 - 8 * i));
    list_reserve(out, out->count + sizeof bytes);
    memcpy(out->items + out->count, bytes, sizeof bytes);
    out->count += writer->count / 8;
    writer->count %= 8;
}

// Pads to a whole byte with zeros.
static inline void bits_finish(BitWriter *writer) {
    bits_put(writer, 0, -writer->count % 8);
}

static inline uint32_t bit_length(uint64_t value) {
    return value ? 64 - (uint32_t)__builtin_clzll(value) : 0;
}

// 0, −1, 1, −2 ... as 0, 1, 2, 3 ...
static inline uint32_t zigzag(int32_t value) {
    return (uint32_t)value << 1 ^ (value < 0 ? UINT32_MAX : 0);
}

static inline int32_t unzigzag(uint32_t code) {
    return (int32_t)(code >> 1) ^ -(int32_t)(code & 1);
}

// value + 2^order in binary, after one zero for each of its bits beyond order + 1.
static inline void bits_put_code(BitWriter *writer, uint32_t value, uint32_t order) {
    uint64_t shifted = (uint64_t)value + (1U << order);
    uint32_t length = bit_length(shifted), zeros = length - order - 1;
    if (zeros > 16) {
        bits_put(writer, 0, zeros);
        zeros = 0;
    }
    bits_put(writer, shifted, length + zeros);
}

typedef struct {
    Reader *in;
    uint64_t held;
    uint32_t count;
} BitReader;

// Up to 56 bits. Past the end, the Reader fails.
static inline uint64_t bits_get(BitReader *reader, uint32_t count) {
    for (; reader->count < count; reader->count += 8)
        reader->held = reader->held << 8 | read_byte(reader->in);
    reader->count -= count;
    return reader->held >> reader->count & ((1ULL << count) - 1);
}

static inline uint32_t bits_get_code(BitReader *reader, uint32_t order) {
    uint32_t length = order;
    while (length <= 32 && !bits_get(reader, 1))
        length++;
    uint64_t value = (1ULL << length | bits_get(reader, length)) - (1U << order);
    reader->in->failed |= value > UINT32_MAX;
    return (uint32_t)value;
}
