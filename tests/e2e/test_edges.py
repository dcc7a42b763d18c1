"""Limits in docs/limits.md: at the edge, just past it, and far past it, on a capped daemon.

tests/limits.txt says where each of the others is tested.
"""
import base64
import hmac
import json
import math
import struct

from capped import KEY, CappedCase, cap, hits
from harness import run, wait_for
from websocket import CLOSE, TEXT, WebSocket, frame


def ring(corners):
    turns = [2 * math.pi * i / corners for i in range(corners)]
    return {"points": [[round(9 * math.cos(a), 3), round(9 * math.sin(a), 3)] for a in turns]}


def filler(size, around=""):
    """Text with which the JSON `around` it comes to `size` bytes."""
    return "x" * (size - len('""' + around))


def token(claims):
    def encoded(data):
        return base64.urlsafe_b64encode(data).rstrip(b"=")
    body = encoded(b'{"alg":"HS256"}') + b"." + encoded(json.dumps(claims).encode())
    return (body + b"." + encoded(hmac.digest(KEY.encode(), body, "sha256"))).decode()


def token_of_size(size):
    """Base 64 skips every fourth length, so it may be a byte longer."""
    tokens = (token({"sub": "ada", "pad": "x" * pad}) for pad in range(size * 3 // 4 - 99, size))
    return next(each for each in tokens if len(each) >= size)


# An op; its fields for a size; the size that fits, and two that do not; what the refusal says.
COMMANDS = [
    ("spawn", lambda n: {"shape": [{"circle": 1}] * n}, 32, 33, 3000, "limit of 32"),
    ("spawn", lambda n: {"shape": ring(n)}, 64, 65, 3000, "limit of 64"),
    ("spawn", lambda n: {"shape": {"box": [1, n]}}, 0.001, 0.00099, 1e-300, "0.001 m thick"),
    ("spawn", lambda n: {"shape": ring(64), "radius": 1, "count": n},
     31250, 31251, 249000, "limit of 2000000"),
    ("spawn", lambda n: {"attracts": 1, "count": n}, 1000, 1001, 249000, "limit of 1000"),
    ("spawn", lambda n: {"visible_to": [1] * n}, 511, 512, 20000, "limit of 1024"),
    ("spawn", lambda n: {"sprite": "x" * n}, 127, 128, 60000, "limit of 127"),
    ("spawn", lambda n: slider({"limits": [0, n]}), 1e6, 1e6 + 1, 1e300, "to 1000000,"),
    ("spawn", lambda n: {"link": {"type": "rope", "a": "a", "b": [0, 0], "point_a": [n, 0]}},
     80000, 80001, 1e300, "to 80000 "),
    ("spawn", lambda n: {"inertia": n}, 1e-9, 0.99e-9, 1e-300, "1e-09"),
    ("spawn", lambda n: {"name": "x" * n}, 64, 65, 60000, "limit of 64"),
    ("spawn", lambda n: {"wall": {"points": [[0, 0], [n, 0]]}}, 20000, 20001, 1e300, "20000"),
    ("pull", lambda n: {"mover": "a", "to": [0, n]}, 20000, 20001, 1e300, "20000"),
    ("impulse", lambda n: {"mover": "a", "impulse": [n, 0]}, 1e9, 1.001e9, 1e300, "1000000000"),
    ("set", lambda n: {"drag": n}, 1e6, 1e6 + 1, 1e300, "to 1000000 "),
    ("set", lambda n: {"floor": n}, 100, 101, 1e300, "to 100,"),
    ("query", lambda n: {"ray": [[0, 0], [9, 9]], "radius": n}, 500, 501, 1e300, "0 to 500"),
    ("push", lambda n: {"mover": "a", "torque": n}, 1e12, 1.001e12, -1e300, "to 1e+12"),
    ("push", lambda n: {"mover": "a", "force": [1, 0], "point": [0, n]},
     500, 501, 1e300, "-500 to 500"),
    ("step", lambda n: {"before": [{"op": "release"}] * n}, 256, 257, 3000, "limit of 256"),
    ("step", lambda n: {"ticks": n, "every": 1}, 1998, 1999, 10 ** 6, "about 1998"),
    ("state", lambda n: {"key": "k", "value": filler(n, '{"k":}'), "to": "red"},
     8192, 8193, 60000, "limit of 8192"),
    ("state", lambda n: {"key": "k", "value": filler(n, '{"k":}'), "to": "rules"},
     32768, 32769, 60000, "limit of 32768"),
    ("open", lambda n: {"room": "r", "scene": "gas", "params": {"k": filler(n, '{"k":}')}},
     1024, 1025, 60000, "limit of 1024"),
    ("join", lambda n: {"identity": token_of_size(n)}, 4096, 4097, 60000, "at most 4096"),
    ("join", lambda n: {"identity": token({"sub": "x" * n})}, 128, 129, 2900, "128 bytes"),
    ("join", lambda n: {"data": filler(n)}, 4096, 4097, 60000, "limit of 4096"),
    ("tally", lambda n: {"board": "b", "user": "x" * n, "add": 1}, 128, 129, 60000, "limit of 128"),
    ("tally", lambda n: {"board": "b", "user": "u", "add": n},
     1e15, 1.001e15, -1e99, "to 1e+15"),
    ("board", lambda n: {"board": "b", "limit": n}, 100, 101, 2 ** 62, "to 100,"),
    ("profile", lambda n: {"user": "u", "key": "k", "value": filler(n, '{"k":}')},
     16384, 16385, 60000, "limit of 16384"),
]


def controlled(kind):
    return lambda keys: {"max_force": 1, "control": {"type": kind, **keys}}


def kicker(keys):
    return {"moves": {"fire": {"type": "kick", "impulse": 1, **keys}}}


def slider(keys):
    return {"link": {"type": "slider", "a": "a", "b": [900, 901], **keys}}


def spring(keys):
    return {"link": {"type": "spring", "a": "a", "b": [900, 901], "stiffness": 1, **keys}}


# The fields of a `spawn` that has some keys, and the most that each of those may be.
RANGES = [
    (dict, {"inertia": 1e12, "attracts": 1e12, "lifetime": 1e7, "bounce": 1,
            "friction": 100, "damping": 1000}),
    (controlled("vehicle"), {"turn": 100, "grip": 100, "turning_radius": 10000}),
    (controlled("walker"), {"speed": 1000, "jump": 10000, "air": 1}),
    (kicker, {"impulse": 1e9, "reach": 500, "cooldown": 3600}),
    (slider, {"motor": 1000, "strength": 1e9, "breaks_at": 1e9}),
    (spring, {"stiffness": 1e9, "damping": 1e9}),
]


def kinds(depth):
    chain = {f"k{i}": {"kind": f"k{i + 1}"} for i in range(1, depth)}
    return {"kinds": {**chain, f"k{depth}": {}}, "movers": [{"kind": "k1"}]}, {}


def levels(count):
    stems = [f"l{i}" for i in range(count)]
    return {"levels": stems}, {f"{stem}.yaml": "{}" for stem in stems[:65]}


def required(count, size=0):
    files = {f"m{i}.lua": " " * (size // count) for i in range(count)}
    files["r.lua"] = "".join(f"require 'm{i}'\n" for i in range(count))
    return {"rules": "r.lua"}, files


def zigzag(points):
    return {"points": [[i / 1000, 9 + i % 2] for i in range(points)]}


def zones(sides):
    return {"zones": [{"points": [[i / 999, i * i / 1e8] for i in range(min(9000, sides - done))]}
                      for done in range(0, sides, 9000)]}, {}


# A scene and the files beside it, for a size; and the rest as above.
SCENES = [
    (kinds, 16, 17, 100000, "16 deep"),
    (levels, 64, 65, 100000, "limit of 64"),
    (required, 64, 65, 1000, "limit of 64 files"),
    (lambda n: required(2, n), (1 << 20) - 64, (1 << 20) + 2, 1 << 25, "1 MiB"),
    (lambda n: ({"rules": "r.lua"}, {"r.lua": " " * n}), 1 << 20, (1 << 20) + 1, 1 << 25, "1 MiB"),
    (lambda n: ({"walls": [zigzag(n)]}, {}), 10000, 10001, 200000, "10000"),
    (zones, 50000, 50001, 200000, "50000"),
    (lambda n: ({"rewind": n}, {}), 1, 1.001, 1e300, "0 to 1 "),
    (lambda n: ({"sight": n}, {}), 20000, 20001, 1e300, "to 20000 "),
    (lambda n: ({"about": "x" * n}, {}), 255, 256, 10 ** 6, "limit of 255"),
    (lambda n: ({"background": "x" * n}, {}), 127, 128, 10 ** 6, "limit of 127"),
    (lambda n: ({"matches": {"max": n}}, {}), 1000, 1001, 2 ** 62, "to 1000,"),
    (lambda n: ({"matches": {"linger": n}}, {}), 86400, 86401, 1e300, "to 86400 "),
    (lambda n: ({"matches": {"params": {"k": [filler(n, '{"k":[]}')]}}}, {}),
     4096, 4097, 10 ** 6, "limit of 4096"),
]


class EdgesTest(CappedCase):
    def test_commands(self):
        for op, fields, most, past, far_past, words in COMMANDS:
            with self.subTest(op=op, most=most):
                daemon = self.capped_daemon()
                for size in (past, far_past):
                    self.assertRefused(daemon.wire.ask(op, **fields(size)), words)
                daemon.call(op, **fields(most))
                daemon.call("step")
                daemon.stop()

    def test_ranges(self):
        for fields, limits in RANGES:
            for key, most in limits.items():
                with self.subTest(key=key):
                    daemon = self.capped_daemon()
                    for size in (1.001 * most, 1e300):
                        reply = daemon.wire.ask("spawn", **fields({key: size}))
                        self.assertRefused(reply, f"{key}: expected")
                        self.assertRefused(reply, f"to {most:.10g}")
                    daemon.call("spawn", **fields({key: most}))
                    daemon.call("step")
                    daemon.stop()

    def test_a_movers_moves(self):
        daemon = self.capped_daemon()
        for size, words in ((2048, "the scene's actions"), (2049, "limit of 2048"),
                            (60000, "limit of 2048")):
            action = filler(size, '{:{"type":"dash","impulse":1}}')
            self.assertRefused(
                daemon.wire.ask("spawn", moves={action: {"type": "dash", "impulse": 1}}), words)

    def test_a_rooms_saves(self):
        daemon = self.capped_daemon()
        for number in range(256):
            daemon.call("save", name=f"s{number}")
        self.assertRefused(daemon.wire.ask("save", name="more"), "limit of 256 saves")
        daemon.call("save", name="s0")

    def test_the_memory_of_all_rooms(self):
        daemon = self.capped_daemon("--memory", 20)
        self.assertRefused(daemon.wire.ask("spawn", count=249000), "--memory")
        daemon.call("spawn", count=1000)
        replies = (daemon.wire.ask("open", room=f"r{n}", scene="gas") for n in range(99))
        self.assertRefused(next(reply for reply in replies if not reply["ok"]), "--memory")
        self.assertEqual(hits(daemon, "memory"), 2)
        for room in daemon.call("rooms")["rooms"][1:]:
            daemon.call("close", room=room["name"])
        wait_for(lambda: daemon.call("stats")["room_memory_bytes"] < 2e6)
        self.assertServes(daemon)

    def test_a_room_that_has_outgrown_the_memory(self):
        daemon = self.capped_daemon("--memory", 8, rules="""
            kept = {}
            function on_start() for i = 1, 200 do kept[i] = string.rep("x", 50000) .. i end end""")
        wait_for(lambda: daemon.call("stats")["room_memory_bytes"] > 10e6)
        for op, fields in (("spawn", {}), ("join", {}), ("save", {"name": "s"}),
                           ("set", {"mover": "a", "data": "x" * 1000})):
            self.assertRefused(daemon.wire.ask(op, **fields), "--memory")
        self.assertEqual(hits(daemon, "memory"), 4)
        wait_for(lambda: daemon.wire.ask("open", room="small", scene="boulder")["ok"])
        self.wire(daemon).call("join", room="small")

    def test_a_token_and_a_password(self):
        for flag, key in (("--admin-token", "token"), ("--password", "password")):
            for size in (257, 60000):
                self.assertFails(run("jostled", flag, "x" * size, preexec_fn=cap), 2, "to 256")
            daemon = self.capped_daemon(flag, "x" * 256)
            for size in (257, 60000):
                self.assertRefused(daemon.wire.ask("pause", **{key: "x" * size}), "limit of 256")
            daemon.call("pause", **{key: "x" * 256})

    def test_a_command_and_a_message_that_is_far_too_large(self):
        daemon = self.capped_daemon()

        def over_nanomsg(size):
            wire = self.wire(daemon)
            wire.send(b'{"op": "hello"}'.ljust(size))
            return json.loads(wire.receive()[1])

        def over_a_websocket(size):
            page = WebSocket(self, daemon.port + 1)
            page.socket.sendall(frame(TEXT, b'{"op": "hello"}'.ljust(size)))
            opcode, body = page.receive()
            if opcode == CLOSE:
                raise ConnectionError
            return json.loads(body)

        # nanomsg counts the four bytes of the request's id.
        for ask, most in ((over_nanomsg, (1 << 20) - 4), (over_a_websocket, 128 << 10)):
            self.assertTrue(ask(65536)["ok"])
            for size in (65537, most):
                self.assertRefused(ask(size), "limit of 65536")
            self.assertRaises((ConnectionError, struct.error), ask, most + 1)
        self.assertServes(daemon)

    def test_an_aim(self):
        player = self.assertServes(self.capped_daemon())
        for x in (20001, 1e300):
            self.assertRefused(player.ask("input", aim=[x, 0]), "to 20000 ")
        player.call("input", aim=[20000, 0])

    def test_the_speed_of_a_rim(self):
        daemon = self.capped_daemon()
        daemon.call("set", mover="a", radius=2, spin=True)
        daemon.call("push", mover="a", torque=1e12)
        daemon.call("step", ticks=9)
        self.assertAlmostEqual(daemon.mover("a")["omega"], 1000 / 2)

    def test_bots(self):
        daemon = self.capped_daemon()

        def load(*options):
            # Within its limits it gets as far as the daemon, which has no such room or scene.
            return daemon.jostle("load", *options, preexec_fn=cap)

        for place, most in (("--room", 9999), ("--scene", 19000)):
            self.assertFails(load(place, "none", "--clients", most, "--duration", "168h"), 1,
                             "none")
            for count in (most + 1, 2 ** 62):
                self.assertFails(load(place, "none", "--clients", count), 2, f"to {most}")
                self.assertFails(load(place, "none", "--stage", f"{count}:1s"), 2, f"to {most}")
        for seconds in (604801, 2 ** 62):
            self.assertFails(load("--duration", f"{seconds}s"), 2, "604800")
        self.assertFails(load("--stage", "1:168h", "--stage", "1:1s"), 2, "--stage")
        self.assertServes(daemon)

    def test_threads(self):
        self.assertEqual(run("jostled", "--check", "--threads", 256).returncode, 0)
        for count in (257, 2 ** 62):
            self.assertFails(run("jostled", "--threads", count, preexec_fn=cap), 2, "1 to 256")

    def test_scenes(self):
        def check(scene, files):
            for name, text in files.items():
                self.file(name, text)
            return run("jostled", "--check", self.file("a.json", json.dumps(scene)), preexec_fn=cap)

        for make, most, past, far_past, words in SCENES:
            with self.subTest(words=words):
                result = check(*make(most))
                self.assertEqual((result.returncode, result.stderr), (0, ""))
                for size in (past, far_past):
                    self.assertFails(check(*make(size)), 2, words)

    def test_a_line_of_chat(self):
        daemon = self.capped_daemon()
        daemon.call("join", role="spectator", events=[])
        for size in (1025, 60000):
            self.assertRefused(daemon.wire.ask("chat", text="x" * size), "limit of 1024")
        daemon.call("chat", text="x" * 1024)

    def test_all_of_a_rooms_private_state(self):
        daemon = self.capped_daemon()
        share = filler(8192, 'team 1a{"k":}')
        for team in range(16):
            daemon.call("state", key="k", value=share, to=f"t{team:x}")
        for value in (0, share):
            self.assertRefused(daemon.wire.ask("state", key="k", value=value, to="more"),
                               "limit of 131072")

    def test_a_steps_events_are_cut_short_and_counted(self):
        daemon = self.capped_daemon()
        daemon.call("spawn", count=20000, lifetime=0.01)
        reply = daemon.call("step", ticks=2, events=["expired"])
        self.assertEqual(len(reply["events"]) + reply["missed"], 20000)
        self.assertAlmostEqual(len(json.dumps(reply["events"], separators=",:")), 160 << 10,
                               delta=4096)
