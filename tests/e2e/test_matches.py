"""Matches, users and levels, with real programs and a real disk."""
import json
import os
import re
import stat
import time

from harness import ROOT, end, free_port, run, wait_for
from python_support import ClientCase, jostle, until
from websocket import BINARY, WebSocket, frame

DUEL = {"max_players": 2, "matches": {"max": 20, "params": {"mode": ["calm", "wild"]}}}
WINS = """
function on_message(message)
  room.state{key = "wins", value = (room.value("wins") or 0) + 1}
  room.tally{board = "wins", player = message.player, add = 1}
end"""


class MatchTest(ClientCase):
    def test_python_finds_matches_and_stays_one_user(self):
        daemon = self.serve(**DUEL)
        ada, bob, cy = (self.client(daemon) for _ in range(3))
        first = ada.join("ada", scene="lab", params={"mode": "wild"})
        self.assertEqual(bob.join(scene="lab", params={"mode": "wild"})["room"], first["room"])
        self.assertEqual(ada.players()["count"], 2)
        self.assertRefused("bad_request", cy.join, scene="lab", params={"mode": "odd"})
        code = cy.join(scene="lab", private=True)["code"]
        again = self.client(daemon, identity=ada.identity)
        self.assertEqual(again.join(code=code.lower())["user"], first["user"])
        until(cy, lambda snapshot: len(snapshot.movers) == 3)

        ada.tally("wins", 3, player="ada")
        ada.profile("hat", {"size": 7}, player="ada")
        self.assertEqual(again.board("wins")["you"], {"user": first["user"], "rank": 1, "score": 3})
        self.assertEqual(cy.profile(user=first["user"])["profile"], {"hat": {"size": 7}})
        cy.ban(user=first["user"])
        for banned in ada, again:
            self.assertRaises(jostle.SeatLost, until, banned, lambda _: False)
        self.assertRefused("forbidden", self.client(daemon, identity=ada.identity).join)
        self.assertNotIn(ada.identity.split(".")[2], daemon.log())

    def test_the_command_line_keeps_its_identity_and_outlives_a_daemon_that_forgot_it(self):
        users, port = [], free_port()
        for _ in range(2):
            daemon = self.serve(port=port, **DUEL)
            self.assertFails(daemon.jostle("watch", "--json", "--code", "AAAAAA"), 1, "code")
            watchers = []
            for _ in range(2):
                watchers.append(self.start_jostle(daemon, "watch", "--json", "--scene", "lab"))
                watchers[-1].stdout.readline()
            users.append({player["user"] for player in daemon.players()})
            for watcher in watchers:
                end(watcher)
            daemon.stop()
        self.assertEqual([len(each) for each in users], [1, 1])
        self.assertNotEqual(*users)

    def test_a_load_fills_matches_exactly(self):
        daemon = self.serve(**DUEL)
        result = daemon.jostle("load", "--scene", "lab", "--params", '{"mode": "calm"}',
                               "--clients", 30, "--duration", "2s", "--ramp", 0, "--json")
        summary = json.loads(result.stdout)
        self.assertEqual((summary["joined"], summary["rooms"], summary["errors"]), (30, 15, 0))
        self.assertGreater(summary["join_ms"]["p99"], 0)

    def test_a_win_is_in_both_its_room_and_its_board_after_any_kill(self):
        self.file("wins.lua", WINS)
        data, answered, seat = self.folder / "data", 0, {"scene": "lab", "private": True}
        for kills in range(6):
            daemon = self.serve("--data", data, rules="wins.lua", **DUEL)
            joined = daemon.call("join", **seat)
            seat = {"code": joined["code"], "identity": seat.get("identity") or joined["identity"]}
            self.assertEqual(joined["seat"], 0)
            wins = daemon.call("get")["state"].get("wins", 0)
            rows = daemon.call("board", board="wins")["rows"]
            self.assertEqual(sum(row["score"] for row in rows), wins)
            self.assertGreaterEqual(wins, answered)
            daemon.call("say", data=0)
            answered = daemon.call("tally", board="wins", player=joined["player"], add=0)["score"]
            self.assertGreater(answered, wins)
            for _ in range(20 * kills):
                daemon.wire.send(b'{"op": "say", "data": 0}')
            time.sleep(0.004 * kills)  # only varies where the kill lands
            daemon.kill()
        self.assertEqual(stat.S_IMODE((data / "users.sqlite").stat().st_mode), 0o600)


