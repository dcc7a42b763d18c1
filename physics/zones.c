// Zones: the medium at a point, and who goes in and out. Whether a mover is in a zone follows from
// where it is, so nothing is kept for each mover.
#include "physics/zones.h"
#include "physics/reports.h"

static void changed(World *world, uint32_t id) {
    world->zones.stale = world->all_stale = true;
    world->geometry.zones = world->zones.list.count;
    geometry_note_change(world, id);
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
    changed(world, zone.tag.id);
    return zone.tag.id;
}

void world_remove_zone(World *world, uint32_t id) {
    uint32_t position = list_position_of_id(&world->zones.list, id);
    discard(world, &world->zones.list.items[position]);
    list_remove(&world->zones.list, position);
    changed(world, id);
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
    list_free(&world->zones.crossings);
    list_free(&world->zones.is_near);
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
    world->kernels->search->query(&zones->areas, circle_around(point, 0, 0), &world->found);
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
                                 .mover = world->colliders[mover].id,
                                 .other = {OBJECT_ZONE, zone->tag.id},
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

static int by_zone(const void *a, const void *b) {
    const Crossing *first = a, *second = b;
    return first->zone != second->zone
               ? compare_indices(&first->zone, &second->zone)
               : (first->share > second->share) - (first->share < second->share);
}

// Where two zones meet, the one is left before the other is entered.
static int by_share(const void *a, const void *b) {
    const Crossing *first = a, *second = b;
    if (first->share != second->share)
        return first->share < second->share ? -1 : 1;
    return first->enters != second->enters ? first->enters - second->enters : by_zone(a, b);
}

// A side may be found by several of its pieces, but then it gives the same share each time.
static void find_crossings(World *world, Vec from, Vec to) {
    Zones *zones = &world->zones;
    const Outlines *outlines = &zones->outlines;
    zones->crossings.count = world->found.count = 0;
    double reach = (fabs(to.x - from.x) + fabs(to.y - from.y)) / 2;
    world->kernels->search->query(&outlines->grid, circle_around(vec_lerp(from, to, 0.5), reach, 0),
                                  &world->found);
    list_each (pair, &world->found) {
        const Side *side = &outlines->sides.items[outlines->piece_sides.items[pair->b]];
        double shares[2];
        for (uint32_t i = side_crossings(side, from, to, shares); i-- > 0;)
            list_push(&zones->crossings,
                      (Crossing){.zone = side->owner, .share = (float)shares[i]});
    }
    list_sort(&zones->crossings, by_zone);
}

// Only the test of what is inside decides, so the reports always agree with where the mover is.
static void keep_true_crossings(Zones *zones, Vec from, Vec to) {
    uint32_t kept = 0, zone = UINT32_MAX;
    bool inside = false;
    list_each (crossing, &zones->crossings) {
        const Shape *shape = &zones->list.items[crossing->zone].shape;
        inside = crossing->zone == zone ? inside : shape_contains(shape, from);
        zone = crossing->zone;
        bool is_last = crossing + 1 == zones->crossings.items + zones->crossings.count ||
                       crossing[1].zone != zone;
        if (!is_last && crossing[1].share == crossing->share)
            continue;
        crossing->enters = shape_contains(
            shape,
            is_last ? to : vec_lerp(from, to, ((double)crossing->share + crossing[1].share) / 2));
        if (crossing->enters != inside)
            zones->crossings.items[kept++] = *crossing;
        inside = crossing->enters;
    }
    zones->crossings.count = kept;
    list_sort(&zones->crossings, by_share);
}

// One search for all the movers costs far less than a search for each.
void zones_mark_near(World *world) {
    Zones *zones = &world->zones;
    world->found.count = 0;
    bool complete =
        world->kernels->search->cross(&world->grid, &zones->outlines.grid, &world->found);
    list_resize(&zones->is_near, world->count);
    memset(zones->is_near.items, !complete, world->count);
    list_each (pair, &world->found)
        zones->is_near.items[pair->a] = true;
}

void zones_follow_leg(World *world, uint32_t mover, Vec from, Vec to) {
    Zones *zones = &world->zones;
    const Body *body = &world->bodies[mover];
    bool is_in_circle =
        !body->legs && (body->flags & (BODY_INDEXED | BODY_CONSTRAINED)) == BODY_INDEXED;
    if (vec_equal(from, to) || (is_in_circle && !zones->is_near.items[mover]))
        return;
    find_crossings(world, from, to);
    keep_true_crossings(zones, from, to);
    list_each (crossing, &zones->crossings) {
        report(world, mover, crossing->enters ? REPORT_ENTER : REPORT_EXIT,
               &zones->list.items[crossing->zone], vec_lerp(from, to, crossing->share));
        world->bodies[mover].flags |= BODY_STALE | BODY_MOVED;
    }
}
