"""Arithmetic on floats, on numpy's scalars, and on numbers that are sometimes an int and sometimes a float.

Wherever CPython would raise or numpy would warn, a guard leaves the operation to them.
"""

import math
import sys

from ..kinds import FLOATS, NOTHING, NUMPY_NUMBERS, WORDS, Kind
from .ir import REAL, WORD, Effects, Operand, constant
from .operands import EXACT_LIMIT, as_mixed, is_exact_as_float
from .values import FLOAT_TAG_BIT, TAGS, Number
from .writer import Writer

_OPERATIONS = {"+": "fadd", "-": "fsub", "*": "fmul", "/": "fdiv"}
_KINDS_BY_TAG = {tag: kind for kind, tag in TAGS.items()}


def as_real(w: Writer, number: Number) -> Operand:
    """The processor rounds an integer as CPython and numpy do. The number is not a wide one."""
    return w.code.convert("sitofp", number.value, REAL)


def magnitude(w: Writer, real: Operand) -> Operand:
    return w.code.intrinsic("fabs", REAL, real)


def guard_finite(w: Writer, real: Operand) -> None:
    w.guard(w.code.compare("olt", magnitude(w, real), math.inf))


def is_whole_now(w: Writer, number: Number) -> Operand:
    """Whether a mixed number is an integer."""
    return w.code.compare("eq", w.code.combine("and", number.tag_operand, FLOAT_TAG_BIT), 0)


def _result_kinds(symbol: str, left: Kind, right: Kind) -> Kind:
    extra = FLOAT_TAG_BIT if symbol == "/" else 0
    kinds = NOTHING
    for one in left:
        for other in right:
            kinds |= _KINDS_BY_TAG[TAGS[one] | TAGS[other] | extra]
    return kinds


def calculate(w: Writer, symbol: str, left: Number, right: Number) -> Number | None:
    """None leaves the operation to CPython."""
    may_be_integers = bool(left.kinds & WORDS and right.kinds & WORDS)
    is_numpy = bool((left.kinds | right.kinds) & NUMPY_NUMBERS)
    if Kind.WIDE_INT in left.kinds | right.kinds:
        return None
    if symbol not in _OPERATIONS and (may_be_integers or symbol not in ("**", "%") or (is_numpy and symbol == "%")):
        return None
    code = w.code
    kinds = _result_kinds(symbol, left.kinds, right.kinds)
    # Two integers are combined exactly, which floats can do only for those that they hold.
    a, b = (as_mixed(w, side, side.kinds).value if may_be_integers else as_real(w, side) for side in (left, right))
    value = _on_reals(w, symbol, a, b)
    if is_numpy:
        _guard_no_warning(w, symbol, a, b, value)
    tag = code.combine("or", left.tag_operand, right.tag_operand)
    if symbol == "/":
        tag = code.combine("or", tag, FLOAT_TAG_BIT)
    result = Number(kinds, value, tag=tag)
    if not kinds.is_within(FLOATS):
        result = _keep_integers_exact(w, result)
    if kinds.is_single:
        return Number(kinds, result.value if kinds & FLOATS else code.convert("fptosi", result.value, WORD))
    return result


def _on_reals(w: Writer, symbol: str, a: Operand, b: Operand) -> Operand:
    if symbol in ("/", "%"):
        w.guard(w.code.compare("une", b, 0))
    if symbol == "%":
        return w.call("fw_float_remainder", REAL, a, b, effects=Effects.NONE)
    if symbol != "**":
        return w.code.combine(_OPERATIONS[symbol], a, b)
    # C's result is not finite wherever Python's would be complex, or an exception.
    power = w.call("pow", REAL, a, b, effects=Effects.NONE)
    guard_finite(w, power)
    return power


def _guard_no_warning(w: Writer, symbol: str, a: Operand, b: Operand, result: Operand) -> None:
    """numpy can be told to report underflow as well as overflow."""
    code = w.code
    guard_finite(w, result)
    if symbol not in ("+", "-"):
        is_normal = code.compare("ogt", magnitude(w, result), sys.float_info.min)
        w.guard(code.any(is_normal, code.compare("oeq", a, 0), code.compare("oeq", b, 0)))


def _keep_integers_exact(w: Writer, mixed: Number) -> Number:
    code = w.code
    is_whole = is_whole_now(w, mixed)
    w.guard(code.any(code.negate(is_whole), code.compare("olt", magnitude(w, mixed.value), EXACT_LIMIT)))
    # An integer has no negative zero, and adding zero removes that.
    return Number(mixed.kinds, code.select(is_whole, code.combine("fadd", mixed.value, 0), mixed.value), tag=mixed.tag)


def negative(w: Writer, number: Number) -> Number:
    result = Number(number.kinds, w.code.compute(REAL, f"fneg {number.value}"), tag=number.tag)
    return _keep_integers_exact(w, result) if number.kinds & WORDS else result


def compare(w: Writer, predicate: str, left: Number, right: Number) -> Operand:
    """Rounding keeps the order, so converting an integer can only mislead where it makes the two equal."""
    code = w.code
    a, b = as_real(w, left), as_real(w, right)
    for side in (left, right):
        if side.is_integer and side.bits > EXACT_LIMIT.bit_length():
            w.guard(code.any(is_exact_as_float(w, side.value), code.compare("une", a, b)))
    return code.compare(predicate, a, b)


def is_nonzero(w: Writer, number: Number) -> Operand:
    return w.code.compare("ne" if number.is_integer else "une", number.value, constant(number.value.type, 0))
