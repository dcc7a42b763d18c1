"""What is installed, and using it outside the checkout."""
import json
import os
import re
import shutil
import subprocess
import unittest

import jsonschema
import yaml

from harness import BIN, ROOT, SANITIZED, Case, free_port, run, wait_for

SCHEMA = ROOT / "packaging/scene.schema.json"
MANUAL = (ROOT / "docs/libjostle.md").read_text()


def shell(command, **options):
    result = subprocess.run(["bash", "-ec", command], capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


class SchemaTest(Case):
    def test_it_is_what_the_tables_and_the_docs_say(self):
        self.assertEqual(shell(f"{BIN}/../tests/make_schema < {ROOT}/docs/scenes.md"),
                         SCHEMA.read_text())

    def test_each_reference_has_a_definition(self):
        text = SCHEMA.read_text()
        self.assertEqual(set(re.findall(r"#/definitions/(\w+)", text)),
                         set(json.loads(text)["definitions"]))

    def test_it_agrees_with_the_loader(self):
        validator = jsonschema.Draft7Validator(json.loads(SCHEMA.read_text()))
        for path in [*ROOT.glob("server/scenes/*.yaml"), *ROOT.glob("docs/examples/*.yaml")]:
            validator.validate(yaml.safe_load(path.read_text()))
        for text in ["", "wind: 3@90", "wind: 3", "rate: 9", "rate: 60.5", "edges: wrap", "sise: 1",
                     "player: [{mass: [1, 2]}]", "player: {mass: 0}", "movers: [{hits: all}]",
                     "movers: [{max_speed: null}]", "movers: {}", "walls: [{circle: [1, 2]}]",
                     "zones: [{box: [0, 0, 1, 1], bounce: 1}]", "kinds: {a: {spin: 1}}"]:
            self.assertEqual(validator.is_valid(yaml.safe_load(text)),
                             run("jostled", "--check", self.file("a.yaml", text)).returncode == 0,
                             text)


class ManualTest(Case):
    def test_the_man_pages_have_every_command_and_option(self):
        for program in ("jostle", "jostled"):
            page = subprocess.run(["man", "--warnings", "-l", ROOT / f"packaging/{program}.1"],
                                  capture_output=True, text=True, check=True)
            self.assertEqual(page.stderr, "")
            for word in re.findall(r"^  (--[a-z-]+|[a-z]+(?=  ))", run(program, "--help").stdout,
                                   re.M):
                self.assertRegex(page.stdout, rf"\s{word}\b")

    def test_bash_completes_commands_options_and_scenes(self):
        for line, wanted in [("jostle pu", "pull push pushes"), ("jostled ho", "hockey"),
                             ("jostle --json load --ra", "--ramp --rate"),
                             ("jostled gas --re", "--record --replay"), ("jostled --data ho", ""),
                             ("jostle --room pu", ""),
                             ("jostle --name load pu", "pull push pushes")]:
            words = line.split()
            self.assertEqual(wanted, shell(
                f"source {ROOT}/packaging/completion.bash; COMP_WORDS=({line}); set +e;"
                f"COMP_CWORD={len(words) - 1};"
                f"_{words[0]} {BIN}/{words[0]} {words[-1]} {words[-2]};"
                "echo ${COMPREPLY[*]}").strip())


@unittest.skipIf(SANITIZED, "a sanitized library cannot serve a plain program")
class InstallTest(Case):
    def setUp(self):
        super().setUp()
        shutil.copy(ROOT / "docs/examples/follower.c", self.folder)

    def assert_it_plays(self, programs, follower, **variables):
        address = f"127.0.0.1:{free_port()}"
        place = {"cwd": self.folder, "env": {**os.environ, "JOSTLE_SERVER": address, **variables}}
        daemon = self.start([programs / "jostled", "boulder", "--listen", address], **place)
        wait_for(lambda: "join with" in daemon.stderr.readline() or daemon.poll() is not None)
        self.assertIn("movers in view", shell(follower, **place))
        self.assertIn("boulder", shell(f"{programs}/jostle view --seconds 1", **place))

    def cmake_project(self, lines):
        self.file("CMakeLists.txt",
                  "cmake_minimum_required(VERSION 3.18)\nproject(game C)\n" + lines)

    def assert_the_links_lead_somewhere(self, prefix):
        manual = prefix / "share/doc/jostle"
        for page in ["README.md", *(path.relative_to(ROOT) for path in ROOT.glob("docs/*.md"))]:
            for path in re.findall(r"\]\((?!https?:)([^)#]+)", (manual / page).read_text()):
                target = ((manual / page).parent / path).resolve()
                self.assertTrue(target.exists() and prefix.resolve() in target.parents,
                                (page, path))

    def test_the_installed_manual_has_no_dead_link(self):
        shell(f"cmake --install {BIN}/.. --prefix 'a prefix';"
              f"DESTDIR=$PWD/stage cmake --install {BIN}/.. --prefix /", cwd=self.folder)
        for prefix in (self.folder / "a prefix", self.folder / "stage"):
            self.assert_the_links_lead_somewhere(prefix)
            docs = prefix / "share/doc/jostle/docs"
            self.assertIn("/jostle/scenes/tanks.lua)", (docs / "matches.md").read_text())
            self.assertIn("`tests/games` (in the source)", (docs / "testing.md").read_text())
            self.assertEqual((docs / "protocol.md").read_text(),
                             (ROOT / "docs/protocol.md").read_text())

    def test_the_package_serves_pkg_config(self):
        shell(f"cpack --config {BIN}/../CPackConfig.cmake -B . && dpkg-deb -x *.deb root",
              cwd=self.folder)
        depends = shell("dpkg-deb -f *.deb Depends", cwd=self.folder)
        has_plug_in = not shell("pkg-config --modversion libwebsockets").startswith("4.0.")
        self.assertIn("libnanomsg", depends)
        self.assertEqual("evlib-uv" in depends, has_plug_in, depends)
        usr = self.folder / "root/usr"
        for file in ("lib/systemd/system/jostled.service", "share/man/man1/jostled.1",
                     "share/bash-completion/completions/jostle", "share/jostle/scene.schema.json"):
            self.assertTrue((usr / file).exists(), file)
        self.assert_the_links_lead_somewhere(usr)
        library = next(usr.glob("**/libjostle.so")).parent
        self.assert_it_plays(usr / "bin", re.search(r"^cc .*\n.*", MANUAL, re.M)[0],
                             PKG_CONFIG_PATH=f"{library}/pkgconfig", LD_LIBRARY_PATH=str(library))

    def test_an_install_serves_find_package(self):
        self.cmake_project("find_package(jostle 0.1 REQUIRED)\n"
                           "add_executable(follower follower.c)\n"
                           "target_link_libraries(follower jostle::jostle)")
        shell(f"cmake --install {BIN}/.. --prefix $PWD/prefix;"
              "cmake -B b -DCMAKE_PREFIX_PATH=$PWD/prefix; cmake --build b", cwd=self.folder)
        self.assert_it_plays(self.folder / "prefix/bin", "b/follower")

    @unittest.skipUnless((ROOT / ".git").exists(), "it needs a repository to fetch")
    def test_a_git_url_serves_fetch_content(self):
        self.cmake_project(re.search(r"```cmake\n(.*?)```", MANUAL, re.S)[1])
        commit = shell("git rev-parse HEAD", cwd=ROOT).strip()
        shell(f"cmake -B b -DJOSTLE_URL=file://{ROOT} -DJOSTLE_COMMIT={commit};"
              "cmake --build b -j2", cwd=self.folder)
        self.assert_it_plays(BIN, "b/follower")
