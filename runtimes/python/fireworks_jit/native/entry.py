"""Runs a kernel as a transaction: all of its effects happen, or none.

The header of the `fireworks_jit` package explains what a bail is and how it is undone.
"""

from .. import layout
from ..layout import CALL_ALARM, CALL_BINDINGS, CALL_PLAN, CALL_SCRATCH, CALL_TOP, CALL_UNDO_LOG, PLAN_BAILS, PLAN_PAUSE
from .draws import undo_draws
from .machine import c_function, peek, peek_half, peek_live, poke, rarely, run_kernel
from .numbers import require
from .objects import NONE, dict_item, fill_bytes, new_reference, release
from .routine import inline, shared
from .undo_log import undo_writes

# In CPython's thread state: the word that interrupts the interpreter, and the frames left before RecursionError.
_EVAL_BREAKER = 24
_FRAMES_LEFT = 44
# Bits of that word. A handler is a signal handler, or other work that only the interpreter can do.
_THREAD_WAITS = 1
_HANDLER_WAITS = 2 | 4 | 8
# Left spare for the frames that the interpreter would use inside `random` and in generator expressions.
_FRAME_MARGIN = 16
# How long a kernel that has something to undo keeps another thread waiting, before it bails.
_PATIENCE_NS = 1_000_000_000
# Each bail in a row after the free ones doubles the pause, up to 2 ** (_MAX_BAILS - _FREE_BAILS) turns.
_FREE_BAILS = 4
_MAX_BAILS = 14

_thread_state = c_function("PyThreadState_Get")
_allocate = c_function("PyMem_Malloc", int)
_as_address = c_function("PyLong_AsVoidPtr", int)
_free = c_function("PyMem_Free", int)
_clear_error = c_function("PyErr_Clear")
_drop_lock = c_function("PyEval_SaveThread")
_take_lock = c_function("PyEval_RestoreThread", int)
_read_clock = c_function("PyTime_MonotonicRaw", int)


@shared
def bindings_hold(call: int) -> int:
    """Whether each name still means what it did when compiled. Reads the global variables on the way."""
    plan = peek(call + CALL_PLAN)
    for index in range(peek(plan + layout.PLAN_BINDING_COUNT)):
        binding = plan + layout.PLAN_BINDINGS + 24 * index
        slot = call + CALL_BINDINGS + 8 * index
        holder = peek(binding)
        key = peek(binding + 8)
        expected = peek(binding + 16)
        found = dict_item(holder, key) if key else peek(holder)
        if expected == layout.ANY_VALUE and found != 0:
            if peek(slot) == 0:
                poke(slot, new_reference(found))
            expected = peek(slot)
        if found != expected:
            return 0
    return 1


@shared
def handle_interrupt(call: int) -> None:
    """Responds to a signal handler or a thread that is waiting.

    A signal handler can run only in the interpreter, so the kernel bails. Another thread gets its turn if the kernel
    has nothing to undo. Otherwise it could see a change that is later rolled back, so it waits, up to _PATIENCE_NS.
    """
    require(peek_live(peek(call + CALL_ALARM)) & _HANDLER_WAITS == 0)
    if peek(call + CALL_UNDO_LOG) == 0 and not peek(call + layout.CALL_HAS_DRAWN):
        _take_lock(_drop_lock())
        # The other thread may have replaced a function or assigned to a global.
        require(bindings_hold(call) == 1)
        return
    polls = peek(call + layout.CALL_POLLS)
    poke(call + layout.CALL_POLLS, polls + 1)
    # Reading the clock is slow beside one pass of a loop, so only every 1,024th poll does it.
    if polls & 1023 == 0:
        _read_clock(call + (CALL_SCRATCH if polls else layout.CALL_WAITING_SINCE))
        require(polls == 0 or peek(call + CALL_SCRATCH) - peek(call + layout.CALL_WAITING_SINCE) < _PATIENCE_NS)


@inline
def poll(call: int, alarm: int) -> None:
    """Runs at each pass of a loop, and at each call in a recursive kernel."""
    if rarely(peek_live(alarm) & (_THREAD_WAITS | _HANDLER_WAITS) != 0):
        handle_interrupt(call)


@shared
def transact(plan: int, arguments: int) -> int:
    """Runs the kernel once, and gives its result tuple. If it bails, this undoes its effects and gives zero."""
    slots = CALL_BINDINGS + 8 * peek(plan + layout.PLAN_BINDING_COUNT)
    call = _allocate(slots + peek(plan + layout.PLAN_SLOT_BYTES))
    if call == 0:
        return 0
    fill_bytes(call, 0, slots)
    thread = _thread_state()
    poke(call + CALL_PLAN, plan)
    poke(call + CALL_TOP, call + slots)
    poke(call + CALL_ALARM, thread + _EVAL_BREAKER)
    depth = min(peek_half(thread + _FRAMES_LEFT) - _FRAME_MARGIN, layout.MAX_DEPTH)
    result = 0
    if bindings_hold(call):
        result = run_kernel(peek(plan + layout.PLAN_KERNEL), call, call + slots, depth, arguments)
    if result == 0:
        # A C function may have raised. If the error is real, the interpreter will meet it again.
        _clear_error()
        undo_writes(call)
        undo_draws(call)
    for slot in range(call + CALL_UNDO_LOG, peek(call + CALL_TOP), 8):
        release(peek(slot))
    _free(call)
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
