// A world as bytes, in two parts. The movers' definitions open in every release. What the engine
// carries from tick to tick makes the future the same to the bit, but only for the same engine.
#pragma once

#include "base/rows.h"
#include "physics/world.h"

// Raise it with any change that moves the golden hash, or that touches world_write_engine.
enum { ENGINE_VERSION = 5 };

// A quick copy, for another thread to read and write out. It cannot be stepped.
World *world_copy(const World *world);

void world_write_movers(const World *world, Buffer *out);
void world_write_shapes(const World *world, Buffer *out);
void world_write_engine(const World *world, Buffer *out);

// Into an empty world, in this order. The geometry is added before the engine's part, in the order
// of its ids.
bool world_read_movers(World *world, Reader *in);
bool world_read_shapes(World *world, Reader *in);
bool world_read_engine(World *world, Reader *in);

// One mover's definition, but for its shape, as a row.
typedef struct {
    uint32_t id;
    BodyDef body;
} StoredMover;

Rows mover_rows_start_writing(Buffer *out);
Rows mover_rows_start_reading(Reader *in);

// One shape. Restoring gives a reference, or NULL if the reader has failed.
void compound_write(const Compound *shape, Buffer *out);
Compound *compound_restore(Reader *in);

// The id that walls, zones and links go on from.
uint32_t world_last_geometry_id(const World *world);
void world_skip_geometry_ids(World *world, uint32_t last);
