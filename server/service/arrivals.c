#include "server/service/arrivals.h"

#include <inttypes.h>

#include "base/text.h"
#include "physics/image.h"
#include "server/room/users.h"
#include "server/service/arriving_room.h"
#include "server/service/placement.h"
#include "server/service/rooms.h"
#include "server/service/seats.h"
#include "server/service/users.h"

#define REVIEW_EVERY (100 * MILLISECOND)

enum { MAX_ARRIVALS = 16, MAX_REFUSED = 1024 };

static ArrivingRoom *find_arrival(const Service *service, const char *name) {
    list_each (arrival, &service->membership.arrivals)
        if (strcmp((*arrival)->name, name) == 0)
            return *arrival;
    return NULL;
}

static void remove_arrival(Service *service, ArrivingRoom *arrival) {
    if (arrival->stage == ARRIVAL_DECODING)
        disk_is_done(service->disk, &arrival->job, true);
    if (arrival->room)
        room_destroy(arrival->room);
    list_remove_value(&service->membership.arrivals, arrival);
    list_free(&arrival->bytes);
    list_free(&arrival->banned);
    free(arrival);
    service->membership.next_review = 0;
}

void arrivals_abandon(Service *service) {
    while (service->membership.arrivals.count)
        remove_arrival(service, service->membership.arrivals.items[0]);
    list_free(&service->membership.arrivals);
}

// Finding them

static void fetch(Service *service, const char *name) {
    ArrivingRoom *arrival = memory_zeroed(1, sizeof *arrival);
    *arrival = (ArrivingRoom){.exchange = cluster_hurry(service->cluster),
                              .node = cluster_node(service->cluster),
                              .recovery = {service->options.room, .engine = ENGINE_VERSION}};
    text_copy(arrival->name, sizeof arrival->name, name);
    list_push(&service->membership.arrivals, arrival);
    cluster_fetch_room(service->cluster, name);
}

// Every daemon names an heir for a room whose owner is dead, and the first to reach Redis wins.
// Returns whether it has asked for anything.
static bool review_listing(Service *service, const Listing *listing) {
    const Membership *membership = &service->membership;
    bool is_own = listing->node == cluster_node(service->cluster);
    if (listing->is_marked ||
        (!is_own && directory_node(cluster_directory(service->cluster), listing->node)) ||
        cluster_has_farewell(service->cluster, listing->name) ||
        find_arrival(service, listing->name))
        return false;
    // Two daemons may have drained into each other, and then the room is better here than nowhere.
    bool can_stay =
        is_own && !service->is_leaving && !json_object_get(membership->refused, listing->name);
    const Node *heir =
        can_stay && !membership->is_draining ? NULL : placement_choose_heir(service, listing);
    if (can_stay && !heir) {
        if (membership->arrivals.count < MAX_ARRIVALS)
            fetch(service, listing->name);
        return false;
    }
    if (heir || is_own)
        cluster_give_room(service->cluster, listing->name,
                          heir && heir->id != listing->node ? heir->id : 0);
    return heir || is_own;
}

static bool want_standing_rooms(Service *service) {
    const Directory *directory = cluster_directory(service->cluster);
    bool has_asked = false;
    list_each (scene, &service->scenes) {
        const char *name = (*scene)->name;
        if (directory_listing(directory, name) || json_object_get(directory->closed, name) ||
            json_object_get(service->membership.refused, name) || rooms_find(service, name) ||
            cluster_has_farewell(service->cluster, name))
            continue;
        cluster_want_room(service->cluster, name);
        has_asked = true;
    }
    return has_asked;
}

static void review(Service *service, Micros now) {
    Directory *directory = cluster_directory(service->cluster);
    list_each (listing, &directory->listings)
        listing->is_marked = false;
    list_each (hosted, &service->rooms) {
        Listing *listing = directory_listing(directory, (*hosted)->name);
        if (listing)
            listing->is_marked = true;
    }
    bool has_asked = !service->membership.is_draining && !cluster_is_recovering(service->cluster) &&
                     want_standing_rooms(service);
    list_each (listing, &directory->listings)
        has_asked |= review_listing(service, listing);
    placement_expire_referrals(service, now);
    // Until its own record is in the directory, this daemon is no heir.
    bool is_listed = directory_node(directory, cluster_node(service->cluster));
    service->membership.next_review = has_asked || !is_listed ? now : now + REVIEW_EVERY;
}

// Redis has nothing of a room that is new, nor of one whose daemon died before its first write.
static void open_or_forget(Service *service, const char *name) {
    Scene *scene = rooms_offered_scene(service, name);
    if (scene && rooms_reserve(service, name, scene, &(RoomSetup){0}, &(Error){0})) {
        cluster_hurry(service->cluster);
        return;
    }
    cluster_close_room(service->cluster, name, false);
    persistence_request_write(service->persistence);
}

