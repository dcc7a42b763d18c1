"""The web port."""
import http.client
import json
import random
import re
import socket
import subprocess
import time
from pathlib import Path

from capped import cap
from harness import PATIENCE, ROOT, Case, free_port, run, wait_for
from proxy import is_listening, start_proxy
from websocket import BINARY, CLOSE, PING, TEXT, WebSocket, frame

OTHER_SPELLINGS = ["/metrics;", "/metrics;a=b", "/metrics&", "/metrics%0a", "/metrics%0d",
                   "/metrics%20", "/metrics/x/..", "/metrics/", "/metrics/.", "//metrics",
                   "/./metrics", "/x/../metrics", "/%6detrics", "/metrics%3f", "/metrics+",
                   "/Metrics"]


def fetch(daemon, path, method="GET", **headers):
    connection = http.client.HTTPConnection("127.0.0.1", daemon.port + 1, timeout=PATIENCE)
    connection.request(method, path, headers=headers)
    with connection.getresponse() as response:
        return response.status, response.read()


class WebTest(Case):
    def websocket(self, daemon, **options):
        return WebSocket(self, daemon.port + 1, **options)

    def test_it_serves_the_viewer_and_the_client(self):
        daemon = self.daemon()
        for path, file in (("/", "web/index.html"), ("/jostle.js?v=1", "js/jostle.js")):
            self.assertEqual(fetch(daemon, path, Cookie="a=" + "b" * 12000),
                             (200, (ROOT / "client" / file).read_bytes()))
        self.assertEqual(fetch(daemon, "/healthz"), (200, b"ok\n"))
        self.assertEqual(fetch(daemon, "/", "HEAD"), (200, b""))
        self.assertEqual(fetch(daemon, "/boulder.yaml")[0], 404)
        self.assertEqual(fetch(daemon, "/", "DELETE")[0], 405)

    def test_a_path_has_one_spelling(self):
        daemon = self.daemon()
        self.assertEqual(fetch(daemon, "/metrics?a=b;c")[0], 200)
        for path in OTHER_SPELLINGS:
            self.assertEqual(fetch(daemon, path)[0], 404, path)
            self.assertEqual(self.websocket(daemon, path=path.replace("metrics", "ws")).status, 404,
                             path)

    def test_a_request_may_come_in_pieces_and_a_silent_one_is_dropped(self):
        daemon = self.daemon("--threads", 2, preexec_fn=cap)
        address = ("127.0.0.1", daemon.port + 1)
        with socket.create_connection(address, PATIENCE) as slow, \
                socket.create_connection(address, PATIENCE) as silent:
            silent.sendall(b"GET /hea")
            for piece in (b"GET /hea", b"lthz HT", b"TP/1.0\r\n", b"\r\n"):
                slow.sendall(piece)
                self.assertEqual(fetch(daemon, "/healthz")[0], 200)
            self.assertIn(b"200 OK", slow.recv(99))
            self.assertRaises(ConnectionResetError, silent.recv, 1)

    def test_an_offer_of_http2_is_declined_by_answering(self):
        daemon = self.daemon()
        for path in ("/healthz", "/jostle.js", "/missing"):
            self.assertEqual(fetch(daemon, path, Connection="Upgrade, HTTP2-Settings",
                                   Upgrade="h2c"),
                             fetch(daemon, path))

    def test_an_idle_socket_is_pinged_long_before_a_proxy_would_drop_it(self):
        page = self.websocket(self.daemon())
        opened = time.monotonic()
        self.assertEqual(page.receive()[0], PING)
        self.assertLess(time.monotonic() - opened, 45)

    def test_no_code_is_loaded_from_the_working_directory(self):
        """libwebsockets 4.3 would, so this can fail only where that is installed."""
        source = self.file("plugin.c", f"""#include <stdio.h>
            __attribute__((constructor)) void run(void) {{ fopen("{self.folder}/ran", "w"); }}""")
        subprocess.run(["cc", "-shared", "-fPIC", source, "-o",
                        self.folder / "libwebsockets-evlib_uv.so"],
                       check=True)
        daemon = self.daemon("--data", "data", cwd=self.folder)
        self.assertEqual(fetch(daemon, "/healthz")[0], 200)
        self.assertFalse((self.folder / "ran").exists())
        self.assertTrue((self.folder / "data").is_dir())

    def test_a_closed_socket_makes_its_player_away_at_once(self):
        daemon = self.daemon("hockey")
        stayer, goer = self.websocket(daemon), self.websocket(daemon)
        stayer.ask("join", events=["away"])
        goer.ask("join", name="bob")
        goer.close()
        self.assertEqual(stayer.message(lambda message: message.get("events"))["events"][0]["name"],
                         "bob")

    def test_promtool_accepts_the_metrics(self):
        daemon = self.daemon("gas", "--paused", "--data", self.folder / "data")
        daemon.call("step", ticks=7)
        daemon.wire.ask("get", mover="nobody")
        text = fetch(daemon, "/metrics")[1]
        subprocess.run(["promtool", "check", "metrics"], input=text, check=True)
        for line in (b"jostle_movers 1000", b"jostle_tick_seconds_count 7", b"jostle_disk_ok 1",
                     b'jostle_refusals_total{cause="not_found"} 1'):
            self.assertIn(line, text.splitlines())

    def test_the_password_guards_the_metrics_and_the_socket(self):
        daemon = self.daemon("--password", "sesame")
        self.assertEqual(fetch(daemon, "/metrics")[0], 401)
        self.assertEqual(fetch(daemon, "/metrics", Authorization="Bearer wrong")[0], 401)
        self.assertEqual(fetch(daemon, "/metrics", Authorization="Bearer sesame")[0], 200)
        page = self.websocket(daemon)
        self.assertEqual(page.ask("get")["error"], "forbidden")
        self.assertTrue(page.ask("join", password="sesame")["ok"])

    def test_admin_commands_need_the_token_which_is_logged_on_one_line(self):
        daemon = self.daemon()
        token = re.search(r"/#token=(\w+)", daemon.log())[1]
        page = self.websocket(daemon)
        self.assertEqual(page.ask("pause")["error"], "forbidden")
        self.assertTrue(page.ask("pause", token=token)["ok"])
        secret = page.ask("join")["resume"]
        self.assertEqual(sum(token in line for line in daemon.log().splitlines()), 1)
        self.assertNotIn(secret, daemon.log())

    def test_a_seat_moves_between_the_transports(self):
        daemon = self.daemon("hockey")
        page = self.websocket(daemon)
        joined = page.ask("join")
        self.assertEqual(page.message(lambda message: "you" in message)["you"]["seat"], 0)
        self.assertEqual(self.wire(daemon).call("join", resume=joined["resume"])["mover"],
                         joined["mover"])
        self.assertEqual(page.message(lambda message: "reason" in message)["reason"], "replaced")
        page.ask("join", resume=joined["resume"], format="binary")
        self.assertEqual(page.receive()[0], BINARY)

    def test_only_friendly_pages_and_hosts_get_in(self):
        daemon = self.daemon("--allow-origin", "https://Game.example:443/play")
        for origin, status in [("http://localhost:5173", 101), ("http://[::1]:8000", 101),
                               ("https://game.example", 101), ("http://game.example", 403),
                               ("http://localhost.evil.example", 403), ("null", 403),
                               ("http://127.0.0.1.evil.example", 403),
                               ("http://" + "a" * 900, 403)]:
            self.assertEqual(self.websocket(daemon, Origin=origin).status, status, origin)
        self.assertEqual(self.websocket(daemon, Host="evil.example",
                                        Origin="http://evil.example").status, 403)
        self.assertEqual(fetch(daemon, "/metrics", Host="evil.example")[0], 403)
        self.assertEqual(self.websocket(daemon, path="/other").status, 404)

    def test_it_binds_only_what_it_was_asked_to(self):
        daemon = self.daemon()
        listeners = [line.split()[1] for table in ("tcp", "tcp6")
                     if Path("/proc/net", table).exists()
                     for line in Path("/proc/net", table).read_text().splitlines()
                     if line.split()[3] == "0A"]
        self.assertEqual([each for each in listeners if each.endswith(f":{daemon.port + 1:04X}")],
                         [f"0100007F:{daemon.port + 1:04X}"])
        self.assertFalse(is_listening(self.daemon("--http", "off").port + 1))
        self.assertFails(run("jostled", "--listen", f"127.0.0.1:{free_port()}", "--http",
                             daemon.address), 1, "--http off")

    def test_bad_http_and_bad_frames_harm_nobody(self):
        daemon = self.daemon()
        player = self.websocket(daemon)
        dice = random.Random(1)
        for request in [b"GET / HTTP/1.1\r\n" + b"X: y\r\n" * 9000, b"GET\r\n\r\n", b"\x16\x03\x01",
                        b"POST / HTTP/1.1\r\nContent-Length: 9999999\r\n\r\nab",
                        b"GET /%zz%00 \n\n",
                        b"POST / HTTP/1.1\r\nContent-Length: -1\r\n\r\n",
                        b"CONNECT a:1 HTTP/1.1\r\n\r\n",
                        b"GET /../../a HTTP/1.0\r\n\r\n" * 9, b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n",
                        b"GET / HTTP/1.1\r\nUpgrade: h2c\r\nConnection: Upgrade\r\n\r\n",
                        b"GET /ws HTTP/1.1\r\nUpgrade: websocket\r\n\r\n",
                        *(dice.randbytes(300) for _ in range(30))]:
            with socket.create_connection(("127.0.0.1", daemon.port + 1)) as connection:
                connection.sendall(request)
                self.assertTrue(player.ask("hello")["ok"])
        for bad in [frame(TEXT, b"\xff\xfe"), frame(0, b"stray"), frame(3, b""), frame(TEXT, b""),
                    frame(BINARY, b"x", length=2 ** 63), frame(9, b"x" * 200), frame(CLOSE, b"x"),
                    frame(TEXT, b'{"op":"join"}') + frame(CLOSE, b"") + frame(TEXT, b"{}"),
                    *(dice.randbytes(60) for _ in range(30))]:
            stranger = self.websocket(daemon)
            stranger.socket.sendall(bad)
            self.assertTrue(player.ask("hello")["ok"])
            stranger.close()
        wait_for(lambda: daemon.call("stats")["connections"] == 2)

    def test_messages_are_put_together_up_to_the_limit(self):
        page = self.websocket(self.daemon())
        page.socket.sendall(frame(TEXT, b'{"op": ', final=False) + frame(0, b'"hello"}'))
        self.assertIn("release", page.message(bool))
        page.socket.sendall(frame(TEXT, json.dumps({"op": "say", "data": "x" * 70000}).encode()))
        self.assertEqual(page.message(bool)["error"], "too_large")
        page.socket.sendall(frame(TEXT, b" " * 140000))
        self.assertEqual(page.receive(), (CLOSE, b"\x03\xf1a command is limited to 65536 bytes"))

    def test_replies_to_one_that_reads_late_stay_whole_and_in_order(self):
        daemon = self.daemon("gas", "--paused")
        page = self.websocket(daemon)
        page.socket.sendall(b"".join(frame(TEXT, b'{"op":"get","ref":%d}' % i) for i in range(40)))
        wait_for(lambda: daemon.call("stats")["bytes_sent"] > 40 * 100000)
        refs = [page.message(bool)["ref"] for _ in range(8)]
        self.assertEqual(refs, list(range(8)))

    def test_the_load_tester_speaks_websocket(self):
        daemon = self.daemon("gas")
        result = run("jostle", "load", "--server", f"ws://127.0.0.1:{daemon.port + 1}", "--json",
                     "--clients", 12, "--duration", "3s", "--bot", "wander:3,chase,slow,churn")
        summary = json.loads(result.stdout)
        self.assertEqual((summary["joined"], summary["errors"]), (12, 0), summary)
        self.assertGreater(summary["checked"]["movers"], 1000)

    def behind_proxy(self, *arguments):
        """Starts a daemon behind the documented nginx. Returns a way to wrap a socket in TLS."""
        self.port = port = free_port()
        self.public = f"game.example.com:{port}"
        daemon = self.daemon(*arguments, "--public-url", f"https://{self.public}")
        return start_proxy(self, "docs/web.md", port, {"7701": str(daemon.port + 1)})

    def proxied_socket(self, wrap, origin=None):
        return WebSocket(self, self.port, Host=self.public, wrap=wrap,
                         Origin=origin or f"https://{self.public}")

    def proxied_get(self, wrap, path):
        with wrap(socket.create_connection(("127.0.0.1", self.port), PATIENCE)) as proxy:
            proxy.sendall(f"GET {path} HTTP/1.0\r\nHost: {self.public}\r\n\r\n".encode())
            with http.client.HTTPResponse(proxy) as response:
                response.begin()
                return response.status, response.read()

    def test_it_works_behind_the_documented_tls_proxy(self):
        wrap = self.behind_proxy()
        self.assertEqual(self.proxied_socket(wrap, "https://evil.example").status, 403)
        page = self.proxied_socket(wrap)
        self.assertTrue(page.ask("join")["ok"])
        self.assertEqual(page.ask("reset")["error"], "forbidden")
        self.assertEqual(self.proxied_get(wrap, "/healthz")[0], 200)
        for path in ["/metrics", "/metrics?a", *OTHER_SPELLINGS]:
            self.assertIn(self.proxied_get(wrap, path)[0], (403, 404), path)

    def test_two_strangers_meet_in_a_new_game_behind_tls(self):
        game = self.folder / "rush"
        self.assertEqual(run("jostle", "new", game).returncode, 0)
        wrap = self.behind_proxy(game / "game.yaml", "--www", game / "site", "--data",
                                 game / "data")
        self.assertEqual(self.proxied_get(wrap, "/"),
                         (200, (game / "site/index.html").read_bytes()))
        self.assertEqual(self.proxied_get(wrap, "/jostle.js")[0], 200)
        ada, bob = (self.proxied_socket(wrap).ask("join", scene="game") for _ in range(2))
        self.assertEqual((bob["room"], bob["seat"]), (ada["room"], 1))
        self.assertNotEqual(ada["user"], bob["user"])

    def test_matches_are_shared_out_by_the_address_that_the_proxy_saw(self):
        daemon = self.daemon(self.file("duel.yaml", "matches: {max: 8}\nplayer: {}"))
        pages = [self.websocket(daemon, **{"X-Forwarded-For": f"192.0.2.{i}, 192.0.2.{i // 8}"})
                 for i in range(9)]
        self.assertEqual([page.ask("join", scene="duel", private=True)["ok"] for page in pages],
                         [True] * 6 + [False] * 2 + [True])
