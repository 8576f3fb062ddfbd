"""Holds all that the translation of one kernel needs, and gives handlers their basic steps."""

import sys
from array import array
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Protocol

import _fireworks_jit as native

from ..bytecode import Bytecode, Instruction
from ..functions import Function, Functions
from ..profile import Site
from . import fields
from .exits import Reason, Spill, describe_exit
from .ir import POINTER, VOID, WORD, Block, Code, Effects, Field, Operand, Region, address_of, constant
from .state import Edge, Place, Scope, State, Variable
from .values import Deferred, Keeper, Object, Truth, Value

FRAME = Operand(POINTER, "%frame")
THREAD = Operand(POINTER, "%thread")
ENTRY = Operand(WORD, "%entry")
SINK = Operand(POINTER, "%sink")
# The cells of the variables, and behind them scratch space for the operands of C functions and for exits.
WORK = Operand(POINTER, "%work")
# The gain of the passes that loops have finished.
GAIN = Operand(POINTER, "%gain")
GAIN_FIELD = Field(0, WORD, Region.WORK)
QUIET_BREAKER = Operand(WORD, "%quiet")

type Handler = Callable[["Writer", Instruction], None]


class Unreached(Exception):
    """The instruction cannot be translated without a profile, and no sample has run it. It becomes an exit."""


class Untranslatable(Exception):
    """The whole function stays interpreted. The message is a sentence for the user."""


class Context(Protocol):
    """What a kernel's translation needs to know of the other functions."""

    functions: Functions

    def inlined_size(self, function: Function) -> int | None:
        """How many instructions it adds to a caller, or None if it cannot be inlined."""


