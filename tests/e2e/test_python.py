"""The Python client, its examples, its manual and its package."""
import array
import contextlib
import json
import math
import os
import socket
import threading
import unittest
from unittest import mock

from harness import ROOT, free_port, wait_for
from python_support import (ClientCase, assert_same_shape, events_until, jostle, messages, until)
from jostle._decoder import Decoder  # python_support has put it on the path
from jostle._snapshot import build_snapshot


class Decoding(unittest.TestCase):
    def setUp(self):
        self.vectors = json.loads((ROOT / "tests/fixtures/vectors.json").read_text())
        self.steps = self.vectors["stream"]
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

    def test_the_vectors_of_turns(self):
        decoder = Decoder()
        for step in self.vectors["turns"]:
            frame = [decoder.feed(bytes.fromhex(text)) for text in step["messages"]][-1]
            self.assertEqual(sorted([*turn[:3]] for tile in frame.turns.values() for turn in tile),
                             [row[:3] for row in step["turns"]])
            movers = build_snapshot(frame, []).movers
            for mover, angle, omega, *shape in step["turns"]:
                self.assertEqual((movers[mover].angle, movers[mover].omega),
                                 ((angle / 16384 - (angle > 8192)) * math.tau,
                                  omega / 1024 * math.tau))
                assert_same_shape(self, movers[mover].shape, shape[0] if shape else None)

    def test_damage_to_turns_is_refused_or_read_but_never_raises(self):
        keyframe = bytes.fromhex(self.vectors["turns"][0]["messages"][0])
        refused = 0
        for index in range(len(keyframe) // 3, len(keyframe)):
            for flip in 0x01, 0x20, 0xff:
                damaged = bytearray(keyframe)
                damaged[index] ^= flip
                if frame := Decoder().feed(bytes(damaged)):
                    build_snapshot(frame, [])
                else:
                    refused += 1
        self.assertGreater(refused, 100)

    def test_a_missing_or_cut_message_asks_for_a_keyframe(self):
        for damaged in [], [self.messages[1][:-1]]:
            decoder = Decoder()
            self.assertIsNotNone(decoder.feed(self.messages[0]))
            self.assertEqual(decoder.ack(), bytes([1, 0, 1, 1, 0, 0]))
            for message in damaged + self.messages[2:3]:
                self.assertIsNone(decoder.feed(message))
            self.assertEqual(decoder.ack(), bytes([1, 1, 3, 1, 0, 0]))


class Turning(ClientCase):
    def test_angles_and_shapes_are_those_of_get(self):
        daemon = self.serve("--paused", movers=[
            {"name": "ell", "at": [20, 20], "omega": -4,
             "shape": [{"box": [3, 1], "angle": 0.3}, {"capsule": [2, 0.4], "at": [1, 1]}]},
            {"count": 9, "shape": {"box": [2, 1]}, "radius": [0.5, 2], "speed": 20, "omega": 2}])
        client, plain = self.client(daemon), self.client(daemon)
        client.join()
        plain.join(role="spectator", shapes=False)
        for keys in {"omega": 9}, {"radius": 5}, {"shape": {"circle": 1}}, {"shape": None}:
            daemon.call("set", mover="ell", **keys)
            tick = client.step(20)["tick"]
            self.assertMatches(until(client, lambda snapshot: snapshot.tick == tick), daemon)
        discs = until(plain, lambda snapshot: snapshot.tick == tick).movers.values()
        self.assertEqual({(disc.angle, disc.omega, disc.shape) for disc in discs}, {(0, 0, None)})

    def test_forces_act_at_a_point(self):
        client = self.client(self.serve("--paused", movers=[
            {"name": name, "at": [20, y], "shape": {"box": [4, 1]}}
            for name, y in [("pushed", 10), ("pulled", 20), ("struck", 30)]]))
        client.push((0, 3), mover="pushed", point=(2, 0), torque=-1)
        client.pull((22, 10), mover="pulled", point=(2, 0))
        client.impulse((0, 1), mover="struck", point=(1, 0))
        client.step(1)
        self.assertAlmostEqual(client.mover("pushed")["torques"]["push"], 5, delta=0.01)
        self.assertLess(client.mover("pulled")["omega"], 0)
        struck = client.mover("struck")
        self.assertAlmostEqual(struck["omega"], 1 / struck["inertia"], delta=1e-3)

    def test_a_torque_alone_is_held_across_a_new_connection_until_it_is_ended(self):
        for is_seated in False, True:
            daemon = self.serve("--paused")
            relay = self.relay(daemon)
            client = self.client(relay)

            def torques():
                return [push.get("torque") for push in daemon.call("pushes")["pushes"]]

            def reconnect():
                relay.cut()
                client.get()

            if is_seated:
                client.join()
            client.push(mover="rock", torque=7)
            reconnect()
            self.assertEqual((torques(), len(relay.sent("push"))), ([7], 2))
            client.push(mover="rock", torque=0)
            reconnect()
            self.assertEqual((torques(), len(relay.sent("push"))), ([], 3))
            client.call("push", mover="rock", torque=-2)
            self.assertEqual(torques(), [-2])
            client.close()
            self.assertEqual(torques(), [])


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

    def test_the_web_port_given_by_mistake(self):
        with self.assertRaisesRegex(jostle.Unreachable, "if it is the web port"):
            jostle.Client(f"127.0.0.1:{self.serve().port + 1}")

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

    def test_a_value_that_the_daemon_cannot_hold_is_refused(self):
        client = self.client(self.serve())
        for value in "a\0b", 10 ** 19, {"a\0": 1}:
            self.assertRefused("bad_request", client.tell, value)
        self.assertRaises(ValueError, client.tell, "\ud800")
        for key in None, True, 0.5:
            self.assertRaises(TypeError, client.tell, [{"a": {key: 1}}])
        client.state("kept", [2 ** 63 - 1, 1e19])
        self.assertEqual(client.get()["state"], {"kept": [2 ** 63 - 1, 1e19]})
        client.reset(clear=True)
        self.assertEqual(client.get()["state"], {})

    def test_renaming_and_talking(self):
        client = self.client(self.serve())
        client.join("ada")
        client.rename("Zoë")
        client.chat("hello")
        client.tell("end")
        heard = [(it["event"], it["name"], it.get("was"), it.get("text"))
                 for it in events_until(client, "end") if it["event"] in ("rename", "chat")]
        self.assertEqual(heard, [("rename", "Zoë", "ada", None), ("chat", "Zoë", None, "hello")])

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
