// The least that any server on nanomsg must do: take every input, and send every client a message
// of a fixed size at a fixed rate. It is its own load too, so that nothing is parsed on either
// side. It prints the server's share of a core, in percent.
//
// Usage: bench_bare_loop PORT CLIENTS INPUT_BYTES SNAPSHOT_BYTES SECONDS
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/descriptors.h"
#include "server/daemon/nanomsg_port.h"

enum { INPUT_RATE = 30, SNAPSHOT_RATE = 20, FRAME_BYTES = 12 };

#define WARM_UP (2 * SECOND)

typedef struct {
    uint16_t port;
    uint32_t clients, input_bytes, snapshot_bytes;
    Micros duration;
} Plan;

static char bytes[MAX_MESSAGE_BYTES];

static Micros read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * SECOND + now.tv_nsec / 1000;
}

static int connect_client(const Plan *plan) {
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(plan->port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int client = socket(AF_INET, SOCK_STREAM, 0);
    setsockopt(client, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    if (connect(client, (struct sockaddr *)&address, sizeof address) != 0 ||
        write(client, "\0SP\0\0\x30\0\0", 8) != 8 || read(client, bytes, 8) != 8)
        exit(EXIT_FAILURE);
    return client;
}

// Like `jostle load`, it wakes each millisecond and sends what is due. It ends with the server.
static int be_clients(const Plan *plan) {
    IndexList clients = {0};
    int readable = epoll_create1(0);
    usleep(200000);
    while (clients.count < plan->clients) {
        int client = connect_client(plan);
        epoll_ctl(readable, EPOLL_CTL_ADD, client, &(struct epoll_event){EPOLLIN, {.fd = client}});
        list_push(&clients, (uint32_t)client);
    }
    const uint8_t input[FRAME_BYTES + 64] = {[7] = (uint8_t)(4 + plan->input_bytes), [8] = 0x80};
    bool is_open = clients.count;
    for (Micros start = read_clock(CLOCK_MONOTONIC), sent = 0; is_open;) {
        struct epoll_event events[1024];
        for (int ready = epoll_wait(readable, events, COUNT_OF(events), 1); ready > 0; ready--)
            is_open &= read(events[ready - 1].data.fd, bytes, sizeof bytes) > 0;
        for (Micros due =
                 (read_clock(CLOCK_MONOTONIC) - start) * INPUT_RATE * clients.count / SECOND;
             sent < due; sent++)
            send((int)clients.items[sent % clients.count], input, FRAME_BYTES + plan->input_bytes,
                 MSG_NOSIGNAL);
    }
    list_free(&clients);
    return EXIT_SUCCESS;
}

typedef struct {
    uint32_t id;
    Route route;
} Client;

typedef LIST(Client) Clients;

static void receive_all(NanomsgPort *port, Clients *clients) {
    for (Received delivery; nanomsg_port_receive(port, &delivery);
         nanomsg_port_release(&delivery)) {
        uint32_t id = delivery.route.connection, position = list_seek_id(clients, id);
        if (!list_find_id(clients, id))
            list_insert(clients, position, (Client){id, delivery.route});
    }
}

static double serve(const Plan *plan, NanomsgPort *port) {
    Clients clients = {0};
    Micros start = read_clock(CLOCK_MONOTONIC), due = start, cpu = 0;
    for (Micros now = start; now < start + WARM_UP + plan->duration;
         now = read_clock(CLOCK_MONOTONIC)) {
        if (!cpu && now >= start + WARM_UP)
            cpu = read_clock(CLOCK_PROCESS_CPUTIME_ID);
        if (poll(&(struct pollfd){nanomsg_port_descriptor(port), POLLIN, 0}, 1,
                 (int)(later(due - now + 999, 0) / MILLISECOND)))
            receive_all(port, &clients);
        if (now < due)
            continue;
        due += SECOND / SNAPSHOT_RATE;
        list_each (client, &clients)
            port->transport.send(&client->route, bytes, plan->snapshot_bytes);
    }
    bool all_came = clients.count == plan->clients;
    list_free(&clients);
    return all_came ? (double)(read_clock(CLOCK_PROCESS_CPUTIME_ID) - cpu) / (double)plan->duration
                    : NAN;
}

int main(int argc, char **argv) {
    uint32_t numbers[5] = {0};
    for (int i = 1; i < argc && i <= 5; i++)
        numbers[i - 1] = (uint32_t)strtoul(argv[i], NULL, 10);
    Plan plan = {(uint16_t)numbers[0], numbers[1], numbers[2], numbers[3], numbers[4] * SECOND};
    if (!plan.duration || plan.input_bytes > 64 || plan.snapshot_bytes > sizeof bytes)
        return 2;
    raise_descriptor_limit();
    if (fork() == 0)
        return be_clients(&plan);
    NanomsgPort port;
    if (!nanomsg_port_open(&port, &(Address){SCHEME_TCP, "127.0.0.1", plan.port}, &(Error){0}))
        return EXIT_FAILURE;
    printf("%.1f\n", 100 * serve(&plan, &port));
    nanomsg_port_close(&port);
    wait(NULL);
    return EXIT_SUCCESS;
}
