#include "server/stream/frames.h"

// Released clients refuse a snapshot that is past the wire's limits.
_Static_assert(+MAX_MOVERS <= +WIRE_MAX_MOVERS, "more movers need a new kind of snapshot");
_Static_assert((int)MAX_RADIUS < (int)WIRE_MAX_RADIUS + 1,
               "larger movers need a new kind of snapshot");

// Smaller tiles fit views more closely, but each crossing between two costs a whole record.
#define TILE_SIZE 32.0 // m

// Of a tile. A larger mover goes in tile 0.
#define MAX_OVERHANG 0.125

_Static_assert(TILES_A_SIDE == 64, "a row of a TileSet is one word");

static uint32_t tile_coordinate(double metres, double tile_size, uint32_t last) {
    return (uint32_t)clamp(metres / tile_size, 0, last);
}

// Stretched to fit the longer side, so that no sliver is left over.
static double tile_size_for(Vec size) {
    double side = greater(greater(size.x, size.y), TILE_SIZE);
    return side / lesser(round(side / TILE_SIZE), TILES_A_SIDE);
}

void tile_set_add(TileSet *set, const Room *room, Box box) {
    Vec world = world_def(room_instance(room)->world)->size;
    double size = tile_size_for(world), margin = MAX_OVERHANG * size;
    if (!is_set(box.low.x))
        box = (Box){.high = world};
    // A view beyond the world gets the tiles at its edge.
    Vec low = box_nearest((Box){.high = {world.x - 1e-6, world.y - 1e-6}},
                          (Vec){box.low.x - margin, box.low.y - margin});
    uint32_t last = TILES_A_SIDE - 1, left = tile_coordinate(low.x, size, last),
             right = tile_coordinate(box.high.x + margin, size, last),
             top = tile_coordinate(box.high.y + margin, size, last);
    for (uint32_t row = tile_coordinate(low.y, size, last); row <= top; row++)
        set->rows[row] |= UINT64_MAX << left & UINT64_MAX >> (last - right);
}

static bool tile_set_has(const TileSet *set, uint32_t tile) {
    return !tile || set->rows[(tile - 1) / TILES_A_SIDE] >> (tile - 1) % TILES_A_SIDE & 1;
}

static bool tile_set_covers(const TileSet *set, const TileSet *other) {
    uint64_t lacking = 0;
    for (uint32_t row = 0; row < TILES_A_SIDE; row++)
        lacking |= other->rows[row] & ~set->rows[row];
    return !lacking;
}

static void lay_out(Frame *frame, Vec size) {
    frame->size = size;
    frame->tile_size = tile_size_for(size);
    frame->world = (TileRange){
        0, 0, (uint8_t)tile_coordinate(size.x - 1e-6, frame->tile_size, TILES_A_SIDE - 1),
        (uint8_t)tile_coordinate(size.y - 1e-6, frame->tile_size, TILES_A_SIDE - 1)};
    frame->overhang = 0;
    list_clear_to(&frame->starts, tile_number(frame->world.right, frame->world.top) + 3);
}

TileRange frame_range(const Frame *frame, Box box) {
    if (!is_set(box.low.x))
        return frame->world;
    double size = frame->tile_size, overhang = frame->overhang;
    return (TileRange){(uint8_t)tile_coordinate(box.low.x - overhang, size, frame->world.right),
                       (uint8_t)tile_coordinate(box.low.y - overhang, size, frame->world.top),
                       (uint8_t)tile_coordinate(box.high.x + overhang, size, frame->world.right),
                       (uint8_t)tile_coordinate(box.high.y + overhang, size, frame->world.top)};
}

static uint32_t choose_tile(Frame *frame, Vec at, double radius) {
    if (radius > MAX_OVERHANG * frame->tile_size)
        return 0;
    frame->overhang = greater(frame->overhang, radius);
    return tile_number(tile_coordinate(at.x, frame->tile_size, frame->world.right),
                       tile_coordinate(at.y, frame->tile_size, frame->world.top));
}

static FineMotion fine_motion(const MoverState *state) {
    return (FineMotion){quantise(state->at.x, 10000),
                        quantise(state->at.y, 10000),
                        quantise(state->velocity.x, 10000),
                        quantise(state->velocity.y, 10000),
                        (float)remainder(state->angle, 2 * PI),
                        state->shape ? (float)state->omega : 0,
                        state->radius,
                        compound_retain(state->shape)};
}

