#include "server/accounts/request.h"

#include "base/text.h"

static AccountOp op_of(const Command *command) {
    switch (command->op) {
    case OP_PROFILE: return *command->key ? ACCOUNT_SET_PROFILE : ACCOUNT_READ_USER;
    case OP_TALLY: return ACCOUNT_TALLY;
    case OP_BAN: return ACCOUNT_BAN;
    case OP_UNBAN: return ACCOUNT_UNBAN;
    default: assert(command->op == OP_BOARD); return ACCOUNT_READ_BOARD;
    }
}

// NULL for nothing, or for null.
static char *text_of(const json_t *value) {
    if (!value || json_is_null(value))
        return NULL;
    Buffer text = {0};
    json_write(&text, value);
    return buffer_text(&text);
}

AccountRequest account_request_of(const Command *command, const char *user, const char *name) {
    AccountRequest request = {op_of(command), .value = text_of(command->data), .add = command->add,
                              .limit = command->limit};
    text_copy(request.user, sizeof request.user, user);
    text_copy(request.key, sizeof request.key, command->key);
    text_copy(request.name, sizeof request.name, name);
    return request;
}

void account_request_free(AccountRequest *request) {
    free(request->value);
    json_decref(request->results);
}

void account_requests_free(AccountRequests *requests) {
    list_each (request, requests)
        account_request_free(request);
    list_free(requests);
}

void account_change_write(const AccountRequest *change, Buffer *out) {
    assert(account_request_changes(change));
    buffer_add_varint(out, change->serial);
    buffer_add_byte(out, (uint8_t)change->op);
    buffer_add_sized_text(out, change->user);
    buffer_add_sized_text(out, change->key);
    buffer_add_sized_text(out, change->name);
    buffer_add_sized_text(out, change->value ? change->value : "");
    buffer_add_double(out, change->add);
}

AccountRequest account_change_read(Reader *in) {
    AccountRequest change = {.serial = read_varint(in)};
    change.op = read_byte(in);
    read_sized_text(in, change.user, sizeof change.user);
    read_sized_text(in, change.key, sizeof change.key);
    read_sized_text(in, change.name, sizeof change.name);
    json_t *value = json_read_sized(in);
    change.value = text_of(value);
    json_decref(value);
    change.add = read_double(in);
    in->failed |= !account_request_changes(&change) || !(fabs(change.add) <= MAX_TALLY);
    return change;
}
