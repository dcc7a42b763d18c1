"""jostle load."""
import json
import math
import re
import signal
from xml.etree import ElementTree

from harness import PATIENCE, ROOT, Case, run, wait_for


class LoadCase(Case):
    def load(self, daemon, *options, status=0):
        result = daemon.jostle("load", "--json", "--duration", "2s", *options)
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return json.loads(result.stdout)


class LoadTest(LoadCase):
    def start_load(self, daemon):
        load = self.start_jostle(daemon, "load", "--clients", "5", "--duration", "5m")
        wait_for(lambda: daemon.call("stats")["inputs"] > 50)
        return load

    def test_a_run_that_cannot_start_leaves_no_earlier_verdict(self):
        verdicts = self.file("verdicts.xml", "earlier")
        result = self.daemon().jostle("load", "--scene", "nope", "--junit", verdicts)
        self.assertEqual(result.returncode, 1)
        self.assertIn('failures="1"', verdicts.read_text())

    def test_a_mix_of_bots_joins_pushes_and_checks_what_it_decodes(self):
        daemon = self.daemon("gas")
        summary = self.load(daemon, "--clients", "20", "--duration", "3s", "--ramp", "300ms",
                            "--bot", "wander:4,chase:2,idle:2,slow,churn")
        self.assertEqual(summary["bots"],
                         {"wander": 8, "chase": 4, "idle": 4, "slow": 2, "churn": 2})
        self.assertEqual((summary["joined"], summary["errors"]), (20, 0))
        self.assertGreater(summary["checked"]["movers"], 1000)
        self.assertGreaterEqual(daemon.call("stats")["inputs"], summary["inputs_sent"])
        latency = summary["latency_ms"]
        self.assertTrue(0 < latency["p50"] <= latency["p99"] <= latency["max"])
        self.assertEqual(daemon.call("get")["count"], 1000)

    def test_more_connections_than_nanomsg_gives_a_process(self):
        daemon = self.daemon(self.file("hall.yaml", ""))
        load = self.start_jostle(daemon, "load", "--clients", "600", "--bot", "idle", "--rate", "1",
                                 "--duration", "5m", "--quiet")
        wait_for(lambda: daemon.call("rooms")["rooms"][0]["players"] == 600)
        self.assertIsNone(load.poll())

    def test_lag_shows_in_the_latency_and_fails_a_threshold(self):
        summary = self.load(self.daemon(), "--lag", "200ms", "--jitter", "20ms", "--threshold",
                            "latency_p50<150ms", "--threshold", "joined>=1", status=99)
        self.assertGreater(summary["latency_ms"]["p50"], 180)
        self.assertEqual([verdict["ok"] for verdict in summary["thresholds"]], [False, True])

    def test_a_stall_of_its_own_counts_from_the_planned_time_and_is_confessed(self):
        daemon = self.daemon()
        load = self.start_load(daemon)
        load.send_signal(signal.SIGSTOP)
        tick = daemon.call("hello")["tick"]
        wait_for(lambda: daemon.call("hello")["tick"] > tick + 40)
        inputs = daemon.call("stats")["inputs"]
        load.send_signal(signal.SIGCONT)
        wait_for(lambda: daemon.call("stats")["inputs"] > inputs + 50)
        load.send_signal(signal.SIGINT)
        output = load.communicate(timeout=PATIENCE)[0]
        self.assertIn("interrupted", output)
        self.assertIn("itself was a bottleneck", output)
        self.assertRegex(output, r"latency .* max ([5-9]\d\d|\d{4,})\.")

    def test_a_daemon_that_dies_fails_the_run(self):
        daemon = self.daemon()
        load = self.start_load(daemon)
        daemon.kill()
        self.assertIn("the daemon went away", load.communicate(timeout=PATIENCE)[0])
        self.assertEqual(load.returncode, 1)

    def test_the_tick_rate_is_that_of_the_room_under_load(self):
        daemon = self.daemon("boulder", self.file("slow.yaml", "rate: 10"))
        self.load(daemon, "--room", "slow", "--threshold", "tick_rate>5", "--threshold",
                  "tick_rate<15")

    def test_the_ticks_are_those_of_the_run_alone(self):
        daemon = self.daemon(self.file("hall.yaml", "player: {}"), "--paused")
        daemon.call("step", ticks=5000)
        summary = self.load(daemon, "--duration", "300ms", "--bot", "idle", "--threshold",
                            "tick_max<1s",
                            "--threshold", "latency_max<1s", "--threshold", "lag_p99<1s", status=99)
        self.assertEqual([verdict["value"] for verdict in summary["thresholds"]], [None] * 3)
        daemon.call("resume")
        summary = self.load(daemon, "--duration", "500ms", "--threshold", "tick_p99<1s")
        ticks = summary["daemon"]["tick_ms"]["samples"]
        self.assertTrue(0 < ticks <= daemon.call("stats")["ticks"] - 5000)
        self.assertIn(f"tick_p99 rests on only {ticks} samples", "".join(summary["warnings"]))

    def test_a_short_run_has_a_line_in_every_plot(self):
        report = self.folder / "report.html"
        self.load(self.daemon(), "--duration", "1s", "--report", report)
        lines = re.findall(r"points='(.*?)'", report.read_text())
        self.assertEqual(len(lines), 12)
        self.assertGreater(min(len(set(line.split())) for line in lines), 2)

    def test_the_force_suits_a_mover_that_comes_after_the_bots(self):
        daemon = self.daemon(self.file("hall.yaml", ""))
        self.start_load(daemon)
        daemon.call("spawn", mass=100)
        wait_for(lambda: any(math.hypot(*push["force"]) > 999
                             for push in daemon.call("pushes")["pushes"]))

    def test_a_websocket_to_the_wrong_port_says_so(self):
        result = run("jostle", "load", "--server", f"ws://{self.daemon().address}")
        self.assertFails(result, 1, "is that the web port?")

    def test_refused_bots_are_errors(self):
        summary = self.load(self.daemon(self.file("booth.yaml", "max_players: 3")), status=1)
        self.assertEqual((summary["joined"], summary["errors"]), (3, 7))

    def test_the_example_scripts_play_and_a_broken_one_is_placed(self):
        daemon = self.daemon("boulder")
        for script in ("orbit", "helper"):
            summary = self.load(daemon, "--bot", ROOT / f"client/load/bots/{script}.lua")
            self.assertGreater(summary["inputs_sent"], 10)
        broken = self.file("is=broken.lua", "function think(bot)\n  return bot.nothing.at\nend")
        self.assertIn("broken.lua:2:", self.load(daemon, "--bot", broken, status=1)["failure"])

    def test_helpers_move_the_boulder_for_a_player_who_leans_on_it(self):
        daemon = self.daemon("boulder")
        player = self.wire(daemon)
        mover = player.call("join", name="ada", role="player")["mover"]
        daemon.call("set", mover=mover, at=[21.6, 18])
        self.start_jostle(daemon, "load", "--clients", 2, "--duration", "5m", "--quiet",
                          "--bot", ROOT / "client/load/bots/helper.lua")
        wait_for(lambda: player.call("push", force=[300, 0])
                 and daemon.mover("boulder")["at"][0] > 27)

    def test_a_run_that_never_starts_leaves_no_report(self):
        report = self.folder / "report.html"
        self.assertFails(self.daemon().jostle("load", "--room", "none", "--report", report), 1,
                         "no room")
        self.assertFalse(report.exists())

    def test_the_report_stands_alone_and_keeps_names_as_text(self):
        report = self.folder / "report.html"
        self.load(self.daemon(self.file("<b>.yaml", "player: {}")), "--report", report)
        page = report.read_text()
        self.assertGreaterEqual(page.count("<svg"), 4)
        self.assertNotRegex(page, r"<b>|src=|href=")


