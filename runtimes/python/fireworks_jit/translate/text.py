"""`str`: characters, equality, and building text."""

from collections.abc import Callable

import _fireworks_jit as native

from ..bytecode import Instruction
from ..kinds import Kind
from . import fields
from .boxes import flush, replace_operands
from .call_out import call_out, operate
from .ir import POINTER, TRUE, WORD, Effects, Operand, constant
from .operands import expect_type, index_at, is_index, kinds_at
from .sequences import guard_index
from .state import UNKNOWN
from .values import Deferred, InVariable, Keeper, Object, Truth
from .writer import FRAME, Handler, Writer

# By the argument of CONVERT_VALUE.
_CONVERSIONS = {1: "PyObject_Str", 2: "PyObject_Repr", 3: "PyObject_ASCII"}


def character(w: Writer, code_point: Operand) -> Object:
    return Object(w.call("fw_character", POINTER, code_point, effects=Effects.ALLOCATES), Keeper.OWNED, str)


def code_point_at(w: Writer, text: Object, position: Operand) -> Operand:
    return w.call("fw_code_point", WORD, text.pointer, position, effects=Effects.READS)


def get_item(w: Writer) -> bool:
    if kinds_at(w, -2) is not Kind.STR or not is_index(kinds_at(w, -1)):
        return False
    text = expect_type(w, -2, str)
    position = guard_index(w, index_at(w, -1), w.code.load(text.pointer, fields.TEXT_LENGTH))
    replace_operands(w, 2, character(w, code_point_at(w, text, position)))
    return True


def _are_both_text(w: Writer) -> bool:
    return kinds_at(w, -2) is Kind.STR and kinds_at(w, -1) is Kind.STR


def compare(w: Writer, symbol: str) -> Truth | None:
    if symbol not in ("==", "!=") or not _are_both_text(w):
        return None
    left, right = expect_type(w, -2, str).pointer, expect_type(w, -1, str).pointer

    def identical(require: Callable[[Operand], None]) -> Operand:
        require(w.code.compare("eq", left, right))
        return TRUE

    def equal() -> Operand:
        return w.code.compare("ne", w.call("fw_is_same_text", WORD, left, right, effects=Effects.READS), 0)

    flag = w.first_that_works(identical, equal)
    return Truth(flag if symbol == "==" else w.code.negate(flag))


def append_in_place(w: Writer) -> bool:
    """`text += part`, where `text` is a variable. CPython then extends the object if nothing else refers to it."""
    left = w.stack[-2]
    if not _are_both_text(w) or not w.following.name.startswith("STORE_FAST") or w.is_inlining:
        return False
    slot = w.following.writes[0]
    borrowers = [value for value in w.stack if isinstance(value, Object) and value.keeper == InVariable(slot)]
    if borrowers != [left] or any(isinstance(value, Deferred) for value in w.stack):
        return False
    expect_type(w, -2, str)
    expect_type(w, -1, str)
    flush(w, slot)
    # An inlined function has no variable to extend, and would take quadratic time.
    w.escapes = True
    variable = w.code.offset(FRAME, fields.frame_slot(slot).offset)
    w.push(call_out(w, "fw_append_text", 2, variable, is_quiet=True, exact=str))
    w.variables[slot] = UNKNOWN
    return True


def _format_simple(w: Writer, _: Instruction) -> None:
    w.note_computing()
    if kinds_at(w, -1) is Kind.STR:
        expect_type(w, -1, str)
    else:
        w.push(operate(w, "fw_format", 1))


def _convert(w: Writer, instruction: Instruction) -> None:
    w.push(operate(w, "fw_apply", 1, constant(POINTER, native.find_symbol(_CONVERSIONS[instruction.argument]))))


def _build_string(w: Writer, instruction: Instruction) -> None:
    w.push(call_out(w, "fw_build_text", instruction.argument, is_quiet=True, exact=str))


HANDLERS: dict[str, Handler] = {
    "FORMAT_SIMPLE": _format_simple,
    "FORMAT_WITH_SPEC": lambda w, _: w.push(operate(w, "fw_format", 2)),
    "CONVERT_VALUE": _convert,
    "BUILD_STRING": _build_string,
}
