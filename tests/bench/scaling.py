"""Whether ten times the size takes about ten times as long."""
import json
import math
import subprocess
import time
from pathlib import Path
from typing import Any, Callable, Dict, List, Tuple

from running import BUILD, Client, Daemon, running, scratch

SMALL, LARGE = 25000, 250000
TRIES = 3

Keys = Dict[str, Any]
Work = Callable[[Daemon], object]
# For a size and a folder for its files: a scene, and the work to time on it.
Trial = Callable[[int, Path], Tuple[Keys, Work]]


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


def world(count: int, **keys: Any) -> Keys:
    """A square with 9 m² for each of that many movers."""
    return {"size": [3 * count ** 0.5 + 9] * 2, **keys}


def gas(count: int, **keys: Any) -> Keys:
    return world(count, movers=[{"count": count, "speed": 3, **keys}])


def listed(count: int, keys: Callable[[int], Keys] = lambda i: {}) -> Keys:
    side = int(count ** 0.5) + 1
    return world(count, movers=[{"at": [3 * (i % side) + 2, 3 * (i // side) + 2], **keys(i)}
                                for i in range(count)])


def shaped(count: int) -> Keys:
    """No two are alike."""
    return listed(count, lambda i: {"shape": [{"box": [1 + i / count, 0.2]}, {"circle": 0.3}]})


def chains(count: int, length: int) -> Keys:
    return {"size": [9000, 9000], "gravity": [0, -9.8],
            "movers": [{"at": [i % 8000 + 1, 100 + 20 * (i // 8000)], "radius": 0.3, "spin": True,
                        "fixed": i % length == 0} for i in range(count)],
            "links": [{"type": "hinge", "a": i, "b": i + 1} for i in range(count) if i % length]}


def hub(count: int) -> Keys:
    return {**listed(count), "gravity": [0, -9.8],
            "links": [{"type": "rope", "a": 1, "b": i + 1} for i in range(1, count)]}


def strewn(count: int, what: str, keys: Callable[[float, float], Keys]) -> Keys:
    """That many walls or zones, evenly over a gas of as many movers."""
    return {**gas(count, radius=0.2), what: [keys(*each["at"]) for each in listed(count)["movers"]]}


def zones(count: int) -> Keys:
    return strewn(count, "zones", lambda x, y: {"circle": [x, y, 1], "drag": 0.1})


def ledges(count: int) -> Keys:
    return strewn(count, "walls", lambda x, y: {"points": [[x, y], [x + 1, y]], "one_way": [0, 1]})


def comb(teeth: int) -> List[Keys]:
    return [{"box": [0.5 / teeth, 1], "at": [i / teeth, 0]} for i in range(teeth)]


def polygon(corners: int, size: float) -> Keys:
    """Every other corner is drawn in, so that it must be cut into pieces."""
    turns = [(size * (1 - i % 2 / 4), math.tau * i / corners) for i in range(corners)]
    return {"points": [[r * math.cos(a), r * math.sin(a)] for r, a in turns]}


def walkers(count: int) -> Keys:
    keys: Keys = {"max_force": 100, "control": {"type": "walker"}, "radius": 0.2}
    movers = [{"at": [each["at"][0] + 0.5, each["at"][1] + 0.3], **keys}
              for each in listed(count)["movers"]]
    return {**ledges(count), "gravity": [0, -9.8], "movers": movers}


def attracted(count: int, attractors: int) -> Keys:
    return world(count, movers=[{"count": count}, {"count": attractors, "attracts": 1}])


def kinds(count: int) -> Keys:
    return {**listed(count, lambda i: {"kind": f"k{i}"}),
            "kinds": {f"k{i}": {"mass": 1 + i} for i in range(count)}}


def levels(count: int, folder: Path) -> Keys:
    for i in range(count):
        (folder / f"l{i}.yaml").write_text(json.dumps(listed(2000)))
    return {"levels": [f"l{i}" for i in range(count)]}


def required(count: int, folder: Path) -> Keys:
    for i in range(count):
        (folder / f"m{i}.lua").write_text("".join(f"function f{i}_{j}() return {j} end\n"
                                                  for j in range(100)))
    (folder / "rules.lua").write_text("".join(f"require 'm{i}'\n" for i in range(count)))
    return {"rules": "rules.lua"}


def calls(op: str, times: int = 1, fields: Callable[[int], Keys] = lambda i: {}) -> Work:
    return lambda daemon: [daemon.client.call(op, **fields(i)) for i in range(times)]


def ticks(daemon: Daemon) -> None:
    daemon.client.step(20)


def watch(daemon: Daemon) -> None:
    subprocess.run([str(BUILD / "bin/jostle"), "--server", daemon.address, "watch", "--count", "1"],
                   stdout=subprocess.DEVNULL, check=True)


def save_and_restore(daemon: Daemon) -> None:
    daemon.client.save("s")
    daemon.client.restore("s")


def begin_matches(count: int) -> Work:
    def work(daemon: Daemon) -> None:
        for _ in range(count):
            with Client(daemon.address) as client:
                client.join(scene="bench", private=True)
    return work


def pushes(count: int) -> Keys:
    return {"before": [{"op": "push", "mover": i + 1, "force": [1, 0]} for i in range(count)],
            "ticks": 0}


def remove_each(what: str, count: int) -> Work:
    """Those with the first ids, in order, with no tick between them."""
    return calls("step", count // 250, lambda batch: {
        "before": [{"op": "remove", what: 250 * batch + i + 1} for i in range(250)], "ticks": 0})


def play(count: int, *options: str) -> Work:
    def work(daemon: Daemon) -> None:
        daemon.client.resume()
        daemon.load("--clients", count, "--bot", "idle", "--rate", 20, "--duration", "3s", *options)
    return work


# What is done; the smaller size, which the larger is ten times; and the trial.
TRIALS: List[Tuple[str, int, Trial]] = [
    ("shaped movers, all unlike: loading", 5000, lambda n, _: (shaped(n), calls("reload"))),
    ("  joining", 5000, lambda n, _: (shaped(n), watch)),
    ("  saving and restoring", 5000, lambda n, _: (shaped(n), save_and_restore)),
    ("parts in each of 1,000 shapes: loading", 3,
     lambda n, _: (listed(1000, lambda i: {"shape": [*comb(n - 1), {"circle": 0.3 + i / 1e4}]}),
                   calls("reload"))),
    ("  20 ticks, in a gas of 5,000", 3, lambda n, _: (gas(5000, shape=comb(n)), ticks)),
    ("corners of 1,000 stars: loading", 6,
     lambda n, _: (listed(1000, lambda i: {"shape": polygon(n, 1 + i / 1e4)}), calls("reload"))),
    ("compounds in a gas: 20 ticks", 5000, lambda n, _: (gas(n, shape=comb(3)), ticks)),
    ("boxes in a gas: 20 ticks", 5000, lambda n, _: (gas(n, shape={"box": [1, 1]}), ticks)),
    ("hinges in chains of ten: loading", 5000, lambda n, _: (chains(n, 10), calls("reload"))),
    ("  20 ticks", 5000, lambda n, _: (chains(n, 10), ticks)),
    ("  saving and restoring", 5000, lambda n, _: (chains(n, 10), save_and_restore)),
    ("  removing each mover", 1500, lambda n, _: (chains(n, 10), remove_each("mover", n))),
    ("  removing the hinges", 1500, lambda n, _: (chains(n, 10), remove_each("link", n * 5 // 6))),
    ("hinges in one chain: 20 ticks", 500, lambda n, _: (chains(n, n), ticks)),
    ("ropes to one mover: loading", 2000, lambda n, _: (hub(n), calls("reload"))),
    ("  20 ticks", 2000, lambda n, _: (hub(n), ticks)),
    ("zones, and as many movers: loading", 500, lambda n, _: (zones(n), calls("reload", 10))),
    ("  200 ticks", 500, lambda n, _: (zones(n), calls("step", 10, lambda i: {"ticks": 20}))),
    ("one-way walls, and as many movers: loading", 5000, lambda n, _: (ledges(n), calls("reload"))),
    ("  20 ticks", 5000, lambda n, _: (ledges(n), ticks)),
    ("  removing each wall", 1500, lambda n, _: (ledges(n), remove_each("wall", n))),
    ("walkers, each on a wall: 20 ticks", 5000, lambda n, _: (walkers(n), ticks)),
    ("players with sight, 100 movers each: 3 s", 20,
     lambda n, _: ({**gas(100 * n), "sight": 9, "player": {}}, play(n))),
    ("attractors among 5,000 movers: 20 ticks", 100, lambda n, _: (attracted(5000, n), ticks)),
    ("movers among 100 attractors: 20 ticks", 5000, lambda n, _: (attracted(n, 100), ticks)),
    ("movers with rewind: 20 ticks", 10000, lambda n, _: ({**gas(n), "rewind": 1}, ticks)),
    ("kinds: loading", 5000, lambda n, _: (kinds(n), calls("reload"))),
    ("levels: loading", 6, lambda n, folder: (levels(n, folder), calls("reload"))),
    ("required files: loading 50 times", 6,
     lambda n, folder: (required(n, folder), calls("reload", 50))),
    ("matches: beginning and ending each", 70,
     lambda n, _: ({"player": {}, "matches": {"linger": 0}}, begin_matches(n))),
    ("matches of four, all at once: 3 s", 5,
     lambda n, _: ({"player": {}, "max_players": 4, "matches": {}},
                   play(4 * n, "--scene", "bench"))),
    ("saves of 2,000 movers", 25,
     lambda n, _: (gas(2000), calls("save", n, lambda i: {"name": f"s{i}"}))),
    ("movers: saving and restoring", 25000, lambda n, _: (gas(n), save_and_restore)),
    ("commands in before: 50 steps", 25,
     lambda n, _: (gas(250), calls("step", 50, lambda i: pushes(n)))),
    ("users: a tally for each", 300,
     lambda n, _: ({}, calls("tally", n, lambda i: {"board": "b", "user": f"u{i}", "add": i}))),
]


def processor_seconds(trial: Trial, size: int) -> float:
    with scratch() as folder:
        scene, work = trial(size, folder)
        with running(folder, json.dumps(scene), "--paused") as daemon:
            before: float = daemon.client.stats()["cpu_seconds"]
            work(daemon)
            after: float = daemon.client.stats()["cpu_seconds"]
    return after - before


def print_waits() -> None:
    small, large = measure(SMALL), measure(LARGE)
    print(f"{'movers':<34}{SMALL:>9,}{LARGE:>9,}  ratio")
    for title in small:
        print(f"{title:<34}{small[title]:>8.3f}s{large[title]:>8.3f}s"
              f"{large[title] / small[title]:>7.1f}")


def print_processor_times() -> None:
    heading = f"the daemon's processor time, least of {TRIES}"
    print(f"\n{heading:<46}{'size':>7}{'at that':>10}{'at 10 ×':>10}  ratio")
    for title, size, trial in TRIALS:
        small, large = (min(processor_seconds(trial, each) for _ in range(TRIES))
                        for each in (size, 10 * size))
        print(f"{title:<46}{size:>7,}{small:>9.3f}s{large:>9.3f}s{large / small:>7.1f}", flush=True)


if __name__ == "__main__":
    print_waits()
    print_processor_times()
