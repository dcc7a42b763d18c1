"""What an experiment's round costs Python, and what a bot costs the load tester."""
import statistics
import time
from typing import Callable, Tuple

from running import Client, running, scratch

SCENE = "movers: [{name: m, at: [50, 30]}]\nzones: [{circle: [50, 30, 1]}]\n"


def three_calls(lab: Client, force: Tuple[int, int]) -> None:
    lab.push(force, mover="m")
    lab.step()
    lab.get("m")


def one_call(lab: Client, force: Tuple[int, int]) -> None:
    lab.step(before=[{"op": "push", "mover": "m", "force": force}], movers=["m"],
             events=["enter", "exit", "contact"])


def rounds_a_second(lab: Client, play: Callable[[Client, Tuple[int, int]], None]) -> float:
    start, rounds = time.monotonic(), 0
    while time.monotonic() - start < 1:
        play(lab, (1 if rounds % 400 < 200 else -1, 0))
        rounds += 1
    return rounds / (time.monotonic() - start)


def print_rounds() -> None:
    with scratch() as folder, running(folder, SCENE, "--paused") as daemon:
        pairs = [(rounds_a_second(daemon.client, one_call),
                  rounds_a_second(daemon.client, three_calls)) for _ in range(7)]
    ratios = sorted(one / three for one, three in pairs)
    one, three = map(statistics.median, zip(*pairs))
    print(f"Python makes {one:,.0f} rounds a second with one call, events included, and"
          f" {three:,.0f} with push, step and get: {ratios[3]:.2f} times"
          f" ({ratios[0]:.2f} to {ratios[6]:.2f})")


def print_cost_of_bots(title: str, *options: object) -> None:
    costs = []
    for _ in range(5):
        with scratch() as folder, running(folder, "gas") as daemon:
            idle = 100 * daemon.rates(1)["cpu_seconds"]
            summary = daemon.load("--clients", 500, "--rate", 20, "--duration", "8s", *options)
        costs.append((summary["own_cpu_percent"] / 50,
                      (summary["daemon"]["cpu_percent"] - idle) / 50))
    ratios = sorted(own / theirs for own, theirs in costs)
    own, theirs = map(statistics.median, zip(*costs))
    print(f"Each of 500 bots {title} costs the tester {own:.2f} ms a second, and the daemon"
          f" {theirs:.2f}: {ratios[2]:.2f} times ({ratios[0]:.2f} to {ratios[4]:.2f})", flush=True)


if __name__ == "__main__":
    print_rounds()
    print_cost_of_bots("over WebSockets", "--server", "ws://WEB")
    print_cost_of_bots("over nanomsg")
