#include "server/service/listings.h"

#include <xxhash.h>

#include "server/service/agreement.h"
#include "server/service/matches.h"
#include "server/service/rooms.h"
#include "server/service/seats.h"
#include "server/service/stats.h"
#include "server/store/records.h"

// For the figures that change all the time, such as the tick.
#define REFRESH_EVERY (5 * SECOND)
#define LOOK_FOR_AWAY_EVERY (250 * MILLISECOND)

enum { MAX_AWAY_LISTED = 64 };

static json_t *list_away_users(const Service *service, const HostedRoom *hosted, Micros now) {
    json_t *users = json_object();
    list_each (seat, &hosted->seats)
        if (json_object_size(users) < MAX_AWAY_LISTED && seat_is_away(service, hosted, seat, now))
            json_object_set_new(users, seat->holder.user, json_true());
    return users;
}

json_t *listing_describe(const Service *service, const HostedRoom *hosted, Micros now) {
    return json_pack("{so sI sI sb sb sb sb ss sI so si}", "shown", describe_room(hosted, true),
                     "kind", (json_int_t)matches_kind(hosted->summary.scene, hosted->setup.params),
                     "taken", (json_int_t)matches_seats_taken(hosted), "takes_newcomers",
                     matches_take_newcomers(service, hosted), "in_use", !matches_is_empty(hosted),
                     "hides_movers", hosted->summary.hides_movers, "needs_scene",
                     hosted->needs_scene, "opener", matches_opener(hosted), "source",
                     (json_int_t)hosted->opener_source, "away",
                     list_away_users(service, hosted, now), "format", FORMAT_VERSION);
}

static uint32_t mark_of_away(const Service *service, const HostedRoom *hosted, Micros now) {
    uint32_t mark = 0;
    list_each (seat, &hosted->seats)
        mark = seat_is_away(service, hosted, seat, now) ? mark * 31 + seat->holder.id : mark;
    return mark;
}

// Of all that the others must learn at once.
static uint64_t fingerprint_of(const Service *service, const HostedRoom *hosted) {
    const RoomSummary *room = &hosted->summary;
    const uint32_t facts[] = {matches_seats_taken(hosted),
                              matches_take_newcomers(service, hosted),
                              matches_is_empty(hosted),
                              hosted->listed.away,
                              room->seated,
                              room->max_players,
                              room->rate,
                              room->is_locked,
                              room->is_paused};
    return XXH3_64bits(facts, sizeof facts);
}

static void publish_rooms(Service *service, Micros now) {
    bool looks_for_away = now >= service->membership.next_look_for_away;
    if (looks_for_away)
        service->membership.next_look_for_away = now + LOOK_FOR_AWAY_EVERY;
    list_each (each, &service->rooms) {
        HostedRoom *hosted = *each;
        if (hosted->is_closing || hosted->passage == PASSAGE_SENT)
            continue;
        if (looks_for_away)
            hosted->listed.away = mark_of_away(service, hosted, now);
        uint64_t fingerprint = fingerprint_of(service, hosted);
        if (fingerprint == hosted->listed.fingerprint && now < hosted->listed.until)
            continue;
        hosted->listed.fingerprint = fingerprint;
        hosted->listed.until = now + REFRESH_EVERY;
        json_t *record = listing_describe(service, hosted, now);
        cluster_list_room(service->cluster, hosted->name, record);
        json_decref(record);
    }
}

static json_t *describe_node(const Service *service) {
    const Membership *membership = &service->membership;
    bool is_full = rooms_are_at_limit(service) || service->room_memory >= service->memory_limit;
    json_t *record = json_pack("{si sI sb sb so}", "format", FORMAT_VERSION, "threads",
                               (json_int_t)(service->workers ? service->workers->count : 1),
                               "draining", membership->is_draining, "full", is_full, "refuses",
                               json_copy(membership->refused));
    json_object_update(record, membership->address);
    agreement_describe(service, record);
    return record;
}

void listings_publish(Service *service, Micros now) {
    Membership *membership = &service->membership;
    json_t *record = describe_node(service);
    if (!json_equal(record, membership->published)) {
        Name name;
        snprintf(name, sizeof name, "%u", cluster_node(service->cluster));
        cluster_publish(service->cluster, "node", name, record);
    }
    json_decref(membership->published);
    membership->published = record;
    publish_rooms(service, now);
}

void listings_forget(Service *service) {
    json_decref(service->membership.published);
    service->membership.published = NULL;
    list_each (hosted, &service->rooms)
        (*hosted)->listed.until = 0;
}
