"""What waits for the caller: the newest snapshot, and a bounded backlog of events."""
import json
import threading
from collections import deque

from ._decoder import Frame
from ._errors import Error
from ._link import Json
from ._snapshot import Snapshot, build_snapshot

MAX_EVENTS = 16384
MAX_EVENT_BYTES = 8 << 20


class Inbox:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._frame: Frame | None = None
        self._events: deque[str] = deque()  # as JSON, so that their size is known
        self._event_bytes = 0
        self._gap: Json | None = None
        self._numbering: tuple[str, int] | None = None
        self._seq = -1
        self.ended = False
        self.error: Error | None = None

    def put(self, frame: Frame, tenure: str) -> None:
        with self._changed:
            if self._numbering != (tenure, frame.context.epoch):
                self._numbering, self._seq = (tenure, frame.context.epoch), -1
            for event in frame.events:
                if event["seq"] > self._seq:
                    self._seq = event["seq"]
                    self._keep(event)
            self._frame = frame
            self._changed.notify_all()

    def end(self, error: Error | None = None) -> None:
        with self._changed:
            if not self.ended:
                self.error, self.ended = error, True
            self._changed.notify_all()

    def take(self, seconds: float) -> Snapshot | None:
        with self._changed:
            self._changed.wait_for(lambda: self._frame or self.ended, seconds)
            frame, gap, texts = self._frame, self._gap, self._events
            self._frame, self._gap, self._events, self._event_bytes = None, None, deque(), 0
        if frame is None:
            return None
        return build_snapshot(frame, ([gap] if gap else []) + [json.loads(text) for text in texts])

    def _keep(self, event: Json) -> None:
        self._events.append(json.dumps(event))
        self._event_bytes += len(self._events[-1])
        while len(self._events) > MAX_EVENTS or self._event_bytes > MAX_EVENT_BYTES:
            self._event_bytes -= len(self._events[0])
            oldest = json.loads(self._events.popleft())
            missed = oldest["missed"] if oldest["event"] == "gap" else 1
            self._gap = {"seq": oldest["seq"], "tick": oldest["tick"], "event": "gap",
                         "missed": missed + (self._gap["missed"] if self._gap else 0)}
