"""The rates and shares in docs/limits.md, on a capped daemon. Only the one who is past one suffers.

tests/unit has the exact counts, on the rig's clock.
"""
import itertools
import time

from capped import CappedCase, hits
from harness import wait_for
from websocket import WebSocket

CHANGES = """
local changes = {profile = {user = "u", key = "k", value = string.rep("x", 12600)},
                 board = {board = "b"}}
function on_message(it)
  local ok, why = pcall(room[it.data], changes[it.data])
  room.state{key = "reply", value = ok and {ok = true} or
                                    {ok = false, error = why:match("%((%a+)%)$"), message = why}}
end
"""


class RatesTest(CappedCase):
    def assertRationed(self, ask, burst, rate, words):
        """A slow machine earns more tries as it goes, and so they are counted against the clock."""
        start = time.monotonic()
        passed = 0
        while (reply := ask()).get("error") != "busy":
            self.assertLess(passed, burst + rate * (time.monotonic() - start))
            passed += 1
        self.assertGreaterEqual(passed, burst)
        self.assertRefused(reply, words)

    def page(self, daemon, address):
        return WebSocket(self, daemon.port + 1, **{"X-Forwarded-For": address})

    def test_chat_and_rename_together(self):
        daemon = self.capped_daemon()
        talker = self.assertServes(daemon)
        turns = itertools.cycle([("chat", "text"), ("rename", "name")])
        names = map(str, itertools.count())

        def talk():
            op, key = next(turns)
            return talker.ask(op, **{key: next(names)})

        self.assertRationed(talk, 8, 3, "3 ")
        self.assertEqual(hits(daemon, "talk"), 1)
        self.assertServes(daemon).call("chat", text="hello")

    def test_say_without_rules(self):
        daemon = self.capped_daemon()
        talker = self.assertServes(daemon)
        # Each counts as eight.
        self.assertRationed(lambda: talker.ask("say", data="x" * 4000), 25, 100 / 8, "100 ")
        self.assertEqual(hits(daemon, "talk"), 1)
        self.assertServes(daemon).call("say", data="hello")

    def test_joins(self):
        daemon = self.capped_daemon()
        wire = self.wire(daemon)
        self.assertRationed(lambda: wire.ask("join", room="none"), 20, 10, "10 joins a second")
        self.assertServes(daemon)

    def test_wrong_guesses(self):
        daemon = self.capped_daemon("--admin-token", "sesame")
        self.assertRationed(lambda: self.wire(daemon).ask("pause", token="barley"), 20, 5,
                            "wrong guesses")
        self.assertServes(daemon)

    def test_wrong_codes_on_a_connection_and_from_an_address(self):
        daemon = self.capped_daemon(matches={})
        code = self.wire(daemon).call("join", scene="edge", private=True)["code"]
        wrong = code.translate({ord(code[0]): "B" if code[0] == "A" else "A"})
        page = self.page(daemon, "192.0.2.1")
        self.assertRationed(lambda: page.ask("join", code=wrong), 8, 1, "wrong codes")
        self.assertRationed(lambda: self.page(daemon, "192.0.2.2").ask("join", code=wrong), 50, 5,
                            "wrong codes")
        self.assertEqual(hits(daemon, "matches"), 2)
        self.assertTrue(self.page(daemon, "192.0.2.3").ask("join", code=code)["ok"])

    def test_a_scenes_matches(self):
        daemon = self.capped_daemon(matches={"max": 8}, grace=600)

        def begin(address):
            return self.page(daemon, address).ask("join", scene="edge", private=True)

        self.assertEqual([begin("192.0.2.1")["ok"] for _ in range(6)], [True] * 6)
        self.assertRefused(begin("192.0.2.1"), "kept for others")
        self.assertEqual([begin("192.0.2.2")["ok"] for _ in range(2)], [True] * 2)
        self.assertRefused(begin("192.0.2.3"), "all 8 matches")
        self.assertEqual(hits(daemon, "matches"), 2)
        self.assertServes(daemon)

    def test_the_changes_that_rules_make_to_users(self):
        daemon = self.capped_daemon(rules=CHANGES)
        # Each room has its own allowance. That long a change counts as 50, and a board as 51.
        for op, cost in (("profile", 50), ("board", 51)):
            daemon.call("open", room=op, scene="edge")
            player = self.wire(daemon)
            player.call("join", room=op, events=[])

            def change():
                player.call("say", data=op)
                return player.call("get")["state"]["reply"]

            self.assertRationed(change, 5000 / cost, 500 / cost, "500 short changes")
        daemon.call("tally", board="b", user="u", add=1)

    def test_a_connections_share_of_time(self):
        daemon = self.capped_daemon()
        wire = self.wire(daemon)
        start = time.monotonic()
        # Each is reckoned at 3.75 ms or more, and a connection has 30 ms in hand.
        for _ in range(30):
            self.assertRefused(wire.ask("hello", pad="x" * 60000), "pad")
        self.assertGreater(time.monotonic() - start, 5 * (29 * 0.00375 - 0.03))
        wait_for(lambda: wire.ask("hello", pad="x" * 60000) and hits(daemon, "time"))
        self.assertServes(daemon)

    def test_rooms_that_cannot_keep_up_slow_their_own_clocks(self):
        daemon = self.capped_daemon(paused=False, rate=1000)
        for room in ("slow", "slower"):
            daemon.call("open", room=room, scene="edge")
            daemon.call("spawn", room=room, count=100000, speed=9)
        wait_for(lambda: all(f"{room}: overloaded" in daemon.log() for room in ("slow", "slower")),
                 daemon.log)
        self.assertGreater(daemon.call("stats")["dropped_ticks"], 0)
        tick = self.assertServes(daemon).call("get")["tick"]
        wait_for(lambda: daemon.call("get")["tick"] > tick)
