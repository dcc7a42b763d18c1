"""libjostle, as a program outside the project meets it."""
import os
import re
import subprocess

from harness import BIN, PATIENCE, ROOT, Case, free_port


class LibraryTest(Case):
    def test_the_example_waits_for_a_daemon_and_pushes(self):
        port = free_port()
        follower = self.start([BIN.parent / "tests/follower"],
                              env={**os.environ, "JOSTLE_SERVER": f"127.0.0.1:{port}"})
        self.daemon(self.file("a.yaml", "player: {at: [10, 30], mass: 10}"), port=port)
        output = follower.communicate(timeout=PATIENCE)[0]
        self.assertGreater(float(re.match(r"at (\S+), 30.00 with 1 ", output)[1]), 10)

    def test_it_exports_its_header_and_nothing_else(self):
        header = (ROOT / "client/lib/include/jostle.h").read_text()
        symbols = subprocess.check_output(["nm", "-D", "--defined-only",
                                           BIN.parent / "lib/libjostle.so"], text=True)
        self.assertEqual(set(re.findall(r" T (\w+)", symbols)),
                         set(re.findall(r"^JOSTLE_API .*?(jostle_\w+)\(", header, re.M)))
