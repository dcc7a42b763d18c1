#include "base/address.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

#define HOST_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_*"

static bool take_scheme(const char **text, bool allows_ws, Scheme *scheme, Error *error) {
    const char *end = strstr(*text, "://");
    *scheme = allows_ws && strncmp(*text, "ws://", 5) == 0 ? SCHEME_WS : SCHEME_TCP;
    if (*scheme == SCHEME_TCP && (strncmp(*text, "ws", 2) == 0 || strncmp(*text, "http", 4) == 0) &&
        end)
        return fail(error, ERROR_BAD_REQUEST,
                    "\"%.100s\": expected tcp://HOST:PORT. The web port is for browsers, and for "
                    "jostle load as ws://HOST:PORT",
                    *text);
    if (end && *scheme == SCHEME_TCP && strncmp(*text, "tcp://", 6) != 0)
        return fail(error, ERROR_BAD_REQUEST,
                    "\"%.100s\": only tcp:// is supported, because one stray byte can abort a "
                    "process on nanomsg's other transports",
                    *text);
    *text = end ? end + 3 : *text;
    return true;
}

bool address_parse(const char *text, bool allows_ws, Address *address, Error *error) {
    const char *host = text;
    if (!take_scheme(&host, allows_ws, &address->scheme, error))
        return false;
    bool bracketed = *host == '[';
    host += bracketed;
    size_t length = strspn(host, bracketed ? "0123456789abcdefABCDEF:." : HOST_CHARACTERS);
    const char *colon = host + length + (bracketed && host[length] == ']');
    size_t digits = *colon == ':' ? strspn(colon + 1, "0123456789") : 0;
    const char *rest = digits ? colon + 1 + digits : "?";
    bool ends = !*rest || strcmp(rest, "/") == 0 ||
                (address->scheme == SCHEME_WS && strcmp(rest, "/ws") == 0);
    if (!length || length >= sizeof address->host || !ends || (bracketed && colon[-1] != ']'))
        return fail(error, ERROR_BAD_REQUEST,
                    "\"%.100s\" is not an address: expected HOST:PORT, such as 127.0.0.1:7700",
                    text);
    long port = strtol(colon + 1, NULL, 10);
    if (port < 1 || port > 65535)
        return fail(error, ERROR_BAD_REQUEST, "\"%.100s\": the port must be from 1 to 65535", text);
    address->port = (uint16_t)port;
    text_copy(address->host, length + 1, host);
    if (strcmp(address->host, "localhost") == 0)
        text_copy(address->host, sizeof address->host, "127.0.0.1");
    if (strcmp(address->host, "*") == 0)
        text_copy(address->host, sizeof address->host, "0.0.0.0");
    return true;
}

const char *address_format(const Address *address, const char *prefix,
                           char text[ADDRESS_TEXT_BYTES]) {
    bool six = strchr(address->host, ':');
    snprintf(text, ADDRESS_TEXT_BYTES, "%s%s%s%s:%u", prefix, six ? "[" : "", address->host,
             six ? "]" : "", address->port);
    return text;
}

struct addrinfo *address_resolve(const Address *address, Error *error) {
    char port[8];
    struct addrinfo *found = NULL;
    snprintf(port, sizeof port, "%u", address->port);
    int errnum =
        getaddrinfo(address->host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (errnum)
        error_set(error, ERROR_NOT_FOUND, "cannot find the host %s: %s", address->host,
                  gai_strerror(errnum));
    return errnum ? NULL : found;
}

bool host_is_loopback(const char *host) {
    struct in_addr four;
    struct in6_addr six;
    if (inet_pton(AF_INET, host, &four) == 1)
        return ntohl(four.s_addr) >> 24 == 127;
    if (inet_pton(AF_INET6, host, &six) == 1)
        return memcmp(&six, &in6addr_loopback, sizeof six) == 0;
    return strcmp(host, "localhost") == 0;
}
