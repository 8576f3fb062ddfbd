"""Writes the code that leaves the frame to the interpreter.

That code only spills the stack's registers and calls `fw_leave` (native/exits.c), which works from a list of words:

    the record, the reason, the gain, and how often the exit has been taken
    a count, and the slots of the variables whose cells may hold their values
    a count, and the values: each a source and where to find it. A deferred one adds a count and its parts' numbers
    the kernel's own frame: the instruction to go on at, a count, and the numbers of the values on its stack
    a count, and the inlined calls: the sequel, the argument of the caller's instruction, how many operands that holds,
        its next instruction, the code, the function's number, and then a frame as above, with its variables first
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum, auto
from itertools import pairwise

from . import fields
from .ir import REAL, WORD, Code, Operand
from .state import Place, Scope, State
from .values import FLOAT_TAG_BIT, Deferred, InVariable, Keeper, Number, Object, Truth, Value
from .values import NULL as NULL_VALUE


class Reason(IntEnum):
    # A guard has failed, or the path is one that no sample took.
    SURPRISE = 0
    # The instruction is one that only the interpreter has.
    PLANNED = auto()
    # A signal handler, another thread or the collector is waiting.
    POLL = auto()
    # An exception is set.
    ERROR = auto()


class Source(IntEnum):
    CONSTANT = 0
    OWNED = auto()
    BORROWED = auto()
    VARIABLE = auto()
    NUMBER = auto()
    DEFERRED = auto()


def write_cell(code: Code, cell: Operand, number: Number, *, has_tag: bool = False) -> None:
    """With `has_tag`, the cell is known to have the right tag already."""
    value = number.value
    if number.tag:
        is_float = code.compare("ne", code.combine("and", number.tag, FLOAT_TAG_BIT), 0)
        value = code.select(is_float, code.convert("bitcast", value, WORD), code.convert("fptosi", value, WORD))
    elif value.type == REAL:
        value = code.convert("bitcast", value, WORD)
    if not has_tag:
        code.store(cell, fields.CELL_TAG, number.tag_operand)
    code.store(cell, fields.CELL_VALUE, value)


@dataclass
class Spill:
    """Describes values, and stores those that are in registers in the kernel's work area, from `end` on."""

    code: Code
    work: Operand
    end: int
    truths: dict[Truth, Object]
    words: list[int] = field(default_factory=list)
    count: int = 0
    _numbers: dict[Value, int] = field(default_factory=dict)

    def number_of(self, value: Value) -> int:
        """A value that is on the stack twice becomes one object."""
        if value not in self._numbers:
            description = self._describe(value)
            self.words += description
            self._numbers[value] = self.count
            self.count += 1
        return self._numbers[value]

    def _take_room(self, size: int) -> tuple[int, Operand]:
        self.end += size
        return self.end - size, self.code.offset(self.work, self.end - size)

    def _describe(self, value: Value) -> list[int]:
        match value:
            case Deferred(recipe=recipe, parts=parts):
                return [Source.DEFERRED, recipe, len(parts), *map(self.number_of, parts)]
            case Number(known=int() | float() as known):
                return [Source.CONSTANT, id(known)]
            case Number(variable=int(slot)) | Object(keeper=InVariable(slot=slot)):
                return [Source.VARIABLE, slot]
            case Number():
                offset, cell = self._take_room(fields.CELL_BYTES)
                write_cell(self.code, cell, value)
                return [Source.NUMBER, offset]
            case Truth():
                return self._describe(self.truths[value])
            case Object() if value is NULL_VALUE:
                return [Source.CONSTANT, 0]
            case Object(known=(known,)) if value.keeper is not Keeper.OWNED:
                return [Source.CONSTANT, id(known)]
        offset, place = self._take_room(fields.WORD_BYTES)
        self.code.store(place, fields.WORK_POINTER, value.pointer)
        return [Source.OWNED if value.keeper is Keeper.OWNED else Source.BORROWED, offset]


def describe_exit(spill: Spill, state: State, scopes: Sequence[Scope], reason: Reason) -> list[int]:
    """All the words from the reason on."""

    def frame(scope: Scope, values: list[Value]) -> list[int]:
        is_running = reason is Reason.ERROR or scope is not scopes[-1]
        position = scope.instruction.offset if is_running else scope.instruction.start
        return [position, len(values), *map(spill.number_of, values)]

    ends = [*(scope.base for scope in scopes[1:]), len(state.stack)]
    frames = [*frame(scopes[0], state.stack[: ends[0]]), len(scopes) - 1]
    for (caller, scope), end in zip(pairwise(scopes), ends[1:], strict=True):
        call = caller.instruction
        frames += [scope.sequel, call.argument, scope.operand_count, call.next]
        frames += [id(scope.function.code), spill.number_of(state.stack[scope.base])]
        frames += frame(scope, state.stack[scope.base + 1 : end])
    in_cells = [slot for slot, variable in enumerate(state.variables) if variable.place is not Place.FRAME]
    return [reason, state.gain, 0, len(in_cells), *in_cells, spill.count, *spill.words, *frames]
