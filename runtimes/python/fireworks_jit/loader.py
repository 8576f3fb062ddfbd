"""The import hook that annotates the user's own modules."""

import ast
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from .annotate import annotate
from .project import Project, imported_packages
from .regions import Findings, find_regions
from .scopes import Function


class Definition(NamedTuple):
    """One function of the user's."""

    # It is held here so that no other object can take its id.
    annotated_code: CodeType
    plain_code: CodeType
    node: Function


@dataclass(eq=False)
class OwnModule:
    """A module of the user's own, as opposed to a dependency."""

    name: str
    path: str
    globals: dict[str, Any]
    findings: Findings
    uses_numba: bool
    # By the id of each function's annotated code.
    definitions: dict[int, Definition] = field(default_factory=dict)


def _function_codes(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _function_codes(constant)


class AnnotatingLoader(SourceFileLoader):
    def __init__(self, name: str, path: str, project: Project, adopt: Callable[[OwnModule], None]) -> None:
        super().__init__(name, path)
        self._project = project
        self._adopt = adopt

    def exec_module(self, module: ModuleType) -> None:
        exec(self._annotated_code(module), vars(module))

    def _annotated_code(self, module: ModuleType) -> CodeType:
        source = self.get_data(self.path)
        plain = compile(source, self.path, "exec", dont_inherit=True)
        try:
            tree = ast.parse(source, self.path)
            findings = find_regions(tree, Project(self._project.root, Path(self.path).parent))
            code = plain
            if findings.regions:
                code = compile(annotate(tree, findings.regions), self.path, "exec", dont_inherit=True)
        except Exception:
            # Annotations can take the source past one of CPython's limits on nesting. No fault here may fail a load.
            return plain
        own = OwnModule(self.name, self.path, vars(module), findings, "numba" in imported_packages(tree))
        originals = {(inner.co_qualname, inner.co_firstlineno): inner for inner in _function_codes(plain)}
        for inner in _function_codes(code):
            for node in findings.functions.get(inner.co_qualname, []):
                first_line = node.decorator_list[0].lineno if node.decorator_list else node.lineno
                if first_line == inner.co_firstlineno:
                    original = originals.get((inner.co_qualname, inner.co_firstlineno), inner)
                    own.definitions[id(inner)] = Definition(inner, original, node)
        self._adopt(own)
        return code


class OwnModuleFinder(MetaPathFinder):
    """Lets the other finders choose the file, so that the order of imports stays CPython's."""

    def __init__(self, project: Project, adopt: Callable[[OwnModule], None]) -> None:
        self._project = project
        self._adopt = adopt

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            if hasattr(finder, "find_spec") and (spec := finder.find_spec(name, path, target)):
                if type(spec.loader) is SourceFileLoader and spec.origin and self._project.owns(spec.origin):
                    spec.loader = AnnotatingLoader(name, spec.origin, self._project, self._adopt)
                return spec
        return None
