"""Real daemons on a real Redis, with each of the native clients."""
import json
import os
import random
import shutil
import signal
import sys
import threading
import time
import urllib.error
import urllib.request
from pathlib import Path

from harness import ROOT, Case, free_port, run, wait_for
from proxy import start_proxy
from redis_server import Partition, Redis
from websocket import WebSocket

sys.path.insert(0, str(ROOT / "client/python"))
import jostle  # noqa: E402

# For a longer run by hand: CHAOS_SEED=7 CHAOS_FAULTS=100
SEED = int(os.environ.get("CHAOS_SEED", 1))
FAULTS = int(os.environ.get("CHAOS_FAULTS", 5))

SCENE = "{size: [20, 20], max_players: 2, matches: {max: 200}, player: {}, rules: count.lua}"
RULES = """
function on_message(e)
  local key = '_' .. e.player
  local count = room.value(key) or {last = 0, repeats = 0, gaps = 0}
  if e.data <= count.last then count.repeats = count.repeats + 1
  else
    count.gaps = count.gaps + e.data - count.last - 1
    count.last = e.data
    room.tally{board = 'said', player = e.player, add = 1}
    room.tell{player = e.player, data = e.data}
  end
  room.state{key = key, value = count}
end
"""


def health(daemon):
    try:
        return urllib.request.urlopen(f"http://127.0.0.1:{daemon.port + 1}/healthz").read().decode()
    except urllib.error.HTTPError as error:
        with error:
            return f"{error.code} {error.read().decode()}"


class Counter:
    """A player who says 1, 2, 3, and goes on to the next only when one has been answered."""

    def __init__(self, case, daemon):
        self.client = jostle.Client(daemon.address, timeout=60)
        self.seat = self.client.join(scene="count")
        self.answered, self.heard, self.doubts, self.goes_on = 0, [], 0, True
        self.threads = [threading.Thread(target=each) for each in (self.count, self.listen)]
        for thread in self.threads:
            thread.start()
        case.addCleanup(self.close)

    def count(self):
        is_in_doubt = False
        while self.goes_on or is_in_doubt:
            try:
                self.client.say(self.answered + 1)
                self.answered, is_in_doubt = self.answered + 1, False
            except jostle.Unreachable:
                self.doubts, is_in_doubt = self.doubts + 1, True
            time.sleep(0.02)

    def listen(self):
        for snapshot in self.client.snapshots():
            self.heard += [event["data"] for event in snapshot.events if "data" in event]

    def finish(self):
        before = self.answered
        wait_for(lambda: self.answered > before + 1, "play to go on")
        self.goes_on = False
        self.threads[0].join()
        return self.client.get()["state"][f"_{self.seat['player']}"]

    def close(self):
        self.goes_on = False
        self.client.close()
        for thread in self.threads:
            thread.join()


class ClusterCase(Case):
    def setUp(self):
        super().setUp()
        self.file("count.lua", RULES)
        self.scene = self.file("count.yaml", SCENE)

    def node(self, redis, *flags, **options):
        return self.daemon(self.scene, "--cluster", redis.url, "--threads", 1, *flags, **options)

    def nodes(self, links):
        nodes = [self.node(link) for link in links]
        for node in nodes:
            node.call("nodes")
        return nodes

    def check(self, counter):
        kept = counter.finish()
        self.assertEqual((kept["last"], kept["gaps"]), (counter.answered, 0))
        self.assertEqual(counter.client.board("said")["you"]["score"], counter.answered)
        seats = [(each["user"], each["player"]) for each in counter.client.players()["players"]]
        self.assertIn((counter.seat["user"], counter.seat["player"]), seats)
        self.assertEqual(len(seats), len(dict(seats)))
        return kept


