"""What the benchmarks of a running daemon share. Each takes the build folder as its argument."""
import json
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Dict, Iterator, List, Sequence

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "client/python"))

from jostle import Client as Client  # noqa: E402

BUILD = Path(sys.argv[1])
Figures = Dict[str, Any]


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def gas(movers: int) -> str:
    """A scene like the built-in gas, at the same 20% fill."""
    side = round((movers * 3.927) ** 0.5)
    return (f"size: [{side}, {side}]\nmax_players: 10000\n"
            f"movers: [{{count: {movers}, speed: 5.77, bounce: 1, friction: 0}}]\n"
            "player: {mass: 2, bounce: 1, friction: 0, damping: 1, max_force: 16,"
            f" area: [0, 0, {side}, {side}]}}\n")


class Daemon:
    def __init__(self, arguments: Sequence[object], folder: Path, build: Path) -> None:
        self.address, self.web = (f"127.0.0.1:{free_port()}" for _ in range(2))
        log = folder / "log"
        started = time.monotonic()
        with log.open("w") as file:
            self.process = subprocess.Popen(
                [str(build.resolve() / "bin/jostled"), *map(str, arguments), "--listen",
                 self.address, "--http", self.web], stderr=file, cwd=folder)
        while "join with" not in log.read_text():
            assert self.process.poll() is None, log.read_text()
            time.sleep(0.002)
        self.seconds_to_start = time.monotonic() - started
        self.client = Client(self.address)

    def connect(self, room: str) -> Client:
        return Client(self.address, room=room)

    def start_load(self, *options: object) -> "subprocess.Popen[bytes]":
        words = [str(option).replace("WEB", self.web) for option in options]
        return subprocess.Popen([str(BUILD / "bin/jostle"), "load", "--server", self.address,
                                 "--json", "--quiet", *words], stdout=subprocess.PIPE)

    def load(self, *options: object) -> Figures:
        return summary_of(self.start_load(*options))

    def rates(self, seconds: float) -> Figures:
        """How fast each of the counters in `stats` rises, a second."""
        before = self.client.stats()
        time.sleep(seconds)
        after = self.client.stats()
        return {key: (after[key] - before[key]) / (after["uptime"] - before["uptime"])
                for key in before if isinstance(before[key], (int, float))}


def summary_of(load: "subprocess.Popen[bytes]") -> Figures:
    summary: Figures = json.loads(load.communicate()[0])
    return summary


def steady_mean(summary: Figures, key: str) -> float:
    values: List[float] = [second[key] for second in summary["timeline"] if second["time"] > 3.5]
    return sum(values) / len(values)


@contextmanager
def scratch() -> Iterator[Path]:
    """Beside the build, since the system's temporary folder may not be on a disk."""
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        yield Path(folder).resolve()


@contextmanager
def running(folder: Path, scene: str, *options: object, build: Path = BUILD) -> Iterator[Daemon]:
    """`scene` is a built-in one's name, or a scene's text. The daemon ends as by kill -9."""
    if not scene.isalpha():
        (folder / "bench.yaml").write_text(scene)
    daemon = Daemon([scene if scene.isalpha() else "bench.yaml", *options], folder, build)
    try:
        yield daemon
    finally:
        daemon.client.close()
        daemon.process.kill()
        daemon.process.wait()
