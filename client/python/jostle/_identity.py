"""Who the user is: a token that the caller gave, or the one that the daemon gave this guest."""
from ._errors import Refused
from ._link import Json


class Identity:
    def __init__(self, given: str | None) -> None:
        self.token = given or None
        self._is_given = bool(given)

    def fields(self) -> Json:
        return {"identity": self.token} if self.token else {}

    def keep(self, reply: Json) -> None:
        self.token = reply.get("identity", self.token)

    def drop_if_stale(self, refusal: Refused) -> bool:
        """A daemon without a data folder forgets its guests when it stops."""
        if self._is_given or not self.token or not refusal.message.startswith("identity:"):
            return False
        self.token = None
        return True
