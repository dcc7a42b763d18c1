#include "server/service/routing.h"

#include <inttypes.h>
#include <strings.h>
#include <xxhash.h>

#include "server/runner/answer.h"
#include "server/service/mailbox.h"
#include "server/service/placement.h"
#include "server/service/rooms.h"

// What a look at the directory counts for against its connection's share.
#define COST_OF_LOOK MILLISECOND
// For a room that is on its way here.
#define LONGEST_WAIT SECOND

enum { FALLBACKS = 4 };

// Addresses

static void add_address(json_t *object, const Node *node) {
    json_object_set(object, "server", json_object_get(node->record, "server"));
    json_object_set(object, "url", json_object_get(node->record, "url"));
}

// One at this daemon's own address is its last run, whose lease has yet to lapse.
static bool is_reachable(const Service *service, const Node *node) {
    return node && !node->is_quiet &&
           strcmp(json_text_at(node->record, "server"),
                  json_text_at(service->membership.address, "server")) != 0;
}

static json_t *describe_place(const Service *service, const Node *node, const char *room) {
    json_t *place = json_pack("{ss}", "room", room);
    if (is_reachable(service, node))
        add_address(place, node);
    return place;
}

static const Node *owner_of(const Service *service, const char *room) {
    const Directory *directory = cluster_directory(service->cluster);
    const Listing *listing = directory_listing(directory, room);
    return listing ? directory_node(directory, listing->node) : NULL;
}

json_t *routing_whereabouts(const Service *service, const char *room) {
    return describe_place(service, owner_of(service, room), room);
}

static void point_to(const Service *service, Ticket *ticket, const Node *node, const char *room) {
    Error *error = &ticket->errand.error;
    if (!is_reachable(service, node)) {
        error_set(error, ERROR_BUSY, BETWEEN_DAEMONS, room);
        return;
    }
    error_set(error, ERROR_MOVED, "the room \"%s\" is at %.128s; send the command there", room,
              json_text_at(node->record, "server"));
    json_decref(ticket->reply_to.whereabouts);
    ticket->reply_to.whereabouts = describe_place(service, node, room);
}

void routing_point_to(const Service *service, Ticket *ticket, const char *room) {
    point_to(service, ticket, owner_of(service, room), room);
}

// Those that follow this one by number, so that the clients of a dead daemon do not all ask the
// same.
static json_t *list_fallbacks(const Service *service) {
    const Directory *directory = cluster_directory(service->cluster);
    uint32_t first = list_seek_id(&directory->nodes, cluster_node(service->cluster));
    json_t *list = json_array();
    for (uint32_t i = 0; i < directory->nodes.count && json_array_size(list) < FALLBACKS; i++) {
        const Node *node = &directory->nodes.items[(first + i) % directory->nodes.count];
        json_t *address = json_object();
        add_address(address, node);
        if (!node->is_quiet)
            json_array_append(list, address);
        json_decref(address);
    }
    return list;
}

// Seats' secrets

// It is keyed, so that a forged secret cannot show whether a private room is there.
static uint64_t tag_of(const Service *service, const char *room) {
    const char *key = cluster_secrets(service->cluster)->key;
    return XXH3_64bits_withSeed(room, strlen(room), XXH3_64bits(key, strlen(key)));
}

void routing_prepare_join(const Service *service, const HostedRoom *hosted, Errand *errand) {
    if (!service->cluster)
        return;
    json_decref(errand->nodes);
    errand->nodes = list_fallbacks(service);
    if (*errand->applicant.secret)
        snprintf(errand->applicant.secret + SECRET_DIGITS, TAG_DIGITS + 1, "%016" PRIx64,
                 tag_of(service, hosted->name));
}

// Finding the room

static bool is_quick_join(const Command *command) {
    return command->op == OP_JOIN && *command->scene && !*command->resume && !*command->code;
}

static bool needs_room(const Command *command) {
    return !(command_is_about_the_daemon(command) &&
             (command->op != OP_STATS || !*command->room)) &&
           !command_is_for_the_database(command);
}

// A player's inputs would wait behind a parked command, so a player gets the lists as they stand.
static bool needs_directory(const Service *service, const Connection *connection,
                            const Command *command) {
    if (command->op == OP_ROOMS || command->op == OP_NODES || command->op == OP_DRAIN)
        return !connection->room;
    if (*command->resume)
        return !rooms_find_by_secret(service, command->resume);
    if (*command->code)
        return !rooms_find_by_code(service, command->code);
    return is_quick_join(command) ||
           (needs_room(command) &&
            !rooms_find(service,
                        *command->room ? command->room : rooms_default(service, connection)));
}

static const Listing *find_by_key(const Service *service, const Command *command) {
    uint64_t tag = strlen(command->resume) == SECRET_DIGITS + TAG_DIGITS
                       ? strtoull(command->resume + SECRET_DIGITS, NULL, 16)
                       : 0;
    list_each (listing, &cluster_directory(service->cluster)->listings)
        if (*command->resume ? tag_of(service, listing->name) == tag
                             : strcasecmp(listing->code, command->code) == 0)
            return listing;
    return NULL;
}

// The name of the room that it is for, if the cluster has one or is about to. Otherwise NULL.
static const char *find_room(const Service *service, const Connection *connection,
                             const Errand *errand) {
    const Directory *directory = cluster_directory(service->cluster);
    const Command *command = &errand->command;
    if (*command->resume || *command->code) {
        const Listing *listing = find_by_key(service, command);
        return listing ? listing->name : NULL;
    }
    const char *name = *command->room ? command->room : rooms_default(service, connection);
    const Listing *listing = directory_listing(directory, name);
    if (!listing)
        return rooms_offered_scene(service, name) && !json_object_get(directory->closed, name)
                   ? name
                   : NULL;
    return !*listing->code || errand->is_admin || strcmp(name, connection->left_for) == 0 ? name
                                                                                          : NULL;
}

