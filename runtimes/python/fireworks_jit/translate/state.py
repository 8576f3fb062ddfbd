"""The picture of the running frame at one point of a kernel."""

from dataclasses import dataclass
from enum import Enum, IntEnum, auto

from ..bytecode import Instruction
from ..functions import Function
from .ir import Block
from .values import Number, Value


class Place(Enum):
    """Where a variable's value is.

    Beside its slot in the frame, each variable has a *cell* on the kernel's own stack, which takes a number without
    making an object of it. The cell's tag is zero whenever the slot has the value. While the cell has it, the slot
    holds nothing, or an earlier value that has no finaliser.
    """

    FRAME = auto()
    CELL = auto()
    EITHER = auto()


@dataclass(frozen=True)
class Variable:
    """What is known of a variable of the kernel's own frame."""

    place: Place = Place.FRAME
    exact: type | None = None
    # Its value, if that is in a register too.
    number: Number | None = None
    is_unset: bool = False
    # Whether what the slot holds can be kept past its time without anyone noticing.
    slot_is_leaf: bool = False


UNKNOWN = Variable()
UNSET = Variable(is_unset=True, slot_is_leaf=True)


@dataclass
class State:
    # The stack of the kernel's own frame. For each inlined call follow the function, its variables, and its stack.
    stack: list[Value]
    variables: list[Variable]
    # About how many interpreted instructions' time has been saved since the last pass of a loop began.
    gain: int = 0

    def copy(self) -> "State":
        return State(list(self.stack), list(self.variables), self.gain)


@dataclass
class Edge:
    """A path that has yet to be continued. Its block is still open."""

    block: Block
    state: State


class Sequel(IntEnum):
    """What an instruction that has called a function does with the result. It is `Sequel` of native/runtime.h."""

    KEEP_RESULT = 0
    DISCARD_RESULT = auto()
    KEEP_INSTANCE = auto()
    CHECK_OPERATOR = auto()


@dataclass(eq=False)
class Scope:
    """The kernel's own function, or one that is being inlined."""

    function: Function
    # The instruction that is being translated.
    instruction: Instruction
    # The paths that wait for an instruction further on, by its start. Those that have returned are under RETURNED.
    waiting: dict[int, list[Edge]]
    # The rest is for an inlined function: where on the stack it begins, and how it returns.
    base: int = -1
    sequel: Sequel = Sequel.KEEP_RESULT
    # How many values under `base` the caller's instruction holds until the function has returned.
    operand_count: int = 0

    def index_of(self, slot: int) -> int:
        """Where on the stack an inlined function's variable is."""
        return self.base + 1 + slot


RETURNED = -1
