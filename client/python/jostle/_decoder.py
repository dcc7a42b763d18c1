"""The binary stream's parts and sections, and the input that acks them."""
import json
from collections.abc import Callable
from typing import Any, NamedTuple

from ._tiles import Item, Row, apply_code
from ._turns import Turn, apply_turns

INPUT, PART = 1, 2
CLOCK, CONTEXT, STATE, EVENTS, TILES, TURNS = 1, 2, 3, 4, 5, 7
COLUMNS = 64
COUNTER_WRAP = 1 << 32


class Context(NamedTuple):
    epoch: int
    geometry: int
    rate: int
    stride: int
    paused: int
    players: int
    player: int
    seat_plus_one: int
    mover: int
    speed_percent: int


class Frame(NamedTuple):
    """One snapshot, in the stream's units. Later ones leave it as it is."""
    tick: int
    context: Context
    state: dict[str, Any]
    events: list[dict[str, Any]]
    tiles: dict[int, list[Row]]
    turns: dict[int, list[Turn]]  # by tile too


class _Bytes:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._at = 0

    def left(self) -> int:
        return len(self._data) - self._at

    def take(self, count: int) -> bytes:
        if count > self.left():
            raise ValueError("a message is cut short")
        self._at += count
        return self._data[self._at - count:self._at]

    def varint(self) -> int:
        value = 0
        for shift in range(0, 64, 7):
            byte, = self.take(1)
            value |= (byte & 127) << shift
            if byte < 128:
                return value
        raise ValueError("a varint is too long")

    def sized(self) -> bytes:
        return self.take(self.varint())


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _varint(value >> 7)


class Decoder:
    def __init__(self) -> None:
        self._last: Frame | None = None  # None while out of step
        self._pieces: list[bytes] = []
        self._n = 0
        self._parts_received = 0
        self._expected = 1, 0

    @property
    def needs_keyframe(self) -> bool:
        return self._last is None and not self._pieces

    def ack(self) -> bytes:
        """An input without forces: those go as commands, so that a refusal is heard."""
        serial = forces = 0
        numbers = self._n, self._parts_received, serial, forces
        return bytes([INPUT, self.needs_keyframe]) + b"".join(map(_varint, numbers))

    def feed(self, message: bytes) -> Frame | None:
        """Returns the snapshot that this message completes, if it does."""
        if message[:1] != bytes([PART]):
            return None
        try:
            payload = self._assemble(_Bytes(message[1:]))
            if payload is None:
                return None
            self._last = self._decode(_Bytes(payload))
        except (ValueError, KeyError):
            self._last, self._pieces = None, []
        return self._last

    def _assemble(self, message: _Bytes) -> bytes | None:
        n, part, parts = message.varint(), message.varint(), message.varint()
        if (n, part) != self._expected:
            self._last, self._pieces = None, []
        self._n, self._parts_received = n, part + 1
        self._expected = (n, part + 1) if part + 1 < parts else ((n + 1) % COUNTER_WRAP, 0)
        if part != len(self._pieces):
            return None
        self._pieces.append(message.take(message.left()))
        if len(self._pieces) < parts:
            return None
        payload, self._pieces = b"".join(self._pieces), []
        return payload

    def _decode(self, payload: _Bytes) -> Frame | None:
        sections = {}
        while payload.left():
            kind, = payload.take(1)
            sections[kind] = payload.sized()
        tiles = _Bytes(sections[TILES])
        keyframe = tiles.take(1)[0] & 1
        if not keyframe and not self._last:
            return None
        base = None if keyframe else self._last
        if base and CONTEXT not in sections:
            context = base.context
        else:
            numbers = _Bytes(sections[CONTEXT])
            context = Context(*(numbers.varint() for _ in Context._fields))
        state = base.state if base and STATE not in sections else json.loads(sections[STATE])
        events = json.loads(sections.get(EVENTS, b"[]"))
        if not (context.rate and isinstance(state, dict) and isinstance(events, list)):
            raise ValueError("a section is malformed")
        tiles.varint()  # the span, which only interpolation needs
        travel, window = tiles.varint(), tiles.take(4)
        return Frame(_Bytes(sections[CLOCK]).varint(), context, state, events,
                     _apply_codes(base.tiles if base else {}, window, tiles, apply_code, travel),
                     _apply_codes(base.turns if base else {}, window,
                                  _Bytes(sections.get(TURNS, b"")), apply_turns, travel))


def _apply_codes(old: dict[int, list[Item]], window: bytes, section: _Bytes,
                 apply: Callable[[list[Item], bytes, int], list[Item]],
                 travel: int) -> dict[int, list[Item]]:
    left, bottom, right, top = window
    tiles = {number: rows for number, rows in old.items()
             if number == 0 or (left <= (number - 1) % COLUMNS <= right
                                and bottom <= (number - 1) // COLUMNS <= top)}
    number = -1
    while section.left():
        number += section.varint() + 1
        tiles[number] = apply(tiles.get(number, []), section.sized(), travel)
    return tiles
