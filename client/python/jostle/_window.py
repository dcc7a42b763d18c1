"""Keeps the commands of many threads within what the daemon remembers."""
import contextlib
import threading
from collections.abc import Iterator

# The daemon knows a repeat of any of the last 64 changes. They may run in any order, so a command
# can be overtaken by those before it as well as by those after.
SIZE = 32


class Window:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._next = 0
        self._unanswered: set[int] = set()

    @contextlib.contextmanager
    def turn(self, *, is_awaited: bool) -> Iterator[None]:
        """Waits until no command that is SIZE older than this one is unanswered.

        Others do not wait for one that is not `is_awaited`, such as a long step.
        """
        with self._changed:
            self._changed.wait_for(
                lambda: self._next - min(self._unanswered, default=self._next) < SIZE)
            number = self._next
            self._next += 1
            if is_awaited:
                self._unanswered.add(number)
        try:
            yield
        finally:
            with self._changed:
                self._unanswered.discard(number)
                self._changed.notify_all()
