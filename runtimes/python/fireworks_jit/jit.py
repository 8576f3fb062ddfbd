"""The steps that the guest agent drives: load the user's modules, observe the warm-up, optimize, and report."""

import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from enum import IntEnum, auto
from importlib.abc import Loader
from pathlib import Path
from types import CodeType

import _fireworks_jit as native

from . import user_numba
from .functions import Functions
from .kernels import Kernels
from .loader import OwnModule, OwnModuleFinder, OwnModuleLoader
from .profile import Profile
from .project import Project
from .report import Report, write_report

# The debugger, coverage and the profiler have the numbers below this one, and the guest agent has the next.
# native/heat.c has the same number.
_TOOL = 3
_TOOL_NAME = "fireworks_jit"
# The host takes a message of up to a megabyte. A function whose profile is longer is too large to compile anyway.
_MAX_PROFILE_CHARS = 500_000
_PLATFORM_PACKAGES = ("fireworks_jit", "fireworks_agent", "fireworks_server")
_NEVER_OBSERVED = ("<frozen importlib", *(f"{Path(__file__).parents[1] / name}/" for name in _PLATFORM_PACKAGES))


class _Listening(IntEnum):
    """`Listening` of native/runtime.h."""

    DEAF = 0
    SAMPLE = auto()
    LIVE = auto()


class Jit:
    """The compiler's state for one function of the user's.

    All that it observes goes to `on_profile` as JSON, and `optimize` takes such profiles back. So samples and live
    calls can run in one machine, and the compiling in another.
    """

    def __init__(self, root: str, on_profile: Callable[[str], None]) -> None:
        self._on_profile = on_profile
        self._finder = OwnModuleFinder(Project(root), self._adopt)
        self._entry = ""
        self._pid = os.getpid()
        self._modules: list[OwnModule] = []
        self._profiles: dict[str, Profile] = {}
        # The keys of the profiles that live calls have added to.
        self._learnt: set[str] = set()
        self._samples_running = 0
        self._watches_numba = False
        self.kernels = Kernels()
        monitoring = sys.monitoring
        if monitoring.get_tool(_TOOL) is None:
            monitoring.use_tool_id(_TOOL, _TOOL_NAME)
        monitoring.register_callback(_TOOL, monitoring.events.PY_START, native.on_start)
        monitoring.register_callback(_TOOL, monitoring.events.INSTRUCTION, native.on_instruction)
        native.configure(monitoring, _NEVER_OBSERVED, self._send_news)

    def install(self) -> None:
        """Finds the user's own modules as they are imported."""
        if self._finder not in sys.meta_path:
            sys.meta_path.insert(0, self._finder)

    def loader(self, name: str, path: str) -> Loader:
        self._entry = path
        return OwnModuleLoader(name, path, self._adopt)

    def _adopt(self, module: OwnModule) -> None:
        self._modules.append(module)
        for code in module.functions:
            native.adopt(code)
        if module.uses_numba and not self._watches_numba:
            self._watches_numba = True
            # If Numba is missing, the user's own import of it fails, and reports that.
            with suppress(ImportError):
                user_numba.watch(self._modules, self._send_signature)

    @contextmanager
    def observing(self) -> Iterator[None]:
        """Surrounds one sample, which is the load or a warm-up call. Samples may overlap."""
        self._samples_running += 1
        if self._samples_running == 1:
            native.listen_to(_Listening.SAMPLE)
        try:
            yield
        finally:
            self._samples_running -= 1
            if self._samples_running == 0:
                native.listen_to(_Listening.DEAF)
                self._send_news()

    def _absorb(self, profile: Profile) -> Profile | None:
        return self._profiles.setdefault(profile.key, Profile(profile.key)).absorb(profile)

    def _send_news(self) -> None:
        for code, is_hot, sites in native.take_news():
            if news := self._absorb(Profile.observed(code, is_hot, sites)):
                self._send(news.as_json())

    def _send_signature(self, module: OwnModule, name: str, signature: str) -> None:
        if self._samples_running:
            self._send(json.dumps({"path": module.path, "dispatcher": name, "signature": signature}))

    def _send(self, profile: str) -> None:
        # A child process shares the agent's socket, and must not write to it.
        if os.getpid() == self._pid and len(profile) <= _MAX_PROFILE_CHARS:
            self._on_profile(profile)

    def _own_code(self) -> list[CodeType]:
        return [code for module in self._modules for code in module.functions]

    def optimize(self, profiles: list[str], learnt: list[str], budget_seconds: float) -> None:
        """Compiles from what was observed here, in other machines' samples, and in live calls.

        The kernels are then on trial: further samples run in them, until `end_trial`.
        """
        deadline = time.monotonic() + budget_seconds
        # A profile is a hint. One that is damaged, or that Numba rejects, must not fail the deploy.
        for text in profiles:
            with suppress(Exception):
                fields = json.loads(text)
                if "code" in fields:
                    self._absorb(Profile.parse(fields))
                elif time.monotonic() < deadline:
                    user_numba.compile_signature(self._modules, fields)
        for text in learnt:
            with suppress(Exception):
                profile = Profile.parse(json.loads(text))
                self._absorb(profile)
                self._learnt.add(profile.key)
        self.kernels.build(Functions(self._profiles, self._own_code()), deadline)
        native.use_kernels(True)

    def end_trial(self) -> None:
        """Samples run interpreted again, so that the agent's own watch sees every call that they make."""
        native.use_kernels(False)

    def report(self) -> Report:
        self.kernels.note_losers()
        return write_report(self._modules, self._entry, self.kernels, self._learnt)

    def go_live(self, *, learns: bool) -> None:
        """Comes last before the snapshot, when no other tool of sys.monitoring has global events any more."""
        for function in self.kernels.refusals:
            native.ignore(function.code)
        native.listen_to(_Listening.LIVE if learns else _Listening.DEAF)
        native.start_afresh(learns)
        native.use_kernels(True)

    def end_call(self) -> None:
        """Sends what a live call has shown. Nearly always that is nothing."""
        if native.end_call():
            self._send_news()
