"""The Python client on a bad network, and as it is published."""
import os
import re
import shutil
import subprocess
import sys
import unittest

from harness import PATIENCE, ROOT, wait_for
from python_support import (PACKAGE, ClientCase, events_until, jostle, messages, until)


class Recovery(ClientCase):
    def test_a_lost_reply_is_asked_for_again_and_the_command_runs_once(self):
        relay = self.relay(self.serve())
        client = self.client(relay)
        relay.once(b'"count"', lambda body: None)
        client.spawn()
        self.assertGreater(len(relay.sent("spawn")), 1)
        self.assertEqual(client.get()["count"], 2)

    def test_busy_is_tried_again(self):
        relay = self.relay(self.serve())
        client = self.client(relay)
        relay.once(b'"count"', lambda body: b'{"ok":false,"error":"busy","message":"later"}')
        self.assertEqual(client.get()["count"], 1)

    def test_a_daemon_that_is_stopping_is_not_asked_again(self):
        relay = self.relay(self.serve())
        client = self.client(relay, timeout=2)
        relay.once(b'"count"',
                   lambda body: b'{"ok":false,"error":"busy","message":"the daemon is stopping"}')
        self.assertRefused("busy", client.get)

    def test_a_change_cut_off_runs_once_or_says_that_it_is_in_doubt(self):
        relay = self.relay(self.serve())
        client = self.client(relay)
        relay.once(b'"count"', relay.cut)
        self.assertRaisesRegex(jostle.Unreachable, "may or may not", client.spawn)
        relay.once(b'"count"', relay.cut)
        self.assertEqual(client.get()["count"], 2)
        client.join()
        next(client.snapshots())
        relay.once(b'"count"', relay.cut)
        client.spawn()
        self.assertEqual(client.get()["count"], 4)

    def test_events_survive_lost_snapshots_and_cuts(self):
        daemon = self.serve(movers=[{"count": 200, "speed": 10}])
        relay = self.relay(daemon)
        client = self.client(relay)
        client.join(rate=60)
        events = []
        for round_ in range(12):
            relay.once(b"[%d,0]" % round_,
                       relay.cut if round_ % 3 == 2 else lambda body: None)
            for number in range(5):
                tick = daemon.call("tell", data=[round_, number])["tick"]
                wait_for(lambda: daemon.call("hello")["tick"] > tick)
            events += events_until(client, [round_, 4])
        self.assertEqual(messages(events), [[r, n] for r in range(12) for n in range(5)])
        self.assertGreaterEqual(len(relay.sent("join")), 5)
        daemon.call("pause")
        self.assertMatches(until(client, lambda snapshot: snapshot.paused), daemon)

    def test_a_step_outlasts_the_timeout_and_runs_once(self):
        relay = self.relay(self.serve("--paused"))
        client = self.client(relay, timeout=0.5)
        relay.downstream = lambda body: (
            None if b'"ref"' in body and len(relay.sent("step")) < 3 else body)
        self.assertEqual(client.step(100)["tick"], 100)
        self.assertEqual(client.get()["tick"], 100)

    def test_a_resume_keeps_the_seat_the_view_and_the_forces_still_held(self):
        daemon = self.serve("--paused")
        relay = self.relay(daemon)
        client = self.client(relay)
        seat = client.join()
        client.view(follow="me", radius=2)
        client.push((3, 0))
        client.push((1, 0), mover="rock")
        client.push((0, 0), mover=client.mover("rock")["id"])
        relay.cut()
        client.get()
        daemon.call("tell", data="back")
        snapshot = until(client, lambda snapshot: messages(snapshot.events))
        self.assertEqual((snapshot.player, list(snapshot.movers)),
                         (seat["player"], [seat["mover"]]))
        self.assertEqual([(push["mover"], push["force"]) for push in client.pushes()["pushes"]],
                         [(seat["mover"], [3, 0])])

    def test_a_force_without_a_seat_is_not_doubled_by_a_new_connection(self):
        relay = self.relay(self.serve("--paused"))
        client = self.client(relay)
        client.push((1, 0), mover="rock")
        relay.cut()
        self.assertEqual([push["force"] for push in client.pushes()["pushes"]], [[1, 0]])
        self.assertGreater(len(relay.sent("push")), 1)

    def test_a_quiet_stream_is_resumed(self):
        daemon = self.serve()
        relay = self.relay(daemon)
        client = self.client(relay)
        seat = client.join()
        relay.downstream = lambda body: (
            body if body.startswith(b"{") or "resume" in relay.sent("join")[-1] else None)
        client.say("anyone?")
        self.assertEqual(messages(events_until(client, "anyone?")), ["anyone?"])
        self.assertEqual([player["player"] for player in daemon.players()], [seat["player"]])

    def test_a_seat_that_timed_out_is_joined_afresh(self):
        daemon = self.serve(grace=1)
        relay = self.relay(daemon)
        client = self.client(relay)
        seat = client.join("nobody")
        client.rename("ada")
        relay.is_open = False
        relay.cut()
        wait_for(lambda: not daemon.players())
        relay.is_open = True
        until(client, lambda snapshot: snapshot.player != seat["player"])
        self.assertEqual([player["name"] for player in daemon.players()], ["ada"])

    def test_a_restart(self):
        daemon = self.serve()
        client = self.client(daemon, timeout=3)
        client.spawn(name="visitor")  # which the restarted daemon will not know
        client.join("ada", view={"follow": "visitor", "radius": 5})
        client.push((1, 0))
        for word in "before", "the", "end":
            client.say(word)
        events_until(client, "end")
        daemon.kill()
        with self.assertRaisesRegex(jostle.Unreachable, "has not come back"):
            until(client, lambda snapshot: False)
        daemon = self.serve(port=daemon.port)
        wait_for(daemon.players)
        client.say("after")
        self.assertEqual(messages(events_until(client, "after")), ["after"])
        self.assertEqual(daemon.players()[0]["name"], "ada")
        self.assertEqual(client.pushes()["pushes"], [])

    def test_a_restart_with_a_data_folder_keeps_the_seat(self):
        flags = ("boulder", "--data", self.folder / "data")
        daemon = self.daemon(*flags)
        client = self.client(daemon)
        mover = client.join("ada")["mover"]
        until(client, lambda snapshot: True)
        daemon.kill()
        self.daemon(*flags, port=daemon.port)
        until(client, lambda snapshot: snapshot.epoch == 2)
        self.assertEqual([(player["player"], player["mover"])
                          for player in client.players(role="player")["players"]], [(1, mover)])


