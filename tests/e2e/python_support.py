"""What the tests of the Python client share."""
import contextlib
import json
import socket
import struct
import sys
import threading
import time

from harness import PATIENCE, ROOT, Case

PACKAGE = ROOT / "client/python"
sys.path.insert(0, str(PACKAGE))

import jostle  # noqa: E402

SCENE = {"size": [100, 60], "movers": [{"name": "rock", "at": [10, 10], "mass": 2}],
         "player": {"at": [50, 30], "mass": 1000, "label": "Zoë"}}


class Relay:
    """Stands between a client and a daemon, to lose messages and to cut connections."""

    def __init__(self, daemon):
        self.target = daemon.port
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self.listener.getsockname()[1]}"
        self.sockets = []
        self.commands = []
        self.open = True
        self.downstream = lambda body: body  # None loses it
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        with contextlib.suppress(OSError):
            while True:
                near, _ = self.listener.accept()
                if not self.open:
                    near.close()
                    continue
                far = socket.create_connection(("127.0.0.1", self.target))
                self.sockets += [near, far]
                for way in (near, far, self.record), (far, near, lambda b: self.downstream(b)):
                    threading.Thread(target=self.carry, args=way, daemon=True).start()

    def record(self, body):
        if body.startswith(b"{"):
            self.commands.append(json.loads(body))
        return body

    def sent(self, op):
        return [command for command in self.commands if command["op"] == op]

    def carry(self, source, sink, change):
        with contextlib.suppress(OSError, struct.error), source.makefile("rb") as reader:
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            sink.sendall(reader.read(8))
            while True:
                length, request = struct.unpack(">QI", reader.read(12))
                body = change(reader.read(length - 4))
                if body is not None:
                    sink.sendall(struct.pack(">QI", len(body) + 4, request) + body)

    def once(self, words, change):
        """Changes the next message from the daemon that has these words."""
        def downstream(body):
            if words not in body:
                return body
            self.downstream = lambda body: body
            return change(body)
        self.downstream = downstream

    def cut(self, _=None):
        sockets, self.sockets = self.sockets, []
        for peer in sockets:
            with contextlib.suppress(OSError):
                peer.shutdown(socket.SHUT_RDWR)
            peer.close()

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()
        self.cut()


def until(client, condition):
    deadline = time.monotonic() + PATIENCE
    for snapshot in client.snapshots():
        if condition(snapshot):
            return snapshot
        assert time.monotonic() < deadline, snapshot
    raise AssertionError("the snapshots ended")


def events_until(client, last_message):
    events = []
    until(client, lambda snapshot: events.extend(snapshot.events)
          or any(event.get("data") == last_message for event in snapshot.events))
    return events


def messages(events):
    return [event["data"] for event in events if event["event"] == "message"]


class ClientCase(Case):
    def serve(self, *arguments, port=None, **scene):
        path = self.file("lab.json", json.dumps({**SCENE, **scene}))
        return self.daemon(path, *arguments, port=port)

    def client(self, server, **options):
        client = jostle.Client(server.address, **{"timeout": PATIENCE, **options})
        self.addCleanup(client.close)
        return client

    def relay(self, daemon):
        relay = Relay(daemon)
        self.addCleanup(relay.close)
        return relay

    def assertRefused(self, code, method, *arguments, **options):
        with self.assertRaises(jostle.Refused) as caught:
            method(*arguments, **options)
        self.assertEqual(caught.exception.code, code)
        return caught.exception

    def assertMatches(self, snapshot, daemon):
        movers = all_movers(daemon)
        self.assertEqual(list(snapshot.movers), [mover["id"] for mover in movers])
        for exact in movers:
            for axis in 0, 1:
                seen = snapshot.movers[exact["id"]]
                self.assertAlmostEqual(seen.at[axis], exact["at"][axis], delta=1 / 512)
                self.assertAlmostEqual(seen.velocity[axis], exact["velocity"][axis], delta=1 / 32)


def all_movers(daemon):
    page = daemon.call("get")
    movers = page["movers"]
    while "next" in page:
        page = daemon.call("get", after=page["next"])
        movers += page["movers"]
    return movers
