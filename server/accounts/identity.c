#include "server/accounts/identity.h"

#include <jwt.h>

#include "base/text.h"

// A login service's clock may be a little ahead of ours.
#define CLOCK_SKEW 60.0 // s

char *identity_issue(const char *key, const char *user) {
    jwt_t *jwt = NULL;
    bool is_made = jwt_new(&jwt) == 0 && jwt_add_grant(jwt, "sub", user) == 0 &&
                   jwt_set_alg(jwt, JWT_ALG_HS256, (const uint8_t *)key, (int)strlen(key)) == 0;
    char *token = is_made ? jwt_encode_str(jwt) : NULL;
    jwt_free(jwt);
    if (!token)
        abort(); // it fails only for want of memory
    return token;
}

// NULL unless the token is signed with this key, by HS256.
static json_t *signed_claims(const char *key, const char *token) {
    jwt_t *jwt = NULL;
    bool is_signed = jwt_decode(&jwt, token, (const uint8_t *)key, (int)strlen(key)) == 0 &&
                     jwt_get_alg(jwt) == JWT_ALG_HS256;
    char *text = is_signed ? jwt_get_grants_json(jwt, NULL) : NULL;
    json_t *claims = text ? json_loads(text, 0, NULL) : NULL;
    free(text);
    jwt_free(jwt);
    return claims;
}

// libjwt checks the signature alone.
static bool check_claims(const json_t *claims, double now, User user, Error *error) {
    const json_t *expiry = json_object_get(claims, "exp"), *start = json_object_get(claims, "nbf");
    const char *subject = json_text_at(claims, "sub");
    if ((expiry && !json_is_number(expiry)) || (start && !json_is_number(start)))
        return fail(error, ERROR_FORBIDDEN, "identity: its exp and nbf must be numbers");
    if (expiry && json_number_value(expiry) <= now)
        return fail(error, ERROR_FORBIDDEN, "identity: it has expired");
    if (start && json_number_value(start) > now + CLOCK_SKEW)
        return fail(error, ERROR_FORBIDDEN, "identity: it is not valid yet");
    if (!*subject || strlen(subject) > MAX_USER_BYTES)
        return fail(error, ERROR_FORBIDDEN, "identity: its sub must be a text of 1 to %d bytes",
                    MAX_USER_BYTES);
    text_copy(user, sizeof(User), subject);
    return true;
}

bool identity_verify(const char *key, const json_t *token, double now, User user, Error *error) {
    if (!json_is_string(token) || json_string_length(token) > MAX_IDENTITY_BYTES)
        return fail(error, ERROR_FORBIDDEN, "identity: it must be a token of at most %d bytes",
                    MAX_IDENTITY_BYTES);
    json_t *claims = signed_claims(key, json_string_value(token));
    if (!claims)
        return fail(error, ERROR_FORBIDDEN,
                    "identity: it is not a token signed with this daemon's key, by HS256");
    bool is_valid = check_claims(claims, now, user, error);
    json_decref(claims);
    return is_valid;
}
