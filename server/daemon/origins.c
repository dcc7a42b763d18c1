#include "server/daemon/origins.h"

#include <ctype.h>
#include <strings.h>

#include "base/text.h"

#define HOST_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789.-_:[]"

// What follows the scheme, or "".
static const char *authority_of(const char *origin) {
    const char *mark = strstr(origin, "://");
    return mark ? mark + 3 : "";
}

bool origin_parse(const char *url, const char *option, Origin *origin, Error *error) {
    const char *authority = authority_of(url);
    size_t length = *authority ? (size_t)(authority - url) + strcspn(authority, "/?#") : 0;
    char *text = origin->text;
    text_copy(text, length < sizeof origin->text ? length + 1 : 1, url);
    for (char *letter = text; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    authority = authority_of(text);
    if (!*authority || authority[strspn(authority, HOST_CHARACTERS)])
        return fail(error, ERROR_BAD_REQUEST,
                    "--%s: expected a URL such as https://game.example.com, got \"%.100s\"", option,
                    url);
    char *port = strrchr(text, ':');
    if (strcmp(port, strncmp(text, "https:", 6) == 0 ? ":443" : ":80") == 0)
        *port = '\0';
    return true;
}

static bool names_loopback(const char *authority) {
    char host[64];
    bool bracketed = *authority == '[';
    size_t length = strcspn(authority + bracketed, bracketed ? "]" : ":");
    text_copy(host, length < sizeof host ? length + 1 : 1, authority + bracketed);
    const char *port = authority + bracketed + length;
    port += bracketed && *port;
    return !port[strspn(port, ":0123456789")] &&
           (strcasecmp(host, "localhost") == 0 || host_is_loopback(host));
}

bool origins_allow_host(const Origins *origins, const char *host) {
    return !origins->is_loopback || !host || names_loopback(host) ||
           (*origins->public.text && strcasecmp(host, authority_of(origins->public.text)) == 0);
}

// Only browsers send an Origin, and only they need keeping out: any other program can lie.
bool origins_allow_page(const Origins *origins, const char *origin, const char *host) {
    if (!origin)
        return true;
    list_each (allowed, &origins->allowed)
        if (strcasecmp(allowed->text, origin) == 0)
            return true;
    const char *authority = authority_of(origin), *public = origins->public.text;
    // Behind a TLS proxy, a page from the same host over plain HTTP is another origin, and is
    // refused.
    if (*authority && strcasecmp(authority, authority_of(public)) == 0)
        return strcasecmp(origin, public) == 0;
    return *authority && (names_loopback(authority) || (host && strcasecmp(authority, host) == 0));
}
