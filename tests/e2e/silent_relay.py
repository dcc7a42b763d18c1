"""A TCP relay on loopback, whose connections can be made to go silent."""
import select
import socket
import threading


class SilentRelay:
    def __init__(self, case, target, host="127.0.0.1"):
        self.target = target
        self.listener = socket.create_server(
            (host, 0), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        self.port = self.listener.getsockname()[1]
        self.sockets, self.peers = [], {}
        self.is_open = True
        thread = threading.Thread(target=self.run)
        thread.start()
        case.addCleanup(self.close, thread)

    def cut(self):
        """The connections made so far carry nothing more, and are not closed."""
        self.peers = {}

    def close(self, thread):
        self.is_open = False
        thread.join()
        for each in [self.listener, *self.sockets]:
            each.close()

    def run(self):
        while self.is_open:
            peers = self.peers
            for ready in select.select([self.listener, *peers], [], [], 0.02)[0]:
                if ready is self.listener:
                    near, far = ready.accept()[0], socket.create_connection(("127.0.0.1",
                                                                             self.target))
                    self.sockets += [near, far]
                    self.peers.update({near: far, far: near})
                    continue
                try:
                    data = ready.recv(65536)
                    peers[ready].sendall(data)
                except OSError:
                    data = b""
                if not data:
                    del peers[ready]
