"""Stores what today's daemons leave in a Redis. Usage: make_redis_fixture.py FOLDER"""
import json
import shutil
import subprocess
import sys
from pathlib import Path

from harness import Case, wait_for
from redis_server import Redis


def make(case, target):
    redis = Redis(case, ["--dbfilename", "dump.rdb"])
    # The one's room is left as a journal, and the other's as a planned move.
    daemons = {scene: case.daemon(scene, "--paused", "--cluster", redis.url)
               for scene in ("hockey", "sofa")}
    expected = {}
    for scene, daemon in daemons.items():
        seat = case.wire(daemon).call("join", room=scene, name="ada")
        daemon.call("state", room=scene, key="kept", value=[1, "two"])
        daemon.call("step", room=scene, ticks=90)
        daemon.call("tally", board="wins", user=seat["user"], add=2.5)
        daemon.call("profile", user=seat["user"], key="rank", value={"of": scene})
        expected[scene] = {"seat": seat, "world": daemon.call("get", room=scene)}
    daemons["hockey"].kill()
    wait_for(lambda: "moved" not in str(daemons["sofa"].wire.ask("get", room="hockey")))
    daemons["sofa"].stop()
    subprocess.run(["redis-cli", "-p", str(redis.port), "save"], check=True, capture_output=True)
    target.mkdir(exist_ok=True)
    shutil.copy(case.folder / "dump.rdb", target)
    for room in expected.values():
        room["seat"] = {key: room["seat"][key] for key in ("player", "user", "resume", "identity")}
    (target / "expected.json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    maker = Case()
    maker.setUp()
    try:
        make(maker, Path(sys.argv[1]))
    finally:
        maker.doCleanups()