static void take_fetched(Service *service, FetchedRoom *fetched) {
    ArrivingRoom *arrival = find_arrival(service, fetched->name);
    if (!arrival || arrival->stage != ARRIVAL_FETCHING)
        return;
    if (!fetched->bytes.count) {
        open_or_forget(service, fetched->name);
        return;
    }
    arrival->bytes = fetched->bytes;
    fetched->bytes = (Buffer){0};
    arrival->stage = ARRIVAL_DECODING;
    disk_start(service->disk, &arrival->job, arriving_room_decode);
}

void arrivals_take_tidings(Service *service, Tidings *tidings, Micros now) {
    Membership *membership = &service->membership;
    list_each (fetched, &tidings->rooms)
        take_fetched(service, fetched);
    for (uint32_t i = membership->arrivals.count; i-- > 0;) {
        ArrivingRoom *arrival = membership->arrivals.items[i];
        if (arrival->stage == ARRIVAL_FETCHING &&
            arrival->exchange <= cluster_last_exchange(service->cluster))
            remove_arrival(service, arrival);
    }
    if (tidings->is_answered && now >= membership->next_review &&
        !cluster_has_left(service->cluster))
        review(service, now);
}

// Adopting them

static void refuse(Service *service, const ArrivingRoom *arrival) {
    log_line(&service->log, LOG_WARNING,
             "%s: what Redis has of it cannot be read here, so it is left for another daemon",
             arrival->name);
    if (json_object_size(service->membership.refused) < MAX_REFUSED)
        json_object_set_new(service->membership.refused, arrival->name, json_true());
    cluster_give_room(service->cluster, arrival->name, 0);
}

// The rules will want their players' profiles as they start.
static void read_users(Service *service, ArrivingRoom *arrival) {
    IndexList ids = {0};
    room_list_players(arrival->room, &ids);
    list_each (id, &ids) {
        AccountRequest read = {.op = ACCOUNT_READ_USER};
        room_find_user(arrival->room, &(Ref){.id = *id}, read.user, read.name, &(Error){0});
        account_queue_add(&service->accounts, read,
                          (AccountOrigin){.arrival = arrival, .player = *id});
    }
    arrival->users_unread = ids.count;
    arrival->stage = ARRIVAL_READING_USERS;
    list_free(&ids);
}

static void log_arrival(Service *service, const ArrivingRoom *arrival, bool differs) {
    const char *name = arrival->name;
    RoomStatus status = room_status(arrival->room);
    log_line(&service->log, LOG_INFO, "%s: %s at tick %" PRIu64 " with %u players", name,
             arrival->is_handed_over ? "moved here" : "taken over", status.tick, status.seated);
    if (differs)
        log_line(
            &service->log, LOG_WARNING,
            "%s: its scene or its rules differ from this daemon's. It keeps its own until it is "
            "reset",
            name);
    if (arrival->recovery.engine != ENGINE_VERSION)
        log_line(&service->log, LOG_WARNING,
                 "%s: it is from engine version %u, and this is version %d", name,
                 arrival->recovery.engine, ENGINE_VERSION);
}

// Its image is stored again, as it is before its rules start, so that the journal follows from it.
static void adopt(Service *service, ArrivingRoom *arrival) {
    Room *room = arrival->room;
    Scene *offered = rooms_offered_scene(service, room_scene(room)->name);
    bool differs = offered && offered->version != room_scene(room)->version;
    log_arrival(service, arrival, differs);
    if (differs)
        room_offer_scene(room, offered);
    else if (offered)
        stored_room_offer_scene(room, offered);
    if (!arrival->is_handed_over)
        room_number_events_by_date(room, service->host.date(service->host.context));
    Buffer image = {0};
    room_write(room, &image);
    HostedRoom *hosted = rooms_adopt(service, room, &image);
    list_free(&image);
    stored_room_start_rules(room);
    if (arrival->is_handed_over)
        seats_read_replies(hosted, arrival->replies);
    list_each (player, &arrival->banned)
        users_check_ban(service, hosted, list_find_id(&hosted->seats, *player)->holder.user);
    arrival->room = NULL;
    cluster_hurry(service->cluster);
}

void arrivals_work(Service *service) {
    Membership *membership = &service->membership;
    for (uint32_t i = membership->arrivals.count; i-- > 0;) {
        ArrivingRoom *arrival = membership->arrivals.items[i];
        bool is_decoded =
            arrival->stage == ARRIVAL_DECODING && disk_is_done(service->disk, &arrival->job, false);
        if (is_decoded && arrival->room)
            read_users(service, arrival);
        else if (is_decoded)
            refuse(service, arrival);
        bool is_ready = arrival->stage == ARRIVAL_READING_USERS && !arrival->users_unread;
        if (is_ready && !rooms_find(service, arrival->name))
            adopt(service, arrival);
        if (is_ready || (is_decoded && !arrival->room))
            remove_arrival(service, arrival);
    }
}
