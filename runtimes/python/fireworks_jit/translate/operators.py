"""Chooses how to do an arithmetic or a logical operator."""

import _fireworks_jit as native

from ..bytecode import Instruction
from ..kinds import NUMPY_NUMBERS, Kind
from . import floats, integers, specials, text
from .boxes import as_object, replace_operands
from .call_out import as_truth, call_out, operate
from .ir import POINTER, WORD, Effects, Operand, constant
from .operands import can_unbox, expect_plain, expect_type, kinds_at, number_at
from .sequences import SIZED, size_at
from .values import Number, Truth, Value
from .writer import Handler, Writer

# By the argument of BINARY_OP. The operators that work in place follow in the same order.
_SYMBOLS = ("+", "&", "//", "<<", "@", "*", "%", "|", "**", ">>", "-", "/", "^")
_LOGICAL = {"&": "and", "|": "or", "^": "xor"}


def _on_numbers(w: Writer, symbol: str) -> Value | None:
    left_kinds, right_kinds = kinds_at(w, -2), kinds_at(w, -1)
    if not can_unbox(left_kinds) or not can_unbox(right_kinds):
        return None
    if symbol in _LOGICAL and Kind.BOOL in left_kinds and Kind.BOOL in right_kinds:
        if left_kinds | right_kinds is not Kind.BOOL:
            return None
        return Truth(w.code.combine(_LOGICAL[symbol], truth_at(w, -2), truth_at(w, -1)))
    left, right = number_at(w, -2), number_at(w, -1)
    divides_as_numpy = symbol == "/" and (left.kinds | right.kinds) & NUMPY_NUMBERS
    if left.is_integer and right.is_integer and not divides_as_numpy:
        return integers.calculate(w, symbol, left, right)
    return floats.calculate(w, symbol, left, right)


def _binary(w: Writer, instruction: Instruction) -> None:
    symbol = _SYMBOLS[instruction.argument % len(_SYMBOLS)]
    w.note_computing()
    if result := _on_numbers(w, symbol):
        replace_operands(w, 2, result)
    elif not (symbol == "+" and text.append_in_place(w)):
        operator = constant(POINTER, instruction.argument)
        specials.call_operator(w, lambda: w.push(operate(w, "fw_binary", 2, operator)))


def apply(w: Writer, function: str, *, is_quiet: bool) -> None:
    """Calls a function of CPython's on the top of the stack."""
    w.push(call_out(w, "fw_apply", 1, constant(POINTER, native.find_symbol(function)), is_quiet=is_quiet))


def _negative(w: Writer, _: Instruction) -> None:
    if can_unbox(kinds_at(w, -1)):
        number = number_at(w, -1)
        if result := integers.negative(w, number) if number.is_integer else floats.negative(w, number):
            return replace_operands(w, 1, result)
    apply(w, "PyNumber_Negative", is_quiet=expect_plain(w, 1))


def _invert(w: Writer, _: Instruction) -> None:
    kinds = kinds_at(w, -1)
    # On a bool it warns.
    if not can_unbox(kinds) or Kind.BOOL in kinds or not (number := number_at(w, -1)).is_integer:
        return apply(w, "PyNumber_Invert", is_quiet=False)
    replace_operands(w, 1, Number(number.kinds, w.code.combine("xor", number.value, -1), number.bits))


def truth_at(w: Writer, index: int) -> Operand:
    """The operand is a bool."""
    value = w.stack[index]
    return value.flag if isinstance(value, Truth) else as_truth(w, expect_type(w, index, bool)).flag


def proven_truth(w: Writer) -> Operand:
    """For the instructions that the compiler only ever gives a bool. It takes that off the stack."""
    value = w.stack[-1]
    flag = value.flag if isinstance(value, Truth) else as_truth(w, as_object(w, -1)).flag
    w.pop(1)
    return flag


def _truth_of_top(w: Writer) -> Operand | None:
    value = w.stack[-1]
    if isinstance(value, Truth):
        return value.flag
    kinds = kinds_at(w, -1)
    if kinds is Kind.BOOL:
        return truth_at(w, -1)
    if can_unbox(kinds):
        return floats.is_nonzero(w, number_at(w, -1))
    if kinds in SIZED:
        return w.code.compare("ne", size_at(w, -1), 0)
    if "other" in w.site.labels:
        return None
    answer = w.call("fw_truth", WORD, as_object(w, -1).pointer, effects=Effects.READS)
    w.guard(w.code.compare("sge", answer, 0))
    return w.code.compare("ne", answer, 0)


def _to_bool(w: Writer, _: Instruction) -> None:
    if flag := _truth_of_top(w):
        replace_operands(w, 1, Truth(flag))
    else:
        w.push(as_truth(w, call_out(w, "fw_to_bool", 1, is_quiet=False)))


HANDLERS: dict[str, Handler] = {
    "BINARY_OP": _binary,
    "UNARY_NEGATIVE": _negative,
    "UNARY_INVERT": _invert,
    "UNARY_NOT": lambda w, _: w.push(Truth(w.code.negate(proven_truth(w)))),
    "TO_BOOL": _to_bool,
}
