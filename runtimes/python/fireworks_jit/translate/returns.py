"""`return` and `yield`. The kernel gives the value to its caller in native/, which unlinks the frame."""

from ..bytecode import Instruction
from . import fields
from .boxes import flush_all, own, release, replace_operands
from .exits import Reason
from .ir import POINTER, address_of, constant
from .state import RETURNED, Sequel
from .values import Deferred, InStack, Keeper, Object, Value, constant_value, is_none
from .writer import FRAME, GAIN, GAIN_FIELD, Handler, Writer


def _give(w: Writer, result: Object) -> None:
    code = w.code
    record = constant(POINTER, w.record)
    gain = code.combine("add", code.load(GAIN, GAIN_FIELD), w.state.gain)
    code.store(record, fields.BALANCE, code.combine("add", code.load(record, fields.BALANCE), gain))
    code.write(f"ret {result.pointer}")
    w.is_open = False


def _guard_may_return(w: Writer, result: Value) -> None:
    if not w.is_inlining:
        # Whoever holds the frame's object can read its variables afterwards, which the interpreter sees to.
        w.guard(w.code.compare("eq", w.code.load(FRAME, fields.FRAME_OBJECT), 0), Reason.PLANNED)
    elif w.scope.sequel is Sequel.KEEP_INSTANCE and not is_none(result):
        w.leave(Reason.SURPRISE)
    elif w.scope.sequel is Sequel.CHECK_OPERATOR and isinstance(result, Object):
        w.guard(w.code.compare("ne", result.pointer, address_of(NotImplemented)))


def _keep_result_alive(w: Writer, first_released: int) -> None:
    """The result is on top of the stack, and all from this index up to it is about to be released."""
    result = w.stack[-1]
    for part in result.parts if isinstance(result, Deferred) else (result,):
        if not isinstance(part, Object):
            continue
        lender = part.keeper.index if isinstance(part.keeper, InStack) else None
        # Only the function keeps its cells, though they pass for constants.
        if (lender is not None and lender >= first_released) or (part.keeper is Keeper.CONSTANT and not part.known):
            own(w, -1)
            return


def _return_inlined(w: Writer) -> None:
    scope = w.scope
    _keep_result_alive(w, scope.base - scope.operand_count)
    function, *variables, result = w.pop(len(w.stack) - scope.base)
    w.push(result)
    for value in (*variables, function):
        release(w, value)
    if scope.sequel in (Sequel.KEEP_INSTANCE, Sequel.DISCARD_RESULT):
        release(w, w.stack.pop())
        replace_operands(w, scope.operand_count if scope.sequel is Sequel.DISCARD_RESULT else 0)
    else:
        replace_operands(w, scope.operand_count, w.stack.pop())
    scope.waiting.setdefault(RETURNED, []).append(w.suspend())


def _return(w: Writer, instruction: Instruction) -> None:
    is_constant = instruction.name == "RETURN_CONST"
    result = constant_value(w.bytecode.code.co_consts[instruction.argument]) if is_constant else w.stack[-1]
    _guard_may_return(w, result)
    if not w.is_open:
        return
    if is_constant:
        w.push(result)
    if w.is_inlining:
        _return_inlined(w)
    else:
        _give(w, own(w, -1))


def _yield(w: Writer, instruction: Instruction) -> None:
    *held, result = (own(w, index) for index in range(len(w.stack)))
    flush_all(w)
    for position, value in enumerate(held, len(w.variables)):
        w.code.store(FRAME, fields.frame_slot(position), value.pointer)
    w.code.store(FRAME, fields.FRAME_STACK_TOP, len(w.variables) + len(held))
    w.code.store(FRAME, fields.GENERATOR_STATE, fields.SUSPENDED)
    w.set_position(instruction.next)
    _give(w, result)


HANDLERS: dict[str, Handler] = {"RETURN_VALUE": _return, "RETURN_CONST": _return, "YIELD_VALUE": _yield}
