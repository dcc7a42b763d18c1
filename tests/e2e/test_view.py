"""The terminal view, and the demo around it."""
import os
import signal
import termios

from harness import BIN, PATIENCE, ROOT, Case, wait_for
from terminal import RIGHT, Terminal

RINK = """
size: [50, 30]
max_blow: 7
movers: [{name: rock, at: [25, 15], radius: 4, mass: 50, damping: 2}]
zones: [{name: pond, box: [35, 2, 48, 10], drag: 1}]
player: {at: [5, 25], max_force: 9, damping: 5}
"""
HOLD_RIGHT, RELEASE_RIGHT = "\x1b[?11u" + RIGHT, "\x1b[1;1:3C"


class ViewTest(Case):
    def open(self, *options, scene=None, environment=None):
        self.server = self.daemon(scene or self.file("rink.yaml", RINK))
        return self.join(*options, environment=environment)

    def join(self, *options, environment=None):
        view = Terminal(self, [BIN / "jostle", "--server", self.server.address, *options],
                        environment)
        view.see("you")
        return view

    def pushes(self):
        return [push["force"] for push in self.server.call("pushes")["pushes"]]

    def test_a_spectator_who_pushes_is_told_why_nothing_moves(self):
        self.server = self.daemon(self.file("rink.yaml", RINK))
        view = Terminal(self, [BIN / "jostle", "--server", self.server.address, "--spectate"], None)
        view.see("rock")
        view.type("\t")
        view.see("net")
        view.type(HOLD_RIGHT)
        view.see("a spectator pushes nothing")

    def test_two_players_move_the_boulder_together(self):
        views = [self.open("--name", "ada", scene="boulder"), self.join("--name", "bob")]
        for view in views:
            view.see("2 players")
            view.type("\t")
            view.see("net")
            view.type(HOLD_RIGHT)
        wait_for(lambda: all(view.text() for view in views)
                 and self.server.mover("boulder")["at"][0] > 27)
        self.assertEqual({push["by"] for push in self.server.mover("boulder")["pushes"]},
                         {"ada", "bob"})

    def test_a_key_pushes_for_as_long_as_it_is_held(self):
        view = self.open()
        view.until(lambda: view.type("w") or self.pushes() == [[0, 9]])
        view.until(lambda: not self.pushes())
        for letting_go in (RELEASE_RIGHT, "\x1b[O"):
            view.type(HOLD_RIGHT)
            view.until(lambda: self.pushes() == [[9, 0]])
            view.type(letting_go)
            view.until(lambda: not self.pushes())

    def test_the_mouse_selects_drags_and_blows(self):
        view = self.open()
        column, row = view.see("rock")
        view.mouse(0, column + 2, row)
        view.see("50 kg")
        view.mouse(32, column - 20, row)
        view.until(lambda: self.server.mover("rock")["at"][0] < 16)
        view.mouse(0, column - 20, row, "m")
        view.until(lambda: not self.pushes())
        view.mouse(2, 99, 14)
        view.until(lambda: self.server.mover("rock")["forces"]["wind"][0] > 6.9)

    def test_keys_pause_step_spawn_reset_and_help(self):
        view = self.open()
        view.see("pond")
        view.type(" ")
        view.see("paused")
        tick = self.server.call("get")["tick"]
        view.type(".n")
        view.see(f"tick {tick + 1}")
        view.until(lambda: self.server.call("get")["count"] == 3)
        view.type("r?")
        view.see("reset the scene")
        view.until(lambda: self.server.mover("rock")["id"] == 4)

    def test_it_follows_a_resize(self):
        view = self.open()
        for columns, rows in ((3, 2), (140, 45), (60, 12)):
            view.resize(columns, rows)
            view.until(lambda: "li" in view.screen.display[rows - 1])

    def test_the_terminal_is_restored_on_every_exit(self):
        self.server = self.daemon()
        for ending in ("q", "\x03", signal.SIGTERM, signal.SIGHUP, signal.SIGABRT):
            view = self.join()
            (view.type if isinstance(ending, str) else view.process.send_signal)(ending)
            view.wait()
            self.assertTrue(view.is_restored(), ending)

    def test_ctrl_z_gives_the_shell_back_and_fg_returns(self):
        self.server = self.daemon()
        shell = Terminal(self, ["sh", "-i"], {"ENV": ""})
        shell.type(f"{BIN}/jostle --server {self.server.address}\n")
        shell.see("live")
        shell.type("\x1a")
        shell.until(lambda: b"Stopped" in shell.output)
        self.assertTrue(shell.is_restored())
        shell.type("fg\n")
        shell.until(lambda: not termios.tcgetattr(shell.slave)[3] & termios.ICANON)
        shell.type("q")
        shell.until(shell.is_restored)

    def test_lesser_terminals(self):
        self.assertNotRegex(self.open(environment={"NO_COLOR": "1"}).output, rb"\x1b\[[34]8;")
        output = self.join(environment={"COLORTERM": ""}).output
        self.assertTrue(b"38;5;" in output and b"38;2;" not in output)
        self.assertTrue(self.join("--ascii").output.isascii())

    def test_names_cannot_inject_escapes(self):
        view = self.open()
        self.wire(self.server).call("join", name="\x1b]0;x\x07\x9b2J")
        self.server.call("tell", data="\x1b]52;c;x\x07")
        view.see("?]0;x??2J joined")
        view.see("?]52;c;x?")
        self.assertNotIn(b"\x1b]", view.output)

    def test_it_reconnects_to_a_new_daemon(self):
        view = self.open()
        self.server.kill()
        view.see("reconnecting")
        self.server = self.daemon("boulder", port=self.server.port)
        view.see("stand")
        view.see("live")

    def test_the_demo_prints_frames_and_leaves_nothing_behind(self):
        demo = self.start([ROOT / "scripts/demo.sh", "--seconds", "2"], start_new_session=True,
                          env={**os.environ, "JOSTLE_BIN": str(BIN)})
        output, errors = demo.communicate(timeout=PATIENCE)
        self.assertEqual(demo.returncode, 0, errors)
        self.assertIn("Join from another terminal", output)
        self.assertIn("boulder", output)
        self.assertIn("3 players", output)
        self.assertRaises(ProcessLookupError, os.killpg, demo.pid, 0)
