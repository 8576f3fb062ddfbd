"""Iteration: ranges, sequences, `enumerate`, `zip`, `reversed`, and comprehensions."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ..layout import RANGE_START, RANGE_STEP, RANGE_STOP
from ..scopes import binding_counts
from ..shapes import Tag
from ..subset import Unsupported, quote
from . import containers
from .arithmetic import index_code, refuse
from .boxes import call_object
from .values import Value, integer
from .writer import Writer

if TYPE_CHECKING:
    from .unit import Unit

# A tuple that is about to be unpacked is never made.
type Item = Value | tuple[Item, ...]
# Writes the code that fetches the next item. Its argument is the code that leaves the loop when there is none.
type Cursor = Callable[[Sequence[str]], Item]


@contextmanager
def loop(out: Writer, test: Callable[[], None] | None = None) -> Iterator[None]:
    """Polls where CPython does, which is on the way back to the top: never before the first pass.

    `test` writes the code that leaves a `while` loop. CPython evaluates that before it jumps back.
    """
    has_passed = out.temp("False")
    with out.block("while True"):
        if test:
            test()
        with out.block(f"if is_ringing(alarm) and {has_passed}"):
            out.note_outputs()
            out.emit("handle_interrupt(call)")
        out.emit(f"{has_passed} = True")
        yield


def leave_if(out: Writer, condition: str, leave: Sequence[str] = ("break",)) -> None:
    with out.block(f"if {condition}"):
        out.emit(*leave)


def open_cursor(unit: Unit, node: ast.expr) -> Cursor:
    out = unit.out
    function = unit.names.fixed(node.func) if isinstance(node, ast.Call) else None
    if isinstance(node, ast.Call) and any(function is known for known in (range, enumerate, zip, reversed)):
        arguments = [*node.args, *(keyword.value for keyword in node.keywords)]
        if function is zip and node.args:
            return _zip(unit, node)
        if node.keywords and (function is not enumerate or [k.arg for k in node.keywords] != ["start"]):
            raise Unsupported(f"passes keywords in {quote(node)}")
        if function is range:
            return _count(out, *range_bounds(unit, arguments))
        if function is enumerate and node.args and len(arguments) <= 2:
            return _enumerate(unit, *arguments)
        if function is reversed and len(arguments) == 1:
            return _walk(out, node, unit.value(arguments[0]), backwards=True)
        raise Unsupported(f"calls {quote(node)}")
    source = unit.value(node)
    if source.tags == [Tag.RANGE]:
        fields = (RANGE_START, RANGE_STOP, RANGE_STEP)
        return _count(out, *(out.temp(f"to_int(call, peek({source.word} + {field}))") for field in fields))
    return _walk(out, node, source)


def range_bounds(unit: Unit, arguments: Sequence[ast.expr]) -> list[str]:
    bounds = [index_code(unit.out, unit.value(argument)) for argument in arguments]
    if not 1 <= len(bounds) <= 3:
        raise Unsupported("calls `range` with the wrong number of arguments")
    if len(bounds) == 1:
        return ["0", bounds[0], "1"]
    return [*bounds, "1"] if len(bounds) == 2 else bounds


def _count(out: Writer, start: str, stop: str, step: str) -> Cursor:
    upcoming = out.temp(start)
    if step in ("1", "-1"):
        end = out.temp(stop)
    else:
        # Counting the passes cannot overflow, as stepping past `stop` could.
        step = out.temp(step)
        end = ""
        left = out.temp(f"range_length({start}, {stop}, {step})")

    def advance(leave: Sequence[str]) -> Item:
        if end:
            reached = ">=" if step == "1" else "<="
            leave_if(out, f"{upcoming} {reached} {end}", leave)
        else:
            leave_if(out, f"{left} == 0", leave)
            out.emit(f"{left} -= 1")
        current = out.compute(Tag.INT, upcoming)
        out.emit(f"{upcoming} = wrapped_sum({upcoming}, {step})")
        return current

    return advance


def _zip(unit: Unit, call: ast.Call) -> Cursor:
    match call.keywords:
        case []:
            strict = False
        case [ast.keyword(arg="strict", value=ast.Constant(value=bool(strict)))]:
            pass
        case _:
            raise Unsupported(f"passes keywords in {quote(call)}")
    rows = call.args[0]
    if isinstance(rows, ast.Starred):
        return _columns(unit.out, call, unit.value(rows.value), strict)
    out = unit.out
    cursors = [open_cursor(unit, argument) for argument in call.args]
    if not strict:
        return lambda leave: tuple(cursor(leave) for cursor in cursors)

    def advance(leave: Sequence[str]) -> Item:
        items = []
        ended = out.temp("0")
        for cursor in cursors:
            with out.block("while True"):
                items.append(cursor([f"{ended} += 1", "break"]))
                out.emit("break")
        leave_if(out, f"{ended} == {len(cursors)}", leave)
        out.emit(f"require({ended} == 0)")
        return tuple(items)

    return advance


def _columns(out: Writer, origin: ast.expr, source: Value, strict: bool) -> Cursor:
    """`zip(*rows)`, which fixes the rows when it starts and reads their items as it goes."""

    def fixed(one: Value) -> Value:
        if one.tag not in containers.SEQUENCES:
            raise refuse("unpacks", one)
        return containers.derived(out, (origin, "rows"), Tag.TUPLE, call_object(out, tuple, [one]), one)

    rows = out.dispatch(fixed, source)
    at = out.temp("0")
    row = Value(frozenset(out.facts.load(rows)))
    if not containers.SEQUENCES.issuperset(row.tags):
        raise Unsupported("zips rows that are not lists or tuples")

    def advance(leave: Sequence[str]) -> Item:
        column = out.temp(f"new_column({out.slot()}, {rows.word}, {at}, {int(strict)})")
        leave_if(out, f"{column} == 0", leave)
        out.emit(f"{at} += 1")
        return containers.derived(out, (origin, "column"), Tag.TUPLE, column, row)

    return advance


def _enumerate(unit: Unit, source: ast.expr, start: ast.expr | None = None) -> Cursor:
    out = unit.out
    inner = open_cursor(unit, source)
    upcoming = out.temp(index_code(out, unit.value(start)) if start else "0")

    def advance(leave: Sequence[str]) -> Item:
        item = inner(leave)
        number = out.compute(Tag.INT, upcoming)
        out.emit(f"{upcoming} = int_add({upcoming}, 1)")
        return number, item

    return advance


def _walk(out: Writer, origin: ast.expr, source: Value, backwards: bool = False) -> Cursor:
    """Reads the length at each step, as CPython does, because the loop may change the list."""
    source = out.stable_copy(source)

    def size(one: Value) -> Value:
        if one.tag in (Tag.DICT, Tag.OBJECT):
            raise refuse("loops over", one)
        return containers.length(out, one)

    at = out.temp(f"{out.dispatch(size, source).word} - 1" if backwards else "0")

    def advance(leave: Sequence[str]) -> Item:
        ended = f"{at} >= {out.dispatch(size, source).word}"
        if backwards:
            ended += f" or {at} < 0"
        leave_if(out, ended, leave)
        item = out.dispatch(lambda one: containers.load_item(out, origin, one, integer(at)), source)
        out.emit(f"{at} += {-1 if backwards else 1}")
        return item

    return advance


def each(unit: Unit, node: ast.expr, visit: Callable[[Value], object], done: str = "") -> None:
    """Visits the items of an iterable or of a generator expression, until the flag named `done` is set."""
    if isinstance(node, ast.GeneratorExp):
        return comprehend(unit, node, visit, done)
    cursor = open_cursor(unit, node)
    with loop(unit.out):
        visit(unit.materialise(node, cursor(["break"])))
        if done:
            leave_if(unit.out, done)


def comprehend(
    unit: Unit, node: ast.ListComp | ast.GeneratorExp, visit: Callable[[Value], object], done: str = ""
) -> None:
    out = unit.out

    def clause(depth: int, cursor: Cursor) -> None:
        current = node.generators[depth]
        with loop(out):
            item = cursor(["break"])
            unit.names.bind_inner(node, binding_counts([current.target]))
            unit.assign(current.target, item)
            for condition in current.ifs:
                leave_if(out, f"not {unit.condition(condition)}", ["continue"])
            if depth + 1 < len(node.generators):
                clause(depth + 1, open_cursor(unit, node.generators[depth + 1].iter))
            else:
                visit(unit.value(node.elt))
            if done:
                leave_if(out, done)

    first = open_cursor(unit, node.generators[0].iter)
    with unit.names.inner_scope(binding_counts(generator.target for generator in node.generators)):
        clause(0, first)


def collect(unit: Unit, origin: ast.expr, node: ast.expr) -> Value:
    made = containers.new_list(unit.out, origin)
    if origin is node and isinstance(node, ast.ListComp):
        comprehend(unit, node, lambda item: containers.append(unit.out, made, item))
    else:
        each(unit, node, lambda item: containers.append(unit.out, made, item))
    return made
