"""Stands between a client and a daemon, on either transport, to lose messages and cut links."""
import contextlib
import socket
import struct
import threading


def nanomsg_messages(reader):
    """Gives the bytes of each message with its body. The greeting has no body."""
    yield reader.read(8), None
    while True:
        head = reader.read(12)
        body = reader.read(struct.unpack(">QI", head)[0] - 4)
        yield head + body, body


def websocket_messages(reader):
    headers = iter(lambda: reader.readline().rstrip(b"\r\n"), b"")
    yield b"\r\n".join([*headers, b"", b""]), None
    while True:
        head = reader.read(2)
        opcode, second = struct.unpack("BB", head)
        extra = reader.read({126: 2, 127: 8}.get(second & 127, 0))
        mask = reader.read(4 if second & 128 else 0)
        data = reader.read(int.from_bytes(extra, "big") if extra else second & 127)
        body = bytes(byte ^ mask[i % 4] for i, byte in enumerate(data)) if mask else data
        yield head + extra + mask + data, body if opcode & 15 < 8 else None


class MessageRelay:
    def __init__(self, case, target, messages):
        self.target, self.messages = target, messages
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self.listener.getsockname()[1]}"
        self.is_open = True
        self.sockets, self.lost = [], []
        self.loses = {"up": lambda body: False, "down": lambda body: False}
        threading.Thread(target=self.accept, daemon=True).start()
        case.addCleanup(self.close)

    def lose(self, way, words, count=1):
        """Loses that many of the next messages that have these words."""
        limit = len(self.lost) + count
        self.loses[way] = lambda body: words in body and len(self.lost) < limit

    def accept(self):
        with contextlib.suppress(OSError):
            while True:
                near = self.listener.accept()[0]
                try:
                    far = self.is_open and socket.create_connection(("127.0.0.1", self.target))
                except OSError:
                    far = None
                if not far:
                    near.close()
                    continue
                self.sockets += [near, far]
                for way in (near, far, "up"), (far, near, "down"):
                    threading.Thread(target=self.carry, args=way, daemon=True).start()

    def carry(self, source, sink, way):
        with contextlib.suppress(OSError, struct.error), source.makefile("rb") as reader:
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            for raw, body in self.messages(reader):
                if body is not None and self.loses[way](body):
                    self.lost.append(body)
                else:
                    sink.sendall(raw)
        with contextlib.suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)

    def cut(self):
        sockets, self.sockets = self.sockets, []
        for peer in sockets:
            with contextlib.suppress(OSError):
                peer.shutdown(socket.SHUT_RDWR)
            peer.close()

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()
        self.cut()
