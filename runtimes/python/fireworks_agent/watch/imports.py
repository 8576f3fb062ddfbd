"""Notes which packages the function's own code imports, so that a snapshot can hold them without that code.

A package may read what was set up before it was imported, such as a variable that dotenv has set. Imported sooner, it
would behave otherwise. So a package is listed only if those surroundings were still as the watch first saw them.
"""

import builtins
import os
import socket
import sys
import threading
from collections.abc import Sequence
from types import ModuleType

from ..failures import UserFiles

_OF_ONE_CALL = ("__OW_ACTIVATION_ID", "__OW_TRANSACTION_ID", "__OW_DEADLINE", "FW_WARMUP")


class ImportWatch:
    """It stands among the interpreter's finders, so that it hears of each import, and finds nothing."""

    def __init__(self, files: UserFiles) -> None:
        self._files = files
        self._names: list[str] = []
        self._first = _surroundings()
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> None:
        frame = sys._getframe(1)
        while frame.f_back and frame.f_globals.get("__name__", "").startswith(("importlib", "_frozen_importlib")):
            frame = frame.f_back
        if self._files.relative(frame.f_code.co_filename) and _surroundings() == self._first:
            self._names.append(name)

    def take(self) -> list[str]:
        """In the order in which their imports began."""
        names = [name for name in dict.fromkeys(self._names) if self._is_package(name)]
        self._names = []
        self._first = _surroundings()
        return names

    def stop(self) -> None:
        sys.meta_path[:] = [finder for finder in sys.meta_path if finder is not self]

    def _is_package(self, name: str) -> bool:
        """A folder of the function's own has no file, and neither has a module that was not found."""
        path = getattr(sys.modules.get(name), "__file__", None)
        return isinstance(path, str) and self._files.relative(path) is None


def _surroundings() -> list[object]:
    """The variables, the working folder, the import path, and what libraries such as gevent replace."""
    variables = dict(os.environb._data.items())  # type: ignore[attr-defined]
    for name in _OF_ONE_CALL:
        variables.pop(name.encode(), None)
    replaceable = (*vars(builtins).values(), socket.socket, threading.Thread, os.fork)
    return [variables, os.getcwd(), list(sys.path), [id(value) for value in replaceable]]
