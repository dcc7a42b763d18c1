// One read or change of what is kept about users: their profiles, their scores and their bans.
#pragma once

#include "proto/schema/command.h"

enum { MAX_PROFILE_BYTES = 16 * 1024 };

#define PROFILE_TOO_LARGE "the profile would pass its limit of 16384 bytes"
#define ACCOUNTS_FULL "the profiles and boards are at their limit of size"

// Journals hold the changes by these numbers.
typedef enum {
    ACCOUNT_SET_PROFILE,
    ACCOUNT_TALLY,
    ACCOUNT_BAN,
    ACCOUNT_UNBAN,
    ACCOUNT_READ_USER,
    ACCOUNT_READ_BOARD,
} AccountOp;

typedef struct {
    AccountOp op;
    uint64_t serial; // of a change. They rise, so that none is applied twice
    User user;
    Name key;    // of the profile, or the board's name
    Name name;   // the player's, for the board; may be empty
    char *value; // JSON, or NULL to remove the key
    double add;
    uint32_t limit;

    // Its outcome: one or the other.
    json_t *results;
    const char *refusal;
    ErrorCode code;
} AccountRequest;

typedef LIST(AccountRequest) AccountRequests;

static inline bool account_request_changes(const AccountRequest *request) {
    return request->op < ACCOUNT_READ_USER;
}

// For a command that has OP_ACCOUNT.
AccountRequest account_request_of(const Command *command, const char *user, const char *name);
void account_request_free(AccountRequest *request);
void account_requests_free(AccountRequests *requests);

// A change as bytes. docs/formats.md gives them.
void account_change_write(const AccountRequest *change, Buffer *out);
AccountRequest account_change_read(Reader *in);
