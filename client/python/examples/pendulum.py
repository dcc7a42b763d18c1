"""Plots a pendulum's period against its length, beside the formula T = 2π √(L / g).

The formula is for small swings. Try --degrees 60, and see how far off it is.

    python3 pendulum.py --plot pendulum.svg
"""
import argparse
import math
from pathlib import Path

import jostle

G = 9.8  # m/s²
PIVOT = (10.0, 9.0)
LENGTHS = [0.25, 0.5, 1, 1.5, 2, 3, 4]  # m
RATE = 120  # Hz
MAX_LENGTH, MAX_PERIOD = 4, 5  # of the plot's axes


def formula(length: float) -> float:
    return 2 * math.pi * math.sqrt(length / G)


def measure(length: float, degrees: float) -> float:
    """The time between two passes through the bottom in the same direction."""
    angle = math.radians(degrees)
    at = PIVOT[0] + length * math.sin(angle), PIVOT[1] - length * math.cos(angle)
    scene = {"size": [20, 15], "gravity": [0, -G], "rate": RATE,
             "movers": [{"name": "bob", "at": at, "radius": 0.05}],
             "links": [{"type": "rod", "a": "bob", "b": PIVOT}]}
    with jostle.Lab(scene) as lab:
        samples = lab.step(round(2 * formula(length) * RATE), every=1)["samples"]
    offsets = [sample["movers"][0]["at"][0] - PIVOT[0] for sample in samples]
    passes = [(tick + before / (before - after)) / RATE
              for tick, (before, after) in enumerate(zip(offsets, offsets[1:]))
              if before > 0 >= after]
    return float(passes[1] - passes[0])


def plot(periods: list[float], degrees: float) -> str:
    def x(length: float) -> float:
        return 50 + 420 * length / MAX_LENGTH

    def y(period: float) -> float:
        return 290 - 260 * period / MAX_PERIOD

    lengths = [i / 50 for i in range(50 * MAX_LENGTH + 1)]
    curve = " ".join(f"{x(length):.1f},{y(formula(length)):.1f}" for length in lengths)
    return "\n".join([
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 500 320" font-family="sans-serif"'
        ' font-size="12"><rect width="500" height="320" fill="white"/>',
        *(f'<path d="M50 {y(period)}H470" stroke="#ddd"/>'
          f'<text x="42" y="{y(period) + 4}" text-anchor="end">{period} s</text>'
          for period in range(MAX_PERIOD + 1)),
        *(f'<text x="{x(length)}" y="308" text-anchor="middle">{length} m</text>'
          for length in range(MAX_LENGTH + 1)),
        f'<polyline points="{curve}" fill="none" stroke="#3b82f6" stroke-width="2"/>',
        *(f'<circle cx="{x(length)}" cy="{y(period):.1f}" r="4" fill="#e8590c"/>'
          for length, period in zip(LENGTHS, periods)),
        f'<text x="50" y="18">Period against length: <tspan fill="#e8590c">measured from'
        f' {degrees:g}°</tspan>, and <tspan fill="#3b82f6">2π √(L / g)</tspan></text></svg>\n'])


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure a pendulum's period.")
    parser.add_argument("--degrees", type=float, default=5, help="of its swing (default: 5)")
    parser.add_argument("--plot", type=Path, default="pendulum.svg", help="(default: pendulum.svg)")
    options = parser.parse_args()
    if not 0 < options.degrees <= 90:
        parser.error("--degrees must be above 0, and at most 90")
    periods = [measure(length, options.degrees) for length in LENGTHS]
    print("length/m  period/s  formula/s")
    for length, period in zip(LENGTHS, periods):
        print(f"{length:8.2f}  {period:8.4f}  {formula(length):9.4f}")
    options.plot.write_text(plot(periods, options.degrees), encoding="utf-8")
    print(f"The plot is in {options.plot}")


if __name__ == "__main__":
    main()
