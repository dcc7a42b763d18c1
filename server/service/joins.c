#include "server/service/joins.h"

#include "server/accounts/identity.h"
#include "server/service/mailbox.h"
#include "server/service/matches.h"
#include "server/service/rooms.h"
#include "server/service/routing.h"
#include "server/service/secrets.h"

enum { JOINS_A_SECOND = 10, JOIN_BURST = 20 };

// Of codes. A guesser can reconnect, so its address has a limit too, which a school shares.
enum {
    GUESSES_A_SECOND = 1,
    GUESS_BURST = 8,
    SOURCE_GUESSES_A_SECOND = 5,
    SOURCE_GUESS_BURST = 50
};

bool joins_verify(const Service *service, const json_t *identity, User user, Error *error) {
    return identity_verify(service->identity_key, identity,
                           service->host.date(service->host.context), user, error);
}

static void make_guest(const Service *service, Errand *errand) {
    ResumeSecret random;
    make_secret(&service->host, random);
    snprintf(errand->applicant.user, sizeof(User), "guest-%.16s", random);
    errand->identity = identity_issue(service->identity_key, errand->applicant.user);
}

// A resume secret stands in for an identity, so a token that expires in a match ends nothing.
bool joins_identify(Service *service, Connection *connection, Ticket *ticket) {
    Errand *errand = &ticket->errand;
    const Command *command = &errand->command;
    Error *error = &errand->error;
    if (!token_bucket_take(&connection->joins, service_now(service), JOINS_A_SECOND, JOIN_BURST))
        return fail(error, ERROR_BUSY, "a connection is limited to %d joins a second",
                    JOINS_A_SECOND);
    if (*command->resume)
        return true;
    if (connection->room)
        return fail(error, ERROR_BAD_REQUEST, HAS_A_SEAT);
    make_secret(&service->host, errand->applicant.secret);
    if (command->identity)
        return joins_verify(service, command->identity, errand->applicant.user, error);
    if (service->refuses_guests && !*command->token)
        return fail(error, ERROR_FORBIDDEN,
                    "this daemon takes no guests: sign in, and bring an identity");
    make_guest(service, errand);
    return true;
}

static HostedRoom *find_by_secret(const Service *service, const Connection *connection,
                                  Errand *errand) {
    const Command *command = &errand->command;
    HostedRoom *hosted = rooms_find_by_secret(service, command->resume);
    if (!hosted || (*command->room && strcmp(command->room, hosted->name) != 0))
        error_set(&errand->error, ERROR_NOT_FOUND, NO_SUCH_SEAT);
    else if (connection->room && connection->room != hosted)
        error_set(&errand->error, ERROR_BAD_REQUEST, HAS_A_SEAT);
    else
        return hosted;
    return NULL;
}

static TokenBucket *guesses_of_source(Service *service, const Errand *errand) {
    return &service->code_guesses[errand->route.source % GUESS_BUCKETS];
}

// While there have been too many guesses, even the right code is refused.
static bool may_guess(Service *service, Connection *connection, Errand *errand) {
    Micros now = service_now(service);
    if (token_bucket_left(&connection->guesses, now, GUESSES_A_SECOND, GUESS_BURST) >= 1 &&
        token_bucket_left(guesses_of_source(service, errand), now, SOURCE_GUESSES_A_SECOND,
                          SOURCE_GUESS_BURST) >= 1)
        return true;
    service->counters.rooms.bounds[BOUND_MATCHES]++;
    return fail(&errand->error, ERROR_BUSY,
                "there have been too many wrong codes; try again in a second");
}

static HostedRoom *find_by_code(Service *service, Connection *connection, Errand *errand) {
    HostedRoom *hosted = rooms_find_by_code(service, errand->command.code);
    if (hosted)
        return hosted;
    connection->guesses.debt++;
    guesses_of_source(service, errand)->debt++;
    error_set(&errand->error, ERROR_NOT_FOUND, "no match has that code; it may have ended");
    return NULL;
}

static HostedRoom *find_room(Service *service, Connection *connection, Ticket *ticket) {
    Errand *errand = &ticket->errand;
    const Command *command = &errand->command;
    if (*command->resume)
        return find_by_secret(service, connection, errand);
    if (*command->code)
        return find_by_code(service, connection, errand);
    if (*command->scene)
        return matches_find_room(service, ticket);
    return rooms_find_for(service, connection, command->room, errand->is_admin, &errand->error);
}

void joins_place(Service *service, Ticket *ticket) {
    Connection *connection =
        connections_find(&service->connections, ticket->errand.route.connection);
    if (!connection) {
        ticket_free(ticket);
        return;
    }
    Errand *errand = &ticket->errand;
    bool may_ask =
        *errand->command.resume || !*errand->command.code || may_guess(service, connection, errand);
    if (may_ask && routing_takes(service, connection, ticket))
        return;
    HostedRoom *hosted = may_ask ? find_room(service, connection, ticket) : NULL;
    if (!hosted || !matches_admit(service, hosted, errand)) {
        ticket_answer(service, ticket);
        return;
    }
    routing_prepare_join(service, hosted, errand);
    mailbox_post_ticket(service, hosted, connection, ticket);
}

// A join that opened its room is never sent on, so this always comes to an end.
bool joins_was_misplaced(const HostedRoom *hosted, const Ticket *ticket) {
    const Errand *errand = &ticket->errand;
    const RoomSummary *room = &hosted->summary;
    if (errand->is_ok || !ticket->is_quick_join || errand->command.role != ROLE_PLAYER)
        return false;
    return hosted->is_closing || (errand->error.code == ERROR_FORBIDDEN && room->is_locked) ||
           (errand->error.code == ERROR_FULL && room->seated >= room->max_players);
}
