"""The least WebSocket client, which can also send what no browser would."""
import json
import socket
import struct

from harness import PATIENCE

TEXT, BINARY, CLOSE, PING = 1, 2, 8, 9


def frame(opcode, body, final=True, length=None):
    length = len(body) if length is None else length
    size = (struct.pack(">B", 128 | length) if length < 126
            else struct.pack(">BH", 254, length) if length < 65536
            else struct.pack(">BQ", 255, length))
    return bytes([128 * final | opcode]) + size + bytes(4) + body


class WebSocket:
    def __init__(self, case, port, path="/ws", wrap=lambda plain: plain, **headers):
        self.socket = wrap(socket.create_connection(("127.0.0.1", port), PATIENCE))
        self.reader = self.socket.makefile("rb")
        case.addCleanup(self.close)
        headers = {"Host": f"127.0.0.1:{port}", "Upgrade": "websocket", "Connection": "Upgrade",
                   "Sec-WebSocket-Key": "MDEyMzQ1Njc4OWFiY2RlZg==", "Sec-WebSocket-Version": "13",
                   **headers}
        lines = [f"GET {path} HTTP/1.1", *(f"{key}: {value}" for key, value in headers.items())]
        self.socket.sendall("\r\n".join([*lines, "", ""]).encode())
        self.status = int(self.reader.readline().split()[1])
        while self.reader.readline().strip():
            pass
        self.refs = 0

    def close(self):
        self.reader.close()
        self.socket.close()

    def receive(self):
        first, length = self.reader.read(2)
        if length >= 126:
            length = int.from_bytes(self.reader.read(2 if length == 126 else 8), "big")
        return first & 15, self.reader.read(length)

    def message(self, wanted):
        while True:
            opcode, body = self.receive()
            if opcode == TEXT and wanted(json.loads(body)):
                return json.loads(body)

    def ask(self, op, **fields):
        self.refs += 1
        command = json.dumps({"op": op, "ref": self.refs, **fields})
        self.socket.sendall(frame(TEXT, command.encode()))
        return self.message(lambda message: message.get("ref") == self.refs)
