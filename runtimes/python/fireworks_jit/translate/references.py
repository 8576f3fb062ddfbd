"""Counts references. An immortal object's count has its top bit set, and never changes."""

from dataclasses import replace

from . import fields
from .ir import HALF, VOID, WORD, Operand, constant
from .values import Keeper, Object
from .writer import Writer


def new_reference(w: Writer, borrowed: Object) -> Object:
    if borrowed.keeper is Keeper.IMMORTAL:
        return borrowed
    if borrowed.may_be_null:
        with w.only_if(w.code.compare("ne", borrowed.pointer, 0)):
            _increment(w, borrowed.pointer)
    else:
        _increment(w, borrowed.pointer)
    return replace(borrowed, keeper=Keeper.OWNED)


def _increment(w: Writer, pointer: Operand) -> None:
    count = w.code.intrinsic("uadd.sat", HALF, w.code.load(pointer, fields.COUNT), constant(HALF, 1))
    w.code.store(pointer, fields.WHOLE_COUNT, w.code.convert("zext", count, WORD))


def drop_reference(w: Writer, owned: Object) -> None:
    """It may run a finaliser, so the stack must not be borrowing from the heap. `release` in boxes.py sees to that."""
    if owned.may_be_null:
        with w.only_if(w.code.compare("ne", owned.pointer, 0)):
            _decrement(w, owned)
    else:
        _decrement(w, owned)


def _decrement(w: Writer, owned: Object) -> None:
    code = w.code
    count = code.load(owned.pointer, fields.COUNT)
    left = code.combine("sub", count, code.convert("zext", code.compare("sge", count, 0), HALF))
    code.store(owned.pointer, fields.WHOLE_COUNT, code.convert("zext", left, WORD))
    with w.only_if(code.compare("eq", left, 0), likely=False):
        if not owned.is_leaf:
            w.set_position()
        w.call("_Py_Dealloc", VOID, owned.pointer)
