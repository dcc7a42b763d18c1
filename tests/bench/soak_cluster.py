"""Ten minutes of matches that open and close on three daemons, two of which keep ending."""
import os
import time
from contextlib import ExitStack

from cluster import redis_server
from running import Daemon, running, scratch, summary_of

MINUTES = 10
SCENE = ("size: [30, 30]\nmax_players: 2\nmatches: {max: 500, linger: 0.5}\n"
         "movers: [{count: 20, speed: 5}]\nplayer: {max_force: 9, damping: 1}\n")


def main() -> None:
    with ExitStack() as stack:
        redis = stack.enter_context(redis_server(stack.enter_context(scratch())))

        def start() -> Daemon:
            return stack.enter_context(running(stack.enter_context(scratch()), SCENE, *redis.flags))

        lasting, others = start(), [start(), start()]
        bots = ["--scene", "bench", "--clients", 30, "--rate", 10, "--input-rate", 5,
                "--duration", 60 * MINUTES + 5, "--bot", "wander,churn:5"]
        loads = [lasting.start_load(*bots), lasting.start_load(*bots, "--server", "ws://WEB")]
        begun = time.monotonic()
        print("minute  the lasting daemon's MB and descriptors  rooms  Redis's MB  then")
        for minute in range(1, MINUTES + 1):
            time.sleep(max(begun + 60 * minute - time.monotonic(), 0))
            is_crash = minute % 3 == 0
            ended_by = "kill -9" if is_crash else "SIGTERM"
            print(f"{minute:>6}{lasting.client.stats()['memory_bytes'] / 1e6:>27.1f}"
                  f"{len(os.listdir(f'/proc/{lasting.process.pid}/fd')):>14}"
                  f"{len(lasting.client.rooms()['rooms']):>7}"
                  f"{redis.figures()['memory'] / 1e6:>12.1f}  {ended_by}", flush=True)
            ending = others.pop(0).process
            (ending.kill if is_crash else ending.terminate)()
            ending.wait()
            others.append(start())
        for transport, summary in zip(("nanomsg", "WebSocket"), map(summary_of, loads)):
            print(f"{transport}: {summary['joins']:.0f} joins, {summary['errors']:.0f} errors,"
                  f" latency p99 {summary['latency_ms']['p99']:.0f} ms", summary["error_causes"])


if __name__ == "__main__":
    main()