class Writer:
    def __init__(self, function: Function, context: Context, walk: Callable[["Writer"], None]) -> None:
        self.code = Code()
        self.context = context
        # Translates the innermost scope.
        self.walk = walk
        self.scopes = [Scope(function, function.bytecode.instructions[0], {})]
        self.state = State([], [])
        # Whether the path that is being written goes on.
        self.is_open = False
        self.record = native.record_address(function.code)
        self.scratch_start = fields.CELL_BYTES * len(function.bytecode.variables)
        self.work_bytes = self.scratch_start
        # All that the kernel refers to by address.
        self.kept: list[object] = []
        # Those that anything reads or writes, whose tags must start at zero.
        self.used_cells: set[int] = set()
        self.inlined: set[Function] = set()
        self.called: set[Function] = set()
        self.size = 0
        # Whether any code of the user's can run, and so look at the kernel's frame.
        self.escapes = False
        # Whether a loop does arithmetic, or other work that a kernel does much faster.
        self.computes = False
        self._exits: dict[object, Block] = {}

    @property
    def stack(self) -> list[Value]:
        return self.state.stack

    @property
    def variables(self) -> list[Variable]:
        return self.state.variables

    @property
    def scope(self) -> Scope:
        return self.scopes[-1]

    @property
    def is_inlining(self) -> bool:
        return len(self.scopes) > 1

    @property
    def bytecode(self) -> Bytecode:
        return self.scope.function.bytecode

    @property
    def site(self) -> Site:
        return self.scope.function.site(self.scope.instruction)

    @property
    def following(self) -> Instruction:
        return self.bytecode.at[self.scope.instruction.next]

    def push(self, *values: Value) -> None:
        self.state.stack += values

    def pop(self, count: int) -> list[Value]:
        """Takes values off the stack, and with them the duty to release them."""
        taken = self.stack[len(self.stack) - count :]
        del self.stack[len(self.stack) - count :]
        return taken

    def note_computing(self) -> None:
        root = self.scopes[0]
        self.computes |= root.function.bytecode.is_in_loop(root.instruction)

    # Addresses

    def keep(self, target: object) -> Operand:
        self.kept.append(target)
        return address_of(target)

    def _keep_memory(self, memory: array[int]) -> Operand:
        self.kept.append(memory)
        return constant(POINTER, memory.buffer_info()[0])

    def new_caches(self, count: int) -> Operand:
        """They start with a version that nothing has."""
        return self._keep_memory(array("b", [-1]) * (count * fields.CACHE_BYTES))

    def cell(self, slot: int) -> Operand:
        self.used_cells.add(slot)
        return self.code.offset(WORK, fields.CELL_BYTES * slot)

    def scratch(self, size: int) -> Operand:
        self.work_bytes = max(self.work_bytes, self.scratch_start + size)
        return self.code.offset(WORK, self.scratch_start)

    def call(self, name: str, kind: str, *arguments: Operand | int, effects: Effects = Effects.ANY) -> Operand:
        """Calls a function of native/, of CPython or of the C library."""
        operands = [constant(WORD, given) if isinstance(given, int) else given for given in arguments]
        return self.code.call(native.find_symbol(name), kind, operands, effects)

    def set_position(self, offset: int | None = None) -> None:
        """Tells the frame which instruction is running, for whoever asks for its line."""
        root = self.scopes[0]
        offset = root.instruction.offset if offset is None else offset
        instruction = id(root.function.code) + fields.INSTRUCTIONS_OFFSET + 2 * offset
        self.code.store(FRAME, fields.FRAME_INSTRUCTION, constant(POINTER, instruction))

    def truth_as_object(self, truth: Truth) -> Object:
        if truth.is_numpy:
            numpy = sys.modules["numpy"]
            pointer = self.code.select(truth.flag, self.keep(numpy.True_), self.keep(numpy.False_))
            return Object(pointer, Keeper.CONSTANT)
        return Object(self.code.select(truth.flag, address_of(True), address_of(False)), Keeper.IMMORTAL, bool)

    # Paths

    def suspend(self) -> Edge:
        self.is_open = False
        return Edge(self.code.block, self.state)

    def resume(self, edge: Edge) -> None:
        self.code.block = edge.block
        self.state = edge.state
        self.is_open = True

    def fork(self, flag: Operand, likely: bool | None = None) -> Edge:
        """Goes on where the flag is true, and gives the path where it is not."""
        here, there = self.code.new_block(), self.code.new_block()
        self.code.branch(flag, here, there, likely)
        self.code.block = here
        return Edge(there, self.state.copy())

    @contextmanager
    def only_if(self, flag: Operand, likely: bool | None = None) -> Iterator[None]:
        """For code that leaves the picture as it is."""
        inside, after = self.code.new_block(), self.code.new_block()
        self.code.branch(flag, inside, after, likely)
        self.code.block = inside
        yield
        self.code.jump(after)
        self.code.block = after

    def first_that_works(
        self, fast: Callable[[Callable[[Operand], None]], Operand], slow: Callable[[], Operand]
    ) -> Operand:
        """`fast` is given a function with which to require a flag. If one is false, `slow` gives the value."""
        otherwise, after = self.code.new_block(), self.code.new_block()

        def require(flag: Operand) -> None:
            onward = self.code.new_block()
            self.code.branch(flag, onward, otherwise, likely=True)
            self.code.block = onward

        sources = [(fast(require), self.code.block)]
        self.code.jump(after)
        self.code.block = otherwise
        sources.append((slow(), self.code.block))
        self.code.jump(after)
        self.code.block = after
        return self.code.phi(after, sources[0][0].type, sources).result

    # Exits

    def guard(self, flag: Operand, reason: Reason = Reason.SURPRISE) -> None:
        """Goes on only if the flag is true. Otherwise the interpreter runs the present instruction."""
        exit_block = self._exit_block(reason)
        onward = self.code.new_block()
        self.code.branch(flag, onward, exit_block, likely=True)
        self.code.block = onward

    def leave(self, reason: Reason) -> None:
        self.code.jump(self._exit_block(reason))
        self.is_open = False

    def _exit_block(self, reason: Reason) -> Block:
        if reason is Reason.ERROR and self.scope.instruction.offset in self.bytecode.handler_boundaries:
            # For an exception that comes from outside it, the interpreter picks the previous instruction's handler.
            raise Untranslatable("An instruction that can raise is the first that a handler covers.")
        places = [variable.place for variable in self.variables]
        key = (reason, self.scope, self.scope.instruction, *self.stack, *places)
        if key not in self._exits:
            resumed = self.code.block
            self._exits[key] = self.code.block = self.code.new_block()
            self._write_exit(reason)
            self.code.block = resumed
        return self._exits[key]

    def _write_exit(self, reason: Reason) -> None:
        parts = [part for value in self.stack if isinstance(value, Deferred) for part in value.parts]
        truths = {value: self.truth_as_object(value) for value in (*self.stack, *parts) if isinstance(value, Truth)}
        self.used_cells.update(slot for slot, known in enumerate(self.variables) if known.place is not Place.FRAME)
        spill = Spill(self.code, WORK, self.scratch_start, truths)
        words = [self.record, *describe_exit(spill, self.state, self.scopes, reason)]
        self.work_bytes = max(self.work_bytes, spill.end)
        gain = self.code.load(GAIN, GAIN_FIELD)
        self.call("fw_leave", VOID, self._keep_memory(array("q", words)), FRAME, THREAD, WORK, gain)
        self.code.write("ret ptr null")
