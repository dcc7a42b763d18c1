#include "server/daemon/reserve.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

// The web port stops sooner than nanomsg, so that a crowd there keeps no admin out.
enum { KEPT_FROM_NANOMSG = 16, KEPT_FROM_WEB = 32 };

enum { GREETING_BYTES = 8, MUTE_MS = 1000 };

static int descriptor_limit(void) {
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    return (int)limit.rlim_cur;
}

// The kernel gives out the lowest that is free, so the reserve is the highest.
bool descriptors_are_short(void) {
    int lowest = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    if (lowest >= 0)
        close(lowest);
    return lowest < 0 || lowest >= descriptor_limit() - KEPT_FROM_WEB;
}

// nanomsg accepts on a thread of its own, cannot be told to stop, and spins once it has used up the
// descriptors. So this takes the place of the C library's accept4, and tells it that a peer for
// which there is no room has hung up.
__attribute__((visibility("default"))) int accept_outside_reserve(int listener,
                                                                  struct sockaddr *address,
                                                                  socklen_t *length,
                                                                  int flags) __asm__("accept4");

int accept_outside_reserve(int listener, struct sockaddr *address, socklen_t *length, int flags) {
    int descriptor = (int)syscall(SYS_accept4, listener, address, length, flags);
    if (descriptor < 0 || descriptor < descriptor_limit() - KEPT_FROM_NANOMSG)
        return descriptor;
    close(descriptor);
    errno = ECONNABORTED;
    return -1;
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
