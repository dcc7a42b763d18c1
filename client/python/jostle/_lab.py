"""A daemon of the program's own."""
import json
import os
import socket
import subprocess
import tempfile
import time
import weakref
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ._client import Client
from ._errors import Error
from ._link import encode

READY = "join with"


def _free_address() -> str:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"127.0.0.1:{probe.getsockname()[1]}"


def _stop(process: "subprocess.Popen[bytes]", folder: "tempfile.TemporaryDirectory[str]") -> None:
    process.terminate()
    process.wait()
    folder.cleanup()


def _write_scene(scene: Mapping[str, Any], rules: str | None, folder: Path) -> Path:
    keys = dict(scene)
    if rules is not None:
        keys["rules"] = "lab.lua"
        (folder / "lab.lua").write_text(rules, encoding="utf-8")
    elif "rules" in keys:
        keys["rules"] = os.path.abspath(keys["rules"])
    # A key on each line, so that the line in an error says something.
    text = json.dumps(json.loads(encode(keys)), indent=1)
    (folder / "lab.json").write_text(text, encoding="utf-8")
    return folder / "lab.json"


class Lab(Client):
    """Starts a daemon on a scene, paused, and is its client. Closing it stops the daemon."""

    def __init__(self, scene: Mapping[str, Any] | str | os.PathLike[str], *,
                 rules: str | None = None, paused: bool = True, flags: Sequence[str] = (),
                 timeout: float = 10.0) -> None:
        if rules is not None and not isinstance(scene, Mapping):
            raise ValueError("rules go with a scene that is given as a dict")
        folder = tempfile.TemporaryDirectory(prefix="jostle-")
        self._log = Path(folder.name, "log")
        self.address = _free_address()
        program = os.environ.get("JOSTLED") or "jostled"
        try:
            source = (_write_scene(scene, rules, Path(folder.name)) if isinstance(scene, Mapping)
                      else scene)
            with self._log.open("wb") as log:
                process = subprocess.Popen(
                    [program, "--listen", self.address, "--http", "off", *["--paused"] * paused,
                     *flags, "--", source],
                    stdin=subprocess.DEVNULL, stdout=log, stderr=log,
                    env={key: value for key, value in os.environ.items()
                         if key not in ("JOSTLE_ADMIN_TOKEN", "JOSTLE_PASSWORD", "JOSTLE_CLUSTER")})
        except BaseException as error:
            folder.cleanup()
            if isinstance(error, OSError):
                raise Error(f"cannot run {program}: {error.strerror}. Put it on the PATH, or set "
                            "JOSTLED to its path") from None
            raise
        self._stop = weakref.finalize(self, _stop, process, folder)
        try:
            self._await_start(process, time.monotonic() + timeout)
            super().__init__(self.address, token="", identity="", timeout=timeout)
        except BaseException:
            self._stop()
            raise

    def log(self) -> str:
        """What the daemon has logged, with the rules' errors and what they have printed."""
        return self._log.read_text(encoding="utf-8")

    def close(self) -> None:
        """Disconnects, and stops the daemon."""
        try:
            super().close()
        finally:
            self._stop()

    def _await_start(self, process: "subprocess.Popen[bytes]", deadline: float) -> None:
        while READY not in self.log():
            if process.poll() is not None or time.monotonic() > deadline:
                raise Error(f"the daemon did not start: {self.log().strip()}")
            time.sleep(0.002)
