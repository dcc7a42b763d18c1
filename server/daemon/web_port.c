// Listens, and hands each connection to libwebsockets. The listener is our own, because that of
// libwebsockets 4.1 binds every interface for some addresses that name only one.
#include <errno.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include "server/daemon/web.h"

enum {
    HEADER_BYTES = 16 * 1024, // browsers send every cookie of localhost, whatever the port
    HEADERS_AT_ONCE = 1024,
    HEADER_SECONDS = 5,
    ACCEPTS_A_TURN = 32,
    RESPITE_MS = 100,
};

static int on_event(struct lws *wsi, enum lws_callback_reasons reason, void *socket, void *in,
                    size_t length) {
    switch (reason) {
    case LWS_CALLBACK_HTTP: return web_answer(wsi, socket, in);
    case LWS_CALLBACK_HTTP_WRITEABLE: return web_continue_answer(wsi, socket);
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE: return web_confirm_upgrade(wsi);
    case LWS_CALLBACK_ESTABLISHED: return web_socket_opened(wsi, socket);
    case LWS_CALLBACK_RECEIVE: return web_socket_receive(socket, in, length);
    case LWS_CALLBACK_SERVER_WRITEABLE: return web_socket_drain(socket);
    case LWS_CALLBACK_WS_PEER_INITIATED_CLOSE: ((WebSocket *)socket)->is_dead = true; return 0;
    case LWS_CALLBACK_CLOSED:
    case LWS_CALLBACK_CLOSED_HTTP:
    case LWS_CALLBACK_HTTP_DROP_PROTOCOL: web_socket_closed(wsi, socket); return 0;
    default: return 0;
    }
}

static void on_acceptable(uv_poll_t *handle, int status, int events);

static void listen_again(uv_timer_t *timer) {
    uv_poll_start(&((WebPort *)timer->data)->acceptable, UV_READABLE, on_acceptable);
}

static void on_acceptable(uv_poll_t *handle, int status, int events) {
    (void)status, (void)events;
    WebPort *port = handle->data;
    for (int i = 0; i < ACCEPTS_A_TURN; i++) {
        int descriptor = accept4(port->listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
        // Out of descriptors, the listener stays readable, and the loop would spin on it.
        if (descriptor < 0 && errno != EAGAIN && errno != ECONNABORTED) {
            uv_poll_stop(handle);
            uv_timer_start(&port->respite, listen_again, RESPITE_MS, 0);
        }
        if (descriptor < 0)
            return;
        setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
        lws_adopt_socket_vhost(port->vhost, descriptor);
    }
}

// Returns the descriptor, or a negative errno.
static int listen_on(const Address *address) {
    struct sockaddr_storage bound;
    bool is_v6 = strchr(address->host, ':');
    if (is_v6 ? uv_ip6_addr(address->host, address->port, (struct sockaddr_in6 *)&bound)
              : uv_ip4_addr(address->host, address->port, (struct sockaddr_in *)&bound))
        return -EADDRNOTAVAIL;
    int listener = socket(bound.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (listener < 0)
        return -errno;
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (is_v6)
        setsockopt(listener, IPPROTO_IPV6, IPV6_V6ONLY, &(int){1}, sizeof(int));
    if (bind(listener, (struct sockaddr *)&bound,
             is_v6 ? sizeof(struct sockaddr_in6) : sizeof(struct sockaddr_in)) == 0 &&
        listen(listener, SOMAXCONN) == 0)
        return listener;
    int error = errno;
    close(listener);
    return -error;
}

static bool start_library(WebPort *port, uv_loop_t *loop) {
    static const struct lws_protocols protocols[] = {{.name = "jostle",
                                                      .callback = on_event,
                                                      .per_session_data_size = sizeof(WebSocket),
                                                      .rx_buffer_size = 1024,
                                                      .tx_packet_size = 2 * MAX_MESSAGE_BYTES},
                                                     {0}};
    // A peer that has vanished answers no ping.
    static const lws_retry_bo_t liveness = {.secs_since_valid_ping = 60,
                                            .secs_since_valid_hangup = 120};
    void *loops[] = {loop};
    struct lws_context_creation_info info = {
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = protocols,
        .options = LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_EXPLICIT_VHOSTS |
                   LWS_SERVER_OPTION_VALIDATE_UTF8 | LWS_SERVER_OPTION_UV_NO_SIGSEGV_SIGFPE_SPIN,
        .foreign_loops = loops,
        .user = port,
        .pcontext = &port->context,
        .gid = -1,
        .uid = -1,
        .max_http_header_data = HEADER_BYTES,
        .max_http_header_pool = HEADERS_AT_ONCE,
        .timeout_secs_ah_idle = HEADER_SECONDS,
        .retry_and_idle_policy = &liveness,
    };
    lws_set_log_level(0, NULL); // any stranger can make it log
    port->context = lws_create_context(&info);
    port->vhost = port->context ? lws_create_vhost(port->context, &info) : NULL;
    return port->vhost;
}

WebPort *web_port_open(uv_loop_t *loop, Service *service, const Address *address,
                       const Origins *origins, Fault *fault) {
    char url[ADDRESS_TEXT_BYTES];
    int listener = listen_on(address);
    if (listener < 0) {
        fault_set(
            fault, FAULT_BUSY, "cannot listen on %s: %s", address_format(address, "http://", url),
            listener == -EADDRINUSE ? "the port is taken; choose another with --http, or --http off"
            : listener == -EADDRNOTAVAIL ? NOT_OUR_HOST
                                         : strerror(-listener));
        return NULL;
    }
    WebPort *port = memory_zeroed(1, sizeof *port);
    *port = (WebPort){.service = service, .origins = origins, .listener = listener};
    port->transport = web_sockets_transport(port);
    if (!start_library(port, loop)) {
        fault_set(fault, FAULT_BUSY,
                  "libwebsockets cannot use libuv's loop: install "
                  "libwebsockets-evlib-uv, or run with --http off");
        close(listener);
        free(port);
        return NULL;
    }
    uv_poll_init(loop, &port->acceptable, listener);
    uv_timer_init(loop, &port->respite);
    port->acceptable.data = port->respite.data = port;
    listen_again(&port->respite);
    return port;
}

void web_port_close(WebPort *port) {
    uv_close((uv_handle_t *)&port->acceptable, NULL);
    uv_close((uv_handle_t *)&port->respite, NULL);
    close(port->listener);
    lws_context_destroy(port->context);
}

void web_port_free(WebPort *port) {
    // On a loop that is not its own, the first call only closes handles.
    if (port->context)
        lws_context_destroy(port->context);
    list_free(&port->sockets);
    list_free(&port->outgoing);
    free(port);
}
