// The list of links, and which movers they tie together. joints.c solves them.
#include "physics/links.h"
#include "physics/sleep.h"

static void changed(World *world, const LinkDef *def) {
    for (int end = 0; end < 2; end++) {
        uint32_t id = end ? def->b : def->a;
        if (id)
            sleep_disturb(world, mover_index(world, id));
    }
    world->links.stale = true;
    world->geometry.version++;
}

static Vec position_of(const World *world, uint32_t id) {
    return world->bodies[mover_index(world, id)].at;
}

uint32_t world_put_link(World *world, const LinkDef *def) {
    Link link = {.def = *def}, *old = list_find_id(&world->links.list, def->tag.id);
    if (!is_set(def->length))
        link.def.length = vec_distance(position_of(world, def->a),
                                       def->b ? position_of(world, def->b) : def->anchor);
    if (old) {
        changed(world, &old->def);
        *old = link;
    } else {
        link.def.tag.id = ++world->last_geometry_id;
        list_push(&world->links.list, link);
    }
    changed(world, &link.def);
    world->bodies[mover_index(world, link.def.a)].flags |= BODY_LINKED;
    if (link.def.b)
        world->bodies[mover_index(world, link.def.b)].flags |= BODY_LINKED;
    world->geometry.links = world->links.list.count;
    return link.def.tag.id;
}

void world_remove_link(World *world, uint32_t id) {
    uint32_t position = list_position_of_id(&world->links.list, id);
    changed(world, &world->links.list.items[position].def);
    list_remove(&world->links.list, position);
    world->geometry.links = world->links.list.count;
}

const LinkDef *world_link_after(const World *world, uint32_t id) {
    uint32_t position = list_seek_id(&world->links.list, id + 1);
    return position < world->links.list.count ? &world->links.list.items[position].def : NULL;
}

static bool has_removed_end(const World *world, const Link *link) {
    return (world->bodies[link->a].flags | world->bodies[link->def.b ? link->b : link->a].flags) &
           BODY_REMOVED;
}

void links_drop(World *world, uint32_t id) {
    uint32_t kept = 0;
    list_each (link, &world->links.list) {
        if (id ? link->def.a == id || link->def.b == id : has_removed_end(world, link))
            changed(world, &link->def);
        else
            world->links.list.items[kept++] = *link;
    }
    world->geometry.links = world->links.list.count = kept;
}

// Swapping the successors of two movers on different rings makes one ring of them.
static void tie(Links *links, uint32_t *groups, uint32_t a, uint32_t b) {
    uint32_t group_a = union_find_root(groups, a), group_b = union_find_root(groups, b);
    if (group_a == group_b)
        return;
    groups[group_a] = group_b;
    uint32_t after_a = links->ring.items[a];
    links->ring.items[a] = links->ring.items[b];
    links->ring.items[b] = after_a;
}

void links_refresh(World *world) {
    Links *links = &world->links;
    if (!links->stale)
        return;
    links->stale = false;
    uint32_t count = links->list.count ? world->count : 0;
    IndexList *groups = &world->sleepers.islands;
    list_resize(groups, count);
    list_resize(&links->ring, count);
    list_clear_to(&links->degree, count);
    for (uint32_t mover = 0; mover < count; mover++)
        groups->items[mover] = links->ring.items[mover] = mover;
    list_each (link, &links->list) {
        link->a = mover_index(world, link->def.a);
        links->degree.items[link->a]++;
        if (!link->def.b)
            continue;
        link->b = mover_index(world, link->def.b);
        links->degree.items[link->b]++;
        tie(links, groups->items, link->a, link->b);
    }
}

void links_free(World *world) {
    list_free(&world->links.list);
    list_free(&world->links.ring);
    list_free(&world->links.degree);
}
