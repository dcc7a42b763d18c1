"""The terminal view, and the demo around it."""
import os
import re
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
        view.type("ry?")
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

    def test_the_view_is_raw_again_however_it_was_stopped_and_continued(self):
        self.server = self.daemon()
        shell = Terminal(self, ["bash", "--norc", "-ib"], {"HISTFILE": "/dev/null"})

        def await_stop(action):
            stops = shell.output.count(b"Stopped")
            action()
            shell.until(lambda: shell.output.count(b"Stopped") > stops)

        def bring_back():
            entries = shell.output.count(b"\x1b[?1049h")
            shell.type("fg\n")
            shell.until(lambda: shell.output.count(b"\x1b[?1049h") > entries)
            self.assertFalse(termios.tcgetattr(shell.slave)[3] & (termios.ICANON | termios.ECHO))

        await_stop(lambda: shell.type(f"{BIN}/jostle --server {self.server.address} &\n"))
        bring_back()
        await_stop(lambda: shell.type("\x1a"))
        await_stop(lambda: shell.type("bg\n"))
        bring_back()
        await_stop(lambda: os.killpg(os.tcgetpgrp(shell.master), signal.SIGSTOP))
        bring_back()
        await_stop(lambda: shell.type("\x1a"))
        shell.type("kill %1\n")
        shell.until(lambda: b"Terminated" in shell.output)
        # It waits only briefly for the answer to its `leave`.
        wait_for(lambda: "is gone (left)" in self.server.log(), self.server.log)
        self.assertEqual(self.server.players(), [])

    def test_pasted_text_alt_keys_and_a_stray_r_change_nothing(self):
        view = self.open()
        view.type("\x1b[200~rynp quit\x03\x1b[201~" "\x1bry" "\x1b[114;3uy" "\x1b[110;9u")
        view.type("r")
        view.see("Reset the scene for everyone?")
        view.type("d?")
        view.see("this help")
        got = self.server.call("get")
        self.assertEqual((got["paused"], [mover["id"] for mover in got["movers"]]), (False, [1, 2]))

    def test_keys_count_by_their_place_in_another_alphabet(self):
        view = self.open()
        view.type("\x1b[?15u\x1b[1094::119u")
        view.until(lambda: self.pushes() == [[0, 9]])
        view.type("\x1b[1094::119;1:3u\x1b[223:63:45;2u")
        view.see("this help")
        view.until(lambda: not self.pushes())
        view.type("\x1b[1089::99;5u")
        self.assertEqual(view.wait(), 0)

    def test_two_players_chat_and_change_names_with_their_marks(self):
        ada, bob = self.open("--name", "ada"), self.join("--name", "bob")
        ada.type("\r/name Adx\x7fa L\r\r\x1b[200~नमस्ते\nq\x1b[201~\r")
        bob.see("ada is now Ada L")
        bob.see("Ada L: ")
        bob.until(lambda: "नमस्ते q" in re.sub(
            r"\x1b\[[\d;]*[Hm]", "", bob.output.decode(errors="replace")))
        ada.process.kill()
        bob.see("Ada L is away")

    def test_the_state_and_mistakes_are_shown_whole_or_say_what_is_left_out(self):
        scene = self.file("rink.yaml", RINK)
        self.server = self.daemon(scene, "--watch")
        view = self.join()
        self.server.call("state", key="teams", value={"red": {"goals": 2, "ready": True}})
        self.server.call("state", key="table", value=[[f"row {i}", i] for i in range(40)])
        self.server.call("tell", data={"winner": "ada"})
        for words in ("goals: 2, ready: yes", "and 29 more", "winner: ada"):
            view.see(words)
        self.file("rink.yaml", RINK + "texture: 1")
        view.see("version stays")
        self.file("rink.yaml", RINK)
        view.see("load again")
        view.until(lambda: "texture" not in view.text())

    def test_a_light_mover_has_figures_and_a_concave_zone_holds_its_name(self):
        view = self.open(scene=self.file("table.yaml", """
            size: [50, 30]
            wind: [0.0004, 0]
            floor: 1
            movers: [{name: ball, at: [25, 15], mass: 0.0027}]
            zones: [{name: ell, points: [[0, 0], [50, 0], [50, 8], [3, 8], [3, 30], [0, 30]]}]
            player: {at: [40, 25]}"""))
        self.assertGreater(view.see("ell")[1], 21)
        view.type("\t")
        view.see("0.0027 kg")
        view.see("0.000400 N")

    def test_shapes_links_and_walls_are_drawn_as_they_are_until_they_are_removed(self):
        view = self.open("--ascii", scene=self.file("shed.yaml", """
            size: [50, 30]
            movers: [{name: beam, at: [25, 15], shape: {box: [20, 2]}}]
            links: [{name: stay, type: rod, a: beam, b: [25, 5]}]
            walls: [{name: shelf, points: [[10, 25], [20, 25]]},
                    {points: [[30, 25], [40, 25]], color: none}]
            player: {at: [45, 8]}"""))
        column, row = view.see("beam")

        def drawn(top, bottom):
            lines = view.screen.display[top:bottom]
            return "".join("".join(line[column - 30:column + 30] for line in lines).split())

        view.until(lambda: set(drawn(2, row)) == {"-"} and set(drawn(row + 5, 24)) == {"|"})
        self.assertAlmostEqual(len(drawn(2, row)), 20, delta=1)
        self.assertRegex(drawn(row + 1, row + 3), "-{35}")
        self.server.call("remove", link="stay")
        view.until(lambda: not drawn(row + 5, 24) and drawn(2, row))
        self.server.call("remove", wall="shelf")
        view.until(lambda: not drawn(2, row))

    def test_a_drag_holds_the_point_clicked_and_the_diagram_shows_its_torque(self):
        view = self.open(scene=self.file("shed.yaml", """
            size: [50, 30]
            movers: [{name: slab, at: [25, 15], shape: {box: [20, 8]}, mass: 1000, max_force: 10,
                      fixed: true}]
            player: {at: [45, 8]}"""))
        column, row = view.see("slab")
        view.mouse(0, column - 14, row)
        view.mouse(32, column - 14, row - 8)
        pull, = view.until(lambda: self.server.call("pushes")["pushes"])
        self.assertAlmostEqual(pull["point"][0], -8, delta=0.6)
        self.server.call("set", mover="slab", fixed=False)
        view.until(lambda: re.search(r"push +[\d.]+ N·m +↻", view.text()))

    def test_a_table_has_columns_and_labels_hide_bare_names(self):
        view = self.open()
        view.see("rock")
        self.server.call("state", key="laps", value=[["who", "best", "last"], ["ada", 7, 8]])
        self.server.call("spawn", at=[10, 10], label="buoy")
        view.see("who  best  last")
        view.see("ada     7     8")
        view.until(lambda: "buoy" in view.text() and "rock" not in view.text())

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
