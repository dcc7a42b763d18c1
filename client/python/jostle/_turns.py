"""A tile's angles and shapes in the binary stream."""
import functools
import json
import math
from typing import Any, NamedTuple

from ._tiles import Bits, drop_removed, signed

ANGLE_BITS = 14
ANGLE_UNITS = 1 << ANGLE_BITS
OMEGA_UNITS = 1024


class SentShape(NamedTuple):
    text: bytes
    radius: float  # of a mover whose shape has the size that the text gives


class Turn(NamedTuple):
    id: int
    angle: int
    omega: int
    shape: SentShape | None

    def radians(self) -> float:
        return math.remainder(self.angle / ANGLE_UNITS, 1) * math.tau

    def radians_a_second(self) -> float:
        return self.omega / OMEGA_UNITS * math.tau


@functools.lru_cache(maxsize=1024)
def shape_at(shape: SentShape, radius: float) -> Any:
    """The shape of a mover of this radius."""
    def scaled(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: item if key == "angle" else scaled(item) for key, item in value.items()}
        if isinstance(value, list):
            return [scaled(item) for item in value]
        return value * (radius / shape.radius) if isinstance(value, int | float) else value

    return scaled(json.loads(shape.text))


def apply_turns(turns: list[Turn], code: bytes, travel: int) -> list[Turn]:
    """Returns a new list, so that earlier snapshots can keep the old one."""
    bits = Bits(code)
    turns = _advance(drop_removed(turns, bits), bits, travel)
    if added := _additions(bits):
        turns = sorted(turns + added, key=lambda turn: turn.id)
    return turns


def _advance(turns: list[Turn], bits: Bits, travel: int) -> list[Turn]:
    omega_order, angle_order = bits.take(4), bits.take(4)
    advanced = []
    for mover, angle, omega, shape in turns:
        new_omega = omega
        if bits.take(1):
            new_omega += signed(bits.code(omega_order))
            angle += signed(bits.code(angle_order))
        angle += ((omega + new_omega) * travel + 32768) >> 16
        advanced.append(Turn(mover, angle % ANGLE_UNITS, new_omega, shape))
    return advanced


def _additions(bits: Bits) -> list[Turn]:
    added = []
    shapes: list[SentShape] = []
    mover = 0
    for _ in range(bits.code(0)):
        mover += bits.code(3) + 1
        angle, omega = bits.take(ANGLE_BITS), signed(bits.code(6))
        added.append(Turn(mover, angle, omega, _read_shape(bits, shapes)))
    return added


def _read_shape(bits: Bits, shapes: list[SentShape]) -> SentShape | None:
    code = bits.code(1)
    if code > len(shapes) + 1:
        raise ValueError("a shape is older than its tile's code")
    if code != 1:
        return shapes[1 - code] if code else None
    radius = bits.single()
    shape = SentShape(bytes(bits.take(8) for _ in range(bits.code(6))), radius)
    if not (radius > 0 and isinstance(shape_at(shape, radius), dict | list)):
        raise ValueError("a shape is malformed")
    shapes.append(shape)
    return shape
