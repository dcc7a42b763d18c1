"""What a cluster costs a daemon and its Redis, and how long a room takes to change daemons."""
import os
import socket
import statistics
import subprocess
import threading
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Dict, Iterator, List, Tuple

from running import (ROOT, Client, Daemon, free_port, gas, running, scratch, steady_mean,
                     summary_of)

os.environ["PATH"] += f":{ROOT}/build/tools/usr/bin"
PAIRS = 5
MATCHES = 100
FOOTBALL = ("--scene", "football", "--params", '{"side": 2}', "--clients", 4 * MATCHES,
            "--bot", ROOT / "client/load/bots/football.lua", "--input-rate", 15)


class Redis:
    def __init__(self, port: int) -> None:
        self.port = port
        self.flags = ("--cluster", f"redis://127.0.0.1:{port}")

    def figures(self) -> Dict[str, float]:
        with socket.create_connection(("127.0.0.1", self.port)) as link:
            file = link.makefile("rb")
            link.sendall(b"INFO all\r\n")
            lines = file.read(int(file.readline()[1:])).decode().split()
        info = dict(line.split(":", 1) for line in lines if ":" in line)
        calls = info.get("cmdstat_evalsha", "calls=0").split(",")[0].split("=")[1]
        return {"time": time.monotonic(), "calls": float(calls),
                "commands": float(info["total_commands_processed"]),
                "bytes": float(info["total_net_input_bytes"]),
                "sent": float(info["total_net_output_bytes"]),
                "memory": float(info["used_memory"]),
                "cpu": float(info["used_cpu_sys"]) + float(info["used_cpu_user"])}


@contextmanager
def redis_server(folder: Path) -> Iterator[Redis]:
    port = free_port()
    with subprocess.Popen(["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--dir",
                           str(folder), "--save", "", "--appendonly", "yes", "--appendfsync",
                           "always"], stdout=subprocess.PIPE) as process:
        assert process.stdout
        while b"Ready to accept" not in process.stdout.readline():
            assert process.poll() is None
        try:
            yield Redis(port)
        finally:
            process.kill()


def daemon_cpu(scene: str, load: Tuple[object, ...], is_in_cluster: bool) -> float:
    with scratch() as folder, redis_server(folder) as redis:
        flags = redis.flags if is_in_cluster else ("--data", "data")
        with running(folder, scene, *flags) as daemon:
            return steady_mean(daemon.load(*load, "--duration", "9s"), "daemon_cpu")


def print_cost(title: str, scene: str, *load: object) -> None:
    ratios = [daemon_cpu(scene, load, True) / daemon_cpu(scene, load, False) for _ in range(PAIRS)]
    print(f"CPU with {title}, --cluster ÷ --data: {statistics.median(ratios):.3f}"
          f" (from {min(ratios):.3f} to {max(ratios):.3f})", flush=True)


def print_redis_per_match() -> None:
    with scratch() as folder, redis_server(folder) as redis:
        with running(folder, "football", *redis.flags) as daemon:
            empty = redis.figures()["memory"]
            load = daemon.start_load(*FOOTBALL, "--duration", "35s")
            time.sleep(4)
            samples = [redis.figures()]
            for _ in range(30):
                time.sleep(1)
                samples.append(redis.figures())
            summary_of(load)
    rates = {key: (samples[-1][key] - samples[0][key]) / (samples[-1]["time"] - samples[0]["time"])
             for key in samples[0]}
    memory = max(sample["memory"] for sample in samples) - empty
    print(f"Redis, with {MATCHES} matches of four: {rates['calls']:.0f} calls a second. For each"
          f" match: {rates['commands'] / MATCHES:.1f} commands a second within those,"
          f" {rates['bytes'] / MATCHES / 1e3:.1f} kB/s in,"
          f" {rates['sent'] / MATCHES:.0f} B/s to each"
          f" daemon, {1e6 * rates['cpu'] / MATCHES:.0f} µs of CPU a second, and at most"
          f" {memory / MATCHES / 1e3:.0f} kB of memory", flush=True)


def longest_gap(client: Client, owner: Daemon, is_crash: bool) -> float:
    """Between two of a player's snapshots, around the end of the room's daemon."""
    times: List[float] = []

    def end_owner() -> None:
        (owner.process.kill if is_crash else owner.process.terminate)()

    threading.Timer(1.5, end_owner).start()
    after = 0
    for _ in client.snapshots():
        times.append(time.monotonic())
        after += owner.process.poll() is not None
        if after == 30:
            break
    return max(second - first for first, second in zip(times[10:], times[11:]))


def pause(movers: int, is_crash: bool) -> float:
    with ExitStack() as stack:
        redis = stack.enter_context(redis_server(stack.enter_context(scratch())))
        owner, _ = (stack.enter_context(running(stack.enter_context(scratch()), gas(movers),
                                                *redis.flags)) for _ in range(2))
        client = stack.enter_context(Client(owner.address))
        client.nodes()
        client.join(view={"follow": "me", "radius": 20})
        gap = longest_gap(client, owner, is_crash)
    return gap


def print_pauses() -> None:
    print("movers   a move: the longest gap in a player's snapshots   kill -9: the same")
    for movers in (10, 1000, 10000, 100000):
        moves, crashes = ([pause(movers, is_crash) for _ in range(3)] for is_crash in (False, True))
        print(f"{movers:6}   {1e3 * min(moves):.0f} to {1e3 * max(moves):.0f} ms"
              f"   {min(crashes):.1f} to {max(crashes):.1f} s", flush=True)


if __name__ == "__main__":
    print_pauses()
    print_redis_per_match()
    print_cost("500 clients in one room", "gas", "--clients", 500, "--rate", 20)
    print_cost(f"{MATCHES} matches", "football", *FOOTBALL)
