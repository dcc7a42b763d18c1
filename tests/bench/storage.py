"""What --data and --record cost."""
import statistics
import time
from typing import List

from running import gas, running, scratch, steady_mean

PAIRS = 3


def cpu_with_500_clients(*options: str) -> float:
    with scratch() as folder, running(folder, "gas", *options) as daemon:
        return steady_mean(daemon.load("--clients", 500, "--rate", 20, "--duration", "10s"),
                           "daemon_cpu")


def print_journalling() -> None:
    ratios = [cpu_with_500_clients("--data", "data") / cpu_with_500_clients() for _ in range(PAIRS)]
    print(f"CPU with 500 clients, journalled ÷ not: {statistics.median(ratios):.3f}"
          f" (from {min(ratios):.3f} to {max(ratios):.3f})", flush=True)


def print_checkpoints() -> None:
    recoveries: List[float] = []
    with scratch() as folder:
        for options in ("", "--data data"):
            with running(folder, gas(100000), *options.split()) as daemon:
                daemon.rates(1)
                rates = daemon.rates(12)
            print(f"100,000 movers, 12 s, {12 * rates.get('checkpoints', 0):.0f} checkpoints:"
                  f" {12 * rates['late_ticks']:.0f} late ticks,"
                  f" {100 * rates['cpu_seconds']:.0f}% CPU", flush=True)
        for round_number in range(6):
            with running(folder, gas(100000), "--data", "data") as daemon:
                recoveries.append(daemon.seconds_to_start)
                time.sleep(0.4 * (round_number + 1))
        size = max(path.stat().st_size for path in (folder / "data").iterdir())
    print(f"a checkpoint is {size / 1e6:.1f} MB; start after kill -9: {min(recoveries):.2f}"
          f" to {max(recoveries):.2f} s")


def print_recording(scene: str) -> None:
    with scratch() as folder, running(folder, scene, "--record", "match") as daemon:
        daemon.load("--clients", 2, "--duration", "5s")
        size = (folder / "match").stat().st_size
    print(f"recording {scene} with 2 players: {size / 5e3:.1f} kB/s")


if __name__ == "__main__":
    print_journalling()
    print_checkpoints()
    print_recording("hockey")
    print_recording("gas")
