"""A pole on a cart, as an environment with Gymnasium's interface, and a policy that learns it.

It starts a daemon of its own, and needs no other package.

    python3 cartpole.py
"""
import argparse
import math
import random
from typing import Any

import jostle

Observation = tuple[float, float, float, float]  # m, m/s, rad, rad/s

MIDDLE, RAIL = 10.0, 5.0  # m
HALF_POLE = 0.5  # m
FORCE = 10.0  # N
MAX_OFFSET, MAX_TILT = 2.4, math.radians(12)
MAX_STEPS = 500

SCENE = {
    "size": [20, 10], "gravity": [0, -9.8], "rate": 50,
    "movers": [
        {"name": "cart", "at": [MIDDLE, RAIL], "shape": {"box": [0.5, 0.3]}, "mass": 1},
        {"name": "pole", "at": [MIDDLE, RAIL + HALF_POLE], "mass": 0.1,
         "shape": {"box": [0.05, 2 * HALF_POLE]}},
    ],
    "links": [
        {"type": "slider", "a": "cart", "b": [MIDDLE, RAIL], "axis": [1, 0]},
        {"type": "hinge", "a": "pole", "b": "cart", "at": [MIDDLE, RAIL]},
    ],
}


class CartPole:
    """The action 0 pushes the cart left, and 1 right. Each step with the pole up earns 1."""

    def __init__(self) -> None:
        self._lab = jostle.Lab(SCENE)
        self._random = random.Random()
        self._steps = 0

    def reset(self, *, seed: int | None = None,
              options: dict[str, Any] | None = None) -> tuple[Observation, dict[str, Any]]:
        if seed is not None:
            self._random.seed(seed)
        self._steps = 0
        tilt = self._random.uniform(-0.05, 0.05)
        at = MIDDLE - HALF_POLE * math.sin(tilt), RAIL + HALF_POLE * math.cos(tilt)
        lean = {"op": "set", "mover": "pole", "at": at, "angle": tilt}
        return self._run(0, {"op": "reset"}, lean), {}

    def step(self, action: int) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        force = FORCE if action else -FORCE, 0
        seen = self._run(1, {"op": "push", "mover": "cart", "force": force, "for": 1})
        self._steps += 1
        has_fallen = abs(seen[0]) > MAX_OFFSET or abs(seen[2]) > MAX_TILT
        return seen, 1.0, has_fallen, self._steps >= MAX_STEPS, {}

    def close(self) -> None:
        self._lab.close()

    def _run(self, ticks: int, *commands: dict[str, Any]) -> Observation:
        reply = self._lab.step(ticks, before=commands, movers=["cart", "pole"])
        cart, pole = reply["samples"][0]["movers"]
        return cart["at"][0] - MIDDLE, cart["velocity"][0], pole["angle"], pole["omega"]


def play(environment: CartPole, weights: list[float], seed: int) -> float:
    seen, _ = environment.reset(seed=seed)
    total, is_over = 0.0, False
    while not is_over:
        action = int(sum(weight * value for weight, value in zip(weights, seen)) > 0)
        seen, reward, has_fallen, is_out_of_time, _ = environment.step(action)
        total, is_over = total + reward, has_fallen or is_out_of_time
    return total


def main() -> None:
    parser = argparse.ArgumentParser(description="Learn to balance a pole, by random search.")
    parser.add_argument("--seed", type=int, default=1)
    dice = random.Random(parser.parse_args().seed)
    environment, best = CartPole(), 0.0
    try:
        for attempt in range(1, 1001):
            weights = [dice.uniform(-1, 1) for _ in range(4)]
            score = min(play(environment, weights, seed) for seed in range(3))
            if score > best:
                best = score
                print(f"policy {attempt}: the pole stays up for {score:.0f} steps")
            if best == MAX_STEPS:
                break
    finally:
        environment.close()


if __name__ == "__main__":
    main()
