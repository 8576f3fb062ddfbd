"""Calls into `math`, `random` and numpy."""

from __future__ import annotations

import ast
import math
import random
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from ..layout import LIBM_FUNCTIONS
from ..shapes import ELEMENTS, Tag, genuine_numpy
from ..subset import Unsupported, quote
from . import arithmetic, containers
from .arithmetic import real_code
from .boxes import call_object, constant, numpy_type, unbox
from .builtin_calls import Handler, require_tags, through_cpython
from .values import NONE, NUMBERS, PYTHON_NUMBERS, REALS, Value, integer
from .writer import Writer

if TYPE_CHECKING:
    from .unit import Unit

_NOT_BOOLS = NUMBERS - {Tag.BOOL, Tag.NP_BOOL}


def _formula(result: Tag, code: str, allowed: set[Tag] = NUMBERS) -> Callable[..., Value]:
    def handle(out: Writer, call: ast.Call, *values: Value) -> Value:
        require_tags(call, allowed, *values)
        return out.compute(result, code.format(*map(real_code, values)))

    return handle


def _on_ints(code: str) -> Callable[..., Value]:
    def handle(out: Writer, call: ast.Call, *values: Value) -> Value:
        require_tags(call, [Tag.INT], *values)
        return out.compute(Tag.INT, code.format(*(value.word for value in values)))

    return handle


def _whole(routine: str, out: Writer, call: ast.Call, x: Value) -> Value:
    require_tags(call, PYTHON_NUMBERS | REALS, x)
    return out.compute(Tag.INT, f"{routine}({x.real})") if x.tag in REALS else integer(x.word)


def _small(function: object, limit: int) -> Callable[..., Value]:
    """CPython reads these from tables; past the limit it computes with long integers."""

    def handle(out: Writer, call: ast.Call, n: Value, *others: Value) -> Value:
        require_tags(call, [Tag.INT], n)
        out.emit(f"require({n.word} <= {limit})")
        return through_cpython(function, [Tag.INT], Tag.INT)(out, call, n, *others)

    return handle


_LEFT_TO_CPYTHON = [
    getattr(math, name)
    for name in ("atan2", "hypot", "copysign", "fmod", "radians", "degrees", "log1p", "expm1", "erf", "cbrt")
]
_MATH: list[Handler] = [
    *((getattr(math, name), [1], _formula(Tag.FLOAT, f"finite(libm_{name}(finite({{}})))")) for name in LIBM_FUNCTIONS),
    *((getattr(math, name), [1], partial(_whole, f"real_{name}")) for name in ("floor", "ceil", "trunc")),
    *((function, range(1, 4), through_cpython(function, NUMBERS, Tag.FLOAT)) for function in _LEFT_TO_CPYTHON),
    (math.log, [2], through_cpython(math.log, NUMBERS, Tag.FLOAT)),
    (math.sqrt, [1], _formula(Tag.FLOAT, "real_sqrt({})")),
    (math.fabs, [1], _formula(Tag.FLOAT, "abs({})")),
    (math.pow, [2], _formula(Tag.FLOAT, "real_pow({}, {})")),
    (math.isnan, [1], _formula(Tag.BOOL, "{0} != {0}")),
    (math.isinf, [1], _formula(Tag.BOOL, "abs({}) == inf")),
    (math.isfinite, [1], _formula(Tag.BOOL, "abs({}) < inf")),
    (math.gcd, [2], _on_ints("int_gcd({}, {})")),
    (math.isqrt, [1], through_cpython(math.isqrt, [Tag.INT], Tag.INT)),
    (math.factorial, [1], _small(math.factorial, 20)),
    (math.comb, [2], _small(math.comb, 66)),
]


def _uniform(out: Writer, call: ast.Call, low: Value, high: Value) -> Value:
    require_tags(call, PYTHON_NUMBERS, low, high)
    width = arithmetic.binary(out, ast.Sub(), high, low)
    offset = arithmetic.binary(out, ast.Mult(), width, out.compute(Tag.FLOAT, "draw_real(call)"))
    return arithmetic.binary(out, ast.Add(), low, offset)


def _gauss(out: Writer, call: ast.Call, *given: Value) -> Value:
    require_tags(call, PYTHON_NUMBERS, *given)
    mean = real_code(given[0]) if given else "0.0"
    deviation = real_code(given[1]) if len(given) > 1 else "1.0"
    return out.compute(Tag.FLOAT, f"{mean} + draw_normal(call) * {deviation}")


