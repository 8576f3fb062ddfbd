// The instructions that a kernel has CPython carry out.
//
// All take their operands as an array, in the order of the stack, and release them in the order that the interpreter
// does. They give a new reference, or NULL with an exception set. One that has no result gives None.
#include "runtime.h"

#define OPERATION(name) FOR_KERNELS PyObject *name(PyObject **operands, int64_t count, void *subject, PyThreadState *thread)

static inline PyObject *giving(PyObject *result, PyObject **operands, int64_t count) {
  release_all(operands, count);
  return result;
}

static inline PyObject *none_unless(int status) { return status < 0 ? NULL : Py_None; }

static inline PyObject *as_bool(int answer) { return answer < 0 ? NULL : answer ? Py_True : Py_False; }

// The subject is the argument of BINARY_OP.
OPERATION(fw_binary) {
  int operator = (intptr_t)subject;
  PyTypeObject *left = Py_TYPE(operands[0]);
  bool is_builtin = left->tp_flags & Py_TPFLAGS_IMMUTABLETYPE;
  PyObject *method = is_builtin ? NULL : fw_find_operator(NULL, left, Py_TYPE(operands[1]), operator);
  if (!method) return giving(_PyEval_BinaryOps[operator](operands[0], operands[1]), operands, 2);
  return giving(conclude(CHECK_OPERATOR, operator, operands, call_special(method, operands, 2)), operands, 2);
}

// The subject is a function of CPython's that takes one object.
OPERATION(fw_apply) { return giving(((unaryfunc)subject)(operands[0]), operands, 1); }

OPERATION(fw_to_bool) { return giving(as_bool(PyObject_IsTrue(operands[0])), operands, 1); }

// The subject is the argument of COMPARE_OP, which holds the operator and says whether to make the result a bool.
OPERATION(fw_compare) {
  int argument = (intptr_t)subject;
  PyObject *result = giving(PyObject_RichCompare(operands[0], operands[1], argument >> 5), operands, 2);
  if (!result || !(argument & 16) || PyBool_Check(result)) return result;
  return fw_to_bool(&result, 1, NULL, thread);
}

OPERATION(fw_contains) {
  PyObject *item = operands[0];
  PyObject *container = operands[1];
  if (PyDict_CheckExact(container)) return giving(as_bool(PyDict_Contains(container, item)), operands, 2);
  return giving(as_bool(PySequence_Contains(container, item)), operands, 2);
}

OPERATION(fw_subscript) {
  PyTypeObject *type = Py_TYPE(operands[0]);
  if (type == &PyDict_Type) return giving(type->tp_as_mapping->mp_subscript(operands[0], operands[1]), operands, 2);
  PyObject *method = fw_find_special(NULL, type, &_Py_ID(__getitem__));
  return giving(method ? call_special(method, operands, 2) : PyObject_GetItem(operands[0], operands[1]), operands, 2);
}

OPERATION(fw_store_subscript) {
  PyObject *reordered[] = {operands[1], operands[2], operands[0]};
  PyObject *method = fw_find_special(NULL, Py_TYPE(operands[1]), &_Py_ID(__setitem__));
  if (method) return giving(conclude(DISCARD_RESULT, 0, NULL, call_special(method, reordered, 3)), operands, 3);
  return giving(none_unless(PyObject_SetItem(operands[1], operands[2], operands[0])), operands, 3);
}

OPERATION(fw_delete_subscript) { return giving(none_unless(PyObject_DelItem(operands[0], operands[1])), operands, 2); }

OPERATION(fw_slice) {
  PyObject *slice = fw_make(operands + 1, 2, MAKE_SLICE);
  return giving(giving(PyObject_GetItem(operands[0], slice), &slice, 1), operands, 1);
}

OPERATION(fw_store_slice) {
  PyObject *slice = fw_make(operands + 2, 2, MAKE_SLICE);
  return giving(giving(none_unless(PyObject_SetItem(operands[1], slice, operands[0])), &slice, 1), operands, 2);
}

// For these four the subject is a name.
OPERATION(fw_get_attribute) {
  PyObject *getter = fw_find_getter(NULL, Py_TYPE(operands[0]), subject);
  return giving(getter ? call_special(getter, operands, 1) : PyObject_GetAttr(operands[0], subject), operands, 1);
}

// Leaves `self` or NULL in place of its operand.
OPERATION(fw_get_method) {
  PyObject *attribute = NULL;
  if (!_PyObject_GetMethod(operands[0], subject, &attribute)) Py_CLEAR(operands[0]);
  return attribute;
}

