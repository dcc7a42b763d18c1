"""A client for Jostle, the networked 2D physics server. Start with `Client`."""
from ._client import Client
from ._errors import Error, Refused, SeatLost, Unreachable
from ._lab import Lab
from ._snapshot import Mover, Snapshot

__all__ = ["Client", "Error", "Lab", "Mover", "Refused", "SeatLost", "Snapshot", "Unreachable"]
__version__ = "0.2.0"
