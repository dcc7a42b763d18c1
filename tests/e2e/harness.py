"""Real processes on loopback, and the least client that can talk to them."""
import atexit
import json
import os
import signal
import socket
import struct
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("JOSTLE_BIN", ROOT / "build/bin"))
SANITIZED = os.environ.get("JOSTLE_SANITIZE") == "ON"
PATIENCE = 60  # seconds: only a failure ever waits this long

# Where ./dev unpacks the servers that it will not install.
os.environ["PATH"] += f":/usr/sbin:{ROOT}/build/tools/usr/bin:{ROOT}/build/tools/usr/sbin"

for variable in ("JOSTLE_SERVER", "JOSTLE_TOKEN", "JOSTLE_ADMIN_TOKEN", "JOSTLE_PASSWORD",
                 "JOSTLE_IDENTITY", "JOSTLE_IDENTITY_SECRET", "JOSTLE_CLUSTER"):
    os.environ.pop(variable, None)

os.environ["JOSTLED"] = str(BIN / "jostled")

# Where `jostle` keeps its guests' identities.
STATE = tempfile.TemporaryDirectory()
os.environ["XDG_STATE_HOME"] = STATE.name
atexit.register(STATE.cleanup)

# Under nohup or a script's &, the programs would inherit these ignored, and rightly keep them so.
signal.signal(signal.SIGHUP, signal.SIG_DFL)
signal.signal(signal.SIGINT, signal.default_int_handler)


def free_port():
    """One whose upper neighbour is free too, below the range that outgoing connections use."""
    while True:
        port = 10000 + int.from_bytes(os.urandom(2), "big") % 20000
        with socket.socket() as first, socket.socket() as second:
            try:
                first.bind(("127.0.0.1", port))
                second.bind(("127.0.0.1", port + 1))
                return port
            except OSError:
                continue


def wait_for(condition, what="a condition"):
    deadline = time.monotonic() + PATIENCE
    while True:
        result = condition()
        if result:
            return result
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what() if callable(what) else what}")
        time.sleep(0.01)


def run(program, *arguments, **options):
    return subprocess.run([BIN / program, *map(str, arguments)], capture_output=True, text=True,
                          stdin=subprocess.DEVNULL, timeout=2 * PATIENCE, **options)


def end(process):
    if process.poll() is None:
        process.kill()
    process.wait()
    for stream in (process.stdin, process.stdout, process.stderr):
        if stream:
            stream.close()


class Wire:
    """nanomsg's TCP mapping, as a raw REQ socket speaks it."""

    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port), PATIENCE)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.reader = self.socket.makefile("rb")
        self.request = 0x80000000
        self.is_greeted = bool(self.reader.read(8))
        if self.is_greeted:
            self.socket.sendall(b"\0SP\0\0\x30\0\0")

    def close(self):
        self.reader.close()
        self.socket.close()

    def send(self, body):
        self.request += 1
        self.socket.sendall(struct.pack(">QI", len(body) + 4, self.request) + body)

    def receive(self):
        length, request = struct.unpack(">QI", self.reader.read(12))
        return request, self.reader.read(length - 4)

    def ask(self, op, **fields):
        self.send(json.dumps({"op": op, **fields}).encode())
        while True:
            request, body = self.receive()
            if request == self.request and body.startswith(b'{"ok"'):
                return json.loads(body)

    def call(self, op, **fields):
        reply = self.ask(op, **fields)
        assert reply["ok"], reply
        return reply


class Daemon:
    def __init__(self, folder, arguments, port=None, program=BIN / "jostled", **options):
        self.port = port or free_port()
        self.address = f"127.0.0.1:{self.port}"
        self.log_path = folder / f"daemon-{self.port}.log"
        with self.log_path.open("w") as log:
            self.process = subprocess.Popen(
                [program, *map(str, arguments), "--listen", self.address], stderr=log, **options)
        wait_for(lambda: "join with" in self.log() or self.process.poll() is not None, self.log)
        assert self.process.poll() is None, self.log()
        self.wire = Wire(self.port)
        self.call = self.wire.call

    def log(self):
        return self.log_path.read_text()

    def mover(self, which, **fields):
        return self.call("get", mover=which, **fields)["movers"][0]

    def players(self):
        return self.call("players")["players"]

    def jostle(self, *arguments, **options):
        return run("jostle", "--server", self.address, *arguments, **options)

    def kill(self):
        self.wire.close()
        end(self.process)

    def stop(self):
        """A sanitizer's finding, or a crash at any time, shows in the exit status."""
        if self.process.returncode is not None:
            return
        self.process.terminate()
        try:
            assert self.process.wait(PATIENCE) == 0, self.log()
        finally:
            self.kill()


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def file(self, name, text):
        path = self.folder / name
        path.write_text(text)
        return path

    def daemon(self, *arguments, **options):
        daemon = Daemon(self.folder, arguments, **options)
        self.addCleanup(daemon.stop)
        return daemon

    def dial(self, daemon):
        """None if it hangs up, as it does while it has no descriptor to spare."""
        wire = Wire(daemon.port)
        self.addCleanup(wire.close)
        return wire if wire.is_greeted else wire.close()

    def wire(self, daemon):
        return wait_for(lambda: self.dial(daemon))

    def start(self, command, **options):
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE,
                   "stderr": subprocess.PIPE, "text": True, **options}
        process = subprocess.Popen([str(word) for word in command], **options)
        self.addCleanup(end, process)
        return process

    def start_jostle(self, daemon, *arguments):
        return self.start([BIN / "jostle", "--server", daemon.address, *arguments])

    def assertFails(self, result, status, words):
        self.assertIn(words, result.stderr)
        self.assertEqual(result.returncode, status, result.stderr)
