// The inside of the web port, shared by the files that know libwebsockets.
#pragma once

#include <libwebsockets.h>

#include "server/daemon/web_listener.h"
#include "server/daemon/web_port.h"

#define PLAIN_TEXT "text/plain; charset=utf-8"

enum { ANSWER_SECONDS = 30 };

typedef char HeaderValue[512];

typedef struct WebSocket WebSocket;
typedef struct Download Download;

typedef struct {
    uint32_t id;
    WebSocket *socket;
} WebSocketEntry;

struct WebPort {
    Service *service;
    const Origins *origins;
    const char *www; // the real path of the folder that it serves, or NULL
    uv_loop_t *loop;
    struct lws_context *context;
    struct lws_vhost *vhost;
    WebListener listener;

    Transport transport;
    LIST(WebSocketEntry) sockets; // by id
    uint32_t last_id;
    LIST(Download *) downloads;
    Buffer outgoing;
    size_t bytes_held; // for all connections
};

// What libwebsockets keeps for each connection. It starts zeroed.
struct WebSocket {
    struct lws *wsi;
    uint32_t id;        // 0 until it is a WebSocket
    uint32_t source;    // as in Route
    Download *download; // or NULL
    bool is_dead, has_spoken;
    Micros opened;
    Buffer incoming;
    Buffer queue; // sized messages that wait for the socket, or a page's body
    uint32_t queue_start;
    size_t unsent; // at most this much of the last message is with libwebsockets
    size_t bytes_held;
};

static inline WebPort *web_port_of(struct lws *wsi) {
    return lws_context_user(lws_get_context(wsi));
}

// As the request spelt it.
static inline const char *web_path_of(struct lws *wsi) {
    const char *path = lws_get_opaque_user_data(wsi);
    return path ? path : "";
}

// With its ?, or empty.
static inline const char *web_query_of(struct lws *wsi) {
    const char *path = lws_get_opaque_user_data(wsi);
    return path ? path + strlen(path) + 1 : "";
}

// Counts what is held for a connection. Returns false if it has grown while the port is over its
// limit.
bool web_account(struct lws *wsi, WebSocket *socket);

// web_requests.c

// NULL if it is absent. One that is too long to hold is "?", so that it does not pass for that.
const char *web_header(struct lws *wsi, enum lws_token_indexes token, HeaderValue value);
// As Route.source.
uint32_t web_source_of(struct lws *wsi);
void web_write_head(const char *status, const char *type, uint64_t length, const char *headers,
                    Buffer *out);

// web_downloads.c

// Returns false if there are too many already.
bool web_download_start(struct lws *wsi, WebSocket *socket);
// For a connection that has closed.
void web_download_abandon(Download *download);

// Each returns what a libwebsockets callback does: 0 to go on, and -1 to hang up.

int web_download_continue(Download *download);

// web_pages.c
int web_answer(struct lws *wsi, WebSocket *socket);
int web_continue_answer(struct lws *wsi, WebSocket *socket);
int web_confirm_upgrade(struct lws *wsi);

// web_sockets.c
Transport web_sockets_transport(WebPort *port);
int web_socket_opened(struct lws *wsi, WebSocket *socket);
int web_socket_receive(WebSocket *socket, const void *bytes, size_t length);
int web_socket_drain(WebSocket *socket);
void web_socket_closed(struct lws *wsi, WebSocket *socket);
