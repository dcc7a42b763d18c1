"""What waits and what is kept, up to its limit in docs/limits.md, on a capped daemon."""
import json
import os
import resource
import socket
import struct
import subprocess

from capped import CappedCase, hits
from harness import PATIENCE, wait_for
from python_support import jostle
from redis_server import Redis
from websocket import BINARY, TEXT, WebSocket, frame

# Stands in for a slow disk under the database of users, for as long as the file $JAM exists.
SLOW_DISK = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

int fsync(int file) {
    char link[64], path[4096] = "";
    sprintf(link, "/proc/self/fd/%d", file);
    if (readlink(link, path, sizeof path - 1) > 0 && strstr(path, "users.sqlite"))
        while (access(getenv("JAM"), F_OK) == 0)
            usleep(10000);
    return syscall(SYS_fsync, file);
}

int fdatasync(int file) {
    return fsync(file);
}
"""


def command(op, size=0, **fields):
    return frame(TEXT, json.dumps({"op": op, **fields}).ljust(size).encode())


def is_reply(message):
    return "ok" in message


class BacklogsTest(CappedCase):
    def setUp(self):
        super().setUp()
        library, self.jam = self.folder / "slow_disk.so", self.folder / "jam"
        subprocess.check_call(["cc", "-shared", "-fPIC", self.file("slow_disk.c", SLOW_DISK),
                               "-o", library])
        self.server = self.capped_daemon(
            "--data", self.folder / "data", grace=600,
            environment={"LD_PRELOAD": str(library), "JAM": str(self.jam),
                         "ASAN_OPTIONS": "verify_asan_link_order=0"})
        self.addCleanup(self.jam.unlink, missing_ok=True)

    def page(self):
        return WebSocket(self, self.server.port + 1)

    def jam_the_disk(self):
        """From now on a `board` waits, and so does all that its connection sends after it."""
        self.jam.touch()
        wire = self.wire(self.server)
        wire.send(b'{"op": "tally", "board": "b", "user": "u", "add": 1}')
        wire.call("hello")

    def overflow(self, page, count, size):
        """Exactly that many commands can wait, and the next is refused."""
        page.socket.sendall(command("board", board="b") + command("players", size) * count
                            + command("players", size, ref="last"))
        reply = page.message(is_reply)
        self.assertEqual((reply["error"], reply.get("ref", "last")), ("busy", "last"))

    def test_a_connections_commands(self):
        self.jam_the_disk()
        many, large = self.page(), self.page()
        self.overflow(many, 4096, 0)
        self.overflow(large, 4, 65536)
        self.assertEqual(hits(self.server, "backlog"), 2)
        self.assertTrue(self.page().ask("get")["ok"])
        self.jam.unlink()
        for page, count in ((many, 4096), (large, 4)):
            self.assertTrue(all(page.message(is_reply)["ok"] for _ in range(1 + count)))

    def test_the_commands_of_all_connections(self):
        self.jam_the_disk()
        for _ in range(256):
            self.overflow(self.page(), 4, 65536)
        self.overflow(self.page(), 4, 512)
        self.assertEqual(hits(self.server, "backlog"), 257)
        self.assertTrue(self.page().ask("get")["ok"])

    def test_a_connections_binary_inputs(self):
        page, referee = self.page(), self.wire(self.server)
        page.ask("join", events=[])
        self.jam_the_disk()
        # Each presses or releases the first button, and pushes with a force of its serial / 1000.
        inputs = (b"\1\0\0\0%c\1\0\0%b\0\2\2%c\0" % (n, struct.pack("<dd", n / 1000, 0), n % 2)
                  for n in range(1, 101))
        page.socket.sendall(command("board", board="b")
                            + b"".join(frame(BINARY, each) for each in inputs))
        wait_for(lambda: referee.call("stats")["inputs_ignored"] == 100 - 64)
        self.jam.unlink()
        wait_for(lambda: referee.call("stats")["inputs"] == 64)
        self.assertEqual([push["force"] for push in referee.call("pushes")["pushes"]], [[0.1, 0]])

    def test_changes_to_users(self):
        self.jam_the_disk()
        wires = [self.wire(self.server) for _ in range(150)]
        change = {"user": "u", "key": "k", "value": "🙂" * 4000}
        body = json.dumps({"op": "profile", **change}, ensure_ascii=False).encode()
        for number in range(2250):
            wires[number % 150].send(body)
        wait_for(lambda: self.server.call("stats")["refusals"].get("busy"))
        self.assertRefused(self.server.wire.ask("profile", **change), "too many changes to users")
        self.assertLessEqual(self.server.call("stats")["refusals"]["busy"], 250)
        self.assertTrue(self.page().ask("get")["ok"])
        self.jam.unlink()
        wait_for(lambda: self.server.wire.ask("profile", **change)["ok"])


class MailboxTest(CappedCase):
    def test_commands_past_a_rooms_mailbox_wait_and_keep_their_order(self):
        daemon = self.capped_daemon(paused=False, rate=1000, movers=[{"count": 20000, "speed": 9}])
        # 16 connections with 64 commands each are reckoned at 16 MiB.
        pages = [WebSocket(self, daemon.port + 1) for _ in range(20)]
        for page in pages:
            page.socket.sendall(b"".join(command("players", ref=ref) for ref in range(100)))
        for page in pages:
            replies = [page.message(is_reply) for _ in range(100)]
            self.assertEqual([(reply["ok"], reply["ref"]) for reply in replies],
                             [(True, ref) for ref in range(100)])
        self.assertServes(daemon)


class PlacesTest(CappedCase):
    def test_a_player_evicts_a_spectator_from_a_full_room(self):
        daemon = self.capped_daemon(seconds=20, grace=600)
        for _ in range(10000):
            page = WebSocket(self, daemon.port + 1)
            self.assertTrue(page.ask("join", role="spectator", events=[], rate=1)["ok"])
            page.socket.sendall(command("ack", n=0))  # else it would have only 5 s of grace
            page.close()
        self.assertServes(daemon)
        listed = daemon.call("players")
        self.assertEqual((listed["count"], listed["players"][0]["player"]), (10000, 2))
        self.assertEqual(hits(daemon, "places"), 1)

    def test_connections_that_say_nothing_make_way_when_descriptors_are_short(self):
        daemon = self.capped_daemon(seconds=20)
        daemon.call("hello")
        resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE, (128, 128))
        peers = [socket.create_connection(("127.0.0.1", daemon.port), PATIENCE) for _ in range(120)]
        for peer in peers:
            self.addCleanup(peer.close)
            peer.sendall(b"\0SP\0\0\x30\0\0")
        wait_for(lambda: not peers[0].recv(8), "the first to be closed")
        self.assertGreater(hits(daemon, "descriptors"), 0)
        self.assertServes(daemon)

    def test_connections_that_talk_leave_the_disk_its_descriptors(self):
        daemon = self.capped_daemon("--data", self.folder / "data", seconds=30,
                                    movers=[{"count": 9000, "speed": 9}])
        daemon.call("hello")
        resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE, (128, 128))

        def get_in():
            wire = self.dial(daemon)
            return wire and wire.call("hello") and wire

        admitted = list(filter(None, (get_in() for _ in range(200))))
        wait_for(lambda: not get_in()
                 and len(os.listdir(f"/proc/{daemon.process.pid}/fd")) == 128 - 16)
        with self.assertRaisesRegex(jostle.Unreachable, "too many connections"):
            jostle.Client(daemon.address).hello()
        checkpoints = daemon.call("stats")["checkpoints"]
        wait_for(lambda: not get_in() and daemon.call("step", ticks=100)
                 and daemon.call("stats")["checkpoints"] > checkpoints)
        self.assertTrue(daemon.call("stats")["disk_ok"])
        admitted[0].close()
        wait_for(get_in)

    def test_replies_that_a_websocket_does_not_read_are_dropped(self):
        daemon = self.capped_daemon("--admin-token", "sesame", movers=[{"count": 1000}])
        page = WebSocket(self, daemon.port + 1)
        size = len(json.dumps(page.ask("get"), separators=",:"))
        # Far more than the kernel holds, if it is not to grow its buffer.
        page.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 65536)
        count = (12 << 20) // size
        page.socket.sendall(command("get") * count
                            + command("state", key="done", value=1, token="sesame"))
        wait_for(lambda: daemon.call("get", mover=1)["state"])
        dropped = daemon.call("stats")["sends_failed"]
        self.assertGreater(dropped, 0)
        self.assertGreater((count - dropped) * size, 1 << 20)
        for _ in range(count + 1 - dropped):
            self.assertTrue(page.message(is_reply)["ok"])
        self.assertTrue(page.ask("hello")["ok"])


class UsersTest(CappedCase):
    """Profiles and boards in all. Where the limit is gigabytes, the store starts just under it."""

    def fill(self, daemon, connections=1):
        """Returns about how many bytes it took."""
        daemon.call("tally", board="b", user="old", add=1)
        wires = [self.wire(daemon) for _ in range(connections)]
        taken, refused = 0, []
        while not refused:
            # Each of these characters is stored as an escape, of six bytes.
            for number, wire in enumerate(wires):
                wire.send(b'{"op": "profile", "user": "%d %d", "key": "k", "value": "%b"}'
                          % (taken, number, b"\x7f" * 2700))
            replies = [json.loads(wire.receive()[1]) for wire in wires]
            refused = [reply for reply in replies if not reply["ok"]]
            taken += 6 * 2700 * (len(replies) - len(refused))
            self.assertLess(taken, 300e6)
        for reply in (*refused, daemon.wire.ask("tally", board="b", user="new", add=1)):
            self.assertRefused(reply, "at their limit of size")
        self.assertEqual(daemon.call("tally", board="b", user="old", add=1)["score"], 2)
        self.assertServes(daemon)
        return taken

    def test_in_memory(self):
        self.assertAlmostEqual(self.fill(self.capped_daemon(seconds=30), 64), 256e6, delta=16e6)

    def test_on_disk(self):
        flags = ("--data", self.folder / "data")
        self.capped_daemon(*flags).stop()
        # SQLite's header has the size of a page at 16, and their count at 28. The rest is a hole.
        with (self.folder / "data/users.sqlite").open("r+b") as file:
            page, = struct.unpack(">16xH", file.read(18))
            count = int(16e9 - 200e3) // page
            os.pwrite(file.fileno(), struct.pack(">I", count), 28)
            file.truncate(count * page)
        daemon = self.capped_daemon(*flags)
        self.assertAlmostEqual(self.fill(daemon), 200e3, delta=40e3)

    def test_in_a_cluster(self):
        redis = Redis(self)
        daemon = self.capped_daemon("--cluster", redis.url)
        subprocess.run(["redis-cli", "-h", "127.0.0.1", "-p", str(redis.port), "HSET",
                        "jostle:meta", "user_bytes", str(10 ** 9 - 200_000)],
                       check=True, capture_output=True, timeout=PATIENCE)
        self.assertAlmostEqual(self.fill(daemon), 200e3, delta=40e3)
