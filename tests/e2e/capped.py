"""The daemon under a cap on memory and time, for the tests of docs/limits.md."""
import json
import os
import resource

from harness import SANITIZED, Case

KEY = "k" * 32
SCENE = {"size": [10000, 10000], "actions": ["fire"], "player": {"max_force": 1},
         "movers": [{"name": "a", "at": [900, 900]}]}


def cap(seconds=5):
    seconds *= 12 if SANITIZED else 1
    resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
    if not SANITIZED:  # the sanitizers reserve terabytes of address space
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


def hits(daemon, bound):
    return daemon.call("stats")["bounds"].get(bound, 0)


class CappedCase(Case):
    def capped_daemon(self, *flags, seconds=5, paused=True, environment=None, **scene):
        """`rules` is their text. The count of threads is fixed, since each takes address space."""
        if "rules" in scene:
            scene["rules"] = self.file("edge.lua", scene["rules"]).name
        path = self.file("edge.json", json.dumps({**SCENE, **scene}))
        return self.daemon(path, *["--paused"] * paused, "--threads", 2, *flags,
                           preexec_fn=lambda: cap(seconds),
                           env={**os.environ, "JOSTLE_IDENTITY_SECRET": KEY, **(environment or {})})

    def assertRefused(self, reply, words):
        self.assertFalse(reply["ok"], reply)
        self.assertIn(words, reply["message"])

    def assertServes(self, daemon):
        """Returns the newcomer that it has served."""
        newcomer = self.wire(daemon)
        newcomer.call("join", events=[])
        newcomer.call("push", force=[1, 0])
        return newcomer