class StartTest(ClusterCase):
    def fails(self, *flags, **options):
        return run("jostled", "--listen", f"127.0.0.1:{free_port()}", *flags, **options)

    def test_a_wrong_address_or_password_ends_the_start_and_is_not_shown(self):
        redis = Redis(self, ["--requirepass", "hunter@2"])
        place = f"127.0.0.1:{redis.port}"
        for url, status, words in [
                (f"redis://:hunter3@{place}", 1, "does not accept the password"),
                (f"redis://{place}", 1, "NOAUTH"),
                (f"redis://:hunter%402@{place}/99", 1, "out of range"),
                (f"redis://:hunter2@127.0.0.1:{free_port()}", 1, "Connection refused"),
                (f"redis://:hunter%2@{place}", 2, "expected redis://HOST:PORT"),
                (f"http://:hunter2@{place}", 2, "expected redis://HOST:PORT"),
                (f"rediss://:hunter2@{place}", 2, "TLS")]:
            result = self.fails("--cluster", url)
            self.assertFails(result, status, words)
            self.assertNotIn("hunter", result.stderr + result.stdout)
        url = f"redis://default:hunter%402@{place}/3"
        given = self.daemon("--cluster", url)
        self.daemon(env={**os.environ, "JOSTLE_CLUSTER": url})
        self.assertEqual(len(given.call("nodes")["nodes"]), 2)
        self.assertNotIn("hunter", given.log())
        self.assertNotIn("hunter", Path(f"/proc/{given.process.pid}/cmdline").read_text())
        self.assertIn("appendonly is not yes", given.log())

    def test_flags_that_cannot_go_together_are_refused(self):
        url = "redis://127.0.0.1:1"
        self.assertFails(self.fails("--cluster", url, "--data", self.folder), 2, "--data cannot")
        self.assertFails(self.fails("--advertise", "a:1"), 2, "needs --cluster")
        self.assertFails(self.fails("--cluster", url, "--cluster-prefix", "a b"), 2, "letters")
        self.assertFails(self.fails("--cluster", url, "--advertise", "0.0.0.0:1"), 2, "--advertise")

    def test_the_addresses_that_it_gives_are_the_public_ones(self):
        redis = Redis(self)
        node = self.node(redis, "--advertise", "localhost:9", "--public-url", "https://a.test/one/")
        self.assertEqual([(each["server"], each["url"]) for each in node.call("nodes")["nodes"]],
                         [("tcp://127.0.0.1:9", "wss://a.test/one/ws")])
        self.assertNotIn("Redis's", node.log())
        other = self.node(redis, "--cluster-prefix", "other")
        self.assertEqual(len(other.call("nodes")["nodes"]), 1)

    def test_without_redis_it_says_so_and_comes_back_by_itself(self):
        redis = Redis(self)
        node = self.node(redis)
        node.call("state", key="k", value=1)
        redis.kill()
        wait_for(lambda: "503 Redis" in health(node), "the outage to show")
        self.assertEqual(node.wire.ask("state", key="k", value=2)["error"], "busy")
        tick = node.call("get")["tick"]
        wait_for(lambda: node.call("get")["tick"] > tick)
        redis.start()
        wait_for(lambda: health(node) == "ok\n", "it to recover")
        self.assertEqual(node.call("get")["state"], {"k": 1})


class FixtureTest(ClusterCase):
    def test_what_each_layout_stored_opens_whole(self):
        fixtures = sorted(ROOT.glob("tests/fixtures/redis-*"))
        self.assertTrue(fixtures)
        for fixture in fixtures:
            shutil.copy(fixture / "dump.rdb", self.folder)
            daemon = self.daemon("hockey", "sofa", "--cluster", Redis(self, []).url)
            for room, stored in json.loads((fixture / "expected.json").read_text()).items():
                wait_for(lambda: daemon.wire.ask("get", room=room)["ok"], daemon.log)
                world, seat = daemon.call("get", room=room), stored["seat"]
                for key in ("tick", "paused", "count"):
                    self.assertEqual(world[key], stored["world"][key])
                self.assertEqual(world["state"]["kept"], [1, "two"])
                resumed = self.wire(daemon).call("join", resume=seat["resume"])
                self.assertEqual((resumed["room"], resumed["player"]), (room, seat["player"]))
                board = daemon.call("board", board="wins", identity=seat["identity"])
                self.assertEqual(board["you"]["score"], 2.5)
                self.assertEqual(daemon.call("profile", user=seat["user"])["profile"],
                                 {"rank": {"of": room}})
            self.assertIn("sofa: moved here", daemon.log())
            self.assertIn("hockey: taken over", daemon.log())


