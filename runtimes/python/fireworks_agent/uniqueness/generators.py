"""All the process's generators, through a deploy."""

import _random
from collections.abc import Callable
from typing import Any

from . import object_ids, openssl
from .atomic_steps import AtomicSteps
from .numba_generators import NumbaGenerators
from .numpy_generators import NumpyGenerators
from .seed_ledger import SeedLedger
from .stdlib_generators import StdlibGenerators


class Generators:
    CLASS_NAMES = (*StdlibGenerators.CLASS_NAMES, *NumpyGenerators.CLASS_NAMES, *NumbaGenerators.CLASS_NAMES)

    def __init__(self) -> None:
        self.ledger = SeedLedger()
        self._numba = NumbaGenerators()
        self._numpy = NumpyGenerators(self.ledger)
        self._families = (StdlibGenerators(self.ledger), self._numpy, self._numba)
        self._rewinds: list[Callable[[], None]] = []

    def is_seeded(self, generator: object) -> bool:
        """For a generator of the standard library's or numpy's: whether it was seeded on purpose."""
        if isinstance(generator, _random.Random):
            return bool(self.ledger.verdict(generator))
        return self._numpy.is_seeded(generator)

    def begin_load(self) -> None:
        self._numba.begin_load()

    def begin_warm_up(self, objects: list[Any]) -> None:
        self._rewinds = [rewind for _, rewind in self._kept_streams(objects)]
        self.ledger.is_warming_up = True

    def end_warm_up(self) -> None:
        """Puts seeded streams back where the load left them: how often warm-up calls repeat varies between builds."""
        while self._rewinds:
            self._rewinds.pop()()
        self.ledger.is_warming_up = False

    def warnings(self, objects: list[Any]) -> list[str]:
        names = sorted({name for name, _ in self._kept_streams(objects)})
        if not names:
            return []
        return [
            f"A generator is seeded before the snapshot ({', '.join(names)}), so every clone draws the same numbers "
            "from it. If they should differ, leave it unseeded, or seed it in an after_restore hook."
        ]

    def add_reseeding(self, steps: AtomicSteps, objects: list[Any]) -> None:
        openssl.add_reseeding(steps)
        object_ids.add_reseeding(steps)
        for family in self._families:
            family.add_reseeding(steps, objects)

    def stop_watching(self) -> None:
        self.ledger.close()

    def _kept_streams(self, objects: list[Any]) -> list[tuple[str, Callable[[], None]]]:
        return [stream for family in self._families for stream in family.kept_streams(objects)]
