"""The object through which annotated code reaches its kernel."""

import sys
from collections.abc import Callable, Collection
from types import SimpleNamespace
from typing import Any

from .loader import OwnModule
from .passes import PassCounter, Tally
from .race import Race
from .shapes import Path, describe
from .translate.program import UNSET

# A site stops observing after this many calls in one sample, because observing costs
# a short function many times its own run time.
_MAX_OBSERVED_CALLS = 20_000


class Site:
    """Each region has one site, which is a global of its module.

    `run[inputs]` gives (the returned value, *outputs), or None if the user's own code has to run. During a sample it
    observes the inputs or races the kernel, and otherwise it is the kernel itself. Annotated code calls it only while
    `live` is set, so a region that has no kernel costs next to nothing.
    """

    unset = UNSET
    # Annotated code catches these around `run`: an input is unbound, or the stack has no room for the observer.
    unready = (NameError, RecursionError)

    def __init__(
        self,
        module: OwnModule,
        index: int,
        keys: Callable[[], Collection[str]],
        on_news: Callable[["Site"], None],
        counter: PassCounter,
    ) -> None:
        self.live = False
        self.run: Any = self
        self.module = module
        self.index = index
        self.region = module.findings.regions[index]
        self.shapes: dict[str, set[Path]] = {name: set() for name in self.region.inputs}
        # The files and lines that called the region's function. Empty until the region is reached.
        self.callers: set[tuple[str, int]] = set()
        self.kernel: Any = None
        self.race: Race | None = None
        self.refusal = ""
        self.tallies: set[Tally] = set()
        # How many times the running sample has entered the region, as far as the site has observed.
        self.entries = 0
        self._counter = counter
        self._keys = keys
        self._on_news = on_news
        self._calls = 0
        self._seen: set[tuple[object, ...]] = set()

    def __reduce__(self) -> tuple[object, ...]:
        """cloudpickle sends a function with its globals. The copy runs interpreted, and needs nothing of the JIT's."""
        return SimpleNamespace, (), {"live": False, "unready": self.unready}

    def start_sample(self) -> None:
        self._calls = 0
        if self.race:
            self.race.start_sample()
            self.run = self.race
        elif not (self.kernel or self.refusal):
            self.run = self
            self.live = True

    def settle(self) -> None:
        """Stops observing or racing."""
        self.run = self.kernel.__self__ if self.kernel else self
        self.live = self.kernel is not None

    def __getitem__(self, inputs: tuple[object, ...]) -> None:
        """Observes. Looks inside the inputs when their own types are new, and otherwise ever more rarely."""
        frame = sys._getframe(1)
        self._calls += 1
        self.entries += 1
        if self.entries == 1:
            self._counter.start(self.region, frame.f_code)
        if self._calls > _MAX_OBSERVED_CALLS:
            self._counter.stop(self.region)
            self.settle()
        frame = frame.f_back or frame
        caller = (frame.f_code.co_filename, frame.f_lineno)
        caller_and_types = (caller, *map(id, map(type, inputs)))
        if caller_and_types in self._seen and self._calls.bit_count() > 1:
            return
        self._seen.add(caller_and_types)
        shapes = {name: describe(value, self._keys()) for name, value in zip(self.shapes, inputs, strict=True)}
        if self.learn(shapes, {caller}):
            self._on_news(self)

    def learn(self, shapes: dict[str, set[Path]], callers: set[tuple[str, int]]) -> bool:
        """Adds to what the site knows, and says whether any of it was new."""
        is_new = not callers <= self.callers or any(not shapes[name] <= self.shapes[name] for name in shapes)
        # Fresh objects, because another thread may be reading the old ones.
        self.shapes = {name: known | shapes[name] for name, known in self.shapes.items()}
        self.callers = self.callers | callers
        return is_new
