"""`random.Random` objects, the hidden ones behind `random` and `tempfile` among them, and uuid1's state."""

import _random
import functools
import os
import random
import uuid
from collections.abc import Callable
from typing import Any

from ..heap import instances
from .atomic_steps import AtomicSteps, later
from .seed_ledger import SeedLedger

_MULTICAST_BIT = 1 << 40  # Marks a node id that is no network card's (RFC 9562).


class StdlibGenerators:
    CLASS_NAMES = ("random:Random",)

    def __init__(self, ledger: SeedLedger) -> None:
        self._ledger = ledger
        ledger.record(random._inst, False)
        self._watch_seeding()
        # libuuid keeps its own node and clock sequence, which nothing can renew.
        uuid._generate_time_safe = lambda: (uuid.uuid1(clock_seq=int.from_bytes(os.urandom(2))).bytes, None)  # type: ignore[attr-defined]

    def kept_streams(self, objects: list[Any]) -> list[tuple[str, Callable[[], None]]]:
        """For each seeded generator, its name and a way back to its present state."""
        return [
            (
                "random" if generator is random._inst else "random.Random",
                functools.partial(random.Random.setstate, generator, random.Random.getstate(generator)),
            )
            for generator in instances(objects, *self.CLASS_NAMES)
            if self._ledger.verdict(generator)
        ]

    def add_reseeding(self, steps: AtomicSteps, objects: list[Any]) -> None:
        for generator in instances(objects, *self.CLASS_NAMES):
            if not self._ledger.verdict(generator) and not isinstance(generator, random.SystemRandom):
                steps.add(_random.Random.seed, generator, steps.fresh_int(32))
                steps.add(vars(generator).__setitem__, "gauss_next", None)
        steps.add(vars(uuid).__setitem__, "_node", later(_MULTICAST_BIT.__or__, steps.fresh_int(6)))

    def _watch_seeding(self) -> None:
        ledger = self._ledger
        plain_seed, plain_getstate, plain_setstate = random.Random.seed, random.Random.getstate, random.Random.setstate

        @functools.wraps(plain_seed)
        def seed(self: random.Random, a: Any = None, version: int = 2) -> None:
            plain_seed(self, a, version)
            if ledger.is_open:
                ledger.record(self, ledger.is_deliberate(a))

        @functools.wraps(plain_getstate)
        def getstate(self: random.Random) -> tuple[Any, ...]:
            state = plain_getstate(self)
            if ledger.is_open and not ledger.verdict(self):
                ledger.record_unseeded_state(state[1])
            return state

        @functools.wraps(plain_setstate)
        def setstate(self: random.Random, state: tuple[Any, ...]) -> None:
            plain_setstate(self, state)
            if ledger.is_open:
                ledger.record_restored_state(self, tuple(state[1]))

        for method in (seed, getstate, setstate):
            setattr(random.Random, method.__name__, method)
            setattr(random, method.__name__, getattr(random._inst, method.__name__))
