"""Inserts, in front of each region, the lines that try its kernel. The user's code follows them at its own lines.

There is no wrapper, so a function keeps its identity, signature and tracebacks.
"""

import ast
import copy
from collections.abc import Sequence
from typing import Any

from .project import Project
from .regions import Region, find_regions
from .scopes import FUNCTIONS, walk_all
from .subset import ITEMS

# The kernel is entered by a subscript, and not by a call. CPython runs signal handlers and switches threads after a
# call, and they would find the kernel's writes done but its outputs not yet assigned. Nothing in these lines lets them.
_TRY_KERNEL = """
try:
    __jit__ = {site}.live and {site}.run[{inputs}]
except {site}.unready:
    __jit__ = None
"""


def site_name(index: int) -> str:
    """The module global through which region `index` reaches its Site."""
    return f"__jit_{index}__"


def annotate(tree: ast.Module, regions: Sequence[Region]) -> ast.Module:
    """Gives an annotated copy. The regions point into `tree`, which the translator needs as the user wrote it."""
    copies: dict[int, Any] = {}
    annotated = copy.deepcopy(tree, copies)
    sites = {copies[id(region.node)]: (site_name(index), region) for index, region in enumerate(regions)}
    _Annotator(sites).visit(annotated)
    return annotated


def show(tree: ast.Module, project: Project) -> str:
    """What `fw annotate` prints: a verdict on each function, and then the annotated source."""
    findings = find_regions(tree, project)
    notes = []
    for name in findings.functions:
        regions = [region for region in findings.regions if region.name == name and not region.parent]
        for region in regions:
            part = "" if isinstance(region.node, FUNCTIONS) else f", the loop at line {region.node.lineno}"
            notes.append(f"# {name}{part}: a candidate, as {site_name(findings.regions.index(region))}\n")
        if not regions:
            notes.append(f"# {name}: skipped. {findings.refusals[name]}\n")
    if notes:
        notes.append("\n")
    try:
        return "".join(notes) + ast.unparse(annotate(tree, findings.regions)) + "\n"
    except RecursionError:
        raise SyntaxError("the source is nested too deeply to annotate; it runs as written") from None


def _placed(source: str, origin: ast.AST) -> list[Any]:
    """Parses generated statements, and gives them the start of `origin` as their position."""
    statements = ast.parse(source).body
    for node in walk_all(statements):
        for attribute in node._attributes:
            setattr(node, attribute, getattr(origin, attribute.removeprefix("end_")))
    return statements


class _Annotator(ast.NodeTransformer):
    def __init__(self, sites: dict[ast.AST, tuple[str, Region]]) -> None:
        self.sites = sites

    def visit(self, node: ast.AST) -> Any:
        self.generic_visit(node)
        if node not in self.sites:
            return node
        site, region = self.sites[node]
        inputs = "".join(f"{name}, " for name in region.inputs) or "()"
        if isinstance(node, ast.expr):
            # A comprehension takes the place of the `None`, where it is evaluated only if the kernel gives no result.
            choice = _placed(f"({site}.live and {site}.run[{inputs}] or [None])[0]", node)[0].value
            choice.value.values[1].elts = [node]
            return choice
        try_kernel = _TRY_KERNEL.format(site=site, inputs=inputs)
        if isinstance(node, FUNCTIONS):
            # A docstring has to stay the first statement.
            start = 0 if ast.get_docstring(node, clean=False) is None else 1
            node.body[start:start] = _placed(f"{try_kernel}if __jit__:\n    return __jit__[0]", node.body[start])
            return node
        assert isinstance(node, ast.For | ast.While)
        return _annotate_loop(node, site, region, try_kernel)


def _annotate_loop(loop: ast.For | ast.While, site: str, region: Region, try_kernel: str) -> list[ast.stmt]:
    """If the kernel succeeds, its outputs are copied into the function's variables. Otherwise the loop runs."""
    lines = [
        f"if __jit__[{position}] is not {site}.unset: {name} = __jit__[{position}]"
        for position, name in enumerate(region.outputs, 1)
    ]
    # Reading the first item raises the exception that interrupted the kernel, if one did. It must follow the outputs.
    if any(isinstance(node, ast.Return) for node in walk_all(region.body)):
        lines.append(f"if __jit__[0] is not {site}.unset: return __jit__[0]")
    else:
        lines.append("__jit__[0]")
    lines.append(f"__jit__ = {ITEMS} = None")
    statements = _placed(try_kernel + "if __jit__:\n" + "".join(f"    {line}\n" for line in lines), loop)
    statements[-1].orelse = [loop]
    if isinstance(loop, ast.For) and ITEMS in region.inputs:
        hoisted = _placed(f"{ITEMS} = None", loop.iter)[0]
        hoisted.value = loop.iter
        # The loop takes the only reference, so a generator or a file is closed when it would have been.
        loop.iter = ast.copy_location(_placed(f"({ITEMS}, {ITEMS} := None)[0]", loop.iter)[0].value, loop.iter)
        statements.insert(0, hoisted)
    return statements
