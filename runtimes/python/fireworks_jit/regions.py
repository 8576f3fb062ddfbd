"""Finds the candidates for compilation: whole functions, and the loops and comprehensions inside functions."""

import ast
import copy
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from . import scopes
from .project import Project, imported_packages
from .scopes import FUNCTIONS, Function, walk_all, walk_scope
from .sharing import Reach, find_reach, rebound_in_loops, seen_by_closures
from .subset import CONSUMERS, ITEMS, ITERATORS, Subset, Unsupported, is_call_to

_READS_FRAME = {"locals", "vars", "dir", "eval", "exec"}
_LOOPS = (ast.For, ast.While, ast.comprehension)


@dataclass(eq=False)
class Region:
    """Code that a compiled kernel may stand in for."""

    # The qualified name of the function that is the region, or that holds it.
    name: str
    function: Function
    node: Function | ast.For | ast.While | ast.expr
    body: Sequence[ast.stmt]
    local_names: set[str]
    # The variables that are passed to the kernel, and those that it hands back.
    inputs: list[str]
    outputs: list[str]
    # The nearest region around this one.
    parent: "Region | None"
    # Whether, through a closure, other code can read an output or assign an input while the region runs.
    shares_variables: bool


@dataclass
class Findings:
    regions: list[Region] = field(default_factory=list)
    # Why a function is no candidate as a whole, by its qualified name.
    refusals: dict[str, str] = field(default_factory=dict)
    functions: dict[str, list[Function]] = field(default_factory=dict)
    # Functions that pass the syntax check, with or without a loop: a kernel may call these.
    helpers: set[Function] = field(default_factory=set)
    reach: Reach = field(default_factory=Reach)


@dataclass
class _Scope:
    name: str
    function: Function
    local_names: set[str]
    # Names that another function may rebind while this one runs, or that this one rebinds for others.
    shared: set[str]
    deleted: set[str]
    # Names that a function around this one assigns in only one place, but perhaps again and again.
    reassigned: set[str]


def find_regions(tree: ast.Module, project: Project) -> Findings:
    try:
        finder = _Finder(tree, project)
        finder.definitions(tree.body, "", [])
    except RecursionError:
        return Findings()
    return finder.findings


def _works_in_a_loop(body: Sequence[ast.AST], own_name: str = "") -> bool:
    nodes = list(walk_all(body))
    repeats = any(isinstance(node, _LOOPS) or is_call_to(node, [own_name]) for node in nodes)
    computes = (ast.BinOp, ast.AugAssign, ast.Compare, ast.Call)
    return repeats and any(isinstance(node, computes) for node in nodes)


def _set_only_within(body: Sequence[ast.stmt], function: Function) -> set[str]:
    """The variables that nothing outside the loop assigns.

    They are unbound when the loop starts, so they cannot be passed in. A kernel bails if it reads one too early.
    """
    everywhere = scopes.binding_counts(function.body)
    everywhere.update(scopes.parameters(function))
    return {name for name, count in scopes.binding_counts(body).items() if count == everywhere[name]}


def _left_to_numba(tree: ast.Module) -> set[str]:
    """Numba reads a function's bytecode, so one that may be handed to it has to stay as written."""
    if "numba" not in imported_packages(tree):
        return set()
    nodes = list(ast.walk(tree))
    callees = {node.func for node in nodes if isinstance(node, ast.Call)}
    passed = {node.id for node in nodes if isinstance(node, ast.Name) and node not in callees}
    for node in nodes:
        if isinstance(node, (*FUNCTIONS, ast.ClassDef)) and (node.decorator_list or node.name in passed):
            passed.update(inner.name for inner in ast.walk(node) if isinstance(inner, FUNCTIONS))
    return passed


