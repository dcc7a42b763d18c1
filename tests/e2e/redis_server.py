"""A Redis on loopback, and a relay to it that can be cut."""
import select
import socket
import subprocess
import threading

from harness import end, free_port, wait_for

SAFE = ("--appendonly", "yes", "--appendfsync", "always")


def answers(port):
    try:
        with socket.create_connection(("127.0.0.1", port), 1) as probe:
            probe.sendall(b"PING\r\n")
            return not probe.recv(64).startswith(b"-LOADING")
    except OSError:
        return False


class Redis:
    def __init__(self, case, settings=SAFE):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        self.command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port),
                        "--dir", case.folder, "--save", "", *settings]
        self.start()
        case.addCleanup(self.kill)

    def start(self):
        self.process = subprocess.Popen(self.command, stdout=subprocess.DEVNULL)
        wait_for(lambda: answers(self.port), "Redis")

    def kill(self):
        end(self.process)


class Partition:
    """While it `is_cut`, bytes wait in the sockets, as they would in a network."""

    def __init__(self, case, redis):
        self.target = redis.port
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"redis://127.0.0.1:{self.listener.getsockname()[1]}"
        self.is_cut, self.ended, self.peers = False, threading.Event(), {}
        thread = threading.Thread(target=self.run)
        thread.start()
        case.addCleanup(lambda: (self.ended.set(), thread.join()))

    def run(self):
        while not self.ended.wait(0.02 if self.is_cut else 0):
            for ready in select.select([] if self.is_cut else [self.listener, *self.peers],
                                       [], [], 0.02)[0]:
                if ready is self.listener:
                    self.accept()
                elif ready in self.peers:
                    self.forward(ready)
        for each in [self.listener, *self.peers]:
            each.close()

    def accept(self):
        near = self.listener.accept()[0]
        try:
            far = socket.create_connection(("127.0.0.1", self.target))
        except OSError:
            return near.close()
        for each in (near, far):
            each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.peers.update({near: far, far: near})

    def forward(self, source):
        try:
            data = source.recv(1 << 20)
            self.peers[source].sendall(data)
        except OSError:
            data = b""
        if not data:
            other = self.peers.pop(source)
            del self.peers[other]
            source.close()
            other.close()
