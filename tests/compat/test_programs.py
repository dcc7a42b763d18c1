"""The first promise: what was written against a release keeps working."""
import json
import os
import re
import subprocess
import sys

from harness import BIN, PATIENCE, ROOT, wait_for
from released import OLD, OLD_BIN, ReleasedCase, everything

HERE = ROOT / "tests/compat"

# Crowded, so that the stream uses forecasts, and wider than one tile.
CROWD = """
size: [70, 12]
gravity: [0, -9.8]
movers: [{count: 500, radius: [0.3, 0.5], speed: 8, bounce: 0.7, spin: true, color: teal}]
player: {at: [2, 10], max_force: 30}
"""


class Programs(ReleasedCase):
    def launch(self, daemon, command, **environment):
        return self.start(command, stdin=subprocess.PIPE,
                          env={**os.environ, "JOSTLE_SERVER": daemon.address,
                               "PYTHONDONTWRITEBYTECODE": "1", **environment})

    def output_of(self, process):
        output, errors = process.communicate(timeout=PATIENCE)
        self.assertEqual(process.returncode, 0, output + errors)
        return output

    def check_player(self, command, **environment):
        """It joins, pushes, lives through what is new since, and ends on the world of `get`."""
        daemon = self.daemon(self.file("crowd.yaml", CROWD))
        web = f"127.0.0.1:{daemon.port + 1}"
        player = self.launch(daemon, [web if word == "WEB" else word for word in command],
                             **environment)
        wait_for(lambda: daemon.call("pushes")["pushes"] or player.poll() is not None)
        self.assertEqual([push["force"] for push in daemon.call("pushes")["pushes"]], [[30, 0]])
        other = self.wire(daemon)
        other.call("join", rate=1)
        other.call("rename", name="new")
        other.call("chat", text="hello")
        start = daemon.call("state", key="score", value=[1, 2])["tick"]
        wait_for(lambda: daemon.call("hello")["tick"] > start + 60)
        daemon.call("pause")
        truth = daemon.call("get", mover=1)
        movers = everything(daemon, "get", "movers")
        seen = json.loads(self.output_of(player))
        self.assertEqual((seen["tick"], seen["state"]), (truth["tick"], truth["state"]))
        self.assertSameMovers(seen["movers"], movers)

    def build_player(self):
        subprocess.run(["cc", HERE / "player.c", f"-I{OLD}/client/lib/include",
                        f"-L{OLD}/build/lib", "-ljostle", "-o", self.folder / "player"], check=True)
        return self.folder / "player"

    def test_its_c_library_plays(self):
        self.check_player([self.build_player()], LD_LIBRARY_PATH=OLD / "build/lib")

    def test_a_program_built_for_it_plays_on_todays_c_library(self):
        self.check_player([self.build_player()], LD_LIBRARY_PATH=BIN / "../lib")

    def test_its_javascript_client_plays(self):
        self.check_player(["node", HERE / "player.js", OLD / "client/js/jostle.js", "WEB"])

    def test_the_same_program_plays_on_todays_javascript_client(self):
        self.check_player(["node", HERE / "player.js", ROOT / "client/js/jostle.js", "WEB"])

    def test_its_python_client_plays(self):
        self.check_player([sys.executable, HERE / "player.py"], PYTHONPATH=OLD / "client/python")

    def test_its_terminal_client_commands_watches_plays_and_loads(self):
        daemon = self.daemon(self.file("crowd.yaml", CROWD))

        def jostle(*arguments):
            return self.output_of(self.launch(daemon, [OLD_BIN / "jostle", *arguments]))

        self.assertIn("live", jostle("view", "--seconds", "1", "--frames"))
        summary = json.loads(jostle("load", "--clients", 8, "--duration", "2s", "--json"))
        self.assertEqual((summary["joined"], summary["errors"]), (8, 0))
        self.assertGreater(summary["checked"]["movers"], 0)
        wait_for(lambda: not daemon.players())
        jostle("pause")
        jostle("spawn", "name=ball", "at=35,11", "hits=[]")
        jostle("push", "ball", "6@0", "--for", 1)
        jostle("step", 10)
        self.assertAlmostEqual(daemon.mover("ball")["velocity"][0], 1)
        seen = json.loads(jostle("watch", "--count", 1, "--json"))
        self.assertSameMovers(seen["movers"], everything(daemon, "get", "movers"))

    def test_its_c_example_runs_on_todays_library_as_it_was_compiled(self):
        follower, today = OLD / "build/tests/follower", str((BIN / "../lib").resolve())
        daemon = self.daemon("boulder")
        self.assertIn(today, self.output_of(self.launch(daemon, ["ldd", follower],
                                                        LD_LIBRARY_PATH=today)))
        self.assertRegex(self.output_of(self.launch(daemon, [follower], LD_LIBRARY_PATH=today)),
                         r"^at [\d.]+, [\d.]+ with 24 movers in view")

    def test_todays_library_exports_all_that_it_did(self):
        def exports(folder):
            listing = self.start(["nm", "-D", "--defined-only", folder / "libjostle.so"])
            return set(re.findall(r"jostle_\w+", self.output_of(listing)))

        self.assertIn("jostle_connect", exports(OLD / "build/lib"))
        self.assertLessEqual(exports(OLD / "build/lib"), exports(BIN / "../lib"))

    def test_its_python_examples_run_on_todays_package(self):
        daemon = self.daemon("playground")

        def example(name, *arguments):
            command = [sys.executable, OLD / "client/python/examples" / name, *arguments]
            return self.output_of(self.launch(daemon, command, PYTHONPATH=ROOT / "client/python"))

        self.assertIn("hit mover", example("bot.py", "--hits", 1))
        self.assertAlmostEqual(float(example("friction.py").split()[-1]), 0.25, delta=0.003)

    def test_its_scenes_build_the_same_worlds_and_its_rules_and_bots_play(self):
        scenes = [*sorted(OLD.glob("server/scenes/*.yaml")), OLD / "docs/examples/coins.yaml"]
        self.assertEqual(len(scenes), 9)
        old, new = self.old_daemon(*scenes, "--paused"), self.daemon(*scenes, "--paused")
        for room in (scene.stem for scene in scenes):
            self.assertHolds(new.call("geometry", room=room), old.call("geometry", room=room))
            self.assertHolds(everything(new, "get", "movers", room=room),
                             everything(old, "get", "movers", room=room))
            self.assertEqual(*(daemon.call("get", room=room)["state"] for daemon in (new, old)))
            new.call("resume", room=room)
        bots = {"hockey": "hockey", "sumo": "sumo", "cells": "cells", "boulder": "helper",
                "coins": "orbit"}
        for run in [self.launch(new, [BIN / "jostle", "load", "--room", room, "--clients", 2,
                                      "--duration", "4s", "--bot",
                                      OLD / f"client/load/bots/{bot}.lua"])
                    for room, bot in bots.items()]:
            self.output_of(run)
        self.assertEqual(new.call("stats")["rule_errors"], 0, new.log())

    def test_its_ops_limits_flags_and_metrics_are_still_there(self):
        old, new = self.old_daemon(), self.daemon()
        was, now = old.call("hello"), new.call("hello")
        self.assertEqual(now["protocol"], was["protocol"])
        self.assertLessEqual(set(was["ops"]), set(now["ops"]))
        for name, limit in was["limits"].items():
            sign = -1 if name.startswith("min_") else 1
            self.assertGreaterEqual(sign * now["limits"][name], sign * limit, name)
        self.assertLessEqual(set(old.call("stats")), set(new.call("stats")))

        def words(pattern, command):
            return set(re.findall(pattern, self.output_of(self.start(command))))

        for program, *command in ["jostled"], ["jostle"], ["jostle", "load"], ["jostle", "view"]:
            self.assertLessEqual(*(words(r"--[a-z-]+", [folder / program, *command, "--help"])
                                   for folder in (OLD_BIN, BIN)))
        self.assertLessEqual(*(words(r"jostle_\w+",
                                     ["curl", "-s", f"http://127.0.0.1:{daemon.port + 1}/metrics"])
                               for daemon in (old, new)))