class _Finder:
    def __init__(self, tree: ast.Module, project: Project) -> None:
        self.subset = Subset(tree, project)
        self.left_to_numba = _left_to_numba(tree)
        self.findings = Findings(reach=find_reach(tree))

    def definitions(self, body: Sequence[ast.stmt], prefix: str, enclosing: list[Function]) -> None:
        for node in walk_scope(body):
            if isinstance(node, ast.ClassDef):
                self.definitions(node.body, f"{prefix}{node.name}.", enclosing)
            elif isinstance(node, FUNCTIONS):
                self.function(node, prefix + node.name, enclosing)
                self.definitions(node.body, f"{prefix}{node.name}.<locals>.", [*enclosing, node])

    def function(self, node: Function, name: str, enclosing: list[Function]) -> None:
        self.findings.functions.setdefault(name, []).append(node)
        refusals = self.findings.refusals
        if node.name in self.left_to_numba:
            refusals[name] = "It is decorated or passed on in a module that uses Numba, so it is left as written."
            return
        if any(is_call_to(inner, _READS_FRAME) for inner in walk_all(node.body)):
            refusals[name] = "It inspects its own variables, so it is left as written."
            return
        scope = _scope_of(node, name, enclosing)
        whole = None
        try:
            self.subset.check_function(node)
            candidate = self.region(scope, node, node.body, None)
            self.findings.helpers.add(node)
            if _works_in_a_loop(node.body, node.name):
                whole = candidate
                self.findings.regions.append(whole)
            else:
                refusals[name] = "It has no loop that computes; it is compiled only as part of a compiled caller."
        except Unsupported as refusal:
            refusals[name] = str(refusal)
        self.block(scope, node.body, set(scopes.parameters(node)), whole)

    def region(
        self,
        scope: _Scope,
        node: Function | ast.For | ast.While | ast.expr,
        body: Sequence[ast.stmt],
        parent: Region | None,
    ) -> Region:
        assigned = set(scopes.binding_counts(body))
        read = {name.id for name in scopes.unsure_reads(body)}
        outer = scopes.declared_outside(scope.function)
        if clashes := (assigned & outer) | ((assigned | read) & scope.shared):
            raise Unsupported(f"shares the changing variable `{min(clashes)}` with other functions", node.lineno)
        local_names = scope.local_names | {ITEMS}
        inputs = read & local_names
        outputs = assigned
        if node is scope.function:
            inputs -= assigned - set(scopes.parameters(scope.function))
            outputs = set()
        else:
            inputs -= _set_only_within(body, scope.function)
        shares = bool(outputs & seen_by_closures(scope.function, node) or inputs & scope.reassigned)
        return Region(
            scope.name, scope.function, node, body, local_names, sorted(inputs), sorted(outputs), parent, shares
        )

    def block(self, scope: _Scope, body: Sequence[ast.stmt], bound: set[str], parent: Region | None) -> None:
        for statement in body:
            if not isinstance(statement, (*FUNCTIONS, ast.ClassDef)):
                self.statement(scope, statement, bound, parent)
                bound = scopes.surely_bound([statement], bound)

    def statement(self, scope: _Scope, node: ast.AST, bound: set[str], parent: Region | None) -> None:
        if isinstance(node, ast.For | ast.While):
            parent = self.add_loop(scope, node, None, parent) or parent
        for name, value in ast.iter_fields(node):
            children = value if isinstance(value, list) else [value]
            if children and isinstance(children[0], ast.stmt):
                targets = scopes.binding_counts([node.target]) if isinstance(node, ast.For) and name == "body" else ()
                self.block(scope, children, bound | set(targets), parent)
            elif name in ("handlers", "cases"):
                for clause in children:
                    self.statement(scope, clause, bound, parent)
            elif name in ("value", "test"):
                self.expressions(scope, filter(None, children), bound - scope.deleted, parent)

    def expressions(self, scope: _Scope, nodes: Iterable[ast.AST], bound: set[str], parent: Region | None) -> None:
        for node in nodes:
            consumes = isinstance(node, ast.Call) and is_call_to(node, CONSUMERS) and node.args
            looping = node.args[0] if consumes and isinstance(node, ast.Call) else node
            if isinstance(looping, ast.ListComp) or (consumes and isinstance(looping, ast.GeneratorExp)):
                assert isinstance(node, ast.expr)
                self.add_loop(scope, node, bound, parent)
            elif not isinstance(node, (ast.Lambda, ast.JoinedStr, *scopes.COMPREHENSIONS)):
                self.expressions(scope, ast.iter_child_nodes(node), bound, parent)

    def add_loop(
        self, scope: _Scope, node: ast.For | ast.While | ast.expr, bound: set[str] | None, parent: Region | None
    ) -> Region | None:
        """Makes a loop or a comprehension a region, if it can be one. `bound` is given for a comprehension only."""
        statement = ast.copy_location(ast.Return(node), node) if isinstance(node, ast.expr) else copy.copy(node)
        if isinstance(statement, ast.For) and not is_call_to(statement.iter, ITERATORS - {"range"}):
            statement.iter = ast.copy_location(ast.Name(ITEMS, ast.Load()), statement.iter)
        try:
            self.subset.check([statement])
            region = self.region(scope, node, [statement], parent)
        except Unsupported as refusal:
            # What stops a loop helps the user more than what stops the function around it.
            self.findings.refusals[scope.name] = str(refusal)
            return None
        # An expression has no room for the `try` that guards against an unbound input.
        if not _works_in_a_loop([statement]) or (bound is not None and not bound.issuperset(region.inputs)):
            return None
        self.findings.regions.append(region)
        return region


def _scope_of(function: Function, name: str, enclosing: list[Function]) -> _Scope:
    own = scopes.local_names(function)
    outermost = enclosing[0] if enclosing else function
    nodes = list(ast.walk(outermost))
    shared = {name for node in nodes if isinstance(node, ast.Nonlocal) for name in node.names}
    captured: set[str] = set()
    for outer in enclosing:
        counts = scopes.binding_counts(outer.body)
        counts.update(scopes.parameters(outer))
        captured |= scopes.local_names(outer) - own
        shared |= {name for name, count in counts.items() if count > 1} - own
    deleted = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Del)}
    deleted |= {node.name for node in nodes if isinstance(node, ast.ExceptHandler) and node.name}
    local_names = own | (captured - scopes.declared_outside(function))
    return _Scope(name, function, local_names, shared, deleted, rebound_in_loops(enclosing) - own)
