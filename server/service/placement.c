#include "server/service/placement.h"

#include <inttypes.h>
#include <xxhash.h>

#include "base/text.h"
#include "server/service/matches.h"
#include "server/service/rooms.h"

#define REFERRAL_LASTS (3 * SECOND)

enum { MAX_REFERRALS = 4096 };

// Daemons

static bool offers(const Node *node, const char *scene) {
    return json_object_get(json_object_get(node->record, "scenes"), scene);
}

// The directory is an exchange behind.
static Node count_own_rooms(const Service *service, const Node *node) {
    Node own = {.record = node->record, .rooms = service->rooms.count};
    list_each (hosted, &service->rooms) {
        own.players += matches_seats_taken(*hosted);
        own.cpu += (*hosted)->cpu_share;
    }
    own.rooms = greater(own.rooms, node->rooms);
    own.players = greater(own.players, node->players);
    return own;
}

// Those who are on their way count, so that a rush is spread.
static double expected_load(const Service *service, const Node *node) {
    const Directory *directory = cluster_directory(service->cluster);
    Node expected =
        node->id == cluster_node(service->cluster) ? count_own_rooms(service, node) : *node;
    list_each (referral, &directory->referrals) {
        expected.players += referral->node == node->id;
        expected.rooms += referral->node == node->id && referral->opens;
    }
    return node_load(&expected);
}

static bool can_run(const Node *node, const Listing *listing) {
    return node_takes_rooms(node) && (!listing->needs_scene || offers(node, listing->scene)) &&
           json_number_at(node->record, "format") >= json_number_at(listing->record, "format") &&
           !json_object_get(json_object_get(node->record, "refuses"), listing->name);
}

// Among equals it is this one, which saves the client a journey.
static Node *find_least_loaded(const Service *service, const Listing *listing) {
    const Directory *directory = cluster_directory(service->cluster);
    Node *best = NULL;
    double least = INFINITY;
    list_each (node, &directory->nodes) {
        bool is_own = node->id == cluster_node(service->cluster);
        if (!can_run(node, listing) || (is_own && service->membership.is_draining))
            continue;
        double load = expected_load(service, node);
        if (load < least || (load == least && is_own)) {
            best = node;
            least = load;
        }
    }
    return best;
}

const Node *placement_choose_heir(const Service *service, const Listing *listing) {
    Node *heir = find_least_loaded(service, listing);
    if (heir)
        node_add_listing(heir, listing);
    return heir;
}

// Seats

typedef struct {
    uint32_t node, taken, seats;
    const char *room;
} Vacancy;

typedef LIST(Vacancy) Vacancies;

static int fullest_first(const void *a, const void *b) {
    return compare_indices(&((const Vacancy *)b)->taken, &((const Vacancy *)a)->taken);
}

// Those here are known better than the directory has them.
static void find_vacancies(const Service *service, const Ticket *ticket, uint32_t kind,
                           const json_t *params, Vacancies *vacancies) {
    const Command *command = &ticket->errand.command;
    bool is_watching = command->role == ROLE_SPECTATOR;
    uint32_t own = cluster_node(service->cluster);
    list_each (each, &service->rooms) {
        const HostedRoom *hosted = *each;
        if (matches_suits(hosted, command->scene, params) &&
            (is_watching || matches_take_newcomers(service, hosted)))
            list_push(vacancies, (Vacancy){own, matches_seats_taken(hosted),
                                           is_watching ? UINT32_MAX : hosted->summary.max_players,
                                           hosted->name});
    }
    list_each (listing, &cluster_directory(service->cluster)->listings)
        if (listing->kind == kind && !*listing->code && listing->node != own &&
            (is_watching || listing->takes_newcomers))
            list_push(vacancies,
                      (Vacancy){listing->node, listing->taken,
                                is_watching ? UINT32_MAX : listing->max_players, listing->name});
    list_sort(vacancies, fullest_first);
}

