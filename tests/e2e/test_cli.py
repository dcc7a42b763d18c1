"""The jostle command, but for the view and the load tester."""
import csv
import json
import os
import re
import shlex

from harness import BIN, PATIENCE, Case, free_port, run, wait_for

CART = "movers: [{name: cart, at: [50, 30], mass: 5}]\n"


class CommandTest(Case):
    def test_every_command_has_help_with_an_example_that_is_understood(self):
        nowhere = f"127.0.0.1:{free_port()}"
        names = re.findall(r"^  ([a-z]+)  ", run("jostle", "--help").stdout, re.M)
        self.assertGreater(len(names), 20)
        daemon = self.daemon("boulder", "--paused")
        for name in names:
            example = run("jostle", name, "--help", "--server", nowhere).stdout.splitlines()[-1]
            self.assertEqual(example.split()[:2], ["jostle", name])
            if name not in ("view", "watch", "load"):
                result = daemon.jostle(*shlex.split(example)[1:], cwd=self.folder)
                self.assertNotEqual(result.returncode, 2, example)

    def test_push_step_and_get(self):
        daemon = self.daemon(self.file("cart.yaml", CART), "--paused")
        self.assertEqual(daemon.jostle("push", "cart", "-5,0", "--for", "1").returncode, 0)
        daemon.jostle("step", "60")
        reply = json.loads(daemon.jostle("get", "cart", "--json").stdout)
        self.assertAlmostEqual(reply["movers"][0]["at"][0], 49.5)
        self.assertIn("push", daemon.jostle("get", "cart").stdout)
        daemon.jostle("set", "cart", "mass=40", "label=007")
        self.assertEqual((daemon.mover(1)["mass"], daemon.mover(1)["label"]), (40, "007"))

    def test_get_shows_a_link_and_a_shape_with_its_torques_and_contacts(self):
        daemon = self.daemon(self.file("lever.yaml", """
            gravity: [0, -10]
            movers: [{name: lever, at: [10, 0.5], shape: {box: [4, 1]}, bounce: 0},
                     {name: bob, at: [30, 10], mass: 3}]
            links: [{name: cord, type: rope, a: bob, b: [30, 15]}]"""), "--paused")
        daemon.call("push", mover="lever", force=[0, -2], point=[1.5, 0])
        daemon.jostle("step", "60")
        link = daemon.jostle("get", "--link", "cord").stdout
        for line in ("type +rope", "length +5", "force +30"):
            self.assertRegex(link, f"(?m)^{line}$")
        lever = daemon.jostle("get", "lever").stdout
        for line in ("shape +box 4, 1", "force .* torque", "push +0, -2 +2 +-90 +-3", "bottom .*"):
            self.assertRegex(lever, f"(?m)^{line}$")
        self.assertFails(daemon.jostle("get", "--link", "chord"), 1, "not_found")

    def test_exit_statuses(self):
        daemon = self.daemon("boulder", "--admin-token", "sesame")
        self.assertFails(daemon.jostle("pause"), 1, "forbidden")
        self.assertFails(daemon.jostle("get", "bolder"), 1, "not_found")
        self.assertFails(daemon.jostle("push", "boulder"), 2, "Example: jostle push")
        self.assertFails(daemon.jostle("psuh"), 2, 'did you mean "push"')
        self.assertFails(daemon.jostle("view", "--rate", "fast"), 2, "rate: expected")
        self.assertFails(daemon.jostle("watch", "--view", "1,2"), 2, "box: expected")
        self.assertFails(daemon.jostle("watch", "--room", "attic"), 1, "cannot join")
        environment = {**os.environ, "JOSTLE_SERVER": f"localhost:{daemon.port}",
                       "JOSTLE_TOKEN": "sesame"}
        self.assertEqual(run("jostle", "pause", env=environment).returncode, 0)

    def test_a_stray_word_does_not_change_the_command(self):
        daemon = self.daemon("boulder")
        self.assertFails(daemon.jostle("-j", "get"), 2, 'no command "-j"')
        self.assertFails(daemon.jostle("set", "boulder", "op=remove"), 2, 'not take "op=remove"')
        self.assertIn("Usage: jostle get", daemon.jostle("-h", "get").stdout)

    def test_bytes_that_are_not_text_are_bad_usage(self):
        daemon = self.daemon("boulder")
        latin = os.fsdecode(b"caf\xe9")
        for command in (["spawn", f"name={latin}"], ["get", "--token", latin],
                        ["load", "--duration=1s", "--room", latin]):
            self.assertFails(daemon.jostle(*command), 2, "UTF-8")

    def test_a_full_disk_is_a_failure_but_a_reader_that_leaves_is_not(self):
        daemon = self.daemon("gas")
        for command in ("get", "rooms", "watch", "view"):
            with open("/dev/full", "w") as full:
                process = self.start([BIN / "jostle", "--server", daemon.address, command],
                                     stdout=full)
            self.assertIn("cannot write the output", process.communicate(timeout=PATIENCE)[1])
            self.assertEqual(process.returncode, 1)
        watch = self.start_jostle(daemon, "watch")
        watch.stdout.close()
        self.assertEqual(watch.wait(PATIENCE), 0)

    def test_without_a_daemon_it_says_how_to_start_one(self):
        for command in ("get", "view", "watch", "load"):
            self.assertFails(run("jostle", command, "--server", f"127.0.0.1:{free_port()}"), 1,
                             "Start one with `jostled --listen")

    def test_no_value_is_changed_on_its_way(self):
        daemon = self.daemon()
        for value in ("10000000000000000000", '"a\\u0000b"', '{"a": 1, "a": 2}', "[1e999]"):
            self.assertFails(daemon.jostle("state", "k", value), 2, "cannot be sent as it stands")
        daemon.jostle("state", "k", 2 ** 63 - 1)
        self.assertEqual(daemon.call("get")["state"], {"k": 2 ** 63 - 1})
        daemon.jostle("reset", "--clear")
        self.assertEqual(daemon.call("get")["state"], {})

    def test_watch_agrees_with_get(self):
        daemon = self.daemon("gas", "--paused")
        snapshot = json.loads(daemon.jostle("watch", "--count", "1", "--json").stdout)
        self.assertEqual(len(snapshot["movers"]), 1000)
        for seen, true in zip(snapshot["movers"], daemon.call("get")["movers"]):
            self.assertAlmostEqual(seen["at"][0], true["at"][0], delta=0.001)

    def test_watching_contacts_keeps_the_other_events(self):
        daemon = self.daemon(self.file("cart.yaml", CART))
        watch = self.start_jostle(daemon, "watch", "--contacts", "--json")
        watch.stdout.readline()
        daemon.call("reset")
        daemon.call("impulse", mover="cart", impulse=[2000, 0])
        lines = []
        wait_for(lambda: lines.append(watch.stdout.readline()) or '"contact"' in lines[-1])
        self.assertIn('"event":"start"', "".join(lines))

    def test_a_list_of_pushes_that_is_cut_short_says_so(self):
        daemon = self.daemon("gas", "--paused")
        for mover in range(1, 301):
            daemon.call("push", mover=mover, force=[1, 0], **{"for": 9})
        self.assertIn("and more", daemon.jostle("pushes").stdout)
        self.assertNotIn("and more", daemon.jostle("pushes", "0,0,9,9").stdout)

    def test_say_chat_and_reading_the_state(self):
        self.file("a.lua", """
            function on_message(it) room.state{key = it.role, value = it.data} end
            function on_chat(it) room.state{key = it.name, value = it.text} end""")
        daemon = self.daemon(self.file("a.yaml", "rules: a.lua"))
        for command in (["say", '{"vote": 2}'], ["say", "ready", "--seat"],
                        ["chat", "007", "--name", "ref"]):
            self.assertEqual(daemon.jostle(*command).returncode, 0)
        self.assertEqual(json.loads(daemon.jostle("state", "--json").stdout),
                         {"spectator": {"vote": 2}, "player": "ready", "ref": "007"})
        self.assertEqual(daemon.jostle("state", "player").stdout, '"ready"\n')
        self.assertFails(daemon.jostle("state", "score"), 1, 'no key "score"')
        # Each waits only briefly for the answer to its `leave`.
        wait_for(lambda: daemon.log().count("is gone (left)") == 3, daemon.log)
        self.assertEqual(daemon.players(), [])

    def test_get_and_step_print_csv(self):
        daemon = self.daemon(self.file("cart.yaml", CART), "--paused")
        daemon.call("set", mover="cart", velocity=[6, 0], label="=a,b")
        rows = csv.DictReader(daemon.jostle("step", 20, "--every", 10, "--csv").stdout.split("\n"))
        self.assertEqual([(row["tick"], round(float(row["x"]), 4)) for row in rows],
                         [("10", 51), ("20", 52)])
        daemon.call("spawn", count=600)
        rows = list(csv.DictReader(daemon.jostle("get", "--csv").stdout.split("\n")))
        self.assertEqual((len(rows), rows[0]["label"], rows[0]["mass"]), (601, "'=a,b", "5"))

    def test_names_stay_text(self):
        daemon = self.daemon(self.file("empty.yaml", ""), "--paused")
        daemon.call("spawn", name='=1+1,"\x1b[2J')
        rows = list(csv.DictReader(daemon.jostle("watch", "--count=1", "--csv").stdout.split("\n")))
        self.assertEqual(rows[0]["name"], "'=1+1,\"?[2J")
        for command in (["get"], ["get", "1"], ["get", "--json"], ["watch", "--count=1"]):
            output = daemon.jostle(*command).stdout
            self.assertIn("[2J", output)
            self.assertNotIn("\x1b", output)
