"""Notes who draws random values before a snapshot.

Reseeding renews the generators, but not what was made from them: a package that keeps a prefix or a pool would make the
same ids in every clone. The interpreter reports each call. A call that is no draw is never reported again from the same
place, so the watch costs little, and no function has to be replaced by a wrapper that code could keep.
"""

import _random
import _ssl
import os
import random
import sys
import traceback
from collections.abc import Callable
from types import CodeType, FrameType
from typing import Any

from ..failures import UserFiles
from ..obstacle import Obstacle, placed
from .owners import is_platforms, package_of

# The debugger, coverage, the profiler and the optimiser have the numbers around it.
_TOOL = 4
_DRAWING_FUNCTIONS = (os.urandom, os.getrandom, _ssl.RAND_bytes, random.SystemRandom.getrandbits)
_DRAWING_METHODS = (_random.Random.random, _random.Random.getrandbits)
_NUMPY_GENERATORS = ("Generator", "RandomState")
_NUMPY_NON_DRAWS = ("seed", "get_state", "set_state", "spawn")
# What these draw, the agent renews: the names of temporary files, and PyMongo's ids.
_RENEWED_MODULES = ("tempfile",)
_RENEWED_PACKAGES = ("bson",)
_HARMLESS_MODULES = (
    "opentelemetry.context",  # The names of keys that never leave the process.
    "psycopg_pool.base",  # To spread its timers.
    "sklearn.callback._callback_context",  # The id of one fit, which the next fit draws anew.
)
# As it is imported, scipy.stats runs its own distributions to write the examples in their docstrings.
_DOCSTRING_WRITER = ("scipy.stats._distribution_infrastructure", "_generate_example")


class DrawWatch:
    def __init__(self, files: UserFiles, is_seeded: Callable[[object], bool]) -> None:
        """`is_seeded` tells whether a generator was seeded on purpose, so that its draws are no entropy."""
        self.own_lines: list[str] = []
        self.names_lines = True
        self._files = files
        self._is_seeded = is_seeded
        self._by_site: dict[str, Obstacle] = {}
        self._undo_last: Callable[[], object] | None = None
        sys.monitoring.use_tool_id(_TOOL, "fireworks")
        sys.monitoring.register_callback(_TOOL, sys.monitoring.events.CALL, self._on_call)
        sys.monitoring.set_events(_TOOL, sys.monitoring.events.CALL)

    def take(self) -> list[Obstacle]:
        """The draws by packages since the last time."""
        draws = list(self._by_site.values())
        self._by_site = {}
        self._undo_last = None
        return draws

    def forget_last(self) -> None:
        """The last draw has become the seed of a generator, which every clone seeds anew."""
        if self._undo_last is not None:
            self._undo_last()
        self._undo_last = None

    def stop(self) -> None:
        sys.monitoring.set_events(_TOOL, 0)
        sys.monitoring.register_callback(_TOOL, sys.monitoring.events.CALL, None)
        sys.monitoring.free_tool_id(_TOOL)

    def _on_call(self, code: CodeType, offset: int, called: Any, first_argument: object) -> object:
        is_draw, generator = _as_draw(called, first_argument)
        if not is_draw:
            return sys.monitoring.DISABLE
        if generator is None or not self._is_seeded(generator):
            self._note(sys._getframe(1))
        # A loop of the function's own may draw millions of times, and its line is known now.
        return sys.monitoring.DISABLE if self._files.relative(code.co_filename) else None

    def _note(self, frame: FrameType | None) -> None:
        self._undo_last = None
        while frame is not None and is_platforms(frame.f_code.co_filename):
            # The standard library also draws for itself as its modules load, and keeps no id that way.
            if frame.f_code.co_name == "<module>" or frame.f_globals.get("__name__") in _RENEWED_MODULES:
                return
            # numpy calls this from C to seed its generators, which are renewed. A call from Python is noted itself.
            if frame.f_code is random.SystemRandom.getrandbits.__code__:
                return
            frame = frame.f_back
        if frame is None or frame.f_globals.get("__name__") in _HARMLESS_MODULES:
            return
        path = frame.f_code.co_filename
        package = package_of(path)
        site = f"{path}:{frame.f_lineno}"
        if package is None:
            self._note_own_line()
        elif package not in _RENEWED_PACKAGES and site not in self._by_site and not _is_for_docstring(frame):
            draw: Obstacle = {"kind": "randomness", "subject": package, "site": site}
            self._by_site[site] = placed(draw, self._files.current_place())
            self._undo_last = lambda: self._by_site.pop(site)

    def _note_own_line(self) -> None:
        if not self.names_lines:
            return
        line = self._files.current_place().removesuffix(": ")
        if line and line not in self.own_lines:
            self.own_lines.append(line)
            self._undo_last = lambda: self.own_lines.remove(line)


def _is_for_docstring(frame: FrameType) -> bool:
    callers = traceback.walk_stack(frame)
    return any((caller.f_globals.get("__name__"), caller.f_code.co_name) == _DOCSTRING_WRITER for caller, _ in callers)


def _as_draw(called: Any, first_argument: object) -> tuple[bool, object]:
    """Whether the call draws, and from which generator if it is not the system's. It runs none of the callee's code."""
    kind = type(called)
    if any(called is function for function in _DRAWING_FUNCTIONS):
        return True, None
    if any(called is method for method in _DRAWING_METHODS):
        return True, first_argument
    if kind.__name__ not in ("builtin_function_or_method", "method", "method_descriptor", "cython_function_or_method"):
        return False, None
    owner = getattr(called, "__self__", first_argument)
    owners_class = type(owner)
    if issubclass(owners_class, random.SystemRandom):
        return called.__name__ == "getrandbits", None
    if issubclass(owners_class, _random.Random):
        return called.__name__ in ("random", "getrandbits"), owner
    if owners_class.__name__ in _NUMPY_GENERATORS and owners_class.__module__.startswith("numpy.random"):
        return not called.__name__.startswith("_") and called.__name__ not in _NUMPY_NON_DRAWS, owner
    return False, None
