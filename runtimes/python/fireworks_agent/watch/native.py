"""What runtimes/watch/native-watch.c has seen native libraries do, and how to renew those that say how."""

import ctypes
import os
import threading
from collections.abc import Callable
from typing import Any

from ..obstacle import Obstacle
from .owners import package_of

# The agent reseeds the generators of these packages, and every copy of OpenSSL.
_RENEWED_PACKAGES = ("numba", "llvmlite", "numpy", "cryptography")
# libxml2 draws only to seed its hash tables, and clones share such seeds anyway.
_HARMLESS_PACKAGES = ("lxml",)


class NativeWatch:
    def __init__(self, withheld_secrets: list[str]) -> None:
        # What a clone must call before any user code runs.
        self.renewals: list[Callable[[], object]] = []
        self._renewed: set[str] = set()
        self._fork_handlers: list[Callable[[], object]] = []
        self._register_at_fork = os.register_at_fork
        os.register_at_fork = self._note_fork_handlers
        # It is not preloaded into a plain process.
        self._library: Any = ctypes.CDLL(None) if hasattr(ctypes.CDLL(None), "fw_watch_start") else None
        if self._library:
            self._library.fw_watch_take.restype = ctypes.c_char_p
            self._library.fw_watch_start(" ".join(withheld_secrets).encode())

    def take(self) -> list[Obstacle]:
        obstacles: list[Obstacle] = []
        for secret, library, package in self._take_events():
            if secret:
                obstacles.append({"kind": "secret", "subject": secret, "place": package})
            elif package not in _HARMLESS_PACKAGES and not self._is_renewed(library, package):
                obstacles.append({"kind": "randomness", "subject": package, "site": library})
        return obstacles

    def stop(self) -> None:
        os.register_at_fork = self._register_at_fork
        if self._library:
            self._library.fw_watch_stop()

    def _note_fork_handlers(self, **handlers: Any) -> None:
        self._register_at_fork(**handlers)
        if handlers.get("after_in_child") is not None:
            self._fork_handlers.append(handlers["after_in_child"])

    def _take_events(self) -> list[tuple[str, str, str]]:
        """Only packages' libraries count. The interpreter draws for `os.urandom`, which the draw watch sees."""
        lines = os.fsdecode(self._library.fw_watch_take()).splitlines() if self._library else []
        events = [line.partition("\t") for line in lines]
        return [(secret, library, package) for secret, _, library in events if (package := package_of(library))]

    def _is_renewed(self, library: str, package: str) -> bool:
        if package in _RENEWED_PACKAGES or "/libcrypto" in library:
            return True
        # Each thread may have a generator of its own, and a handler renews only that of the thread that calls it.
        if threading.active_count() > 1:
            return False
        if library not in self._renewed and (reseeder := self._find_reseeder(library, package)):
            self.renewals.append(reseeder)
            self._renewed.add(library)
        return library in self._renewed

    def _find_reseeder(self, library: str, package: str) -> Callable[[], object] | None:
        """A package that is safe across a fork has a handler for that. It is a reseeder if calling it draws anew."""
        for handler in self._fork_handlers:
            if str(getattr(handler, "__module__", "")).partition(".")[0] != package:
                continue
            handler()
            if any(drawer == library for _, drawer, _ in self._take_events()):
                return handler
        return None
