"""The main thread's two Numba states, which compiled code uses in place of `random` and `np.random`."""

import functools
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from ..heap import instances
from ..import_hooks import when_imported
from .atomic_steps import AtomicSteps

_HELPERS = "numba._helperlib"


class NumbaGenerators:
    CLASS_NAMES = ("numba.core.dispatcher:Dispatcher",)

    def __init__(self) -> None:
        self._states_before_load: dict[int, object] = {}
        self._seeded: list[int] | None = None

    def begin_load(self) -> None:
        def remember_states(helpers: ModuleType) -> None:
            if self._seeded is None:
                self._states_before_load = {state: helpers.rnd_get_state(state) for state in _addresses(helpers)}

        self._seeded = None  # The base's snapshot has already asked, with no function to judge.
        when_imported(_HELPERS, remember_states)

    def kept_streams(self, objects: list[Any]) -> list[tuple[str, Callable[[], None]]]:
        """For each seeded state, its name and a way back to its present value."""
        helpers: Any = sys.modules.get(_HELPERS)
        if self._seeded is None:
            # Compiled code seeds unseen. The evidence is a state that the load changed, and code that names `seed`.
            compiled = [found for found in instances(objects, *self.CLASS_NAMES) if found.overloads]
            can_seed = any("seed" in function.py_func.__code__.co_names for function in compiled)
            before = self._states_before_load.items()
            self._seeded = [state for state, value in before if can_seed and helpers.rnd_get_state(state) != value]
        return [
            ("Numba", functools.partial(helpers.rnd_set_state, state, helpers.rnd_get_state(state)))
            for state in self._seeded
        ]

    def add_reseeding(self, steps: AtomicSteps, objects: list[Any]) -> None:
        if helpers := sys.modules.get(_HELPERS):
            for state in _addresses(helpers):
                if state not in (self._seeded or ()):
                    steps.add(helpers.rnd_seed, state, steps.fresh_bytes(32))


def _addresses(helpers: ModuleType) -> tuple[int, int]:
    return helpers.rnd_get_py_state_ptr(), helpers.rnd_get_np_state_ptr()
