"""Measures the daemon under `jostle load`, beside a bare nanomsg loop.

Usage: clients.py BUILD_FOLDER [WORD]    (WORD picks the rows that have it)
"""
import json
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Dict, List

SECONDS = 12
INPUT_BYTES = 25  # an ack and one push

BIG_GAS = """
size: [443, 443]
movers: [{count: 50000, speed: 5.77, bounce: 1, friction: 0}]
player: {mass: 2, bounce: 1, friction: 0, damping: 1, max_force: 16, area: [0, 0, 443, 443]}
"""

Summary = Dict[str, Any]


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def run_load(build: Path, scene: str, options: List[str]) -> Summary:
    """The ramp is long enough that clients also join a daemon that is already loaded."""
    address = f"127.0.0.1:{free_port()}"
    with subprocess.Popen([build / "bin/jostled", scene, "--listen", address],
                          stderr=subprocess.PIPE, text=True) as daemon:
        try:
            assert daemon.stderr and "listening" in daemon.stderr.readline()
            load = subprocess.run(
                [build / "bin/jostle", "load", "--server", address, "--json", "--rate", "20",
                 "--ramp", "2s", "--duration", f"{SECONDS + 3}s", *options],
                stdout=subprocess.PIPE, check=False)
        finally:
            daemon.terminate()
    summary: Summary = json.loads(load.stdout)
    return summary


def steady_mean(summary: Summary, key: str) -> float:
    values: List[float] = [second[key] for second in summary["timeline"] if second["time"] > 3.5]
    return sum(values) / len(values)


def bare_cpu(build: Path, summary: Summary) -> float:
    size = steady_mean(summary, "bytes") / steady_mean(summary, "snapshots")
    numbers = [free_port(), summary["clients"], INPUT_BYTES, size, SECONDS]
    return float(subprocess.check_output(
        [str(build / "tests/bench_bare_loop"), *(str(int(number)) for number in numbers)]))


def print_row(build: Path, title: str, scene: str, options: List[str]) -> None:
    summary = run_load(build, scene, options)
    cpu, bare = steady_mean(summary, "daemon_cpu"), bare_cpu(build, summary)
    print(f"{title:<28}{summary['joined']:>6.0f}{summary['errors']:>7.0f}"
          f"{steady_mean(summary, 'ticks'):>8.1f}"
          f"{steady_mean(summary, 'snapshots') / summary['clients']:>7.1f}"
          f"{summary['latency_ms']['p50']:>7.1f}{summary['latency_ms']['p99']:>7.1f}"
          f"{summary['daemon']['memory_mb']:>6.1f}{cpu:>6.1f}{bare:>6.1f}{cpu / bare:>7.2f}",
          flush=True)
    for warning in summary["warnings"]:
        print("  " + warning)


def main() -> None:
    print("Each client sends 30 inputs and asks for 20 snapshots a second.\n"
          f"{'':<28}joined errors ticks/s snap/s p50/ms p99/ms    MB  CPU% bare%  ×bare")
    with tempfile.TemporaryDirectory() as folder:
        big_gas = Path(folder, "big-gas.yaml")
        big_gas.write_text(BIG_GAS)
        for title, scene, options in [
            ("500 in the gas", "gas", ["--clients", "500"]),
            ("1,000 in the gas", "gas", ["--clients", "1000"]),
            ("500 views of 50,000 movers", str(big_gas), ["--clients", "500", "--view", "40"]),
        ]:
            if "".join(sys.argv[2:]) in title:
                print_row(Path(sys.argv[1]), title, scene, options)


if __name__ == "__main__":
    main()
