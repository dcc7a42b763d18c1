"""Finding the daemon, keeping hold of it, and saying why not."""
import os
import signal
import subprocess

from harness import BIN, PATIENCE, Case, run, wait_for
from silent_relay import SilentRelay

# Stands in for DNS, so that no test asks a real server.
RESOLVER = r"""
#define _GNU_SOURCE
#include <dlfcn.h>
#include <netdb.h>
#include <string.h>

int getaddrinfo(const char *host, const char *port, const struct addrinfo *hints,
                struct addrinfo **found) {
    __typeof__(getaddrinfo) *real = dlsym(RTLD_NEXT, "getaddrinfo");
    if (strcmp(host, "game_server") == 0)
        return real("127.0.0.1", port, hints, found);
    if (strcmp(host, "six") == 0)
        return real("::1", port, hints, found);
    if (strcmp(host, "both") == 0)
        return real("::1", port, hints, found) || real("127.0.0.1", port, hints,
                                                       &(*found)->ai_next);
    return EAI_NONAME;
}
"""
COMMANDS = (["hello"], ["load", "--clients", "2", "--duration", "300ms"])


class ReachingTest(Case):
    def test_every_kind_of_host_name_is_reached_and_an_unknown_one_is_named(self):
        resolver = self.folder / "resolver.so"
        subprocess.check_call(["cc", "-shared", "-fPIC", self.file("resolver.c", RESOLVER), "-ldl",
                               "-o", resolver])
        variables = {**os.environ, "LD_PRELOAD": str(resolver),
                     "ASAN_OPTIONS": "verify_asan_link_order=0"}
        daemon = self.daemon()
        servers = [f"game_server:{daemon.port}", f"both:{daemon.port}"]
        try:
            servers.append(f"six:{SilentRelay(self, daemon.port, '::1').port}")
        except OSError:
            print("this machine has no IPv6 loopback, so that name is not tried")
        for command in COMMANDS:
            for server in servers:
                result = run("jostle", *command, "--server", server, env=variables)
                self.assertEqual(result.returncode, 0, (server, result.stderr))
            self.assertFails(run("jostle", *command, "--server", "typo:7700", env=variables), 1,
                             "cannot find the host typo")

    def test_the_web_port_given_by_mistake_is_recognised(self):
        daemon = self.daemon()
        for command in COMMANDS:
            self.assertFails(run("jostle", *command, "--server", f"127.0.0.1:{daemon.port + 1}"), 1,
                             f"try --server {daemon.address}")

    def test_watch_dials_again_when_the_link_goes_silent(self):
        daemon = self.daemon("gas")
        relay = SilentRelay(self, daemon.port)
        watch = self.start([BIN / "jostle", "watch", "--rate", "2", "--server",
                            f"127.0.0.1:{relay.port}"],
                           stdout=subprocess.DEVNULL)
        wait_for(daemon.players)
        relay.cut()
        wait_for(lambda: "is back as player 1" in daemon.log() or watch.poll() is not None)
        self.assertIsNone(watch.poll())


class ProcessTest(Case):
    def start_client(self, daemon, command, **options):
        joins = daemon.log().count("joined")
        client = self.start([BIN / "jostle", "--server", daemon.address, *command],
                            stdout=subprocess.DEVNULL, **options)
        wait_for(lambda: daemon.log().count("joined") >= joins + (2 if "load" in command else 1))
        return client

    def test_a_client_tidies_up_and_then_dies_of_its_signal(self):
        daemon = self.daemon()
        for command in (["watch"], ["load", "--clients", "1"], ["view", "--seconds", "5m"]):
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                client = self.start_client(daemon, command)
                client.send_signal(number)
                self.assertEqual(client.wait(PATIENCE), -number)
                wait_for(lambda: not daemon.players())

    def test_nohup_holds_for_both_programs(self):
        def nohup():
            signal.signal(signal.SIGHUP, signal.SIG_IGN)

        daemon = self.daemon(preexec_fn=nohup)
        load = self.start_client(daemon, ["load", "--clients", "1", "--duration", "5m"],
                                 preexec_fn=nohup)
        for process in (load, daemon.process):
            process.send_signal(signal.SIGHUP)
        inputs = daemon.call("stats")["inputs"]
        wait_for(lambda: daemon.call("stats")["inputs"] > inputs + 20)
        self.assertIsNone(load.poll())

    def test_closed_standard_streams_are_not_taken_for_sockets(self):
        daemon = self.daemon(preexec_fn=lambda: [os.close(0), os.close(1)])
        for stream in (0, 1):
            self.assertEqual(os.readlink(f"/proc/{daemon.process.pid}/fd/{stream}"), "/dev/null")
        self.assertFails(daemon.jostle("hello", preexec_fn=lambda: os.close(1)), 1, "cannot write")
