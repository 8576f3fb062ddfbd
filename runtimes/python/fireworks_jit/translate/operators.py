"""Python's operators on values of any type."""

import ast
from collections.abc import Hashable
from functools import partial

from ..shapes import Tag
from . import arithmetic, containers
from .arithmetic import COMPARISONS, refuse
from .containers import SEQUENCES
from .values import NUMBERS, NUMPY_SCALARS, PYTHON_NUMBERS, REALS, Value, integer
from .writer import Writer

TRUE = Value.of(Tag.BOOL, "1")
FALSE = Value.of(Tag.BOOL, "0")
_ORDERED = {*SEQUENCES, Tag.STR}


def truth(out: Writer, value: Value) -> Value:
    def of(one: Value) -> Value:
        if one.tag in (Tag.BOOL, Tag.NP_BOOL, Tag.NONE):
            return FALSE if one.tag is Tag.NONE else Value.of(Tag.BOOL, one.word)
        if one.tag not in (*NUMBERS, *_ORDERED, Tag.DICT):
            raise refuse("tests the truth of", one)
        return out.compute(Tag.BOOL, f"{one.code} != 0" if one.tag in NUMBERS else f"length({one.word}) != 0")

    return out.dispatch(of, value)


def negation(out: Writer, value: Value) -> Value:
    return out.compute(Tag.BOOL, f"{truth(out, value).word} == 0")


def binary(out: Writer, origin: Hashable, how: ast.operator, a: Value, b: Value, in_place: bool = False) -> Value:
    def of(left: Value, right: Value) -> Value:
        if in_place and left.tag is Tag.LIST:
            if not isinstance(how, ast.Add):
                raise refuse("repeats in place", left)
            return containers.extend(out, left, right)
        if {left.tag, right.tag} & SEQUENCES:
            return containers.combine(out, origin, how, left, right)
        return arithmetic.binary(out, how, left, right)

    return out.dispatch(of, a, b)


def compare(out: Writer, how: ast.cmpop, a: Value, b: Value) -> Value:
    if isinstance(how, ast.IsNot | ast.NotIn):
        return negation(out, compare(out, ast.Is() if isinstance(how, ast.IsNot) else ast.In(), a, b))
    if isinstance(how, ast.In | ast.Is):
        return out.dispatch(partial(_contains if isinstance(how, ast.In) else _identical, out), a, b)
    return out.dispatch(partial(_ordered, out, how), a, b)


def _ordered(out: Writer, how: ast.cmpop, a: Value, b: Value) -> Value:
    tags = {a.tag, b.tag}
    if tags <= NUMBERS:
        return arithmetic.compare_numbers(out, how, a, b)
    if a.tag is b.tag and a.tag in _ORDERED:
        return out.compute(Tag.BOOL, f"compare_objects({a.word}, {b.word}, {list(COMPARISONS).index(type(how))})")
    if isinstance(how, ast.Eq | ast.NotEq) and tags <= {*PYTHON_NUMBERS, *_ORDERED, Tag.NONE}:
        return TRUE if (a.tag is b.tag) == isinstance(how, ast.Eq) else FALSE
    raise refuse("compares", a, b)


def _identical(out: Writer, a: Value, b: Value) -> Value:
    """`is`, for lists, dicts, None, True and False. A kernel cannot know whether equal numbers would be one object."""
    if a.tag is b.tag and a.tag in (Tag.LIST, Tag.DICT):
        return out.compute(Tag.BOOL, f"{a.word} == {b.word}")
    singleton, other = (a, b) if a.tag in (Tag.NONE, Tag.BOOL) else (b, a)
    if singleton.tag not in (Tag.NONE, Tag.BOOL):
        raise refuse("compares the identity of", a, b)
    if other.tag is Tag.OBJECT:
        address = id(None) if singleton.tag is Tag.NONE else f"box_bool({singleton.word})"
        return out.compute(Tag.BOOL, f"{other.word} == {address}")
    if a.tag is not b.tag:
        return FALSE
    return TRUE if a.tag is Tag.NONE else out.compute(Tag.BOOL, f"{a.word} == {b.word}")


def _contains(out: Writer, item: Value, within: Value) -> Value:
    if within.tag is Tag.DICT:
        return out.compute(Tag.BOOL, f"{containers.find_in_dict(out, within, item)} != 0")
    if within.tag is item.tag is Tag.STR:
        return out.compute(Tag.BOOL, f"text_contains({within.word}, {item.word})")
    if within.tag not in SEQUENCES or item.tag in NUMPY_SCALARS:
        raise refuse("tests membership with", item, within)
    if item.tag in REALS:
        out.emit(f"require({item.real} == {item.real})")
    at = out.temp("0")
    size = out.temp(f"length({within.word})")
    with out.block(f"while {at} < {size}"):
        candidate = containers.load_item(out, None, within, integer(at), borrowed=True)
        with out.block(f"if {truth(out, compare(out, ast.Eq(), candidate, item)).word}"):
            out.emit("break")
        out.emit(f"{at} += 1")
    return out.compute(Tag.BOOL, f"{at} < {size}")
