"""Whether ten times the size takes about ten times as long."""
import json
import subprocess
import time
from typing import Callable, Dict

from running import BUILD, running, scratch

SMALL, LARGE = 25000, 250000


def seconds_for(work: Callable[[], object]) -> float:
    start = time.monotonic()
    work()
    return time.monotonic() - start


def measure(count: int) -> Dict[str, float]:
    movers = [{"name": f"m{i}", "at": [2 * (i % 999) + 1, 2 * (i // 999) + 1]}
              for i in range(count)]
    with scratch() as folder:
        with running(folder, "size: [2000, 2000]", "--paused") as daemon:
            spawning = seconds_for(lambda: daemon.client.spawn(count=count))
        with running(folder, json.dumps({"size": [2000, 2000], "movers": movers}),
                     "--paused") as daemon:
            jostle = [str(BUILD / "bin/jostle"), "--server", daemon.address]
            return {
                "loading a scene that lists them": daemon.seconds_to_start,
                "spawning them as a group": spawning,
                "joining, to the first snapshot": seconds_for(lambda: subprocess.run(
                    [*jostle, "watch", "--count", "1"], stdout=subprocess.DEVNULL, check=True)),
                "get, every page": seconds_for(lambda: subprocess.run(
                    [*jostle, "get"], stdout=subprocess.DEVNULL, check=True)),
            }


if __name__ == "__main__":
    small, large = measure(SMALL), measure(LARGE)
    print(f"{'movers':<34}{SMALL:>9,}{LARGE:>9,}  ratio")
    for title in small:
        print(f"{title:<34}{small[title]:>8.3f}s{large[title]:>8.3f}s"
              f"{large[title] / small[title]:>7.1f}")
