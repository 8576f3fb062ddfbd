"""The agent's side of the JIT. Compiling is only an optimisation, so a fault in it costs a warning, not the deploy."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from importlib.abc import Loader
from importlib.machinery import SourceFileLoader
from typing import TYPE_CHECKING

from .failures import describe, log_traceback

if TYPE_CHECKING:
    from fireworks_jit.jit import Jit


class Compiler:
    """Does nothing until it is started."""

    def __init__(self) -> None:
        self.warnings: list[str] = []
        self._jit: Jit | None = None

    def start(self, root: str, on_profile: Callable[[str], None]) -> None:
        from fireworks_jit.jit import Jit

        self._jit = Jit(root, on_profile)
        self._jit.install()

    def loader(self, name: str, path: str) -> Loader:
        return SourceFileLoader(name, path) if self._jit is None else self._jit.loader(name, path)

    def observing(self) -> AbstractContextManager[object]:
        return nullcontext() if self._jit is None else self._jit.observing()

    def optimize(self, profiles: list[str], learnt: list[str], budget_seconds: float) -> None:
        try:
            if self._jit is not None:
                self._jit.optimize(profiles, learnt, budget_seconds)
        except BaseException as error:
            self._warn(error)

    def end_trial(self) -> None:
        if self._jit is not None:
            self._jit.end_trial()

    def go_live(self, learns: bool) -> None:
        if self._jit is not None:
            self._jit.go_live(learns=learns)

    def end_call(self) -> None:
        """It comes before the call's result, since a clone may be destroyed as soon as that is sent."""
        if self._jit is not None:
            self._jit.end_call()

    def report(self) -> object:
        try:
            if self._jit is not None:
                return self._jit.report()
        except Exception as error:
            self._warn(error)
        return {"compiled": [], "skipped": []}

    def _warn(self, error: BaseException) -> None:
        log_traceback(error)
        self.warnings.append(f"The compiler failed ({describe(error)}). What it did not compile runs interpreted.")
