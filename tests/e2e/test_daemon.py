"""jostled as a process: its command line, its signals and its socket."""
import json
import random
import signal
import socket
import struct
import subprocess

from harness import PATIENCE, Case, run, wait_for


class DaemonTest(Case):
    def test_it_stops_cleanly_on_either_signal(self):
        for number in (signal.SIGINT, signal.SIGTERM):
            daemon = self.daemon()
            self.wire(daemon).call("join")
            daemon.process.send_signal(number)
            self.assertEqual(daemon.process.wait(PATIENCE), 0)
            self.assertIn(f"stopping on {number.name}", daemon.log())
            daemon.kill()

    def test_a_bad_scene_is_named_with_its_line(self):
        scene = self.file("bad.yaml", "size: [10, 10]\nmovers:\n  - {mass: heavy}\n")
        self.assertFails(run("jostled", scene), 2, f"{scene}:3: mass: expected a number")
        self.assertFails(run("jostled", "--check", "gas", scene), 2, f"{scene}:3:")
        self.assertFails(run("jostled", "bolder"), 2, "boulder")
        self.assertEqual(run("jostled", "--check", "gas").stdout, "gas: ok\n")

    def test_check_runs_on_start_and_warns_of_what_will_never_act(self):
        scene = self.file("game.yaml", "rules: game.lua\nmovers:\n  - {layer: ball, hits: [bal]}")
        self.file("game.lua", "\nfunction on_start() room.set{mover = 'nobody', mass = 2} end")
        self.assertFails(run("jostled", "--check", scene), 2, "game.lua:2: set: there is no mover")
        self.file("game.lua", "local function on_tick() end")
        result = run("jostled", "--check", scene)
        self.assertFails(result, 0, "game.lua:1: on_tick is local")
        self.assertIn('game.yaml:3: hits: nothing in the scene has the layer "bal"', result.stderr)

    def test_a_bad_address_is_explained(self):
        self.assertFails(run("jostled", "--listen", self.daemon().address), 1, "is taken")
        self.assertFails(run("jostled", "--listen", "ipc:///tmp/a"), 2, "tcp://")
        self.assertFails(run("jostled", "--listen", "127.0.0.1:0"), 2, "port")
        self.assertFails(run("jostled", "--listn", "a"), 2, "--listen")

    def test_each_scene_opens_a_room_named_after_it(self):
        daemon = self.daemon("gas", self.file("my world.json", "{}"), "--paused")
        self.assertEqual([(room["name"], room["paused"]) for room in daemon.call("rooms")["rooms"]],
                         [("gas", True), ("my world", True)])

    def test_nanocat_can_push(self):
        daemon = self.daemon(self.file("cart.yaml", "movers: [{name: cart, mass: 4}]"), "--paused")
        reply = subprocess.check_output(
            ["nanocat", "--req", "--connect", f"tcp://{daemon.address}", "--raw", "--data",
             '{"op": "push", "mover": "cart", "force": "8@90", "for": 1}'], timeout=PATIENCE)
        self.assertEqual(json.loads(reply), {"ok": True, "tick": 0})
        daemon.call("step", ticks=120)
        self.assertAlmostEqual(daemon.mover("cart")["at"][1], 30 + 1 + 2, places=6)

    def test_no_bytes_end_it(self):
        daemon = self.daemon()
        dice = random.Random(1)
        greeting = b"\0SP\0\0\x30\0\0"
        for stranger in [b"GET / HTTP/1.1\r\n\r\n", b"\0SP\0\0\x21\0\0x", greeting + b"\xff" * 8,
                         greeting + bytes(8), greeting + struct.pack(">Q", 64) + bytes(64),
                         greeting + struct.pack(">Q", 100) + b"half", dice.randbytes(5000)]:
            with socket.create_connection(("127.0.0.1", daemon.port)) as connection:
                connection.sendall(stranger)
        wire = self.wire(daemon)
        wire.call("join", format="binary")
        for _ in range(500):
            wire.send(dice.choice([b"\x01", b"{", b""]) + dice.randbytes(dice.randrange(40)))
        wait_for(lambda: daemon.call("stats")["messages_received"] > 500)
        self.assertEqual(self.wire(daemon).ask("say", data="x" * 70000)["error"], "too_large")

    def test_a_stopped_daemon_gives_up_the_lost_time_and_says_so(self):
        daemon = self.daemon("gas")
        wait_for(lambda: daemon.call("stats")["ticks"])
        daemon.process.send_signal(signal.SIGSTOP)
        with self.assertRaises(subprocess.TimeoutExpired):
            daemon.process.wait(0.6)
        daemon.process.send_signal(signal.SIGCONT)
        wait_for(lambda: "overloaded" in daemon.log())
        self.assertGreater(daemon.call("stats")["dropped_ticks"], 0)
