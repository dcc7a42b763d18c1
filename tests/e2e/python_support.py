"""What the tests of the Python client share."""
import contextlib
import json
import math
import socket
import struct
import sys
import time

from harness import PATIENCE, ROOT, Case
from message_relay import MessageRelay, nanomsg_messages

PACKAGE = ROOT / "client/python"
sys.path.insert(0, str(PACKAGE))

import jostle  # noqa: E402

SCENE = {"size": [100, 60], "movers": [{"name": "rock", "at": [10, 10], "mass": 2}],
         "player": {"at": [50, 30], "mass": 1000, "label": "Zoë"}}


class Relay(MessageRelay):
    """It also keeps the client's commands, and can change what the daemon sends."""

    def __init__(self, case, daemon):
        self.commands = []
        self.downstream = lambda body: body  # None loses it
        super().__init__(case, daemon.port, nanomsg_messages)

    def record(self, body):
        if body.startswith(b"{"):
            self.commands.append(json.loads(body))
        return body

    def sent(self, op):
        return [command for command in self.commands if command["op"] == op]

    def carry(self, source, sink, way):
        with contextlib.suppress(OSError, struct.error), source.makefile("rb") as reader:
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            sink.sendall(reader.read(8))
            while True:
                length, request = struct.unpack(">QI", reader.read(12))
                body = reader.read(length - 4)
                body = self.record(body) if way == "up" else self.downstream(body)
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
        super().cut()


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
        return Relay(self, daemon)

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
            self.assertAlmostEqual(math.remainder(seen.angle - exact["angle"], math.tau), 0,
                                   delta=math.tau / 16384)
            self.assertAlmostEqual(seen.omega, exact["omega"], delta=math.tau / 1024)
            assert_same_shape(self, seen.shape, exact.get("shape"))


def assert_same_shape(case, got, wanted):
    """The stream scales a shape by a ratio of singles, so its lengths are not exact."""
    if isinstance(wanted, dict):
        case.assertEqual(list(got), list(wanted))
        got, wanted = list(got.values()), list(wanted.values())
    if isinstance(wanted, list):
        for pair in zip(got, wanted, strict=True):
            assert_same_shape(case, *pair)
    else:
        case.assertAlmostEqual(got, wanted, delta=1e-5)


def all_movers(daemon):
    page = daemon.call("get")
    movers = page["movers"]
    while "next" in page:
        page = daemon.call("get", after=page["next"])
        movers += page["movers"]
    return movers
