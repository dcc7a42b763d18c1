"""What many small rooms cost, what threads gain, and what a slow room does to its neighbour."""
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import islice, product

from running import Daemon, gas, running, scratch

SECONDS = 5
BUSY = gas(30000) + "rate: 1000"
SLOW = "size: [1500, 1500]\nrate: 10\nmovers: [{count: 200000, speed: 500, bounce: 1, friction: 0}]"


def print_row(title: str, scene: str, rooms: int) -> None:
    with scratch() as folder, running(folder, scene) as daemon:
        for index in range(1, rooms):
            daemon.client.open_room(f"room {index}", scene=scene if scene.isalpha() else "bench")
        daemon.rates(1)
        rates = daemon.rates(SECONDS)
        print(f"{title:<34}{rates['ticks'] / rooms:>8.1f}{100 * rates['cpu_seconds']:>7.1f}"
              f"{daemon.client.stats()['memory_bytes'] / 1e6:>7.1f}", flush=True)


def busy_ticks(daemons: int, threads: int) -> float:
    """Ticks a second of eight rooms that want more than the threads can give."""
    with ExitStack() as stack:
        folders = [stack.enter_context(scratch()) for _ in range(daemons)]
        started = [stack.enter_context(running(folder, BUSY, "--threads", threads))
                   for folder in folders]
        for daemon, index in product(started, range(1, 8 // daemons)):
            daemon.client.open_room(f"room {index}", scene="bench")
        time.sleep(1)
        with ThreadPoolExecutor() as pool:
            rates = list(pool.map(Daemon.rates, started, [SECONDS] * daemons))
    return float(sum(each["ticks"] for each in rates))


def print_gain_of_threads() -> None:
    """Two daemons share nothing, so they show what the machine itself gives."""
    rounds = [(busy_ticks(1, 1), busy_ticks(1, 2), busy_ticks(2, 1)) for _ in range(3)]
    print()
    for column, title in (1, "two threads"), (2, "two daemons"):
        ratios = sorted(ticks[column] / ticks[0] for ticks in rounds)
        print(f"Busy rooms on {title} make {ratios[1]:.2f} times the ticks of one thread"
              f" ({ratios[0]:.2f} to {ratios[2]:.2f} in three rounds)")


def print_waits(is_beside_slow_room: bool) -> None:
    options = ["--threads", 2, *([] if is_beside_slow_room else ["--paused"])]
    with scratch() as folder, running(folder, SLOW, *options) as daemon:
        client = daemon.client
        client.open_room("light", scene="gas")
        before = client.rooms()["rooms"][0]["tick"], time.monotonic()
        client.call("resume", room="light")
        with daemon.connect("light") as player:
            player.join(rate=30, view={"box": [0, 0, 10, 10]})
            times = [time.monotonic() for _ in islice(player.snapshots(), 310)][10:]
        ticks = client.rooms()["rooms"][0]["tick"] - before[0]
    waits = sorted(1000 * (later - earlier) for earlier, later in zip(times, times[1:]))
    where = f"beside ticks of {(time.monotonic() - before[1]) / ticks:.1f} s" if ticks else "alone"
    print(f"A light room {where}: waits for a snapshot, 30 a second, of"
          f" {waits[len(waits) // 2]:.0f} ms at the median and {waits[-1]:.0f} at most")


if __name__ == "__main__":
    print(f"{'':<34} ticks/s   CPU%     MB")
    print_row("1 idle hockey room", "hockey", 1)
    print_row("200 idle hockey rooms", "hockey", 200)
    print_row("1,000 idle hockey rooms", "hockey", 1000)
    print_row("200 rooms of 100 moving discs", gas(100), 200)
    print_gain_of_threads()
    print_waits(is_beside_slow_room=False)
    print_waits(is_beside_slow_room=True)
