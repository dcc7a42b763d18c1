// The codec for the movers of one tile of the world. docs/binary-stream.md gives it to the bit.
//
// A tile is coded as its change since the last snapshot. A keyframe is the change from nothing.
#pragma once

#include "base/vec.h"
#include "proto/wire/bits.h"

enum {
    POSITION_UNITS = 512, // to a metre
    VELOCITY_UNITS = 32,  // to a metre a second
    TELEPORT_MODULUS = 16,
    MAX_LOOK_BYTES = 8192,
};

// What clients know of a mover besides its size and motion, as a JSON object. It never changes, and
// is shared.
typedef struct {
    uint32_t references, length;
    void *parsed;                         // what its user may attach; it is let go with the look
    void (*release_parsed)(void *parsed); // NULL: `free`
    char text[];
} Look;

Look *look_create(const void *text, size_t length);
void look_release(Look *look);

static inline Look *look_retain(Look *look) {
    look->references++;
    return look;
}

static inline bool look_has_text(const Look *look, const void *text, size_t length) {
    return look->length == length && memcmp(look->text, text, length) == 0;
}

// A mover as the stream carries it.
typedef struct {
    uint32_t id;
    int32_t x, y, vx, vy;
    float radius;
    uint32_t teleports; // how often it was teleported, modulo TELEPORT_MODULUS
    Look *look;         // a list holds a reference for each of its movers
} StreamMover;

typedef LIST(StreamMover) StreamMovers;

// Movers in the order of their ids.
typedef struct {
    const StreamMover *items;
    uint32_t count;
} MoverSpan;

static inline MoverSpan span_of(const StreamMovers *movers) {
    return (MoverSpan){movers->items, movers->count};
}

// Empties the list.
void stream_movers_release(StreamMovers *movers);

static inline int32_t quantise(double value, int units) {
    return (int32_t)(value * units + copysign(0.5, value));
}

static inline Vec stream_position(const StreamMover *mover) {
    return vec_scale((Vec){mover->x, mover->y}, 1.0 / POSITION_UNITS);
}

static inline Vec stream_velocity(const StreamMover *mover) {
    return vec_scale((Vec){mover->vx, mover->vy}, 1.0 / VELOCITY_UNITS);
}

// Turns the sum of two velocities into the distance covered in `ticks`, in 65536ths.
enum { MAX_TRAVEL = 1 << 24 };

uint32_t tile_travel(uint64_t ticks, uint32_t rate);

// Working memory, which may be reused. Zero it first.
typedef struct {
    IndexList removed, added;
    LIST(struct Correction) corrections;
} TileEncoder;

// Appends the code. Returns false, with nothing appended, if the two are the same.
bool tile_encode(TileEncoder *encoder, MoverSpan before, MoverSpan after, uint32_t travel,
                 Buffer *out);
void tile_encoder_free(TileEncoder *encoder);

// Applies a code, using `scratch`. After a failure the movers are fit only to be released.
bool tile_decode(Reader *in, uint32_t travel, StreamMovers *movers, StreamMovers *scratch);

// The steps that tile_forecast.c's code has too.
void tile_put_removed(BitWriter *bits, const TileEncoder *encoder);
void tile_put_added(BitWriter *bits, const TileEncoder *encoder, MoverSpan after);
void tile_get_removed(BitReader *bits, StreamMovers *movers);
void tile_get_added(BitReader *bits, StreamMovers *movers, StreamMovers *merged);
