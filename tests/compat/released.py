"""An earlier release, as scripts/compatibility.sh has built it."""
import os
from pathlib import Path

from harness import Case

OLD = Path(os.environ["JOSTLE_RELEASED"])
OLD_BIN = OLD / "build/bin"


def everything(daemon, op, key, **fields):
    """A paged list, whole."""
    page = daemon.call(op, **fields)
    items = page[key]
    while "next" in page:
        page = daemon.call(op, after=page["next"], **fields)
        items += page[key]
    return items


class ReleasedCase(Case):
    def old_daemon(self, *arguments, **options):
        return self.daemon(*arguments, program=OLD_BIN / "jostled", **options)

    def assertHolds(self, new, old, path=()):
        """Today's answer has all that the old one had. It may have more keys."""
        if isinstance(old, dict):
            for key, value in old.items():
                self.assertIn(key, new, path)
                self.assertHolds(new[key], value, (*path, key))
        elif isinstance(old, list):
            self.assertEqual(len(new), len(old), path)
            for index, pair in enumerate(zip(new, old)):
                self.assertHolds(*pair, (*path, index))
        else:
            self.assertEqual(new, old, path)

    def assertSameMovers(self, seen, exact):
        """To the precision of the binary stream."""
        self.assertEqual([mover["id"] for mover in seen], [mover["id"] for mover in exact])
        for got, truth in zip(seen, exact):
            self.assertEqual(got.get("label") or None, truth.get("label"))
            self.assertAlmostEqual(got["radius"], truth["radius"], delta=1e-4)
            for axis in 0, 1:
                self.assertAlmostEqual(got["at"][axis], truth["at"][axis], delta=1 / 512)
                self.assertAlmostEqual(got["velocity"][axis], truth["velocity"][axis], delta=1 / 32)
