"""Walks a function's instructions in order, and follows its jumps."""

from ..bytecode import Bytecode, Instruction
from . import (
    attributes,
    calls,
    comparisons,
    fields,
    iteration,
    names,
    operators,
    returns,
    sequences,
    sinks,
    subscripts,
    tables,
    text,
    variables,
)
from .boxes import release
from .exits import Reason
from .ir import Operand
from .loops import Loop, arrive, begin_loop
from .merges import join
from .state import Edge
from .writer import QUIET_BREAKER, THREAD, Handler, Unreached, Writer

# In the argument of LOAD_SUPER_ATTR: what is wanted is a method to call.
_SUPER_METHOD = 1


def _poll(w: Writer) -> None:
    """The interpreter serves signals, other threads and the collector, at the same instructions as it always does."""
    w.guard(w.code.compare("eq", w.code.load(THREAD, fields.EVAL_BREAKER), QUIET_BREAKER), Reason.POLL)


def _resume(w: Writer, _: Instruction) -> None:
    if not w.is_inlining:
        _poll(w)


def _jump_unless(w: Writer, instruction: Instruction, goes_on: Operand) -> None:
    function = w.scope.function
    assert instruction.target is not None
    has_gone_on = function.has_run(w.following)
    has_jumped = function.has_run(w.bytecode.at[instruction.target])
    jump = w.fork(goes_on, likely=None if has_gone_on == has_jumped else has_gone_on)
    w.scope.waiting.setdefault(instruction.target, []).append(jump)


def _jump_on_bool(w: Writer, instruction: Instruction) -> None:
    flag = operators.proven_truth(w)
    _jump_unless(w, instruction, flag if instruction.name == "POP_JUMP_IF_FALSE" else w.code.negate(flag))


def _jump_on_none(w: Writer, instruction: Instruction) -> None:
    is_none = comparisons.is_none_at(w, -1)
    release(w, w.stack.pop())
    _jump_unless(w, instruction, is_none if instruction.name == "POP_JUMP_IF_NOT_NONE" else w.code.negate(is_none))


def _jump_forward(w: Writer, instruction: Instruction) -> None:
    assert instruction.target is not None
    w.scope.waiting.setdefault(instruction.target, []).append(w.suspend())


HANDLERS: dict[str, Handler] = {
    **attributes.HANDLERS,
    **calls.HANDLERS,
    **comparisons.HANDLERS,
    **iteration.HANDLERS,
    **names.HANDLERS,
    **operators.HANDLERS,
    **returns.HANDLERS,
    **sequences.HANDLERS,
    **subscripts.HANDLERS,
    **tables.HANDLERS,
    **text.HANDLERS,
    **variables.HANDLERS,
    "RESUME": _resume,
    "POP_JUMP_IF_TRUE": _jump_on_bool,
    "POP_JUMP_IF_FALSE": _jump_on_bool,
    "POP_JUMP_IF_NONE": _jump_on_none,
    "POP_JUMP_IF_NOT_NONE": _jump_on_none,
    "JUMP_FORWARD": _jump_forward,
}


def is_supported(bytecode: Bytecode, instruction: Instruction) -> bool:
    """Any other instruction is run by the interpreter, which then enters the kernel again."""
    if instruction.name == "YIELD_VALUE":
        return bytecode.is_generator and instruction.argument == 0
    if instruction.name == "LOAD_SUPER_ATTR":
        return bool(instruction.argument & _SUPER_METHOD)
    return instruction.name in HANDLERS or instruction.name == "JUMP_BACKWARD"


def walk(w: Writer, entries: dict[int, Edge] | None = None) -> None:
    """Translates the innermost scope. `entries` are the paths on which the interpreter comes, by where they lead."""
    scope = w.scope
    loops: dict[int, Loop] = {}
    for instruction in w.bytecode.instructions:
        scope.instruction = instruction
        entry = entries.get(instruction.start) if entries else None
        arriving = scope.waiting.pop(instruction.start, [])
        if instruction.start in w.bytecode.loops and not w.is_inlining:
            _start_loop(w, loops, arriving, entry)
        else:
            join(w, [*arriving, entry] if entry else arriving)
        if w.is_open:
            _translate(w, instruction, loops)


def _start_loop(w: Writer, loops: dict[int, Loop], arriving: list[Edge], entry: Edge | None) -> None:
    """The interpreter's path does not join the others, since it would bring all their knowledge to nothing."""
    join(w, arriving)
    if not w.is_open and entry:
        w.resume(entry)
        entry = None
    if not w.is_open:
        return
    if not w.scope.function.has_run(w.scope.instruction):
        return w.leave(Reason.SURPRISE)
    loop = loops[w.scope.instruction.start] = begin_loop(w)
    if entry:
        first_pass = w.suspend()
        w.resume(entry)
        arrive(w, loop)
        w.resume(first_pass)


def _offer_to_sink(w: Writer, loops: dict[int, Loop]) -> None:
    """An item that is absorbed goes straight on to the next pass, where all that is known of the variables holds."""
    if absorbed := sinks.absorb_item(w):
        instruction = w.scope.instruction
        yielding = w.suspend()
        w.scope.instruction = sinks.jump_after(w)
        w.resume(absorbed)
        _translate(w, w.scope.instruction, loops)
        w.scope.instruction = instruction
        w.resume(yielding)


def _translate(w: Writer, instruction: Instruction, loops: dict[int, Loop]) -> None:
    w.size += 1
    w.state.gain += 1
    if not is_supported(w.bytecode, instruction):
        has_run = w.scope.function.has_run(instruction)
        w.escapes |= has_run
        return w.leave(Reason.PLANNED if has_run else Reason.SURPRISE)
    if instruction.name == "JUMP_BACKWARD":
        if instruction.target not in loops:
            return w.leave(Reason.SURPRISE)
        _poll(w)
        return arrive(w, loops[instruction.target])
    try:
        if instruction.name == "YIELD_VALUE":
            _offer_to_sink(w, loops)
        HANDLERS[instruction.name](w, instruction)
    except Unreached:
        w.leave(Reason.SURPRISE)
