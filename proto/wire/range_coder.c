#include "proto/wire/range_coder.h"

#include "proto/wire/bits.h"

#define LEAST_RANGE (1U << 24)

RangeCoder range_writer(Buffer *out) {
    out->count = 0;
    return (RangeCoder){.out = out, .range = UINT32_MAX};
}

RangeCoder range_reader(Reader in) {
    RangeCoder coder = {.in = in, .range = UINT32_MAX};
    for (int i = 0; i < 4; i++)
        coder.low = coder.low << 8 | read_byte(&coder.in);
    return coder;
}

// A carry out of `low` belongs to the bytes that are written already.
static void write_top_byte(RangeCoder *coder) {
    uint8_t *written = (uint8_t *)coder->out->items;
    bool carries = coder->low >> 32;
    for (uint32_t i = coder->out->count; carries && i > 0; i--)
        carries = ++written[i - 1] == 0;
    buffer_add_byte(coder->out, (uint8_t)(coder->low >> 24));
    coder->low = (uint32_t)(coder->low << 8);
}

void range_finish(RangeCoder *writer) {
    writer->low += LEAST_RANGE - 1;
    write_top_byte(writer);
}

bool range_bit(RangeCoder *coder, Odds *odds, bool bit) {
    uint32_t zeros = 2 * odds->seen[0] + 1, ones = 2 * odds->seen[1] + 1;
    uint32_t split = coder->range / (zeros + ones) * zeros;
    bit = coder->out ? bit : coder->low >= split;
    odds->seen[bit]++;
    uint64_t skipped = bit ? split : 0;
    coder->low += coder->out ? skipped : -skipped;
    coder->range = bit ? coder->range - split : split;
    for (; coder->range < LEAST_RANGE; coder->range <<= 8) {
        if (coder->out)
            write_top_byte(coder);
        else
            coder->low = (uint32_t)(coder->low << 8) | read_byte(&coder->in);
    }
    return bit;
}

uint32_t range_even_bits(RangeCoder *coder, uint32_t count, uint32_t value) {
    uint32_t result = 0;
    while (count--)
        result = result << 1 | range_bit(coder, &(Odds){0}, value >> count & 1);
    return result;
}

int32_t range_number(RangeCoder *coder, Odds *nonzero, NumberOdds *odds, int32_t value) {
    if (!range_bit(coder, nonzero, value != 0))
        return 0;
    bool negative = range_bit(coder, &odds->negative, value < 0);
    uint32_t size = (uint32_t)abs(value), length = 1;
    while (length < MAX_NUMBER_BITS &&
           range_bit(coder, &odds->longer[length], bit_length(size) > length))
        length++;
    size = 1U << (length - 1) | range_even_bits(coder, length - 1, size);
    return negative ? -(int32_t)size : (int32_t)size;
}
