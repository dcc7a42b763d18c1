#include "client/lib/pipe.h"

#include <arpa/inet.h>
#include <nanomsg/nn.h>
#include <nanomsg/reqrep.h>
#include <nanomsg/tcp.h>
#include <poll.h>

#include "proto/schema/limits.h"
#include "proto/wire/messages.h"

// How long an address has to answer, before the next is tried. It doubles with each round.
#define FIRST_PATIENCE (500 * MILLISECOND)
#define MAX_PATIENCE (8 * SECOND)
#define LOOK_UP_EVERY SECOND
#define CHECK_EVERY (5 * MILLISECOND)

// An SP_HDR control message holds the header's length, and then the header.
typedef union {
    struct nn_cmsghdr head;
    char bytes[NN_CMSG_SPACE(sizeof(size_t) + sizeof(uint32_t))];
} ControlMessage;

static void set_option(const Pipe *pipe, int level, int option, int value) {
    nn_setsockopt(pipe->socket, level, option, &value, sizeof value);
}

static int get_descriptor(const Pipe *pipe, int option) {
    int descriptor = -1;
    nn_getsockopt(pipe->socket, NN_SOL_SOCKET, option, &descriptor, &(size_t){sizeof descriptor});
    return descriptor;
}

static uint64_t failures_so_far(const Pipe *pipe) {
    return nn_get_statistic(pipe->socket, NN_STAT_CONNECT_ERRORS);
}

static void dial(Pipe *pipe, Address address, Micros now) {
    char url[ADDRESS_TEXT_BYTES];
    if (pipe->endpoint > 0)
        nn_shutdown(pipe->socket, pipe->endpoint);
    pipe->dialled = address;
    pipe->dialled_at = now;
    pipe->failures = failures_so_far(pipe);
    set_option(pipe, NN_SOL_SOCKET, NN_IPV4ONLY, !strchr(address.host, ':'));
    pipe->endpoint = nn_connect(pipe->socket, address_format(&address, "tcp://", url));
}

void pipe_aim(Pipe *pipe, const Address *host, Micros now) {
    if (pipe->endpoint > 0)
        nn_shutdown(pipe->socket, pipe->endpoint);
    lookup_release(pipe->lookup);
    list_free(&pipe->addresses);
    *pipe = (Pipe){.socket = pipe->socket,
                   .connections = nn_get_statistic(pipe->socket, NN_STAT_ESTABLISHED_CONNECTIONS),
                   .is_aimed = true,
                   .host = *host,
                   .is_named = !strchr(host->host, ':') &&
                               inet_pton(AF_INET, host->host, &(struct in_addr){0}) != 1,
                   .patience = FIRST_PATIENCE / 2};
    if (pipe->is_named)
        pipe->lookup = lookup_start(host);
    else
        dial(pipe, *host, now);
}

bool pipe_open(Pipe *pipe, const Address *host) {
    *pipe = (Pipe){.socket = nn_socket(AF_SP_RAW, NN_REQ)};
    if (pipe->socket < 0)
        return false;
    set_option(pipe, NN_TCP, NN_TCP_NODELAY, 1);
    set_option(pipe, NN_SOL_SOCKET, NN_RCVBUF, 2 * MAX_MESSAGE_BYTES);
    set_option(pipe, NN_SOL_SOCKET, NN_RCVMAXSIZE, 2 * MAX_MESSAGE_BYTES);
    pipe_aim(pipe, host, 0);
    return true;
}

bool pipe_is_refused(const Pipe *pipe) {
    return pipe->endpoint > 0 && failures_so_far(pipe) != pipe->failures &&
           pipe->next_address == pipe->addresses.count;
}

static void take_lookup(Pipe *pipe, Micros now) {
    if (!pipe->lookup || !lookup_finish(pipe->lookup, &pipe->addresses))
        return;
    lookup_release(pipe->lookup);
    pipe->lookup = NULL;
    pipe->next_address = 0;
    pipe->looked_up_at = now;
    pipe->patience = sooner(2 * pipe->patience, MAX_PATIENCE);
}

