"""Steps that run with no other Python code between them.

Other threads are frozen from `parked` until `resumed`. Handing the GIL to one would stall the agent, and then let that
thread draw from a generator that is not yet reseeded. CPython hands over the GIL, runs signal handlers and collects
garbage only between bytecodes, so the steps are lazy iterators over C functions, which one C loop consumes.
"""

import ctypes
from _sha3 import shake_256  # type: ignore[import-not-found]
from collections import deque
from collections.abc import Callable, Iterator
from itertools import chain, count
from operator import call
from typing import Any

WAKE_BYTES = 64


class AtomicSteps:
    def __init__(self) -> None:
        self.entropy = ctypes.create_string_buffer(WAKE_BYTES)
        self._steps: list[Iterator[object]] = []
        self._labels = count()
        self._kept: list[object] = []

    def add(self, function: Callable[..., object], *arguments: object) -> None:
        """`function` must be C code that keeps the GIL. An argument may come from `later` or `fresh_*`."""
        self._steps.append(later(function, *arguments))

    def extend(self, other: "AtomicSteps") -> None:
        self._steps += other._steps
        self._kept += other._kept

    def keep(self, owner: object) -> None:
        """Keeps alive an object whose memory a step writes to."""
        self._kept.append(owner)

    def fresh_bytes(self, size: int) -> Iterator[Any]:
        """Bytes that depend on the entropy as it is at this step, and are unrelated to those of any other step."""
        sponge = shake_256(next(self._labels).to_bytes(8))
        self.add(sponge.update, self.entropy)
        return later(sponge.digest, size)

    def fresh_int(self, size: int) -> Iterator[Any]:
        return later(int.from_bytes, self.fresh_bytes(size))

    def run(self) -> None:
        deque(chain.from_iterable(self._steps), maxlen=0)


def later(function: Callable[..., object], *arguments: object) -> Iterator[Any]:
    """The value of a call that is made only when a step needs it."""
    return map(call, (function,), *(argument if isinstance(argument, map) else (argument,) for argument in arguments))
