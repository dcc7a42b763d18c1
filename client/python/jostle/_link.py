"""One connection: nanomsg's TCP mapping, and commands repeated until they are answered."""
import contextlib
import itertools
import json
import queue
import socket
import struct
import threading
import time
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from ._errors import Refused, Unreachable
from ._window import Window

Json = dict[str, Any]

REQ_GREETING = b"\0SP\0\0\x30\0\0"
REP_GREETING = b"\0SP\0\0\x31\0\0"
HEADER = struct.Struct(">QI")
ID_BYTES = 4
ID_MARK = 1 << 31
MAX_MESSAGE_BYTES = 16 << 20  # far above the daemon's limit: a longer one is a broken stream
CONNECT_SECONDS = 1.5
RETRY_SECONDS = 1.0
BUSY_SECONDS = 0.1
SILENCE_SECONDS = 5.0
STOPPING = "the daemon is stopping"


class Dropped(Unreachable):
    """This connection is over. Another may do better."""

    def __init__(self, message: str, may_have_run: bool) -> None:
        super().__init__(message)
        self.may_have_run = may_have_run


class Moved(Refused):
    """The room is at another daemon of the cluster."""

    def __init__(self, reply: Json) -> None:
        super().__init__(reply["error"], reply["message"])
        self.room: str = reply["room"]
        self.server: str = reply["server"]


def parse_address(address: str) -> tuple[str, int]:
    with contextlib.suppress(ValueError):
        url = urlsplit(address if "://" in address else f"tcp://{address}")
        if url.scheme == "tcp" and url.hostname and url.port and not url.path:
            return url.hostname, url.port
    raise ValueError(f"{address!r} is not an address: use tcp://HOST:PORT or HOST:PORT")


def encode(command: Json) -> bytes:
    text = _ENCODER.encode(command)
    _check_keys(command)
    return text.encode()


def _check_keys(value: dict[Any, Any] | list[Any] | tuple[Any, ...]) -> None:
    """JSON's encoder would turn None into "null", and True into "true"."""
    if isinstance(value, dict):
        for key in value:
            if type(key) is not str and (not isinstance(key, (str, int)) or isinstance(key, bool)):
                raise TypeError(f"the key {key!r} cannot be sent: use text or a whole number")
    for item in value.values() if isinstance(value, dict) else value:
        if isinstance(item, (dict, list, tuple)):
            _check_keys(item)


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):  # NumPy's arrays and numbers, and array.array
        return value.tolist()
    raise TypeError(f"a {type(value).__name__} cannot be sent as JSON")


_ENCODER = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False, allow_nan=False,
                            default=_plain)


def _dial(host: str, port: int) -> socket.socket:
    places = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    last_error = OSError("the host has no address")
    for family, kind, protocol, _, place in places:
        deadline = time.monotonic() + CONNECT_SECONDS / len(places)
        try:
            with contextlib.ExitStack() as on_failure:
                peer = on_failure.enter_context(socket.socket(family, kind, protocol))
                peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                peer.settimeout(CONNECT_SECONDS / len(places))
                peer.connect(place)
                _greet(peer, deadline)
                on_failure.pop_all()
                return peer
        except OSError as error:
            last_error = error
    raise last_error


def _greet(peer: socket.socket, deadline: float) -> None:
    greeting = b""
    try:
        peer.sendall(REQ_GREETING)
        while greeting != REP_GREETING and REP_GREETING.startswith(greeting):
            peer.settimeout(max(deadline - time.monotonic(), 0.01))
            more = peer.recv(len(REP_GREETING) - len(greeting))
            if not more:
                raise ConnectionError
            greeting += more
    except ConnectionError:
        raise OSError("it hung up; a daemon does so when it has too many connections") from None
    except socket.timeout:
        pass
    if greeting != REP_GREETING:
        raise OSError("what listens there is not a daemon's nanomsg port; "
                      "if it is the web port, try one lower")


