"""The games with real clients, and --watch. tests/games has the tests of their rules."""
import json

from harness import BIN, ROOT, Case, wait_for
from terminal import Terminal


class GameTest(Case):
    def tearDown(self):
        self.assertEqual(self.server.call("stats")["rule_errors"], 0, self.server.log())

    def test_each_games_bots_play_it(self):
        self.server = self.daemon("hockey", "sumo", "cells")
        for game, view in (("hockey", []), ("sumo", []), ("cells", ["--view", 30])):
            result = self.server.jostle("load", "--room", game, "--clients", 2, "--duration", "2s",
                                        "--bot", ROOT / f"client/load/bots/{game}.lua", *view)
            self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
            self.assertNotIn(" 0 sent", result.stdout)

    def test_the_view_shows_the_score_and_sends_actions(self):
        self.server = self.daemon("sumo")
        view = Terminal(self, [BIN / "jostle", "--server", self.server.address, "--name", "ada"])
        for words in ("Shove the others", "Space dash", "practice", " ada "):
            view.see(words)
        me = self.server.players()[0]["mover"]
        view.until(lambda: view.type("d ") or "data" in self.server.mover(me))
        self.server.call("tell", data="time for tea")
        view.see("time for tea")


class WatchTest(Case):
    def test_saves_are_loaded_with_the_players_still_there(self):
        rules = "function on_start(e) room.state{key = 'loaded', value = e.reason .. ' %s'} end"
        scene = "rules: game.lua\nplayer: {}\nmovers: [{name: ball, at: 9@9, mass: %s}]\nrate: %s"
        self.file("game.lua", rules % "one")
        daemon = self.daemon(self.file("game.yaml", scene % (1, 60)), "--watch")
        self.start_jostle(daemon, "view", "--seconds", "5m", "--name", "ada")
        wait_for(daemon.players)

        def loaded(words):
            wait_for(lambda: daemon.call("get")["state"]["loaded"] == words, daemon.log)

        daemon.call("set", mover="ball", mass=7)
        self.file("draft", rules % "two").rename(self.folder / "game.lua")
        loaded("reload two")
        self.assertEqual(daemon.mover("ball")["mass"], 7)

        self.file("game.lua", "\nfunction (")
        wait_for(lambda: "game.lua:2:" in daemon.log())
        self.file("game.lua", rules % "three")
        loaded("reload three")
        self.file("game.yaml", scene % ("heavy", 60))
        wait_for(lambda: "game.yaml:3: mass" in daemon.log())
        self.assertEqual(daemon.mover("ball")["mass"], 7)

        self.file("game.yaml", scene % (3, 100))
        loaded("reset three")
        self.assertEqual((daemon.mover("ball")["mass"], daemon.call("geometry")["rate"]), (3, 100))
        self.assertEqual([(player["player"], "mover" in player) for player in daemon.players()],
                         [(1, True)])

    def test_a_slow_save_is_waited_for(self):
        halves = ("movers: [{name: a}]\n", "walls: [{box: [1, 1, 2, 2]}]\n")
        scene = self.file("game.yaml", "".join(halves))
        daemon = self.daemon(scene, "--watch")
        daemon.call("spawn", name="made in play", at=[5, 5])
        with scene.open("w") as editor:
            for half in halves:
                since = daemon.call("get")["tick"]
                wait_for(lambda: daemon.call("get")["tick"] > since + 30)
                editor.write(half)
                editor.flush()
        self.assertEqual(daemon.call("get")["count"], 2)
        self.file("game.yaml", "")
        wait_for(lambda: daemon.call("get")["count"] == 0)

    def test_under_watch_every_player_sees_a_mistake_and_the_all_clear(self):
        scene = self.file("game.yaml", "floor: 1")
        daemon = self.daemon(scene, "--watch", "--admin-token", "secret")
        self.file("game.yaml", "texture: 1")
        wait_for(lambda: "texture" in daemon.log())
        latecomer = self.wire(daemon)
        latecomer.call("join", events=["error", "mended"])

        def events():
            snapshot = json.loads(latecomer.receive()[1])
            latecomer.send(b'{"op": "ack", "n": %d}' % snapshot["n"])
            return snapshot["events"]

        self.assertRegex(wait_for(events)[0]["message"], "texture.*board; the old version stays$")
        self.file("game.yaml", "floor: 1")
        wait_for(lambda: "mended" in [event["event"] for event in events()])

    def test_rules_that_a_save_names_are_watched_before_they_load(self):
        daemon = self.daemon(self.file("game.yaml", ""), "--watch")
        self.file("game.yaml", "rules: new.lua")
        wait_for(lambda: "cannot open" in daemon.log())
        self.file("new.lua", "function on_start() room.state{key = 'here', value = true} end")
        wait_for(lambda: daemon.call("get")["state"])

    def test_saved_rules_leave_a_stored_world_alone(self):
        self.file("game.lua", "function on_start(e) print(e.reason) end")
        flags = (self.file("game.yaml", "rules: game.lua\nmovers: [{mass: 2}]"), "--watch",
                 "--data", self.folder / "data")
        self.daemon(*flags).stop()
        self.file("game.yaml", "rules: game.lua\nmovers: [{mass: 3}]")
        daemon = self.daemon(*flags)
        self.file("game.lua", "function on_start(e) print(e.reason, 'again') end")
        wait_for(lambda: "game: reload again" in daemon.log(), daemon.log)
        self.assertEqual(daemon.mover(1)["mass"], 2)
        self.assertNotIn("game: open", daemon.log())