// Where one more would sit on that daemon, after those who are on their way to it. They fill its
// rooms, and then open new ones of `seats` each. It has no `room` if there is none.
static Vacancy find_next_seat(const Directory *directory, const Node *node,
                              const Vacancies *vacancies, uint32_t kind, uint32_t seats) {
    uint32_t coming = 0;
    const char *newest = NULL;
    list_each (referral, &directory->referrals) {
        if (referral->node == node->id && referral->kind == kind) {
            coming++;
            newest = referral->room;
        }
    }
    list_each (vacancy, vacancies) {
        if (vacancy->node != node->id || vacancy->taken >= vacancy->seats)
            continue;
        if (coming < vacancy->seats - vacancy->taken)
            return (Vacancy){node->id, vacancy->taken + coming, vacancy->seats, vacancy->room};
        coming -= vacancy->seats - vacancy->taken;
    }
    return seats && coming % seats ? (Vacancy){node->id, coming % seats, seats, newest}
                                   : (Vacancy){0};
}

static void find_fullest(const Service *service, const Ticket *ticket, const Scene *scene,
                         const json_t *params, Place *place) {
    const Directory *directory = cluster_directory(service->cluster);
    Vacancies vacancies = {0};
    find_vacancies(service, ticket, place->kind, params, &vacancies);
    uint32_t most = 0;
    list_each (node, &directory->nodes) {
        Vacancy seat = find_next_seat(
            directory, node, &vacancies, place->kind,
            scene->def.matches.max && node_takes_rooms(node) ? scene->def.max_players : 0);
        bool is_better = !place->node || seat.taken > most ||
                         (seat.taken == most && node->id == cluster_node(service->cluster));
        if (!seat.room || node->is_quiet || !is_better)
            continue;
        place->node = node;
        most = seat.taken;
        text_copy(place->room, sizeof place->room, seat.room);
    }
    list_free(&vacancies);
}

// One of that kind, in which the user's seat is waiting for them.
static const Listing *find_away_seat(const Service *service, const Errand *errand, uint32_t kind) {
    if (!errand->command.identity || errand->command.role != ROLE_PLAYER)
        return NULL;
    list_each (listing, &cluster_directory(service->cluster)->listings)
        if (listing->kind == kind && !*listing->code &&
            json_object_get(json_object_get(listing->record, "away"), errand->applicant.user))
            return listing;
    return NULL;
}

// A room that has no daemon just now may have a seat once it has one.
static bool is_between_daemons(const Service *service, const Listing *listing) {
    const Node *node = directory_node(cluster_directory(service->cluster), listing->node);
    return !node || node->is_quiet ||
           (node->id == cluster_node(service->cluster) && !rooms_find(service, listing->name));
}

static bool refuse_for_now(Ticket *ticket, const char *room) {
    return fail(&ticket->errand.error, ERROR_BUSY, BETWEEN_DAEMONS, room);
}

static bool choose_for_new_room(const Service *service, Ticket *ticket, const char *scene,
                                Place *place) {
    Listing wanted = {.scene = scene};
    list_each (node, &cluster_directory(service->cluster)->nodes)
        wanted.needs_scene |= offers(node, scene);
    place->node = find_least_loaded(service, &wanted);
    return place->node || !service->membership.is_draining ||
           fail(&ticket->errand.error, ERROR_BUSY,
                "this daemon is draining, and no other can open that room");
}

static bool choose_seat(const Service *service, Ticket *ticket, const Scene *scene,
                        const json_t *params, Place *place) {
    const Directory *directory = cluster_directory(service->cluster);
    const Command *command = &ticket->errand.command;
    place->kind = command->is_private ? 0 : matches_kind(scene->name, params);
    const Listing *own_seat =
        place->kind ? find_away_seat(service, &ticket->errand, place->kind) : NULL;
    if (own_seat) {
        *place = (Place){directory_node(directory, own_seat->node), .is_promised = true};
        text_copy(place->room, sizeof place->room, own_seat->name);
        return !is_between_daemons(service, own_seat) || refuse_for_now(ticket, own_seat->name);
    }
    if (place->kind)
        find_fullest(service, ticket, scene, params, place);
    place->kind = command->role == ROLE_PLAYER ? place->kind : 0;
    if (place->node)
        return true;
    if (scene->def.matches.max && (command->is_private || command->role == ROLE_PLAYER)) {
        place->opens = true;
        matches_choose_name(service, scene, place->room);
        return choose_for_new_room(service, ticket, scene->name, place);
    }
    const Listing *standing = directory_listing(directory, scene->name);
    return !standing || !is_between_daemons(service, standing) ||
           refuse_for_now(ticket, scene->name);
}

