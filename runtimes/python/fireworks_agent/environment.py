"""Variables that last for one call, and the watch on secrets that arrive only after a restore."""

import os
import re
import sys
from collections.abc import Iterator
from types import FrameType

from .failures import UserFiles
from .obstacle import Obstacle, placed

# These modules list the variables only to find those whose names match.
_LISTS_ONLY = {"urllib.request": "_proxy$", "numba.core.config": "^NUMBA_"}
_STARTING_PROGRAMS = frozenset(("subprocess.Popen", "os.system", "os.posix_spawn", "os.fork"))


class CallVariables:
    def __init__(self) -> None:
        self._current: dict[str, str] = {}
        self._covered: dict[str, str | None] = {}

    def replace(self, variables: dict[str, str]) -> None:
        """Sets `variables`, and gives the last call's other names the values that they had before it."""
        for name in self._current.keys() - variables.keys():
            earlier = self._covered.pop(name)
            if earlier is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = earlier
        for name, value in variables.items():
            present = _peek(name)
            self._covered.setdefault(name, present)
            if present != value:
                os.environ[name] = value
        self._current = variables


def _peek(name: str) -> str | None:
    """Looks a variable up without the watch seeing it, and without the exception inside `os.environ.get`."""
    value: bytes | None = os.environb._data.get(name.encode())  # type: ignore[attr-defined]
    return None if value is None else os.fsdecode(value)


class SecretWatch:
    """Notes each way in which code could come to depend on a secret that is not there yet."""

    def __init__(self, names: list[str], files: UserFiles) -> None:
        self.names = names
        self.warnings: list[str] = []
        self._files = files
        self._read: Obstacle | None = None
        self._listing: Obstacle | None = None
        if not names:
            return
        withheld = {name.encode() for name in names}
        watch = self

        class WatchedVariables(dict[bytes, bytes]):
            def __missing__(self, key: bytes) -> bytes:
                if key in withheld and watch._read is None:
                    watch._read = placed({"kind": "secret", "subject": key.decode()}, files.current_place())
                raise KeyError(key)

            def __iter__(self) -> Iterator[bytes]:
                watch._note_listing(_wanted_by(sys._getframe(1), watch.names))
                return super().__iter__()

        store_variables_in(WatchedVariables)
        sys.addaudithook(self._on_event)

    def take_read(self) -> Obstacle | None:
        """The first look-up of a withheld secret by its name, since the last time that this was asked."""
        read = self._read
        self._read = None
        return read

    def take_obstacles(self) -> list[Obstacle]:
        """That look-up, and the first listing of the variables since the last time."""
        listing = self._listing
        self._listing = None
        return [obstacle for obstacle in (self.take_read(), listing) if obstacle is not None]

    def stop(self) -> None:
        was_watching = bool(self.names)
        self.names = []
        self._read = None
        if was_watching:
            store_variables_in(dict)

    def _on_event(self, event: str, arguments: object) -> None:
        """A new program gets the variables without listing them. An audit hook cannot be removed, so this is quick."""
        if self.names and event in _STARTING_PROGRAMS:
            self._note_listing(self.names)

    def _note_listing(self, wanted: list[str]) -> None:
        missed = [name for name in wanted if _peek(name) is None]
        if not missed or self._listing is not None:
            return
        place = self._files.current_place()
        self._listing = placed({"kind": "environment", "subject": missed[0]}, place)
        if not self.warnings:
            self.warnings.append(
                f"{place}The environment is copied before the secrets are set, so that copy lacks them. "
                "Read os.environ in an after_restore hook, or deploy with --secret NAME:load."
            )


def _wanted_by(frame: FrameType, names: list[str]) -> list[str]:
    """Those of the names that the code that lists the variables may be looking for."""
    while frame.f_back and frame.f_globals.get("__name__") in ("os", "collections.abc", "_collections_abc"):
        frame = frame.f_back
    pattern = _LISTS_ONLY.get(frame.f_globals.get("__name__", ""), "")
    return [name for name in names if re.search(pattern, name, re.IGNORECASE)]


def store_variables_in(kind: type[dict[bytes, bytes]]) -> None:
    # Both views share one private dict, so this also reaches references taken with `from os import environ`.
    os.environ._data = os.environb._data = kind(os.environb._data)  # type: ignore[attr-defined]
