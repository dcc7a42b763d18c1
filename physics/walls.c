// Walls, and the segments that they and the world's edges become.
#include "physics/walls.h"

// An end this near another side is joined to it.
#define WELD_DISTANCE 1e-3 // m

static void changed(World *world, uint32_t id) {
    world->walls.stale = world->all_stale = true;
    geometry_note_change(world, id);
}

static uint32_t side_count(const WallDef *def) {
    return shape_side_count(&def->shape, false);
}

static void discard(World *world, Wall *wall) {
    world->geometry.wall_segments -= side_count(&wall->def);
    shape_free(&wall->def.shape);
}

static void compact(Walls *walls) {
    uint32_t kept = 0;
    list_each (wall, &walls->list)
        if (!wall->is_removed)
            walls->list.items[kept++] = *wall;
    walls->list.count = kept;
    walls->removed_count = 0;
}

uint32_t world_put_wall(World *world, const WallDef *def) {
    Walls *walls = &world->walls;
    if (walls->next_key + side_count(def) >= SEGMENT_BIT - EDGE_COUNT)
        walls->next_key = 0;
    Wall wall = {*def, .first_key = SEGMENT_BIT + EDGE_COUNT + walls->next_key},
         *old = list_find_id(&walls->list, def->tag.id);
    old = old && old->is_removed ? NULL : old;
    wall.def.shape = shape_copy(&def->shape);
    // An edited wall keeps its keys if it can, so that what rests on it is not reported again.
    if (old && side_count(&old->def) == side_count(def))
        wall.first_key = old->first_key;
    else
        walls->next_key += side_count(def);
    world->geometry.wall_segments += side_count(def);
    if (old) {
        discard(world, old);
        *old = wall;
    } else {
        wall.def.tag.id = ++world->last_geometry_id;
        list_push(&walls->list, wall);
    }
    changed(world, wall.def.tag.id);
    return wall.def.tag.id;
}

void world_remove_wall(World *world, uint32_t id) {
    Walls *walls = &world->walls;
    Wall *wall = &walls->list.items[list_position_of_id(&walls->list, id)];
    assert(!wall->is_removed);
    discard(world, wall);
    *wall = (Wall){.def.tag.id = id, .is_removed = true};
    if (++walls->removed_count > walls->list.count / 2)
        compact(walls);
    changed(world, id);
}

const WallDef *world_wall_after(const World *world, uint32_t id) {
    uint32_t position = list_seek_id(&world->walls.list, id + 1);
    while (position < world->walls.list.count && world->walls.list.items[position].is_removed)
        position++;
    return position < world->walls.list.count ? &world->walls.list.items[position].def : NULL;
}

void walls_free(World *world) {
    list_each (wall, &world->walls.list)
        shape_free(&wall->def.shape);
    list_free(&world->walls.list);
    list_free(&world->walls.segments);
    list_free(&world->walls.by_key);
    outlines_free(&world->walls.outlines);
}

static void add_edges(World *world) {
    static const Vec outward[EDGE_COUNT] = {{-1, 0}, {1, 0}, {0, -1}, {0, 1}};
    for (uint32_t edge = 0; edge < EDGE_COUNT; edge++) {
        Vec corner = edge == EDGE_RIGHT || edge == EDGE_TOP ? world->def.size : (Vec){0, 0};
        list_push(&world->walls.outlines.sides,
                  (Side){.kind = SIDE_EDGE, .a = corner, .b = outward[edge]});
        list_push(&world->walls.segments, (WallSegment){.object = {OBJECT_EDGE, edge},
                                                        .bounce = INFINITY,
                                                        .friction = INFINITY,
                                                        .is_plain = true,
                                                        .key = SEGMENT_BIT + edge});
    }
}

static void add_segments(Walls *walls, const Wall *wall) {
    const WallDef *def = &wall->def;
    outlines_add(&walls->outlines, &def->shape, false, (uint32_t)(wall - walls->list.items));
    for (uint32_t i = 0; i < side_count(def); i++)
        list_push(&walls->segments,
                  (WallSegment){
                      .object = {OBJECT_WALL, def->tag.id},
                      .filter = def->filter,
                      .bounce = is_set(def->bounce) ? (float)def->bounce : INFINITY,
                      .friction = is_set(def->friction) ? (float)def->friction : INFINITY,
                      .one_way = is_set(def->one_way.x) ? vec_narrow(vec_unit(def->one_way))
                                                        : (FloatVec){0, 0},
                      .is_plain = !is_set(def->one_way.x) && def->shape.kind != SHAPE_ARC,
                      .key = wall->first_key + i,
                      .first_key = wall->first_key,
                      .key_count = side_count(def),
                  });
}

