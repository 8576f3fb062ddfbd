"""Tells what kinds an instruction's operands have, guards that they do, and takes numbers out of their objects.

An operand is named by its index on the stack, counted from the top: -1 is the topmost.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ..kinds import FLOATS, INTS, MACHINE_INTS, NOTHING, PLAIN, REMARKS, WORDS, Kind, kind_of_type, type_of, types_of
from ..profile import SELF_PLACE
from . import fields
from .boxes import as_object, exact_type
from .ir import REAL, WIDE, WORD, Effects, Field, Operand, Region, address_of, constant
from .values import TAGS, WIDE_BITS, WORD_BITS, InVariable, Keeper, Number, Object, Truth, Value
from .writer import Unreached, Writer

# An int's tag has its sign in the two lowest bits, as 0, 1 or 2 for +, 0 and -, and its digit count from the fourth.
_SIGN_MASK = 3
_ZERO = 1
_ONE_DIGIT = 1 << 3
_DIGIT_BITS = 30
# A float holds every integer up to this.
EXACT_LIMIT = 2**53
_WIDE_IN_SCRATCH = Field(0, WIDE, Region.WORK)


def _as_seen(w: Writer, index: int) -> Kind:
    return w.site.operands[-1 - index] if -index <= SELF_PLACE else NOTHING


def kinds_at(w: Writer, index: int) -> Kind:
    """What is known of the operand, or else what it was seen to be."""
    value = w.stack[index]
    if isinstance(value, Object) and isinstance(value.keeper, InVariable):
        value = w.variables[value.keeper.slot].number or value
    if isinstance(value, Number):
        return value.kinds
    seen = _as_seen(w, index) & ~REMARKS
    exact = exact_type(value)
    if exact is int:
        return seen & INTS or Kind.INT
    if exact:
        return kind_of_type(exact)
    if isinstance(value, Truth):
        return Kind.OTHER
    if not w.scope.function.has_run(w.scope.instruction):
        raise Unreached
    return seen or Kind.OTHER


def is_never_negative(w: Writer, index: int) -> bool:
    """As far as the profile knows."""
    return _as_seen(w, index) & ~Kind.SEVERAL_DIGITS in (Kind.INT, Kind.BOOL)


def result_kinds(w: Writer) -> Kind:
    """What the next instruction has found on top of the stack."""
    return w.scope.function.site(w.following).operands[0]


def has_type(w: Writer, pointer: Operand, types: Sequence[type]) -> Operand:
    actual = w.code.load(pointer, fields.TYPE)
    return w.code.any(*(w.code.compare("eq", actual, w.keep(wanted)) for wanted in types))


def expect_type(w: Writer, index: int, *types: type) -> Object:
    found = as_object(w, index)
    if found.exact in types:
        return found
    w.guard(has_type(w, found.pointer, types))
    if len(types) > 1:
        return found
    checked = replace(found, exact=types[0])
    w.stack[index] = checked
    if isinstance(found.keeper, InVariable):
        slot = found.keeper.slot
        w.variables[slot] = replace(w.variables[slot], exact=checked.exact, slot_is_leaf=checked.is_leaf)
    return checked


def expect_identity(w: Writer, index: int, wanted: object) -> None:
    found = as_object(w, index)
    if not found.known or found.known[0] is not wanted:
        w.guard(w.code.compare("eq", found.pointer, w.keep(wanted)))


def expect_plain(w: Writer, count: int) -> bool:
    """Guards that the topmost operands have built-in types, if that is all that they have had."""
    checks = []
    for index in range(-count, 0):
        kinds = kinds_at(w, index)
        types = types_of(kinds)
        if not kinds.is_within(PLAIN) or not types:
            return False
        checks.append((index, types))
    for index, types in checks:
        if exact_type(w.stack[index]) not in types:
            expect_type(w, index, *types)
    return True


def can_unbox(kinds: Kind) -> bool:
    """A bool is unboxed as the integer that it is."""
    return (kinds.is_within(MACHINE_INTS | Kind.BOOL) or kinds.is_within(WORDS | FLOATS)) and bool(types_of(kinds))


def is_index(kinds: Kind) -> bool:
    return can_unbox(kinds) and kinds.is_within(WORDS | Kind.BOOL)


def number_at(w: Writer, index: int) -> Number:
    """The operand's kinds must be ones that can be unboxed. It stays on the stack as it is."""
    value = w.stack[index]
    if isinstance(value, Number):
        return value
    if isinstance(value, Truth):
        return Number(Kind.INT, w.code.convert("zext", value.flag, WORD), bits=2)
    found = as_object(w, index)
    slot = found.keeper.slot if isinstance(found.keeper, InVariable) else None
    if slot is not None and (cached := w.variables[slot].number):
        return replace(cached, variable=slot)
    kinds = kinds_at(w, index)
    number = unbox(w, found, kinds | _as_seen(w, index) & REMARKS)
    if slot is None or kinds & Kind.BOOL or w.scopes[0].function.minds_identity:
        return number
    guard_not_nan(w, number)
    w.variables[slot] = replace(w.variables[slot], exact=exact_type(number), number=number, slot_is_leaf=True)
    return replace(number, variable=slot)


def index_at(w: Writer, index: int) -> Operand:
    number = number_at(w, index)
    return w.code.convert("fptosi", number.value, WORD)


def guard_not_nan(w: Writer, value: Value) -> None:
    if isinstance(value, Number) and value.may_be_nan:
        w.guard(w.code.compare("ord", value.value, value.value))


