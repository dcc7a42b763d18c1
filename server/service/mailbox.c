#include "server/service/mailbox.h"

// Of one connection: its commands, and its inputs and acks.
enum { MAX_AWAY = 64 };

// Past this, only a connection that has nothing there may add to it.
enum { MAX_INBOX_BYTES = 16 << 20 };

// A parsed command takes far more than its text.
enum { BYTES_A_TICKET = 16 * 1024 };

static size_t bytes_of(const Letter *letter) {
    return letter->kind == LETTER_COMMAND ? BYTES_A_TICKET
           : letter->kind == LETTER_INPUT ? letter->input.length
                                          : 0;
}

// NULL for a kind of which a connection can send only a few.
static uint32_t *count_of(Connection *connection, LetterKind kind) {
    if (kind == LETTER_COMMAND)
        return &connection->commands_away;
    return kind == LETTER_INPUT || kind == LETTER_ACK ? &connection->inputs_away : NULL;
}

bool mailbox_has_room(const HostedRoom *hosted, const Connection *connection, LetterKind kind) {
    uint32_t count = kind == LETTER_COMMAND ? connection->commands_away : connection->inputs_away;
    return count < (hosted->inbox_bytes < MAX_INBOX_BYTES ? MAX_AWAY : 1);
}

// Inputs and acks can wait for the next tick, which is when they matter.
static bool is_urgent(const HostedRoom *hosted, const Connection *connection, LetterKind kind) {
    if (kind == LETTER_INPUT || kind == LETTER_ACK)
        return hosted->summary.awaits_acks ||
               (connection && connection->inputs_away > MAX_AWAY / 2);
    return kind != LETTER_HEARD && kind != LETTER_WELCOMED;
}

void mailbox_post(Service *service, HostedRoom *hosted, Connection *connection, Letter letter) {
    letter.time = connection ? connection->heard : service_now(service);
    if (connection) {
        letter.connection = connection->id;
        uint32_t *count = count_of(connection, letter.kind);
        if (count)
            ++*count;
        if (hosted == connection->room && letter_is_sign_of_life(letter.kind))
            connection->told_heard = connection->heard;
    }
    list_push(&hosted->inbox, letter);
    hosted->inbox_bytes += bytes_of(&letter);
    if (is_urgent(hosted, connection, letter.kind))
        hosted->due = service->rooms_due = 0;
}

static bool wants_seat(const Ticket *ticket) {
    const Command *command = &ticket->errand.command;
    return command->op == OP_JOIN && command->role == ROLE_PLAYER && !*command->resume;
}

void mailbox_post_ticket(Service *service, HostedRoom *hosted, Connection *connection,
                         Ticket *ticket) {
    Op op = ticket->errand.command.op;
    reply_defer(&service->replies, &ticket->reply_to);
    ticket->reply_to.room = hosted;
    list_push(&hosted->tickets, ticket);
    hosted->seats_promised += wants_seat(ticket);
    connection->destination = hosted;
    connection->is_barred = op == OP_JOIN || op == OP_LEAVE || op == OP_OPEN || op == OP_CLOSE ||
                            op_table[op].flags & OP_ACCOUNT;
    mailbox_post(service, hosted, connection, (Letter){LETTER_COMMAND, .errand = &ticket->errand});
}

void mailbox_take_ticket(HostedRoom *hosted, Ticket *ticket) {
    list_remove_value(&hosted->tickets, ticket);
    hosted->seats_promised -= wants_seat(ticket);
}

static bool must_wait(Service *service, const Letter *letter, Micros now) {
    Connection *connection = letter->kind == LETTER_COMMAND || letter->kind == LETTER_INPUT
                                 ? connections_find(&service->connections, letter->connection)
                                 : NULL;
    return connection && connection_is_overdrawn(connection, now);
}

void mailbox_hand_over(Service *service, HostedRoom *hosted, Micros now) {
    uint32_t kept = 0;
    list_each (letter, &hosted->inbox) {
        if (must_wait(service, letter, now))
            hosted->inbox.items[kept++] = *letter;
        else
            list_push(&hosted->turn.letters, *letter);
    }
    hosted->inbox.count = kept;
}

static void count_back(Service *service, Connection *connection, LetterKind kind) {
    uint32_t *count = count_of(connection, kind);
    if (!count)
        return;
    *count -= *count > 0;
    connection->is_barred &= connection->commands_away > 0;
    backlog_wake(&service->backlog, connection);
}

void mailbox_hold(Connection *connection) {
    assert(!connection->commands_away);
    connection->commands_away++;
    connection->is_barred = true;
    connection->destination = NULL;
}

void mailbox_release(Service *service, Connection *connection) {
    count_back(service, connection, LETTER_COMMAND);
}

static void settle(Service *service, HostedRoom *hosted, Letter *letter) {
    hosted->inbox_bytes -= bytes_of(letter);
    if (letter->kind == LETTER_INPUT && input_bytes_are_far(&letter->input))
        free(letter->input.far);
    if (letter->kind == LETTER_RELOAD) {
        scene_release(letter->reload->saved);
        free(letter->reload);
    }
    if (letter_has_news(letter->kind))
        json_decref(letter->news);
    Connection *connection = connections_find(&service->connections, letter->connection);
    if (!connection)
        return;
    connection_charge(connection, later(letter->cost - hosted->stall, 0));
    count_back(service, connection, letter->kind);
}

void mailbox_take_back(Service *service, HostedRoom *hosted) {
    Letters *letters = &hosted->turn.letters;
    uint32_t done = hosted->turn.letters_done, left = letters->count - done;
    for (uint32_t i = 0; i < done; i++)
        settle(service, hosted, &letters->items[i]);
    if (left) {
        list_resize(&hosted->inbox, hosted->inbox.count + left);
        memmove(hosted->inbox.items + left, hosted->inbox.items,
                (hosted->inbox.count - left) * sizeof(Letter));
        memcpy(hosted->inbox.items, letters->items + done, left * sizeof(Letter));
    }
    letters->count = 0;
}

void mailbox_clear(Service *service, HostedRoom *hosted) {
    list_each (letter, &hosted->turn.letters)
        settle(service, hosted, letter);
    list_each (letter, &hosted->inbox)
        settle(service, hosted, letter);
    list_free(&hosted->turn.letters);
    list_free(&hosted->inbox);
}

void ticket_answer(Service *service, Ticket *ticket) {
    Errand *errand = &ticket->errand;
    if (errand->is_ok)
        reply_ok(&service->replies, &ticket->reply_to, &errand->reply);
    else
        reply_refuse(&service->replies, &ticket->reply_to, errand->command.ref, &errand->error);
    ticket_free(ticket);
}

void ticket_free(Ticket *ticket) {
    Errand *errand = &ticket->errand;
    json_decref(errand->command.message);
    command_free(&errand->command);
    json_decref(errand->applicant.profile);
    json_decref(errand->nodes);
    free(errand->identity);
    list_free(&errand->reply);
    reply_abandon(&ticket->reply_to);
    free(ticket);
}
