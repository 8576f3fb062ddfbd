"""Loads one source twice, compiled and plain, and compares everything that a caller can see."""

import array
import collections
import copy
import ctypes
import gc
import importlib.util
import itertools
import random
import signal
import sys
import textwrap
import threading
import time
import traceback
import types
import warnings
from contextlib import contextmanager, nullcontext, suppress

import _fireworks_jit as native
import pytest
from fireworks_jit.backend.client import Backend
from fireworks_jit.jit import Jit

# How long a loop computes before it is interrupted. This is CPU time, so that a busy machine makes no difference.
CPU_SECONDS = 0.02
MUTABLE = (list, dict, set, bytearray, array.array, collections.deque)
file_numbers = itertools.count()


def picture(value, seen):
    """Tells apart 1, 1.0 and True, 0.0 and -0.0, two equal lists from one list, and the orders of dicts and sets."""
    name = type(value).__name__
    is_instance = type(value).__module__ == "entry" and not issubclass(type(value), BaseException)
    if isinstance(value, MUTABLE) or is_instance:
        if id(value) in seen:
            return ("same as", seen[id(value)][0])
        seen[id(value)] = (len(seen), value)
    if isinstance(value, dict):
        return (name, [(picture(key, seen), picture(item, seen)) for key, item in value.items()])
    if isinstance(value, (*MUTABLE, tuple, frozenset)):
        return (name, [picture(item, seen) for item in value])
    if is_instance:
        return (name, picture(object.__getstate__(value), seen))
    if hasattr(value, "dtype"):
        return (name, str(value.dtype), repr(value.tolist()))
    if type(value) is int:
        return hex(value)
    return (name, repr(value).partition(" at 0x")[0])


def failure(error):
    """With the variables of each frame, which whoever catches it can read."""
    frames = list(traceback.walk_tb(error.__traceback__))[1:20]
    places = [(frame.name, frame.lineno, frame.colno) for frame in traceback.extract_tb(error.__traceback__)[1:20]]
    return repr(error), places, picture([dict(frame.f_locals) for frame, _ in frames], {})


def outcome(module, name, arguments):
    """A source may note events, such as finalisers, in a global `EVENTS`. Their order counts."""
    arguments = copy.deepcopy(arguments)
    events = vars(module).get("EVENTS", [])
    events.clear()
    random.seed(7)
    with warnings.catch_warnings(record=True, action="always") as warned:
        try:
            seen = picture((getattr(module, name)(*arguments), arguments), {})
        except Exception as error:
            seen = (failure(error), picture(arguments, {}))
    warned = [(str(warning.message), warning.lineno) for warning in warned]
    return seen, warned, hash(random.getstate()), picture(list(events), {})


@contextmanager
def no_collections():
    """When cycles are collected is not part of what a program can rely on."""
    gc.collect(0)
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


class Twins:
    def __init__(self, folder, source, file=None):
        self.file = file or f"entry{next(file_numbers)}.py"
        path = folder / self.file
        path.write_text(textwrap.dedent(source))
        self.profiles = []
        self.jit = Jit(str(folder), self.profiles.append)
        spec = importlib.util.spec_from_file_location("entry", path, loader=self.jit.loader("entry", str(path)))
        self.module = importlib.util.module_from_spec(spec)
        with self.jit.observing():
            spec.loader.exec_module(self.module)
        self.plain = types.ModuleType("entry")
        exec(compile(path.read_text(), "plain.py", "exec"), vars(self.plain))

    def warm(self, name, *samples):
        for sample in samples:
            with self.jit.observing(), suppress(Exception), warnings.catch_warnings(action="ignore"):
                getattr(self.module, name)(*copy.deepcopy(sample))
        return self

    def compile(self, profiles=(), learnt=(), seconds=120):
        self.jit.optimize(list(profiles), list(learnt), seconds)
        return self.finish()

    def finish(self):
        self.report = self.jit.report()
        self.compiled = self.report["compiled"]
        self.skipped = {entry["name"]: entry["reason"] for entry in self.report["skipped"]}
        return self

    def score(self):
        """What all the kernels have saved, and how often their guards have failed."""
        scores = [native.score_of(function.code) for function in self.jit.kernels.built]
        return sum(balance for _, balance, _ in scores), sum(surprises for _, _, surprises in scores)

    def agree(self, name, *arguments):
        """Asserts that both give the same outcome. Returns whether kernels ran, with no guard failing."""
        balance, surprises = self.score()
        with no_collections():
            expected = outcome(self.plain, name, arguments)
        with no_collections():
            assert outcome(self.module, name, arguments) == expected, f"{name}{arguments!r}"[:2000]
        return self.score()[0] != balance and self.score()[1] == surprises


@pytest.fixture(scope="session")
def backend():
    """One for all tests, which saves starting Numba for each."""
    with Backend() as shared:
        yield shared


@pytest.fixture
def twins(tmp_path, monkeypatch, backend):
    monkeypatch.setattr(sys, "meta_path", list(sys.meta_path))
    monkeypatch.setattr("fireworks_jit.kernels.Backend", lambda: nullcontext(backend))
    monkeypatch.syspath_prepend(tmp_path)
    yield lambda source, file=None: Twins(tmp_path, source, file)
    native.listen_to(0)
    for name, module in list(sys.modules.items()):
        if str(tmp_path) in str(vars(module).get("__file__")):
            del sys.modules[name]


@contextmanager
def _timer(handler):
    previous = signal.signal(signal.SIGVTALRM, handler)
    try:
        yield lambda: signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)


def by_keyboard(act, exception):
    """Python's own handler of SIGINT, which raises KeyboardInterrupt and does nothing else."""
    return _timer(signal.default_int_handler)


def by_handler(act, exception):
    def handle(*_):
        act()
        if exception:
            raise exception

    return _timer(handle)


@contextmanager
def by_thread(act, exception):
    target = threading.get_ident()
    clock = time.pthread_getcpuclockid(target)

    def interrupt():
        deadline = time.clock_gettime(clock) + CPU_SECONDS
        while time.clock_gettime(clock) < deadline:
            time.sleep(0.001)
        act()
        if exception:
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(target), ctypes.py_object(exception))

    thread = threading.Thread(target=interrupt, daemon=True)
    yield thread.start
    thread.join()


@pytest.fixture
def interruptions():
    """Ways to interrupt the main thread, by name. Each is a context that gives the function that starts the countdown.

    Each takes `act`, which the handler or the thread calls, and the exception to raise afterwards, or None.
    """
    return {"keyboard": by_keyboard, "handler": by_handler, "thread": by_thread}