class FollowingTest(ClusterCase):
    def test_the_command_line_follows_a_room(self):
        first, second = self.nodes([Redis(self)] * 2)
        self.assertEqual(second.jostle("state", "k", "7").returncode, 0)
        self.assertIn(f"tcp://{second.address}", first.jostle("nodes").stdout)
        self.assertEqual(first.jostle("drain").returncode, 0)
        self.assertEqual(second.call("get")["state"], {"k": 7})
        self.assertEqual(json.loads(first.jostle("get", "--json").stdout)["state"], {"k": 7})

    def test_a_script_without_a_seat_outlasts_its_daemon(self):
        first, second = self.nodes([Redis(self)] * 2)
        with jostle.Client(second.address) as client:
            second.process.terminate()
            tallies = 0
            while second.process.poll() is None or tallies < 3:
                tallies += 1
                self.assertEqual(client.tally("wins", user="a")["score"], tallies)
        second.kill()
        self.assertIn("has left the cluster", second.log())
        self.assertNotIn("warn", second.log())

    def test_a_script_without_a_seat_learns_of_a_later_daemon(self):
        redis = Redis(self)
        first, = self.nodes([redis])
        with jostle.Client(first.address) as client:
            self.nodes([redis])
            wait_for(lambda: len(client._session._itinerary._fallbacks) == 2)
            first.process.terminate()
            wait_for(lambda: first.process.poll() is not None)
            self.assertEqual(client.tally("wins", user="a")["score"], 1)

    def test_bots_leave_a_daemon_that_has_stalled(self):
        first, second = self.nodes([Redis(self)] * 2)
        load = self.start_jostle(first, "load", "--clients", 2, "--json", "--quiet", "--duration",
                                 "1h")
        wait_for(lambda: len(first.players()) == 3, "the bots and the monitor")
        first.call("resume")  # it is answered once it is stored, and so after their joins
        first.process.send_signal(signal.SIGSTOP)
        self.addCleanup(first.process.send_signal, signal.SIGCONT)
        wait_for(lambda: second.log().count("is back as") >= 2 and second.call("stats")["inputs"],
                 second.log)
        load.send_signal(signal.SIGINT)
        self.assertEqual(json.loads(load.communicate()[0])["errors"], 0)

    def test_a_room_is_followed_through_the_documented_proxy(self):
        redis, port = Redis(self), free_port()
        public = f"game.example.com:{port}"
        nodes = [self.node(redis, "--public-url", f"https://{public}/{path}") for path in "ab"]
        wrap = start_proxy(self, "docs/cluster.md", port,
                           {f"10.0.0.{index + 1}:7701": f"127.0.0.1:{node.port + 1}"
                            for index, node in enumerate(nodes)})

        def ask(path, **fields):
            page = WebSocket(self, port, path, wrap, Host=public, Origin=f"https://{public}")
            return page.ask("join", **fields)

        self.assertEqual(ask("/b/ws")["url"], f"wss://{public}/a/ws")
        seat = ask("/a/ws")
        nodes[0].stop()
        for _ in range(2):
            self.assertEqual(ask("/ws", resume=seat["resume"])["player"], seat["player"])

    def test_a_rolling_restart_under_load_loses_nothing(self):
        redis = Redis(self)
        nodes = self.nodes([redis] * 3)
        counters = [Counter(self, node) for node in nodes]
        loads = [self.start_jostle(nodes[1], "load", "--scene", "count", "--clients", 20, "--json",
                                   "--quiet", "--duration", "1h", *flags)
                 for flags in ([], ["--server", f"ws://127.0.0.1:{nodes[2].port + 1}"])]
        admin = jostle.Client(nodes[0].address)
        self.addCleanup(admin.close)

        def seated():
            return {room["name"]: room["players"] for room in admin.rooms()["rooms"]}

        wait_for(lambda: sum(seated().values()) == 43, "everyone to sit down")
        before = seated()
        for index, node in enumerate(nodes):
            node.stop()
            nodes[index] = self.node(redis, port=node.port)
            count = counters[0].answered
            wait_for(lambda: counters[0].answered > count + 20, "play to go on")
        for counter in counters:
            self.assertEqual((self.check(counter)["repeats"], counter.doubts), (0, 0))
            wait_for(lambda: len(counter.heard) >= counter.answered, "the last event")
            self.assertEqual(counter.heard, list(range(1, counter.answered + 1)))
        self.assertEqual(seated(), before)
        for load in loads:
            load.send_signal(signal.SIGINT)
            summary = json.loads(load.communicate()[0])
            self.assertEqual((summary["joined"], summary["errors"]), (20, 0), summary)


class ChaosTest(ClusterCase):
    def cause(self, fault, index, seconds):
        node, link = self.machines[index], self.links[index]
        if fault in ("kill", "drain"):
            node.kill() if fault == "kill" else node.stop()
            time.sleep(seconds if fault == "kill" else 0)
            self.machines[index] = self.node(link, port=node.port)
        elif fault == "stall":
            node.process.send_signal(signal.SIGSTOP)
            time.sleep(seconds)
            node.process.send_signal(signal.SIGCONT)
        elif fault == "partition":
            link.is_cut = True
            time.sleep(seconds)
            link.is_cut = False
        else:
            self.redis.kill()
            time.sleep(seconds / 2)
            self.redis.start()

    def test_no_fault_loses_a_seat_or_an_answered_change(self):
        self.redis = Redis(self)
        self.links = [Partition(self, self.redis) for _ in range(3)]
        self.machines = self.nodes(self.links)
        counters = [Counter(self, self.machines[index % 3]) for index in range(6)]
        dice = random.Random(SEED)
        kinds = ["kill", "drain", "stall", "partition", "redis"]
        faults = [fault for _ in range(0, FAULTS, 5) for fault in dice.sample(kinds, 5)]
        for fault in faults[:FAULTS]:
            self.cause(fault, dice.randrange(3), dice.uniform(2.5, 5))
            time.sleep(dice.uniform(0, 1))
        for counter in counters:
            self.check(counter)
