#include "physics/linkages.h"

#include "physics/joints.h"
#include "physics/union_find.h"

// A linkage is factored if that takes no more steps than this.
enum { FACTORING_BASE = 150000, FACTORING_PER_ROW = 400 };

enum { MAX_ROWS_OFF_HUB = 36 };

// The bounds of a stout linkage.
enum { MAX_STOUT_LINKS = 16, MAX_STOUT_MASS_RATIO = 10 };

static int compare_pairs(const void *a, const void *b) {
    const Pair *first = a, *second = b;
    return first->a != second->a ? compare_indices(&first->a, &second->a)
                                 : compare_indices(&first->b, &second->b);
}

// Two rows are neighbours if they act on the same free mover, unless that is a hub, whose unknowns
// they then have as neighbours. `ends` has each mover with twice a row, plus the end. Returns false
// if there are too many.
static bool find_neighbours(const PairList *ends, uint64_t budget, Row *rows, uint32_t row_count,
                            IndexList *neighbours, HubUnknowns *hubs) {
    uint64_t entries = 0;
    for (uint32_t first = 0, end = 0; first < ends->count; first = end) {
        while (end < ends->count && ends->items[end].a == ends->items[first].a)
            end++;
        bool is_hub = end - first > MAX_ROWS_OFF_HUB;
        entries += (uint64_t)(end - first) * (is_hub ? HUB_PARTS : end - first);
        if (entries > budget)
            return false;
        for (uint32_t i = first; i < end; i++) {
            uint32_t row = ends->items[i].b / 2;
            rows[row].is_on_hub[ends->items[i].b % 2] = is_hub;
            for (uint32_t j = 0; is_hub && j < HUB_PARTS; j++)
                list_push(&neighbours[row], row_count + hubs->count + j);
            for (uint32_t j = first; !is_hub && j < end; j++)
                if (i != j)
                    list_push(&neighbours[row], ends->items[j].b / 2);
        }
        for (HubPart part = 0; is_hub && part < HUB_PARTS; part++)
            list_push(hubs, (HubUnknown){ends->items[first].b / 2, ends->items[first].b % 2, part});
    }
    return true;
}

static void put_in_order(Links *links, Linkage *linkage, const Row *rows, const uint32_t *order) {
    uint32_t *places = memory_zeroed(linkage->row_count, sizeof *places);
    for (uint32_t row = 0; row < linkage->row_count; row++) {
        list_push(&links->rows, rows[order[row]]);
        places[order[row]] = row;
    }
    HubUnknowns hubs = {0};
    for (uint32_t column = linkage->row_count; column < linkage->matrix.size; column++) {
        HubUnknown hub = linkage->hubs.items[order[column] - linkage->row_count];
        list_push(&hubs, (HubUnknown){places[hub.row], hub.end, hub.part});
    }
    list_free(&linkage->hubs);
    linkage->hubs = hubs;
    free(places);
}

// Gives it its rows, in the order in which they are best eliminated, unless it is a mesh.
static void plan_factoring(World *world, Linkage *linkage) {
    Links *links = &world->links;
    Row *rows = memory_resize(NULL, (size_t)linkage->link_count * MAX_LINK_ROWS, sizeof *rows);
    uint32_t count = 0;
    PairList ends = {0};
    for (uint32_t i = 0; i < linkage->link_count; i++) {
        const Link *link = linkage_link(links, linkage, i);
        for (uint32_t left = joint_rows(link->def, rows + count); left; left--, count++) {
            rows[count].link = (uint32_t)(link - links->list.items);
            rows[count].is_on_hub[0] = rows[count].is_on_hub[1] = false;
            for (int end = 0; end < 2; end++)
                if (link_free_end(world, link, end) != NO_MOVER)
                    list_push(&ends, (Pair){link_free_end(world, link, end), 2 * count + end});
        }
    }
    list_sort(&ends, compare_pairs);

    uint64_t budget = FACTORING_BASE + (uint64_t)FACTORING_PER_ROW * count;
    uint32_t most = count + HUB_PARTS * (ends.count / MAX_ROWS_OFF_HUB);
    IndexList *neighbours = memory_zeroed(most, sizeof *neighbours);
    uint32_t *order = memory_zeroed(most, sizeof *order);
    linkage->is_mesh = !find_neighbours(&ends, budget / 8, rows, count, neighbours, &linkage->hubs);
    for (uint32_t row = 0; row < count; row++)
        indices_sort_uniquely(&neighbours[row]);
    linkage->is_mesh =
        linkage->is_mesh || !sparse_analyse(&linkage->matrix, neighbours,
                                            count + linkage->hubs.count, count, budget, order);
    linkage->is_planned = true;
    linkage->first_row = links->rows.count;
    linkage->row_count = linkage->is_mesh ? 0 : count;
    if (!linkage->is_mesh)
        put_in_order(links, linkage, rows, order);
    for (uint32_t row = 0; row < most; row++)
        list_free(&neighbours[row]);
    free(rows);
    free(order);
    free(neighbours);
    list_free(&ends);
}

