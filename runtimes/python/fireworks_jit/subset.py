"""The syntax that can be compiled. Passing makes code a candidate; its types decide the rest."""

import ast
import builtins
from collections.abc import Iterable

from .project import Project
from .scopes import FUNCTIONS, Function, binding_counts, walk_scope

ITERATORS = {"range", "enumerate", "zip", "reversed"}
CONSUMERS = {"sum", "min", "max", "any", "all", "list", "tuple", "sorted"}
BUILTINS = {"abs", "bool", "chr", "divmod", "float", "int", "len", "ord", "pow", "round"} | ITERATORS | CONSUMERS
METHODS = {"append", "pop", "extend", "insert", "sort", "reverse", "copy", "count", "index", "bit_length", "bit_count"}
LIBRARIES = {"math", "random", "numpy"}
# The variable that holds what a region's `for` runs over. The interpreter evaluates that, so it may be any expression.
ITEMS = "__jit_items__"

# These nodes can be compiled whenever their children can.
_PLAIN_SYNTAX = (
    ast.Assign,
    ast.AugAssign,
    ast.If,
    ast.Return,
    ast.Pass,
    ast.Global,
    ast.Expr,
    ast.keyword,
    ast.BinOp,
    ast.UnaryOp,
    ast.BoolOp,
    ast.Compare,
    ast.IfExp,
    ast.Subscript,
    ast.Slice,
    ast.List,
    ast.Tuple,
    ast.ListComp,
    ast.GeneratorExp,
    ast.comprehension,
    ast.Attribute,
    ast.operator,
    ast.unaryop,
    ast.boolop,
    ast.cmpop,
    ast.expr_context,
)
_SYNTAX_NAMES: dict[tuple[type, ...], str] = {
    (ast.Dict, ast.DictComp): "builds a dict",
    (ast.Set, ast.SetComp): "builds a set",
    (ast.JoinedStr,): "formats text",
    (ast.Try, ast.TryStar): "has a try statement",
    (ast.With, ast.AsyncWith): "has a with statement",
    (ast.Await, ast.AsyncFor): "awaits",
    (ast.Yield, ast.YieldFrom): "yields",
    (ast.Import, ast.ImportFrom): "imports a module",
    (ast.Lambda, ast.ClassDef, *FUNCTIONS): "defines a function or a class",
    (ast.Starred,): "unpacks with *",
}


class Unsupported(Exception):
    """Why code stays interpreted. `action` completes the sentence "Line 3 ..."."""

    def __init__(self, action: str, line: int = 0) -> None:
        self.action = action
        self.line = line
        self.helper = ""

    def __str__(self) -> str:
        place = f"Line {self.line}" if self.line else "It"
        if self.helper:
            place += f", in {self.helper}(),"
        return f"{place} {self.action}, which only the interpreter does."


def quote(node: ast.AST) -> str:
    text = ast.unparse(node).partition("\n")[0]
    if len(text) > 50:
        text = text[:47] + "..."
    return f"`{text}`"


def is_call_to(node: ast.AST, names: Iterable[str]) -> bool:
    return isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in names


