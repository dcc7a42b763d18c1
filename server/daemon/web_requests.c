// What every request has: its headers, the address that it comes from, and the head of its answer.
#include <arpa/inet.h>
#include <inttypes.h>
#include <xxhash.h>

#include "base/text.h"
#include "server/daemon/web.h"

const char *web_header(struct lws *wsi, enum lws_token_indexes token, HeaderValue value) {
    if (!lws_hdr_total_length(wsi, token))
        return NULL;
    if (lws_hdr_copy(wsi, value, sizeof(HeaderValue), token) <= 0)
        text_copy(value, sizeof(HeaderValue), "?");
    return value;
}

// One household has a whole /64 of IPv6.
static uint32_t source_of(const char *address) {
    struct in6_addr v6;
    if (host_is_loopback(address))
        return 0;
    bool is_v6 = inet_pton(AF_INET6, address, &v6) == 1 && !IN6_IS_ADDR_V4MAPPED(&v6);
    uint32_t hash = (uint32_t)(is_v6 ? XXH3_64bits(&v6, 8) : XXH3_64bits(address, strlen(address)));
    return hash ? hash : 1;
}

// A proxy adds the address that it saw to the end of X-Forwarded-For. What is before that is the
// client's own word.
uint32_t web_source_of(struct lws *wsi) {
    char peer[INET6_ADDRSTRLEN] = "";
    HeaderValue value;
    lws_get_peer_simple(wsi, peer, sizeof peer);
    bool is_proxy = host_is_loopback(peer) || *web_port_of(wsi)->origins->public.text;
    const char *forwarded = is_proxy ? web_header(wsi, WSI_TOKEN_X_FORWARDED_FOR, value) : NULL;
    if (!forwarded)
        return source_of(peer);
    const char *last = strrchr(forwarded, ',') ? strrchr(forwarded, ',') + 1 : forwarded;
    return source_of(last + strspn(last, " "));
}

void web_write_head(const char *status, const char *type, uint64_t length, const char *headers,
                    Buffer *out) {
    buffer_printf(out,
                  "HTTP/1.1 %s\r\nContent-Type: %s\r\nContent-Length: %" PRIu64 "\r\n%s"
                  "Cache-Control: no-cache\r\nX-Content-Type-Options: nosniff\r\n"
                  "Connection: close\r\n\r\n",
                  status, type, length, headers);
}
