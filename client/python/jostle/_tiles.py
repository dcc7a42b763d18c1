"""A tile's code in the binary stream: removals, motion and additions."""
import json
import struct
from typing import Any, TypeVar

# id, x, y, vx, vy, teleports, radius and look. Plain tuples, since a world has very many.
Row = tuple[int, int, int, int, int, int, float, dict[str, Any]]

Item = TypeVar("Item")

NO_CORRECTION = (0, 0, 0, 0)


class Bits:
    """Held as text, since str.index and int() are Python's fastest way through bits."""

    def __init__(self, data: bytes) -> None:
        self._text = format(int.from_bytes(b"\1" + data, "big"), "b")
        self._at = 1

    def take(self, count: int) -> int:
        start = self._at
        self._at = end = start + count
        if end > len(self._text):
            raise ValueError("a tile's code is cut short")
        return int(self._text[start:end], 2)

    def code(self, order: int) -> int:
        zeros = self._text.index("1", self._at) - self._at
        return self.take(2 * zeros + order + 1) - (1 << order)

    def single(self) -> float:
        return float(struct.unpack(">f", self.take(32).to_bytes(4, "big"))[0])

    def nudge(self) -> tuple[int, int]:
        return divmod(self.take(3) + 1, 3)


def apply_code(rows: list[Row], code: bytes, travel: int) -> list[Row]:
    """Returns a new list, so that earlier snapshots can keep the old one."""
    bits = Bits(code)
    rows = _advance(drop_removed(rows, bits), bits, travel)
    if added := _additions(bits):
        rows = sorted(rows + added, key=lambda row: row[0])
    return rows


def signed(value: int) -> int:
    return (value >> 1) ^ -(value & 1)


def drop_removed(rows: list[Item], bits: Bits) -> list[Item]:
    kept: list[Item] = []
    start = 0
    for _ in range(bits.code(0)):
        removed = start + bits.code(3)
        if removed >= len(rows):
            raise ValueError("a removal is past the end of its tile")
        kept += rows[start:removed]
        start = removed + 1
    return kept + rows[start:]


def _corrections(bits: Bits, movers: int) -> list[tuple[int, int, int, int]]:
    corrections = [NO_CORRECTION] * movers
    count = bits.code(0)
    if not count:
        return corrections
    run_order, velocity_order, place_order = bits.take(4), bits.take(4), bits.take(4)
    index = -1
    for _ in range(count):
        index += bits.code(run_order) + 1
        if index >= movers:
            raise ValueError("a correction is past the end of its tile")
        cvx = cvy = cx = cy = 0
        if not bits.take(1):
            cx, cy = bits.nudge()
        elif not bits.take(1):
            cvx, cvy = bits.nudge()
            if not bits.take(1):
                cx, cy = bits.nudge()
        else:
            cvx, cvy = bits.code(velocity_order), bits.code(velocity_order)
            cx = bits.code(min(max(cvx.bit_length() + place_order - 8, 0), 31))
            cy = bits.code(min(max(cvy.bit_length() + place_order - 8, 0), 31))
        corrections[index] = signed(cvx), signed(cvy), signed(cx), signed(cy)
    return corrections


def _advance(rows: list[Row], bits: Bits, travel: int) -> list[Row]:
    slowing = bits.code(0)
    moved: list[Row] = []
    for row, (cvx, cvy, cx, cy) in zip(rows, _corrections(bits, len(rows))):
        mover, x, y, vx, vy, teleports, radius, look = row
        new_vx = vx - ((vx * slowing + 128) >> 8) + cvx
        new_vy = vy - ((vy * slowing + 128) >> 8) + cvy
        x += (((vx + new_vx) * travel + 32768) >> 16) + cx
        y += (((vy + new_vy) * travel + 32768) >> 16) + cy
        moved.append((mover, x, y, new_vx, new_vy, teleports, radius, look))
    return moved


def _additions(bits: Bits) -> list[Row]:
    added: list[Row] = []
    count = bits.code(0)
    id_order = bits.take(5) if count else 0
    mover = x = y = 0
    radius = 0.0
    looks: list[dict[str, Any]] = []
    for _ in range(count):
        mover += bits.code(id_order) + 1
        x += signed(bits.code(13))
        y += signed(bits.code(13))
        vx, vy = signed(bits.code(7)), signed(bits.code(7))
        teleports = bits.code(0)
        if bits.take(1):
            radius = bits.single()
        age = bits.code(1)
        if age > len(looks):
            raise ValueError("a look is older than its tile's code")
        if not age:
            look = json.loads(bytes(bits.take(8) for _ in range(bits.code(2))))
            if not isinstance(look, dict):
                raise ValueError("a look is not an object")
            looks.append(look)
        added.append((mover, x, y, vx, vy, teleports, radius, looks[-(age or 1)]))
    return added
