"""What the guest agent drives: load, observe, optimize, report."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.abc import Loader
from types import SimpleNamespace

from .annotate import site_name
from .loader import AnnotatingLoader, OwnModule, OwnModuleFinder
from .project import Project


def prepare_compiler() -> None:
    import numba

    numba.njit("int64(int64)")(lambda n: n + 1)


class Jit:
    def __init__(self, root: str, on_profile: Callable[[str], None]) -> None:
        self._project = Project(root)
        self._modules: list[OwnModule] = []

    def install(self) -> None:
        sys.meta_path.insert(0, OwnModuleFinder(self._project, self._adopt))

    def loader(self, name: str, path: str) -> Loader:
        return AnnotatingLoader(name, path, self._project, self._adopt)

    def _adopt(self, module: OwnModule) -> None:
        self._modules.append(module)
        for index in range(len(module.findings.regions)):
            module.namespace[site_name(index)] = SimpleNamespace(live=False)

    @contextmanager
    def observing(self) -> Iterator[None]:
        yield

    def optimize(self, profiles: list[str], budget_seconds: float) -> None:
        """No region has a kernel yet."""

    def report(self) -> dict[str, list[object]]:
        refusals = [item for module in self._modules for item in module.findings.refusals.items()]
        return {"compiled": [], "skipped": [{"name": name, "reason": reason} for name, reason in refusals]}
