"""The real daemon with its rooms on threads. The threads preset runs this under ThreadSanitizer."""
import fcntl
import json
import resource
import socket
import subprocess
import urllib.request

from harness import BIN, ROOT, Case, Wire, free_port, run, wait_for

BUSY = "{size: [200, 200], player: {}, movers: [{name: m, at: [3, 3]}, {count: 3000, speed: 9}]}"


class ThreadsTest(Case):
    def test_games_with_bots_are_stored_recorded_and_reloaded_as_rooms_come_and_go(self):
        scene = self.file("busy.yaml", BUSY)
        arguments = ["tanks", "football", scene, "--threads", 3, "--data", self.folder / "data"]
        daemon = self.daemon(*arguments, "--watch", "--record", self.folder / "match")
        loads = [
            self.start_jostle(daemon, "load", "--room", room, "--clients", 4, "--duration", "4s",
                              "--quiet", "--bot", ROOT / f"client/load/bots/{room}.lua")
            for room in ("tanks", "football")]
        rounds = 0
        while any(load.poll() is None for load in loads) or daemon.call("stats")["checkpoints"] < 2:
            rounds += 1
            for scene_name in ("tanks", "busy"):
                daemon.call("open", room=f"{scene_name} {rounds}", scene=scene_name)
                visitor = Wire(daemon.port)
                visitor.call("join", room=f"{scene_name} {rounds}")
                visitor.close()
                if rounds > 1:
                    daemon.call("close", room=f"{scene_name} {rounds - 1}")
            scene.write_text(BUSY.replace("speed: 9", f"speed: {rounds % 7}"))
            daemon.call("state", room="football", key="rounds", value=rounds)
            urllib.request.urlopen(f"http://127.0.0.1:{daemon.port + 1}/metrics").close()
        self.assertNotIn("Sanitizer", daemon.log())
        daemon.kill()
        daemon = self.daemon(*arguments)
        self.assertEqual(daemon.call("get", room="football")["state"]["rounds"], rounds)
        self.assertEqual(len(daemon.call("rooms")["rooms"]), 5)
        self.assertIn("ok", run("jostled", "--verify", self.folder / "match").stdout)

    def test_the_hashes_do_not_depend_on_the_threads(self):
        hashes = set()
        for threads in (1, 2, 4):
            daemon = self.daemon("yard", "--paused", "--threads", threads)
            wires = [self.wire(daemon) for _ in range(3)]
            for number, wire in enumerate(wires):
                wire.call("open", room=f"r{number}", scene="yard")
                wire.send(json.dumps({"op": "step", "room": f"r{number}", "ticks": 60}).encode())
            for number, wire in enumerate(wires):
                wire.receive()
                hashes.add(wire.call("get", room=f"r{number}")["hash"])
            self.assertEqual(daemon.call("stats")["threads"], threads)
        self.assertEqual(len(hashes), 1)

    def test_a_bad_count_of_threads_or_megabytes_is_explained(self):
        for words in ("--threads 0", "--threads 257", "--threads -1", "--memory 1G"):
            option, value = words.split()
            self.assertFails(run("jostled", option, value), 2, f"{option} must be a whole number")


class OperatorTest(Case):
    def test_top_and_the_metrics_name_the_largest_rooms_as_text(self):
        daemon = self.daemon("hockey", "--memory", 40)
        for number in range(25):
            daemon.call("open", room=f"r{number}", scene="boulder")
        name = 'a"\\\n\x1b[2J'
        daemon.call("open", room=name, scene="gas")
        self.assertEqual(daemon.wire.ask("spawn", room=name, count=100000)["error"], "full")
        wait_for(lambda: daemon.call("stats")["top"][0]["name"] == name)
        shown = daemon.jostle("top", "--count", 2, "--every", "10ms").stdout
        self.assertNotIn("\x1b", shown)
        self.assertRegex(shown, r' 1000 +0  a"\\.*2J +memory 1\n')
        self.assertEqual(shown.count("and 7 more"), 2)
        listed = json.loads(daemon.jostle("top", "--count", 1, "--json").stdout)
        self.assertEqual(len(listed["rooms"]), 27)
        with urllib.request.urlopen(f"http://127.0.0.1:{daemon.port + 1}/metrics") as reply:
            metrics = reply.read().decode()
        self.assertEqual(metrics.count("jostle_room_cpu_ratio{"), 20)
        self.assertIn('jostle_bounds_hit_total{bound="memory"} 1\n', metrics)
        subprocess.run(["promtool", "check", "metrics"], input=metrics, text=True, check=True)


class ResourcesTest(Case):
    def test_a_log_that_nobody_reads_stops_nothing_and_loses_no_order(self):
        port = free_port()
        daemon = self.start([BIN / "jostled", "boulder", "--listen", f"127.0.0.1:{port}"])
        fcntl.fcntl(daemon.stderr, fcntl.F_SETPIPE_SZ, 4096)
        wait_for(lambda: "join with" in daemon.stderr.readline())
        wire = Wire(port)
        self.addCleanup(wire.close)
        for number in range(100):
            wire.call("open", room=f"{number:060}", scene="boulder")
        for number in range(100):
            self.assertIn(f"{number:060}: opened", daemon.stderr.readline())
        for number in range(100):
            wire.call("close", room=f"{number:060}")
        daemon.terminate()
        self.assertEqual(daemon.wait(60), 0)

    def test_idle_connections_stop_neither_the_saving_nor_a_newcomer(self):
        def open_socket(daemon):
            return socket.create_connection(("127.0.0.1", daemon.port))

        def open_web_socket(daemon):
            peer = socket.create_connection(("127.0.0.1", daemon.port + 1))
            peer.sendall(f"GET /ws HTTP/1.1\r\nHost: 127.0.0.1:{daemon.port + 1}\r\n"
                         "Upgrade: websocket\r\nConnection: Upgrade\r\n"
                         "Sec-WebSocket-Version: 13\r\n"
                         "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n".encode())
            return peer

        def open_greeted(daemon):
            peer = open_socket(daemon)
            peer.sendall(b"\0SP\0\0\x30\0\0")
            return peer

        for connect in (open_greeted, open_web_socket):
            daemon = self.daemon(self.file("busy.yaml", BUSY), "--paused",
                                 "--data", self.folder / connect.__name__)
            daemon.call("hello")
            resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE, (128, 128))
            for _ in range(120):
                self.addCleanup(connect(daemon).close)
            checkpoints = daemon.call("stats")["checkpoints"]
            wait_for(lambda: daemon.call("step", ticks=100)
                     and daemon.call("stats")["checkpoints"] > checkpoints)
            self.assertNotIn("cannot be written", daemon.log())
            wait_for(lambda: daemon.call("stats")["bounds"]["descriptors"] > 1)
            self.wire(daemon).call("join")
