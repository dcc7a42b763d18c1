// Starts libwebsockets, and hands it each connection that the listener brings.
#include <fcntl.h>
#include <unistd.h>

#include "server/daemon/web.h"

enum {
    HEADER_BYTES = 16 * 1024, // browsers send every cookie of localhost, whatever the port
    HEADERS_AT_ONCE = 1024,
    HEADER_SECONDS = 5,
    // A peer that has vanished answers no ping. Pings also keep a proxy from dropping a socket that
    // is idle, which nginx and most load balancers do after 60 s, and some after 30.
    PING_SECONDS = 20,
    HANG_UP_SECONDS = 120,
};

static int on_event(struct lws *wsi, enum lws_callback_reasons reason, void *socket, void *in,
                    size_t length) {
    switch (reason) {
    case LWS_CALLBACK_HTTP: return web_answer(wsi, socket);
    case LWS_CALLBACK_HTTP_WRITEABLE: return web_continue_answer(wsi, socket);
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE: return web_confirm_upgrade(wsi);
    case LWS_CALLBACK_ESTABLISHED: return web_socket_opened(wsi, socket);
    case LWS_CALLBACK_RECEIVE: return web_socket_receive(socket, in, length);
    case LWS_CALLBACK_SERVER_WRITEABLE: return web_socket_drain(socket);
    case LWS_CALLBACK_WS_PEER_INITIATED_CLOSE: ((WebSocket *)socket)->is_dead = true; return 0;
    case LWS_CALLBACK_CLOSED:
    case LWS_CALLBACK_CLOSED_HTTP:
    case LWS_CALLBACK_HTTP_DROP_PROTOCOL: web_socket_closed(wsi, socket); return 0;
    case LWS_CALLBACK_WSI_DESTROY:
        free(lws_get_opaque_user_data(wsi));
        lws_set_opaque_user_data(wsi, NULL);
        return 0;
    default: return 0;
    }
}

// The path, and then the query with its ?, each with a NUL.
static char *split_target(const char *target) {
    Buffer both = {0};
    size_t length = strcspn(target, "?");
    buffer_printf(&both, "%.*s%c%s", (int)length, target, '\0', target + length);
    return buffer_text(&both);
}

// Not lws_adopt_socket_vhost: that asks for TLS too, and libwebsockets 4.0 then spins.
static void adopt(void *context, int descriptor, const char *target) {
    const WebPort *port = context;
    struct lws *wsi =
        lws_adopt_descriptor_vhost(port->vhost, LWS_ADOPT_SOCKET | LWS_ADOPT_HTTP,
                                   (lws_sock_file_fd_type){.sockfd = descriptor}, NULL, NULL);
    if (wsi)
        lws_set_opaque_user_data(wsi, split_target(target));
}

// libwebsockets 4.3 looks for its libuv plug-in in the working directory first, and would run any
// file of that name. So the context is made in a folder where nobody can put one.
static struct lws_context *create_context(const struct lws_context_creation_info *info) {
    int here = open(".", O_PATH | O_DIRECTORY | O_CLOEXEC);
    struct lws_context *context = chdir("/proc") == 0 ? lws_create_context(info) : NULL;
    // If the working directory could not be opened, no relative path would have worked in it
    // anyway.
    if (here >= 0 && fchdir(here) != 0)
        abort();
    close(here);
    return context;
}

static bool start_library(WebPort *port, uv_loop_t *loop) {
    static const struct lws_protocols protocols[] = {{.name = "jostle",
                                                      .callback = on_event,
                                                      .per_session_data_size = sizeof(WebSocket),
                                                      .rx_buffer_size = 1024,
                                                      .tx_packet_size = 2 * MAX_MESSAGE_BYTES},
                                                     {0}};
    static const lws_retry_bo_t liveness = {.secs_since_valid_ping = PING_SECONDS,
                                            .secs_since_valid_hangup = HANG_UP_SECONDS};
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
    port->context = create_context(&info);
    port->vhost = port->context ? lws_create_vhost(port->context, &info) : NULL;
    return port->vhost;
}

WebPort *web_port_open(uv_loop_t *loop, Service *service, const Address *address,
                       const Origins *origins, const char *www, Error *error) {
    WebPort *port = memory_zeroed(1, sizeof *port);
    *port = (WebPort){.service = service,
                      .origins = origins,
                      .www = www,
                      .loop = loop,
                      .listener = {.on_request = adopt, .context = port}};
    port->transport = web_sockets_transport(port);
    if (!web_listener_open(&port->listener, loop, address, error)) {
        free(port);
        return NULL;
    }
    if (start_library(port, loop))
        return port;
    error_set(error, ERROR_BUSY,
              "libwebsockets cannot use libuv's loop: install "
              "libwebsockets-evlib-uv, or run with --http off");
    web_listener_close(&port->listener);
    uv_run(loop, UV_RUN_NOWAIT);
    free(port);
    return NULL;
}

void web_port_close(WebPort *port) {
    web_listener_close(&port->listener);
    lws_context_destroy(port->context);
}

void web_port_free(WebPort *port) {
    // On a loop that is not its own, the first call only closes handles.
    if (port->context)
        lws_context_destroy(port->context);
    list_free(&port->sockets);
    list_free(&port->downloads);
    list_free(&port->outgoing);
    free(port);
}