Micros pipe_work(Pipe *pipe, Micros now) {
    take_lookup(pipe, now);
    if (!pipe->is_named || pipe_is_connected(pipe))
        return FOREVER;
    // nanomsg goes on trying the address that it has, so another is worth a try only if that one
    // has refused, or has had its time.
    if (pipe->endpoint > 0 && failures_so_far(pipe) == pipe->failures &&
        now - pipe->dialled_at < pipe->patience)
        return now + CHECK_EVERY;
    if (pipe->next_address < pipe->addresses.count) {
        Address next = pipe->addresses.items[pipe->next_address++];
        if (strcmp(next.host, pipe->dialled.host) != 0)
            dial(pipe, next, now);
    } else if (!pipe->lookup && now - pipe->looked_up_at >= LOOK_UP_EVERY) {
        pipe->lookup = lookup_start(&pipe->host);
    }
    return now + CHECK_EVERY;
}

void pipe_redial(Pipe *pipe, Micros now) {
    dial(pipe, pipe->dialled, now);
}

void pipe_close(Pipe *pipe) {
    nn_close(pipe->socket);
    lookup_release(pipe->lookup);
    list_free(&pipe->addresses);
}

bool pipe_send(const Pipe *pipe, uint32_t request, const void *body, size_t length) {
    uint32_t header = htonl(request | LAST_ROUTE_WORD);
    ControlMessage control = {0};
    control.head = (struct nn_cmsghdr){.cmsg_len = NN_CMSG_LEN(sizeof(size_t) + sizeof header),
                                       .cmsg_level = PROTO_SP,
                                       .cmsg_type = SP_HDR};
    memcpy(control.bytes + sizeof control.head, &(size_t){sizeof header}, sizeof(size_t));
    memcpy(control.bytes + sizeof control.head + sizeof(size_t), &header, sizeof header);
    struct nn_iovec part = {(void *)body, length};
    struct nn_msghdr message = {&part, 1, &control, sizeof control};
    return nn_sendmsg(pipe->socket, &message, NN_DONTWAIT) >= 0;
}

bool pipe_receive(const Pipe *pipe, uint32_t *request, Buffer *body) {
    void *bytes = NULL;
    ControlMessage control = {0};
    struct nn_iovec part = {(void *)&bytes, NN_MSG};
    int length = nn_recvmsg(pipe->socket, &(struct nn_msghdr){&part, 1, &control, sizeof control},
                            NN_DONTWAIT);
    if (length < 0)
        return false;
    memcpy(request, control.bytes + sizeof control.head + sizeof(size_t), sizeof *request);
    *request = ntohl(*request) & ~LAST_ROUTE_WORD;
    body->count = 0;
    buffer_add(body, bytes, (size_t)length);
    nn_freemsg(bytes);
    return true;
}

int pipe_descriptor(const Pipe *pipe) {
    return get_descriptor(pipe, NN_RCVFD);
}

bool pipe_is_connected(const Pipe *pipe) {
    return nn_get_statistic(pipe->socket, NN_STAT_CURRENT_CONNECTIONS) > 0;
}

bool pipe_has_reconnected(Pipe *pipe) {
    uint64_t made = nn_get_statistic(pipe->socket, NN_STAT_ESTABLISHED_CONNECTIONS);
    if (made == pipe->connections ||
        poll(&(struct pollfd){get_descriptor(pipe, NN_SNDFD), POLLIN, 0}, 1, 0) != 1)
        return false;
    pipe->connections = made;
    pipe->is_aimed = false;
    return true;
}

void pipe_wait(const Pipe *pipe, Micros duration) {
    // Until it has reached its host, also wake when the socket becomes writable, which means that
    // it has connected.
    struct pollfd wanted[] = {{pipe_descriptor(pipe), POLLIN, 0},
                              {get_descriptor(pipe, NN_SNDFD), POLLIN, 0}};
    poll(wanted, pipe->is_aimed ? 2 : 1,
         (int)((later(duration, 0) + MILLISECOND - 1) / MILLISECOND));
}
