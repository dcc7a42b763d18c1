"""Which daemon of a cluster to dial next."""
import time
from typing import Any

QUICK_HOPS = 3  # two daemons may disagree for a moment about where a room is
HOP_SECONDS = 0.1


class Itinerary:
    def __init__(self, home: str) -> None:
        self.address = home
        self._home = home
        self._fallbacks: list[str] = []
        self._turn = 0
        self._hops = 0

    @property
    def choices(self) -> int:
        return len({self.address, self._home, *self._fallbacks})

    def send_to(self, address: str) -> None:
        self.address = address
        self._hops += 1
        if self._hops > QUICK_HOPS:
            time.sleep(HOP_SECONDS)

    def note_success(self, reply: dict[str, Any] | None = None) -> None:
        """The reply to a join, or to `nodes`, names the daemons to fall back on."""
        self._hops = 0
        if reply and "nodes" in reply:
            self._fallbacks = [node["server"] for node in reply["nodes"]]
            self._turn = 0

    def fall_back(self) -> None:
        self._turn += 1
        ring = [*self._fallbacks, self._home]
        self.address = ring[self._turn % len(ring)]
