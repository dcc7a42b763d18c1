// Zones: the medium at a point, and who goes in and out. Whether a mover is in a zone follows from
// where it is, so nothing is kept for each mover.
#include "server/world/state.h"

static void changed(World *world) {
    world->zones.stale = world->all_stale = true;
    world->geometry.zones = world->zones.list.count;
    world->geometry.version++;
}

static void discard(World *world, ZoneDef *zone) {
    world->geometry.zone_segments -= shape_side_count(&zone->shape, true);
    shape_free(&zone->shape);
}

uint32_t world_put_zone(World *world, const ZoneDef *def) {
    ZoneDef zone = *def, *old = list_find_id(&world->zones.list, def->tag.id);
    zone.shape = shape_copy(&def->shape);
    world->geometry.zone_segments += shape_side_count(&zone.shape, true);
    if (old) {
        discard(world, old);
        *old = zone;
    } else {
        zone.tag.id = ++world->last_geometry_id;
        list_push(&world->zones.list, zone);
    }
    changed(world);
    return zone.tag.id;
}

void world_remove_zone(World *world, uint32_t id) {
    uint32_t position = list_seek_id(&world->zones.list, id);
    discard(world, &world->zones.list.items[position]);
    list_remove(&world->zones.list, position);
    changed(world);
}

const ZoneDef *world_zone_after(const World *world, uint32_t id) {
    uint32_t position = list_seek_id(&world->zones.list, id + 1);
    return position < world->zones.list.count ? &world->zones.list.items[position] : NULL;
}

void zones_free(World *world) {
    list_each (zone, &world->zones.list)
        shape_free(&zone->shape);
    list_free(&world->zones.list);
    list_free(&world->zones.found);
    outlines_free(&world->zones.outlines);
    grid_free(&world->zones.areas);
}

void zones_refresh(World *world) {
    Zones *zones = &world->zones;
    if (!zones->stale)
        return;
    zones->stale = false;
    zones->outlines.sides.count = 0;
    CircleList areas = {0};
    list_each (zone, &zones->list) {
        Box bounds = shape_bounds(&zone->shape);
        outlines_add(&zones->outlines, &zone->shape, true, areas.count);
        list_push(&areas, circle_around(box_centre(bounds),
                                        vec_distance(bounds.low, bounds.high) / 2, areas.count));
    }
    outlines_index(&zones->outlines);
    grid_build(&zones->areas, &areas);
    list_free(&areas);
}

// Leaves in `zones.found` the positions of the zones that hold a point, in rising order.
static void find_at(World *world, Vec point) {
    Zones *zones = &world->zones;
    zones->found.count = world->found.count = 0;
    if (!zones->list.count)
        return;
    zones_refresh(world);
    world->search->query(&zones->areas, circle_around(point, 0, 0), &world->found);
    list_each (area, &world->found)
        if (shape_contains(&zones->list.items[area->b].shape, point))
            list_push(&zones->found, area->b);
    list_sort(&zones->found, compare_indices);
}

Medium zones_medium_at(World *world, Vec point) {
    Medium medium = world->def.medium;
    find_at(world, point);
    list_each (position, &world->zones.found) {
        const Medium *zone = &world->zones.list.items[*position].medium;
        medium.gravity = is_set(zone->gravity.x) ? zone->gravity : medium.gravity;
        medium.wind = is_set(zone->wind.x) ? zone->wind : medium.wind;
        medium.drag = is_set(zone->drag) ? zone->drag : medium.drag;
        medium.floor = is_set(zone->floor) ? zone->floor : medium.floor;
        // A zone of ice must not keep the stiction of the ground around it.
        if (is_set(zone->floor) || is_set(zone->floor_static))
            medium.floor_static = zone->floor_static;
    }
    return medium;
}

static void report(World *world, uint32_t mover, ReportKind kind, const ZoneDef *zone, Vec at) {
    world_report(world, (Report){.kind = kind,
                                 .mover = world->traits[mover].id,
                                 .other = {THING_ZONE, zone->tag.id},
                                 .at = at});
}

void zones_report_at(World *world, uint32_t mover, ReportKind kind, Vec point,
                     const Vec *unless_at) {
    find_at(world, point);
    list_each (position, &world->zones.found) {
        const ZoneDef *zone = &world->zones.list.items[*position];
        if (!unless_at || !shape_contains(&zone->shape, *unless_at))
            report(world, mover, kind, zone, point);
    }
}

// Marks a zone whose outline the leg crosses for certain, beside one that it only comes near.
enum { CROSSED = 1 };

static void find_along(World *world, Vec from, Vec to) {
    Zones *zones = &world->zones;
    Vec middle = vec_lerp(from, to, 0.5), move = vec_sub(to, from);
    zones->found.count = 0;
    outlines_near(&zones->outlines, world->search, middle, vec_length(move) / 2, &world->found);
    list_each (pair, &world->found) {
        const Side *side = &zones->outlines.sides.items[pair->b];
        bool crossed = side_is_crossed(side, from, to);
        if (crossed || side_time_to_reach(side, from, move, 1e-6) < NEVER ||
            side_bearing(side, from).distance < 1e-6)
            list_push(&zones->found, side->owner << 1 | crossed);
    }
    list_sort(&zones->found, compare_indices);
}

void zones_follow_leg(World *world, uint32_t mover, Vec from, Vec to) {
    if (vec_equal(from, to))
        return;
    find_along(world, from, to);
    const IndexList *found = &world->zones.found;
    for (uint32_t i = 0, crossings = 0; i < found->count; i++) {
        crossings += found->items[i] & CROSSED;
        if (i + 1 < found->count && found->items[i + 1] >> 1 == found->items[i] >> 1)
            continue;
        const ZoneDef *zone = &world->zones.list.items[found->items[i] >> 1];
        bool was_in = shape_contains(&zone->shape, from), is_in = shape_contains(&zone->shape, to);
        bool went_through = crossings >= (zone->shape.kind == SHAPE_CIRCLE ? 1 : 2);
        crossings = 0;
        if (was_in != is_in) {
            report(world, mover, is_in ? REPORT_ENTER : REPORT_EXIT, zone, to);
            world->bodies[mover].flags |= BODY_STALE | BODY_STIRRED;
        } else if (went_through) {
            report(world, mover, was_in ? REPORT_EXIT : REPORT_ENTER, zone, from);
            report(world, mover, was_in ? REPORT_ENTER : REPORT_EXIT, zone, to);
        }
    }
}
