"""The fields that kernels read and write themselves. native/layout.c takes their offsets from CPython's headers."""

from _fireworks_jit import LAYOUT

from .ir import BYTE, HALF, POINTER, REAL, WORD, Field, Region

WORD_BYTES = 8


def _field(name: str, kind: str, region: Region = Region.HEADER, base: int = 0) -> Field:
    return Field(base + LAYOUT[name], kind, region)


# CPython changes only the low half of a count. It is read as a half and written whole, because a processor stalls on
# a load that is wider than the store before it.
COUNT = _field("PyObject.ob_refcnt", HALF, Region.COUNT)
WHOLE_COUNT = _field("PyObject.ob_refcnt", WORD, Region.COUNT)
TYPE = _field("PyObject.ob_type", POINTER)
SIZE = _field("PyVarObject.ob_size", WORD)
TYPE_VERSION = _field("PyTypeObject.tp_version_tag", HALF)

INT_TAG = _field("PyLongObject.long_value.lv_tag", WORD, Region.NUMBER)
FIRST_DIGIT = _field("PyLongObject.long_value.ob_digit", HALF, Region.NUMBER)
SECOND_DIGIT = _field("PyLongObject.long_value.ob_digit", HALF, Region.NUMBER, base=4)
FLOAT_VALUE = _field("PyFloatObject.ob_fval", REAL, Region.NUMBER)
NUMPY_INT_VALUE = _field("PyFloatObject.ob_fval", WORD, Region.NUMBER)

# A place that holds a reference: an item, an attribute, or the content of a cell.
ITEM = Field(0, POINTER, Region.ITEM)
LIST_ITEMS = _field("PyListObject.ob_item", POINTER)
LIST_CAPACITY = _field("PyListObject.allocated", WORD)
TUPLE_ITEMS_OFFSET = LAYOUT["PyTupleObject.ob_item"]
BYTES_ITEMS_OFFSET = LAYOUT["PyBytesObject.ob_sval"]
BYTEARRAY_ITEMS = _field("PyByteArrayObject.ob_start", POINTER)
TEXT_LENGTH = _field("PyASCIIObject.length", WORD)
SET_SIZE = _field("PySetObject.used", WORD)
DICT_SIZE = _field("PyDictObject.ma_used", WORD)
DICT_KEYS = _field("PyDictObject.ma_keys", POINTER)
KEYS_VERSION = _field("PyDictKeysObject.dk_version", HALF)
KEY_COUNT = _field("PyDictKeysObject.dk_nentries", WORD)
CELL_CONTENT_OFFSET = LAYOUT["PyCellObject.ob_ref"]
MODULE_DICT = _field("PyModuleObject.md_dict", POINTER)

# An instance keeps its attributes right behind its header until something asks for its `__dict__`.
MANAGED_DICT = _field("managed dict", POINTER)
FIELDS_ARE_VALID = _field("PyDictValues.valid", BYTE, base=LAYOUT["inline values"])
FIELD_CAPACITY = _field("PyDictValues.capacity", BYTE, base=LAYOUT["inline values"])
FIELD_COUNT = _field("PyDictValues.size", BYTE, Region.ELEMENT, base=LAYOUT["inline values"])
FIRST_FIELD_OFFSET = LAYOUT["inline values"] + LAYOUT["PyDictValues.values"]

METHOD_FUNCTION = _field("PyMethodObject.im_func", POINTER)
METHOD_SELF = _field("PyMethodObject.im_self", POINTER)
BUILTIN_DEFINITION = _field("PyCFunctionObject.m_ml", POINTER)
DESCRIPTOR_DEFINITION = _field("PyMethodDescrObject.d_method", POINTER)
FUNCTION_CODE = _field("PyFunctionObject.func_code", POINTER)
FUNCTION_GLOBALS = _field("PyFunctionObject.func_globals", POINTER)
FUNCTION_BUILTINS = _field("PyFunctionObject.func_builtins", POINTER)
FUNCTION_DEFAULTS = _field("PyFunctionObject.func_defaults", POINTER)
FUNCTION_CLOSURE = _field("PyFunctionObject.func_closure", POINTER)
INSTRUCTIONS_OFFSET = LAYOUT["PyCodeObject.co_code_adaptive"]