static void add_linkage(World *world, const Pair *members, uint32_t count) {
    Links *links = &world->links;
    Linkage linkage = {.first_link = links->order.count, .link_count = count};
    IndexList ends = {0}; // all that are fixed count as one
    for (const Pair *member = members; member < members + count; member++) {
        for (int end = 0; end < 2; end++)
            list_push(&ends, link_free_end(world, &links->list.items[member->b], end));
        list_push(&links->order, member->b);
    }
    indices_sort_uniquely(&ends);
    linkage.has_loop = count >= ends.count;
    list_free(&ends);
    list_push(&links->linkages, linkage);
}

// Each link that has a free end, as the root of its movers and its position.
static PairList group_links(World *world) {
    IndexList *roots = &world->sleepers.islands;
    union_find_reset(roots, world->links.list.count ? world->count : 0);
    PairList members = {0};
    list_each (link, &world->links.list) {
        uint32_t a = link_free_end(world, link, 0), b = link_free_end(world, link, 1);
        if (a != NO_MOVER && b != NO_MOVER)
            union_find_join(roots->items, a, b);
        if (a != NO_MOVER || b != NO_MOVER)
            list_push(&members,
                      (Pair){a != NO_MOVER ? a : b, (uint32_t)(link - world->links.list.items)});
    }
    list_each (member, &members)
        member->a = union_find_root(roots->items, member->a);
    list_sort(&members, compare_pairs);
    return members;
}

void linkages_build(World *world) {
    Links *links = &world->links;
    linkages_free(links);
    PairList members = group_links(world);
    for (uint32_t first = 0, end = 0; first < members.count; first = end) {
        while (end < members.count && members.items[end].a == members.items[first].a)
            end++;
        add_linkage(world, members.items + first, end - first);
    }
    list_free(&members);
    list_each (link, &links->list) {
        uint32_t a = link->ends[0], b = link->ends[1];
        if (b && !link->def->collide)
            list_push(&links->exempt, a < b ? (Pair){a, b} : (Pair){b, a});
    }
    list_sort(&links->exempt, compare_pairs);
}

// A short tree of hinges between like masses, such as a ragdoll, holds well under iteration. It
// must be one that loses energy anyway.
static bool is_stout(const World *world, const Linkage *linkage) {
    if (linkage->has_loop || linkage->link_count > MAX_STOUT_LINKS)
        return false;
    bool is_lossy = false;
    double least = INFINITY, most = 0;
    for (uint32_t i = 0; i < linkage->link_count; i++) {
        const Link *link = linkage_link(&world->links, linkage, i);
        if (link->def->type != LINK_HINGE || is_set(link->def->breaks_at))
            return false;
        is_lossy |=
            is_set(link->def->limits.low) || is_set(link->def->motor) || link->def->damping > 0;
        for (int end = 0; end < 2; end++) {
            uint32_t mover = link_free_end(world, link, end);
            if (mover != NO_MOVER) {
                least = lesser(least, world->bodies[mover].inverse_mass);
                most = greater(most, world->bodies[mover].inverse_mass);
            }
        }
    }
    return is_lossy && most <= MAX_STOUT_MASS_RATIO * least;
}

static void flag_movers(World *world, const Linkage *linkage, uint32_t flag) {
    for (uint32_t i = 0; i < linkage->link_count; i++) {
        for (int end = 0; end < 2; end++) {
            uint32_t mover = link_free_end(world, linkage_link(&world->links, linkage, i), end);
            if (mover != NO_MOVER)
                world->bodies[mover].flags |= flag;
        }
    }
}

void linkages_find_awake(World *world) {
    Links *links = &world->links;
    links->awake.count = links->iterated.count = 0;
    list_each (linkage, &links->linkages) {
        if (world->bodies[linkage_link(links, linkage, 0)->a].flags & BODY_ASLEEP)
            continue;
        bool is_iterated = world->is_busy && is_stout(world, linkage);
        if (!is_iterated && !linkage->is_planned)
            plan_factoring(world, linkage);
        linkage->keeps_account = !is_iterated && linkage->is_mesh;
        is_iterated |= linkage->is_mesh;
        IndexList *list = is_iterated ? &links->iterated : &links->awake;
        list_push(list, (uint32_t)(linkage - links->linkages.items));
        flag_movers(world, linkage, is_iterated ? BODY_ITERATED : BODY_SUBSTEPPED);
    }
}

void linkages_free(Links *links) {
    list_each (linkage, &links->linkages) {
        sparse_free(&linkage->matrix);
        list_free(&linkage->hubs);
    }
    list_free(&links->linkages);
    list_free(&links->order);
    list_free(&links->rows);
    list_free(&links->exempt);
}
