"""Calls to builtins."""

from __future__ import annotations

import ast
from collections.abc import Callable, Container
from typing import TYPE_CHECKING, Any

from ..shapes import Tag
from ..subset import Unsupported, quote
from . import arithmetic, containers, loops, method_calls, operators
from .arithmetic import real_code, refuse
from .boxes import call_object, unbox
from .values import INTEGERS, NUMBERS, PYTHON_NUMBERS, REALS, Value, integer
from .writer import Writer

if TYPE_CHECKING:
    from .unit import Unit

# A function, the numbers of arguments that it may have, and the code for it. That gets the Writer, the call, and
# arguments of one type each.
type Handler = tuple[object, Container[int], Callable[..., Value]]


def require_tags(call: ast.Call, allowed: Container[Tag], *values: Value) -> None:
    if any(value.tag not in allowed for value in values):
        raise refuse(f"calls {quote(call.func)} with", *values)


def through_cpython(function: object, allowed: Container[Tag], result: Tag) -> Callable[..., Value]:
    def handle(out: Writer, call: ast.Call, *values: Value) -> Value:
        require_tags(call, allowed, *values)
        return unbox(out, call_object(out, function, values), [result], borrowed=True)

    return handle


def _abs(out: Writer, call: ast.Call, x: Value) -> Value:
    require_tags(call, NUMBERS - {Tag.NP_BOOL}, x)
    return out.compute(Tag.INT if x.tag is Tag.BOOL else x.tag, f"{'abs' if x.tag in REALS else 'int_abs'}({x.code})")


def _int(out: Writer, call: ast.Call, x: Value) -> Value:
    if x.tag is Tag.STR:
        # Parsing more digits than this can run a signal handler.
        out.emit(f"require(length({x.word}) < 20)")
        return through_cpython(int, [Tag.STR], Tag.INT)(out, call, x)
    require_tags(call, NUMBERS, x)
    return integer(x.word) if x.tag in INTEGERS else out.compute(Tag.INT, f"real_trunc({x.real})")


def _float(out: Writer, call: ast.Call, x: Value) -> Value:
    if x.tag is Tag.STR:
        return through_cpython(float, [Tag.STR], Tag.FLOAT)(out, call, x)
    return out.compute(Tag.FLOAT, real_code(x))


def _round(out: Writer, call: ast.Call, x: Value, *digits: Value) -> Value:
    if digits:
        require_tags(call, [Tag.FLOAT], x)
        return through_cpython(round, [Tag.FLOAT, Tag.INT], Tag.FLOAT)(out, call, x, *digits)
    return x if x.tag is Tag.INT else through_cpython(round, REALS, Tag.INT)(out, call, x)


def _pow(out: Writer, call: ast.Call, base: Value, exponent: Value, *modulus: Value) -> Value:
    if not modulus:
        return arithmetic.binary(out, ast.Pow(), base, exponent)
    require_tags(call, [Tag.INT], base, exponent, *modulus)
    return out.compute(Tag.INT, f"pow_mod({base.word}, {exponent.word}, {modulus[0].word})")


def _divmod(out: Writer, call: ast.Call, a: Value, b: Value) -> Value:
    require_tags(call, PYTHON_NUMBERS, a, b)
    return containers.new_tuple(out, call, [arithmetic.binary(out, how, a, b) for how in (ast.FloorDiv(), ast.Mod())])


HANDLERS: list[Handler] = [
    (abs, [1], _abs),
    (int, [1], _int),
    (float, [1], _float),
    (bool, [1], lambda out, _, x: operators.truth(out, x)),
    (len, [1], lambda out, _, x: containers.length(out, x)),
    (round, [1, 2], _round),
    (pow, [2, 3], _pow),
    (divmod, [2], _divmod),
    (ord, [1], through_cpython(ord, [Tag.STR], Tag.INT)),
    (chr, [1], through_cpython(chr, [Tag.INT], Tag.STR)),
    (range, [1, 2, 3], through_cpython(range, [Tag.INT, Tag.NP_INT], Tag.RANGE)),
]


def over_items(unit: Unit, function: Any, call: ast.Call) -> Value | None:
    """The builtins that consume an iterable. Gives None for any other."""
    out = unit.out
    arguments = call.args
    if function is sorted and len(arguments) == 1:
        items = loops.collect(unit, call, arguments[0])
        method_calls.sort(out, items, call)
        return items
    if not any(function is known for known in (list, tuple, sum, min, max, any, all)):
        return None
    if function is list and not arguments and not call.keywords:
        return containers.new_list(out, call)
    most = {sum: 2, min: 16, max: 16}.get(function, 1)
    if call.keywords or not 1 <= len(arguments) <= most:
        raise Unsupported(f"calls {quote(call)}")
    if function is sum:
        return _sum(unit, call)
    if function in (min, max):
        return _extreme(unit, call, ast.Lt() if function is min else ast.Gt())
    if function in (any, all):
        decided = out.temp("False")
        decides = operators.truth if function is any else operators.negation
        loops.each(unit, arguments[0], lambda item: out.emit(f"{decided} = {decides(out, item).word} != 0"), decided)
        return out.compute(Tag.BOOL, decided if function is any else f"not {decided}")
    items = loops.collect(unit, call, arguments[0])
    if function is list:
        return items
    return containers.derived(out, call, Tag.TUPLE, call_object(out, tuple, [items]), items)


def _extreme(unit: Unit, call: ast.Call, beats: ast.cmpop) -> Value:
    out = unit.out

    def better(best: Value, item: Value) -> Value:
        wins = operators.truth(out, operators.compare(out, beats, item, best)).word
        return out.choose([(wins, lambda: item), ("", lambda: best)])

    if len(call.args) > 1:
        winner, *others = [unit.value(argument) for argument in call.args]
        for other in others:
            winner = better(winner, other)
        return winner
    best = unit.names.variable(call)
    found = out.temp("False")

    def visit(item: Value) -> None:
        best.assign(out.choose([(found, lambda: better(best.read(), item)), ("", lambda: item)]))
        out.emit(f"{found} = True")

    loops.each(unit, call.args[0], visit)
    out.emit(f"require({found})")
    return best.read()


def _sum(unit: Unit, call: ast.Call) -> Value:
    """CPython compensates for rounding while it adds floats to a float, and stops at the first numpy number."""
    out = unit.out
    total = unit.names.variable(call)
    if len(call.args) == 2 and not isinstance(call.args[1], ast.Constant):
        raise Unsupported("starts a sum from a computed value")
    start = unit.value(call.args[1]) if len(call.args) == 2 else integer(0)
    require_tags(call, [Tag.INT, Tag.FLOAT], start)
    total.assign(start)
    error = out.temp("0.0")

    def settled(so_far: Value) -> Value:
        return out.compute(Tag.FLOAT, f"compensated({so_far.real}, {error})") if so_far.tag is Tag.FLOAT else so_far

    def add(so_far: Value, item: Value) -> Value:
        if so_far.tag is item.tag is Tag.FLOAT:
            out.emit(f"{error} += rounding_error({so_far.real}, {item.real})")
        elif item.tag not in PYTHON_NUMBERS:
            so_far = settled(so_far)
        return arithmetic.binary(out, ast.Add(), so_far, item)

    loops.each(unit, call.args[0], lambda item: total.assign(out.dispatch(add, total.read(), item)))
    return out.dispatch(settled, total.read())
