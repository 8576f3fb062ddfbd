"""Translates whole functions, and decides where each can be entered."""

from dataclasses import dataclass

import _fireworks_jit as native

from ..bytecode import Bytecode, Instruction
from ..functions import Function, Functions
from ..kinds import Kind, type_of
from . import fields
from .flow import is_supported, walk
from .inlining import has_simple_parameters
from .ir import NULL_POINTER, Block
from .state import UNKNOWN, UNSET, Edge, State
from .values import Keeper, Object, Value
from .writer import ENTRY, FRAME, GAIN, GAIN_FIELD, QUIET_BREAKER, SINK, THREAD, WORK, Untranslatable, Writer

# In instructions that samples have run.
MAX_SIZE = 5000
_MAX_VARIABLES = 500
_MAX_INLINED_SIZE = 150
# An instruction has one byte for the number of its door.
_MAX_DOORS = 255
# A door may only hide one of these. They cannot fail, the interpreter never rewrites them, and no other reads them.
_SIMPLE = {"LOAD_FAST", "LOAD_FAST_LOAD_FAST", "LOAD_CONST", "POP_TOP", "PUSH_NULL", "NOP"}
# Entering a kernel pays only if it then runs at least so many instructions.
_SHORTEST_STRETCH = 6


@dataclass(eq=False)
class Kernel:
    function: Function
    # The function in LLVM's language.
    module: str
    # Pairs: the instruction that a door hides, and the entry that it leads to.
    doors: tuple[tuple[int, int], ...]
    kept: list[object]
    size: int
    escapes: bool
    computes: bool
    inlined: set[Function]
    called: set[Function]


class Translator:
    def __init__(self, functions: Functions) -> None:
        self.functions = functions
        # None while a function is being translated.
        self._kernels: dict[Function, Kernel | Exception | None] = {}
        whole, real = type_of(Kind.NUMPY_INT), type_of(Kind.NUMPY_FLOAT)
        if whole and real:
            native.set_numpy_types(whole, real)

    def kernel(self, function: Function) -> Kernel | Exception | None:
        """The exception is Untranslatable, or else a fault of the translator's."""
        if function not in self._kernels:
            self._kernels[function] = None
            try:
                self._kernels[function] = _translate(function, self)
            except Exception as error:
                self._kernels[function] = error
        return self._kernels[function]

    def inlined_size(self, function: Function) -> int | None:
        is_candidate = has_simple_parameters(function) and not function.bytecode.can_suspend
        if not is_candidate or function.has_looped or not 0 < len(function.reached) <= _MAX_INLINED_SIZE:
            return None
        kernel = self.kernel(function)
        return (
            kernel.size
            if isinstance(kernel, Kernel) and not kernel.escapes and kernel.size <= _MAX_INLINED_SIZE
            else None
        )


def _can_hide(bytecode: Bytecode, instruction: Instruction) -> bool:
    """The start of a loop has guards, and an exit that led to a door would never get on."""
    is_one_unit = instruction.start == instruction.offset
    return instruction.name in _SIMPLE and is_one_unit and instruction.start not in bytecode.loops


def _way_back_in(bytecode: Bytecode, start: int) -> Instruction | None:
    """The first instruction from here on that a door can hide, if the kernel then has something to do."""
    instruction = bytecode.at.get(start)
    while instruction and not _can_hide(bytecode, instruction):
        if not is_supported(bytecode, instruction) or instruction.successors != [instruction.next]:
            return None
        instruction = bytecode.at.get(instruction.next)
    ahead = instruction
    for _ in range(_SHORTEST_STRETCH):
        if not ahead or ahead.name == "JUMP_BACKWARD":
            break
        if not is_supported(bytecode, ahead) or ahead.name.startswith("RETURN"):
            return None
        ahead = bytecode.at.get(ahead.next)
    return instruction


