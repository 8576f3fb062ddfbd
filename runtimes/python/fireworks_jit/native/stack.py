"""How much of the thread's C stack is left. A kernel's frames take room there, where the interpreter's take none."""

import ctypes

from ..layout import CALL_STACK_FLOOR
from .machine import c_function, c_int_function, peek, rarely, stack_position
from .routine import Bail, inline, shared

# Left spare for the largest frame that a kernel can have, and for the C functions that the deepest one calls.
_MARGIN = 64 * 1024
# Room for a `pthread_attr_t` on any machine.
_ATTRIBUTES_BYTES = 128


def _new_thread_key() -> int:
    key = ctypes.c_uint()
    if ctypes.pythonapi.pthread_key_create(ctypes.byref(key), None):
        raise OSError("no key for thread-specific data is left")
    return key.value


# Each thread keeps its floor under this key, because asking for the bounds of a stack is slow.
_FLOOR_KEY = _new_thread_key()

_get_specific = c_function("pthread_getspecific", int)
_set_specific = c_int_function("pthread_setspecific", int, int)
_this_thread = c_function("pthread_self")
_get_attributes = c_int_function("pthread_getattr_np", int, int)
_get_stack = c_int_function("pthread_attr_getstack", int, int, int)
_destroy_attributes = c_int_function("pthread_attr_destroy", int)
_allocate = c_function("PyMem_Malloc", int)
_free = c_function("PyMem_Free", int)


@shared
def stack_floor() -> int:
    """The lowest address that a kernel's frames may reach on this thread."""
    floor = _get_specific(_FLOOR_KEY)
    if floor != 0:
        return floor
    attributes = _allocate(_ATTRIBUTES_BYTES + 16)
    if attributes == 0:
        return stack_position()
    # The question fails for the main thread where /proc is missing. That thread's stack has room for MAX_DEPTH frames.
    floor = _MARGIN
    if _get_attributes(_this_thread(), attributes) == 0:
        bounds = attributes + _ATTRIBUTES_BYTES
        _get_stack(attributes, bounds, bounds + 8)
        _destroy_attributes(attributes)
        floor = peek(bounds) + _MARGIN
    _free(attributes)
    _set_specific(_FLOOR_KEY, floor)
    return floor


@inline
def require_stack(call: int) -> None:
    """Runs at each call in a recursive kernel."""
    if rarely(stack_position() < peek(call + CALL_STACK_FLOOR)):
        raise Bail()
