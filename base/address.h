// Addresses as people type them.
#pragma once

#include <netdb.h>
#include <stdint.h>

#include "base/error.h"

#define DEFAULT_SERVER "tcp://127.0.0.1:7700"
#define NOT_OUR_HOST "the host must be one of this machine's IP addresses, or 0.0.0.0 for all"

typedef enum { SCHEME_TCP, SCHEME_WS } Scheme;

typedef struct {
    Scheme scheme;
    char host[100]; // without brackets; `localhost` becomes 127.0.0.1
    uint16_t port;
} Address;

enum { ADDRESS_TEXT_BYTES = 128 };

// tcp://HOST:PORT, HOST:PORT or [IPV6]:PORT, and ws://HOST:PORT too if `allows_ws`.
bool address_parse(const char *text, bool allows_ws, Address *address, Error *error);

// HOST:PORT after `prefix`. Returns `text`.
const char *address_format(const Address *address, const char *prefix,
                           char text[ADDRESS_TEXT_BYTES]);

// The host's addresses, IPv4 and IPv6, for freeaddrinfo. It blocks. NULL if there are none.
struct addrinfo *address_resolve(const Address *address, Error *error);

bool host_is_loopback(const char *host);
