#include "server/daemon/nanomsg_port.h"

#include <arpa/inet.h>
#include <errno.h>
#include <nanomsg/nn.h>
#include <nanomsg/reqrep.h>
#include <nanomsg/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    SEND_BUFFER_BYTES = 1024 * 1024,
    // Past this, nanomsg hangs up without a word. Up to it, a command too large gets an answer.
    RECEIVE_LIMIT_BYTES = 16 * MAX_COMMAND_BYTES,
};

// An SP_HDR control message holds the header's length, and then the header.
typedef union {
    struct nn_cmsghdr head;
    char bytes[NN_CMSG_SPACE(sizeof(size_t) + MAX_ROUTE_BYTES)];
} ControlMessage;

static bool send_message(const Route *route, const void *body, size_t length) {
    const NanomsgPort *port = route->transport->context;
    size_t header_length = route->header_length;
    ControlMessage control = {0};
    control.head =
        (struct nn_cmsghdr){.cmsg_len = NN_CMSG_LEN(sizeof header_length + header_length),
                            .cmsg_level = PROTO_SP,
                            .cmsg_type = SP_HDR};
    char *data = control.bytes + sizeof control.head;
    memcpy(data, &header_length, sizeof header_length);
    memcpy(data + sizeof header_length, route->header, header_length);
    struct nn_iovec part = {(void *)body, length};
    struct nn_msghdr message = {&part, 1, &control,
                                NN_CMSG_SPACE(sizeof header_length + header_length)};
    return nn_sendmsg(port->socket, &message, NN_DONTWAIT) >= 0;
}

static uint32_t word_at(const uint8_t *bytes) {
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return ntohl(word);
}

// The header is the pipe's key, the keys of any devices on the way, and the request id.
static bool read_route(const struct nn_msghdr *message, Route *route) {
    for (struct nn_cmsghdr *control = NN_CMSG_FIRSTHDR(message); control;
         control = NN_CMSG_NXTHDR(message, control)) {
        size_t length = 0;
        if (control->cmsg_level == PROTO_SP && control->cmsg_type == SP_HDR)
            memcpy(&length, NN_CMSG_DATA(control), sizeof length);
        if (length < 8 || length > MAX_ROUTE_BYTES)
            continue;
        route->header_length = (uint32_t)length;
        memcpy(route->header, NN_CMSG_DATA(control) + sizeof length, length);
        route->connection = word_at(route->header);
        route->request = word_at(route->header + length - 4);
        return true;
    }
    return false;
}

bool nanomsg_port_receive(NanomsgPort *port, Received *received) {
    void *control = NULL;
    struct nn_iovec part = {(void *)&received->body, NN_MSG};
    struct nn_msghdr message = {&part, 1, (void *)&control, NN_MSG};
    int length = nn_recvmsg(port->socket, &message, NN_DONTWAIT);
    if (length < 0)
        return false;
    received->length = (size_t)length;
    // nanomsg names no addresses, so all its clients count as one.
    received->route = (Route){.transport = &port->transport, .source = !port->transport.is_local};
    bool routed = read_route(&message, &received->route);
    nn_freemsg(control);
    if (!routed)
        nanomsg_port_release(received);
    return routed;
}

void nanomsg_port_release(Received *received) {
    nn_freemsg(received->body);
}

// The kernel grants less than is asked where net.core.wmem_max is low, and counts its own overhead.
static size_t usable_send_buffer(void) {
    int probe = socket(AF_INET, SOCK_STREAM, 0), bytes = SEND_BUFFER_BYTES;
    setsockopt(probe, SOL_SOCKET, SO_SNDBUF, &bytes, sizeof bytes);
    if (getsockopt(probe, SOL_SOCKET, SO_SNDBUF, &bytes, &(socklen_t){sizeof bytes}) != 0)
        bytes = 256 * 1024;
    close(probe);
    return (size_t)bytes / 3;
}

static void set_option(const NanomsgPort *port, int level, int option, int value) {
    nn_setsockopt(port->socket, level, option, &value, sizeof value);
}

bool nanomsg_port_open(NanomsgPort *port, const Address *address, Error *error) {
    port->socket = nn_socket(AF_SP_RAW, NN_REP);
    port->number = address->port;
    port->transport = (Transport){.send = send_message,
                                  .context = port,
                                  .is_local = host_is_loopback(address->host),
                                  .window_bytes = usable_send_buffer()};
    set_option(port, NN_TCP, NN_TCP_NODELAY, 1);
    set_option(port, NN_SOL_SOCKET, NN_SNDBUF, SEND_BUFFER_BYTES);
    set_option(port, NN_SOL_SOCKET, NN_RCVMAXSIZE, RECEIVE_LIMIT_BYTES);
    set_option(port, NN_SOL_SOCKET, NN_IPV4ONLY, !strchr(address->host, ':'));
    char url[ADDRESS_TEXT_BYTES];
    if (nn_bind(port->socket, address_format(address, "tcp://", url)) >= 0)
        return true;
    int errnum = nn_errno();
    nanomsg_port_close(port);
    const char *why =
        errnum == EADDRINUSE
            ? "the port is taken, perhaps by another jostled; choose another with --listen"
        : errnum == ENODEV || errnum == EADDRNOTAVAIL ? NOT_OUR_HOST
                                                      : nn_strerror(errnum);
    return fail(error, ERROR_BUSY, "cannot listen on %s: %s", url, why);
}

void nanomsg_port_close(NanomsgPort *port) {
    nn_close(port->socket);
}

int nanomsg_port_descriptor(const NanomsgPort *port) {
    int descriptor = -1;
    nn_getsockopt(port->socket, NN_SOL_SOCKET, NN_RCVFD, &descriptor, &(size_t){sizeof descriptor});
    return descriptor;
}
