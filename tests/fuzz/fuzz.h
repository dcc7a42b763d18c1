// What the fuzz targets share.
#pragma once

#include <xxhash.h>

#include "server/store/records.h"
#include "tests/rig.h"

#define FUZZ_SCENE                                                                                 \
    "{size: [40, 20], edges: open, gravity: [0, -3], max_blow: 5, kinds: {k: {spin: true}},"       \
    " movers: [{name: a, at: [9, 2]}, {name: b, at: [10, 3], kind: k}, {count: 4, speed: 9},"      \
    " {name: s, at: [14, 3], omega: 2, shape: [{box: [3, 1]}, {capsule: [2, 0.3], at: [1, 1]}]}]," \
    " walls: [{name: w, points: [[0, 1], [30, 1]]}], zones: [{name: z, circle: [9, 2, 4]}],"       \
    " links: [{name: l, type: rope, a: a, b: b},"                                                  \
    " {name: j, type: hinge, a: s, b: [14, 3], limits: [-1, 1]}], actions: [a, b], rewind: 0.2,"   \
    " player: {area: [0, 5, 40, 20], max_force: 9, moves: {a: {type: kick, impulse: 9, reach: "    \
    "9}}}}"

// More is legal, but would only make each run slow.
enum { MOST_MOVERS = 300, MOST_COMMANDS = 12 };

// libFuzzer's entry point.
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

// Cuts an input into pieces at this mark. Returns false after the last.
#define PIECE_MARK "\n%%\n"

static inline bool next_piece(Reader *in, Reader *piece) {
    const uint8_t *mark =
        reader_left(in) ? memmem(in->at, reader_left(in), PIECE_MARK, strlen(PIECE_MARK)) : NULL;
    bool has_more = reader_left(in);
    *piece = (Reader){in->at, mark ? mark : in->end, false};
    in->at = mark ? mark + strlen(PIECE_MARK) : in->end;
    return has_more;
}

// An input may start with a piece of one digit, for an older format.
static inline uint32_t take_format(Reader *in) {
    Reader rest = *in, piece;
    if (!next_piece(&rest, &piece) || reader_left(&piece) != 1 || *piece.at < '1' ||
        *piece.at > '0' + FORMAT_VERSION)
        return FORMAT_VERSION;
    *in = rest;
    return *piece.at - '0';
}

// No mutation could get past a checksum, so each piece is made a record with a true one. An input
// that starts as a file does is taken as it is.
static inline void put_records(FakeDisk *disk, const char *path, FileKind kind, uint32_t format,
                               Reader *in, uint32_t most) {
    enum { FORMAT_AT = 8, SUM_AT = 12 };

    Buffer file = {0};
    if (reader_left(in) && *in->at == 0x89) {
        buffer_add(&file, in->at, reader_left(in));
    } else {
        file_header_write(kind, &file);
        file.items[FORMAT_AT] = (char)format;
        memcpy(file.items + SUM_AT, &(uint32_t){(uint32_t)XXH3_64bits(file.items, SUM_AT)}, 4);
        for (Reader piece; most-- && next_piece(in, &piece);)
            record_write(piece.at, reader_left(&piece), &file);
    }
    fake_disk_put(disk, path, file.items, file.count);
    list_free(&file);
}

static inline bool is_small(Rig *rig) {
    json_t *stats = peer_ask(rig_connect(rig), "{op: stats}");
    return stats && json_number_at(stats, "movers") <= MOST_MOVERS;
}

// Runs the first room a little, and reads it in every way.
static inline void exercise(Rig *rig) {
    if (!is_small(rig))
        return;
    peer_join(rig_connect(rig),
              "{events: [contact, enter, exit, lost, message, expired, break], shapes: true}");
    peer_ask(rig_connect(rig), "{op: join, role: spectator}");
    rig_pass(rig, 80 * MILLISECOND);
    const char *const reads[] = {
        "{op: get}",           "{op: geometry}",     "{op: players}",           "{op: pushes}",
        "{op: get, mover: 1}", "{op: get, link: j}", "{op: geometry, since: 1}"};
    for (size_t i = 0; i < COUNT_OF(reads); i++)
        peer_ask(rig->admin, reads[i]);
}
