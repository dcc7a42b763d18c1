#include "server/service/account_outcomes.h"

#include "base/text.h"
#include "server/room/users.h"
#include "server/runner/answer.h"
#include "server/service/arriving_room.h"
#include "server/service/joins.h"
#include "server/service/mailbox.h"
#include "server/service/rooms.h"

// What a read of the database counts for against its connection's share.
#define COST_OF_READ MILLISECOND

// A join that is under way may or may not get there first, so it is looked into afterwards.
static bool has_user(HostedRoom *hosted, const char *user) {
    bool has_one = false;
    list_each (seat, &hosted->seats)
        has_one |= strcmp(seat->holder.user, user) == 0;
    list_each (ticket, &hosted->tickets)
        if ((*ticket)->errand.command.op == OP_JOIN &&
            strcmp((*ticket)->errand.applicant.user, user) == 0)
            has_one = (*ticket)->missed_news = true;
    return has_one;
}

static void post_news(Service *service, HostedRoom *hosted, LetterKind kind,
                      const AccountRequest *change, bool is_own) {
    json_t *news = json_pack(
        "{ss ss so* sb}", "user", change->user, "key", change->key, "value",
        change->value ? json_loads(change->value, JSON_DECODE_ANY, NULL) : NULL, "own", is_own);
    mailbox_post(service, hosted, NULL, (Letter){kind, .news = news});
}

// The room whose rules changed a profile has the value already, and learns where its change stands
// among the others'.
static void tell_rooms(Service *service, const AccountRequest *change, const char *origin) {
    LetterKind kind = change->op == ACCOUNT_BAN ? LETTER_BAN : LETTER_PROFILE;
    list_each (ticket, &service->membership.parked)
        (*ticket)->missed_news |= strcmp((*ticket)->errand.applicant.user, change->user) == 0;
    list_each (hosted, &service->rooms) {
        bool is_own = kind == LETTER_PROFILE && strcmp((*hosted)->name, origin) == 0;
        if (is_own || (!change->refusal && has_user(*hosted, change->user)))
            post_news(service, *hosted, kind, change, is_own);
    }
}

// Every daemon hears of the changes in the order in which Redis made them, its own among them.
void account_outcomes_take_news(Service *service, const json_t *news) {
    const char *value = json_text_at(news, "value");
    AccountRequest change = {
        .op = strcmp(json_text_at(news, "op"), "ban") == 0 ? ACCOUNT_BAN : ACCOUNT_SET_PROFILE,
        .value = *value ? memory_copy(value, strlen(value) + 1) : NULL};
    text_copy(change.user, sizeof change.user, json_text_at(news, "user"));
    text_copy(change.key, sizeof change.key, json_text_at(news, "key"));
    AccountOrigin *origin =
        strtoul(json_text_at(news, "node"), NULL, 10) == cluster_node(service->cluster)
            ? account_queue_find(&service->accounts,
                                 (uint64_t)clamp(json_number_at(news, "serial"), 0, 0x1p53))
            : NULL;
    if (origin)
        origin->is_told = true;
    if (text_is_utf8(change.user) && text_is_utf8(change.key))
        tell_rooms(service, &change, origin ? origin->room : "");
    account_request_free(&change);
}

static void answer_arrival(const AccountRequest *request, const AccountOrigin *origin) {
    const json_t *banned = json_object_get(request->results, "banned");
    Room *room = origin->arrival->room;
    origin->arrival->users_unread--;
    room_set_profile(room, origin->player, json_object_get(request->results, "profile"));
    if (json_is_true(banned))
        list_push(&origin->arrival->banned, origin->player);
}

static void answer_rules(Service *service, const AccountRequest *request, const char *room) {
    HostedRoom *hosted = rooms_find(service, room);
    if (hosted && hosted->account_requests)
        hosted->account_requests--;
    if (hosted && request->refusal)
        log_line(&hosted->log, LOG_INFO, "%s: the change to \"%s\" of the user \"%s\" is lost: %s",
                 room, request->key, request->user, request->refusal);
    if (hosted && request->op == ACCOUNT_READ_USER &&
        json_is_true(json_object_get(request->results, "banned")))
        post_news(service, hosted, LETTER_BAN, request, false);
    if (!hosted || request->op != ACCOUNT_READ_BOARD)
        return;
    json_set_text(request->results, "board", request->key);
    if (*request->user)
        json_set_text(request->results, "user", request->user);
    mailbox_post(service, hosted, NULL,
                 (Letter){LETTER_BOARD, .news = json_incref(request->results)});
}

