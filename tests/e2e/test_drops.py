"""The limits in docs/limits.md that refuse nothing, but drop or cut short, on a capped daemon."""
import fcntl
import math
import time

from capped import CappedCase, cap, hits
from harness import BIN, Wire, free_port, wait_for
from websocket import TEXT, WebSocket, frame


class InputsTest(CappedCase):
    def pushes(self, daemon):
        return [push["force"][0] for push in daemon.call("pushes")["pushes"]]

    def test_an_input_waits_for_half_a_second_at_most(self):
        daemon = self.capped_daemon()
        player = self.wire(daemon)
        player.call("join", events=[])
        for tick in (30, 31, 2 ** 40):
            now = daemon.call("release")["tick"]
            player.call("push", force=[1, 0], tick=now + tick, **{"for": 9})
            daemon.call("step", ticks=29)
            self.assertEqual(self.pushes(daemon), [])
            daemon.call("step", ticks=2)
            self.assertEqual(self.pushes(daemon), [1])

    def test_past_the_inputs_that_may_wait_the_oldest_takes_effect(self):
        daemon = self.capped_daemon()
        player = self.wire(daemon)
        player.call("join", events=[])
        for number in range(1, 301):
            player.call("push", force=[number / 1000, 0], tick=9, **{"for": 9})
            self.assertEqual(self.pushes(daemon), [(number - 256) / 1000] * (number > 256))
        self.assertServes(daemon)

    def test_past_the_presses_for_one_tick_the_oldest_takes_effect(self):
        daemon = self.capped_daemon(rules="""
            function on_input(it) room.state{key = "x", value = it.aim[1]} end""")
        player = self.wire(daemon)
        player.call("join", events=[])
        for number in range(1, 13):
            player.call("input", buttons=["fire"] * (number % 2), aim=[number, 0], tick=9)
            self.assertEqual(daemon.call("get")["state"].get("x", 0), max(number - 8, 0))
        self.assertServes(daemon)


class EventsTest(CappedCase):
    def reader(self, daemon, kind):
        page = WebSocket(self, daemon.port + 1)
        page.ask("join", role="spectator", events=[kind], rate=120, view={"box": [0, 0, 1, 1]})
        self.read(page)
        return page

    def read(self, page):
        snapshot = page.message(lambda message: "n" in message)
        page.socket.sendall(frame(TEXT, b'{"op": "ack", "n": %d}' % snapshot["n"]))
        return snapshot["events"]

    def assertKeeps(self, daemon, kept):
        """A player who is away for that many events and 100 more has a gap for the oldest."""
        page = WebSocket(self, daemon.port + 1)
        seat = page.ask("join", events=["message"])
        self.read(page)
        page.close()
        tells = [{"op": "tell", "data": number} for number in range(kept + 100)]
        for first in range(0, len(tells), 256):
            daemon.call("step", before=tells[first:first + 256])
        page = WebSocket(self, daemon.port + 1)
        page.ask("join", resume=seat["resume"], events=["message"], rate=120)
        events = {}
        while kept + 99 not in (event.get("data") for event in events.values()):
            events.update((event["seq"], event) for event in self.read(page))
        gap, *rest = events.values()
        self.assertEqual((gap["event"], gap["missed"]), ("gap", 100))
        self.assertEqual([event["data"] for event in rest], list(range(100, kept + 100)))
        self.assertServes(daemon)

    def test_those_that_a_player_has_not_acked(self):
        self.assertKeeps(self.capped_daemon(grace=600), 16384)

    def test_those_in_a_room_that_has_secrets(self):
        daemon = self.capped_daemon(grace=600)
        daemon.call("state", key="k", value=1, to="red")
        self.assertKeeps(daemon, 1024)

    def test_contacts_are_not_made_for_a_reader_that_is_losing_them(self):
        daemon = self.capped_daemon(size=[60, 60], grace=600, movers=[
            {"count": 1500, "speed": 30, "bounce": 1, "friction": 0}])
        page = self.reader(daemon, "contact")
        daemon.call("step", ticks=120)
        wait_for(lambda: hits(daemon, "events") == 1)
        wait_for(lambda: "gap" in [event["event"] for event in self.read(page)])
        self.assertServes(daemon)


