"""Attributes and methods of instances, classes and modules.

A kernel is tied to no class. Each instruction has caches, which native/attributes.c fills as classes come by. The
profile only says where such attributes have been found, so that the right few loads are written out.
"""

from collections.abc import Callable
from enum import IntEnum, auto
from types import MethodDescriptorType, ModuleType

from ..bytecode import Instruction
from ..kinds import PLAIN, type_of
from . import fields, specials
from .boxes import as_object, exact_type, release, replace_operands, store_reference
from .call_out import call_out, maybe_left_in_scratch
from .exits import Reason
from .ir import BYTE, POINTER, WORD, Effects, Field, Operand, Region
from .merges import join
from .names import read_cached_name
from .operands import expect_identity, expect_type, has_type, kinds_at
from .values import NULL, Keeper, Object, constant_object
from .writer import Handler, Unreached, Writer

type Require = Callable[[Operand], None]

# An instruction that has seen several classes has this many caches, and picks one by the class's version.
_CACHES_FOR_SEVERAL = 16
_INSERTION_ORDER = Field(fields.FIRST_FIELD_OFFSET, BYTE, Region.ELEMENT)


class Home(IntEnum):
    """Where an attribute is found. The names are the observer's labels, and the earlier ones are the more common."""

    nowhere = 0
    # In the instance, as an ordinary attribute or through `__slots__`.
    field = auto()
    slot = auto()
    # In the class of an instance that has such ordinary attributes, or has none.
    class_of_fields = auto()
    class_of_slots = auto()
    # The object is a class, or a module.
    class_itself = auto()
    module = auto()
    # The instance has a dict of its own, and the attribute is in that or in the class.
    dict = auto()
    # Anywhere else that takes no code of the user's to look in.
    elsewhere = auto()


def _homes(w: Writer) -> list[Home]:
    """Empty unless the attribute has always been found without running the user's code."""
    if not w.scope.function.has_run(w.scope.instruction):
        raise Unreached
    labels = w.site.labels - {"several classes"}
    return sorted(Home[label] for label in labels) if labels <= set(Home.__members__) else []


def _cache_for(w: Writer, version: Operand) -> Operand:
    if "several classes" not in w.site.labels:
        return w.new_caches(1)
    index = w.code.convert("zext", w.code.combine("and", version, _CACHES_FOR_SEVERAL - 1), WORD)
    return w.code.offset(w.new_caches(_CACHES_FOR_SEVERAL), w.code.combine("mul", index, fields.CACHE_BYTES))


class _Site:
    """Writes the checks of one instruction on one object."""

    def __init__(self, w: Writer, owner: Operand, home: Home) -> None:
        self._w = w
        self._owner = owner
        self._home = home
        if home is Home.class_itself:
            # Whether the object is a class, and so has a version, is not known yet.
            self.cache = w.new_caches(1)
        else:
            self._version = w.code.load(w.code.load(owner, fields.TYPE), fields.TYPE_VERSION)
            self.cache = _cache_for(w, self._version)

    def _require_version(self, require: Require, version: Operand) -> None:
        require(self._w.code.compare("eq", version, self._w.code.load(self.cache, fields.CACHED_VERSION)))

    def require_instance(self, require: Require) -> None:
        code = self._w.code
        self._require_version(require, self._version)
        if self._home in (Home.field, Home.class_of_fields):
            require(code.compare("ne", code.load(self._owner, fields.FIELDS_ARE_VALID), 0))

    def cached_offset(self) -> Operand:
        return self._w.code.convert("zext", self._w.code.load(self.cache, fields.CACHED_OFFSET), WORD)

    def read(self, require: Require) -> Operand:
        code = self._w.code
        if self._home is Home.class_itself:
            require(has_type(self._w, self._owner, [type]))
            self._require_version(require, code.load(self._owner, fields.TYPE_VERSION))
            return code.load(self.cache, fields.CACHED_VALUE)
        self.require_instance(require)
        if self._home in (Home.field, Home.slot):
            value = code.load(code.offset(self._owner, self.cached_offset()), fields.ITEM)
            require(code.compare("ne", value, 0))
            return value
        if self._home is Home.class_of_fields:
            # No instance has an attribute of this name for as long as none has gained a new name.
            key_count = code.load(code.load(self.cache, fields.CACHED_KEYS), fields.KEY_COUNT)
            require(code.compare("eq", key_count, code.load(self.cache, fields.CACHED_KEY_COUNT)))
        return code.load(self.cache, fields.CACHED_VALUE)


def _found(w: Writer, pointer: Operand) -> Operand:
    w.guard(w.code.compare("ne", pointer, 0))
    return pointer


def _read_module(w: Writer, name: Operand) -> Operand:
    namespace = w.code.load(expect_type(w, -1, ModuleType).pointer, fields.MODULE_DICT)
    cache = w.new_caches(1)
    return w.first_that_works(
        lambda require: read_cached_name(w, require, namespace, cache),
        lambda: _found(w, w.call("fw_find_in_namespace", POINTER, cache, namespace, name, effects=Effects.READS)),
    )


