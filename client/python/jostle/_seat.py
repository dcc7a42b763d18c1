"""A place in a room, and how to get it back."""
from collections.abc import Callable

from ._errors import Refused
from ._holds import Holds
from ._identity import Identity
from ._inbox import Inbox
from ._link import Json, Link
from ._stream import Stream


class Seat:
    def __init__(self, link: Link, request: Json, encode: Callable[[Json], bytes],
                 identity: Identity, on_notice: Callable[[], None], deadline: float) -> None:
        request = dict(request)
        self._on_notice = on_notice
        self.inbox = Inbox()
        self.holds = Holds()
        self.view: Json = request.pop("view", {})
        self._encode = encode
        self._identity = identity
        self._request = request
        self._join(link, {"view": self.view} if self.view else {}, None, deadline)
        self._request.pop("resume", None)
        # A seat that has to be taken afresh is in the same room, or in any public match.
        if "code" in self.reply:
            self._request["code"] = self.reply["code"]
        elif "scene" not in request:
            self._request["room"] = self.reply["room"]

    def note_name(self, name: str) -> None:
        """A seat that has to be taken afresh is taken under the new name."""
        self._request["name"] = name

    def regain(self, link: Link, deadline: float) -> None:
        """Resumes the seat or, if it is gone, joins afresh."""
        self.stream.stop()
        if self.inbox.ended:
            return
        # not_found may be about the mover that the view follows, so try without that too.
        views: list[Json] = [{"view": self.view}, {}] if self.view else [{}]
        attempts = [{"resume": self.reply["resume"], **view} for view in views] + views
        for attempt in attempts:
            resuming = "resume" in attempt
            try:
                self._join(link, attempt, self.stream.tenure if resuming else None, deadline)
                if not resuming:
                    self.holds.clear()
                return
            except Refused as refusal:
                if refusal.code in ("busy", "moved"):
                    raise
                if refusal.code != "not_found" or attempt is attempts[-1]:
                    self.inbox.end(refusal)
                    return

    def _join(self, link: Link, extra: Json, tenure: str | None, deadline: float) -> None:
        stream = Stream(link, self.inbox, self._on_notice)
        command = {**self._request, **extra, "op": "join", "format": "binary"}

        def ask() -> Json:
            body = self._encode({**command, **self._identity.fields()})
            return link.ask(body, deadline, listener=stream.receive)

        try:
            self.reply: Json = ask()
        except Refused as refusal:
            if not self._identity.drop_if_stale(refusal):
                raise
            self.reply = ask()
        self._identity.keep(self.reply)
        stream.start(tenure or self.reply["resume"])
        self.stream: Stream = stream