def _ways_in(function: Function) -> tuple[dict[int, int], set[int]]:
    """The doors, and all the entries. A call from native/ starts at 0, and a generator goes on where it stands."""
    bytecode = function.bytecode
    first = next(instruction for instruction in bytecode.instructions if instruction.name == "RESUME")
    doors = {first.start: first.start}
    entries = set() if bytecode.can_suspend else {0}
    for instruction in bytecode.instructions:
        if instruction.name == "RETURN_GENERATOR":
            entries.add(instruction.next)
        elif instruction.name == "JUMP_BACKWARD" and instruction.target is not None:
            if function.has_run(bytecode.at[instruction.target]):
                doors[instruction.start] = instruction.target
        elif function.has_run(instruction):
            is_yield = instruction.name == "YIELD_VALUE" and is_supported(bytecode, instruction)
            if is_yield:
                entries.add(instruction.next)
            needs_door = is_yield or not is_supported(bytecode, instruction)
            if needs_door and (hidden := _way_back_in(bytecode, instruction.next)):
                doors[hidden.start] = hidden.start
    doors = dict(list(doors.items())[:_MAX_DOORS])
    return doors, entries | set(doors.values())


def _enter(w: Writer, start: int, depth: int) -> Edge:
    """Takes over the frame as the interpreter has it before this instruction."""
    bytecode = w.bytecode
    count = len(bytecode.variables)
    w.code.block = w.code.new_block()
    # While the stack is in registers, the collector must not look at what the frame has of it.
    w.code.store(FRAME, fields.FRAME_STACK_TOP, -1)
    pointers = (w.code.load(FRAME, fields.frame_slot(count + position)) for position in range(depth))
    stack: list[Value] = [Object(pointer, Keeper.OWNED, may_be_null=True) for pointer in pointers]
    variables = [UNKNOWN] * count
    first = next(instruction for instruction in bytecode.instructions if instruction.name == "RESUME")
    if start <= first.start:
        cells = set() if start == 0 else {*bytecode.code.co_cellvars, *bytecode.code.co_freevars}
        for slot in range(bytecode.parameter_count, count):
            variables[slot] = UNKNOWN if bytecode.variables[slot] in cells else UNSET
    return Edge(w.code.block, State(stack, variables))


def _write_prologue(w: Writer, first: Block, cases: dict[int, Block]) -> None:
    code = w.code
    code.block = first
    code.write(f"{WORK.text} = alloca [{w.work_bytes} x i8], align 16")
    code.write(f"{GAIN.text} = alloca i64")
    code.store(GAIN, GAIN_FIELD, 0)
    code.write(f"{QUIET_BREAKER.text} = add {code.load(NULL_POINTER, fields.QUIET_BREAKER)}, 0")
    for slot in sorted(w.used_cells):
        code.store(w.cell(slot), fields.CELL_TAG, 0)
    elsewhere = code.new_block()
    code.switch(ENTRY, elsewhere, cases)
    code.block = elsewhere
    code.write("ret ptr null")


def _translate(function: Function, translator: Translator) -> Kernel:
    if len(function.reached) > MAX_SIZE or len(function.bytecode.variables) > _MAX_VARIABLES:
        raise Untranslatable(f"It runs more than {MAX_SIZE} instructions, or has more than {_MAX_VARIABLES} variables.")
    w = Writer(function, translator, walk)
    first = w.code.block
    doors, starts = _ways_in(function)
    depths = native.stack_depths(function.code)
    entries = {start: _enter(w, start, depths[start]) for start in sorted(starts) if depths[start] >= 0}
    cases = {start: edge.block for start, edge in entries.items()}
    walk(w, entries)
    _write_prologue(w, first, cases)
    return Kernel(
        function,
        w.code.as_module([FRAME, THREAD, ENTRY, SINK]),
        tuple((hidden, entry) for hidden, entry in doors.items() if entry in entries),
        [*w.kept, *(inlined.code for inlined in w.inlined)],
        w.size,
        w.escapes,
        w.computes,
        w.inlined,
        w.called,
    )
