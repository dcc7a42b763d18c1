#include "physics/links.h"

#include "physics/joints.h"
#include "physics/linkages.h"
#include "physics/reports.h"
#include "physics/rigid.h"
#include "physics/sleep.h"
#include "physics/union_find.h"

static void changed(World *world, const Link *link, bool restructures) {
    for (int end = 0; end < 2; end++)
        if (link->ends[end])
            sleep_disturb(world, mover_index(world, link->ends[end]));
    world->links.stale |= restructures;
    world->links.restructured |= restructures;
    geometry_note_change(world, link->id);
}

static Pose pose_of_end(const World *world, const LinkDef *def, int end) {
    return end && !def->b ? joint_anchor(def)
                          : mover_pose(world, mover_index(world, end ? def->b : def->a), 0);
}

static void complete(const World *world, LinkDef *def) {
    Pose a = pose_of_end(world, def, 0), b = pose_of_end(world, def, 1);
    if (!is_set(def->angle))
        def->angle = a.angle - b.angle;
    if (!is_set(def->length))
        def->length =
            vec_distance(pose_to_world(&a, def->point_a), pose_to_world(&b, def->point_b));
}

static bool is_retied(const Link *a, const Link *b) {
    return a->ends[0] != b->ends[0] || a->ends[1] != b->ends[1];
}

// Whether the two have the same rows between the same movers, so that one can take over the other's
// forces and its place in a linkage.
static bool is_alike(const Link *a, const Link *b) {
    Row rows_a[MAX_LINK_ROWS], rows_b[MAX_LINK_ROWS];
    uint32_t count = joint_rows(a->def, rows_a);
    bool alike = !is_retied(a, b) && a->def->collide == b->def->collide &&
                 count == joint_rows(b->def, rows_b);
    for (uint32_t i = 0; alike && i < count; i++)
        alike = rows_a[i].coordinate == rows_b[i].coordinate && rows_a[i].kind == rows_b[i].kind;
    return alike;
}

Link *mover_next_link(const World *world, uint32_t mover, const Link *link) {
    uint32_t id = world->colliders[mover].id;
    for (;;) {
        uint32_t next = link                        ? link->next[link->ends[0] != id]
                        : mover_rigid(world, mover) ? world->rigids[mover].last_link
                                                    : 0;
        if (!next)
            return NULL;
        link = &world->links.list.items[next - 1];
        if (!link->is_removed)
            return &world->links.list.items[next - 1];
    }
}

// Makes `to` follow the links of a mover that lie after `link`, and returns what did. They run from
// the last in the list to the first, so that their order follows from the list alone.
static uint32_t splice(World *world, uint32_t mover, const Link *link, uint32_t to) {
    Link *links = world->links.list.items;
    Rigid *rigid = rigid_of(world, mover);
    uint32_t id = world->colliders[mover].id;
    uint32_t number = (uint32_t)(link - links) + 1, was = rigid->last_link, *place = NULL;
    for (; was > number; was = *place)
        place = &links[was - 1].next[links[was - 1].ends[0] != id];
    if (place)
        *place = to;
    else
        rigid->last_link = to;
    return was;
}

// Adds it to the links of its two movers.
static void attach(World *world, Link *link) {
    for (int end = 0; end < 2 && link->ends[end]; end++) {
        uint32_t mover = mover_index(world, link->ends[end]);
        world->bodies[mover].flags |= BODY_LINKED;
        link->next[end] =
            splice(world, mover, link, (uint32_t)(link - world->links.list.items) + 1);
    }
}

static void replace(World *world, Link *old, Link link) {
    bool has_new_ends = is_retied(old, &link);
    for (int end = 0; has_new_ends && end < 2 && old->ends[end]; end++)
        splice(world, mover_index(world, old->ends[end]), old, old->next[end]);
    memcpy(link.next, old->next, sizeof link.next);
    *old = link;
    if (has_new_ends)
        attach(world, old);
}

// Leaves its two movers with no links at all. Either may be gone.
static void detach_ends(World *world, const Link *link) {
    for (int end = 0; end < 2; end++) {
        uint32_t mover = mover_seek(world, link->ends[end]);
        if (mover < world->count && world->colliders[mover].id == link->ends[end] &&
            mover_rigid(world, mover))
            world->rigids[mover].last_link = 0;
    }
}

static uint32_t removed_count(const World *world) {
    return world->links.list.count - world->geometry.links;
}

static void compact(World *world) {
    Links *links = &world->links;
    uint32_t kept = 0;
    list_each (link, &links->list) {
        detach_ends(world, link);
        if (link->is_removed)
            interned_release(link->def);
        else
            links->list.items[kept++] = *link;
    }
    links->list.count = kept;
    list_each (link, &links->list)
        attach(world, link);
}

static void add(World *world, Link *link) {
    Links *links = &world->links;
    if (removed_count(world) > world->geometry.links)
        compact(world);
    link->id = ++world->last_geometry_id;
    list_push(&links->list, *link);
    attach(world, &links->list.items[links->list.count - 1]);
    world->geometry.links++;
}

