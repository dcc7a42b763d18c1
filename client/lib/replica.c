#include "client/lib/replica.h"

static void keep_tiles(Replica *replica, const TileRange *range) {
    uint32_t kept = 0;
    list_each (tile, &replica->tiles) {
        if (range && tile_range_holds(*range, tile->id)) {
            replica->tiles.items[kept++] = *tile;
        } else {
            stream_movers_release(&tile->movers);
            list_free(&tile->movers);
            list_free(&tile->hints);
            turns_release(&tile->turns);
            list_free(&tile->turns);
        }
    }
    replica->tiles.count = kept;
}

// Reads the next entry of a section's list of codes. NULL if it is malformed.
static HeldTile *next_tile(Replica *replica, Reader *in, uint64_t *number, Reader *code) {
    uint64_t id = *number + read_varint(in);
    *code = read_sized(in);
    if (in->failed || id >= TILE_COUNT)
        return NULL;
    *number = id + 1;
    uint32_t position = list_seek_id(&replica->tiles, (uint32_t)id);
    if (!list_find_id(&replica->tiles, (uint32_t)id))
        list_insert(&replica->tiles, position, (HeldTile){.id = (uint32_t)id});
    return &replica->tiles.items[position];
}

static bool apply_plain_codes(Replica *replica, uint32_t travel, Reader in) {
    Reader code;
    for (uint64_t number = 0; reader_left(&in);) {
        HeldTile *tile = next_tile(replica, &in, &number, &code);
        if (!tile || !tile_decode(&code, travel, &tile->movers, &replica->scratch))
            return false;
        tile->hints.count = 0;
    }
    return true;
}

static bool apply_forecast_codes(Replica *replica, uint32_t span, Reader in) {
    ForecastParams params = forecast_params_read(&in, span);
    replica->forecaster.movers_left = MAX_FORECAST_MOVERS;
    Reader code;
    for (uint64_t number = 0; reader_left(&in);) {
        HeldTile *tile = next_tile(replica, &in, &number, &code);
        if (!tile || !tile_decode_forecast(&replica->forecaster, &code, &params, &tile->movers,
                                           &tile->hints))
            return false;
    }
    return !in.failed;
}

static bool apply_turn_codes(Replica *replica, uint32_t travel, Reader in) {
    Reader code;
    for (uint64_t number = 0; reader_left(&in);) {
        HeldTile *tile = next_tile(replica, &in, &number, &code);
        if (!tile || !turns_decode(&code, travel, &tile->turns, &replica->turns_scratch) ||
            tile->turns.count > tile->movers.count)
            return false;
    }
    return true;
}

static bool apply_tiles(Replica *replica, const TilesHeader *header, const Reader *sections) {
    Reader forecast = sections[SECTION_FORECASTS];
    keep_tiles(replica, header->keyframe ? NULL : &header->range);
    if (!apply_plain_codes(replica, header->travel, sections[SECTION_TILES]) ||
        (forecast.at && !apply_forecast_codes(replica, header->span, forecast)) ||
        !apply_turn_codes(replica, header->travel, sections[SECTION_TURNS]))
        return false;
    size_t count = 0, turns = 0;
    list_each (tile, &replica->tiles) {
        count += tile->movers.count;
        turns += tile->turns.count;
    }
    return count <= WIRE_MAX_MOVERS && turns <= count;
}

static bool apply_texts(Replica *replica, const Reader *state, const Reader *events) {
    json_decref(replica->events);
    replica->events =
        events->at ? json_loadb((const char *)events->at, reader_left(events), 0, NULL) : NULL;
    if (state->at) {
        replica->state.count = 0;
        buffer_add(&replica->state, state->at, reader_left(state));
    }
    return !events->at || json_is_array(replica->events);
}

static ReplicaResult apply(Replica *replica, Reader in) {
    Reader sections[SECTION_END];
    TilesHeader header;
    replica->whole = in;
    if (!sections_read(in, sections) || !tiles_header_read(&sections[SECTION_TILES], &header))
        return REPLICA_MALFORMED;
    if (!replica->in_step && !header.keyframe)
        return REPLICA_GAP;
    replica->span = header.span;
    replica->tick = read_varint(&sections[SECTION_CLOCK]);
    replica->input = read_varint32(&sections[SECTION_CLOCK]);
    if (header.keyframe || sections[SECTION_CONTEXT].at)
        context_read(&sections[SECTION_CONTEXT], &replica->context);
    bool valid = !sections[SECTION_CLOCK].failed && !sections[SECTION_CONTEXT].failed &&
                 apply_texts(replica, &sections[SECTION_STATE], &sections[SECTION_EVENTS]) &&
                 (replica->skips_movers || apply_tiles(replica, &header, sections));
    return valid ? REPLICA_SNAPSHOT : REPLICA_MALFORMED;
}

static ReplicaResult assemble(Replica *replica, PartHeader header, Reader in) {
    bool follows = header.part == 0 ? header.n == replica->n + 1 && !replica->is_assembling
                                    : header.n == replica->n && header.part == replica->parts &&
                                          replica->is_assembling;
    replica->n = header.n;
    replica->parts = header.part + 1;
    replica->in_step &= follows;
    replica->is_assembling = (follows || header.part == 0) && replica->parts < header.parts;
    if (!follows && header.part > 0)
        return REPLICA_GAP;
    if (header.parts == 1)
        return apply(replica, in);
    replica->payload.count = header.part ? replica->payload.count : 0;
    buffer_add(&replica->payload, in.at, reader_left(&in));
    return replica->is_assembling
               ? REPLICA_PART
               : apply(replica, reader_of(replica->payload.items, replica->payload.count));
}

ReplicaResult replica_take(Replica *replica, const void *message, size_t length) {
    Reader in = reader_of(message, length);
    PartHeader header;
    ReplicaResult result =
        part_header_read(&in, &header) ? assemble(replica, header, in) : REPLICA_MALFORMED;
    if (result != REPLICA_PART)
        replica->in_step = result == REPLICA_SNAPSHOT;
    return result;
}

void replica_restart(Replica *replica) {
    replica->n = replica->parts = 0;
    replica->in_step = replica->is_assembling = false;
}

void replica_free(Replica *replica) {
    keep_tiles(replica, NULL);
    list_free(&replica->tiles);
    list_free(&replica->state);
    list_free(&replica->payload);
    list_free(&replica->scratch);
    list_free(&replica->turns_scratch);
    forecaster_free(&replica->forecaster);
    json_decref(replica->events);
}

void replica_list_movers(const Replica *replica, StreamMovers *movers) {
    stream_movers_release(movers);
    list_each (tile, &replica->tiles) {
        list_each (mover, &tile->movers) {
            list_push(movers, *mover);
            look_retain(mover->look);
        }
    }
    list_sort(movers, compare_indices);
}

void replica_list_turns(const Replica *replica, Turns *turns) {
    turns_release(turns);
    list_each (tile, &replica->tiles)
        list_each (turn, &tile->turns)
            turns_add(turns, *turn);
    list_sort(turns, compare_indices);
}

const StreamMover *replica_find(const Replica *replica, uint32_t id) {
    const StreamMover *found = NULL;
    for (uint32_t i = 0; !found && i < replica->tiles.count; i++)
        found = list_find_id(&replica->tiles.items[i].movers, id);
    return found;
}

const Turn *replica_find_turn(const Replica *replica, uint32_t id) {
    const Turn *found = NULL;
    for (uint32_t i = 0; !found && i < replica->tiles.count; i++)
        found = list_find_id(&replica->tiles.items[i].turns, id);
    return found;
}
