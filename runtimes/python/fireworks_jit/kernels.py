"""Builds the kernels of one function, and keeps track of what became of each."""

import time

import _fireworks_jit as native

from .backend.client import Backend
from .choice import choose
from .functions import Function, Functions
from .translate.kernel import Kernel
from .translate.writer import Untranslatable

_LOST = "Its kernel lost to the interpreter on the samples."
_OUT_OF_TIME = "The time allowed for compiling ran out."


class Kernels:
    def __init__(self) -> None:
        self.observed: list[Function] = []
        # Each function that has a kernel, and those that are inlined in it.
        self.built: dict[Function, set[Function]] = {}
        self.refusals: dict[Function, str] = {}

    def build(self, functions: Functions, deadline: float) -> None:
        self.observed = list(functions)
        with Backend() as backend:
            for function, kernel in choose(functions):
                try:
                    self._build_one(backend, function, kernel, deadline - time.monotonic())
                except TimeoutError:
                    self.refusals[function] = _OUT_OF_TIME
                except Exception as error:
                    self.refusals[function] = _explain(error)

    def _build_one(
        self, backend: Backend, function: Function, kernel: Kernel | Exception | None, seconds: float
    ) -> None:
        if isinstance(kernel, Exception):
            raise kernel
        if seconds <= 0 or not kernel:
            raise TimeoutError
        native.install(function.code, backend.compile(kernel.module, seconds), kernel.doors, kernel.kept)
        self.built[function] = kernel.inlined

    def note_losers(self) -> None:
        for function in list(self.built):
            is_dropped, _, _ = native.score_of(function.code)
            if is_dropped:
                del self.built[function]
                self.refusals[function] = _LOST

    @property
    def compiled(self) -> set[Function]:
        return set(self.built).union(*self.built.values())


def _explain(error: Exception) -> str:
    if isinstance(error, Untranslatable):
        return str(error)
    if isinstance(error, OSError):
        return "The compiler ended early, most likely for lack of memory."
    return f"The compiler could not handle it ({type(error).__name__})."
