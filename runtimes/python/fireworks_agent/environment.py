"""Variables that last for one call, and the watch on secrets that arrive only after a restore."""

import os
import sys
from collections.abc import Iterator
from types import FrameType
from typing import NamedTuple

from .failures import UserFiles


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


class SecretRead(NamedTuple):
    name: str
    place: str


class SecretWatch:
    """Notes the first look-up of a withheld secret, and the first copy of the environment, which will never hold it."""

    def __init__(self, names: list[str], files: UserFiles) -> None:
        self.names = names
        self.warnings: list[str] = []
        self._read: SecretRead | None = None
        withheld = {name.encode() for name in names}
        watch = self

        class WatchedVariables(dict[bytes, bytes]):
            def __missing__(self, key: bytes) -> bytes:
                if key in withheld and watch._read is None:
                    watch._read = SecretRead(key.decode(), files.current_place())
                raise KeyError(key)

            def __iter__(self) -> Iterator[bytes]:
                if watch.names and not watch.warnings and _is_for_settings(sys._getframe(1), files):
                    watch.warnings.append(
                        f"{files.current_place()}The environment is copied before the secrets are set, so that copy "
                        "lacks them. Read os.environ in the handler, or deploy with --secret NAME:load."
                    )
                return super().__iter__()

        if withheld:
            _store_variables_in(WatchedVariables)

    def take_read(self) -> SecretRead | None:
        read = self._read
        self._read = None
        return read

    def stop(self) -> None:
        was_watching = bool(self.names)
        self.names = []
        self._read = None
        if was_watching:
            _store_variables_in(dict)


def _is_for_settings(frame: FrameType, files: UserFiles) -> bool:
    """Other libraries list the variables for ends of their own, such as finding a proxy."""
    while frame.f_back and frame.f_globals.get("__name__") in ("os", "collections.abc"):
        frame = frame.f_back
    path = frame.f_code.co_filename
    return files.relative(path) is not None or "/pydantic_settings/" in path


def _store_variables_in(kind: type[dict[bytes, bytes]]) -> None:
    # Both views share one private dict, so this also reaches references taken with `from os import environ`.
    os.environ._data = os.environb._data = kind(os.environb._data)  # type: ignore[attr-defined]
