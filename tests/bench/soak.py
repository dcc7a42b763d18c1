"""Ten minutes of mixed bots on both transports, while 20,000 other connections come and go."""
import os
import socket
import struct
import time

from running import Daemon, running, scratch, summary_of

MINUTES = 10
VISITS = 20000
COMMAND = b'{"op":"rooms"}'


def visit(daemon: Daemon, by_web: bool) -> None:
    host, port = (daemon.web if by_web else daemon.address).split(":")
    with socket.create_connection((host, int(port))) as connection:
        connection.sendall(
            b"GET /ws HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
            b"Sec-WebSocket-Key: MDEyMzQ1Njc4OWFiY2RlZg==\r\nSec-WebSocket-Version: 13\r\n\r\n"
            if by_web else b"\0SP\0\0\x30\0\0")
        connection.recv(4096)
        connection.sendall((bytes([0x81, 0x80 | len(COMMAND), 0, 0, 0, 0]) if by_web
                            else struct.pack(">QI", len(COMMAND) + 4, 1 << 31)) + COMMAND)
        assert connection.recv(4096)


def main() -> None:
    with scratch() as folder, running(folder, "cells", "--data", "data") as daemon:
        bots = ["--clients", 100, "--view", 40, "--duration", 60 * MINUTES + 5,
                "--bot", "wander:5,chase,idle,slow,churn:2"]
        loads = [daemon.start_load(*bots), daemon.start_load(*bots, "--server", "ws://WEB")]
        first = daemon.client.stats()
        start = time.monotonic()
        print("minute     MB  descriptors  players  ticks behind the clock")
        for minute in range(1, MINUTES + 1):
            for index in range(VISITS // 2 if minute in (3, 4) else 0):
                visit(daemon, index % 2 == 1)
            time.sleep(max(start + 60 * minute - time.monotonic(), 0))
            stats = daemon.client.stats()
            behind = 60 * (stats["uptime"] - first["uptime"]) - (stats["ticks"] - first["ticks"])
            print(f"{minute:>6}{stats['memory_bytes'] / 1e6:>7.1f}"
                  f"{len(os.listdir(f'/proc/{daemon.process.pid}/fd')):>13}{stats['players']:>9}"
                  f"{behind:>10.1f}", flush=True)
        for transport, summary in zip(("nanomsg", "WebSocket"), map(summary_of, loads)):
            print(f"{transport}: {summary['errors']:.0f} errors, latency p99"
                  f" {summary['latency_ms']['p99']:.0f} ms")


if __name__ == "__main__":
    main()
