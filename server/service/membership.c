#include "server/service/membership.h"

#include "base/text.h"
#include "server/service/account_outcomes.h"
#include "server/service/agreement.h"
#include "server/service/arrivals.h"
#include "server/service/departures.h"
#include "server/service/listings.h"
#include "server/service/mailbox.h"
#include "server/service/rooms.h"
#include "server/service/scheduler.h"
#include "server/service/secrets.h"
#include "server/service/users.h"

enum { MAX_ORIGINS = 1024 };

// Beginning and ending

static void open_stores(Service *service) {
    AccountQueue *accounts = &service->accounts;
    *accounts = (AccountQueue){cluster_account_store(service->cluster), &service->log,
                               .last_serial = accounts->last_serial};
    service_set_persistence(service, persistence_create(cluster_room_store(service->cluster),
                                                        (Buffer){0}, &service->log));
}

void service_join_cluster(Service *service, const ClusterConfig *config) {
    // Another daemon may have them already. Those that none has are opened again.
    while (service->rooms.count)
        rooms_remove(service, service->rooms.items[0]);
    ClusterSecrets secrets;
    ResumeSecret id;
    make_key(&service->host, secrets.key);
    make_secret(&service->host, secrets.token);
    make_secret(&service->host, id);
    service->cluster = cluster_create(config->link, service->disk, id, &secrets);
    service->membership =
        (Membership){.address = json_pack("{ss ss* ss*}", "server", config->server, "url",
                                          config->url, "origin", config->origin),
                     .origins = json_object(),
                     .refused = json_object()};
    account_queue_close(&service->accounts);
    open_stores(service);
}

bool service_has_joined(const Service *service) {
    const Directory *directory = cluster_directory(service->cluster);
    bool has_joined = directory_node(directory, cluster_node(service->cluster));
    list_each (scene, &service->scenes) {
        const Listing *listing = directory_listing(directory, (*scene)->name);
        has_joined &=
            (listing && (listing->record || listing->node != cluster_node(service->cluster))) ||
            json_object_get(directory->closed, (*scene)->name) ||
            json_object_get(service->membership.refused, (*scene)->name) ||
            cluster_is_recovering(service->cluster);
    }
    return has_joined;
}

static void free_tickets(Tickets *tickets) {
    list_each (ticket, tickets)
        ticket_free(*ticket);
    list_free(tickets);
}

void membership_end(Service *service) {
    Membership *membership = &service->membership;
    arrivals_abandon(service);
    free_tickets(&membership->parked);
    free_tickets(&membership->drains);
    json_decref(membership->address);
    json_decref(membership->published);
    json_decref(membership->origins);
    json_decref(membership->refused);
    json_decref(membership->differences);
    cluster_destroy(service->cluster);
    service->cluster = NULL;
}

// The pages of other daemons

// One is remembered after its daemon has gone, since that is when its pages come here.
static void note_origins(Service *service) {
    json_t *origins = service->membership.origins;
    list_each (node, &cluster_directory(service->cluster)->nodes) {
        const char *origin = json_text_at(node->record, "origin");
        if (!*origin || json_object_get(origins, origin))
            continue;
        if (json_object_size(origins) == MAX_ORIGINS)
            json_object_del(origins, json_object_iter_key(json_object_iter(origins)));
        json_object_set_new(origins, origin, json_true());
    }
}

bool service_knows_origin(const Service *service, const char *origin) {
    return service->cluster && json_object_get(service->membership.origins, origin);
}

// Tidings

static void take_secrets(Service *service) {
    const ClusterSecrets *secrets = cluster_secrets(service->cluster);
    if (service->makes_identity_key)
        text_copy(service->identity_key, sizeof(Secret), secrets->key);
    if (!service->access.token_was_chosen)
        text_copy(service->access.token, sizeof(Secret), secrets->token);
}

static void start_over(Service *service) {
    static const char why[] = "this daemon has lost its lease";
    scheduler_recall(service);
    log_line(&service->log, LOG_WARNING,
             "its lease has lapsed, so it drops its %u rooms, and goes on as node %u",
             service->rooms.count, cluster_node(service->cluster));
    while (service->rooms.count)
        departures_give_up(service, service->rooms.items[0]);
    replies_withdraw(&service->replies, NULL, why);
    account_outcomes_withdraw(service, why, false);
    account_outcomes_abandon(service);
    arrivals_abandon(service);
    persistence_destroy(service->persistence);
    open_stores(service);
}

static void drop_lost_rooms(Service *service, json_t *lost) {
    const char *name;
    json_t *mark;
    json_object_foreach (lost, name, mark) {
        scheduler_recall(service);
        HostedRoom *hosted = rooms_find(service, name);
        if (!hosted)
            continue;
        log_line(&service->log, LOG_WARNING, "%s: another daemon has it, so it is dropped here",
                 name);
        replies_withdraw(&service->replies, hosted, "another daemon has this room");
        departures_give_up(service, hosted);
    }
}

static void check_bans(Service *service) {
    list_each (hosted, &service->rooms)
        list_each (seat, &(*hosted)->seats)
            users_check_ban(service, *hosted, seat->holder.user);
}

static void take_tidings(Service *service, const Tidings *tidings) {
    if (tidings->is_fresh_start) {
        take_secrets(service);
        listings_forget(service);
    }
    if (tidings->has_lost_data)
        log_line(&service->log, LOG_WARNING,
                 "Redis has lost its data. The rooms that are running are written again, but "
                 "profiles, boards and bans are gone");
    note_origins(service);
    if (tidings->is_deposed)
        start_over(service);
    drop_lost_rooms(service, tidings->lost);
    size_t index;
    json_t *news;
    json_array_foreach (tidings->news, index, news)
        account_outcomes_take_news(service, news);
    if (tidings->has_missed_news)
        check_bans(service);
}

void membership_receive(Service *service, Micros now) {
    Tidings tidings = cluster_end_exchange(service->cluster, now);
    if (tidings.is_answered)
        take_tidings(service, &tidings);
    else if (tidings.has_ended)
        account_outcomes_withdraw(service, cluster_outage(service->cluster), true);
    if (tidings.is_answered)
        agreement_check(service, now);
    if (tidings.has_ended)
        arrivals_take_tidings(service, &tidings, now);
    tidings_free(&tidings);
}

Micros membership_send(Service *service, Micros now) {
    if (now < cluster_due(service->cluster))
        return cluster_due(service->cluster);
    listings_publish(service, now);
    if (departures_may_leave(service))
        cluster_leave(service->cluster);
    cluster_begin_exchange(service->cluster, now);
    return FOREVER;
}