RANGE_NEXT = _field("_PyRangeIterObject.start", WORD, Region.ITERATOR)
RANGE_STEP = _field("_PyRangeIterObject.step", WORD, Region.ITERATOR)
RANGE_LEFT = _field("_PyRangeIterObject.len", WORD, Region.ITERATOR)
# A tuple's iterator is laid out as a list's.
ITERATOR_INDEX = _field("_PyListIterObject.it_index", WORD, Region.ITERATOR)
ITERATOR_SEQUENCE = _field("_PyListIterObject.it_seq", POINTER)
ENUMERATE_INDEX = _field("Wrapper.index", WORD, Region.ITERATOR)
ENUMERATE_SOURCE = _field("Wrapper.source", POINTER)
ENUMERATE_LAST = _field("Wrapper.last", POINTER)
SINK_MODE = _field("Sink.mode", WORD, Region.FRAME)
SINK_TOTAL = _field("Sink.total", WORD, Region.ITERATOR)

EVAL_BREAKER = _field("PyThreadState.eval_breaker", WORD, Region.VOLATILE)
QUIET_BREAKER = _field("quiet breaker", WORD, Region.FRAME)
FRAME_FUNCTION = _field("Frame.f_funcobj", POINTER, Region.FRAME)
FRAME_GLOBALS = _field("Frame.f_globals", POINTER, Region.FRAME)
FRAME_BUILTINS = _field("Frame.f_builtins", POINTER, Region.FRAME)
FRAME_OBJECT = _field("Frame.frame_obj", POINTER, Region.FRAME)
FRAME_INSTRUCTION = _field("Frame.instr_ptr", POINTER, Region.FRAME)
FRAME_STACK_TOP = _field("Frame.stacktop", HALF, Region.FRAME)
# A generator's frame lies inside the generator, so this is reached from the frame.
GENERATOR_STATE = _field("PyGenObject.gi_frame_state", BYTE, Region.FRAME, base=-LAYOUT["PyGenObject.gi_iframe"])
SUSPENDED = LAYOUT["suspended"]

ARRAY_ITEMS = _field("Array.items", POINTER)
ARRAY_FORMAT = _field("Array.format", POINTER)
ARRAY_TYPECODE = _field("ArrayFormat.typecode", BYTE)
NUMPY_ITEMS = _field("NumpyArray.items", POINTER)
NUMPY_DIMENSIONS = _field("NumpyArray.dimensions", HALF)
NUMPY_SHAPE = _field("NumpyArray.shape", POINTER)
NUMPY_STRIDES = _field("NumpyArray.strides", POINTER)
NUMPY_FORMAT = _field("NumpyArray.format", POINTER)
NUMPY_FLAGS = _field("NumpyArray.flags", HALF)
NUMPY_TYPECODE = _field("NumpyFormat.typecode", BYTE)
NUMPY_BYTE_ORDER = _field("NumpyFormat.byte_order", BYTE)

CELL_BYTES = LAYOUT["size of Cell"]
CELL_TAG = _field("Cell.tag", WORD, Region.WORK)
CELL_VALUE = _field("Cell.whole", WORD, Region.WORK)
WORK_POINTER = Field(0, POINTER, Region.WORK)

CACHE_BYTES = LAYOUT["size of Cache"]
CACHED_VERSION = _field("Cache.version", HALF, Region.VOLATILE)
CACHED_OFFSET = _field("Cache.offset", HALF, Region.VOLATILE)
CACHED_VALUE = _field("Cache.value", POINTER, Region.VOLATILE)
CACHED_KEYS = _field("Cache.keys", POINTER, Region.VOLATILE)
CACHED_KEY_COUNT = _field("Cache.key_count", WORD, Region.VOLATILE)
BALANCE = _field("Record.balance", WORD, Region.FRAME)


def frame_slot(slot: int) -> Field:
    """The variables come first, and the stack follows them."""
    return _field("Frame.localsplus", POINTER, Region.VARIABLE, base=WORD_BYTES * slot)
