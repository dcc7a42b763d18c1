"""libjostle, as a program outside the project meets it."""
import os
import re
import subprocess

from harness import BIN, PATIENCE, ROOT, SANITIZED, Case, free_port

PROGRAM = """
#include <assert.h>
#include <jostle.h>
#include <stdio.h>

int main(void) {
    Jostle *client;
    assert(jostle_connect(NULL, &client) == 0);
    assert(jostle_call(client, "{\\"op\\": \\"hello\\"}", 60000, NULL) == 0);
    %s
    jostle_close(client);
}
"""


class LibraryTest(Case):
    def run_connected(self, statements):
        program, library = self.folder / "program", BIN.parent / "lib"
        subprocess.check_call(["cc", self.file("program.c", PROGRAM % statements), "-o", program,
                               f"-I{ROOT}/client/lib/include", f"-L{library}", "-ljostle",
                               f"-Wl,-rpath,{library}",
                               *(["-fsanitize=address,undefined"] if SANITIZED else [])])
        subprocess.check_call([program], timeout=PATIENCE,
                              env={**os.environ, "JOSTLE_SERVER": self.daemon().address})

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
