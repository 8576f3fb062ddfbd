"""Checks the names that a kernel relies on, when it starts and after any other code has had a turn."""

from .. import layout
from ..layout import CALL_BINDINGS, CALL_PLAN
from .machine import peek, poke
from .objects import BOOL, FLOAT, INT, NONE, dict_item, keep, new_reference, type_of
from .routine import shared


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
            held = peek(slot)
            if held == 0:
                poke(slot, new_reference(found))
            elif held == NONE or type_of(held) == INT or type_of(held) == FLOAT or type_of(held) == BOOL:
                # The kernel copies a number each time that it reads one, so it can go on with the new value. It may
                # still be using any other object, which only this slot keeps alive.
                keep(slot, found)
            expected = peek(slot)
        if found != expected:
            return 0
    return 1
