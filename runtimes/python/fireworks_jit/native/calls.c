// The CALL instruction, for whatever is not compiled into the calling kernel.
#include "runtime.h"

// Takes the reference to `result`, which is NULL if the function raised. Gives the value of the caller's instruction.
PyObject *conclude(Sequel sequel, int operator, PyObject **operands, PyObject *result) {
  if (!result || sequel == KEEP_RESULT) return result;
  if (sequel == CHECK_OPERATOR) {
    if (result != Py_NotImplemented) return result;
    // `fw_find_operator` has made sure that the right operand has nothing to add.
    return PyErr_Format(PyExc_TypeError, "unsupported operand type(s) for %.100s: '%.100s' and '%.100s'",
                        operator_symbol(operator), Py_TYPE(operands[0])->tp_name, Py_TYPE(operands[1])->tp_name);
  }
  if (sequel == KEEP_INSTANCE && result == Py_None) return Py_NewRef(operands[0]);
  if (sequel == KEEP_INSTANCE) {
    PyErr_Format(PyExc_TypeError, "__init__() should return None, not '%.200s'", Py_TYPE(result)->tp_name);
  }
  Py_DECREF(result);
  return sequel == KEEP_INSTANCE ? NULL : Py_None;
}

// The caller keeps its references.
PyObject *call_special(PyObject *function, PyObject **operands, int count) {
  for (int index = 0; index < count; index++) Py_INCREF(operands[index]);
  return call_function(_PyThreadState_GET(), Py_NewRef(function), operands, count, NULL);
}

FOR_KERNELS PyObject *fw_allocate(PyTypeObject *type) { return surely(PyType_GenericAlloc(type, 0)); }

// `arguments[-1]` is free.
static PyObject *construct(PyThreadState *thread, PyObject *class, PyObject *initializer, PyObject **arguments,
                           int count, PyObject *names) {
  PyObject *instance = fw_allocate((PyTypeObject *)class);
  Py_INCREF(initializer);
  Py_DECREF(class);
  arguments[-1] = Py_NewRef(instance);
  PyObject *result = call_function(thread, initializer, arguments - 1, count + 1, names);
  result = conclude(KEEP_INSTANCE, 0, &instance, result);
  Py_DECREF(instance);
  return result;
}

// The interpreter also calls the commonest forms of C function directly, without the checks of `PyObject_Vectorcall`.
static inline PyObject *call_builtin(PyObject *callable, PyObject **arguments, int count, PyObject *names) {
  PyMethodDef *method = NULL;
  PyObject *self = NULL;
  int skipped = 0;
  if (PyCFunction_CheckExact(callable)) {
    method = ((PyCFunctionObject *)callable)->m_ml;
    self = PyCFunction_GET_SELF(callable);
  } else if (Py_IS_TYPE(callable, &PyMethodDescr_Type) && count && Py_IS_TYPE(arguments[0], PyDescr_TYPE(callable))) {
    method = ((PyMethodDescrObject *)callable)->d_method;
    self = arguments[0];
    skipped = 1;
  }
  if (method && !names && method->ml_flags == METH_FASTCALL) {
    return ((PyCFunctionFast)(void (*)(void))method->ml_meth)(self, arguments + skipped, count - skipped);
  }
  return PyObject_Vectorcall(callable, arguments, count | PY_VECTORCALL_ARGUMENTS_OFFSET, names);
}

static PyObject *call_with_generator(PyObject *callable, PyObject **arguments, PyObject *names) {
  PyObject *generator = arguments[0];
  arguments[0] = drain_for(callable, generator, names != NULL);
  PyObject *result = call_builtin(callable, arguments, 1, names);
  Py_SETREF(arguments[0], generator);
  return result;
}

// The operands are the callable, `self` or NULL, and the arguments. This callable runs no code of the user's.
FOR_KERNELS PyObject *fw_call_quietly(PyObject **operands, int64_t count, PyObject *names) {
  int first = operands[1] ? 1 : 2;
  PyObject *result = call_builtin(operands[0], operands + first, count - first, NULL);
  release_all(operands, count);
  return result;
}

// The usual call, of a Python function with no keywords. The operands are as above.
FOR_KERNELS PyObject *fw_call_function(PyObject **operands, int64_t count, void *unused, PyThreadState *thread) {
  int first = operands[1] ? 1 : 2;
  return call_function(thread, operands[0], operands + first, count - first, NULL);
}

// The operands are as above, and `names` names the last of them.
FOR_KERNELS PyObject *fw_call(PyObject **operands, int64_t count, PyObject *names, PyThreadState *thread) {
  if (!operands[1] && PyMethod_Check(operands[0])) {
    operands[1] = Py_NewRef(PyMethod_GET_SELF(operands[0]));
    Py_SETREF(operands[0], Py_NewRef(PyMethod_GET_FUNCTION(operands[0])));
  }
  PyObject *callable = operands[0];
  int first = operands[1] ? 1 : 2;
  PyObject **arguments = operands + first;
  int positional = count - first - (names ? PyTuple_GET_SIZE(names) : 0);
  if (PyFunction_Check(callable)) return call_function(thread, callable, arguments, positional, names);
  PyObject *initializer = PyType_Check(callable) ? fw_find_initializer(NULL, callable) : NULL;
  if (initializer) return construct(thread, callable, initializer, arguments, positional, names);

  PyObject *result = positional == 1 && PyGen_CheckExact(arguments[0])
                         ? call_with_generator(callable, arguments, names)
                         : call_builtin(callable, arguments, positional, names);
  release_all(operands, count);
  // The interpreter gives signal handlers and other threads their turn after a call to C.
  if (result && (thread->eval_breaker & _PY_EVAL_EVENTS_MASK) && _Py_HandlePending(thread) < 0) Py_CLEAR(result);
  return result;
}
