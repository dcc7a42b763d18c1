#include "server/daemon/redis_url.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SCHEME "redis://"
#define DEFAULT_PORT "6379"

// Returns false if it is too long, or has a bad escape.
static bool unescape(const char *from, const char *end, char *to, size_t size) {
    for (; from < end && size > 1; size--) {
        bool is_escape = *from == '%';
        if (is_escape && (end - from < 3 || !isxdigit((unsigned char)from[1]) ||
                          !isxdigit((unsigned char)from[2])))
            return false;
        *to++ = (char)(is_escape ? strtol((char[]){from[1], from[2], 0}, NULL, 16) : *from);
        from += is_escape ? 3 : 1;
    }
    *to = '\0';
    return from == end;
}

// A password alone, without its colon, is what redis-cli takes too.
static bool read_login(const char *login, const char *end, RedisUrl *url) {
    const char *colon = memchr(login, ':', (size_t)(end - login));
    return (!colon || unescape(login, colon, url->user, sizeof url->user)) &&
           unescape(colon ? colon + 1 : login, end, url->password, sizeof url->password);
}

static bool read_place(const char *place, RedisUrl *url) {
    size_t length = strcspn(place, "/");
    const char *database = place + length + (place[length] == '/'),
               *colon = memrchr(place, ':', length);
    bool has_port = colon && place[length - 1] != ']';
    char address[ADDRESS_TEXT_BYTES];
    return snprintf(address, sizeof address, "%.*s%s", (int)length, place,
                    has_port ? "" : ":" DEFAULT_PORT) < (int)sizeof address &&
           address_parse(address, false, &url->address, &(Error){0}) &&
           !database[strspn(database, "0123456789")] &&
           snprintf(url->database, sizeof url->database, "%s", database) <
               (int)sizeof url->database;
}

bool redis_url_parse(const char *text, RedisUrl *url, Error *error) {
    *url = (RedisUrl){0};
    if (strncmp(text, "rediss://", strlen("rediss://")) == 0)
        return fail(error, ERROR_BAD_REQUEST,
                    "--cluster: TLS is not built in; reach Redis through a tunnel, with redis://");
    const char *at = strrchr(text, '@');
    if (strncmp(text, SCHEME, strlen(SCHEME)) == 0 &&
        (!at || read_login(text + strlen(SCHEME), at, url)) &&
        read_place(at ? at + 1 : text + strlen(SCHEME), url))
        return true;
    return fail(error, ERROR_BAD_REQUEST,
                "--cluster: expected redis://HOST:PORT, or in full "
                "redis://USER:PASSWORD@HOST:PORT/DATABASE, with %%25 for a %% in the password");
}

void redis_url_conceal(char *text) {
    char *login = text + strlen(SCHEME), *at = strrchr(text, '@');
    if (at)
        memset(login, '*', (size_t)(at - login));
}
