"""Constants, global variables, and the cells and functions of closures."""

from collections.abc import Callable

from _fireworks_jit import LAYOUT

from ..bytecode import Instruction
from . import fields, variables
from .boxes import as_object, own, release, store_reference
from .call_out import call_out
from .ir import POINTER, WORD, Effects, Field, Operand, Region
from .state import UNKNOWN
from .values import NULL, Keeper, Object, constant_object, constant_value
from .writer import FRAME, Handler, Unreached, Writer

# By the argument of SET_FUNCTION_ATTRIBUTE.
_FUNCTION_ATTRIBUTES = {1: "func_defaults", 2: "func_kwdefaults", 4: "func_annotations", 8: "func_closure"}


def _from_function(w: Writer, in_frame: Field, in_function: Field) -> Operand:
    if w.is_inlining:
        return w.code.load(as_object(w, w.scope.base).pointer, in_function)
    return w.code.load(FRAME, in_frame)


def _globals(w: Writer) -> Operand:
    return _from_function(w, fields.FRAME_GLOBALS, fields.FUNCTION_GLOBALS)


def require_version(w: Writer, require: Callable[[Operand], None], namespace: Operand, cache: Operand) -> Operand:
    """Gives the keys of the dict, if no name has come or gone since the cache was filled."""
    keys = w.code.load(namespace, fields.DICT_KEYS)
    require(w.code.compare("eq", w.code.load(keys, fields.KEYS_VERSION), w.code.load(cache, fields.CACHED_VERSION)))
    return keys


def read_cached_name(w: Writer, require: Callable[[Operand], None], namespace: Operand, cache: Operand) -> Operand:
    keys = require_version(w, require, namespace, cache)
    offset = w.code.convert("zext", w.code.load(cache, fields.CACHED_OFFSET), WORD)
    return w.code.load(w.code.offset(keys, offset), fields.ITEM)


def _load_global(w: Writer, instruction: Instruction) -> None:
    if not w.scope.function.has_run(instruction):
        raise Unreached
    name = w.keep(w.bytecode.code.co_names[instruction.argument >> 1])
    is_builtin = "builtin" in w.site.labels
    caches = w.new_caches(2 if is_builtin else 1)
    namespace = _globals(w)

    def builtins() -> Operand:
        return _from_function(w, fields.FRAME_BUILTINS, fields.FUNCTION_BUILTINS)

    def cached(require: Callable[[Operand], None]) -> Operand:
        if not is_builtin:
            return read_cached_name(w, require, namespace, caches)
        require_version(w, require, namespace, caches)
        return read_cached_name(w, require, builtins(), w.code.offset(caches, fields.CACHE_BYTES))

    def search() -> Operand:
        found = w.call(
            "fw_find_global", POINTER, caches, namespace, builtins(), name, is_builtin, effects=Effects.READS
        )
        w.guard(w.code.compare("ne", found, 0))
        return found

    w.push(Object(w.first_that_works(cached, search), Keeper.HEAP))
    if instruction.argument & 1:
        w.push(NULL)


def _store_global(w: Writer, instruction: Instruction) -> None:
    w.push(constant_object(w.bytecode.code.co_names[instruction.argument]))
    call_out(w, "fw_store_global", 2, _globals(w), is_quiet=True)


def _cell_content(w: Writer, slot: int) -> Operand:
    cell = variables.load(w, slot)
    assert isinstance(cell, Object)
    return w.code.offset(cell.pointer, fields.CELL_CONTENT_OFFSET)


def _load_deref(w: Writer, instruction: Instruction) -> None:
    content = w.code.load(_cell_content(w, instruction.argument), fields.ITEM)
    w.guard(w.code.compare("ne", content, 0))
    w.push(Object(content, Keeper.HEAP))


def _store_deref(w: Writer, instruction: Instruction) -> None:
    old = store_reference(w, _cell_content(w, instruction.argument), -1, may_be_empty=True)
    w.pop(1)
    release(w, old)


def _make_cell(w: Writer, instruction: Instruction) -> None:
    content = variables.take(w, instruction.argument)
    w.escapes = True
    cell = w.call("fw_new_cell", POINTER, content.pointer)
    w.code.store(FRAME, fields.frame_slot(instruction.argument), cell)
    w.variables[instruction.argument] = UNKNOWN


def _copy_free_variables(w: Writer, instruction: Instruction) -> None:
    function = as_object(w, w.scope.base).pointer if w.is_inlining else w.code.load(FRAME, fields.FRAME_FUNCTION)
    cells = w.code.offset(w.code.load(function, fields.FUNCTION_CLOSURE), fields.TUPLE_ITEMS_OFFSET)
    first = len(w.bytecode.variables) - instruction.argument
    for position in range(instruction.argument):
        cell = w.code.load(w.code.nth_word(cells, position), fields.ITEM)
        # The function keeps its closure, and is itself kept for as long as it runs.
        w.push(Object(cell, Keeper.CONSTANT))
        variables.store(w, first + position)


def _make_function(w: Writer, _: Instruction) -> None:
    w.push(call_out(w, "fw_make_function", 1, _globals(w), is_quiet=True))


def _set_function_attribute(w: Writer, instruction: Instruction) -> None:
    attribute = own(w, -2)
    function = own(w, -1)
    offset = LAYOUT[f"PyFunctionObject.{_FUNCTION_ATTRIBUTES[instruction.argument]}"]
    w.code.store(function.pointer, Field(offset, POINTER, Region.HEADER), attribute.pointer)
    w.pop(2)
    w.push(function)


HANDLERS: dict[str, Handler] = {
    "LOAD_CONST": lambda w, instruction: w.push(constant_value(w.bytecode.code.co_consts[instruction.argument])),
    "LOAD_GLOBAL": _load_global,
    "STORE_GLOBAL": _store_global,
    "LOAD_DEREF": _load_deref,
    "STORE_DEREF": _store_deref,
    "MAKE_CELL": _make_cell,
    "COPY_FREE_VARS": _copy_free_variables,
    "MAKE_FUNCTION": _make_function,
    "SET_FUNCTION_ATTRIBUTE": _set_function_attribute,
}
