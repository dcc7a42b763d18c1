"""Rules in several files, and new versions of a game: SIGHUP, `reload` and a restart."""
import signal

from harness import Case, run, wait_for

SCENE = """
rules: game.lua
max_players: 2
grace: 600
matches: {linger: 600}
movers: [{name: ball, mass: %s}]
"""
RULES = """
local words = require "lib.words"
function on_start() room.state{key = "word", value = words.first} end
function on_message() room.reset() end
"""


class GameCase(Case):
    def write(self, mass, word):
        (self.folder / "lib").mkdir(exist_ok=True)
        self.file("lib/words.lua", f"\ufeffreturn {{first = '{word}'}}\r\n")
        self.file("game.lua", RULES)
        return self.file("game.yaml", SCENE % mass)

    def version(self, daemon, room):
        world = daemon.call("get", room=room)
        return world["movers"][0]["mass"], world["state"]["word"]


class DeployTest(GameCase):
    def hang_up(self, daemon, words):
        daemon.process.send_signal(signal.SIGHUP)
        wait_for(lambda: words in daemon.log(), daemon.log)

    def test_a_match_finishes_on_its_version_and_newcomers_get_the_new_one(self):
        flags = (self.write(1, "old"), "--data", self.folder / "data")
        daemon = self.daemon(*flags)
        daemon.call("lock")
        player = self.wire(daemon)
        old = player.call("join", scene="game")["room"]
        self.write(2, "new")
        self.hang_up(daemon, "has changed")
        new = self.wire(daemon).call("join", scene="game")["room"]
        player.call("say", data="again")
        self.assertEqual([self.version(daemon, room) for room in (old, new, "game")],
                         [(1, "old"), (2, "new"), (1, "old")])

        daemon.kill()
        daemon = self.daemon(*flags)
        self.assertEqual([self.version(daemon, room) for room in (old, new, "game")],
                         [(1, "old"), (2, "new"), (1, "old")])
        for room in ("game", old):
            daemon.call("reset", room=room)
            self.assertEqual(self.version(daemon, room), (2, "new"))
        daemon.kill()
        self.assertEqual(self.version(self.daemon(*flags), old), (2, "new"))

    def test_a_broken_version_is_logged_and_changes_nothing(self):
        daemon = self.daemon(self.write(1, "old"))
        self.file("lib/words.lua", "\nreturn {")
        self.hang_up(daemon, "the old version stays")
        self.assertIn("lib/words.lua:2:", daemon.log())
        self.assertIn("lib/words.lua:2:", daemon.wire.ask("reload")["message"])
        self.file("lib/words.lua", "return 7")
        self.hang_up(daemon, "(in on_start); the old version stays")
        daemon.call("reset")
        self.assertEqual(self.version(daemon, "game"), (1, "old"))

    def test_reload_takes_rules_alone_without_touching_the_world(self):
        daemon = self.daemon(self.write(1, "old"), "gas")
        daemon.call("set", mover="ball", mass=7)
        daemon.call("save", name="here")
        self.write(1, "new")
        daemon.call("reload")
        self.assertEqual(self.version(daemon, "game"), (7, "new"))
        self.write(2, "new")
        daemon.call("reload")
        self.assertEqual(self.version(daemon, "game"), (2, "new"))
        self.assertIn("has changed", daemon.wire.ask("restore", name="here")["message"])
        self.assertIn("not from a file", daemon.wire.ask("reload", room="gas")["message"])


class RequireTest(GameCase):
    def test_a_module_is_watched(self):
        daemon = self.daemon(self.write(1, "old"), "--watch")
        self.file("lib/words.lua", "return {first = 'new'}")
        wait_for(lambda: self.version(daemon, "game") == (1, "new"))

    def test_only_sandboxed_text_beside_the_scene_can_be_required(self):
        scene = self.write(1, "old")
        self.file("loop.lua", "require 'loop'")
        self.file("peek.lua", "\nreturn io.open('game.yaml')")
        self.file("spin.lua", "while true do end")
        for source, words in (("require 'nothing'", 'no "nothing" beside the scene'),
                              ("require '../game'", "beside the scene"),
                              (f"require '{self.folder}/peek'", "beside the scene"),
                              ("require('lib.' .. 'words')", "must stand in quotes"),
                              ("require 'loop'", "loop requires itself"),
                              ("require 'peek'", "peek.lua:2: attempt to index a nil value"),
                              ("require 'spin'", "spin.lua:1:")):
            self.file("game.lua", source)
            self.assertFails(run("jostled", "--check", scene), 2, words)
        for number in range(65):
            self.file(f"m{number}.lua", f"require 'm{number + 1}'")
        self.file("game.lua", "require 'm0'")
        self.assertFails(run("jostled", "--check", scene), 2, "limit of 64 files")
