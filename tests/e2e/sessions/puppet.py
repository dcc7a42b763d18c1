"""Drives the Python client from standard input, for test_sessions.py."""
import json
import sys
import threading

import jostle

client = jostle.Client(sys.argv[1], timeout=60)
printing = threading.Lock()
latest = None


def report(**fields):
    with printing:
        print(json.dumps(fields), flush=True)


def follow():
    global latest
    seat = None
    try:
        for snapshot in client.snapshots():
            latest = snapshot
            for event in snapshot.events:
                report(event=event)
            if seat != (seat := [snapshot.player, snapshot.epoch]):
                report(seat=seat)
    except jostle.SeatLost:
        report(ended=True)


def send(command):
    try:
        report(reply={**client.call(command.pop("op"), **command), "ok": True})
    except jostle.Error as error:
        report(reply={"ok": False, "error": getattr(error, "code", str(error))})


with client:
    for line in sys.stdin:
        verb, rest = line.rstrip("\n").split(" ", 1)
        if verb == "join":
            client.join(rest)
            threading.Thread(target=follow, daemon=True).start()
        elif verb == "push":
            client.push((float(rest), 0))
        elif verb == "look":
            report(sees=latest.find(rest) is not None)
        else:
            threading.Thread(target=send, args=[json.loads(rest)], daemon=True).start()
