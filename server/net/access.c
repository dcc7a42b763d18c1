// The admin token and the password.
#include "base/text.h"
#include "server/net/state.h"

// For the whole daemon, since nanomsg names no addresses and a guesser can reconnect.
enum { GUESSES_A_SECOND = 5, GUESS_BURST = 20 };

// Refusing even the right guess is what protects a short secret, but lets a guesser keep everyone
// out. A secret this long needs no such help; nor does a connection that has once been right.
enum { UNGUESSABLE_BYTES = 24 };

static bool check_secret(Request *request, bool is_token, const char *guess, bool *proved) {
    Service *service = request->service;
    const char *secret = is_token ? service->token : service->password;
    TokenBucket *guesses = is_token ? &service->token_guesses : &service->password_guesses;
    bool is_right = secrets_equal(secret, guess),
         is_exempt = *proved || (is_right && strlen(secret) >= UNGUESSABLE_BYTES);
    if (token_bucket_left(guesses, request->actor.now, GUESSES_A_SECOND, GUESS_BURST) < 1 &&
        !is_exempt)
        return fail(request->error, ERROR_BUSY,
                    "there have been too many wrong guesses; try again in a second");
    *proved = is_right;
    guesses->debt += !is_right;
    return is_right || fail(request->error, ERROR_FORBIDDEN, "the %s is wrong",
                            is_token ? "admin token" : "password");
}

static bool needs_password(const Request *request) {
    const Command *command = request->command;
    if (!*request->service->password || request->gave_token || command->op == OP_HELLO ||
        request->connection->proved_password)
        return false;
    // Being local is no reason to seat someone, but a resume secret is.
    return command->op == OP_JOIN ? !*command->resume
                                  : !request->actor.admin && !request->connection->venue;
}

bool access_check(Request *request) {
    const Service *service = request->service;
    const Command *command = request->command;
    Connection *connection = request->connection;
    request->gave_token = *command->token;
    if (request->gave_token &&
        !check_secret(request, true, command->token, &connection->proved_token))
        return false;
    request->actor.admin = request->gave_token || (request->reply_to->route.transport->is_local &&
                                                   !service->token_was_chosen);
    if (op_table[command->op].flags & OP_ADMIN && !request->actor.admin)
        return fail(request->error, ERROR_FORBIDDEN,
                    "%s needs the admin right: give the daemon's admin token",
                    op_table[command->op].name);
    if (!needs_password(request))
        return true;
    if (!*command->password)
        return fail(request->error, ERROR_FORBIDDEN, "this daemon needs a password");
    return check_secret(request, false, command->password, &connection->proved_password);
}

bool service_admits(Service *service, const char *secret) {
    bool proved = false;
    Error error;
    Request request = {.service = service, .actor.now = service_now(service), .error = &error};
    return !*service->password || (*secret && check_secret(&request, false, secret, &proved));
}
