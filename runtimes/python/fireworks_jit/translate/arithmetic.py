"""Operators on single numbers, with the result types of CPython and numpy."""

import ast

from ..shapes import Tag
from ..subset import Unsupported
from .values import INTEGERS, NUMBERS, NUMPY_SCALARS, REALS, Value, in_words, integer
from .writer import Writer

_BOOLS = {Tag.BOOL, Tag.NP_BOOL}
_BITWISE: dict[type, str] = {ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^"}
_REAL_OPERATORS: dict[type, str] = {
    ast.Add: "{} + {}",
    ast.Sub: "{} - {}",
    ast.Mult: "{} * {}",
    ast.Div: "real_div({}, {})",
    ast.FloorDiv: "real_floordiv({}, {})",
    ast.Mod: "real_mod({}, {})",
    ast.Pow: "real_pow({}, {})",
}
_INT_ROUTINES: dict[type, str] = {
    ast.Add: "int_add",
    ast.Sub: "int_sub",
    ast.Mult: "int_mul",
    ast.FloorDiv: "int_floordiv",
    ast.Mod: "int_mod",
    ast.Pow: "int_pow",
    ast.LShift: "int_lshift",
    ast.RShift: "int_rshift",
}
# LLVM turns a division by a constant into a multiplication, which is faster than these routines.
_BY_VARIABLE: dict[type, str] = {ast.FloorDiv: "floordiv_by_variable", ast.Mod: "mod_by_variable"}
COMPARISONS: dict[type, str] = {ast.Lt: "<", ast.LtE: "<=", ast.Eq: "==", ast.NotEq: "!=", ast.Gt: ">", ast.GtE: ">="}


def refuse(action: str, *values: Value) -> Unsupported:
    return Unsupported(f"{action} {' and '.join(in_words(value.tag) for value in values)}")


def number_literal(value: int | float) -> Value:
    if isinstance(value, float):
        return Value.of(Tag.FLOAT, repr(value))
    if not -(2**63) < value < 2**63:
        raise Unsupported("uses an integer of more than 64 bits")
    return Value.of(Tag.BOOL if isinstance(value, bool) else Tag.INT, str(int(value)))


def real_code(value: Value) -> str:
    if value.tag not in NUMBERS:
        raise refuse("takes as a number", value)
    return value.real if value.tag in REALS else f"to_real({value.word})"


def index_code(out: Writer, value: Value) -> str:
    """An int, where CPython asks for `__index__`. A bool is left out because numpy reads it as a mask."""

    def checked(one: Value) -> Value:
        if one.tag not in (Tag.INT, Tag.NP_INT):
            raise refuse("takes as a whole number", one)
        return integer(one.word)

    return out.dispatch(checked, value).word


def binary(out: Writer, operator: ast.operator, a: Value, b: Value) -> Value:
    kind = type(operator)
    tags = {a.tag, b.tag}
    in_numpy = bool(tags & NUMPY_SCALARS)
    if not tags <= NUMBERS:
        raise refuse("does arithmetic on", a, b)
    if kind in _BITWISE and tags <= INTEGERS:
        python_tag = Tag.BOOL if tags <= _BOOLS else Tag.INT
        numpy_tag = Tag.NP_BOOL if tags <= _BOOLS else Tag.NP_INT
        result = numpy_tag if in_numpy else python_tag
        return out.compute(result, f"{a.word} {_BITWISE[kind]} {b.word}")
    if in_numpy and (tags <= _BOOLS or (kind is ast.Pow and not _is_scalar_power(a, b))):
        raise refuse("does this arithmetic on", a, b)
    # In CPython, an int to a negative power is a float.
    is_negative_power = kind is ast.Pow and not in_numpy and (b.literal or 0) < 0
    if tags <= INTEGERS and not is_negative_power:
        if kind is ast.Div:
            return out.compute(Tag.NP_FLOAT if in_numpy else Tag.FLOAT, _integer_division(a, b, in_numpy))
        if kind is ast.Pow and b.literal == 2:
            kind = ast.Mult
            b = a
        elif kind is ast.Pow and (folded := _literal_power(a.literal, b.literal)) is not None:
            return number_literal(folded)
        if routine := (b.literal is None and _BY_VARIABLE.get(kind)) or _INT_ROUTINES.get(kind):
            return out.compute(Tag.NP_INT if in_numpy else Tag.INT, f"{routine}({a.word}, {b.word})")
    if kind not in _REAL_OPERATORS:
        raise refuse("does this arithmetic on", a, b)
    operands = real_code(a), real_code(b)
    code = _REAL_OPERATORS[kind].format(*operands)
    if in_numpy:
        check = "numpy_product" if kind in (ast.Mult, ast.Div) else "numpy_sum"
        return out.compute(Tag.NP_FLOAT, f"{check}({code}, {', '.join(operands)})")
    return out.compute(Tag.FLOAT, code)


def _literal_power(base: int | None, exponent: int | None) -> int | None:
    if base is None or exponent is None or not 0 <= exponent <= 1024:
        return None
    return int(base**exponent)


def _is_scalar_power(base: Value, exponent: Value) -> bool:
    """numpy sends other mixtures through its vector routines, which may round differently."""
    return (base.tag, exponent.tag) in ((Tag.NP_INT, Tag.INT), (Tag.NP_FLOAT, Tag.INT), (Tag.NP_FLOAT, Tag.FLOAT))


def _integer_division(a: Value, b: Value, in_numpy: bool) -> str:
    return f"real_div({real_code(a)}, {real_code(b)})" if in_numpy else f"int_div({a.word}, {b.word})"


def unary(out: Writer, operator: ast.unaryop, value: Value) -> Value:
    inverts = isinstance(operator, ast.Invert)
    if value.tag not in ({Tag.INT, Tag.NP_INT} if inverts else NUMBERS - {Tag.NP_BOOL}):
        raise refuse("negates", value)
    tag = Tag.INT if value.tag is Tag.BOOL else value.tag
    if isinstance(operator, ast.UAdd):
        return Value.of(tag, value.code)
    if inverts:
        return out.compute(tag, f"{value.word} ^ -1")
    if value.literal is not None:
        return integer(-value.literal)
    return out.compute(tag, f"-{value.real}" if tag in REALS else f"int_sub(0, {value.word})")


def compare_numbers(out: Writer, operator: ast.cmpop, a: Value, b: Value) -> Value:
    tags = {a.tag, b.tag}
    # CPython compares an int with a float exactly, so the conversion must not round.
    left = a.code if tags <= INTEGERS or a.tag in REALS else f"exact_real({a.word})"
    right = b.code if tags <= INTEGERS or b.tag in REALS else f"exact_real({b.word})"
    return out.compute(
        Tag.NP_BOOL if tags & NUMPY_SCALARS else Tag.BOOL, f"{left} {COMPARISONS[type(operator)]} {right}"
    )
