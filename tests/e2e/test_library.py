"""libjostle, as a program outside the project meets it."""
import json
import math
import os
import re
import subprocess

from harness import BIN, PATIENCE, ROOT, SANITIZED, Case, free_port

PROGRAM = """
#include <assert.h>
#include <jostle.h>
#include <stdio.h>
#include <string.h>

int main(void) {
    Jostle *client;
    assert(jostle_connect(NULL, &client) == 0);
    assert(jostle_call(client, "{\\"op\\": \\"hello\\"}", 60000, NULL) == 0);
    %s
    jostle_close(client);
}
"""

SHAPES = """
movers:
  - at: [20, 20]
    omega: -7
    shape: [{box: [4, 1]}, {capsule: [2, 0.25], at: [2, 1], angle: 1.5707963268},
            {circle: 0.5, at: [-1, 1]}]
  - {at: [40, 20], omega: 1, shape: {box: [2, 1]}, radius: 3}
  - {at: [60, 20]}
"""


class LibraryTest(Case):
    def run_connected(self, statements, *arguments):
        program, library = self.folder / "program", BIN.parent / "lib"
        subprocess.check_call(["cc", self.file("program.c", PROGRAM % statements), "-o", program,
                               f"-I{ROOT}/client/lib/include", f"-L{library}", "-ljostle",
                               f"-Wl,-rpath,{library}",
                               *(["-fsanitize=address,undefined"] if SANITIZED else [])])
        self.server = self.daemon(*arguments)
        return subprocess.check_output([program], timeout=PATIENCE, text=True,
                                       env={**os.environ, "JOSTLE_SERVER": self.server.address})

    def run_among_shapes(self, statements):
        """The program is seated in a paused room, and prints JSON, a value a line."""
        output = self.run_connected(r"""
            jostle_join(client, "ada", NULL);
            while (!jostle_latest(client))
                jostle_poll(client, 100);""" + statements, self.file("a.yaml", SHAPES), "--paused")
        return [json.loads(line) for line in output.splitlines()]

    def test_it_makes_a_match_that_a_friend_joins_by_its_code(self):
        self.run_connected(r"""
            assert(jostle_join(client, "ada", "{\"scene\": \"tanks\", \"private\": true}") == 0);
            while (!jostle_latest(client))
                jostle_poll(client, 100);
            const JostleStatus *seat = jostle_status(client);
            char text[99];
            Jostle *friend;
            assert(jostle_connect(NULL, &friend) == 0);
            jostle_use(friend, "identity", seat->identity);
            snprintf(text, sizeof text, "{\"code\": \"%s\"}", seat->code);
            assert(jostle_join(friend, "bob", text) == 0);
            while (!jostle_latest(friend))
                jostle_poll(friend, 100);
            assert(strcmp(jostle_status(friend)->room, seat->room) == 0);
            assert(*seat->user && strcmp(jostle_status(friend)->user, seat->user) == 0);
            jostle_close(friend);""", "tanks")

    def test_angles_shapes_and_parts_are_those_of_get(self):
        *seen, box, capsule, circle = self.run_among_shapes(r"""
            assert(jostle_call(client, "{\"op\": \"step\", \"ticks\": 40}", 60000, NULL) == 0);
            while (jostle_latest(client)->tick < 40)
                jostle_poll(client, 100);
            const JostleMover *mover;
            for (size_t i = 0; (mover = jostle_mover(client, i)); i++)
                printf("[%.17g, %.17g, %.17g, %s]\n", mover->angle, mover->omega,
                       mover->shape_scale, mover->shape ? mover->shape : "null");
            assert(!jostle_part(jostle_find(client, 3), 0));
            const JostlePart *part;
            for (size_t i = 0; (part = jostle_part(jostle_find(client, 1), i)); i++) {
                printf("[%.6f", part->radius);
                for (size_t k = 0; k < 2 * part->count; k++)
                    printf(", %.6f", part->points[k]);
                puts("]");
            }""")
        movers = self.server.call("get")["movers"]
        for (angle, omega, _, _), mover in zip(seen, movers[:3]):
            self.assertAlmostEqual(math.remainder(angle - mover["angle"], math.tau), 0, delta=2e-4)
            self.assertAlmostEqual(omega, mover["omega"], delta=0.004)
        self.assertEqual([row[2:] for row in (seen[0], seen[2])],
                         [[1, movers[0]["shape"]], [1, None]])
        self.assertAlmostEqual(seen[1][2] * seen[1][3]["box"][0], movers[1]["shape"]["box"][0], 5)
        for got, part, (radius, *corners) in zip((box, capsule, circle), movers[0]["shape"], [
                (0, (-2, -0.5), (2, -0.5), (2, 0.5), (-2, 0.5)), (0.25, (0, -1), (0, 1)),
                (0.5, (0, 0))]):
            wanted = [radius, *(a + b for corner in corners for a, b in zip(corner, part["at"]))]
            for pair in zip(got, wanted, strict=True):
                self.assertAlmostEqual(*pair, 5)

    def test_a_spin_of_more_than_a_turn_a_snapshot_is_drawn_at_its_true_angle(self):
        scene = ("{size: [2000, 20], "
                 "movers: [{at: [9, 9], velocity: [15, 0], omega: 150, spin: true}]}")
        # It turns 10 radians a metre. A busy machine may skip a snapshot, which ends a run.
        self.run_connected(r"""
            jostle_join(client, NULL, "{\"role\": \"spectator\", \"rate\": 20}");
            double last = 0;
            for (int run = 0; run < 40;) {
                jostle_poll(client, 3);
                const JostleMover *top = jostle_world(client) ? jostle_mover(client, 0) : NULL;
                if (!top || top->x == last)
                    continue;
                last = top->x;
                double turns = (10 * (top->x - 9) - top->angle) / 6.283185307 + 0.01;
                run = turns - (long)turns < 0.02 ? run + 1 : 0;
            }""", self.file("a.yaml", scene))

    def test_forces_at_a_point_and_a_torque_alone_are_held_and_end(self):
        replies = self.run_among_shapes(r"""
            assert(jostle_push_at(client, 1, 0, 1, 501, 0, 0) == JOSTLE_EINVAL);
            assert(jostle_push_at(client, 1, 0, 1, 0, 0, 2e12) == JOSTLE_EINVAL);
            assert(jostle_pull_at(client, 1, 0, 1, 0, -501) == JOSTLE_EINVAL);
            static char last[4096] = "[]";
            for (int step = 0; step < 6; step++) {
                assert(0 == (step == 0   ? jostle_push_at(client, 1, 0, 3, 2, 0, -1)
                             : step == 1 ? jostle_push_at(client, 1, 0, 3, 2, 0, 4)
                             : step == 2 ? jostle_push_at(client, 1, 0, 0, 0, 0, 4)
                             : step == 3 ? jostle_push_at(client, 1, 0, 0, 2, 0, 0)
                             : step == 4 ? jostle_pull_at(client, 1, 9, 9, 0, 1)
                                         : jostle_pull(client, 1, 9, 9)));
                const char *reply, *list;
                do {
                    jostle_poll(client, 10);
                    assert(jostle_call(client, "{\"op\": \"pushes\"}", 60000, &reply) == 0);
                    list = strchr(reply, '[');
                } while (strncmp(list, last, strlen(last)) == 0);
                sprintf(last, "%.*s", (int)(strrchr(list, ']') + 1 - list), list);
                puts(last);
            }""")
        self.assertEqual([[(push.get("to", push["force"]), push.get("point"), push.get("torque"))
                           for push in pushes] for pushes in replies],
                         [[([0, 3], [2, 0], -1)], [([0, 3], [2, 0], 4)], [([0, 0], None, 4)], [],
                          [([9, 9], [0, 1], None)], [([9, 9], None, None)]])

    def test_the_example_waits_for_a_daemon_and_pushes(self):
        port = free_port()
        follower = self.start([BIN.parent / "tests/follower"],
                              env={**os.environ, "JOSTLE_SERVER": f"127.0.0.1:{port}"})
        self.daemon(self.file("a.yaml", "player: {at: [10, 30], mass: 10}"), port=port)
        output = follower.communicate(timeout=PATIENCE)[0]
        self.assertGreater(float(re.match(r"at (\S+), 30.00 with 1 ", output)[1]), 10)

    def test_it_exports_its_header_and_nothing_else(self):
        header = (ROOT / "client/lib/include/jostle.h").read_text()
        symbols = subprocess.check_output(["nm", "-D", "--defined-only",
                                           BIN.parent / "lib/libjostle.so"], text=True)
        self.assertEqual(set(re.findall(r" T (\w+)", symbols)),
                         set(re.findall(r"^JOSTLE_API .*?(jostle_\w+)\(", header, re.M)))

    def test_leaving_ends_a_join_that_is_under_way(self):
        self.run_connected(r"""
            jostle_join(client, "ada", NULL);
            jostle_poll(client, 0);
            jostle_call(client, "{\"op\": \"leave\"}", 60000, NULL);
            assert(jostle_status(client)->state == JOSTLE_IDLE);""")

    def test_a_huge_command_is_refused_and_the_connection_goes_on(self):
        self.run_connected(r"""
            static char text[2000000];
            sprintf(text, "{\"op\": \"tell\", \"data\": \"%*s\"}", 1500000, "");
            assert(jostle_send(client, text) == JOSTLE_EINVAL);
            assert(jostle_join(client, text, NULL) == JOSTLE_EINVAL);
            sprintf(text, "{\"op\": \"tell\", \"data\": \"%*s\"}", 100000, "");
            assert(jostle_call(client, text, 60000, NULL) == JOSTLE_EREFUSED);""")

    def test_values_that_cannot_be_sent_and_a_lack_of_sockets_are_named(self):
        self.run_connected(r"""
            assert(jostle_send(client,
                               "{\"op\": \"say\", \"data\": \"\\u0000\"}") == JOSTLE_EINVAL);
            assert(jostle_send(client, "{\"op\": \"say\", \"data\": 10000000000000000000}") < 0);
            assert(jostle_join(client, NULL, "{\"rate\": 1, \"rate\": 2}") == JOSTLE_EINVAL);
            static Jostle *more[600];
            int count = 0, result;
            while (count < 600 && (result = jostle_connect(NULL, &more[count])) == 0)
                count++;
            assert(result == JOSTLE_ENOSOCKET);
            while (count)
                jostle_close(more[--count]);""")

    def test_a_call_keeps_to_its_timeout(self):
        self.run_connected(r"""
            assert(jostle_poll(client, -1) == JOSTLE_EINVAL);
            assert(jostle_call(client, "{\"op\": \"hello\"}", -1, NULL) == JOSTLE_EINVAL);
            jostle_simulate_lag(client, 0.04, 0);
            assert(jostle_call(client, "{\"op\": \"hello\"}", 1, NULL) == JOSTLE_ETIMEDOUT);""")
