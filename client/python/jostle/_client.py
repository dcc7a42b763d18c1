"""The daemon's commands as methods."""
import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, TypeVar

from ._identity import Identity
from ._link import Json
from ._session import Session
from ._snapshot import Snapshot

DEFAULT_ADDRESS = "tcp://127.0.0.1:7700"

Vector = Sequence[float] | str
NameOrId = str | int
_Self = TypeVar("_Self", bound="Client")


def _given(**fields: Any) -> Json:
    return {key: value for key, value in fields.items() if value is not None}


def _lasting(seconds: float | None) -> Json:
    return {} if seconds is None else {"for": seconds}


class Client:
    """A connection to one room. A command returns the daemon's reply, or raises `Refused`."""

    def __init__(self, address: str | None = None, *, room: str | None = None,
                 token: str | None = None, password: str | None = None,
                 identity: str | None = None, timeout: float = 10.0) -> None:
        if not timeout > 0:
            raise ValueError("timeout must be above 0")
        if token is None:
            token = os.environ.get("JOSTLE_TOKEN")
        if identity is None:
            identity = os.environ.get("JOSTLE_IDENTITY")
        self._session = Session(address or os.environ.get("JOSTLE_SERVER") or DEFAULT_ADDRESS,
                                room, _given(token=token or None, password=password), timeout,
                                Identity(identity))

    @property
    def identity(self) -> str | None:
        """The token that it joins with. Give a guest's to a later client, to be the same user."""
        return self._session.identity.token

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Leaves the seat, ends the forces that have no duration, and disconnects."""
        self._session.close()

    def call(self, op: str, /, **fields: Any) -> Json:
        """Sends a command as it is, for an op or a field that no method has."""
        if op in ("join", "leave", "ack"):
            raise ValueError(f"call() cannot send {op}: join() and leave() look after the seat")
        return self._session.call({**fields, "op": op})

    def _paged(self, op: str, lists: Sequence[str], fields: Json) -> Json:
        whole = self.call(op, **fields)
        while "next" in whole:
            page = self.call(op, **fields, after=whole.pop("next"))
            if page.get("geometry") != whole.get("geometry"):
                whole = self.call(op, **fields)  # pages of two versions do not add up
                continue
            for key in lists:
                whole[key] += page[key]
            whole.update(_given(next=page.get("next")))
        return whole

    # Reading

    def hello(self) -> Json:
        """The daemon's release, protocol, ops and limits, and whether this client is an admin."""
        return self.call("hello")

    def rooms(self) -> Json:
        """The open rooms."""
        return self.call("rooms")

    def nodes(self) -> Json:
        """The daemons of the cluster."""
        return self.call("nodes")

    def drain(self) -> Json:
        """Moves every room off the daemon that this client is with now."""
        return self.call("drain")

    def get(self, mover: NameOrId | None = None) -> Json:
        """The room with all its movers, or with one and its forces, in full precision."""
        return self._paged("get", ["movers"], _given(mover=mover))

    def mover(self, mover: NameOrId) -> Json:
        """One mover's keys and forces, in full precision."""
        found: Json = self.get(mover)["movers"][0]
        return found

    def link(self, link: NameOrId) -> Json:
        """One link's keys, with its `position`, `speed` and `force`."""
        found: Json = self.call("get", link=link)["link"]
        return found

    def geometry(self, *, since: int | None = None) -> Json:
        """The world's size and medium, and its walls, zones and links: all, or the changed ones."""
        return self._paged("geometry", ["walls", "zones", "links"], _given(since=since))

    def players(self, *, role: str | None = None) -> Json:
        """All the players and spectators, or those of one role."""
        return self._paged("players", ["players"], _given(role=role))

    def pushes(self, *, box: Sequence[float] | None = None) -> Json:
        """The forces that clients hold."""
        return self.call("pushes", **_given(box=box))

    def query(self, *, ray: Sequence[Vector] | None = None, box: Sequence[float] | None = None,
              circle: Sequence[float] | None = None, points: Sequence[Vector] | None = None,
              hits: Sequence[str] | str | None = None, radius: float | None = None,
              ignore: Sequence[NameOrId] | NameOrId | None = None,
              touching: bool | None = None, tick: float | None = None,
              player: NameOrId | None = None) -> Json:
        """The first `hit` along a ray, or the ids of all the `movers` in a shape.

        With `tick` they are taken as they were then, and with `player` as that one's screen had
        them.
        """
        return self._paged("query", ["movers"],
                           _given(ray=ray, box=box, circle=circle, points=points, hits=hits,
                                  radius=radius, ignore=ignore, touching=touching, tick=tick,
                                  player=player))

    def stats(self) -> Json:
        """The daemon's counters."""
        return self.call("stats")

    def board(self, board: str, *, limit: int | None = None) -> Json:
        """The best `rows` of a board, and where `you` stand."""
        return self.call("board", board=board, **_given(limit=limit, identity=self.identity))

    # Forces

    def push(self, force: Vector = (0, 0), *, mover: NameOrId | None = None,
             seconds: float | None = None, point: Vector | None = None,
             torque: float | None = None, tick: int | None = None) -> Json:
        """Holds a force and a torque on a mover, by default the player's own. Zero ends them."""
        return self.call("push", force=force, **_lasting(seconds),
                         **_given(mover=mover, point=point, torque=torque, tick=tick))

    def pull(self, to: Vector | None, *, mover: NameOrId | None = None,
             seconds: float | None = None, point: Vector | None = None,
             tick: int | None = None) -> Json:
        """Draws a mover, by default the player's own, to a point. None lets go."""
        return self.call("pull", to=to, **_lasting(seconds),
                         **_given(mover=mover, point=point, tick=tick))

    def blow(self, force: Vector, *, seconds: float | None = None,
             tick: int | None = None) -> Json:
        """Holds a wind on every mover. (0, 0) ends it."""
        return self.call("blow", force=force, **_given(tick=tick), **_lasting(seconds))

    def input(self, buttons: Sequence[str] = (), *, aim: Vector | None = None,
              seen: float | None = None, tick: int | None = None) -> Json:
        """Holds the scene's actions down, and aims, in place of what it held."""
        return self.call("input", buttons=[buttons] if isinstance(buttons, str) else list(buttons),
                         **_given(aim=aim, seen=seen, tick=tick))

    # A seat

    def join(self, name: str | None = None, *, role: Literal["player", "spectator"] = "player",
             rate: float | None = None, view: Mapping[str, Any] | None = None,
             events: Sequence[str] | None = None, resume: str | None = None,
             shapes: bool = True, scene: str | None = None, private: bool = False,
             code: str | None = None, params: Mapping[str, Any] | None = None,
             data: Any = None) -> Json:
        """Takes a seat, and starts the snapshots.

        `scene` finds a match, or with `private` makes one, whose `code` is in the reply.
        """
        return self._session.join(_given(
            name=name, role=role, rate=rate, events=events, view=dict(view) if view else None,
            resume=resume, shapes=shapes if "shapes" in self._session.features else None,
            scene=scene, private=private or None, code=code,
            params=dict(params) if params else None, data=data))

    def snapshots(self) -> Iterator[Snapshot]:
        """Yields the newest snapshot, with every event since the last, until the client leaves."""
        return self._session.snapshots()

    def view(self, *, box: Sequence[float] | None = None, follow: NameOrId | None = None,
             radius: float | None = None) -> Json:
        """Limits snapshots to an area or, with no arguments, lifts the limit."""
        return self.call("view", **_given(box=box, follow=follow, radius=radius))

    def say(self, data: Any) -> Json:
        """Sends a message to the rules or, in a room without any, to everyone."""
        return self.call("say", data=data)

    def chat(self, text: str) -> Json:
        """Talks to the whole room."""
        return self.call("chat", text=text)

    def rename(self, name: str) -> Json:
        """Changes the player's name, and its mover's label."""
        return self.call("rename", name=name)

    def leave(self) -> Json:
        """Gives up the seat, and the player's movers."""
        return self._session.leave()

    # Admin commands

    def spawn(self, **keys: Any) -> Json:
        """Adds a mover or a group, or else a `wall`, a `zone` or a `link`."""
        return self.call("spawn", **keys)

    def set(self, mover: NameOrId | None = None, **keys: Any) -> Json:
        """Changes a mover, a `wall`, a `zone`, a `link` or the medium. None unsets a key."""
        return self.call("set", **_given(mover=mover), **keys)

    def remove(self, mover: NameOrId | None = None, *, wall: NameOrId | None = None,
               zone: NameOrId | None = None, link: NameOrId | None = None) -> Json:
        """Removes a mover, a wall, a zone or a link."""
        return self.call("remove", **_given(mover=mover, wall=wall, zone=zone, link=link))

    def impulse(self, impulse: Vector, *, mover: NameOrId, point: Vector | None = None) -> Json:
        """Strikes a mover with so many newton seconds."""
        return self.call("impulse", mover=mover, impulse=impulse, **_given(point=point))

    def release(self, mover: NameOrId | None = None) -> Json:
        """Ends every client's forces, on all movers or on one."""
        return self.call("release", **_given(mover=mover))

    def tell(self, data: Any, *, player: NameOrId | None = None) -> Json:
        """Sends a message to all players, or to one."""
        return self.call("tell", data=data, **_given(player=player))

    def state(self, key: str, value: Any, *, to: NameOrId | None = None) -> Json:
        """Sets a key of the room's state, or only for a player's id, a team or "rules".

        None deletes it.
        """
        return self.call("state", key=key, value=value, **_given(to=to))

    def timer(self, name: str, *, delay: float | None = None, every: float | None = None,
              data: Any = None) -> Json:
        """Sets a timer or, with neither `delay` nor `every`, cancels it."""
        return self.call("timer", name=name, **_given(delay=delay, every=every, data=data))

    def pause(self) -> Json:
        """Stops the room's time."""
        return self.call("pause")

    def resume(self) -> Json:
        """Lets a paused room run."""
        return self.call("resume")

    def step(self, ticks: int = 1, *, before: Sequence[Mapping[str, Any]] | None = None,
             every: int | None = None, movers: Sequence[NameOrId] | None = None,
             events: Sequence[str] | None = None) -> Json:
        """Runs the commands in `before`, and then a paused room that far, however long that takes.

        With `every` or `movers` the reply has `samples`, and with `events` those and the `state`.
        It has `interrupted` and `ticks` if the room was resumed or closed on the way.
        """
        return self.call("step", ticks=ticks,
                         **_given(before=before, every=every, movers=movers, events=events))

    def save(self, name: str) -> Json:
        """Keeps the world, the state, the timers and the random numbers, in the daemon's memory."""
        return self.call("save", name=name)

    def restore(self, name: str) -> Json:
        """Goes back to what was saved under that name."""
        return self.call("restore", name=name)

    def reload(self) -> Json:
        """Reads the room's scene and rules again."""
        return self.call("reload")

    def reset(self, *, clear: bool = False, scene: str | None = None,
              seed: int | None = None) -> Json:
        """Rebuilds the scene or goes to one of its levels and, with `clear`, empties the state."""
        return self.call("reset", **_given(clear=clear or None, scene=scene, seed=seed))

    def open_room(self, room: str, *, scene: str | None = None, seed: int | None = None,
                  params: Mapping[str, Any] | None = None) -> Json:
        """Opens a room. This client stays in its own."""
        return self.call("open", room=room, **_given(scene=scene, seed=seed, params=params))

    def close_room(self, room: str) -> Json:
        """Closes a room."""
        return self.call("close", room=room)

    def evict(self, player: NameOrId) -> Json:
        """Takes a player's seat away."""
        return self.call("evict", player=player)

    def lock(self) -> Json:
        """Refuses new players."""
        return self.call("lock")

    def unlock(self) -> Json:
        """Takes new players again."""
        return self.call("unlock")

    def team(self, player: NameOrId, team: str | None) -> Json:
        """Puts a player in a team, or with None in none."""
        return self.call("team", player=player, team=team)

    def profile(self, key: str | None = None, value: Any = None, *,
                player: NameOrId | None = None, user: str | None = None) -> Json:
        """Sets a key of a user's profile; None deletes it. Without a key, gives the `profile`."""
        change = {} if key is None else {"key": key, "value": value}
        return self.call("profile", **change, **_given(player=player, user=user))

    def tally(self, board: str, add: float = 1, *, player: NameOrId | None = None,
              user: str | None = None) -> Json:
        """Adds to a user's `score` on a board."""
        return self.call("tally", board=board, add=add, **_given(player=player, user=user))

    def ban(self, player: NameOrId | None = None, *, user: str | None = None) -> Json:
        """Evicts a user from every room, and keeps them out."""
        return self.call("ban", **_given(player=player, user=user))

    def unban(self, user: str) -> Json:
        """Lets a banned user in again."""
        return self.call("unban", user=user)

    def seek(self, tick: int) -> Json:
        """In a replay, goes to that tick."""
        return self.call("seek", tick=tick)

    def speed(self, speed: float) -> Json:
        """In a replay, plays this many times as fast."""
        return self.call("speed", speed=speed)
