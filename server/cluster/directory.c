#include "server/cluster/directory.h"

#include "base/text.h"

static uint32_t whole_at(const json_t *object, const char *key) {
    return (uint32_t)clamp(json_number_at(object, key), 0, UINT32_MAX);
}

static bool flag_at(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return json_is_true(value);
}

void directory_clear(Directory *directory) {
    list_each (node, &directory->nodes)
        json_decref(node->record);
    list_each (listing, &directory->listings)
        json_decref(listing->record);
    list_free(&directory->nodes);
    list_free(&directory->listings);
    list_free(&directory->referrals);
    json_decref(directory->closed);
    directory->closed = NULL;
}

// Nodes

Node *directory_node(const Directory *directory, uint32_t id) {
    return list_find_id(&directory->nodes, id);
}

static void put_node(Directory *directory, const char *name, json_t *record) {
    uint32_t id = (uint32_t)strtoul(name, NULL, 10), position = list_seek_id(&directory->nodes, id);
    if (directory_node(directory, id)) {
        json_decref(directory->nodes.items[position].record);
        list_remove(&directory->nodes, position);
    }
    if (id && json_is_object(record))
        list_insert(&directory->nodes, position, (Node){id, .record = json_incref(record)});
}

void node_add_listing(Node *node, const Listing *listing) {
    node->rooms++;
    node->players += listing->taken;
    node->cpu += listing->cpu;
}

double node_load(const Node *node) {
    static const double room_cpu = 0.002, player_cpu = 0.0005;
    return (node->cpu + room_cpu * node->rooms + player_cpu * node->players) /
           greater(json_number_at(node->record, "threads"), 1);
}

bool node_is_draining(const Node *node) {
    return flag_at(node->record, "draining");
}

bool node_takes_rooms(const Node *node) {
    return !node->is_quiet && !node_is_draining(node) && !flag_at(node->record, "full");
}

void directory_recount(Directory *directory) {
    list_each (node, &directory->nodes)
        node->rooms = node->players = node->cpu = 0;
    list_each (listing, &directory->listings) {
        Node *node = directory_node(directory, listing->node);
        if (node)
            node_add_listing(node, listing);
    }
}

// Rooms

static int by_name(const void *listing, const void *name) {
    return strcmp(((const Listing *)listing)->name, name);
}

Listing *directory_listing(const Directory *directory, const char *name) {
    uint32_t position = list_seek(&directory->listings, name, by_name);
    return position < directory->listings.count &&
                   strcmp(directory->listings.items[position].name, name) == 0
               ? &directory->listings.items[position]
               : NULL;
}

static Listing *find_or_add_listing(Directory *directory, const char *name) {
    uint32_t position = list_seek(&directory->listings, name, by_name);
    if (!directory_listing(directory, name)) {
        list_insert(&directory->listings, position, (Listing){.scene = "", .code = ""});
        text_copy(directory->listings.items[position].name, sizeof(Name), name);
    }
    return &directory->listings.items[position];
}

static void put_owner(Directory *directory, const char *name, json_t *node) {
    Listing *listing = find_or_add_listing(directory, name);
    listing->node = (uint32_t)clamp(json_number_value(node), 0, UINT32_MAX);
    if (node)
        return;
    json_decref(listing->record);
    size_t position = (size_t)(listing - directory->listings.items);
    list_remove(&directory->listings, position);
}

static void put_room(Directory *directory, const char *name, json_t *record) {
    Listing *listing =
        record ? find_or_add_listing(directory, name) : directory_listing(directory, name);
    if (!listing)
        return;
    const json_t *shown = json_object_get(record, "shown");
    json_decref(listing->record);
    listing->record = json_incref(record);
    listing->scene = json_text_at(shown, "scene");
    listing->code = json_text_at(shown, "code");
    listing->kind = whole_at(record, "kind");
    listing->needs_scene = flag_at(record, "needs_scene");
    listing->max_players = whole_at(shown, "max_players");
    listing->is_match = flag_at(shown, "match");
    listing->cpu = clamp(json_number_at(shown, "cpu"), 0, 1);
    listing->taken = whole_at(record, "taken");
    listing->takes_newcomers = flag_at(record, "takes_newcomers");
    listing->is_in_use = flag_at(record, "in_use");
}

static void put_closed(Directory *directory, const char *name, json_t *mark) {
    directory->closed = directory->closed ? directory->closed : json_object();
    if (mark)
        json_object_set(directory->closed, name, mark);
    else
        json_object_del(directory->closed, name);
}

// Referrals

json_t *referral_describe(const Referral *referral) {
    return json_pack("{sIsIsIsbss}", "node", (json_int_t)referral->node, "client",
                     (json_int_t)referral->client, "kind", (json_int_t)referral->kind, "opens",
                     referral->opens, "room", referral->room);
}

static void put_referral(Directory *directory, const char *id, const json_t *record, Micros now) {
    Referrals *referrals = &directory->referrals;
    for (uint32_t i = referrals->count; i-- > 0;)
        if (strcmp(referrals->items[i].id, id) == 0)
            list_remove(referrals, i);
    if (!record || strlen(json_text_at(record, "room")) > MAX_NAME_BYTES)
        return;
    Referral referral = {.node = whole_at(record, "node"),
                         .client = whole_at(record, "client"),
                         .kind = whole_at(record, "kind"),
                         .opens = flag_at(record, "opens"),
                         .seen = now};
    text_copy(referral.id, sizeof referral.id, id);
    text_copy(referral.room, sizeof referral.room, json_text_at(record, "room"));
    list_push(referrals, referral);
}

// A key is its kind, a space, and a name.
void directory_apply(Directory *directory, const char *key, Reader value, Micros now) {
    const char *space = strchr(key, ' ');
    if (!space || strlen(space + 1) > MAX_NAME_BYTES)
        return;
    size_t length = (size_t)(space - key) + 1;
    json_t *record = json_loadb((const char *)value.at, reader_left(&value), JSON_DECODE_ANY, NULL);
    if (strncmp(key, "node ", length) == 0)
        put_node(directory, space + 1, record);
    else if (strncmp(key, "owner ", length) == 0)
        put_owner(directory, space + 1, record);
    else if (strncmp(key, "room ", length) == 0)
        put_room(directory, space + 1, record);
    else if (strncmp(key, "closed ", length) == 0)
        put_closed(directory, space + 1, record);
    else if (strncmp(key, "referral ", length) == 0)
        put_referral(directory, space + 1, record, now);
    json_decref(record);
}
