"""The buttons, and the forces without a duration, which a new connection has to send again."""
import contextlib
from collections.abc import Callable
from typing import Any

from ._errors import Refused
from ._link import Json

ENDINGS: dict[str, Json] = {"push": {"force": [0, 0]}, "pull": {"to": None},
                            "blow": {"force": [0, 0]}, "input": {"buttons": [], "aim": None}}
NOTED_OPS = {*ENDINGS, "release", "remove", "reset", "restore"}


def ending_of(command: Json) -> Json:
    """The command that ends the force which this one holds."""
    return {**{key: value for key, value in command.items() if key != "torque"},
            **ENDINGS[command["op"]]}


def _plain_copy(value: Any) -> Any:
    """The caller may change their vector afterwards, and it may be a tuple or an array."""
    if isinstance(value, (list, tuple)):
        return list(value)
    return value.tolist() if hasattr(value, "tolist") else value


def _is_ending(command: Json) -> bool:
    is_zero = all(command.get(key, value) == value for key, value in ENDINGS[command["op"]].items())
    return is_zero and not command.get("torque")


class Holds:
    def __init__(self) -> None:
        # Oldest first. An ending is kept only if it may be another name for a held mover.
        self._latest: dict[tuple[str, int | str | None], Json | None] = {}

    def note(self, command: Json) -> None:
        """Takes account of a command that succeeded."""
        if "room" in command:  # heartbeats go to the client's own room alone
            return
        command = {key: _plain_copy(value) for key, value in command.items()
                   if key not in ("tick", "seen")}
        op, mover = command["op"], command.get("mover")
        if op in ("reset", "restore") or (op == "release" and mover is None):
            self.clear()
        elif op in ("release", "remove") and mover is not None:
            self._end("push", mover)
            self._end("pull", mover)
        elif op in ENDINGS:
            if "for" in command or _is_ending(command):
                self._end(op, mover)
            else:
                self._latest.pop((op, mover), None)
                self._latest[op, mover] = command

    def clear(self) -> None:
        self._latest = {}

    def commands(self, own_mover: int | None, ask: Callable[[Json], Json]) -> list[Json]:
        """One for each force still held, though its mover was named in several ways."""
        by_id: dict[tuple[str, int | None], Json | None] = {}
        if any(self._latest.copy().values()):
            for (op, mover), command in self._latest.copy().items():
                with contextlib.suppress(Refused):
                    if isinstance(mover, str):
                        mover = int(ask({"op": "get", "mover": mover})["movers"][0]["id"])
                    by_id[op, mover or own_mover] = command
        return [command for command in by_id.values() if command]

    def _end(self, op: str, mover: int | str | None) -> None:
        self._latest.pop((op, mover), None)
        if any(command and held_op == op and type(held) is not type(mover)
               for (held_op, held), command in self._latest.copy().items()):
            self._latest[op, mover] = None
