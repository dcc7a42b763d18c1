"""What the client raises."""


class Error(Exception):
    """The base of this package's exceptions."""


class Refused(Error):
    """A command was refused, and changed nothing."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return f"{self.message} ({self.code})"


class SeatLost(Error):
    """The daemon took the seat away."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason

    def __str__(self) -> str:
        return f"the seat was lost: {self.reason}"


class Unreachable(Error, ConnectionError):
    """The daemon did not answer. A command that was on its way may or may not have run."""