GAME = """
rules: game.lua
max_players: 4
player: {}
movers: [{name: ball}]
"""


class GameLoadTest(LoadCase):
    def game(self, rules="", more="matches: {}"):
        self.file("game.lua", rules)
        return self.daemon(self.file("game.yaml", GAME + more))

    def bot(self, text):
        return "--bot", self.file("bot.lua", text)

    def test_errors_in_the_rules_fail_the_run_unless_a_threshold_allows_them(self):
        daemon = self.game("function on_message(it) return it.data.x.y end")
        bot = *self.bot("function think(bot) world.say{} end"), "--clients", 2
        summary = self.load(daemon, *bot, status=1)
        self.assertEqual(summary["rule_errors"], summary["says"])
        self.assertEqual(summary["say_ms"]["samples"], summary["says"])
        self.assertIn("in on_message", summary["rule_error"])
        self.load(daemon, *bot, "--threshold", "rule_errors<1000")

    def test_checks_and_counters_add_up_over_threads_and_reach_junit(self):
        daemon = self.game()
        junit = self.folder / "load.xml"
        bot = *self.bot("""function think(bot)
                             if has_thought then return end
                             has_thought = true
                             world.count("bots", 0.5)
                             world.check("<odd>", bot.index % 4 > 0)
                           end"""), "--scene", "game", "--clients", 8, "--threads", 3
        summary = self.load(daemon, *bot, "--junit", junit, status=1)
        self.assertEqual((summary["rooms"], summary["counters"], summary["checks_failed"]),
                         (2, {"bots": 4}, 2))
        failed = ElementTree.parse(junit).findall("*[failure]")
        self.assertEqual([case.get("name") for case in failed], ["no faults", "<odd>"])
        rules = "checks_failed<25%", "counter:bots>3", "check:<odd>>=75%"
        rules += "counter:bost<1", "daemon_memory<9000MB"
        summary = self.load(daemon, *bot, *(f"--threshold={rule}" for rule in rules), status=99)
        self.assertEqual([verdict["ok"] for verdict in summary["thresholds"]], [False] + 4 * [True])
        self.assertIn("no bot counted anything in counter:bost", summary["warnings"])

    def test_bots_get_events_and_take_names_and_vectors(self):
        daemon = self.game("function on_join(it) room.tell{player = it.player, data = 7} end")
        self.file("kinds.lua", "return {'message'}")
        summary = self.load(daemon, "--clients", 3, "--threshold", "errors<1%", *self.bot("""
            event_kinds = require "kinds"
            function on_event(bot, event) world.count(event.event, event.data) end
            function think(bot) world.push("5@90", "ball") end"""))
        self.assertEqual(summary["counters"], {"message": 21})
        self.assertGreater(daemon.mover("ball")["velocity"][1] ** 2, 0)
        # Each holds one input all through.
        self.assertGreater(summary["latency_ms"]["samples"], 3 * summary["inputs_sent"])

    def test_stages_rise_and_fall(self):
        daemon = self.game()
        result = daemon.jostle("load", "--json", "--scene", "game", "--stage", "12:0", "--stage",
                               "12:1s", "--stage", "2:0", "--stage", "2:2s")
        summary = json.loads(result.stdout)
        self.assertEqual((summary["most_seated"], summary["rooms"], summary["timeline"][-2]["bots"],
                          result.returncode), (12, 3, 2, 0))
        for bad in (["--stage", "5"], ["--stage", "0:1s"], ["--stage", "1:1s", "--clients", 3]):
            self.assertFails(daemon.jostle("load", *bad), 2, "--stage")

    def test_the_limit_is_found_with_what_ran_out(self):
        summary = self.load(self.game(more="matches: {max: 2}"), "--scene", "game", "--find-limit",
                            "--clients", 6, "--duration", "500ms", "--threshold", "joined>=100%")
        limit = summary["limit"]
        self.assertEqual((limit["players"], limit["matches"], limit["failed_at"]), (12, 3, 13))
        self.assertIn("matches of game are in use", limit["ran_out"])

    def test_a_run_is_compared_with_an_earlier_one(self):
        daemon = self.game()
        earlier = self.file("earlier.json", json.dumps(self.load(daemon, "--clients", 2)))
        summary = self.load(daemon, "--clients", 2, "--lag", "500ms", "--compare", earlier)
        row = summary["comparison"][0]
        self.assertEqual((row["metric"], row["change"]), ("latency_p50", "worse"))
        self.assertFails(daemon.jostle("load", "--compare", self.file("a.json", "[]")), 2, "a.json")


class ReportTest(LoadCase):
    def test_a_counter_that_has_fallen_to_nothing_is_compared(self):
        daemon = self.daemon()
        bot = self.file("bot.lua", "function think() world.count('goals') end")
        earlier = self.load(daemon, "--duration", "500ms", "--bot", bot)
        summary = self.load(daemon, "--duration", "500ms", "--compare",
                            self.file("earlier.json", json.dumps(earlier)))
        self.assertIn({"metric": "goals", "then": earlier["counters"]["goals"], "now": 0},
                      summary["comparison"])

    def test_slow_bots_have_their_share_of_the_bandwidth(self):
        output = self.daemon().jostle("load", "--duration", "2s", "--bot", "slow").stdout
        megabytes, each = map(float, re.search(r"(\S+) MB received, (\S+) kbit", output).groups())
        self.assertLess(each, 2 * 8000 * (megabytes + 0.005) / (10 * 2))

    def test_a_report_goes_through_a_link_to_a_new_file(self):
        link = self.folder / "latest.html"
        link.symlink_to("report.html")
        self.load(self.daemon(), "--duration", "200ms", "--report", link)
        self.assertIn("<svg", (self.folder / "report.html").read_text())
