"""Stores a data folder and a recording in today's format, with the answers that they must give.

    python3 tests/e2e/make_fixture.py tests/fixtures/format-N
"""
import json
import shutil
import sys
import tempfile
from pathlib import Path

from harness import Daemon, Wire

SCENE = """
rules: yard.lua
grace: 3600
sight: 200
levels: [cellar]
matches: {linger: 3600, params: {mode: [duel]}}
actions: [dash]
player: {at: [5, 5], max_force: 40, moves: {dash: {type: dash, impulse: 2, cooldown: 9}}}
movers:
  - {name: bob, at: [20, 20], velocity: [1, 0], predict: false, visible_to: [red], sprite: b.png}
  - {at: [90, 5], max_force: 9, control: {type: vehicle, grip: 2}}
  - {name: door, at: [60, 20], shape: [{box: [4, 1]}, {points: [[0, 0], [2, 0], [0, 3]]}], omega: 1}
  - {count: 2, shape: {capsule: [1, 0.3]}, area: [70, 40, 90, 50], lifetime: 60, one_way: [0, 1]}
walls: [{points: [[30, 0], [30, 9]]}, {arc: [80, 10, 5, 0, 2], color: none}]
zones: [{circle: [40, 20, 4], drag: 2}]
links:
  - {type: rod, a: bob, b: [20, 25]}
  - {type: hinge, a: door, b: [58, 20], limits: [-1, 1], motor: 1, strength: 5, breaks_at: 900}
"""
RULES = """
local seats = require "seats"
function on_message(it) room.state{key = 'ready', value = {[it.player + seats] = true}} end
"""
KEPT = {"get": ["tick", "paused", "state", "count", "movers"],
        "geometry": ["walls", "zones", "links"], "pushes": ["pushes"]}


def change(daemon, player, word):
    """No tick passes, so that the journal gives the same world under every engine."""
    daemon.call("reset", room="yard")
    wall = daemon.call("geometry", room="yard")["walls"][0]["id"]
    daemon.call("set", room="yard", wall=wall, name=word)
    daemon.call("timer", room="yard", name=word, every=0.125)
    player.call("input", buttons=["dash"])
    player.call("input")
    player.call("say", data=word)
    player.ask("rename", name=word)
    daemon.call("state", room="yard", key=word, value=[2 ** 53 + 1, "語"])
    daemon.call("team", room="yard", player=1, team=word)
    daemon.call("state", room="yard", key="plan", value=word, to=word)
    daemon.call("tally", room="yard", board="wins", player=1, add=1.5)
    daemon.call("profile", room="yard", player=1, key=word, value={"語": 1})
    daemon.call("ban", user=word)
    daemon.call("save", room="yard", name=word)
    daemon.call("remove", room="yard", mover="door")
    daemon.call("restore", room="yard", name=word)
    player.call("push", force=[3, 4], point=[0.25, 0], torque=2, **{"for": 600})
    seat = Wire(daemon.port).call("join", scene="yard", private=True, params={"mode": "duel"})
    daemon.call("reset", room=seat["room"], scene="cellar")
    daemon.call("lock", room=seat["room"])
    return seat


def main(out):
    folder = Path(tempfile.mkdtemp(prefix="fixture-"))
    (folder / "yard.yaml").write_text(SCENE)
    (folder / "yard.lua").write_text(RULES)
    (folder / "seats.lua").write_text("return 6")
    (folder / "cellar.yaml").write_text("grace: 3600\nmovers: [{count: 3}]\nplayer: {}\n")
    flags = ["hockey", "yard.yaml", "--paused", "--data", "data", "--record", "match.rec"]

    daemon = Daemon(folder, flags, cwd=folder)
    ada, zoe, yard = (Wire(daemon.port) for _ in range(3))
    secret = ada.call("join", name="ada")["resume"]
    zoe.call("join", name="zoe")
    zoe.ask("rename", name="Zoë")
    ada.call("push", force=[300, 100], **{"for": 1})
    daemon.call("step", ticks=170)
    seat = yard.call("join", room="yard")
    matches = [change(daemon, yard, "checkpointed")]
    daemon.stop()

    daemon = Daemon(folder, flags, cwd=folder)
    yard = Wire(daemon.port)
    yard.call("join", room="yard", resume=seat["resume"])
    matches.append(change(daemon, yard, "journalled"))
    rooms = {room: {op: {key: daemon.call(op, room=room)[key] for key in keys}
                    for op, keys in KEPT.items()}
             for room in ("hockey", "yard", *(match["room"] for match in matches))}
    # Each is a command, and some keys of its reply.
    questions = [({"op": "get", "room": "yard"}, ["private"]),
                 ({"op": "board", "board": "wins", "identity": seat["identity"]}, ["rows", "you"]),
                 ({"op": "profile", "user": seat["user"]}, ["profile"]),
                 ({"op": "profile", "user": "journalled"}, ["banned"]),
                 *(({"op": "join", "code": match["code"], "role": "spectator"}, ["room", "params"])
                   for match in matches)]
    answers = [(command, {key: Wire(daemon.port).call(**command)[key] for key in keys})
               for command, keys in questions]
    daemon.kill()

    shutil.copytree(folder / "data", out / "data", ignore=shutil.ignore_patterns("lock"))
    shutil.copy(folder / "match.rec", out)
    expected = {"resume": secret, "rooms": rooms, "answers": answers}
    (out / "expected.json").write_text(json.dumps(expected) + "\n")
    shutil.rmtree(folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
