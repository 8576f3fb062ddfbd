"""Runs a kernel as a transaction: its effects stay if it ends or an exception interrupts it, and go if it bails.

The header of the `fireworks_jit` package explains what a bail is and how it is undone.
"""

from .. import layout
from ..layout import CALL_ALARM, CALL_BINDINGS, CALL_PLAN, CALL_RAISED, CALL_TOP, CALL_UNDO_LOG, PLAN_BAILS, PLAN_PAUSE
from .bindings import bindings_hold
from .draws import undo_draws
from .interrupts import EVAL_BREAKER, bound_run, has_company, interrupted_result
from .machine import c_function, peek, peek_half, poke, run_kernel
from .objects import NONE, fill_bytes, release
from .routine import shared
from .stack import stack_floor
from .undo_log import undo_writes

# In CPython's thread state: the frames left before RecursionError.
_FRAMES_LEFT = 44
# Left spare for the frames that the interpreter would use inside `random` and in generator expressions.
_FRAME_MARGIN = 16
# Each bail in a row after the free ones doubles the pause, up to 2 ** (_MAX_BAILS - _FREE_BAILS) turns.
_FREE_BAILS = 4
_MAX_BAILS = 14

_thread_state = c_function("PyThreadState_Get")
_allocate = c_function("PyMem_Malloc", int)
_as_address = c_function("PyLong_AsVoidPtr", int)
_free = c_function("PyMem_Free", int)
_clear_error = c_function("PyErr_Clear")


@shared
def transact(plan: int, arguments: int) -> int:
    """Runs the kernel once, and gives its result tuple. If it bails, this undoes its effects and gives zero."""
    notes = layout.OUTPUT_BYTES * peek(plan + layout.PLAN_OUTPUT_COUNT)
    slots = CALL_BINDINGS + 8 * peek(plan + layout.PLAN_BINDING_COUNT)
    block = _allocate(notes + slots + peek(plan + layout.PLAN_SLOT_BYTES))
    if block == 0:
        return 0
    call = block + notes
    fill_bytes(call, 0, slots)
    thread = _thread_state()
    poke(call + CALL_PLAN, plan)
    poke(call + CALL_TOP, call + slots)
    poke(call + layout.CALL_THREAD, thread)
    poke(call + CALL_ALARM, thread + EVAL_BREAKER)
    if peek(plan + layout.PLAN_SHARES_STATE) and has_company(thread):
        bound_run(call)
    if peek(plan + layout.PLAN_RECURSES):
        poke(call + layout.CALL_STACK_FLOOR, stack_floor())
    depth = min(peek_half(thread + _FRAMES_LEFT) - _FRAME_MARGIN, layout.MAX_DEPTH)
    result = 0
    if bindings_hold(call):
        result = run_kernel(peek(plan + layout.PLAN_KERNEL), call, call + slots, depth, arguments)
    if peek(call + CALL_RAISED):
        result = interrupted_result(call)
    if result == 0:
        # A C function may have raised. If the error is real, the interpreter will meet it again.
        _clear_error()
        undo_writes(call)
        undo_draws(call)
    for slot in range(call + CALL_UNDO_LOG, peek(call + CALL_TOP), 8):
        release(peek(slot))
    _free(block)
    return result


def enter(owner: int, arguments: int) -> int:
    """A C method whose `self` is a tuple that starts with the plan's address. Returns None if the kernel bails.

    A kernel that keeps bailing sits out ever more calls: a recursive one would otherwise retry at every level.
    """
    plan = _as_address(peek(owner + 24))
    if peek(plan + PLAN_PAUSE) > 0:
        poke(plan + PLAN_PAUSE, peek(plan + PLAN_PAUSE) - 1)
        return NONE
    result = transact(plan, arguments)
    bails = 0 if result else min(peek(plan + PLAN_BAILS) + 1, _MAX_BAILS)
    poke(plan + PLAN_BAILS, bails)
    if bails > _FREE_BAILS:
        poke(plan + PLAN_PAUSE, 1 << (bails - _FREE_BAILS))
    return result or NONE