def _choice(out: Writer, call: ast.Call, options: Value) -> Value:
    require_tags(call, {*containers.SEQUENCES, Tag.STR, Tag.RANGE}, options)
    index = out.compute(Tag.INT, f"draw_below(call, {containers.length(out, options).word})")
    return containers.load_item(out, call, options, index)


def _shuffle(out: Writer, call: ast.Call, items: Value) -> Value:
    require_tags(call, [Tag.LIST], items)
    containers.before_reshaping(out, items)
    out.emit(f"shuffle(call, {items.word})")
    return NONE


_RANDOM: list[Handler] = [
    (random.random, [0], _formula(Tag.FLOAT, "draw_real(call)")),
    (random.getrandbits, [1], _on_ints("draw_bits(call, {})")),
    (random.randrange, [1], _on_ints("draw_below(call, {})")),
    (random.randrange, [2], _on_ints("{0} + draw_below(call, int_sub({1}, {0}))")),
    (random.randint, [2], _on_ints("{0} + draw_below(call, int_add(int_sub({1}, {0}), 1))")),
    (random.uniform, [2], _uniform),
    (random.gauss, [0, 1, 2], _gauss),
    (random.expovariate, [1], _formula(Tag.FLOAT, "real_div(-libm_log(1.0 - draw_real(call)), {})", PYTHON_NUMBERS)),
    (random.choice, [1], _choice),
    (random.shuffle, [1], _shuffle),
]


def _ufunc(function: object, name: str, out: Writer, call: ast.Call, x: Value) -> Value:
    """numpy's own code gives the answer. libm only shows first that it will have nothing to warn about."""
    require_tags(call, _NOT_BOOLS, x)
    argument = out.temp(real_code(x))
    estimate = out.temp(f"libm_{name}(finite({argument}))")
    exact_zero = f"({argument} == {1.0 if name == 'log' else 0.0})"
    out.emit(f"require({exact_zero} | ((abs({estimate}) > 1e-100) & (abs({estimate}) < 1e100)))")
    out.emit(f"require(({argument} == 0.0) | (abs({argument}) > 1e-100))")
    return unbox(out, call_object(out, function, [x]), [Tag.NP_FLOAT])


def _numpy_abs(out: Writer, call: ast.Call, x: Value) -> Value:
    require_tags(call, _NOT_BOOLS, x)
    if x.tag in REALS:
        return out.compute(Tag.NP_FLOAT, f"abs({x.real})")
    return out.compute(Tag.NP_INT, f"int_abs({x.word})")


def handlers() -> list[Handler]:
    numpy = genuine_numpy()
    if not numpy:
        return [*_MATH, *_RANDOM]
    ufuncs = {name: getattr(numpy, name) for name in ("exp", "log", "sin", "cos", "tanh")}
    return [
        *_MATH,
        *_RANDOM,
        *((function, [1], partial(_ufunc, function, name)) for name, function in ufuncs.items()),
        (numpy.sqrt, [1], _formula(Tag.NP_FLOAT, "real_sqrt({})", _NOT_BOOLS)),
        (numpy.abs, [1], _numpy_abs),
    ]


def _array_tag(unit: Unit, call: ast.Call) -> Tag:
    chosen = [*call.args[1:], *(keyword.value for keyword in call.keywords)]
    if not chosen:
        return Tag.FLOAT_ARRAY
    if len(chosen) == 1 and all(keyword.arg == "dtype" for keyword in call.keywords):
        dtype = unit.names.fixed(chosen[0])
        for (array, element), builtin in zip(ELEMENTS.items(), (bool, int, float), strict=True):
            if dtype is builtin or dtype is numpy_type(element):
                return array
    raise Unsupported("makes an array that is not plain float64, int64 or bool")


def new_array(unit: Unit, function: Any, call: ast.Call) -> Value | None:
    """`zeros`, `ones` and `empty`. Gives None for any other function."""
    numpy = genuine_numpy()
    out = unit.out
    if not (numpy and call.args and any(function is known for known in (numpy.zeros, numpy.ones, numpy.empty))):
        return None
    shape = call.args[0]
    sizes = [unit.value(size) for size in (shape.elts if isinstance(shape, ast.Tuple) else [shape])]
    if not sizes:
        raise Unsupported(f"calls {quote(call)}")
    made = out.facts.container(call, _array_tag(unit, call))
    made.ranks.add(len(sizes))
    dimensions = containers.new_tuple(out, call, [integer(arithmetic.index_code(out, size)) for size in sizes])
    array = Value.of(made, call_object(out, numpy.zeros, [dimensions, constant(out, numpy_type(ELEMENTS[made.tag]))]))
    if function is numpy.ones:
        call_object(out, numpy.ndarray.fill, [array, integer(1)])
    return array
