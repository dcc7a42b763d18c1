"""One set of cases for the sessions of the C, JavaScript and Python clients.

Each client is driven by a puppet in sessions/. It reads the lines `join NAME`, `push NEWTONS`,
`send COMMAND` and `look MOVER`, and waits for no reply. It prints a line of JSON for each `reply`
and `event`, for each new `seat` as [player, epoch], for whether it `sees` a mover that it was to
look for, and when the seat has `ended`.
"""
import json
import os
import subprocess
import sys
import threading

from harness import BIN, ROOT, Case, wait_for
from message_relay import MessageRelay, nanomsg_messages, websocket_messages

PUPPETS = ROOT / "tests/e2e/sessions"
TOKEN = "sesame"


class SessionCases:
    messages, port_offset = staticmethod(nanomsg_messages), 0

    def begin(self, *flags, grace=60):
        scene = self.file("lab.yaml", f"{{size: [400, 400], grace: {grace}, "
                                      "player: {damping: 9}}")
        self.flags = scene, "--admin-token", TOKEN, *flags
        self.server = self.daemon(*self.flags)
        self.relay = MessageRelay(self, self.server.port + self.port_offset, self.messages)
        environment = {**os.environ, "JOSTLE_TOKEN": TOKEN, "PYTHONPATH": ROOT / "client/python"}
        self.puppet = self.start([*self.command(), self.relay.address], stdin=subprocess.PIPE,
                                 stderr=None, env=environment)
        self.lines = []
        reader = threading.Thread(
            target=lambda: any(self.lines.append(json.loads(line)) for line in self.puppet.stdout))
        reader.start()
        self.addCleanup(lambda: (self.puppet.kill(), reader.join()))
        self.do("join ada")
        self.assertEqual(self.await_lines("seat", 1), [[1, 1]])

    def do(self, line):
        print(line, file=self.puppet.stdin, flush=True)

    def send(self, op, **fields):
        self.do(f"send {json.dumps({'op': op, **fields})}")

    def admin(self, op, **fields):
        return self.server.call(op, token=TOKEN, **fields)

    def printed(self, kind):
        return [line[kind] for line in self.lines if kind in line]

    def await_lines(self, kind, count):
        wait_for(lambda: len(self.printed(kind)) >= count, lambda: f"{kind}: {self.lines}")
        return self.printed(kind)

    def told_until(self, last):
        """The messages that the client has had, once it has had this one."""
        def told():
            return [event["data"] for event in self.printed("event") if event["event"] == "message"]

        wait_for(lambda: last in told(), lambda: self.lines)
        return told()

    def await_push(self, newtons):
        wait_for(lambda: [push["force"] for push in self.admin("pushes")["pushes"]]
                 == [[newtons, 0]])

    def sees(self, mover):
        """Whether it is in a snapshot that is made from now on."""
        count = len(self.printed("sees"))
        self.admin("tell", data=f"look {count}")
        self.told_until(f"look {count}")
        self.do(f"look {mover}")
        return self.await_lines("sees", count + 1)[count]

    def follow_one_of_two(self):
        self.admin("spawn", name="near", at=[5, 5])
        self.admin("spawn", name="far", at=[395, 395])
        self.assertTrue(self.sees("far"))
        self.send("view", follow="near", radius=5)
        self.assertTrue(self.await_lines("reply", 1)[0]["ok"])
        self.assertEqual([self.sees("near"), self.sees("far")], [True, False])

    def lose_seat(self):
        self.relay.is_open = False
        self.relay.cut()
        wait_for(lambda: not self.server.players())
        self.relay.is_open = True
        self.assertEqual(self.await_lines("seat", 2)[1], [2, 1])

    def assertSpawned(self, count):
        self.assertEqual([reply["ok"] for reply in self.await_lines("reply", count)],
                         [True] * count)
        self.assertEqual(self.admin("get")["count"], 1 + count)

    def test_a_lost_command_is_sent_again(self):
        self.begin()
        self.relay.lose("up", b"spawn")
        self.send("spawn")
        self.assertSpawned(1)
        self.assertEqual(len(self.relay.lost), 1)

    def test_a_command_whose_reply_is_lost_runs_once(self):
        self.begin()
        self.relay.lose("down", b'"count":1,"ref"')
        self.send("spawn")
        self.assertSpawned(1)
        self.assertEqual(len(self.relay.lost), 1)

    def test_more_commands_than_the_daemon_remembers_run_once_each(self):
        self.begin()
        self.relay.lose("down", b'"count":1,"ref"', 100)
        for _ in range(100):
            self.send("spawn", hits=[])
        self.assertSpawned(100)

    def test_one_lost_reply_among_many_commands_runs_once(self):
        self.begin()
        self.relay.lose("down", b'"count":1,"ref"')
        for _ in range(200):
            self.send("spawn", hits=[])
        self.assertSpawned(200)

    def test_a_command_in_flight_over_a_cut_runs_once(self):
        self.begin()
        self.relay.lose("down", b'"count":1,"ref"')
        self.send("spawn")
        wait_for(lambda: self.relay.lost)
        self.relay.cut()
        self.assertSpawned(1)

    def test_a_refusal_has_its_code(self):
        self.begin()
        self.send("remove", mover="nothing")
        self.assertEqual(self.await_lines("reply", 1)[0]["error"], "not_found")

    def test_the_events_of_a_lost_snapshot_come_once_and_in_order(self):
        self.begin()
        self.admin("tell", data="before")
        self.told_until("before")
        self.relay.lose("down", b"mislaid")
        self.admin("tell", data="mislaid")
        wait_for(lambda: self.relay.lost)
        self.admin("tell", data="after")
        self.assertEqual(self.told_until("after"), ["before", "mislaid", "after"])

    def test_a_cut_link_resumes_the_seat_the_force_and_the_events(self):
        self.begin()
        self.do("push 7")
        self.await_push(7)
        self.admin("tell", data="before")
        self.told_until("before")
        self.relay.is_open = False
        self.relay.cut()
        self.admin("tell", data="meanwhile")
        wait_for(lambda: not self.admin("pushes")["pushes"])
        self.relay.is_open = True
        self.await_push(7)
        self.admin("tell", data="after")
        self.assertEqual(self.told_until("after"), ["before", "meanwhile", "after"])
        self.assertEqual(self.printed("seat"), [[1, 1]])

    def test_a_lost_seat_is_taken_afresh_under_the_latest_name(self):
        self.begin(grace=1)
        self.send("rename", name="Ada L")
        self.await_lines("reply", 1)
        self.lose_seat()
        self.assertEqual([player["name"] for player in self.server.players()], ["Ada L"])

    def test_a_resumed_seat_keeps_its_view_until_that_is_lifted(self):
        self.begin()
        self.follow_one_of_two()
        self.relay.cut()
        self.assertFalse(self.sees("far"))
        self.send("view")
        self.await_lines("reply", 2)
        self.relay.cut()
        self.assertTrue(self.sees("far"))

    def test_a_seat_is_resumed_without_a_view_whose_mover_has_gone(self):
        self.begin()
        self.follow_one_of_two()
        self.admin("remove", mover="near")
        self.relay.cut()
        self.assertTrue(self.sees("far"))
        self.assertEqual(self.printed("seat"), [[1, 1]])

    def test_a_seat_that_is_taken_afresh_keeps_its_view(self):
        self.begin(grace=1)
        self.follow_one_of_two()
        self.lose_seat()
        self.assertEqual([self.sees("near"), self.sees("far")], [True, False])

    def test_a_seat_is_taken_afresh_without_a_view_whose_mover_has_gone(self):
        self.begin(grace=1)
        self.follow_one_of_two()
        self.admin("remove", mover="near")
        self.lose_seat()
        self.assertTrue(self.sees("far"))

    def test_a_restart_is_a_new_epoch_whose_events_are_counted_afresh(self):
        self.begin("--data", self.folder / "data")
        self.do("push 7")
        for word in "abcde":
            self.admin("tell", data=word)
        self.told_until("e")
        self.server.kill()
        self.server = self.daemon(*self.flags, port=self.server.port)
        player, epoch = self.await_lines("seat", 2)[1]
        self.assertEqual(player, 1)
        self.assertGreater(epoch, 1)
        self.admin("tell", data="f")
        self.assertEqual(self.told_until("f"), list("abcdef"))
        self.admin("release")
        self.do("push 8")
        self.await_push(8)

    def test_an_evicted_client_hears_why_and_stays_out(self):
        self.begin()
        self.admin("tell", data="goodbye")
        self.admin("evict", player="ada")
        self.await_lines("ended", 1)
        self.assertEqual(self.told_until("goodbye"), ["goodbye"])
        self.send("players")
        self.assertEqual(self.await_lines("reply", 1)[0]["players"], [])


class C(SessionCases, Case):
    def command(self):
        return [BIN / "../tests/session_puppet"]


class JavaScript(SessionCases, Case):
    messages, port_offset = staticmethod(websocket_messages), 1

    def command(self):
        return ["node", PUPPETS / "puppet.js"]


class Python(SessionCases, Case):
    def command(self):
        return [sys.executable, "-B", PUPPETS / "puppet.py"]
