#include "server/service/matches.h"

#include <xxhash.h>

#include "base/text.h"
#include "server/service/mailbox.h"
#include "server/service/rooms.h"
#include "server/service/seats.h"

// The last quarter of a scene's matches is kept for the clients that have begun few of the others.
enum { RESERVED_SHARE = 4, FEW_MATCHES = 2 };

static bool is_of_scene(const HostedRoom *hosted, const char *scene) {
    return !hosted->is_closing && strcmp(hosted->summary.scene, scene) == 0;
}

static bool has_params(const HostedRoom *hosted, const json_t *params) {
    return json_object_size(params) ? json_equal(hosted->setup.params, params)
                                    : !json_object_size(hosted->setup.params);
}

// Joins that are on their way count, so that a rush fills each room exactly.
uint32_t matches_seats_taken(const HostedRoom *hosted) {
    return hosted->summary.seated + hosted->seats_promised;
}

bool matches_suits(const HostedRoom *hosted, const char *scene, const json_t *params) {
    return is_of_scene(hosted, scene) && !*hosted->setup.code && has_params(hosted, params);
}

uint32_t matches_kind(const char *scene, const json_t *params) {
    Buffer text = {0};
    buffer_add_sized_text(&text, scene);
    if (json_object_size(params))
        json_write(&text, params);
    uint32_t kind = (uint32_t)XXH3_64bits(text.items, text.count);
    list_free(&text);
    return kind ? kind : 1;
}

// A room of an older version takes none, as long as another can open for them.
bool matches_take_newcomers(const Service *service, const HostedRoom *hosted) {
    const Scene *scene = rooms_offered_scene(service, hosted->summary.scene);
    return !(scene && scene->def.matches.max && hosted->summary.version != scene->version) &&
           !hosted->summary.is_locked && matches_seats_taken(hosted) < hosted->summary.max_players;
}

static bool has_away_seat(const Service *service, const HostedRoom *hosted, const char *user,
                          Micros now) {
    list_each (seat, &hosted->seats)
        if (strcmp(seat->holder.user, user) == 0 && seat_is_away(service, hosted, seat, now))
            return true;
    return false;
}

// A user's own seat comes before a stranger's room, once: the room may not agree that it is away.
static HostedRoom *find_fullest(const Service *service, const Ticket *ticket,
                                const json_t *params) {
    const Errand *errand = &ticket->errand;
    const Command *command = &errand->command;
    bool is_player = command->role == ROLE_PLAYER,
         may_return = is_player && command->identity && !ticket->is_quick_join;
    Micros now = service_now(service);
    HostedRoom *best = NULL;
    list_each (each, &service->rooms) {
        HostedRoom *hosted = *each;
        if (!matches_suits(hosted, command->scene, params))
            continue;
        if (may_return && has_away_seat(service, hosted, errand->applicant.user, now))
            return hosted;
        if ((!is_player || matches_take_newcomers(service, hosted)) &&
            (!best || matches_seats_taken(hosted) > matches_seats_taken(best)))
            best = hosted;
    }
    return best;
}

bool matches_is_empty(const HostedRoom *hosted) {
    return hosted->is_open && !matches_seats_taken(hosted) && hosted->empty_since != FOREVER;
}

static void close_match(Service *service, HostedRoom *hosted) {
    hosted->is_closing = true;
    mailbox_post(service, hosted, NULL, (Letter){.kind = LETTER_CLOSE});
}

// A restart forgets who began a match, but not who sits in it.
const char *matches_opener(const HostedRoom *hosted) {
    return *hosted->opener || !hosted->seats.count ? hosted->opener
                                                   : hosted->seats.items[0].holder.user;
}

// By its user, or by its address. Those on this machine have none.
static bool is_from(const Errand *errand, const char *user, double source) {
    return strcmp(user, errand->applicant.user) == 0 ||
           (errand->route.source && source == errand->route.source);
}

static const Listings *listings_of(const Service *service) {
    static const Listings none;
    return service->cluster ? &cluster_directory(service->cluster)->listings : &none;
}

static void charge(HostedRoom *hosted, const Errand *errand) {
    text_copy(hosted->opener, sizeof hosted->opener, errand->applicant.user);
    hosted->opener_source = errand->route.source;
}

// Whether this client may bring one more of the scene's matches into use.
static bool is_within_share(Service *service, const Scene *scene, Errand *errand) {
    uint32_t in_use = 0, own = 0, most = scene->def.matches.max,
             reserved = (most + RESERVED_SHARE - 1) / RESERVED_SHARE;
    list_each (hosted, &service->rooms) {
        if ((*hosted)->setup.is_match && is_of_scene(*hosted, scene->name) &&
            !matches_is_empty(*hosted)) {
            in_use++;
            own += is_from(errand, matches_opener(*hosted), (*hosted)->opener_source);
        }
    }
    list_each (listing, listings_of(service)) {
        if (listing->is_match && listing->is_in_use &&
            listing->node != cluster_node(service->cluster) &&
            strcmp(listing->scene, scene->name) == 0) {
            in_use++;
            own += is_from(errand, json_text_at(listing->record, "opener"),
                           json_number_at(listing->record, "source"));
        }
    }
    if (in_use >= most)
        error_set(&errand->error, ERROR_FULL, "all %u matches of %s are in use; try again later",
                  most, scene->name);
    else if (in_use >= most - reserved && own >= (most > FEW_MATCHES ? FEW_MATCHES : 1) &&
             !*errand->command.token)
        error_set(&errand->error, ERROR_FULL,
                  "you have begun %u matches of %s, and the few that are left are kept for others",
                  own, scene->name);
    else
        return true;
    service->counters.rooms.bounds[BOUND_MATCHES]++;
    return false;
}

