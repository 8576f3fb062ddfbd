"""Which names a function binds, and which reads may find a name unbound."""

import ast
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

type Function = ast.FunctionDef | ast.AsyncFunctionDef
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
COMPREHENSIONS = (ast.ListComp, ast.GeneratorExp, ast.SetComp, ast.DictComp)


def walk_all(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    for node in nodes:
        yield from ast.walk(node)


def walk_scope(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """Leaves out what belongs to an inner scope: nested bodies, and the targets of comprehensions."""
    for node in nodes:
        yield node
        if isinstance(node, ast.comprehension):
            yield from walk_scope([node.iter, *node.ifs])
        elif not isinstance(node, (*FUNCTIONS, ast.ClassDef, ast.Lambda)):
            yield from walk_scope(ast.iter_child_nodes(node))


def parameters(function: Function) -> list[str]:
    listed = function.args
    every = [*listed.posonlyargs, *listed.args, listed.vararg, *listed.kwonlyargs, listed.kwarg]
    return [parameter.arg for parameter in every if parameter]


def binding_counts(nodes: Iterable[ast.AST]) -> Counter[str]:
    """How many places bind or delete each name."""
    found: Counter[str] = Counter()
    for node in walk_scope(nodes):
        match node:
            case ast.Name(id=name, ctx=ast.Store() | ast.Del()) | ast.MatchMapping(rest=str(name)):
                found[name] += 1
            case ast.alias():
                found[node.asname or node.name.partition(".")[0]] += 1
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                found[node.name] += 1
            case ast.ExceptHandler(name=str(name)) | ast.MatchAs(name=str(name)) | ast.MatchStar(name=str(name)):
                found[name] += 1
    return found


def declared_outside(function: Function) -> set[str]:
    declarations = (node for node in walk_scope(function.body) if isinstance(node, ast.Global | ast.Nonlocal))
    return {name for node in declarations for name in node.names}


def local_names(function: Function) -> set[str]:
    return {*parameters(function), *binding_counts(function.body)} - declared_outside(function)


def unsure_reads(body: Sequence[ast.stmt], bound: Iterable[str] = ()) -> list[ast.Name]:
    """The reads in `body` that some path reaches without having assigned the name."""
    flow = _Flow()
    flow.block(body, set(bound))
    return flow.unsure


def surely_bound(body: Sequence[ast.stmt], bound: Iterable[str]) -> set[str]:
    """The names that every path through `body` assigns. Takes no account of `del`."""
    return _Flow().block(body, set(bound))


def _ends_in_jump(body: Sequence[ast.stmt]) -> bool:
    return bool(body) and isinstance(body[-1], ast.Return | ast.Raise | ast.Break | ast.Continue)


class _Flow:
    def __init__(self) -> None:
        self.unsure: list[ast.Name] = []

    def block(self, body: Sequence[ast.stmt], bound: set[str]) -> set[str]:
        for statement in body:
            bound = self.statement(statement, bound)
        return bound

    def statement(self, node: ast.stmt, bound: set[str]) -> set[str]:
        match node:
            case ast.Assign(targets=targets, value=value):
                self.read(value, bound)
                for target in targets:
                    bound = self.assign(target, bound)
            case ast.AnnAssign(target=target, value=ast.expr() as value):
                self.read(value, bound)
                return self.assign(target, bound)
            case ast.AugAssign(target=ast.Name() as target):
                self.read(node.value, bound)
                if target.id not in bound:
                    self.unsure.append(target)
            case ast.Import() | ast.ImportFrom():
                return bound | set(binding_counts([node]))
            case ast.If():
                self.read(node.test, bound)
                then = self.block(node.body, bound)
                otherwise = self.block(node.orelse, bound)
                return otherwise if _ends_in_jump(node.body) else then & otherwise
            case ast.For():
                self.read(node.iter, bound)
                self.block(node.body, self.assign(node.target, bound))
                self.block(node.orelse, bound)
            case ast.While():
                self.read(node.test, bound)
                self.block(node.body, bound)
                self.block(node.orelse, bound)
            case _:
                self.read(node, bound)
        return bound

    def assign(self, target: ast.expr, bound: set[str]) -> set[str]:
        self.read(target, bound)
        names = (node for node in walk_scope([target]) if isinstance(node, ast.Name))
        return bound | {name.id for name in names if isinstance(name.ctx, ast.Store)}

    def read(self, node: ast.AST, bound: set[str]) -> None:
        if isinstance(node, ast.Name):
            if isinstance(node.ctx, ast.Load) and node.id not in bound:
                self.unsure.append(node)
        elif isinstance(node, ast.ListComp | ast.GeneratorExp):
            for clause in node.generators:
                self.read(clause.iter, bound)
                bound = self.assign(clause.target, bound)
                for condition in clause.ifs:
                    self.read(condition, bound)
            self.read(node.elt, bound)
        else:
            for child in ast.iter_child_nodes(node):
                self.read(child, bound)
