"""Loads one source twice, annotated and plain, and compares everything that a caller can see."""

import copy
import ctypes
import importlib.util
import random
import signal
import sys
import textwrap
import threading
import time
import traceback
import types
import warnings
from contextlib import contextmanager, suppress

import pytest
from fireworks_jit import Jit

# How long a loop computes before it is interrupted. This is CPU time, so that a busy machine makes no difference.
CPU_SECONDS = 0.02


def picture(value, seen):
    """Tells apart 1, 1.0 and True, 0.0 and -0.0, and two equal lists from one list."""
    if isinstance(value, list):
        if id(value) in seen:
            return ("same as", seen[id(value)])
        seen[id(value)] = len(seen)
    if isinstance(value, list | tuple):
        return (type(value).__name__, [picture(item, seen) for item in value])
    if isinstance(value, dict):
        return {key: picture(item, seen) for key, item in value.items()}
    if hasattr(value, "tolist"):
        return (type(value).__name__, str(value.dtype), repr(value.tolist()))
    return (type(value).__name__, hex(value) if type(value) is int else repr(value))


def outcome(function, arguments):
    arguments = copy.deepcopy(arguments)
    random.seed(7)
    with warnings.catch_warnings(record=True, action="always") as warned:
        try:
            result = function(*arguments)
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            result = (repr(error), [(frame.name, frame.lineno, frame.colno) for frame in frames[:20]])
    return picture((result, arguments), {}), [str(warning.message) for warning in warned], hash(random.getstate())


class Counted:
    """Stands between a site and its kernel, and counts the kernel's answers."""

    def __init__(self, twins, kernel):
        self.twins = twins
        self.kernel = kernel

    def __getitem__(self, inputs):
        from fireworks_jit.native.build import forget_bails

        if self.twins.always_try:
            forget_bails(self.kernel)
        result = self.kernel(*inputs)
        self.twins.kernel_answers += result is not None
        return result


class Twins:
    def __init__(self, folder, source):
        path = folder / "entry.py"
        path.write_text(textwrap.dedent(source))
        self.profiles = []
        self.jit = Jit(str(folder), self.profiles.append)
        spec = importlib.util.spec_from_file_location("entry", path, loader=self.jit.loader("entry", str(path)))
        self.annotated = importlib.util.module_from_spec(spec)
        with self.jit.observing():
            spec.loader.exec_module(self.annotated)
        self.plain = types.ModuleType("entry")
        exec(compile(path.read_text(), str(path), "exec"), vars(self.plain))
        self.kernel_answers = 0
        # Keeps a kernel from sitting out after a run of bails, so that every input is put to it.
        self.always_try = True

    def warm(self, name, *samples):
        for sample in samples:
            with self.jit.observing(), suppress(Exception), warnings.catch_warnings(action="ignore"):
                getattr(self.annotated, name)(*copy.deepcopy(sample))
        return self

    def compile(self, profiles=(), counted=True):
        """Counting runs Python code after each kernel, where a signal could land, so tests of signals go without."""
        self.jit.optimize(list(profiles), 120)
        return self.finish(counted)

    def finish(self, counted=True):
        report = self.jit.report()
        self.compiled = report["compiled"]
        self.skipped = {entry["name"]: entry["reason"] for entry in report["skipped"]}
        for name, site in vars(self.annotated).items():
            if counted and name.startswith("__jit_") and site.live:
                site.run = Counted(self, site.kernel)
        return self

    def agree(self, name, *arguments):
        """Asserts that both give the same outcome. Returns whether a kernel gave any of it."""
        before = self.kernel_answers
        expected = outcome(getattr(self.plain, name), arguments)
        assert outcome(getattr(self.annotated, name), arguments) == expected, f"{name}{arguments!r}"
        return self.kernel_answers > before


@pytest.fixture
def twins(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "meta_path", list(sys.meta_path))
    monkeypatch.syspath_prepend(tmp_path)
    yield lambda source: Twins(tmp_path, source)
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
