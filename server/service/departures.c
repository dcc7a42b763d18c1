#include "server/service/departures.h"

#include "base/text.h"
#include "server/runner/answer.h"
#include "server/service/homecoming.h"
#include "server/service/listings.h"
#include "server/service/mailbox.h"
#include "server/service/placement.h"
#include "server/service/rooms.h"
#include "server/service/routing.h"
#include "server/service/scheduler.h"
#include "server/service/seats.h"
#include "server/store/records.h"

// After its last room has gone, a daemon stays to send on the commands that were on their way.
#define LINGER (200 * MILLISECOND)
#define PATIENCE_WITH_REDIS (5 * SECOND)
#define LONGEST_LEAVING (60 * SECOND)

// Few, so that each stands still only briefly.
enum { MAX_DEPARTURES = 8 };

// Moving a room

static const Node *choose_heir(const Service *service, const HostedRoom *hosted) {
    const Listing *listing = directory_listing(cluster_directory(service->cluster), hosted->name);
    return listing ? placement_choose_heir(service, listing) : NULL;
}

static void send_farewell(Service *service, HostedRoom *hosted, Micros now) {
    Buffer entries = hosted->turn.packed, replies = {0};
    hosted->turn.packed = (Buffer){0};
    seats_write_replies(service, hosted, &replies);
    entry_write(&entries, STORED_REPLIES, &replies);
    list_free(&replies);
    json_t *record = listing_describe(service, hosted, now);
    cluster_move_room(service->cluster, hosted->name, hosted->heir, record, entries);
    json_decref(record);
    persistence_close_room(service->persistence, hosted->stored);
    persistence_request_write(service->persistence);
    hosted->stored = NULL;
    hosted->passage = PASSAGE_SENT;
}

void departures_give_up(Service *service, HostedRoom *hosted) {
    hosted->passage = PASSAGE_SENT;
    list_each (entry, &service->connections)
        if (entry->connection->room == hosted)
            text_copy(entry->connection->left_for, sizeof(Name), hosted->name);
    json_t *whereabouts = hosted->turn.whereabouts = routing_whereabouts(service, hosted->name);
    if (scheduler_run_here(service, hosted, TURN_GONE)) {
        list_each (ticket, &hosted->tickets)
            routing_point_to(service, *ticket, hosted->name);
        refuse_tickets(service, hosted, NULL);
        rooms_remove(service, hosted);
    }
    json_decref(whereabouts);
}

// A player's change to a user is answered later than its write, and that reply must move too.
static bool owes_reply(const HostedRoom *hosted, const AccountBatch *batch) {
    list_each (origin, &batch->origins)
        list_each (seat, &hosted->seats)
            if (origin->write && origin->ticket &&
                origin->ticket->reply_to.seat_replies == seat->replies)
                return true;
    return false;
}

// After a failed write, that reply waits for a checkpoint, and the checkpoint for this room.
static void tend_packed(Service *service, HostedRoom *hosted, Micros now) {
    if (owes_reply(hosted, &service->accounts.running) ||
        owes_reply(hosted, &service->accounts.passing) ||
        owes_reply(hosted, &service->accounts.waiting))
        persistence_take_image(service->persistence, hosted->stored);
    else
        send_farewell(service, hosted, now);
}

// Returns how many are still on their way out.
static uint32_t tend_departures(Service *service, Micros now) {
    uint32_t count = 0;
    for (uint32_t i = service->rooms.count; i-- > 0;) {
        HostedRoom *hosted = service->rooms.items[i];
        if (hosted->passage == PASSAGE_PACKED)
            tend_packed(service, hosted, now);
        if (hosted->passage == PASSAGE_SENT &&
            !cluster_has_farewell(service->cluster, hosted->name))
            departures_give_up(service, hosted);
        else
            count += hosted->passage != PASSAGE_NONE;
    }
    return count;
}

// A daemon that is stopping leaves a room that has no heir in Redis, for the next that can run it.
// Returns the name of one that must stay for want of an heir, or NULL.
static const char *begin_departures(Service *service, uint32_t count) {
    const char *stranded = NULL;
    list_each (each, &service->rooms) {
        HostedRoom *hosted = *each;
        if (count == MAX_DEPARTURES || hosted->passage || !hosted->is_open || hosted->is_closing ||
            !directory_listing(cluster_directory(service->cluster), hosted->name))
            continue;
        const Node *heir = choose_heir(service, hosted);
        if (!heir && !service->is_leaving) {
            stranded = hosted->name;
            continue;
        }
        count++;
        hosted->heir = heir ? heir->id : 0;
        hosted->passage = PASSAGE_PACKING;
        hosted->due = service->rooms_due = 0;
    }
    return count ? NULL : stranded;
}