class Published(ClientCase):
    def python(self, *arguments, **environment):
        result = subprocess.run(
            [sys.executable, "-B", *map(str, arguments)], capture_output=True, text=True,
            timeout=2 * PATIENCE, cwd=self.folder,
            env={**os.environ, "PYTHONPATH": str(PACKAGE), **environment})
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def test_the_bot(self):
        daemon = self.daemon("playground")
        output = self.python(PACKAGE / "examples/bot.py", "--server", daemon.address, "--hits", 2)
        self.assertGreaterEqual(len(set(re.findall(r"hit mover (\d+)", output))), 2)
        self.assertEqual(daemon.players(), [])

    def test_the_friction_experiment(self):
        daemon = self.serve()
        output = self.python(PACKAGE / "examples/friction.py", "--server", daemon.address,
                             "--floor", 0.3)
        measured = [float(line.split()[-1]) for line in output.splitlines()[1:]]
        self.assertEqual(len(measured), 3)
        for coefficient in measured:
            self.assertAlmostEqual(coefficient, 0.3, delta=0.003)
        self.assertEqual(len(daemon.call("rooms")["rooms"]), 1)

    def test_the_code_in_the_docs_prints_what_its_comments_say(self):
        for page in ROOT / "docs/python.md", PACKAGE / "README.md":
            blocks = re.findall(r"```python\n(.*?)```", page.read_text(), re.S)
            self.assertTrue(blocks)
            for block in blocks:
                with self.subTest(block):
                    daemon = self.daemon("playground")
                    output = self.python("-c", block, JOSTLE_SERVER=daemon.address)
                    daemon.stop()
                    self.assertTrue(output)
                    if promised := re.findall(r"print\(.*\)  # (.*)", block):
                        self.assertEqual(output.splitlines(), promised)

    def test_the_reference_names_the_whole_api(self):
        reference = (ROOT / "docs/python.md").read_text().split("## Reference")[1]
        members = dir(jostle.Client) + dir(jostle.Snapshot) + dir(jostle.Mover)
        for name in jostle.__all__ + [name for name in members if not name.startswith("_")]:
            self.assertRegex(reference, rf"`{name}\b")

    def test_pip_installs_it(self):
        shutil.copytree(PACKAGE, self.folder / "client/python")
        site = self.folder / "site"
        self.python("-m", "pip", "install", "--no-build-isolation", "--no-index", "--no-cache-dir",
                    "--target", site, "./client/python", PYTHONPATH="")
        self.assertTrue((site / "jostle/py.typed").exists())
        daemon = self.serve()
        output = self.python("-c", "import importlib.metadata as m, jostle\n"
                             "with jostle.Client() as client:\n"
                             "    print(m.version('jostle'), m.requires('jostle'),"
                             " client.mover('rock')['mass'])",
                             PYTHONPATH=str(site), JOSTLE_SERVER=daemon.address)
        self.assertEqual(output.split(), [jostle.__version__, "None", "2"])


if __name__ == "__main__":
    unittest.main()