def guard_exact_as_float(w: Writer, whole: Operand) -> None:
    w.guard(is_exact_as_float(w, whole))


def is_exact_as_float(w: Writer, whole: Operand) -> Operand:
    return w.code.compare("ule", w.code.combine("add", whole, EXACT_LIMIT), 2 * EXACT_LIMIT)


def guard_fits(w: Writer, number: Number, bits: int) -> Number:
    """Narrows an integer to so many bits, with its sign."""
    if number.bits > bits:
        narrow = w.code.convert("trunc", number.value, f"i{bits}")
        w.guard(w.code.compare("eq", w.code.convert("sext", narrow, WIDE), number.value))
    if bits > WORD_BITS:
        return replace(number, bits=min(bits, number.bits))
    return replace(
        number, kinds=Kind.INT, value=w.code.convert("trunc", number.value, WORD), bits=min(bits, number.bits)
    )


def unbox(w: Writer, boxed: Object, seen: Kind) -> Number:
    kinds = seen & ~REMARKS
    if not kinds.is_single and not kinds.is_within(MACHINE_INTS | Kind.BOOL):
        return _unbox_mixed(w, boxed.pointer, kinds)
    types = types_of(kinds) or []
    if boxed.exact not in types:
        w.guard(has_type(w, boxed.pointer, types))
    if kinds & FLOATS:
        return Number(kinds, w.code.load(boxed.pointer, fields.FLOAT_VALUE))
    if kinds is Kind.NUMPY_INT:
        return Number(kinds, w.code.load(boxed.pointer, fields.NUMPY_INT_VALUE))
    if kinds & (Kind.WIDE_INT | Kind.VAST_INT):
        return _unbox_wide(w, boxed.pointer, kinds)
    return Number(Kind.INT, _unbox_word(w, boxed.pointer, seen & REMARKS))


def _unbox_word(w: Writer, pointer: Operand, remarks: Kind) -> Operand:
    """What the profile has seen is done in line, and any other word by a call."""
    code = w.code
    has_several_digits = Kind.SEVERAL_DIGITS in remarks

    def natural(require: Callable[[Operand], None]) -> Operand:
        others = code.combine("and", code.load(pointer, fields.INT_TAG), ~(_ONE_DIGIT | _ZERO))
        require(code.compare("eq", others, 0))
        return code.convert("zext", code.load(pointer, fields.FIRST_DIGIT), WORD)

    def short(require: Callable[[Operand], None]) -> Operand:
        tag = code.load(pointer, fields.INT_TAG)
        require(code.compare("ult", tag, (3 if has_several_digits else 2) * _ONE_DIGIT))
        size = code.convert("zext", code.load(pointer, fields.FIRST_DIGIT), WORD)
        if has_several_digits:
            # Every int is allocated with room for a second digit, so reading one is safe even where it is not used.
            high = code.combine("shl", code.convert("zext", code.load(pointer, fields.SECOND_DIGIT), WORD), _DIGIT_BITS)
            size = code.combine("or", size, code.select(code.compare("uge", tag, 2 * _ONE_DIGIT), high, 0))
        sign = code.combine("sub", constant(WORD, 1), code.combine("and", tag, _SIGN_MASK))
        return code.combine("mul", sign, size)

    def long() -> Operand:
        pair = w.call("fw_unbox_int", "{i64, i64}", pointer, effects=Effects.READS)
        w.guard(code.compare("ne", code.part(pair, 1, WORD), 0))
        return code.part(pair, 0, WORD)

    return w.first_that_works(short if remarks else natural, long)


def _unbox_wide(w: Writer, pointer: Operand, kinds: Kind) -> Number:
    scratch = w.scratch(WIDE_BITS // 8)
    w.guard(w.code.compare("ne", w.call("fw_unbox_wide", WORD, pointer, scratch), 0))
    number = Number(Kind.WIDE_INT, w.code.load(scratch, _WIDE_IN_SCRATCH), WIDE_BITS)
    return guard_fits(w, number, bits_for(kinds))


def bits_for(kinds: Kind) -> int:
    return WIDE_BITS if kinds & Kind.VAST_INT else WIDE_BITS // 2 if kinds & Kind.WIDE_INT else WORD_BITS


def _unbox_mixed(w: Writer, pointer: Operand, kinds: Kind) -> Number:
    code = w.code
    after = code.new_block()
    value = code.phi(after, REAL)
    tag = code.phi(after, WORD)
    actual = code.load(pointer, fields.TYPE)
    *earlier, last = reversed(list(kinds))
    for kind in (*earlier, last):
        matches = code.compare("eq", actual, address_of(type_of(kind)))
        otherwise = None if kind is last else w.fork(matches)
        if not otherwise:
            w.guard(matches)
        number = as_mixed(w, unbox(w, Object(pointer, Keeper.HEAP, type_of(kind)), kind | Kind.NEGATIVE), kinds)
        value.sources.append((number.value, code.block))
        tag.sources.append((constant(WORD, TAGS[kind]), code.block))
        code.jump(after)
        code.block = otherwise.block if otherwise else after
    return Number(kinds, value.result, tag=tag.result)


def as_mixed(w: Writer, number: Number, kinds: Kind) -> Number:
    """The same number as one of these kinds, which are several and include its own."""
    if number.is_integer and number.bits > EXACT_LIMIT.bit_length():
        guard_exact_as_float(w, number.value)
    return Number(kinds, w.code.convert("sitofp", number.value, REAL), tag=number.tag_operand)
