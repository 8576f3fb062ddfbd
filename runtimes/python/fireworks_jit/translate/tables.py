"""Building dicts and sets. CPython's own functions do it, so their order is always CPython's."""

from ..bytecode import Instruction
from ..kinds import PLAIN
from .boxes import as_object, exact_type
from .call_out import call_out, operate
from .operands import kinds_at
from .sequences import build, expect_kinds
from .writer import Handler, Writer


def has_plain_key(w: Writer, index: int) -> bool:
    """Guards it, if it has always been of a built-in type. Hashing it then runs none of the user's code."""
    if not kinds_at(w, index).is_within(PLAIN):
        return False
    if not exact_type(w.stack[index]):
        expect_kinds(w, index)
    return True


def _build_map(w: Writer, instruction: Instruction) -> None:
    count = 2 * instruction.argument
    if count == 0:
        return w.push(build(w, "fw_build_dict", 0, dict))
    is_quiet = all(has_plain_key(w, index) for index in range(-count, 0, 2))
    w.push(call_out(w, "fw_build_dict", count, is_quiet=is_quiet, exact=dict))


def _build_record(w: Writer, instruction: Instruction) -> None:
    w.push(call_out(w, "fw_build_record", instruction.argument + 1, is_quiet=True, exact=dict))


def _build_set(w: Writer, instruction: Instruction) -> None:
    if instruction.argument == 0:
        return w.push(build(w, "fw_build_set", 0, set))
    is_quiet = all(has_plain_key(w, index) for index in range(-instruction.argument, 0))
    w.push(call_out(w, "fw_build_set", instruction.argument, is_quiet=is_quiet, exact=set))


def _map_add(w: Writer, instruction: Instruction) -> None:
    table = as_object(w, -2 - instruction.argument).pointer
    call_out(w, "fw_add_to_dict", 2, table, is_quiet=has_plain_key(w, -2))


def _set_add(w: Writer, instruction: Instruction) -> None:
    operate(w, "fw_add_to_set", 1, as_object(w, -1 - instruction.argument).pointer)


HANDLERS: dict[str, Handler] = {
    "BUILD_MAP": _build_map,
    "BUILD_CONST_KEY_MAP": _build_record,
    "BUILD_SET": _build_set,
    "MAP_ADD": _map_add,
    "SET_ADD": _set_add,
}
