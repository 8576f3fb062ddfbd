"""Variables that last for one call, and the watch on secrets that arrive only after a restore."""

import os
from collections.abc import Callable, Iterable

from .failures import Failure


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
    """Notes the first look-up of a withheld secret. Copying or iterating the environment meets none: they are unset."""

    def __init__(self, names: Iterable[str], current_place: Callable[[], str]) -> None:
        self._read: tuple[str, str] | None = None
        withheld = {name.encode() for name in names}
        watch = self

        class WatchedVariables(dict[bytes, bytes]):
            def __missing__(self, key: bytes) -> bytes:
                if key in withheld and watch._read is None:
                    watch._read = (key.decode(), current_place())
                raise KeyError(key)

        if withheld:
            _store_variables_in(WatchedVariables)

    def check(self, during: str) -> None:
        """Raises if a secret was looked up since the last check."""
        read, self._read = self._read, None
        if read is not None:
            name, place = read
            raise Failure(
                "SECRET_READ_AT_LOAD",
                f"{place}The secret {name} is read during {during}, but is set only after a restore. "
                f"To have it from the load on, and so in the snapshot, deploy with --secret {name}:load.",
            )

    def stop(self) -> None:
        self._read = None
        _store_variables_in(dict)


def _store_variables_in(kind: type[dict[bytes, bytes]]) -> None:
    # Both views share one private dict, so this also reaches references taken with `from os import environ`.
    os.environ._data = os.environb._data = kind(os.environb._data)  # type: ignore[attr-defined]
