"""Decides what is known at the start of a loop, and makes each path that arrives there prove it.

The paths are the one from above, the jumps back, and the interpreter's, which may enter the kernel between any two
passes. What the profile has seen of the variables is guarded on the way in, so the passes need not check it again.
"""

from dataclasses import dataclass, field, replace

from ..bytecode import Instruction
from ..kinds import LEAVES, MACHINE_INTS, NOTHING, NUMBERS, REMARKS, Kind, type_of
from . import fields
from .boxes import exact_type, flush, own, variable_as_object
from .ir import POINTER, REAL, WIDE, WORD, Block, Phi
from .operands import as_mixed, bits_for, can_unbox, expect_type, guard_fits, guard_not_nan, has_type, unbox
from .state import Edge, Place, State, Variable
from .values import NULL, WORD_BITS, Keeper, Number, Object, Value
from .writer import FRAME, GAIN, GAIN_FIELD, Writer


@dataclass
class Loop:
    start: Instruction
    block: Block
    state: State = field(default_factory=lambda: State([], []))
    # By the operand that each gives.
    phis: dict[object, Phi] = field(default_factory=dict)


def begin_loop(w: Writer) -> Loop:
    """The present path is the first to arrive. The writer goes on in the loop's first pass."""
    loop = Loop(w.scope.instruction, w.code.new_block())
    loop.state.stack = [_stack_value(w, loop, value) for value in w.stack]
    loop.state.variables = _Planner(w, loop).variables()
    arrive(w, loop)
    w.resume(Edge(loop.block, loop.state.copy()))
    return loop


def _new_phi(w: Writer, loop: Loop, kind: str) -> Phi:
    phi = w.code.phi(loop.block, kind)
    loop.phis[phi.result] = phi
    return phi


def _stack_value(w: Writer, loop: Loop, value: Value) -> Object:
    if value is NULL:
        return NULL
    may_be_null = isinstance(value, Object) and value.may_be_null
    return Object(_new_phi(w, loop, POINTER).result, Keeper.OWNED, exact_type(value), may_be_null=may_be_null)


class _Planner:
    def __init__(self, w: Writer, loop: Loop) -> None:
        self._w = w
        self._loop = loop
        function = w.scope.function
        body = w.bytecode.loop_body(loop.start.start)
        self._live = w.bytecode.live[loop.start.start]
        self._read = {slot for instruction in body if function.has_run(instruction) for slot in instruction.reads}
        # The kinds that the loop has assigned to each variable that it can assign.
        self._assigned: dict[int, Kind] = {}
        for instruction in body:
            for position, slot in enumerate(instruction.writes):
                stored = function.site(instruction).operands[position] if "STORE" in instruction.name else NOTHING
                self._assigned[slot] = self._assigned.get(slot, NOTHING) | stored & ~REMARKS

    def variables(self) -> list[Variable]:
        return [self._variable(slot, now) for slot, now in enumerate(self._w.variables)]

    def _variable(self, slot: int, now: Variable) -> Variable:
        seen_variables = self._w.site.variables
        seen = seen_variables[slot] & ~REMARKS if slot < len(seen_variables) else NOTHING
        assigned = self._assigned.get(slot)
        takes_numbers = assigned is not None and bool(assigned & NUMBERS)
        place = Place.EITHER if takes_numbers or now.place is not Place.FRAME else Place.FRAME
        is_leaf = takes_numbers and (seen | self._assigned[slot]).is_within(NUMBERS | Kind.UNSET | Kind.NONE)
        if slot not in self._live:
            return Variable(place, slot_is_leaf=is_leaf)
        if assigned is None and now.number:
            return self._with_number(place, now.number.kinds, now.number.bits)
        if assigned is None and (now.exact or slot not in self._read) and now.exact not in (int, float):
            return Variable(place, now.exact)
        if assigned is not None and seen.is_within(MACHINE_INTS):
            # A small sample may start each pass with a small number, and yet assign larger ones.
            seen |= assigned & Kind.WIDE_INT
        if can_unbox(seen) and not seen & Kind.BOOL and not self._w.scope.function.minds_identity:
            bits = bits_for(seen)
            return self._with_number(place, Kind.WIDE_INT if bits > WORD_BITS else seen, bits)
        exact = type_of(seen) if seen.is_single and not seen.is_within(LEAVES & ~Kind.STR) else None
        return Variable(place, exact, slot_is_leaf=is_leaf)

    def _with_number(self, place: Place, kinds: Kind, bits: int) -> Variable:
        is_word = kinds in (Kind.INT, Kind.NUMPY_INT)
        held_as = WIDE if kinds is Kind.WIDE_INT else WORD if is_word else REAL
        tag = None if kinds.is_single else _new_phi(self._w, self._loop, WORD).result
        number = Number(kinds, _new_phi(self._w, self._loop, held_as).result, max(bits, WORD_BITS), tag)
        return Variable(place, exact_type(number), number, slot_is_leaf=True)


