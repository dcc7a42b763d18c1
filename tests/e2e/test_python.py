"""The Python client, its examples, its manual and its package."""
import array
import contextlib
import json
import os
import re
import shutil
import socket
import struct
import subprocess
import sys
import threading
import time
import unittest
from unittest import mock

from harness import PATIENCE, ROOT, Case, free_port, wait_for

PACKAGE = ROOT / "client/python"
sys.path.insert(0, str(PACKAGE))

import jostle  # noqa: E402
from jostle._decoder import Decoder  # noqa: E402

SCENE = {"size": [100, 60], "movers": [{"name": "rock", "at": [10, 10], "mass": 2}],
         "player": {"at": [50, 30], "mass": 1000, "label": "Zoë"}}


class Relay:
    """Stands between a client and a daemon, to lose messages and to cut connections."""

    def __init__(self, daemon):
        self.target = daemon.port
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self.listener.getsockname()[1]}"
        self.sockets = []
        self.commands = []
        self.open = True
        self.downstream = lambda body: body  # None loses it
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        with contextlib.suppress(OSError):
            while True:
                near, _ = self.listener.accept()
                if not self.open:
                    near.close()
                    continue
                far = socket.create_connection(("127.0.0.1", self.target))
                self.sockets += [near, far]
                for way in (near, far, self.record), (far, near, lambda b: self.downstream(b)):
                    threading.Thread(target=self.carry, args=way, daemon=True).start()

    def record(self, body):
        if body.startswith(b"{"):
            self.commands.append(json.loads(body))
        return body

    def sent(self, op):
        return [command for command in self.commands if command["op"] == op]

    def carry(self, source, sink, change):
        with contextlib.suppress(OSError, struct.error), source.makefile("rb") as reader:
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            sink.sendall(reader.read(8))
            while True:
                length, request = struct.unpack(">QI", reader.read(12))
                body = change(reader.read(length - 4))
                if body is not None:
                    sink.sendall(struct.pack(">QI", len(body) + 4, request) + body)

    def once(self, words, change):
        """Changes the next message from the daemon that has these words."""
        def downstream(body):
            if words not in body:
                return body
            self.downstream = lambda body: body
            return change(body)
        self.downstream = downstream

    def cut(self, _=None):
        sockets, self.sockets = self.sockets, []
        for peer in sockets:
            with contextlib.suppress(OSError):
                peer.shutdown(socket.SHUT_RDWR)
            peer.close()

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()
        self.cut()


def until(client, condition):
    deadline = time.monotonic() + PATIENCE
    for snapshot in client.snapshots():
        if condition(snapshot):
            return snapshot
        assert time.monotonic() < deadline, snapshot
    raise AssertionError("the snapshots ended")


def events_until(client, last_message):
    events = []
    until(client, lambda snapshot: events.extend(snapshot.events)
          or any(event.get("data") == last_message for event in snapshot.events))
    return events


def messages(events):
    return [event["data"] for event in events if event["event"] == "message"]


class ClientCase(Case):
    def serve(self, *arguments, port=None, **scene):
        path = self.file("lab.json", json.dumps({**SCENE, **scene}))
        return self.daemon(path, *arguments, port=port)

    def client(self, server, **options):
        client = jostle.Client(server.address, **{"timeout": PATIENCE, **options})
        self.addCleanup(client.close)
        return client

    def relay(self, daemon):
        relay = Relay(daemon)
        self.addCleanup(relay.close)
        return relay

    def assertRefused(self, code, method, *arguments, **options):
        with self.assertRaises(jostle.Refused) as caught:
            method(*arguments, **options)
        self.assertEqual(caught.exception.code, code)
        return caught.exception

    def assertMatches(self, snapshot, daemon):
        movers = all_movers(daemon)
        self.assertEqual(list(snapshot.movers), [mover["id"] for mover in movers])
        for exact in movers:
            for axis in 0, 1:
                seen = snapshot.movers[exact["id"]]
                self.assertAlmostEqual(seen.at[axis], exact["at"][axis], delta=1 / 512)
                self.assertAlmostEqual(seen.velocity[axis], exact["velocity"][axis], delta=1 / 32)


