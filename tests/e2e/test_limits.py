"""The daemon when the machine is short of something."""
import json
import os
import resource
import socket
import struct
import unittest

from harness import SANITIZED, Case, Wire, run, wait_for
from websocket import TEXT, WebSocket, frame


def capped(kind, limit):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (limit, limit))}


class LimitsTest(Case):
    def test_players_play_on_when_descriptors_run_out(self):
        daemon = self.daemon("gas", **capped(resource.RLIMIT_NOFILE, 100))
        page = WebSocket(self, daemon.port + 1)
        mover = page.ask("join", rate=1)["mover"]
        for port in (daemon.port, daemon.port + 1):
            crowd = [socket.create_connection(("127.0.0.1", port)) for _ in range(130)]
            start = daemon.call("hello")["tick"]
            wait_for(lambda: page.ask("push", force=[9, 0])["tick"] > start + 30)
            self.assertEqual(daemon.mover(mover)["forces"]["push"], [9, 0])
            for connection in crowd:
                connection.close()
            self.assertTrue(self.wire(daemon).ask("hello")["ok"])
            self.assertTrue(WebSocket(self, daemon.port + 1).ask("hello")["ok"])

    def test_connections_that_come_and_go_leave_nothing_behind(self):
        daemon = self.daemon()
        for _ in range(500):
            for client in (Wire(daemon.port), WebSocket(self, daemon.port + 1)):
                self.assertTrue(client.ask("rooms")["ok"])
                client.close()
        wait_for(lambda: len(os.listdir(f"/proc/{daemon.process.pid}/fd")) < 40)

    @unittest.skipIf(SANITIZED, "the sanitizers reserve terabytes of address space")
    def test_a_room_at_its_limits_fits_a_gibibyte(self):
        scene = {"size": [10000, 10000], "movers": [{"count": 250000, "speed": 3}],
                 "walls": [{"points": [[i, 9 * row + i % 2] for i in range(5001)]}
                           for row in range(10)],
                 "zones": [{"circle": [2 * i, 500, 1], "drag": 1} for i in range(5000)],
                 "links": [{"type": "rope", "a": i, "b": i + 1} for i in range(1, 50001)]}
        flags = (self.file("full.json", json.dumps(scene)), "--paused", "--data", self.folder / "d")
        daemon = self.daemon(*flags, **capped(resource.RLIMIT_DATA, 1 << 30))
        daemon.call("step", ticks=3)
        self.assertEqual(daemon.wire.ask("spawn")["error"], "full")
        self.assertEqual(daemon.jostle("watch", "--count", 1, "--csv").stdout.count("\n"), 250001)
        before = daemon.call("get", mover=1)
        daemon.kill()
        daemon = self.daemon(*flags, **capped(resource.RLIMIT_DATA, 1 << 30))
        self.assertEqual(daemon.call("get", mover=1), before)

    @unittest.skipIf(SANITIZED, "the sanitizers reserve terabytes of address space")
    def test_unfinished_messages_are_bounded_in_all(self):
        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
        daemon = self.daemon(**capped(resource.RLIMIT_DATA, 400 << 20))
        for _ in range(3500):
            try:
                WebSocket(self, daemon.port + 1).socket.sendall(frame(TEXT, bytes(130000), False))
            except ConnectionError:
                continue
        self.assertTrue(WebSocket(self, daemon.port + 1).ask("join")["ok"])

    @unittest.skipIf(SANITIZED, "the sanitizers keep memory of their own")
    def test_nanomsg_holds_no_more_than_its_share_for_each_connection(self):
        peers, reads, mebibyte = 30, 40, 1 << 20
        daemon = self.daemon("gas", "--paused")
        before = daemon.call("stats")["memory_bytes"]
        # Each leaves more replies unread than its socket holds, and then a message unfinished.
        for _ in range(peers):
            wire = self.wire(daemon)
            for _ in range(reads):
                wire.send(b'{"op": "get"}')
            wire.socket.sendall(struct.pack(">Q", mebibyte) + bytes(mebibyte - 1))
        owed = peers * reads * len(json.dumps(daemon.call("get"), separators=(",", ":")))
        self.assertGreater(owed, peers * 4 * mebibyte)
        wait_for(lambda: daemon.call("stats")["bytes_sent"] > 0.99 * owed)

        def grown():
            return daemon.call("stats")["memory_bytes"] - before

        # nanomsg reads those messages on a thread of its own.
        wait_for(lambda: grown() > peers * 0.9 * mebibyte)
        self.assertLess(grown(), peers * 1.5 * mebibyte)

    def test_a_scene_file_has_a_limit(self):
        scene = self.file("long.json", "{}" + " " * ((64 << 20) - 2))
        self.assertEqual(run("jostled", "--check", scene).returncode, 0)
        with scene.open("a") as file:
            file.write(" ")
        self.assertFails(run("jostled", "--check", scene), 2, "64 MiB")
