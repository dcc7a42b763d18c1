"""Buttons and aim from the terminal, the C and Python clients, and bots."""
import json
import subprocess

import test_library
from harness import BIN, PATIENCE, Case, wait_for
from python_support import jostle
from terminal import Terminal

SCENE = """
rules: range.lua
actions: [fire, wave]
aim: true
movers: [{name: post, at: [30, 30], radius: 3, fixed: true}]
player:
  at: [70, 30]
  max_force: 9
  moves: {fire: {type: kick, impulse: 0, cooldown: 90}}
"""
RULES = """
function on_input(e)
  for _, name in ipairs(e.pressed) do room.state{key = name, value = e.aim or true} end
  room.state{key = "down", value = #e.buttons}
end
"""


class ControlsTest(Case):
    run_connected = test_library.LibraryTest.run_connected

    def setUp(self):
        super().setUp()
        self.file("range.lua", RULES)
        self.scene = self.file("range.yaml", SCENE)

    def state(self):
        return self.server.call("get")["state"]

    def test_a_click_in_the_terminal_aims_and_fires_and_the_cooldown_shows(self):
        self.server = self.daemon(self.scene)
        view = Terminal(self, [BIN / "jostle", "--server", self.server.address], None)
        view.see("Space fire")
        column, row = view.see("post")
        view.mouse(0, column + 2, row)
        view.until(lambda: self.state().get("down") == 1)
        self.assertAlmostEqual(self.state()["fire"][0], 30, delta=3)
        view.see(" s fire")
        view.mouse(0, column + 2, row, "m")
        view.type("2")
        view.until(lambda: "wave" in self.state() and self.state()["down"] == 0)

    def test_the_c_client_predicts_and_loses_no_press(self):
        output = self.run_connected(r"""
            jostle_join(client, "ada", NULL);
            const JostleWorld *world;
            while (!(world = jostle_world(client)) ||
                   !jostle_find(client, world->mover)->predicted)
                jostle_poll(client, 10);
            assert(jostle_input(client, 1 << 9, NULL) == JOSTLE_EINVAL);
            assert(jostle_input(client, 3, (double[]){3, 4}) == 0);
            assert(jostle_input(client, 0, NULL) == 0);
            while (!strstr((world = jostle_world(client))->state, "\"down\":0") ||
                   world->cooldowns[0] == 0)
                jostle_poll(client, 10);
            puts(world->state);""", self.scene)
        self.assertEqual(json.loads(output), {"fire": [3, 4], "wave": [3, 4], "down": 0})

    def test_the_python_client_holds_its_buttons(self):
        self.server = self.daemon(self.scene)
        with jostle.Client(self.server.address) as client:
            client.join()
            client.input(["wave"], aim=(5, 6))
            self.assertEqual(self.state(), {"wave": [5, 6], "down": 1})
            client.input()
            self.assertEqual(self.state()["down"], 0)

    def test_a_bot_presses_and_aims(self):
        self.server = self.daemon(self.scene)
        script = self.file("bot.lua", "function think() world.press('fire') world.aim({7, 8}) end")
        with subprocess.Popen([BIN / "jostle", "--server", self.server.address, "load", "--clients",
                               "1", "--bot", script, "--duration", f"{PATIENCE}s", "--quiet"],
                              stdout=subprocess.DEVNULL) as bots:
            try:
                wait_for(lambda: self.state().get("fire") == [7, 8])
            finally:
                bots.terminate()
