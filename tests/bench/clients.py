"""Measures the daemon under `jostle load`, beside a bare nanomsg loop and release 0.1.0.

Usage: clients.py BUILD_FOLDER [WORD]    (WORD picks the rows that have it)
"""
import statistics
import subprocess
import sys
from pathlib import Path
from typing import List, Tuple

from running import BUILD, ROOT, Figures, free_port, gas, running, scratch, steady_mean

SECONDS = 12
INPUT_BYTES = 25  # an ack and one push

ROWS: List[Tuple[str, str, List[object]]] = [
    ("500 in the gas", "gas", ["--clients", 500]),
    ("500 over WebSockets", "gas", ["--clients", 500, "--server", "ws://WEB"]),
    ("1,000 in the gas", "gas", ["--clients", 1000]),
    ("500 views of 50,000 movers", gas(50000), ["--clients", 500, "--view", 40]),
    ("500 playing cells", "cells",
     ["--clients", 500, "--view", 30, "--bot", ROOT / "client/load/bots/cells.lua"]),
]
CROWD: List[object] = ["--clients", 2000, "--server", "ws://WEB"]


def bare_cpu(summary: Figures) -> float:
    size = steady_mean(summary, "bytes") / steady_mean(summary, "snapshots")
    numbers = [free_port(), summary["clients"], INPUT_BYTES, size, SECONDS]
    return float(subprocess.check_output(
        [str(BUILD / "tests/bench_bare_loop"), *(str(int(number)) for number in numbers)]))


def print_row(title: str, scene: str, options: List[object], build: Path = BUILD) -> None:
    # The ramp is long enough that clients also join a daemon that is already loaded.
    with scratch() as folder, running(folder, scene, build=build) as daemon:
        summary = daemon.load("--rate", 20, "--ramp", "3s", "--duration", SECONDS + 3, *options)
    cpu, bare = steady_mean(summary, "daemon_cpu"), bare_cpu(summary)
    print(f"{title:<28}{summary['joined']:>6.0f}{summary['errors']:>7.0f}"
          f"{steady_mean(summary, 'ticks'):>8.1f}"
          f"{steady_mean(summary, 'snapshots') / summary['clients']:>7.1f}"
          f"{summary['latency_ms']['p50']:>7.1f}{summary['latency_ms']['p99']:>7.1f}"
          f"{summary['daemon']['memory_mb']:>6.1f}{cpu:>6.1f}{bare:>6.1f}{cpu / bare:>7.2f}",
          flush=True)
    for warning in summary["warnings"]:
        print("  " + warning)


def web_client_cost(build: Path) -> float:
    """The daemon's milliseconds a second for each of 500, under today's load tester."""
    with scratch() as folder, running(folder, "gas", build=build) as daemon:
        idle: float = daemon.rates(2)["cpu_seconds"]
        summary = daemon.load("--rate", 20, "--ramp", "2s", "--duration", SECONDS, "--clients", 500,
                              "--server", "ws://WEB")
    return 1000 * (steady_mean(summary, "daemon_cpu") / 100 - idle) / 500


def print_web_client_cost(released: Path) -> None:
    pairs = [(web_client_cost(BUILD), web_client_cost(released)) for _ in range(5)]
    ratios = sorted(now / then for now, then in pairs)
    now, then = map(statistics.median, zip(*pairs))
    print(f"\nA WebSocket client costs {now:.3f} ms a second, and {then:.3f} in 0.1.0:"
          f" {ratios[2]:.2f} times ({ratios[0]:.2f} to {ratios[4]:.2f} in five pairs)")


if __name__ == "__main__":
    word = "".join(sys.argv[2:])
    print("Each client sends up to 30 inputs and asks for 20 snapshots a second.\n"
          f"{'':<28}joined errors ticks/s snap/s p50/ms p99/ms    MB  CPU% bare%  ×bare")
    for row in ROWS:
        if word in row[0]:
            print_row(*row)
    source = subprocess.check_output([ROOT / "scripts/build_release.sh", "0.1.0"], text=True)
    released = Path(source.strip()) / "build"
    if word in "2,000 over WebSockets":
        print_row("2,000 over WebSockets", gas(1000), CROWD)
        print_row("  the same, 0.1.0", gas(1000), CROWD, released)
    if word in "cost":
        print_web_client_cost(released)
