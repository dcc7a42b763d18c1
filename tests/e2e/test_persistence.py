"""Data folders and recordings, with real files and real signals."""
import json
import random
import resource
import shutil
import time

from harness import BIN, ROOT, Case, run, wait_for
from terminal import RIGHT, UP, Terminal
from test_web import fetch

FIXTURES = sorted(ROOT.glob("tests/fixtures/format-*"))


class PersistenceTest(Case):
    def test_every_confirmed_command_outlives_kills_under_load(self):
        flags = ("cells", "--data", self.folder / "data", "--record", self.folder / "match")
        daemon = self.daemon(*flags)
        self.start_jostle(daemon, "view", "--seconds", "5m", "--name", "ada", "--frames")
        wait_for(daemon.players)
        ada = daemon.players()[0]
        dice = random.Random(7)
        confirmed = 0
        for _ in range(5):
            self.start_jostle(daemon, "load", "--clients", 20, "--view", 30, "--quiet")
            until = time.monotonic() + dice.uniform(0.1, 0.9)
            while time.monotonic() < until:
                confirmed += 1
                tick = daemon.call("state", key="counter", value=confirmed)["tick"]
            daemon.wire.send(b'{"op": "spawn", "count": 20}')
            time.sleep(dice.uniform(0, 0.002))
            daemon.kill()
            daemon = self.daemon(*flags, port=daemon.port)
            world = daemon.call("get", mover=ada["mover"])
            self.assertEqual(world["state"]["counter"], confirmed)
            self.assertGreaterEqual(world["tick"], tick)
        wait_for(lambda: '"ada" is back as player 1' in daemon.log(), daemon.log)
        self.assertIn("ok:", run("jostled", "--verify", self.folder / "match.5").stdout)

    def test_the_folder_is_private_and_locked(self):
        data = self.folder / "data"
        self.daemon("--data", data)
        self.assertEqual({path.stat().st_mode & 0o077 for path in [data, *data.iterdir()]}, {0})
        with self.assertRaisesRegex(AssertionError, "another jostled has it locked"):
            self.daemon("--data", data)

    def test_a_missing_database_is_not_passed_over_in_silence(self):
        flags = ("--data", self.folder / "data")
        for _ in range(2):
            daemon = self.daemon(*flags)
            daemon.stop()
            self.assertNotIn("was missing", daemon.log())
        (self.folder / "data/users.sqlite").unlink()
        self.assertIn("users.sqlite was missing", self.daemon(*flags).log())

    def test_the_stored_world_wins_over_a_changed_scene(self):
        flags = (self.file("a.yaml", "movers: [{mass: 2}]"), "--data", self.folder / "data")
        self.daemon(*flags).stop()
        self.file("a.yaml", "movers: [{mass: 3}]")
        daemon = self.daemon(*flags)
        self.assertEqual(daemon.mover(1)["mass"], 2)
        self.assertIn("until the room is reset", daemon.log())
        daemon.call("reset")
        self.assertEqual([mover["mass"] for mover in daemon.call("get")["movers"]], [3])

    def test_a_disk_that_takes_no_more_shows_in_healthz_and_recovers(self):
        flags = ("boulder", "--data", self.folder / "data")
        daemon = self.daemon(*flags)
        limits = resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (10, limits[1]))
        wait_for(lambda: fetch(daemon, "/healthz")[0] == 503)
        self.assertIn("NOT STORING", daemon.jostle("top", "--count", 1).stdout)
        self.assertEqual(daemon.wire.ask("pause")["error"], "busy")
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, limits)
        wait_for(lambda: daemon.call("stats")["disk_ok"])
        daemon.call("pause")
        before = daemon.call("get")
        daemon.kill()
        self.assertEqual(self.daemon(*flags).call("get"), before)

    def test_the_recording_of_a_killed_daemon_verifies_and_plays(self):
        match = self.folder / "match.rec"
        daemon = self.daemon("sumo", "--record", match)
        daemon.jostle("load", "--clients", 3, "--duration", "2s", "--bot",
                      ROOT / "client/load/bots/sumo.lua")
        daemon.kill()
        self.assertRegex(run("jostled", "--verify", match).stdout,
                         r"ok: every tick from 0 to \d\d+")
        with self.assertRaisesRegex(AssertionError, "never written over"):
            self.daemon("--record", match)

        replay = self.daemon("--replay", match, "--paused")
        view = Terminal(self, [BIN / "jostle", "--server", replay.address])
        last = replay.call("geometry")["replay"]["last"]
        _, row = view.see(f" 0/{last} 1x")
        view.type(RIGHT + UP)
        view.see(f" {int(last / 20 + 0.5)}/{last} 2x")
        view.mouse(0, 37, row)
        view.see("bot 2")
        view.type("p")
        view.see(f" {last}/{last} ")

    def test_a_folder_of_each_format_opens_whole(self):
        self.assertGreaterEqual(len(FIXTURES), 4)
        for fixture in FIXTURES:
            shutil.copytree(fixture / "data", self.folder / fixture.name)
            daemon = self.daemon("hockey", "--data", self.folder / fixture.name)
            wanted = json.loads((fixture / "expected.json").read_text())
            for room, replies in wanted["rooms"].items():
                for op, reply in replies.items():
                    got = daemon.call(op, room=room)
                    self.assertEqual({key: got[key] for key in reply}, reply, (fixture, room, op))
            self.assertEqual(self.wire(daemon).call("join", resume=wanted["resume"])["player"], 1)
            for command, reply in wanted.get("answers", []):
                got = self.wire(daemon).call(**command)
                self.assertEqual({key: got[key] for key in reply}, reply, (fixture, command))

    def test_a_recording_of_each_format_plays(self):
        for fixture in FIXTURES:
            replay = self.daemon("--replay", fixture / "match.rec", "--paused")
            wanted = json.loads((fixture / "expected.json").read_text())["rooms"]["hockey"]["get"]
            replay.call("seek", tick=wanted["tick"])
            got = replay.call("get")
            self.assertEqual(got["state"], wanted["state"])
            self.assertEqual(len(got["movers"]), 3)
            for mover, truth in zip(got["movers"], wanted["movers"]):
                for key in "id", "color", "label":
                    self.assertEqual(mover.get(key), truth.get(key))
                for axis in (0, 1):
                    self.assertAlmostEqual(mover["at"][axis], truth["at"][axis], delta=0.001)