static void answer_client(Service *service, const AccountRequest *request, Ticket *ticket) {
    Errand *errand = &ticket->errand;
    errand->is_ok = !request->refusal;
    if (errand->command.op != OP_BOARD && errand->is_ok)
        json_set_text(request->results, "user", request->user);
    if (errand->is_ok)
        answer_write_ok(ticket->tick, json_incref(request->results), errand->command.ref,
                        &errand->reply);
    else
        error_set(&errand->error, request->code, "%s", request->refusal);
    ticket->reply_to.awaits_disk = false;
    ticket_answer(service, ticket);
}

static void go_on_joining(Service *service, const AccountRequest *request, Ticket *ticket) {
    const json_t *banned = json_object_get(request->results, "banned");
    json_decref(ticket->errand.applicant.profile);
    ticket->missed_news = false;
    ticket->errand.applicant.profile = json_incref(json_object_get(request->results, "profile"));
    if (!json_is_true(banned) && !service->is_stopping) {
        joins_place(service, ticket);
        return;
    }
    if (service->is_stopping)
        error_set(&ticket->errand.error, ERROR_BUSY, IS_STOPPING);
    else
        error_set(&ticket->errand.error, ERROR_FORBIDDEN, "you are banned from this daemon");
    ticket_answer(service, ticket);
}

static void take_outcome(Service *service, const AccountRequest *request,
                         const AccountOrigin *origin) {
    if (origin->arrival) {
        answer_arrival(request, origin);
        return;
    }
    if ((request->op == ACCOUNT_BAN || request->op == ACCOUNT_SET_PROFILE) && !origin->is_told)
        tell_rooms(service, request, origin->room);
    Ticket *ticket = origin->ticket;
    if (!ticket) {
        answer_rules(service, request, origin->room);
        return;
    }
    Connection *connection =
        connections_find(&service->connections, ticket->errand.route.connection);
    if (connection && ticket->holds_connection) {
        connection_charge(connection, COST_OF_READ);
        mailbox_release(service, connection);
    }
    if (ticket->errand.command.op == OP_JOIN)
        go_on_joining(service, request, ticket);
    else
        answer_client(service, request, ticket);
}

Micros account_outcomes_work(Service *service, Micros now) {
    AccountBatch done;
    if (!account_queue_work(&service->accounts, now, &done))
        return FOREVER;
    for (uint32_t i = 0; i < done.requests.count; i++)
        take_outcome(service, &done.requests.items[i], &done.origins.items[i]);
    account_batch_free(&done);
    return now;
}

void account_outcomes_finish(Service *service) {
    AccountQueue *queue = &service->accounts;
    queue->retry_at = 0;
    do
        account_queue_wait(queue);
    while (account_outcomes_work(service, service_now(service)) != FOREVER || queue->is_running);
}

static void free_tickets(const AccountBatch *batch) {
    list_each (origin, &batch->origins)
        if (origin->ticket)
            ticket_free(origin->ticket);
}

static void withdraw_batch(Service *service, AccountBatch *batch, const char *why,
                           bool keeps_changes) {
    list_each (origin, &batch->origins) {
        Ticket *ticket = origin->ticket;
        if (!ticket)
            continue;
        Connection *connection =
            connections_find(&service->connections, ticket->errand.route.connection);
        if (connection && ticket->holds_connection)
            mailbox_release(service, connection);
        ticket->holds_connection = false;
        if (origin->write && keeps_changes)
            continue;
        ticket->errand.is_ok = false;
        ticket->errand.error = replies_withdrawal(&service->replies, origin->write, why);
        ticket_answer(service, ticket);
        origin->ticket = NULL;
    }
}

void account_outcomes_withdraw(Service *service, const char *why, bool keeps_changes) {
    withdraw_batch(service, &service->accounts.running, why, keeps_changes);
    withdraw_batch(service, &service->accounts.passing, why, keeps_changes);
    withdraw_batch(service, &service->accounts.waiting, why, keeps_changes);
}

void account_outcomes_abandon(Service *service) {
    free_tickets(&service->accounts.running);
    free_tickets(&service->accounts.passing);
    free_tickets(&service->accounts.waiting);
    account_queue_close(&service->accounts);
}
