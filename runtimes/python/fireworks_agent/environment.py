"""Variables that last for one call, and the watch on secrets that arrive only after a restore."""

import os
from collections.abc import Callable
from typing import NamedTuple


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
    """Notes the first look-up of a withheld secret. Copying or iterating the environment meets none: they are unset."""

    def __init__(self, names: list[str], current_place: Callable[[], str]) -> None:
        self.names = names
        self._read: SecretRead | None = None
        withheld = {name.encode() for name in names}
        watch = self

        class WatchedVariables(dict[bytes, bytes]):
            def __missing__(self, key: bytes) -> bytes:
                if key in withheld and watch._read is None:
                    watch._read = SecretRead(key.decode(), current_place())
                raise KeyError(key)

        if withheld:
            _store_variables_in(WatchedVariables)

    def take_read(self) -> SecretRead | None:
        read, self._read = self._read, None
        return read

    def stop(self) -> None:
        if self.names:
            _store_variables_in(dict)
        self.names, self._read = [], None


def _store_variables_in(kind: type[dict[bytes, bytes]]) -> None:
    # Both views share one private dict, so this also reaches references taken with `from os import environ`.
    os.environ._data = os.environb._data = kind(os.environb._data)  # type: ignore[attr-defined]
