"""Translates expressions, in CPython's order of evaluation."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from ..scopes import walk_all
from ..shapes import ELEMENTS, Tag
from ..subset import Unsupported, quote
from . import arithmetic, calls, containers, loops, operators
from .boxes import constant
from .values import NONE, Value

if TYPE_CHECKING:
    from .unit import Unit


def translate(unit: Unit, node: ast.expr) -> Value:
    out = unit.out
    match node:
        case ast.Constant(value=None):
            return NONE
        case ast.Constant(value=str(text)):
            return constant(out, text, Tag.STR)
        case ast.Constant(value=int() | float() as number):
            return arithmetic.number_literal(number)
        case ast.Name() | ast.Attribute():
            named = unit.names.read(node)
            if named:
                return named
            assert isinstance(node, ast.Attribute)
            return out.dispatch(partial(containers.load_attribute, out, node, node.attr), unit.value(node.value))
        case ast.BinOp(left=ast.BinOp(op=ast.Mult()) as product, op=ast.Mod()):
            return _product_modulo(unit, node, product)
        case ast.BinOp():
            return operators.binary(out, node, node.op, unit.value(node.left), unit.value(node.right))
        case ast.UnaryOp(op=ast.Not()):
            return out.compute(Tag.BOOL, f"{unit.condition(node.operand)} == 0")
        case ast.UnaryOp():
            return out.dispatch(partial(arithmetic.unary, out, node.op), unit.value(node.operand))
        case ast.BoolOp():
            return short_circuit(unit, node.op, [partial(unit.value, operand) for operand in node.values])
        case ast.Compare():
            return _comparison(unit, node)
        case ast.IfExp():
            test = unit.condition(node.test)
            return out.choose([(test, partial(unit.value, node.body)), ("", partial(unit.value, node.orelse))])
        case ast.List() | ast.Tuple():
            make = containers.new_list if isinstance(node, ast.List) else containers.new_tuple
            return make(out, node, [unit.value(item) for item in node.elts])
        case ast.ListComp():
            return loops.collect(unit, node, node)
        case ast.Subscript():
            return Place(unit, node).load()
        case ast.Call():
            return calls.translate(unit, node)
    raise Unsupported(f"keeps {quote(node)} as a value")


def _product_modulo(unit: Unit, node: ast.BinOp, product: ast.BinOp) -> Value:
    """Modular arithmetic stays compiled even where the product alone would pass 64 bits."""
    out = unit.out
    a = unit.value(product.left)
    b = unit.value(product.right)
    if a.tags == b.tags == [Tag.INT]:
        modulus = unit.value(node.right)
        if modulus.tags == [Tag.INT]:
            return out.compute(Tag.INT, f"product_mod({a.word}, {b.word}, {modulus.word})")
        return operators.binary(out, node, node.op, operators.binary(out, product, product.op, a, b), modulus)
    left = operators.binary(out, product, product.op, a, b)
    return operators.binary(out, node, node.op, left, unit.value(node.right))


def short_circuit(unit: Unit, how: ast.boolop, operands: Sequence[Callable[[], Value]]) -> Value:
    first = operands[0]()
    if len(operands) == 1:
        return first
    is_true = operators.truth(unit.out, first).word
    goes_on = is_true if isinstance(how, ast.And) else f"not {is_true}"
    return unit.out.choose([(goes_on, lambda: short_circuit(unit, how, operands[1:])), ("", lambda: first)])


def _comparison(unit: Unit, node: ast.Compare) -> Value:
    sides = [unit.value(node.left)]

    def link(how: ast.cmpop, right: ast.expr) -> Value:
        sides.append(unit.value(right))
        return operators.compare(unit.out, how, sides[-2], sides[-1])

    return short_circuit(
        unit, ast.And(), [partial(link, *pair) for pair in zip(node.ops, node.comparators, strict=True)]
    )


def _is_inert(*nodes: ast.expr) -> bool:
    """Nothing can change a list, and no other thread can run, while these are evaluated."""
    return not any(isinstance(node, ast.Call | ast.comprehension) for node in walk_all(nodes))


class Place:
    """A subscript such as `a[i]`, whose container and index are evaluated once, ready to be read or written.

    `meanwhile` is what gets evaluated between this and the place's last use, such as the `x` of `a[i] += x`.
    """

    _container: Value
    _indices: list[Value]

    def __init__(self, unit: Unit, node: ast.Subscript, *meanwhile: ast.expr) -> None:
        self._out = unit.out
        self._node = node
        self._leading: list[Value] = []
        index = node.slice
        if isinstance(node.value, ast.Subscript) and _is_inert(index, *meanwhile):
            outer = Place(unit, node.value)
            if outer._is_row_of_a_matrix() and not isinstance(index, ast.Slice | ast.Tuple):
                # a[i][j] is a[i, j], without the cost of making the row.
                self._container = outer._container
                self._leading = outer._indices
            else:
                self._container = outer.load(borrowed=not isinstance(index, ast.Slice))
        else:
            self._container = unit.value(node.value)
        if isinstance(index, ast.Slice):
            bounds = [unit.value(bound) if bound else NONE for bound in (index.lower, index.upper, index.step)]
            self._indices = [containers.make_slice(self._out, bounds)]
        else:
            parts = index.elts if isinstance(index, ast.Tuple) else [index]
            self._indices = [*self._leading, *map(unit.value, parts)]
        self._has_axes = isinstance(index, ast.Tuple) or bool(self._leading)

    def _is_row_of_a_matrix(self) -> bool:
        kinds = self._container.containers
        is_matrix = len(kinds) == len(self._container.kinds) and all(
            k.tag in ELEMENTS and k.ranks == {2} for k in kinds
        )
        return is_matrix and not isinstance(self._node.slice, ast.Slice | ast.Tuple) and not self._leading

    def load(self, borrowed: bool = False) -> Value:
        out = self._out
        node = self._node
        index = self._node.slice

        def of(source: Value) -> Value:
            if isinstance(index, ast.Slice):
                return containers.load_slice(out, node, self._indices[0], source)
            if self._has_axes:
                return containers.load_element(out, node, source, self._indices)
            return containers.load_item(out, node, source, self._indices[0], containers.key_of(index), borrowed)

        return out.dispatch(of, self._container)

    def store(self, item: Value) -> None:
        out = self._out
        if isinstance(self._node.slice, ast.Slice):
            out.dispatch(partial(containers.store_slice, out, self._indices[0]), self._container, item)
        elif self._has_axes:
            out.dispatch(lambda array: containers.store_element(out, array, self._indices, item), self._container)
        else:
            out.dispatch(lambda target: containers.store_item(out, target, self._indices[0], item), self._container)
