"""Plays through whichever package is on the path until the room is paused, and prints the world."""
import json
import sys

import jostle

with jostle.Client() as client:
    client.join("old")
    client.push((30, 0))
    last = next(snapshot for snapshot in client.snapshots() if snapshot.paused)
    movers = [{key: getattr(mover, key) for key in ("id", "at", "velocity", "radius", "label")}
              for mover in last.movers.values()]
    print(json.dumps({"tick": last.tick, "state": last.state, "movers": movers}))
    sys.stdin.read()  # its mover must stay until the test has looked