static Link link_of(World *world, LinkDef def) {
    Link link = {def.tag.id, {def.a, def.b}, .is_settling = true};
    complete(world, &def);
    def.tag.id = def.a = def.b = 0;
    link.def = interner_get(&world->links.defs, &def, sizeof def);
    return link;
}

uint32_t world_put_link(World *world, const LinkDef *def) {
    Link link = link_of(world, *def), *old = list_find_id(&world->links.list, link.id);
    bool is_new = !old || old->is_removed, restructures = is_new || !is_alike(old, &link);
    const LinkDef *old_def = is_new ? NULL : old->def;
    if (is_new) {
        add(world, &link);
    } else if (restructures) {
        changed(world, old, true);
        replace(world, old, link);
    } else {
        old->def = link.def;
        old->is_settling = true;
    }
    interned_release(old_def);
    changed(world, &link, restructures);
    return link.id;
}

static void drop(World *world, Link *link) {
    assert(!link->is_removed);
    changed(world, link, true);
    link->is_removed = true;
    world->geometry.links--;
}

void world_remove_link(World *world, uint32_t id) {
    drop(world, &world->links.list.items[list_position_of_id(&world->links.list, id)]);
}

LinkDef world_link_after(const World *world, uint32_t id) {
    uint32_t position = list_seek_id(&world->links.list, id + 1);
    while (position < world->links.list.count && world->links.list.items[position].is_removed)
        position++;
    return position < world->links.list.count ? link_definition(&world->links.list.items[position])
                                              : (LinkDef){0};
}

static Twist twist_of_end(const World *world, uint32_t id) {
    if (!id)
        return (Twist){0};
    uint32_t mover = mover_index(world, id);
    return (Twist){world->bodies[mover].velocity, world->spins[mover].omega};
}

static bool holds_angle(const LinkDef *def) {
    Row rows[MAX_LINK_ROWS];
    for (uint32_t i = joint_rows(def, rows); i-- > 0;)
        if (rows[i].coordinate == COORDINATE_ANGLE)
            return true;
    return false;
}

LinkState world_link_state(const World *world, uint32_t id) {
    const Link *link = &world->links.list.items[list_position_of_id(&world->links.list, id)];
    const LinkDef whole = link_definition(link), *def = &whole;
    Pose a = pose_of_end(world, def, 0), b = pose_of_end(world, def, 1);
    Jacobian jacobian;
    double position = joint_measure(def, joint_coordinate(def), &a, &b, &jacobian);
    Twist twist = twist_of_end(world, def->a);
    Vec at = pose_to_world(&a, def->point_a);
    // The tick's force acted at the arm that `a` had in the middle of it.
    Vec arm = rotate(rotation_of(a.angle - twist.angular * world->tick / 2), def->point_a);
    return (LinkState){
        position, jacobian_speed(&jacobian, twist, twist_of_end(world, def->b)),
        vec_scale(link->total, world->def.rate),
        holds_angle(def) ? (link->torque_a - vec_cross(arm, link->total)) * world->def.rate : 0,
        .at = {at, link_is_joint(def->type) ? at : pose_to_world(&b, def->point_b)}};
}

const LinkDef *world_broken_link(const World *world, uint32_t id) {
    return list_find_id(&world->links.broken, id);
}

void links_drop_of(World *world, uint32_t mover) {
    EACH_LINK_OF (link, world, mover)
        drop(world, link);
}

void links_drop_ended(World *world) {
    list_each (link, &world->links.list) {
        if (link->is_removed)
            continue;
        if (link->breaking_force > 0) {
            list_push(&world->links.broken, link_definition(link));
            world_report(world, (Report){.kind = REPORT_BREAK,
                                         .other = {OBJECT_LINK, link->id},
                                         .impulse = link->breaking_force});
        }
        if (link->breaking_force > 0 || pair_has_flag(world, link_pair(link), BODY_REMOVED))
            drop(world, link);
    }
}

// Swapping the successors of two movers on different rings makes one ring of them.
static void tie(Links *links, uint32_t *groups, uint32_t a, uint32_t b) {
    if (!union_find_join(groups, a, b))
        return;
    uint32_t after_a = links->ring.items[a];
    links->ring.items[a] = links->ring.items[b];
    links->ring.items[b] = after_a;
}

void links_refresh(World *world) {
    Links *links = &world->links;
    links->broken.count = 0;
    links->has_broken = false;
    if (!links->stale)
        return;
    if (removed_count(world))
        compact(world);
    uint32_t count = links->list.count ? world->count : 0;
    IndexList *groups = &world->sleepers.islands;
    union_find_reset(groups, count);
    union_find_reset(&links->ring, count);
    list_each (link, &links->list) {
        link->a = mover_index(world, link->ends[0]);
        if (!link->ends[1])
            continue;
        link->b = mover_index(world, link->ends[1]);
        tie(links, groups->items, link->a, link->b);
    }
    if (links->restructured)
        linkages_build(world);
    links->stale = links->restructured = false;
}

void links_free(World *world) {
    linkages_free(&world->links);
    list_each (link, &world->links.list)
        interned_release(link->def);
    interner_free(&world->links.defs);
    list_free(&world->links.list);
    list_free(&world->links.ring);
    list_free(&world->links.awake);
    list_free(&world->links.iterated);
    list_free(&world->links.broken);
}
