"""Calls to the methods of lists, dicts and ints."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from ..shapes import Tag
from ..subset import Unsupported, quote
from . import containers
from .arithmetic import index_code, number_literal, refuse
from .boxes import call_object, unbox
from .values import NONE, PYTHON_NUMBERS, Value, integer, kind_tag
from .writer import Writer

if TYPE_CHECKING:
    from .unit import Unit

_COMPARABLE = {*PYTHON_NUMBERS, *containers.SEQUENCES, Tag.STR}


def translate(unit: Unit, call: ast.Call, method: ast.Attribute) -> Value:
    out = unit.out
    name = method.attr
    if unit.names.fixed(method.value) is not None or (call.keywords and name != "sort"):
        raise Unsupported(f"calls {quote(call)}")
    receiver = unit.value(method.value)
    arguments = [unit.value(argument) for argument in call.args]

    def of(one: Value) -> Value:
        if one.tag is Tag.INT and name in ("bit_length", "bit_count") and not arguments:
            return out.compute(
                Tag.INT, f"bit_length({one.word})" if name == "bit_length" else f"set_bits(int_abs({one.word}))"
            )
        if one.tag is Tag.DICT and name == "get" and len(arguments) in (1, 2):
            return _get(out, call, one, *arguments)
        if one.tag is Tag.LIST:
            result = _list_method(out, call, name, one, arguments)
            if result:
                return result
        raise refuse(f"calls `.{name}()` on", one)

    return out.dispatch(of, receiver)


def _get(out: Writer, call: ast.Call, mapping: Value, key: Value, default: Value = NONE) -> Value:
    found = containers.find_in_dict(out, mapping, key)
    kinds = out.facts.load(mapping, containers.key_of(call.args[0]))
    return out.choose([(f"{found} != 0", lambda: unbox(out, found, kinds)), ("", lambda: default)])


def _list_method(out: Writer, call: ast.Call, name: str, items: Value, arguments: list[Value]) -> Value | None:
    match name, arguments:
        case "append", [item]:
            return containers.append(out, items, item)
        case "extend", [more]:
            out.dispatch(lambda one: containers.extend(out, items, one), more)
        case "pop", []:
            containers.before_reshaping(out, items, f"length({items.word}) - 1")
            return unbox(out, f"pop_last({out.slot()}, {items.word})", out.facts.load(items), borrowed=True)
        case "pop", [index]:
            containers.before_reshaping(out, items)
            popped = call_object(out, list.pop, [items, integer(index_code(out, index))])
            return unbox(out, popped, out.facts.load(items), borrowed=True)
        case "insert", [index, item]:
            containers.before_reshaping(out, items)
            out.facts.store(items, item.kinds)
            call_object(out, list.insert, [items, integer(index_code(out, index)), item])
        case "reverse", []:
            containers.before_reshaping(out, items)
            call_object(out, list.reverse, [items])
        case "sort", []:
            sort(out, items, call)
        case "copy", []:
            return containers.derived(out, call, Tag.LIST, call_object(out, list.copy, [items]), items)
        case "count" | "index", [item] if set(item.tags) <= PYTHON_NUMBERS | {Tag.STR}:
            _require_comparable(out, items)
            return unbox(out, call_object(out, getattr(list, name), [items, item]), [Tag.INT])
        case _:
            return None
    return NONE


def _require_comparable(out: Writer, items: Value) -> None:
    if not {kind_tag(kind) for kind in out.facts.load(items)} <= _COMPARABLE:
        raise Unsupported("compares the items of a list that holds more than Python's numbers and text")
    out.emit(f"require_plain({items.word}, 4)")


def sort(out: Writer, items: Value, call: ast.Call) -> None:
    match call.keywords:
        case []:
            descending = False
        case [ast.keyword(arg="reverse", value=ast.Constant(value=bool(descending)))]:
            pass
        case _:
            raise Unsupported(f"sorts with {quote(call.keywords[0])}")
    _require_comparable(out, items)
    containers.before_reshaping(out, items)
    call_object(out, list.sort, [items, number_literal(descending)], ("reverse",))
