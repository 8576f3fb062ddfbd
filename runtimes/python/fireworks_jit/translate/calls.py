"""Sends each call to the code that knows its callee."""

from __future__ import annotations

import ast
from functools import partial
from typing import TYPE_CHECKING

from ..subset import Unsupported, quote
from . import builtin_calls, library_calls, method_calls
from .values import Value

if TYPE_CHECKING:
    from .unit import Unit


def translate(unit: Unit, node: ast.Call) -> Value:
    function = unit.names.fixed(node.func)
    if function is None and isinstance(node.func, ast.Attribute):
        return method_calls.translate(unit, node, node.func)
    if unit.program.is_helper(function):
        return unit.program.call_helper(unit, function, node)
    result = builtin_calls.over_items(unit, function, node) or library_calls.new_array(unit, function, node)
    if result is not None:
        return result
    handlers = (*builtin_calls.HANDLERS, *library_calls.handlers())
    for known, counts, handler in handlers:
        if known is function and len(node.args) in counts and not node.keywords:
            return unit.out.dispatch(partial(handler, unit.out, node), *map(unit.value, node.args))
    raise Unsupported(f"calls {quote(node)}")
