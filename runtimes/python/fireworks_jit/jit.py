"""The steps that the guest agent drives: load the user's modules, observe the warm-up, optimize, and report."""

import ast
import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.abc import Loader
from types import FunctionType
from typing import Any

from . import layout, user_numba
from .annotate import site_name
from .loader import AnnotatingLoader, OwnModule, OwnModuleFinder
from .passes import PassCounter, Tally, does_almost_nothing
from .project import Project
from .race import Race
from .regions import Region
from .report import Report, write_report
from .scopes import Function, walk_all
from .sites import Site
from .subset import Unsupported
from .translate.program import Kernel, translate

_TOO_SHORT = "Its calls are so short that the interpreter is faster."


def prepare_compiler() -> None:
    """Imports Numba and compiles all that kernels share."""
    if layout.SUPPORTED:
        from .native.build import compile_library

        compile_library()


def _mentioned_keys(module: OwnModule) -> Iterator[str]:
    """The attribute names and dict keys that compiled code may read. Observing an input looks only at these."""
    for node in walk_all([*module.findings.helpers, *(region.node for region in module.findings.regions)]):
        match node:
            case ast.Attribute(attr=key) | ast.Subscript(slice=ast.Constant(value=str(key))):
                yield key
            case ast.Call(func=ast.Attribute(attr="get"), args=[ast.Constant(value=str(key)), *_]):
                yield key


