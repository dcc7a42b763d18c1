"""A game's own page: --www."""
import http.client
import os
import random
import socket
import time
from contextlib import suppress
from pathlib import Path

from capped import cap, hits
from harness import PATIENCE, ROOT, Case, run, wait_for

LARGE = random.Random(1).randbytes(300_000)


class WwwTest(Case):
    def setUp(self):
        super().setUp()
        self.site = self.folder / "site"
        (self.site / "levels/.git").mkdir(parents=True)
        for name in ("index.html", "a b+é.js", "levels/index.html", "levels/.git/config", ".env",
                     "../secret.txt"):
            (self.site / name).write_text(name)
        (self.site / "large.ogg").write_bytes(LARGE)
        self.server = self.daemon("--www", self.site, "--threads", 2, preexec_fn=cap)

    def get(self, path, method="GET", **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.server.port + 1, timeout=PATIENCE)
        connection.request(method, path, headers={
            name.replace("_", "-"): value for name, value in headers.items()})
        with connection.getresponse() as response:
            self.headers = response.headers
            return response.status, response.read()

    def test_the_folder_is_at_the_root_and_the_other_routes_stay(self):
        (self.site / "healthz").write_text("mine")
        self.assertEqual(self.get("/?code=ABC"), (200, b"index.html"))
        self.assertEqual(self.get("/levels/"), (200, b"levels/index.html"))
        for folder in "levels", "viewer":
            self.assertEqual((self.get(f"/{folder}?code=A%20B")[0], self.headers["Location"]),
                             (302, f"./{folder}/?code=A%20B"))
        self.assertEqual(self.get("/a%20b+%C3%A9.js"), (200, "a b+é.js".encode()))
        self.assertEqual(self.get("/healthz"), (200, b"ok\n"))
        for path, file in (("/viewer/", "web/index.html"), ("/jostle.js", "js/jostle.js"),
                           ("/viewer/jostle.js", "js/jostle.js")):
            self.assertEqual(self.get(path), (200, (ROOT / "client" / file).read_bytes()))
        self.assertEqual(self.get("/index.html", "PUT")[0], 405)

    def test_a_file_has_the_type_of_its_name(self):
        for name, kind in {"a.mjs": "text/javascript", "a.WASM": "application/wasm",
                           "a.svg": "image/svg+xml", "a.png.bin": "application/octet-stream",
                           "html": "application/octet-stream"}.items():
            (self.site / name).touch()
            self.assertEqual(self.get("/" + name), (200, b""))
            self.assertEqual(self.headers.get_content_type(), kind)
            self.assertEqual(self.headers["X-Content-Type-Options"], "nosniff")

    def test_nothing_hidden_or_outside_is_served(self):
        (self.folder / "site2").mkdir()
        self.file("site2/near.txt", "near")
        for link, target in {"out": "../secret.txt", "up": "..", "env": ".env", "in": "index.html",
                             "near": "../site2/near.txt", "loop": "loop"}.items():
            (self.site / link).symlink_to(target)
        os.mkfifo(self.site / "pipe")
        self.assertEqual(self.get("/in"), (200, b"index.html"))
        for path in ("/.env", "/%2eenv", "/levels/.git/config", "/levels%2f.git/config", "/out",
                     "/../secret.txt", "/%2e%2e/secret.txt", "/levels/../../secret.txt", "/env",
                     "/up/secret.txt", "/near", "/loop", "/pipe",
                     "/index.html/", "//" + str(self.folder / "secret.txt"), "/" + "a" * 900):
            self.assertIn(self.get(path)[0], (400, 403, 404), path)
        self.assertRaises(ConnectionError, self.get, "/index.html%00.png")

    def test_a_cached_file_is_sent_again_only_when_it_has_changed(self):
        self.get("/")
        tag = self.headers["ETag"]
        self.assertEqual(self.headers["Cache-Control"], "no-cache")
        for known in tag, f'"other", W/{tag}':
            self.assertEqual(self.get("/", If_None_Match=known), (304, b""))
        self.file("site/index.html", "a newer page")
        self.assertEqual(self.get("/", If_None_Match=tag), (200, b"a newer page"))
        self.assertEqual(self.get("/", Range="bytes=2-", If_Range=tag), (200, b"a newer page"))

    def test_ranges(self):
        self.assertEqual(self.get("/large.ogg", "HEAD"), (200, b""))
        self.assertEqual(self.headers["Content-Length"], "300000")
        for wanted, start, end in (("0-0", 0, 1), ("65535-200000", 65535, 200001),
                                   ("299990-", 299990, 300000), ("-7", 299993, 300000),
                                   ("-999999", 0, 300000), ("5-" + "9" * 30, 5, 300000)):
            self.assertEqual(self.get("/large.ogg", Range="bytes=" + wanted),
                             (206, LARGE[start:end]))
            self.assertEqual(self.headers["Content-Range"], f"bytes {start}-{end - 1}/300000")
        for beyond in "300000-", "-0":
            self.assertEqual(self.get("/large.ogg", Range="bytes=" + beyond), (416, b""))
        for ignored in "bytes=9-3", "bytes=0-1,5-6", "bytes=-", "lines=1-2":
            self.assertEqual(self.get("/large.ogg", Range=ignored), (200, LARGE))

    def start_download(self, source=1):
        with (self.site / "huge").open("ab") as file:
            file.truncate(1 << 32)
        reader = socket.socket()
        self.addCleanup(reader.close)
        reader.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        # Or else the kernel would buffer megabytes for each.
        reader.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 536)
        reader.settimeout(PATIENCE)
        reader.connect(("127.0.0.1", self.server.port + 1))
        reader.sendall(b"GET /huge HTTP/1.0\r\nX-Forwarded-For: 192.0.2.%d\r\n\r\n" % source)
        return reader, int(reader.recv(12).split()[1])

    def test_a_reader_that_stalls_is_closed_and_a_slow_one_is_not(self):
        def count_downloads():
            count = 0
            for link in Path(f"/proc/{self.server.process.pid}/fd").iterdir():
                with suppress(FileNotFoundError):
                    count += os.readlink(link).endswith("/huge")
            return count

        start = time.monotonic()
        slow, stalled = self.start_download()[0], self.start_download()[0]
        wait_for(lambda: slow.recv(4096) and count_downloads() < 2)
        self.assertGreater(time.monotonic() - start, 29)
        with suppress(ConnectionResetError):
            self.assertLess(len(stalled.makefile("rb").read()), 1 << 24)
        self.assertEqual(len(slow.makefile("rb").read(1 << 22)), 1 << 22)

    def test_readers_that_stall_hold_up_nobody_and_are_bounded(self):
        readers, statuses = zip(*(self.start_download() for _ in range(129)))
        self.assertEqual(statuses, (200,) * 128 + (503,))
        self.assertEqual(self.get("/large.ogg"), (200, LARGE))
        statuses = [self.start_download(2 + number // 128)[1] for number in range(385)]
        self.assertEqual(statuses, [200] * 384 + [503])
        self.assertEqual(hits(self.server, "descriptors"), 2)
        tick = self.server.call("get")["tick"]
        wait_for(lambda: self.server.call("get")["tick"] > tick)
        readers[0].close()
        wait_for(lambda: self.start_download()[1] == 200)

    def test_a_folder_that_cannot_be_served_is_refused(self):
        for options, words in ((["--www", self.folder / "none"], "cannot open"),
                               (["--www", self.site / "index.html"], "not a folder"),
                               (["--www", self.site, "--data", self.site / "data/"], "secrets"),
                               (["--www", self.site, "--data", self.site], "secrets")):
            self.assertFails(run("jostled", *options), 2, words)
        self.assertFalse((self.site / "data").exists())