class LevelTest(ClientCase):
    def setUp(self):
        super().setUp()
        self.file("first.lua", "starts = 0\nfunction on_start() starts = starts + 1\n"
                               "room.state{key = 'at', value = room.level() .. starts} end")
        self.file("other.lua", "function on_start(event)"
                               " room.state{key = 'at', value = event.reason} end")
        self.file("cave.yaml", "size: [30, 30]\nmovers: [{name: bat}]\nplayer: {at: [3, 3]}")
        self.file("boss.json", '{"rules": "other.lua", "player": {}}')

    def start(self, *arguments):
        return self.serve(*arguments, rules="first.lua", levels=["cave", "boss"], max_players=3)

    def test_players_state_and_rules_go_on_to_a_level_and_through_a_restart(self):
        daemon = self.start("--data", self.folder / "data")
        seat = daemon.call("join", name="ada")
        daemon.call("team", player="ada", team="red")
        daemon.call("reset", scene="cave")
        self.assertEqual(daemon.call("get")["state"], {"at": "cave2"})
        daemon.kill()
        (self.folder / "cave.yaml").write_text("movers: [{name: newer}]")

        daemon = self.start("--data", self.folder / "data")
        self.assertEqual(daemon.call("join", resume=seat["resume"])["team"], "red")
        self.assertEqual(daemon.mover("bat")["name"], "bat")
        self.assertEqual(daemon.mover(daemon.players()[0]["mover"])["at"], [3, 3])
        daemon.call("reset", scene="boss")
        self.assertEqual(daemon.call("get")["state"], {"at": "reset"})
        daemon.call("reset", scene="lab")
        self.assertEqual(daemon.call("get")["state"], {"at": "lab1"})
        self.assertIn("not among the levels", daemon.wire.ask("reset", scene="hockey")["message"])

    def test_a_button_that_is_down_does_not_become_another_in_the_next_level(self):
        self.file("first.lua", "function on_input(e) room.tell{data = {e.pressed, e.released}} end")
        self.file("cave.yaml", "actions: [bomb, shield]\nplayer: {}")
        daemon = self.serve(rules="first.lua", levels=["cave"], actions=["shield"])
        page, heard = WebSocket(self, daemon.port + 1), {}
        secret = page.ask("join", events=["message"])["resume"]

        def hear(count):
            while len(heard) < count:
                for event in page.message(lambda message: "events" in message)["events"]:
                    heard[event["seq"]] = event["data"]

        def hold(serial, buttons):
            page.socket.sendall(frame(BINARY, b"\1\0\0\0%c\0\0\2\2%c\0" % (serial, buttons)))

        hold(1, 1)
        hear(1)
        daemon.call("reset", scene="cave")
        hold(2, 1)
        page.ask("join", resume=secret, events=["message"])
        hold(2, 1)
        hold(3, 2)
        hear(3)
        self.assertEqual(list(heard.values()),
                         [[["shield"], []], [[], ["shield"]], [["shield"], []]])

    def test_a_recording_that_changes_level_verifies(self):
        daemon = self.start("--record", self.folder / "tape", "--paused")
        daemon.call("join")
        for level in "cave", "boss", "lab":
            daemon.call("reset", scene=level)
            daemon.call("push", force=[5, 1])
            daemon.call("step", ticks=20)
        daemon.stop()
        self.assertEqual(run("jostled", "--verify", self.folder / "tape").returncode, 0)

    def test_a_replay_follows_the_level_through_reloads(self):
        daemon = self.start("--record", self.folder / "tape", "--paused")
        daemon.call("reset", scene="cave")
        for levels in ["cave"], ["boss"]:
            daemon.call("step")
            self.file("lab.json", json.dumps({"levels": levels}))
            daemon.call("reload")
        daemon.stop()
        replay = self.daemon("--replay", self.folder / "tape", "--paused")
        for tick, level in enumerate(("cave", "cave", "lab")):
            replay.call("seek", tick=tick)
            self.assertEqual(replay.call("geometry")["level"], level)

    def test_a_replay_follows_the_rules_to_a_level_and_its_background(self):
        self.file("first.lua", "function on_tick(event)"
                               " if event.tick == 2 then room.reset{scene = 'cave'} end end")
        self.file("cave.yaml", "background: rock.png")
        daemon = self.start("--record", self.folder / "tape", "--paused")
        daemon.call("step", ticks=3)
        daemon.stop()
        replay = self.daemon("--replay", self.folder / "tape", "--paused")
        for tick, wanted in (2, ("cave", "rock.png")), (1, ("lab", None)):
            replay.call("seek", tick=tick)
            shown = replay.call("geometry")
            self.assertEqual((shown["level"], shown.get("background")), wanted)

    def test_a_saved_level_is_read_again(self):
        daemon = self.start("--watch")
        daemon.call("reset", scene="cave")
        self.file("cave.yaml", "movers: [{name: moth}]")
        wait_for(lambda: daemon.wire.ask("get", mover="moth")["ok"])

    def test_a_level_with_a_mistake_stops_the_start(self):
        self.file("broken.yaml", "movers: [{radius: -1}]")
        for level, words in (("broken", "broken.yaml:1"), ("missing", "missing"),
                             ("../cave", "levels"), ("broken.yaml", "without its suffix")):
            scene = self.file("game.json", json.dumps({"levels": [level]}))
            self.assertFails(run("jostled", "--check", scene), 2, words)

    def test_the_check_warns_of_an_error_in_a_levels_start(self):
        self.file("first.lua", "function on_start()\n"
                               "  if room.mover('bat') then room.remove{mover = 'owl'} end end")
        self.file("other.lua", "function on_start() error('no boss') end")
        scene = self.file("game.yaml", "{rules: first.lua, levels: [cave, boss]}")
        result = run("jostled", "--check", scene)
        self.assertEqual(result.returncode, 0)
        self.assertRegex(result.stderr, "level cave: .*first.lua:2: remove: there is no mover")
        self.assertRegex(result.stderr, "level boss: .*other.lua:1: no boss")
        self.assertEqual(run("jostled", "--check", "tanks").stderr, "")

    def test_a_test_finds_a_levels_mistake_and_the_check_what_it_lacks(self):
        self.file("cave.yaml", "links: [{type: rod, a: nope, b: [1, 1]}]")
        scene = self.file("game.yaml", "{levels: [cave], sight: 5}")
        test = self.file("test.lua", 'test("opens", function() open "game.yaml" end)')
        result = run("jostle", "test", test)
        self.assertIn("cave.yaml:1", result.stdout + result.stderr)
        self.file("cave.yaml", "movers: [{}]")
        self.assertFails(run("jostled", "--check", scene), 0, "cave.yaml: it has no `sight`")


