"""A bot that chases the nearest mover that no player owns, and counts its hits.

    jostled playground
    python3 bot.py --hits 5
"""
import argparse
import math
import sys

import jostle

CRUISE_SPEED = 8.0  # m/s
RESPONSE_SECONDS = 0.2


def steering(me: jostle.Mover, target: jostle.Mover, mass: float) -> tuple[float, float]:
    """The force that turns my velocity toward the target."""
    heading = math.atan2(target.at[1] - me.at[1], target.at[0] - me.at[0])
    gain = mass / RESPONSE_SECONDS
    return (gain * (CRUISE_SPEED * math.cos(heading) - me.velocity[0]),
            gain * (CRUISE_SPEED * math.sin(heading) - me.velocity[1]))


def play(client: jostle.Client, name: str, wanted_hits: int) -> None:
    seat = client.join(name, rate=20, events=["contact"])
    if "mover" not in seat:
        sys.exit("bot: this scene gives its players no mover")
    mass = client.mover(seat["mover"])["mass"]
    hit: set[int] = set()
    for snapshot in client.snapshots():
        me = snapshot.me
        if me is None:
            continue
        prey = {mover.id: mover for mover in snapshot.movers.values()
                if mover.owner is None and mover.id not in hit}
        for event in snapshot.events:
            pair = {event.get("mover"), event.get("other")}
            if me.id in pair:
                for victim in prey.keys() & pair:
                    hit.add(prey.pop(victim).id)
                    print(f"hit mover {victim} at tick {event['tick']}", flush=True)
        if len(hit) >= wanted_hits or not prey:
            return
        distances = {math.dist(mover.at, me.at): mover for mover in prey.values()}
        client.push(steering(me, distances[min(distances)], mass))


def main() -> None:
    parser = argparse.ArgumentParser(description="Chase movers, and hit each once.")
    parser.add_argument("--server", help="HOST:PORT (default: JOSTLE_SERVER, or 127.0.0.1:7700)")
    parser.add_argument("--name", default="bot")
    parser.add_argument("--hits", type=int, default=10, help="leave after so many (default: 10)")
    options = parser.parse_args()
    try:
        with jostle.Client(options.server) as client:
            play(client, options.name, options.hits)
    except jostle.Error as error:
        sys.exit(f"bot: {error}")
    except KeyboardInterrupt:
        pass


if __name__ == "__main__":
    main()
