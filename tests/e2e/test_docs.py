"""Runs the commands and examples in the README and the docs.

Blocks of Python, JavaScript, HTML, CMake and nginx are run by the tests of those things.
"""
import json
import os
import re
import shlex
import subprocess

from harness import BIN, PATIENCE, ROOT, Case, free_port, run

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLES = ("docs/examples", "client/load/bots", "client/new", "server/scenes")

# Each is the job of another suite, of tests/install, or of CI itself.
RUN_ELSEWHERE = ("./dev ", "cmake ", "cc ", "./follower", "npm ", "pip ", "python", "node ",
                 "sudo ")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def anchor(heading):
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


class DocsTest(Case):
    def run_line(self, line, daemon):
        """Returns the daemon that later lines talk to."""
        words = shlex.split(line.removesuffix("&"), comments=True)
        if words[0] == "jostled" and not {"--check", "--verify"} & set(words):
            if daemon:
                daemon.stop()
            return self.daemon(*words[1:], cwd=self.place)
        if words[0] == "cd":
            self.place /= words[1]
            return daemon
        daemon = daemon or self.daemon("boulder")
        line = line.split("  #")[0].replace("7700", str(daemon.port))
        line = line.replace("7701", str(daemon.port + 1))
        is_load = words[:2] == ["jostle", "load"]
        result = subprocess.run(
            line + " --duration 1s --ramp 0 --clients 2" * (is_load and "--stage" not in words),
            shell=True, cwd=self.place, capture_output=True, text=True, stdin=subprocess.DEVNULL,
            timeout=PATIENCE, env={**os.environ, "PATH": f"{BIN}:{os.environ['PATH']}",
                                   "JOSTLE_SERVER": daemon.address})
        self.assertIn(result.returncode, (0, 99) if is_load else (0,), line + result.stderr)
        self.assertNotIn('"ok":false', result.stdout.replace(" ", "") * (not is_load), line)
        return daemon

    def test_every_command_runs(self):
        for page in PAGES:
            self.place = self.folder / page.stem
            self.place.mkdir()
            for path in (ROOT / "docs", ROOT / "client", *ROOT.glob("docs/examples/coins.*")):
                (self.place / path.name).symlink_to(path)
            daemon = None
            for line in "".join(blocks(page, "sh")).replace("\\\n", "").splitlines():
                if line.startswith("./dev "):
                    self.assertIn(f"\n{line.split()[1]})", (ROOT / "dev").read_text())
                if line and not line.startswith(RUN_ELSEWHERE):
                    with self.subTest(page=page.name, line=line):
                        daemon = self.run_line(line, daemon)
            if daemon:
                daemon.stop()

    def test_every_example_is_valid_or_is_from_a_file_that_is_tested(self):
        tested = "".join(path.read_text() for folder in EXAMPLES
                         for path in (ROOT / folder).iterdir() if path.is_file())
        for page in PAGES:
            for text in blocks(page, "lua") + blocks(page, "c"):
                self.assertIn(text, tested, page.name)
            for text in blocks(page, "yaml"):
                if text not in tested:
                    result = run("jostled", "--check", self.file("a.yaml", text))
                    self.assertEqual(result.stderr, "")
            for text in blocks(page, "json"):
                for message in re.split(r"\n(?={)", text):
                    json.loads(message)

    def test_every_link_leads_somewhere(self):
        for page in PAGES:
            links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text())
            for path, fragment in links:
                target = page.parent / path if path else page
                self.assertTrue(target.exists(), (page.name, path))
                if fragment:
                    self.assertIn(fragment, map(anchor, re.findall(r"^#+ (.*)", target.read_text(),
                                                                   re.M)), page.name)

    def test_every_limit_has_a_test(self):
        rows = re.findall(r"^\| (.+?) \|.*\n(?!\|-)", (ROOT / "docs/limits.md").read_text(), re.M)
        listed = (ROOT / "tests/limits.txt").read_text()
        self.assertCountEqual(set(re.findall(r"^    (.+)", listed, re.M)), rows)
        for path, name in re.findall(r"^(\w+/\S+) (\w+)$", listed, re.M):
            self.assertRegex((ROOT / "tests" / path).read_text(), rf"def {name}\(|CASE\({name}\)")

    def test_every_op_and_every_figure_of_stats_is_documented(self):
        daemon = self.daemon("--data", self.folder / "data", "--http", f"127.0.0.1:{free_port()}")
        for op in daemon.call("hello")["ops"]:
            self.assertRegex((ROOT / "docs/protocol.md").read_text(), rf"\| [^|]*`{op}`")
        for key in set(daemon.call("stats")) - {"ok", "tick"}:
            self.assertIn(f"`{key}`", (ROOT / "docs/operations.md").read_text())
