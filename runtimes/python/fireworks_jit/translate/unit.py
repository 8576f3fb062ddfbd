"""Translates the statements of one function or region."""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

from ..shapes import Tag
from ..subset import Unsupported
from . import containers, expressions, loops, operators
from .arithmetic import refuse
from .loops import Item
from .names import Names
from .values import NEVER, NONE, Value, integer
from .writer import Writer

if TYPE_CHECKING:
    from .program import Program


class Unit:
    """One function of a kernel: the region itself, or a helper.

    `leave` writes the code that returns a value. `helper` is the name to give in a refusal, and empty for the region.
    """

    def __init__(
        self, program: Program, out: Writer, names: Names, leave: Callable[[Value], None], helper: str
    ) -> None:
        self.program = program
        self.out = out
        self.names = names
        self._leave = leave
        self._helper = helper

    @contextmanager
    def _noting_refusals(self, node: ast.stmt | ast.expr) -> Iterator[None]:
        """The pass goes on, because the rest of it may add the very type that is missing here."""
        try:
            yield
        except Unsupported as refusal:
            refusal.line = node.lineno
            refusal.helper = self._helper
            self.program.refusals.append(refusal)

    def value(self, node: ast.expr) -> Value:
        with self._noting_refusals(node):
            return expressions.translate(self, node)
        return NEVER

    def condition(self, node: ast.expr) -> str:
        def as_bool(operand: ast.expr) -> Value:
            return Value.of(Tag.BOOL, self.condition(operand))

        with self._noting_refusals(node):
            if isinstance(node, ast.BoolOp):
                return expressions.short_circuit(self, node.op, [partial(as_bool, one) for one in node.values]).word
            return operators.truth(self.out, self.value(node)).word
        return "0"

    def block(self, body: Sequence[ast.stmt]) -> None:
        for statement in body:
            with self._noting_refusals(statement):
                self._statement(statement)

    def _statement(self, node: ast.stmt) -> None:
        out = self.out
        match node:
            case ast.Assign(targets=[ast.Tuple() as target], value=ast.Tuple(elts=items)):
                self.assign(target, tuple(out.stable_copy(self.value(item)) for item in items))
            case ast.Assign(targets=[target], value=value) | ast.AnnAssign(target=target, value=ast.expr() as value):
                self.assign(target, self.value(value))
            case ast.Assign():
                shared = out.stable_copy(self.value(node.value))
                for target in node.targets:
                    self.assign(target, shared)
            case ast.AugAssign(target=ast.Name() as target):
                old = self.value(target)
                self.assign(target, operators.binary(out, node, node.op, old, self.value(node.value), in_place=True))
            case ast.AugAssign(target=ast.Subscript() as target):
                place = expressions.Place(self, target, node.value)
                place.store(operators.binary(out, node, node.op, place.load(), self.value(node.value), in_place=True))
            case ast.If():
                with out.block(f"if {self.condition(node.test)}"):
                    self.block(node.body)
                if node.orelse:
                    with out.block("else"):
                        self.block(node.orelse)
            case ast.For() | ast.While():
                self._loop(node)
            case ast.Break() | ast.Continue():
                out.emit(ast.unparse(node))
            case ast.Return():
                self._leave(self.value(node.value) if node.value else NONE)
            case ast.Assert():
                out.emit(f"require({self.condition(node.test)} != 0)")
            case ast.Raise():
                out.bail()
            case ast.Expr(value=ast.Constant()) | ast.Pass() | ast.Global() | ast.AnnAssign(target=ast.Name()):
                pass
            case ast.Expr():
                self.value(node.value)
            case _:
                raise Unsupported("has this kind of statement")

    def _loop(self, node: ast.For | ast.While) -> None:
        out = self.out
        cursor = loops.open_cursor(self, node.iter) if isinstance(node, ast.For) else None
        ran_out = out.temp("False") if node.orelse else ""
        leave = [f"{ran_out} = True", "break"] if ran_out else ["break"]

        def test() -> None:
            if isinstance(node, ast.While):
                loops.leave_if(out, f"not {self.condition(node.test)}", leave)

        with loops.loop(out, test):
            if isinstance(node, ast.For) and cursor:
                self.assign(node.target, cursor(leave))
            self.block(node.body)
        if ran_out:
            with out.block(f"if {ran_out}"):
                self.block(node.orelse)

    def materialise(self, origin: Hashable, item: Item) -> Value:
        if isinstance(item, Value):
            return item
        parts = [self.materialise((origin, index), part) for index, part in enumerate(item)]
        return containers.new_tuple(self.out, origin, parts)

    def assign(self, target: ast.expr, item: Item) -> None:
        if isinstance(target, ast.Tuple | ast.List):
            parts = self._unpack(target, item, len(target.elts)) if isinstance(item, Value) else item
            if len(parts) != len(target.elts):
                raise Unsupported("unpacks the wrong number of values")
            for inner, part in zip(target.elts, parts, strict=True):
                self.assign(inner, part)
        elif isinstance(target, ast.Subscript):
            value = self.materialise(target, item)
            expressions.Place(self, target).store(value)
        else:
            assert isinstance(target, ast.Name)
            self.names.variable(target.id).assign(self.materialise(target, item))

    def _unpack(self, origin: ast.expr, source: Value, count: int) -> tuple[Value, ...]:
        out = self.out

        def size(one: Value) -> Value:
            if one.tag is Tag.DICT:
                raise refuse("unpacks", one)
            return containers.length(out, one)

        def part(index: int, one: Value) -> Value:
            return containers.load_item(out, origin, one, integer(index), str(index))

        out.emit(f"require({out.dispatch(size, source).word} == {count})")
        return tuple(out.dispatch(partial(part, index), source) for index in range(count))
