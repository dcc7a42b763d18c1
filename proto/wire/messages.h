// The binary messages: a client's input, and the frame and sections of a snapshot.
// docs/binary-stream.md gives them to the bit. The first byte names both the message and its
// version.
#pragma once

#include "base/buffer.h"
#include "base/vec.h"
#include "proto/wire/limits.h"

enum { MESSAGE_INPUT = 0x01, MESSAGE_SNAPSHOT = 0x02 };

// In nanomsg's routing header, this bit marks the last word: the request id.
#define LAST_ROUTE_WORD 0x80000000U

// Counters on the wire wrap at 2³².
static inline bool serial_after(uint32_t a, uint32_t b) {
    return a != b && a - b < 0x80000000U;
}

typedef enum { HOLD_PUSH, HOLD_PULL, HOLD_BLOW, HOLD_KIND_COUNT } HoldKind;

typedef struct {
    HoldKind kind;
    uint32_t mover; // 0: the player's own
    Vec value;      // a force, or for a pull a point
    Vec point;      // where it acts, in the mover's own frame
    double torque;  // of a push
} HeldInput;

// Movers' ids, in rising order.
typedef struct {
    uint32_t count, ids[WIRE_MAX_IDS];
} IdSet;

// All that a client holds, so that a later input makes every earlier one needless.
typedef struct {
    uint32_t ack, ack_parts; // the newest snapshot begun, and how many of its parts have come
    bool wants_keyframe;
    uint32_t serial; // rises when `holds`, `buttons` or `aim` change
    uint32_t count;  // of `holds`

    uint64_t tick; // for which it is meant, or 0

    bool has_buttons, has_aim;
    uint32_t buttons;
    Vec aim;
    double seen;  // the tick at which the screen showed most movers
    double ahead; // that at which it showed those in `predicted`

    bool predicts, wants_scenery;

    // These are large and mostly unused, so a reader sets only as much of them as it needs.
    HeldInput holds[WIRE_MAX_HOLDS];
    IdSet predicted;
    IdSet wanted; // the movers whose traits it lacks
} Input;

// Whether it has a hold of the same kind on the same mover.
bool input_holds(const Input *input, const HeldInput *like);

void input_write(const Input *input, Buffer *out);
bool input_read(Reader *in, Input *input);

// A snapshot's payload is cut into parts of this size.
enum { PART_BYTES = 32 * 1024, MAX_PARTS = 16384 };

typedef struct {
    uint32_t n, part, parts;
} PartHeader;

void part_header_write(PartHeader header, Buffer *out);
bool part_header_read(Reader *in, PartHeader *header);

typedef enum {
    SECTION_CLOCK = 1,
    SECTION_CONTEXT,
    SECTION_STATE,
    SECTION_EVENTS,
    SECTION_TILES,
    SECTION_FORECASTS,
    SECTION_TURNS,
    SECTION_EARLY,
    SECTION_DRIVES,
    SECTION_ALL_DRIVES,
    SECTION_TRAITS,
    SECTION_SCENERY,
    SECTION_COOLDOWNS,
    SECTION_END
} Section;

void section_write(Section section, const void *bytes, size_t length, Buffer *out);

// Finds the body of each section that it knows. One that is absent has `at` NULL.
bool sections_read(Reader in, Reader sections[SECTION_END]);

// By how many ticks an input that was meant for `tick` came early. `tick` is 0 for none.
typedef struct {
    uint64_t tick;
    int32_t early;
} Arrival;

// `now` is the snapshot's tick.
void arrival_write(Arrival arrival, uint64_t now, Buffer *out);
Arrival arrival_read(Reader *in, uint64_t now);

// Sent in keyframes, and whenever it changes.
typedef struct {
    uint32_t epoch, geometry, rate, stride, paused, players, player, seat, mover;
    uint32_t speed; // of the room's time, in hundredths
} SnapshotContext;

#define NO_SEAT UINT32_MAX
#define NORMAL_SPEED 100U

void context_write(const SnapshotContext *context, Buffer *out);
void context_read(Reader *in, SnapshotContext *context);

// Tile 0 holds the movers too large for any one tile, and is in every view. The others are numbered
// from 1, row by row.
enum { TILES_A_SIDE = 64, TILE_COUNT = 1 + TILES_A_SIDE * TILES_A_SIDE };

// Both ends are included.
typedef struct {
    uint8_t left, bottom, right, top;
} TileRange;

static inline uint32_t tile_number(uint32_t column, uint32_t row) {
    return 1 + row * TILES_A_SIDE + column;
}

static inline bool tile_range_equal(TileRange a, TileRange b) {
    return a.left == b.left && a.bottom == b.bottom && a.right == b.right && a.top == b.top;
}

static inline bool tile_range_holds(TileRange range, uint32_t tile) {
    uint32_t column = (tile - 1) % TILES_A_SIDE, row = (tile - 1) / TILES_A_SIDE;
    return tile == 0 || (column >= range.left && column <= range.right && row >= range.bottom &&
                         row <= range.top);
}

typedef struct {
    bool keyframe;
    uint32_t span; // the ticks over which the changes happened
    uint32_t travel;
    TileRange range;
} TilesHeader;

void tiles_header_write(const TilesHeader *header, Buffer *out);
bool tiles_header_read(Reader *in, TilesHeader *header);
