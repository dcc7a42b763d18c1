// Finds out why no daemon answered. nanomsg gives no reason, so this tries the address itself.
#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "client/cli/cli.h"

enum { WAIT_MICROSECONDS = 300000 };

static bool answers_http(int probe, const struct addrinfo *target) {
    static const char request[] = "HEAD /healthz HTTP/1.0\r\n\r\n";
    const struct timeval wait = {.tv_usec = WAIT_MICROSECONDS};
    char answer[5];
    setsockopt(probe, SOL_SOCKET, SO_SNDTIMEO, &wait, sizeof wait);
    setsockopt(probe, SOL_SOCKET, SO_RCVTIMEO, &wait, sizeof wait);
    return connect(probe, target->ai_addr, target->ai_addrlen) == 0 &&
           send(probe, request, strlen(request), MSG_NOSIGNAL) > 0 &&
           recv(probe, answer, sizeof answer, MSG_WAITALL) == sizeof answer &&
           memcmp(answer, "HTTP/", sizeof answer) == 0;
}

int cli_complain_of_no_daemon(const Cli *cli) {
    Error error;
    struct addrinfo *found = address_resolve(&cli->address, &error);
    if (!found)
        return cli_complain(EXIT_REFUSED, "%s", error.message);
    bool is_web_port = false, lacks_sockets = false;
    for (const struct addrinfo *target = found; target && !is_web_port; target = target->ai_next) {
        int probe = socket(target->ai_family, SOCK_STREAM, 0);
        lacks_sockets |= probe < 0 && (errno == EMFILE || errno == ENFILE);
        is_web_port = answers_http(probe, target);
        close(probe);
    }
    freeaddrinfo(found);

    char text[ADDRESS_TEXT_BYTES], other[ADDRESS_TEXT_BYTES];
    bool is_default = strcmp(address_format(&cli->address, "tcp://", text), DEFAULT_SERVER) == 0;
    address_format(&cli->address, "", text);
    Address below = cli->address;
    below.port--;
    if (lacks_sockets)
        return cli_complain(EXIT_REFUSED, "%s; see ulimit -n", jostle_strerror(JOSTLE_ENOSOCKET));
    if (is_web_port)
        return cli_complain(EXIT_REFUSED,
                            "%s is a web port, for browsers. A daemon's own port is usually one "
                            "lower: try --server %s",
                            text, address_format(&below, "", other));
    return cli_complain(
        EXIT_REFUSED,
        "no daemon answers at %s. Start one with `jostled%s%s`, or name another with --server.",
        text, is_default ? "" : " --listen ", is_default ? "" : text);
}