OPERATION(fw_set_attribute) {
  return giving(none_unless(PyObject_SetAttr(operands[1], subject, operands[0])), operands, 2);
}

// The operands are `super`, the class and `self`. Leaves `self` or NULL in place of the first.
OPERATION(fw_get_super_method) {
  PyObject *self = operands[2];
  int is_method = false;
  bool is_plain = Py_TYPE(self)->tp_getattro == PyObject_GenericGetAttr;
  PyObject *attribute = _PySuper_Lookup((PyTypeObject *)operands[1], self, subject, is_plain ? &is_method : NULL);
  release_all(operands, attribute && is_method ? 2 : 3);
  operands[0] = is_method ? self : NULL;
  return attribute;
}

// The operands are the value and the name. The subject is the globals.
OPERATION(fw_store_global) { return giving(none_unless(PyDict_SetItem(subject, operands[1], operands[0])), operands, 2); }

// The subject is the number of items. They take the operand's place, the last one first.
OPERATION(fw_unpack) {
  PyObject *sequence = operands[0];
  int size = (intptr_t)subject;
  bool is_done = _PyEval_UnpackIterable(thread, sequence, size, -1, operands + size);
  return giving(is_done ? Py_None : NULL, &sequence, 1);
}

// The subject is the iterator. Leaves its item in `operands[0]`, or NULL at its end.
OPERATION(fw_next) {
  operands[0] = PyGen_CheckExact(subject) ? resume_generator(thread, subject, &no_sink) : Py_TYPE(subject)->tp_iternext(subject);
  if (operands[0] || !thread->current_exception) return Py_None;
  if (!PyErr_ExceptionMatches(PyExc_StopIteration)) return NULL;
  PyErr_Clear();
  return Py_None;
}

OPERATION(fw_build_list) { return surely(_PyList_FromArraySteal(operands, count)); }

OPERATION(fw_build_tuple) { return surely(_PyTuple_FromArraySteal(operands, count)); }

OPERATION(fw_build_slice) { return fw_make(operands, count, MAKE_SLICE); }

OPERATION(fw_build_set) {
  PyObject *set = surely(PySet_New(NULL));
  int status = 0;
  for (int64_t index = 0; index < count; index++) {
    if (status == 0) status = PySet_Add(set, operands[index]);
    Py_DECREF(operands[index]);
  }
  if (status < 0) Py_CLEAR(set);
  return set;
}

OPERATION(fw_build_dict) {
  if (count == 0) return surely(PyDict_New());
  return giving(_PyDict_FromItems(operands, 2, operands + 1, 2, count / 2), operands, count);
}

// The last operand is a tuple of the keys.
OPERATION(fw_build_record) {
  return giving(_PyDict_FromItems(_PyTuple_ITEMS(operands[count - 1]), 1, operands, 1, count - 1), operands, count);
}

OPERATION(fw_build_text) { return giving(_PyUnicode_JoinArray(&_Py_STR(empty), operands, count), operands, count); }

OPERATION(fw_format) { return giving(PyObject_Format(operands[0], count == 2 ? operands[1] : NULL), operands, count); }

// For these four the subject is the container that a display or a comprehension is filling.
OPERATION(fw_append) { return none_unless(_PyList_AppendTakeRef(subject, operands[0])); }

OPERATION(fw_extend) { return giving(_PyList_Extend(subject, operands[0]), operands, 1); }

OPERATION(fw_add_to_set) { return giving(none_unless(PySet_Add(subject, operands[0])), operands, 1); }

OPERATION(fw_add_to_dict) { return none_unless(_PyDict_SetItem_Take2(subject, operands[0], operands[1])); }

// The subject is the variable that holds the left operand and is about to get the result. Text that nothing else refers
// to grows in place, so that a loop of `text += part` does not take quadratic time.
OPERATION(fw_append_text) {
  PyObject **variable = subject;
  if (*variable != operands[0]) return giving(PyUnicode_Concat(operands[0], operands[1]), operands, 2);
  Py_DECREF(operands[0]);
  PyUnicode_Append(variable, operands[1]);
  return giving(Py_XNewRef(*variable), operands + 1, 1);
}

// The subject is the globals.
OPERATION(fw_make_function) {
  PyObject *function = PyFunction_New(operands[0], subject);
  if (function) _PyFunction_SetVersion((PyFunctionObject *)function, ((PyCodeObject *)operands[0])->co_version);
  return giving(function, operands, 1);
}
