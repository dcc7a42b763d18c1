#include "physics/links.h"

#include "physics/joints.h"
#include "physics/linkages.h"
#include "physics/reports.h"
#include "physics/rigid.h"
#include "physics/sleep.h"
#include "physics/union_find.h"

static void changed(World *world, const LinkDef *def, bool restructures) {
    for (int end = 0; end < 2; end++) {
        uint32_t id = end ? def->b : def->a;
        if (id)
            sleep_disturb(world, mover_index(world, id));
    }
    world->links.stale |= restructures;
    world->links.restructured |= restructures;
    geometry_note_change(world, def->tag.id);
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

// Whether the two have the same rows between the same movers, so that one can take over the other's
// forces and its place in a linkage.
static bool is_alike(const LinkDef *a, const LinkDef *b) {
    Row rows_a[MAX_LINK_ROWS], rows_b[MAX_LINK_ROWS];
    uint32_t count = joint_rows(a, rows_a);
    bool alike =
        a->a == b->a && a->b == b->b && a->collide == b->collide && count == joint_rows(b, rows_b);
    for (uint32_t i = 0; alike && i < count; i++)
        alike = rows_a[i].coordinate == rows_b[i].coordinate && rows_a[i].kind == rows_b[i].kind;
    return alike;
}

Link *mover_next_link(const World *world, uint32_t mover, const Link *link) {
    uint32_t id = world->colliders[mover].id;
    for (;;) {
        uint32_t next = link                   ? link->next[link->def.a != id]
                        : world->rigids[mover] ? world->rigids[mover]->last_link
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
static uint32_t splice(World *world, uint32_t id, const Link *link, uint32_t to) {
    Link *links = world->links.list.items;
    Rigid *rigid = rigid_of(world, mover_index(world, id));
    uint32_t number = (uint32_t)(link - links) + 1, was = rigid->last_link, *place = NULL;
    for (; was > number; was = *place)
        place = &links[was - 1].next[links[was - 1].def.a != id];
    if (place)
        *place = to;
    else
        rigid->last_link = to;
    return was;
}

// Adds it to the links of its two movers.
static void attach(World *world, Link *link) {
    for (int end = 0; end < 1 + (link->def.b != 0); end++) {
        uint32_t id = end ? link->def.b : link->def.a;
        world->bodies[mover_index(world, id)].flags |= BODY_LINKED;
        link->next[end] = splice(world, id, link, (uint32_t)(link - world->links.list.items) + 1);
    }
}

static void replace(World *world, Link *old, Link link) {
    bool is_retied = old->def.a != link.def.a || old->def.b != link.def.b;
    for (int end = 0; is_retied && end < 1 + (old->def.b != 0); end++)
        splice(world, end ? old->def.b : old->def.a, old, old->next[end]);
    memcpy(link.next, old->next, sizeof link.next);
    *old = link;
    if (is_retied)
        attach(world, old);
}

// Leaves its two movers with no links at all. Either may be gone.
static void detach_ends(World *world, const LinkDef *def) {
    for (int end = 0; end < 2; end++) {
        uint32_t id = end ? def->b : def->a, mover = mover_seek(world, id);
        if (mover < world->count && world->colliders[mover].id == id && world->rigids[mover])
            world->rigids[mover]->last_link = 0;
    }
}

static void compact(World *world) {
    Links *links = &world->links;
    uint32_t kept = 0;
    list_each (link, &links->list) {
        detach_ends(world, &link->def);
        if (!link->is_removed)
            links->list.items[kept++] = *link;
    }
    links->list.count = kept;
    links->removed_count = 0;
    list_each (link, &links->list)
        attach(world, link);
}

static void add(World *world, Link *link) {
    Links *links = &world->links;
    if (links->removed_count > world->geometry.links)
        compact(world);
    link->def.tag.id = ++world->last_geometry_id;
    list_push(&links->list, *link);
    attach(world, &links->list.items[links->list.count - 1]);
    world->geometry.links++;
}

uint32_t world_put_link(World *world, const LinkDef *def) {
    Link link = {.def = *def, .is_settling = true},
         *old = list_find_id(&world->links.list, def->tag.id);
    complete(world, &link.def);
    bool is_new = !old || old->is_removed, restructures = is_new || !is_alike(&old->def, &link.def);
    if (is_new) {
        add(world, &link);
    } else if (restructures) {
        changed(world, &old->def, true);
        replace(world, old, link);
    } else {
        old->def = link.def;
        old->is_settling = true;
    }
    changed(world, &link.def, restructures);
    return link.def.tag.id;
}

static void drop(World *world, Link *link) {
    assert(!link->is_removed);
    changed(world, &link->def, true);
    link->is_removed = true;
    world->links.removed_count++;
    world->geometry.links--;
}

void world_remove_link(World *world, uint32_t id) {
    drop(world, &world->links.list.items[list_position_of_id(&world->links.list, id)]);
}

const LinkDef *world_link_after(const World *world, uint32_t id) {
    uint32_t position = list_seek_id(&world->links.list, id + 1);
    while (position < world->links.list.count && world->links.list.items[position].is_removed)
        position++;
    return position < world->links.list.count ? &world->links.list.items[position].def : NULL;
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
    const LinkDef *def = &link->def;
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
            list_push(&world->links.broken, link->def);
            world_report(world, (Report){.kind = REPORT_BREAK,
                                         .other = {OBJECT_LINK, link->def.tag.id},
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
    if (links->removed_count)
        compact(world);
    uint32_t count = links->list.count ? world->count : 0;
    IndexList *groups = &world->sleepers.islands;
    union_find_reset(groups, count);
    union_find_reset(&links->ring, count);
    list_each (link, &links->list) {
        link->a = mover_index(world, link->def.a);
        if (!link->def.b)
            continue;
        link->b = mover_index(world, link->def.b);
        tie(links, groups->items, link->a, link->b);
    }
    if (links->restructured)
        linkages_build(world);
    links->stale = links->restructured = false;
}

void links_free(World *world) {
    linkages_free(&world->links);
    list_free(&world->links.list);
    list_free(&world->links.ring);
    list_free(&world->links.awake);
    list_free(&world->links.iterated);
    list_free(&world->links.broken);
}