class WorldTest(CappedCase):
    def test_a_large_room_looks_back_less_far(self):
        # 4,000,000 poses are 80 ticks of these, where `rewind` asks for 240.
        daemon = self.capped_daemon(rewind=1, rate=240, movers=[
            {"name": "a", "at": [10, 10], "velocity": [240, 0]},
            {"count": 49999, "area": [0, 100, 10000, 10000]}])
        daemon.call("step", ticks=100)
        for tick, x in ((50, 60), (20, 30), (19, 30), (0, 30)):
            self.assertEqual(daemon.call("query", circle=[x, 10, 0.1], tick=tick)["movers"], [1])
        self.assertServes(daemon)

    def test_a_ticks_reports_and_the_contacts_that_a_room_keeps(self):
        daemon = self.capped_daemon(seconds=10, movers=[
            {"count": 100000, "radius": 0.1, "area": [4700, 4700, 5300, 5300]}])

        def contacts_of(sensors):
            """Each sensor covers all those movers, and the other sensors."""
            for _ in range(sensors):
                daemon.call("spawn", at=[5000, 5000], radius=500, sensor=True)
            reply = daemon.call("step", events=["contact"])
            return len(reply["events"]) + reply.get("missed", 0)

        self.assertEqual([contacts_of(20), contacts_of(1), contacts_of(1)],
                         [131072, 2097152 - 20 * 100000 - math.comb(20, 2), 0])
        self.assertServes(daemon)


class LogTest(CappedCase):
    def test_lines_of_a_room_and_of_all(self):
        daemon = self.capped_daemon(rules="""
            function on_message() for _ = 1, 60 do print("spam") end end""")
        start = time.monotonic()

        def spam(room):
            daemon.call("open", room=room, scene="edge")
            player = self.wire(daemon)
            player.call("join", room=room)
            player.call("say", data=0)

        def assert_lines(least, rate):
            lines = daemon.log().count(": spam\n")
            self.assertGreaterEqual(lines, least)
            # Five seconds' worth may come at once.
            self.assertLessEqual(lines, rate * (5 + time.monotonic() - start))

        spam("r0")
        wait_for(lambda: hits(daemon, "log") + daemon.log().count(": spam\n") == 60)
        assert_lines(48, 10)
        for number in range(1, 20):
            spam(f"r{number}")
        wait_for(lambda: hits(daemon, "log") + daemon.log().count(": spam\n") >= 20 * 60)
        assert_lines(200, 50)
        self.assertServes(daemon)

    def test_lines_that_wait_for_the_logs_reader(self):
        port, scene = free_port(), self.file("a.yaml", "rules: a.lua")
        self.file("a.lua", "")
        daemon = self.start([BIN / "jostled", scene, "--listen", f"127.0.0.1:{port}",
                             "--threads", 2], preexec_fn=cap)
        fcntl.fcntl(daemon.stderr, fcntl.F_SETPIPE_SZ, 4096)
        wait_for(lambda: "join with" in daemon.stderr.readline())
        wire = Wire(port)
        self.addCleanup(wire.close)
        # Each of these is a warning, which no rate holds back.
        self.file("a.lua", "error(string.rep('x', 900))")
        for _ in range(400):
            self.assertRefused(wire.ask("reload"), "xxx")
        wait_for(lambda: wire.call("stats")["bounds"].get("log"))
        wire.call("join")
        kept = []
        while "were dropped" not in (line := daemon.stderr.readline()):
            self.assertTrue(line)
            kept += [line] * ("xxx" in line)
        self.assertAlmostEqual(len("".join(kept)), 256 << 10, delta=8192)
        self.assertGreaterEqual(int(line.split()[3]), 400 - len(kept))
        daemon.terminate()
        self.assertEqual(daemon.wait(60), 0)
