"""numpy's bit generators, which lie under `np.random`, RandomState and Generator, and the sequences behind `spawn`."""

import ctypes
import functools
import gc
import os
import sys
from collections.abc import Callable, Hashable
from types import ModuleType
from typing import Any

from ..heap import instances
from ..import_hooks import when_imported
from .atomic_steps import AtomicSteps, later
from .seed_ledger import SeedLedger

_BIT_GENERATOR = "numpy.random:BitGenerator"
_SEED_SEQUENCE = "numpy.random:SeedSequence"
_RANDOM_STATE = "numpy.random:RandomState"
_ALGORITHMS = ("MT19937", "PCG64", "PCG64DXSM", "Philox", "SFC64")

# What a generator has drawn ahead, and the value that says "nothing".
_EMPTY_BUFFERS = {"has_uint32": 0, "buffer_pos": 4}


class NumpyGenerators:
    CLASS_NAMES = (_BIT_GENERATOR, _SEED_SEQUENCE, _RANDOM_STATE)

    def __init__(self, ledger: SeedLedger) -> None:
        self._ledger = ledger
        self._plain_states: dict[type, Any] = {}
        when_imported("numpy.random", self._watch_seeding)

    def kept_streams(self, objects: list[Any]) -> list[tuple[str, Callable[[], None]]]:
        """For each seeded generator, its name and a way back to its present state."""
        seeded = [found for found in instances(objects, *self.CLASS_NAMES) if self.is_seeded(found)]
        return [("numpy.random", functools.partial(found.__setstate__, found.__reduce__()[2])) for found in seeded]

    def add_reseeding(self, steps: AtomicSteps, objects: list[Any]) -> None:
        unseeded = [found for found in instances(objects, *self.CLASS_NAMES) if not self.is_seeded(found)]
        for legacy in instances(unseeded, _RANDOM_STATE):
            if (state := legacy.get_state(legacy=False))["has_gauss"]:
                legacy.set_state({**state, "has_gauss": 0})
        for generator in instances(unseeded, _BIT_GENERATOR):
            for algorithm, plain_state in self._plain_states.items():
                if isinstance(generator, algorithm):
                    _add_new_state(steps, generator, plain_state)
        for sequence in instances(unseeded, _SEED_SEQUENCE):
            _add_new_entropy(steps, sequence)

    def is_seeded(self, found: Any) -> bool:
        generator = getattr(found, "_bit_generator", found)
        # Neither kind can be weakly referenced, but a generator's lock and a sequence's pool can.
        is_generator = hasattr(generator, "lock")
        anchor = generator.lock if is_generator else found.pool
        sequence = generator._seed_seq if is_generator else found
        # The first verdict stands, since the entropy that a base's restore brings would look like a chosen seed.
        if self._ledger.verdict(anchor) is None:
            self._ledger.record(anchor, self._ledger.is_deliberate(getattr(sequence, "entropy", 0)))
        return bool(self._ledger.verdict(anchor))

    def _watch_seeding(self, module: ModuleType) -> None:
        ledger = self._ledger
        ledger.record(module.mtrand._rand._bit_generator.lock, False)
        plain_seeding = module.MT19937._legacy_seeding

        def legacy_seeding(generator: Any, seed: object) -> None:
            plain_seeding(generator, seed)
            if ledger.is_open:
                ledger.record(generator.lock, ledger.is_deliberate(seed))

        _replace_member(module.MT19937, "_legacy_seeding", legacy_seeding)
        for name in _ALGORITHMS:
            if algorithm := getattr(module, name, None):
                self._watch_state(algorithm)

    def _watch_state(self, algorithm: type) -> None:
        ledger = self._ledger
        plain = self._plain_states[algorithm] = vars(algorithm)["state"]

        def get_state(generator: Any) -> object:
            state = plain.__get__(generator)
            if ledger.is_open and not self.is_seeded(generator):
                ledger.record_unseeded_state(_fingerprint(state))
            return state

        def set_state(generator: Any, state: object) -> None:
            plain.__set__(generator, state)
            if ledger.is_open:
                ledger.record_restored_state(generator.lock, _fingerprint(plain.__get__(generator)))

        _replace_member(algorithm, "state", property(get_state, set_state, doc=plain.__doc__))


def _replace_member(kind: type, name: str, member: object) -> None:
    """`setattr` for a class written in C, which refuses it."""
    (members,) = gc.get_referents(vars(kind))
    members[name] = member
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(kind))


def _fingerprint(state: dict[str, Any]) -> Hashable:
    return tuple(value if isinstance(value, int) else value.tobytes() for value in state["state"].values())


def _add_new_state(steps: AtomicSteps, generator: Any, plain_state: Any) -> None:
    """Writes straight to the generator's memory, since its setter may run a signal handler and so let go of the GIL."""
    # Held until the wake, so that no thread is frozen in the middle of a draw.
    generator.lock.acquire()
    state = plain_state.__get__(generator)
    state.update({name: value for name, value in _EMPTY_BUFFERS.items() if name in state})
    words = state["state"]
    # Random words are stored now, to see where they land.
    marks = []
    for name, value in words.items():
        if isinstance(value, int) and name == "state":
            marks.append(mark := os.getrandom(16))
            words[name] = int.from_bytes(mark, sys.byteorder)
        elif not isinstance(value, int):
            marks.append(mark := os.getrandom(value.nbytes))
            words[name] = sys.modules["numpy"].frombuffer(bytearray(mark), value.dtype)
    plain_state.__set__(generator, state)
    memory = memoryview((ctypes.c_char * type(generator).__basicsize__).from_address(id(generator))).cast("B")
    for mark in marks:
        start = memory.tobytes().index(mark)
        _add_refill(steps, memory[start : start + len(mark)])
    steps.add(generator.lock.release)
    steps.keep(generator)


def _add_refill(steps: AtomicSteps, memory: memoryview) -> None:
    steps.add(memory.__setitem__, slice(None), steps.fresh_bytes(memory.nbytes))


def _add_new_entropy(steps: AtomicSteps, sequence: Any) -> None:
    """Goes through the pickled fields, since the attributes are read-only and the constructor runs Python code."""
    fields = list(sequence.__reduce__()[2])
    for index, field in enumerate(fields):
        if field is sequence.entropy:
            steps.add(fields.__setitem__, index, steps.fresh_int(16))
    _add_refill(steps, memoryview(sequence.pool).cast("B"))
    steps.add(sequence.__setstate__, later(tuple, fields))
