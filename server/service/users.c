#include "server/service/users.h"

#include "base/text.h"
#include "server/room/users.h"
#include "server/service/mailbox.h"
#include "server/service/rooms.h"

// A join holds its connection, so there cannot be many.
bool users_can_be_asked(const Service *service, Op op, Error *error) {
    const AccountQueue *queue = &service->accounts;
    if (*queue->trouble)
        return fail(error, ERROR_BUSY, "%s; try again once it has recovered", queue->trouble);
    if (service->is_leaving)
        return fail(error, ERROR_BUSY, IS_STOPPING);
    if (service->cluster && cluster_outage(service->cluster))
        return fail(error, ERROR_BUSY, "%s; try again once it has recovered",
                    cluster_outage(service->cluster));
    if (op != OP_JOIN && account_queue_is_full(queue))
        return fail(error, ERROR_BUSY, "too many changes to users are waiting to be stored");
    return true;
}

static void hold(Connection *connection, Ticket *ticket) {
    mailbox_hold(connection);
    ticket->holds_connection = true;
}

// In a cluster the connection waits for the answer, so that it is not sent elsewhere without it.
void users_run_command(Service *service, Ticket *ticket) {
    const Errand *errand = &ticket->errand;
    Connection *connection = connections_find(&service->connections, errand->route.connection);
    if (connection && (service->cluster || errand->command.op == OP_BOARD))
        hold(connection, ticket);
    reply_defer(&service->replies, &ticket->reply_to);
    account_queue_add(&service->accounts,
                      account_request_of(&errand->command, errand->applicant.user, errand->name),
                      (AccountOrigin){.ticket = ticket});
}

void users_look_up(Service *service, Connection *connection, Ticket *ticket) {
    const Errand *errand = &ticket->errand;
    hold(connection, ticket);
    reply_defer(&service->replies, &ticket->reply_to);
    AccountRequest request = {.op = ACCOUNT_READ_USER};
    text_copy(request.user, sizeof request.user, errand->applicant.user);
    account_queue_add(&service->accounts, request, (AccountOrigin){.ticket = ticket});
}

void users_take_request(Service *service, HostedRoom *hosted, AccountRequest request) {
    if (hosted->stored && account_request_changes(&request))
        persistence_collect(service->persistence, hosted->stored);
    hosted->account_requests++;
    AccountOrigin origin = {0};
    text_copy(origin.room, sizeof origin.room, hosted->name);
    account_queue_add(&service->accounts, request, origin);
}

void users_check_ban(Service *service, HostedRoom *hosted, const char *user) {
    AccountRequest request = {.op = ACCOUNT_READ_USER};
    text_copy(request.user, sizeof request.user, user);
    users_take_request(service, hosted, request);
}

bool users_restore(Database *database, Room *room, Error *error) {
    IndexList ids = {0};
    AccountRequests reads = {0};
    room_list_players(room, &ids);
    list_each (id, &ids) {
        AccountRequest read = {.op = ACCOUNT_READ_USER};
        room_find_user(room, &(Ref){.id = *id}, read.user, read.name, &(Error){0});
        list_push(&reads, read);
    }
    bool are_read = database_run(database, &reads, error);
    for (uint32_t i = 0; are_read && i < ids.count; i++)
        room_set_profile(room, ids.items[i], json_object_get(reads.items[i].results, "profile"));
    list_each (read, &reads) {
        const json_t *banned = json_object_get(read->results, "banned");
        if (json_is_true(banned))
            room_evict_user(room, read->user);
    }
    account_requests_free(&reads);
    list_free(&ids);
    return are_read;
}
