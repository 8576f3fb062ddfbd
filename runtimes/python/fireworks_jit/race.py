"""Finds kernels whose calls are so short that entering them costs more than they save."""

import ast
import time
from collections.abc import Callable
from typing import Any

from .regions import Region
from .translate.program import Interrupted

# A kernel is judged only if it took this much of one sample.
_MEASURABLE_NS = 1_000_000
# The interpreter cannot beat a kernel whose call lasts longer than this many empty calls.
_SHORT_CALL = 100
# A kernel loses if it was compared this many times or more, and was this many times slower in each comparison.
_MIN_COMPARISONS = 3
_LOSING_RATIO = 1.25
_ROUNDS = 5
_CALLS_PER_ROUND = 20


def _best_time(function: Callable[..., Any], inputs: tuple[object, ...]) -> int:
    def one_round() -> int:
        started = time.perf_counter_ns()
        results = [function(*inputs) for _ in range(_CALLS_PER_ROUND)]
        elapsed = time.perf_counter_ns() - started
        for result in results:
            if isinstance(result, Interrupted):
                # This raises the exception of a signal handler, which the user's code must not miss.
                result[0]
        return elapsed

    return min(one_round() for _ in range(_ROUNDS))


class Race:
    """Repeats some of a sample's calls both ways. That is harmless only for a kernel with no effects."""

    def __init__(self, region: Region, module_globals: dict[str, Any], kernel: Callable[..., Any]) -> None:
        module = ast.parse(f"def interpreted({', '.join(region.inputs)}): pass")
        definition = module.body[0]
        assert isinstance(definition, ast.FunctionDef)
        definition.body = list(region.body)
        defined: dict[str, Any] = {}
        exec(compile(module, "<race>", "exec"), module_globals, defined)
        self._interpreted = defined["interpreted"]
        self._kernel = kernel
        self._short_ns = _SHORT_CALL * _best_time(lambda: None, ()) / _CALLS_PER_ROUND
        self._calls = 0
        self._sample_ns = 0
        self._longest_sample_ns = 0
        self._total_ns = 0
        self._long_calls_ns = 0
        self._ratios: list[float] = []

    def start_sample(self) -> None:
        self._calls = 0
        self._sample_ns = 0

    def __getitem__(self, inputs: tuple[object, ...]) -> Any:
        started = time.perf_counter_ns()
        result = self._kernel(*inputs)
        elapsed = time.perf_counter_ns() - started
        self._calls += 1
        self._sample_ns += elapsed
        self._total_ns += elapsed
        self._longest_sample_ns = max(self._longest_sample_ns, self._sample_ns)
        if elapsed > self._short_ns:
            self._long_calls_ns += elapsed
        elif type(result) is tuple and self._calls >= 64 and self._calls.bit_count() == 1:
            # A comparison is costly, so only the calls numbered 64, 128, 256 and so on get one.
            self._ratios.append(_best_time(self._kernel, inputs) / _best_time(self._interpreted, inputs))
        return result

    @property
    def lost(self) -> bool:
        measured = self._longest_sample_ns >= _MEASURABLE_NS and len(self._ratios) >= _MIN_COMPARISONS
        return measured and min(self._ratios) > _LOSING_RATIO and 2 * self._long_calls_ns < self._total_ns
