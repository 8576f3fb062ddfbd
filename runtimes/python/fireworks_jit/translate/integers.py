"""Arithmetic on integers.

One that fits in 64 bits is a machine word, and a result that overflows is a surprise. Where the profile has seen larger
results, the operation is done in 256 bits, which hold the product of two unsigned words. So the multiply-then-mask of
a hash or a cipher makes no object, and LLVM reduces it to the few instructions that the mask leaves.
"""

from collections.abc import Callable
from dataclasses import replace

from ..kinds import INTS, Kind
from .ir import FLAG, REAL, VOID, WIDE, WORD, Effects, Field, Operand, Region, constant
from .operands import guard_fits, is_exact_as_float, result_kinds
from .values import WIDE_BITS, WORD_BITS, Number
from .writer import Writer

_CHECKED = {"+": "add", "-": "sub", "*": "mul"}
_BITWISE = {"&": "and", "|": "or", "^": "xor"}
_SMALLEST_WORD = -(2 ** (WORD_BITS - 1))
_MAX_UNROLLED_POWER = 4
_FIRST_WIDE = Field(0, WIDE, Region.WORK)
_SECOND_WIDE = Field(WIDE_BITS // 8, WIDE, Region.WORK)


def calculate(w: Writer, symbol: str, left: Number, right: Number) -> Number | None:
    """None leaves the operation to CPython."""
    kinds = left.kinds | right.kinds
    if Kind.NUMPY_INT in kinds:
        # numpy wraps around or warns where a word overflows, and both of those are left to it.
        is_supported = Kind.WIDE_INT not in kinds and symbol in (*_CHECKED, *_BITWISE, "//", "%")
        result = _on_words(w, symbol, left, right) if is_supported else None
        return result and replace(result, kinds=Kind.NUMPY_INT)
    seen = result_kinds(w) & INTS
    if Kind.BIG_INT in seen:
        return None
    if symbol == "**":
        return _power(w, left, right)
    if Kind.WIDE_INT not in kinds and not seen & (Kind.WIDE_INT | Kind.VAST_INT):
        return _on_words(w, symbol, left, right)
    result = _on_wides(w, symbol, _widen(w, left), _widen(w, right))
    if result and (result.bits <= WORD_BITS or seen is Kind.INT):
        return guard_fits(w, result, WORD_BITS)
    return result


def _widen(w: Writer, number: Number) -> Number:
    return Number(Kind.WIDE_INT, w.code.convert("sext", number.value, WIDE), number.bits, known=number.known)


def checked(w: Writer, operation: str, left: Operand, right: Operand) -> Operand:
    pair = w.code.intrinsic(f"s{operation}.with.overflow", "{i64, i1}", left, right)
    w.guard(w.code.negate(w.code.part(pair, 1, FLAG)))
    return w.code.part(pair, 0, WORD)


def _shift_of(divisor: Number) -> int | None:
    """For a constant power of two."""
    known = divisor.known
    return known.bit_length() - 1 if isinstance(known, int) and known > 0 and known.bit_count() == 1 else None


def _bitwise(w: Writer, symbol: str, left: Number, right: Number) -> Number:
    masks = [side.bits for side in (left, right) if symbol == "&" and side.known is not None and side.known >= 0]
    bits = min(masks, default=max(left.bits, right.bits))
    return Number(left.kinds, w.code.combine(_BITWISE[symbol], left.value, right.value), bits)


def _shift_right(w: Writer, left: Number, right: Number, width: int) -> Number:
    w.guard(w.code.compare("sge", right.value, 0))
    count = w.code.intrinsic("smin", right.value.type, right.value, constant(right.value.type, width - 1))
    return Number(left.kinds, w.code.combine("ashr", left.value, count), max(left.bits - int(right.known or 0), 2))


def _shift_left(w: Writer, left: Number, right: Number, width: int) -> Number:
    code = w.code
    w.guard(code.compare("ult", right.value, width))
    shifted = code.combine("shl", left.value, right.value)
    if right.known is not None and 0 <= right.known <= width - left.bits:
        return Number(left.kinds, shifted, left.bits + int(right.known))
    w.guard(code.compare("eq", code.combine("ashr", shifted, right.value), left.value))
    return Number(left.kinds, shifted, width)


def _by_power_of_two(w: Writer, symbol: str, left: Number, right: Number, shift: int) -> Number:
    if symbol == "//":
        return Number(left.kinds, w.code.combine("ashr", left.value, shift), left.bits)
    return Number(left.kinds, w.code.combine("and", left.value, (1 << shift) - 1), max(shift + 1, 2))


def divide_words(w: Writer, left: Number, right: Number) -> tuple[Number, Number]:
    """The quotient and the remainder. The processor rounds towards zero, and Python downwards."""
    code = w.code
    dividend, divisor = left.value, right.value
    overflows = code.all(code.compare("eq", dividend, _SMALLEST_WORD), code.compare("eq", divisor, -1))
    w.guard(code.all(code.compare("ne", divisor, 0), code.negate(overflows)))
    quotient = code.combine("sdiv", dividend, divisor)
    remainder = code.combine("srem", dividend, divisor)
    signs_differ = code.compare("slt", code.combine("xor", remainder, divisor), 0)
    was_rounded_up = code.all(code.compare("ne", remainder, 0), signs_differ)
    quotient = code.combine("sub", quotient, code.convert("zext", was_rounded_up, WORD))
    remainder = code.combine("add", remainder, code.select(was_rounded_up, divisor, 0))
    return Number(Kind.INT, quotient), Number(Kind.INT, remainder, right.bits)


def _true_quotient(w: Writer, left: Number, right: Number) -> Number:
    code = w.code
    w.guard(code.compare("ne", right.value, 0))
    quotient = w.first_that_works(
        lambda require: _exact_quotient(w, require, left.value, right.value),
        lambda: w.call("fw_divide_exactly", REAL, left.value, right.value, effects=Effects.ALLOCATES),
    )
    return Number(Kind.FLOAT, quotient)


def _exact_quotient(w: Writer, require: Callable[[Operand], None], dividend: Operand, divisor: Operand) -> Operand:
    require(w.code.all(is_exact_as_float(w, dividend), is_exact_as_float(w, divisor)))
    return w.code.combine("fdiv", w.code.convert("sitofp", dividend, REAL), w.code.convert("sitofp", divisor, REAL))


def _on_words(w: Writer, symbol: str, left: Number, right: Number) -> Number | None:
    left = replace(left, kinds=Kind.INT)
    if symbol in _CHECKED:
        return Number(Kind.INT, checked(w, _CHECKED[symbol], left.value, right.value))
    if symbol in _BITWISE:
        return _bitwise(w, symbol, left, right)
    if symbol in ("//", "%"):
        shift = _shift_of(right)
        if shift is not None:
            return _by_power_of_two(w, symbol, left, right, shift)
        return divide_words(w, left, right)[symbol == "%"]
    if symbol in ("<<", ">>"):
        return (_shift_left if symbol == "<<" else _shift_right)(w, left, right, WORD_BITS)
    return _true_quotient(w, left, right) if symbol == "/" else None


def _on_wides(w: Writer, symbol: str, left: Number, right: Number) -> Number | None:
    if symbol in _BITWISE:
        return _bitwise(w, symbol, left, right)
    if symbol in ("<<", ">>"):
        return (_shift_left if symbol == "<<" else _shift_right)(w, left, right, WIDE_BITS)
    if symbol == "*":
        # The wider operand gives up the bits that the product would lack.
        left, right = sorted((left, right), key=lambda number: number.bits)
        left = guard_fits(w, left, WIDE_BITS // 2)
        right = guard_fits(w, right, WIDE_BITS - left.bits)
        return Number(Kind.WIDE_INT, w.code.combine("mul", left.value, right.value), left.bits + right.bits)
    if symbol not in ("+", "-", "//", "%"):
        return None
    left = guard_fits(w, left, WIDE_BITS - 1)
    right = guard_fits(w, right, WIDE_BITS - 1)
    if symbol in _CHECKED:
        value = w.code.combine(_CHECKED[symbol], left.value, right.value)
        return Number(Kind.WIDE_INT, value, max(left.bits, right.bits) + 1)
    shift = _shift_of(right)
    return _divide_wides(w, symbol, left, right) if shift is None else _by_power_of_two(w, symbol, left, right, shift)


def _divide_wides(w: Writer, symbol: str, left: Number, right: Number) -> Number:
    code = w.code
    w.guard(code.compare("ne", right.value, 0))
    scratch = w.scratch(2 * _SECOND_WIDE.offset)
    code.store(scratch, _FIRST_WIDE, left.value)
    code.store(scratch, _SECOND_WIDE, right.value)
    w.call("fw_divide_wide", VOID, scratch, code.offset(scratch, _SECOND_WIDE.offset))
    if symbol == "//":
        return Number(Kind.WIDE_INT, code.load(scratch, _FIRST_WIDE), left.bits + 1)
    return Number(Kind.WIDE_INT, code.load(scratch, _SECOND_WIDE), right.bits)


def _power(w: Writer, base: Number, exponent: Number) -> Number | None:
    if base.known == 2 and exponent.kinds is Kind.INT and Kind.FLOAT not in result_kinds(w):
        return calculate(w, "<<", Number(Kind.INT, constant(WORD, 1), bits=2), exponent)
    if not isinstance(exponent.known, int) or not 2 <= exponent.known <= _MAX_UNROLLED_POWER:
        return None
    result: Number | None = base
    for _ in range(exponent.known - 1):
        result = result and calculate(w, "*", result, base)
    return result


def negative(w: Writer, number: Number) -> Number | None:
    return calculate(w, "-", Number(Kind.INT, constant(WORD, 0), bits=2), number)


def compare(w: Writer, predicate: str, left: Number, right: Number) -> Operand:
    if left.value.type != right.value.type:
        return w.code.compare(predicate, _widen(w, left).value, _widen(w, right).value)
    return w.code.compare(predicate, left.value, right.value)
