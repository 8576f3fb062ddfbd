"""`==` and its like, `is` and `in`."""

from types import NoneType

from ..bytecode import Instruction
from ..kinds import NUMPY_NUMBERS, Kind
from . import floats, integers, text
from .boxes import as_object, exact_type, replace_operands
from .call_out import as_truth, operate
from .ir import FALSE, POINTER, Operand, address_of, constant
from .operands import can_unbox, kinds_at, number_at
from .values import Number, Object, Truth
from .writer import Handler, Writer

# By the operator in the argument of COMPARE_OP, for integers and for floats.
_PREDICATES = {
    "<": ("slt", "olt"),
    "<=": ("sle", "ole"),
    "==": ("eq", "oeq"),
    "!=": ("ne", "une"),
    ">": ("sgt", "ogt"),
    ">=": ("sge", "oge"),
}
_SYMBOLS = tuple(_PREDICATES)
_MAKES_BOOL = 16


def compare_numbers(w: Writer, symbol: str, left: Number, right: Number) -> Operand | None:
    for_integers, for_floats = _PREDICATES[symbol]
    kinds = left.kinds | right.kinds
    if Kind.WIDE_INT in kinds and not kinds.is_within(Kind.INT | Kind.WIDE_INT):
        return None
    if left.is_integer and right.is_integer:
        return integers.compare(w, for_integers, left, right)
    return floats.compare(w, for_floats, left, right)


def _on_numbers(w: Writer, symbol: str, makes_bool: bool) -> Truth | None:
    left, right = kinds_at(w, -2), kinds_at(w, -1)
    if not can_unbox(left) or not can_unbox(right):
        return None
    is_numpy = not makes_bool and bool((left | right) & NUMPY_NUMBERS)
    # Python's float takes numpy's, which is a subclass, only after that has had its turn. So numpy always answers.
    if is_numpy and not left.is_within(NUMPY_NUMBERS) and not right.is_within(NUMPY_NUMBERS):
        return None
    flag = compare_numbers(w, symbol, number_at(w, -2), number_at(w, -1))
    return Truth(flag, is_numpy) if flag else None


def _compare(w: Writer, instruction: Instruction) -> None:
    symbol = _SYMBOLS[instruction.argument >> 5]
    makes_bool = bool(instruction.argument & _MAKES_BOOL)
    w.note_computing()
    if truth := _on_numbers(w, symbol, makes_bool) or text.compare(w, symbol):
        return replace_operands(w, 2, truth)
    result = operate(w, "fw_compare", 2, constant(POINTER, instruction.argument))
    w.push(as_truth(w, result) if makes_bool else result)


def is_none_at(w: Writer, index: int) -> Operand:
    value = w.stack[index]
    if not isinstance(value, Object) or value.exact not in (None, NoneType):
        return FALSE
    return w.code.compare("eq", value.pointer, address_of(None))


def _is(w: Writer, instruction: Instruction) -> None:
    left, right = exact_type(w.stack[-2]), exact_type(w.stack[-1])
    if right is NoneType:
        flag = is_none_at(w, -2)
    elif left and right and left is not right:
        flag = FALSE
    else:
        flag = w.code.compare("eq", as_object(w, -2).pointer, as_object(w, -1).pointer)
    replace_operands(w, 2, Truth(w.code.negate(flag) if instruction.argument else flag))


def _contains(w: Writer, instruction: Instruction) -> None:
    w.note_computing()
    flag = as_truth(w, operate(w, "fw_contains", 2)).flag
    w.push(Truth(w.code.negate(flag) if instruction.argument else flag))


HANDLERS: dict[str, Handler] = {"COMPARE_OP": _compare, "IS_OP": _is, "CONTAINS_OP": _contains}