class Jit:
    """The compiler's state for one function of the user's.

    A *profile* is what one site has observed, as JSON. Each new one goes to `on_profile`, and `optimize` takes profiles
    back, so that warm-up can run in one clone and the compiling in another.
    """

    def __init__(self, root: str, on_profile: Callable[[str], None]) -> None:
        self._project = Project(root)
        self._on_profile = on_profile
        self._finder = OwnModuleFinder(self._project, self._adopt)
        self._entry = ""
        self._pid = os.getpid()
        self._modules: list[OwnModule] = []
        self._sites: dict[Region, Site] = {}
        # Replaced and never changed, because sites read it from any thread.
        self._keys: frozenset[str] = frozenset()
        self._samples_running = 0
        self._counter = PassCounter()
        self._watching_numba = False
        # The file and source of each function that is compiled into a site's kernel.
        self._helpers: dict[Site, list[tuple[str, Function]]] = {}

    def install(self) -> None:
        """Annotates the user's own modules as they are imported."""
        if self._finder not in sys.meta_path:
            sys.meta_path.insert(0, self._finder)

    def loader(self, name: str, path: str) -> Loader:
        self._entry = path
        return AnnotatingLoader(name, path, self._project, self._adopt)

    def _adopt(self, module: OwnModule) -> None:
        self._modules.append(module)
        self._keys |= set(_mentioned_keys(module))
        for index, region in enumerate(module.findings.regions):
            site = Site(module, index, lambda: self._keys, self._send_profile, self._counter)
            self._sites[region] = site
            module.globals[site_name(index)] = site
            if self._samples_running:
                site.start_sample()
        if module.uses_numba and not self._watching_numba:
            self._watching_numba = True
            # If Numba is missing, the user's own import of it fails, and reports that.
            with suppress(ImportError):
                user_numba.watch(self._modules, self._send_signature)

    @contextmanager
    def observing(self) -> Iterator[None]:
        """Surrounds one sample, which is the load or a warm-up call. Samples may overlap."""
        self._samples_running += 1
        for site in list(self._sites.values()):
            site.start_sample()
        try:
            yield
        finally:
            try:
                if self._samples_running == 1:
                    self._end_samples()
            finally:
                self._samples_running -= 1

    def _end_samples(self) -> None:
        sites = list(self._sites.values())
        for site in sites:
            site.settle()
        passes = self._counter.finish()
        for site in sites:
            if site.entries:
                tally = Tally(site.entries, passes.get(site.region))
                site.entries = 0
                site.tallies.add(tally)
                self._send(site.module, region=site.index, tally=tally)

    def _send_profile(self, site: Site) -> None:
        shapes = {name: sorted(shape) for name, shape in site.shapes.items()}
        self._send(site.module, region=site.index, shapes=shapes, callers=sorted(site.callers))

    def _send_signature(self, module: OwnModule, name: str, signature: str) -> None:
        self._send(module, dispatcher=name, signature=signature)

    def _send(self, module: OwnModule, **profile: object) -> None:
        # A child process shares the agent's socket, and must not write to it.
        if self._samples_running and os.getpid() == self._pid:
            self._on_profile(json.dumps({"path": module.path, **profile}))

    def optimize(self, profiles: list[str], budget_seconds: float) -> None:
        """Builds a kernel for each region that was reached. No compilation starts after the budget is spent."""
        deadline = time.monotonic() + budget_seconds
        for text in profiles:
            # A profile is a hint. One that is damaged, or that Numba rejects, must not fail the deploy.
            with suppress(Exception):
                self._learn_from(json.loads(text), deadline)
        waiting: dict[Site, Kernel] = {}
        for site in list(self._sites.values()):
            kernel = self._translate(site)
            if kernel:
                waiting[site] = kernel
        # Callers go first: a helper needs a kernel of its own only if interpreted code calls it too.
        for site, kernel in sorted(waiting.items(), key=lambda item: -len(item[1].helpers)):
            if self._is_covered(site):
                continue
            # The tallies leave out what a helper does, and recursion, so a kernel that has either is always built.
            if not kernel.helpers and does_almost_nothing(site.region, site.tallies):
                site.refusal = _TOO_SHORT
            elif time.monotonic() < deadline:
                self._build(site, kernel)
            else:
                site.refusal = "The time allowed for compiling ran out."

    def _learn_from(self, profile: dict[str, Any], deadline: float) -> None:
        for module in [module for module in self._modules if module.path == profile["path"]]:
            if "tally" in profile:
                entries, passes = profile["tally"]
                tally = Tally(int(entries), None if passes is None else int(passes))
                self._sites[module.findings.regions[profile["region"]]].tallies.add(tally)
            elif "region" in profile:
                shapes = {name: set(map(tuple, shape)) for name, shape in profile["shapes"].items()}
                callers = {(file, int(line)) for file, line in profile["callers"]}
                self._sites[module.findings.regions[profile["region"]]].learn(shapes, callers)
            elif time.monotonic() < deadline:
                user_numba.compile_signature(module, profile["dispatcher"], profile["signature"])

    @contextmanager
    def _noting_failure(self, site: Site) -> Iterator[None]:
        try:
            yield
        except Unsupported as refusal:
            site.refusal = str(refusal)
        except Exception as error:
            site.refusal = f"The compiler could not handle it ({type(error).__name__})."

    def _translate(self, site: Site) -> Kernel | None:
        if site.kernel or site.refusal or not site.callers:
            return None
        if not layout.SUPPORTED:
            site.refusal = "Compiling needs CPython 3.13 on 64-bit Linux."
            return None
        with self._noting_failure(site):
            return translate(site.region, site.module.globals, site.shapes, self._keys, self._find_helper)
        return None

    def _build(self, site: Site, kernel: Kernel) -> None:
        with self._noting_failure(site):
            from .native.build import build

            kernel.shares_state |= any(module.findings.reach.touches(kernel.names) for module in self._modules)
            site.kernel = build(kernel)
            self._helpers[site] = list(self._sources_of(kernel.helpers))
            if not kernel.has_effects:
                site.race = Race(site.region, site.module.globals, site.kernel)
            site.settle()

    def _sources_of(self, helpers: list[FunctionType]) -> Iterator[tuple[str, Function]]:
        for helper in helpers:
            if node := self._find_helper(helper):
                yield helper.__code__.co_filename, node

    def _find_helper(self, function: FunctionType) -> Function | None:
        for module in self._modules:
            if definition := module.definitions.get(id(function.__code__)):
                if definition.node in module.findings.helpers and not function.__closure__:
                    return definition.node
                raise Unsupported(f"calls `{function.__name__}`")
        return None

    def _is_covered(self, site: Site) -> bool:
        """Whether warm-up reached the region only from code that already has a kernel."""
        outer = site.region.parent
        while outer:
            if self._sites[outer].kernel:
                return True
            outer = outer.parent
        spans = [(owner.module.path, owner.region.node) for owner in self._helpers]
        spans += [helper for helpers in self._helpers.values() for helper in helpers]
        has_only_compiled_callers = all(
            any(file == path and node.lineno <= line <= (node.end_lineno or 0) for path, node in spans)
            for file, line in site.callers
        )
        return has_only_compiled_callers and any(node is site.region.function for _, node in spans)

    def report(self) -> Report:
        """Drops the kernels that lost their race, readies the others for the snapshot, and lists the outcome."""
        # A thread that outlived the last sample may have started a count.
        self._counter.finish()
        for site in self._sites.values():
            if site.race and site.race.lost:
                site.kernel = None
                site.refusal = _TOO_SHORT
                del self._helpers[site]
            if site.kernel:
                from .native.build import forget_bails

                # Every clone would inherit a pause that the samples began.
                forget_bails(site.kernel)
            site.race = None
            site.settle()
        helpers = {node for nodes in self._helpers.values() for _, node in nodes}
        return write_report(self._modules, self._entry, self._sites, helpers)