// The search is cut short, so that a thousand walls that meet in one point do not cost a million
// tests.
static void weld_end(World *world, uint32_t index, int end) {
    const Outlines *outlines = &world->walls.outlines;
    const Side *sides = outlines->sides.items;
    Vec point = end ? sides[index].b : sides[index].a;
    uint32_t *joined = world->walls.segments.items[index].joined[end], count = 0;
    world->found.count = 0;
    world->kernels->search->query_some(&outlines->grid, circle_around(point, WELD_DISTANCE, 0),
                                       &world->found);
    list_each (piece, &world->found) {
        uint32_t other = outlines->piece_sides.items[piece->b];
        if (other != index && outlines_piece_is_nearest(outlines, piece->b, point) &&
            side_closest_point(&sides[other], point).distance <= WELD_DISTANCE)
            joined[count++] = other;
        if (count == MAX_JOINED_SIDES)
            return;
    }
}

void walls_refresh(World *world) {
    Walls *walls = &world->walls;
    if (!walls->stale)
        return;
    walls->stale = false;
    compact(walls);
    walls->outlines.sides.count = walls->segments.count = 0;
    add_edges(world);
    list_each (wall, &walls->list)
        add_segments(walls, wall);
    outlines_index(&walls->outlines);
    list_resize(&walls->by_key, walls->segments.count);
    for (uint32_t i = 0; i < walls->segments.count; i++)
        walls->by_key.items[i] = (Pair){walls->segments.items[i].key, i};
    list_sort(&walls->by_key, compare_indices);
    for (uint32_t i = EDGE_COUNT; i < walls->segments.count; i++)
        for (int end = 0; end < 2 && walls->outlines.sides.items[i].kind == SIDE_LINE; end++)
            weld_end(world, i, end);
}

uint32_t segment_with_key(const World *world, uint32_t key) {
    return world->walls.by_key.items[list_position_of_id(&world->walls.by_key, key)].b;
}

// Where sides join, an end is no corner if a neighbour is nearer to the mover. Striking it would
// make a ball hop at each seam of a flat floor.
bool segment_end_is_covered(const World *world, uint32_t segment, ClosestPoint closest, Vec point,
                            Filter filter) {
    if (closest.end < 0)
        return false;
    const WallSegment *segments = world->walls.segments.items;
    const uint32_t *joined = segments[segment].joined[closest.end];
    for (int i = 0; i < MAX_JOINED_SIDES && joined[i]; i++) {
        ClosestPoint other =
            side_closest_point(&world->walls.outlines.sides.items[joined[i]], point);
        bool nearer =
            other.distance < closest.distance + (other.end < 0 ? WELD_DISTANCE : -WELD_DISTANCE);
        if (nearer && vec_is_zero(vec_widen(segments[joined[i]].one_way)) &&
            filters_meet(segments[joined[i]].filter, filter))
            return true;
    }
    return false;
}

bool walls_between(World *world, Vec from, Vec to, Filter filter) {
    const Walls *walls = &world->walls;
    if (!walls->list.count)
        return false;
    outlines_near(&walls->outlines, world->kernels->search, from, vec_distance(from, to),
                  &world->found);
    list_each (side, &world->found)
        if (filters_meet(walls->segments.items[side->b].filter, filter) &&
            vec_is_zero(vec_widen(walls->segments.items[side->b].one_way)) &&
            side_is_crossed(&walls->outlines.sides.items[side->b], from, to))
            return true;
    return false;
}

bool world_clear_of_walls(World *world, Vec at, double radius, Filter filter) {
    const Walls *walls = &world->walls;
    walls_refresh(world);
    outlines_near(&walls->outlines, world->kernels->search, at, radius, &world->found);
    list_each (side, &world->found)
        if (filters_meet(walls->segments.items[side->b].filter, filter) &&
            side_closest_point(&walls->outlines.sides.items[side->b], at).distance < radius)
            return false;
    return true;
}