class Link:
    def __init__(self, address: str) -> None:
        try:
            self._socket = _dial(*parse_address(address))
        except OSError as error:
            raise Unreachable(f"no daemon answers at {address}: {error.strerror or error}. "
                              "Is jostled running?") from None
        self._socket.settimeout(SILENCE_SECONDS)
        self._address = address
        self._ids = itertools.count(1)
        self._sending = threading.Lock()
        self._window = Window()
        self._waiting: dict[int, queue.SimpleQueue[Json | None]] = {}
        self._listener: tuple[int, Callable[[bytes], None]] | None = None
        self.alive = True
        self.is_retiring = False
        self.heard_at = time.monotonic()
        self._reader = threading.Thread(target=self._read, name="jostle-link", daemon=True)
        self._reader.start()

    def close(self) -> None:
        self._hang_up()
        self._reader.join()

    def retire(self, seconds: float) -> None:
        """Hangs up once the daemon has given the replies that it owes, or has had that long."""
        deadline = time.monotonic() + seconds
        while self._waiting and self.alive and time.monotonic() < deadline:
            time.sleep(0.002)
        self._hang_up()

    def post(self, body: bytes, request: int | None = None) -> None:
        """Sends without waiting for a reply. A failure shows in `alive`."""
        frame = HEADER.pack(ID_BYTES + len(body), request or self._new_id()) + body
        with self._sending:
            try:
                self._socket.sendall(frame)
            except OSError:
                self._hang_up()
            except BaseException:  # Ctrl-C: half a frame would garble all that follow
                self._hang_up()
                raise

    def ask(self, body: bytes, deadline: float, *, slow: bool = False,
            listener: Callable[[bytes], None] | None = None) -> Json:
        """A slow command may outlast the deadline. `listener` gets a join's stream."""
        with self._window.turn(is_awaited=not slow):
            return self._ask(body, deadline, slow, listener)

    def _ask(self, body: bytes, deadline: float, slow: bool,
             listener: Callable[[bytes], None] | None) -> Json:
        request = self._new_id()
        replies = self._waiting[request] = queue.SimpleQueue()
        if listener:
            self._listener = request, listener
        is_owed = False
        try:
            while self.alive:
                is_owed = True
                self.post(body, request)
                try:
                    reply = replies.get(timeout=RETRY_SECONDS)
                except queue.Empty:
                    if slow or time.monotonic() < deadline:
                        continue
                    raise Unreachable(f"the daemon at {self._address} did not reply") from None
                if reply is None:
                    break
                if reply.pop("ok"):
                    reply.pop("ref", None)
                    return reply
                if reply["error"] == "in_doubt":
                    raise Unreachable(reply["message"])
                if reply["error"] == "moved":
                    raise Moved(reply)
                if reply["error"] != "busy" or time.monotonic() >= deadline:
                    raise Refused(reply["error"], reply["message"])
                is_owed = False
                if not reply["message"].startswith(STOPPING):
                    time.sleep(BUSY_SECONDS)
                    continue
                # Another try could cross the daemon's end, and would then be in doubt.
                try:
                    while replies.get(timeout=max(0, deadline - time.monotonic())) is not None:
                        pass
                except queue.Empty:
                    raise Refused(reply["error"], reply["message"]) from None
                break
            raise Dropped(f"the connection to {self._address} dropped", is_owed)
        finally:
            del self._waiting[request]

    def _new_id(self) -> int:
        return ID_MARK | next(self._ids) % ID_MARK

    def _hang_up(self) -> None:
        self.alive = False
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def _read(self) -> None:
        try:
            with self._socket.makefile("rb") as source:
                while True:
                    length, request = HEADER.unpack(source.read(HEADER.size))
                    if not ID_BYTES <= length <= MAX_MESSAGE_BYTES:
                        break
                    body = source.read(length - ID_BYTES)
                    if len(body) < length - ID_BYTES:
                        break
                    self.heard_at = time.monotonic()
                    self._deliver(request, body)
        except (OSError, ValueError, struct.error):
            pass  # an end, a silence and a garbled message all call for a new connection
        finally:
            self._hang_up()
            with self._sending:
                self._socket.close()
            for replies in self._waiting.copy().values():
                replies.put(None)

    def _deliver(self, request: int, body: bytes) -> None:
        if body.startswith(b"{") and "ok" in (reply := json.loads(body)):
            if replies := self._waiting.get(request):
                replies.put(reply)
        elif (listener := self._listener) and listener[0] == request:
            listener[1](body)
