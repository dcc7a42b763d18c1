"""What outlasts a connection: a thread sends heartbeats, reconnects and regains the seat."""
import contextlib
import itertools
import secrets
import threading
import time
from collections.abc import Iterator

from ._errors import Error, Refused, Unreachable
from ._holds import ENDINGS, NOTED_OPS, Holds, ending_of
from ._identity import Identity
from ._itinerary import Itinerary
from ._link import Dropped, Json, Link, Moved, encode
from ._seat import Seat
from ._snapshot import Snapshot
from ._stream import Stream

PROTOCOL = 1
BEAT_SECONDS = 0.25
PING_SECONDS = 1.0
SURVEY_SECONDS = 2.0
CLOSE_SECONDS = 2.0
PARTING_SECONDS = 1.0
REGAIN_SECONDS = 2.0  # at one daemon of several
ROOMLESS_OPS = {"hello", "rooms", "nodes", "drain"}
REPEATABLE_OPS = {"hello", "rooms", "get", "geometry", "players", "pushes", "query", "stats",
                  "view", "board", "nodes"}


class Session:
    def __init__(self, address: str, room: str | None, rights: Json, timeout: float,
                 identity: Identity) -> None:
        self.identity = identity
        self._itinerary = Itinerary(address)
        self._room = room
        self._rights = rights
        self._timeout = timeout
        self._name = f"python-{secrets.token_hex(6)}"
        self._refs = itertools.count(1)
        self._unseated_holds = Holds()
        self._seat: Seat | None = None
        self._seating = threading.Lock()  # held while the seat or the connection changes
        self._closed = threading.Event()
        self._roused = threading.Event()
        self._ready = threading.Condition()
        self._link = Link(address)
        try:
            hello = self._link.ask(encode({"op": "hello"}), self._deadline())
            if hello["protocol"] != PROTOCOL:
                raise Error(f"the daemon speaks protocol {hello['protocol']}, not {PROTOCOL}")
        except BaseException:
            self._link.close()
            raise
        self._max_command_bytes: int = hello["limits"]["command_bytes"]
        self.features: list[str] = hello.get("features", [])
        self._surveyor: threading.Thread | None = None
        if "cluster" in self.features:
            self._survey()
            self._surveyor = threading.Thread(target=self._keep_surveying, name="jostle-survey",
                                              daemon=True)
            self._surveyor.start()
        self._upkeep = threading.Thread(target=self._keep_alive, name="jostle-upkeep", daemon=True)
        self._upkeep.start()

    def call(self, command: Json) -> Json:
        op = command["op"]
        body = self._encode(command)
        repeatable = op in REPEATABLE_OPS or (op in ENDINGS and "for" not in command)
        deadline = self._deadline()
        link, stream = self._await_link(deadline)
        while True:
            try:
                reply = link.ask(body, deadline, slow=op in ("step", "drain"))
                self._itinerary.note_success()
                break
            except Moved as moved:
                seat = self._seated()
                if (seat and seat.reply["room"] != moved.room) or time.monotonic() >= deadline:
                    raise
                self._move_on(link, moved.server)
                link, stream = self._await_link(deadline)
                continue
            except Dropped as drop:
                if not drop.may_have_run and op != "drain":
                    link, stream = self._await_link(deadline)
                    continue
                doubt = Unreachable(f"{drop}, so {op} may or may not have run")
                if op == "drain" or not (repeatable or stream):  # it might drain another
                    raise doubt from None
            if op == "step":
                deadline = self._deadline()
            earlier = stream
            link, stream = self._await_link(deadline)
            if not (repeatable or (stream and earlier and stream.shares_refs_with(
                    earlier, deadline - time.monotonic()))):
                raise doubt
        for each in command.get("before") or [command]:
            if each["op"] in NOTED_OPS:
                self._holds().note(each)
        if op == "view" and (seat := self._seat):
            seat.view = {key: value for key, value in command.items() if key != "op"}
        elif op == "rename" and (seat := self._seat):
            seat.note_name(reply["name"])
        return reply

    def join(self, request: Json) -> Json:
        deadline = self._deadline()
        while True:
            link, _ = self._await_link(deadline)
            try:
                return self._take_seat(link, request, deadline)
            except Moved as moved:
                if time.monotonic() >= deadline:
                    raise
                self._move_on(link, moved.server)

    def _take_seat(self, link: Link, request: Json, deadline: float) -> Json:
        with self._seating:
            if self._seated():
                raise Refused("bad_request", "this client has a seat already; leave it first")
            self._let_go(deadline)
            self._drop_seat()
            self._seat = Seat(link, request, self._encode, self.identity, self._roused.set,
                              deadline)
            self._itinerary.note_success(self._seat.reply)
            return dict(self._seat.reply)

    def leave(self) -> Json:
        deadline = self._deadline()
        while True:
            link, _ = self._await_link(deadline)
            with self._seating:
                is_over = True
                try:
                    return link.ask(self._encode({"op": "leave"}), deadline)
                except Moved as moved:
                    is_over = time.monotonic() >= deadline
                    if is_over:
                        raise
                    self._move_on(link, moved.server)
                finally:
                    if is_over:
                        self._drop_seat()

    def snapshots(self) -> Iterator[Snapshot]:
        if not self._seat:
            raise Error("there are no snapshots before a join")
        return self._follow(self._seat)

    def close(self) -> None:
        if self._closed.is_set():
            return
        self._closed.set()
        self._roused.set()
        with self._ready:
            self._ready.notify_all()
        with self._seating:
            deadline = time.monotonic() + CLOSE_SECONDS
            try:
                with contextlib.suppress(Error):
                    if self._seated():
                        self._link.ask(self._encode({"op": "leave"}), deadline)
                    else:
                        self._let_go(deadline)
            finally:
                self._link.close()
                self._drop_seat()
        self._upkeep.join()
        if self._surveyor:
            self._surveyor.join()

    def _follow(self, seat: Seat) -> Iterator[Snapshot]:
        while True:
            ended = seat.inbox.ended
            if snapshot := seat.inbox.take(BEAT_SECONDS):
                yield snapshot
            elif ended:
                if seat.inbox.error:
                    raise seat.inbox.error
                return
            else:
                try:
                    self._await_link(self._deadline())
                except Error:
                    if not self._closed.is_set():
                        raise

    def _deadline(self) -> float:
        return time.monotonic() + self._timeout

    def _seated(self) -> Seat | None:
        seat = self._seat
        return seat if seat and not seat.inbox.ended else None

    def _holds(self) -> Holds:
        seat = self._seated()
        return seat.holds if seat else self._unseated_holds

    def _drop_seat(self) -> None:
        if self._seat:
            self._seat.stream.stop()
            self._seat.inbox.end()

    def _encode(self, command: Json) -> bytes:
        common = {**self._rights, "ref": f"{self._name}-{next(self._refs)}"}
        if self._room is not None and command["op"] not in ROOMLESS_OPS:
            common["room"] = self._room
        if not self._seated() and command["op"] != "join":
            common["as"] = self._name  # so that a new connection replaces the old one's forces
            if isinstance(before := command.get("before"), (list, tuple)):
                command = {**command, "before": [{"as": self._name, **each} for each in before]}
        body = encode({**common, **command})
        if len(body) > self._max_command_bytes:
            raise Refused("too_large", f"a command may have {self._max_command_bytes} bytes, "
                                       f"and this one has {len(body)}")
        return body

    def _await_link(self, deadline: float) -> tuple[Link, Stream | None]:
        with self._ready:
            while True:
                if self._closed.is_set():
                    raise Error("the client is closed")
                if self._link.alive and not self._link.is_retiring:
                    seat = self._seated()
                    return self._link, seat.stream if seat else None
                if time.monotonic() >= deadline:
                    raise Unreachable(f"the daemon at {self._itinerary.address} has not come back "
                                      f"in {self._timeout:g} s")
                self._ready.wait(min(deadline - time.monotonic(), BEAT_SECONDS))

    def _held(self, link: Link, deadline: float) -> list[Json]:
        seat = self._seated()
        return self._holds().commands(seat.reply.get("mover") if seat else None,
                                      lambda command: link.ask(self._encode(command), deadline))

    def _let_go(self, deadline: float) -> None:
        """Ends the held forces. They would not lapse by themselves in a paused room."""
        for command in self._held(self._link, deadline):
            with contextlib.suppress(Refused):
                self._link.ask(self._encode(ending_of(command)), deadline)
        self._unseated_holds.clear()

    def _move_on(self, link: Link, address: str) -> None:
        """Only a seat's refs are known there, so without one it waits for every reply."""
        if link.is_retiring or not link.alive:
            return
        link.is_retiring = True
        self._itinerary.send_to(address)
        link.retire(PARTING_SECONDS if self._seated() else self._timeout)
        self._roused.set()

    def _keep_alive(self) -> None:
        while True:
            self._roused.wait(BEAT_SECONDS)
            self._roused.clear()
            if self._closed.is_set():
                return
            if self._link.alive:
                self._beat()
            # A join or a leave may be waiting for its reply, and heartbeats must go on.
            if not self._seating.acquire(blocking=False):
                continue
            try:
                with contextlib.suppress(Error):  # the next beat tries again
                    if not self._closed.is_set():
                        self._reconnect()
            finally:
                self._seating.release()

    def _beat(self) -> None:
        if not self._seated():  # a seat's acks are its heartbeats
            self._link.post(self._encode({"op": "ack", "n": 0}))
        if time.monotonic() - self._link.heard_at > PING_SECONDS:
            self._link.post(encode({"op": "hello"}))

    def _survey(self) -> None:
        with contextlib.suppress(Error):
            self._itinerary.note_success(
                self._link.ask(self._encode({"op": "nodes"}), self._deadline()))

    def _keep_surveying(self) -> None:
        """Daemons come and go, and a client without a seat is told of none."""
        while not self._closed.wait(SURVEY_SECONDS):
            if self._link.alive and not self._link.is_retiring and not self._seated():
                self._survey()

    def _reconnect(self) -> None:
        seat = self._seated()
        if seat and seat.stream.moved_to:
            self._move_on(self._link, seat.stream.moved_to)
            seat.stream.moved_to = None
        if self._link.alive and (self._link.is_retiring or not (seat and seat.stream.stalled)):
            return
        try:
            link = self._link if self._link.alive else Link(self._itinerary.address)
            self._restore(link, seat)
        except Moved as moved:
            self._itinerary.send_to(moved.server)
            self._roused.set()
            return
        except Error:
            self._itinerary.fall_back()
            raise
        with self._ready:
            self._link = link
            self._ready.notify_all()

    def _restore(self, link: Link, seat: Seat | None) -> None:
        try:
            if seat:
                patience = REGAIN_SECONDS if self._itinerary.choices > 1 else self._timeout
                seat.regain(link, time.monotonic() + patience)
                self._itinerary.note_success(seat.reply)
            deadline = self._deadline()
            for command in self._held(link, deadline):
                with contextlib.suppress(Refused):
                    link.ask(self._encode(command), deadline)
        except BaseException:
            link.close()
            raise