class Subset:
    """Checks code against what its module's names appear to mean."""

    def __init__(self, tree: ast.Module, project: Project) -> None:
        self.functions = {node.name: node for node in tree.body if isinstance(node, FUNCTIONS)}
        classes = {node.name for node in tree.body if isinstance(node, ast.ClassDef)}
        self.module_names = set(binding_counts(tree.body)) - classes
        self.usable_import: dict[str, bool] = {}
        self._verdicts: dict[str, Unsupported | None] = {}
        for node in ast.walk(tree):
            if isinstance(node, ast.Import | ast.ImportFrom):
                for alias in node.names:
                    module = alias.name if isinstance(node, ast.Import) else "." * node.level + (node.module or "")
                    package = module.partition(".")[0]
                    usable = not package or package in LIBRARIES or project.has_module(package)
                    self.usable_import[alias.asname or alias.name.partition(".")[0]] = usable

    def check_function(self, function: Function) -> None:
        if isinstance(function, ast.AsyncFunctionDef):
            raise Unsupported("starts a coroutine", function.lineno)
        self.check(node for node in walk_scope(function.body) if isinstance(node, ast.Yield | ast.YieldFrom))
        self.check(function.body)

    def check(self, nodes: Iterable[ast.AST], in_loop: bool = False) -> None:
        for node in nodes:
            try:
                self._check(node, in_loop)
            except Unsupported as refusal:
                refusal.line = refusal.line or getattr(node, "lineno", 0)
                raise

    def _check(self, node: ast.AST, in_loop: bool) -> None:
        match node:
            case ast.Raise() | ast.Expr(value=ast.Constant()):
                # Reaching a `raise` hands the call back to the interpreter.
                pass
            case ast.Assert():
                self.check([node.test])
            case ast.AnnAssign():
                self.check([node.target, node.value] if node.value else [node.target])
            case ast.For() | ast.While():
                self.check([node.target, node.iter] if isinstance(node, ast.For) else [node.test])
                self.check(node.body, in_loop=True)
                self.check(node.orelse, in_loop)
            case ast.Break() | ast.Continue():
                if not in_loop:
                    raise Unsupported("leaves an outer loop")
            case ast.Constant(value=value):
                if not (value is None or isinstance(value, int | float)):
                    raise Unsupported(f"works with {quote(node)}")
            case ast.Compare():
                self.check(side for side in [node.left, *node.comparators] if not _is_text(side))
            case ast.Subscript(ctx=ast.Load()) if _is_text(node.slice):
                self.check([node.value])
            case ast.Name(id=name) | ast.Attribute(attr=name) if name.startswith("__") and name != ITEMS:
                raise Unsupported(f"uses the private name `{name}`")
            case ast.Name():
                pass
            case ast.Attribute(ctx=ast.Store()):
                raise Unsupported(f"assigns to {quote(node)}")
            case ast.comprehension(is_async=1):
                raise Unsupported("awaits")
            case ast.Call(func=ast.Attribute(value=mapping, attr="get"), args=[key, *default], keywords=[]):
                if isinstance(mapping, ast.Name) and mapping.id in self.usable_import:
                    self._check_callee(node.func)
                self.check([mapping, *default] if _is_text(key) else [mapping, key, *default])
            case ast.Call(func=ast.Name(id="zip"), args=[ast.Starred(value=rows)], keywords=keywords):
                self.check([rows, *keywords])
            case ast.Call():
                self._check_callee(node.func)
                if not (is_call_to(node, ["ord", "float"]) and all(map(_is_text, node.args))):
                    self.check([*node.args, *node.keywords])
            case _ if isinstance(node, _PLAIN_SYNTAX):
                self.check(ast.iter_child_nodes(node), in_loop)
            case _:
                named = (action for kinds, action in _SYNTAX_NAMES.items() if isinstance(node, kinds))
                raise Unsupported(next(named, None) or f"uses {quote(node)}")

    def _check_callee(self, callee: ast.expr) -> None:
        match callee:
            case ast.Name(id=name) if name in self.functions:
                return self._check_helper(name)
            case ast.Name(id=name) if name in self.module_names or name in self.usable_import:
                if self.usable_import.get(name, True):
                    return None
            case ast.Name(id=name):
                if name in BUILTINS or (self.usable_import.get("*") and not hasattr(builtins, name)):
                    return None
            case ast.Attribute(value=ast.Name(id=name)) if self.usable_import.get(name):
                return None
            case ast.Attribute(attr=method) if method in METHODS:
                return self.check([callee.value])
        raise Unsupported(f"calls {quote(callee)}")

    def _check_helper(self, name: str) -> None:
        if name not in self._verdicts:
            # A recursive function meets itself during its own check, and must pass there.
            self._verdicts[name] = None
            try:
                self.check_function(self.functions[name])
            except Unsupported as refusal:
                refusal.helper = refusal.helper or name
                self._verdicts[name] = refusal
        if verdict := self._verdicts[name]:
            raise verdict


def _is_text(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str)
