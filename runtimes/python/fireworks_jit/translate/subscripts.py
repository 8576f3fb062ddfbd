"""Chooses how to do `container[key]`. Each kind of container says whether it has done it."""

from ..bytecode import Instruction
from . import buffers, ndarrays, sequences, specials, text
from .call_out import call_out, operate
from .operands import expect_plain
from .state import Sequel
from .writer import Handler, Writer


def _get_item(w: Writer, _: Instruction) -> None:
    if sequences.get_item(w) or buffers.get_item(w) or text.get_item(w) or ndarrays.get_item(w):
        return
    specials.call_method(w, "__getitem__", (-2, -1), Sequel.KEEP_RESULT, lambda: w.push(operate(w, "fw_subscript", 2)))


def _set_item(w: Writer, _: Instruction) -> None:
    def in_general() -> None:
        call_out(w, "fw_store_subscript", 3, is_quiet=expect_plain(w, 2))

    w.note_computing()
    if sequences.set_item(w) or buffers.set_item(w) or ndarrays.set_item(w):
        return
    specials.call_method(w, "__setitem__", (-2, -1, -3), Sequel.DISCARD_RESULT, in_general)


def _delete_item(w: Writer, _: Instruction) -> None:
    operate(w, "fw_delete_subscript", 2)


HANDLERS: dict[str, Handler] = {"BINARY_SUBSCR": _get_item, "STORE_SUBSCR": _set_item, "DELETE_SUBSCR": _delete_item}
