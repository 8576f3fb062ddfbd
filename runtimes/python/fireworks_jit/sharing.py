"""Finds the variables through which a signal handler or another thread could watch or steer a region.

The header of the `fireworks_jit` package explains what follows from that, under "Interruptions".
"""

import ast
from collections.abc import Collection
from dataclasses import dataclass

from . import scopes
from .scopes import FUNCTIONS, Function, walk_all, walk_scope
from .subset import BUILTINS

# Code that mentions one of these can rebind a global, or change a function, without spelling out which.
_REFLECTION = {
    "globals",
    "vars",
    "setattr",
    "delattr",
    "exec",
    "eval",
    "reload",
    "f_globals",
    "__dict__",
    "__globals__",
    "__code__",
    "__defaults__",
}


@dataclass(frozen=True)
class Reach:
    """What the code of one module can do to the variables that a running kernel uses."""

    # The names that it declares `global`, or assigns as attributes, which may be those of a module.
    rebinds: frozenset[str] = frozenset()
    uses_reflection: bool = False
    reads_frames: bool = False

    def touches(self, names: Collection[str]) -> bool:
        """Whether it can watch or steer a kernel that relies on these globals and builtins."""
        if self.reads_frames or not self.rebinds.isdisjoint(names):
            return True
        return self.uses_reflection and not BUILTINS.issuperset(names)


def find_reach(tree: ast.Module) -> Reach:
    rebinds: set[str] = set()
    mentioned: set[str] = set()
    for node in ast.walk(tree):
        match node:
            case ast.Global():
                rebinds.update(node.names)
            case ast.Attribute(ctx=ast.Store() | ast.Del()):
                rebinds.add(node.attr)
                mentioned.add(node.attr)
            case ast.Attribute(attr=name) | ast.Name(id=name):
                mentioned.add(name)
    return Reach(frozenset(rebinds), not mentioned.isdisjoint(_REFLECTION), "f_locals" in mentioned)


def seen_by_closures(function: Function, region: ast.AST) -> set[str]:
    """The variables that code nested in the function, outside the region, may read while the region runs."""
    inside = set(ast.walk(region))
    seen: set[str] = set()
    for node in walk_scope(function.body):
        if isinstance(node, (*FUNCTIONS, ast.ClassDef, ast.Lambda, ast.GeneratorExp)) and node not in inside:
            names = {inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name)}
            if isinstance(node, FUNCTIONS):
                names -= scopes.local_names(node)
            seen |= names
    return seen


def rebound_in_loops(functions: Collection[Function]) -> set[str]:
    """The variables that these functions may assign again while a closure of theirs runs on another thread."""
    nodes = walk_all(functions)
    loops = [node for node in nodes if isinstance(node, ast.For | ast.AsyncFor | ast.While)]
    return set(scopes.binding_counts(loops))
