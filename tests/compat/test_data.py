"""The second promise: what a release stored opens whole."""
from harness import run, wait_for
from released import OLD, OLD_BIN, ReleasedCase, everything

ROOMS = ["sumo", "hockey", "playground", "cradle"]
MOTION = ["at", "velocity", "angle", "omega"]


def contents(daemon, room):
    world = daemon.call("get", room=room)
    roster = daemon.call("players", room=room)["players"]
    return {"clock": [world["tick"], world["paused"]], "state": world["state"],
            "hash": world["hash"], "movers": everything(daemon, "get", "movers", room=room),
            "geometry": daemon.call("geometry", room=room),
            "players": [{**player, "connected": None} for player in roster],
            "pushes": daemon.call("pushes", room=room)["pushes"]}


class Data(ReleasedCase):
    def play(self, *flags):
        """Returns the release's daemon with its rooms paused, and a secret for a seat in hockey."""
        daemon = self.old_daemon(*ROOMS, *flags)
        player = self.wire(daemon)
        secret = player.call("join", room="hockey", name="Zoë")["resume"]
        player.call("push", force=[300, 100], **{"for": 600})
        bots = self.start([OLD_BIN / "jostle", "--server", daemon.address, "load", "--clients", 3,
                           "--duration", "5m", "--bot", OLD / "client/load/bots/sumo.lua"])
        wait_for(lambda: daemon.call("hello")["tick"] > 120 and player.call("hello"))
        bots.terminate()
        bots.wait()
        daemon.call("reset", room="playground")
        wall = daemon.call("geometry", room="playground")["walls"][0]["id"]
        daemon.call("set", room="playground", wall=wall, name="renamed")
        daemon.call("spawn", room="playground", count=5, label="語", data={"a": [1]})
        daemon.call("timer", room="playground", name="bell", every=100)
        wait_for(lambda: not daemon.players())
        for room in ROOMS:
            daemon.call("pause", room=room)
        return daemon, secret

    def check_folder(self, end, may_move):
        flags = "--data", self.folder / "data"
        old, secret = self.play(*flags)
        before = {room: contents(old, room) for room in ROOMS}
        end(old)
        new = self.daemon(*ROOMS, *flags)
        self.assertNotIn("no longer apply", new.log())
        for room, wanted in before.items():
            # Another engine hashes in its own way, and may run a journal to another place.
            if "engine version" in new.log():
                del wanted["hash"]
                for mover in wanted["movers"] if may_move else []:
                    for key in MOTION:
                        del mover[key]
            # 0.1.0 hashed ids where today their order counts, so a room that was reset differs.
            elif any(mover["id"] > len(wanted["movers"]) for mover in wanted["movers"]):
                del wanted["hash"]
            self.assertHolds(contents(new, room), wanted, (room,))
        self.assertEqual(self.wire(new).call("join", room="hockey", resume=secret)["player"], 1)

    def test_a_folder_that_was_stopped_cleanly(self):
        self.check_folder(lambda daemon: daemon.stop(), may_move=False)

    def test_a_folder_that_was_killed(self):
        self.check_folder(lambda daemon: daemon.kill(), may_move=True)

    def test_a_recording_plays_as_it_did(self):
        path = self.folder / "match.rec"
        self.play("--record", path)[0].stop()
        flags = "--replay", path, "--paused"
        old, new = self.old_daemon(*flags), self.daemon(*flags)
        last = old.call("geometry")["replay"]["last"]
        self.assertGreater(last, 120)
        for tick in 0, last // 2, last:
            for daemon in old, new:
                daemon.call("seek", tick=tick)
            self.assertHolds(contents(new, "match"), contents(old, "match"), (tick,))
        verdict = run("jostled", "--verify", path)
        self.assertTrue(verdict.returncode == 0 or "engine" in verdict.stdout + verdict.stderr,
                        verdict)