// Draining

static bool is_drained(const Service *service) {
    const Node *own =
        directory_node(cluster_directory(service->cluster), cluster_node(service->cluster));
    return !service->rooms.count && !service->membership.arrivals.count &&
           !cluster_has_farewell(service->cluster, NULL) && own && own->rooms == 0 &&
           node_is_draining(own);
}

// `stranded` is NULL if it has succeeded.
static void answer_drain(Service *service, Ticket *ticket, const char *stranded) {
    Errand *errand = &ticket->errand;
    errand->is_ok = !stranded;
    if (stranded)
        error_set(&errand->error, ERROR_BUSY, "no other daemon can take the room \"%s\"", stranded);
    else
        answer_write_ok(0, NULL, errand->command.ref, &errand->reply);
    ticket->reply_to.awaits_disk = false;
    ticket_answer(service, ticket);
}

static void answer_drains(Service *service, const char *stranded) {
    list_each (ticket, &service->membership.drains) {
        Connection *connection =
            connections_find(&service->connections, (*ticket)->errand.route.connection);
        if (connection)
            mailbox_release(service, connection);
        answer_drain(service, *ticket, stranded);
    }
    service->membership.drains.count = 0;
}

static const char *find_stranded(const Service *service) {
    const char *stranded = NULL;
    list_each (hosted, &service->rooms)
        if (!(*hosted)->is_closing && !(*hosted)->passage &&
            directory_listing(cluster_directory(service->cluster), (*hosted)->name) &&
            !choose_heir(service, *hosted))
            stranded = (*hosted)->name;
    directory_recount(cluster_directory(service->cluster));
    return stranded;
}

// One that could not be finished is not begun.
void departures_drain(Service *service, Connection *connection, Ticket *ticket) {
    Membership *membership = &service->membership;
    bool was_draining = membership->is_draining;
    membership->is_draining = true;
    const char *stranded = find_stranded(service);
    if (stranded) {
        membership->is_draining = was_draining;
        answer_drain(service, ticket, stranded);
        return;
    }
    if (!was_draining)
        log_line(&service->log, LOG_INFO, "draining %u rooms", service->rooms.count);
    mailbox_hold(connection);
    reply_defer(&service->replies, &ticket->reply_to);
    list_push(&membership->drains, ticket);
    cluster_hurry(service->cluster);
}

// Leaving

bool service_leave_cluster(Service *service) {
    if (!service->cluster || service->is_leaving)
        return false;
    service->is_leaving = service->membership.is_draining = true;
    service->membership.leaving_since = service->membership.last_progress = service_now(service);
    service->membership.first_exchange = cluster_hurry(service->cluster);
    return true;
}

bool departures_may_leave(const Service *service) {
    return service->is_leaving && is_drained(service) && !service->replies.held.count &&
           !service->accounts.bytes;
}

bool service_has_left_cluster(const Service *service) {
    const Membership *membership = &service->membership;
    Micros now = service_now(service);
    return service->is_leaving &&
           (now - membership->last_progress >
                (cluster_has_left(service->cluster) ? LINGER : PATIENCE_WITH_REDIS) ||
            now - membership->leaving_since > LONGEST_LEAVING);
}

Micros departures_work(Service *service, Micros now) {
    Membership *membership = &service->membership;
    if (!membership->is_draining)
        return FOREVER;
    uint32_t count = tend_departures(service, now);
    bool can_store =
        !persistence_trouble(service->persistence) && !cluster_has_left(service->cluster);
    membership->last_progress = can_store ? now : membership->last_progress;
    const char *stranded =
        can_store && cluster_last_exchange(service->cluster) >= membership->first_exchange
            ? begin_departures(service, count)
            : NULL;
    if (stranded || is_drained(service))
        answer_drains(service, stranded);
    if (stranded) {
        log_line(&service->log, LOG_WARNING,
                 "the drain has ended, since no other daemon can take %s", stranded);
        membership->is_draining = false;
    }
    if (departures_may_leave(service))
        cluster_hurry(service->cluster);
    return cluster_has_left(service->cluster) ? now + LINGER / 4 : FOREVER;
}
