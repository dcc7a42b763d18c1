"""The code keeps to the layers that docs/architecture.md draws, and nothing in it is circular."""
import graphlib
import json
import re
import subprocess
import unittest
from pathlib import Path

from harness import BIN, ROOT

SHARED = "base physics proto/wire proto/model proto/schema"

# What each folder may include besides itself.
MAY_INCLUDE = {
    "base": "",
    "physics": "base",
    "physics/kernels": "base physics",
    "proto/wire": "base",
    "proto/model": "base physics proto/wire",
    "proto/schema": "base physics",
    "server/store": "base",
    "server/scene": SHARED,
    "server/accounts": f"{SHARED} server/store",
    "server/room": f"{SHARED} server/store server/scene server/accounts",
    "server/rules": f"{SHARED} server/scene server/room",
    "server/replay": f"{SHARED} server/store server/scene server/room",
    "server/stream": f"{SHARED} server/scene server/room",
    "server/runner": f"{SHARED} server/store server/scene server/accounts server/room "
                     "server/rules server/stream",
    "server/cluster": f"{SHARED} server/store server/accounts",
    "server/service": f"{SHARED} server/store server/scene server/room server/rules server/replay "
                      "server/accounts server/stream server/runner server/cluster",
    "server/tester": f"{SHARED} server/store server/scene server/accounts server/room server/rules",
    "server/daemon": f"{SHARED} server/store server/scene server/service server/tester "
                     "server/cluster",
    "client/predict": "base physics proto/wire proto/model",
    "client/lib": f"{SHARED} client/predict client/lib/include",
    "client/lib/include": "",
    "client/cli": f"{SHARED} client/lib client/lib/include",
    "client/view": f"{SHARED} client/lib client/lib/include client/cli",
    "client/load": f"{SHARED} client/lib client/lib/include client/cli",
}

# The only headers of these folders that other folders may include.
PUBLIC = {
    "physics": "body controls defs held_forces image limits shape world",
    "server/room": "bounds checkpoint drives driver hooks journal knowledge output players room "
                   "users",
    "server/accounts": "account_store database identity request",
    "server/cluster": "cluster link",
    "server/rules": "rules",
    "server/replay": "recording_writer replay verify",
    "server/stream": "stream transport",
    "server/runner": "answer mail runner share",
    "server/service": "service",
    "server/tester": "tester",
    "client/predict": "predictor",
}

# The only system headers that these folders may include.
STANDARD = "assert float math stdbool stddef stdint stdlib string"
SYSTEM = {"physics": STANDARD, "physics/kernels": f"{STANDARD} immintrin", "proto/wire": STANDARD,
          "proto/model": STANDARD, "client/predict": STANDARD}

# C that is not part of the programs or the library.
OUTSIDE = ("build", "cmake", "docs", "node_modules", "packaging", "tests", ".")


def sources(pattern):
    found = [path.relative_to(ROOT) for top in ROOT.iterdir() if not top.name.startswith(OUTSIDE)
             for path in top.glob(f"**/{pattern}")]
    return [*found, *(path.relative_to(ROOT) for path in ROOT.glob(pattern))]


def matches(pattern, path):
    return re.findall(pattern, (ROOT / path).read_text(), re.M)


def includes(path):
    return [Path(name) for name in matches(r'^#include "(.*)"', path)]


def symbols_by_source():
    """For each compiled source file, the symbols that it defines and those that it needs."""
    defined, needed = {}, {}
    for entry in json.loads((BIN / "../compile_commands.json").read_text()):
        source = Path(entry["file"])
        if ROOT in source.parents and source.relative_to(ROOT) in C_FILES:
            compiled = Path(entry["directory"], re.search(r" -o (\S+)", entry["command"])[1])
            listing = subprocess.run(["nm", "-gP", compiled], capture_output=True, text=True,
                                     check=True).stdout
            for name, kind, *_ in map(str.split, listing.splitlines()):
                table = needed if kind == "U" else defined
                table.setdefault(source.relative_to(ROOT), set()).add(name)
    return defined, needed


C_FILES = set(sources("*.[ch]"))


class LayoutTest(unittest.TestCase):
    def assertNoCircle(self, graph):
        try:
            graphlib.TopologicalSorter(graph).prepare()
        except graphlib.CycleError as circle:
            self.fail(" needs ".join(map(str, reversed(circle.args[1]))))

    def test_the_rules_cover_every_folder_of_c_and_no_other(self):
        self.assertEqual({str(path.parent) for path in C_FILES}, set(MAY_INCLUDE))
        for folder, names in PUBLIC.items():
            for name in names.split():
                self.assertIn(Path(folder, f"{name}.h"), C_FILES)

    def test_includes_point_one_way_and_at_public_headers(self):
        for path in C_FILES:
            for header in includes(path):
                folder, complaint = str(header.parent), f"{path} includes {header}"
                self.assertIn(header, C_FILES, complaint)
                if header.parent != path.parent:
                    self.assertIn(folder, MAY_INCLUDE[str(path.parent)].split(), complaint)
                if header.parent not in path.parents and folder in PUBLIC:
                    self.assertIn(header.stem, PUBLIC[folder].split(), complaint)

    def test_the_engine_and_the_codecs_use_no_library(self):
        for path in (path for path in C_FILES if str(path.parent) in SYSTEM):
            for header in matches(r"^#include <(.*)\.h>", path):
                self.assertIn(header, SYSTEM[str(path.parent)].split(), path)

    def test_no_headers_include_each_other(self):
        self.assertNoCircle({path: includes(path) for path in C_FILES})

    def test_no_c_files_call_each_other(self):
        defined, needed = symbols_by_source()
        self.assertEqual(set(defined), {path for path in C_FILES if path.suffix == ".c"})
        # A few names, such as main, are defined once in each program.
        self.assertNoCircle({
            user: [other for other, names in defined.items() if other != user and names & wanted
                   and {user.parts[0], other.parts[0]} != {"client", "server"}]
            for user, wanted in needed.items()})

    def test_no_modules_import_each_other(self):
        self.assertNoCircle({path: [path.parent / name for name in
                                    matches(r'^(?:import|export|\}).* from "\./(.*)"', path)]
                             for path in sources("*.js") if path.parts[0] == "client"})
        self.assertNoCircle({path: [path.with_name(f"{name}.py")
                                    for name in matches(r"^from \.(\w+) import", path)]
                             for path in sources("*.py")})
