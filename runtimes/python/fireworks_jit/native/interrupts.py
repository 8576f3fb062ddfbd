"""What a kernel does about signal handlers and other threads.

The header of the `fireworks_jit` package gives the rules and their reasons, under "Interruptions".
"""

import _signal  # type: ignore[import-not-found]
import ctypes
import signal

import numpy

from .. import layout
from ..layout import CALL_ALARM, CALL_BOUNDED, CALL_PLAN, CALL_POLLS, CALL_RAISED, CALL_SCRATCH, CALL_WAITING_SINCE
from ..shapes import Tag
from ..translate.program import UNSET
from .bindings import bindings_hold
from .machine import c_function, c_int_function, peek, peek_live, peek_real, poke, rarely
from .numbers import require
from .objects import NONE, box_bool, box_int, new_reference, release
from .routine import Bail, inline, shared, symbol_address

# In CPython's thread state: the links to the other threads' states, and the word that interrupts the interpreter.
_PREVIOUS_THREAD = 0
_NEXT_THREAD = 8
EVAL_BREAKER = 24
# Bits of that word. Besides signal handlers, calls queued from C and exceptions sent by other threads can be waiting.
_THREAD_WAITS = 1
_SIGNAL_WAITS = 2
_HANDLER_WAITS = _SIGNAL_WAITS | 4 | 8
# How long a bounded run may last. CPython itself keeps a thread waiting for five times as long.
_BOUND_NS = 1_000_000
# How long a kernel that has something to undo keeps waiting a thread that did not exist when it started.
_PATIENCE_NS = 1_000_000_000
# Reading the clock is slow beside one pass of a loop, so after the first few polls only one in this many does it.
_POLLS_PER_READING = 32

# CPython's table has two words for each signal, of which the second is the handler.
_HANDLER_BYTES = 16
_TABLE_BYTES = _HANDLER_BYTES * (signal.NSIG - 1)
_SEARCHED_WORDS = 4096
_DEFAULT = id(_signal.SIG_DFL)
_IGNORE = id(_signal.SIG_IGN)
_RAISE_KEYBOARD_INTERRUPT = id(signal.default_int_handler)

_UNSET = id(UNSET)
_NONE_TAG = int(Tag.NONE)
_BOOL_TAG = int(Tag.BOOL)
_INT_TAG = int(Tag.INT)
_FLOAT_TAG = int(Tag.FLOAT)
_NP_BOOL_TAG = int(Tag.NP_BOOL)
_NP_INT_TAG = int(Tag.NP_INT)
_FIRST_REFERENCE_TAG = int(Tag.STR)
_NP_BOOL = id(numpy.bool_)
_NP_INT = id(numpy.int64)
_NP_FLOAT = id(numpy.float64)


def _find_handlers() -> int:
    """The address of the handler of signal 1. No function gives it, so this looks for the table by its contents."""
    handlers = [id(_signal.getsignal(number)) for number in range(1, signal.NSIG)]
    runtime = symbol_address("_PyRuntime")
    words = (ctypes.c_int64 * _SEARCHED_WORDS).from_address(runtime)[:]
    for index in range(_SEARCHED_WORDS):
        if words[index : index + 2 * len(handlers) : 2] == handlers:
            return runtime + 8 * index
    raise RuntimeError("CPython's table of signal handlers was not found")


_HANDLERS = _find_handlers()
# A copy of the table from the last time that it held no handler of the program's. Comparing beats searching.
_HARMLESS_COPY = ctypes.create_string_buffer(_TABLE_BYTES)
_HARMLESS = ctypes.addressof(_HARMLESS_COPY)

_handle_pending = c_int_function("_Py_HandlePending", int)
_take_exception = c_function("PyErr_GetRaisedException")
_set_exception = c_function("PyErr_SetRaisedException", int)
_read_clock = c_function("PyTime_MonotonicRaw", int)
_compare_bytes = c_int_function("memcmp", int, int, int)
_copy_bytes = c_function("memcpy", int, int, int)
_new_float = c_function("PyFloat_FromDouble", float)
_call_with = c_function("PyObject_CallOneArg", int, int)
_new_instance = c_function("PyType_GenericAlloc", int, int)
_as_index = c_function("PyLong_AsSsize_t", int)
_tuple_item = c_function("PyTuple_GetItem", int, int)


@shared
def has_company(thread: int) -> int:
    """Whether the process has another thread, or a signal handler besides the one that raises KeyboardInterrupt."""
    if peek(thread + _PREVIOUS_THREAD) != 0 or peek(thread + _NEXT_THREAD) != 0:
        return 1
    if _compare_bytes(_HANDLERS, _HARMLESS, _TABLE_BYTES) == 0:
        return 0
    for entry in range(_HANDLERS, _HANDLERS + _TABLE_BYTES, _HANDLER_BYTES):
        handler = peek(entry)
        if handler != NONE and handler != _DEFAULT and handler != _IGNORE and handler != _RAISE_KEYBOARD_INTERRUPT:
            return 1
    _copy_bytes(_HARMLESS, _HANDLERS, _TABLE_BYTES)
    return 0


