#include "server/daemon/reserve.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

enum { SPARES = 16, FEW = 16, GREETING_BYTES = 8, MUTE_MS = 1000 };

// 0 is no spare, since it is the standard input.
static atomic_int spares[SPARES];

static int descriptor_limit(void) {
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    return (int)limit.rlim_cur;
}

static int lowest_free_from(int least) {
    return fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, least);
}

// The kernel gives out the lowest that is free.
bool descriptors_are_short(void) {
    int lowest = lowest_free_from(0);
    if (lowest >= 0)
        close(lowest);
    return lowest < 0 || lowest >= descriptor_limit() - FEW;
}

void reserve_fill(void) {
    for (int i = 0; i < SPARES; i++) {
        int spare = atomic_load(&spares[i]) ? 0 : lowest_free_from(1);
        if (spare > 0)
            atomic_store(&spares[i], spare);
    }
}

// nanomsg may take a spare before the file does, and then the next is tried.
int reserve_open(const char *path, int flags, unsigned mode) {
    int file = open(path, flags, mode);
    for (int i = 0; i < SPARES && file < 0 && errno == EMFILE; i++) {
        int spare = atomic_exchange(&spares[i], 0);
        if (spare)
            close(spare);
        file = open(path, flags, mode);
    }
    return file;
}

static bool is_mute_peer(int descriptor, uint16_t port) {
    struct sockaddr_in6 own = {0}; // the port is where IPv4 has it too
    struct tcp_info info = {0};
    return getsockopt(descriptor, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info}) == 0 &&
           info.tcpi_bytes_received <= GREETING_BYTES && info.tcpi_last_data_recv >= MUTE_MS &&
           getsockname(descriptor, (struct sockaddr *)&own, &(socklen_t){sizeof own}) == 0 &&
           ntohs(own.sin6_port) == port &&
           getpeername(descriptor, (struct sockaddr *)&own, &(socklen_t){sizeof own}) == 0;
}

// nanomsg has no way to name a connection, so they are sought among all the descriptors.
uint32_t hang_up_on_mute_peers(uint16_t port) {
    uint32_t count = 0;
    for (int descriptor = 0, limit = descriptor_limit(); descriptor < limit; descriptor++)
        count += is_mute_peer(descriptor, port) && shutdown(descriptor, SHUT_RDWR) == 0;
    return count;
}
