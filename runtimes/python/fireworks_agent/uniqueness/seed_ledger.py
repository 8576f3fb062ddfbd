"""Remembers which generators were seeded on purpose, from the agent's start until the function's snapshot."""

import os
import random
import time
import weakref
from collections.abc import Callable, Hashable

_CLOCK_SCALES = (1, 1e3, 1e6, 1e9)
_CLOCK_WINDOW_SECONDS = 900
_MAX_SEED_BYTES = 64
_MAX_OS_DRAWS = 30_000


class SeedLedger:
    """An `anchor` stands for one generator, and can be weakly referenced."""

    def __init__(self) -> None:
        self.is_open = True
        self.is_warming_up = False
        self.on_seeded_by_entropy: Callable[[], None] = lambda: None
        self._verdicts: dict[int, tuple[weakref.ref[object], bool]] = {}
        self._unseeded_states: set[int] = set()
        self._entropy: set[int | bytes] = set()
        self._urandom = os.urandom
        # numpy seeds itself through the second, so that record must be complete.
        self._watched = (self._watch(_MAX_OS_DRAWS), self._watch(float("inf")))
        os.urandom, random._urandom = self._watched  # type: ignore[attr-defined]

    def verdict(self, anchor: object) -> bool | None:
        reference, is_seeded = self._verdicts.get(id(anchor), (None, None))
        return is_seeded if reference is not None and reference() is anchor else None

    def record(self, anchor: object, is_seeded: bool) -> None:
        """A warm-up call decides only for a generator that it creates: its seeds belong to the sample."""
        if not self.is_warming_up or self.verdict(anchor) is None:
            self._verdicts[id(anchor)] = (weakref.ref(anchor), is_seeded)

    def record_unseeded_state(self, state: Hashable) -> None:
        self._unseeded_states.add(hash(state))

    def record_restored_state(self, anchor: object, state: Hashable) -> None:
        """Putting back, or copying, the state of an unseeded generator is no seeding."""
        self.record(anchor, hash(state) not in self._unseeded_states)

    def is_deliberate(self, seed: object) -> bool:
        """A seed taken from the system's entropy or its clock asks for new numbers in every run."""
        if isinstance(seed, (int, bytes)) and seed in self._entropy:
            self.on_seeded_by_entropy()
            return False
        if isinstance(seed, (int, float)):
            now = time.time()
            return not any((now - _CLOCK_WINDOW_SECONDS) * scale < seed <= (now + 1) * scale for scale in _CLOCK_SCALES)
        return seed is not None

    def close(self) -> None:
        self.is_open = False
        self._entropy.clear()
        self._unseeded_states.clear()
        if os.urandom is self._watched[0]:
            os.urandom = self._urandom
        random._urandom = self._urandom  # type: ignore[attr-defined]

    def _watch(self, max_entries: float) -> Callable[[int], bytes]:
        def urandom(size: int, /) -> bytes:
            data = self._urandom(size)
            # Shorter draws would soon hold a small constant such as 42 by chance.
            if self.is_open and 4 <= size <= _MAX_SEED_BYTES and len(self._entropy) < max_entries:
                self._entropy.update((data, int.from_bytes(data, "big"), int.from_bytes(data, "little")))
            return data

        return urandom
