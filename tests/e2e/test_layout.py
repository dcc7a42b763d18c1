"""Includes point one way, as docs/architecture.md draws them."""
import re
import unittest

from harness import ROOT

MAY_INCLUDE = {
    "proto": "",
    "server/world": "",
    "server/store": "",
    "server/scene": "server/world",
    "server/room": "server/scene server/store server/world",
    "server/net": "server/room server/scene server/store server/world",
    "server/daemon": "server/net server/room server/scene server/store server/world",
    "client/lib": "",
    "client/cli": "client/lib",
    "client/view": "client/cli client/lib",
    "client/load": "client/cli client/lib",
}


class LayoutTest(unittest.TestCase):
    def test_includes_point_one_way(self):
        for folder, others in MAY_INCLUDE.items():
            for path in (ROOT / folder).glob("**/*.[ch]"):
                for included in re.findall(r'#include "(.*)"', path.read_text()):
                    self.assertTrue(included.startswith(("proto", folder, *others.split())),
                                    f"{path} includes {included}")
