// Tells the translator where the fields are that kernels read and write themselves.
#include "runtime.h"

#define FIELD(type, field) {#type "." #field, offsetof(type, field)}

PyObject *describe_layout(void) {
  const struct {
    const char *name;
    int64_t value;
  } entries[] = {
      FIELD(PyObject, ob_refcnt),
      FIELD(PyObject, ob_type),
      FIELD(PyVarObject, ob_size),
      FIELD(PyTypeObject, tp_version_tag),
      FIELD(PyLongObject, long_value.lv_tag),
      FIELD(PyLongObject, long_value.ob_digit),
      FIELD(PyFloatObject, ob_fval),
      FIELD(PyListObject, ob_item),
      FIELD(PyListObject, allocated),
      FIELD(PyTupleObject, ob_item),
      FIELD(PyBytesObject, ob_sval),
      FIELD(PyByteArrayObject, ob_start),
      FIELD(PyDictObject, ma_used),
      FIELD(PyDictObject, ma_keys),
      FIELD(PyDictKeysObject, dk_version),
      FIELD(PyDictKeysObject, dk_nentries),
      FIELD(PyDictValues, capacity),
      FIELD(PyDictValues, size),
      FIELD(PyDictValues, valid),
      FIELD(PyDictValues, values),
      FIELD(PySetObject, used),
      FIELD(PyASCIIObject, length),
      FIELD(PyCellObject, ob_ref),
      FIELD(PyModuleObject, md_dict),
      FIELD(PyMethodObject, im_func),
      FIELD(PyMethodObject, im_self),
      FIELD(PyCFunctionObject, m_ml),
      FIELD(PyMethodDescrObject, d_method),
      FIELD(PyFunctionObject, func_code),
      FIELD(PyFunctionObject, func_globals),
      FIELD(PyFunctionObject, func_builtins),
      FIELD(PyFunctionObject, func_defaults),
      FIELD(PyFunctionObject, func_kwdefaults),
      FIELD(PyFunctionObject, func_annotations),
      FIELD(PyFunctionObject, func_closure),
      FIELD(PyCodeObject, co_code_adaptive),
      FIELD(PyGenObject, gi_frame_state),
      FIELD(PyGenObject, gi_iframe),
      FIELD(_PyRangeIterObject, start),
      FIELD(_PyRangeIterObject, step),
      FIELD(_PyRangeIterObject, len),
      FIELD(_PyListIterObject, it_index),
      FIELD(_PyListIterObject, it_seq),
      FIELD(PyThreadState, eval_breaker),
      FIELD(Frame, f_funcobj),
      FIELD(Frame, f_globals),
      FIELD(Frame, f_builtins),
      FIELD(Frame, frame_obj),
      FIELD(Frame, instr_ptr),
      FIELD(Frame, stacktop),
      FIELD(Frame, localsplus),
      FIELD(Array, items),
      FIELD(Array, format),
      FIELD(ArrayFormat, typecode),
      FIELD(NumpyArray, items),
      FIELD(NumpyArray, dimensions),
      FIELD(NumpyArray, shape),
      FIELD(NumpyArray, strides),
      FIELD(NumpyArray, format),
      FIELD(NumpyArray, flags),
      FIELD(NumpyFormat, typecode),
      FIELD(NumpyFormat, byte_order),
      FIELD(Wrapper, index),
      FIELD(Wrapper, source),
      FIELD(Wrapper, last),
      FIELD(Sink, mode),
      FIELD(Sink, total),
      FIELD(Cell, tag),
      FIELD(Cell, whole),
      FIELD(Cache, version),
      FIELD(Cache, offset),
      FIELD(Cache, value),
      FIELD(Cache, keys),
      FIELD(Cache, key_count),
      FIELD(Record, balance),
      {"size of Cell", sizeof(Cell)},
      {"size of Cache", sizeof(Cache)},
      {"size of PyLongObject", sizeof(PyLongObject)},
      {"inline values", sizeof(PyObject)},
      {"managed dict", MANAGED_DICT_OFFSET},
      {"suspended", FRAME_SUSPENDED},
      {"quiet breaker", (int64_t)&quiet_breaker},
#define AS_KIND_ENTRY(name) {"Kind." #name, 1u << KIND_NUMBER_##name},
      KINDS(AS_KIND_ENTRY)
#define AS_HOME_ENTRY(name) {"Home." #name, HOME_##name},
      HOMES(AS_HOME_ENTRY)
  };
  PyObject *layout = surely(PyDict_New());
  for (size_t index = 0; index < Py_ARRAY_LENGTH(entries); index++) {
    PyObject *value = surely(PyLong_FromLong(entries[index].value));
    if (PyDict_SetItemString(layout, entries[index].name, value) < 0) surely(NULL);
    Py_DECREF(value);
  }
  return layout;
}