class NewGameTest(ClientCase):
    def test_its_bots_win_a_round_and_reach_the_board(self):
        self.assertEqual(run("jostle", "new", "rush", cwd=self.folder).returncode, 0)
        game = self.folder / "rush"
        for path in game.rglob("*.*"):
            self.assertNotIn("@NAME@", path.read_text())
        rules = game / "game.lua"
        rules.write_text(rules.read_text().replace("TO_WIN = 10", "TO_WIN = 1"))
        daemon = self.daemon("game.yaml", "--www", "site", "--data", "data", cwd=game)
        self.start_jostle(daemon, "load", "--scene", "game", "--bot", game / "bot.lua",
                          "--clients", 6, "--duration", "1m")
        wait_for(lambda: daemon.call("board", board="wins")["rows"])
        self.assertEqual(daemon.call("stats")["rule_errors"], 0)

    def test_it_names_the_folder_as_it_was_given(self):
        (self.folder / "games").mkdir()
        self.assertIn("In the folder games/rush, run",
                      run("jostle", "new", "games/rush/", cwd=self.folder).stdout)
        self.assertTrue((self.folder / "games/rush/README.md").read_text().startswith("# rush\n"))

    def test_it_overwrites_nothing(self):
        (self.folder / "rush").mkdir()
        self.file("rush/game.lua", "mine")
        self.assertFails(run("jostle", "new", "rush", cwd=self.folder), 1, "rush")
        self.assertEqual(os.listdir(self.folder / "rush"), ["game.lua"])
        self.assertEqual(run("jostle", "new", cwd=self.folder).returncode, 2)

    def test_the_editors_types_name_all_that_rules_can_use(self):
        self.file("list.lua", "function on_start() local names = {}"
                              " for name in pairs(room) do names[#names + 1] = name end"
                              " room.state{key = 'names', value = names} end")
        names = self.serve(rules="list.lua").call("get")["state"]["names"]
        types = (ROOT / "packaging/jostle.lua").read_text()
        fields = re.findall(r"@field (\w+)", re.search(r"@class Room\n(.*?)\n\n", types, re.S)[1])
        self.assertEqual(sorted(fields), sorted(names))
        hooks = set(re.findall(r"`(on_\w+)`", (ROOT / "docs/rules.md").read_text()))
        self.assertEqual(set(re.findall(r"\bon_\w+", types)), hooks | {"on_event"})
