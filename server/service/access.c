#include "server/service/access.h"

#include "base/text.h"

// For the whole daemon, since nanomsg names no addresses and a guesser can reconnect.
enum { GUESSES_A_SECOND = 5, GUESS_BURST = 20 };

// While there have been too many guesses, even the right one is refused. That protects a short
// secret, but lets a guesser keep everyone out. So the limit does not apply to a secret of this
// length, which cannot be guessed, nor to a connection that has been right before.
enum { UNGUESSABLE_BYTES = 24 };

static bool check_secret(Access *access, bool is_token, const char *guess, bool *proved, Micros now,
                         Error *error) {
    const char *secret = is_token ? access->token : access->password;
    TokenBucket *guesses = is_token ? &access->token_guesses : &access->password_guesses;
    bool is_right = secrets_equal(secret, guess),
         is_exempt = *proved || (is_right && strlen(secret) >= UNGUESSABLE_BYTES);
    if (token_bucket_left(guesses, now, GUESSES_A_SECOND, GUESS_BURST) < 1 && !is_exempt)
        return fail(error, ERROR_BUSY,
                    "there have been too many wrong guesses; try again in a second");
    *proved = is_right;
    if (is_right)
        return true;
    guesses->debt++;
    return fail(error, ERROR_FORBIDDEN, "the %s is wrong", is_token ? "admin token" : "password");
}

static bool needs_password(const Access *access, const Connection *connection,
                           const Command *command, bool is_admin) {
    if (!*access->password || *command->token || command->op == OP_HELLO ||
        connection->proved_password)
        return false;
    // A local client has the admin right without the token, but still needs the password to join. A
    // resume secret stands in for it.
    if (command->op == OP_JOIN)
        return !*command->resume;
    return !is_admin && !connection->room;
}

bool access_check(Access *access, Connection *connection, const Route *route,
                  const Command *command, Micros now, bool *is_admin, Error *error) {
    if (*command->token &&
        !check_secret(access, true, command->token, &connection->proved_token, now, error))
        return false;
    *is_admin = *command->token || (route->transport->is_local && !access->token_was_chosen);
    if (op_table[command->op].flags & OP_ADMIN && !*is_admin)
        return fail(error, ERROR_FORBIDDEN,
                    "%s needs the admin right: give the daemon's admin token",
                    op_table[command->op].name);
    if (!needs_password(access, connection, command, *is_admin))
        return true;
    if (!*command->password)
        return fail(error, ERROR_FORBIDDEN, "this daemon needs a password");
    return check_secret(access, false, command->password, &connection->proved_password, now, error);
}

bool access_admits(Access *access, const char *secret, Micros now) {
    if (!*access->password)
        return true;
    return *secret && check_secret(access, false, secret, &(bool){false}, now, &(Error){0});
}
