#include "server/daemon/web_listener.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include "server/daemon/reserve.h"

enum { ACCEPTS_A_TURN = 32, TIMER_MS = 100, REQUEST_LINE_MS = 5000, REQUEST_LINE_BYTES = 8192 };

struct Arrival {
    uv_poll_t readable; // first, so that its callbacks can find the rest
    WebListener *listener;
    int descriptor;
    uint64_t deadline;
    ssize_t seen; // bytes so far
};

static void set_option(int descriptor, int level, int option, int value) {
    setsockopt(descriptor, level, option, &value, sizeof value);
}

static void free_arrival(uv_handle_t *handle) {
    free(handle);
}

// Returns its descriptor, which is the caller's from now on.
static int stop_waiting(Arrival *arrival) {
    WebListener *listener = arrival->listener;
    list_remove_value(&listener->arrivals, arrival);
    uv_close((uv_handle_t *)&arrival->readable, free_arrival);
    return arrival->descriptor;
}

// A request line is METHOD PATH?QUERY VERSION.
static const char *cut_out_target(char *line) {
    line += strspn(line, "\r\n");
    char *path = line + strcspn(line, " \n");
    path += *path == ' ';
    path[strcspn(path, " \r\n")] = '\0';
    return path;
}

static void on_readable(uv_poll_t *handle, UNUSED int status, UNUSED int events) {
    Arrival *arrival = (Arrival *)handle;
    char line[REQUEST_LINE_BYTES + 1];
    ssize_t length = recv(arrival->descriptor, line, REQUEST_LINE_BYTES, MSG_PEEK);
    if (length < 0 && errno == EAGAIN)
        return;
    // Woken with nothing new: the peer has hung up.
    if (length <= arrival->seen) {
        close(stop_waiting(arrival));
        return;
    }
    arrival->seen = length;
    line[length] = '\0';
    bool is_whole = strchr(line + strspn(line, "\r\n"), '\n') || length == REQUEST_LINE_BYTES;
    // What has been peeked at stays readable, so ask to be woken only for more.
    set_option(arrival->descriptor, SOL_SOCKET, SO_RCVLOWAT, is_whole ? 1 : (int)length + 1);
    if (is_whole)
        arrival->listener->on_request(arrival->listener->context, stop_waiting(arrival),
                                      cut_out_target(line));
}

static void on_acceptable(uv_poll_t *handle, int status, int events);

static void on_timer(uv_timer_t *timer) {
    WebListener *listener = timer->data;
    while (listener->arrivals.count && listener->arrivals.items[0]->deadline <= uv_now(timer->loop))
        close(stop_waiting(listener->arrivals.items[0]));
    uv_poll_start(&listener->acceptable, UV_READABLE, on_acceptable);
    if (!listener->arrivals.count)
        uv_timer_stop(timer);
}

static void await_request(WebListener *listener, int descriptor) {
    uv_loop_t *loop = listener->timer.loop;
    Arrival *arrival = memory_zeroed(1, sizeof *arrival);
    *arrival = (Arrival){
        .listener = listener, .descriptor = descriptor, .deadline = uv_now(loop) + REQUEST_LINE_MS};
    set_option(descriptor, IPPROTO_TCP, TCP_NODELAY, 1);
    uv_poll_init(loop, &arrival->readable, descriptor);
    uv_poll_start(&arrival->readable, UV_READABLE, on_readable);
    list_push(&listener->arrivals, arrival);
}

static void on_acceptable(uv_poll_t *handle, UNUSED int status, UNUSED int events) {
    WebListener *listener = handle->data;
    if (!uv_is_active((uv_handle_t *)&listener->timer))
        uv_timer_start(&listener->timer, on_timer, TIMER_MS, TIMER_MS);
    for (int i = 0; i < ACCEPTS_A_TURN; i++) {
        bool is_short = descriptors_are_short();
        int descriptor =
            is_short ? -1 : accept4(listener->descriptor, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
        // Short of descriptors, the listener stays readable, and the loop would spin on it. The
        // timer starts it again.
        if (is_short || (descriptor < 0 && errno != EAGAIN && errno != ECONNABORTED))
            uv_poll_stop(handle);
        if (descriptor < 0)
            return;
        await_request(listener, descriptor);
    }
}

// Returns the descriptor, or a negative errno.
static int listen_on(const Address *address) {
    struct sockaddr_storage bound;
    bool is_v6 = strchr(address->host, ':');
    if (is_v6 ? uv_ip6_addr(address->host, address->port, (struct sockaddr_in6 *)&bound)
              : uv_ip4_addr(address->host, address->port, (struct sockaddr_in *)&bound))
        return -EADDRNOTAVAIL;
    int descriptor = socket(bound.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (descriptor < 0)
        return -errno;
    set_option(descriptor, SOL_SOCKET, SO_REUSEADDR, 1);
    if (is_v6)
        set_option(descriptor, IPPROTO_IPV6, IPV6_V6ONLY, 1);
    if (bind(descriptor, (struct sockaddr *)&bound,
             is_v6 ? sizeof(struct sockaddr_in6) : sizeof(struct sockaddr_in)) == 0 &&
        listen(descriptor, SOMAXCONN) == 0)
        return descriptor;
    int errnum = errno;
    close(descriptor);
    return -errnum;
}

bool web_listener_open(WebListener *listener, uv_loop_t *loop, const Address *address,
                       Error *error) {
    char url[ADDRESS_TEXT_BYTES];
    int result = listener->descriptor = listen_on(address);
    if (result < 0)
        return fail(
            error, ERROR_BUSY, "cannot listen on %s: %s", address_format(address, "http://", url),
            result == -EADDRINUSE ? "the port is taken; choose another with --http, or --http off"
            : result == -EADDRNOTAVAIL ? NOT_OUR_HOST
                                       : strerror(-result));
    uv_poll_init(loop, &listener->acceptable, listener->descriptor);
    uv_timer_init(loop, &listener->timer);
    listener->acceptable.data = listener->timer.data = listener;
    uv_poll_start(&listener->acceptable, UV_READABLE, on_acceptable);
    return true;
}

void web_listener_close(WebListener *listener) {
    while (listener->arrivals.count)
        close(stop_waiting(listener->arrivals.items[0]));
    list_free(&listener->arrivals);
    uv_close((uv_handle_t *)&listener->acceptable, NULL);
    uv_close((uv_handle_t *)&listener->timer, NULL);
    close(listener->descriptor);
}