bool matches_admit(Service *service, HostedRoom *hosted, Errand *errand) {
    const Scene *scene = rooms_offered_scene(service, hosted->summary.scene);
    if (!scene || !hosted->setup.is_match || !matches_is_empty(hosted) ||
        errand->command.role != ROLE_PLAYER || *errand->command.resume)
        return true;
    if (!is_within_share(service, scene, errand))
        return false;
    charge(hosted, errand);
    return true;
}

// At the limit, it closes the match that has been empty the longest.
static void make_space(Service *service, const Scene *scene) {
    uint32_t open = 0;
    HostedRoom *longest_empty = NULL;
    list_each (each, &service->rooms) {
        HostedRoom *hosted = *each;
        if (!hosted->setup.is_match || !is_of_scene(hosted, scene->name))
            continue;
        open++;
        if (matches_is_empty(hosted) &&
            (!longest_empty || hosted->empty_since < longest_empty->empty_since))
            longest_empty = hosted;
    }
    if (longest_empty && (open >= scene->def.matches.max || rooms_are_at_limit(service)))
        close_match(service, longest_empty);
}

static void random_text(const Service *service, const char *alphabet, char *text, size_t length) {
    for (size_t i = 0; i < length; i++) {
        uint32_t number;
        service->host.random(service->host.context, &number, sizeof number);
        text[i] = alphabet[number % strlen(alphabet)];
    }
    text[length] = '\0';
}

static bool is_code_taken(const Service *service, const char *code) {
    list_each (listing, listings_of(service))
        if (strcmp(listing->code, code) == 0)
            return true;
    return rooms_find_by_code(service, code);
}

static bool is_name_taken(const Service *service, const char *name) {
    return rooms_find(service, name) ||
           (service->cluster && (directory_listing(cluster_directory(service->cluster), name) ||
                                 cluster_has_farewell(service->cluster, name)));
}

// It has no vowels, so it spells no word, and no two characters that look alike.
static void choose_code(const Service *service, JoinCode code) {
    do
        random_text(service, "BCDFGHJKMNPQRSTVWXYZ2346789", code, CODE_LENGTH);
    while (is_code_taken(service, code));
}

// It says nothing of the code, so it may be shown and logged.
void matches_choose_name(const Service *service, const Scene *scene, Name name) {
    enum { SUFFIX_LENGTH = 8 };

    char stem[sizeof(Name) - SUFFIX_LENGTH - 1], suffix[SUFFIX_LENGTH + 1];
    text_make_printable(stem, sizeof stem, scene->name);
    do {
        random_text(service, "bcdfghjkmnpqrstvwxyz", suffix, SUFFIX_LENGTH);
        snprintf(name, sizeof(Name), "%s-%s", stem, suffix);
    } while (is_name_taken(service, name));
}

static HostedRoom *open_match(Service *service, Scene *scene, Ticket *ticket, json_t *params) {
    Errand *errand = &ticket->errand;
    if (!is_within_share(service, scene, errand))
        return NULL;
    make_space(service, scene);
    RoomSetup setup = {.is_match = true, .has_seed = true, .params = params};
    service->host.random(service->host.context, &setup.seed, sizeof setup.seed);
    if (errand->command.is_private)
        choose_code(service, setup.code);
    Name name;
    text_copy(name, sizeof name, ticket->promised_room);
    if (!*name || is_name_taken(service, name))
        matches_choose_name(service, scene, name);
    HostedRoom *hosted = rooms_reserve(service, name, scene, &setup, &errand->error);
    if (hosted)
        charge(hosted, errand);
    return hosted;
}

static void refuse_to_open(const Scene *scene, const Command *command, Error *error) {
    if (!scene)
        error_set(error, ERROR_NOT_FOUND,
                  "this daemon was not started with a scene \"%s\"; the op rooms lists its scenes",
                  command->scene);
    else if (command->is_private)
        error_set(error, ERROR_FORBIDDEN, "%s has no `matches`, so players open no rooms of it",
                  scene->name);
    else if (command->role == ROLE_SPECTATOR)
        error_set(error, ERROR_NOT_FOUND, "no such match of %s is open, to watch", scene->name);
    else
        error_set(error, ERROR_FULL, "no room of %s has a free seat, and it has no `matches`",
                  scene->name);
}

HostedRoom *matches_find_room(Service *service, Ticket *ticket) {
    Errand *errand = &ticket->errand;
    const Command *command = &errand->command;
    Scene *scene = rooms_offered_scene(service, command->scene);
    json_t *params = matches_choose_params(scene ? &scene->def.matches : &(MatchesDef){0},
                                           command->params, &errand->error);
    if (!params)
        return NULL;
    HostedRoom *hosted = command->is_private ? NULL : find_fullest(service, ticket, params);
    ticket->is_quick_join = hosted;
    bool may_open =
        scene && scene->def.matches.max && (command->is_private || command->role == ROLE_PLAYER);
    if (!hosted && may_open)
        hosted = open_match(service, scene, ticket, params);
    else if (!hosted)
        refuse_to_open(scene, command, &errand->error);
    json_decref(params);
    return hosted;
}

void matches_close_lingering(Service *service, Micros now) {
    list_each (each, &service->rooms) {
        HostedRoom *hosted = *each;
        if (hosted->setup.is_match && !hosted->is_closing && matches_is_empty(hosted) &&
            to_seconds(now - hosted->empty_since) >= hosted->summary.linger)
            close_match(service, hosted);
    }
}