// A daemon that lacks the scene cannot tell which room would suit, so it leaves that to another.
static void choose_one_with_scene(const Service *service, const char *scene, Place *place) {
    *place = (Place){
        .node = find_least_loaded(service, &(Listing){.scene = scene, .needs_scene = true})};
    text_copy(place->room, sizeof place->room, scene);
}

bool placement_choose_place(const Service *service, Ticket *ticket, Place *place) {
    const Command *command = &ticket->errand.command;
    *place = (Place){.is_promised = true, .opens = command->op == OP_OPEN};
    if (command->op == OP_OPEN) {
        text_copy(place->room, sizeof place->room, command->room);
        return choose_for_new_room(service, ticket,
                                   *command->scene ? command->scene : command->room, place);
    }
    const Scene *scene = rooms_offered_scene(service, command->scene);
    if (!scene) {
        choose_one_with_scene(service, command->scene, place);
        return true;
    }
    json_t *params =
        matches_choose_params(&scene->def.matches, command->params, &ticket->errand.error);
    bool is_chosen = params && choose_seat(service, ticket, scene, params, place);
    json_decref(params);
    return is_chosen;
}

// Referrals

// The client sends the same command there, though perhaps under another ref.
static uint32_t hash_of_command(const Ticket *ticket) {
    json_t *command = json_copy(ticket->errand.command.message);
    json_object_del(command, "ref");
    Buffer text = {0};
    json_write(&text, command);
    uint32_t hash = (uint32_t)XXH3_64bits(text.items, text.count);
    list_free(&text);
    json_decref(command);
    return hash;
}

bool placement_refer(Service *service, const Ticket *ticket, const Place *place) {
    Referrals *referrals = &cluster_directory(service->cluster)->referrals;
    if (referrals->count >= MAX_REFERRALS)
        return false;
    Referral referral = {.node = place->node->id,
                         .client = hash_of_command(ticket),
                         .kind = place->kind,
                         .opens = place->opens,
                         .seen = service_now(service)};
    snprintf(referral.id, sizeof referral.id, "%u-%" PRIu64, cluster_node(service->cluster),
             ++service->membership.last_referral);
    text_copy(referral.room, sizeof referral.room, place->room);
    list_push(referrals, referral);
    json_t *record = referral_describe(&referral);
    cluster_publish(service->cluster, "referral", referral.id, record);
    json_decref(record);
    return true;
}

static void remove_referral(Service *service, uint32_t position) {
    Referrals *referrals = &cluster_directory(service->cluster)->referrals;
    cluster_publish(service->cluster, "referral", referrals->items[position].id, NULL);
    list_remove(referrals, position);
}

void placement_take_referral(Service *service, Ticket *ticket) {
    const Referrals *referrals = &cluster_directory(service->cluster)->referrals;
    uint32_t client = referrals->count ? hash_of_command(ticket) : 0;
    for (uint32_t i = 0; i < referrals->count; i++) {
        const Referral *referral = &referrals->items[i];
        if (referral->node == cluster_node(service->cluster) && referral->client == client) {
            ticket->is_referred = true;
            text_copy(ticket->promised_room, sizeof(Name), referral->opens ? referral->room : "");
            remove_referral(service, i);
            return;
        }
    }
}

void placement_expire_referrals(Service *service, Micros now) {
    const Directory *directory = cluster_directory(service->cluster);
    for (uint32_t i = directory->referrals.count; i-- > 0;) {
        const Referral *referral = &directory->referrals.items[i];
        if (!directory_node(directory, referral->node) ||
            (referral->node == cluster_node(service->cluster) &&
             now - referral->seen > REFERRAL_LASTS))
            remove_referral(service, i);
    }
}
