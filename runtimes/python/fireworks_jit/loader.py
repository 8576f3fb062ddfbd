"""The import hook that finds the code of the user's own modules. It changes none of it."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import CodeType, ModuleType
from typing import Any

from .bytecode import is_function, nested_code
from .project import Project


@dataclass(eq=False)
class OwnModule:
    """A module of the user's own, as opposed to a dependency."""

    name: str
    path: str
    globals: dict[str, Any]
    functions: list[CodeType]
    uses_numba: bool


class OwnModuleLoader(SourceFileLoader):
    def __init__(self, name: str, path: str, adopt: Callable[[OwnModule], None]) -> None:
        super().__init__(name, path)
        self._adopt = adopt

    def exec_module(self, module: ModuleType) -> None:
        code = compile(self.get_data(self.path), self.path, "exec", dont_inherit=True)
        parts = [code, *nested_code(code)]
        uses_numba = any(name.partition(".")[0] == "numba" for part in parts for name in part.co_names)
        self._adopt(OwnModule(self.name, self.path, vars(module), list(filter(is_function, parts)), uses_numba))
        exec(code, vars(module))


class OwnModuleFinder(MetaPathFinder):
    """Lets the other finders choose the file, so that the order of imports stays CPython's."""

    def __init__(self, project: Project, adopt: Callable[[OwnModule], None]) -> None:
        self._project = project
        self._adopt = adopt

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            if hasattr(finder, "find_spec") and (spec := finder.find_spec(name, path, target)):
                if type(spec.loader) is SourceFileLoader and spec.origin and self._project.owns(spec.origin):
                    spec.loader = OwnModuleLoader(name, spec.origin, self._adopt)
                return spec
        return None