@shared
def bound_run(call: int) -> None:
    """Has the run bail after _BOUND_NS. Its alarm becomes a word that is always set, so no poll passes unseen."""
    poke(call + CALL_BOUNDED, _THREAD_WAITS)
    poke(call + CALL_ALARM, call + CALL_BOUNDED)
    _read_clock(call + CALL_WAITING_SINCE)


@shared
def give_way(call: int) -> None:
    """Does what the interpreter does between two passes of a loop: runs handlers, and gives other threads a turn."""
    if _handle_pending(peek(call + layout.CALL_THREAD)) != 0:
        poke(call + CALL_RAISED, _take_exception())
        # This only unwinds the kernel. `transact` sees the exception, and undoes nothing.
        raise Bail()
    require(bindings_hold(call) == 1)


@shared
def handle_interrupt(call: int) -> None:
    """Responds to a handler or a thread that is waiting, or to any poll of a bounded run."""
    waiting = peek_live(peek(call + layout.CALL_THREAD) + EVAL_BREAKER)
    is_bounded = peek(call + CALL_BOUNDED) != 0
    if not is_bounded:
        is_private = peek(peek(call + CALL_PLAN) + layout.PLAN_SHARES_STATE) == 0
        has_effects = peek(call + layout.CALL_UNDO_LOG) != 0 or peek(call + layout.CALL_HAS_DRAWN) != 0
        # A kernel that shares state is unbounded only if the one handler there is raises KeyboardInterrupt. That ends
        # the run, so nothing that the handler has seen can be undone later.
        if is_private or not has_effects or waiting & _SIGNAL_WAITS != 0:
            give_way(call)
            return
    require(waiting & _HANDLER_WAITS == 0)
    polls = peek(call + CALL_POLLS) + 1
    poke(call + CALL_POLLS, polls)
    if polls == 1 and not is_bounded:
        _read_clock(call + CALL_WAITING_SINCE)
    elif polls & (polls - 1) == 0 or polls & (_POLLS_PER_READING - 1) == 0:
        _read_clock(call + CALL_SCRATCH)
        waited = peek(call + CALL_SCRATCH) - peek(call + CALL_WAITING_SINCE)
        require(waited < (_BOUND_NS if is_bounded else _PATIENCE_NS))


@inline
def is_ringing(alarm: int) -> bool:
    """The poll, which runs between the passes of a loop, and at each call in a recursive kernel."""
    return rarely(peek_live(alarm) & (_THREAD_WAITS | _HANDLER_WAITS) != 0)


@shared
def box_output(noted: int) -> int:
    """A new reference to the value of an output that the kernel has noted, or zero if memory has run out."""
    tag = peek(noted + layout.OUTPUT_TAG_CODE)
    word = peek(noted + layout.OUTPUT_WORD)
    if tag == 0:
        return new_reference(_UNSET)
    if tag == _NONE_TAG:
        return NONE
    if tag >= _FIRST_REFERENCE_TAG:
        return new_reference(word)
    if tag == _BOOL_TAG or tag == _NP_BOOL_TAG:  # noqa: SIM109
        plain = box_bool(word)
        numpy_type = _NP_BOOL
    elif tag == _INT_TAG or tag == _NP_INT_TAG:  # noqa: SIM109
        plain = box_int(word)
        numpy_type = _NP_INT
    else:
        plain = _new_float(peek_real(noted + layout.OUTPUT_REAL))
        numpy_type = _NP_FLOAT
    if tag <= _FLOAT_TAG or plain == 0:
        return plain
    scalar = _call_with(numpy_type, plain)
    release(plain)
    return scalar


@shared
def interrupted_result(call: int) -> int:
    """An `Interrupted` that holds the exception and the outputs, or zero if memory has run out."""
    plan = peek(call + CALL_PLAN)
    outputs = peek(plan + layout.PLAN_OUTPUT_COUNT)
    result = _new_instance(peek(plan + layout.PLAN_INTERRUPTED_TYPE), 1 + outputs)
    if result == 0:
        return 0
    poke(result + 24, new_reference(peek(call + CALL_RAISED)))
    for index in range(outputs):
        output = box_output(call - layout.OUTPUT_BYTES * (index + 1))
        if output == 0:
            release(result)
            return 0
        poke(result + 32 + 8 * index, output)
    return result


def interrupted_item(result: int, key: int) -> int:
    """`Interrupted.__getitem__`, as a C function."""
    index = _as_index(key)
    item = _tuple_item(result, index)
    if item == 0:
        return 0
    if index != 0 or item == NONE:
        return new_reference(item)
    # The user's frame holds the result, and the traceback will hold that frame. Keeping the exception would be a cycle.
    poke(result + 24, NONE)
    _set_exception(item)
    return 0