static void release(Frame *frame) {
    stream_movers_release(&frame->movers);
    turns_release(&frame->turns);
    frame_drives_release(&frame->drives);
    list_each (fine, &frame->fine)
        compound_release(fine->shape);
    frame->fine.count = 0;
}

static MoverState state_at(const World *world, uint32_t cursor) {
    MoverState state;
    world_next_mover(world, &cursor, &state);
    return state;
}

// The same sort again, for the few or the many that have a turn.
static void fill_turns(Frame *frame, const World *world, const KeptMovers *kept) {
    list_clear_to(&frame->turn_starts, frame->starts.count);
    uint32_t *starts = frame->turn_starts.items;
    list_each (mover, kept)
        starts[mover->tile + 2] += mover->has_turn;
    for (uint32_t tile = 2; tile < frame->turn_starts.count; tile++)
        starts[tile] += starts[tile - 1];
    list_resize(&frame->turns, starts[frame->turn_starts.count - 1]);
    list_each (mover, kept) {
        if (!mover->has_turn)
            continue;
        MoverState state = state_at(world, mover->cursor);
        Turn *turn = &frame->turns.items[starts[mover->tile + 1]++];
        *turn = stream_turn_of(&state);
        if (turn->shape)
            look_retain(turn->shape);
    }
}

static Hint hint_for(const World *world, uint32_t id) {
    MoverDynamics mover = world_dynamics(world, id);
    Build build = mover.sensor  ? BUILD_SENSOR
                  : mover.fixed ? BUILD_FIXED
                  : mover.spin  ? BUILD_SPINS
                                : BUILD_SLIDES;
    return hint_of(id, (HintSource){build, mover.mass, mover.bounce, mover.friction, mover.damping,
                                    mover.floor, mover.accel});
}

// Gives every mover its tile, and counts and lists those that are viewed. Returns whether any of
// those has a turn.
static bool choose_movers(Frame *frame, const World *world, const KnownMovers *known,
                          IndexList *tiles, KeptMovers *kept) {
    list_resize(tiles, known ? known->count : world_mover_count(world));
    kept->count = 0;
    MoverState state;
    bool has_turns = false;
    for (uint32_t i = 0, cursor = 0; i < tiles->count; i++) {
        cursor = known ? known->items[i].cursor : cursor;
        world_next_mover(world, &cursor, &state);
        uint32_t tile = tiles->items[i] = choose_tile(frame, state.at, state.radius);
        if (!tile_set_has(&frame->viewed, tile))
            continue;
        list_push(kept, (KeptMover){cursor - 1, (uint16_t)tile, mover_has_turn(&state)});
        has_turns |= mover_has_turn(&state);
        frame->starts.items[tile + 2]++;
    }
    return has_turns;
}

// A counting sort by tile, which keeps the order of ids.
static void fill(Frame *frame, const SceneInstance *instance, const KnownMovers *known,
                 Channel *channel) {
    const World *world = instance->world;
    release(frame);
    lay_out(frame, world_def(world)->size);
    bool has_turns = choose_movers(frame, world, known, &channel->scratch, &channel->kept),
         has_hints =
             channel->takers[CODING_FORECAST] && channel->scratch.count <= MAX_FORECAST_MOVERS;
    uint32_t count = channel->kept.count, *starts = frame->starts.items;
    list_resize(&frame->movers, count);
    list_resize(&frame->fine, channel->takers[CODING_JSON] ? count : 0);
    list_resize(&frame->hints, has_hints ? count : 0);
    for (uint32_t tile = 2; tile < frame->starts.count; tile++)
        starts[tile] += starts[tile - 1];
    const Mover *mover = instance->movers.items;
    list_each (kept, &channel->kept) {
        MoverState state = state_at(world, kept->cursor);
        uint32_t position = starts[kept->tile + 1]++;
        mover = known ? instance_mover(instance, state.id) : mover_seek_forward(mover, state.id);
        frame->movers.items[position] = stream_mover_of(mover, &state);
        if (frame->fine.count)
            frame->fine.items[position] = fine_motion(&state);
        if (frame->hints.count)
            frame->hints.items[position] = hint_for(world, state.id);
    }
    frame->has_turns = channel->turn_takers;
    if (frame->has_turns && has_turns)
        fill_turns(frame, world, &channel->kept);
}

