"""jostle test, when tests fail. tests/games has those that pass."""
from capped import cap
from harness import Case, run

RULES = """local laps = 0
function on_message(it)
  laps = laps + it.data
  room.state{key = "laps", value = laps}
end"""


class TesterTest(Case):
    def check(self, body, *options):
        self.file("game.lua", RULES)
        self.file("game.yaml", "rules: game.lua\nplayer: {}\ngrace: 2\nmax_players: 1")
        head = 'test("laps", function() local game = open "game.yaml"; local ada = game.join()\n'
        return run("jostle", "test", self.file("t.lua", f"{head}{body}\nend)"), *options)

    def assertReports(self, result, *words):
        for each in words:
            self.assertIn(each, result.stdout)
        self.assertEqual(result.returncode, 1)

    def test_a_failure_is_placed_in_the_test_and_says_why(self):
        for body, words in (("assert_equal({1, a = 'x'}, {2})", 'got {1, a = "x"}, and wanted {2}'),
                            ("assert_near(1, 1.1)", "wanted 1.1"),
                            ("assert_fails(game.step)", "it did not fail"),
                            ("assert(false, '\\27[2Jno')", "no"),
                            ("game.remove{mover = 'ghost'}", "ghost"),
                            ("game.join()", "(full)"),
                            ("game.run_until(function() end, 3)", "did not happen in 3 s"),
                            ("ada.disconnect(); game.run(3); ada.say(1)", "no longer in the room"),
                            ("ada.say('two')", "game.lua:3: attempt to"),
                            ("assert_fails(game.nothing)", "takes a function, not a nil"),
                            ("game.events('contcat')", "no kind contcat"),
                            ("game:step(3)", "takes a number, not a table"),
                            ("game.run(-1)", "forwards"),
                            ("game.movers('ball')", "takes a table"),
                            ("open 'none.yaml'", "none.yaml")):
            result = self.check(body)
            self.assertReports(result, "FAIL  laps", "t.lua:2: ", words, "0 passed, 1 failed")
            self.assertNotIn("\x1b", result.stdout)

    def test_a_restart_shows_what_lives_in_a_variable(self):
        body = "ada.say(1); game.run(1); ada.say(1); assert_equal(ada.value('laps'), 2)"
        self.assertEqual(self.check(body).returncode, 0)
        self.assertReports(self.check(body, "--restart-every", 50), "got 1, and wanted 2")

    def test_a_kind_that_no_level_has_is_warned_of_and_fails_nothing(self):
        self.file("cave.yaml", "kinds: {bat: {}}")
        self.file("game.yaml", "levels: [cave]")
        result = run("jostle", "test", self.file("t.lua", """test("kinds", function()
            local game = open "game.yaml"
            assert_equal({game.movers{kind = "bat"}, game.movers{kind = "cat"}}, {{}, {}})
            end)"""))
        self.assertEqual(result.returncode, 0)
        self.assertIn('movers: kind: "cat" is not defined', result.stdout)
        self.assertNotIn('"bat"', result.stdout)

    def test_a_level_whose_rules_do_not_load_fails_every_test(self):
        self.file("cave.lua", "\nfunction on_start(")
        self.file("cave.yaml", "rules: cave.lua")
        self.file("game.yaml", "levels: [cave]")
        test = self.file("t.lua", 'test("opens", function() open "game.yaml" end)')
        self.assertReports(run("jostle", "test", test), "FAIL  opens", "cave.lua:2:")

    def test_params_are_held_to_the_scenes_list(self):
        self.file("game.yaml", "matches: {params: {mode: [short, long]}}")
        test = self.file("t.lua", """test("opens", function()
            open("game.yaml", {params = {mode = "short"}})
            open("game.yaml", {params = {mode = "shrot"}}) end)""")
        self.assertReports(run("jostle", "test", test), "t.lua:3:", "mode must be one of")

    def test_rules_that_fail_to_load_again_fail_the_test(self):
        self.file("game.lua", "assert(math.random() ~= room.params.fatal, 'unlucky')\n"
                              "function on_start() room.save{name = 'first'}\n"
                              "  room.state{key = 'next', value = math.random()} end")
        self.file("game.yaml", "rules: game.lua")
        test = self.file("t.lua", """test("restores", function()
            local fatal = open("game.yaml").value("next")
            local game = open("game.yaml", {params = {fatal = fatal}})
            print("opened")
            game.restore{name = "first"}
            end)""")
        self.assertReports(run("jostle", "test", test), "opened", "FAIL  restores", "unlucky")

    def test_events_that_were_too_many_to_keep_fail_the_test(self):
        self.file("game.lua", "local text = string.rep('x', 900)\n"
                              "function on_tick() for _ = 1, 10 do room.tell{data = text} end end")
        self.file("game.yaml", "rules: game.lua")
        test = self.file("t.lua", """test("talks", function() local game = open "game.yaml"
            game.step(10); print(#game.events("message") .. " kept")
            game.step(2000); game.events("message") end)""")
        self.assertReports(run("jostle", "test", test, preexec_fn=cap),
                           "100 kept", "t.lua:3:", "too many")

    def test_a_file_that_does_not_load_fails(self):
        self.assertReports(self.check("end end"), "t.lua:2:")
        self.assertReports(run("jostle", "test", self.folder / "none.lua"), "cannot open")
        self.assertReports(run("jostle", "test", self.folder / "game.lua"), "it has no tests")
        self.assertFails(run("jostle", "test"), 2, "needs a file")
