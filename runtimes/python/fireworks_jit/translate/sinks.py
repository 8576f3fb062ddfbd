"""Passes over the items of a generator that `all`, `any` or `sum` need not see, as native/draining.c asks."""

from enum import IntEnum, auto

from ..bytecode import Instruction
from ..kinds import Kind
from . import fields
from .boxes import release
from .floats import is_nonzero
from .ir import FLAG, WORD, constant
from .merges import join
from .operands import can_unbox, kinds_at, number_at
from .state import Edge
from .values import Truth
from .writer import SINK, Writer

# What follows the `yield` of a generator expression, or one that is the last statement of a loop.
_BACK_TO_THE_LOOP = ("RESUME", "POP_TOP", "JUMP_BACKWARD")


class SinkMode(IntEnum):
    YIELD_ALL = 0
    SKIP_TRUE = auto()
    SKIP_FALSE = auto()
    ADD_INTS = auto()


def absorb_item(w: Writer) -> Edge | None:
    """Comes before a `yield`. Gives the path on which the sink has taken the item, and which is due to jump back."""
    code = w.code
    instruction = w.scope.instruction
    for name in _BACK_TO_THE_LOOP:
        instruction = w.bytecode.at[instruction.next]
        if instruction.name != name:
            return None
    item = w.stack[-1]
    if not isinstance(item, Truth) and not can_unbox(kinds_at(w, -1)):
        return None
    number = number_at(w, -1)
    mode = code.load(SINK, fields.SINK_MODE)
    skipped = code.select(is_nonzero(w, number), constant(WORD, SinkMode.SKIP_TRUE), SinkMode.SKIP_FALSE)
    unskipped = w.fork(code.compare("eq", mode, skipped))
    absorbed = [w.suspend()]
    w.resume(unskipped)
    if number.kinds is Kind.INT and not (isinstance(item, Truth) and item.is_numpy):
        pair = code.intrinsic("sadd.with.overflow", "{i64, i1}", code.load(SINK, fields.SINK_TOTAL), number.value)
        fits = code.negate(code.part(pair, 1, FLAG))
        unadded = w.fork(code.all(code.compare("eq", mode, SinkMode.ADD_INTS), fits))
        code.store(SINK, fields.SINK_TOTAL, code.part(pair, 0, WORD))
        absorbed.append(w.suspend())
        w.resume(unadded)

    yielding = w.suspend()
    join(w, absorbed)
    release(w, w.stack.pop())
    jumping_back = w.suspend()
    w.resume(yielding)
    return jumping_back


def jump_after(w: Writer) -> Instruction:
    """The jump back that follows the present `yield`."""
    return w.bytecode.at[w.bytecode.at[w.following.next].next]
