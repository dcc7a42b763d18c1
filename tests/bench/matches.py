"""What a public game costs: a rush of joins, idle and closed matches, sight, files and boards.

Usage: matches.py BUILD_FOLDER [WORD]    (WORD picks the parts that have it)
"""
import os
import subprocess
import sys
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import cycle, islice
from pathlib import Path
from typing import List

from running import BUILD, Client, Daemon, gas, running, scratch, steady_mean, summary_of

BRIEF = ("matches: {max: 500, linger: 0}\nrules: brief.lua\nplayer: {}\n"
         "movers: [{count: 20, speed: 5}]\n")


def print_rush(transport: str, *options: object) -> None:
    server = ["--server", "ws://WEB"] if transport == "WebSockets" else []
    with scratch() as folder, running(folder, "football", *options) as daemon:
        load = daemon.start_load(
            "--scene", "football", "--params", '{"side": 2}', "--clients", 1000, "--ramp", "5s",
            "--duration", "15s", "--rate", 20, *server)
        time.sleep(7)
        seats = [room["players"] for room in daemon.client.rooms()["rooms"] if room["players"]]
        rates = daemon.rates(6)
        summary = summary_of(load)
    print(f"1,000 bots in 5 s over {transport}{', with --data' if options else ''}:"
          f" {seats.count(4)} full matches of {len(seats)}, at"
          f" {rates['ticks'] / (len(seats) + 1):.1f} Hz and {100 * rates['cpu_seconds']:.0f}% of"
          f" a core; a join takes {summary['join_ms']['p50']:.1f} ms, and"
          f" {summary['join_ms']['p99']:.1f} at p99; {summary['errors']:.0f} errors", flush=True)


def rush() -> None:
    print_rush("WebSockets")
    print_rush("WebSockets", "--data", "data")
    print_rush("nanomsg")


def visit(player: Client, scene: str) -> None:
    player.join(scene=scene, private=True)
    player.leave()


def connect_many(daemon: Daemon, stack: ExitStack) -> List[Client]:
    """Enough that none of them joins more often than a connection may."""
    return [stack.enter_context(Client(daemon.address)) for _ in range(200)]


def idle() -> None:
    with scratch() as folder, running(folder, "football") as daemon, ExitStack() as stack:
        players = connect_many(daemon, stack)
        before = daemon.client.stats()["memory_bytes"]
        for player in players:
            visit(player, "football")
        cpu = daemon.rates(2)["cpu_seconds"]
        assert len(daemon.client.rooms()["rooms"]) == 1 + len(players)
        grown = daemon.client.stats()["memory_bytes"] - before
    print(f"An idle match of football takes {grown / len(players) / 1e3:.0f} KB, and"
          f" {100 * cpu / len(players):.3f}% of a core")


def print_footprint(when: str, daemon: Daemon, data: Path) -> None:
    while len(daemon.client.rooms()["rooms"]) > 1:
        time.sleep(0.1)
    stored = sum(path.stat().st_size for path in data.iterdir())
    print(f"{when + ':':<24}{daemon.client.stats()['memory_bytes'] / 1e6:.1f} MB,"
          f" {len(os.listdir(f'/proc/{daemon.process.pid}/fd'))} descriptors,"
          f" {stored / 1e3:.0f} kB stored", flush=True)


def closed() -> None:
    with scratch() as folder, ExitStack() as stack:
        (folder / "brief.lua").write_text(
            "function on_join(player) room.state{key = 'last', value = player.name} end")
        daemon = stack.enter_context(running(folder, BRIEF, "--data", "data"))
        players = connect_many(daemon, stack)
        print_footprint("Before any match", daemon, folder / "data")
        for total in range(10000, 40001, 10000):
            for player in islice(cycle(players), 10000):
                visit(player, "bench")
            print_footprint(f"After {total:,} matches", daemon, folder / "data")
        time.sleep(125)
        print_footprint("Two checkpoints later", daemon, folder / "data")


def daemon_cpu(scene: str, *options: object) -> float:
    with scratch() as folder, running(folder, scene) as daemon:
        return steady_mean(daemon.load("--clients", 200, "--rate", 20, "--ramp", "2s",
                                       "--duration", "9s", *options), "daemon_cpu")


def sight() -> None:
    everything, near = daemon_cpu(gas(4000)), daemon_cpu(gas(4000) + "sight: 15")
    print(f"200 players in a gas of 4,000 take {everything:.0f}% of a core, and {near:.0f}% with a"
          f" sight of 15 m: {near / everything:.2f} times")


def download(url: str, until: float) -> int:
    size = 0
    while time.monotonic() < until:
        with urllib.request.urlopen(url) as reply:
            while chunk := reply.read(1 << 20):
                size += len(chunk)
    return size


def files() -> None:
    with scratch() as folder:
        (folder / "site").mkdir()
        with (folder / "site/large.bin").open("wb") as file:
            file.truncate(1 << 30)
        with running(folder, "gas", "--www", "site") as daemon, ThreadPoolExecutor() as pool:
            for readers in 0, 4:
                url, until = f"http://{daemon.web}/large.bin", time.monotonic() + 8
                sizes = pool.map(download, [url] * readers, [until] * readers)
                summary = daemon.load("--server", "ws://WEB", "--clients", 20, "--duration", "8s")
                print(f"Beside {readers} downloads, of {sum(sizes) / 1e9:.0f} GB in all:"
                      f" {summary['daemon']['late_ticks']:.0f} late ticks, and a latency of"
                      f" {summary['latency_ms']['p99']:.0f} ms at p99")


def boards() -> None:
    with scratch() as folder:
        subprocess.run([BUILD / "tests/bench_boards", folder / "users.sqlite"], check=True)


if __name__ == "__main__":
    for part in rush, idle, closed, sight, files, boards:
        if "".join(sys.argv[2:]) in part.__name__:
            part()
            sys.stdout.flush()
