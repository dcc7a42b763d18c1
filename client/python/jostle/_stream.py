"""What follows one join: decoded and acked in a thread of its own, so replies need not wait."""
import json
import queue
import threading
import time
from collections.abc import Callable

from ._decoder import Decoder
from ._errors import SeatLost
from ._inbox import Inbox
from ._link import Link

ACK_SECONDS = 0.25
ACK_BYTES = 48 << 10
QUIET_SECONDS = 2.5  # 1.5 s more than the longest interval between snapshots


class Stream:
    def __init__(self, link: Link, inbox: Inbox, on_notice: Callable[[], None]) -> None:
        self._on_notice = on_notice
        self._link = link
        self._inbox = inbox
        # Acks follow decoding and the daemon waits for them, which keeps this queue short.
        self._messages: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._decoder = Decoder()
        self._begun = threading.Event()
        self._thread = threading.Thread(target=self._run, name="jostle-stream", daemon=True)
        self.tenure = ""  # names the seat, however often it is resumed
        self.epoch: int | None = None
        self.stalled = False
        self.moved_to: str | None = None

    def receive(self, message: bytes) -> None:
        self._messages.put(message)

    def start(self, tenure: str) -> None:
        self.tenure = tenure
        self._thread.start()

    def stop(self) -> None:
        """Finishes what has come, which may end with the farewell."""
        self._messages.put(None)
        self._thread.join()

    def shares_refs_with(self, earlier: "Stream", seconds: float) -> bool:
        """Whether the daemon still knows the earlier stream's refs: same seat, and no restart."""
        return (self.tenure == earlier.tenure and self._begun.wait(seconds)
                and self.epoch == earlier.epoch)

    def _run(self) -> None:
        heard_at = ack_at = time.monotonic()
        unacked = 0
        while not self._inbox.ended:
            if unacked >= ACK_BYTES or time.monotonic() >= ack_at:
                self._link.post(self._decoder.ack())
                unacked, ack_at = 0, time.monotonic() + ACK_SECONDS
            try:
                message = self._messages.get(timeout=max(ack_at - time.monotonic(), 0))
            except queue.Empty:
                self.stalled |= time.monotonic() - heard_at > QUIET_SECONDS
                continue
            if message is None:
                return
            needed_keyframe = self._decoder.needs_keyframe
            self._handle(message)
            if self._decoder.needs_keyframe and not needed_keyframe:
                ack_at = 0
            heard_at = time.monotonic()
            unacked += len(message)

    def _handle(self, message: bytes) -> None:
        if message.startswith(b"{"):
            notice = json.loads(message)
            if notice.get("type") != "closed":
                return
            if notice["reason"] in ("timeout", "moved"):
                self.moved_to = notice.get("server")
                self.stalled = True
                self._on_notice()
            else:
                self._inbox.end(SeatLost(notice["reason"]))
        elif frame := self._decoder.feed(message):
            self.epoch = frame.context.epoch
            self._begun.set()
            self._inbox.put(frame, self.tenure)
