// Sorts values into the kinds that kernels have code for. Nothing here runs any of the user's code.
#include "runtime.h"

// The types of optional modules are known by name. A class written in Python cannot pass for one, as it is mutable.
bool is_builtin_named(PyTypeObject *type, const char *name) {
  return (type->tp_flags & Py_TPFLAGS_IMMUTABLETYPE) && strcmp(type->tp_name, name) == 0;
}

static uint32_t kind_of_int(PyObject *value) {
  uint32_t sign = _PyLong_IsNegative((PyLongObject *)value) ? KIND(NEGATIVE) : 0;
  if (_PyLong_IsCompact((PyLongObject *)value)) return KIND(INT) | sign;
  size_t bits = _PyLong_NumBits(value);
  if (bits < 64) return KIND(INT) | KIND(SEVERAL_DIGITS) | sign;
  if (bits < 128) return KIND(WIDE_INT);
  return bits < 256 ? KIND(VAST_INT) : KIND(BIG_INT);
}

// Whether asking it for an item runs none of the user's code.
FOR_KERNELS int64_t fw_is_plain_iterator(PyObject *iterator) {
  PyTypeObject *type = Py_TYPE(iterator);
  if (type == &PyListIter_Type || type == &PyTupleIter_Type || type == &PyRangeIter_Type) return true;
  if (type == &PyEnum_Type) {
    PyObject *source = ((Wrapper *)iterator)->source;
    return !Py_IS_TYPE(source, &PyEnum_Type) && !Py_IS_TYPE(source, &PyZip_Type) && fw_is_plain_iterator(source);
  }
  if (type == &PyZip_Type) {
    PyObject *sources = ((Wrapper *)iterator)->source;
    for (Py_ssize_t index = 0; index < PyTuple_GET_SIZE(sources); index++) {
      PyObject *source = PyTuple_GET_ITEM(sources, index);
      if (Py_IS_TYPE(source, &PyZip_Type) || !fw_is_plain_iterator(source)) return false;
    }
    return true;
  }
  return type == &PyDictIterItem_Type || type == &PyDictIterKey_Type || type == &PyDictIterValue_Type ||
         type == &PySetIter_Type || type == &PyListRevIter_Type || type == &PyBytesIter_Type ||
         type == &PyByteArrayIter_Type || type == &PyUnicodeIter_Type || is_builtin_named(type, "str_ascii_iterator");
}

uint32_t kind_of(PyObject *value) {
  if (!value) return KIND(UNSET);
  PyTypeObject *type = Py_TYPE(value);
  if (type == &PyLong_Type) return kind_of_int(value);
  if (type == &PyFloat_Type) return KIND(FLOAT);
  if (!(type->tp_flags & Py_TPFLAGS_IMMUTABLETYPE) || type == &PyFunction_Type) return KIND(OTHER);
  if (value == Py_None) return KIND(NONE);
  if (type == &PyBool_Type) return KIND(BOOL);
  if (type == &PyUnicode_Type) return KIND(STR);
  if (type == &PyList_Type) return KIND(LIST);
  if (type == &PyTuple_Type) return KIND(TUPLE);
  if (type == &PyDict_Type) return KIND(DICT);
  if (type == &PyListIter_Type) return KIND(LIST_ITERATOR);
  if (type == &PyTupleIter_Type) return KIND(TUPLE_ITERATOR);
  if (type == &PyRangeIter_Type) return KIND(RANGE_ITERATOR);
  if (type == &PyGen_Type) return KIND(GENERATOR);
  if (type == &PyBytes_Type) return KIND(BYTES);
  if (type == &PyByteArray_Type) return KIND(BYTEARRAY);
  if (type == &PySet_Type) return KIND(SET);
  if (type == &PyFrozenSet_Type) return KIND(FROZENSET);
  if (type == &PyRange_Type) return KIND(RANGE);
  if (type == &PySlice_Type) return KIND(SLICE);
  if (type->tp_iternext) return fw_is_plain_iterator(value) ? KIND(PLAIN_ITERATOR) : KIND(OTHER);
  if (type->tp_call) return KIND(OTHER);
  if (is_builtin_named(type, "collections.deque")) return KIND(DEQUE);
  if (is_builtin_named(type, "array.array")) return KIND(ARRAY);
  if (is_builtin_named(type, "numpy.ndarray")) return KIND(NDARRAY);
  if (is_builtin_named(type, "numpy.float64")) return KIND(NUMPY_FLOAT);
  if (is_builtin_named(type, "numpy.int64")) return KIND(NUMPY_INT);
  return KIND(OTHER);
}
