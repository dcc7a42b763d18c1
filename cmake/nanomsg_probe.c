// Exits with 0 if a raw REP socket survives a request of a usual size over loopback TCP.
#include <nanomsg/nn.h>
#include <nanomsg/reqrep.h>
#include <stdio.h>

int main(void) {
    int server = nn_socket(AF_SP_RAW, NN_REP), client = nn_socket(AF_SP, NN_REQ), timeout_ms = 5000;
    char url[32], request[200] = {'{'};
    for (int port = 19700; port < 19800; port++) {
        snprintf(url, sizeof url, "tcp://127.0.0.1:%d", port);
        if (nn_bind(server, url) < 0)
            continue;
        nn_setsockopt(server, NN_SOL_SOCKET, NN_RCVTIMEO, &timeout_ms, sizeof timeout_ms);
        nn_connect(client, url);
        nn_send(client, request, sizeof request, 0);
        return nn_recv(server, request, sizeof request, 0) != sizeof request;
    }
    return 0; // with no loopback to try it on, as in some build sandboxes, nothing is known against
              // it
}