def all_movers(daemon):
    page = daemon.call("get")
    movers = page["movers"]
    while "next" in page:
        page = daemon.call("get", after=page["next"])
        movers += page["movers"]
    return movers


class Decoding(unittest.TestCase):
    def setUp(self):
        self.steps = json.loads((ROOT / "tests/fixtures/vectors.json").read_text())["stream"]
        self.messages = [bytes.fromhex(text) for step in self.steps for text in step["messages"]]

    def test_the_vectors(self):
        decoder = Decoder()
        for step in self.steps:
            frame = [decoder.feed(bytes.fromhex(text)) for text in step["messages"]][-1]
            movers = sorted([*row[:5], row[6], row[7].get("name", "")]
                            for tile in frame.tiles.values() for row in tile)
            for mover in step["movers"]:
                mover[5], = array.array("f", [mover[5]])  # the stream has a radius as a single
            self.assertEqual([frame.tick, frame.state, frame.events, movers],
                             [step[key] for key in ("tick", "state", "events", "movers")])

    def test_a_missing_or_cut_message_asks_for_a_keyframe(self):
        for damaged in [], [self.messages[1][:-1]]:
            decoder = Decoder()
            self.assertIsNotNone(decoder.feed(self.messages[0]))
            self.assertEqual(decoder.ack(), bytes([1, 0, 1, 1, 0, 0]))
            for message in damaged + self.messages[2:3]:
                self.assertIsNone(decoder.feed(message))
            self.assertEqual(decoder.ack(), bytes([1, 1, 3, 1, 0, 0]))


class Connecting(ClientCase):
    def test_addresses_and_the_environment(self):
        daemon = self.serve("--admin-token", "sesame")
        for address in f"tcp://{daemon.address}", f"localhost:{daemon.port}":
            with jostle.Client(address) as client:
                self.assertRefused("forbidden", client.pause)
        with mock.patch.dict(os.environ, JOSTLE_SERVER=daemon.address, JOSTLE_TOKEN="sesame"):
            with jostle.Client() as client:
                self.assertTrue(client.hello()["admin"])
        for address in "127.0.0.1", f"ws://{daemon.address}", "127.0.0.1:x", "127.0.0.1:99999":
            self.assertRaisesRegex(ValueError, "HOST:PORT", jostle.Client, address)

    def test_a_password(self):
        daemon = self.serve("--password", "pw", "--admin-token", "sesame")
        self.assertRefused("forbidden", self.client(daemon).get)
        self.assertEqual(self.client(daemon, password="pw").get()["count"], 1)

    def test_no_daemon(self):
        with socket.create_server(("127.0.0.1", 0)) as mute:
            for port in free_port(), mute.getsockname()[1]:
                with self.assertRaisesRegex(jostle.Unreachable, f"no daemon .* 127.0.0.1:{port}"):
                    jostle.Client(f"127.0.0.1:{port}")

    def test_closing_leaves_the_seat_and_no_thread(self):
        daemon = self.serve()
        before = set(threading.enumerate())
        with self.assertRaises(ZeroDivisionError), jostle.Client(daemon.address) as client:
            self.assertRaisesRegex(jostle.Error, "before a join", client.snapshots)
            client.join("ada")
            self.assertRefused("bad_request", client.join)
            self.assertEqual(daemon.players()[0]["name"], "ada")
            raise ZeroDivisionError
        self.assertEqual(daemon.players(), [])
        self.assertLessEqual(set(threading.enumerate()), before)
        self.assertLessEqual(len(list(client.snapshots())), 1)
        self.assertRaisesRegex(jostle.Error, "closed", client.get)


