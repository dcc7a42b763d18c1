"""The world as the caller sees it."""
from dataclasses import dataclass, field
from typing import Any

from ._decoder import Frame
from ._tiles import Row
from ._turns import Turn, shape_at

STEPS_PER_METRE = 512
STEPS_PER_METRE_PER_SECOND = 32


@dataclass(slots=True, kw_only=True)
class Mover:
    """A mover in a snapshot. `at` is in steps of 1/512 m, and `velocity` of 1/32 m/s."""
    id: int
    at: tuple[float, float]
    velocity: tuple[float, float]
    radius: float
    teleports: int
    name: str | None
    kind: str | None
    label: str | None
    color: str | None
    owner: int | None
    shared: bool
    fixed: bool
    sensor: bool
    data: Any
    angle: float = 0.0
    omega: float = 0.0
    shape: dict[str, Any] | list[dict[str, Any]] | None = None
    sprite: str | None = None


@dataclass(slots=True, kw_only=True)
class Snapshot:
    """Everything in view at one tick, and the events since the snapshot taken before it."""
    tick: int
    time: float
    epoch: int
    geometry: int
    paused: bool
    speed: float
    players: int
    player: int
    seat: int | None
    me: Mover | None
    state: dict[str, Any]
    movers: dict[int, Mover] = field(repr=False)
    events: list[dict[str, Any]]

    def find(self, name: str) -> Mover | None:
        """The mover of that name, if it is in view."""
        return next((mover for mover in self.movers.values() if mover.name == name), None)


def build_snapshot(frame: Frame, events: list[dict[str, Any]]) -> Snapshot:
    rows = sorted((row for tile in frame.tiles.values() for row in tile), key=lambda row: row[0])
    movers = {row[0]: _build_mover(row) for row in rows}
    for tile in frame.turns.values():
        for turn in tile:
            if mover := movers.get(turn.id):
                _orient(mover, turn)
    context = frame.context
    return Snapshot(
        tick=frame.tick, time=frame.tick / context.rate, epoch=context.epoch,
        geometry=context.geometry, paused=bool(context.paused), speed=context.speed_percent / 100,
        players=context.players, player=context.player,
        seat=context.seat_plus_one - 1 if context.seat_plus_one else None,
        me=movers.get(context.mover), state=dict(frame.state), movers=movers, events=events)


def _orient(mover: Mover, turn: Turn) -> None:
    mover.angle, mover.omega = turn.radians(), turn.radians_a_second()
    mover.shape = shape_at(turn.shape, mover.radius) if turn.shape else None


def _build_mover(row: Row) -> Mover:
    mover, x, y, vx, vy, teleports, radius, look = row
    return Mover(
        id=mover, at=(x / STEPS_PER_METRE, y / STEPS_PER_METRE),
        velocity=(vx / STEPS_PER_METRE_PER_SECOND, vy / STEPS_PER_METRE_PER_SECOND),
        radius=radius, teleports=teleports, name=look.get("name"), kind=look.get("kind"),
        label=look.get("label"), color=look.get("color"), owner=look.get("owner"),
        shared=look.get("shared", True), fixed=look.get("fixed", False),
        sensor=look.get("sensor", False), data=look.get("data"), sprite=look.get("sprite"))
