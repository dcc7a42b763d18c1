"""Experiments from Python, on daemons that it starts."""
import math
import os
import re
import subprocess
import sys
from unittest import mock
from xml.etree import ElementTree

from harness import PATIENCE, Case
from python_support import PACKAGE, jostle

CART = {"movers": [{"name": "cart", "at": (10, 10), "mass": 2}]}


class LabTest(Case):
    def example(self, name, *options):
        return subprocess.run([sys.executable, "-B", PACKAGE / "examples" / name, *options],
                              env={**os.environ, "PYTHONPATH": str(PACKAGE)}, cwd=self.folder,
                              capture_output=True, text=True, check=True,
                              timeout=4 * PATIENCE).stdout

    def test_a_lab_runs_its_rules_and_ends_with_its_block(self):
        with jostle.Lab(CART, rules="function on_tick(it) print('tick', it.tick) end") as lab:
            push = {"op": "push", "mover": "cart", "force": (4, 0)}
            lab.step(30, before=[push])
            sample = lab.step(30, before=[push], movers=["cart"])["samples"][0]
            self.assertAlmostEqual(sample["movers"][0]["at"][0], 11)
            self.assertIn("tick 1", lab.log())
        self.assertRaises(jostle.Unreachable, jostle.Client, lab.address)

    def test_a_lab_ignores_the_identity_that_is_meant_for_another_daemon(self):
        with jostle.Lab(CART) as other:
            other.join("ada")
        with mock.patch.dict(os.environ, JOSTLE_IDENTITY=other.identity), jostle.Lab(CART) as lab:
            self.assertEqual(lab.join("ada")["name"], "ada")
            self.assertNotEqual(lab.identity, other.identity)

    def test_a_bad_scene_is_explained(self):
        with self.assertRaisesRegex(jostle.Error, "gravty"):
            jostle.Lab({"gravty": (0, -1)})

    def test_the_pendulum_has_the_period_of_the_formula(self):
        rows = re.findall(r"([\d.]+) +([\d.]+) +[\d.]+\n", self.example("pendulum.py"))
        self.assertEqual(len(rows), 7)
        for length, period in rows:
            # A swing of 5° takes 0.048% longer than a small one.
            self.assertAlmostEqual(float(period) / (2 * math.pi * math.sqrt(float(length) / 9.8)),
                                   1.00048, delta=5e-4)
        ElementTree.parse(self.folder / "pendulum.svg")

    def test_the_pole_is_balanced_in_the_end(self):
        self.assertIn("for 500 steps", self.example("cartpole.py").splitlines()[-1])