def _read(w: Writer, name: Operand, homes: list[Home], is_method: bool) -> Operand:
    if homes == [Home.module]:
        return _read_module(w, name)
    owner = as_object(w, -1).pointer
    if Home.dict in homes and Home.field not in homes and Home.class_of_fields not in homes:
        cache = _cache_for(w, w.code.load(w.code.load(owner, fields.TYPE), fields.TYPE_VERSION))
        return _found(w, w.call("fw_find_in_dict", POINTER, cache, owner, name, is_method, effects=Effects.READS))
    home = homes[0] if homes[0] < Home.module else Home.nowhere
    site = _Site(w, owner, home)

    def search() -> Operand:
        found = w.call("fw_find_attribute", POINTER, site.cache, owner, name, home, is_method, effects=Effects.READS)
        return _found(w, found)

    return w.first_that_works(site.read, search) if home else search()


def _load_builtin_method(w: Writer, name: str) -> bool:
    kinds = kinds_at(w, -1)
    exact = type_of(kinds) if kinds.is_within(PLAIN) else None
    method = vars(exact).get(name) if exact else None
    if not exact or not isinstance(method, MethodDescriptorType):
        return False
    if exact_type(w.stack[-1]) is not exact:
        expect_type(w, -1, exact)
    w.stack.insert(-1, constant_object(method))
    return True


def _load_attribute(w: Writer, instruction: Instruction) -> None:
    text = w.bytecode.code.co_names[instruction.argument >> 1]
    name = w.keep(text)
    is_for_call = bool(instruction.argument & 1)
    if is_for_call and _load_builtin_method(w, text):
        return
    homes = _homes(w)
    found_as = w.site.subjects(*(home.name for home in homes))
    if found_as == ["method"] and is_for_call:
        w.stack.insert(-1, Object(_read(w, name, homes, True), Keeper.HEAP))
    elif found_as == ["value"]:
        replace_operands(w, 1, Object(_read(w, name, homes, False), Keeper.HEAP), *[NULL] * is_for_call)
    elif is_for_call:
        w.push(call_out(w, "fw_get_method", 1, name, is_quiet=False), maybe_left_in_scratch(w))
    else:
        specials.call_getter(w, name, lambda: w.push(call_out(w, "fw_get_attribute", 1, name, is_quiet=False)))


def _note_new_field(w: Writer, owner: Operand, offset: Operand) -> None:
    """Behind its fields, an instance lists them in the order in which they were first assigned."""
    code = w.code
    count = code.load(owner, fields.FIELD_COUNT)
    capacity = code.convert("zext", code.load(owner, fields.FIELD_CAPACITY), WORD)
    place = code.offset(code.nth_word(owner, capacity), code.convert("zext", count, WORD))
    index = code.combine("udiv", code.combine("sub", offset, fields.FIRST_FIELD_OFFSET), fields.WORD_BYTES)
    code.store(place, _INSERTION_ORDER, code.convert("trunc", index, BYTE))
    code.store(owner, fields.FIELD_COUNT, code.combine("add", count, 1))


def _store_in_dict(w: Writer, name: Operand) -> None:
    owner = as_object(w, -1).pointer
    place = w.call("fw_find_target_in_dict", POINTER, w.new_caches(1), owner, name, effects=Effects.READS)
    is_new = w.fork(w.code.compare("ne", place, 0), likely=True)
    release(w, store_reference(w, place, -2, may_be_empty=False))
    replace_operands(w, 2)
    replaced = w.suspend()
    w.resume(is_new)
    if w.is_inlining:
        w.leave(Reason.SURPRISE)
    else:
        call_out(w, "fw_set_attribute", 2, name, is_quiet=False)
    join(w, [replaced])


def _store_attribute(w: Writer, instruction: Instruction) -> None:
    code = w.code
    name = w.keep(w.bytecode.code.co_names[instruction.argument])
    homes = _homes(w)
    if Home.dict in homes:
        return _store_in_dict(w, name)
    if homes not in ([Home.field], [Home.slot]):
        call_out(w, "fw_set_attribute", 2, name, is_quiet=False)
        return
    owner = as_object(w, -1).pointer
    site = _Site(w, owner, homes[0])

    def cached(require: Require) -> Operand:
        site.require_instance(require)
        if homes[0] is Home.field:
            require(code.compare("eq", code.load(owner, fields.MANAGED_DICT), 0))
        return site.cached_offset()

    def search() -> Operand:
        return _found(w, w.call("fw_find_target", WORD, site.cache, owner, name, homes[0], effects=Effects.READS))

    offset = w.first_that_works(cached, search)
    old = store_reference(w, code.offset(owner, offset), -2, may_be_empty=True)
    if homes[0] is Home.field:
        with w.only_if(code.compare("eq", old.pointer, 0)):
            _note_new_field(w, owner, offset)
    release(w, old)
    replace_operands(w, 2)


def _load_super_attribute(w: Writer, instruction: Instruction) -> None:
    """Only `super().method(...)` comes here."""
    expect_identity(w, -3, super)
    w.guard(w.code.compare("ne", w.call("fw_is_class", WORD, as_object(w, -2).pointer, effects=Effects.READS), 0))
    name = w.keep(w.bytecode.code.co_names[instruction.argument >> 2])
    w.push(call_out(w, "fw_get_super_method", 3, name, is_quiet=False), maybe_left_in_scratch(w))


HANDLERS: dict[str, Handler] = {
    "LOAD_ATTR": _load_attribute,
    "STORE_ATTR": _store_attribute,
    "LOAD_SUPER_ATTR": _load_super_attribute,
}
