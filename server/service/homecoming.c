#include "server/service/homecoming.h"

#include "server/service/joins.h"
#include "server/service/mailbox.h"
#include "server/service/rooms.h"
#include "server/service/seats.h"
#include "server/service/slowness.h"
#include "server/service/users.h"

// Of one room. Rules that are loaded again in each tick would repeat theirs in each.
enum { WARNINGS_A_SECOND = 2, WARNING_BURST = 64 };

// Notices

static void answer(Service *service, HostedRoom *hosted, Ticket *ticket) {
    const Errand *errand = &ticket->errand;
    mailbox_take_ticket(hosted, ticket);
    ticket->reply_to.starts_stream = errand->is_ok && errand->command.op == OP_JOIN;
    if (errand->is_ok && ticket->reply_to.awaits_disk && hosted->stored)
        persistence_collect(service->persistence, hosted->stored);
    if (errand->is_ok && ticket->missed_news)
        users_check_ban(service, hosted, errand->applicant.user);
    Connection *connection = connections_find(&service->connections, errand->route.connection);
    bool is_misplaced = !service->is_stopping && joins_was_misplaced(hosted, ticket);
    if (is_misplaced && ticket->missed_news && connection)
        users_look_up(service, connection, ticket);
    else if (is_misplaced)
        joins_place(service, ticket);
    else if (errand->is_ok && op_table[errand->command.op].flags & OP_ACCOUNT)
        users_run_command(service, ticket);
    else
        ticket_answer(service, ticket);
}

void refuse_tickets(Service *service, HostedRoom *hosted, const Error *error) {
    hosted->is_closing = true;
    mailbox_clear(service, hosted);
    while (hosted->tickets.count) {
        Ticket *ticket = hosted->tickets.items[0];
        if (error)
            ticket->errand.error = *error;
        answer(service, hosted, ticket);
    }
}

static void write_line(Service *service, HostedRoom *hosted, const Notice *notice) {
    bool is_allowed =
        notice->level != LOG_WARNING || token_bucket_take(&hosted->warnings, service_now(service),
                                                          WARNINGS_A_SECOND, WARNING_BURST);
    if (!is_allowed || !log_line(&hosted->log, notice->level, "%s", notice->line)) {
        hosted->bounds[BOUND_LOG]++;
        service->counters.rooms.bounds[BOUND_LOG]++;
    }
    free(notice->line);
}

static void take_notice(Service *service, HostedRoom *hosted, const Notice *notice) {
    Connection *connection = connections_find(&service->connections, notice->connection);
    switch (notice->kind) {
    case NOTICE_ANSWER: answer(service, hosted, (Ticket *)notice->errand); break;
    case NOTICE_LEFT: seats_note_leave(service, hosted, notice->player); break;
    case NOTICE_JOINED:
        seats_note_join(service, hosted, connection, notice->holder);
        free(notice->holder);
        break;
    case NOTICE_ACCOUNT:
        users_take_request(service, hosted, *notice->request);
        free(notice->request);
        break;
    case NOTICE_LOG: write_line(service, hosted, notice); break;
    case NOTICE_DISMISSED:
        if (connection && connection->room == hosted)
            connection->room = NULL;
        break;
    case NOTICE_CHARGE:
        if (connection)
            connection_charge(connection, notice->cost);
        break;
    }
}

// In the order in which the room left them.
static void take_mail(Service *service, HostedRoom *hosted) {
    RoomTurn *turn = &hosted->turn;
    uint32_t sent = 0;
    list_each (notice, &turn->notices) {
        outbox_send(&turn->outbox, sent, notice->parcels_before, &service->counters.streamed);
        sent = notice->parcels_before;
        take_notice(service, hosted, notice);
    }
    outbox_send(&turn->outbox, sent, turn->outbox.parcels.count, &service->counters.streamed);
    outbox_empty(&turn->outbox);
    turn->notices.count = 0;
}

static void take_figures(Service *service, HostedRoom *hosted, Micros now) {
    RoomTurn *turn = &hosted->turn;
    list_each (time, &turn->tick_times) {
        counters_record_tick(&service->counters, *time, now);
        hosted->tick_time = *time;
    }
    if (!turn->tick_times.count && turn->summary.is_paused)
        hosted->tick_time = 0;
    slowness_judge(service, hosted, now);
    turn->tick_times.count = 0;
    counters_add(&service->counters, &turn->counts);
    for (Bound bound = 0; bound < BOUND_COUNT; bound++)
        hosted->bounds[bound] += turn->counts.bounds[bound];
    turn->counts = (RoomCounts){0};
    if (!runner_room(hosted->runner))
        return;
    service->room_memory += turn->summary.memory - hosted->summary.memory - turn->grant.taken;
    hosted->summary = turn->summary;
    hosted->empty_since = hosted->summary.seated ? FOREVER : sooner(hosted->empty_since, now);
}

// For a standing room that could not be built, which nobody is waiting to be told.
static void leave_to_others(Service *service, const HostedRoom *hosted, const Error *failure) {
    log_line(&service->log, LOG_WARNING, "%s: it is left for another daemon, since %s",
             hosted->name, failure->message);
    json_object_set_new(service->membership.refused, hosted->name, json_true());
}

bool homecoming(Service *service, HostedRoom *hosted) {
    Micros start = service_now(service);
    RoomTurn *turn = &hosted->turn;
    hosted->is_away = false;
    hosted->is_closing |= turn->has_ended;
    if (turn->kind == TURN_PACK)
        hosted->passage = PASSAGE_PACKED;
    if (hosted->stored)
        persistence_take_back(service->persistence, hosted->stored,
                              hosted->takes_image ? &hosted->image : NULL);
    if (!hosted->is_open && runner_room(hosted->runner))
        rooms_note_open(service, hosted);
    take_figures(service, hosted, start);
    mailbox_take_back(service, hosted);
    bool has_sent = turn->notices.count || turn->outbox.parcels.count;
    take_mail(service, hosted);
    hosted->time_spent += hosted->took + (has_sent ? service_now(service) - start : 0);
    hosted->due = sooner(hosted->due, turn->due);
    if (!turn->has_ended)
        return true;
    if (turn->failure && service->cluster && !hosted->tickets.count)
        leave_to_others(service, hosted, turn->failure);
    Error error;
    error_set(&error, ERROR_NOT_FOUND, NO_SUCH_ROOM, hosted->name);
    refuse_tickets(service, hosted, turn->failure ? turn->failure : &error);
    free(turn->failure);
    rooms_remove(service, hosted);
    return false;
}