def arrive(w: Writer, loop: Loop) -> None:
    """Ends the present path at the loop's start. If it lacks what the loop relies on, it exits there."""
    resumed = w.scope.instruction
    w.scope.instruction = loop.start
    for index, wanted in enumerate(loop.state.stack):
        assert isinstance(wanted, Object)
        _conform_value(w, index, wanted)
    numbers = [_conform_variable(w, slot, wanted) for slot, wanted in enumerate(loop.state.variables)]
    w.scope.instruction = resumed

    code = w.code
    code.store(GAIN, GAIN_FIELD, code.combine("add", code.load(GAIN, GAIN_FIELD), w.state.gain))
    for value, wanted in zip(w.stack, loop.state.stack, strict=True):
        if isinstance(value, Object) and isinstance(wanted, Object) and wanted is not NULL:
            loop.phis[wanted.pointer].sources.append((value.pointer, code.block))
    for number, variable in zip(numbers, loop.state.variables, strict=True):
        if number and variable.number:
            loop.phis[variable.number.value].sources.append((number.value, code.block))
            if variable.number.tag:
                loop.phis[variable.number.tag].sources.append((number.tag_operand, code.block))
    code.jump(loop.block)
    w.is_open = False


def _conform_value(w: Writer, index: int, wanted: Object) -> None:
    found = own(w, index)
    if wanted is NULL and found is not NULL:
        w.guard(w.code.compare("eq", found.pointer, 0))
    elif found.may_be_null and not wanted.may_be_null:
        w.guard(w.code.compare("ne", found.pointer, 0))
    if wanted.exact:
        expect_type(w, index, wanted.exact)


def _conform_variable(w: Writer, slot: int, wanted: Variable) -> Number | None:
    if wanted.place is Place.FRAME:
        flush(w, slot)
    if wanted.number:
        return _number_in(w, slot, wanted.number)
    if wanted.exact and w.variables[slot].exact is not wanted.exact:
        w.guard(has_type(w, _bound_object(w, slot).pointer, [wanted.exact]))
    if wanted.slot_is_leaf and not w.variables[slot].slot_is_leaf:
        held = w.code.load(FRAME, fields.frame_slot(slot))
        with w.only_if(w.code.compare("ne", held, 0)):
            leaves = [type_of(kind) for kind in (Kind.INT, Kind.FLOAT, Kind.NONE, Kind.NUMPY_INT, Kind.NUMPY_FLOAT)]
            w.guard(has_type(w, held, [leaf for leaf in leaves if leaf]))
    return None


def _bound_object(w: Writer, slot: int) -> Object:
    found = variable_as_object(w, slot)
    if not found.exact:
        w.guard(w.code.compare("ne", found.pointer, 0))
    return found


def _number_in(w: Writer, slot: int, wanted: Number) -> Number:
    number = w.variables[slot].number
    if number and number.kinds.is_within(MACHINE_INTS) and wanted.kinds.is_within(MACHINE_INTS):
        widened = replace(number, value=w.code.convert("sext", number.value, WIDE))
        return guard_fits(w, widened, wanted.bits) if Kind.WIDE_INT in number.kinds | wanted.kinds else number
    if number and number.kinds.is_within(wanted.kinds):
        return as_mixed(w, number, wanted.kinds) if wanted.tag else number
    seen = wanted.kinds | Kind.VAST_INT if wanted.kinds is Kind.WIDE_INT else wanted.kinds
    number = unbox(w, _bound_object(w, slot), seen | Kind.NEGATIVE)
    guard_not_nan(w, number)
    return guard_fits(w, number, wanted.bits) if wanted.kinds is Kind.WIDE_INT else number