class Commands(ClientCase):
    def test_every_op_has_a_method(self):
        client = self.client(self.serve())
        names = {"open": "open_room", "close": "close_room", "ack": "snapshots"}
        for op in client.hello()["ops"]:
            self.assertTrue(callable(getattr(client, names.get(op, op))))

    def test_refusals(self):
        client = self.client(self.serve())
        self.assertIn("rok", self.assertRefused("not_found", client.remove, "rok").message)
        self.assertRefused("too_large", client.tell, "x" * 2_000_000)
        self.assertRaises(ValueError, client.push, (float("nan"), 0), mover="rock")
        self.assertRaises(TypeError, client.tell, object())
        self.assertRaises(ValueError, client.call, "join")
        self.assertEqual(client.get()["count"], 1)

    def test_forces(self):
        client = self.client(self.serve("--paused"))
        client.push(array.array("d", [4, 0]), mover="rock", seconds=0.5)
        client.blow("2@90", seconds=1)
        self.assertEqual(len(client.pushes()["pushes"]), 2)
        self.assertEqual(client.step(120)["tick"], 120)
        client.impulse((2, 0), mover="rock")
        for got, wanted in zip(client.mover("rock")["velocity"], (2, 1)):
            self.assertAlmostEqual(got, wanted)
        client.pull((20, 20), mover="rock")
        client.step(180)
        self.assertAlmostEqual(client.mover("rock")["at"][0], 20, 2)
        client.pull(None, mover="rock")
        self.assertEqual(client.pushes()["pushes"], [])
        client.push((1, 0), mover="rock")
        client.release("rock")
        self.assertEqual(client.pushes()["pushes"], [])

    def test_editing_the_world(self):
        client = self.client(self.serve("--paused"))
        ball = client.spawn(at=(30, 10), max_speed=3)["id"]
        client.set(ball, mass=7, max_speed=None)
        self.assertEqual((client.mover(ball)["mass"], client.mover(ball).get("max_speed")),
                         (7, None))
        client.spawn(wall={"name": "door", "points": [(5, 0), (5, 20)]})
        self.assertEqual(client.query(ray=[(0, 10), (50, 10)])["hit"]["wall"], "door")
        self.assertEqual(client.query(circle=(30, 10, 1))["movers"], [ball])
        client.remove(wall="door")
        client.set(drag=2)
        self.assertEqual((client.geometry()["walls"], client.geometry()["drag"]), ([], 2))
        client.state("score", [1, 0])
        client.reset()
        self.assertEqual((client.get()["count"], client.get()["state"]), (1, {"score": [1, 0]}))
        client.resume()
        self.assertFalse(client.get()["paused"])
        self.assertIn("tick", client.stats())

    def test_rooms(self):
        client = self.client(self.serve(), room="second")
        self.assertRefused("not_found", client.get)
        client.open_room("second", scene="cradle")
        self.assertEqual([room["name"] for room in client.rooms()["rooms"]], ["lab", "second"])
        self.assertEqual(client.join()["room"], "second")
        client.close_room("second")
        with self.assertRaises(jostle.SeatLost) as caught:
            until(client, lambda snapshot: False)
        self.assertEqual(caught.exception.reason, "closed")

    def test_timers_and_replay_controls_are_sent_as_documented(self):
        relay = self.relay(self.serve())
        client = self.client(relay)
        for send, wanted in [
                (lambda: client.timer("bell", delay=0, every=2, data=[1]),
                 {"op": "timer", "name": "bell", "delay": 0, "every": 2, "data": [1]}),
                (lambda: client.seek(0), {"op": "seek", "tick": 0}),
                (lambda: client.speed(2), {"op": "speed", "speed": 2})]:
            with contextlib.suppress(jostle.Refused):
                send()
            command, = relay.sent(wanted["op"])
            self.assertEqual({key: command[key] for key in command.keys() - {"ref", "as"}}, wanted)

    def test_pages_are_joined(self):
        walls = [{"points": [[i / 100, 0], [i / 100, 1]]} for i in range(1, 9001)]
        relay = self.relay(self.serve("--paused", walls=walls, movers=[
            {"count": 4000, "radius": 0.1, "area": [1, 5, 99, 59]}]))
        client = self.client(relay)
        world = client.get()
        self.assertEqual([mover["id"] for mover in world["movers"]], list(range(1, 4001)))
        self.assertNotIn("next", world)
        self.assertEqual(len({wall["id"] for wall in client.geometry()["walls"]}), 9000)
        self.assertEqual(len(client.query(box=(0, 0, 100, 60))["movers"]), 4000)
        self.assertGreater(min(len(relay.sent("get")), len(relay.sent("geometry"))), 1)

    def test_heartbeats_hold_a_force_and_closing_ends_it(self):
        daemon = self.serve()
        visitor, player = self.client(daemon), self.client(daemon)
        player.join()
        visitor.push((0.1, 0), mover="rock")
        tick = player.push((0, 1))["tick"]
        wait_for(lambda: daemon.call("get")["tick"] > tick + 120)
        daemon.call("pause")
        self.assertEqual(len(daemon.call("pushes")["pushes"]), 2)
        visitor.close()
        player.close()
        self.assertEqual(daemon.call("pushes")["pushes"], [])

    def test_threads_share_a_client(self):
        client = self.client(self.serve())
        names = {}

        def spawn(name):
            names[name] = client.mover(client.spawn(name=name)["id"])["name"]
        threads = [threading.Thread(target=spawn, args=[f"m{i}"]) for i in range(16)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        self.assertEqual(names, {f"m{i}": f"m{i}" for i in range(16)})


class Snapshots(ClientCase):
    def test_a_player_sees_the_room(self):
        client = self.client(self.serve("--paused"))
        seat = client.join("ada")
        client.state("phase", "play")
        client.step(30)
        snapshot = until(client, lambda snapshot: snapshot.tick == 30)
        self.assertEqual((snapshot.time, snapshot.paused, snapshot.seat, snapshot.state),
                         (0.5, True, 0, {"phase": "play"}))
        me = snapshot.me
        self.assertEqual((me.id, me.owner, me.at, me.label),
                         (seat["mover"], seat["player"], (50, 30), "Zoë"))
        self.assertEqual(snapshot.find("rock").at, (10, 10))
        self.assertEqual(client.players()["players"][0]["name"], "ada")
        client.view(follow="me", radius=2)
        until(client, lambda snapshot: snapshot.me and not snapshot.find("rock"))
        client.view()
        until(client, lambda snapshot: snapshot.find("rock"))
        client.tell("psst", player=seat["player"])
        self.assertEqual(messages(events_until(client, "psst")), ["psst"])
        client.leave()
        client.join(role="spectator")
        snapshot = next(client.snapshots())
        self.assertEqual((snapshot.seat, snapshot.me), (None, None))

    def test_a_world_too_large_for_json_comes_whole(self):
        daemon = self.serve("--paused", size=[400, 400], player={},
                            movers=[{"count": 20000, "radius": 0.2, "speed": 5}])
        client = self.client(daemon)
        client.join()
        for tick in 5, 10, 15:
            client.step(5)
            snapshot = until(client, lambda snapshot: snapshot.tick == tick)
        self.assertEqual(len(snapshot.movers), 20001)
        self.assertMatches(snapshot, daemon)

    def test_unread_events_give_way_to_a_gap(self):
        daemon = self.serve()
        client = self.client(daemon)
        client.join(events=["message"])
        inbox = client._session._seat.inbox
        for number in range(2500):
            daemon.call("tell", data=[number, "x" * 4000])
            if number % 500 == 499:  # so that the gap is the client's, not the daemon's
                wait_for(lambda: inbox._events and f"[{number}," in inbox._events[-1])
        gap, *kept = next(client.snapshots()).events
        self.assertEqual(gap["event"], "gap")
        self.assertEqual([data[0] for data in messages(kept)], list(range(gap["missed"], 2500)))
        self.assertLess(len(json.dumps(kept)), 8.1 * 2**20)

    def test_a_seat_can_be_taken_away(self):
        daemon = self.serve()
        first, second = self.client(daemon), self.client(daemon)
        seat = first.join("ada")
        self.assertEqual(second.join(resume=seat["resume"])["player"], seat["player"])
        first.evict("ada")
        for client, reason in (first, "replaced"), (second, "evicted"):
            with self.assertRaises(jostle.SeatLost) as caught:
                until(client, lambda snapshot: False)
            self.assertEqual(caught.exception.reason, reason)
        self.assertRefused("not_found", first.join, resume=seat["resume"])
        self.assertEqual(second.join()["player"], next(second.snapshots()).player)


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
        seat = client.join("ada")
        relay.open = False
        relay.cut()
        wait_for(lambda: not daemon.players())
        relay.open = True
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
