"""Measures a floor's friction in lock step, in a room of its own, against the textbook.

A puck that starts at speed v slides v² / (2 μ g) before it stops, whatever its mass.

    jostled
    python3 friction.py --floor 0.3
"""
import argparse
import os
import sys

import jostle

G = 9.8  # m/s²
START = (1.0, 1.0)
TRIALS = [(1.0, 3.0), (1.0, 6.0), (20.0, 6.0)]  # kg, m/s


def clear(lab: jostle.Client) -> None:
    lab.pause()
    geometry = lab.geometry()
    for wall in geometry["walls"]:
        lab.remove(wall=wall["id"])
    for zone in geometry["zones"]:
        lab.remove(zone=zone["id"])
    for mover in lab.get()["movers"]:
        lab.remove(mover["id"])


def slide(lab: jostle.Client, mass: float, speed: float) -> float:
    """How far a puck goes."""
    puck = lab.spawn(at=START, velocity=(speed, 0), mass=mass)["id"]
    while lab.mover(puck)["velocity"][0] > 0:
        lab.step(10)
    distance: float = lab.mover(puck)["at"][0] - START[0]
    lab.remove(puck)
    return distance


def measure(lab: jostle.Client, floor: float) -> None:
    clear(lab)
    lab.set(gravity=(0, 0), wind=(0, 0), drag=0, floor=floor)
    print("mass/kg  speed/(m/s)  slid/m  textbook/m  coefficient")
    for mass, speed in TRIALS:
        distance = slide(lab, mass, speed)
        print(f"{mass:7.1f}  {speed:11.1f}  {distance:6.3f}  {speed**2 / (2 * floor * G):10.3f}"
              f"  {speed**2 / (2 * G * distance):11.4f}")


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure a coefficient of friction.")
    parser.add_argument("--server", help="HOST:PORT (default: JOSTLE_SERVER, or 127.0.0.1:7700)")
    parser.add_argument("--floor", type=float, default=0.25, help="the true one (default: 0.25)")
    options = parser.parse_args()
    if not options.floor >= 0.05:
        parser.error("--floor must be at least 0.05, or the puck reaches the far edge")
    room = f"friction-{os.getpid()}"
    try:
        with jostle.Client(options.server, room=room) as lab:
            lab.open_room(room, scene="playground")
            try:
                measure(lab, options.floor)
            finally:
                lab.close_room(room)
    except jostle.Error as error:
        sys.exit(f"friction: {error}")


if __name__ == "__main__":
    main()