static bool frames_equal(const Frame *a, const Frame *b) {
    if (a->movers.count != b->movers.count || a->fine.count != b->fine.count ||
        !vec_equal(a->size, b->size) || a->has_turns != b->has_turns ||
        !frame_drives_equal(&a->drives, &b->drives) ||
        !turns_equal((TurnSpan){a->turns.items, a->turns.count},
                     (TurnSpan){b->turns.items, b->turns.count}))
        return false;
    for (uint32_t i = 0; i < a->movers.count; i++) {
        const StreamMover *x = &a->movers.items[i], *y = &b->movers.items[i];
        if (x->id != y->id || x->x != y->x || x->y != y->y || x->vx != y->vx || x->vy != y->vy ||
            x->radius != y->radius || x->teleports != y->teleports || x->look != y->look)
            return false;
    }
    for (uint32_t i = 0; i < a->fine.count; i++) {
        const FineMotion *x = &a->fine.items[i], *y = &b->fine.items[i];
        if (x->x != y->x || x->y != y->y || x->vx != y->vx || x->vy != y->vy ||
            x->angle != y->angle || x->omega != y->omega || x->shape != y->shape)
            return false;
    }
    // A mover may cross into another tile by less than a unit.
    return memcmp(a->starts.items, b->starts.items, a->starts.count * sizeof(uint32_t)) == 0;
}

static ForecastParams forecast_params_of(const WorldDef *world, uint64_t ticks) {
    Vec size = world->edges == EDGES_OPEN ? (Vec){0, 0} : world->size;
    return (ForecastParams){(uint32_t)lesser((double)ticks, UINT32_MAX), world->rate,
                            (uint32_t)quantise(size.x, POSITION_UNITS),
                            (uint32_t)quantise(size.y, POSITION_UNITS)};
}

void channel_capture(Channel *channel, const Room *room, const TileSet *viewed,
                     const KnownMovers *known) {
    RoomStatus status = room_status(room);
    const SceneInstance *instance = room_instance(room);
    uint64_t span = status.tick - channel->tick;
    bool with_fine = channel->takers[CODING_JSON] > 0;
    channel->serial++;
    channel->tick = status.tick;
    if (channel->movers_version == status.movers_version &&
        tile_set_covers(&channel->current.viewed, viewed) &&
        (!channel->turn_takers || channel->current.has_turns) &&
        (!channel->drive_takers || channel->current.drives.starts.count) &&
        (!with_fine || channel->current.fine.count == channel->current.movers.count))
        return;
    channel->movers_version = status.movers_version;

    Frame next = channel->previous;
    next.viewed = *viewed;
    fill(&next, instance, known, channel);
    if (channel->drive_takers)
        frame_drives_fill(&next.drives, &channel->current.drives, room, known, &channel->scratch,
                          next.starts.count);
    channel->has_previous = channel->version && !frames_equal(&next, &channel->current);
    if (channel->version && !channel->has_previous) {
        channel->current.viewed = *viewed;
        channel->previous = next;
        return;
    }
    channel->previous = channel->current;
    channel->current = next;
    channel->version++;
    channel->params = forecast_params_of(world_def(instance->world), span);
    channel->travel = tile_travel(span, status.rate);
    list_clear_to(&channel->pieces, next.starts.count);
    channel->codes.count = 0;
    channel->json_is_made = false;
}

static size_t frame_memory(const Frame *frame) {
    return list_bytes(&frame->movers) + list_bytes(&frame->fine) + list_bytes(&frame->hints) +
           list_bytes(&frame->turns) + 2 * list_bytes(&frame->starts);
}

size_t channel_memory(const Channel *channel) {
    return frame_memory(&channel->current) + frame_memory(&channel->previous) +
           list_bytes(&channel->scratch) + list_bytes(&channel->kept) +
           list_bytes(&channel->pieces) + list_bytes(&channel->codes) +
           list_bytes(&channel->tiles) + list_bytes(&channel->json);
}

static void frame_free(Frame *frame) {
    release(frame);
    frame_drives_free(&frame->drives);
    list_free(&frame->turns);
    list_free(&frame->turn_starts);
    list_free(&frame->movers);
    list_free(&frame->fine);
    list_free(&frame->hints);
    list_free(&frame->starts);
}

void channel_free(Channel *channel) {
    frame_free(&channel->current);
    frame_free(&channel->previous);
    tile_encoder_free(&channel->encoder);
    list_free(&channel->scratch);
    list_free(&channel->kept);
    forecaster_free(&channel->forecaster);
    list_free(&channel->pieces);
    list_each (memory, &channel->memories)
        list_free(&memory->held);
    list_free(&channel->memories);
    list_free(&channel->codes);
    list_free(&channel->tiles);
    list_free(&channel->sections[0]);
    list_free(&channel->sections[1]);
    list_free(&channel->json);
}