// Deciding

typedef enum { WAY_HERE, WAY_ANSWERED, WAY_REFERRED, WAY_UNKNOWN } Way;

static bool can_look(const Service *service) {
    return !cluster_outage(service->cluster) && !cluster_has_left(service->cluster);
}

// While the directory may lack rooms, a client that is told of none would give up its seat.
static Way refuse_if_unsure(const Service *service, Ticket *ticket) {
    if (can_look(service) && !cluster_is_recovering(service->cluster))
        return WAY_HERE;
    error_set(&ticket->errand.error, ERROR_BUSY, "%s; try again shortly",
              cluster_outage(service->cluster) ? cluster_outage(service->cluster)
              : cluster_has_left(service->cluster)
                  ? IS_STOPPING
                  : "Redis has lost its data, and is being refilled");
    return WAY_ANSWERED;
}

static Way find_way_to_place(Service *service, Ticket *ticket) {
    if (refuse_if_unsure(service, ticket) == WAY_ANSWERED)
        return WAY_ANSWERED;
    if (!ticket->is_referred)
        placement_take_referral(service, ticket);
    if (ticket->is_referred && !service->membership.is_draining)
        return WAY_HERE;
    Place place;
    if (!placement_choose_place(service, ticket, &place))
        return WAY_ANSWERED;
    if (!place.node || place.node->id == cluster_node(service->cluster) ||
        (!is_reachable(service, place.node) && !service->membership.is_draining))
        return WAY_HERE;
    point_to(service, ticket, place.node, place.room);
    return place.is_promised && placement_refer(service, ticket, &place) ? WAY_REFERRED
                                                                         : WAY_ANSWERED;
}

// Nothing else could remove a room whose scene is gone, or whose bytes no daemon can read.
static bool close_if_stranded(Service *service, Ticket *ticket, const char *room) {
    const Listing *listing = directory_listing(cluster_directory(service->cluster), room);
    if (!listing || owner_of(service, room) || !can_look(service) ||
        placement_choose_heir(service, listing))
        return false;
    cluster_close_room(service->cluster, room, rooms_offered_scene(service, room));
    ticket->errand.is_ok = ticket->reply_to.awaits_disk = true;
    answer_write_ok(0, NULL, ticket->errand.command.ref, &ticket->errand.reply);
    return true;
}

static Way find_way(Service *service, const Connection *connection, Ticket *ticket) {
    const Command *command = &ticket->errand.command;
    if (!needs_room(command))
        return WAY_HERE;
    const char *room =
        is_quick_join(command) ? NULL : find_room(service, connection, &ticket->errand);
    if (is_quick_join(command) || (command->op == OP_OPEN && !room && *command->room))
        return find_way_to_place(service, ticket);
    if (command->op == OP_OPEN && *command->room) {
        error_set(&ticket->errand.error, ERROR_BAD_REQUEST, OPEN_ALREADY, room);
        return WAY_ANSWERED;
    }
    if (!room)
        return refuse_if_unsure(service, ticket);
    if (rooms_find(service, room))
        return WAY_HERE;
    const Node *owner = owner_of(service, room);
    if (owner && owner->id == cluster_node(service->cluster) && can_look(service) &&
        service_now(service) - ticket->parked_at < LONGEST_WAIT)
        return WAY_UNKNOWN;
    if (command->op != OP_CLOSE || !*command->room || !close_if_stranded(service, ticket, room))
        point_to(service, ticket, owner, room);
    return WAY_ANSWERED;
}

static void park(Service *service, Connection *connection, Ticket *ticket) {
    mailbox_hold(connection);
    reply_defer(&service->replies, &ticket->reply_to);
    ticket->awaited_exchange = cluster_hurry(service->cluster);
    list_push(&service->membership.parked, ticket);
}

// The other daemon must hear of a referral before its client gets there, so that reply waits too.
bool routing_takes(Service *service, Connection *connection, Ticket *ticket) {
    if (!service->cluster || !needs_directory(service, connection, &ticket->errand.command))
        return false;
    Way way = WAY_UNKNOWN;
    if (ticket->parked_at || !can_look(service)) {
        way = find_way(service, connection, ticket);
        if (way == WAY_UNKNOWN)
            service->membership.next_review = 0;
    } else {
        ticket->parked_at = service_now(service);
        connection_charge(connection, COST_OF_LOOK);
    }
    ticket->is_decided = way == WAY_REFERRED;
    if (way == WAY_ANSWERED)
        ticket_answer(service, ticket);
    else if (way != WAY_HERE)
        park(service, connection, ticket);
    return way != WAY_HERE;
}

void routing_unpark(Service *service, Tickets *ready) {
    Tickets *parked = &service->membership.parked;
    uint32_t kept = 0;
    list_each (each, parked) {
        Ticket *ticket = *each;
        if (ticket->awaited_exchange > cluster_last_exchange(service->cluster) &&
            can_look(service)) {
            parked->items[kept++] = ticket;
            continue;
        }
        Connection *connection =
            connections_find(&service->connections, ticket->errand.route.connection);
        if (connection)
            mailbox_release(service, connection);
        if (ticket->is_decided)
            ticket_answer(service, ticket);
        else
            list_push(ready, ticket);
    }
    parked->count = kept;
}
