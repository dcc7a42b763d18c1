"""Each game, played to a score by pushes alone. The room is stepped, so no clock matters."""
import json
import math

from harness import BIN, ROOT, Case, wait_for
from terminal import Terminal


class GameTest(Case):
    def play(self, scene, players):
        self.server = self.daemon(scene, "--paused")
        self.players = [self.wire(self.server) for _ in range(players)]
        self.movers = [wire.call("join", name=f"p{i}", rate=1, format="binary")["mover"]
                       for i, wire in enumerate(self.players)]

    def tearDown(self):
        self.assertEqual(self.server.call("stats")["rule_errors"], 0, self.server.log())

    def state(self):
        return self.server.call("get", after=2 ** 31)["state"]

    def until(self, is_done, act=lambda: None, ticks=6):
        for _ in range(3000):
            if is_done():
                return
            for wire in self.players:
                wire.send(b'{"op": "ack", "n": 0}')
            act()
            self.server.call("step", ticks=ticks)
        self.fail(self.state())

    def go_for(self, player, point):
        at = self.server.mover(self.movers[player])["at"]
        angle = math.degrees(math.atan2(point[1] - at[1], point[0] - at[0]))
        self.players[player].call("push", force=f"1e6@{angle}")

    def fetch_nearest(self, kind, reach):
        at = self.server.mover(self.movers[0])["at"]
        near = map(self.server.mover, self.server.call("query", circle=[*at, reach])["movers"])
        self.players[0].call("pull", to=min((mover["at"] for mover in near
                                             if mover.get("kind") == kind),
                                            key=lambda other: math.dist(at, other), default=at))

    def test_hockey_goes_to_seven_and_starts_again(self):
        self.play("hockey", 2)
        self.assertEqual(self.wire(self.server).ask("join")["error"], "full")
        self.assertEqual(self.players[0].ask("push", mover="puck", force="1@0")["error"],
                         "forbidden")
        self.players[1].call("pull", to=[10, 30])
        self.server.call("step", ticks=180)
        self.assertGreater(self.server.mover(self.movers[1])["at"][0], 34)

        def blue_shoots_and_red_stands_aside():
            self.players[0].call("pull", to=[12, 32])
            self.players[1].call("pull", to=[20, 18])

        def red_shoots_and_blue_stands_aside():
            self.players[0].call("pull", to=[44, 18])
            self.players[1].call("pull", to=[52, 32])

        self.server.call("reset")
        self.until(lambda: self.state()["score"] == [1, 0], red_shoots_and_blue_stands_aside)
        self.until(lambda: self.state()["score"] == [1, 1], blue_shoots_and_red_stands_aside)
        self.server.call("state", key="score", value=[6, 1])
        self.until(lambda: self.state()["match"] == "p0 wins", red_shoots_and_blue_stands_aside)
        self.assertEqual(self.state()["score"], [7, 1])
        self.until(lambda: self.state()["score"] == [0, 0])

    def test_sumo_credits_the_last_touch_and_the_round(self):
        self.play("sumo", 2)
        self.until(lambda: self.state()["phase"] == "fight")
        self.players[0].call("push", force=[0, 1])
        for _ in range(2):
            self.players[0].call("say", data="dash")
        self.assertEqual(self.server.mover(self.movers[0])["velocity"], [0, 19])
        self.server.call("set", mover=self.movers[0], velocity=[0, 0])
        self.until(lambda: self.state()["phase"] != "fight",
                   lambda: self.go_for(0, self.server.mover(self.movers[1])["at"]))
        self.assertEqual(self.state()["points"], [["p0", 3], ["p1", 0]])
        self.until(lambda: self.state()["round"] == 2)
        self.assertFalse(self.server.mover(self.movers[1])["fixed"])

    def test_sumo_calls_a_draw_when_both_go_out_at_once(self):
        self.play("sumo", 2)
        self.until(lambda: self.state()["phase"] == "fight")
        self.server.call("spawn", at=[16, 18], velocity=[-20, 0], mass=1)
        for mover, way in zip(self.movers, (-1, 1)):
            self.server.call("set", mover=mover, at=[28 + 14 * way, 18], velocity=[9 * way, 0])
        self.until(lambda: self.state()["phase"] != "fight")
        self.assertEqual(self.state()["phase"], "a draw")

    def test_sumo_takes_a_wrestler_without_a_label(self):
        self.play("sumo", 2)
        self.until(lambda: self.state()["phase"] == "fight")
        self.server.call("set", mover=self.movers[0], label=None, at=[42, 18], velocity=[9, 0])
        self.until(lambda: self.state()["phase"] == "p1 wins the round")

    def test_a_cell_that_an_admin_removes_leaves_the_board(self):
        self.play("cells", 2)
        self.server.call("remove", mover=self.movers[0])
        self.server.call("step", ticks=61)
        self.assertEqual([name for name, _ in self.state()["leaders"]], ["p1"])

    def test_a_cell_grows_on_pellets_and_then_on_another(self):
        self.play("cells", 2)
        self.until(lambda: self.server.mover(self.movers[0])["mass"] >= 16,
                   lambda: self.fetch_nearest("pellet", 15))
        self.assertEqual(self.server.call("get", mover=self.movers[0])["count"], 5002)
        self.players[0].call("pull", to=None)
        prey = self.server.mover(self.movers[1])["at"]
        self.until(lambda: self.server.mover(self.movers[1])["at"] != prey,
                   lambda: self.go_for(0, prey))
        self.server.call("step", ticks=60)
        leaders = self.state()["leaders"]
        self.assertEqual([name for name, _ in leaders], ["p0", "p1"])
        self.assertGreaterEqual(leaders[0][1], 24)

    def test_football_has_a_kick_off_a_goal_and_a_full_time(self):
        self.play("football", 2)
        self.players[1].call("pull", to=[32, 19])
        self.server.call("step", ticks=120)
        self.assertGreater(self.server.mover(self.movers[1])["at"][0], 38.8)
        self.players[1].call("pull", to=[50, 34])

        def dribble():
            self.go_for(0, self.server.mover("ball")["at"])
            for buttons in (["kick"], []):
                self.players[0].call("input", buttons=buttons)

        self.until(lambda: self.state()["score"] == [1, 0], dribble)
        self.players[0].call("push", force=[0, 0])
        self.until(lambda: self.server.mover("ball")["at"] == [32, 19])
        self.server.call("state", key="_left", value=1)
        self.until(lambda: self.state()["clock"] == "0:00")
        self.until(lambda: self.state()["score"] == [0, 0])

    def test_a_kick_opens_the_circle_once(self):
        self.play("football", 2)
        self.server.call("set", mover=self.movers[0], at=[30.65, 17.65])
        self.players[0].call("input", buttons=["kick"])
        self.server.call("step", ticks=2)
        opened = self.server.call("geometry")
        circles = [wall for wall in opened["walls"] if wall.get("name") == "circle"]
        self.assertEqual([wall["hits"] for wall in circles], [[]])
        self.server.call("set", mover="ball", at=[20, 10], velocity=[0, 0])
        self.server.call("set", mover=self.movers[0], at=[18.3, 10], velocity=[5, 0])
        self.server.call("step", ticks=20)
        self.assertGreater(self.server.mover("ball")["at"][0], 20)
        self.assertEqual(self.server.call("geometry")["geometry"], opened["geometry"])

    def test_a_tank_is_hit_where_it_was_seen_and_comes_back(self):
        self.play("tanks", 2)
        for armour in ("##-", "#--", "---"):
            self.server.call("step", ticks=55)
            self.server.call("set", mover=self.movers[0], at=[2, 4], velocity=[0, 0])
            self.server.call("set", mover=self.movers[1], at=[2, 12], velocity=[0, 0])
            seen = self.server.call("step", ticks=1)["tick"]
            self.server.call("step", ticks=5)
            self.server.call("set", mover=self.movers[1], at=[60, 38])
            for buttons in (["fire"], [], ["fire"], []):
                self.players[0].call("input", buttons=buttons, aim=[2, 12], seen=seen)
            self.assertIn(["p1", 0, armour], self.state()["kills"])
        self.server.call("set", mover=self.movers[1], at=[2, 12])
        seen = self.server.call("step", ticks=155)["tick"] - 10
        mended = [["p0", 1, "###"], ["p1", 0, "###"]]
        self.assertEqual(self.state()["kills"], mended)
        self.players[0].call("input", buttons=["fire"], aim=[2, 12], seen=seen)
        self.assertEqual(self.state()["kills"], mended)

    def test_a_mine_is_known_to_its_team_and_ten_kills_win_the_level(self):
        self.server = self.daemon("tanks", "--paused", "--admin-token", "t")
        self.players = [self.wire(self.server) for _ in range(3)]
        seats = [wire.call("join", scene="tanks", params={"mode": "teams"}, rate=1)
                 for wire in self.players]
        self.assertEqual([seat["team"] for seat in seats], ["red", "blue", "red"])

        def admin(op, **fields):
            return self.server.call(op, room=seats[0]["room"], token="t", **fields)

        def known_mines(player):
            return [mover for mover in self.players[player].call("get")["movers"]
                    if mover.get("kind") == "mine"]

        for seat, at in zip(seats, ([3, 3], [3, 9], [61, 37])):
            admin("set", mover=seat["mover"], at=at)
        self.players[0].call("input", buttons=["mine"])
        self.assertEqual([len(known_mines(player)) for player in range(3)], [1, 0, 1])
        self.assertEqual(self.players[1].ask("get", mover=seats[2]["mover"])["error"], "not_found")

        admin("set", mover=seats[0]["mover"], at=[3, 15], data={"armour": 3, "kills": 9})
        admin("set", mover=seats[1]["mover"], at=[3, 4], data={"armour": 1, "kills": 0})
        admin("step", ticks=250)
        self.assertEqual(admin("geometry")["level"], "dunes")
        self.assertEqual({row["user"] for row in admin("board", board="tanks")["rows"]},
                         {seats[0]["user"], seats[2]["user"]})
        self.assertEqual([wire.call("get")["state"].get("kills ever") for wire in self.players],
                         [1, None, None])

    def test_football_fills_small_sides_and_keeps_records(self):
        self.server = self.daemon("football", "--paused")
        self.players = [self.wire(self.server) for _ in range(3)]
        seats = [wire.call("join", scene="football", params={"side": 1}, data={"team": "blue"})
                 for wire in self.players]
        self.assertEqual([seat["team"] for seat in seats], ["blue", "red", "blue"])
        self.assertEqual([seat["room"] == seats[0]["room"] for seat in seats], [True, True, False])
        self.players[0].call("state", key="score", value=[0, 2])
        self.players[0].call("state", key="_left", value=1)
        self.players[0].call("step", ticks=70)
        self.assertEqual(self.players[0].call("board", board="football")["you"]["score"], 1)
        self.assertEqual([wire.call("get")["state"]["won"] for wire in self.players[:2]],
                         ["1 of 1", "0 of 1"])

    def test_the_gold_star_takes_two(self):
        self.play("ledges", 2)

        def leap():
            self.server.call("set", mover=self.movers[0], at=[53.3, 4.4], velocity=[0, 0])
            self.server.call("step", ticks=60)
            self.players[0].call("push", force=[5000, 5000], **{"for": 1.5})
            self.server.call("step", ticks=150)

        self.server.call("set", mover="star", at=[58.5, 7.2], data={"way": "see-saw"})
        leap()
        self.assertEqual([stars for _, stars in self.state()["stars"]], [0, 0])
        self.server.call("set", mover=self.movers[1], at=[40, 6.5])
        self.server.call("step", ticks=120)
        leap()
        self.assertEqual([stars for _, stars in self.state()["stars"]], [3, 3])

    def test_two_players_open_the_boulders_door(self):
        self.play("boulder", 2)
        for wire in self.players:
            wire.call("pull", mover="boulder", to=[54, 18])
        self.until(lambda: self.state()["door"] == "open")
        walls = self.server.call("geometry")["walls"]
        self.assertNotIn("door", [wall.get("name") for wall in walls])
        self.server.call("reset")
        self.assertEqual(self.state()["door"], "shut")

    def test_two_players_shove_the_boulder_home_with_their_discs(self):
        self.play("boulder", 2)
        for mover, y in zip(self.movers, (16.2, 19.6)):
            self.server.call("set", mover=mover, at=[20, y])
        self.until(lambda: self.state()["door"] == "open",
                   lambda: [wire.call("push", force=[300, 0]) for wire in self.players])

    def test_one_player_cannot_move_the_boulder_by_any_trick(self):
        self.play("boulder", 1)
        for _ in range(10):
            self.server.call("set", mover=self.movers[0], at=[12, 18], velocity=[14, 0])
            self.players[0].call("push", force=[300, 0])
            self.players[0].call("push", mover="boulder", force=[300, 0])
            self.players[0].call("blow", force=[20, 0])
            self.server.call("step", ticks=120)
        self.assertLess(self.server.mover("boulder")["at"][0], 26.2)

    def test_a_goal_against_an_empty_side_is_an_own_goal(self):
        self.play("hockey", 1)
        witness = self.wire(self.server)
        witness.call("join", role="spectator", events=["message"])
        self.server.call("set", mover="puck", at=[2, 18])
        self.assertEqual(wait_for(lambda: json.loads(witness.receive()[1])["events"])[0]["data"],
                         "An own goal!")

    def test_the_tutorials_game_is_won_and_starts_again(self):
        self.play(ROOT / "docs/examples/coins.yaml", 1)
        self.until(lambda: self.state()["coins"][0][1] >= 5, lambda: self.fetch_nearest("coin", 99))
        self.players[0].call("say", data="brake")
        self.assertEqual(self.server.mover(self.movers[0])["velocity"], [0, 0])
        self.players[0].call("pull", to=None)
        self.until(lambda: self.state()["coins"] == [["p0", 0]])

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
